/* Conjugate gradients. How many steps it takes depends on the data, so it runs at once. */
#include <float.h>
#include <matc/linalg.h>

#include "core/dtype.h"
#include "core/graph.h"
#include "data/transfer.h"
#include "exec/run.h"
#include "expr/faults.h"
#include "expr/handle.h"
#include "expr/owned.h"
#include "expr/statements.h"
#include "expr/views.h"
#include "formula/compose.h"
#include "numerics/contraction.h"
#include "numerics/linalg/stacks.h"

/* A device is asked whether all is done only after so many steps. A system that is done stays as it
 * is, so this changes no result. */
enum { STEPS_BETWEEN_WAITS = 16 };

/* Vectors are columns, and each system's numbers have the shape [..., 1, 1]. b is divided by
 * `scale`, so that squares of its size neither overflow nor vanish. */
typedef struct {
  const mci_executor *executor;
  mc_dtype dtype, working;
  mc_shape columns, numbers;
  mci_node *a, *preconditioner, *scale, *goal;
  mci_node *x, *r, *p, *rho, *active, *broken, *iterations;
} solver;

/* A tensor with those values. It is a failure, and NULL, if any argument is. */
static mci_node *store(const solver *cg, mci_node *value, mc_dtype dtype, const mc_shape *shape) {
  mci_node *tensor = value ? mci_new_tensor(dtype, shape->rank, shape->dim) : NULL;
  return tensor && mci_run(cg->executor, mci_assign(tensor, value)) == MC_OK ? tensor : NULL;
}

/* An operand that every step reads is computed, or drawn, once. */
static mci_node *settled(const solver *cg, mci_node *value) {
  if (value->kind == MCI_TENSOR && value->dtype == cg->working && !cg->executor->queue.device)
    return value;
  const mc_shape shape = mci_shape_of(value);
  return store(cg, value, cg->working, &shape);
}

static mci_node *inner(mci_node *u, mci_node *v) {
  return MCI_FORMULA(sum(real(conj(u) * v), -2, MC_KEEPDIMS), u, v);
}

static mci_node *precondition(const solver *cg, mci_node *r) {
  mci_node *m = cg->preconditioner;
  if (!m) return r;
  return m->rank == 1 ? mci_binary(MCI_OP_MUL, mci_insert_axis(m, 1), r) : mci_matrix_product(m, r);
}

/* Widens the batch and the dtype for an operand whose last `inner_rank` axes have the size n. */
static mc_status admit(solver *cg, const mci_node *operand, int inner_rank, int64_t n,
                       const char *noun) {
  if (!operand) return mci_pending_status();
  const int batch = operand->rank - inner_rank;
  if (batch < 0 || operand->shape[batch] != n || operand->shape[operand->rank - 1] != n) {
    return mci_fail(MC_ERROR_SHAPE,
                    "%s has the shape %s, which does not suit a matrix of size %lld", noun,
                    MCI_SHOW(operand), (long long)n);
  }
  cg->dtype = mci_promote(cg->dtype, mci_linalg_dtype(operand->dtype));
  return mci_broadcast(&cg->columns, batch, operand->shape);
}

static mc_status start(solver *cg, mci_node *a, mci_node *b, const mci_options *options) {
  MCI_TRY(mci_check_stack(a, true));
  const int64_t n = mci_rows_of(a);
  cg->dtype = mci_linalg_dtype(a->dtype);
  cg->columns = mci_stack_shape(a, 0, 0, 0);
  MCI_TRY(admit(cg, b, 1, n, "b"));
  mci_node *guess = mci_option_operand(options, MC_OPT_X0, mci_filled(cg->dtype, 1, &n, 0));
  MCI_TRY(admit(cg, guess, 1, n, "MC_X0"));
  mci_node *m = mci_option_operand(options, MC_OPT_PRECONDITIONER, NULL);
  if (mci_option_given(options, MC_OPT_PRECONDITIONER))
    MCI_TRY(admit(cg, m, m && m->rank == 1 ? 1 : 2, n, "MC_PRECONDITIONER"));
  const double rtol = mci_real_option(options, MC_OPT_RTOL, 1e-5),
               atol = mci_real_option(options, MC_OPT_ATOL, 0);
  if (!(rtol >= 0 && atol >= 0)) return mci_fail(MC_ERROR_VALUE, "a tolerance must be 0 or more");
  if (cg->columns.rank + 2 > MC_MAX_RANK)
    return mci_fail(MC_ERROR_SHAPE, "there are too many batch axes");
  cg->working = mci_working_dtype(cg->dtype);
  cg->columns.rank += 2;
  cg->columns.dim[cg->columns.rank - 2] = cg->columns.dim[cg->columns.rank - 1] = 1;
  cg->numbers = cg->columns;
  cg->columns.dim[cg->columns.rank - 2] = n;

  const mc_dtype real = mci_real_dtype(cg->working);
  b = store(cg, mci_insert_axis(b, b->rank), cg->working, &cg->columns);
  cg->a = b ? settled(cg, a) : NULL;
  if (!cg->a || (m && !(cg->preconditioner = settled(cg, m)))) return mci_pending_status();
  mci_node *size = n ? MCI_FORMULA(max(abs(b), MC_AXIS(-2), MC_KEEPDIMS), b) : mci_weak_real(0);
  size = store(cg, size, real, &cg->numbers);
  mci_node *scale = cg->scale = MCI_FORMULA(size == 0 ? 1 : exp2(floor(log2(size))), size);
  guess = mci_insert_axis(guess, guess->rank);
  cg->x = store(cg, MCI_FORMULA(size == 0 ? 0 : guess / scale, size, guess, scale), cg->working,
                                &cg->columns);
  b = MCI_FORMULA(b / scale, b, scale);
  cg->r = store(cg, mci_binary(MCI_OP_SUB, b, mci_matrix_product(cg->a, cg->x)), cg->working,
                &cg->columns);
  /* Far below epsilon the products underflow, and would pass for an indefinite matrix. */
  const double epsilon = real == MC_F64 ? DBL_EPSILON : (double)FLT_EPSILON;
  const double relative = rtol > epsilon * epsilon ? rtol : epsilon * epsilon;
  mci_node *squares = inner(b, b);
  cg->goal = store(cg, MCI_FORMULA(pow(maximum(relative * sqrt(squares), atol / scale), 2), relative, squares, atol, scale),
                                       real, &cg->numbers);
  cg->p = store(cg, cg->r ? precondition(cg, cg->r) : NULL, cg->working, &cg->columns);
  cg->rho = store(cg, inner(cg->r, cg->p), real, &cg->numbers);
  mci_node *left = inner(cg->r, cg->r), *goal = cg->goal;
  cg->active =
      store(cg, MCI_FORMULA(!(left <= goal && isfinite(left)), left, goal), MC_BOOL, &cg->numbers);
  cg->broken = mci_new_tensor(MC_BOOL, cg->numbers.rank, cg->numbers.dim);
  cg->iterations = mci_new_tensor(MC_I64, cg->numbers.rank, cg->numbers.dim);
  return cg->rho && cg->active && cg->broken && cg->iterations ? MC_OK : mci_pending_status();
}

static mci_node *one_step(const solver *cg) {
  const int rank = cg->columns.rank;
  const mc_dtype real = mci_real_dtype(cg->working);
  mci_node *q = mci_new_tensor(cg->working, rank, cg->columns.dim);
  mci_node *z = cg->preconditioner ? q : cg->r;
  mci_node *curve = mci_new_tensor(real, rank, cg->numbers.dim),
           *next = mci_new_tensor(real, rank, cg->numbers.dim);
  mci_node *x = cg->x, *r = cg->r, *p = cg->p, *rho = cg->rho, *active = cg->active;
  mci_node *broken = cg->broken, *iterations = cg->iterations, *goal = cg->goal,
           *left = inner(r, r);
  mci_node *moves =
      MCI_FORMULA(active && curve > 0 && isfinite(curve) && rho > 0, active, curve, rho);
  mci_node *steps[10];
  size_t count = 0;
  steps[count++] = mci_assign(q, mci_matrix_product(cg->a, p));
  steps[count++] = mci_assign(curve, inner(p, q));
  steps[count++] =
      mci_assign(x, MCI_FORMULA(moves ? x + rho / curve * p : x, moves, x, rho, curve, p));
  steps[count++] =
      mci_assign(r, MCI_FORMULA(moves ? r - rho / curve * q : r, moves, r, rho, curve, q));
  if (cg->preconditioner) steps[count++] = mci_assign(z, precondition(cg, r));
  steps[count++] = mci_assign(next, inner(r, z));
  steps[count++] =
      mci_assign(p, MCI_FORMULA(moves ? z + next / rho * p : p, moves, z, next, rho, p));
  if (!cg->preconditioner) left = next;
  mci_node *numbers[] = {mci_assign(
      iterations, MCI_FORMULA(iterations + moves, iterations, moves)),
      mci_assign(broken, MCI_FORMULA(broken || (active && !moves), broken, active, moves)),
                 mci_assign(active, MCI_FORMULA(moves && !(left <= goal), moves, left, goal)),
                            mci_assign(rho, next)};
  steps[count++] =
      MCI_CALL("together", (numbers[0], numbers[1], numbers[2], numbers[3]), MC_NO_OPTION);
  return mci_build(mci_find_builder("sequence", sizeof "sequence" - 1), steps, count, NULL, 0);
}

static mc_status iterate(const solver *cg, int64_t most) {
  if (most < 0) return mci_fail(MC_ERROR_VALUE, "MC_MAXITER must be 0 or more");
  if (cg->x->count == 0) return MC_OK;
  mci_node *step = one_step(cg), *active = cg->active, *any = MCI_FORMULA(any(active), active);
  mci_node *busy = mci_new_tensor(MC_BOOL, 0, NULL), *ask = mci_assign(busy, any);
  if (!step || !ask) return mci_pending_status();
  const int64_t period = cg->executor->queue.device ? STEPS_BETWEEN_WAITS : 1;
  for (int64_t done = 0; done < most; done++) {
    MCI_TRY(mci_run(cg->executor, step));
    if ((done + 1) % period) continue;
    mci_scalar answer;
    MCI_TRY(mci_run(cg->executor, ask));
    MCI_TRY(mci_read_scalar(busy, &answer));
    if (!answer.integer) break;
  }
  return MC_OK;
}

/* The tensors for x, the iterations and whether each converged; and whether any system broke down.
 */
static mc_status finish(const solver *cg, mci_node **results, mci_scalar *any_broken) {
  const int rank = cg->columns.rank;
  mc_shape vectors = cg->columns, batch = cg->columns;
  vectors.rank -= 1;
  batch.rank -= 2;
  mci_node *x = cg->x, *scale = cg->scale, *broken = cg->broken, *active = cg->active;
  x = mci_where(broken, mci_constant(mci_faulty_value(cg->working)),
                MCI_FORMULA(x * scale, x, scale));
  const uint32_t last = 1U << (rank - 1), both = 3U << (rank - 2);
  results[0] = store(cg, mci_remove_axes(x, last), cg->dtype, &vectors);
  results[1] = store(cg, mci_remove_axes(cg->iterations, both), MC_I64, &batch);
  results[2] = store(cg, mci_remove_axes(MCI_FORMULA(!(active || broken), active, broken), both),
                                         MC_BOOL, &batch);
  if (!results[0] || !results[1] || !results[2]) return mci_pending_status();
  return mci_read_scalar(store(cg, MCI_FORMULA(any(broken), broken), MC_BOOL, &(mc_shape){0}),
                               any_broken);
}

static mc_status run_cg(mc_exec exec, mc_expr a, mc_expr b, const mc_opt *options, size_t count,
                        mci_node **results, mci_scalar *any_broken) {
  static const mci_signature signature = {.options = MCI_TAKES(RTOL) | MCI_TAKES(ATOL) |
                                                     MCI_TAKES(MAXITER) | MCI_TAKES(X0) |
                                                     MCI_TAKES(PRECONDITIONER)};
  mci_options parsed;
  mci_executor executor;
  mci_node *matrix = mci_value(a), *sides = matrix ? mci_value(b) : NULL;
  if (!sides) return mci_pending_status();
  MCI_TRY(mci_parse_options(&signature, options, count, &parsed));
  MCI_TRY(mci_open_executor(exec, &executor));
  if (executor.queue.graph) return mci_fail_capture("it waits to learn whether it has converged");
  solver cg = {.executor = &executor};
  MCI_TRY(start(&cg, matrix, sides, &parsed));
  MCI_TRY(iterate(&cg, mci_integer_option(&parsed, MC_OPT_MAXITER, 10 * mci_rows_of(matrix))));
  return finish(&cg, results, any_broken);
}

mc_cg_result(mc_cg)(mc_exec exec, mc_expr a, mc_expr b, const mc_opt *options,
                    size_t option_count) {
  const mci_consumer call = mci_begin("mc_cg");
  mci_node *results[3] = {0};
  mci_scalar any_broken = {0};
  mc_status status = run_cg(exec, a, b, options, option_count, results, &any_broken);
  mc_expr owned[3] = {{0}};
  for (int i = 0; i < 3 && status == MC_OK; i++) {
    owned[i] = mci_own(results[i], true);
    if (!owned[i].id) status = mci_pending_status();
  }
  if (status != MC_OK) {
    for (int i = 0; i < 3 && owned[i].id; i++) mci_free_owned(owned[i]);
    const mc_expr error = mci_end_owned(call, NULL, false);
    return (mc_cg_result){.x = error, error, error};
  }
  if (any_broken.integer) {
    status = mci_fail(
        MC_ERROR_LINALG,
        "a matrix or its preconditioner is not positive definite, or a system is not finite");
  }
  mci_end(call, status);
  return (mc_cg_result){.x = owned[0], owned[1], owned[2]};
}
