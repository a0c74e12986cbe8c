/* A run in a stream that is being captured into a graph. */
#include "core/graph.h"
#include "exec/procedure.h"
#include "exec/run.h"

__attribute__((cold)) mc_status mci_capture_run(mci_runner *runner, const mci_plan *plan) {
  const mci_queue *queue = &runner->executor.queue;
  if (runner->draws.count) {
    return mci_fail_capture(
        "unseeded random numbers would repeat in every replay. Give them MC_SEED, or draw them "
        "into a tensor outside the graph");
  }
  for (int i = 0; i < plan->schedule.tasks.count; i++) {
    const mci_task *task = &plan->schedule.tasks.items[i];
    if (task->kind != MCI_PROCEDURE_TASK) continue;
    const mci_procedure *procedure = runner->executor.backend->procedures[task->procedure->id];
    if (procedure->check_capture) MCI_TRY(procedure->check_capture(task->procedure));
  }
  MCI_TRY(mci_keep_in_graph(queue, (mci_resource *)&plan->resource));
  for (size_t i = 0; i < runner->program.leaves.count; i++) {
    const mci_leaf *leaf = &runner->program.leaves.items[i];
    if (leaf->node->count) {
      MCI_TRY(mci_hold_storage(leaf->node->tensor.storage, queue, leaf->access));
    }
  }
  return MC_OK;
}
