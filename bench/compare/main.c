/* Times matc on the workloads. scripts/bench runs this beside the peers; alone, it is for tuning.
 */
#include <ftw.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arrays.h"
#include "copy.h"
#include "heap.h"
#include "timing.h"

static const char usage[] =
    "usage: workloads [OPTION...] [NAME...]\n"
    "Prints the median time of mc_run, graph building included, for the named workloads or all.\n"
    "The name `copy` gives the machine's copy bandwidth.\n"
    "  --list         print the names\n"
    "  --seconds S    time each for about this long (default 0.5)\n"
    "  --threads N    (default: all cores)\n"
    "  --tiny         shrink the inputs to a few dozen elements an axis\n"
    "  --cold         time the first run instead, in a new process with an empty kernel cache\n"
    "  --explain      print the stages and the kernels' source instead\n"
    "  --save FOLDER  also write the inputs and the result there, as .npy files\n"
    "  --turns        time it again for each line of input, and start each answer with `reply: `\n"
    "  --json         print a JSON object for each\n";

typedef struct {
  double seconds;
  int threads;
  bool list, help, tiny, cold, explain, json, turns;
  const char *save_folder;
} options;

typedef struct {
  const workload *work;
  arrays data;
  mc_exec exec;
} job;

/* mc_run releases what its arguments built, so the builders' named expressions need no scope. */
static void run(const void *context) {
  const job *task = context;
  mc_run(task->exec, task->data.result, task->work->build(task->data.inputs));
}

static bool time_first_run(const job *task, const options *chosen) {
  const double start = omp_get_wtime();
  run(task);
  const double ms = (omp_get_wtime() - start) * 1e3;
  if (mc_check() != MC_OK) return false;
  printf(chosen->json ? "{\"name\": \"%s\", \"cold_ms\": %.6g, \"compilations\": %" PRIu64 "}\n"
                      : "%-16s %10.1f ms cold, %" PRIu64 " compiled\n",
         task->work->name, ms, mc_stats().compilations);
  return true;
}

static bool time_warm_runs(const job *task, const options *chosen) {
  const mc_counters before = mc_stats();
  run(task);
  if (mc_check() != MC_OK) return false;
  const mc_counters after = mc_stats();
  const timing time = time_call(run, task, chosen->seconds);
  printf(chosen->json ? "{\"name\": \"%s\", \"ms\": %.6g, \"kernels\": %" PRIu64
                        ", \"library_calls\": %" PRIu64 ", \"allocations\": %" PRId64
                        ", \"calls\": %" PRId64 "}\n"
                      : "%-16s %10.4g ms   kernels %" PRIu64 ", library calls %" PRIu64 ", %" PRId64
                        " allocations in %" PRId64 " runs\n",
         task->work->name, time.median_ms, after.kernels - before.kernels,
         after.library_calls - before.library_calls, time.allocations, time.calls);
  return mc_check() == MC_OK;
}

static bool take_turns(const job *task, const options *chosen) {
  bool ok = true;
  for (char line[256]; ok && fgets(line, sizeof line, stdin); fflush(stdout)) {
    fputs("reply: ", stdout);
    ok = time_warm_runs(task, chosen);
  }
  return ok;
}

static bool measure(const workload *work, const options *chosen) {
  const mc_scope scope = mc_scope_begin();
  const job task = {work, make_arrays(work, chosen->tiny), mc_host_threads(chosen->threads)};
  bool ok = mc_check() == MC_OK;
  if (ok && chosen->explain) {
    ok = explain_workload(work, &task.data, task.exec);
  } else if (ok && chosen->turns) {
    ok = take_turns(&task, chosen);
  } else if (ok) {
    ok = chosen->cold ? time_first_run(&task, chosen) : time_warm_runs(&task, chosen);
    if (ok && chosen->save_folder) ok = save_arrays(&task.data, chosen->save_folder, work->name);
  }
  mc_scope_end(scope);
  return ok;
}

static bool measure_copy(const options *chosen) {
  const double rate =
      copy_bandwidth(chosen->tiny ? 1 << 10 : 1 << 26, chosen->threads, chosen->seconds);
  if (isnan(rate)) return false;
  printf(chosen->json ? "{\"name\": \"%s\", \"gb_per_second\": %.6g}\n"
                      : "%-16s %10.1f GB/s read and written\n",
         "copy", rate);
  return true;
}

static bool measure_any(const workload *work, const options *chosen) {
  const bool ok = work ? measure(work, chosen) : measure_copy(chosen);
  fflush(stdout);
  return ok;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

/* A process keeps the kernels that it has loaded, so each cold run needs one of its own. */
static bool measure_cold(const workload *work, const options *chosen) {
  const char *base = getenv("TMPDIR");
  char cache[PATH_MAX];
  snprintf(cache, sizeof cache, "%s/matc-cold-XXXXXX", base && *base ? base : "/tmp");
  if (!mkdtemp(cache)) {
    perror(cache);
    return false;
  }
  const pid_t child = fork();
  if (child == 0) {
    setenv("MATC_CACHE_DIR", cache, 1);
    exit(measure_any(work, chosen) ? 0 : 1);
  }
  int status = -1;
  if (child < 0 || waitpid(child, &status, 0) < 0) perror("workloads");
  nftw(cache, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  return status == 0;
}

static bool measure_named(const char *name, const options *chosen) {
  const workload *work = find_workload(HOST, name);
  if (!work && strcmp(name, "copy") != 0) {
    fprintf(stderr, "workloads: no workload is named %s; see --list\n", name);
    return false;
  }
  const bool ok = chosen->cold ? measure_cold(work, chosen) : measure_any(work, chosen);
  if (!ok) fprintf(stderr, "workloads: %s failed\n", name);
  return ok;
}

static bool parse_options(int argc, char **argv, options *chosen) {
  static const struct option known[] = {{"list", no_argument, NULL, 'l'},
                                        {"seconds", required_argument, NULL, 's'},
                                        {"threads", required_argument, NULL, 't'},
                                        {"tiny", no_argument, NULL, 'y'},
                                        {"cold", no_argument, NULL, 'c'},
                                        {"explain", no_argument, NULL, 'e'},
                                        {"save", required_argument, NULL, 'f'},
                                        {"json", no_argument, NULL, 'j'},
                                        {"turns", no_argument, NULL, 'u'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  for (int key; (key = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
    switch (key) {
      case 'l': chosen->list = true; break;
      case 's': chosen->seconds = strtod(optarg, NULL); break;
      case 't': chosen->threads = (int)strtol(optarg, NULL, 10); break;
      case 'y': chosen->tiny = true; break;
      case 'c': chosen->cold = true; break;
      case 'e': chosen->explain = true; break;
      case 'f': chosen->save_folder = optarg; break;
      case 'u': chosen->turns = true; break;
      case 'j': chosen->json = true; break;
      case 'h': chosen->help = true; break;
      default: return false;
    }
  }
  return chosen->seconds > 0 && chosen->threads > 0;
}

int main(int argc, char **argv) {
  options chosen = {.seconds = 0.5, .threads = omp_get_max_threads()};
  if (!parse_options(argc, argv, &chosen) || chosen.help) {
    fputs(usage, chosen.help ? stdout : stderr);
    return chosen.help ? 0 : 2;
  }
  if (chosen.list) {
    for (int i = 0; i < workload_count; i++) {
      if (workloads[i].device == HOST) puts(workloads[i].name);
    }
    return 0;
  }
  keep_freed_memory();
  bool ok = true;
  for (int i = optind; i < argc; i++) ok &= measure_named(argv[i], &chosen);
  if (optind == argc) {
    for (int i = 0; i < workload_count; i++) {
      if (workloads[i].device == HOST) ok &= measure_named(workloads[i].name, &chosen);
    }
    if (!chosen.cold && !chosen.explain) ok &= measure_named("copy", &chosen);
  }
  return ok ? 0 : 1;
}
