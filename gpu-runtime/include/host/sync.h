/* Barriers, locks and the constructs that choose or order threads. */

/* One round of waiting. It spins while the other thread is likely running, then gives up the core, then sleeps. */
OMPCC_SELDOM void ompcc_back_off(unsigned *rounds, int threads) {
  enum { SPINS = 2000, YIELDS = 20000, SLEEP_MICROSECONDS = 100 };
  if (*rounds == 8 && threads > ompcc_omp_get_num_procs()) *rounds = SPINS;
  if (*rounds < SPINS) __builtin_ia32_pause();
  else if (*rounds < SPINS + YIELDS) ompcc_sched_yield();
  else ompcc_usleep(SLEEP_MICROSECONDS);
  *rounds += *rounds < SPINS + YIELDS;
}

/* The slot has the count, since an orphaned construct has a `self` of its own. */
OMPCC_INLINE void ompcc_advance(ompcc_thread *self) { self->progress = self->slots[self->id].progress + 1; }

OMPCC_INLINE void ompcc_announce(ompcc_thread *self) {
  __atomic_store_n(&self->slots[self->id].progress, self->progress, __ATOMIC_RELEASE);
}

/* Until thread `other` has announced this thread's progress, or more. */
OMPCC_INLINE void ompcc_await(ompcc_thread *self, int other) {
  unsigned long *progress = &self->slots[other].progress;
  unsigned rounds = 0;
  while (__atomic_load_n(progress, __ATOMIC_ACQUIRE) < self->progress) ompcc_back_off(&rounds, self->count);
}

/* A dissemination barrier: after each round a thread has heard from twice as many others. */
OMPCC_CALLED void ompcc_own_barrier(ompcc_thread *self) {
  int distance;
  for (distance = 1; distance < self->count; distance *= 2) {
    ompcc_advance(self);
    ompcc_announce(self);
    ompcc_await(self, self->id - distance + (self->id < distance ? self->count : 0));
  }
}

OMPCC_FORWARDING void ompcc_barrier(ompcc_thread *self, ompcc_where site) {
  if (self->has_own_barriers) ompcc_own_barrier(self);
  else ompcc_kmpc_barrier(site, self->gtid);
}

OMPCC_INLINE void ompcc_team_barrier(ompcc_thread *self) {
  if (self->count > 1) ompcc_barrier(self, &ompcc_inner_site);
}

/* In a cancellable region each thread counts its barriers, and a cancelling thread names the one that
 * it comes to next, at the region's end. Everyone leaves at that one, wherever they meet it. libomp's
 * own cancellation barrier hangs when a quick thread has already cancelled the next construct. */
OMPCC_INLINE long ompcc_is_cancelled(ompcc_thread *self) {
  unsigned long last = self->last_barrier ? __atomic_load_n(self->last_barrier, __ATOMIC_RELAXED) : 0;
  return last && last <= self->progress;
}

OMPCC_INLINE long ompcc_cancel_barrier(ompcc_thread *self, ompcc_where site) {
  if (self->last_barrier && !ompcc_is_cancelled(self)) ompcc_kmpc_barrier(site, self->gtid), self->progress++;
  return ompcc_is_cancelled(self);
}

/* libomp keeps one request for a team, and asserts when it is asked about another kind. */
OMPCC_INLINE long ompcc_cancel(ompcc_thread *self, ompcc_where site, long kind, long activates) {
  enum { PARALLEL = 1 };
  int is_cancelled = activates ? ompcc_kmpc_cancel(site, ompcc_gtid_of(self), kind)
                               : ompcc_kmp_get_cancellation_status(kind) && ompcc_kmpc_cancellationpoint(site, ompcc_gtid_of(self), kind);
  if (kind != PARALLEL || !self->last_barrier) return is_cancelled;
  if (activates && ompcc_omp_get_cancellation()) __atomic_store_n(self->last_barrier, self->progress + 1, __ATOMIC_RELAXED);
  return __atomic_load_n(self->last_barrier, __ATOMIC_RELAXED) != 0;
}

OMPCC_INLINE void ompcc_flush(void) {
  if (ompcc_has_tool()) ompcc_kmpc_flush(&ompcc_inner_site);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

OMPCC_CALLED void ompcc_copy_span(void *to, void *from) {
  ompcc_word *target = to, *source = from;
  if (target[0].pointer != source[0].pointer) __builtin_memcpy(target[0].pointer, source[0].pointer, target[1].bits);
}

OMPCC_CALLED void ompcc_broadcast(ompcc_thread *self, long is_source, void *address, long bytes) {
  ompcc_word span[2];
  span[0].pointer = address, span[1].bits = bytes;
  if (self->count > 1) ompcc_kmpc_copyprivate(&ompcc_inner_site, self->gtid, sizeof span, span, ompcc_copy_span, is_source);
}

/* The caller keeps `primary` from changing meanwhile. */
OMPCC_INLINE void ompcc_copy_in(void *own, void *primary, long bytes) {
  if (own != primary) __builtin_memcpy(own, primary, bytes);
}

/* Locks for short stretches of our own: wide atomics, and reductions that nobody waits for. */
OMPCC_ONE_PER_PROCESS struct {
  int word;
} __attribute__((__aligned__(64))) ompcc_locks_v1[64];

OMPCC_INLINE void *ompcc_lock_for(void *address) { return &ompcc_locks_v1[((unsigned long)address >> 4) % 64].word; }

OMPCC_CALLED void ompcc_lock(void *word) {
  unsigned rounds = 0;
  while (__atomic_exchange_n((int *)word, 1, __ATOMIC_ACQUIRE))
    while (__atomic_load_n((int *)word, __ATOMIC_RELAXED)) ompcc_back_off(&rounds, 1);
}

OMPCC_INLINE void ompcc_unlock(void *word) { __atomic_store_n((int *)word, 0, __ATOMIC_RELEASE); }

#define OMPCC_LOCKED(address, statement)                                                                     \
  ompcc_lock(ompcc_lock_for(address));                                                                       \
  statement;                                                                                                 \
  ompcc_unlock(ompcc_lock_for(address));

/* Without a hint libomp takes a queuing lock, which hands over slowly, and very slowly when threads
 * outnumber cores; `uncontended` gives its test-and-set lock. A tool is told the hint as written. */
enum { OMPCC_UNCONTENDED = 1 };

OMPCC_FORWARDING void ompcc_critical_begin(ompcc_thread *self, ompcc_where site, void *lock, long hint) {
  ompcc_kmpc_critical_with_hint(site, ompcc_gtid_of(self), lock, hint || ompcc_has_tool() ? hint : OMPCC_UNCONTENDED);
}

/* The same for the program's own locks. */
#define OMPCC_LOCK_ROUTINE                                                                                   \
  void ompcc_answer_omp_init_lock(void *) __asm__("omp_init_lock");                                          \
  OMPCC_ONE_PER_PROCESS void ompcc_answer_omp_init_lock(void *lock) {                                        \
    if (!ompcc_has_tool()) return ompcc_omp_init_lock_with_hint(lock, OMPCC_UNCONTENDED);                    \
    __attribute__((__musttail__)) return ompcc_omp_init_lock_(lock);                                         \
  }

OMPCC_FORWARDING void ompcc_critical_end(ompcc_thread *self, ompcc_where site, void *lock) {
  ompcc_kmpc_end_critical(site, ompcc_gtid_of(self), lock);
}

OMPCC_FORWARDING int ompcc_single_begin(ompcc_thread *self, ompcc_where site) {
  return self->count == 1 && !self->is_watched ? 1 : ompcc_kmpc_single(site, self->gtid);
}

OMPCC_FORWARDING void ompcc_single_end(ompcc_thread *self, ompcc_where site) {
  if (self->count > 1 || self->is_watched) ompcc_kmpc_end_single(site, self->gtid);
}

OMPCC_FORWARDING int ompcc_masked_begin(ompcc_thread *self, ompcc_where site, long filter) {
  return OMPCC_UNLIKELY(self->is_watched) ? ompcc_kmpc_masked(site, self->gtid, filter) : self->id == filter;
}

OMPCC_FORWARDING void ompcc_masked_end(ompcc_thread *self, ompcc_where site) {
  if (OMPCC_UNLIKELY(self->is_watched)) ompcc_kmpc_end_masked(site, self->gtid);
}

/* Whether libomp need know of the team's loops. One thread is in order by itself, and may be one of
 * several teams of ours that libomp sees as the threads of one. */
OMPCC_INLINE long ompcc_is_libomps(ompcc_thread *self) { return self->count > 1 || self->is_watched; }

OMPCC_INLINE void ompcc_await_turn(ompcc_thread *self) {
  unsigned rounds = 0;
  while (__atomic_load_n(self->turn, __ATOMIC_ACQUIRE) != self->position) ompcc_back_off(&rounds, self->count);
}

OMPCC_INLINE void ompcc_pass_turn(ompcc_thread *self) {
  __atomic_store_n(self->turn, self->position + 1, __ATOMIC_RELEASE);
  self->has_had_turn = 1;
}

OMPCC_FORWARDING void ompcc_ordered_begin(ompcc_thread *self, ompcc_where site) {
  if (self->turn) ompcc_await_turn(self);
  else if (ompcc_is_libomps(self)) ompcc_kmpc_ordered(site, self->gtid);
}

OMPCC_FORWARDING void ompcc_ordered_end(ompcc_thread *self, ompcc_where site) {
  if (self->turn) ompcc_pass_turn(self);
  else if (ompcc_is_libomps(self)) ompcc_kmpc_end_ordered(site, self->gtid);
}

/* Ends an iteration, which need not have run an `ordered` region. */
OMPCC_FORWARDING void ompcc_ordered_step(ompcc_thread *self, ompcc_where site) {
  if (self->turn) {
    if (!self->has_had_turn) ompcc_await_turn(self), ompcc_pass_turn(self);
    self->position++, self->has_had_turn = 0;
  } else if (ompcc_is_libomps(self)) {
    ompcc_kmpc_dispatch_fini_8(site, self->gtid);
  }
}

/* A doacross nest is given to libomp as one dimension. It ignores positions outside the range. */
OMPCC_INLINE void ompcc_doacross_begin(ompcc_thread *self, ompcc_where site, long iterations) {
  long range[3] = {0, 0, 1};
  range[1] = iterations ? iterations - 1 : 0;
  if (self->count > 1) ompcc_kmpc_doacross_init(site, self->gtid, 1, range);
}

OMPCC_INLINE void ompcc_doacross_wait(ompcc_thread *self, ompcc_where site, long position) {
  if (self->count > 1) ompcc_kmpc_doacross_wait(site, self->gtid, &position);
}

OMPCC_INLINE void ompcc_doacross_post(ompcc_thread *self, ompcc_where site, long position) {
  if (self->count > 1) ompcc_kmpc_doacross_post(site, self->gtid, &position);
}

OMPCC_INLINE void ompcc_doacross_end(ompcc_thread *self, ompcc_where site) {
  if (self->count > 1) ompcc_kmpc_doacross_fini(site, self->gtid);
}
