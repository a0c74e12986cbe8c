/* Binds a plan's arguments and launches its tasks. */
#include <inttypes.h>
#include <stdio.h>

#include "core/counters.h"

#include "exec/host/parallel.h"
#include "exec/interpreter.h"
#include "exec/library_call.h"
#include "exec/run.h"
#include "expr/arena.h"
#include "generators/random.h"

/* One thread's view of a run. */
typedef struct {
  const mci_plan *plan;
  mci_executor executor;
  mci_bindings bindings;
  uint64_t *frame;
  void *scratch;
} launcher;

static mc_status launch_kernel(const launcher *run, const mci_task *task, mci_resource *kernel) {
  if (!kernel) {
    mci_interpret(&task->kernel, &run->bindings, run->frame);
    return MC_OK;
  }
  for (int i = 0; i < task->source.arguments.count; i++) {
    const mci_argument *argument = &task->source.arguments.items[i];
    const int64_t value = argument->value + argument->block_step * run->bindings.block;
    run->frame[i] = argument->kind == MCI_CONSTANT_ARGUMENT ? (uint64_t)value
                    : argument->kind == MCI_WORD_ARGUMENT
                        ? run->bindings.program->words.items[value]
                        : (uintptr_t)mci_address_in(&run->bindings, argument->buffer, value);
  }
  return run->executor.backend->launch(&run->executor, kernel, &task->source.launch, run->frame,
                                       (size_t)task->source.arguments.count);
}

static mc_status launch_task(const launcher *run, int number) {
  const mci_task *task = &run->plan->schedule.tasks.items[number];
  mci_resource *loaded = run->plan->loaded[number];
  if (task->kind == MCI_KERNEL_TASK) return launch_kernel(run, task, loaded);
  return mci_call_library(&run->executor, task, loaded, &run->bindings, run->scratch);
}

static size_t aligned(size_t bytes) { return mci_round_up(bytes, MCI_WORKSPACE_ALIGNMENT); }

/* A share has a block's temporaries, and then the scratch. */
static size_t share_bytes(const mci_plan *plan) {
  return aligned(plan->schedule.block_bytes) + aligned(plan->scratch_bytes);
}

int mci_count_shares(const mci_plan *plan, int threads) {
  return (int)mci_min(plan->blocks, plan->batched ? 1 : threads);
}

size_t mci_workspace_bytes(const mci_plan *plan, int shares) {
  const size_t rest = shares ? (size_t)shares * share_bytes(plan) : plan->scratch_bytes;
  return rest ? aligned(plan->schedule.workspace_bytes) + rest : plan->schedule.workspace_bytes;
}

mc_status mci_reserve_frames(mci_runner *runner, const mci_plan *plan, int shares) {
  return MCI_RESERVE(runner->frames_of_threads.items, runner->frames_of_threads.capacity,
                     (size_t)mci_max(shares, 1) * plan->frame_words)
             ? MC_OK
             : MC_ERROR_MEMORY;
}

typedef struct {
  const launcher *run;
  int first, end; /* tasks */
  int64_t blocks;
  _Atomic int64_t *next_block; /* Threads take them as they go, so a slowed core takes fewer. */
} chain;

static launcher in_share(const launcher *run, int64_t share) {
  launcher own = *run;
  if (own.scratch) {
    own.bindings.block_space = (char *)own.scratch + (size_t)share * share_bytes(own.plan);
    own.scratch = own.bindings.block_space + aligned(own.plan->schedule.block_bytes);
  }
  if (own.frame) own.frame += (size_t)share * own.plan->frame_words;
  return own;
}

/* Only the host runs blocks side by side, and there a launch cannot fail. */
static void run_shares(const void *context, int64_t begin, int64_t end) {
  (void)end;
  const chain *links = context;
  launcher own = in_share(links->run, begin);
  own.executor.threads = 1;
  while ((own.bindings.block = (*links->next_block)++) < links->blocks) {
    for (int number = links->first; number < links->end; number++) (void)launch_task(&own, number);
  }
}

/* A profiler sees each task as a range, with the number that mc_explain gives it. */
__attribute__((cold, noinline)) static mc_status launch_in_range(const launcher *run, int number) {
  const char *site = mci_current_site();
  char name[512];
  snprintf(name, sizeof name, "%s%sstage %d: %s", site ? site : "", site ? ": " : "", number + 1,
           run->plan->schedule.tasks.items[number].summary);
  run->executor.backend->begin_range(name);
  const mc_status status = launch_task(run, number);
  run->executor.backend->end_range();
  return status;
}

static mc_status launch_in_view(const launcher *run, int number) {
  const mci_backend *backend = run->executor.backend;
  return backend->is_profiled && backend->is_profiled() ? launch_in_range(run, number)
                                                        : launch_task(run, number);
}

static mc_status run_batches(const chain *links) {
  launcher own = in_share(links->run, 0);
  for (; own.bindings.block < links->blocks; own.bindings.block++) {
    for (int number = links->first; number < links->end; number++)
      MCI_TRY(launch_in_view(&own, number));
  }
  return MC_OK;
}

static mc_status launch_tasks(const launcher *run, int shares) {
  const mci_schedule *schedule = &run->plan->schedule;
  for (int first = 0, end = 1; first < schedule->tasks.count; first = end++) {
    const mci_task *task = &schedule->tasks.items[first];
    if (!task->chain) {
      MCI_TRY(launch_in_view(run, first));
      continue;
    }
    while (end < schedule->tasks.count && schedule->tasks.items[end].chain == task->chain) end++;
    _Atomic int64_t next_block = 0;
    const chain links = {run, first, end, task->blocks, &next_block};
    if (run->plan->batched) {
      MCI_TRY(run_batches(&links));
    } else {
      mci_parallel_for(run->executor.threads, shares, 1, run_shares, &links);
    }
  }
  return MC_OK;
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

static mc_status explain_fault(const mci_resource *plan, int word, int64_t value, char *text,
                               size_t bytes) {
  const mci_fault *fault = &((const mci_plan *)plan)->schedule.faults.items[word];
  snprintf(text, bytes, "%s%" PRId64 "%s", fault->before, value, fault->after);
  return fault->status;
}

_Static_assert((int)MCI_MAX_FAULTS <= (int)MCI_FAULT_WORDS, "a record has a word for each fault");

static mc_status launch_counted(mci_runner *runner, const launcher *run, int shares,
                                bool *launched) {
  for (size_t i = 0; i < runner->draws.count; i++) {
    const mci_late_words *draw = &runner->draws.items[i];
    mci_take_from_stream(draw->node, runner->program.words.items + draw->first_word);
  }
  count_run(run->plan, shares);
  *launched = true;
  return launch_tasks(run, shares);
}

/* A fault is not a failure to launch: the results stand, and the public call reports it. */
__attribute__((noinline)) static mc_status launch_watched(mci_runner *runner, launcher *run,
                                                          int shares, bool *launched) {
  const mci_queue *queue = &run->executor.queue;
  const mci_fault_source source = {(mci_resource *)&run->plan->resource, explain_fault,
                                   queue->device ? mci_current_site() : NULL};
  mci_fault_record *record = NULL;
  run->bindings.faults = runner->faults;
  if (queue->device) MCI_TRY(mci_open_fault_record(queue, source, &record, &run->bindings.faults));
  const mc_status status = launch_counted(runner, run, shares, launched);
  if (record) {
    mci_watch_fault_record(record, queue);
  } else {
    mci_collect_faults(source, runner->faults);
  }
  return status;
}

static launcher new_launcher(const mci_runner *runner, const mci_plan *plan, char *workspace) {
  return (launcher){
      plan,
      runner->executor,
      {.program = &runner->program, .schedule = &plan->schedule, .workspace = workspace},
      runner->frames_of_threads.items,
      share_bytes(plan) ? workspace + aligned(plan->schedule.workspace_bytes) : NULL};
}

mc_status mci_rehearse_plan(mci_runner *runner, const mci_plan *plan, int shares, char *workspace,
                            int64_t *faults) {
  launcher run = new_launcher(runner, plan, workspace);
  run.bindings.faults = faults;
  return launch_tasks(&run, shares);
}

mc_status mci_launch_plan(mci_runner *runner, const mci_plan *plan, int shares, char *workspace,
                          bool *launched) {
  launcher run = new_launcher(runner, plan, workspace);
  return plan->schedule.faults.count ? launch_watched(runner, &run, shares, launched)
                                     : launch_counted(runner, &run, shares, launched);
}
