/* The macros that make tensors, run statements and read results. */
#include <complex.h>

#include "shim/shim.h"

mc_tensor shim_new(mc_dtype dtype, mc_shape shape, const shim_options *options) {
  return mc_new(dtype, shape, SHIM_SPREAD(options));
}
mc_tensor shim_array_n(mc_dtype dtype, mc_shape shape, const mc_expr *values, size_t count) {
  return mc_array_n(dtype, shape, values, count);
}
mc_tensor shim_wrap(void *pointer, mc_dtype dtype, mc_shape shape, const shim_options *options) {
  return mc_wrap(pointer, dtype, shape, SHIM_SPREAD(options));
}
mc_tensor shim_wrap_const(const void *pointer, mc_dtype dtype, mc_shape shape,
                          const shim_options *options) {
  return mc_wrap(pointer, dtype, shape, SHIM_SPREAD(options));
}
mc_tensor shim_eval(mc_exec exec, mc_expr e, const shim_options *options) {
  return mc_eval(exec, e, SHIM_SPREAD(options));
}
mc_expr shim_keep(mc_expr e) { return mc_keep(e); }
mc_expr shim_temp(mc_expr owned) { return mc_temp(owned); }
mc_status shim_free(mc_expr owned) { return mc_free(owned); }
mc_status shim_scope_end(mc_scope scope) { return mc_scope_end(scope); }

mc_status shim_run(mc_exec exec, mc_tensor destination, mc_expr e) {
  return mc_run(exec, destination, e);
}
mc_status shim_run_all_n(mc_exec exec, const mc_expr *statements, size_t count) {
  return mc_run_all_n(exec, statements, count);
}
mc_status shim_sync(mc_exec exec) { return mc_sync(exec); }
char *shim_explain(mc_exec exec, mc_expr statement) { return mc_explain(exec, statement); }

mc_shape shim_shape_of(mc_expr e) { return mc_shape_of(e); }
mc_shape shim_strides_of(mc_expr e) { return mc_strides_of(e); }
int shim_rank(mc_expr e) { return mc_rank(e); }
int64_t shim_size(mc_expr e, int64_t axis) { return mc_size(e, axis); }
int64_t shim_count(mc_expr e) { return mc_count(e); }
mc_dtype shim_dtype_of(mc_expr e) { return mc_dtype_of(e); }
mc_status shim_status_of(mc_expr e) { return mc_status_of(e); }

double shim_get(mc_expr e, mc_shape at) { return mc_get(e, at); }
double shim_item(mc_expr e) { return mc_item(e); }
int64_t shim_get_int(mc_expr e, mc_shape at) { return mc_get_int(e, at); }
uint64_t shim_get_uint(mc_expr e, mc_shape at) { return mc_get_uint(e, at); }
mc_status shim_set(mc_tensor t, mc_shape at, mc_expr value) { return mc_set(t, at, value); }
mc_status shim_set_values_n(mc_tensor t, const mc_expr *values, size_t count) {
  return mc_set_values_n(t, values, count);
}
mc_status shim_print(mc_expr e) { return mc_print(e); }
char *shim_to_string(mc_expr e) { return mc_to_string(e); }
bool shim_array_equal(mc_expr a, mc_expr b, const shim_options *options) {
  return mc_array_equal(a, b, SHIM_SPREAD(options));
}
bool shim_allclose(mc_expr a, mc_expr b, const shim_options *options) {
  return mc_allclose(a, b, SHIM_SPREAD(options));
}

void *shim_data(mc_tensor t) { return mc_data(t); }
void *shim_device_data(mc_exec exec, mc_tensor t) { return mc_device_data(exec, t); }
mc_status shim_data_done(mc_tensor t) { return mc_data_done(t); }

mc_c128 shim_get_complex(mc_expr e, mc_shape at) {
  const double complex value = mc_get_complex(e, at);
  return (mc_c128){creal(value), cimag(value)};
}

/* clang-format off */
#define EACH_ELEMENT(X) \
  X(MC_BOOL, bool *) X(MC_I8, int8_t *) X(MC_I16, int16_t *) X(MC_I32, int32_t *) \
  X(MC_I64, int64_t *) X(MC_U8, uint8_t *) X(MC_U16, uint16_t *) X(MC_U32, uint32_t *) \
  X(MC_U64, uint64_t *) X(MC_F32, float *) X(MC_F64, double *) X(MC_C64, float complex *) \
  X(MC_C128, double complex *)
/* clang-format on */

mc_status shim_read(mc_expr e, void *pointer, mc_dtype element, size_t count) {
#define READ(dtype, type) \
  if (element == (dtype)) return mc_read(e, (type)pointer, count);
  EACH_ELEMENT(READ)
  return mc_read(e, pointer, count);
}

mc_status shim_write(mc_tensor t, const void *pointer, mc_dtype element, size_t count) {
#define WRITE(dtype, type) \
  if (element == (dtype)) return mc_write(t, (const type)pointer, count);
  EACH_ELEMENT(WRITE)
  return mc_write(t, pointer, count);
}
