#include "exec/report.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "exec/backend.h"
#include "exec/cache_folder.h"
#include "exec/features.h"
#include "expr/handle.h"

static void begin_line(mci_text *text, const char *label) { mci_print(text, "  %-16s", label); }

void mci_report_line(mci_text *text, const char *label, const char *format, ...) {
  begin_line(text, label);
  mci_print(text, " ");
  va_list arguments;
  va_start(arguments, format);
  mci_vprint(text, format, arguments);
  va_end(arguments);
  mci_print(text, "\n");
}

void mci_report_library(mci_text *text, const char *label, const char *version,
                        const void *address) {
  Dl_info library;
  const bool located = address && dladdr(address, &library) && library.dli_fname;
  mci_report_line(text, label, "%s%s%s", version, located ? ", in " : "",
                  located ? library.dli_fname : "");
}

void mci_report_device(mci_text *text, const mc_device_properties *device) {
  if (device->kind == MC_EXEC_HOST) {
    mci_print(text, "\nHost: %s\n", device->name);
    mci_report_line(text, "cores", "%d", device->cores);
    mci_report_line(text, "vector width", "%d bits", device->vector_bytes * 8);
  } else {
    mci_print(text, "\nGPU %d: %s\n", device->index, device->name);
    mci_report_line(text, "multiprocessors", "%d", device->cores);
    mci_report_line(text, "warp width", "%d threads", device->warp_size);
  }
  mci_report_line(text, "memory", "%.1f GiB", (double)device->memory_bytes / (1 << 30));
  begin_line(text, "features");
  mci_print_feature_names(text, device->features);
  mci_print(text, "%s\n", device->features ? "" : " none");
}

static void report_settings(mci_text *text) {
  mci_print(text, "\nSettings\n");
  char path[PATH_MAX];
  const char *problem = mci_examine_cache_folder(path);
  mci_report_line(text, "cache folder", "%s%s%s", path, problem && *path ? ": " : "",
                  problem ? problem : "");
  for (char **variable = environ; variable && *variable; variable++) {
    if (strncmp(*variable, "MATC_", strlen("MATC_")) == 0) mci_print(text, "  %s\n", *variable);
  }
}

char *mci_report(void) {
  const mci_consumer call = mci_begin("matc-info");
  mci_text text = {0};
  mci_print(&text, "matc %d.%d.%d\n", MC_VERSION_MAJOR, MC_VERSION_MINOR, MC_VERSION_PATCH);
  mc_status status = mci_host_backend.report(&text);
  if (status == MC_OK) status = mci_cuda_backend.report(&text);
  report_settings(&text);
  char *report = mci_take_text(&text);
  if (status != MC_OK) {
    free(report);
    report = NULL;
  }
  mci_end_with(call, report);
  return report;
}
