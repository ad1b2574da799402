/* Tasks, on libomp's queues. Once enough are queued to keep the team busy, new ones run at once:
 * as plain calls where nothing could tell, and otherwise as undeferred tasks. */

/* What the thread is running. libomp takes a plain call's children for those of the real task around
 * it, so they go in a task group of their own, which its `taskwait` and its end wait for. */
enum { OMPCC_IN_REAL_TASK, OMPCC_IN_PLAIN_CALL, OMPCC_IN_PLAIN_CALL_WITH_CHILDREN };

OMPCC_ONE_PER_PROCESS __thread struct {
  long frame;
  /* This thread's tasks that have not started, and how many of them are enough. */
  long queued, enough;
  unsigned long last_queued_at;
} ompcc_tasking_v1;

/* Whether the thread is in a final task that a plain call could stand for, as one then does for each task below it. */
OMPCC_ONE_PER_PROCESS __thread long ompcc_in_final_v1;

/* Gives whether that begins here. */
OMPCC_INLINE long ompcc_final_begin(long is_final) {
  if (!is_final || ompcc_in_final_v1) return 0;
  return ompcc_in_final_v1 = 1;
}

OMPCC_INLINE void ompcc_final_end(long has_begun) {
  if (has_begun) ompcc_in_final_v1 = 0, ompcc_tasking_v1.enough = -1UL >> 1; /* To be measured again. */
}

/* A thief takes the oldest and largest part of a recursion, so a few in each queue are enough. A
 * loop that makes tasks has to feed the whole team. */
OMPCC_CALLED long ompcc_measure_team(long is_recursive) {
  enum { FOR_RECURSION = 3, FOR_EACH_THREAD = 32, CYCLES_BETWEEN = 4000000 };
  long threads = ompcc_omp_get_num_threads();
  ompcc_tasking_v1.enough = threads == 1 || ompcc_in_final_v1 ? 0 : is_recursive ? FOR_RECURSION : FOR_EACH_THREAD * threads;
  if (ompcc_has_tool()) return 0;
  if (__atomic_load_n(&ompcc_tasking_v1.queued, __ATOMIC_RELAXED) >= ompcc_tasking_v1.enough) return 1;
  /* Where threads outnumber cores some are always idle, and waiting for a thief that has lost its core
   * takes a turn of the scheduler. So a recursion offers work about once a millisecond. */
  if (is_recursive && threads > ompcc_omp_get_num_procs()) {
    unsigned long now = __builtin_readcyclecounter();
    if (now - ompcc_tasking_v1.last_queued_at < CYCLES_BETWEEN) return 1;
    ompcc_tasking_v1.last_queued_at = now;
  }
  return 0;
}

OMPCC_INLINE long ompcc_team_is_busy(long is_recursive) {
  long is_full = __atomic_load_n(&ompcc_tasking_v1.queued, __ATOMIC_RELAXED) >= ompcc_tasking_v1.enough;
  return OMPCC_LIKELY(is_recursive && is_full && ompcc_tasking_v1.frame) || ompcc_measure_team(is_recursive);
}

/* For a task that a plain call could stand for. */
OMPCC_INLINE long ompcc_runs_as_call(long may_defer, long is_recursive) {
  return may_defer ? ompcc_team_is_busy(is_recursive) : !ompcc_has_tool();
}

OMPCC_INLINE long ompcc_plain_begin(void) {
  long outer = ompcc_tasking_v1.frame;
  ompcc_tasking_v1.frame = OMPCC_IN_PLAIN_CALL;
  return outer;
}

/* Other tasks may run inside any call of libomp's, and they are real ones. */
#define OMPCC_AS_REAL_TASK(statement)                                                                        \
  do {                                                                                                       \
    long ompcc_frame = ompcc_tasking_v1.frame;                                                               \
    ompcc_tasking_v1.frame = OMPCC_IN_REAL_TASK;                                                             \
    statement;                                                                                               \
    ompcc_tasking_v1.frame = ompcc_frame;                                                                    \
  } while (0)

OMPCC_CALLED void ompcc_wait_for_plain_children(void) {
  OMPCC_AS_REAL_TASK(ompcc_kmpc_end_taskgroup(&ompcc_inner_site, ompcc_gtid()));
  ompcc_tasking_v1.frame = OMPCC_IN_PLAIN_CALL;
}

OMPCC_INLINE void ompcc_plain_end(long outer) {
  if (OMPCC_UNLIKELY(ompcc_tasking_v1.frame == OMPCC_IN_PLAIN_CALL_WITH_CHILDREN)) ompcc_wait_for_plain_children();
  ompcc_tasking_v1.frame = outer;
}

/* Gives whether it has run the task. Only a recursion gains from having this inline, and a second copy of the task. */
OMPCC_CALLED long ompcc_run_if_busy(ompcc_region *region, ompcc_word *captures, long may_defer) {
  long outer;
  if (!ompcc_runs_as_call(may_defer, 0)) return 0;
  outer = ompcc_plain_begin();
  region(0, captures);
  ompcc_plain_end(outer);
  return 1;
}

OMPCC_FORWARDING void ompcc_wait_for_children(ompcc_where site) {
  if (ompcc_tasking_v1.frame == OMPCC_IN_REAL_TASK) ompcc_kmpc_omp_taskwait(site, ompcc_gtid());
  else ompcc_wait_for_plain_children();
}

OMPCC_INLINE void ompcc_taskwait(ompcc_where site) {
  if (OMPCC_UNLIKELY(ompcc_tasking_v1.frame != OMPCC_IN_PLAIN_CALL)) ompcc_wait_for_children(site);
}

OMPCC_INLINE void ompcc_taskyield(ompcc_where site) { OMPCC_AS_REAL_TASK(ompcc_kmpc_omp_taskyield(site, ompcc_gtid(), 0)); }

typedef struct ompcc_task {
  /* libomp's kmp_task_t. */
  void *shareds, *routine;
  int part;
  ompcc_word destructors, priority;
  /* Ours. The kept copies follow the captures. */
  ompcc_region *region;
  long *queued;
  ompcc_pace *pace;
  char *spare;
  int gtid;
  ompcc_word captures[];
} ompcc_task;

enum { OMPCC_TASK_TIED = 1, OMPCC_TASK_FINAL = 2, OMPCC_TASK_HAS_PRIORITY = 0x20, OMPCC_TASK_DETACHABLE = 0x40 };

OMPCC_CALLED int ompcc_enter_task(int gtid, void *argument) {
  ompcc_task *task = argument;
  (void)gtid;
  if (task->queued) __atomic_fetch_sub(task->queued, 1, __ATOMIC_RELAXED);
  if (task->pace) ompcc_run_timed(task->pace, task->region, task->captures);
  else task->region(0, task->captures);
  return 0;
}

OMPCC_INLINE long ompcc_kept_alignment(long bytes) { return bytes >= 32 ? 64 : 16; }
OMPCC_INLINE long ompcc_kept_bytes(long bytes) { return bytes + ompcc_kept_alignment(bytes); }

OMPCC_INLINE ompcc_task *ompcc_fill_task(ompcc_task *task, int gtid, ompcc_region *region, ompcc_word *captures, long words) {
  task->region = region, task->queued = 0, task->pace = 0, task->gtid = gtid;
  task->spare = (char *)(task->captures + words);
  if (words) __builtin_memcpy(task->captures, captures, words * sizeof *captures);
  return task;
}

/* An untied task may stay on its thread, so all are tied. One with dependences must be timed. */
OMPCC_CALLED void *ompcc_task_new(ompcc_where site, ompcc_region *region, ompcc_word *captures, long words,
                                  long kept_bytes, long is_final, long priority, long is_detachable, long is_timed) {
  int gtid = ompcc_gtid(), flags = OMPCC_TASK_TIED;
  ompcc_task *task;
  if (ompcc_tasking_v1.frame == OMPCC_IN_PLAIN_CALL) {
    ompcc_kmpc_taskgroup(site, gtid);
    ompcc_tasking_v1.frame = OMPCC_IN_PLAIN_CALL_WITH_CHILDREN;
  }
  flags |= (is_final ? OMPCC_TASK_FINAL : 0) | (priority ? OMPCC_TASK_HAS_PRIORITY : 0) | (is_detachable ? OMPCC_TASK_DETACHABLE : 0);
  task = ompcc_kmpc_omp_task_alloc(site, gtid, flags, sizeof *task + words * sizeof *captures + kept_bytes, 0, ompcc_enter_task);
  task->priority.bits = priority;
  ompcc_fill_task(task, gtid, region, captures, words);
  /* We never hear when an event is fulfilled, so such a task counts as unfinished for good. */
  if (is_detachable) ompcc_expect_timing(0);
  else if (is_timed) task->pace = ompcc_expect_timing(region);
  return task;
}

OMPCC_INLINE void *ompcc_keep(ompcc_task *task, void *data, long bytes) {
  char *kept = task->spare + (-(long)task->spare & (ompcc_kept_alignment(bytes) - 1));
  task->spare = kept + bytes;
  return __builtin_memcpy(kept, data, bytes);
}

/* Makes a capture point to a copy that lives as long as the task. */
OMPCC_INLINE void ompcc_task_keep(ompcc_task *task, long capture, long bytes) {
  task->captures[capture].pointer = ompcc_keep(task, task->captures[capture].pointer, bytes);
}

OMPCC_INLINE void ompcc_task_set(ompcc_task *task, long capture, long bits) { task->captures[capture].bits = bits; }

OMPCC_INLINE long ompcc_task_event(ompcc_where site, ompcc_task *task) {
  return (long)ompcc_kmpc_task_allow_completion_event(site, task->gtid, task);
}

OMPCC_FORWARDING void ompcc_task_start(ompcc_where site, ompcc_task *task, long is_deferred) {
  if (is_deferred) __atomic_fetch_add(task->queued = &ompcc_tasking_v1.queued, 1, __ATOMIC_RELAXED);
  if (!is_deferred) ompcc_kmpc_omp_task_begin_if0(site, task->gtid, task);
  else if (ompcc_tasking_v1.frame == OMPCC_IN_REAL_TASK) ompcc_kmpc_omp_task(site, task->gtid, task);
  else OMPCC_AS_REAL_TASK(ompcc_kmpc_omp_task(site, task->gtid, task));
}

OMPCC_CALLED void ompcc_finish_undeferred(ompcc_where site, ompcc_task *task) {
  OMPCC_AS_REAL_TASK(ompcc_enter_task(task->gtid, task); ompcc_kmpc_omp_task_complete_if0(site, task->gtid, task));
}

/* `all` may be null. */
OMPCC_INLINE void ompcc_task_submit(ompcc_where site, ompcc_task *task, ompcc_dependences *all, long is_deferred) {
  if (all && is_deferred) {
    OMPCC_AS_REAL_TASK(ompcc_kmpc_omp_task_with_deps(site, task->gtid, task, all->count, all->list, 0, 0));
    ompcc_dependences_end(all);
    return;
  }
  if (all) OMPCC_AS_REAL_TASK(ompcc_wait_for(site, all));
  ompcc_task_start(site, task, is_deferred);
  if (!is_deferred) ompcc_finish_undeferred(site, task);
}

OMPCC_CALLED void ompcc_taskloop_begin(ompcc_chunks *part, long iterations, long grain, long tasks, long is_strict, long least) {
  enum { TASKS_FOR_EACH_THREAD = 10 };
  if (grain > 0) tasks = is_strict ? (iterations + grain - 1) / grain : ompcc_greatest(iterations / grain, 1);
  else if (tasks <= 0) tasks = TASKS_FOR_EACH_THREAD * ompcc_omp_get_num_threads();
  /* Where nobody can tell how the loop is cut, no task has fewer than `least` iterations. */
  if (least > 1 && !ompcc_has_tool()) tasks = ompcc_least(tasks, ompcc_greatest(iterations / least, 1));
  part->parts = ompcc_least(tasks, iterations), part->size = is_strict ? grain : 0;
  part->next = part->to = 0, part->end = iterations;
  ompcc_work_begin(0, OMPCC_WORK_TASKLOOP, iterations);
}

OMPCC_CALLED long ompcc_taskloop_next(ompcc_chunks *part) {
  part->from = part->to, part->next++;
  part->to = part->size ? ompcc_least(part->from + part->size, part->end) : ompcc_nth_block(part->end, part->next, part->parts);
  return part->next <= part->parts;
}
