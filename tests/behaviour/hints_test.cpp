// Cache hints and mc_prefetch. tests/architectures checks what NVRTC makes of them.

#include "support/capture.h"

namespace matc_test {
namespace {

using Hints = Behaviour;
using Prefetch = Behaviour;
using CapturedPrefetch = Capture;

Values numbers(size_t count) {
  Values result(count);
  for (size_t i = 0; i < count; i++) result[i] = static_cast<double>(i % 101);
  return result;
}

bool host_code_has(Expr statement, const std::string &text) {
  return explain(statement, mc_host()).find(text) != std::string::npos;
}

TEST_F(Hints, ValuesStayTheSameAtEveryAlignmentAndLength) {
  const Expr from = blank(MC_F32, {700}), to = blank(MC_F32, {700});
  write(from, numbers(700));
  for (const int64_t first : {4, 5}) {
    for (const int64_t length : {3, 40, 691}) {
      Values want(700, -1);
      write(to, want);
      run(mc_hint(slice_axis(to, 0, first, first + length), MC_STREAMING),
          slice_axis(mc_hint(from, MC_L1(MC_STREAMING)), 0, 0, length));
      std::copy_n(numbers(700).begin(), length, want.begin() + first);
      EXPECT_TRUE(same_values(contents(to), want)) << first << " " << length;
    }
  }
}

TEST_F(Hints, AStreamedUpdateInPlaceHappensOnce) {
  const Expr pairs = blank(MC_C64, {333}), bytes = blank(MC_U8, {333});
  write(bytes, numbers(333));
  run_all({add_assign(mc_hint(pairs, MC_STREAMING), Complex(1, 2)),
           add_assign(mc_hint(bytes, MC_L1(MC_CACHED), MC_L2(MC_STREAMING)), 1)});
  Values want = numbers(333);
  for (double &value : want) value++;
  EXPECT_TRUE(same_values(contents(bytes), want));
  EXPECT_TRUE(same_complex(read<Complex>(pairs), std::vector<Complex>(333, {1, 2})));
}

TEST_F(Hints, AHintOnAViewNodeLeavesTheOriginalAlone) {
  const Expr t = tensor(MC_I16, {2, 3}, {1, 2, 3, 4, 5, 6}), flat = reshape(transpose(t), {6});
  const Expr hinted = mc_hint(flat, MC_CACHED);
  EXPECT_VALUES(hinted, 1, 4, 2, 5, 3, 6);
  SKIP_UNLESS(MATC_TEST_HAS_CUDA, "built without CUDA");
  EXPECT_TRUE(contains(explain(hinted, mc_cuda(nullptr)), "load_cached(&"));
  EXPECT_FALSE(contains(explain(flat, mc_cuda(nullptr)), "load_cached(&"));
}

TEST_F(Hints, TheHostStreamsStoresAsItIsTold) {
  const Expr small = blank(MC_F32, {64, 64}), large = blank(MC_F32, {1 << 23});
  const auto streams = [](Expr destination) {
    return host_code_has(assign(destination, 1), "STREAM(&");
  };
  EXPECT_FALSE(streams(small));
  EXPECT_TRUE(streams(mc_hint(small, MC_STREAMING)));
  EXPECT_TRUE(streams(reshape(mc_hint(small, MC_L2(MC_STREAMING)), {-1})));
  EXPECT_TRUE(streams(mc_block(small, MC_AT(1, 1), MC_SHAPE(32, 32), MC_STREAMING)));
  EXPECT_FALSE(streams(mc_hint(small, MC_STREAMING, MC_L2(MC_CACHED))));
  EXPECT_TRUE(streams(large));
  EXPECT_TRUE(streams(mc_block(reshape(large, {2048, -1}), MC_AT(1, 1), MC_SHAPE(2048, 2048))));
  EXPECT_FALSE(streams(mc_hint(large, MC_CACHED)));
  EXPECT_FALSE(host_code_has(assign(small, mc_hint(small, MC_STREAMING) + 1), "STREAM(&"));
}

TEST_F(Hints, TheHostPrefetchesLoadsWithTheirLocality) {
  const Expr t = blank(MC_F32, {999});
  const auto ahead = [](Expr e, const std::string &locality) {
    return host_code_has(e, "PREFETCH_AHEAD(&p0[i0], " + locality);
  };
  EXPECT_FALSE(ahead(t, ""));
  EXPECT_TRUE(ahead(mc_hint(t, MC_CACHED), "3"));
  EXPECT_TRUE(ahead(mc_hint(t, MC_L1(MC_STREAMING)), "2"));
  EXPECT_TRUE(ahead(mc_hint(t, MC_STREAMING), "0"));
  EXPECT_TRUE(ahead(t + mc_hint(t, MC_STREAMING), "0"));
  EXPECT_TRUE(ahead(mc_hint(t, MC_CACHED) + mc_hint(t, MC_STREAMING), "3"));
}

TEST_F(Hints, BadOnesAreNamed) {
  const Expr t = blank(MC_F32, {4});
  EXPECT_TRUE(rejected(mc_hint(t), MC_ERROR_OPTION, "MC_STREAMING"));
  EXPECT_TRUE(rejected(mc_hint(t + 1, MC_CACHED), MC_ERROR_VALUE, "computed"));
  EXPECT_TRUE(rejected(mc_hint(t, MC_CACHED, MC_STREAMING), MC_ERROR_OPTION, "twice"));
  EXPECT_TRUE(rejected(mc_hint(t, MC_L1(MC_KEEPDIMS)), MC_ERROR_OPTION, "MC_L1"));
}

TEST_F(Prefetch, ARunThatFollowsTransfersNothing) {
  const Expr t = blank(MC_F32, {30, 50}), result = eval(t);
  write(t, numbers(1500));
  const uint64_t moved = on_cuda() ? 6000 : 0;
  const Meter meter;
  EXPECT_EQ(mc_prefetch(executor(), t), MC_OK);
  EXPECT_EQ(meter().bytes_transferred, moved);
  run(result, t);
  EXPECT_EQ(meter().bytes_transferred, moved);
  EXPECT_EQ(mc_prefetch(mc_host(), result), MC_OK);
  EXPECT_EQ(meter().bytes_transferred, 2 * moved);
  EXPECT_TRUE(same_values(contents(result), numbers(1500)));
  EXPECT_EQ(meter().bytes_transferred, 2 * moved);
}

// The simulator stops at a load outside the allocation.
TEST_F(Prefetch, EveryKindOfViewStaysWithinItsTensor) {
  const Expr t = blank(MC_I16, {3, 5, 40, 67});
  std::vector<float> memory(64);
  for (const Expr view :
       {t, transpose(t),
        slice(t, {2, 4, 39, 66}, {MC_END, MC_END, MC_END, 60}, MC_STEP(-2, -2, -3, -1)),
        clone(index(t, 0, 2), {9, MC_KEEP, MC_KEEP, MC_KEEP}), reshape(transpose(t), {-1}),
        Expr(mc_block(t, MC_AT(-5, -5), MC_SHAPE(99, 99), MC_L1(MC_STREAMING))),
        Expr(mc_block(t, MC_AT(39, 60), MC_SHAPE(4, 4), MC_COUNT(3), MC_TRANSPOSED, MC_STREAMING)),
        Expr(mc_block_at(t, blank(MC_I32, {2}), INT64_MIN, MC_SHAPE(4, 4))),
        Expr(mc_take(t, blank(MC_I32, {2, 2}), 1)), blank(MC_F32, {0, 3}), blank(MC_U8, {}),
        wrap(memory.data(), MC_F32, {64})}) {
    EXPECT_EQ(mc_prefetch(executor(), view), MC_OK);
  }
  EXPECT_EQ(sync(), MC_OK);
  mc_prefetch(executor(), t + 1);
  EXPECT_TRUE(failed_with(MC_ERROR_VALUE, "computed"));
}

TEST_F(CapturedPrefetch, ItIsAKernelUnlessTheBlockIsOutside) {
  const Stream stream;
  const Expr t = blank(MC_F32, {30, 50});
  const auto nodes = [&](int64_t y, int64_t x) {
    return warm_graph(stream,
                      [&] {
                        EXPECT_EQ(mc_prefetch(stream, mc_block(t, MC_AT(y, x), MC_SHAPE(8, 8))),
                                  MC_OK);
                      })
        .nodes();
  };
  const size_t outside = nodes(30, 0);
  EXPECT_GT(nodes(29, 49), outside);
  EXPECT_GT(nodes(-7, -7), outside);
  EXPECT_EQ(nodes(0, -8), outside);
  EXPECT_EQ(nodes(0, INT64_MAX), outside);
  const Graph graph = warm_graph(stream, [&] { mc_prefetch(stream, t); });
  graph.replay(stream);
  stream.wait();
}

}  // namespace
}  // namespace matc_test
