/* Finding the leaves' memory on the executor, and telling their storage what was done to it. */
#include "exec/run.h"

/* An empty tensor is never read or written, and has no memory to find. */
static bool has_memory(const mci_leaf *leaf) { return leaf->node->count > 0; }

static mci_access access_to_storage(const mci_leaf *leaf) {
  const mci_node *node = leaf->node;
  const bool all =
      (size_t)(node->count * mci_dtype_bytes(node->dtype)) == node->tensor.storage->bytes;
  return leaf->access == MCI_REPLACE && !all ? MCI_WRITE : leaf->access;
}

/* Stops at the first storage that is busy. */
static mc_status acquire_leaves(mci_runner *runner, mci_storage **busy, bool *staging) {
  for (size_t i = 0; i < runner->program.leaves.count; i++) {
    mci_leaf *leaf = &runner->program.leaves.items[i];
    mci_location *location = &runner->locations.items[i];
    char *data = has_memory(leaf) && !runner->executor.queue.device
                     ? mci_enter_gate(leaf->node->tensor.storage, leaf->access)
                     : NULL;
    *location = (mci_location){.data = data, .gated = data != NULL};
    if (data) {
      leaf->address = data + leaf->node->tensor.byte_offset;
    } else if (has_memory(leaf)) {
      MCI_TRY(mci_acquire(leaf->node->tensor.storage, &runner->executor.queue,
                          access_to_storage(leaf), location));
      if (location->busy) {
        *busy = leaf->node->tensor.storage;
        return MC_OK;
      }
      leaf->address = location->data + leaf->node->tensor.byte_offset;
    }
    runner->locations.count++;
    *staging |= location->staged;
  }
  return MC_OK;
}

mc_status mci_bind(mci_runner *runner) {
  runner->locations.count = runner->staged.count = 0;
  if (!MCI_RESERVE(runner->locations.items, runner->locations.capacity,
                   runner->program.leaves.count))
    return MC_ERROR_MEMORY;
  for (;;) {
    mci_storage *busy = NULL;
    bool staging = false;
    MCI_TRY(acquire_leaves(runner, &busy, &staging));
    if (!busy) return staging ? mci_stage_in(runner) : MC_OK;
    (void)mci_unbind(runner, false, MC_OK);
    mci_wait_until_idle(busy);
  }
}

mc_status mci_unbind(mci_runner *runner, bool launched, mc_status status) {
  const mci_queue *queue = &runner->executor.queue;
  if (runner->staged.count) {
    if (status == MC_OK) status = mci_stage_out(runner);
    mci_free_staged(runner);
  }
  mci_fence *fence = NULL;
  if (launched && queue->device) {
    const mc_status recorded = mci_record_fence(queue, &fence);
    if (status == MC_OK) status = recorded;
  }
  for (size_t i = 0; i < runner->locations.count; i++) {
    const mci_leaf *leaf = &runner->program.leaves.items[i];
    const mci_location *location = &runner->locations.items[i];
    if (location->gated) {
      mci_leave_gate(leaf->node->tensor.storage, leaf->access);
    } else if (has_memory(leaf)) {
      mci_relinquish(leaf->node->tensor.storage, queue, launched && leaf->access != MCI_READ,
                     location->staged ? NULL : fence);
    }
  }
  runner->locations.count = 0;
  if (fence) mci_release_fence(fence);
  return status;
}

void mci_bind_in_theory(mci_runner *runner) {
  for (size_t i = 0; i < runner->program.leaves.count; i++) {
    mci_leaf *leaf = &runner->program.leaves.items[i];
    mci_storage *storage = leaf->node->tensor.storage;
    const char *home = mci_home_address(storage);
    leaf->space = home ? NULL : storage;
    leaf->address = (char *)((uintptr_t)home + (uintptr_t)leaf->node->tensor.byte_offset);
  }
}
