/* The system's C compiler: which it is, and making a shared object with it. */
#ifndef MATC_EXEC_HOST_COMPILER_H
#define MATC_EXEC_HOST_COMPILER_H

#include <string.h>

#include "core/error.h"
#include "core/settings.h"
#include "exec/host/scratch_folder.h"

typedef struct {
  const char *setting; /* MATC_CC, or "cc" */
  const char *options; /* MATC_CFLAGS, or NULL */
  uint64_t allowed;    /* the features that MATC_DISABLE leaves on */
  bool found;
  mci_path program;
  char *setting_words, *option_words;
  mci_words arguments; /* those that come before the files */
  char *identity;      /* Besides the source, all that the code depends on. */
} mci_host_compiler;

/* Reads the settings, and starts nothing. It fails for a bad MATC_DISABLE or want of memory. Either
 * way the result must be forgotten. */
mc_status mci_find_compiler(mci_host_compiler *compiler);
/* Changes the options to those for a kernel that has the program's own operators. */
mc_status mci_prepare_for_snippets(mci_host_compiler *compiler);
void mci_forget_compiler(mci_host_compiler *compiler);

/* Gives a text's key in the disk cache, to free. MC_ERROR_COMPILE if there is no compiler. */
mc_status mci_compiler_key(const mci_host_compiler *compiler, const char *text, char **key);

/* A key ends with the source to compile: the feature macros, and then the text. */
static inline const char *mci_source_in_key(const mci_host_compiler *compiler, const char *key) {
  return key + strlen(compiler->identity);
}

/* Gives the bytes of a shared object, to free. MC_ERROR_COMPILE has the compiler's output. */
mc_status mci_run_compiler(const mci_host_compiler *compiler, const char *source, char **object,
                           size_t *bytes);

#endif
