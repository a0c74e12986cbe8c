/* Cleaning up that cannot be done where the need for it arises: in a driver's callback, or while a
 * graph is being captured. A later call into the library does it, on any thread. */
#ifndef MATC_CORE_CHORES_H
#define MATC_CORE_CHORES_H

/* A member of the subject, so that postponing cannot fail. */
typedef struct mci_chore {
  void (*run)(void *subject);
  void *subject;
  struct mci_chore *next;
} mci_chore;

/* It takes no lock. `run` may postpone its chore again. */
void mci_postpone(mci_chore *chore, void (*run)(void *subject), void *subject);

/* The caller must hold no lock. It is cheap when there are none. */
void mci_do_chores(void);

#endif
