/* A whole kernel: one of the steps of peak_steps.h, with a thread for each of `count` things. */
#ifndef MATC_KERNELS_CUDA_PEAKS_H
#define MATC_KERNELS_CUDA_PEAKS_H

#include "kernels/cuda/peak_steps.h"
#include "kernels/peaks.h"

struct crowd {
  const i64 *peaks;
  const f64 *heights;
  u32 *settled;
  i64 count, distance;

  __device__ bool is_near(i64 peak, i64 other) const {
    return other >= 0 && other < count && peaks[other] - peaks[peak] < distance &&
           peaks[peak] - peaks[other] < distance;
  }

  /* It looks both ways at once, since most peaks have a higher one close by. The later of two equal
   * peaks counts as the higher. */
  __device__ bool is_highest(i64 peak) const {
    for (i64 reach = 1;; reach++) {
      const bool before = is_near(peak, peak - reach), after = is_near(peak, peak + reach);
      if (!before && !after) return true;
      if (before && !settled[peak - reach] && heights[peak - reach] > heights[peak]) return false;
      if (after && !settled[peak + reach] && heights[peak + reach] >= heights[peak]) return false;
    }
  }

  __device__ void settle_around(i64 peak) const {
    for (i64 other = peak; is_near(peak, other); other--) atomicExch(settled + other, 1U);
    for (i64 other = peak + 1; is_near(peak, other); other++) atomicExch(settled + other, 1U);
  }
};

HELPER void settle_rest(crowd all, const i64 *order, bool *kept) {
  __shared__ i64 waiting[MCI_PEAK_THREADS];
  const volatile u32 *settled = all.settled;
  for (i64 end = all.count; end > 0; end -= MCI_PEAK_THREADS) {
    const i64 peak = threadIdx.x < end ? order[end - 1 - threadIdx.x] : -1;
    const bool waits = peak >= 0 && !settled[peak];
    waiting[threadIdx.x] = waits ? peak : -1;
    if (!__syncthreads_or(waits)) continue;
    for (int i = 0; threadIdx.x == 0 && i < MCI_PEAK_THREADS; i++) {
      if (waiting[i] < 0 || settled[waiting[i]]) continue;
      kept[waiting[i]] = true;
      all.settle_around(waiting[i]);
    }
    __syncthreads();
  }
}

/* `setting` is a level, or the least distance. The arrays are the procedure's; see expr/order.h. */
extern "C" __global__ void matc_kernel(u32 step, i64 count, i64 setting, const i64 *peaks,
                                       const f64 *values, i64 length, const i64 *order,
                                       void *output, f64 *widths, void *scratch) {
  const pyramid signal = {values, (extremes *)scratch, length};
  const crowd all = {peaks, values, (u32 *)scratch, count, setting};
  bool *kept = (bool *)output;
  if (step == MCI_SETTLE_REST) {
    settle_rest(all, order, kept);
    return;
  }
  const i64 threads = (i64)gridDim.x * blockDim.x;
  for (i64 at = (i64)blockIdx.x * blockDim.x + threadIdx.x; at < count; at += threads) {
    if (step == MCI_SUMMARIZE_LEVEL) summarize_block(signal, (int)setting, at);
    if (step == MCI_MEASURE_PEAKS) measure_peak(signal, peaks[at], (f64 *)output + at, widths + at);
    if (step == MCI_UNSETTLE_PEAKS) all.settled[at] = 0;
    if (step == MCI_CHOOSE_PEAKS && !all.settled[at]) kept[at] = all.is_highest(at);
    if (step == MCI_DROP_PEAKS && kept[at]) all.settle_around(at);
  }
}

#endif
