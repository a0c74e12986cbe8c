/* The positions that sort a row. A key has an element's position in its low bits, which makes the
 * sort stable, and above them as much of the element as fits. Elements whose keys tie there are
 * sorted again, by what did not fit. */
#include "core/shape.h"
#include "exec/host/parallel.h"
#include "exec/host/procedures/sort_rows.h"

enum { MOST_SHARES = 64 };

/* Positions that rise, of elements that are equal before the `word` that is to order them. A real
 * element has one word, and a complex one three: which parts are NaN, and then each part. */
typedef struct {
  const mci_sort_row *row;
  int64_t *keys;
  int64_t count, position_mask;
  int word, threads;
} group;

MCI_SPECIALIZED int64_t word_as(mc_dtype dtype, const mci_sort_row *row, int word, int64_t at) {
  const mc_dtype part = mci_real_dtype(dtype);
  const int bytes = mci_dtype_bytes(part);
  if (dtype == part) return mci_key_of(part, row->descending, mci_key_at(row->input, bytes, at));
  const int64_t real = mci_key_of(part, row->descending, mci_key_at(row->input, bytes, 2 * at));
  const int64_t imag = mci_key_of(part, row->descending, mci_key_at(row->input, bytes, 2 * at + 1));
  const int64_t nan = bytes == 4 ? INT32_MAX : INT64_MAX;
  return word == 0 ? 2 * (real == nan) + (imag == nan) : word == 1 ? real : imag;
}

static inline int64_t word_of(const group *some, int64_t at) {
  switch (some->row->dtype) {
    case MC_I32: return word_as(MC_I32, some->row, 0, at);
    case MC_U32: return word_as(MC_U32, some->row, 0, at);
    case MC_F32: return word_as(MC_F32, some->row, 0, at);
    case MC_I64: return word_as(MC_I64, some->row, 0, at);
    case MC_U64: return word_as(MC_U64, some->row, 0, at);
    case MC_F64: return word_as(MC_F64, some->row, 0, at);
    case MC_C64: return word_as(MC_C64, some->row, some->word, at);
    default: return word_as(MC_C128, some->row, some->word, at);
  }
}

/* One pass over a group, in shares that threads take. */
typedef struct {
  group whole;
  int64_t *bounds, *least, *greatest; /* of each share */
  int64_t origin;
  int shift;
  bool decided; /* Ties stay as they are. */
} pass;

static void find_range(const void *context, int64_t begin, int64_t end) {
  const pass *work = context;
  const group whole = work->whole;
  for (int64_t share = begin; share < end; share++) {
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (int64_t i = work->bounds[share]; i < work->bounds[share + 1]; i++) {
      const int64_t word = word_of(&whole, whole.keys[i]);
      least = mci_min(least, word);
      greatest = mci_max(greatest, word);
    }
    work->least[share] = least;
    work->greatest[share] = greatest;
  }
}

static void make_keys(const void *context, int64_t begin, int64_t end) {
  const pass work = *(const pass *)context;
  int64_t *restrict keys = work.whole.keys;
  for (int64_t i = begin; i < end; i++) {
    const uint64_t above = (uint64_t)word_of(&work.whole, keys[i]) - (uint64_t)work.origin;
    keys[i] |= ((int64_t)(above << work.shift) & ~work.whole.position_mask) ^ INT64_MIN;
  }
}

static bool ties(const group *some, int64_t i) {
  return ((some->keys[i - 1] ^ some->keys[i]) & ~some->position_mask) == 0;
}

static void sort_group(group whole);

/* NOLINTBEGIN(misc-no-recursion): each level uses up at least 8 of an element's bits */
static void settle_ties(const void *context, int64_t begin, int64_t end) {
  const pass *work = context;
  const group whole = work->whole;
  const int64_t stop = work->bounds[end];
  for (int64_t first = work->bounds[begin], next; first < stop; first = next) {
    next = work->decided ? stop : first + 1;
    while (next < stop && ties(&whole, next)) next++;
    for (int64_t i = first; i < next; i++) whole.keys[i] &= whole.position_mask;
    if (!work->decided && next - first > 1) {
      sort_group(
          (group){whole.row, whole.keys + first, next - first, whole.position_mask, whole.word, 1});
    }
  }
}

static void sort_group(group whole) {
  const int last_word = mci_is_complex(whole.row->dtype) ? 2 : 0;
  const int shares = (int)mci_min(whole.threads, MOST_SHARES);
  int64_t bounds[MOST_SHARES + 1], least[MOST_SHARES], greatest[MOST_SHARES];
  bounds[0] = 0;
  for (int i = 1; i <= shares; i++) bounds[i] = i < shares ? whole.count / shares * i : whole.count;
  pass work = {whole, bounds, least, greatest, .origin = INT64_MAX};
  int64_t top = INT64_MIN;
  mci_parallel_for(whole.threads, shares, 1, find_range, &work);
  for (int i = 0; i < shares; i++) {
    work.origin = mci_min(work.origin, least[i]);
    top = mci_max(top, greatest[i]);
  }
  if (top == work.origin) {
    if (whole.word++ < last_word) sort_group(whole);
    return;
  }
  work.shift = __builtin_clzll((uint64_t)top - (uint64_t)work.origin);
  work.decided = whole.word == last_word && whole.position_mask >> work.shift == 0;
  mci_parallel_for(whole.threads, whole.count, MCI_SORT_GRAIN, make_keys, &work);
  mci_sort_keys(whole.row->sorter, whole.keys, whole.count, whole.threads);
  for (int i = 1; i < shares && !work.decided; i++) {
    bounds[i] = mci_max(bounds[i], bounds[i - 1]);
    while (bounds[i] < whole.count && ties(&whole, bounds[i])) bounds[i]++;
  }
  mci_parallel_for(whole.threads, shares, 1, settle_ties, &work);
}
/* NOLINTEND(misc-no-recursion) */

static void count_up(const void *context, int64_t begin, int64_t end) {
  int64_t *keys = ((const group *)context)->keys;
  for (int64_t i = begin; i < end; i++) keys[i] = i;
}

void mci_sort_positions(const mci_sort_row *row) {
  const group whole = {
      .row = row,
      .keys = (int64_t *)row->output,
      .count = row->length,
      .position_mask = (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)(row->length - 1) | 1)),
      .threads = row->threads};
  mci_parallel_for(row->threads, row->length, MCI_SORT_GRAIN, count_up, &whole);
  sort_group(whole);
}
