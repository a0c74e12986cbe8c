/* What the library must know of a snippet before any compiler has seen it. */
#include <stdio.h>

#include "expr/c_tokens.h"
#include "expr/c_types.h"
#include "expr/custom.h"

static int line_of(const mci_snippet *snippet, mci_c_token token) {
  int line = 1;
  for (const char *at = snippet->source; at < token.start; at++) line += *at == '\n';
  return line;
}

#define FAIL(snippet, token, format, ...)                                                        \
  mci_fail(MC_ERROR_VALUE, "line %d of '%s': " format, line_of(snippet, token), (snippet)->name, \
           __VA_ARGS__)

/* kernels/snippet.h stands for the standard headers. Any other might change under a cached kernel.
 */
static mc_status blank_includes(const mci_snippet *snippet, char *text) {
  for (mci_c_token token = mci_first_c_token(text); token.kind; token = mci_next_c_token(token)) {
    if (!mci_is_in_directive(token, " include include_next import ")) continue;
    const mci_c_token open = mci_next_c_token(mci_next_c_token(token));
    const mci_c_token header = mci_next_c_token(open);
    if (!mci_c_token_is(open, "<") ||
        !mci_c_token_among(header, " math tgmath stdint stdbool float ") ||
        strncmp(header.start + header.length, ".h>", 3) != 0) {
      return FAIL(snippet, token, "a snippet can include only %s",
                  "<math.h>, <tgmath.h>, <float.h>, <stdint.h> and <stdbool.h>");
    }
    memset(text + (token.start - text), ' ',
           (size_t)(header.start + header.length + 3 - token.start));
    token.directive = NULL;
  }
  return MC_OK;
}

/* The next token that the compiler proper would see, but for attributes. */
static mci_c_token next_in_code(mci_c_token token) {
  for (token = mci_next_c_token(token); token.kind;) {
    if (token.directive) {
      token = mci_next_c_token(token);
    } else if (mci_c_token_is(token, "__attribute__")) {
      token = mci_after_brackets(mci_next_c_token(token));
    } else {
      break;
    }
  }
  return token;
}

/* Gives the start of the function's first declaration, and its name there. */
static mc_status find_function(const mci_snippet *snippet, mci_c_token *start, mci_c_token *name) {
  int depth = 0;
  *start = *name = next_in_code((mci_c_token){.start = snippet->source});
  for (mci_c_token next; name->kind; *name = next) {
    next = next_in_code(*name);
    if (depth == 0 && mci_c_token_is(*name, snippet->name) && mci_c_token_is(next, "("))
      return MC_OK;
    depth += mci_c_token_is(*name, "{") - mci_c_token_is(*name, "}");
    if (mci_c_token_among(*name, " ; } ")) *start = next;
  }
  return mci_fail(MC_ERROR_VALUE,
                  "the source has no function '%s' outside all braces. Write one such as: float "
                  "%s(float x) { ... }",
                  snippet->name, snippet->name);
}

static bool find_type(const char *spelling, mc_dtype *dtype) {
  static const mci_c_type own[] = {{"T", MC_NO_DTYPE}, {"bool", MC_BOOL},    {"_Bool", MC_BOOL},
                                   {"mc_c64", MC_C64}, {"mc_c128", MC_C128}, {0}};
  const mci_c_type *const lists[] = {own, mci_c_types};
  for (int i = 0; i < 2; i++) {
    for (const mci_c_type *type = lists[i]; type->spelling; type++) {
      *dtype = type->dtype;
      /* CUDA lacks C's complex types. */
      if (strcmp(type->spelling, spelling) == 0) return i == 0 || !mci_is_complex(*dtype);
    }
  }
  return false;
}

/* Reads up to `end`, or to the end of a parameter, whose last word may be its name. */
static mc_status read_type(const mci_snippet *snippet, mci_c_token *token, const char *end,
                           mc_dtype *dtype) {
  const mci_c_token first = *token;
  char words[128] = "";
  for (; token->kind && token->start != end && !mci_c_token_among(*token, " , ) ");
       *token = next_in_code(*token)) {
    if (mci_c_token_among(*token, " static inline const register ")) continue;
    const size_t used = strlen(words);
    snprintf(words + used, sizeof words - used, "%s%.*s", used ? " " : "", token->length,
             token->start);
  }
  if (find_type(words, dtype)) return MC_OK;
  char *space = end ? NULL : strrchr(words, ' ');
  if (space && mci_first_c_token(space).kind == MCI_C_NAME &&
      !mci_c_token_among(mci_first_c_token(space), mci_c_keywords)) {
    *space = '\0';
    if (find_type(words, dtype)) return MC_OK;
  }
  return FAIL(snippet, first,
              "%s cannot have the type '%s'. Use float, double, bool, an integer type such as "
              "int32_t, mc_c64, mc_c128, or T for the operands' own",
              end ? "the result" : "a parameter", words);
}

static mc_status read_signature(mci_snippet *snippet) {
  mci_c_token token, name;
  MCI_TRY(find_function(snippet, &token, &name));
  MCI_TRY(read_type(snippet, &token, name.start, &snippet->result));
  token = next_in_code(name);
  if (mci_c_token_among(next_in_code(token), " void ) ") &&
      !mci_c_token_is(next_in_code(next_in_code(token)), "*"))
    return FAIL(snippet, name, "%s",
                "it needs a parameter, whose operand gives the result its shape");
  bool generic = false;
  while (mci_c_token_among(token, " ( , ")) {
    if (snippet->parameter_count == MCI_MAX_SNIPPET_PARAMETERS)
      return FAIL(snippet, token, "it has more than %d parameters", MCI_MAX_SNIPPET_PARAMETERS);
    mc_dtype *dtype = &snippet->parameters[snippet->parameter_count++];
    token = next_in_code(token);
    MCI_TRY(read_type(snippet, &token, NULL, dtype));
    generic |= *dtype == MC_NO_DTYPE;
  }
  if (snippet->result == MC_NO_DTYPE && !generic)
    return FAIL(snippet, name, "%s", "the result is T, so a parameter must be T too");
  return MC_OK;
}

/* It decides only when threads pay, and whether a shared result is stored or computed again. */
static int estimate_cost(const char *source) {
  enum { LOOP_COST = 256, MOST = 1024 };
  int cost = 1;
  for (mci_c_token token = mci_first_c_token(source); token.kind && cost < MOST;
       token = mci_next_c_token(token)) {
    cost += mci_c_token_among(token, " + - * / % < > & | ^ ? ");
    cost += mci_c_token_among(token, " for while goto ") * LOOP_COST;
    mci_c_token without_f = token;
    without_f.length -= token.start[token.length - 1] == 'f';
    for (int op = 0; token.kind == MCI_C_NAME && op < MCI_OP_COUNT; op++) {
      if (mci_c_token_is(token, mci_ops[op].name) || mci_c_token_is(without_f, mci_ops[op].name))
        cost += mci_ops[op].cost;
    }
  }
  return cost;
}

mc_status mci_read_snippet(mci_snippet *snippet, char *text) {
  MCI_TRY(blank_includes(snippet, text));
  snippet->cost = estimate_cost(text);
  return read_signature(snippet);
}
