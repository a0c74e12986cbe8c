/* Who does what in a reduction. Each unit of results has a team of threads, who share its terms.
 *
 * Along rows, a unit is one result, packets run along the terms, and a team's members are
 * neighbours. Down columns, a unit is a packet of results, and neighbouring threads have
 * neighbouring units. Either way a warp reads consecutive memory. */
#include "jit/render/cuda.h"

enum {
  WAYS = 4,
  CHEAP_COST = 96,      /* A costlier body gets one way. */
  STREAMED_BYTES = 128, /* that a thread loads in one round, at most */
  HELD_BYTES = 128,     /* that a thread keeps for all sweeps, which is half of its registers */
  LARGEST_TEAM = 1024,
  WARP = 32,
  TILE_ROWS = 4,            /* of results that share what they load */
  FULL_CARD = 1 << 18,      /* threads: about what a large card holds at once */
  WANTED_THREADS = 1 << 21, /* enough waves that the last, partly empty one does not show */
  LEAST_TERMS = 48,         /* for each thread of a split reduction */
};

static int64_t power_of_two_from(int64_t least) {
  int64_t power = 1;
  while (power < least) power *= 2;
  return power;
}

static uint64_t inner_loops(const mci_kernel *kernel) {
  return ~mci_first_loops(kernel->outer_count);
}

static bool can_have(const mci_kernel *kernel, int lanes, int ways, int most_bytes) {
  return ways * lanes * mci_loaded_bytes(kernel, inner_loops(kernel)) <= most_bytes &&
         (!kernel->along_inner || ways * lanes <= MCI_BLOCK_TERMS);
}

static int choose_ways(const mci_kernel *kernel, int lanes) {
  int ways = mci_kernel_cost(kernel) < CHEAP_COST ? WAYS : 1;
  while (ways > 1 && !can_have(kernel, lanes, ways, STREAMED_BYTES)) ways /= 2;
  return ways;
}

/* More ways come before a team that is larger than a usual block. */
static bool try_to_hold(const mci_kernel *kernel, mci_teams *teams, int64_t packets) {
  int ways = teams->ways;
  while (packets > (int64_t)ways * MCI_BLOCK_THREADS &&
         can_have(kernel, teams->lanes, 2 * ways, HELD_BYTES / 2))
    ways *= 2;
  if (packets > (int64_t)ways * LARGEST_TEAM &&
      can_have(kernel, teams->lanes, 2 * ways, HELD_BYTES))
    ways *= 2;
  /* A larger block leaves each thread too few registers for a costly body. */
  const int64_t largest = mci_kernel_cost(kernel) < CHEAP_COST ? LARGEST_TEAM : MCI_BLOCK_THREADS;
  if (packets > ways * largest) return false;
  teams->ways = ways;
  return true;
}

static mci_teams along_rows(const mci_kernel *kernel) {
  const int lanes = mci_choose_lanes(kernel, kernel->loop_count - 1, inner_loops(kernel), NULL);
  mci_teams teams = {{0, kernel->outer_count, 0, 0},
                     {kernel->outer_count, kernel->loop_count, lanes, 0},
                     lanes,
                     .ways = choose_ways(kernel, lanes)};
  const int64_t packets = mci_unit_count(kernel, teams.terms);
  teams.holds_terms =
      (kernel->sweeps > 1 || mci_stores_in_sweep(kernel)) && try_to_hold(kernel, &teams, packets);
  teams.team = power_of_two_from(mci_divide_up(packets, teams.ways));
  if (lanes > 1 && packets > 1)
    teams.team = mci_max(teams.team, 2); /* Two packets fill a sector. */
  if (!teams.holds_terms) teams.team = mci_min(teams.team, MCI_BLOCK_THREADS);
  teams.slots = mci_max(MCI_BLOCK_THREADS / teams.team, 1);
  return teams;
}

/* Whether some load along the lanes is the same for all positions of the loop before them. */
static bool rows_share_loads(const mci_kernel *kernel) {
  const int last = kernel->outer_count - 1;
  if (last == 0 || kernel->extent[last - 1] < TILE_ROWS || kernel->reducers.count > 1 ||
      mci_kernel_cost(kernel) >= CHEAP_COST || (kernel->chunked_extent && last == 1) ||
      !mci_is_long_run(kernel)) {
    return false;
  }
  for (int id = 0; id < kernel->instructions.count; id++) {
    const mci_instruction *load = &kernel->instructions.items[id];
    if (load->kind == MCI_IR_LOAD && load->varies & inner_loops(kernel) &&
        (load->varies >> (last - 1) & 3) == 2)
      return true;
  }
  return false;
}

static mci_teams down_columns(const mci_kernel *kernel) {
  enum { MOST_LANES = 4 }; /* Each has its own totals. */
  const int last = kernel->outer_count - 1;
  int lanes = (int)mci_min(mci_choose_lanes(kernel, last, inner_loops(kernel), NULL),
                           kernel->reducers.count <= 2 ? MOST_LANES : 1);
  while (lanes > 1 && kernel->extent[last] % lanes) lanes /= 2;
  mci_teams teams = {{0, kernel->outer_count, lanes, rows_share_loads(kernel) ? TILE_ROWS : 0},
                     {kernel->outer_count, kernel->loop_count, 0, 0},
                     lanes,
                     .ways = choose_ways(kernel, lanes)};
  const int64_t width = mci_min(power_of_two_from(kernel->extent[last] / lanes), WARP);
  const int64_t units = mci_unit_count(kernel, teams.results),
                terms = mci_unit_count(kernel, teams.terms);
  teams.team = 1;
  while (teams.team * width < MCI_BLOCK_THREADS && 2 * teams.team * teams.ways <= terms &&
         (teams.team * width < WARP || teams.team * units < FULL_CARD))
    teams.team *= 2;
  teams.slots = MCI_BLOCK_THREADS / teams.team;
  return teams;
}

mci_teams mci_form_teams(const mci_kernel *kernel) {
  return kernel->along_inner ? along_rows(kernel) : down_columns(kernel);
}

int64_t mci_cuda_chunks(const mci_kernel *kernel) {
  const mci_teams teams = mci_form_teams(kernel);
  const int64_t threads = teams.team * mci_unit_count(kernel, teams.results);
  if (threads >= 4 * (int64_t)FULL_CARD) return 1;
  const int64_t terms = mci_iterations(kernel, kernel->outer_count, kernel->loop_count);
  return mci_min(WANTED_THREADS / threads, terms / teams.team / LEAST_TERMS);
}
