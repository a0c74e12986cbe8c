/* Errors and counters. */
#ifndef MATC_STATUS_H
#define MATC_STATUS_H

#include "types.h"

/* The message of this thread's latest error, or "". It lasts until the thread's next error. */
MCI_API const char *mc_last_error(void);

/* Returns and clears this thread's first error since the last mc_check. */
MCI_API mc_status mc_check(void);

/* Sets the process's handler, which each failed consuming call runs once, on its own thread,
 * before it returns. NULL restores the default, which prints the message to stderr. */
typedef void (*mc_error_handler)(mc_status status, const char *message, void *context);
MCI_API void mc_on_error(mc_error_handler handler, void *context);

MCI_API const char *mc_status_name(mc_status status);
MCI_API const char *mc_dtype_name(mc_dtype dtype);
/* In bytes; 0 for what is not a dtype. */
MCI_API size_t mc_dtype_size(mc_dtype dtype);

typedef struct mc_counters {
  /* Running totals for the process. */
  uint64_t kernels;           /* generated kernels run */
  uint64_t interpreted;       /* those of them that were not compiled */
  uint64_t library_calls;     /* other stages run: FFTs, matrix products, sorts and so on */
  uint64_t compilations;      /* kernels compiled, as opposed to found in a cache */
  uint64_t temporary_bytes;   /* workspace that runs have needed */
  uint64_t bytes_transferred; /* between the host and a device, either way */
  /* Levels. */
  uint64_t live_tensors; /* tensors that a handle or an expression still holds */
  uint64_t live_bytes;   /* memory allocated for them, on the host and on devices */
  uint64_t arena_nodes;  /* in the calling thread's arena */
  uint64_t reserved[15];
} mc_counters;

MCI_API mc_counters mc_stats(void);

#endif
