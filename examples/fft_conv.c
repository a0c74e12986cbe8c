/* Convolves by FFT and checks it against the direct sum. The result's length, 65551, is prime.
 * Usage: fft_conv [TAPS], by default 16. */
#include <matc.h>

#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 65551 };

static bool agrees(const char *name, mc_exec exec, mc_expr e, mc_tensor direct) {
  const mc_tensor found = mc_temp(mc_eval(exec, e));
  const double error = mc_item(MC(max(abs(found - direct)) / max(abs(direct)), found, direct));
  printf("%-32s differs from the direct sum by %.1e\n", name, error);
  return error < 1e-5;
}

int main(int argc, char **argv) {
  const long taps = argc > 1 ? strtol(argv[1], NULL, 10) : 16;
  if (taps < 1 || taps > LENGTH) {
    fprintf(stderr, "usage: fft_conv [TAPS], from 1 to %d\n", LENGTH);
    return 2;
  }
  const mc_exec exec = mc_auto();
  const mc_scope scope = mc_scope_begin();
  const mc_tensor x =
      mc_temp(mc_eval(exec, mc_random(MC_F32, MC_SHAPE(LENGTH - taps + 1), MC_NORMAL)));
  const mc_tensor h = mc_temp(mc_eval(exec, mc_random(MC_F32, MC_SHAPE(taps), MC_NORMAL)));
  const mc_tensor direct = mc_temp(mc_eval(exec, mc_convolve(x, h, MC_DIRECT)));

  /* The convolution theorem by hand. An FFT takes any length, although a prime one is slow. */
  const mc_expr product = mc_mul(mc_rfft(x, MC_N(LENGTH)), mc_rfft(h, MC_N(LENGTH)));
  bool right = agrees("irfft(rfft(x) * rfft(h))", exec, mc_irfft(product, MC_N(LENGTH)), direct);
  /* This picks quick lengths itself. */
  right &= agrees("mc_convolve(x, h, MC_BY_FFT)", exec, mc_convolve(x, h, MC_BY_FFT), direct);

  mc_scope_end(scope);
  if (!right) fprintf(stderr, "wrong: expected differences below 1e-5\n");
  return !right;
}
