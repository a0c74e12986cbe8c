#include "exec/host/compiler.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

#include "core/settings.h"
#include "core/text.h"
#include "exec/features.h"
#include "exec/files.h"
#include "exec/host/process.h"
#include "exec/host/processor.h"

#define SOURCE_NAME "kernel.c"
#define OBJECT_NAME "kernel.so"

enum { DEFAULT_LIMIT_SECONDS = 60, MAX_OBJECT_BYTES = 1 << 28, MAX_OUTPUT_BYTES = 1500 };

/* Leaving out the start files and libc saves a fifth of a small compile. Kernels use no
 * constructors, and the loader finds memcpy in the process. */
static const char *const flags[] = {"-std=gnu11",
                                    "-O2",
                                    "-ffp-contract=off",
                                    "-fno-math-errno",
                                    "-fno-strict-aliasing",
                                    "-fwrapv",
                                    "-fno-stack-protector",
                                    "-fPIC",
                                    "-shared",
                                    "-nostdlib",
                                    "-pipe",
                                    "-w",
                                    "-Wno-psabi"};

/* Without -lm the loader would choose the oldest, slowest version of each function. Kernels refer
 * to libmvec weakly, which alone would not get it linked. */
static const char *const libraries[] = {
#if defined(__GLIBC__) && defined(__x86_64__)
    "-Wl,--no-as-needed", "-lmvec",
#endif
    "-lm", "-lgcc"};

static bool add_word(mci_host_compiler *compiler, const char *word) {
  return MCI_APPEND(compiler->arguments, word);
}

static bool add_setting(mci_host_compiler *compiler) {
  char *words = compiler->setting_words = strdup(compiler->setting);
  if (!words) return false;
  /* Trying the whole text first allows a path with spaces. */
  compiler->found = mci_find_program(words, &compiler->program);
  if (compiler->found) return add_word(compiler, words);
  if (!mci_split_words(words, &compiler->arguments)) return false;
  compiler->found = compiler->arguments.count &&
                    mci_find_program(compiler->arguments.items[0], &compiler->program);
  return true;
}

/* These follow matc's own options, so that they can override them. */
static bool add_user_options(mci_host_compiler *compiler) {
  if (!compiler->options) return true;
  compiler->option_words = strdup(compiler->options);
  return compiler->option_words && mci_split_words(compiler->option_words, &compiler->arguments);
}

static bool add_off_options(mci_host_compiler *compiler) {
  for (size_t i = 0; i < mci_feature_count; i++) {
    const mci_feature *feature = &mci_features[i];
    if (!feature->off_option || compiler->allowed & feature->bit) continue;
    if (!add_word(compiler, feature->off_option)) return false;
  }
  return true;
}

static bool names_processor(const char *words) {
  return words && (strstr(words, "-march=") || strstr(words, "-mcpu="));
}

static bool add_processor_flags(mci_host_compiler *compiler) {
  if (names_processor(compiler->setting) || names_processor(compiler->options)) return true;
#if defined(__x86_64__)
  /* On some processors clang would otherwise split each 512-bit vector in two. */
  return add_word(compiler, "-march=native") &&
         (mci_usable_vector_bytes() < 64 || add_word(compiler, "-mprefer-vector-width=512"));
#elif defined(__aarch64__) || defined(__powerpc64__)
  return add_word(compiler, "-mcpu=native");
#else
  return true;
#endif
}

/* Asking the compiler for its version would cost a process even when every kernel is cached. */
static void describe_program(mci_text *text, const char *name) {
  mci_path path, resolved;
  struct stat status;
  if (*name == '-' || !mci_find_program(name, &path)) return;
  if (!realpath(path.text, resolved.text) || stat(resolved.text, &status) != 0) return;
  mci_print(text, " (%s, %lld bytes, at %lld.%09ld)", resolved.text, (long long)status.st_size,
            (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static char *describe(const mci_host_compiler *compiler) {
  mci_text text = {0};
  for (size_t i = 0; i < compiler->arguments.count; i++) {
    mci_print(&text, "%s", compiler->arguments.items[i]);
    describe_program(&text, compiler->arguments.items[i]); /* A wrapper's operand counts too. */
    mci_print(&text, " ");
  }
  for (size_t i = 0; i < MCI_LENGTH(libraries); i++) mci_print(&text, "%s ", libraries[i]);
  mci_print(&text, "\n%s\n", mci_processor_identity());
#ifdef __GLIBC__
  mci_print(&text, "glibc %s\n", gnu_get_libc_version());
#endif
  return mci_take_text(&text);
}

mc_status mci_find_compiler(mci_host_compiler *compiler) {
  const char *setting = mci_setting("MATC_CC");
  *compiler = (mci_host_compiler){.setting = setting ? setting : "cc",
                                  .options = mci_setting("MATC_CFLAGS")};
  MCI_TRY(mci_allowed_features(MC_EXEC_HOST, &compiler->allowed));
  bool complete = add_setting(compiler) && add_processor_flags(compiler);
  for (size_t i = 0; complete && i < MCI_LENGTH(flags); i++)
    complete = add_word(compiler, flags[i]);
  complete = complete && add_user_options(compiler) && add_off_options(compiler);
  if (complete) compiler->identity = describe(compiler);
  return compiler->identity ? MC_OK : mci_out_of_memory();
}

mc_status mci_prepare_for_snippets(mci_host_compiler *compiler) {
  /* Without these gcc would not turn a branch on floats into a choice of lanes. */
  MCI_PUT(compiler->arguments, "-ftree-vectorize");
  MCI_PUT(compiler->arguments, "-fno-trapping-math");
  /* -w would also silence the warnings that kernels/snippet.h makes errors of. */
  size_t kept = 0;
  for (size_t i = 0; i < compiler->arguments.count; i++) {
    const char *word = compiler->arguments.items[i];
    if (strcmp(word, "-w") != 0) compiler->arguments.items[kept++] = word;
  }
  compiler->arguments.count = kept;
  free(compiler->identity);
  compiler->identity = describe(compiler);
  return compiler->identity ? MC_OK : mci_out_of_memory();
}

void mci_forget_compiler(mci_host_compiler *compiler) {
  free(compiler->setting_words);
  free(compiler->option_words);
  free(compiler->arguments.items);
  free(compiler->identity);
}

mc_status mci_compiler_key(const mci_host_compiler *compiler, const char *text, char **key) {
  if (!compiler->found) {
    return mci_fail(MC_ERROR_COMPILE,
                    "the C compiler '%s' was not found. Install gcc or clang, or set MATC_CC",
                    compiler->setting);
  }
  mci_text whole = {0};
  mci_print(&whole, "%s", compiler->identity);
  mci_print_feature_macros(&whole, MC_EXEC_HOST, compiler->allowed);
  mci_print(&whole, "%s", text);
  *key = mci_take_text(&whole);
  return *key ? MC_OK : MC_ERROR_MEMORY;
}

static void log_command(const char *const *command, double seconds) {
  mci_text text = {0};
  for (; *command; command++)
    mci_print(&text, strpbrk(*command, MCI_BLANKS) ? " '%s'" : " %s", *command);
  char *line = mci_take_text(&text);
  if (line) mci_log("compile (%d ms):%s", (int)(seconds * 1000), line);
  free(line);
}

static mci_outcome run_compiler(const mci_host_compiler *compiler,
                                const mci_scratch_folder *folder) {
  const mci_path source = mci_scratch_path(folder, SOURCE_NAME);
  const mci_path object = mci_scratch_path(folder, OBJECT_NAME);
  const char *const files[] = {"-o", object.text, source.text};
  const size_t leading = compiler->arguments.count;
  const char **command =
      calloc(leading + MCI_LENGTH(files) + MCI_LENGTH(libraries) + 1, sizeof *command);
  if (!command) return (mci_outcome){MCI_NOT_STARTED, ENOMEM, 0};
  memcpy(command, compiler->arguments.items, leading * sizeof *command);
  memcpy(command + leading, files, sizeof files);
  memcpy(command + leading + MCI_LENGTH(files), libraries, sizeof libraries);

  const int limit = mci_number_setting("MATC_CC_TIMEOUT", 0);
  const mci_outcome outcome = mci_run_program(compiler->program.text, (char *const *)command,
                                              folder, limit ? limit : DEFAULT_LIMIT_SECONDS);
  if (mci_verbose()) log_command(command, outcome.seconds);
  free(command);
  return outcome;
}

/* The exit status is not always known, and loading a truncated object raises SIGBUS. Linkers put
 * the table of sections last. */
static bool is_whole(const char *object, size_t bytes) {
  ElfW(Ehdr) header;
  if (bytes < sizeof header) return false;
  memcpy(&header, object, sizeof header);
  return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_shoff <= bytes &&
         (size_t)header.e_shnum * header.e_shentsize <= bytes - header.e_shoff;
}

static mc_status explain_failure(const mci_host_compiler *compiler, mci_outcome outcome,
                                 const mci_scratch_folder *folder) {
  const mc_status status = MC_ERROR_COMPILE;
  if (outcome.how == MCI_NOT_STARTED) {
    if (outcome.code == ENOMEM) return mci_out_of_memory();
    mci_set_pending(status, "could not be started: %s", strerror(outcome.code));
  } else if (outcome.how == MCI_TIMED_OUT) {
    mci_set_pending(status, "was stopped after %d s (MATC_CC_TIMEOUT)", (int)outcome.seconds);
  } else if (outcome.how == MCI_SIGNALLED) {
    mci_set_pending(status, "was killed by signal %d", outcome.code);
  } else if (outcome.code != 0) {
    mci_set_pending(status, "failed with status %d", outcome.code);
  } else {
    mci_set_pending(status, "made no shared object");
  }
  if (compiler->options) {
    mci_set_pending(status, "with MATC_CFLAGS '%s' %s", compiler->options, mci_pending_cause());
  }
  size_t length = 0;
  char *output =
      mci_read_path(mci_scratch_path(folder, MCI_OUTPUT_NAME).text, MAX_OUTPUT_BYTES, &length);
  while (length && output[length - 1] == '\n') length--;
  mci_set_pending(status, "the C compiler '%s' %s%s%.*s", compiler->setting, mci_pending_cause(),
                  length ? ":\n" : "", (int)length, length ? output : "");
  free(output);
  return status;
}

static mc_status compile_in(const mci_host_compiler *compiler, const mci_scratch_folder *folder,
                            char **object, size_t *bytes) {
  const mci_outcome outcome = run_compiler(compiler, folder);
  if (outcome.how == MCI_UNOBSERVED || (outcome.how == MCI_EXITED && outcome.code == 0)) {
    errno = 0;
    *object = mci_read_path(mci_scratch_path(folder, OBJECT_NAME).text, MAX_OBJECT_BYTES, bytes);
    if (!*object && errno == ENOMEM) return mci_out_of_memory();
    if (*object && is_whole(*object, *bytes)) return MC_OK;
    free(*object);
    *object = NULL;
  }
  return explain_failure(compiler, outcome, folder);
}

mc_status mci_run_compiler(const mci_host_compiler *compiler, const char *source, char **object,
                           size_t *bytes) {
  *object = NULL;
  mci_scratch_folder folder;
  if (!mci_make_scratch_folder(&folder, SOURCE_NAME, source, strlen(source))) {
    return mci_fail(MC_ERROR_COMPILE, "no temporary folder can be written (set TMPDIR): %s",
                    strerror(errno));
  }
  const mc_status status = compile_in(compiler, &folder, object, bytes);
  mci_remove_scratch_folder(&folder);
  return status;
}
