/* Where random numbers come from. jit/random.c turns that into values.
 *
 * Numbers are in the order of cuRAND's Philox generator: element i is word (i & 3) of counter
 * (i >> 18) in subsequence (i >> 2) & 65535. An f64 takes two words, so twice the counters.
 * Substream k adds k * 65536 to the subsequence. */
#ifndef MATC_GENERATORS_RANDOM_H
#define MATC_GENERATORS_RANDOM_H

#include "expr/evaluate.h"
#include "expr/node.h"
#include "expr/options.h"

enum { MCI_SUBSEQUENCE_BITS = 16, MCI_ROUND_BITS = MCI_SUBSEQUENCE_BITS + 2 };

/* The words that a run binds for an MCI_RANDOM node. */
enum {
  MCI_RANDOM_SEED,
  MCI_RANDOM_SUBSEQUENCE,
  MCI_RANDOM_FIRST, /* element */
  MCI_RANDOM_LOW,
  MCI_RANDOM_HIGH,  /* for integers, how far above the low end it is */
  MCI_RANDOM_LEAST, /* the next value of the dtype above the low end */
  MCI_RANDOM_WORDS
};

#define MCI_TAKES_SEED (MCI_TAKES(SEED) | MCI_TAKES(SUBSTREAM))

/* A node with the seed and substream of a call's options. Integers are from 0 to the dtype's
 * greatest; the caller gives a uniform its bounds. */
mci_node *mci_random(mci_distribution distribution, mc_dtype dtype, const mc_shape *shape,
                     const mci_options *options);

/* Whether its draws are laid out as f64s are, and how many of them make one of its elements. */
static inline bool mci_is_wide_draw(const mci_node *node) {
  return mci_real_dtype(node->dtype) == MC_F64 || node->op == MCI_INTEGERS;
}
static inline int mci_draws_per_element(const mci_node *node) {
  return mci_is_complex(node->dtype) || node->dtype == MC_I64 || node->dtype == MC_U64 ? 2 : 1;
}

/* Fills in all the words. An unseeded node starts at element 0 until it is given its place. */
void mci_random_words(const mci_node *node, mci_word *words);

/* Gives an unseeded node the next elements of the process's stream. */
void mci_take_from_stream(const mci_node *node, mci_word *words);

#endif
