/* A decomposition's own steps, as loops that are compiled once for each dtype. */
#include <math.h>

#include "exec/host/lapack.h"
#include "kernels/decomposition_steps.h"

/* A step that transposes reads this many rows side by side, which stay in the first cache. */
enum { STRIP = 32 };

MCI_INLINE void do_step(const mci_matrix_job *job, const mci_matrix_step *step, matrix_view at) {
  switch ((mci_step_kind)step->kind) {
#define CASE(name)                                                                            \
  case mci_step_##name:                                                                       \
    for (at.slot = 0, at.number = job->first; at.slot < job->count; at.slot++, at.number++) { \
      for (i64 start = 0; start < step->width; start += STRIP) {                              \
        const i64 stop = LEAST(start + STRIP, step->width);                                   \
        for (i64 i = 0; i < step->height; i++) {                                              \
          for (i64 j = start; j < stop; j++) name(&at, i, j);                                 \
        }                                                                                     \
      }                                                                                       \
    }                                                                                         \
    break;
    MCI_MATRIX_STEPS(CASE)
#undef CASE
  }
}

#define DEFINE_STEPS(name, wide, parts)                                                         \
  __attribute__((flatten)) static void name(const mci_matrix_job *restrict job,                 \
                                            const mci_matrix_step *restrict step,               \
                                            const void *input, void *output, char *scratch) {   \
    do_step(job, step, (matrix_view){job, step, input, output, scratch, 0, 0, wide, parts, 0}); \
  }
DEFINE_STEPS(step_f32, 0, 1)
DEFINE_STEPS(step_f64, 1, 1)
DEFINE_STEPS(step_c64, 0, 2)
DEFINE_STEPS(step_c128, 1, 2)

mc_status mci_host_matrix_step(const mci_matrix_work *work, const mci_matrix_step *step,
                               const void *input, void *output) {
  static __typeof__(step_f32) *const steps[] = {step_f32, step_f64, step_c64, step_c128};
  steps[mci_precision_of(&work->job)](&work->job, step, input, output, work->scratch);
  return MC_OK;
}
