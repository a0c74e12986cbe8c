// Capture, graphs and user objects.
#include <cublas_v2.h>
#include <cufft.h>

#include <thread>

#include "fixture.h"

namespace {

constexpr CUresult unsupported = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;

CUstream capturing(CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL,
                   unsigned flags = CU_STREAM_NON_BLOCKING) {
  CUstream stream = new_stream(flags);
  EXPECT_OK(cuStreamBeginCapture(stream, mode));
  return stream;
}

CUstream fork_of(CUstream stream) {
  CUstream branch = new_stream();
  EXPECT_OK(cuStreamWaitEvent(branch, record(stream), 0));
  return branch;
}

CUgraph end(CUstream stream) {
  CUgraph graph = nullptr;
  EXPECT_OK(cuStreamEndCapture(stream, &graph));
  return graph;
}

bool ends_invalidated(CUstream stream) {
  CUgraph graph = nullptr;
  return cuStreamEndCapture(stream, &graph) == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED && !graph;
}

CUgraphExec instantiate(CUgraph graph) {
  CUgraphExec executable = nullptr;
  EXPECT_OK(cuGraphInstantiate(&executable, graph, 0));
  return executable;
}

CUresult replay(CUgraphExec executable) {
  EXPECT_OK(cuGraphLaunch(executable, new_stream()));
  return cuCtxSynchronize();
}

CUresult on_another_thread(CUcontext context, const std::function<CUresult()> &call) {
  CUresult result = CUDA_SUCCESS;
  std::thread([&] {
    EXPECT_OK(cuCtxSetCurrent(context));
    result = call();
  }).join();
  return result;
}

CUresult allocate_some() {
  CUdeviceptr address = 0;
  return cuMemAlloc(&address, 4);
}

const char *const increment = "(int *count) { ++*count; }";

TEST_F(Simulator, CapturedWorkRunsOnlyInReplays) {
  CUfunction function = kernel(increment);
  const CUdeviceptr count = upload<int>({0});
  CUstream stream = capturing();
  EXPECT_OK(launch(function, {1, 1, 0, stream}, count));
  CUgraphExec executable = instantiate(end(stream));
  EXPECT_OK(cuCtxSynchronize());
  EXPECT_EQ(download<int>(count, 1)[0], 0);
  EXPECT_OK(cuGraphLaunch(executable, stream));
  EXPECT_OK(replay(executable));
  EXPECT_EQ(download<int>(count, 1)[0], 2);
}

TEST_F(Simulator, CatchesUnsafeCallsAsTheModesSay) {
  CUstream stream = capturing();
  EXPECT_CAUGHT(on_another_thread(context, allocate_some), unsupported, "an unsafe call");
  EXPECT_TRUE(ends_invalidated(stream));

  stream = capturing(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  EXPECT_OK(on_another_thread(context, allocate_some));
  EXPECT_CAUGHT(cuStreamSynchronize(new_stream()), unsupported, "an unsafe call");
  EXPECT_TRUE(ends_invalidated(stream));

  stream = capturing(CU_STREAM_CAPTURE_MODE_RELAXED);
  EXPECT_OK(allocate_some());
  end(stream);

  stream = capturing();
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  EXPECT_OK(cuThreadExchangeStreamCaptureMode(&mode));
  EXPECT_OK(allocate_some());
  EXPECT_OK(cuThreadExchangeStreamCaptureMode(&mode));
  end(stream);
}

TEST_F(Simulator, CatchesWhatNoModeAllows) {
  const CUdeviceptr memory = allocate(4);
  CUevent outside = record(new_stream());
  unsigned long long id = 0;
  const auto check = [&](const std::function<CUresult(CUstream)> &call, CUresult status,
                         const char *words) {
    CUstream stream = capturing(CU_STREAM_CAPTURE_MODE_RELAXED, CU_STREAM_DEFAULT);
    EXPECT_CAUGHT(call(stream), status, words);
    EXPECT_EQ(cuMemsetD8Async(memory, 0, 4, stream), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    EXPECT_TRUE(ends_invalidated(stream));
  };
  check(cuStreamSynchronize, unsupported, "waits for or queries");
  check(cuStreamQuery, unsupported, "waits for or queries");
  check([&](CUstream stream) { return cuStreamGetId(stream, &id); }, unsupported, "the id");
  check([&](CUstream stream) { return cuMemFreeAsync(memory, stream); }, unsupported, "can free");
  check([&](CUstream) { return on_another_thread(context, cuCtxSynchronize); }, unsupported,
        "a stream of the context");
  check([](CUstream stream) { return cuEventQuery(record(stream)); }, CUDA_ERROR_CAPTURED_EVENT,
        "last recorded in a capture");
  check([&](CUstream stream) { return cuStreamWaitEvent(stream, outside, 0); },
        CUDA_ERROR_STREAM_CAPTURE_ISOLATION, "outside its capture");
  check([&](CUstream) { return cuMemsetD8Async(memory, 0, 4, nullptr); },
        CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "the legacy stream");
}

TEST_F(Simulator, CatchesCapturesThatBeginOrEndBadly) {
  const CUdeviceptr memory = allocate(4);
  CUgraph graph = nullptr;
  EXPECT_CAUGHT(cuStreamBeginCapture(nullptr, CU_STREAM_CAPTURE_MODE_GLOBAL), unsupported,
                "legacy");
  CUstream stream = capturing();
  CUevent inside = record(stream);
  EXPECT_OK(cuMemsetD8Async(memory, 0, 4, fork_of(stream)));
  EXPECT_CAUGHT(cuStreamEndCapture(stream, &graph), CUDA_ERROR_STREAM_CAPTURE_UNJOINED, "joined");
  EXPECT_CAUGHT(cuStreamWaitEvent(stream, inside, 0), CUDA_ERROR_INVALID_VALUE, "in a capture");

  stream = capturing();
  EXPECT_CAUGHT(cuStreamEndCapture(fork_of(stream), &graph), CUDA_ERROR_STREAM_CAPTURE_UNMATCHED,
                "another stream");
  EXPECT_CAUGHT(on_another_thread(context, [&] { return cuStreamEndCapture(stream, &graph); }),
                CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "another thread");
  EXPECT_TRUE(ends_invalidated(stream));

  stream = capturing();
  EXPECT_CAUGHT(cuStreamWaitEvent(stream, record(capturing()), 0), CUDA_ERROR_STREAM_CAPTURE_MERGE,
                "two captures");
}

TEST_F(Simulator, CatchesAMissingEdgeBetweenBranches) {
  for (const bool ordered : {true, false}) {
    const CUdeviceptr memory = allocate(4);
    CUstream stream = capturing(), branch = fork_of(stream);
    EXPECT_OK(cuMemsetD8Async(memory, 1, 4, stream));
    if (ordered) {
      EXPECT_OK(cuStreamWaitEvent(branch, record(stream), 0));
    }
    EXPECT_OK(cuMemsetD8Async(memory, 2, 4, branch));
    EXPECT_OK(cuStreamWaitEvent(stream, record(branch), 0));
    EXPECT_CAUGHT(replay(instantiate(end(stream))),
                  ordered ? CUDA_SUCCESS : CUDA_ERROR_LAUNCH_FAILED, ordered ? "" : "race");
  }
}

TEST_F(Simulator, EventNodesOrderAReplayWithOtherStreams) {
  for (const int left_out : {0, 1, 2}) {
    const CUdeviceptr memory = allocate(4);
    CUstream other = new_stream();
    CUevent before = record(other), after = record(other);
    CUstream stream = capturing();
    if (left_out != 1) {
      EXPECT_OK(cuStreamWaitEvent(stream, before, CU_EVENT_WAIT_EXTERNAL));
    }
    EXPECT_OK(cuMemsetD8Async(memory, 2, 4, stream));
    CUgraph graph = end(stream);
    CUgraphNode nodes[2] = {}, last = nullptr;
    size_t count = 2;
    EXPECT_OK(cuGraphGetNodes(graph, nodes, &count));
    EXPECT_OK(cuGraphAddEventRecordNode(&last, graph, nodes, left_out == 2 ? 1 : count, after));

    EXPECT_OK(cuMemsetD8Async(memory, 1, 4, other));
    EXPECT_OK(cuEventRecord(before, other));
    EXPECT_OK(cuGraphLaunch(instantiate(graph), stream));
    EXPECT_OK(cuStreamWaitEvent(other, after, 0));
    EXPECT_OK(cuMemsetD8Async(memory, 3, 4, other));
    EXPECT_CAUGHT(cuCtxSynchronize(), left_out ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS,
                  left_out ? "race" : "");
    restart();
  }
}

TEST_F(Simulator, CatchesAReplayOfFreedMemory) {
  const CUdeviceptr memory = allocate(4);
  CUstream stream = capturing();
  EXPECT_OK(cuMemsetD8Async(memory, 0, 4, stream));
  CUgraphExec executable = instantiate(end(stream));
  EXPECT_OK(cuMemFree(memory));
  EXPECT_CAUGHT(replay(executable), CUDA_ERROR_ILLEGAL_ADDRESS, "use after free");
}

TEST_F(Simulator, CatchesAReplayOfAnUnloadedKernel) {
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  EXPECT_OK(cuModuleLoadData(&module, compile(kernel_source(increment)).data()));
  EXPECT_OK(cuModuleGetFunction(&function, module, "matc_kernel"));
  const CUdeviceptr count = allocate(4);
  CUstream stream = capturing();
  EXPECT_OK(launch(function, {1, 1, 0, stream}, count));
  CUgraphExec executable = instantiate(end(stream));
  EXPECT_OK(cuModuleUnload(module));
  EXPECT_CAUGHT(replay(executable), CUDA_ERROR_LAUNCH_FAILED, "module was unloaded");
}

TEST_F(Simulator, CatchesAReplayOfADestroyedPlan) {
  auto *data = reinterpret_cast<cufftComplex *>(allocate(16));
  cufftHandle plan = 0;
  long long length = 2;
  size_t bytes = 0;
  EXPECT_OK(cufftCreate(&plan));
  EXPECT_OK(
      cufftMakePlanMany64(plan, 1, &length, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1, &bytes));
  CUstream stream = capturing();
  EXPECT_OK(cufftSetStream(plan, stream));
  EXPECT_OK(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
  CUgraphExec executable = instantiate(end(stream));
  EXPECT_OK(cufftDestroy(plan));
  EXPECT_CAUGHT(replay(executable), CUDA_ERROR_ILLEGAL_ADDRESS, "plan was destroyed");
}

TEST_F(Simulator, CatchesASecondInstanceOfAGraphThatAllocates) {
  auto *data = reinterpret_cast<float *>(allocate(8));
  const float one = 1;
  cublasHandle_t handle = nullptr;
  EXPECT_OK(cublasCreate(&handle));
  CUstream stream = capturing();
  EXPECT_OK(cublasSetStream(handle, stream));
  EXPECT_OK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, data, 1, data, 1, &one,
                        data + 1, 1));
  CUgraph graph = end(stream);
  CUgraphExec second = instantiate(graph);
  EXPECT_CAUGHT(cuGraphInstantiate(&second, graph, 0), CUDA_ERROR_NOT_SUPPORTED, "one instance");
}

CUuserObject new_object(void *pointer, CUhostFn destroy) {
  CUuserObject object = nullptr;
  EXPECT_OK(cuUserObjectCreate(&object, pointer, destroy, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  return object;
}

TEST_F(Simulator, AUserObjectOutlastsItsGraphsAndTheirReplays) {
  const CUdeviceptr memory = allocate(4);
  int calls = 0;
  CUuserObject object = new_object(&calls, [](void *count) { ++*static_cast<int *>(count); });
  CUstream stream = capturing();
  EXPECT_OK(cuMemsetD8Async(memory, 0, 4, stream));
  CUgraph graph = end(stream);
  EXPECT_OK(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
  EXPECT_CAUGHT(cuUserObjectRelease(object, 1), CUDA_ERROR_INVALID_VALUE, "the program owns 0");
  CUgraphExec executable = instantiate(graph);
  EXPECT_OK(cuGraphDestroy(graph));
  EXPECT_OK(cuGraphLaunch(executable, stream));
  EXPECT_OK(cuGraphExecDestroy(executable));
  EXPECT_EQ(calls, 0);
  EXPECT_OK(cuStreamSynchronize(stream));
  EXPECT_EQ(calls, 1);
}

TEST_F(Simulator, CatchesADestructorThatCallsCuda) {
  CUresult result = CUDA_SUCCESS;
  CUuserObject object =
      new_object(&result, [](void *status) { *static_cast<CUresult *>(status) = allocate_some(); });
  EXPECT_CAUGHT(cuUserObjectRelease(object, 1), CUDA_SUCCESS, "destructor calls CUDA");
  EXPECT_EQ(result, CUDA_ERROR_NOT_PERMITTED);
}

}  // namespace
