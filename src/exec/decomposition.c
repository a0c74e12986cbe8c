#include "exec/decomposition.h"

#include <math.h>

#include "core/dtype.h"

static bool is_svd(const mci_matrix_job *job) {
  return job->routine == MCI_SVD || job->routine == MCI_SVDVALS;
}

static int64_t shorter_side(const mci_matrix_job *job) { return mci_min(job->m, job->n); }

static mc_status check_sizes(const mci_matrix_job *job) {
  /* Divide and conquer needs several matrices of workspace. */
  const bool divides = job->routine == MCI_SVD || job->routine == MCI_EIGH;
  const double shorter = (double)shorter_side(job);
  const int64_t widest = mci_max(mci_max(job->n, job->basis), job->sides + 1);
  const double elements = (double)job->m * (double)widest + (divides ? 5 * shorter * shorter : 0);
  if (elements < INT32_MAX) return MC_OK;
  return mci_fail(MC_ERROR_LIMIT,
                  "a matrix of %lld by %lld needs an array of %.3g elements, and LAPACK and "
                  "cuSOLVER count in 32 bits",
                  job->rows, job->columns, elements);
}

mc_status mci_describe_job(const mci_procedure_call *call, mci_matrix_job *job) {
  const mci_procedure_array *input = &call->inputs[0];
  const int rank = input->shape.rank;
  const int64_t routine = call->settings[MCI_ROUTINE_AT];
  const int64_t rows = input->shape.dim[rank - 2], columns = input->shape.dim[rank - 1];
  *job = (mci_matrix_job){.routine = routine,
                          .upper = call->settings[MCI_UPPER_AT],
                          .wide = mci_real_dtype(input->dtype) == MC_F64,
                          .parts = mci_is_complex(input->dtype) ? 2 : 1,
                          .rows = rows,
                          .columns = columns,
                          .hermitian = routine == MCI_CHOLESKY || routine >= MCI_EIGH,
                          .equilibrated = routine <= MCI_SLOGDET,
                          .normalized = routine >= MCI_SVD};
  job->flipped = is_svd(job) && rows < columns; /* cuSOLVER takes no wide matrix. */
  job->m = job->flipped ? columns : rows;
  job->n = job->flipped ? rows : columns;
  if (routine == MCI_INV) job->sides = rows;
  if (routine == MCI_SOLVE) job->sides = call->inputs[1].count / (input->count / columns);
  if (routine == MCI_QR || routine == MCI_SVD)
    job->basis = call->settings[MCI_FULL_AT] ? job->m : shorter_side(job);
  job->piece_length = llround(sqrt((double)(rows * columns)));
  job->pieces = mci_divide_up(rows * columns, job->piece_length);
  return check_sizes(job);
}

static void size_areas(mci_matrix_job *job) {
  const int64_t element = mci_element_bytes(job), m = job->m, n = job->n, word = sizeof(u64);
  const int64_t shorter = shorter_side(job), integer = sizeof(i32);
  const bool solves = job->sides > 0 || job->routine == MCI_CHOLESKY;
  const bool forms_q = job->routine == MCI_QR && !job->batched;
  /* A batched SVD has no reduced form, and wants room for the vectors even if it gives none. */
  const bool has_vectors = job->routine == MCI_SVD || (is_svd(job) && job->batched);
  i64 *size = job->size;
  size[MCI_FACTORS] = m * (forms_q ? mci_max(n, job->basis) : n) * element;
  size[MCI_SIDES] = solves ? n * (job->sides + 1) * element : 0;
  size[MCI_LEFT_VECTORS] = has_vectors ? m * (job->batched ? m : job->basis) * element : 0;
  size[MCI_RIGHT_VECTORS] = has_vectors ? n * n * element : 0;
  size[MCI_VECTOR] = shorter * element;
  size[MCI_VALUES] = shorter * element / job->parts;
  size[MCI_PIVOTS] = size[MCI_NO_PIVOTS] = shorter * integer;
  size[MCI_INFO] = integer;
  size[MCI_PIECE_SIZES] = job->pieces * word;
  size[MCI_COLUMN_SCALES] = size[MCI_TERMS] = shorter * word;
  size[MCI_SCALE] = word;
  for (int area = MCI_FACTOR_POINTERS; area < MCI_AREAS; area++) size[area] = job->batched * word;
}

size_t mci_lay_out_job(mci_matrix_job *job, int64_t bytes, int64_t most, size_t alignment) {
  /* cuBLAS does not say that its reflections guard against overflow, as LAPACK's do. */
  if (job->routine == MCI_QR) job->normalized = job->batched;
  size_areas(job);
  int64_t each = 0;
  for (int area = 0; area < MCI_AREAS; area++) {
    /* What a library computes may depend on alignment, and must not on a matrix's place. */
    if (!job->batched && area <= MCI_VALUES)
      job->size[area] = (i64)mci_round_up((size_t)job->size[area], alignment);
    each += job->size[area];
  }
  job->count = mci_max(mci_min(bytes / each, most), 1);
  size_t total = 0;
  for (int area = 0; area < MCI_AREAS; area++) {
    job->at[area] = (i64)total;
    total += mci_round_up((size_t)(job->size[area] * job->count), alignment);
  }
  return total;
}

static mc_status take_step(const mci_matrix_work *work, mci_step_kind kind, int64_t height,
                           int64_t width) {
  return work->library->step(work, &(mci_matrix_step){.kind = kind, height, width},
                             work->memory->inputs[kind == mci_step_load_side], NULL);
}

static mc_status store(const mci_matrix_work *work, int output, mci_matrix_step step) {
  return work->library->step(work, &step, NULL, work->memory->outputs[output]);
}

static mc_status store_row(const mci_matrix_work *work, int output, mci_step_kind kind,
                           int64_t width, mci_stored_form form) {
  return store(work, output, (mci_matrix_step){.kind = kind, 1, width, .form = form});
}

/* The step that fills an output from an area with `m` rows. */
static mci_matrix_step copy_of(const mci_matrix_work *work, int output, mci_area area,
                               mci_stored_form form) {
  const mc_shape *shape = &work->call->outputs[output].shape;
  const int64_t *sizes = shape->dim + shape->rank - 2;
  return (mci_matrix_step){mci_step_store_matrix, sizes[0],    sizes[1], area,
                           work->job.m,           .form = form};
}

static mc_status store_area(const mci_matrix_work *work, int output, mci_area area,
                            mci_stored_form form) {
  return store(work, output, copy_of(work, output, area, form));
}

static mc_status load(const mci_matrix_work *work) {
  const mci_matrix_job *job = &work->job;
  MCI_TRY(take_step(work, mci_step_measure_piece, 1, job->pieces));
  MCI_TRY(take_step(work, mci_step_measure_matrix, 1, 1));
  if (job->equilibrated) MCI_TRY(take_step(work, mci_step_measure_column, 1, job->n));
  if (job->batched) MCI_TRY(take_step(work, mci_step_point, 1, MCI_AREAS - MCI_FACTOR_POINTERS));
  return take_step(work, mci_step_load_matrix, job->n, job->m);
}

/* Solves for the sides and the probe, and gathers what the verdict on singularity needs. */
static mc_status substitute(const mci_matrix_work *work) {
  MCI_TRY(work->library->substitute(work, false));
  MCI_TRY(take_step(work, mci_step_turn_probe, 1, work->job.n));
  MCI_TRY(work->library->substitute(work, true));
  return take_step(work, mci_step_weigh_pivot, 1, work->job.n);
}

static mc_status solve(const mci_matrix_work *work) {
  MCI_TRY(take_step(work, mci_step_load_side, work->job.sides, work->job.n));
  MCI_TRY(take_step(work, mci_step_load_probe, 1, work->job.n));
  MCI_TRY(work->library->lu(work));
  MCI_TRY(substitute(work));
  return store_area(work, 0, MCI_SIDES, MCI_SCALED_BACK);
}

static mc_status determinant(const mci_matrix_work *work) {
  MCI_TRY(work->library->lu(work));
  MCI_TRY(take_step(work, mci_step_check_pivot, 1, work->job.n));
  if (work->job.routine == MCI_DET)
    return store_row(work, 0, mci_step_store_determinant, 1, MCI_AS_IT_IS);
  MCI_TRY(store_row(work, 0, mci_step_store_determinant, 1, MCI_SIGN_PART));
  return store_row(work, 1, mci_step_store_determinant, 1, MCI_LOGARITHM_PART);
}

static mc_status lu(const mci_matrix_work *work) {
  MCI_TRY(work->library->lu(work));
  MCI_TRY(store_area(work, 0, MCI_FACTORS, MCI_UNIT_LOWER_PART));
  MCI_TRY(store_area(work, 1, MCI_FACTORS, MCI_UPPER_PART));
  return store_row(work, 2, mci_step_store_position, work->job.m, MCI_AS_IT_IS);
}

static mc_status cholesky(const mci_matrix_work *work) {
  MCI_TRY(work->library->cholesky(work));
  mci_matrix_step factor = copy_of(work, 0, MCI_FACTORS, MCI_LOWER_PART);
  factor.transposed = factor.conjugated = work->job.upper;
  MCI_TRY(store(work, 0, factor));
  /* Rounding can leave a singular matrix with pivots that are all positive. */
  const int64_t n = work->job.n;
  MCI_TRY(take_step(work, mci_step_measure_diagonal, 1, n));
  MCI_TRY(take_step(work, mci_step_split_factor, n, n));
  MCI_TRY(take_step(work, mci_step_square_pivot, 1, n));
  MCI_TRY(take_step(work, mci_step_load_probe, 1, n));
  return substitute(work);
}

static mc_status qr(const mci_matrix_work *work) {
  MCI_TRY(work->library->qr(work));
  MCI_TRY(store_area(work, 1, MCI_FACTORS, MCI_UPPER_PART));
  if (work->job.batched)
    return store_row(work, 0, mci_step_store_reflected, work->job.basis, MCI_AS_IT_IS);
  MCI_TRY(work->library->form_q(work));
  return store_area(work, 0, MCI_FACTORS, MCI_AS_IT_IS);
}

/* The transpose of U S Vh is Vh' S U'. */
static mc_status svd(const mci_matrix_work *work) {
  const mci_matrix_job *job = &work->job;
  MCI_TRY(work->library->svd(work));
  MCI_TRY(store_row(work, job->routine == MCI_SVD, mci_step_store_value, job->n, MCI_AS_IT_IS));
  if (job->routine == MCI_SVDVALS) return MC_OK;
  const int left_output = job->flipped ? 2 : 0, right_output = 2 - left_output;
  mci_matrix_step left = copy_of(work, left_output, MCI_LEFT_VECTORS, MCI_AS_IT_IS);
  mci_matrix_step right = copy_of(work, right_output, MCI_RIGHT_VECTORS, MCI_AS_IT_IS);
  left.transposed = job->flipped;
  right.transposed = job->flipped != job->batched;
  right.conjugated = job->batched;
  right.leading = job->n;
  MCI_TRY(store(work, left_output, left));
  return store(work, right_output, right);
}

static mc_status eigh(const mci_matrix_work *work) {
  MCI_TRY(work->library->eigh(work));
  MCI_TRY(store_row(work, 0, mci_step_store_value, work->job.n, MCI_AS_IT_IS));
  return work->job.routine == MCI_EIGH ? store_area(work, 1, MCI_FACTORS, MCI_AS_IT_IS) : MC_OK;
}

mc_status mci_decompose(mci_matrix_work *work, int64_t begin, int64_t end) {
  static mc_status (*const routines[])(const mci_matrix_work *) = {
      [MCI_SOLVE] = solve,     [MCI_INV] = solve,
      [MCI_DET] = determinant, [MCI_SLOGDET] = determinant,
      [MCI_LU] = lu,           [MCI_CHOLESKY] = cholesky,
      [MCI_QR] = qr,           [MCI_SVD] = svd,
      [MCI_SVDVALS] = svd,     [MCI_EIGH] = eigh,
      [MCI_EIGVALSH] = eigh};
  mci_matrix_job *job = &work->job;
  for (job->first = begin; job->first < end; job->first += job->count) {
    job->count = mci_min(job->count, end - job->first);
    MCI_TRY(load(work));
    MCI_TRY(routines[job->routine](work));
    MCI_TRY(store_row(work, work->call->output_count - 1, mci_step_judge, 1, MCI_AS_IT_IS));
  }
  return MC_OK;
}
