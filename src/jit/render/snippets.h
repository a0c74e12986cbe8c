/* The program's own operators in a kernel. */
#ifndef MATC_JIT_RENDER_SNIPPETS_H
#define MATC_JIT_RENDER_SNIPPETS_H

#include "jit/render/render.h"

/* They come first, so that none of the kernel's names reaches them. */
void mci_write_snippets(mci_renderer *renderer);

const char *mci_call_text(mci_renderer *renderer, const mci_instruction *call);

#endif
