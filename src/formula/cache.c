#include "formula/cache.h"

#include <stdlib.h>

#include "core/hash.h"

enum { LOCAL_KEY_BYTES = 2048, PINS = 1024, PLACES_TO_TRY = 4, MAX_PINNED_KEY_BYTES = 512 };

/* A key is the text and then the names, each with its zero. */
static mci_cache programs = MCI_CACHE(1024, MCI_MAX_FORMULA_BYTES);

/* In front of the cache, the first short formula to reach each place stays there for good. So the
 * usual one, a literal in a loop, is found with no lock and no write that threads contend for. Only
 * these last long enough to have templates. */
typedef struct {
  mci_found_formula found;
  mci_templates templates;
  const char *names; /* within the key */
  char key[];
} pin;

/* Formulas made at run time have their own places, so that they cannot crowd out the literals. */
static _Atomic(pin *) *first_place(const char *text, const char *names, bool literal) {
  static _Atomic(pin *) by_address[PINS + PLACES_TO_TRY], by_text[PINS + PLACES_TO_TRY];
  if (literal) return &by_address[mci_mix((uintptr_t)text << 16, (uintptr_t)names) % PINS];
  return &by_text[mci_mix(mci_hash(text, strlen(text)), mci_hash(names, strlen(names))) % PINS];
}

/* Moves *place on to the formula's pin, and gives that. Otherwise it gives NULL, and *place is the
 * empty place where the pin would go, or NULL. */
static inline const pin *find_pin(const char *text, const char *names, _Atomic(pin *) **place) {
  for (int i = 0; i < PLACES_TO_TRY; i++, ++*place) {
    const pin *pinned = atomic_load_explicit(*place, memory_order_acquire);
    if (!pinned || (strcmp(pinned->key, text) == 0 && strcmp(pinned->names, names) == 0))
      return pinned;
  }
  *place = NULL;
  return NULL;
}

static bool can_have_templates(const mci_formula_program *program) {
  for (size_t i = 0; i < program->steps.count; i++) {
    const mci_formula_step *step = &program->steps.items[i];
    if (step->kind == MCI_STEP_BUILD && !mci_is_elementwise(step->builder)) return false;
  }
  return program->operand_count <= MCI_MAX_TEMPLATE_OPERANDS;
}

/* The formula's pin, or NULL if it cannot have that place. */
static const pin *try_to_pin(_Atomic(pin *) *place, const char *text, const char *names,
                             mci_formula_program *program) {
  const size_t text_bytes = strlen(text) + 1, names_bytes = strlen(names) + 1;
  if (!place || text_bytes + names_bytes > MAX_PINNED_KEY_BYTES) return NULL;
  pin *fresh = calloc(1, sizeof *fresh + text_bytes + names_bytes), *none = NULL;
  if (!fresh) return NULL;
  memcpy(fresh->key, text, text_bytes);
  fresh->names = memcpy(fresh->key + text_bytes, names, names_bytes);
  fresh->found.program = program;
  if (can_have_templates(program)) fresh->found.templates = &fresh->templates;
  if (atomic_compare_exchange_strong(place, &none, fresh)) {
    atomic_fetch_add(&program->resource.references, 1);
    return fresh;
  }
  free(fresh);
  return strcmp(none->key, text) == 0 && strcmp(none->names, names) == 0 ? none : NULL;
}

__attribute__((noinline)) static mci_formula_program *find_or_parse(const char *text,
                                                                    const char *names) {
  const size_t text_bytes = strlen(text), names_bytes = strlen(names);
  if (text_bytes > MCI_MAX_FORMULA_BYTES || names_bytes > MCI_MAX_FORMULA_BYTES) {
    return mci_fail_null(MC_ERROR_LIMIT,
                         "the formula has %zu bytes and its names %zu, and the limit for each is "
                         "%d: build it in parts",
                         text_bytes, names_bytes, MCI_MAX_FORMULA_BYTES);
  }
  const size_t key_bytes = text_bytes + 1 + names_bytes + 1;
  char local[LOCAL_KEY_BYTES];
  char *key = key_bytes <= sizeof local ? local : malloc(key_bytes);
  if (!key) return mci_fail_null(MC_ERROR_MEMORY, "out of memory");
  memcpy(key, text, text_bytes + 1);
  memcpy(key + text_bytes + 1, names, names_bytes + 1);

  mci_formula_program *program = (mci_formula_program *)mci_cache_find(&programs, key, key_bytes);
  if (!program) {
    program = mci_parse_formula(text, names);
    if (program) mci_cache_add(&programs, key, key_bytes, &program->resource);
  }
  if (key != local) free(key);
  return program;
}

mci_found_formula mci_find_formula(const char *text, const char *names, bool literal) {
  _Atomic(pin *) *place = first_place(text, names, literal);
  const pin *pinned = find_pin(text, names, &place);
  if (pinned) return pinned->found;
  mci_formula_program *program = find_or_parse(text, names);
  if (!program) return (mci_found_formula){0};
  /* The first build must give the same key as later ones, or the second run would plan again. */
  pinned = try_to_pin(place, text, names, program);
  return (mci_found_formula){program, &program->resource, pinned ? pinned->found.templates : NULL};
}
