/* Sorting one row on the host, by turning its elements into integer keys. */
#ifndef MATC_EXEC_HOST_PROCEDURES_SORT_ROWS_H
#define MATC_EXEC_HOST_PROCEDURES_SORT_ROWS_H

#include "core/dtype.h"
#include "exec/host/procedures/sort_keys.h"

enum { MCI_SORT_GRAIN = 32768 }; /* elements, in a pass that only converts them */

typedef struct {
  const mci_sorter *sorter;
  mc_dtype dtype;
  bool descending;
  int threads; /* for this row */
  int64_t length;
  const char *input;
  char *output;
} mci_sort_row;

/* sort_positions.c. The sorter is for 8 bytes. */
void mci_sort_positions(const mci_sort_row *row);

/* The key of a real dtype's bits, both extended by their sign. Zeros have the key 0, and NaNs the
 * greatest. The two widths are spelt out so that loops vectorize in their own. */
MCI_SPECIALIZED int64_t mci_key_of(mc_dtype dtype, bool descending, int64_t bits) {
  if (dtype == MC_F32) {
    const int32_t size = (int32_t)bits & INT32_MAX, sign = ((int32_t)bits >> 31) ^ -descending;
    return size > 0x7f800000 ? INT32_MAX : (size ^ sign) - sign;
  }
  if (dtype == MC_F64) {
    const int64_t size = bits & INT64_MAX, sign = (bits >> 63) ^ -(int64_t)descending;
    const int64_t is_nan = (0x7ff0000000000000 - size) >> 63;
    return (((size ^ sign) - sign) & ~is_nan) | (INT64_MAX & is_nan);
  }
  return bits ^ -(int64_t)descending ^
         (dtype == MC_U32   ? INT32_MIN
          : dtype == MC_U64 ? INT64_MIN
                            : 0);
}

#endif
