/* A whole kernel: one step of a stable merge sort of rows. See ordered.h for the element; POSITIONS
 * says whether its position travels with it. The steps are in sort_steps.h. */
#ifndef MATC_KERNELS_CUDA_SORT_H
#define MATC_KERNELS_CUDA_SORT_H

#include "kernels/cuda/ordered.h"
#include "kernels/cuda/sort_steps.h"

#define THREADS MCI_SORT_THREADS
#define ITEMS MCI_SORT_ITEMS
#define TILE MCI_SORT_TILE
/* The gaps put threads that are ITEMS apart in different banks. */
#define PADDED(at) ((at) + (at) / 32)

struct entry {
  element value;
  u32 position;
};

struct shared_tile {
  element values[PADDED(TILE)];
  u32 positions[POSITIONS ? PADDED(TILE) : 1];

  __device__ element operator[](u32 at) const { return values[PADDED(at)]; }
  __device__ entry get(u32 at) const {
    return {values[PADDED(at)], POSITIONS ? positions[PADDED(at)] : 0};
  }
  __device__ void set(u32 at, entry item) {
    values[PADDED(at)] = item.value;
    if (POSITIONS) positions[PADDED(at)] = item.position;
  }
};

/* Changing a float's sign, or all of an integer's bits, reverses the order of all but NaNs. */
HELPER element turned(element value, u64 flipped_bits) {
  for (int i = 0; i < PARTS; i++) {
    value.part[i] = sizeof(PART) == 4 ? BITS(PART, BITS(u32, value.part[i]) ^ (u32)flipped_bits)
                                      : BITS(PART, BITS(u64, value.part[i]) ^ flipped_bits);
  }
  return value;
}

struct global_row {
  const element *values;
  u64 flipped_bits;
  __device__ element operator[](u32 at) const { return turned(values[at], flipped_bits); }
};

/* Two sorted runs, of which the second follows the first. */
struct runs {
  u32 first, middle, end;
};

/* The pair of runs of that size which holds a place in a row. */
HELPER runs runs_around(u32 at, u64 size, u32 length) {
  const u64 first = at & ~(2 * size - 1);
  return {(u32)LEAST(first, length), (u32)LEAST(first + size, length),
          (u32)LEAST(first + 2 * size, length)};
}

/* How many of the first `merged` elements of their merge come from the first run. */
template <class Row>
HELPER u32 share_of_first(const Row &row, runs pair, u32 merged) {
  u32 low = merged - LEAST(merged, pair.end - pair.middle);
  u32 high = LEAST(merged, pair.middle - pair.first);
  while (low < high) {
    const u32 half = low + (high - low) / 2;
    if (precedes(row[pair.middle + merged - 1 - half], row[pair.first + half])) {
      high = half;
    } else {
      low = half + 1;
    }
  }
  return low;
}

/* Each thread finds the ITEMS elements that the merge puts at `own`, and then puts them there. */
HELPER void merge(shared_tile &tile, runs pair, u32 own) {
  entry items[ITEMS];
  if (own < pair.end) {
    const u32 taken = share_of_first(tile, pair, own - pair.first);
    u32 left = pair.first + taken, right = pair.middle + (own - pair.first - taken);
    entry from_left = tile.get(left), from_right = tile.get(LEAST(right, pair.end - 1));
#pragma unroll
    for (u32 i = 0; i < ITEMS; i++) {
      const bool takes_right =
          right < pair.end && (left >= pair.middle || precedes(from_right.value, from_left.value));
      items[i] = takes_right ? from_right : from_left;
      const u32 next = takes_right ? ++right : ++left;
      const entry fresh = tile.get(LEAST(next, pair.end - 1));
      from_left = takes_right ? from_left : fresh;
      from_right = takes_right ? fresh : from_right;
    }
  }
  __syncthreads();
#pragma unroll
  for (u32 i = 0; i < ITEMS; i++) {
    if (own + i < pair.end) tile.set(own + i, items[i]);
  }
  __syncthreads();
}

/* Sorts the first `count` elements of each `room` of the tile. Exchanging only neighbours is
 * stable.
 */
HELPER void sort_tile(shared_tile &tile, u32 room, u32 count) {
  const u32 own = threadIdx.x * ITEMS, within = own & (room - 1), start = own - within;
  entry items[ITEMS];
#pragma unroll
  for (u32 i = 0; i < ITEMS; i++) items[i] = tile.get(own + i);
#pragma unroll
  for (u32 round = 0; round < ITEMS; round++) {
#pragma unroll
    for (u32 i = round % 2; i + 1 < ITEMS; i += 2) {
      const entry a = items[i], b = items[i + 1];
      const bool exchanges = within + i + 1 < count && precedes(b.value, a.value);
      items[i] = exchanges ? b : a;
      items[i + 1] = exchanges ? a : b;
    }
  }
#pragma unroll
  for (u32 i = 0; i < ITEMS; i++) tile.set(own + i, items[i]);
  __syncthreads();
  for (u32 size = ITEMS; size < count; size *= 2) {
    const runs pair = runs_around(within, size, count);
    merge(tile, {start + pair.first, start + pair.middle, start + pair.end}, own);
  }
}

/* A row has `tiles` tiles, or a tile has a room for each of several rows. The last step of a sort
 * of positions is given `result`, and writes nothing else. */
extern "C" __global__ void __launch_bounds__(THREADS)
    matc_kernel(const element *__restrict__ from, const u32 *__restrict__ from_positions,
                element *__restrict__ to, u32 *__restrict__ to_positions, i64 *__restrict__ result,
                u32 *__restrict__ splits, u32 step, i64 rows, u32 length, u32 tiles, u32 room_bits,
                u32 run_size, u64 flipped_bits) {
  __shared__ shared_tile tile;
  if (step == MCI_SPLIT_RUNS) {
    const i64 number = (i64)blockIdx.x * THREADS + threadIdx.x;
    if (number >= rows * tiles) return;
    const u32 start = (u32)(number % tiles) * TILE;
    const runs pair = runs_around(start, run_size, length);
    const global_row row = {from + number / tiles * length, flipped_bits};
    splits[number] = share_of_first(row, pair, start - pair.first);
    return;
  }

  const u32 room = 1U << room_bits, start = blockIdx.x % tiles * TILE;
  const u32 count = LEAST(length - start, room);
  const i64 first_row = (i64)(blockIdx.x / tiles) * (TILE >> room_bits);
  /* The tile takes `lefts` elements from `left` on, and the rest from `right` on. */
  u32 left = start, lefts = count, right = 0;
  if (step == MCI_MERGE_RUNS) {
    const runs pair = runs_around(start, run_size, length);
    const u32 before = splits[blockIdx.x];
    left = pair.first + before;
    right = pair.middle + (start - left);
    lefts = start + count < pair.end ? splits[blockIdx.x + 1] - before : pair.middle - left;
  }

  entry items[ITEMS] = {};
#pragma unroll
  for (u32 i = 0; i < ITEMS; i++) {
    const u32 at = i * THREADS + threadIdx.x, within = at & (room - 1);
    const i64 row = first_row + (at >> room_bits);
    const u32 position = within < lefts ? left + within : right + (within - lefts);
    if (row >= rows || within >= count) continue;
    items[i].value = turned(from[row * length + position], flipped_bits);
    items[i].position =
        POSITIONS && step == MCI_MERGE_RUNS ? from_positions[row * length + position] : position;
  }
#pragma unroll
  for (u32 i = 0; i < ITEMS; i++) tile.set(i * THREADS + threadIdx.x, items[i]);
  __syncthreads();

  if (step == MCI_MERGE_RUNS) {
    merge(tile, {0, lefts, count}, threadIdx.x * ITEMS);
  } else {
    sort_tile(tile, room, count);
  }

#pragma unroll
  for (u32 i = 0; i < ITEMS; i++) {
    const u32 at = i * THREADS + threadIdx.x, within = at & (room - 1);
    const i64 row = first_row + (at >> room_bits), place = row * length + start + within;
    if (row >= rows || within >= count) continue;
    const entry item = tile.get(at);
    if (POSITIONS && result) {
      result[place] = item.position;
      continue;
    }
    to[place] = turned(item.value, flipped_bits);
    if (POSITIONS) to_positions[place] = item.position;
  }
}

#endif
