/* Times matc and the bare calls on a GPU. `scripts/bench --device cuda` runs this beside the peers;
 * alone, it is for tuning and for a machine without Python. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bare.h"
#include "clocks.h"

static const char usage[] =
    "usage: gpu_workloads [OPTION...] [NAME...]\n"
    "Checks the named workloads, or all, on the first GPU, and prints the median time of mc_run\n"
    "and of the bare calls that do the same. It fails if a result is wrong.\n"
    "  --list         print the names\n"
    "  --card         print the GPU's name\n"
    "  --seconds S    time each for about this long (default 0.5)\n"
    "  --tiny         shrink the inputs and the time, to check the program\n"
    "  --explain      print the stages and the kernels' source instead\n"
    "  --save FOLDER  also write the inputs' patterns and the reference there, as .npy files\n"
    "  --turns        answer each line of input with `reply: ` and JSON instead. The lines are\n"
    "                 `describe`, `check matc`, `check bare`, `time matc` and `time bare`\n";

static const double tolerance = 1e-4; /* as in arrays.py */

typedef struct {
  double seconds;
  bool list, card, help, tiny, explain, turns;
  const char *save_folder;
} options;

typedef struct {
  problem task;
  const bare_method *method; /* or NULL */
  bare_state bare;
  bool bare_is_ready;
  double seconds;
} job;

/* mc_run releases what its arguments built, so the builders' named expressions need no scope. */
static void run(void *context) {
  const problem *task = context;
  mc_run(task->exec, task->data.result, task->work->build(task->data.inputs));
}

static bool is_about_overhead(const job *state) {
  return state->method && state->method->is_about_overhead;
}

static double time_of(const job *state, enqueue_function *call, void *context) {
  return (is_about_overhead(state) ? enqueue_ms : device_ms)(call, context, state->seconds);
}

/* The second run is the one that is checked, because it is the warm ones that are timed. */
static double error_of_matc(job *state) {
  run(&state->task);
  poison_result(&state->task);
  run(&state->task);
  check_matc();
  return result_error(&state->task, 1);
}

static double time_matc(job *state) {
  const double ms = time_of(state, run, &state->task);
  check_matc();
  return ms;
}

/* It is prepared after matc has run, which knows where to find the libraries. */
static void begin_bare(job *state) {
  if (!state->method) give_up(state->task.work->name, "no bare calls do this workload");
  if (!state->bare_is_ready) state->bare = prepare_bare(state->method, &state->task);
  state->bare_is_ready = true;
  borrow_tensors(&state->bare, &state->task);
}

static double error_of_bare(job *state) {
  poison_result(&state->task);
  begin_bare(state);
  state->method->enqueue(&state->bare);
  return_tensors(&state->task);
  return result_error(&state->task, state->bare.scale);
}

static double time_bare(job *state) {
  begin_bare(state);
  const double ms = time_of(state, state->method->enqueue, &state->bare);
  return_tensors(&state->task);
  return ms;
}

/* The least that any implementation moves: each input read once, and the result written once. */
static size_t bytes_moved(const arrays *data) {
  size_t bytes = bytes_of(data->result);
  for (int i = 0; i < data->input_count; i++) bytes += bytes_of(data->inputs[i]);
  return bytes;
}

static void print_shape(mc_tensor t) {
  putchar('[');
  for (int axis = 0; axis < mc_rank(t); axis++) {
    printf("%s%" PRId64, axis ? ", " : "", mc_size(t, axis));
  }
  putchar(']');
}

static void describe(const job *state) {
  const arrays *data = &state->task.data;
  printf("{\"dtype\": \"%s\", \"bytes_moved\": %zu, \"bare\": \"%s\", \"result_shape\": ",
         mc_dtype_name(state->task.work->dtype), bytes_moved(data),
         state->method ? state->method->title : "");
  print_shape(data->result);
  fputs(", \"input_shapes\": [", stdout);
  for (int i = 0; i < data->input_count; i++) {
    if (i) fputs(", ", stdout);
    print_shape(data->inputs[i]);
  }
  puts("]}");
}

static void print_fault(double error) {
  if (error <= tolerance) return;
  printf("a relative error of %.2g, above %g", error, tolerance);
}

static void answer(job *state, const char *request) {
  const bool bare = strstr(request, " bare") != NULL;
  if (strcmp(request, "describe") == 0) {
    fputs("reply: ", stdout);
    describe(state);
  } else if (strcmp(request, bare ? "check bare" : "check matc") == 0) {
    const double error = bare ? error_of_bare(state) : error_of_matc(state);
    fputs("reply: \"", stdout);
    print_fault(error);
    puts("\"");
  } else if (strcmp(request, bare ? "time bare" : "time matc") == 0) {
    printf("reply: %.6g\n", bare ? time_bare(state) : time_matc(state));
  } else {
    give_up(request, "an unknown request");
  }
}

static void take_turns(job *state) {
  for (char line[256]; fgets(line, sizeof line, stdin); fflush(stdout)) {
    line[strcspn(line, "\n")] = '\0';
    answer(state, line);
  }
}

static bool report(job *state, const char *who, double error, double (*time)(job *)) {
  printf("%-14s %-21s ", state->task.work->name, who);
  if (error > tolerance) {
    fputs("WRONG: ", stdout);
    print_fault(error);
  } else if (is_about_overhead(state)) {
    printf("%10.4g us of CPU time", time(state) * 1e3);
  } else {
    const double ms = time(state);
    printf("%10.4g ms %10.1f GB/s", ms, (double)bytes_moved(&state->task.data) / ms / 1e6);
  }
  putchar('\n');
  return error <= tolerance;
}

static bool measure(const workload *work, const options *chosen) {
  const mc_scope scope = mc_scope_begin();
  job state = {.task = make_problem(work, chosen->tiny),
               .method = find_bare_method(work->name),
               .seconds = chosen->seconds};
  bool ok = !chosen->save_folder || save_problem(&state.task, chosen->save_folder);
  if (ok && chosen->explain) {
    ok = explain_workload(work, &state.task.data, state.task.exec);
  } else if (ok && chosen->turns) {
    take_turns(&state);
  } else if (ok) {
    ok = report(&state, "matc", error_of_matc(&state), time_matc);
    if (state.method) ok &= report(&state, state.method->title, error_of_bare(&state), time_bare);
  }
  release_bare(&state.bare);
  mc_scope_end(scope);
  check_matc();
  fflush(stdout);
  return ok;
}

static bool parse_options(int argc, char **argv, options *chosen) {
  static const struct option known[] = {{"list", no_argument, NULL, 'l'},
                                        {"card", no_argument, NULL, 'c'},
                                        {"seconds", required_argument, NULL, 's'},
                                        {"tiny", no_argument, NULL, 'y'},
                                        {"explain", no_argument, NULL, 'e'},
                                        {"save", required_argument, NULL, 'f'},
                                        {"turns", no_argument, NULL, 'u'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  const char *seconds = NULL;
  for (int key; (key = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
    switch (key) {
      case 'l': chosen->list = true; break;
      case 'c': chosen->card = true; break;
      case 's': seconds = optarg; break;
      case 'y': chosen->tiny = true; break;
      case 'e': chosen->explain = true; break;
      case 'f': chosen->save_folder = optarg; break;
      case 'u': chosen->turns = true; break;
      case 'h': chosen->help = true; break;
      default: return false;
    }
  }
  chosen->seconds = seconds ? strtod(seconds, NULL) : chosen->tiny ? 1e-4 : 0.5;
  return chosen->seconds > 0;
}

int main(int argc, char **argv) {
  options chosen = {0};
  if (!parse_options(argc, argv, &chosen) || chosen.help) {
    fputs(usage, chosen.help ? stdout : stderr);
    return chosen.help ? 0 : 2;
  }
  if (chosen.list) {
    for (int i = 0; i < workload_count; i++) {
      if (workloads[i].device == CUDA) puts(workloads[i].name);
    }
    return 0;
  }
  for (int i = optind; i < argc; i++) {
    if (!find_workload(CUDA, argv[i])) give_up(argv[i], "no workload has this name; see --list");
  }

  start_gpu();
  if (!chosen.turns) puts(gpu.name);
  if (chosen.card) return 0;
  if (!chosen.turns && !chosen.explain && (chosen.tiny || strstr(gpu.name, "simulated"))) {
    puts("With tiny inputs or a simulated device, the times mean nothing.");
  }
  bool ok = true;
  for (int i = optind; i < argc; i++) ok &= measure(find_workload(CUDA, argv[i]), &chosen);
  for (int i = 0; optind == argc && i < workload_count; i++) {
    if (workloads[i].device == CUDA) ok &= measure(&workloads[i], &chosen);
  }
  return ok ? 0 : 1;
}
