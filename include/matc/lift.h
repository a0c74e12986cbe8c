/* Private: how the macros turn their arguments into operands, options and executors. C does it
 * with _Generic and C++ with overloads. */
#ifndef MATC_LIFT_H
#define MATC_LIFT_H

#include "preprocessor.h"
#include "types.h"

/* C scalars as operands. They are weak: they take the type of the tensor that they meet. */
MCI_API mc_expr mc_bool(bool value);
MCI_API mc_expr mc_int(int64_t value);
MCI_API mc_expr mc_uint(uint64_t value);
MCI_API mc_expr mc_float(double value);
MCI_API mc_expr mc_complex_float(double real, double imag);

MCI_API mc_opt mci_option(mc_opt_key key, int64_t integer, double first, double second);
MCI_API mc_opt mci_list_option(mc_opt_key key, mc_shape list);
MCI_API mc_opt mci_operand_option(mc_opt_key key, mc_expr first, mc_expr second);
MCI_API mc_opt mci_pointer_option(mc_opt_key key, const void *pointer, int64_t integer);
MCI_API mc_expr mci_option_as_operand(mc_opt option);
MCI_API mc_exec mci_stream(const void *stream);
MCI_API mc_exec mci_stream_number(long number);

/* What a pointer points to, beside the dtypes: mc_expr, or something else of that many bytes. */
#define MCI_HANDLES 64
#define MCI_OPAQUE(bytes) (128 + (int)(bytes))

static inline mc_expr mci_same_expr(mc_expr e) { return e; }
static inline mc_opt mci_same_option(mc_opt option) { return option; }
static inline mc_exec mci_same_exec(mc_exec exec) { return exec; }
static inline mc_expr mci_from_char(char value) { return mc_int(value); }
static inline mc_expr mci_from_long_double(long double value) { return mc_float((double)value); }
/* For what else converts to a number, such as a bit-field. A pointer does not. */
static inline mc_expr mci_from_other(long double value) {
  const bool whole = value > -0x1p63L && value < 0x1p63L && (long double)(int64_t)value == value;
  return whole ? mc_int((int64_t)value) : mci_from_long_double(value);
}
static inline mc_opt mci_bare_list(mc_shape list) { return mci_list_option(MC_OPT_LIST, list); }
static inline mc_opt mci_bare(int64_t value) { return mci_option(MC_OPT_INTEGER, value, 0, 0); }
static inline mc_opt mci_bare_unsigned(uint64_t value) {
  return mci_bare(value > INT64_MAX ? INT64_MAX : (int64_t)value);
}

#define MCI_LONG_DTYPE (sizeof(long) == 8 ? MC_I64 : MC_I32)
#define MCI_UNSIGNED_LONG_DTYPE (sizeof(long) == 8 ? MC_U64 : MC_U32)

#ifdef __cplusplus
#include "lift_cpp.h"
#else
#include "lift_c.h"
#endif

/* _Generic((x), ...)(x) names x twice, so nesting it would double the text at every level. A
 * builder therefore expands to a three-part comma expression, which MCI_LIFT recognises in the
 * preprocessor and passes through. Only leaves reach MCI_LEAF. */
#define MCI_NODE(e) ((void)0, (void)0, e)
#define MCI_FOURTH(a, b, c, d, ...) d
#define MCI_PROBE(...) MCI_FOURTH(__VA_ARGS__, MCI_HIT, ~, ~, ~)()
#define MCI_HIT() ~, MCI_AS_IS,
#define MCI_SECOND_(a, b, ...) b
#define MCI_SECOND(...) MCI_SECOND_(__VA_ARGS__)
#define MCI_AS_IS(x) x
#define MCI_LIFT(x) MCI_SECOND(MCI_PROBE x, MCI_LEAF, ~)(x)

/* Each of these expands to two arguments: an array and its length. */
#define MCI_ARRAY_OF(type, F, ...) MCI_ARRAY(type, MCI_MAP(F, __VA_ARGS__)), MCI_COUNT(__VA_ARGS__)
#define MCI_OPERANDS(...) MCI_ARRAY_OF(mc_expr, MCI_LIFT, __VA_ARGS__)
#define MCI_OPTIONS(...) MCI_ARRAY_OF(mc_opt, MCI_OPTION, __VA_ARGS__)
#define MCI_NONE NULL, 0

#define MCI_SITE __FILE__ ":" MCI_STRING(__LINE__)

/* Builds the expression that the macro mc_<name> builds, for languages without the macros.
 * Parameters that are not operands go among the options; see mc_opt_key. `site` is the caller's
 * "file:line" for error messages, or NULL. Both strings are copied. */
MCI_API mc_expr mc_call(const char *site, const char *name, const mc_expr *operands,
                        size_t operand_count, const mc_opt *options, size_t option_count);
/* Where the macro gives a struct of results, mc_call gives one handle for them all. This picks one,
 * in the order of the struct's fields. */
MCI_API mc_expr mc_result(mc_expr several, int number);
/* mc_call for a site that is a string literal. */
MCI_API mc_expr mci_call(const char *site, const char *name, const mc_expr *operands,
                         size_t operand_count, const mc_opt *options, size_t option_count);
#define MCI_BUILD(name, ...) MCI_NODE(mci_call(MCI_SITE, name, __VA_ARGS__))
#define MCI_APPLY(name, ...) MCI_BUILD(name, MCI_OPERANDS(__VA_ARGS__), MCI_NONE)
/* A macro with options appends MC_NO_OPTION to its arguments, so `...` is never empty. */
#define MCI_APPLY_TO(name, e, ...) MCI_BUILD(name, MCI_OPERANDS(e), MCI_OPTIONS(__VA_ARGS__))

/* A consuming macro marks the arena before its arguments are built, calls the plain function of
 * the same name, and rewinds to the mark. `kind` names the type of the result. */
MCI_API void mci_enter(const char *site);
MCI_API void mci_leave(void);
#define MCI_CONSUME(kind, call) mci_leave_##kind((mci_enter(MCI_SITE), call))
#define MCI_OWNED(call) MCI_NODE(MCI_CONSUME(expr, call))
#define MCI_DEFINE_LEAVE(kind, type)                \
  static inline type mci_leave_##kind(type value) { \
    mci_leave();                                    \
    return value;                                   \
  }
MCI_DEFINE_LEAVE(status, mc_status)
MCI_DEFINE_LEAVE(expr, mc_expr)
MCI_DEFINE_LEAVE(shape, mc_shape)
MCI_DEFINE_LEAVE(dtype, mc_dtype)
MCI_DEFINE_LEAVE(truth, bool)
MCI_DEFINE_LEAVE(int, int)
MCI_DEFINE_LEAVE(int64, int64_t)
MCI_DEFINE_LEAVE(uint64, uint64_t)
MCI_DEFINE_LEAVE(double, double)
MCI_DEFINE_LEAVE(pair, mc_c128)
MCI_DEFINE_LEAVE(text, char *)
MCI_DEFINE_LEAVE(pointer, void *)

#endif
