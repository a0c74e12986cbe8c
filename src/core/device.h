/* Memory and ordering, on the host and on devices. The CUDA executor implements the device half;
 * the rest of the library knows a device only through this interface. */
#ifndef MATC_CORE_DEVICE_H
#define MATC_CORE_DEVICE_H

#include <matc/types.h>
#include <pthread.h>
#include <stdatomic.h>

#include "core/array.h"

typedef struct mci_device mci_device;
typedef struct mci_fence mci_fence; /* core/fence.h */
typedef struct mci_graph mci_graph; /* core/graph.h */

/* The latest fence of each of some queues. */
typedef MCI_ARRAY_TYPE(mci_fence *) mci_fences;

/* What the current public call has learnt of a queue's context, so that it need not ask again. */
typedef enum { MCI_CONTEXT_UNKNOWN, MCI_CONTEXT_ALIVE, MCI_CONTEXT_CURRENT } mci_context_state;

/* Where work is done in order: a stream, or with no device the calling thread. A caller's stream
 * may be used only until the public call that was given it returns. */
typedef struct {
  mci_device *device;
  void *stream;
  uint64_t id;      /* Unlike a stream's handle, this is never reused. */
  mci_graph *graph; /* that the stream is being captured into, or NULL */
  mci_context_state context;
} mci_queue;

typedef enum { MCI_PLAIN_MEMORY, MCI_PINNED_MEMORY, MCI_MANAGED_MEMORY } mci_memory_kind;

/* Any thread may call these, and finds its current context as it left it. Sizes are never zero.
 * A queue that is being captured can only record and await; none of these spoils a capture. */
typedef struct {
  /* In the queue's order. Memory is aligned to 256 bytes. */
  mc_status (*allocate)(const mci_queue *, size_t bytes, void **memory);
  void (*release)(const mci_queue *, void *memory);
  mc_status (*zero)(const mci_queue *, void *memory, size_t bytes);
  /* The source must stay as it is until the queue has passed this point. */
  mc_status (*upload)(const mci_queue *, void *to, const void *from, size_t bytes);
  /* Returns when the bytes have arrived. */
  mc_status (*download)(const mci_queue *, void *to, const void *from, size_t bytes);

  /* Pinned or managed memory, which the host can address. No work uses what is released. */
  mc_status (*allocate_shared)(mci_device *, mci_memory_kind, size_t bytes, void **memory);
  void (*release_shared)(mci_device *, mci_memory_kind, void *memory);

  mc_status (*record)(const mci_queue *, void **event);
  /* Makes later work in the queue wait for an event of any device. The host does not wait. */
  mc_status (*await)(const mci_queue *, void *event);
  mc_status (*wait)(mci_device *, void *event);
  bool (*has_passed)(mci_device *, void *event);
  /* The event may still be pending. */
  void (*discard)(mci_device *, void *event);

  mc_status (*finish)(const mci_queue *);
  /* Waits for every stream, the program's own too. It refuses during a capture that it knows of,
   * and is the one exception: it spoils any other. */
  mc_status (*finish_all)(mci_device *);

  /* Whether the graph's capture is still going on, or with NULL whether any is known to be. */
  bool (*is_capturing)(mci_device *, const mci_graph *);
  /* Adds an event of any device to what later replays wait for. */
  mc_status (*add_predecessor)(mci_graph *, void *event);
  /* Captures that wait. */
  mc_status (*await_predecessors)(const mci_queue *);
} mci_device_operations;

/* The first member of an executor's own record. A device lasts as long as the process. */
struct mci_device {
  const mci_device_operations *operations;
  mci_queue own; /* for calls that are given no stream; it does not wait for the default stream */
  pthread_mutex_t lock;
  mci_fences latest; /* of all the library's work */
  pthread_mutex_t spare_lock;
  mci_fence *spare_fences;
  struct mci_fault_record *fault_records, *spare_fault_records; /* core/faults.h */
};

extern const mci_queue mci_host_queue;

static inline const mci_queue *mci_own_queue(mci_device *device) {
  return device ? &device->own : &mci_host_queue;
}

/* Memory where the queue runs. Zeroing is in the queue's order. */
mc_status mci_allocate(const mci_queue *queue, size_t bytes, bool zeroed, char **memory);
mc_status mci_zero(const mci_queue *queue, void *memory, size_t bytes);
void mci_deallocate(const mci_queue *queue, char *memory, size_t bytes);

/* Copies between any two places, in both queues' order. Only a copy from the host to a device may
 * be unfinished on return. */
mc_status mci_copy(const mci_queue *to_queue, void *to, const mci_queue *from_queue,
                   const void *from, size_t bytes);

mc_status mci_finish(const mci_queue *queue);

static inline bool mci_is_capturing(mci_device *device) {
  return device && device->operations->is_capturing(device, NULL);
}

#endif
