/* Sorting signed integers of 4 or 8 bytes in place. Every sort on the host comes down to this. */
#ifndef MATC_EXEC_HOST_PROCEDURES_SORT_KEYS_H
#define MATC_EXEC_HOST_PROCEDURES_SORT_KEYS_H

#include <stdint.h>
#include <string.h>

#define MCI_SPECIALIZED static inline __attribute__((always_inline))

/* The two steps of a quicksort that depend on the key's size and on the instruction set. */
typedef struct {
  int bytes;
  int64_t few; /* at least 16 */
  /* Moves the keys below the pivot to the front, and counts them. There are more than `few`. */
  int64_t (*partition)(void *keys, int64_t count, int64_t pivot);
  void (*sort_few)(void *keys, int64_t count);
} mci_sorter;

/* The fastest that the processor and MATC_DISABLE allow. */
const mci_sorter *mci_sorter_for(int bytes);
/* sort_avx2.c, on x86-64 */
const mci_sorter *mci_avx2_sorter(int bytes);

void mci_sort_keys(const mci_sorter *sorter, void *keys, int64_t count, int threads);

MCI_SPECIALIZED int64_t mci_key_at(const void *keys, int bytes, int64_t i) {
  int32_t narrow;
  int64_t wide;
  memcpy(bytes == 4 ? (void *)&narrow : &wide, (const char *)keys + i * bytes, bytes == 4 ? 4 : 8);
  return bytes == 4 ? narrow : wide;
}

MCI_SPECIALIZED void mci_set_key(void *keys, int bytes, int64_t i, int64_t key) {
  const int32_t narrow = (int32_t)key;
  memcpy((char *)keys + i * bytes, bytes == 4 ? (const void *)&narrow : &key, bytes == 4 ? 4 : 8);
}

#endif
