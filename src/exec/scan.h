/* A scan as both executors see it: along the middle axis of [lines, length, columns]. */
#ifndef MATC_EXEC_SCAN_H
#define MATC_EXEC_SCAN_H

#include "exec/procedure.h"
#include "expr/order.h"

/* The most that a total of kernels/scan.h takes. */
enum { MCI_SCAN_TOTAL_BYTES = 24 };

typedef struct {
  mci_scan_kind kind;
  mc_dtype dtype;
  int64_t lines, length, columns;
} mci_scan;

/* The parts of a complex sum are columns, and integers that wrap need no sign. */
static inline mci_scan mci_scan_of(const mci_procedure_call *call) {
  const mci_procedure_array *input = call->inputs;
  const int axis = (int)call->settings[MCI_SCAN_AXIS_AT];
  mci_scan scan = {(mci_scan_kind)call->settings[MCI_SCAN_KIND_AT], input->dtype, 1,
                   input->shape.dim[axis], 1};
  for (int i = 0; i < axis; i++) scan.lines *= input->shape.dim[i];
  scan.columns = input->count / scan.lines / scan.length;
  if (scan.kind == MCI_SCAN_SUM && mci_is_complex(scan.dtype)) {
    scan.dtype = mci_real_dtype(scan.dtype);
    scan.columns *= 2;
  }
  if (scan.kind <= MCI_SCAN_PRODUCT && scan.dtype == MC_I64) scan.dtype = MC_U64;
  return scan;
}

#endif
