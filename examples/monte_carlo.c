/* Prices two call options by simulation, and compares each with its closed form.
 * Usage: monte_carlo [PATHS] */
#include <matc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 252 }; /* in the one year to expiry */
static const double spot = 100, strike = 105, rate = 0.05, volatility = 0.2;

typedef struct {
  double price, error;
} estimate;

static estimate discounted(mc_exec exec, mc_expr payoff) {
  const mc_tensor first = mc_temp(mc_new(MC_F32, MC_SCALAR)),
                  second = mc_temp(mc_new(MC_F32, MC_SCALAR));
  /* One run, so both sums see the same draws. */
  mc_run_all(exec, mc_assign(first, mc_mean(payoff)),
             mc_assign(second, MC(mean(payoff * payoff), payoff)));
  const double mean = mc_item(first), variance = mc_item(second) - mean * mean;
  return (estimate){exp(-rate) * mean, exp(-rate) * sqrt(variance / (double)mc_count(payoff))};
}

/* The normals are made inside the summing kernel, and never stored. */
static estimate european(mc_exec exec, int64_t paths) {
  const double drift = rate - volatility * volatility / 2;
  const mc_expr z = mc_random(MC_F32, MC_SHAPE(paths), MC_NORMAL);
  return discounted(exec, MC(maximum(spot * exp(drift + volatility * z) - strike, 0), spot, drift, volatility, z, strike));
}

/* It pays on the geometric mean of the daily prices. Each walk is used with its mirror image. */
static estimate asian(mc_exec exec, int64_t paths) {
  const double drift = rate - volatility * volatility / 2, step = volatility / sqrt(STEPS);
  const mc_expr t = mc_linspace(MC_F32, 1.0 / STEPS, 1, STEPS);
  const mc_expr walk = mc_cumsum(mc_random(MC_F32, MC_SHAPE(paths, STEPS), MC_NORMAL), 1);
  const mc_expr up = MC(spot * exp(mean(drift * t + step * walk, 1)), spot, drift, t, step, walk);
  const mc_expr down = MC(spot * exp(mean(drift * t - step * walk, 1)), spot, drift, t, step, walk);
  return discounted(
      exec, MC((maximum(up - strike, 0) + maximum(down - strike, 0)) / 2, up, down, strike));
}

/* For a price whose logarithm has moved by a normal with this mean and variance. */
static double closed_form(double mean, double variance) {
  const double d = (log(spot / strike) + mean) / sqrt(variance);
  return exp(-rate) / 2 *
         (spot * exp(mean + variance / 2) * erfc(-(d + sqrt(variance)) / sqrt(2)) -
          strike * erfc(-d / sqrt(2)));
}

static bool check(const char *name, estimate (*simulate)(mc_exec, int64_t), int64_t paths,
                  double exact) {
  estimate runs[3];
  for (int i = 0; i < 3; i++) {
    if (i < 2) mc_seed(2026);
    const mc_scope scope = mc_scope_begin();
    runs[i] = simulate(mc_auto(), paths);
    mc_scope_end(scope);
  }
  const bool repeats = runs[0].price == runs[1].price && runs[2].price != runs[0].price;
  printf("%s: %.4f +- %.4f, and exactly %.4f. It %s under mc_seed\n", name, runs[0].price,
         runs[0].error, exact, repeats ? "repeats" : "does not repeat");
  return repeats && fabs(runs[0].price - exact) < 4 * runs[0].error;
}

int main(int argc, char **argv) {
  const int64_t paths = argc > 1 ? strtoll(argv[1], NULL, 10) : 1 << 24;
  const double drift = rate - volatility * volatility / 2, variance = volatility * volatility,
               n = STEPS;
  bool right = check("European", european, paths, closed_form(drift, variance));
  const double stored = (double)mc_stats().temporary_bytes / 3 / (double)paths;
  printf("  with %.3g bytes of temporaries for each path\n", stored);
  right &= stored < 0.5;
  right &=
      check("Asian", asian, paths / 128,
            closed_form(drift * (n + 1) / (2 * n), variance * (n + 1) * (2 * n + 1) / (6 * n * n)));
  return !right || mc_check() != MC_OK;
}
