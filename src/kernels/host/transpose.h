/* Transposing a block of memory into a tile on the stack. */
#ifndef MATC_KERNELS_HOST_TRANSPOSE_H
#define MATC_KERNELS_HOST_TRANSPOSE_H

#include "kernels/host/memory.h"

/* Each row has a spare cache line, so that a column does not fall into one set of the cache. */
#define TILE(type, name, rows, row_bytes) \
  _Alignas(64) type name[rows][((row_bytes) + 64) / sizeof(type)]

/* Squares are 16 bytes wide, because processors shuffle freely only within that. A wider register
 * holds a row of each of two squares. */
#if MC_HAS_AVX2
enum { SQUARES = 2 };
#define ROW_LANES_1 LANES_32
#define ROW_LANES_2 LANES_16
#define ROW_LANES_4 LANES_8
#define ROW_LANES_8 LANES_4
#else
enum { SQUARES = 1 };
#define ROW_LANES_1 LANES_16
#define ROW_LANES_2 LANES_8
#define ROW_LANES_4 LANES_4
#define ROW_LANES_8 LANES_2
#endif
#define ROW_OF(type) type __attribute__((vector_size(16 * SQUARES), aligned(1)))
typedef ROW_OF(u8) row_1;
typedef ROW_OF(u16) row_2;
typedef ROW_OF(u32) row_4;
typedef ROW_OF(u64) row_8;

/* The squares lie `apart` bytes from each other. */
HELPER row_8 load_row(const char *from, i64 apart) {
#if MC_HAS_AVX2
  typedef char half[16];
  row_8 both;
  __asm__("vmovups %1, %x0\n\tvinsertf128 $1, %2, %0, %0"
          : "=x"(both)
          : "m"(*(const half *)from), "m"(*(const half *)(from + apart)));
  return both;
#else
  (void)apart;
  return *(const row_8 *)from;
#endif
}

/* In each square, takes elements from the first or second halves of two rows in turn. */
#define ZIP_FIRST(n, side) ((n) / (side) * (side) + (n) % (side) / 2 + (n) % 2 * SQUARES * (side))
#define ZIP_SECOND(n, side) (ZIP_FIRST(n, side) + (side) / 2)
#define ZIP_AS(size, a, b, half)                                   \
  (row_8) SHUFFLE_AS(row_##size, (row_##size)(a), (row_##size)(b), \
                     ROW_LANES_##size(half, 16 / (size), 0))
#define ZIP(bytes, a, b, half)            \
  ((bytes) == 1   ? ZIP_AS(1, a, b, half) \
   : (bytes) == 2 ? ZIP_AS(2, a, b, half) \
   : (bytes) == 4 ? ZIP_AS(4, a, b, half) \
                  : ZIP_AS(8, a, b, half))
#if defined(__clang__)
#define SHUFFLE_AS(type, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define UNROLLED _Pragma("unroll")
#else
#define SHUFFLE_AS(type, a, b, ...) __builtin_shuffle(a, b, (type){__VA_ARGS__})
#define UNROLLED _Pragma("GCC unroll 16")
#endif

/* Each round of zipping moves one bit from an element's row number to its column number. */
HELPER void transpose_squares(char *to, i64 to_stride, const char *from, i64 from_stride,
                              i64 bytes) {
  const i64 side = 16 / bytes, rounds = 4 - __builtin_ctzll((u64)bytes);
  row_8 rows[5][16];
  UNROLLED for (i64 i = 0; i < side; i++) rows[0][i] =
      load_row(from + i * from_stride, side * from_stride);
  UNROLLED for (i64 round = 0; round < rounds; round++) {
    UNROLLED for (i64 i = 0; i < side / 2; i++) {
      const row_8 upper = rows[round][i], lower = rows[round][i + side / 2];
      rows[round + 1][2 * i] = ZIP(bytes, upper, lower, ZIP_FIRST);
      rows[round + 1][2 * i + 1] = ZIP(bytes, upper, lower, ZIP_SECOND);
    }
  }
  UNROLLED for (i64 i = 0; i < side; i++) * (row_8 *)(to + i * to_stride) = rows[rounds][i];
}

/* Element (row, column) of the tile comes from element (column, row). Strides are in bytes. */
HELPER void transpose(void *tile, i64 to_stride, const void *source, i64 from_stride, i64 rows,
                      i64 columns, i64 bytes) {
  const i64 side = 16 / bytes, width = SQUARES * side, groups_ahead = (8 + width - 1) / width;
  for (i64 next_column = 0; next_column < columns; next_column += width) {
    /* A last, partial group steps back. */
    const i64 column = columns < width ? next_column : LEAST(next_column, columns - width);
    char *to = (char *)tile + column * bytes;
    const char *from = (const char *)source + column * from_stride;
    const char *ahead = from + groups_ahead * width * from_stride;
    i64 row = 0;
    for (i64 line = 0; columns >= width && row + side <= rows; row += side) {
      /* The runs are too short for the processor to see them coming. Each step fetches as many
       * lines as it uses up. */
      UNROLLED for (i64 i = 0; i < (width + 3) / 4; i++) {
        __builtin_prefetch(ahead + line);
        line += 64;
        if (line >= rows * bytes) line = 0, ahead += from_stride;
      }
      transpose_squares(to + row * to_stride, to_stride, from + row * bytes, from_stride, bytes);
    }
    for (; row < rows; row++) {
      for (i64 i = 0; i < LEAST(width, columns); i++) {
        __builtin_memcpy(to + row * to_stride + i * bytes, from + i * from_stride + row * bytes,
                         (u64)bytes);
      }
    }
  }
}

#endif
