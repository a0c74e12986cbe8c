/* A quicksort, which turns to a heapsort where its pivots have been poor. */
#include "exec/host/procedures/sort_keys.h"

#include <stdatomic.h>
#include <stdbool.h>

#include "core/shape.h"
#include "exec/host/parallel.h"
#include "exec/host/processor.h"

enum { MOST_SAMPLES = 64, MOST_PIECES = 512, PIECES_OF_THREAD = 16, LEAST_PIECE = 8192 };

MCI_SPECIALIZED int64_t partition(void *keys, int bytes, int64_t count, int64_t pivot) {
  int64_t below = 0;
  for (int64_t i = 0; i < count; i++) {
    const int64_t key = mci_key_at(keys, bytes, i);
    mci_set_key(keys, bytes, i, mci_key_at(keys, bytes, below));
    mci_set_key(keys, bytes, below, key);
    below += key < pivot;
  }
  return below;
}

/* An insertion sort that goes all the way each time, and so has no branch to mispredict. */
MCI_SPECIALIZED void sort_few(void *keys, int bytes, int64_t count) {
  for (int64_t i = 1; i < count; i++) {
    int64_t carried = mci_key_at(keys, bytes, i);
    for (int64_t j = i; j > 0; j--) {
      const int64_t key = mci_key_at(keys, bytes, j - 1);
      mci_set_key(keys, bytes, j, mci_max(key, carried));
      carried = mci_min(key, carried);
    }
    mci_set_key(keys, bytes, 0, carried);
  }
}

static int64_t partition_4(void *keys, int64_t count, int64_t pivot) {
  return partition(keys, 4, count, pivot);
}
static int64_t partition_8(void *keys, int64_t count, int64_t pivot) {
  return partition(keys, 8, count, pivot);
}
static void sort_few_4(void *keys, int64_t count) { sort_few(keys, 4, count); }
static void sort_few_8(void *keys, int64_t count) { sort_few(keys, 8, count); }

const mci_sorter *mci_sorter_for(int bytes) {
  static const mci_sorter plain[] = {{4, 16, partition_4, sort_few_4},
                                     {8, 16, partition_8, sort_few_8}};
#ifdef __x86_64__
  if (mci_usable_vector_bytes() >= 32) return mci_avx2_sorter(bytes);
#endif
  return &plain[bytes == 8];
}

static void sift_down(void *keys, int bytes, int64_t count, int64_t at, int64_t key) {
  for (int64_t child; (child = 2 * at + 1) < count; at = child) {
    child +=
        child + 1 < count && mci_key_at(keys, bytes, child + 1) > mci_key_at(keys, bytes, child);
    if (mci_key_at(keys, bytes, child) <= key) break;
    mci_set_key(keys, bytes, at, mci_key_at(keys, bytes, child));
  }
  mci_set_key(keys, bytes, at, key);
}

static void heapsort_keys(void *keys, int bytes, int64_t count) {
  for (int64_t at = count / 2; at--;)
    sift_down(keys, bytes, count, at, mci_key_at(keys, bytes, at));
  while (--count > 0) {
    const int64_t key = mci_key_at(keys, bytes, count);
    mci_set_key(keys, bytes, count, mci_key_at(keys, bytes, 0));
    sift_down(keys, bytes, count, 0, key);
  }
}

typedef struct {
  char *keys;
  int64_t count;
} piece;

/* The median of some keys. They are unevenly spaced, in case the data has a period. */
static int64_t choose_pivot(const mci_sorter *sorter, piece whole) {
  const int bits = whole.count > 1 << 14 && sorter->few >= MOST_SAMPLES ? 6
                   : whole.count > 512                                  ? 4
                                                                        : 3;
  const int64_t spacing = whole.count >> bits;
  int64_t samples[MOST_SAMPLES];
  for (int i = 0; i < 1 << bits; i++) {
    const int64_t at = i * spacing + (spacing * (i * i * 37 % 64) >> 6);
    mci_set_key(samples, sorter->bytes, i, mci_key_at(whole.keys, sorter->bytes, at));
  }
  sorter->sort_few(samples, 1 << bits);
  return mci_key_at(samples, sorter->bytes, 1 << (bits - 1));
}

/* Leaves one smaller piece in its place, and gives the other. Equal keys are soon set aside: when
 * the pivot is the least key, all that equal it are done. */
static piece split(const mci_sorter *sorter, piece *whole) {
  const int64_t pivot = choose_pivot(sorter, *whole);
  const int64_t below = sorter->partition(whole->keys, whole->count, pivot);
  int64_t done = below;
  if (!below) {
    done = pivot == (sorter->bytes == 4 ? INT32_MAX : INT64_MAX)
               ? whole->count
               : sorter->partition(whole->keys, whole->count, pivot + 1);
  }
  const piece upper = {whole->keys + done * sorter->bytes, whole->count - done};
  whole->count = below;
  return upper;
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static void quicksort(const mci_sorter *sorter, piece whole, int depth) {
  while (whole.count > sorter->few) {
    if (depth-- == 0) {
      heapsort_keys(whole.keys, sorter->bytes, whole.count);
      return;
    }
    const piece upper = split(sorter, &whole);
    quicksort(sorter, whole, depth);
    whole = upper;
  }
  if (whole.count > 1) sorter->sort_few(whole.keys, whole.count);
}

static void sort_piece(const mci_sorter *sorter, piece whole) {
  quicksort(sorter, whole, 2 * (64 - __builtin_clzll((uint64_t)whole.count | 1)));
}

typedef struct {
  const mci_sorter *sorter;
  piece *pieces;
  int64_t count;
  _Atomic int64_t *next;
} shared_pieces;

static void split_pieces(const void *context, int64_t begin, int64_t end) {
  const shared_pieces *work = context;
  for (int64_t i = begin; i < end; i++) {
    work->pieces[work->count + i] = work->pieces[i].count > LEAST_PIECE
                                        ? split(work->sorter, &work->pieces[i])
                                        : (piece){NULL, 0};
  }
}

static void take_pieces(const void *context, int64_t begin, int64_t end) {
  (void)begin, (void)end;
  const shared_pieces *work = context;
  for (int64_t i; (i = (*work->next)++) < work->count;) sort_piece(work->sorter, work->pieces[i]);
}

static void sort_with_threads(const mci_sorter *sorter, piece whole, int threads) {
  piece pieces[MOST_PIECES];
  pieces[0] = whole;
  _Atomic int64_t next = 0;
  shared_pieces work = {sorter, pieces, 1, &next};
  const int64_t wanted =
      mci_min(mci_min(MOST_PIECES, (int64_t)threads * PIECES_OF_THREAD), whole.count / LEAST_PIECE);
  for (; work.count < wanted; work.count *= 2)
    mci_parallel_for(threads, work.count, 1, split_pieces, &work);
  mci_parallel_for(threads, mci_min(threads, work.count), 1, take_pieces, &work);
}

void mci_sort_keys(const mci_sorter *sorter, void *keys, int64_t count, int threads) {
  if (threads > 1 && count >= (int64_t)2 * LEAST_PIECE) {
    sort_with_threads(sorter, (piece){keys, count}, threads);
  } else {
    sort_piece(sorter, (piece){keys, count});
  }
}
