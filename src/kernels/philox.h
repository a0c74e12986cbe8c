/* The Philox4x32-10 generator of Salmon, Moraes, Dror and Shaw (2011). */
#ifndef MATC_KERNELS_PHILOX_H
#define MATC_KERNELS_PHILOX_H

#include "kernels/scalar.h"

/* Words 2 * pair and 2 * pair + 1 of a subsequence, the first in the low half. Each 32-bit word is
 * worked on in the low half of a 64-bit one, whose high half does not matter. */
HELPER vu64 philox_pair(vu64 pair, vu64 subsequence, vu64 seed) {
  vu64 word0 = pair >> 1, word1 = pair >> 33, word2 = subsequence, word3 = subsequence >> 32;
  vu64 key0 = seed, key1 = seed >> 32;
#if MC_TARGET_CUDA || defined(__clang__)
#pragma unroll
#else
#pragma GCC unroll 10
#endif
  for (int round = 0; round < 10; round++) {
    const vu64 first = PRODUCT32(word0, SPLAT(vu64, 0xD2511F53));
    const vu64 second = PRODUCT32(word2, SPLAT(vu64, 0xCD9E8D57));
    word0 = (second >> 32) ^ word1 ^ key0;
    word1 = second;
    word2 = (first >> 32) ^ word3 ^ key1;
    word3 = first;
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
  const vu64 early = (word0 & 0xffffffff) | word1 << 32;
  const vu64 late = (word2 & 0xffffffff) | word3 << 32;
  return PICK((pair & 1) == 0, early, late);
}

#endif
