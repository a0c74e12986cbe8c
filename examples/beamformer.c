/* An MVDR beamformer on a line of antennas, half a wavelength apart. It looks at 10 degrees, and
 * learns from the data alone to put a null on an interferer at -23 degrees, 30 dB above the noise.
 */
#include <matc.h>
#include <math.h>
#include <stdio.h>

enum { ANTENNAS = 16, SNAPSHOTS = 512 };

/* What the antennas get from a plane wave, as a column. */
static mc_expr steering(double degrees) {
  const mc_expr k = mc_reshape(mc_arange(MC_F64, 0, ANTENNAS, 1), MC_SHAPE(ANTENNAS, 1));
  return MC(expj(M_PI * k * sin(degrees * M_PI / 180)), k, degrees);
}

static double gain_in_db(mc_expr weights, mc_expr wave) {
  return 20 * log10(mc_item(mc_abs(mc_vdot(weights, wave))));
}

int main(void) {
  const mc_exec exec = mc_auto();
  const mc_expr look = steering(10), jammer = steering(-23);
  const mc_expr noise = mc_random(MC_C128, MC_SHAPE(ANTENNAS, SNAPSHOTS), MC_NORMAL, MC_SEED(1));
  const mc_expr jamming = mc_random(MC_C128, MC_SHAPE(SNAPSHOTS), MC_NORMAL, MC_SEED(2));
  const mc_expr x = MC(sqrt(1000) * jammer * jamming + noise, jammer, jamming, noise);

  /* The weights with the least output power of all those that pass the look direction unchanged. */
  const mc_expr covariance = mc_div(mc_matmul(x, mc_conj(mc_matrix_transpose(x))), SNAPSHOTS);
  const mc_expr whitened = mc_solve(covariance, look);
  const mc_tensor weights = mc_eval(exec, mc_div(whitened, mc_vdot(look, whitened)));

  const double passed = gain_in_db(weights, look), nulled = gain_in_db(weights, jammer);
  const double plain = gain_in_db(mc_div(look, ANTENNAS), jammer);
  printf("look direction: %.2f dB\n", passed);
  printf("interferer: %.1f dB, against %.1f dB for delay and sum\n", nulled, plain);

  mc_free(weights);
  return fabs(passed) < 1e-6 && nulled < -60 && nulled < plain - 20 && mc_check() == MC_OK ? 0 : 1;
}
