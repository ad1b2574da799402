/* Dynamic and guided schedules, and `ordered` loops. */

/* Where a dynamic loop's chunks come from. */
enum {
  OMPCC_FROM_LIBOMP, OMPCC_FROM_OWN_RANGE, OMPCC_FROM_HALVED_RANGE, OMPCC_FROM_COUNTER, OMPCC_FROM_SHRINKING_COUNTER,
  OMPCC_AS_DEALT, OMPCC_ALL_AT_ONCE
};

/* Each of a slot's `chunks` holds a range of chunk numbers, and the low bits of the number of the loop that
 * it is for. A range of an earlier loop stands for the thread's untouched share of this one, so a
 * late thread's work can be stolen too. A spare bit lets the owner count past the end. */
enum { OMPCC_RANGE_BITS = 28, OMPCC_MOST_CHUNKS = 1 << (OMPCC_RANGE_BITS - 1) };

OMPCC_INLINE long ompcc_range_from(unsigned long range) { return range & ((1UL << OMPCC_RANGE_BITS) - 1); }
OMPCC_INLINE long ompcc_range_to(unsigned long range) { return ompcc_range_from(range >> OMPCC_RANGE_BITS); }

OMPCC_INLINE unsigned long ompcc_range(ompcc_chunks *part, unsigned long from, unsigned long to) {
  return part->tag | to << OMPCC_RANGE_BITS | from;
}

OMPCC_INLINE unsigned long ompcc_range_of(ompcc_thread *self, ompcc_chunks *part, int owner, unsigned long stored) {
  if ((stored ^ ompcc_range(part, 0, 0)) >> 2 * OMPCC_RANGE_BITS == 0) return stored;
  return ompcc_range(part, ompcc_nth_block(part->parts, owner, self->count), ompcc_nth_block(part->parts, owner + 1, self->count));
}

/* Takes the far half of another thread's range, and gives the first chunk of it; -1 when all are empty. */
OMPCC_CALLED long ompcc_steal(ompcc_thread *self, ompcc_chunks *part) {
  int distance;
  for (distance = 1; distance < self->count; distance++) {
    int victim = (self->id + distance) % self->count;
    unsigned long *theirs = self->slots[victim].chunks + (part->own - self->slots[self->id].chunks);
    unsigned long stored = __atomic_load_n(theirs, __ATOMIC_RELAXED);
    for (;;) {
      unsigned long range = ompcc_range_of(self, part, victim, stored);
      long from = ompcc_range_from(range), to = ompcc_range_to(range), middle = from + (to - from) / 2;
      if (from >= to) break;
      if (!__atomic_compare_exchange_n(theirs, &stored, ompcc_range(part, from, middle), 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) continue;
      __atomic_store_n(part->own, ompcc_range(part, middle + 1, to), __ATOMIC_RELAXED);
      return middle;
    }
  }
  return -1;
}

/* Whether a loop can be ours, and if so whether threads may go on to another before all have finished it. */
enum { OMPCC_NEEDS_LIBOMP, OMPCC_THEN_BARRIER, OMPCC_MAY_OVERLAP };

/* Finds the loop some words that no earlier one still uses. */
OMPCC_INLINE void ompcc_claim_words(ompcc_thread *self, ompcc_chunks *part) {
  ompcc_slot *slot = &self->slots[self->id];
  ompcc_loop *loops = self->shared->loops;
  unsigned long number = slot->loops_begun[part->may_overlap]++;
  unsigned rounds = 0;
  part->tag = (number + 1) << 2 * OMPCC_RANGE_BITS;
  if (part->may_overlap) {
    part->own = &slot->chunks[number % OMPCC_OVERLAPPING], part->loop = &loops[number % OMPCC_OVERLAPPING];
    while (__atomic_load_n(&part->loop->round, __ATOMIC_ACQUIRE) != number / OMPCC_OVERLAPPING) ompcc_back_off(&rounds, self->count);
  } else {
    part->own = &slot->chunks[OMPCC_OVERLAPPING], part->loop = &loops[OMPCC_OVERLAPPING + number % 2];
    if (self->id == 0) __atomic_store_n(&loops[OMPCC_OVERLAPPING + (number + 1) % 2].taken, 0, __ATOMIC_RELAXED);
  }
}

/* The last thread to leave frees the words. */
OMPCC_INLINE void ompcc_leave_overlapping(ompcc_thread *self, ompcc_loop *loop) {
  if (__atomic_add_fetch(&loop->left, 1, __ATOMIC_ACQ_REL) < (unsigned)self->count) return;
  loop->taken = loop->turn = loop->left = 0;
  __atomic_store_n(&loop->round, loop->round + 1, __ATOMIC_RELEASE);
}

OMPCC_CALLED void ompcc_own_loop_begin(ompcc_thread *self, ompcc_chunks *part, long kind) {
  unsigned long stored, share;
  int has_ranges;
  ompcc_claim_words(self, part);
  stored = __atomic_load_n(part->own, __ATOMIC_RELAXED);
  part->parts = (part->end - part->next + part->size - 1) / part->size;
  has_ranges = (kind & OMPCC_NONMONOTONIC) && part->parts < OMPCC_MOST_CHUNKS;
  if ((kind & 0xff) == OMPCC_GUIDED) part->kind = has_ranges ? OMPCC_FROM_HALVED_RANGE : OMPCC_FROM_SHRINKING_COUNTER;
  else part->kind = has_ranges ? OMPCC_FROM_OWN_RANGE : OMPCC_FROM_COUNTER;
  /* If this fails, a thief has written the range already. */
  share = has_ranges ? ompcc_range_of(self, part, self->id, stored) : ompcc_range(part, 0, 0);
  __atomic_compare_exchange_n(part->own, &stored, share, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* It starts at iteration 0, and counts as overlapping, so that its turn is set back afterwards. */
OMPCC_CALLED void ompcc_ordered_loop_begin(ompcc_thread *self, ompcc_chunks *part, long kind) {
  ompcc_own_loop_begin(self, part, kind);
  self->turn = &part->loop->turn;
  if (kind != OMPCC_STATIC && kind != OMPCC_STATIC_CHUNKED) return;
  part->kind = OMPCC_AS_DEALT;
  ompcc_deal(self, part, OMPCC_WORK_LOOP, 0, part->end, kind == OMPCC_STATIC ? 0 : part->size);
}

/* Gives the dynamic or guided schedule that `schedule(runtime)` stands for, or 0 if it is another. */
OMPCC_CALLED long ompcc_settle_schedule(ompcc_chunks *part, long kind) {
  enum { DYNAMIC = 2, GUIDED = 3 };
  int setting, chunk, base, is_monotonic;
  ompcc_omp_get_schedule(&setting, &chunk);
  base = setting & 0x7fffffff, is_monotonic = setting < 0 || (kind & OMPCC_MONOTONIC);
  if (base != DYNAMIC && base != GUIDED) return 0;
  part->size = ompcc_greatest(1, ompcc_least(chunk, part->end - part->next));
  return (base == DYNAMIC ? OMPCC_DYNAMIC : OMPCC_GUIDED) | (is_monotonic ? OMPCC_MONOTONIC : OMPCC_NONMONOTONIC);
}

OMPCC_FORWARDING void ompcc_choose_chunks(ompcc_where site, ompcc_thread *self, long kind, ompcc_chunks *part,
                                          long ownership, long step, long chunk) {
  long own_kind = ownership != OMPCC_NEEDS_LIBOMP && self->shared ? kind : 0;
  part->size = chunk, part->may_overlap = 0, self->turn = 0;
  part->kind = ompcc_is_libomps(self) ? OMPCC_FROM_LIBOMP : OMPCC_ALL_AT_ONCE;
  if (part->kind == OMPCC_ALL_AT_ONCE) return;
  if ((own_kind & 0xff) == OMPCC_RUNTIME) own_kind = ompcc_settle_schedule(part, kind);
  if (!own_kind)
    OMPCC_JUMP(ompcc_choose_chunks, ompcc_kmpc_dispatch_init_8)(site, (void *)(long)self->gtid, kind, (void *)part->next,
                                                                part->end - 1, step, chunk);
  part->may_overlap = ownership == OMPCC_MAY_OVERLAP;
  if ((own_kind & 0xff) > OMPCC_RUNTIME) ompcc_ordered_loop_begin(self, part, own_kind - OMPCC_ORDERED);
  else ompcc_own_loop_begin(self, part, own_kind);
}

OMPCC_INLINE void ompcc_dynamic_begin(ompcc_thread *self, ompcc_where site, ompcc_chunks *part, long kind, long from,
                                      long to, long chunk, long ownership) {
  part->next = from, part->end = to;
  ompcc_choose_chunks(site, self, kind, part, ownership, 1, ompcc_greatest(1, ompcc_least(chunk, to - from)));
}

/* Guided chunks from a thread's own range shrink as they would from a common one, and stay in its cache. */
OMPCC_INLINE long ompcc_take_half(ompcc_thread *self, ompcc_chunks *part) {
  unsigned long range = __atomic_load_n(part->own, __ATOMIC_RELAXED);
  long first, count;
  do first = ompcc_range_from(range), count = (ompcc_range_to(range) - first + 1) / 2;
  while (count > 0 && !__atomic_compare_exchange_n(part->own, &range, range + count, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  if (count <= 0) first = ompcc_steal(self, part), count = 1;
  part->from = part->next + first * part->size, part->to = ompcc_least(part->from + count * part->size, part->end);
  return first >= 0;
}

OMPCC_INLINE long ompcc_take_shared(ompcc_thread *self, ompcc_chunks *part) {
  long *taken = &part->loop->taken, total = part->end - part->next, size = part->size, start;
  if (part->kind == OMPCC_FROM_HALVED_RANGE) return ompcc_take_half(self, part);
  if (part->kind == OMPCC_FROM_COUNTER) {
    start = __atomic_fetch_add(taken, size, __ATOMIC_RELAXED);
  } else {
    start = __atomic_load_n(taken, __ATOMIC_RELAXED);
    do size = ompcc_greatest(part->size, (total - start) / (2 * self->count));
    while (start < total && !__atomic_compare_exchange_n(taken, &start, start + size, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  }
  part->from = part->next + start, part->to = ompcc_least(part->from + size, part->end);
  return start < total;
}

OMPCC_INLINE void ompcc_take_nth(ompcc_chunks *part, long chunk) {
  part->from = part->next + chunk * part->size, part->to = ompcc_least(part->from + part->size, part->end);
}

OMPCC_INLINE long ompcc_take_own(ompcc_chunks *part) {
  unsigned long range = __atomic_fetch_add(part->own, 1, __ATOMIC_RELAXED);
  ompcc_take_nth(part, ompcc_range_from(range));
  return OMPCC_LIKELY(ompcc_range_from(range) < ompcc_range_to(range));
}

/* As libomp does, it leaves `to` at the last iteration. */
OMPCC_FORWARDING int ompcc_take_chunk(ompcc_thread *self, ompcc_where site, ompcc_chunks *part) {
  long is_taken = 1, stolen;
  if (part->kind == OMPCC_FROM_LIBOMP)
    return ompcc_kmpc_dispatch_next_8(site, self->gtid, &self->block.is_last, &part->from, &part->to, &part->stride);
  if (part->kind == OMPCC_FROM_OWN_RANGE) {
    if (!ompcc_take_own(part)) stolen = ompcc_steal(self, part), is_taken = stolen >= 0, ompcc_take_nth(part, stolen);
  } else if (part->kind == OMPCC_ALL_AT_ONCE) {
    part->from = part->next, part->to = part->next = part->end, is_taken = part->from < part->to;
  } else {
    is_taken = part->kind == OMPCC_AS_DEALT ? ompcc_take_dealt(part) : ompcc_take_shared(self, part);
    self->position = part->from;
  }
  if (!is_taken && part->may_overlap) ompcc_leave_overlapping(self, part->loop);
  part->to--;
  return is_taken;
}

/* With `is_short`, a chunk may take no longer than a call. */
OMPCC_INLINE long ompcc_dynamic_next(ompcc_thread *self, ompcc_where site, ompcc_chunks *part, long is_short) {
  if (is_short && OMPCC_LIKELY(part->kind == OMPCC_FROM_OWN_RANGE) && ompcc_take_own(part)) return 1;
  if (!ompcc_take_chunk(self, site, part)) return 0;
  part->to++;
  return 1;
}
