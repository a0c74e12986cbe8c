/* matc inside a program that uses the CUDA runtime. Several threads on each GPU bring their own
 * streams and memory, run on them, and capture and replay a graph. Each checks its answers. */
#include <matc.h>

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1000, THREADS_PER_DEVICE = 2, REPLAYS = 3 };

static void require(bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "cuda_interop: %s\n", what);
  _Exit(1); /* Other threads may still be using CUDA. */
}

static void cuda(cudaError_t result) { require(result == cudaSuccess, cudaGetErrorString(result)); }

typedef struct {
  int device, current_device;
  cudaStream_t stream;
  float *x, *y; /* on the device */
  pthread_t thread;
} worker;

static void check_y(const worker *self, float times_x) {
  float y[COUNT];
  cuda(cudaMemcpyAsync(y, self->y, sizeof y, cudaMemcpyDeviceToHost, self->stream));
  cuda(cudaStreamSynchronize(self->stream));
  for (int i = 0; i < COUNT; i++) require(y[i] == times_x * (float)i, "y is wrong");
}

static void step(cudaStream_t stream, mc_tensor x, mc_tensor y, mc_tensor total) {
  mc_run(stream, y, MC(y + 2*x, y, x));
  mc_run(stream, total, mc_sum(y));
}

static void *work(void *argument) {
  const worker *self = argument;
  /* Another GPU may be current: a run goes to its stream's. */
  cuda(cudaSetDevice(self->current_device));
  mc_tensor x = mc_wrap(self->x, MC_F32, MC_SHAPE(COUNT), MC_ON_DEVICE);
  mc_tensor y = mc_wrap(self->y, MC_F32, MC_SHAPE(COUNT), MC_ON_DEVICE);
  mc_tensor total = mc_new(MC_F32, MC_SCALAR);
  mc_run(self->stream, y, 0);
  step(self->stream, x, y, total); /* This compiles, which a capture cannot. */
  int current;
  cuda(cudaGetDevice(&current));
  require(current == self->current_device, "matc changed the current device");

  cuda(cudaSetDevice(self->device));
  check_y(self, 2);

  /* The thread-local mode, since the other threads call cudaStreamSynchronize meanwhile. */
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cuda(cudaStreamBeginCapture(self->stream, cudaStreamCaptureModeThreadLocal));
  step(self->stream, x, y, total);
  cuda(cudaStreamEndCapture(self->stream, &graph));
  cuda(cudaGraphInstantiate(&executable, graph, 0));
  for (int replay = 1; replay <= REPLAYS; replay++) {
    cuda(cudaGraphLaunch(executable, self->stream));
    /* An owned tensor needs no sync, not even after a replay. */
    require(mc_item(total) == (replay + 1) * COUNT * (COUNT - 1), "the total is wrong");
    check_y(self, 2 * (float)(replay + 1));
  }
  cuda(cudaGraphExecDestroy(executable));
  cuda(cudaGraphDestroy(graph));
  mc_free(x, y, total);
  require(mc_check() == MC_OK, "a call to matc failed");
  return NULL;
}

static void prepare(worker *self) {
  float x[COUNT];
  for (int i = 0; i < COUNT; i++) x[i] = (float)i;
  cuda(cudaSetDevice(self->device));
  cuda(cudaStreamCreateWithFlags(&self->stream, cudaStreamNonBlocking));
  cuda(cudaMalloc((void **)&self->x, sizeof x));
  cuda(cudaMalloc((void **)&self->y, sizeof x));
  cuda(cudaMemcpyAsync(self->x, x, sizeof x, cudaMemcpyHostToDevice, self->stream));
  cuda(cudaStreamSynchronize(self->stream));
}

static void clean_up(const worker *self) {
  cuda(cudaSetDevice(self->device));
  cuda(cudaFree(self->x));
  cuda(cudaFree(self->y));
  cuda(cudaStreamDestroy(self->stream));
}

int main(void) {
  int devices = 0;
  const cudaError_t found = cudaGetDeviceCount(&devices);
  if (found != cudaSuccess || devices == 0) {
    fprintf(stderr,
            "cuda_interop: there is no usable GPU (%s).\n"
            "To use the simulated device: scripts/simulate scripts/run cuda_interop\n",
            cudaGetErrorString(found != cudaSuccess ? found : cudaErrorNoDevice));
    return 1;
  }
  const int count = devices * THREADS_PER_DEVICE;
  worker *workers = calloc((size_t)count, sizeof *workers);
  require(workers != NULL, "out of memory");
  for (int i = 0; i < count; i++) {
    workers[i].device = i / THREADS_PER_DEVICE;
    workers[i].current_device = (workers[i].device + i % THREADS_PER_DEVICE) % devices;
    prepare(&workers[i]);
  }
  for (int i = 0; i < count; i++) {
    require(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0, "no thread started");
  }
  for (int i = 0; i < count; i++) pthread_join(workers[i].thread, NULL);
  for (int i = 0; i < count; i++) clean_up(&workers[i]);
  free(workers);
  printf("%d threads on %d GPU%s ran, captured and replayed: all correct\n", count, devices,
         devices == 1 ? "" : "s");
  return 0;
}
