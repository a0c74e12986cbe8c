/* A pulse-Doppler radar: pulse compression, a three-pulse canceller, a Doppler FFT and CFAR
 * detection. It must find the moving targets that are planted below the noise, and nothing else:
 * not even a building whose echo is far stronger.
 * Usage: radar [CHANNELS PULSES SAMPLES WAVEFORM], by default 16 128 9000 1000. */
#include <matc.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* CFAR compares each cell with a ring of others, outside the guard cells that its own echo fills.
 */
enum { GUARD = 5, RING = 2, RING_CELLS = (GUARD + 2 * RING) * (GUARD + 2 * RING) - GUARD * GUARD };
static const double false_alarm_rate = 1e-14;

typedef struct {
  int64_t doppler, range; /* in bins */
  double amplitude;
} target;

/* Each step takes and gives [channel, pulse or Doppler bin, sample or range bin]. */
static mc_expr compress(mc_expr echoes, mc_expr waveform) {
  return mc_correlate(echoes, mc_mul(waveform, mc_hamming(MC_F32, mc_count(waveform))), MC_VALID);
}

/* The taps 1, -2, 1 remove whatever stays the same from pulse to pulse. */
static mc_expr cancel(mc_expr ranges) { return mc_diff(ranges, MC_N(2), MC_AXIS(1)); }

static mc_expr doppler_power(mc_expr moving, int64_t bins) {
  const mc_expr taper = mc_expand_dims(mc_hamming(MC_F32, mc_size(moving, 1)), 1);
  return mc_abs2(mc_fft(mc_mul(moving, taper), MC_AXIS(1), MC_N(bins)));
}

static mc_expr detect(mc_expr power) {
  const mc_expr ring = mc_pad(mc_zeros(MC_F32, MC_SHAPE(GUARD, GUARD)), RING, MC_FILL(1));
  const mc_expr around = mc_convolve2d(power, ring, MC_SAME, MC_WRAP);
  const double factor = pow(false_alarm_rate, -1.0 / RING_CELLS) - 1;
  return MC(power > factor * around, power, factor, around);
}

static void add_echo(mc_exec exec, mc_tensor echoes, mc_expr waveform, target from) {
  const int64_t pulses = mc_size(echoes, 1);
  const mc_expr turns = mc_linspace(MC_F32, 0, from.doppler, pulses, MC_ENDPOINT(false));
  const mc_expr shift =
      mc_expand_dims(MC(from.amplitude * expj(2 * M_PI * turns), from.amplitude, turns), 1);
  const mc_expr heard = mc_slice_axis(echoes, 2, from.range, from.range + mc_count(waveform));
  mc_run_all(exec, mc_add_assign(heard, mc_mul(shift, waveform)));
}

/* Gives whether every channel sees it, and then clears its guard cells. */
static bool claim(mc_exec exec, mc_tensor hits, target sought) {
  const int64_t doppler = sought.doppler, range = sought.range;
  const int64_t channels =
      mc_get_int(mc_sum(mc_index(mc_index(hits, 2, range), 1, doppler)), MC_SCALAR);
  printf("the target at range %ld, Doppler bin %ld is seen in %ld channels\n", (long)range,
         (long)doppler, (long)channels);
  mc_run(exec,
         mc_slice(hits, MC_AT(0, doppler - GUARD / 2, range - GUARD / 2),
                  MC_AT(MC_END, doppler + GUARD / 2 + 1, range + GUARD / 2 + 1)),
         false);
  return channels == mc_size(hits, 0);
}

int main(int argc, char **argv) {
  long sizes[] = {16, 128, 9000, 1000};
  for (int i = 0; argc == 5 && i < 4; i++) sizes[i] = strtol(argv[i + 1], NULL, 10);
  const long pulses = sizes[1], length = sizes[3], ranges = sizes[2] - length + 1;
  if ((argc != 1 && argc != 5) || sizes[0] < 1 || pulses < 32 || length < 64 || ranges < 64) {
    fprintf(stderr, "usage: radar [CHANNELS PULSES SAMPLES WAVEFORM], at least 1 32 127 64\n");
    return 2;
  }
  const mc_exec exec = mc_auto();
  const mc_scope scope = mc_scope_begin();
  const mc_expr t = mc_arange(MC_F64, 0, length, 1);
  const mc_tensor waveform = mc_temp(mc_eval(exec, mc_chirp(MC_C64, t, -0.5, length, 0.5)));
  const mc_shape shape = MC_SHAPE(sizes[0], pulses, sizes[2]);
  const mc_expr noise = mc_random(MC_F32, shape, MC_NORMAL); /* Each use draws anew. */
  const mc_tensor echoes = mc_temp(mc_eval(exec, mc_complex(noise, noise)));

  /* Summing over the waveform and the pulses lifts an echo this faint well clear of the noise. */
  const double faint = 30 / sqrt((double)(pulses * length));
  const target targets[] = {{pulses / 4, ranges / 5, faint},
                            {pulses / 2, ranges / 2, faint},
                            {pulses * 2 / 3, ranges * 7 / 8, faint}};
  const target building = {0, ranges / 3, 100 * faint};
  for (int i = 0; i < 3; i++) add_echo(exec, echoes, waveform, targets[i]);
  add_echo(exec, echoes, waveform, building);

  const mc_tensor hits =
      mc_temp(mc_eval(exec, detect(doppler_power(cancel(compress(echoes, waveform)), pulses))));

  bool right = true;
  for (int i = 0; i < 3; i++) right &= claim(exec, hits, targets[i]);
  const int64_t false_alarms = mc_get_int(mc_sum(hits), MC_SCALAR);
  printf("%ld false alarms in %ld cells\n", (long)false_alarms, (long)mc_count(hits));
  right &= false_alarms == 0 && mc_check() == MC_OK;
  mc_scope_end(scope);
  if (!right) fprintf(stderr, "wrong: expected each target in every channel, and nothing else\n");
  return !right;
}
