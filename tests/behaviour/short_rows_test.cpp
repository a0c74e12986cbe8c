// Maps over many rows that are shorter than a vector, for which the host takes narrower vectors.
#include "support/harness.h"

namespace matc_test {
namespace {

using ShortRows = Behaviour;

Expr mixture(Expr x) {
  const Expr y = cast(x, MC_F32) / 100;
  return where(lt(x, 50), exp(y) * sin(y), sqrt(y) + log(y));
}

// The dense copy is one long row, and an element's value does not depend on the vector's width.
TEST_F(ShortRows, GiveTheSameValuesAsOneLongRow) {
  for (const mc_dtype dtype : {MC_U8, MC_F32, MC_F64}) {
    for (const int64_t length : {3, 5, 11}) {
      const Expr whole = counting(dtype, {130, 5, length + 1});
      const Expr rows = slice_axis(slice_axis(whole, 1, 0, 4), 2, 0, length), dense = eval(rows);
      EXPECT_TRUE(same_values(values(rows * rows + 1), values(dense * dense + 1)));
      EXPECT_TRUE(same_values(values(mixture(rows)), values(mixture(dense))));
    }
  }
}

TEST_F(ShortRows, AreUpdatedInPlaceOnce) {
  const Expr whole = blank(MC_F32, {130, 5, 4});
  const Expr rows = slice_axis(slice_axis(whole, 1, 0, 4), 2, 0, 3);
  if (!on_cuda()) {
    EXPECT_TRUE(contains(explain(add_assign(rows, 1)), "#define LANES 2"));
  }
  run_all({add_assign(rows, 1)});
  Values expected;
  for (int i = 0; i < 130 * 20; i++) expected.push_back(i % 20 < 16 && i % 4 < 3 ? 1 : 0);
  EXPECT_TRUE(same_values(contents(whole), expected));
}

}  // namespace
}  // namespace matc_test
