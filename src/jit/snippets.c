/* C has no namespaces. So on the host each name that a snippet uses is a macro for a numbered name,
 * unless it is a macro already. On both targets the snippet's own macros end with it. */
#include "jit/snippets.h"

#include "expr/c_tokens.h"

typedef struct {
  mci_c_token token;
  bool is_macro; /* The snippet defines or tests it. */
} name;

typedef struct {
  mci_pool *pool;
  mci_interner spellings;
  MCI_LIST_OF(name) names;
  MCI_LIST_OF(char) text;
} writer;

MCI_PRINTF(2, 3) static void print(writer *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *piece = mci_vformat(out->pool, format, arguments);
  va_end(arguments);
  for (; *piece; piece++) (void)MCI_PUSH(out->pool, out->text, *piece);
}

static void add_name(writer *out, mci_c_token token, bool is_macro) {
  const int id = mci_intern(out->pool, &out->spellings, token.start, (size_t)token.length);
  if (id == out->names.count) (void)MCI_PUSH(out->pool, out->names, (name){token, false});
  out->names.items[id].is_macro |= is_macro;
}

static bool is_reserved(mci_c_token token) {
  const char *at = token.start;
  return (at[0] == '_' && (at[1] == '_' || (at[1] >= 'A' && at[1] <= 'Z'))) ||
         strncmp(at, "mci_", 4) == 0 || mci_c_token_is(token, "defined") ||
         mci_c_token_among(token, mci_c_keywords);
}

static void collect_names(writer *out, const char *text) {
  int place = 0; /* on a directive's line */
  for (mci_c_token token = mci_first_c_token(text); token.kind; token = mci_next_c_token(token)) {
    if (mci_c_token_is(token, "__attribute__")) token = mci_after_brackets(mci_next_c_token(token));
    place = token.start == token.directive ? 0 : place + 1;
    if (token.kind != MCI_C_NAME || is_reserved(token) || (token.directive && place == 1)) continue;
    if (mci_is_in_directive(token, " if ifdef ifndef elif undef ")) {
      add_name(out, token, true);
    } else if (!token.directive || mci_is_in_directive(token, " define ")) {
      add_name(out, token, token.directive && place == 2);
    }
  }
}

#define SHOW(name) (name)->token.length, (name)->token.start

/* `verb` is push or pop. */
static void print_saving(writer *out, const char *verb, bool macros) {
  for (int i = 0; i < out->names.count; i++) {
    const name *each = &out->names.items[i];
    if (each->is_macro == macros) print(out, "#pragma %s_macro(\"%.*s\")\n", verb, SHOW(each));
  }
}

static void print_renaming(writer *out, int number) {
  print_saving(out, "push", false);
  for (int i = 0; i < out->names.count; i++) {
    const name *each = &out->names.items[i];
    if (each->is_macro) continue;
    print(out, "#ifndef %.*s\n#define %.*s mci_snippet%d_%.*s\n#endif\n", SHOW(each), SHOW(each),
          number, SHOW(each));
  }
}

static const char *c_type(mc_dtype dtype) {
  static const char *const types[MCI_DTYPE_COUNT] = {
      [MC_BOOL] = "bool",    [MC_I8] = "int8_t",  [MC_I16] = "int16_t",  [MC_I32] = "int32_t",
      [MC_I64] = "int64_t",  [MC_U8] = "uint8_t", [MC_U16] = "uint16_t", [MC_U32] = "uint32_t",
      [MC_U64] = "uint64_t", [MC_F32] = "float",  [MC_F64] = "double",   [MC_C64] = "mc_c64",
      [MC_C128] = "mc_c128"};
  return dtype == MC_NO_DTYPE ? "T" : types[dtype];
}

static void print_entry(writer *out, const mci_callee *callee, bool for_host, int number) {
  const mci_snippet *snippet = callee->snippet;
  const mc_dtype result = mci_decided(callee, snippet->result);
  print(out, "static %s %s mci_snippet%d(",
        for_host ? "__inline__ __attribute__((__always_inline__, __flatten__))" : "__forceinline__",
        c_type(mci_real_dtype(result)), number);
  for (int i = 0; i < snippet->parameter_count; i++) {
    const mc_dtype dtype = mci_decided(callee, snippet->parameters[i]);
    print(out, "%s mci_real%d, ", c_type(mci_real_dtype(dtype)), i);
    if (mci_is_complex(dtype)) print(out, "%s mci_imag%d, ", c_type(mci_real_dtype(dtype)), i);
  }
  print(out, "int mci_wants_imag) {\n");
  for (int i = 0; i < snippet->parameter_count; i++) {
    const mc_dtype dtype = mci_decided(callee, snippet->parameters[i]);
    if (mci_is_complex(dtype))
      print(out, "  const %s mci_pair%d = {mci_real%d, mci_imag%d};\n", c_type(dtype), i, i, i);
  }
  print(out, "  const %s mci_result = %s(", c_type(result), snippet->name);
  for (int i = 0; i < snippet->parameter_count; i++) {
    const bool pair = mci_is_complex(mci_decided(callee, snippet->parameters[i]));
    print(out, "%smci_%s%d", i ? ", " : "", pair ? "pair" : "real", i);
  }
  print(
      out, ");\n  return %s;\n}\n",
      mci_is_complex(result) ? "mci_wants_imag ? mci_result.imag : mci_result.real" : "mci_result");
}

const char *mci_snippet_text(mci_pool *pool, const mci_callee *callee, bool for_host, int number) {
  static const char complex_types[] =
      "typedef struct { float real, imag; } mc_c64;\n"
      "typedef struct { double real, imag; } mc_c128;\n";
  const mci_snippet *snippet = callee->snippet;
  writer *out = &(writer){.pool = pool};
  collect_names(out, complex_types);
  collect_names(out, "T");
  collect_names(out, snippet->source);

  /* A function that another object could replace would not be inlined. */
  if (for_host) print(out, "#pragma GCC visibility push(hidden)\n");
  if (for_host && number) print_renaming(out, number);
  if (!for_host) print(out, "namespace mci_names%d {\n", number);
  print(out, "%s", complex_types);
  if (callee->generic != MC_NO_DTYPE) print(out, "typedef %s T;\n", c_type(callee->generic));
  print_saving(out, "push", true);
  /* The empty line ends a last line that a backslash would continue. */
  print(out, "#line 1 \"" MCI_SNIPPET_FILE "%s\"\n%s\n\n#line 1 \"what follows %s\"\n",
        snippet->name, snippet->source, snippet->name);
  print_saving(out, "pop", true);
  print_entry(out, callee, for_host, number);
  if (!for_host) print(out, "}\nusing mci_names%d::mci_snippet%d;\n", number, number);
  if (for_host && number) print_saving(out, "pop", false);
  if (for_host) print(out, "#pragma GCC visibility pop\n");
  (void)MCI_PUSH(pool, out->text, '\0');
  return out->text.items;
}
