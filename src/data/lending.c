/* Lending a tensor's memory to the program. */
#include <matc/run.h>
#include <matc/tensors.h>

#include "exec/run.h"
#include "expr/arena.h"
#include "expr/handle.h"

static void *lend(const char *function, mc_exec exec, mc_tensor t) {
  const mci_consumer call = mci_begin(function);
  const mci_node *tensor = mci_strided(mci_value(t));
  if (tensor && mci_ends_with_call(tensor->tensor.storage)) {
    tensor = mci_fail_null(
        MC_ERROR_HANDLE,
        "the tensor would be freed as this call returns: name the result of mc_temp first");
  }
  mci_executor executor;
  char *data = NULL;
  mc_status status = tensor ? mci_open_executor(exec, &executor) : mci_pending_status();
  if (tensor && status == MC_OK) status = mci_lend(tensor->tensor.storage, &executor.queue, &data);
  if (data) data += tensor->tensor.byte_offset;
  mci_end(call, status);
  return data;
}

void *(mc_data)(mc_tensor t) { return lend("mc_data", mc_host(), t); }

void *(mc_device_data)(mc_exec exec, mc_tensor t) { return lend("mc_device_data", exec, t); }

mc_status(mc_data_done)(mc_tensor t) {
  const mci_consumer call = mci_begin("mc_data_done");
  const mci_node *tensor = mci_strided(mci_value(t));
  return mci_end(call, tensor ? mci_end_loan(tensor->tensor.storage) : mci_pending_status());
}
