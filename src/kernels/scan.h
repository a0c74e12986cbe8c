/* The arithmetic of one kind of scan, for both executors: an element becomes a total, totals join
 * in any grouping, and a total rounds to an element. It has no guard, since the library includes it
 * for each kind. It needs:
 *
 *   OPERATION    SCAN_SUM, SCAN_PRODUCT, SCAN_GREATEST or SCAN_LEAST
 *   PART         the element's type, or that of its parts
 *   FLOAT_PARTS  0 for an integer, 1 for a real number and 2 for a complex one
 *   NAMED(name)  what to call the things that it defines */
#include "kernels/scalar.h"

#define SCAN_SUM 0
#define SCAN_PRODUCT 1
#define SCAN_GREATEST 2
#define SCAN_LEAST 3

#if OPERATION == SCAN_PRODUCT && FLOAT_PARTS

/* A stretch's product may be out of range although no product from the row's start is, as when a
 * zero comes before many twos. So a total keeps its own power of two. */
typedef struct {
  PART part[FLOAT_PARTS];
} NAMED(element);
typedef struct {
  f64 part[FLOAT_PARTS];
  i64 exponent;
} NAMED(total);

HELPER NAMED(total) NAMED(in_range)(NAMED(total) a) {
  f64 size = fabs(a.part[0]);
  for (int i = 1; i < FLOAT_PARTS; i++) size = MOST(size, fabs(a.part[i]));
  if ((size > 1e-150 && size < 1e150) || !(size > 0 && size < INF_f64)) return a;
  int shift;
  (void)frexp(size, &shift);
  for (int i = 0; i < FLOAT_PARTS; i++) a.part[i] = ldexp(a.part[i], -shift);
  a.exponent += shift;
  return a;
}

HELPER NAMED(total) NAMED(identity)(void) {
  const NAMED(total) one = {{1}, 0};
  return one;
}

HELPER NAMED(total) NAMED(lift)(NAMED(element) x) {
  NAMED(total) a = {{0}, 0};
  for (int i = 0; i < FLOAT_PARTS; i++) a.part[i] = x.part[i];
  return sizeof(PART) == 4 ? a : NAMED(in_range)(a); /* Every f32 is in range. */
}

HELPER NAMED(total) NAMED(join)(NAMED(total) a, NAMED(total) b) {
  NAMED(total) product = {{a.part[0] * b.part[0]}, a.exponent + b.exponent};
#if FLOAT_PARTS == 2
  /* The identity's zero must not meet an infinite part. */
  if (a.part[0] == 1 && a.part[1] == 0 && a.exponent == 0) return b;
  product.part[0] -= a.part[1] * b.part[1];
  product.part[1] = a.part[0] * b.part[1] + a.part[1] * b.part[0];
#endif
  return NAMED(in_range)(product);
}

HELPER NAMED(element) NAMED(lower)(NAMED(total) a) {
  NAMED(element) x;
  for (int i = 0; i < FLOAT_PARTS; i++) {
    x.part[i] = (PART)(a.exponent == 0 ? a.part[i]
                       : a.exponent < -4096 && fabs(a.part[i]) < INF_f64
                           ? a.part[i] * 0
                           : ldexp(a.part[i], (int)MOST(LEAST(a.exponent, 4096), -4096)));
  }
  return x;
}

#else

typedef PART NAMED(element);
#if OPERATION == SCAN_SUM && FLOAT_PARTS
typedef f64 NAMED(total);
#else
typedef PART NAMED(total);
#endif

HELPER NAMED(total) NAMED(identity)(void) {
#if OPERATION == SCAN_SUM
  return (NAMED(total))(-0.0);
#elif OPERATION == SCAN_PRODUCT
  return 1;
#elif FLOAT_PARTS
  return (PART)(OPERATION == SCAN_LEAST ? INF_f64 : -INF_f64);
#else
  const PART greatest = (PART)(~0ULL >> (64 - 8 * sizeof(PART) + ((PART)(-1) < 1)));
  return OPERATION == SCAN_LEAST ? greatest : ~greatest;
#endif
}

HELPER NAMED(total) NAMED(lift)(NAMED(element) x) { return x; }
HELPER NAMED(element) NAMED(lower)(NAMED(total) a) { return (PART)a; }

HELPER NAMED(total) NAMED(join)(NAMED(total) a, NAMED(total) b) {
#if OPERATION == SCAN_SUM
  return a + b;
#elif OPERATION == SCAN_PRODUCT
  return a * b;
#else
  const NAMED(total) extreme = OPERATION == SCAN_LEAST ? LEAST(b, a) : MOST(b, a);
#if FLOAT_PARTS
  if (b != b) return b;
#endif
  return extreme;
#endif
}

#endif
