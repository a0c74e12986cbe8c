// What contractions cost, and their errors. tests/numpy compares their values with NumPy's.
#include <cmath>

#include "reference_checks.h"
#include "support/capture.h"

namespace matc_test {
namespace {

Expr einsum(const char *subscripts, const Exprs &operands, mc_opt option = MC_NO_OPTION) {
  return mc_einsum_n(subscripts, operands.items.data(), operands.items.size(), option);
}

// Whole numbers, which are exact in any order of summation.
Expr noise(const reference::Shape &shape, mc_dtype dtype = MC_F32) {
  static uint64_t seed = 0;
  return reference::tensor(reference::whole_noise(dtype, shape, seed++, -2, 2));
}

Expr matrix(int64_t rows, int64_t columns, const Values &values, mc_dtype dtype = MC_F32) {
  return tensor(dtype, {rows, columns}, values);
}

// Counts the stages of the explanation, which compiles nothing.
std::string stages(Expr destination, Expr e) {
  const std::string text = explain(assign(destination, e));
  int kernels = 0, calls = 0;
  for (size_t at = 0; (at = text.find("\nstage ", at)) != std::string::npos; at++)
    (text.compare(text.find(": ", at), 8, ": kernel") == 0 ? kernels : calls)++;
  const bool temporaries = text.find("with 0 bytes") == std::string::npos;
  return std::to_string(kernels) + " kernels, " + std::to_string(calls) + " calls" +
         (temporaries ? ", temporaries" : "");
}

std::string stages(Expr e) { return stages(blank(dtype_of(e), shape_of(e)), e); }

constexpr const char *one_call = "0 kernels, 1 calls", *one_kernel = "1 kernels, 0 calls";
constexpr const char *one_copy = "1 kernels, 1 calls, temporaries";

Expr sized(const List &shape, mc_dtype dtype = MC_F32) { return blank(dtype, shape); }

class Contractions : public Behaviour {
 protected:
  void SetUp() override {
    Behaviour::SetUp();
    SKIP_WITHOUT_MATMUL();
  }
};

TEST_F(Contractions, AreGemmsWithoutCopiesWhereStridesAllow) {
  const Expr cube = sized({40, 40, 40}), four = sized({12, 12, 12, 12}), square = sized({40, 40});
  for (const char *subscripts : {"bij,bjk->bik", "bji,bkj->bik", "ibj,jbk->bik", "bij,bjk->bki",
                                 "bij,bjk->kbi", "ijk,ljk->il"})
    EXPECT_EQ(stages(einsum(subscripts, {cube, cube})), one_call) << subscripts;
  for (const char *subscripts : {"abcd,cdef->abef", "abcd,cdef->efab", "cdab,efcd->abef"})
    EXPECT_EQ(stages(einsum(subscripts, {four, four})), one_call) << subscripts;
  EXPECT_EQ(stages(einsum("ijk,jl->ilk", {cube, square})), one_call);
  EXPECT_EQ(stages(einsum("iij,jk->ik", {cube, square})), one_call);
  EXPECT_EQ(stages(einsum("abc,ia,jb,kc->ijk", {cube, square, square, square})),
            "0 kernels, 3 calls, temporaries");
}

TEST_F(Contractions, CopyOnlyTheOperandThatStridesForce) {
  const Expr four = sized({12, 12, 12, 12});
  EXPECT_EQ(stages(einsum("acbd,cdef->abef", {four, four})), one_copy);
  EXPECT_EQ(stages(einsum("abcd,dcef->abef", {four, four})), one_copy);
}

TEST_F(Contractions, StoreAnExpressionOnceInTheLayoutThatSuits) {
  const Expr four = sized({12, 12, 12, 12}), square = sized({40, 40});
  EXPECT_EQ(stages(einsum("acbd,cdef->abef", {exp(four), four})), one_copy);
  EXPECT_EQ(stages(einsum("abcd,cdef->baef", {exp(four), four})), one_copy);
  EXPECT_EQ(stages(matmul(transpose(exp(square)), exp(square))), one_copy);
}

TEST_F(Contractions, WriteATransposedProductDirectly) {
  const Expr a = noise({9, 10}), b = noise({10, 11}), d = sized({11, 9});
  EXPECT_EQ(stages(transpose(d), matmul(a, b)), one_call);
  EXPECT_EQ(stages(d, 2 * transpose(matmul(a, b)) - d), one_call);
  ASSERT_EQ(run(d, transpose(matmul(a, b))), MC_OK);
  EXPECT_EQ(contents(d), values(matmul(transpose(b), transpose(a))));
}

TEST_F(Contractions, ThatAreSmallOrThinAreOneKernel) {
  const Expr small = sized({100, 4, 4}), four = sized({20, 20, 20, 20}), square = sized({20, 20});
  EXPECT_EQ(stages(einsum("bij,bjk->bik", {small, small})), one_kernel);
  EXPECT_EQ(stages(2 * einsum("abcd,bd->ca", {exp(four), square}) + square), one_kernel);
  EXPECT_EQ(stages(einsum("ij,ij,ij->i", {square, square, square})), one_kernel);
}

TEST_F(Contractions, PermutationsReductionsAndElementwiseOperationsAreOneKernel) {
  const Expr a = noise({3, 4, 5}), b = noise({5, 3, 4}), c = noise({4, 5, 3}), row = noise({5, 3});
  const Expr from_a = einsum("abc->cab", {a}), from_c = einsum("bca->cab", {c});
  for (const Expr e :
       {2 * from_a, 2 * einsum("abc->ca", {abs(a)}) + 3 * row, 2 * from_a + 3 * b,
        maximum(2 * from_a * b, 3 * from_c), einsum("abc,cab,bca->cab", {a, b, c})}) {
    const Meter meter;
    eval(e);
    EXPECT_EQ(meter().kernels, 1U);
    EXPECT_EQ(meter().library_calls + meter().temporary_bytes, 0U);
  }
}

TEST_F(Contractions, TakeTheCheapestOrder) {
  const Expr wide = sized({10, 1000}), tall = sized({1000, 10});
  // Any other order has a temporary of 1000 by 1000, or of 10 by 1000.
  EXPECT_TRUE(contains(explain(einsum("ij,jk,kl->il", {tall, wide, tall})), "with 400 bytes"));
  EXPECT_TRUE(contains(explain(einsum("ij,kl,jk->il", {wide, wide, tall})), "with 400 bytes"));
  const std::string many =
      explain(einsum("bc,fg,jk,de,hi,ab,ij,cd,gh,ef",
                     {tall, tall, tall, tall, tall, wide, wide, wide, wide, wide}));
  EXPECT_TRUE(contains(many, "giving f32 [10, 10]"));
  EXPECT_FALSE(contains(many, "giving f32 [1000") || contains(many, "giving f32 [10, 1000"));
}

TEST_F(Contractions, FoldAlphaAndBeta) {
  const Expr a = sized({30, 40}), b = sized({40, 50}), c = sized({30, 50}), d = sized({30, 50});
  const Expr p = einsum("ij,jk", {a, b}), alpha = temp(mc_parameter(MC_F32));
  for (const Expr e :
       {2 * p, -p, p + c, 2 * p + 3 * c, c * 3 - p * 2, 2 * p + 3 * d, p + sized({50}),
        formula("2*matmul(a, b) + 3*c", "a, b, c", {a, b, c}),
        einsum(",ij,jk", {2, a, b}, MC_BETA(3, c)), alpha * alpha / 2 * p - alpha * d})
    EXPECT_EQ(stages(d, e), one_call);
  EXPECT_EQ(stages(d, 2 * einsum("ij,jk", {exp(a), abs(b)}) + 3 * c),
            "2 kernels, 1 calls, temporaries");
}

TEST_F(Contractions, FoldNothingThatIsReadElsewhereOrIsNoScalar) {
  const Expr a = matrix(2, 2, {1, 2, 3, 4}), p = matmul(a, a), d = sized({2, 2}), e = sized({2, 2});
  const Meter meter;
  ASSERT_EQ(run_all({together({assign(d, 2 * p), assign(e, p + 1)})}), MC_OK);
  EXPECT_EQ(meter().library_calls, 1U);
  EXPECT_HOLDS(d, 14, 20, 30, 44);
  EXPECT_HOLDS(e, 8, 11, 16, 23);
  EXPECT_VALUES(a * p, 7, 20, 45, 88);
}

TEST_F(Contractions, AddInPlaceOnlyWhereNothingElseNeedsTheOldValues) {
  const Expr a = matrix(2, 2, {1, 2, 3, 4}), d = matrix(2, 2, {1, 1, 1, 1}), e = sized({2, 2});
  ASSERT_EQ(run_all({together({add_assign(d, matmul(a, a)), assign(e, d)})}), MC_OK);
  EXPECT_HOLDS(d, 8, 11, 16, 23);
  EXPECT_HOLDS(e, 1, 1, 1, 1);
  ASSERT_EQ(run(d, matmul(a + 1, a) - d), MC_OK);
  EXPECT_HOLDS(d, 3, 5, 3, 5);
  ASSERT_EQ(run_all({sub_assign(d, matmul(a, e)), add_assign(d, matmul(d, e))}), MC_OK);
  EXPECT_HOLDS(d, 2, 4, -10, -8);
}

TEST_F(Contractions, InAPlanTakeNewFactorsWithoutCompiling) {
  const Expr alpha = temp(mc_parameter(MC_F64)), beta = temp(mc_parameter(MC_F32));
  const Expr a = matrix(2, 2, {1, 2, 3, 4}), d = matrix(2, 2, {NAN, 1, 1, 1});
  mc_plan *plan = mc_plan_create(
      executor(),
      assign(d, mc_matmul(a, a, MC_ALPHA(cast(sqrt(alpha), MC_F32)), MC_BETA(beta, d))));
  const Meter meter;
  const auto run_with = [&](double square, double factor) {
    mc_plan_set(plan, alpha, square);
    mc_plan_set(plan, beta, factor);
    mc_plan_run(plan);
  };
  run_with(4, 0);
  EXPECT_HOLDS(d, 14, 20, 30, 44);
  run_with(1, -1);
  EXPECT_HOLDS(d, -7, -10, -15, -22);
  run_with(0, 2);
  EXPECT_HOLDS(d, -14, -20, -30, -44);
  EXPECT_EQ(meter().library_calls, 3U);
  EXPECT_EQ(meter().kernels + meter().compilations + meter().temporary_bytes, 0U);
  mc_plan_free(plan);
}

TEST_F(Contractions, RunInBatchesWithAnAddendAndATransposedOperand) {
  const Expr a = noise({64, 16}), b = noise({16, 24}), c = noise({64, 24}), d = sized({64, 24}),
             turned = noise({24, 64});
  for (const Expr e : {2 * matmul(a + 1, b) + 3 * c, matmul(einsum("ji,kj->ik", {turned, b}), b)}) {
    mc_plan *plan = mc_plan_create(executor(), assign(d, e), MC_WORKSPACE_LIMIT(1024));
    EXPECT_EQ(mc_plan_run(plan), MC_OK);
    EXPECT_EQ(contents(d), values(e));
    mc_plan_free(plan);
  }
}

TEST_F(Contractions, OfHalvesAccumulateInF32) {
  for (const mc_dtype dtype : {MC_F16, MC_BF16}) {
    // In a half, each 1 would be lost beside 4096.
    const Expr a =
        reference::tensor(reference::tabulate(dtype, {2, 66}, [](const reference::Shape &at) {
          return reference::Number(at[1] == 0 ? 4096 : at[1] == 65 ? -4096 : 1);
        }));
    const Expr b = reference::tensor(reference::full(dtype, {66, 2}, 1));
    const Expr c = matrix(2, 2, {1, 2, 3, 4}, dtype);
    EXPECT_VALUES(matmul(a, b), 64, 64, 64, 64);
    EXPECT_VALUES(0.5 * matmul(a, b) + 2 * c, 34, 36, 38, 40);
    EXPECT_VALUES(cast(cast(2, MC_F32) * c - cast(0.5, MC_F32) * matmul(a, b), dtype), -30, -28,
                  -26, -24);
    EXPECT_VALUES(matmul(cast(a, MC_F32), cast(b, MC_F32)), 64, 64, 64, 64);
  }
}

TEST_F(Contractions, OfHalvesNeedNoCopiesOnCuda) {
  SKIP_UNLESS(on_cuda(), "the executor is not CUDA");
  for (const mc_dtype dtype : {MC_F16, MC_BF16}) {
    const Expr a = sized({3, 64, 64}, dtype);
    const Expr single = temp(mc_parameter(MC_F32)), d = sized({3, 64, 64}, dtype);
    EXPECT_EQ(stages(2 * matmul(a, a) + a), one_call);
    EXPECT_EQ(stages(d, single * matmul(a, a) + single * d), one_call);
    EXPECT_EQ(stages(d, mc_matmul(a, a, MC_BETA(single, d))), one_call);
    EXPECT_EQ(stages(einsum("bij,bkj->bik", {cast(a, MC_F32), cast(a, MC_F32)})), one_call);
  }
}

TEST_F(Contractions, LosePrecisionOnlyWhenAPlanAllowsIt) {
  const double fine = 1 + 0x1p-9 + 0x1p-20;
  const Expr a = matrix(2, 2, {fine, 0, 0, 0x1p20}), identity = matrix(2, 2, {1, 0, 0, 1}),
             d = sized({2, 2});
  const auto product = [&](mc_opt option) {
    mc_plan *plan = mc_plan_create(executor(), assign(d, matmul(a, identity)), option);
    mc_plan_run(plan);
    mc_plan_free(plan);
    return contents(d);
  };
  EXPECT_EQ(product(MC_NO_OPTION), contents(a));
  EXPECT_EQ(product(MC_COMPUTE(MC_F32)), contents(a));
  // A GPU may keep more precision than it is asked for, and the host does.
  if (on_cuda() && !on_simulator()) return;
  EXPECT_EQ(product(MC_COMPUTE(MC_TF32))[0], on_cuda() ? 1 + 0x1p-9 : fine);
  EXPECT_EQ(product(MC_COMPUTE(MC_BF16))[0], on_cuda() ? 1 : fine);
  EXPECT_EQ(product(MC_COMPUTE(MC_F16))[3], on_cuda() ? INFINITY : 0x1p20);
}

TEST_F(Contractions, RefuseMorePrecisionThanTheirOperandsHave) {
  const Expr a = sized({20, 20}), wide = cast(a, MC_F64);
  const auto estimate = [&](Expr e) {
    return mc_workspace_estimate(executor(), assign(a, e), MC_COMPUTE(MC_F64));
  };
  for (const Expr e : {matmul(a, a), einsum("ij,ij->i", {a, a})}) {
    EXPECT_EQ(estimate(e), SIZE_MAX);
    EXPECT_TRUE(failed_with(MC_ERROR_DTYPE, "mc_cast its operands to f64"));
  }
  EXPECT_NE(estimate(matmul(cast(a * a, MC_F64), wide)), SIZE_MAX);
}

TEST_F(Capture, AScaledProductReplays) {
  const Stream stream;
  const Expr a = matrix(2, 2, {1, 2, 3, 4}), c = matrix(2, 2, {1, 1, 1, 1}), d = sized({2, 2});
  const Graph graph = warm_graph(stream, [&] { run(stream, d, 2 * matmul(a, a) + 3 * c); });
  set_values(c, {0, 1, 2, 3});
  graph.replay(stream);
  EXPECT_HOLDS(d, 14, 23, 36, 53);
}

TEST_F(Contractions, ErrorsPointAtTheirPlace) {
  const Expr a = sized({2, 3});
  const struct {
    const char *subscripts;
    mc_status status;
    const char *cause;
    size_t column;
  } cases[] = {{"ij,k3", MC_ERROR_FORMULA, "a label is a letter", 5},
               {"ij,\"k", MC_ERROR_FORMULA, "a label is a letter", 4},
               {"ij,..k", MC_ERROR_FORMULA, "three dots", 4},
               {"ij,...k...", MC_ERROR_FORMULA, "second ellipsis", 8},
               {"ij,kj-ik", MC_ERROR_FORMULA, "arrow", 6},
               {"ij,kj->i,k", MC_ERROR_FORMULA, "only one result", 9},
               {"ij,kj->i->k", MC_ERROR_FORMULA, "only one result", 9},
               {"ij->i", MC_ERROR_FORMULA, "2 operands, and subscripts for fewer", 3},
               {"ij,kj,l", MC_ERROR_FORMULA, "subscripts for more", 6},
               {"abcdefghijklmnopq,ab", MC_ERROR_FORMULA, "at most 16 axes", 17},
               {"ij, kjl", MC_ERROR_SHAPE, "operand 2 has the shape [2, 3], but 3 labels", 5},
               {"ij,jk", MC_ERROR_SHAPE, "'j' has size 3 in operand 1 and 2 in operand 2", 4},
               {"ij,kk", MC_ERROR_SHAPE, "diagonal of operand 2", 5},
               {"i...,...j", MC_ERROR_SHAPE, "axis -1 of the ellipsis has size 3", 6},
               {"...j,ij->i", MC_ERROR_SHAPE, "needs an ellipsis", 10},
               {"ij,kj->iz", MC_ERROR_VALUE, "'z' is in the result, but in no operand", 9},
               {"ij,kj->i i", MC_ERROR_VALUE, "'i' is in the result twice", 10}};
  for (const auto &each : cases) {
    EXPECT_TRUE(rejected(einsum(each.subscripts, {a, a}), each.status, each.cause));
    const std::string mark =
        std::string(each.subscripts) + "\n" + std::string(3 + each.column, ' ') + "^";
    EXPECT_TRUE(rejected(einsum(each.subscripts, {a, a}), each.status, mark));
  }
}

TEST_F(Contractions, RefuseBadArguments) {
  const Expr a = sized({2, 3}), nine = sized({2, 2, 2, 2, 2, 2, 2, 2, 2});
  EXPECT_TRUE(rejected(einsum(nullptr, {a}), MC_ERROR_VALUE, "NULL"));
  EXPECT_TRUE(rejected(einsum("", std::vector<Expr>()), MC_ERROR_VALUE, "at least one operand"));
  EXPECT_TRUE(rejected(einsum("abcdefghi,jklmnopqr", {nine, nine}), MC_ERROR_LIMIT, "16 axes"));
  EXPECT_TRUE(rejected(einsum("ij", {a}, MC_KEEPDIMS), MC_ERROR_OPTION, "MC_KEEPDIMS"));
  EXPECT_TRUE(rejected(einsum("ij", {a}, MC_ALPHA(a)), MC_ERROR_SHAPE, "alpha is a scalar"));
  EXPECT_TRUE(rejected(einsum("ij", {a}, MC_BETA(a, a)), MC_ERROR_SHAPE, "beta is a scalar"));
  EXPECT_TRUE(rejected(einsum("ij->j", {a}, MC_BETA(1, a)), MC_ERROR_SHAPE, "cannot broadcast"));
  EXPECT_TRUE(rejected(einsum("ij", {a}, MC_BETA(1, Expr())), MC_ERROR_HANDLE));
  EXPECT_TRUE(rejected(mc_contract(a, MC_MODES(0, -1)), MC_ERROR_VALUE, "negative"));
  EXPECT_TRUE(
      rejected(mc_contract(a, MC_MODES(MC_ELLIPSIS, MC_ELLIPSIS)), MC_ERROR_VALUE, "twice"));
  EXPECT_TRUE(rejected(mc_contract(a, MC_MODES(7, 8), a), MC_ERROR_VALUE, "1 for 2"));
  EXPECT_TRUE(
      rejected(mc_contract(a, MC_MODES(7, 8), a, MC_MODES(8, 9)), MC_ERROR_SHAPE, "mode 8"));
  EXPECT_TRUE(rejected(mc_contract(a, MC_MODES(7, 8), MC_MODES(7), MC_MODES(8)), MC_ERROR_OPTION,
                       "2 lists"));
  EXPECT_TRUE(rejected(mc_contract_n(nullptr, &a, 1), MC_ERROR_VALUE, "list of modes"));
}

}  // namespace
}  // namespace matc_test
