/* f16 and bf16, held as their bits. Narrowing rounds to nearest, ties to even. */
#ifndef MATC_KERNELS_HALF_H
#define MATC_KERNELS_HALF_H

#include "kernels/scalar.h"

/* CUDA's instructions drop the sign of a NaN, so their callers put it back. */
#if MC_HAS_BF16_CONVERSION
HELPER u16 convert_f32_to_bf16(f32 value) {
  u16 half;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(half) : "f"(value));
  return half;
}
#endif

#if MC_HAS_F16_CONVERSION
HELPER u16 convert_f32_to_f16(f32 value) {
  u16 half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
  return half;
}

HELPER f32 convert_f16_to_f32(u16 half) {
  f32 value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
  return value;
}
#endif

HELPER vf32 bf16_to_f32(vu16 half) {
  const vu32 bits = WIDEN(vu32, half, "zxwd") << 16;
  return BITS(vf32, bits);
}

HELPER vu16 f32_to_bf16(vf32 value) {
  const vu32 bits = BITS(vu32, value);
#if MC_HAS_BF16_CONVERSION
  return convert_f32_to_bf16(value) | (bits >> 16 & 0x8000);
#endif
  const vu32 rounded = bits + 0x7fff + (bits >> 16 & 1);
  const vu32 quiet = bits | 0x400000;
  return NARROW(vu16, PICK((bits & 0x7fffffff) > 0x7f800000, quiet, rounded) >> 16);
}

HELPER vf32 f16_to_f32(vu16 half) {
#if MC_HAS_F16C
  if (FILLS_A_REGISTER(vf32)) return CONVERTED_BY("vcvtph2ps %1, %0", vf32, half);
#elif MC_HAS_F16_CONVERSION
  return BITS(f32, BITS(u32, convert_f16_to_f32(half)) | (half & 0x8000U) << 16);
#endif
  const vu32 bits = WIDEN(vu32, half, "zxwd");
  const vu32 size = bits & 0x7fff;
  const vu32 normal = (size << 13) + ((127 - 15) << 23);
  const vu32 special = (size << 13) | 0x7f800000;
  const vf32 small = CONVERT(vf32, BITS(vi32, size)) * 5.9604644775390625e-8F; /* 2^-24 */
  const vu32 finite = PICK(size < 0x400, BITS(vu32, small), normal);
  const vu32 result = PICK(size >= 0x7c00, special, finite) | (bits & 0x8000) << 16;
  return BITS(vf32, result);
}

HELPER vu16 f32_to_f16(vf32 value) {
#if MC_HAS_F16C
  if (FILLS_A_REGISTER(vf32)) return CONVERTED_BY("vcvtps2ph $0, %1, %0", vu16, value);
#elif MC_HAS_F16_CONVERSION
  return convert_f32_to_f16(value) | (BITS(u32, value) >> 16 & 0x8000);
#endif
  const vu32 bits = BITS(vu32, value);
  const vu32 size = bits & 0x7fffffff;
  const vu32 normal = (size - ((127 - 15) << 23) + 0xfff + (size >> 13 & 1)) >> 13;
  /* Beside 0.5, the last place of an f32 is that of a subnormal f16, so the addition rounds. */
  const vf32 aligned = BITS(vf32, size) + 0.5F;
  const vu32 small = BITS(vu32, aligned) - 0x3f000000;
  const vu32 finite = PICK(size < (127 - 14) << 23, small, normal);
  const vu32 special = PICK(size > 0x7f800000, SPLAT(vu32, 0x7e00), SPLAT(vu32, 0x7c00));
  return NARROW(vu16, PICK(size >= (127 + 16) << 23, special, finite) | (bits >> 16 & 0x8000));
}

/* Cuts to 16 significant bits, which f32 holds wherever a half is not zero, and sets the last bit
 * if anything was lost. Rounding that again, to a half, gives what rounding once would. */
HELPER vf32 f64_to_odd_f32(vf64 value) {
  const vu64 bits = BITS(vu64, value);
  const vu64 last = SPLAT(vu64, 1ULL << 37);
  const vu64 lost = bits & (last - 1);
  const vu64 odd = (bits ^ lost) | PICK(lost != 0, last, SPLAT(vu64, 0));
  return CONVERT(vf32, BITS(vf64, odd));
}

HELPER vu16 f64_to_f16(vf64 value) { return f32_to_f16(f64_to_odd_f32(value)); }
HELPER vu16 f64_to_bf16(vf64 value) { return f32_to_bf16(f64_to_odd_f32(value)); }

#endif
