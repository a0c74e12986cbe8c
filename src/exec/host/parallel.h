/* The one way in which the host executor uses threads. */
#ifndef MATC_EXEC_HOST_PARALLEL_H
#define MATC_EXEC_HOST_PARALLEL_H

#include <stddef.h>
#include <stdint.h>

typedef void mci_range_task(const void *context, int64_t begin, int64_t end);

/* Covers units 0 up to `units` with contiguous ranges, at most one for each thread, and waits for
 * them. Where there are several, each has at least `grain` units. Inside an OpenMP region and in a
 * forked child, the calling thread does all the work. */
void mci_parallel_for(int threads, int64_t units, int64_t grain, mci_range_task *task,
                      const void *context);

/* The same, but a long loop is cut into more ranges, which threads take as they become free. A core
 * that is slower, or shared, then holds up the others less. */
void mci_balanced_for(int threads, int64_t units, int64_t grain, mci_range_task *task,
                      const void *context);

typedef void mci_scratch_task(const void *context, int64_t begin, int64_t end, char *scratch);

/* As mci_parallel_for with a grain of 1, where each range has the next `bytes_each` of the scratch.
 */
void mci_parallel_for_with_scratch(int threads, int64_t units, mci_scratch_task *task,
                                   const void *context, char *scratch, size_t bytes_each);

#endif
