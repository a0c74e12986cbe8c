/* The time of an operator that is written as a snippet, beside that of the same formula. */
#include <matc.h>

#include <stdio.h>
#include <time.h>

enum { ELEMENTS = 1 << 16, ATTEMPTS = 30, RUNS = 20 };

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* For each element, in the best attempt. */
static double nanoseconds(mc_tensor out, mc_expr e) {
  double best = 0;
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    const double start = seconds();
    for (int run = 0; run < RUNS; run++) mc_run(mc_host_threads(1), out, e);
    const double took = seconds() - start;
    if (attempt == 0 || took < best) best = took;
  }
  return best / RUNS / ELEMENTS * 1e9;
}

int main(void) {
  static const char *const texts[] = {"x > 0 ? x : 0.1f * x", "fmin(fmax(x, 0), 1) * (3 - 2 * x)",
                                      "log1p(exp(x))", "sin(x)"};
  const mc_tensor x = mc_eval(mc_host(), mc_random(MC_F32, MC_SHAPE(ELEMENTS), MC_NORMAL));
  const mc_tensor by_formula = mc_new(MC_F32, MC_SHAPE(ELEMENTS));
  const mc_tensor by_snippet = mc_new(MC_F32, MC_SHAPE(ELEMENTS));
  bool agree = true;
  printf("| Function | Formula | Snippet |\n|---|--:|--:|\n");
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    char name[32], source[128];
    snprintf(name, sizeof name, "timed%zu", i);
    snprintf(source, sizeof source, "float %s(float x) { return %s; }", name, texts[i]);
    mc_define_operator(name, source);
    const double formula = nanoseconds(by_formula, mc_formula_n(texts[i], "x", &x, 1));
    printf("| `%s` | %.2f | %.2f |\n", texts[i], formula,
           nanoseconds(by_snippet, mc_apply(name, x)));
    agree &= mc_allclose(by_formula, by_snippet);
  }
  mc_free(x, by_formula, by_snippet);
  if (!agree) fprintf(stderr, "snippets: a snippet's values differ from its formula's\n");
  return mc_check() == MC_OK && agree ? 0 : 1;
}
