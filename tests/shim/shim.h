/* Functions, compiled as C11, that each invoke the macro with the same name after its prefix. They
 * let tests written in C++ exercise what a C program's compiler sees. */
#ifndef MATC_TESTS_SHIM_H
#define MATC_TESTS_SHIM_H

#include <matc.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A macro's trailing arguments. Unused places hold zeros, which is MC_NO_OPTION. */
enum { SHIM_OPTION_COUNT = 6 };
typedef struct {
  mc_opt at[SHIM_OPTION_COUNT];
} shim_options;
#define SHIM_SPREAD(o) (o)->at[0], (o)->at[1], (o)->at[2], (o)->at[3], (o)->at[4], (o)->at[5]

/* Every elementwise macro that takes only operands. A row of zeros ends the table. */
typedef struct {
  const char *name;
  size_t arity;
  mc_expr (*build)(const mc_expr *operands);
} shim_operator;
extern const shim_operator shim_operators[];

/* For a row of expr/ops.def: `chosen`, or `other` if the table makes no builder for it. */
#define SHIM_UNLESS_OWN_BUILDER(rule, chosen, other) MCI_SECOND(SHIM_IS_##rule(other), chosen, ~)
#define SHIM_IS_OWN_BUILDER(other) ~, other
#define SHIM_IS_INTERNAL(other) ~, other
#define SHIM_NOTHING(...)

/* The builders that take one expression and options. */
/* clang-format off */
#define SHIM_EACH_TRANSFORM(X) \
  X(sum) X(prod) X(mean) X(any) X(all) X(argmin) X(argmax) X(min) X(max) X(norm) \
  X(fft) X(ifft) X(rfft) X(irfft)
/* The builders that take two expressions, apart from the operators. */
#define SHIM_EACH_PAIR(X) \
  X(matmul) X(assign) X(add_assign) X(sub_assign) X(mul_assign) X(div_assign)
/* clang-format on */

#define SHIM_DECLARE_TRANSFORM(name) mc_expr shim_##name(mc_expr e, const shim_options *options);
#define SHIM_DECLARE_PAIR(name) mc_expr shim_##name(mc_expr a, mc_expr b);
SHIM_EACH_TRANSFORM(SHIM_DECLARE_TRANSFORM)
SHIM_EACH_PAIR(SHIM_DECLARE_PAIR)

mc_expr shim_cast(mc_expr e, mc_dtype dtype);
mc_expr shim_isclose(mc_expr a, mc_expr b, const shim_options *options);
mc_expr shim_formula_n(const char *text, const char *names, const mc_expr *operands, size_t count);

mc_expr shim_slice(mc_expr e, mc_shape start, mc_shape stop, const shim_options *options);
mc_expr shim_slice_axis(mc_expr e, int64_t axis, int64_t start, int64_t stop,
                        const shim_options *options);
mc_expr shim_index(mc_expr e, int64_t axis, int64_t i);
mc_expr shim_permute(mc_expr e, mc_shape axes);
mc_expr shim_transpose(mc_expr e);
mc_expr shim_matrix_transpose(mc_expr e);
mc_expr shim_reshape(mc_expr e, mc_shape shape);
mc_expr shim_clone(mc_expr e, mc_shape shape);

mc_expr shim_zeros(mc_dtype dtype, mc_shape shape);
mc_expr shim_ones(mc_dtype dtype, mc_shape shape);
mc_expr shim_eye(mc_dtype dtype, mc_shape shape);
mc_expr shim_full(mc_dtype dtype, mc_shape shape, mc_expr value);
mc_expr shim_linspace(mc_dtype dtype, mc_expr first, mc_expr last, int64_t n);
mc_expr shim_arange(mc_dtype dtype, mc_expr start, mc_expr stop, mc_expr step);
mc_expr shim_random(mc_dtype dtype, mc_shape shape, const shim_options *options);
mc_expr shim_draw(mc_expr r);

mc_expr shim_if(mc_expr condition, mc_expr statement);
mc_expr shim_ifelse(mc_expr condition, mc_expr then, mc_expr otherwise);
mc_expr shim_sequence_n(const mc_expr *statements, size_t count);
mc_expr shim_together_n(const mc_expr *statements, size_t count);

mc_tensor shim_new(mc_dtype dtype, mc_shape shape, const shim_options *options);
mc_tensor shim_array_n(mc_dtype dtype, mc_shape shape, const mc_expr *values, size_t count);
mc_tensor shim_wrap(void *pointer, mc_dtype dtype, mc_shape shape, const shim_options *options);
mc_tensor shim_wrap_const(const void *pointer, mc_dtype dtype, mc_shape shape,
                          const shim_options *options);
mc_tensor shim_eval(mc_exec exec, mc_expr e, const shim_options *options);
mc_expr shim_keep(mc_expr e);
mc_expr shim_temp(mc_expr owned);
mc_status shim_free(mc_expr owned);
mc_status shim_scope_end(mc_scope scope);

mc_status shim_run(mc_exec exec, mc_tensor destination, mc_expr e);
mc_status shim_run_all_n(mc_exec exec, const mc_expr *statements, size_t count);
mc_status shim_sync(mc_exec exec);
char *shim_explain(mc_exec exec, mc_expr statement);

mc_shape shim_shape_of(mc_expr e);
mc_shape shim_strides_of(mc_expr e);
int shim_rank(mc_expr e);
int64_t shim_size(mc_expr e, int64_t axis);
int64_t shim_count(mc_expr e);
mc_dtype shim_dtype_of(mc_expr e);
mc_status shim_status_of(mc_expr e);

double shim_get(mc_expr e, mc_shape at);
double shim_item(mc_expr e);
int64_t shim_get_int(mc_expr e, mc_shape at);
uint64_t shim_get_uint(mc_expr e, mc_shape at);
mc_c128 shim_get_complex(mc_expr e, mc_shape at);
mc_status shim_set(mc_tensor t, mc_shape at, mc_expr value);
mc_status shim_set_values_n(mc_tensor t, const mc_expr *values, size_t count);
/* `element` picks the C type that the macro sees the pointer as; MC_NO_DTYPE is void. */
mc_status shim_read(mc_expr e, void *pointer, mc_dtype element, size_t count);
mc_status shim_write(mc_tensor t, const void *pointer, mc_dtype element, size_t count);
mc_status shim_print(mc_expr e);
char *shim_to_string(mc_expr e);
bool shim_array_equal(mc_expr a, mc_expr b, const shim_options *options);
bool shim_allclose(mc_expr a, mc_expr b, const shim_options *options);

void *shim_data(mc_tensor t);
void *shim_device_data(mc_exec exec, mc_tensor t);
mc_status shim_data_done(mc_tensor t);

#ifdef __cplusplus
}
#endif

#endif
