/* Moving values between tensors and C. These calls take no executor: they compute on the device
 * that last wrote an operand, or else on the host, and wait for what they need. */
#ifndef MATC_VALUES_H
#define MATC_VALUES_H

#include "options.h"

/* One element. mc_item takes any expression of one element. On an error they give NaN, or -1 from
 * the integer forms, for which a value that they cannot hold exactly is an error too. */
MCI_API double mc_get(mc_expr e, mc_shape at);
MCI_API double mc_item(mc_expr e);
MCI_API int64_t mc_get_int(mc_expr e, mc_shape at);
MCI_API uint64_t mc_get_uint(mc_expr e, mc_shape at);
MCI_API mc_c128 mc_get_complex(mc_expr e, mc_shape at);
#define mc_get(e, at) MCI_CONSUME(double, (mc_get)(MCI_LIFT(e), at))
#define mc_item(e) MCI_CONSUME(double, (mc_item)(MCI_LIFT(e)))
#define mc_get_int(e, at) MCI_CONSUME(int64, (mc_get_int)(MCI_LIFT(e), at))
#define mc_get_uint(e, at) MCI_CONSUME(uint64, (mc_get_uint)(MCI_LIFT(e), at))
/* The macro gives a double complex in C and a std::complex<double> in C++. */
#define mc_get_complex(e, at) \
  mci_native_complex(MCI_CONSUME(pair, (mc_get_complex)(MCI_LIFT(e), at)))

MCI_API mc_status mc_set(mc_tensor t, mc_shape at, mc_expr value);
#define mc_set(t, at, value) MCI_CONSUME(status, (mc_set)(t, at, MCI_LIFT(value)))

/* Sets every element, row-major. The macro mc_set_values_n takes an array of mc_expr or of any
 * arithmetic type. */
MCI_API mc_status mc_set_values_n(mc_tensor t, const mc_expr *values, size_t count);
#define mc_set_values(t, ...) MCI_CONSUME(status, (mc_set_values_n)(t, MCI_OPERANDS(__VA_ARGS__)))
MCI_API mc_status mci_typed_set_values(mc_tensor t, const void *values, int element, size_t count);
#define mc_set_values_n(t, values, count) \
  MCI_CONSUME(status, mci_typed_set_values(t, values, MCI_ELEMENT(values), (size_t)(count)))

/* Copy all `count` elements out or in, row-major. The macros convert to or from the type that the
 * pointer points to; through a void pointer, and in the plain functions, elements are raw. */
MCI_API mc_status mc_read(mc_expr e, void *pointer, size_t count);
MCI_API mc_status mc_write(mc_tensor t, const void *pointer, size_t count);
MCI_API mc_status mci_typed_read(mc_expr e, void *pointer, int element, size_t count);
MCI_API mc_status mci_typed_write(mc_tensor t, const void *pointer, int element, size_t count);
#define mc_read(e, pointer, count) \
  MCI_CONSUME(status, mci_typed_read(MCI_LIFT(e), pointer, MCI_ELEMENT(pointer), (size_t)(count)))
#define mc_write(t, pointer, count) \
  MCI_CONSUME(status, mci_typed_write(t, pointer, MCI_ELEMENT(pointer), (size_t)(count)))

/* The values as text, on stdout or in a string to release with free (NULL on an error). */
MCI_API mc_status mc_print(mc_expr e);
MCI_API char *mc_to_string(mc_expr e);
#define mc_print(e) MCI_CONSUME(status, (mc_print)(MCI_LIFT(e)))
#define mc_to_string(e) MCI_CONSUME(text, (mc_to_string)(MCI_LIFT(e)))

/* mc_array_equal(a, b, options...): the same shape and equal values. Option: MC_EQUAL_NAN.
 * mc_allclose(a, b, options...): mc_isclose holds everywhere, with its options. */
MCI_API bool mc_array_equal(mc_expr a, mc_expr b, const mc_opt *options, size_t option_count);
MCI_API bool mc_allclose(mc_expr a, mc_expr b, const mc_opt *options, size_t option_count);
#define MCI_COMPARE(function, a, b, ...) \
  MCI_CONSUME(truth, (function)(MCI_LIFT(a), MCI_LIFT(b), MCI_OPTIONS(__VA_ARGS__)))
#define mc_array_equal(...) MCI_COMPARE(mc_array_equal, __VA_ARGS__, MC_NO_OPTION)
#define mc_allclose(...) MCI_COMPARE(mc_allclose, __VA_ARGS__, MC_NO_OPTION)

#endif
