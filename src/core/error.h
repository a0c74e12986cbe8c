/* Errors. The code that finds a fault states its cause with mci_fail and returns. The public
 * function that the user called then adds its own name and the user's line. */
#ifndef MATC_CORE_ERROR_H
#define MATC_CORE_ERROR_H

#include <matc/status.h>

/* For the few helpers whose call would be a measurable part of a small run. */
#define MCI_INLINE __attribute__((always_inline)) static inline

#define MCI_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Sets this thread's pending error. The arguments may include mci_pending_cause(). */
__attribute__((cold)) void mci_set_pending(mc_status status, const char *format, ...)
    MCI_PRINTF(2, 3);
mc_status mci_pending_status(void);
const char *mci_pending_cause(void);

/* The same as an expression whose value is the status, or NULL. */
#define mci_fail(status, ...) (mci_set_pending(status, __VA_ARGS__), status)
#define mci_fail_null(status, ...) (mci_set_pending(status, __VA_ARGS__), NULL)
#define mci_out_of_memory() mci_fail(MC_ERROR_MEMORY, "out of memory")

/* Returns from the calling function unless the call gives MC_OK. */
#define MCI_TRY(call)                 \
  do {                                \
    const mc_status tried = (call);   \
    if (tried != MC_OK) return tried; \
  } while (0)

/* A builder failed: records the pending error and returns a ticket for an error handle. */
uint64_t mci_defer_error(const char *site, const char *function);

/* Makes a ticket's error the pending one again, and returns its status. */
mc_status mci_resume_error(uint64_t ticket);

/* A consuming call failed: records the pending error, runs the handler, and returns a ticket. */
uint64_t mci_report_error(const char *site, const char *function);

/* Prints a line to stderr, after "matc: ". */
void mci_log(const char *format, ...) MCI_PRINTF(1, 2);

#endif
