#include "core/chores.h"

#include <stdatomic.h>
#include <stddef.h>

static _Atomic(mci_chore *) chores;

void mci_postpone(mci_chore *chore, void (*run)(void *subject), void *subject) {
  *chore = (mci_chore){run, subject, chores};
  while (!atomic_compare_exchange_weak(&chores, &chore->next, chore)) continue;
}

void mci_do_chores(void) {
  if (!atomic_load_explicit(&chores, memory_order_relaxed)) return;
  for (mci_chore *chore = atomic_exchange(&chores, NULL), *next; chore; chore = next) {
    next = chore->next;
    chore->run(chore->subject);
  }
}
