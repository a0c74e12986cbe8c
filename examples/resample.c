/* Resamples a tone by FFT, down and up, and compares it with the tone sampled at the new rate. */
#include <matc.h>

#include <stdio.h>

enum { SAMPLES = 48000, CYCLES = 440 };

/* One second of it. FFT resampling takes a signal to be periodic, as this one is. */
static mc_expr tone(int64_t samples) {
  const mc_expr t = mc_linspace(MC_F64, 0, 1, samples, MC_ENDPOINT(false));
  const int cycles = CYCLES;
  return mc_cast(MC(sin(2 * M_PI * cycles * t), cycles, t), MC_F32);
}

int main(void) {
  const mc_exec exec = mc_auto();
  const mc_scope scope = mc_scope_begin();
  const mc_tensor recorded = mc_temp(mc_eval(exec, tone(SAMPLES)));
  const int64_t rates[] = {8000, 44100, 96000};
  bool right = true;
  for (int i = 0; i < 3; i++) {
    const mc_tensor found = mc_temp(mc_eval(exec, mc_resample(recorded, rates[i])));
    const mc_expr wanted = tone(rates[i]);
    const double error = mc_item(MC(max(abs(found - wanted)), found, wanted));
    printf("%d Hz to %5ld Hz: off by at most %.1e\n", SAMPLES, (long)rates[i], error);
    right &= error < 1e-5;
  }
  mc_scope_end(scope);
  if (!right) fprintf(stderr, "wrong: expected errors below 1e-5\n");
  return !right;
}
