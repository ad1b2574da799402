/* `parallel` and `teams`. */

/* What a region and its callees need of the memory that its threads share; and that it is done sooner than a team
 * could start. */
enum { OMPCC_TEAM_STATE = 1, OMPCC_OWN_BARRIERS = 2, OMPCC_SLOTS_CLEARED = 4, OMPCC_TOO_SMALL = 8, OMPCC_FOR_ORPHANS = 16 };

/* Tasks may still run in the closing barrier, so a worker stays in a league until it is given another. */
OMPCC_INLINE void ompcc_join_team(ompcc_thread *self, int gtid, int id, ompcc_league *league, unsigned long *last_barrier) {
  ompcc_league none = {0, 0, 0, 0};
  if (id != 0) ompcc_league_v1 = league ? *league : none;
  ompcc_place_thread(self, gtid, id, ompcc_omp_get_num_threads());
  self->last_barrier = last_barrier;
}

/* They get a copy, since the region takes `self` for its own. */
OMPCC_INLINE void ompcc_run_for_orphans(ompcc_thread *self, ompcc_region *region, ompcc_word *captures) {
  const ompcc_thread *outer = ompcc_region_thread_v1;
  ompcc_thread shown = *self;
  shown.level = ompcc_omp_get_level(), shown.last_barrier = 0;
  ompcc_region_thread_v1 = &shown;
  region(self, captures);
  ompcc_region_thread_v1 = outer;
}

/* libomp rewrites an argument only when it changes, so a repeated region finds these still in its cache. */
OMPCC_CALLED void ompcc_enter_parallel(int *gtid, int *id, ompcc_region *region, ompcc_word *captures, ompcc_team *team,
                                       ompcc_slot *slots, long flags, ompcc_league *league) {
  ompcc_thread self;
  ompcc_join_team(&self, *gtid, *id, league, &team->last_barrier);
  self.shared = slots ? team : 0, self.slots = slots;
  self.has_own_barriers = slots && (flags & OMPCC_OWN_BARRIERS);
  if (flags & OMPCC_FOR_ORPHANS) ompcc_run_for_orphans(&self, region, captures);
  else region(&self, captures);
}

/* Tells libomp of the clauses, and gives the most threads that the team can have. */
OMPCC_CALLED long ompcc_prepare_fork(ompcc_where site, long threads, long proc_bind) {
  long most = threads > 0 ? threads : ompcc_omp_get_max_threads(), limit = ompcc_league_v1.thread_limit;
  if (limit && most > limit) threads = most = limit;
  if (threads > 0) ompcc_kmpc_push_num_threads(site, ompcc_gtid(), threads);
  if (proc_bind) ompcc_kmpc_push_proc_bind(site, ompcc_gtid(), proc_bind);
  return most;
}

OMPCC_INLINE void ompcc_clear_counters(ompcc_team *team, ompcc_slot *slot, long threads) {
  ompcc_loop *loop;
  for (loop = team->loops; loop < team->loops + OMPCC_OVERLAPPING + 2; loop++) loop->taken = loop->turn = loop->left = loop->round = 0;
  for (; threads--; slot++) {
    slot->progress = slot->loops_begun[0] = slot->loops_begun[1] = 0;
    __builtin_memset(slot->chunks, 0, sizeof slot->chunks);
  }
}

OMPCC_CALLED void ompcc_fork_unwatched(ompcc_where site, ompcc_region *region, ompcc_word *captures, long threads,
                                       long proc_bind, long flags) {
  long began = ompcc_start_timing(), most = ompcc_prepare_fork(site, threads, proc_bind);
  ompcc_slot slots[flags & OMPCC_TEAM_STATE ? most : 1];
  ompcc_league league = ompcc_league_v1;
  ompcc_team team;
  team.joining_threads = 0, team.last_barrier = 0;
  if (flags & OMPCC_SLOTS_CLEARED) ompcc_clear_counters(&team, slots, most);
  ompcc_kmpc_fork_call(site, 6, (ompcc_callback *)ompcc_enter_parallel, region, captures, &team,
                       flags & OMPCC_TEAM_STATE ? slots : 0, flags, league.teams ? &league : 0);
  ompcc_reduce_after_join(&team, slots);
  ompcc_stop_timing(site, "parallel", began);
}

OMPCC_CALLED void ompcc_run_unforked(ompcc_region *region, ompcc_word *captures) {
  ompcc_thread self;
  ompcc_place_thread(&self, 0, 0, 1);
  self.has_own_barriers = 1;
  region(&self, captures);
}

/* All that a team shares under a tool. It is in the user's frame, since ours is gone by the time that the team starts. */
typedef struct ompcc_watched_team {
  unsigned long last_barrier;
  ompcc_league league;
  ompcc_where site;
} ompcc_watched_team;

OMPCC_SELDOM void ompcc_enter_watched(int *gtid, int *id, ompcc_region *region, ompcc_word *captures, ompcc_watched_team *team) {
  long began = *id == 0 ? ompcc_start_timing() : 0;
  ompcc_thread self;
  ompcc_join_team(&self, *gtid, *id, &team->league, &team->last_barrier);
  region(&self, captures);
  ompcc_stop_timing(team->site, "parallel", began);
}

OMPCC_FORWARDING void ompcc_fork_team(ompcc_where site, ompcc_region *region, ompcc_word *captures, long threads,
                                      long proc_bind, long flags, ompcc_watched_team *team) {
  if (ompcc_has_tool()) {
    ompcc_prepare_fork(site, threads, proc_bind);
    team->last_barrier = 0, team->league = ompcc_league_v1, team->site = site;
    ompcc_kmpc_fork_call(site, 3, (ompcc_callback *)ompcc_enter_watched, region, captures, team);
  } else if (flags & OMPCC_TOO_SMALL) {
    ompcc_run_unforked(region, captures);
  } else {
    ompcc_fork_unwatched(site, region, captures, threads, proc_bind, flags);
  }
}

OMPCC_INLINE void ompcc_parallel(ompcc_where site, ompcc_region *region, ompcc_word *captures, long threads,
                                 long proc_bind, long flags) {
  ompcc_watched_team team;
  ompcc_fork_team(site, region, captures, threads, proc_bind, flags, &team);
}

/* A `target` or `teams` region on the host. */
typedef struct ompcc_fork {
  ompcc_region *region;
  ompcc_word *captures;
  long flags;
  ompcc_league league;
} ompcc_fork;

/* Teams share out the threads, each running its inner regions inline; otherwise they take turns. */
enum { OMPCC_SPREAD = 1, OMPCC_OBSERVED = 2 };
/* In place of a clause's value: the one that the `target` was given. */
enum { OMPCC_AS_LAUNCHED = -1 };

/* Runs a region as the first thread of a team of its own. libomp must agree if the code can ask it. */
OMPCC_CALLED void ompcc_run_alone(ompcc_fork *fork, int may_ask) {
  ompcc_league outside = ompcc_league_v1;
  ompcc_thread self;
  int is_hidden = (may_ask || ompcc_has_tool()) && ompcc_omp_get_num_threads() > 1;
  ompcc_league_v1 = fork->league;
  ompcc_place_thread(&self, ompcc_gtid(), 0, 1);
  self.has_own_barriers = !may_ask && !self.is_watched;
  if (is_hidden) ompcc_kmpc_serialized_parallel(&ompcc_inner_site, self.gtid);
  fork->region(&self, fork->captures);
  if (is_hidden) ompcc_kmpc_end_serialized_parallel(&ompcc_inner_site, self.gtid);
  ompcc_league_v1 = outside;
}

OMPCC_CALLED void ompcc_run_teams(ompcc_fork *fork, int first, int stride) {
  ompcc_fork own = *fork;
  for (own.league.team = first; own.league.team < own.league.teams; own.league.team += stride)
    ompcc_run_alone(&own, fork->flags & OMPCC_OBSERVED);
}

OMPCC_CALLED void ompcc_enter_teams(int *gtid, int *id, void *fork) {
  (void)gtid;
  ompcc_run_teams(fork, *id, ompcc_omp_get_num_threads());
}

OMPCC_CALLED void ompcc_teams(ompcc_where site, ompcc_region *region, ompcc_word *captures, long teams, long limit,
                              long flags) {
  long threads = flags & OMPCC_SPREAD ? ompcc_omp_get_max_threads() : 1, began;
  ompcc_fork fork;
  if (teams == OMPCC_AS_LAUNCHED) teams = ompcc_league_v1.wanted_teams, limit = ompcc_league_v1.thread_limit;
  if (teams <= 0) teams = ompcc_omp_get_max_teams();
  if (teams <= 0) teams = threads;
  fork.region = region, fork.captures = captures, fork.flags = flags;
  fork.league.teams = teams, fork.league.wanted_teams = 0;
  fork.league.thread_limit = limit > 0 ? limit : ompcc_omp_get_teams_thread_limit();
  if (ompcc_least(threads, teams) == 1) {
    ompcc_run_teams(&fork, 0, 1);
    return;
  }
  ompcc_kmpc_push_num_threads(site, ompcc_gtid(), ompcc_least(threads, teams));
  began = ompcc_start_timing();
  ompcc_kmpc_fork_call(site, 1, (ompcc_callback *)ompcc_enter_teams, &fork);
  ompcc_stop_timing(site, "teams", began);
}

/* libomp knows nothing of our teams, so an object that starts any answers for them. */
#define OMPCC_ANSWER(name, answer)                                                                           \
  int ompcc_answer_##name(void) __asm__(#name);                                                              \
  OMPCC_ONE_PER_PROCESS int ompcc_answer_##name(void) { return answer; }
#define OMPCC_TEAM_ROUTINES                                                                                  \
  OMPCC_ANSWER(omp_get_team_num, ompcc_league_v1.teams ? ompcc_league_v1.team : ompcc_omp_get_team_num_())   \
  OMPCC_ANSWER(omp_get_num_teams, ompcc_league_v1.teams ? ompcc_league_v1.teams : ompcc_omp_get_num_teams_()) \
  OMPCC_ANSWER(omp_get_thread_limit,                                                                         \
               ompcc_league_v1.thread_limit ? ompcc_league_v1.thread_limit : ompcc_omp_get_thread_limit_())
