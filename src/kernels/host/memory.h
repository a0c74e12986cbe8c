/* Moving vectors between memory and registers, and across lanes. `count` is how many lanes are in
 * use. Memory is never touched for the others, and they load as zero. */
#ifndef MATC_KERNELS_HOST_MEMORY_H
#define MATC_KERNELS_HOST_MEMORY_H

#include "kernels/host/vector.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ARGUMENT(type, number) (*(type const *)&argument[number])

/* EACH_LANE(F, x) is F(0, x), F(1, x), ... */
#define LANES_2(F, x, n) F(n, x), F(n + 1, x)
#define LANES_4(F, x, n) LANES_2(F, x, n), LANES_2(F, x, n + 2)
#define LANES_8(F, x, n) LANES_4(F, x, n), LANES_4(F, x, n + 4)
#define LANES_16(F, x, n) LANES_8(F, x, n), LANES_8(F, x, n + 8)
#define LANES_32(F, x, n) LANES_16(F, x, n), LANES_16(F, x, n + 16)
#define LANES_64(F, x, n) LANES_32(F, x, n), LANES_32(F, x, n + 32)
#define LANES_OF_(count) LANES_##count
#define LANES_OF(count) LANES_OF_(count)
#define EACH_LANE(F, x) LANES_OF(LANES)(F, x, 0)

#define LANE_PLUS(n, x) (n) + (x)
#define LANE_FLIPPED(n, bit) (n) ^ (bit)
#define LANE_OF_PAIR(n, part) 2 * (n) + (part)
#define LANE_PAIRED(n, first) (first) + (n) / 2 + (n) % 2 * LANES
#define AT_LANE(n, code) \
  ({                     \
    const i64 lane = n;  \
    code;                \
  })

#define LANE_NUMBERS(type) ((type){EACH_LANE(LANE_PLUS, 0)})
/* Each lane takes the value of the one whose number differs in `bit`. */
#define EXCHANGE(value, bit) SHUFFLE(value, value, EACH_LANE(LANE_FLIPPED, bit))

#define IS_FULL(count) __builtin_expect((count) == LANES, 1)

/* Copies `bytes`, which may be from 0 to a whole vector. */
static __attribute__((noinline, unused)) void copy_part(void *to, const void *from, i64 bytes) {
  __builtin_memcpy(to, from, (u64)bytes);
}

#define LOAD(type, pointer, count)                                         \
  ({                                                                       \
    type loaded_;                                                          \
    if (IS_FULL(count)) {                                                  \
      __builtin_memcpy(&loaded_, pointer, sizeof loaded_);                 \
    } else {                                                               \
      type some_ = {0};                                                    \
      copy_part(&some_, pointer, (count) * (i64)sizeof(ELEMENT_OF(type))); \
      loaded_ = some_;                                                     \
    }                                                                      \
    loaded_;                                                               \
  })

#define STORE(pointer, value, count)                                \
  do {                                                              \
    const __auto_type stored_ = (value);                            \
    if (IS_FULL(count)) {                                           \
      __builtin_memcpy(pointer, &stored_, sizeof stored_);          \
    } else {                                                        \
      const __auto_type some_ = stored_;                            \
      copy_part(pointer, &some_, (count) * (i64)sizeof stored_[0]); \
    }                                                               \
  } while (0)

/* The real or imaginary parts of consecutive complex numbers, which fill two vectors. */
#define FIRST_HALF(count) (IS_FULL(count) ? LANES : LEAST(2 * (count), LANES))
#define SECOND_HALF(count) (2 * (count)-FIRST_HALF(count))
#define LOAD_PART(type, pointer, part, count)     \
  SHUFFLE(LOAD(type, pointer, FIRST_HALF(count)), \
          LOAD(type, (pointer) + LANES, SECOND_HALF(count)), EACH_LANE(LANE_OF_PAIR, part))
#define STORE_PARTS(how, pointer, real, imag, count)                                 \
  do {                                                                               \
    how(pointer, SHUFFLE(real, imag, EACH_LANE(LANE_PAIRED, 0)), FIRST_HALF(count)); \
    how((pointer) + LANES, SHUFFLE(real, imag, EACH_LANE(LANE_PAIRED, LANES / 2)),   \
        SECOND_HALF(count));                                                         \
  } while (0)

/* The second load starts one early, so that it ends on the last element wanted. */
#define LANE_OF_EVERY_OTHER(n, unused) 2 * (n) + ((n) >= LANES / 2)
#define LOAD_EVERY_OTHER(type, pointer)                                         \
  SHUFFLE(LOAD(type, pointer, LANES), LOAD(type, (pointer) + LANES - 1, LANES), \
          EACH_LANE(LANE_OF_EVERY_OTHER, 0))

/* The locality is 3 for all levels of cache, 2 for all but the first, and 0 for data used once. */
#define PREFETCH(pointer, locality) __builtin_prefetch(pointer, 0, locality)
#define PREFETCH_AHEAD(pointer, locality) PREFETCH((const char *)(pointer) + 1024, locality)

/* A store that goes round the cache, where the processor has one, the address is aligned for it
 * and the variable `streams` is true.
 * A kernel that streams must finish before other threads read what it wrote. */
#if MC_HAS_STREAMING_STORES
#if MC_HAS_AVX
#define STREAM_INSTRUCTION "vmovntps %1, %0"
#else
#define STREAM_INSTRUCTION "movntps %1, %0"
#endif
#define STREAM(pointer, value, count)                                                       \
  do {                                                                                      \
    const __auto_type streamed_ = (value);                                                  \
    typedef f32 register_ REGISTER_FOR(streamed_);                                          \
    if (FILLS_A_REGISTER(streamed_) && streams && (u64)(pointer) % sizeof streamed_ == 0) { \
      __asm__(STREAM_INSTRUCTION                                                            \
              : "=m"(*(register_ *)(pointer))                                               \
              : "x"(*(const register_ *)&streamed_));                                       \
    } else {                                                                                \
      STORE(pointer, streamed_, count);                                                     \
    }                                                                                       \
  } while (0)
#define FINISH_STREAMS() __builtin_ia32_sfence()
#else
#define STREAM STORE
#define FINISH_STREAMS()
#endif

typedef struct {
  i64 begin, end;
} span;

/* Of elements `first` up to `last`, those that fill whole cache lines. A line that gets both kinds
 * of store is slow, so what is left at either end is nothing, or enough for a vector of its own. */
HELPER span whole_lines(const void *start, i64 first, i64 last, i64 bytes) {
  const i64 line = LANES * bytes > 64 ? LANES : 64 / bytes;
  const i64 head = (i64)(-(u64)start % (u64)(line * bytes)) / bytes,
            tail = (last - first - head) & (line - 1);
  const span lines = {first + head + (head && head < LANES ? line : 0),
                      last - tail - (tail && tail < LANES ? line : 0)};
  return lines.begin < lines.end ? lines : (span){first, first};
}

/* For any other addresses: `element` and `statement` are written in terms of `lane`. */
#define GATHER(type, element, count)                                    \
  ({                                                                    \
    type gathered_;                                                     \
    if (IS_FULL(count)) {                                               \
      gathered_ = (type){EACH_LANE(AT_LANE, element)};                  \
    } else {                                                            \
      type some_ = {0};                                                 \
      for (i64 lane = 0; lane < (count); lane++) some_[lane] = element; \
      gathered_ = some_;                                                \
    }                                                                   \
    gathered_;                                                          \
  })
#define SCATTER(statement, count)                  \
  do {                                             \
    if (IS_FULL(count)) {                          \
      EACH_LANE(AT_LANE, statement; (void)0);      \
    } else {                                       \
      for (i64 lane = 0; lane < (count); lane++) { \
        statement;                                 \
      }                                            \
    }                                              \
  } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
