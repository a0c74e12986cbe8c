/* What a snippet may use. It comes before the snippets, and they before the rest of a kernel.
 * Every name here is a macro, which is how jit/snippets.c knows to leave it alone. */
#ifndef MATC_KERNELS_SNIPPET_H
#define MATC_KERNELS_SNIPPET_H

#include "kernels/snippet_math.h"

#ifdef __cplusplus
#define _Bool bool
#define _Static_assert static_assert
#define restrict __restrict__
#else
#define bool _Bool
#define true 1
#define false 0
#define size_t __SIZE_TYPE__
#define static_assert _Static_assert
/* In C11 a function that is only `inline` has no definition to call. */
#define inline __inline__ __attribute__((__gnu_inline__))

/* CUDA refuses these, and on the host they would give wrong values. */
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wimplicit-int"
#pragma GCC diagnostic error "-Wint-conversion"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wreturn-type"
#endif

#define int8_t signed char
#define int16_t short
#define int32_t int
#define int64_t long long
#define uint8_t unsigned char
#define uint16_t unsigned short
#define uint32_t unsigned int
#define uint64_t unsigned long long

#define INT8_MAX 127
#define INT8_MIN (-INT8_MAX - 1)
#define UINT8_MAX 255
#define INT16_MAX 32767
#define INT16_MIN (-INT16_MAX - 1)
#define UINT16_MAX 65535
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT64_MAX 9223372036854775807LL
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615ULL
#define INT32_C(x) x
#define UINT32_C(x) x##U
#define INT64_C(x) x##LL
#define UINT64_C(x) x##ULL

#define FLT_EPSILON 0x1p-23F
#define FLT_MIN 0x1p-126F
#define FLT_MAX 0x1.fffffep127F
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023

#endif
