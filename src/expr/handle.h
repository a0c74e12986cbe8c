/* Handles: the checked form in which nodes cross the public API. */
#ifndef MATC_EXPR_HANDLE_H
#define MATC_EXPR_HANDLE_H

#include "expr/node.h"

/* The top two bits say what a handle is. Arena and owned handles go on with a stamp and a slot,
 * and are valid while that slot bears that stamp. An error handle goes on with a ticket. */
typedef enum {
  MCI_NO_HANDLE,
  MCI_ARENA_HANDLE,
  MCI_OWNED_HANDLE,
  MCI_ERROR_HANDLE
} mci_handle_kind;
enum { MCI_KIND_SHIFT = 62, MCI_SLOT_BITS = 26, MCI_MAX_SLOTS = 1 << MCI_SLOT_BITS };

static inline mci_handle_kind mci_kind_of(mc_expr e) {
  return (mci_handle_kind)(e.id >> MCI_KIND_SHIFT);
}
static inline size_t mci_slot_of(mc_expr e) { return e.id & (MCI_MAX_SLOTS - 1); }
static inline mc_expr mci_make_handle(mci_handle_kind kind, uint64_t stamp, size_t slot) {
  return (mc_expr){(uint64_t)kind << MCI_KIND_SHIFT | stamp << (MCI_SLOT_BITS + 2) >> 2 | slot};
}
static inline mc_expr mci_error_handle(uint64_t ticket) {
  return (mc_expr){(uint64_t)MCI_ERROR_HANDLE << MCI_KIND_SHIFT | ticket};
}

/* The handle's node, which the arena keeps alive. An error handle resumes its error. */
mci_node *mci_resolve(mc_expr e);
/* The same for several. It stops at the first that fails. */
bool mci_resolve_all(const mc_expr *handles, size_t count, mci_node **nodes);

/* One use of a node as a value: an error for a statement, and a new draw of random numbers. */
mci_node *mci_use_specially(const mci_node *node);
static inline mci_node *mci_use(mci_node *node) {
  const bool special = node && (node->kind >= MCI_SEVERAL || node->flags & MCI_UNDRAWN);
  return __builtin_expect(special, 0) ? mci_use_specially(node) : node;
}

static inline mci_node *mci_value(mc_expr e) { return mci_use(mci_resolve(e)); }

/* What a builder returns: an arena handle, or for NULL an error handle for the pending error. */
mc_expr mci_built(mci_node *node, const char *site, const char *function);

/* A consuming call brackets its work with mci_begin and one of the mci_end functions, which
 * release the nodes made in between and report a failure, with the site of the user's macro. */
typedef struct {
  const char *function;
  size_t mark;
} mci_consumer;

mci_consumer mci_begin(const char *function);
mc_status mci_end(mci_consumer call, mc_status status);

/* Ends a call that failed if `result` is NULL, and says whether it succeeded. */
static inline bool mci_end_with(mci_consumer call, const void *result) {
  return mci_end(call, result ? MC_OK : mci_pending_status()) == MC_OK;
}

/* Ends a call that returns an owned handle. With `made_storage`, freeing that handle ends a loan,
 * and takes wrapped memory away from everything that refers to it. */
mc_expr mci_end_owned(mci_consumer call, mci_node *node, bool made_storage);

#endif
