// Every row of the operator table, in every dtype, against reference_operators.cpp.
#include <algorithm>
#include <array>
#include <cmath>

#include "reference_checks.h"
#include "reference_operators.h"

namespace reference {
namespace {

struct Row {
  std::string name;
  size_t arity;
};

// The table's rows that users can name, or with `internal` the others.
std::vector<Row> table_rows(bool internal) {
  const std::pair<Row, std::string> table[] = {
#define MCI_OP(id, name, arity, rule, ...) {{#name, arity}, #rule},
#include "expr/ops.def"
#undef MCI_OP
  };
  std::vector<Row> chosen;
  for (const auto &[row, rule] : table) {
    // casts_test.cpp covers this one, which takes more than operands.
    if ((rule == "INTERNAL") == internal && row.name != "cast") chosen.push_back(row);
  }
  return chosen;
}

// With the builders that are other spellings of rows.
std::vector<Row> rows() {
  std::vector<Row> all = table_rows(false);
  all.insert(all.end(),
             {{"and", 2}, {"or", 2}, {"not", 1}, {"fabs", 1}, {"fmod", 2}, {"nearbyint", 1}});
  return all;
}

// Integers reach the floating operators through a cast, which one dtype of each width covers.
std::vector<Row> rows_for(mc_dtype dtype) {
  const bool converts = is_inexact(dtype) || dtype == MC_U8 || dtype == MC_I16 || dtype == MC_I64;
  std::vector<Row> chosen;
  for (const Row &row : rows()) {
    const Operator &op = operators().at(row.name);
    const bool sampled = is_inexact(dtype) || row.name == "sqrt" || row.name == "atan2";
    if (is_complex(dtype) && op.complex_by_numpy) continue;
    if (op.takes(dtype) && (op.result != Result::floating || (converts && sampled))) {
      chosen.push_back(row);
    }
  }
  return chosen;
}

using Operands = std::array<Array, 3>;

mc_expr build(const Row &row, const mc_expr *operands) {
  return mc::operate(row.name, std::vector<mc_expr>(operands, operands + row.arity));
}

std::vector<Array> apply_all(const std::vector<Row> &chosen, const Operands &inputs) {
  const mc_expr operands[] = {tensor(inputs[0]), tensor(inputs[1]), tensor(inputs[2])};
  std::vector<mc_expr> expressions;
  expressions.reserve(chosen.size());
  for (const Row &row : chosen) expressions.push_back(build(row, operands));
  return evaluate_together(expressions);
}

// Every pair of the values, repeated to a length that leaves the longest tail for any vector width.
Operands all_pairs(mc_dtype dtype, const Numbers &values) {
  const size_t count = values.size(), length = (count * count + 128) | 63;
  Numbers a, b, c;
  for (size_t i = 0; i < length; i++) {
    a.push_back(values[i % count]);
    b.push_back(values[i / count % count]);
    c.push_back(values[(i * 5 + i / count * 3 + i / count / count) % count]);
  }
  return {list(dtype, a), list(dtype, b), list(dtype, c)};
}

// The whole range, and then the places where an approximation changes its method or cancels.
Real testing_value(Noise &source, mc_dtype dtype) {
  const Traits &type = traits(dtype);
  const Real top = type.max_exponent, digits = type.digits;
  const Real sign = source.below(2) ? 1 : -1;
  const Real nudge = source.between(-1, 1) * std::exp2(-source.between(0, digits));
  switch (source.below(10)) {
    case 0:
    case 1: return sign * std::exp2(source.between(-top - digits, top + 1));
    case 2: return sign * std::exp2(source.between(-digits, digits));
    case 3: return source.between(-1, 1);
    case 4: return source.between(-6, 6);
    case 5: return source.between(-40, 40);
    case 6: return sign + nudge;
    case 7: return pi / 2 * static_cast<Real>(source.below(int64_t{2} << source.below(24)));
    case 8:
      return sign * source.between(top - 4, top + digits + 2) * (nudge < 0 ? 1 : std::log(2.0L));
    default: return static_cast<Real>(source.below(41) - 20) / 2 + nudge;
  }
}

Operands wide_ranging(mc_dtype dtype) {
  Noise source(static_cast<uint64_t>(dtype));
  const auto next = [&](const Shape &) { return round_to(testing_value(source, dtype), dtype); };
  const Shape shape = {6015};
  return {tabulate(dtype, shape, next), tabulate(dtype, shape, next), tabulate(dtype, shape, next)};
}

// CUDA documents up to 5 units from the rounded result, and 6 and 10 for the gamma functions. Near
// lgamma's zeros on the negative axis it gives no bound in units.
Tolerance real_tolerance(const Row &row, mc_dtype result, Real operand, bool on_host) {
  const Accuracy accuracy = operators().at(row.name).accuracy;
  if (accuracy == Accuracy::exact || !is_inexact(result)) return {};
  if (accuracy == Accuracy::either_zero) return either_zero;
  const Real near_zeros = !on_host && row.name == "lgamma" && operand > -23.1L && operand < -2.2L;
  const Real slack = near_zeros * 256 * spacing(1, result == MC_F64 ? MC_F64 : MC_F32);
  if (traits(result).bytes == 2) return {slack, 0, 1};
  if (accuracy == Accuracy::libm) return {slack, 0, on_host ? 0.0L : 16.0L};
  return units(on_host ? 4 : 5.5L);
}

// NumPy promises C's treatment of infinite parts no more than the design does, so the operators
// that mix the parts are judged where nothing overflows.
bool mixes_parts(const Row &row) {
  return row.name == "mul" || row.name == "div" || row.name == "fma";
}

bool is_moderate(Number value) {
  const auto part = [](Real x) { return x == 0 || (std::fabs(x) < 64 && std::fabs(x) > 1e-6L); };
  return part(value.real()) && part(value.imag());
}

void check_row(const Row &row, const Operands &inputs, const Array &got, bool on_host) {
  const Operator &op = operators().at(row.name);
  const mc_dtype dtype = inputs[0].dtype;
  ASSERT_EQ(got.dtype, op.result_dtype(dtype)) << row.name << ": " << mc_last_error();
  ASSERT_EQ(got.shape, inputs[0].shape) << row.name;
  for (size_t i = 0; i < got.values.size(); i++) {
    const Number a = inputs[0].values[i], b = inputs[1].values[i], c = inputs[2].values[i];
    const Number expected = op.apply(dtype, a, b, c);
    Tolerance tolerance = real_tolerance(row, got.dtype, a.real(), on_host);
    if (is_complex(dtype) && mixes_parts(row)) {
      if (!is_moderate(a) || !is_moderate(b) || !is_moderate(c) || b == Number(0)) continue;
      const Real size = std::abs(expected) + (row.name == "fma" ? std::abs(c) : 0);
      tolerance = absolute(6 * spacing(1, dtype) * size);
    } else if (is_complex(dtype)) {
      // Sums are rounded twice here, first to a long double.
      tolerance = units(
          op.result == Result::magnitude && row.name != "real" && row.name != "imag" ? 4 : 0.501L);
    }
    if (is_near(got.values[i], expected, got.dtype, tolerance)) continue;
    FAIL() << row.name << " in " << traits(dtype).name << " of " << show(a)
           << (row.arity > 1 ? ", " + show(b) : "") << (row.arity > 2 ? ", " + show(c) : "")
           << " is " << show(got.values[i]) << ", expected " << show(expected);
  }
}

void check_rows(const Operands &inputs) {
  const std::vector<Row> chosen = rows_for(inputs[0].dtype);
  const std::vector<Array> results = apply_all(chosen, inputs);
  for (size_t i = 0; i < chosen.size(); i++) {
    check_row(chosen[i], inputs, results[i], !mc::on_cuda());
  }
}

void check_special_values(std::initializer_list<mc_dtype> dtypes) {
  for (const mc_dtype dtype : dtypes) check_rows(all_pairs(dtype, special_values(dtype)));
}

using Operators = mc::Behaviour;

TEST_F(Operators, EveryRowHasAReference) {
  for (const Row &row : rows()) {
    EXPECT_EQ(operators().count(row.name), 1U)
        << "add " << row.name << " to reference_operators.cpp";
  }
  EXPECT_EQ(operators().size(), rows().size());
}

// They are tested through the functions that they are steps of.
TEST_F(Operators, InternalRowsHaveNoBuilder) {
  const mc_expr x = mc::blank(MC_U64, {2}), operands[] = {x, x, x};
  for (const Row &row : table_rows(true)) {
    EXPECT_TRUE(mc::rejected(mc_call(nullptr, row.name.c_str(), operands, row.arity, nullptr, 0),
                             MC_ERROR_VALUE, "no builder"));
  }
}

TEST_F(Operators, GiveTheirDtypeOrRefuseTheOperands) {
  for (const mc_dtype dtype : all_dtypes) {
    const mc_expr x = mc::blank(dtype, {2}), operands[] = {x, x, x};
    for (const Row &row : rows()) {
      SCOPED_TRACE(row.name + " in " + traits(dtype).name);
      const Operator &op = operators().at(row.name);
      if (op.takes(dtype)) {
        EXPECT_EQ(mc::dtype_of(build(row, operands)), op.result_dtype(dtype));
      } else {
        EXPECT_TRUE(mc::rejected(build(row, operands), MC_ERROR_DTYPE, "mc_" + row.name));
      }
    }
  }
}

TEST_F(Operators, OnSignedIntegers) { check_special_values({MC_I8, MC_I16, MC_I32, MC_I64}); }

TEST_F(Operators, OnUnsignedIntegersAndBools) {
  check_special_values({MC_BOOL, MC_U8, MC_U16, MC_U32, MC_U64});
}

TEST_F(Operators, OnSpecialFloats) { check_special_values({MC_F32, MC_F64}); }

TEST_F(Operators, OnSpecialHalves) { check_special_values({MC_F16, MC_BF16}); }

TEST_F(Operators, OnComplexNumbers) {
  check_special_values({MC_C64, MC_C128});
  for (const mc_dtype dtype : {MC_C64, MC_C128}) {
    check_rows({noise(dtype, {575}, 1, -9, 9), noise(dtype, {575}, 2, -9, 9),
                noise(dtype, {575}, 3, -9, 9)});
  }
}

TEST_F(Operators, AreAccurateOverTheRangeOfF32) { check_rows(wide_ranging(MC_F32)); }

TEST_F(Operators, AreAccurateOverTheRangeOfF64) { check_rows(wide_ranging(MC_F64)); }

TEST_F(Operators, RoundOnceToAHalf) {
  check_rows(wide_ranging(MC_F16));
  check_rows(wide_ranging(MC_BF16));
}

// Reversing a part of the inputs gives each element other neighbours and another lane, and moves
// some between the body and the tail.
TEST_F(Operators, DoNotDependOnAnElementsPlace) {
  for (const mc_dtype dtype : {MC_F32, MC_F64}) {
    const std::vector<Row> chosen = rows_for(dtype);
    const Operands inputs = wide_ranging(dtype);
    const std::vector<Array> whole = apply_all(chosen, inputs);
    ASSERT_EQ(whole[0].shape, inputs[0].shape) << mc_last_error();
    for (const int64_t length : {1023, 1040, 1089}) {
      const auto part = [&](const Array &source) { return slice(source, 0, 6014, length, -5); };
      const std::vector<Array> moved =
          apply_all(chosen, {part(inputs[0]), part(inputs[1]), part(inputs[2])});
      for (size_t i = 0; i < chosen.size(); i++) {
        EXPECT_TRUE(matches(moved[i], part(whole[i]))) << chosen[i].name;
      }
    }
  }
}

// These are computed as the node is built, by other code than the kernels'.
TEST_F(Operators, OnWeakScalarsAreComputedIn64Bits) {
  const Numbers integers = {-7, 3, 5}, reals = {0.7, -2.5, 1.25};
  const mc_expr weak_integers[] = {mc_int(-7), mc_int(3), mc_int(5)};
  const mc_expr weak_reals[] = {mc_float(0.7), mc_float(-2.5), mc_float(1.25)};
  for (const Row &row : rows()) {
    for (const mc_dtype dtype : {MC_I64, MC_F64}) {
      if (!operators().at(row.name).takes(dtype)) continue;
      const Numbers &values = dtype == MC_I64 ? integers : reals;
      const mc_expr e = build(row, dtype == MC_I64 ? weak_integers : weak_reals);
      check_row(
          row, {full(dtype, {}, values[0]), full(dtype, {}, values[1]), full(dtype, {}, values[2])},
          evaluate(e), true);
    }
  }
}

TEST_F(Operators, IntegerDivisionNeverTraps) {
  const mc_expr a = tensor(list(MC_I32, {5, INT32_MIN, -7, 7}));
  const mc_expr b = tensor(list(MC_I32, {0, -1, 2, -2}));
  check({{"a / b", mc::div(a, b), list(MC_I32, {0, INT32_MIN, -3, -3})},
         {"a % b", mc::rem(a, b), list(MC_I32, {0, 0, -1, 1})},
         {"a / 0", mc::div(a, 0), list(MC_I32, {0, 0, 0, 0})},
         {"a / -1", mc::div(a, -1), list(MC_I32, {-5, INT32_MIN, 7, -7})},
         {"a << 32", mc::shl(a, 32), list(MC_I32, {0, 0, 0, 0})},
         {"a >> 99", mc::shr(a, 99), list(MC_I32, {0, -1, -1, 0})}});
  EXPECT_EQ(mc::item(mc::rem(5, 0)), 0);
  EXPECT_EQ(mc::get_int(mc::div(INT64_MIN, -1)), INT64_MIN);
}

TEST_F(Operators, ComplexDivisionSurvivesLargeAndSmallParts) {
  const Array a = list(MC_C64, {{3e30L, 4e30L}, {3e-30L, -4e-30L}, {1, 2}});
  const Array b = list(MC_C64, {{1e30L, -2e30L}, {2e-30L, 1e-30L}, {1e25L, 1e-25L}});
  check({{"div", mc::div(tensor(a), tensor(b)), zip(a, b, std::divides<>()), relative(1e-6L)}});
}

TEST_F(Operators, SmallIntegerPowersMatchPow) {
  const Array x = list(MC_F64, special_values(MC_F64));
  const mc_expr base = tensor(x);
  std::vector<Case> cases;
  for (const double exponent : {0.0, 1.0, 2.0, 3.0, -1.0, -2.0, 0.5}) {
    cases.push_back({show(exponent), mc::pow(base, exponent),
                     map(x, [&](Number value) { return std::pow(value.real(), Real{exponent}); }),
                     units(4)});
  }
  check(cases);
}

TEST_F(Operators, IscloseFollowsNumpy) {
  const mc_expr a = tensor(list(MC_F64, {1, 1, 1e-9L, infinity, infinity, not_a_number, 9, 10}));
  const mc_expr b =
      tensor(list(MC_F64, {1 + 9e-6L, 1 + 2e-5L, 0, infinity, -infinity, not_a_number, 10, 9}));
  check({{"defaults", mc::isclose(a, b), list(MC_BOOL, {1, 0, 1, 1, 0, 0, 0, 0})},
         {"equal NaN", mc::isclose(a, b, MC_EQUAL_NAN), list(MC_BOOL, {1, 0, 1, 1, 0, 1, 0, 0})},
         {"relative to b", mc::isclose(a, b, {MC_ATOL(0), MC_RTOL(0.105)}),
          list(MC_BOOL, {1, 1, 0, 1, 0, 0, 1, 0})},
         {"absolute", mc::isclose(a, b, {MC_RTOL(0), MC_ATOL(1)}),
          list(MC_BOOL, {1, 1, 1, 1, 0, 0, 1, 1})}});
  const mc_expr low = tensor(list(MC_U8, {1, 200})), high = tensor(list(MC_U8, {2, 100}));
  EXPECT_TRUE(matches(evaluate(mc::isclose(low, high, MC_ATOL(1))), list(MC_BOOL, {1, 0})));
}

}  // namespace
}  // namespace reference
