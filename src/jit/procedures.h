/* A procedure's stage, as an executor is told of it. See expr/procedures.h. */
#ifndef MATC_JIT_PROCEDURES_H
#define MATC_JIT_PROCEDURES_H

#include "expr/procedures.h"

typedef struct {
  mc_dtype dtype;
  mc_shape shape;
  int64_t count;
  int buffer;     /* or for an operand that is no array, its first word */
  int64_t offset; /* in bytes */
} mci_procedure_array;

typedef struct {
  mci_procedure_id id;
  int input_count, operand_count, output_count;
  mci_procedure_array inputs[MCI_MAX_INPUTS], outputs[MCI_MAX_OUTPUTS];
  int64_t settings[MCI_MAX_SETTINGS];
} mci_procedure_call;

#endif
