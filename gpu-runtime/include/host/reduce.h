/* Reductions among a team's threads. In our own regions copies are combined in thread order, so a
 * result is the same on every run. */

/* What follows the reduction. */
enum { OMPCC_THEN_GO_ON, OMPCC_THEN_WAIT, OMPCC_THEN_JOIN };

OMPCC_INLINE void ompcc_offer(ompcc_partial *item, ompcc_partial *next, void *original, void *copy, long size,
                              long count, ompcc_combine_each *combine) {
  item->next = next, item->original = original, item->size = size, item->count = count, item->combine = combine;
  item->values = size * count <= (long)sizeof item->held ? __builtin_memcpy(item->held, copy, size * count) : copy;
}

/* The commonest combiners are ready made, since LLVM takes a millisecond over the smallest function. */
OMPCC_CALLED void ompcc_add_int(void *out, void *in, long count) { (void)count, *(unsigned *)out += *(unsigned *)in; }
OMPCC_CALLED void ompcc_add_long(void *out, void *in, long count) { (void)count, *(unsigned long *)out += *(unsigned long *)in; }
OMPCC_CALLED void ompcc_add_float(void *out, void *in, long count) { (void)count, *(float *)out += *(float *)in; }
OMPCC_CALLED void ompcc_add_double(void *out, void *in, long count) { (void)count, *(double *)out += *(double *)in; }

OMPCC_INLINE ompcc_combine_each *ompcc_scalar_sum(long is_real, long is_wide) {
  return is_real ? (is_wide ? ompcc_add_double : ompcc_add_float) : is_wide ? ompcc_add_long : ompcc_add_int;
}

/* Puts the values in the thread's slot, and gives their number; 0 if they do not fit. */
OMPCC_INLINE int ompcc_fill_slot(ompcc_thread *self, ompcc_partial *item) {
  int index;
  for (index = 0; item; item = item->next, index++) {
    if (index == OMPCC_SLOT_ITEMS || item->values != item->held) return 0;
    __builtin_memcpy(self->slots[self->id].values[index], item->held, sizeof item->held);
  }
  return index;
}

OMPCC_INLINE void ompcc_reduce_slot(ompcc_slot *slot, ompcc_partial *item) {
  int index;
  for (index = 0; item; item = item->next, index++) item->combine(item->original, slot->values[index], item->count);
}

OMPCC_CALLED void ompcc_reduce_after_join(ompcc_team *team, ompcc_slot *slots) {
  int thread;
  for (thread = 0; thread < team->joining_threads; thread++) ompcc_reduce_slot(&slots[thread], team->joining);
}

OMPCC_INLINE void ompcc_leave_for_join(ompcc_thread *self, ompcc_partial *item) {
  ompcc_partial *kept = self->shared->joining;
  self->shared->joining_threads = self->count;
  for (; item; item = item->next, kept++) {
    *kept = *item;
    kept->next = item->next ? kept + 1 : 0;
  }
}

/* The reduction is the barrier: thread 0 hears from everyone, and then everyone from it. */
OMPCC_INLINE void ompcc_gather(ompcc_thread *self, ompcc_partial *items) {
  int thread;
  ompcc_advance(self);
  for (thread = 0; self->id == 0 && thread < self->count; thread++) {
    if (thread > 0) ompcc_await(self, thread);
    ompcc_reduce_slot(&self->slots[thread], items);
  }
  ompcc_announce(self);
  ompcc_await(self, 0);
}

/* For arrays: each thread combines one slice of everyone's copy. */
OMPCC_INLINE void ompcc_reduce_slices(ompcc_thread *self, ompcc_partial *items) {
  int thread;
  self->slots[self->id].partials = items;
  ompcc_own_barrier(self); /* Every copy is complete. */
  for (thread = 0; thread < self->count; thread++) {
    ompcc_partial *item;
    for (item = self->slots[thread].partials; item; item = item->next) {
      long from = ompcc_nth_block(item->count, self->id, self->count);
      long to = ompcc_nth_block(item->count, self->id + 1, self->count);
      if (from < to)
        item->combine((char *)item->original + from * item->size, (char *)item->values + from * item->size, to - from);
    }
  }
  ompcc_own_barrier(self); /* No copy is freed while another thread reads it. */
}

OMPCC_SELDOM void ompcc_combine_lists(void *into, void *from) {
  ompcc_partial *out = into, *in = from;
  for (; out; out = out->next, in = in->next) out->combine(out->values, in->values, out->count);
}

OMPCC_CALLED void ompcc_reduce_locked(ompcc_partial *item) {
  for (; item; item = item->next) {
    ompcc_lock(ompcc_lock_for(item->original));
    item->combine(item->original, item->values, item->count);
    ompcc_unlock(ompcc_lock_for(item->original));
  }
}

/* Returns whether it has also done the waiting. */
OMPCC_CALLED long ompcc_reduce_unwatched(ompcc_thread *self, ompcc_partial *items, long then) {
  int may_meet = self->shared && self->has_own_barriers && then != OMPCC_THEN_GO_ON;
  if (self->count == 1 && self->has_own_barriers && then == OMPCC_THEN_JOIN) {
    for (; items; items = items->next) items->combine(items->original, items->values, items->count);
    return 1;
  }
  if (self->shared && (may_meet || then == OMPCC_THEN_JOIN) && ompcc_fill_slot(self, items)) {
    if (then == OMPCC_THEN_WAIT) ompcc_gather(self, items);
    else if (self->id == 0) ompcc_leave_for_join(self, items);
    return 1;
  }
  if (may_meet) ompcc_reduce_slices(self, items);
  else ompcc_reduce_locked(items);
  return may_meet;
}

OMPCC_ONE_PER_PROCESS int ompcc_reduction_lock_v1[8] __attribute__((__aligned__(8)));

/* The first two are libomp's answers. The site does not offer it the atomic method. */
enum { OMPCC_COMBINED, OMPCC_YET_TO_COMBINE, OMPCC_COMBINED_AND_WAITED };

OMPCC_FORWARDING int ompcc_reduce_begin(ompcc_where site, ompcc_thread *self, long then, long bytes, ompcc_partial *items,
                                        ompcc_combiner *combine, int *lock) {
  if (OMPCC_LIKELY(!self->is_watched)) return ompcc_reduce_unwatched(self, items, then) ? OMPCC_COMBINED_AND_WAITED : OMPCC_COMBINED;
  OMPCC_JUMP(ompcc_reduce_begin, ompcc_kmpc_reduce_nowait)(site, (void *)(long)self->gtid, 1, bytes, items, combine, lock);
}

OMPCC_FORWARDING void ompcc_reduce_end(ompcc_thread *self, ompcc_where site, ompcc_partial *items, long state) {
  if (OMPCC_LIKELY(state != OMPCC_YET_TO_COMBINE)) return;
  ompcc_reduce_locked(items);
  ompcc_kmpc_end_reduce_nowait(site, self->gtid, ompcc_reduction_lock_v1);
}

OMPCC_INLINE void ompcc_reduce(ompcc_thread *self, ompcc_where site, ompcc_partial *items, long then) {
  long state = ompcc_reduce_begin(site, self, then, sizeof *items, items, ompcc_combine_lists, ompcc_reduction_lock_v1);
  ompcc_reduce_end(self, site, items, state);
  if (then == OMPCC_THEN_WAIT && state != OMPCC_COMBINED_AND_WAITED) ompcc_barrier(self, site);
}
