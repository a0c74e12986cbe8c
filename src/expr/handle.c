#include "expr/handle.h"

#include <matc/tensors.h>
#include <string.h>

#include "core/faults.h"
#include "expr/arena.h"
#include "expr/owned.h"

MCI_INLINE mci_node *resolve(mci_arena *arena, mc_expr e) {
  switch (mci_kind_of(e)) {
    case MCI_ARENA_HANDLE: return mci_arena_node(arena, e);
    case MCI_OWNED_HANDLE: {
      mci_node *node = mci_owned_node(e);
      if (!node || mci_adopt(arena, node)) return node;
      mci_release(node);
      return NULL;
    }
    case MCI_ERROR_HANDLE: mci_resume_error(e.id ^ mci_error_handle(0).id); return NULL;
    default:
      return mci_fail_null(MC_ERROR_HANDLE, "the handle is %s",
                           e.id ? "not one that matc made" : "zero, which means none");
  }
}

mci_node *mci_resolve(mc_expr e) { return resolve(mci_own_arena(), e); }

bool mci_resolve_all(const mc_expr *handles, size_t count, mci_node **nodes) {
  mci_arena *arena = mci_own_arena();
  for (size_t i = 0; i < count; i++) {
    nodes[i] = resolve(arena, handles[i]);
    if (!nodes[i]) return false;
  }
  return true;
}

/* A generator that is a few nodes over its random numbers, which are always the first operand. */
static mci_node *draw_through(const mci_node *node) {
  mci_node *operands[3] = {mci_use_specially(node->operands[0])};
  for (uint32_t i = 1; i < node->operand_count; i++) operands[i] = node->operands[i];
  mci_node *copy = operands[0]
                       ? mci_new_node((mci_kind)node->kind, node->dtype, node->rank, node->shape,
                                      operands, node->operand_count, node->parameter_count)
                       : NULL;
  if (!copy) return NULL;
  copy->op = node->op;
  memcpy(copy->parameters, node->parameters, node->parameter_count * sizeof *node->parameters);
  return copy;
}

mci_node *mci_use_specially(const mci_node *node) {
  if (mci_is_statement(node)) {
    return mci_fail_null(MC_ERROR_HANDLE, "a statement has no value: run it with mc_run_all");
  }
  if (node->kind == MCI_SEVERAL) {
    return mci_fail_null(MC_ERROR_HANDLE,
                         "the function has several results: pick one with mc_result");
  }
  if (node->kind != MCI_RANDOM) return draw_through(node);
  mci_node *draw = mci_new_node(MCI_RANDOM, node->dtype, node->rank, node->shape, NULL, 0, 0);
  if (!draw) return NULL;
  draw->op = node->op;
  draw->flags = node->flags ^ MCI_UNDRAWN;
  draw->random = node->random;
  return draw;
}

mc_expr mci_built(mci_node *node, const char *site, const char *function) {
  const mc_expr e = node ? mci_arena_handle(node, site) : (mc_expr){0};
  return e.id ? e : mci_error_handle(mci_defer_error(site, function));
}

mci_consumer mci_begin(const char *function) { return (mci_consumer){function, mci_arena_size()}; }

mc_status mci_end(mci_consumer call, mc_status status) {
  mci_rewind(call.mark);
  status = mci_or_due_fault(status);
  if (status != MC_OK) mci_report_error(mci_current_site(), call.function);
  return status;
}

mc_expr mci_end_owned(mci_consumer call, mci_node *node, bool made_storage) {
  const mc_expr owned =
      node && mci_or_due_fault(MC_OK) == MC_OK ? mci_own(node, made_storage) : (mc_expr){0};
  mci_rewind(call.mark);
  return owned.id ? owned : mci_error_handle(mci_report_error(mci_current_site(), call.function));
}

mc_expr(mc_keep)(mc_expr e) {
  const mci_consumer call = mci_begin("mc_keep");
  return mci_end_owned(call, mci_resolve(e), false);
}

mc_expr mci_temp(const char *site, mc_expr owned) {
  const size_t mark = mci_arena_size();
  const bool valid = mci_resolve(owned) != NULL;
  mci_rewind(mark);
  if (valid && (mci_kind_of(owned) == MCI_ARENA_HANDLE || mci_adopt_owned(owned, site))) {
    return owned;
  }
  if (valid) mci_free_owned(owned); /* The caller has given it up. */
  return mci_built(NULL, site, "mc_temp");
}

mc_expr(mc_temp)(mc_expr owned) { return mci_temp(NULL, owned); }

static mc_status free_handle(mc_expr e, size_t position) {
  if (!e.id || mci_kind_of(e) == MCI_ERROR_HANDLE) return MC_OK;
  if (mci_kind_of(e) == MCI_OWNED_HANDLE && mci_free_owned(e)) return MC_OK;
  return mci_fail(MC_ERROR_HANDLE, "argument %zu %s", position + 1,
                  mci_kind_of(e) == MCI_OWNED_HANDLE
                      ? "has already been freed"
                      : "is not owned: views and expressions end with their scope");
}

mc_status(mc_free_n)(const mc_expr *handles, size_t count) {
  const mci_consumer call = mci_begin("mc_free");
  if (count && !handles) return mci_end(call, mci_fail(MC_ERROR_VALUE, "the array is NULL"));
  mc_status status = MC_OK;
  for (size_t i = 0; i < count; i++) {
    if (free_handle(handles[i], i) != MC_OK) status = MC_ERROR_HANDLE;
  }
  return mci_end(call, status);
}
