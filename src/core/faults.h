/* Faults that depend on the data, in work that a device has yet to finish.
 *
 * Such a run gets a record in pinned memory, which its kernels write and the host reads without a
 * copy. A record remembers which queues have come to follow its run. When the host has waited for
 * one of them, a fault in the record becomes due, and the call that waited reports it as it ends.
 */
#ifndef MATC_CORE_FAULTS_H
#define MATC_CORE_FAULTS_H

#include "core/cache.h"
#include "core/device.h"

enum { MCI_FAULT_WORDS = 32 };

/* Where a record's words come from. `explain` writes the cause of a word that is not zero. */
typedef struct {
  mci_resource *plan;
  mc_status (*explain)(const mci_resource *plan, int word, int64_t value, char *text, size_t bytes);
  const char *site;
} mci_fault_source;

typedef struct mci_fault_record mci_fault_record;

/* Allocates the device's records, if it has none yet. */
mc_status mci_prepare_fault_records(mci_device *device);

/* Gives a record of zeros. If all are in flight, it waits for some. */
mc_status mci_open_fault_record(const mci_queue *queue, mci_fault_source source,
                                mci_fault_record **opened, int64_t **words);
/* The run has been enqueued. */
void mci_watch_fault_record(mci_fault_record *record, const mci_queue *queue);

/* A point in a queue: all that was enqueued there when mci_next_serial gave `serial`. */
typedef struct {
  const mci_device *device;
  uint64_t queue_id, serial;
} mci_point;

uint64_t mci_next_serial(void);

static inline mci_point mci_end_of_queue(const mci_queue *queue) {
  return (mci_point){queue->device, queue->id, mci_next_serial()};
}

/* A queue now waits for a point; with no device, the host has waited for it. */
void mci_note_wait(const mci_queue *queue, mci_point point);

/* Makes the first fault in a finished run's words due, and clears them. */
void mci_collect_faults(mci_fault_source source, int64_t *words);

/* How many threads have a fault to report. */
extern atomic_int mci_faults_due;
mc_status mci_take_due_fault(void);

/* The status, or in place of MC_OK a fault that this thread has waited for. */
static inline mc_status mci_or_due_fault(mc_status status) {
  const bool any = atomic_load_explicit(&mci_faults_due, memory_order_relaxed);
  return __builtin_expect(any, 0) && status == MC_OK ? mci_take_due_fault() : status;
}

#endif
