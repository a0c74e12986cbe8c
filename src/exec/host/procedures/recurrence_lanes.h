/* The loops of recurrence.c, which includes this once for each REAL and VECTOR_BYTES. A complex
 * value is two vectors, of real and of imaginary parts. */
#ifdef NAMED

#define VECTOR NAMED(vector)
#define LANES ((int64_t)(VECTOR_BYTES / sizeof(REAL)))

typedef REAL VECTOR __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(REAL)), may_alias));

/* It has SciPy's order of operations. With constant counts the loops unroll. */
TARGET ALWAYS_INLINE void NAMED(step)(int64_t order, const REAL *restrict b, VECTOR *restrict state,
                                      VECTOR *restrict sample) {
  const REAL *a = b + order + 1;
  const VECTOR x = *sample, y = state[0] + x * b[0];
  UNROLLED for (int64_t k = 1; k < order; k++) state[k - 1] = state[k] + x * b[k] - y * a[k];
  state[order - 1] = x * b[order] - y * a[order];
  *sample = y;
}

/* Sections that run together overlap their latencies. */
TARGET ALWAYS_INLINE void NAMED(filter_held)(int sections, int order,
                                             const REAL *restrict coefficients,
                                             VECTOR *restrict state, VECTOR *restrict tile,
                                             int64_t count) {
  VECTOR held[HELD_STATES];
  UNROLLED for (int k = 0; k < sections * order; k++) held[k] = state[k];
  for (int64_t t = 0; t < count; t++) {
    VECTOR sample = tile[t];
    UNROLLED for (int64_t s = 0; s < sections; s++) {
      NAMED(step)(order, coefficients + s * 2 * (order + 1), held + s * order, &sample);
    }
    tile[t] = sample;
  }
  UNROLLED for (int k = 0; k < sections * order; k++) state[k] = held[k];
}

TARGET static void NAMED(filter_real)(const mci_recurrence *filter, VECTOR *state, VECTOR *tile,
                                      int64_t count) {
#define HELD(sections, order) NAMED(filter_held)(sections, order, from, state, tile, count)
  const REAL *from = filter->coefficients;
  const int64_t order = filter->order;
  for (int64_t left = filter->sections; left > 0; left -= HELD_STATES / 2) {
    switch (left > 1 ? -mci_min(left, HELD_STATES / 2) : order) {
      case -4: HELD(4, 2); break;
      case -3: HELD(3, 2); break;
      case -2: HELD(2, 2); break;
      case 1: HELD(1, 1); break;
      case 2: HELD(1, 2); break;
      case 3: HELD(1, 3); break;
      case 4: HELD(1, 4); break;
      case 5: HELD(1, 5); break;
      case 6: HELD(1, 6); break;
      case 7: HELD(1, 7); break;
      case 8: HELD(1, 8); break;
      default:
        for (int64_t t = 0; t < count; t++) NAMED(step)(order, from, state, tile + t);
    }
    if (left > HELD_STATES / 2) from += HELD_STATES * (order + 1), state += HELD_STATES;
  }
#undef HELD
}

TARGET ALWAYS_INLINE void NAMED(complex_section)(int64_t order, const REAL *restrict b,
                                                 VECTOR *restrict state, VECTOR *restrict tile,
                                                 int64_t count) {
#define REAL_PRODUCT(x, c) ((x)[0] * (c)[0] - (x)[1] * (c)[1])
#define IMAGINARY_PRODUCT(x, c) ((x)[0] * (c)[1] + (x)[1] * (c)[0])
  const int64_t last = 2 * order;
  const REAL *a = b + last + 2;
  for (int64_t t = 0; t < count; t++) {
    const VECTOR x[2] = {tile[2 * t], tile[2 * t + 1]};
    const VECTOR y[2] = {state[0] + REAL_PRODUCT(x, b), state[1] + IMAGINARY_PRODUCT(x, b)};
    for (int64_t k = 2; k < last; k += 2) {
      state[k - 2] = state[k] + REAL_PRODUCT(x, b + k) - REAL_PRODUCT(y, a + k);
      state[k - 1] = state[k + 1] + IMAGINARY_PRODUCT(x, b + k) - IMAGINARY_PRODUCT(y, a + k);
    }
    state[last - 2] = REAL_PRODUCT(x, b + last) - REAL_PRODUCT(y, a + last);
    state[last - 1] = IMAGINARY_PRODUCT(x, b + last) - IMAGINARY_PRODUCT(y, a + last);
    tile[2 * t] = y[0];
    tile[2 * t + 1] = y[1];
  }
#undef REAL_PRODUCT
#undef IMAGINARY_PRODUCT
}

TARGET static void NAMED(filter_complex)(const mci_recurrence *filter, VECTOR *state, VECTOR *tile,
                                         int64_t count) {
  const REAL *from = filter->coefficients;
  if (filter->order != 2) {
    NAMED(complex_section)(filter->order, from, state, tile, count);
    return;
  }
  for (int64_t s = 0; s < filter->sections; s++) {
    VECTOR held[4];
    memcpy(held, state + 4 * s, sizeof held);
    NAMED(complex_section)(2, from + 12 * s, held, tile, count);
    memcpy(state + 4 * s, held, sizeof held);
  }
}

/* Moves `count` rows of a group's channels between vectors and an array [outer, rows, inner], from
 * the row at which `array` points. Lanes that have no channel become zeros. */
TARGET ALWAYS_INLINE void NAMED(move)(const mci_recurrence *filter, int64_t group, REAL *array,
                                      int64_t rows, VECTOR *vectors, int64_t count, bool inwards) {
  const int64_t parts = mci_is_complex(filter->dtype) ? 2 : 1, inner = filter->inner;
  const int64_t lanes = mci_min(LANES, filter->outer * inner - group * LANES), step = inner * parts;
  int64_t outer = group * LANES / inner, within = group * LANES % inner;
  if (parts == 1 && within + LANES <= inner) {
    REAL *first = array + outer * rows * inner + within;
    for (int64_t t = 0; t < count; t++) {
      if (inwards) vectors[t] = *(VECTOR *)(first + t * step);
      if (!inwards) *(VECTOR *)(first + t * step) = vectors[t];
    }
    return;
  }
  if (inwards && lanes < LANES) memset(vectors, 0, (size_t)(count * parts) * sizeof *vectors);
  for (int64_t lane = 0; lane < lanes; lane++) {
    for (int64_t part = 0; part < parts; part++) {
      REAL *outside = array + (outer * rows * inner + within) * parts + part;
      REAL *inside = (REAL *)(vectors + part) + lane;
      UNROLLED for (int64_t t = 0; t < count; t++) {
        if (inwards) inside[t * parts * LANES] = outside[t * step];
        if (!inwards) outside[t * step] = inside[t * parts * LANES];
      }
    }
    if (++within == inner) within = 0, outer++;
  }
}

TARGET static void NAMED(move_in)(const mci_recurrence *filter, int64_t group, const REAL *array,
                                  int64_t rows, VECTOR *vectors, int64_t count) {
  NAMED(move)(filter, group, (REAL *)array, rows, vectors, count, true);
}

TARGET static void NAMED(move_out)(const mci_recurrence *filter, int64_t group, REAL *array,
                                   int64_t rows, VECTOR *vectors, int64_t count) {
  NAMED(move)(filter, group, array, rows, vectors, count, false);
}

/* One group's samples from `start` on. */
TARGET static void NAMED(filter_tile)(const filtering *job, int64_t group, int64_t start,
                                      int64_t count) {
  const mci_recurrence *filter = &job->filter;
  const int64_t parts = mci_is_complex(filter->dtype) ? 2 : 1, order = filter->order;
  const int64_t length = filter->length, at = start * filter->inner * parts;
  const int64_t section = filter->outer * order * filter->inner * parts;
  VECTOR *state = (VECTOR *)job->scratch + group * filter->sections * order * parts;
  _Alignas(VECTOR_BYTES) VECTOR tile[2 * TILE];
  for (int64_t s = 0; start == 0 && s < filter->sections; s++) {
    const REAL *first = (const REAL *)filter->first_state + s * section;
    NAMED(move_in)(filter, group, first, order, state + s * order * parts, order);
  }
  NAMED(move_in)(filter, group, (const REAL *)filter->signal + at, length, tile, count);
  (parts == 1 ? NAMED(filter_real) : NAMED(filter_complex))(filter, state, tile, count);
  NAMED(move_out)(filter, group, (REAL *)filter->result + at, length, tile, count);
  for (int64_t s = 0; start + count == length && s < filter->sections; s++) {
    REAL *last = (REAL *)filter->last_state + s * section;
    NAMED(move_out)(filter, group, last, order, state + s * order * parts, order);
  }
}

static void NAMED(filter_groups)(const void *context, int64_t begin, int64_t end) {
  const filtering *job = context;
  const int64_t length = job->filter.length;
  const int64_t band = mci_min(mci_divide_up(job->filter.inner, LANES), BAND_GROUPS);
  const int64_t tile = band > 1 ? BAND_TILE : TILE;
  for (int64_t first = begin; first < end; first += band) {
    for (int64_t start = 0; start < length; start += tile) {
      for (int64_t group = first; group < mci_min(first + band, end); group++)
        NAMED(filter_tile)(job, group, start, mci_min(tile, length - start));
    }
  }
}

#undef VECTOR
#undef LANES
#undef REAL
#undef NAMED

#endif
