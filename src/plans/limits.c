/* Fitting a plan into a workspace, by drafting it with ever more batches. */
#include "plans/plan.h"

mc_status mci_draft_within(const mci_runner *runner, const mci_wishes *wishes, mci_target *target,
                           mci_variant *best, size_t *least) {
  mci_target next = *target;
  *best = (mci_variant){0};
  for (int64_t *batches = &next.preferences.batches;;) {
    mci_plan *draft;
    MCI_TRY(mci_draft_plan(runner, &next, &draft));
    const int shares = mci_count_shares(draft, runner->executor.threads);
    const size_t bytes = mci_workspace_bytes(draft, shares);
    /* A chain has as many blocks as were asked for, unless it has fewer rows. */
    const bool divides_further = draft->blocks >= *batches;
    if (!best->plan || bytes < *least) {
      if (best->plan) mci_release_resource(&best->plan->resource);
      *best = (mci_variant){draft, shares};
      *least = bytes;
      *target = next;
    } else {
      mci_release_resource(&draft->resource);
    }
    if (!divides_further || *least <= (wishes->minimum ? 0 : wishes->limit)) return MC_OK;
    *batches = *batches ? 2 * *batches : 2;
  }
}
