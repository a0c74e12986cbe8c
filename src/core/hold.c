/* Storage that captured graphs use. A replay can write it at any time without the library's
 * knowledge, so the side in the graphs is its home for as long as one of them exists. */
#include <stdlib.h>

#include "core/graph.h"
#include "core/storage_private.h"

typedef struct mci_hold {
  mci_resource resource;
  mci_storage *storage;
  mci_graph *graph;
  pthread_t thread; /* that last captured a use */
  bool writes;
  mci_work work; /* in the graph, to order the streams of one capture */
  struct mci_hold *next;
} hold;

static bool conflicts(const hold *held, bool writing) { return writing || held->writes; }

/* It would take effect at once, and so before captured work that the program put before it. */
mc_status mci_check_open_captures(const mci_storage *storage, mci_access access) {
  for (const hold *held = storage->holds; held; held = held->next) {
    mci_device *device = held->graph->device;
    if (conflicts(held, access != MCI_READ) && pthread_equal(held->thread, pthread_self()) &&
        device->operations->is_capturing(device, held->graph)) {
      return mci_fail_capture(
          "it uses a tensor on the host or in another stream, and the captured runs on that tensor "
          "have not happened yet. End the capture first");
    }
  }
  return MC_OK;
}

mc_status mci_await_replays(const mci_storage *storage, const mci_queue *queue, mci_access access) {
  for (const hold *held = storage->holds; held; held = held->next) {
    if (conflicts(held, access != MCI_READ)) MCI_TRY(mci_await_fence(queue, held->graph->replayed));
  }
  return MC_OK;
}

void mci_note_in_graphs(mci_storage *storage, const mci_queue *queue, bool wrote,
                        mci_fence *fence) {
  for (hold *held = storage->holds; held; held = held->next) {
    if (queue->graph == held->graph) {
      mci_note_work(&held->work, wrote, fence);
    } else if (!queue->graph && conflicts(held, wrote) &&
               mci_precede_replays(held->graph, fence) != MC_OK) {
      (void)mci_await_fence(&mci_host_queue, fence);
    }
  }
}

/* A run that has staged it still needs the home, and reviews it when it ends. */
void mci_review_home(mci_storage *storage) {
  if (!storage->holds && !storage->lent && !storage->users && !mci_has_fixed_home(storage)) {
    storage->home = NULL;
  }
}

static void destroy(mci_resource *resource) {
  hold *held = (hold *)resource;
  mci_storage *storage = held->storage;
  mci_lock_storage(storage);
  hold **link = &storage->holds;
  while (*link != held) link = &(*link)->next;
  *link = held->next;
  mci_review_home(storage);
  mci_unlock_storage(storage);
  mci_release_storage(storage);
  mci_free_work(&held->work);
  free(held);
}

static mc_status find_hold(mci_storage *storage, const mci_queue *queue, hold **found) {
  for (*found = storage->holds; *found; *found = (*found)->next) {
    if ((*found)->graph == queue->graph) return MC_OK;
  }
  hold *held = malloc(sizeof *held);
  if (!held) return mci_out_of_memory();
  *held = (hold){{0, destroy}, storage, queue->graph, .next = storage->holds};
  if (mci_keep_in_graph(queue, &held->resource) != MC_OK) {
    free(held);
    return MC_ERROR_MEMORY;
  }
  mci_retain_storage(storage);
  storage->holds = *found = held;
  if (!storage->home) {
    mci_note_write(storage, queue->device);
    storage->home = mci_current_side(storage);
  }
  return MC_OK;
}

static mc_status add_use(hold *held, const mci_queue *queue, bool writing) {
  mci_storage *storage = held->storage;
  held->thread = pthread_self();
  held->writes |= writing;
  MCI_TRY(mci_precede_replays(held->graph, storage->work.written));
  for (size_t i = 0; writing && i < storage->work.reads.count; i++) {
    MCI_TRY(mci_precede_replays(held->graph, storage->work.reads.items[i]));
  }
  return mci_await_work(&held->work, queue, writing);
}

mc_status mci_hold_storage(mci_storage *storage, const mci_queue *queue, mci_access access) {
  MCI_TRY(mci_open_lane(queue));
  mci_lock_storage(storage);
  hold *held;
  mc_status status = find_hold(storage, queue, &held);
  if (status == MC_OK) status = add_use(held, queue, access != MCI_READ);
  mci_unlock_storage(storage);
  return status;
}
