/* The linear IR of one kernel.
 *
 * A kernel is a nest of loops, and an array of instructions that refer to earlier ones by index.
 * Instructions may be run any number of times, and have real dtypes: a complex value is two of
 * them. They say nothing of where in the nest they run, which follows from the loops that they vary
 * with. The outer loops are independent. The inner loops are those that MCI_IR_REDUCE reduces; they
 * are swept once for each level of reduction, and once more if a store varies with them. All loads
 * of an element come before its stores. */
#ifndef MATC_JIT_IR_H
#define MATC_JIT_IR_H

#include "expr/custom.h"
#include "expr/evaluate.h"
#include "expr/node.h"
#include "jit/pool.h"

enum { MCI_MAX_LOOPS = 2 * MC_MAX_RANK + 2, MCI_NOTHING = -1 };

/* offset + the sum of stride * position over the loops, in elements. */
typedef struct {
  int64_t offset, stride[MCI_MAX_LOOPS];
  int64_t block_step; /* added for each block, if the kernel is in a chain */
} mci_form;

typedef enum {
  MCI_IR_LITERAL,   /* `constant` is its word, and is written into the source */
  MCI_IR_SIZE,      /* the same, but passed as an argument, so other sizes share the kernel */
  MCI_IR_WORD,      /* `constant` is the number of a word that the run binds */
  MCI_IR_PARAMETER, /* `constant` is its position among a routine's */
  MCI_IR_INDEX,     /* the value of `form` */
  MCI_IR_LOAD,      /* `part` of `buffer`'s element at `form`, plus operand 0 if there is one */
  MCI_IR_OP,     /* a row of the op table. A cast is C's and in range, or between half and float */
  MCI_IR_REDUCE, /* reduces the operands with reducer `constant`, and is its first result */
  MCI_IR_SECOND, /* the second result of the reduction that is operand 0 */
  MCI_IR_REPORT  /* operand 0. It also stores operand 1 in `buffer` at `form`, unless that is 0 */
} mci_ir_kind;

typedef enum { MCI_WHOLE, MCI_REAL_PART, MCI_IMAG_PART } mci_part;

/* It has no padding, so that equal instructions have equal bytes. */
typedef struct {
  uint8_t kind, op, part, unused;
  mc_dtype dtype;
  int operands[3];
  int form, buffer;
  int sweep; /* the number of sweeps that must come before it */
  int64_t constant;
  uint64_t varies; /* the loops, as bits */
} mci_instruction;

typedef struct {
  int buffer, form, extra; /* the address, as for a load */
  int values[2];           /* the second is the imaginary part, or nothing */
  int guard;               /* where it is false the element stays as it was */
  /* A scatter is its kernel's only store, has a guard and an `extra`, and goes with no reduction.
   * The loops along which its form has no stride may meet one element again. */
  mci_writing writing;
  int position; /* of a scatter, along the axis that it indexes */
} mci_store;

static inline bool mci_combines(mci_writing writing) { return writing >= MCI_ADDS_UP; }
static inline mci_op mci_combining_op(mci_writing writing) {
  return writing == MCI_ADDS_UP       ? MCI_OP_ADD
         : writing == MCI_KEEPS_LEAST ? MCI_OP_MINIMUM
                                      : MCI_OP_MAXIMUM;
}

static inline mci_part mci_stored_part(const mci_store *store, int which) {
  return store->values[1] == MCI_NOTHING ? MCI_WHOLE : which ? MCI_IMAG_PART : MCI_REAL_PART;
}

/* Updates a state from inputs. Its parameters are the state, then the inputs. */
typedef struct {
  int state_count, input_count;
  int results[2];
} mci_routine;

/* A reduction works on `width` values at once. It runs short blocks through `combine`, which may be
 * applied in any order, and hands each block's result to `fold`. That is the same routine, except
 * that a float sum also keeps the rounding error, as a second value that starts from zero. */
typedef struct {
  int width;
  int identity[2];
  mci_routine combine, fold;
  bool fuses_products; /* It is a float sum, which may add a product with one rounding. */
} mci_reducer;

/* No accumulator takes more terms than this before it is folded, which bounds a sum's error. */
enum { MCI_BLOCK_TERMS = 32 };

typedef struct {
  int loop_count, outer_count; /* There is always an outer loop, if only of extent 1. */
  int64_t extent[MCI_MAX_LOOPS];
  /* If not 0, the first inner loop is one chunk of a loop this long. Loop 0 counts the chunks, and
   * the last may be short. */
  int64_t chunked_extent;
  bool along_inner; /* Neighbouring lanes take the last inner loop, not the last outer one. */
  bool fixed_shape; /* The outer extents may be written into the source. */
  int sweeps;       /* that reduce */
  int64_t repeats;  /* further blocks whose results go to the same tensors */
  MCI_LIST_OF(mci_instruction) instructions;
  MCI_LIST_OF(mci_form) forms;
  MCI_LIST_OF(mci_store) stores;
  MCI_LIST_OF(mci_reducer) reducers;
} mci_kernel;

static inline bool mci_scatters(const mci_kernel *kernel) {
  return kernel->stores.items[0].writing != MCI_WRITES_ONCE;
}

/* A bool is a u8 in memory and in arguments. */
static inline mc_dtype mci_stored_dtype(mc_dtype dtype) {
  return dtype == MC_BOOL ? MC_U8 : mci_real_dtype(dtype);
}

/* Of the whole element, even if the load takes one part. */
static inline int mci_loaded_element_bytes(const mci_instruction *load) {
  return mci_dtype_bytes(load->dtype) * (load->part == MCI_WHOLE ? 1 : 2);
}

/* The program's own operator. `constant` is the address of its mci_callee, `part` is of its result,
 * and operand 0 lists the real values that it takes, as in expr/custom.h. */
static inline const mci_callee *mci_called_by(const mci_instruction *instruction) {
  const bool calls = instruction->kind == MCI_IR_OP && instruction->op == MCI_OP_CALL;
  return calls ? (const mci_callee *)(intptr_t)instruction->constant : NULL;
}

static inline bool mci_lists_arguments(const mci_instruction *instruction) {
  return instruction->kind == MCI_IR_OP && instruction->op == MCI_OP_ARGUMENTS;
}

static inline uint64_t mci_first_loops(int count) { return (UINT64_C(1) << count) - 1; }

/* The product of the extents of loops `first` up to `end`. */
int64_t mci_iterations(const mci_kernel *kernel, int first, int end);

/* The loops that an address varies with, as bits. */
uint64_t mci_form_loops(const mci_form *form);
uint64_t mci_store_loops(const mci_kernel *kernel, const mci_store *store);

/* How many iterations of the nest share each value of an instruction. */
int64_t mci_uses_of_element(const mci_kernel *kernel, const mci_instruction *instruction);

/* Makes loop k what loop source[k] was. The kernel must be tidied afterwards. */
void mci_reorder_loops(mci_kernel *kernel, int count, const int *source);

/* Whether the stores are inside the inner loops. */
bool mci_stores_in_sweep(const mci_kernel *kernel);

/* Marks what a sweep's reductions need, or with `sweep` equal to kernel->sweeps what the stores
 * need. Earlier reductions are marked, but not their operands. */
void mci_mark_sweep(const mci_kernel *kernel, int sweep, bool *needed);
void mci_mark_routine(const mci_kernel *kernel, const mci_routine *routine, bool *needed);

/* Visits the reductions that a sweep computes. */
int mci_next_reduction(const mci_kernel *kernel, int sweep, int after);
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MCI_EACH_REDUCTION(id, kernel, sweep) \
  for (int id = MCI_NOTHING; (id = mci_next_reduction(kernel, sweep, id)) != MCI_NOTHING;)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A rough cost of one iteration of the whole nest, in additions. */
int64_t mci_kernel_cost(const mci_kernel *kernel);

/* A copy in `pool` with only the instructions that the stores need, in order, and with `varies`
 * and the sweeps filled in. The original's instructions may be in any order. */
mci_kernel mci_tidy_kernel(mci_pool *pool, mci_pool *scratch, const mci_kernel *kernel);

#endif
