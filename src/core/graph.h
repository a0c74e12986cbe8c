/* A graph that the program captures from its streams, and what that keeps alive on one device.
 *
 * The library does not see a replay, so the graph orders itself. It starts by waiting for all that
 * mci_precede_replays has been given, and its runs end at the fence `replayed`. */
#ifndef MATC_CORE_GRAPH_H
#define MATC_CORE_GRAPH_H

#include "core/cache.h"
#include "core/error.h"
#include "core/fence.h"

/* Refuses a run for a reason, which is a string literal. */
#define mci_fail_capture(reason) \
  mci_fail(MC_ERROR_UNAVAILABLE, "this cannot be captured into a CUDA graph: " reason)

typedef enum { MCI_RUN_SPACE, MCI_MATMUL_SPACE, MCI_SPACES } mci_space_kind;

typedef struct {
  char *memory;
  size_t bytes;
} mci_space;

/* One of the captured streams. Its runs follow each other, so they can share their workspace. */
typedef struct {
  uint64_t queue_id;
  mci_space spaces[MCI_SPACES];
} mci_lane;

/* The first member of an executor's own record, which sets the first three and zeroes the rest. */
struct mci_graph {
  mci_device *device;
  mci_fence *replayed;
  pthread_mutex_t lock; /* of the rest */
  MCI_ARRAY_TYPE(mci_lane) lanes;
  MCI_ARRAY_TYPE(mci_space) spaces; /* Earlier runs go on using one that has been outgrown. */
  MCI_ARRAY_TYPE(mci_resource *) resources;
};

/* These three take a queue that is being captured. The first comes before any work in it. */
mc_status mci_open_lane(const mci_queue *queue);
mc_status mci_graph_space(const mci_queue *queue, mci_space_kind kind, size_t bytes, char **memory);
/* Takes its own reference. */
mc_status mci_keep_in_graph(const mci_queue *queue, mci_resource *resource);

/* Makes later replays wait for work outside the graph. NULL is ignored. */
mc_status mci_precede_replays(mci_graph *graph, const mci_fence *fence);

/* Lets go of everything, once no replay is running or can start. */
void mci_empty_graph(mci_graph *graph);

#endif
