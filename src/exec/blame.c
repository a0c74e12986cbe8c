#include "exec/blame.h"

#include <stdlib.h>

#include "core/text.h"
#include "jit/snippets.h"

/* NULL if memory ran out. */
static const char *text_alone(mci_pool *pool, const mci_callee *callee, bool for_host) {
  if (setjmp(*pool->escape)) return NULL;
  return mci_format(
      pool,
      MCI_SNIPPETS_HEAD "#define " MCI_KERNEL_NAME " mci_kernel\n%s#undef " MCI_KERNEL_NAME
                        "\n%svoid " MCI_KERNEL_NAME "(void) {}\n",
      mci_snippet_text(pool, callee, for_host, 0), for_host ? "" : "extern \"C\" __global__ ");
}

static mc_status compile_alone(const mci_executor *executor, const mci_callee *callee) {
  jmp_buf escape;
  mci_pool pool = {.escape = &escape};
  const char *text =
      text_alone(&pool, callee, executor->backend->target().dialect == MCI_HOST_DIALECT);
  mci_resource *loaded = NULL;
  const mc_status status = text ? mci_load_kernel(executor, text, &loaded) : MC_ERROR_MEMORY;
  if (!text) (void)mci_out_of_memory();
  mci_release_resource(loaded);
  mci_free_pool(&pool);
  return status;
}

/* The number of the first line that a compiler's messages name, or 0. gcc and clang write
 * "file:line:", and NVRTC "file(line)". */
static long first_line_named(const char *messages, const mci_snippet *snippet) {
  const size_t length = strlen(snippet->name);
  for (const char *at = messages; (at = strstr(at, MCI_SNIPPET_FILE));) {
    at += strlen(MCI_SNIPPET_FILE);
    if (strncmp(at, snippet->name, length) != 0 || !at[length] || !strchr(":(", at[length]))
      continue;
    const char *error = strstr(at, "error");
    const long line = strtol(at + length + 1, NULL, 10);
    if (line > 0 && error && error < strchrnul(at, '\n')) return line;
  }
  return 0;
}

/* gcc cannot quote the line, since it is in no file. */
static void name_snippet(const mci_callee *callee) {
  const mci_snippet *snippet = callee->snippet;
  mci_text text = {0};
  mci_print(&text, "the operator '%s'", snippet->name);
  if (snippet->site) mci_print(&text, ", defined at %s,", snippet->site);
  mci_print(&text, " does not compile");
  if (callee->generic != MC_NO_DTYPE) mci_print(&text, " for %s", mc_dtype_name(callee->generic));
  const long number = first_line_named(mci_pending_cause(), snippet);
  const char *line = number ? snippet->source : NULL;
  for (long i = 1; line && i < number; i++) line = (line = strchr(line, '\n')) ? line + 1 : NULL;
  enum { LONGEST_QUOTE = 200 };
  if (line)
    mci_print(&text, ". Its line %ld is\n    %.*s\n  and ", number,
              (int)mci_min((int64_t)strcspn(line, "\n"), LONGEST_QUOTE), line);
  char *head = mci_take_text(&text);
  if (head)
    mci_set_pending(MC_ERROR_COMPILE, "%s%s%s", head, line ? "" : ": ", mci_pending_cause());
  free(head);
}

mc_status mci_blame_snippet(const mci_executor *executor, const mci_kernel *kernel) {
  char *whole = strdup(mci_pending_cause());
  if (!whole) return mci_out_of_memory();
  const mci_callee *last = NULL;
  mc_status status = MC_OK;
  for (int id = 0; id < kernel->instructions.count && status == MC_OK; id++) {
    const mci_callee *callee = mci_called_by(&kernel->instructions.items[id]);
    if (callee) status = compile_alone(executor, last = callee);
  }
  if (status == MC_ERROR_COMPILE) name_snippet(last);
  if (status == MC_OK) {
    mci_set_pending(MC_ERROR_COMPILE, "%s%s%s%s", last ? "a kernel with the operator '" : "",
                    last ? last->snippet->name : "", last ? "' cannot be built: " : "", whole);
  }
  free(whole);
  return mci_pending_status();
}
