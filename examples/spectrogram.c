/* Follows a chirp through noise: in each segment, the strongest bin should be at its frequency. */
#include <matc.h>

#include <stdio.h>

enum { RATE = 8000, SECONDS = 2, SAMPLES = RATE * SECONDS, SEGMENT = 256 };

int main(void) {
  const mc_exec exec = mc_auto();
  const mc_scope scope = mc_scope_begin();
  const double from = 500, to = 3500, slope = (to - from) / SECONDS;
  const mc_expr t = mc_linspace(MC_F64, 0, SECONDS, SAMPLES, MC_ENDPOINT(false));
  const mc_expr noise = mc_random(MC_F32, mc_shape_of(t), MC_NORMAL, MC_SEED(1));
  const mc_tensor x = mc_temp(mc_eval(exec, mc_add(mc_chirp(MC_F32, t, from, SECONDS, to), noise)));

  const mc_spectrogram_result s = mc_spectrogram(x, MC_FS(RATE), MC_NPERSEG(SEGMENT));
  const mc_tensor track = mc_temp(mc_eval(exec, MC(take(s.f, argmax(s.Sxx, 0)), s.f, s.Sxx)));
  for (int64_t i = 0; i < mc_count(track); i += 10)
    printf("at %.2f s the peak is at %4.0f Hz\n", mc_get(s.t, MC_AT(i)), mc_get(track, MC_AT(i)));

  const double error = mc_item(MC(max(abs(track - (from + slope * s.t))), track, from, slope, s.t));
  const double bin = (double)RATE / SEGMENT;
  printf("it strays from the chirp by at most %.0f Hz; bins are %.2f Hz apart\n", error, bin);
  mc_scope_end(scope);
  if (error < 1.5 * bin) return 0;
  fprintf(stderr, "wrong: expected it within a bin and a half\n");
  return 1;
}
