/* Lending a side of storage to the program. */
#include "core/graph.h"
#include "core/storage_private.h"

static mc_status refuse(const mci_storage *storage, const mci_queue *queue) {
  const char *where = !storage->home->device ? "the host"
                      : queue->device        ? "another device"
                                             : "a device";
  if (storage->wrapped) return mci_fail(MC_ERROR_VALUE, "the tensor wraps memory on %s", where);
  if (storage->lent) {
    return mci_fail(MC_ERROR_VALUE, "the tensor is lent out on %s: call mc_data_done first", where);
  }
  return mci_fail(MC_ERROR_VALUE,
                  "a CUDA graph keeps the tensor on %s: use mc_read and mc_write, or destroy the "
                  "graph first",
                  where);
}

static mc_status lend(mci_storage *storage, const mci_queue *queue, char **data) {
  mci_location location;
  MCI_TRY(mci_ready_storage(storage, queue, MCI_WRITE, &location));
  if (location.staged) return refuse(storage, queue);
  mci_note_write(storage, queue->device);
  if (!mci_has_fixed_home(storage)) {
    storage->home = mci_current_side(storage);
    storage->lent = true;
  }
  if (queue->device) storage->borrower = queue->device;
  *data = location.data;
  return MC_OK;
}

mc_status mci_lend(mci_storage *storage, const mci_queue *queue, char **data) {
  mci_do_chores();
  mci_lock_storage(storage);
  mci_wait_for_devices(storage);
  char *lent = NULL;
  mc_status status = lend(storage, queue, &lent);
  mci_unlock_storage(storage);
  /* The address is for work that the program is about to capture. */
  if (status == MC_OK && queue->graph) status = mci_hold_storage(storage, queue, MCI_WRITE);
  if (status == MC_OK) *data = lent;
  return status;
}

static mc_status end_loan(mci_storage *storage) {
  mc_status status = MC_OK;
  /* The program may have work on it in any stream. */
  if (storage->borrower && !storage->wrapped) {
    status = storage->borrower->operations->finish_all(storage->borrower);
    if (status != MC_OK && mci_is_capturing(storage->borrower)) return status;
  }
  storage->borrower = NULL;
  if (storage->lent) {
    storage->last_writer = storage->home->device;
    storage->lent = false;
    if (!storage->holds) storage->home = NULL;
  }
  return status;
}

mc_status mci_end_loan(mci_storage *storage) {
  mci_lock_storage(storage);
  const mc_status status = end_loan(storage);
  mci_unlock_storage(storage);
  return status;
}
