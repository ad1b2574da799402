/* Trip counts and static schedules. Iterations are numbered from 0, and ranges leave out their end. */

OMPCC_INLINE long ompcc_thread_number(ompcc_thread *self) { return (unsigned)self->id; }
OMPCC_INLINE long ompcc_thread_count(ompcc_thread *self) { return (unsigned)self->count; }
OMPCC_INLINE long ompcc_team_number(ompcc_thread *self) { return (unsigned)self->team; }
OMPCC_INLINE long ompcc_team_count(ompcc_thread *self) { return (unsigned)self->teams; }

OMPCC_INLINE long ompcc_least(long a, long b) { return a < b ? a : b; }
OMPCC_INLINE long ompcc_greatest(long a, long b) { return a > b ? a : b; }

/* Of counts; where `by` is 0, so is `count`. With no branch, it can move out of a loop. */
OMPCC_INLINE long ompcc_quotient(long count, long by) {
  return (long)((unsigned long)count / ((unsigned long)by > 1 ? (unsigned long)by : 1));
}

/* A loop's bound as its variable would hold it. A fraction goes the way of `rounding`'s sign, so that
 * the test gives the same answers. */
#define OMPCC_BOUND(variable, value, rounding)                                                               \
  __extension__({                                                                                            \
    __auto_type ompcc_exact = (value) + 0;                                                                   \
    __typeof_unqual__(variable) ompcc_whole = (__typeof_unqual__(variable))ompcc_exact;                      \
    (long)ompcc_whole + (__builtin_classify_type(ompcc_exact) != 8 ? 0                                       \
                         : (rounding) > 0                          ? ompcc_whole < ompcc_exact               \
                                                                   : -(ompcc_whole > ompcc_exact));          \
  })

/* The steps of `size` from `low` to `high`. The difference is unsigned, so no loop is too near its type's ends.
 * Written as a maximum, it would become part of every address that LLVM reasons about, and slow the compile. */
OMPCC_INLINE long ompcc_steps(long low, long high, long size, long is_inclusive, long is_unsigned) {
  int is_below = is_unsigned ? (unsigned long)low < (unsigned long)high : low < high;
  if (!is_below) return is_inclusive && low == high;
  return (long)(((unsigned long)high - (unsigned long)low - !is_inclusive) / (unsigned long)size + 1);
}

OMPCC_INLINE long ompcc_trips_up(long first, long bound, long step, long is_inclusive, long is_unsigned) {
  return ompcc_steps(first, bound, step, is_inclusive, is_unsigned);
}

OMPCC_INLINE long ompcc_trips_down(long first, long bound, long step, long is_inclusive, long is_unsigned) {
  return ompcc_steps(bound, first, (long)-(unsigned long)step, is_inclusive, is_unsigned);
}

OMPCC_INLINE long ompcc_trips(long first, long bound, long step, long is_inclusive, long is_unsigned) {
  return step > 0 ? ompcc_trips_up(first, bound, step, is_inclusive, is_unsigned)
                  : ompcc_trips_down(first, bound, step, is_inclusive, is_unsigned);
}

OMPCC_INLINE void ompcc_assume_from(long value, long first) { __builtin_assume(value >= first); }

/* A 64-bit variable's values may be further apart than a `long` can count. */
OMPCC_INLINE long ompcc_nth_value(long first, long index, long step) { return (long)((unsigned long)index * step + first); }

OMPCC_INLINE long ompcc_times_power(long first, long base, long exponent) {
  unsigned long product = first, square = base;
  for (; exponent; exponent /= 2, square *= square) product *= exponent % 2 ? square : 1;
  return (long)product;
}

/* One dimension more of a doacross position: negative if `value` is not one that the loop takes. */
OMPCC_INLINE long ompcc_position(long outer, long value, long first, long step, long trips) {
  long index = (value - first) / step;
  return outer < 0 || index < 0 || index >= trips || (value - first) % step ? -1 : outer * trips + index;
}

/* As ompt_work_t numbers them. */
enum {
  OMPCC_WORK_SECTIONS = 2,
  OMPCC_WORK_DISTRIBUTE = 6,
  OMPCC_WORK_TASKLOOP = 7,
  OMPCC_WORK_SCOPE = 8,
  OMPCC_WORK_LOOP = 10
};

/* One thread's progress through a divided loop. */
typedef struct ompcc_chunks {
  long from, to;  /* the chunk in hand */
  long next, end; /* what is left */
  long size, stride;
  long kind, parts;
  /* Where a host team shares a dynamic loop out among itself. */
  unsigned long tag, *own;
  struct ompcc_loop *loop;
  long may_overlap;
} ompcc_chunks;

OMPCC_INLINE long ompcc_chunk_from(ompcc_chunks *part) { return part->from; }
OMPCC_INLINE long ompcc_chunk_to(ompcc_chunks *part) { return part->to; }

/* Where block `index` of `blocks` starts; the first ones are longer by one, as libomp's are. */
OMPCC_INLINE long ompcc_nth_block(long count, long index, long blocks) {
  long each = ompcc_quotient(count, blocks);
  return index * each + ompcc_least(index, count - each * blocks);
}

/* Round-robin among teams or threads; with a `chunk` of 0, one block each. */
OMPCC_INLINE void ompcc_deal(ompcc_thread *self, ompcc_chunks *part, long work, long from, long to, long chunk) {
  long index = work == OMPCC_WORK_DISTRIBUTE ? self->team : self->id;
  long parts = work == OMPCC_WORK_DISTRIBUTE ? self->teams : self->count;
  if (chunk > 0) {
    part->size = ompcc_least(chunk, to - from + 1);
    part->next = from + index * part->size;
    part->stride = parts * part->size;
    part->end = to;
  } else {
    part->next = from + ompcc_nth_block(to - from, index, parts);
    part->end = from + ompcc_nth_block(to - from, index + 1, parts);
    part->size = part->stride = part->end - part->next;
  }
}

OMPCC_INLINE long ompcc_take_dealt(ompcc_chunks *part) {
  part->from = part->next;
  part->to = ompcc_least(part->from + part->size, part->end);
  part->next += part->stride;
  return part->from < part->end;
}
