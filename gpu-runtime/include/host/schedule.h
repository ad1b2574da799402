/* Static schedules, and what a tool is told of worksharing. */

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
