#include "core/device.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/counters.h"
#include "core/error.h"
#include "core/faults.h"
#include "core/shape.h"

const mci_queue mci_host_queue = {0};

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, LARGE = 2 * HUGE_PAGE };

/* Large blocks start at different distances from a huge page's edge. Otherwise the elements that a
 * kernel handles together would all compete for one set of each cache. */
enum { STAGGER = 69 * 256, STAGGERS = 16 };

static size_t whole_pages(size_t bytes) {
  return mci_round_up(bytes, (size_t)sysconf(_SC_PAGESIZE));
}

/* Large blocks come straight from the kernel: already zero, and in huge pages where it can. */
static char *map_large(size_t bytes) {
  static atomic_size_t blocks;
  const size_t lead = blocks++ % STAGGERS * STAGGER, length = whole_pages(lead + bytes);
  char *mapped =
      mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return NULL;
  const size_t before = mci_round_up((uintptr_t)mapped, HUGE_PAGE) - (uintptr_t)mapped;
  if (before) munmap(mapped, before);
  munmap(mapped + before + length, HUGE_PAGE - before);
  madvise(mapped + before, length, MADV_HUGEPAGE);
  return mapped + before + lead;
}

static void unmap_large(char *memory, size_t bytes) {
  const size_t lead = (uintptr_t)memory % HUGE_PAGE;
  munmap(memory - lead, whole_pages(lead + bytes));
}

mc_status mci_allocate(const mci_queue *queue, size_t bytes, bool zeroed, char **memory) {
  if (bytes == 0) bytes = 1;
  if (!queue->device) {
    *memory = bytes >= LARGE ? map_large(bytes)
                             : aligned_alloc(CACHE_LINE, mci_round_up(bytes, CACHE_LINE));
    if (!*memory) return mci_fail(MC_ERROR_MEMORY, "out of host memory for %zu bytes", bytes);
    if (zeroed && bytes < LARGE) memset(*memory, 0, bytes);
    return MC_OK;
  }
  const mci_device_operations *operations = queue->device->operations;
  void *allocated;
  MCI_TRY(operations->allocate(queue, bytes, &allocated));
  const mc_status status = zeroed ? operations->zero(queue, allocated, bytes) : MC_OK;
  if (status != MC_OK) operations->release(queue, allocated);
  *memory = status == MC_OK ? allocated : NULL;
  return status;
}

mc_status mci_zero(const mci_queue *queue, void *memory, size_t bytes) {
  if (bytes == 0) return MC_OK;
  if (queue->device) return queue->device->operations->zero(queue, memory, bytes);
  memset(memory, 0, bytes);
  return MC_OK;
}

void mci_deallocate(const mci_queue *queue, char *memory, size_t bytes) {
  if (!memory) return;
  if (queue->device) {
    queue->device->operations->release(queue, memory);
  } else if (bytes >= LARGE) {
    unmap_large(memory, bytes);
  } else {
    free(memory);
  }
}

static mc_status download(const mci_queue *queue, void *to, const void *from, size_t bytes) {
  const mci_point end = mci_end_of_queue(queue);
  MCI_TRY(queue->device->operations->download(queue, to, from, bytes));
  mci_note_wait(&mci_host_queue, end);
  return MC_OK;
}

mc_status mci_copy(const mci_queue *to_queue, void *to, const mci_queue *from_queue,
                   const void *from, size_t bytes) {
  if (bytes == 0) return MC_OK;
  if (!to_queue->device && !from_queue->device) {
    memmove(to, from, bytes);
    return MC_OK;
  }
  mci_count_up(MCI_BYTES_TRANSFERRED, bytes);
  if (!from_queue->device) return to_queue->device->operations->upload(to_queue, to, from, bytes);

  if (!to_queue->device) return download(from_queue, to, from, bytes);

  char *between;
  MCI_TRY(mci_allocate(&mci_host_queue, bytes, false, &between));
  mc_status status = download(from_queue, between, from, bytes);
  if (status == MC_OK) status = mci_copy(to_queue, to, &mci_host_queue, between, bytes);
  if (status == MC_OK) status = mci_finish(to_queue);
  mci_deallocate(&mci_host_queue, between, bytes);
  return status;
}

mc_status mci_finish(const mci_queue *queue) {
  if (!queue->device) return MC_OK;
  const mci_point end = mci_end_of_queue(queue);
  MCI_TRY(queue->device->operations->finish(queue));
  mci_note_wait(&mci_host_queue, end);
  return MC_OK;
}
