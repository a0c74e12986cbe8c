#include "timing.h"

#include <omp.h>

#include "heap.h"
#include "median.h"

enum { MIN_SAMPLES = 3, MAX_SAMPLES = 100000 };

/* Short calls are timed in batches that last this long, so that reading the clock costs nothing. */
static const double batch_seconds = 2e-4;
static const double warm_up_share = 0.2;

timing time_call(void (*call)(const void *context), const void *context, double seconds) {
  static double samples[MAX_SAMPLES];
  int64_t warm_ups = 0;
  double start = omp_get_wtime(), elapsed;
  do {
    call(context);
    warm_ups++;
    elapsed = omp_get_wtime() - start;
  } while (elapsed < warm_up_share * seconds);
  const int64_t batch = 1 + (int64_t)(batch_seconds * (double)warm_ups / elapsed);

  const int64_t allocations_before = heap_allocations();
  const double deadline = omp_get_wtime() + seconds;
  int count = 0;
  while (count < MIN_SAMPLES || (count < MAX_SAMPLES && omp_get_wtime() < deadline)) {
    start = omp_get_wtime();
    for (int64_t i = 0; i < batch; i++) call(context);
    samples[count++] = (omp_get_wtime() - start) / (double)batch;
  }
  const int64_t allocations = heap_allocations() - allocations_before;

  const double median = median_of(samples, count);
  return (timing){.median_ms = median * 1e3, .calls = count * batch, .allocations = allocations};
}
