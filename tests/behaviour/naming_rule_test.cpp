// The rules that every builder's arguments follow: scalars, bare integers and options.
#include "arguments_in_c.h"
#include "reference_checks.h"

namespace reference {
namespace {

using NamingRule = mc::Behaviour;

TEST_F(NamingRule, AnOperandMayBeAScalarOfAnyCType) {
  const Number factors[C_SCALAR_TYPES] = {1,   2,    -3,     250,      -5,     65000,  7,
                                          -8,  4e9,  -10,    0x1p63,   -12,    0x1p63, 0.5,
                                          0.1, 0.25, {1, 2}, {0.1, 3}, {4, -5}};
  mc_expr products[C_SCALAR_TYPES];
  multiply_by_each_c_type(tensor(list(MC_F32, {1, 2})), products);
  std::vector<Case> cases;
  cases.reserve(C_SCALAR_TYPES);
  for (int i = 0; i < C_SCALAR_TYPES; i++) {
    cases.push_back(
        {"type " + std::to_string(i), products[i],
         list(factors[i].imag() == 0 ? MC_F32 : MC_C64, {factors[i], 2.0L * factors[i]})});
  }
  check(cases);
}

TEST_F(NamingRule, ABareIntegerIsAnAxisWhereNumpysNextParameterIs) {
  const mc_expr x = mc::blank(MC_F32, {2, 3, 4});
  for (const auto build : {mc::sum, mc::prod, mc::mean, mc::any, mc::all, mc::argmin, mc::argmax}) {
    EXPECT_EQ(dimensions(build(x, 1)), (Shape{2, 4}));
    EXPECT_EQ(dimensions(build(x, MC_AXIS(-1))), (Shape{2, 3}));
  }
  EXPECT_EQ(dimensions(mc::sum(x, {0, 2})), Shape{3});
  EXPECT_EQ(dimensions(sum_with_bare_axes(x)), (Shape{1, 3, 1}));
}

TEST_F(NamingRule, ElsewhereItIsAnErrorThatNamesTheOption) {
  const mc_expr x = mc::blank(MC_F32, {2, 3, 4});
  for (const auto build : {mc::min, mc::max, mc::norm}) {
    EXPECT_TRUE(mc::rejected(build(x, 1), MC_ERROR_OPTION, "MC_AXIS"));
    EXPECT_EQ(dimensions(build(x, MC_AXIS(1))), (Shape{2, 4}));
    EXPECT_EQ(dimensions(build(x, MC_AXES(0, 2))), Shape{3});
  }
  for (const auto build : {mc::fft, mc::ifft, mc::rfft, mc::irfft}) {
    EXPECT_TRUE(mc::rejected(build(x, 1), MC_ERROR_OPTION, "MC_AXIS"));
    EXPECT_TRUE(mc::rejected(build(x, 1), MC_ERROR_OPTION, "MC_N"));
  }
  EXPECT_TRUE(mc::rejected(max_with_a_bare_integer(x), MC_ERROR_OPTION, "mc_maximum"));
}

TEST_F(NamingRule, OptionsTrailInAnyOrder) {
  const mc_expr x = mc::blank(MC_F32, {2, 3, 4});
  EXPECT_EQ(dimensions(mc::max(x, {MC_AXIS(1), MC_KEEPDIMS})), (Shape{2, 1, 4}));
  EXPECT_EQ(dimensions(mc::max(x, {MC_KEEPDIMS, MC_AXIS(1)})), (Shape{2, 1, 4}));
  EXPECT_EQ(dimensions(mc::fft(x, {MC_AXIS(0), MC_N(32)})), (Shape{32, 3, 4}));
  EXPECT_EQ(dimensions(mc::fft(x, {MC_NO_OPTION, MC_N(32), MC_NO_OPTION, MC_AXIS(0)})),
            (Shape{32, 3, 4}));
}

TEST_F(NamingRule, AnOptionThatIsNotTakenIsAnError) {
  const mc_expr x = mc::blank(MC_F32, {2, 3});
  EXPECT_TRUE(mc::rejected(mc::sum(x, MC_N(2)), MC_ERROR_OPTION, "MC_N"));
  EXPECT_TRUE(mc::rejected(mc::mean(x, MC_DDOF(1)), MC_ERROR_OPTION, "MC_DDOF"));
  EXPECT_TRUE(mc::rejected(mc::fft(x, MC_KEEPDIMS), MC_ERROR_OPTION, "MC_KEEPDIMS"));
  EXPECT_TRUE(mc::rejected(mc::isclose(x, x, MC_SEED(1)), MC_ERROR_OPTION, "MC_SEED"));
  EXPECT_TRUE(mc::rejected(mc::slice_axis(x, 0, 0, 1, MC_AXIS(1)), MC_ERROR_OPTION, "MC_AXIS"));
  EXPECT_TRUE(mc::rejected(mc::random(MC_F32, {2}, MC_RTOL(1)), MC_ERROR_OPTION, "MC_RTOL"));
  EXPECT_TRUE(mc::rejected(mc::fft(x, {MC_N(2), MC_N(4)}), MC_ERROR_OPTION, "twice"));
}

TEST_F(NamingRule, OtherLanguagesCallBuildersByName) {
  const mc_expr x = tensor(counting(MC_F32, {2, 3}));
  const mc_opt options[] = {{MC_OPT_INTEGER, 0, 1, {}, {}, {}, {}},
                            {MC_OPT_KEEPDIMS, 0, 1, {}, {}, {}, {}}};
  EXPECT_TRUE(matches(evaluate(mc_call("user.py:3", "sum", &x, 1, options, 2)),
                      array(MC_F32, {2, 1}, {3, 12})));
  EXPECT_TRUE(
      mc::rejected(mc_call("user.py:4", "add", &x, 1, nullptr, 0), MC_ERROR_VALUE, "user.py:4"));
  EXPECT_TRUE(
      mc::rejected(mc_call(nullptr, "nosuch", &x, 1, nullptr, 0), MC_ERROR_VALUE, "nosuch"));
}

}  // namespace
}  // namespace reference
