/* What a decomposition's builder, its driver and its steps agree on. Every field is a word, so that
 * the structs travel as a kernel's arguments. */
#ifndef MATC_KERNELS_DECOMPOSITION_H
#define MATC_KERNELS_DECOMPOSITION_H

#include "kernels/types.h"

/* Beside each: its outputs. One more follows them, an i64 verdict on each matrix: 0, or the
 * matrix's number from 1 if it failed, or minus that number if it is not finite. */
typedef enum {
  MCI_SOLVE,    /* X, for a second input of right-hand sides */
  MCI_INV,      /* the inverse */
  MCI_DET,      /* the determinant */
  MCI_SLOGDET,  /* its sign, and the logarithm of its magnitude */
  MCI_LU,       /* L, U, and as i32 the row of L * U that each row went to */
  MCI_CHOLESKY, /* the factor */
  MCI_QR,       /* Q and R */
  MCI_SVD,      /* U, S and Vh */
  MCI_SVDVALS,  /* S */
  MCI_EIGH,     /* the eigenvalues and the eigenvectors */
  MCI_EIGVALSH  /* the eigenvalues */
} mci_matrix_routine;

/* The procedure's settings. */
enum { MCI_ROUTINE_AT, MCI_UPPER_AT, MCI_FULL_AT };

/* The scratch has these areas, each with a part for every matrix. Matrices are column-major. */
typedef enum {
  MCI_FACTORS,       /* the library's matrix, which it overwrites */
  MCI_SIDES,         /* right-hand sides, and then a probe */
  MCI_LEFT_VECTORS,  /* of an SVD */
  MCI_RIGHT_VECTORS, /* V^H, or from a batched call V */
  MCI_VECTOR,        /* a second probe, or the scales of Householder reflections */
  MCI_VALUES,        /* real: singular values or eigenvalues */
  MCI_PIVOTS,        /* i32, from 1 */
  MCI_NO_PIVOTS,     /* i32: 1, 2, 3, ... */
  MCI_INFO,          /* i32: the library's own verdict */
  MCI_PIECE_SIZES,   /* the bits of the largest f64 in each piece; of a square matrix, each row */
  MCI_COLUMN_SCALES, /* f64 */
  MCI_SCALE,         /* f64: for the whole matrix, or 0 if that is not finite */
  MCI_TERMS,         /* f64: what each pivot adds to the evidence of failure */
  MCI_FACTOR_POINTERS,
  MCI_SIDE_POINTERS,
  MCI_VECTOR_POINTERS,
  MCI_AREAS
} mci_area;

typedef struct {
  i64 routine, upper;
  i64 wide, parts;   /* An element is one or two floats or doubles. */
  i64 rows, columns; /* of an input matrix */
  i64 flipped;       /* The library is given the transpose. */
  i64 m, n;          /* of the library's matrix */
  i64 sides;         /* without the probe */
  i64 basis;         /* columns of the library's Q or U */
  i64 pieces, piece_length;
  i64 hermitian, equilibrated, normalized; /* how a matrix is loaded */
  i64 batched;                             /* One call of the library takes all the matrices. */
  i64 first, count;                        /* the matrices in hand */
  i64 at[MCI_AREAS], size[MCI_AREAS];      /* in bytes: where each starts, and a matrix's part */
} mci_matrix_job;

/* clang-format off */
#define MCI_MATRIX_STEPS(X)                                                                 \
  X(measure_piece) X(measure_matrix) X(measure_column) X(point) X(load_matrix) X(load_side) \
  X(measure_diagonal) X(split_factor) X(square_pivot)                                       \
  X(load_probe) X(turn_probe) X(weigh_pivot) X(check_pivot) X(store_matrix) X(store_value)  \
  X(store_position) X(store_reflected) X(store_determinant) X(judge)
/* clang-format on */

typedef enum {
#define MCI_STEP_ID(name) mci_step_##name,
  MCI_MATRIX_STEPS(MCI_STEP_ID)
#undef MCI_STEP_ID
} mci_step_kind;

/* What store_matrix does to an element, and what store_determinant gives. */
typedef enum {
  MCI_AS_IT_IS,
  MCI_LOWER_PART,
  MCI_UNIT_LOWER_PART,
  MCI_UPPER_PART,
  MCI_SCALED_BACK,
  MCI_SIGN_PART,
  MCI_LOGARITHM_PART
} mci_stored_form;

/* It is done for each (i, j) of each matrix in hand, in any order. */
typedef struct {
  i64 kind, height, width;
  /* What is stored: the area, and the step between its columns. */
  i64 area, leading, transposed, conjugated, form;
} mci_matrix_step;

#endif
