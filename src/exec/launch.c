/* Binds a plan's arguments and launches its tasks. */
#include <stdio.h>

#include "core/counters.h"
#include "core/graph.h"
#include "exec/host/parallel.h"
#include "exec/interpreter.h"
#include "exec/library_call.h"
#include "exec/run.h"
#include "expr/arena.h"
#include "generators/random.h"

/* A thread keeps a host workspace up to this size, because fresh pages are slow to touch. */
static const size_t kept_workspace = (size_t)256 << 20;

static mc_status take_workspace(mci_runner *runner, size_t bytes, char **workspace) {
  const mci_queue *queue = &runner->executor.queue;
  *workspace = NULL;
  if (bytes == 0) return MC_OK;
  if (queue->graph) return mci_graph_space(queue, MCI_RUN_SPACE, bytes, workspace);
  if (queue->device || bytes > kept_workspace) return mci_allocate(queue, bytes, false, workspace);
  if (bytes > runner->workspace_bytes) {
    mci_deallocate(queue, runner->workspace, runner->workspace_bytes);
    runner->workspace = NULL;
    runner->workspace_bytes = 0;
    MCI_TRY(mci_allocate(queue, bytes, false, &runner->workspace));
    runner->workspace_bytes = bytes;
  }
  *workspace = runner->workspace;
  return MC_OK;
}

/* One thread's view of a run. */
typedef struct {
  const mci_plan *plan;
  mci_executor executor;
  mci_bindings bindings;
  uint64_t *arguments;
  void *scratch;
} launcher;

static mc_status launch_kernel(const launcher *run, const mci_task *task, mci_resource *kernel) {
  if (!kernel) {
    mci_interpret(&task->kernel, &run->bindings, run->scratch);
    return MC_OK;
  }
  for (int i = 0; i < task->source.arguments.count; i++) {
    const mci_argument *argument = &task->source.arguments.items[i];
    const int64_t value = argument->value + argument->block_step * run->bindings.block;
    run->arguments[i] = argument->kind == MCI_CONSTANT_ARGUMENT ? (uint64_t)value
                        : argument->kind == MCI_WORD_ARGUMENT
                            ? run->bindings.program->words.items[value]
                            : (uintptr_t)mci_address_in(&run->bindings, argument->buffer, value);
  }
  return run->executor.backend->launch(&run->executor, kernel, &task->source.launch, run->arguments,
                                       (size_t)task->source.arguments.count);
}

static mc_status launch_task(const launcher *run, int number) {
  const mci_task *task = &run->plan->schedule.tasks.items[number];
  mci_resource *loaded = run->plan->loaded[number];
  if (task->kind == MCI_KERNEL_TASK) return launch_kernel(run, task, loaded);
  return mci_call_library(&run->executor, task, loaded, &run->bindings, run->scratch);
}

static size_t aligned(size_t bytes) { return mci_round_up(bytes, MCI_WORKSPACE_ALIGNMENT); }

/* In a chain each thread has a block's temporaries, then the scratch, then the arguments. */
static size_t share_bytes(const mci_plan *plan) {
  return aligned(plan->schedule.block_bytes) + aligned(plan->scratch_bytes) +
         aligned(plan->argument_count * sizeof(uint64_t));
}

typedef struct {
  const launcher *run;
  int first, end; /* tasks */
  int64_t blocks;
  _Atomic int64_t *next_block; /* Threads take them as they go, so a slowed core takes fewer. */
} chain;

/* Chains are only on the host, where a launch cannot fail. */
static void run_shares(const void *context, int64_t begin, int64_t end) {
  (void)end;
  const chain *links = context;
  launcher own = *links->run;
  own.executor.threads = 1;
  own.bindings.block_space = (char *)own.scratch + (size_t)begin * share_bytes(own.plan);
  own.scratch = own.bindings.block_space + aligned(own.plan->schedule.block_bytes);
  own.arguments = (uint64_t *)((char *)own.scratch + aligned(own.plan->scratch_bytes));
  while ((own.bindings.block = (*links->next_block)++) < links->blocks) {
    for (int number = links->first; number < links->end; number++) (void)launch_task(&own, number);
  }
}

static mc_status launch_tasks(const launcher *run, int shares) {
  const mci_schedule *schedule = &run->plan->schedule;
  for (int first = 0, end = 1; first < schedule->tasks.count; first = end++) {
    const mci_task *task = &schedule->tasks.items[first];
    if (!task->chain) {
      MCI_TRY(launch_task(run, first));
      continue;
    }
    while (end < schedule->tasks.count && schedule->tasks.items[end].chain == task->chain) end++;
    _Atomic int64_t next_block = 0;
    mci_parallel_for(run->executor.threads, shares, 1, run_shares,
                     &(chain){run, first, end, task->blocks, &next_block});
  }
  return MC_OK;
}

/* A profiler sees each task as a range, with the number that mc_explain gives it. */
__attribute__((cold, noinline)) static mc_status launch_in_ranges(const launcher *run) {
  const mci_schedule *schedule = &run->plan->schedule;
  const char *site = mci_current_site();
  mc_status status = MC_OK;
  for (int number = 0; status == MC_OK && number < schedule->tasks.count; number++) {
    char name[512];
    snprintf(name, sizeof name, "%s%sstage %d: %s", site ? site : "", site ? ": " : "", number + 1,
             schedule->tasks.items[number].summary);
    run->executor.backend->begin_range(name);
    status = launch_task(run, number);
    run->executor.backend->end_range();
  }
  return status;
}

static void count_run(const mci_plan *plan, int shares) {
  const uint64_t amounts[] = {
      [MCI_KERNELS] = plan->kernels,
      [MCI_INTERPRETED] = plan->interpreted,
      [MCI_LIBRARY_CALLS] = (uint64_t)plan->schedule.tasks.count - plan->kernels,
      [MCI_TEMPORARY_BYTES] =
          plan->schedule.workspace_bytes + (size_t)shares * plan->schedule.block_bytes};
  for (size_t counter = 0; counter < MCI_LENGTH(amounts); counter++) {
    if (amounts[counter]) mci_count_up((mci_counter)counter, amounts[counter]);
  }
}

mc_status mci_launch_plan(mci_runner *runner, const mci_plan *plan, bool *launched) {
  if (!MCI_RESERVE(runner->arguments.items, runner->arguments.capacity, plan->argument_count))
    return MC_ERROR_MEMORY;
  launcher run = {plan,
                  runner->executor,
                  {.program = &runner->program, .schedule = &plan->schedule},
                  .arguments = runner->arguments.items};
  const int shares = (int)mci_min(plan->blocks, run.executor.threads);
  const size_t scratch_bytes = shares ? (size_t)shares * share_bytes(plan) : plan->scratch_bytes;
  const size_t bytes = scratch_bytes ? aligned(plan->schedule.workspace_bytes) + scratch_bytes
                                     : plan->schedule.workspace_bytes;
  MCI_TRY(take_workspace(runner, bytes, &run.bindings.workspace));
  if (scratch_bytes) run.scratch = run.bindings.workspace + (bytes - scratch_bytes);
  for (size_t i = 0; i < runner->draws.count; i++) {
    const mci_late_words *draw = &runner->draws.items[i];
    mci_take_from_stream(draw->node, runner->program.words.items + draw->first_word);
  }
  count_run(plan, shares);
  *launched = true;
  const mci_backend *backend = run.executor.backend;
  const bool profiled = backend->is_profiled && backend->is_profiled();
  const mc_status status = profiled ? launch_in_ranges(&run) : launch_tasks(&run, shares);
  if (run.bindings.workspace != runner->workspace && !run.executor.queue.graph)
    mci_deallocate(&run.executor.queue, run.bindings.workspace, bytes);
  return status;
}
