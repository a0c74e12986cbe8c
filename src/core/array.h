/* Growing arrays on the heap. */
#ifndef MATC_CORE_ARRAY_H
#define MATC_CORE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define MCI_LENGTH(array) (sizeof(array) / sizeof *(array))

/* `items` is the address of a pointer. On failure it is unchanged and the pending error is set. */
__attribute__((cold)) bool mci_grow(void *items, size_t *capacity, size_t needed,
                                    size_t item_bytes);

#define MCI_RESERVE(items, capacity, needed) \
  ((needed) <= (capacity) || mci_grow(&(items), &(capacity), needed, sizeof *(items)))

#define MCI_ARRAY_TYPE(type)                              \
  struct {                                                \
    type *items; /* NOLINT(bugprone-macro-parentheses) */ \
    size_t count, capacity;                               \
  }

/* Appends to an MCI_ARRAY_TYPE; false if memory ran out. */
#define MCI_APPEND(array, ...)                                        \
  (MCI_RESERVE((array).items, (array).capacity, (array).count + 1) && \
   ((array).items[(array).count] = (__VA_ARGS__), ++(array).count))

/* The same, but returns MC_ERROR_MEMORY from the calling function. */
#define MCI_PUT(array, ...)                                      \
  do {                                                           \
    if (!MCI_APPEND(array, __VA_ARGS__)) return MC_ERROR_MEMORY; \
  } while (0)

#endif
