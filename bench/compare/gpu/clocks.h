/* The median time of a call that enqueues work on the stream, in ms. Each warms the call up, and
 * then repeats it for about `seconds`. clocks.py measures the peers by the same rule. */
#ifndef BENCH_GPU_CLOCKS_H
#define BENCH_GPU_CLOCKS_H

typedef void enqueue_function(void *context);

/* What the work costs the GPU, between two events. */
double device_ms(enqueue_function *call, void *context, double seconds);

/* What enqueuing it costs the CPU. */
double enqueue_ms(enqueue_function *call, void *context, double seconds);

#endif
