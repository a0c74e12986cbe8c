/* A row of the op table as a function in a kernel. */
#include <ctype.h>
#include <string.h>

#include "jit/embedded.h"
#include "jit/render/render.h"

/* Includes the helper file, of those that both dialects share, that defines a function. */
static void include_definition(mci_renderer *renderer, const char *function) {
  const char *definition = MCI_TEXT(renderer, " %s(", function);
  for (int i = 0; i < mci_embedded_file_count; i++) {
    const mci_embedded_file *file = &mci_embedded_files[i];
    if (!strstr(file->path, "/host/") && strstr(file->text, definition))
      mci_include(renderer, file->path);
  }
}

/* `prefix` is "v" if the operands are vectors. */
static const char *replace_word(mci_renderer *renderer, const char *word, mc_dtype dtype,
                                const char *prefix) {
  const int bits = 8 * mci_dtype_bytes(dtype);
  const bool vectors = *prefix && renderer->lanes;
  if (strcmp(word, "T") == 0) return MCI_TEXT(renderer, "%s%s", prefix, mci_type_name(dtype));
  /* Single values narrower than an int would be promoted to one, which may not overflow. */
  if (strcmp(word, "U") == 0)
    return MCI_TEXT(renderer, "%su%d", prefix, vectors || bits > 32 ? bits : 32);
  if (strcmp(word, "WIDTH") == 0) return MCI_TEXT(renderer, "%d", bits);
  if (strcmp(word, "INF") == 0) return MCI_TEXT(renderer, "INF_%s", mci_type_name(dtype));
  if (islower((unsigned char)*word) && strchr(word, '_')) include_definition(renderer, word);
  return word;
}

static const char *instantiate(mci_renderer *renderer, const char *code, mc_dtype dtype,
                               const char *prefix) {
  static const char math[] = "MATH(";
  mci_lines pieces = {0};
  while (*code) {
    int length = 0;
    const char *piece;
    if (strncmp(code, math, strlen(math)) == 0) {
      code += strlen(math);
      length = (int)strcspn(code, ")") + 1;
      piece = MCI_TEXT(renderer, "%s%.*s%s", renderer->lanes ? "__builtin_" : "", length - 1, code,
                       dtype == MC_F32 ? "f" : "");
    } else {
      while (isalnum((unsigned char)code[length]) || code[length] == '_') length++;
      if (length == 0) length = 1;
      piece = replace_word(renderer, MCI_TEXT(renderer, "%.*s", length, code), dtype, prefix);
    }
    (void)MCI_PUSH(renderer->pool, pieces, piece);
    code += length;
  }
  return mci_join(renderer, &pieces, "");
}

/* "vf32 a, vf32 b" */
static const char *list_operands(mci_renderer *renderer, int arity, const char *before,
                                 const char *after) {
  const char *list = "";
  for (int i = 0; i < arity; i++)
    list = MCI_TEXT(renderer, "%s%s%s%c%s", list, i ? ", " : "", before, 'a' + i, after);
  return list;
}

static const char *define(mci_renderer *renderer, const char *name, mci_op op, mc_dtype dtype) {
  const mci_op_row *row = &mci_ops[op];
  const mci_op_code code = mci_is_float(dtype) ? row->real : row->integer;
  const bool predicate = mci_is_predicate(op);
  const char *type = mci_type_name(dtype), *result = predicate ? "bool" : type;
  const char *typed = MCI_TEXT(renderer, "v%s ", type);
  if (code.on_vectors || !renderer->lanes) {
    return MCI_TEXT(renderer, "HELPER v%s %s(%s) { return %s(%s); }", result, name,
                    list_operands(renderer, row->arity, typed, ""), predicate ? "TRUTH" : "",
                    instantiate(renderer, code.text, dtype, "v"));
  }
  const char *loads = "";
  for (int i = 0; i < row->arity; i++)
    loads = MCI_TEXT(renderer, "%s const %s %c = %cs[lane];", loads, type, 'a' + i, 'a' + i);
  return MCI_TEXT(renderer,
                  "HELPER v%s %s(%s) {\n  v%s result;\n"
                  "  for (int lane = 0; lane < LANES; lane++) {%s result[lane] = %s(%s); }\n"
                  "  return result;\n}",
                  result, name, list_operands(renderer, row->arity, typed, "s"), result, loads,
                  predicate ? "-" : "", instantiate(renderer, code.text, dtype, ""));
}

const char *mci_op_function(mci_renderer *renderer, mci_op op, mc_dtype dtype) {
  const char *name = MCI_TEXT(renderer, "%s_%s", mci_ops[op].name, mci_type_name(dtype));
  if (!mci_is_new_name(renderer, name)) return name;
  if (renderer->lanes && mci_is_float(dtype)) {
    const char *path = MCI_TEXT(renderer, "kernels/host/math/%s.h", mci_ops[op].name);
    const mci_embedded_file *file = mci_find_embedded(path, strlen(path));
    if (file && strstr(file->text, MCI_TEXT(renderer, " %s(", name))) {
      mci_include(renderer, path);
      return name;
    }
  }
  const char *definition = define(renderer, name, op, dtype);
  (void)MCI_PUSH(renderer->pool, renderer->functions, definition);
  return name;
}
