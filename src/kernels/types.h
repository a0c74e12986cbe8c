/* The element types of kernels, which include no system header.
 *
 * The files in this folder are embedded in the library and pasted into generated kernels. Those at
 * this level are written in a dialect that means the same on one value (scalar.h: CUDA, and the
 * library itself) and on a vector of values (host/vector.h):
 *
 *   vf32, vu16, ...     a value of that type
 *   SPLAT(type, x)      a constant as such a value; in arithmetic it can also stand bare
 *   PICK(test, a, b)    a where a comparison of values as wide as a holds, else b
 *   CONVERT(type, x)    C's conversion, which must be in range
 *   WIDEN, NARROW       the same between integers of different widths; see host/resize.h
 *   BITS(type, x)       the same bits as another type
 *   MULADD_F32(a, b, c) a * b + c, rounded once where the processor can; also MULADD_F64
 *   PRODUCT32(a, b)     the 64-bit product of the low halves of two vu64
 *
 * They ask about the platform only through the MC_TARGET_ and MC_HAS_ macros of exec/features.c,
 * and have a fallback for each feature. The library itself defines none, and so takes the
 * fallbacks. */
#ifndef MATC_KERNELS_TYPES_H
#define MATC_KERNELS_TYPES_H

typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))

#endif
