/* Opening NVIDIA's libraries at run time. */
#ifndef MATC_EXEC_CUDA_LOADER_H
#define MATC_EXEC_CUDA_LOADER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *name;
  void *pointer; /* the address of the function pointer to set */
} mci_symbol;

/* These make a table of function pointers, and the symbols that fill it, from one list of names.
 * Many names are macros for a newer entry point, while the bare symbol keeps an older signature.
 * So a name is expanded before it becomes a string. */
#define MCI_FUNCTION_POINTER(name) __typeof__(name) *(name);
#define MCI_SYMBOL(table, name) {MCI_SYMBOL_TEXT(name), (void *)&(table).name},
#define MCI_SYMBOL_TEXT(name) #name

/* A loaded function's address, which ISO C does not let a cast give. */
#define MCI_ADDRESS_OF(function) (__extension__(const void *)(function))

/* Why something cannot be used; empty if it can. It is found once and reported many times. */
typedef struct {
  char text[640];
} mci_problem;

/* Opens a library for good and sets every pointer, or else states the problem. */
bool mci_load_driver(const mci_symbol *symbols, size_t count, mci_problem *problem);
bool mci_load_toolkit_library(const char *title, const char *stem, int major,
                              const mci_symbol *symbols, size_t count, mci_problem *problem);

/* Opens a file that a toolkit library will ask for by name, and might not find on its own. */
void mci_preload_toolkit_file(const char *file);

#endif
