/* Measuring a signal's peaks as SciPy does, for both executors. A walk away from a peak passes
 * whole blocks of samples by their extremes, so a rising trend does not make the work quadratic. */
#ifndef MATC_KERNELS_PEAKS_H
#define MATC_KERNELS_PEAKS_H

#include "kernels/scalar.h"

enum { PEAK_FAN_BITS = 5, PEAK_FAN = 1 << PEAK_FAN_BITS };

/* The greatest is NaN if any sample is. */
typedef struct {
  f64 least, greatest;
} extremes;

/* Level 0 is the samples, and each later one has the extremes of PEAK_FAN entries of the last. Only
 * whole blocks have an entry, and the levels from 1 on follow each other in `blocks`. */
typedef struct {
  const f64 *samples;
  extremes *blocks;
  i64 length;
} pyramid;

HELPER i64 entries_in_level(i64 length, int level) { return length >> (level * PEAK_FAN_BITS); }

HELPER i64 start_of_level(i64 length, int level) {
  i64 start = 0;
  for (int below = 1; below < level; below++) start += entries_in_level(length, below);
  return start;
}

HELPER extremes entry_of(pyramid signal, int level, i64 at) {
  if (level) return signal.blocks[start_of_level(signal.length, level) + at];
  const extremes sample = {signal.samples[at], signal.samples[at]};
  return sample;
}

HELPER void summarize_block(pyramid signal, int level, i64 at) {
  extremes all = {INF_f64, -INF_f64};
  for (int i = 0; i < PEAK_FAN; i++) {
    const extremes some = entry_of(signal, level - 1, at * PEAK_FAN + i);
    all.least = LEAST(some.least, all.least);
    if (!(some.greatest <= all.greatest) && all.greatest == all.greatest)
      all.greatest = some.greatest;
  }
  signal.blocks[start_of_level(signal.length, level) + at] = all;
}

typedef struct {
  i64 stop;  /* the first sample that is out of bounds, or one beyond the signal */
  f64 least; /* of those before it */
} walk;

/* Goes by steps of 1 or -1, while the samples are above `bottom`, unless that is NaN, and no
 * greater than `top`. */
HELPER walk walk_from(pyramid signal, i64 start, int step, f64 bottom, f64 top) {
  walk done = {start, top};
  for (int level = 0; done.stop >= 0 && done.stop < signal.length;) {
    const i64 at = done.stop >> (level * PEAK_FAN_BITS);
    if (at < entries_in_level(signal.length, level)) {
      const extremes some = entry_of(signal, level, at);
      if (some.greatest <= top && !(some.least <= bottom)) {
        done.least = LEAST(some.least, done.least);
        done.stop += step * ((i64)1 << (level * PEAK_FAN_BITS));
        level += (at + (step > 0)) % PEAK_FAN == 0;
        continue;
      }
    }
    if (level-- == 0) break;
  }
  return done;
}

/* Where the signal comes down to a height, between two samples. */
HELPER f64 crossing(pyramid signal, i64 peak, int step, f64 height) {
  const i64 stop = walk_from(signal, peak, step, height, signal.samples[peak]).stop;
  const i64 at = MOST(0, LEAST(stop, signal.length - 1));
  const f64 below = signal.samples[at];
  if (!(below < height)) return (f64)at;
  return (f64)at - step * ((height - below) / (signal.samples[at - step] - below));
}

/* The width is at half the prominence. */
HELPER void measure_peak(pyramid signal, i64 peak, f64 *prominence, f64 *width) {
  const f64 top = signal.samples[peak];
  const f64 left = walk_from(signal, peak, -1, NAN_f64, top).least;
  const f64 right = walk_from(signal, peak, 1, NAN_f64, top).least;
  *prominence = top - MOST(left, right);
  const f64 height = top - *prominence / 2;
  *width =
      height < top ? crossing(signal, peak, 1, height) - crossing(signal, peak, -1, height) : 0;
}

#endif
