#ifndef BENCH_MEDIAN_H
#define BENCH_MEDIAN_H

/* Sorts the samples, of which there must be at least one. */
double median_of(double *samples, int count);

#endif
