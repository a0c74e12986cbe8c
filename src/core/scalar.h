/* One value of any dtype, and conversions between them. */
#ifndef MATC_CORE_SCALAR_H
#define MATC_CORE_SCALAR_H

#include "core/dtype.h"

/* The value is held widened, and is always exactly representable in its dtype. */
typedef struct {
  mc_dtype dtype;
  union {
    int64_t integer;  /* bool and signed */
    uint64_t natural; /* unsigned */
    double real;      /* float and complex */
  };
  double imag;
} mci_scalar;

static inline mci_scalar mci_integer_scalar(int64_t value) {
  return (mci_scalar){.dtype = MC_I64, .integer = value};
}
static inline mci_scalar mci_real_scalar(double value) {
  return (mci_scalar){.dtype = MC_F64, .real = value};
}

/* The bits of a 64-bit integer that an f64 may lack. On the way to a half, a large integer trades
 * them for one bit above that says if any was set, so that it is rounded only once. */
enum { MCI_BELOW_F64 = 0x7ff };

/* As C converts, but float to integer saturates with NaN as 0. Complex to real drops a part. */
mci_scalar mci_convert(mci_scalar value, mc_dtype to);

/* The same through pointers, since copying a scalar that has just been written stalls the
 * processor. It makes no call for what most C scalars need. */
static inline void mci_convert_into(mci_scalar *result, const mci_scalar *value, mc_dtype to) {
  if (to != MC_F32 || (value->dtype != MC_F64 && value->dtype != MC_I64)) {
    *result = mci_convert(*value, to);
    return;
  }
  result->real = value->dtype == MC_F64 ? (float)value->real : (float)value->integer;
  result->imag = 0;
  result->dtype = to;
}

/* Whether an integer value lies within an integer dtype's range. */
bool mci_fits(mci_scalar value, mc_dtype dtype);

/* Read and write an element in memory, at any alignment. */
mci_scalar mci_load_scalar(const void *element, mc_dtype dtype);
void mci_store_scalar(void *element, mci_scalar value);

#endif
