/* A whole kernel: a scan along the middle axis of [lines, length, columns]. See kernels/scan.h for
 * the macros that it needs; ITEMS is how many elements a thread has in a tile.
 *
 * A tile has some lines, a stretch of each, and some columns, all powers of two. Those threads that
 * share a line and a column are a team. A block takes the tiles of one span of the axis in turn.
 * With several spans, a first launch finds only their totals, so no block waits for another. */
#ifndef MATC_KERNELS_CUDA_SCAN_H
#define MATC_KERNELS_CUDA_SCAN_H

#define NAMED(name) name
#include "kernels/scan.h"

#define THREADS 256
#define BATCH (ITEMS / 2) /* loads that a thread has in flight */
/* The gaps put threads that are ITEMS apart in different banks. */
#define PADDED(at) ((at) + (at) / 32)

/* Gives the join of what earlier members of the team offer, and in *whole that of them all. */
HELPER total scan_team(total offer, u32 member, u32 team, u32 width, total *whole) {
  __shared__ total offers[2][THREADS];
  const u32 seat = threadIdx.x;
  u32 side = 0;
  offers[side][seat] = offer;
  __syncthreads();
  for (u32 reach = 1; reach < team; reach *= 2) {
    if (member >= reach) offer = join(offers[side][seat - reach * width], offer);
    side ^= 1;
    offers[side][seat] = offer;
    __syncthreads();
  }
  *whole = offers[side][seat + (team - 1 - member) * width];
  const total earlier = member ? offers[side][seat - width] : identity();
  __syncthreads();
  return earlier;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    matc_kernel(const element *__restrict__ input, element *__restrict__ output, total *totals,
                i64 lines, i64 length, i64 columns, u32 width_bits, u32 team_bits, u32 strips,
                u32 spans, i64 span_length, u32 only_totals) {
  __shared__ element tile[PADDED(THREADS * ITEMS)];
  const u32 width = 1U << width_bits, team = 1U << team_bits, stretch = team * ITEMS;
  const u32 line_bits = width_bits + team_bits;
  const u32 lane = threadIdx.x & (width - 1), member = threadIdx.x >> width_bits & (team - 1);
  const u32 span = blockIdx.x / strips % spans;
  const i64 column = (i64)(blockIdx.x % strips) * width + lane;
  const i64 first_line = (i64)(blockIdx.x / strips / spans) * (THREADS >> line_bits);
  const i64 line = first_line + (threadIdx.x >> line_bits);
  const bool active = line < lines && column < columns;
  const u32 own = (threadIdx.x - lane) * ITEMS + lane;

  total carry = identity();
  if (span && !only_totals) {
    const u32 each = (span + team - 1) >> team_bits;
    total some = identity();
    for (u32 i = member * each; active && i < LEAST(span, (member + 1) * each); i++)
      some = join(some, totals[(line * spans + i) * columns + column]);
    scan_team(some, member, team, width, &carry);
  }

  const i64 end = LEAST(length, (span + 1) * span_length);
  for (i64 start = span * span_length; start < end; start += stretch) {
    /* Neighbouring threads move neighbouring elements. -1 is a place outside the array. */
    const auto address = [&](u32 at) {
      const i64 its_line = first_line + (at / ITEMS >> line_bits);
      const i64 position = start + (at >> width_bits & (stretch - 1));
      const bool inside = its_line < lines && position < end && column < columns;
      return inside ? (its_line * length + position) * columns + column : -1;
    };
    /* If these loops were unrolled in full, every address would keep two registers. */
#pragma unroll 1
    for (u32 first = threadIdx.x; first < THREADS * ITEMS; first += THREADS * BATCH) {
      element batch[BATCH];
#pragma unroll
      for (u32 i = 0; i < BATCH; i++) {
        const i64 from = address(first + i * THREADS);
        batch[i] = from < 0 ? lower(identity()) : input[from];
      }
#pragma unroll
      for (u32 i = 0; i < BATCH; i++) tile[PADDED(first + i * THREADS)] = batch[i];
    }
    __syncthreads();

    element items[ITEMS];
    total running = identity(), whole;
#pragma unroll
    for (u32 i = 0; i < ITEMS; i++) {
      items[i] = tile[PADDED(own + i * width)];
      running = join(running, lift(items[i]));
    }
    running = join(carry, scan_team(running, member, team, width, &whole));
    carry = join(carry, whole);
    if (only_totals) continue;

#pragma unroll
    for (u32 i = 0; i < ITEMS; i++) {
      running = join(running, lift(items[i]));
      tile[PADDED(own + i * width)] = lower(running);
    }
    __syncthreads();
#pragma unroll 1
    for (u32 i = 0; i < ITEMS; i++) {
      const i64 to = address(i * THREADS + threadIdx.x);
      if (to >= 0) output[to] = tile[PADDED(i * THREADS + threadIdx.x)];
    }
  }
  if (only_totals && active && member == 0)
    totals[(line * spans + span) * columns + column] = carry;
}

#endif
