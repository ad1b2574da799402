/* Handing out a loop's iterations. */

/* As libomp's sched_type numbers them. */
enum {
  OMPCC_STATIC_CHUNKED = 33, OMPCC_STATIC = 34, OMPCC_DYNAMIC = 35, OMPCC_GUIDED = 36, OMPCC_RUNTIME = 37,
  OMPCC_ORDERED = 32, OMPCC_MONOTONIC = 1 << 29, OMPCC_NONMONOTONIC = 1 << 30
};

OMPCC_FORWARDING void ompcc_work_begin(ompcc_thread *self, long work, long count) {
  if (self ? OMPCC_UNLIKELY(self->is_watched) : ompcc_has_tool()) ompcc_tell_work(work, OMPCC_BEGINS, count);
}

OMPCC_INLINE void ompcc_tell_end(int gtid, long work) {
  if (work == OMPCC_WORK_LOOP) ompcc_kmpc_for_static_fini(&ompcc_inner_site, gtid);
  else ompcc_tell_work(work, OMPCC_ENDS, 0);
}

OMPCC_FORWARDING void ompcc_work_end(ompcc_thread *self, long work) {
  if (self ? OMPCC_UNLIKELY(self->is_watched) : ompcc_has_tool()) ompcc_tell_end(ompcc_gtid_of(self), work);
}

OMPCC_INLINE void ompcc_section(ompcc_thread *self) {
  if (OMPCC_UNLIKELY(self->is_watched)) ompcc_tell_dispatch(OMPCC_A_SECTION, 0, 0);
}

/* Only for the events: a static loop's, and in a real team this thread's first chunk's. libomp writes to `told`. */
OMPCC_FORWARDING void ompcc_tell_static(long is_watched, int gtid, long work, ompcc_block *told, long from, long to,
                                        long padding, long step, long chunk) {
  long kind = chunk > 0 ? OMPCC_STATIC_CHUNKED : OMPCC_STATIC;
  if (OMPCC_LIKELY(!is_watched)) return;
  told->from = from, told->to = to - 1, told->stride = 1, (void)padding;
  if (work == OMPCC_WORK_LOOP)
    OMPCC_JUMP(ompcc_tell_static, ompcc_kmpc_for_static_init_8)((long)&ompcc_inner_site, gtid, kind, (void *)&told->is_last,
                                                                (long)&told->from, (long)&told->to, (long)&told->stride, step, chunk);
  ompcc_tell_work(work, OMPCC_BEGINS, to - from);
}

OMPCC_SELDOM void ompcc_tell_chunk(long work, long from, long to, long threads, long first) {
  if (work != OMPCC_WORK_LOOP) ompcc_tell_dispatch(OMPCC_A_DISTRIBUTE_CHUNK, from, to);
  else if (from != first || threads == 1) ompcc_tell_dispatch(OMPCC_A_LOOP_CHUNK, from, to);
}

/* `value`, of which the optimiser then knows nothing, unless it knows all. */
OMPCC_INLINE long ompcc_opaque(long value) {
  if (!__builtin_constant_p(value)) __asm__("" : "+r"(value));
  return value;
}

/* A static schedule in which a few nanoseconds could count is all inline. No call is given `self`, so that the
 * arithmetic can move out of a loop around it. */
OMPCC_INLINE void ompcc_static_begin(ompcc_thread *self, ompcc_chunks *part, long work, long from, long to, long chunk) {
  ompcc_block told;
  ompcc_deal(self, part, work, from, to, chunk);
  part->parts = part->next;
  if (OMPCC_UNLIKELY(self->is_watched)) ompcc_tell_static(1, self->gtid, work, &told, from, to, 0, 1, chunk);
}

OMPCC_INLINE long ompcc_static_next(ompcc_thread *self, ompcc_chunks *part, long work) {
  if (!ompcc_take_dealt(part)) return 0;
  /* Where LLVM can see how the bounds were made, it may work them out again in every iteration. */
  part->from = ompcc_opaque(part->from), part->to = ompcc_opaque(part->to);
  __builtin_assume(part->from >= 0 && part->from < part->to);
  if (OMPCC_UNLIKELY(self->is_watched)) ompcc_tell_chunk(work, part->from, part->to, self->count, part->parts);
  return 1;
}

OMPCC_INLINE void ompcc_static_end(ompcc_thread *self, long work) {
  if (OMPCC_UNLIKELY(self->is_watched)) ompcc_tell_end(self->gtid, work);
}

OMPCC_CALLED long ompcc_deal_block(ompcc_thread *self, long work, long from, long to) {
  ompcc_chunks part;
  part.next = from, part.end = to;
  if (work != OMPCC_WORK_LOOP || self->count > 1) ompcc_deal(self, &part, work, from, to, 0);
  self->block.from = part.next, self->block.to = part.end;
  if (OMPCC_UNLIKELY(self->is_watched) && part.next < part.end) ompcc_tell_chunk(work, part.next, part.end, self->count, part.next);
  return part.next < part.end;
}

/* One block for each thread or team, by calls, which the back end gets through much sooner. */
OMPCC_INLINE long ompcc_take_block(ompcc_thread *self, long work, long from, long to) {
  ompcc_tell_static(self->is_watched, self->gtid, work, &self->block, from, to, 0, 1, 0);
  return ompcc_deal_block(self, work, from, to);
}

OMPCC_INLINE long ompcc_block_from(ompcc_thread *self) { return self->block.from; }
OMPCC_INLINE long ompcc_block_to(ompcc_thread *self) { return self->block.to; }

/* Where a dynamic loop's chunks come from. */
enum { OMPCC_FROM_LIBOMP, OMPCC_FROM_OWN_RANGE, OMPCC_FROM_HALVED_RANGE, OMPCC_FROM_COUNTER, OMPCC_FROM_SHRINKING_COUNTER, OMPCC_ALL_AT_ONCE };

/* A slot's `chunks` holds a range of chunk numbers, and the low bits of the number of the loop that
 * it is for. A range of an earlier loop stands for the thread's untouched share of this one, so a
 * late thread's work can be stolen too. A spare bit lets the owner count past the end. */
enum { OMPCC_RANGE_BITS = 28, OMPCC_MOST_CHUNKS = 1 << (OMPCC_RANGE_BITS - 1) };

OMPCC_INLINE long ompcc_range_from(unsigned long range) { return range & ((1UL << OMPCC_RANGE_BITS) - 1); }
OMPCC_INLINE long ompcc_range_to(unsigned long range) { return ompcc_range_from(range >> OMPCC_RANGE_BITS); }

OMPCC_INLINE unsigned long ompcc_range(ompcc_thread *self, unsigned long from, unsigned long to) {
  return self->dynamic_loops << 2 * OMPCC_RANGE_BITS | to << OMPCC_RANGE_BITS | from;
}

OMPCC_INLINE unsigned long ompcc_range_of(ompcc_thread *self, ompcc_chunks *part, int owner, unsigned long stored) {
  if ((stored ^ ompcc_range(self, 0, 0)) >> 2 * OMPCC_RANGE_BITS == 0) return stored;
  return ompcc_range(self, ompcc_nth_block(part->parts, owner, self->count), ompcc_nth_block(part->parts, owner + 1, self->count));
}

/* Takes the far half of another thread's range, and gives the first chunk of it; -1 when all are empty. */
OMPCC_CALLED long ompcc_steal(ompcc_thread *self, ompcc_chunks *part) {
  int distance;
  for (distance = 1; distance < self->count; distance++) {
    int victim = (self->id + distance) % self->count;
    unsigned long *theirs = &self->slots[victim].chunks, stored = __atomic_load_n(theirs, __ATOMIC_RELAXED);
    for (;;) {
      unsigned long range = ompcc_range_of(self, part, victim, stored);
      long from = ompcc_range_from(range), to = ompcc_range_to(range), middle = from + (to - from) / 2;
      if (from >= to) break;
      if (!__atomic_compare_exchange_n(theirs, &stored, ompcc_range(self, from, middle), 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) continue;
      __atomic_store_n(&self->slots[self->id].chunks, ompcc_range(self, middle + 1, to), __ATOMIC_RELAXED);
      return middle;
    }
  }
  return -1;
}

/* A barrier lies between any two loops that get here, so what the one before used is free again. */
OMPCC_CALLED void ompcc_own_loop_begin(ompcc_thread *self, ompcc_chunks *part, long kind) {
  unsigned long *mine = &self->slots[self->id].chunks, stored = __atomic_load_n(mine, __ATOMIC_RELAXED), share;
  int has_ranges;
  self->dynamic_loops++;
  if (self->id == 0) __atomic_store_n(&self->shared->taken[(self->dynamic_loops + 1) % 2], 0, __ATOMIC_RELAXED);
  part->parts = (part->end - part->next + part->size - 1) / part->size;
  has_ranges = (kind & OMPCC_NONMONOTONIC) && part->parts < OMPCC_MOST_CHUNKS;
  if ((kind & 0xff) == OMPCC_GUIDED) part->kind = has_ranges ? OMPCC_FROM_HALVED_RANGE : OMPCC_FROM_SHRINKING_COUNTER;
  else part->kind = has_ranges ? OMPCC_FROM_OWN_RANGE : OMPCC_FROM_COUNTER;
  /* If this fails, a thief has written the range already. */
  share = has_ranges ? ompcc_range_of(self, part, self->id, stored) : ompcc_range(self, 0, 0);
  __atomic_compare_exchange_n(mine, &stored, share, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

OMPCC_FORWARDING void ompcc_choose_chunks(ompcc_where site, ompcc_thread *self, long kind, ompcc_chunks *part,
                                          long may_be_own, long step, long chunk) {
  part->size = chunk;
  part->kind = ompcc_is_libomps(self) ? OMPCC_FROM_LIBOMP : OMPCC_ALL_AT_ONCE;
  if (part->kind == OMPCC_ALL_AT_ONCE) return;
  if (!may_be_own || !self->shared)
    OMPCC_JUMP(ompcc_choose_chunks, ompcc_kmpc_dispatch_init_8)(site, (void *)(long)self->gtid, kind, (void *)part->next,
                                                                part->end - 1, step, chunk);
  ompcc_own_loop_begin(self, part, kind);
}

OMPCC_INLINE void ompcc_dynamic_begin(ompcc_thread *self, ompcc_where site, ompcc_chunks *part, long kind, long from,
                                      long to, long chunk, long may_be_own) {
  part->next = from, part->end = to;
  ompcc_choose_chunks(site, self, kind, part, may_be_own, 1, ompcc_greatest(1, ompcc_least(chunk, to - from)));
}

/* Guided chunks from a thread's own range shrink as they would from a common one, and stay in its cache. */
OMPCC_INLINE long ompcc_take_half(ompcc_thread *self, ompcc_chunks *part) {
  unsigned long *mine = &self->slots[self->id].chunks, range = __atomic_load_n(mine, __ATOMIC_RELAXED);
  long first, count;
  do first = ompcc_range_from(range), count = (ompcc_range_to(range) - first + 1) / 2;
  while (count > 0 && !__atomic_compare_exchange_n(mine, &range, range + count, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  if (count <= 0) first = ompcc_steal(self, part), count = 1;
  part->from = part->next + first * part->size, part->to = ompcc_least(part->from + count * part->size, part->end);
  return first >= 0;
}

OMPCC_INLINE long ompcc_take_shared(ompcc_thread *self, ompcc_chunks *part) {
  long *taken = &self->shared->taken[self->dynamic_loops % 2], total = part->end - part->next, size = part->size, start;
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

OMPCC_INLINE long ompcc_take_own(ompcc_thread *self, ompcc_chunks *part) {
  unsigned long range = __atomic_fetch_add(&self->slots[self->id].chunks, 1, __ATOMIC_RELAXED);
  ompcc_take_nth(part, ompcc_range_from(range));
  return OMPCC_LIKELY(ompcc_range_from(range) < ompcc_range_to(range));
}

/* As libomp does, it leaves `to` at the last iteration. */
OMPCC_FORWARDING int ompcc_take_chunk(ompcc_thread *self, ompcc_where site, ompcc_chunks *part) {
  long is_taken = 1, stolen;
  if (part->kind == OMPCC_FROM_LIBOMP)
    return ompcc_kmpc_dispatch_next_8(site, self->gtid, &self->block.is_last, &part->from, &part->to, &part->stride);
  if (part->kind == OMPCC_FROM_OWN_RANGE) {
    if (!ompcc_take_own(self, part)) stolen = ompcc_steal(self, part), is_taken = stolen >= 0, ompcc_take_nth(part, stolen);
  } else if (part->kind == OMPCC_ALL_AT_ONCE) {
    part->from = part->next, part->to = part->next = part->end, is_taken = part->from < part->to;
  } else {
    is_taken = ompcc_take_shared(self, part);
  }
  part->to--;
  return is_taken;
}

/* With `is_short`, a chunk may take no longer than a call. */
OMPCC_INLINE long ompcc_dynamic_next(ompcc_thread *self, ompcc_where site, ompcc_chunks *part, long is_short) {
  if (is_short && OMPCC_LIKELY(part->kind == OMPCC_FROM_OWN_RANGE) && ompcc_take_own(self, part)) return 1;
  if (!ompcc_take_chunk(self, site, part)) return 0;
  part->to++;
  return 1;
}
