/* How long a thread's tasks take. While they take less than it costs to queue one, new ones run at once. */

/* In cycles: what a queued task costs its maker; how much must have been wasted so before we act; and the most that is
 * remembered, which is little, so that one long task ends the shortcut. */
enum { OMPCC_QUEUEING = 2000, OMPCC_CONVINCING = 32 * OMPCC_QUEUEING, OMPCC_MOST_CREDIT = 128 * OMPCC_QUEUEING };

typedef struct ompcc_pace {
  /* Of the timed tasks, which include all with dependences. `kinds` has a bit for each one's function. */
  unsigned long made, kinds;
  char rest_of_line[64];
  /* Written by the threads that run them. `credit` is what queueing has cost, less what the tasks took. */
  unsigned long finished;
  long credit;
} ompcc_pace;

OMPCC_ONE_PER_PROCESS __thread ompcc_pace ompcc_pace_v1;

OMPCC_INLINE unsigned long ompcc_kind_bit(ompcc_region *region) { return 1UL << ((unsigned long)region * 0x9e3779b97f4a7c15UL >> 58); }

OMPCC_INLINE long ompcc_credit_for(ompcc_region *region, ompcc_word *captures) {
  unsigned long began = __builtin_readcyclecounter();
  if (region) region(0, captures);
  return OMPCC_QUEUEING - (long)(__builtin_readcyclecounter() - began);
}

OMPCC_INLINE ompcc_pace *ompcc_expect_timing(ompcc_region *region) {
  ompcc_pace_v1.made++, ompcc_pace_v1.kinds |= ompcc_kind_bit(region);
  return &ompcc_pace_v1;
}

OMPCC_INLINE void ompcc_run_timed(ompcc_pace *pace, ompcc_region *region, ompcc_word *captures) {
  long credit = ompcc_credit_for(region, captures);
  if (credit < 0 || __atomic_load_n(&pace->credit, __ATOMIC_RELAXED) < OMPCC_MOST_CREDIT)
    __atomic_fetch_add(&pace->credit, credit, __ATOMIC_RELAXED);
  __atomic_fetch_add(&pace->finished, 1, __ATOMIC_RELEASE);
}

/* Waits for the timed tasks as long as they keep finishing. One of them may be long, or need us to go on. */
OMPCC_SELDOM long ompcc_catch_up(ompcc_pace *pace) {
  unsigned long seen = pace->made, finished, since = 0;
  while ((finished = __atomic_load_n(&pace->finished, __ATOMIC_ACQUIRE)) != pace->made) {
    if (finished != seen) seen = finished, since = __builtin_readcyclecounter();
    if (__builtin_readcyclecounter() - since > OMPCC_CONVINCING) {
      __atomic_store_n(&pace->credit, -8L * OMPCC_MOST_CREDIT, __ATOMIC_RELAXED);
      return 0;
    }
    __builtin_ia32_pause();
  }
  return pace->credit >= OMPCC_CONVINCING;
}

/* Gives whether it has run the task, which must be one that waits for nothing and makes no other. `all` may be null.
 * With none of our tasks unfinished, only one from another compiler's object could come before it. */
OMPCC_CALLED long ompcc_run_if_brief(ompcc_where site, ompcc_region *region, ompcc_word *captures, ompcc_dependences *all) {
  ompcc_pace *pace = &ompcc_pace_v1;
  if (__atomic_load_n(&pace->credit, __ATOMIC_RELAXED) < OMPCC_CONVINCING) return 0;
  if (!(pace->kinds & ompcc_kind_bit(region)) || ompcc_has_tool()) return 0;
  if (__atomic_load_n(&pace->finished, __ATOMIC_ACQUIRE) != pace->made && !ompcc_catch_up(pace)) return 0;
  if (all) ompcc_wait_for(site, all);
  pace->credit = ompcc_least(pace->credit + ompcc_credit_for(region, captures), OMPCC_MOST_CREDIT);
  return 1;
}
