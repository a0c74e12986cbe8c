/* Recording faults that depend on the data; see jit/faults.c. */
#ifndef MATC_KERNELS_HOST_FAULTS_H
#define MATC_KERNELS_HOST_FAULTS_H

#include "kernels/host/memory.h"

HELPER int any_lane(vu64 codes) {
#if LANES == 4 && MC_HAS_AVX
  return !__builtin_ia32_ptestz256((vi64)codes, (vi64)codes);
#else
  u64 any = 0;
#pragma GCC unroll 8
  for (int lane = 0; lane < LANES; lane++) any |= codes[lane];
  return any != 0;
#endif
}

/* A code of 0 is no fault. Lanes from `count` on belong to no element. */
HELPER void report(i64 *record, vu64 codes, i64 count) {
  if (__builtin_expect(!any_lane(codes), 1)) return;
  const vu64 held = codes; /* Indexing a copy keeps the original in its register. */
  for (i64 lane = 0; lane < count; lane++) {
    if (held[lane]) __atomic_store_n(record, (i64)held[lane], __ATOMIC_RELAXED);
  }
}

#endif
