/* Conversions between integers of different widths, which gcc would do lane by lane.
 * `how` ends the name of x86's instruction: "zxbd" zero-extends bytes to double words. */
#ifndef MATC_KERNELS_HOST_RESIZE_H
#define MATC_KERNELS_HOST_RESIZE_H

#include "kernels/host/memory.h"

#if MC_HAS_AVX2 && defined(__GNUC__) && __GNUC__ >= 12 && !defined(__clang__)
#undef WIDEN
#define WIDEN(type, x, how) \
  (FILLS_A_REGISTER(type) ? CONVERTED_BY("vpmov" how " %1, %0", type, x) : CONVERT(type, x))

#undef NARROW
#define LANE_TIMES(n, factor) (n) * (factor)
#define NARROW(type, x)                                                                     \
  ({                                                                                        \
    typedef ELEMENT_OF(type) parts_                                                         \
        __attribute__((vector_size(sizeof(x) < sizeof(type) ? sizeof(type) : sizeof(x))));  \
    const parts_ all_ = (union {                                                            \
                          __typeof__(x) whole;                                              \
                          parts_ parts;                                                     \
                        }){x}                                                               \
                            .parts;                                                         \
    __builtin_shufflevector(all_, all_, EACH_LANE(LANE_TIMES, sizeof all_ / sizeof(type))); \
  })

/* A comparison's own type is opaque to gcc, so it is first given a plain one. */
#define PLAIN_MASK(test) __typeof__((test)[0]) VECTOR_OF((test)[0])
#define RESIZED_MASK(like, x)                                                          \
  ({                                                                                   \
    typedef PLAIN_MASK(like) resized_;                                                 \
    const PLAIN_MASK(x) mask_ = (x);                                                   \
    enum { from_bytes_ = sizeof mask_ / LANES, to_bytes_ = sizeof(resized_) / LANES }; \
    to_bytes_ < from_bytes_        ? NARROW(resized_, mask_)                           \
    : to_bytes_ <= 2 * from_bytes_ ? CONVERT(resized_, mask_)                          \
    : to_bytes_ == 4               ? WIDEN(resized_, mask_, "sxbd")                    \
    : from_bytes_ == 1             ? WIDEN(resized_, mask_, "sxbq")                    \
                                   : WIDEN(resized_, mask_, "sxwq");                               \
  })
#undef TRUTH
#undef TEST
#define TRUTH(test) RESIZED_MASK((vbool){0}, test)
#define TEST(type, truth) RESIZED_MASK((type){0} == (type){0}, truth)
#endif

#endif
