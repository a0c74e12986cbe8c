/* Streams that are being captured, and their graphs. core/graph.h has the other half. */
#ifndef MATC_EXEC_CUDA_CAPTURE_H
#define MATC_EXEC_CUDA_CAPTURE_H

#include "exec/cuda/context.h"

/* These two need the context current. The first gives the queue its graph and its number. */
mc_status mci_cuda_join_capture(mci_queue *queue);
/* Puts the graph's fence after all that has been captured in the queue. */
mc_status mci_cuda_extend_replay(const mci_queue *queue);

/* mci_device_operations says what these do. */
bool mci_cuda_is_capturing(mci_device *device, const mci_graph *graph);
mc_status mci_cuda_add_predecessor(mci_graph *graph, void *event);
mc_status mci_cuda_await_predecessors(const mci_queue *queue);

#endif
