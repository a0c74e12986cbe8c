/* Estimates the power density of a chirp in noise. A linear chirp spreads its power of 1/2 evenly
 * over the band that it sweeps, and white noise spreads its variance up to half the rate. */
#include <matc.h>

#include <math.h>
#include <stdio.h>

enum { RATE = 8000, SECONDS = 8, SAMPLES = RATE * SECONDS };

static bool has_level(const char *name, mc_expr f, mc_expr density, double low, double high,
                      double expected) {
  const mc_expr band = MC(f > low && f < high, f, low, high);
  const double found = mc_item(MC(sum(band ? density : 0) / sum(band), band, density));
  printf("%-15s %4.0f to %4.0f Hz: %.2e per Hz, expected %.2e\n", name, low, high, found, expected);
  return fabs(found / expected - 1) < 0.05;
}

int main(void) {
  const mc_exec exec = mc_auto();
  const mc_scope scope = mc_scope_begin();
  const double from = 1000, to = 2000, deviation = 0.5;
  const mc_expr t = mc_linspace(MC_F64, 0, SECONDS, SAMPLES, MC_ENDPOINT(false));
  const mc_expr chirp = mc_chirp(MC_F32, t, from, SECONDS, to);
  const mc_expr noise = mc_random(MC_F32, mc_shape_of(t), MC_NORMAL, MC_SEED(1));
  const mc_tensor x =
      mc_temp(mc_eval(exec, MC(chirp + deviation * noise, chirp, deviation, noise)));

  const mc_welch_result estimate = mc_welch(x, MC_FS(RATE));
  const mc_tensor density = mc_temp(mc_eval(exec, estimate.Pxx));

  const double noise_level = deviation * deviation / (RATE / 2.0), chirp_level = 0.5 / (to - from);
  bool right =
      has_level("chirp and noise", estimate.f, density, 1100, 1900, chirp_level + noise_level);
  right &= has_level("noise alone", estimate.f, density, 2200, 3900, noise_level);
  mc_scope_end(scope);
  if (!right) fprintf(stderr, "wrong: expected each level within 5%%\n");
  return !right;
}
