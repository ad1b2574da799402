/* What we call in libomp and the C library. The program may declare the same functions, so ours have other names. */

#define OMPCC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define OMPCC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* Every object has these, and the process uses one of each. Their names carry a version. */
#define OMPCC_ONE_PER_PROCESS __attribute__((__weak__, __visibility__("default"), __nodebug__))
#define OMPCC_SELDOM OMPCC_CALLED __attribute__((__cold__))
#define OMPCC_KMPC(result, name, ...) result ompcc_kmpc_##name(__VA_ARGS__) __asm__("__kmpc_" #name)
#define OMPCC_EXTERNAL(result, name, ...) result ompcc_##name(__VA_ARGS__) __asm__(#name)

/* With more than six arguments, a last call is a jump only if it is made with the routine's own type. */
#define OMPCC_JUMP(routine, function) __attribute__((__musttail__)) return ((__typeof__(routine) *)(void *)function)

typedef const ompcc_site *ompcc_where;
typedef void ompcc_callback(void);

OMPCC_KMPC(int, global_thread_num, ompcc_where);
OMPCC_KMPC(void, fork_call, ompcc_where, int arguments, ompcc_callback *microtask, ...);
OMPCC_KMPC(void, push_num_threads, ompcc_where, int gtid, int threads);
OMPCC_KMPC(void, push_proc_bind, ompcc_where, int gtid, int policy);
OMPCC_KMPC(void, serialized_parallel, ompcc_where, int gtid);
OMPCC_KMPC(void, end_serialized_parallel, ompcc_where, int gtid);
OMPCC_KMPC(void, barrier, ompcc_where, int gtid);
OMPCC_KMPC(int, cancel, ompcc_where, int gtid, int kind);
OMPCC_KMPC(int, cancellationpoint, ompcc_where, int gtid, int kind);
OMPCC_KMPC(void, flush, ompcc_where);
OMPCC_KMPC(int, single, ompcc_where, int gtid);
OMPCC_KMPC(void, end_single, ompcc_where, int gtid);
OMPCC_KMPC(int, masked, ompcc_where, int gtid, int filter);
OMPCC_KMPC(void, end_masked, ompcc_where, int gtid);
OMPCC_KMPC(void, critical_with_hint, ompcc_where, int gtid, void *lock, unsigned hint);
OMPCC_KMPC(void, end_critical, ompcc_where, int gtid, void *lock);
OMPCC_KMPC(void, ordered, ompcc_where, int gtid);
OMPCC_KMPC(void, end_ordered, ompcc_where, int gtid);
OMPCC_KMPC(void, copyprivate, ompcc_where, int gtid, unsigned long, void *data, void (*copy)(void *, void *), int is_source);
OMPCC_KMPC(int, reduce_nowait, ompcc_where, int gtid, int, unsigned long, void *data, void (*)(void *, void *), void *lock);
OMPCC_KMPC(void, end_reduce_nowait, ompcc_where, int gtid, void *lock);
OMPCC_KMPC(void, for_static_init_8, ompcc_where, int gtid, int kind, int *, long *, long *, long *, long step, long chunk);
OMPCC_KMPC(void, for_static_fini, ompcc_where, int gtid);
OMPCC_KMPC(void, dispatch_init_8, ompcc_where, int gtid, int kind, long first, long last, long step, long chunk);
OMPCC_KMPC(int, dispatch_next_8, ompcc_where, int gtid, int *is_last, long *first, long *last, long *step);
OMPCC_KMPC(void, dispatch_fini_8, ompcc_where, int gtid);
OMPCC_KMPC(void, doacross_init, ompcc_where, int gtid, int dimensions, const long *first_last_step);
OMPCC_KMPC(void, doacross_wait, ompcc_where, int gtid, const long *position);
OMPCC_KMPC(void, doacross_post, ompcc_where, int gtid, const long *position);
OMPCC_KMPC(void, doacross_fini, ompcc_where, int gtid);
OMPCC_KMPC(void *, omp_task_alloc, ompcc_where, int gtid, int flags, unsigned long, unsigned long, int (*)(int, void *));
OMPCC_KMPC(void *, omp_target_task_alloc, ompcc_where, int, int, unsigned long, unsigned long, int (*)(int, void *), long);
OMPCC_KMPC(int, omp_task, ompcc_where, int gtid, void *task);
OMPCC_KMPC(int, omp_task_with_deps, ompcc_where, int gtid, void *task, int count, void *list, int, void *);
OMPCC_KMPC(void, omp_taskwait_deps_51, ompcc_where, int gtid, int count, void *list, int, void *, int nowait);
OMPCC_KMPC(void, omp_task_begin_if0, ompcc_where, int gtid, void *task);
OMPCC_KMPC(void, omp_task_complete_if0, ompcc_where, int gtid, void *task);
OMPCC_KMPC(int, omp_taskwait, ompcc_where, int gtid);
OMPCC_KMPC(int, omp_taskyield, ompcc_where, int gtid, int);
OMPCC_KMPC(void, taskgroup, ompcc_where, int gtid);
OMPCC_KMPC(void, end_taskgroup, ompcc_where, int gtid);
OMPCC_KMPC(void *, taskred_init, int gtid, int count, void *items);
OMPCC_KMPC(void *, task_reduction_get_th_data, int gtid, void *group, void *item);
OMPCC_KMPC(void *, task_allow_completion_event, ompcc_where, int gtid, void *task);

OMPCC_EXTERNAL(int, omp_get_thread_num, void);
OMPCC_EXTERNAL(int, omp_get_num_threads, void);
OMPCC_EXTERNAL(int, omp_get_level, void);
OMPCC_EXTERNAL(int, omp_get_max_threads, void);
OMPCC_EXTERNAL(void, omp_set_num_threads, int);
OMPCC_EXTERNAL(int, omp_get_dynamic, void);
OMPCC_EXTERNAL(void, omp_set_dynamic, int);
OMPCC_EXTERNAL(int, omp_get_max_active_levels, void);
OMPCC_EXTERNAL(void, omp_set_max_active_levels, int);
OMPCC_EXTERNAL(void, omp_get_schedule, int *kind, int *chunk);
OMPCC_EXTERNAL(void, omp_set_schedule, int kind, int chunk);
OMPCC_EXTERNAL(int, omp_get_num_procs, void);
OMPCC_EXTERNAL(int, omp_get_max_teams, void);
OMPCC_EXTERNAL(int, omp_get_cancellation, void);
OMPCC_EXTERNAL(int, kmp_get_cancellation_status, int kind);
OMPCC_EXTERNAL(int, omp_get_teams_thread_limit, void);
OMPCC_EXTERNAL(int, omp_get_default_device, void);
OMPCC_EXTERNAL(void, omp_set_default_device, int);
OMPCC_EXTERNAL(int, omp_get_initial_device, void);
OMPCC_EXTERNAL(void, omp_init_lock_with_hint, void *lock, unsigned long hint);
/* libomp's own routines, under the names that it has for Fortran, since we take over the C names. */
OMPCC_EXTERNAL(void, omp_init_lock_, void *lock);
OMPCC_EXTERNAL(int, omp_get_team_num_, void);
OMPCC_EXTERNAL(int, omp_get_num_teams_, void);
OMPCC_EXTERNAL(int, omp_get_thread_limit_, void);
OMPCC_EXTERNAL(void, ompt_libomp_connect, void *result);
OMPCC_EXTERNAL(int, sched_yield, void);
OMPCC_EXTERNAL(int, usleep, unsigned);
OMPCC_EXTERNAL(void *, aligned_alloc, unsigned long, unsigned long) __attribute__((__malloc__));
OMPCC_EXTERNAL(void, free, void *);

/* For what no directive stands behind: a barrier of the implementation's, and a loop's events. */
static const ompcc_site ompcc_inner_site __attribute__((__unused__, __nodebug__)) = {0, 0x202, 0, 0, ";unknown;unknown;0;0;;"};

OMPCC_INLINE int ompcc_gtid(void) { return ompcc_kmpc_global_thread_num(0); }
