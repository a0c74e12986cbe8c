#include "median.h"

#include <stdlib.h>

static int compare_doubles(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

double median_of(double *samples, int count) {
  qsort(samples, (size_t)count, sizeof samples[0], compare_doubles);
  return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}
