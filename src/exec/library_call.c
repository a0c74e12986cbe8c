#include "exec/library_call.h"

static mci_cache fft_plans = MCI_CACHE(256, 1 << 20);

static mc_status load_fft(const mci_executor *executor, const mci_fft *fft, mci_resource **loaded) {
  const struct {
    mci_device *device;
    mci_fft fft;
  } key = {executor->queue.device, *fft};
  *loaded = mci_cache_find(&fft_plans, &key, sizeof key);
  if (*loaded) return MC_OK;
  mci_fft_plan *plan;
  MCI_TRY(executor->backend->plan_fft(key.device, fft, &plan));
  *loaded = &plan->resource;
  mci_cache_add(&fft_plans, &key, sizeof key, *loaded);
  return MC_OK;
}

mc_status mci_load_library_call(const mci_executor *executor, const mci_task *task,
                                mci_resource **loaded, size_t *scratch_bytes) {
  if (task->kind == MCI_MATMUL_TASK) return executor->backend->load_matmul(executor->queue.device);
  MCI_TRY(load_fft(executor, &task->fft, loaded));
  *scratch_bytes = ((mci_fft_plan *)*loaded)->scratch_bytes;
  return MC_OK;
}

mc_status mci_call_library(const mci_executor *executor, const mci_task *task, mci_resource *loaded,
                           const mci_bindings *bindings, void *scratch) {
  void *operands[MCI_MATRICES] = {0};
  for (int i = 0; i < (task->kind == MCI_FFT_TASK ? 2 : MCI_MATRICES); i++) {
    const mci_address *address = &task->operands[i];
    operands[i] = mci_address_in(bindings, address->buffer,
                                 address->offset + address->block_step * bindings->block);
  }
  const mci_backend *backend = executor->backend;
  if (task->kind == MCI_MATMUL_TASK) return backend->matmul(executor, &task->matmul, operands);
  return backend->fft(executor, (mci_fft_plan *)loaded, operands[0], operands[1], scratch);
}
