#include "exec/library_call.h"

#include <stdio.h>

#include "exec/procedure.h"
#include "exec/run.h"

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

static mc_status load_scaling_kernel(const mci_executor *executor, const mci_matmul *matmul,
                                     mci_resource **loaded) {
  char text[128];
  snprintf(
      text, sizeof text,
      "#define INPUT %s_element\n#define OUTPUT %s_element\n#include \"kernels/cuda/scaling.h\"\n",
      mc_dtype_name(matmul->input_dtype), mc_dtype_name(matmul->dtype));
  return mci_load_kernel(executor, text, loaded);
}

/* Which factors need the kernel is known only at a launch, which may not compile. */
static mc_status load_matmul(const mci_executor *executor, const mci_matmul *matmul,
                             mci_resource **loaded) {
  MCI_TRY(executor->backend->load_matmul(executor->queue.device));
  return matmul->factors && executor->queue.device ? load_scaling_kernel(executor, matmul, loaded)
                                                   : MC_OK;
}

mc_status mci_load_library_call(const mci_executor *executor, const mci_task *task,
                                mci_resource **loaded, size_t *scratch_bytes) {
  if (task->kind == MCI_PROCEDURE_TASK) {
    const mci_procedure *procedure = executor->backend->procedures[task->procedure->id];
    return procedure->load ? procedure->load(executor, task->procedure, loaded, scratch_bytes)
                           : MC_OK;
  }
  if (task->kind == MCI_MATMUL_TASK) return load_matmul(executor, &task->matmul, loaded);
  MCI_TRY(load_fft(executor, &task->fft, loaded));
  *scratch_bytes = ((mci_fft_plan *)*loaded)->scratch_bytes;
  return MC_OK;
}

static char *operand_of(const mci_task *task, int which, const mci_bindings *bindings) {
  const mci_address *address = &task->operands[which];
  return mci_address_in(bindings, address->buffer,
                        address->offset + address->block_step * bindings->block);
}

static mc_status run_procedure(const mci_executor *executor, const mci_procedure_call *call,
                               mci_resource *loaded, const mci_bindings *bindings, void *scratch) {
  mci_procedure_memory memory = {.scratch = scratch};
  for (int i = 0; i < call->operand_count; i++) {
    const mci_procedure_array *input = &call->inputs[i];
    memory.inputs[i] = i < call->input_count
                           ? (const void *)mci_address_in(bindings, input->buffer, input->offset)
                           : bindings->program->words.items + input->buffer;
  }
  for (int i = 0; i < call->output_count; i++)
    memory.outputs[i] = mci_address_in(bindings, call->outputs[i].buffer, 0);
  return executor->backend->procedures[call->id]->run(executor, call, loaded, &memory);
}

mc_status mci_call_library(const mci_executor *executor, const mci_task *task, mci_resource *loaded,
                           const mci_bindings *bindings, void *scratch) {
  const mci_backend *backend = executor->backend;
  if (task->kind == MCI_PROCEDURE_TASK)
    return run_procedure(executor, task->procedure, loaded, bindings, scratch);
  if (task->kind == MCI_FFT_TASK) {
    return backend->fft(executor, (mci_fft_plan *)loaded, operand_of(task, 0, bindings),
                        operand_of(task, 1, bindings), scratch);
  }
  const mci_matmul *matmul = &task->matmul;
  mci_matmul_arguments arguments = {
      .factors =
          mci_evaluate_factors(matmul->factors, matmul->has_addend, bindings->program->words.items),
      .scaling_kernel = loaded};
  /* Without an addend its strides are 0, so the product is a safe stand-in. */
  for (int i = 0; i < MCI_MATRICES; i++)
    arguments.matrices[i] =
        operand_of(task, i == MCI_ADDEND && !matmul->has_addend ? MCI_PRODUCT : i, bindings);
  return backend->matmul(executor, matmul, &arguments);
}
