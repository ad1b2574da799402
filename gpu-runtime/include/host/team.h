/* A thread's place in its team, and the memory that the threads of one of our regions share. */

typedef void ompcc_combine_each(void *out, void *in, long count);

/* One item of a reduction, in a list. */
typedef struct ompcc_partial {
  struct ompcc_partial *next;
  void *original, *values;
  long size, count;
  ompcc_combine_each *combine;
  /* A small value is copied here, so that the private variable's address does not escape. */
  char held[16] __attribute__((__aligned__(16)));
} ompcc_partial;

enum { OMPCC_SLOT_ITEMS = 7, OMPCC_LINE = 128 };
/* How many dynamic loops with `nowait` a team can be in at once. libomp has room for one fewer. */
enum { OMPCC_OVERLAPPING = 8 };

/* Each thread has one. `chunks` starts a second line, since other threads use it at other times. */
typedef struct ompcc_slot {
  unsigned long progress;
  ompcc_partial *partials;
  char values[OMPCC_SLOT_ITEMS][16];
  /* For each loop that may overlap others, and then for those that a barrier follows; and how many of both have begun. */
  unsigned long chunks[OMPCC_OVERLAPPING + 1], loops_begun[2];
} __attribute__((__aligned__(OMPCC_LINE))) ompcc_slot;

/* What the threads in a dynamic loop share: the first iteration not yet taken, the one whose `ordered` comes next, how
 * many threads have left, and how many loops used this before. */
typedef struct ompcc_loop {
  long taken, turn;
  unsigned long left, round;
  char rest_of_line[OMPCC_LINE - 4 * sizeof(long)];
} ompcc_loop;

typedef struct ompcc_team {
  /* Loops that a barrier follows use the last two in turn. */
  ompcc_loop loops[OMPCC_OVERLAPPING + 2];
  unsigned long last_barrier;
  /* What thread 0 leaves for the forking thread to reduce after the join. */
  int joining_threads;
  ompcc_partial joining[OMPCC_SLOT_ITEMS];
} __attribute__((__aligned__(OMPCC_LINE))) ompcc_team;

/* The part of a loop that has just been dealt, and room for the rest of what libomp says of one. */
typedef struct ompcc_block {
  long from, to, stride;
  int is_last;
} ompcc_block;

struct ompcc_thread {
  int id, count;
  int team, teams;
  int gtid;
  char is_watched, has_own_barriers;
  /* Null in a team that another compiler started, with a tool, and where the region needs none. */
  ompcc_team *shared;
  ompcc_slot *slots;
  unsigned long *last_barrier;
  unsigned long progress;
  int level;
  /* Null unless we keep a loop's order ourselves. Then the iteration at hand, and whether it has had its turn. */
  long *turn, position, has_had_turn;
  ompcc_block block;
};

/* The `teams` or `target` region that the thread is in. `teams` is 0 outside any. */
typedef struct ompcc_league {
  int team, teams, thread_limit;
  /* What a `target` asks of the `teams` in it. */
  int wanted_teams;
} ompcc_league;

OMPCC_ONE_PER_PROCESS __thread ompcc_league ompcc_league_v1;

OMPCC_INLINE void ompcc_place_thread(ompcc_thread *self, int gtid, int id, int count) {
  __builtin_memset(self, 0, __builtin_offsetof(ompcc_thread, block));
  self->gtid = gtid, self->id = id, self->count = count;
  self->team = ompcc_league_v1.team;
  self->teams = ompcc_league_v1.teams ? ompcc_league_v1.teams : 1;
  self->is_watched = ompcc_has_tool();
}

/* For orphaned constructs: the innermost region of ours that may have some. Its `level` shows if there is one inside. */
OMPCC_ONE_PER_PROCESS __thread const ompcc_thread *ompcc_region_thread_v1;

OMPCC_CALLED void ompcc_current_thread(ompcc_thread *self) {
  const ompcc_thread *in_region = ompcc_region_thread_v1;
  if (in_region && in_region->level == ompcc_omp_get_level()) {
    __builtin_memcpy(self, in_region, __builtin_offsetof(ompcc_thread, block));
    return;
  }
  ompcc_place_thread(self, ompcc_gtid(), ompcc_omp_get_thread_num(), ompcc_omp_get_num_threads());
  /* The `teams` around us may be one that clang or flang compiled. */
  if (!ompcc_league_v1.teams) self->team = ompcc_omp_get_team_num_(), self->teams = ompcc_omp_get_num_teams_();
}

OMPCC_INLINE int ompcc_gtid_of(ompcc_thread *self) { return self ? self->gtid : ompcc_gtid(); }

/* The team of a region that runs inline. Where code can ask libomp, it is in a serialised region already. */
OMPCC_INLINE void ompcc_serial_begin(ompcc_thread *inner, ompcc_thread *outer, long keeps_state) {
  (void)keeps_state;
  *inner = *outer;
  inner->id = 0, inner->count = 1, inner->shared = 0, inner->last_barrier = 0;
}

OMPCC_INLINE void ompcc_serial_end(ompcc_thread *inner, long keeps_state) { (void)inner, (void)keeps_state; }

OMPCC_CALLED void ompcc_error(const char *place, const char *message, long is_fatal);

OMPCC_INLINE void *ompcc_private_alloc(long bytes) {
  void *storage = ompcc_aligned_alloc(64, (bytes + 64) & -64L);
  if (!storage) ompcc_error("ompcc", "there is no memory for a private copy", 1);
  return storage;
}

OMPCC_INLINE void ompcc_private_free(void *storage, long bytes) { (void)bytes, ompcc_free(storage); }
