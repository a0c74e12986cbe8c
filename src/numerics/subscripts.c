#include "numerics/subscripts.h"

#include <matc/contractions.h>
#include <string.h>

#include "core/error.h"
#include "formula/tokens.h"

typedef enum { LABEL, ELLIPSIS, COMMA, ARROW, END, STRAY } token_kind;

typedef struct {
  token_kind kind;
  const char *start, *end;
} token;

static token token_at(const char *at) {
  at += strspn(at, " \t\n");
  if ((*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z')) return (token){LABEL, at, at + 1};
  if (strncmp(at, "...", 3) == 0) return (token){ELLIPSIS, at, at + 3};
  if (strncmp(at, "->", 2) == 0) return (token){ARROW, at, at + 2};
  if (*at == ',') return (token){COMMA, at, at + 1};
  return (token){*at ? STRAY : END, at, at};
}

static const char *stray_cause(char character) {
  if (character == '.') return "an ellipsis is three dots";
  if (character == '-' || character == '>') return "the arrow before the result is \"->\"";
  return "a label is a letter from a to z or A to Z; for numbers, use mc_contract";
}

/* Leaves *next at what ends the list. */
static mc_status parse_list(const char *text, token *next, mc_shape *list) {
  int labels = 0, ellipsis = -1;
  int64_t letters[MC_MAX_RANK];
  for (; next->kind == LABEL || next->kind == ELLIPSIS; *next = token_at(next->end)) {
    if (next->kind == ELLIPSIS) {
      if (ellipsis >= 0) return mci_formula_error(text, next->start, "this is a second ellipsis");
      ellipsis = labels;
    } else if (labels == MC_MAX_RANK) {
      return mci_formula_error(text, next->start, "a tensor has at most %d axes", MC_MAX_RANK);
    } else {
      letters[labels++] = (unsigned char)*next->start;
    }
  }
  if (next->kind == STRAY)
    return mci_formula_error(text, next->start, "%s", stray_cause(*next->start));
  list->rank = 0;
  for (int i = 0; i <= labels; i++) {
    /* Beside the most labels that there can be, it stands for no axis. */
    if (i == ellipsis && labels < MC_MAX_RANK) list->dim[list->rank++] = MC_ELLIPSIS;
    if (i < labels) list->dim[list->rank++] = letters[i];
  }
  return MC_OK;
}

mc_status mci_parse_subscripts(const char *text, size_t count, mc_shape *lists, bool *has_result) {
  token next = token_at(text);
  for (size_t i = 0; i < count; i++) {
    MCI_TRY(parse_list(text, &next, &lists[i]));
    if ((next.kind == COMMA) != (i + 1 < count)) {
      return mci_formula_error(text, next.start, "there %s %zu operand%s, and subscripts for %s",
                               count == 1 ? "is" : "are", count, count == 1 ? "" : "s",
                               next.kind == COMMA ? "more" : "fewer");
    }
    if (next.kind == COMMA) next = token_at(next.end);
  }
  *has_result = next.kind == ARROW;
  if (!*has_result) return MC_OK;
  next = token_at(next.end);
  MCI_TRY(parse_list(text, &next, &lists[count]));
  return next.kind == END ? MC_OK : mci_formula_error(text, next.start, "there is only one result");
}

void mci_point_at_subscript(const char *text, size_t list, int item) {
  token next = token_at(text);
  for (; list; next = token_at(next.end)) list -= next.kind == COMMA || next.kind == ARROW;
  for (; item; item--) next = token_at(next.end);
  const mc_status status = mci_pending_status();
  mci_set_formula_error(text, next.start, "%s", mci_pending_cause());
  mci_set_pending(status, "%s", mci_pending_cause());
}
