/* Views that rearrange, join, pad and repeat, for composing other builders. Axes here are already
 * resolved, and other arguments in range. Builders that are not here are reached by name. */
#ifndef MATC_NUMERICS_ARRANGEMENTS_H
#define MATC_NUMERICS_ARRANGEMENTS_H

#include "expr/call.h"

/* axes.c. These are strided: of a tensor they give a tensor node. */

/* `count` elements of an axis, `step` apart, from `start` on. The step may be negative. */
mci_node *mci_slice_axis(mci_node *source, int axis, int64_t start, int64_t count, int64_t step);
/* One element of an axis, without that axis. */
mci_node *mci_index_axis(mci_node *source, int axis, int64_t index);
mci_node *mci_flip(mci_node *source, int axis);
mci_node *mci_move_axis(mci_node *source, int from, int to);
/* The axis counts the windows that fit, and a new last axis runs along each. It checks the length
 * and the hop. */
mci_node *mci_sliding_window(mci_node *source, int axis, int64_t length, int64_t hop);

/* boundaries.c */

/* 0, 1, ... size - 1 as i64, which is how a gather is quickest. It broadcasts along an axis that
 * has `later_axes` after it. */
mci_node *mci_positions(int64_t size, int later_axes);
/* `mode` is MC_CHOICE_CONSTANT, which pads with zeros, or _EDGE, _REFLECT, _SYMMETRIC or _WRAP. It
 * checks the widths. */
mci_node *mci_pad(mci_node *source, int axis, int64_t before, int64_t after, mc_choice mode);
/* The fill has the source's dtype, and broadcasts to the result. */
mci_node *mci_pad_with(mci_node *source, int axis, int64_t before, int64_t after, mci_node *fill);
/* Element i moves to i + shift, round the ends. Any shift will do. */
mci_node *mci_roll(mci_node *source, int axis, int64_t shift);

/* joins.c */

/* These check the shapes and promote. */
#define MCI_CONCATENATE(axis, ...) \
  mci_concatenate((mci_node *[]){__VA_ARGS__}, MCI_COUNT(__VA_ARGS__), axis)
mci_node *mci_concatenate(mci_node *const *parts, size_t count, int axis);
#define MCI_STACK(axis, ...) mci_stack((mci_node *[]){__VA_ARGS__}, MCI_COUNT(__VA_ARGS__), axis)
mci_node *mci_stack(mci_node *const *parts, size_t count, int axis);

/* repeats.c */

/* Element i moves to i * factor + offset, and zeros lie between. */
mci_node *mci_upsample(mci_node *source, int axis, int64_t factor, int64_t offset);

/* matrices.c. These work on the last axes. */

/* Matrices with the vectors on diagonal k, and zeros elsewhere. */
mci_node *mci_diagonal_matrix(mci_node *vectors, int64_t k);
/* Zeros above diagonal k, or with `upper` below it. */
mci_node *mci_triangle(mci_node *source, int64_t k, bool upper);
mci_node *mci_hermitian(mci_node *source);

/* For the builders in this folder. */

#define MCI_TAKES_AXIS (MCI_TAKES(AXIS) | MCI_TAKES(INTEGER))
#define MCI_TAKES_AXES (MCI_TAKES_AXIS | MCI_TAKES(LIST))

/* The one axis of a builder with MCI_TAKES_AXIS. */
mc_status mci_axis_option(const mci_options *options, int rank, int64_t otherwise, int *axis);

#endif
