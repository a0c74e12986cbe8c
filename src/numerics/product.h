/* The steps of a contraction, whose operands have been checked and have one dtype. */
#ifndef MATC_NUMERICS_PRODUCT_H
#define MATC_NUMERICS_PRODUCT_H

#include "expr/node.h"

enum { MCI_NO_MODE = -1 };

/* A node with a mode for each axis. No mode is there twice, and an axis of size 1 needs none. */
typedef struct {
  mci_node *node;
  int modes[MC_MAX_RANK];
} mci_moded;

typedef struct {
  int rank, modes[MC_MAX_RANK];
} mci_mode_list;

/* The axis that has the mode and a size other than 1, or -1. */
int mci_axis_of_mode(const mci_moded *operand, int mode);

/* A view with those modes. It has size 1 along any that the operand lacks. */
mci_node *mci_arrange_modes(const mci_moded *operand, const mci_mode_list *wanted);

/* A kernel takes its operands' expressions and any strides, but has to be compiled first. */
typedef enum { MCI_PREFER_LIBRARY, MCI_PREFER_KERNEL } mci_small_products;

/* Sums over the modes that the result lacks, all of which both operands have. */
mci_node *mci_product(const mci_moded *left, const mci_moded *right, const mci_mode_list *result,
                      mci_small_products preference);

typedef struct {
  int64_t size;
  int holders; /* how many operands have it, and one more if the result does */
} mci_mode;

/* contraction_order.c: multiplies two or more operands, a pair at a time. Each mode has two or more
 * holders. It overwrites both arrays. */
mci_node *mci_product_of_many(mci_moded *operands, size_t count, mci_mode *modes,
                              const mci_mode_list *result);

#endif
