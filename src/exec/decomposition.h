/* Decompositions, as both executors do them: steps of our own round the calls of a library. */
#ifndef MATC_EXEC_DECOMPOSITION_H
#define MATC_EXEC_DECOMPOSITION_H

#include "exec/procedure.h"
#include "kernels/decomposition.h"

typedef struct mci_matrix_work mci_matrix_work;

/* Each function takes all the matrices in hand, in the areas that kernels/decomposition.h lists. */
typedef struct {
  mc_status (*step)(const mci_matrix_work *, const mci_matrix_step *, const void *input,
                    void *output);
  mc_status (*lu)(const mci_matrix_work *);
  /* Solves A X = MCI_SIDES with the probe, or else (L U)^H y = MCI_VECTOR. */
  mc_status (*substitute)(const mci_matrix_work *, bool adjoint);
  mc_status (*cholesky)(const mci_matrix_work *); /* lower */
  mc_status (*qr)(const mci_matrix_work *);
  mc_status (*form_q)(const mci_matrix_work *); /* in place; not in a batched job */
  mc_status (*svd)(const mci_matrix_work *);
  mc_status (*eigh)(const mci_matrix_work *);
} mci_matrix_library;

struct mci_matrix_work {
  mci_matrix_job job;
  const mci_matrix_library *library;
  const mci_procedure_call *call;
  const mci_procedure_memory *memory;
  char *scratch;
  const void *context; /* the library's own */
};

static inline int64_t mci_count_matrices(const mci_procedure_call *call) {
  return call->outputs[call->output_count - 1].count;
}

static inline void *mci_matrix_area(const mci_matrix_work *work, mci_area area, int64_t slot) {
  return work->scratch + work->job.at[area] + slot * work->job.size[area];
}

/* 0 to 3, for LAPACK's S, D, C and Z. */
static inline int mci_precision_of(const mci_matrix_job *job) {
  return (int)(job->wide + 2 * (job->parts - 1));
}

static inline int64_t mci_element_bytes(const mci_matrix_job *job) {
  return job->parts * (job->wide ? 8 : 4);
}

/* All but `batched` and the areas. It fails for sizes beyond the libraries' 32-bit integers. */
mc_status mci_describe_job(const mci_procedure_call *call, mci_matrix_job *job);

/* Makes room for as many matrices as fit in about `bytes`, between 1 and `most`, which it puts in
 * `count`. It gives the size of the areas, a multiple of `alignment`. */
size_t mci_lay_out_job(mci_matrix_job *job, int64_t bytes, int64_t most, size_t alignment);

/* Does those matrices of the stack, the job's `count` at a time. */
mc_status mci_decompose(mci_matrix_work *work, int64_t begin, int64_t end);

#endif
