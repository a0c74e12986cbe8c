/* Generators: expressions that make values from nothing, inside the kernel that uses them. */
#ifndef MATC_GENERATORS_H
#define MATC_GENERATORS_H

#include "keywords.h"

#define MCI_GENERATE(name, dtype, ...) \
  MCI_BUILD(name, MCI_NONE, MCI_OPTIONS(MCI_DTYPE(dtype), __VA_ARGS__))

#define mc_zeros(dtype, shape) MCI_GENERATE("zeros", dtype, shape)
#define mc_ones(dtype, shape) MCI_GENERATE("ones", dtype, shape)
/* mc_eye(dtype, shape, MC_K(k)): ones on diagonal k of the last two axes; by default the main one.
 */
#define mc_eye(dtype, ...) MCI_GENERATE("eye", dtype, __VA_ARGS__)
#define mc_full(dtype, shape, value) MCI_APPLY_TO("full", value, MCI_DTYPE(dtype), shape)

/* Element [k, i0, i1, ...] is ik, so the result has one axis more than the shape. */
#define mc_indices(dtype, shape) MCI_GENERATE("indices", dtype, shape)

/* mc_linspace(dtype, first, last, n): evenly spaced values. MC_ENDPOINT(false) leaves `last` out.
 */
#define mc_linspace(dtype, first, last, ...) \
  MCI_BUILD("linspace", MCI_OPERANDS(first, last), MCI_OPTIONS(MCI_DTYPE(dtype), __VA_ARGS__))
/* The same as exponents of 10, or of MC_BASE(x). */
#define mc_logspace(dtype, first, last, ...) \
  MCI_BUILD("logspace", MCI_OPERANDS(first, last), MCI_OPTIONS(MCI_DTYPE(dtype), __VA_ARGS__))
/* start, start + step, ... short of stop. The three are C scalars. */
#define mc_arange(dtype, start, stop, step) \
  MCI_BUILD("arange", MCI_OPERANDS(start, stop, step), MCI_OPTIONS(MCI_DTYPE(dtype)))

/* mc_fftfreq(dtype, n, MC_SPACING(d)): the frequency of each bin, for n samples that are d apart.
 */
#define mc_fftfreq(dtype, ...) MCI_GENERATE("fftfreq", dtype, __VA_ARGS__)
#define mc_rfftfreq(dtype, ...) MCI_GENERATE("rfftfreq", dtype, __VA_ARGS__)

/* mc_hann(dtype, n) is symmetric, for designing filters. With MC_PERIODIC it is for spectra. */
#define mc_hann(dtype, ...) MCI_GENERATE("hann", dtype, __VA_ARGS__)
#define mc_hamming(dtype, ...) MCI_GENERATE("hamming", dtype, __VA_ARGS__)
#define mc_blackman(dtype, ...) MCI_GENERATE("blackman", dtype, __VA_ARGS__)
#define mc_bartlett(dtype, ...) MCI_GENERATE("bartlett", dtype, __VA_ARGS__)
#define mc_flattop(dtype, ...) MCI_GENERATE("flattop", dtype, __VA_ARGS__)
/* mc_kaiser(dtype, n, beta, options...) */
#define mc_kaiser(...) MCI_KAISER(__VA_ARGS__, MC_NO_OPTION)
#define MCI_KAISER(dtype, n, beta, ...) \
  MCI_APPLY_TO("kaiser", beta, MCI_DTYPE(dtype), n, __VA_ARGS__)

/* mc_chirp(dtype, t, f0, t1, f1, options...): a cosine at the times t, whose frequency is f0 at
 * time 0 and f1 at t1. A complex dtype gives exp(i phase). The sweep is MC_LINEAR (the default),
 * MC_QUADRATIC, MC_LOGARITHMIC or MC_HYPERBOLIC, and MC_PHI(degrees) is the phase at time 0. */
#define mc_chirp(...) MCI_CHIRP(__VA_ARGS__, MC_NO_OPTION)
#define MCI_CHIRP(dtype, t, f0, t1, f1, ...) \
  MCI_BUILD("chirp", MCI_OPERANDS(t, f0, t1, f1), MCI_OPTIONS(MCI_DTYPE(dtype), __VA_ARGS__))

/* mc_random(dtype, shape, options...): MC_UNIFORM (the default) in (0, 1] or in MC_RANGE(lo, hi),
 * or MC_NORMAL. With MC_SEED(n) it is a fixed array, and MC_SUBSTREAM(k) picks an independent one.
 * A complex normal has variance 1, half in each part.
 * Without a seed EACH USE DRAWS ANEW: r * r multiplies two different draws. */
#define mc_random(...) MCI_RANDOM(__VA_ARGS__, MC_NO_OPTION)
#define MCI_RANDOM(dtype, ...) MCI_GENERATE("random", dtype, __VA_ARGS__)

/* mc_integers(dtype, low, high, shape, options...): C integers from low up to high, which only
 * MC_ENDPOINT(true) includes. Seeds and uses are as for mc_random. */
#define mc_integers(dtype, low, high, ...) \
  MCI_BUILD("integers", MCI_OPERANDS(low, high), MCI_OPTIONS(MCI_DTYPE(dtype), __VA_ARGS__))

/* These two need cuRAND, on the host too, and cannot be captured into a CUDA graph.
 *
 * mc_poisson(dtype, mean, shape, options...). The mean is a C scalar up to 400,000. Seeds and uses
 * are as for mc_random. */
#define mc_poisson(dtype, mean, ...) MCI_APPLY_TO("poisson", mean, MCI_DTYPE(dtype), __VA_ARGS__)
/* mc_sobol(dtype, MC_SHAPE(points, dimensions), MC_OFFSET(first)): Sobol's points in [0, 1), of
 * which number 0 is the origin. It is a fixed array. MC_SEED(n) applies a random digital shift. */
#define mc_sobol(dtype, ...) MCI_GENERATE("sobol", dtype, __VA_ARGS__)

/* One use of r, to share: with z = mc_draw(r), z * z is a square. Each run draws it afresh. */
#define mc_draw(r) MCI_APPLY("draw", r)

/* Restarts the process's stream, from which unseeded random numbers come. It starts at seed 0. */
MCI_API void mc_seed(uint64_t seed);

#endif
