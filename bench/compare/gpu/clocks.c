#include "clocks.h"

#include <math.h>
#include <omp.h>

#include "../median.h"
#include "driver.h"

/* A batch must fit in the driver's queue, or else a launch would wait for the GPU. */
enum { MIN_SAMPLES = 3, MAX_SAMPLES = 10000, MAX_BATCH = 200 };

static const double batch_seconds = 5e-3;
static const double warm_up_share = 0.2;

typedef struct {
  enqueue_function *call;
  void *context;
  int count;
} batch;

static void enqueue_batch(const batch *calls) {
  for (int i = 0; i < calls->count; i++) calls->call(calls->context);
}

static batch warm_up(enqueue_function *call, void *context, double seconds) {
  const double start = omp_get_wtime();
  double elapsed, warm_ups = 0;
  do {
    call(context);
    DRIVER(cuStreamSynchronize, gpu.stream);
    warm_ups++;
    elapsed = omp_get_wtime() - start;
  } while (elapsed < warm_up_share * seconds);
  const double count = 1 + fmin(batch_seconds, seconds) * warm_ups / elapsed;
  return (batch){call, context, (int)fmin(count, MAX_BATCH)};
}

static double time_by_events(const batch *calls) {
  CUevent start, end;
  DRIVER(cuEventCreate, &start, CU_EVENT_DEFAULT);
  DRIVER(cuEventCreate, &end, CU_EVENT_DEFAULT);
  /* This keeps the GPU busy while the first timed call is on its way. */
  calls->call(calls->context);
  DRIVER(cuEventRecord, start, gpu.stream);
  enqueue_batch(calls);
  DRIVER(cuEventRecord, end, gpu.stream);
  DRIVER(cuStreamSynchronize, gpu.stream);
  float ms;
  DRIVER(cuEventElapsedTime, &ms, start, end);
  DRIVER(cuEventDestroy, start);
  DRIVER(cuEventDestroy, end);
  return ms;
}

static double time_by_host(const batch *calls) {
  const double start = omp_get_wtime();
  enqueue_batch(calls);
  const double ms = (omp_get_wtime() - start) * 1e3;
  DRIVER(cuStreamSynchronize, gpu.stream);
  return ms;
}

static double median_ms(double (*time_batch)(const batch *), batch calls, double seconds) {
  static double samples[MAX_SAMPLES];
  const double deadline = omp_get_wtime() + seconds;
  int count = 0;
  while (count < MIN_SAMPLES || (count < MAX_SAMPLES && omp_get_wtime() < deadline)) {
    samples[count++] = time_batch(&calls) / calls.count;
  }
  return median_of(samples, count);
}

double device_ms(enqueue_function *call, void *context, double seconds) {
  return median_ms(time_by_events, warm_up(call, context, seconds), seconds);
}

double enqueue_ms(enqueue_function *call, void *context, double seconds) {
  return median_ms(time_by_host, warm_up(call, context, seconds), seconds);
}
