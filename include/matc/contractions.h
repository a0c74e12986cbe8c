/* Matrix products and tensor contractions. */
#ifndef MATC_CONTRACTIONS_H
#define MATC_CONTRACTIONS_H

#include "mixed.h"

/* The options of all these. They give alpha * product + beta * c, where alpha and beta are scalars
 * and c broadcasts to the product. As in BLAS, c has no effect if beta is 0, even a NaN in it. */
#define MC_ALPHA(alpha) mci_one_operand(MC_OPT_ALPHA, MCI_LIFT(alpha))
#define MC_BETA(beta, c) mci_operand_option(MC_OPT_BETA, MCI_LIFT(beta), MCI_LIFT(c))

/* mc_matmul(a, b, options...): the last two axes are matrices, the others broadcast, and vectors
 * work, as in NumPy. */
#define mc_matmul(...) MCI_MATMUL_OF(__VA_ARGS__, MC_NO_OPTION)

/* mc_einsum("bij,bjk->bik", operands..., options...), in NumPy's notation. It chooses the order in
 * which to multiply. mc_einsum_n(subscripts, operands, count, options...) takes an array. */
#define mc_einsum(subscripts, ...) \
  MCI_APPLY_MIXED("einsum", MCI_TEXT_OPTION(subscripts), __VA_ARGS__)
#define mc_einsum_n(...) MCI_EINSUM_N(__VA_ARGS__, MC_NO_OPTION)

/* The same with integers of 0 or more as labels. Each operand is followed by its modes, and the
 * result's modes may come last:
 *
 *   mc_contract(a, MC_MODES(0, 1), b, MC_MODES(1, 2), MC_MODES(0, 2), options...)
 *
 * mc_contract_n(modes, operands, count, options...) takes `count` lists and operands, and the
 * result's modes among the options. MC_SCALAR is the empty list. */
#define mc_contract(...) MCI_APPLY_MIXED("contract", __VA_ARGS__)
#define mc_contract_n(...) MCI_CONTRACT_N(__VA_ARGS__, MC_NO_OPTION)
#define MC_MODES(...) MC_SHAPE(__VA_ARGS__)
/* Among modes, it stands for the axes that have no label. */
#define MC_ELLIPSIS (-(INT64_C(1) << 61))

/* The rest is private. */
#define MCI_MATMUL_OF(a, b, ...) MCI_BUILD("matmul", MCI_OPERANDS(a, b), MCI_OPTIONS(__VA_ARGS__))
#define MCI_EINSUM_N(subscripts, operands, count, ...) \
  MCI_BUILD("einsum", operands, (size_t)(count),       \
            MCI_OPTIONS(MCI_TEXT_OPTION(subscripts), __VA_ARGS__))
#define MCI_CONTRACT_N(modes, operands, count, ...) \
  MCI_NODE(                                         \
      mci_contract_arrays(MCI_SITE, modes, operands, (size_t)(count), MCI_OPTIONS(__VA_ARGS__)))
MCI_API mc_expr mci_contract_arrays(const char *site, const mc_shape *modes,
                                    const mc_expr *operands, size_t count, const mc_opt *options,
                                    size_t option_count);

#endif
