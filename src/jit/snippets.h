/* A snippet as a part of a kernel's text. */
#ifndef MATC_JIT_SNIPPETS_H
#define MATC_JIT_SNIPPETS_H

#include <string.h>

#include "expr/custom.h"
#include "jit/pool.h"

/* What a text with snippets begins with. */
#define MCI_SNIPPETS_MARK "/* The program's own operators */\n"
#define MCI_SNIPPETS_HEAD MCI_SNIPPETS_MARK "#include \"kernels/snippet.h\"\n"

static inline bool mci_has_snippets(const char *text) {
  return strncmp(text, MCI_SNIPPETS_MARK, strlen(MCI_SNIPPETS_MARK)) == 0;
}

/* A compiler's messages give a snippet's lines under this and its name. */
#define MCI_SNIPPET_FILE "operator "

/* A snippet and the function mci_snippet<number>, which takes its arguments as real values
 * and then whether the imaginary part is wanted. No other name of the snippet is seen outside it,
 * unless `number` is 0: that is for a snippet alone, whose errors should show its own names. */
const char *mci_snippet_text(mci_pool *pool, const mci_callee *callee, bool for_host, int number);

#endif
