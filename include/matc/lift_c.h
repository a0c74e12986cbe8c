/* Private: the C half of lift.h. */
#ifndef MATC_LIFT_C_H
#define MATC_LIFT_C_H

/* This needs no <complex.h>, whose macros I and complex the program may not want. */
typedef union {
  double _Complex number;
  mc_c128 parts;
} mci_complex_layout;

static inline mc_expr mci_from_complex(double _Complex value) {
  mci_complex_layout layout = {value};
  return mc_complex_float(layout.parts.real, layout.parts.imag);
}
static inline mc_expr mci_from_long_complex(long double _Complex value) {
  return mci_from_complex((double _Complex)value);
}
static inline double _Complex mci_native_complex(mc_c128 value) {
  mci_complex_layout layout = {.parts = value};
  return layout.number;
}

/* clang-format off */
#define MCI_INTEGER_CASES(on_signed, on_unsigned)                                               \
  signed char: on_signed, short: on_signed, int: on_signed, long: on_signed,                    \
  long long: on_signed, unsigned char: on_unsigned, unsigned short: on_unsigned,                \
  unsigned: on_unsigned, unsigned long: on_unsigned, unsigned long long: on_unsigned
#define MCI_OPERAND_CASES                                                                       \
  mc_expr: mci_same_expr, _Bool: mc_bool, char: mci_from_char,                                  \
  MCI_INTEGER_CASES(mc_int, mc_uint),                                                           \
  float: mc_float, double: mc_float, long double: mci_from_long_double,                         \
  float _Complex: mci_from_complex, double _Complex: mci_from_complex,                          \
  long double _Complex: mci_from_long_complex, default: mci_from_other

#define MCI_LEAF(x) _Generic((x), MCI_OPERAND_CASES)(x)
#define MCI_LEAF_OR_OPTION(x) _Generic((x), MCI_OPERAND_CASES, mc_opt: mci_option_as_operand)(x)
#define MCI_OPTION(x) _Generic((x), mc_opt: mci_same_option, mc_shape: mci_bare_list,           \
  MCI_INTEGER_CASES(mci_bare, mci_bare_unsigned), float: 0, double: 0, default: mci_bare)(x)
#define MCI_EXEC(x) _Generic((x), mc_exec: mci_same_exec, struct CUstream_st *: mci_stream,     \
  void *: mci_stream, int: mci_stream_number)(x)

/* The same pointer type, but with char for void, so that it has a size. */
#define MCI_SIZED(pointer) _Generic((pointer), void *: (char *)0, int: (char *)0,               \
  const void *: (const char *)0, default: (pointer))

/* The dtype of what a pointer points to, also through the rows of a two-dimensional array. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MCI_POINTS(type, dtype)                                                                 \
  type *: dtype, const type *: dtype, type (*)[]: dtype, const type (*)[]: dtype
/* NOLINTEND(bugprone-macro-parentheses) */
#define MCI_ELEMENT(pointer) _Generic((pointer), MCI_POINTS(_Bool, MC_BOOL),                    \
  MCI_POINTS(signed char, MC_I8), MCI_POINTS(short, MC_I16), MCI_POINTS(int, MC_I32),           \
  MCI_POINTS(long, MCI_LONG_DTYPE), MCI_POINTS(long long, MC_I64),                              \
  MCI_POINTS(unsigned char, MC_U8), MCI_POINTS(unsigned short, MC_U16),                         \
  MCI_POINTS(unsigned, MC_U32), MCI_POINTS(unsigned long, MCI_UNSIGNED_LONG_DTYPE),             \
  MCI_POINTS(unsigned long long, MC_U64), MCI_POINTS(float, MC_F32), MCI_POINTS(double, MC_F64),\
  MCI_POINTS(float _Complex, MC_C64), MCI_POINTS(double _Complex, MC_C128),                     \
  MCI_POINTS(mc_c128, MC_C128), MCI_POINTS(mc_expr, MCI_HANDLES),                            \
  MCI_POINTS(long double, MC_NO_DTYPE), default: MCI_OPAQUE(sizeof *MCI_SIZED(pointer)))

#define MCI_IS_CONST(pointer)                                                                   \
  _Generic(MCI_SIZED(pointer), const __typeof__(*MCI_SIZED(pointer)) *: true, default: false)
/* clang-format on */

/* The plus refuses a pointer. */
#define MCI_INT64(x) ((int64_t) + (x))
#define MCI_ARRAY(type, ...) ((const type[]){__VA_ARGS__})
#define MCI_LIST(count, ...) ((mc_shape){count, {__VA_ARGS__}})

#endif
