/* The expression graph. There is one node type; nodes never change once built, and are shared by
 * reference count, between threads too.
 *
 * A new node belongs to this thread's arena, so builders pass plain pointers around and release
 * nothing. A builder that fails sets the pending error and returns NULL; given NULL for an operand,
 * it returns NULL. So builders nest without checks in between. */
#ifndef MATC_EXPR_NODE_H
#define MATC_EXPR_NODE_H

#include "core/error.h"
#include "core/scalar.h"
#include "core/shape.h"
#include "core/storage.h"
#include "expr/op.h"

/* Beside each kind: its operands; and its parameters, which are part of a schedule's key. */
typedef enum {
  MCI_SCALAR, /* none */
  MCI_TENSOR, /* none; the strides */
  MCI_IOTA,   /* none. The vector 0, 1, 2, ... */
  MCI_RANDOM, /* none. `op` is an mci_distribution */
  MCI_CALLEE, /* none; the address of an mci_callee. It is no value: see custom.h */

  MCI_MAP,     /* those of `op`, which broadcast and are already converted */
  MCI_FUSED,   /* see fused.h. Its parameters are values, and no part of a key */
  MCI_VIEW,    /* the source; for each of its axes a start, then a step for each of the view's */
  MCI_RESHAPE, /* the source */
  MCI_PAD,     /* the source, which zeros follow on each axis that is longer here */
  MCI_GATHER,  /* the source, and an i64 index that broadcasts; see indexing.h. `op` is the mode */
  MCI_FAULT,   /* a value that it passes on, and a u64 code that is 0 for no fault; see faults.h */

  MCI_REDUCE, /* the source; the reduced axes as bits. They keep size 1. `op` is an mci_reduction */
  MCI_FFT,    /* the source; the axis and the length. `op` is an mci_fft_kind. It does not scale */
  MCI_MATMUL, /* two operands; the mode of each of their axes. See jit/products.h */

  MCI_JOIN, /* two operands; the axis along which they follow each other. `op` is an mci_join_role
             */

  MCI_PROCEDURE, /* see procedures.h. `op` is an mci_procedure_id */
  MCI_OUTPUT,    /* a procedure; which of its outputs after the first */

  MCI_SEVERAL, /* the results of a function that has several. It is no value itself */

  /* Statements. Their shape is the largest that broadcasts to all their destinations. */
  MCI_ASSIGN, /* the destination, and a value of its dtype */
  MCI_IF,     /* a bool condition, a statement, and perhaps a statement for where it is false */
  MCI_SEQUENCE,
  MCI_TOGETHER
} mci_kind;

typedef enum { MCI_UNIFORM, MCI_NORMAL, MCI_INTEGERS } mci_distribution;
/* Many parts are a balanced tree of joins. Its root is stored, by a stage for each part. */
typedef enum { MCI_ROOT_OF_JOIN, MCI_BRANCH_OF_JOIN } mci_join_role;
typedef enum { MCI_SUM, MCI_PROD, MCI_MIN, MCI_MAX, MCI_ARGMIN, MCI_ARGMAX } mci_reduction;
/* What a gather makes of an index that is outside its axis. */
typedef enum {
  MCI_CHECKED, /* A negative one counts from the end. Beyond that it is a fault: NaN, or 0. */
  MCI_ZEROED,  /* It gives zero. */
  MCI_CLAMPED  /* It gives the nearer end. */
} mci_gather_mode;
/* How an assignment through a gather writes. The last four are scatters, where indices may repeat.
 */
typedef enum {
  MCI_WRITES_ONCE,
  MCI_KEEPS_LAST,
  MCI_ADDS_UP,
  MCI_KEEPS_LEAST,
  MCI_KEEPS_GREATEST
} mci_writing;
typedef enum { MCI_FORWARD, MCI_BACKWARD, MCI_REAL_FORWARD, MCI_REAL_BACKWARD } mci_fft_kind;

enum {
  MCI_WEAK = 1,          /* made of C scalars alone */
  MCI_READS_TENSORS = 2, /* so its value depends on when it is read */
  MCI_FIXED = 4,         /* a whole tensor with MC_FIXED_SHAPE */
  MCI_UNSEEDED = 8,      /* random numbers from the process's stream */
  MCI_UNDRAWN = 16,  /* the same before any use, or a node whose first operand is: each use takes a
                        copy without this flag */
  MCI_RANGED = 32,   /* uniform random numbers with MC_RANGE */
  MCI_STAND_IN = 64, /* a scalar from mci_expand, which has `first_word` and no value */
  MCI_UNSET = 128    /* a parameter's scalar. A cast to its own dtype hides it from the builders */
};

typedef struct mci_node {
  atomic_uint references;
  uint8_t kind, op, flags, size_class;
  mc_dtype dtype;
  int rank;
  uint32_t operand_count, parameter_count;
  int64_t count; /* of elements */
  struct mci_node **operands;
  int64_t *parameters;
  /* What a run binds, and a schedule does not depend on. */
  union {
    mci_scalar scalar;
    struct {
      mci_storage *storage;
      int64_t byte_offset; /* Views of one storage may differ in dtype. */
    } tensor;
    struct {
      uint64_t seed, substream;
      union {
        double bounds[2];     /* of a uniform */
        uint64_t integers[2]; /* the least, and how far above it the greatest is */
      };
    } random;
    struct {
      int64_t steps;       /* how many take effect one after another */
      int64_t assignments; /* counting a shared one each time */
    } statement;
    const struct mci_recipe *recipe;
    int first_word;
    struct mci_node *next_unused;
  };
  int64_t shape[];
} mci_node;

static inline bool mci_is_statement(const mci_node *node) { return node->kind >= MCI_ASSIGN; }
static inline bool mci_is_view(mci_kind kind) { return kind == MCI_VIEW || kind == MCI_RESHAPE; }
/* Whether each element reads that operand at its own index. */
static inline bool mci_broadcasts_operand(mci_kind kind, int operand) {
  return kind == MCI_MAP || kind == MCI_FAULT || (kind == MCI_GATHER && operand == 1);
}

/* Checks the shape and retains the operands. The caller fills in the parameters and the rest. */
mci_node *mci_new_node(mci_kind kind, mc_dtype dtype, int rank, const int64_t *shape,
                       mci_node *const *operands, size_t operand_count, size_t parameter_count);

/* The same, with the shape that the operands broadcast to. There is at least one. */
mci_node *mci_broadcast_node(mci_kind kind, mc_dtype dtype, mci_node *const *operands,
                             size_t operand_count, size_t parameter_count);

static inline mci_node *mci_retain(mci_node *node) {
  atomic_fetch_add_explicit(&node->references, 1, memory_order_relaxed);
  return node;
}
void mci_release(mci_node *node);

/* A scalar that is zero until the caller sets it. */
mci_node *mci_scalar_node(mc_dtype dtype, uint8_t flags);

/* A strong scalar, and a weak one. */
mci_node *mci_constant(mci_scalar value);
mci_node *mci_weak(mci_scalar value);

/* Takes its own reference to the storage. With no strides it is row-major. */
mci_node *mci_tensor(mci_storage *storage, int64_t byte_offset, mc_dtype dtype, int rank,
                     const int64_t *shape, const int64_t *strides);

/* A row-major tensor of zeros with storage of its own. */
mci_node *mci_new_tensor(mc_dtype dtype, int rank, const int64_t *shape);

mc_shape mci_shape_of(const mci_node *node);

/* The node if it is a tensor node; otherwise an error. */
mci_node *mci_strided(mci_node *node);

/* For messages, within one expression. */
#define MCI_SHOW(node) (mci_show((node)->rank, (node)->shape).text)

#endif
