/* The loops of one kind of scan. scan.c includes this for each, with the macros of kernels/scan.h.
 */
#include "kernels/scan.h"

/* Scans `lanes` runs side by side, each `apart` from the last, and gives their own totals. With no
 * `output` it does only the latter. */
SPECIALIZED void NAMED(sweep)(const NAMED(element) *restrict input, NAMED(element) *restrict output,
                              int64_t length, int64_t step, int64_t lanes, int64_t apart,
                              const NAMED(total) *restrict carries, NAMED(total) *restrict totals) {
  for (int64_t lane = 0; lane < lanes; lane++) totals[lane] = NAMED(identity)();
  for (int64_t i = 0; i < length; i++) {
    for (int64_t lane = 0; lane < lanes; lane++) {
      const int64_t at = i * step + lane * apart;
      totals[lane] = NAMED(join)(totals[lane], NAMED(lift)(input[at]));
      if (carries) output[at] = NAMED(lower)(NAMED(join)(carries[lane], totals[lane]));
    }
  }
}

static void NAMED(find_totals)(const void *context, int64_t begin, int64_t end) {
  const job *work = context;
  const int64_t columns = work->scan.columns;
  for (int64_t unit = begin; unit < end; unit++) {
    const piece part = piece_of(work, unit / work->chunks, unit % work->chunks);
    const NAMED(element) *input = (const NAMED(element) *)work->input + part.first;
    NAMED(total) *totals = (NAMED(total) *)work->totals + part.first_total;
    if (unit % work->chunks == work->chunks - 1) continue; /* Nothing comes after it. */
    if (part.width >= WIDE) {
      NAMED(sweep)(input, NULL, CHUNK, columns, part.width, 1, NULL, totals);
      continue;
    }
    /* One total alone would wait for each join. */
    const bool abreast = unit + ABREAST <= end && unit % work->chunks + ABREAST < work->chunks;
    for (int64_t column = 0; column < part.width; column++) {
      NAMED(total) found[ABREAST];
      if (abreast) {
        NAMED(sweep)(input + column, NULL, CHUNK, columns, ABREAST, CHUNK * columns, NULL, found);
      } else {
        NAMED(sweep)(input + column, NULL, CHUNK, columns, 1, 0, NULL, found);
      }
      for (int i = 0; i < (abreast ? ABREAST : 1); i++) totals[i * columns + column] = found[i];
    }
    if (abreast) unit += ABREAST - 1;
  }
}

static void NAMED(scan_chunks)(const job *work, int64_t track, int64_t begin, int64_t end) {
  const int64_t columns = work->scan.columns;
  NAMED(total) carries[STRIP], totals[STRIP];
  piece part = piece_of(work, track, 0);
  for (int64_t i = 0; i < part.width; i++) carries[i] = NAMED(identity)();
  for (int64_t chunk = 0; chunk < begin; chunk++) {
    const NAMED(total) *known = (NAMED(total) *)work->totals + part.first_total + chunk * columns;
    for (int64_t i = 0; i < part.width; i++) carries[i] = NAMED(join)(carries[i], known[i]);
  }
  for (int64_t chunk = begin; chunk < end; chunk++) {
    const int64_t first = part.first + chunk * CHUNK * columns;
    const int64_t length = mci_min(CHUNK, work->scan.length - chunk * CHUNK);
    const NAMED(element) *input = (const NAMED(element) *)work->input + first;
    NAMED(element) *output = (NAMED(element) *)work->output + first;
    if (part.width >= WIDE)
      NAMED(sweep)(input, output, length, columns, part.width, 1, carries, totals);
    for (int64_t i = 0; i < part.width; i++) {
      if (part.width < WIDE)
        NAMED(sweep)(input + i, output + i, length, columns, 1, 0, carries + i, totals + i);
      carries[i] = NAMED(join)(carries[i], totals[i]);
    }
  }
}

/* Rows of one chunk, which may be too short to pay for the steps above. */
static void NAMED(scan_rows)(const void *context, int64_t begin, int64_t end) {
  const job *work = context;
  const int64_t length = work->scan.length;
  const NAMED(element) *input = work->input;
  NAMED(element) *output = work->output;
  const NAMED(total) nothing = NAMED(identity)();
  NAMED(total) total;
  for (int64_t at = begin * length; at < end * length; at += length)
    NAMED(sweep)(input + at, output + at, length, 1, 1, 0, &nothing, &total);
}

static const loops NAMED(loops) = {NAMED(find_totals), NAMED(scan_rows), NAMED(scan_chunks)};

#undef OPERATION
