/* Gathers a construct's request, and hands it to the offload runtime or runs it on the host. */

#define OMPCC_GLOBAL(entry, address, bytes, flags, name, symbol)                                             \
  static ompcc_global entry __attribute__((__used__, __retain__, __nodebug__, __aligned__(8),                \
                                           __no_sanitize__("address"), __section__("ompcc_globals_v1"))) = { \
      (void *)address, bytes, flags, name, symbol}

typedef struct ompcc_transfer {
  ompcc_request request;
  /* Null for the host, so that a program without device code needs no offload runtime. */
  long (*offload)(const ompcc_request *);
  ompcc_region *on_host;
  long is_observed, capacity, capture_count;
  ompcc_map few[8];
} ompcc_transfer;

OMPCC_INLINE void ompcc_transfer_begin(ompcc_transfer *transfer, ompcc_where site, long action) {
  __builtin_memset(&transfer->request, 0, sizeof transfer->request);
  transfer->request.action = action, transfer->request.site = site, transfer->request.maps = transfer->few;
  transfer->offload = 0, transfer->on_host = 0, transfer->capture_count = 0;
  transfer->capacity = sizeof transfer->few / sizeof *transfer->few;
}

/* The default device is the encountering task's, and stays that of a data region until its end. */
OMPCC_INLINE void ompcc_use_device(ompcc_transfer *transfer, long device) {
  transfer->offload = ompcc_offload_v1, transfer->request.device = device;
}

OMPCC_INLINE void ompcc_fix_device(ompcc_transfer *transfer) {
  if (transfer->offload && transfer->request.device == OMPCC_DEFAULT_DEVICE)
    transfer->request.device = ompcc_omp_get_default_device();
}

OMPCC_CALLED void ompcc_map_item(ompcc_transfer *transfer, void *begin, long bytes, long flags, const char *name,
                                 long argument, void *container, void *pointer, long pointer_bytes) {
  ompcc_request *request = &transfer->request;
  ompcc_map *map;
  if (request->map_count == transfer->capacity)
    request->maps = ompcc_grow(request->maps, transfer->few, &transfer->capacity, sizeof *map);
  map = &request->maps[request->map_count++];
  map->begin = begin, map->bytes = bytes, map->flags = flags, map->name = name, map->argument = argument;
  map->container = container, map->pointer = pointer, map->pointer_bytes = pointer_bytes;
}

/* `count` pieces, `stride` apart, for `target update`. Pieces that touch become one. */
OMPCC_CALLED void ompcc_map_strided(ompcc_transfer *transfer, char *begin, long bytes, long count, long stride,
                                    long flags, const char *name) {
  ompcc_request *request = &transfer->request;
  long piece;
  if (stride == bytes) bytes *= count, count = 1;
  for (piece = 0; piece < count; piece++, begin += stride) {
    ompcc_map *last = request->map_count ? &request->maps[request->map_count - 1] : 0;
    if (last && last->name == name && last->flags == flags && (char *)last->begin + last->bytes == begin) last->bytes += bytes;
    else ompcc_map_item(transfer, begin, bytes, flags, name, -1, 0, 0, 0);
  }
}

OMPCC_INLINE void ompcc_set_region(ompcc_transfer *transfer, ompcc_region *on_host, ompcc_word *captures, long words,
                                   long teams, long thread_limit, long is_observed) {
  transfer->on_host = on_host, transfer->is_observed = is_observed;
  transfer->request.arguments = captures, transfer->request.argument_count = transfer->capture_count = words;
  transfer->request.teams = teams, transfer->request.thread_limit = thread_limit;
}

/* A thread prepares once to find its rows in a collapsed nest, so give it several iterations where enough are left
 * to fill any GPU. */
OMPCC_INLINE long ompcc_threads_for_nest(long trips) {
  long each = trips >= 1L << 25 ? 8 : ompcc_least(ompcc_greatest(trips >> 20, 1), 4);
  return (trips + each - 1) / each;
}

OMPCC_INLINE void ompcc_set_kernel(ompcc_transfer *transfer, ompcc_kernel *kernel, long threads, long trips,
                                   long team_bytes, long thread_bytes) {
  ompcc_request *request = &transfer->request;
  request->kernel = kernel, request->threads = threads, request->trips = trips;
  request->team_bytes = team_bytes, request->thread_bytes = thread_bytes;
}

/* What a `target` region sets stays inside it, on the host as on a device. */
OMPCC_SELDOM void ompcc_run_with_own_controls(ompcc_fork *fork) {
  int threads = ompcc_omp_get_max_threads(), dynamic = ompcc_omp_get_dynamic(), levels = ompcc_omp_get_max_active_levels();
  int kind, chunk, new_kind, new_chunk;
  ompcc_omp_get_schedule(&kind, &chunk);
  ompcc_run_alone(fork, 1);
  ompcc_omp_get_schedule(&new_kind, &new_chunk);
  if (new_kind != kind || new_chunk != chunk) ompcc_omp_set_schedule(kind, chunk);
  if (threads != ompcc_omp_get_max_threads()) ompcc_omp_set_num_threads(threads);
  if (dynamic != ompcc_omp_get_dynamic()) ompcc_omp_set_dynamic(dynamic);
  if (levels != ompcc_omp_get_max_active_levels()) ompcc_omp_set_max_active_levels(levels);
}

OMPCC_INLINE void ompcc_carry_out(ompcc_transfer *transfer) {
  ompcc_fork fork;
  if ((transfer->offload && transfer->offload(&transfer->request)) || !transfer->on_host) return;
  fork.region = transfer->on_host, fork.captures = (ompcc_word *)transfer->request.arguments;
  fork.league.team = 0, fork.league.teams = 1;
  fork.league.wanted_teams = transfer->request.teams, fork.league.thread_limit = transfer->request.thread_limit;
  if (transfer->is_observed) ompcc_run_with_own_controls(&fork);
  else ompcc_run_alone(&fork, 0);
}

OMPCC_INLINE void ompcc_transfer_end(ompcc_transfer *transfer) {
  if (transfer->request.maps != transfer->few) ompcc_free(transfer->request.maps);
}

OMPCC_CALLED void ompcc_transfer_now(ompcc_transfer *transfer) {
  ompcc_carry_out(transfer);
  ompcc_transfer_end(transfer);
}

OMPCC_CALLED void ompcc_run_deferred(ompcc_thread *self, ompcc_word *captures) {
  (void)self;
  ompcc_carry_out(captures[0].pointer);
}

/* `nowait`: a task with its own copy of the request and of the firstprivate data. Work for a device
 * goes to libomp's helper threads, which each have a stream, so that it overlaps even in a team of one. */
OMPCC_CALLED void ompcc_transfer_later(ompcc_transfer *transfer, ompcc_dependences *all) {
  const long first_private = OMPCC_MAP_PRIVATE | OMPCC_MAP_TO;
  ompcc_request *request = &transfer->request;
  long map_bytes = request->map_count * sizeof(ompcc_map), argument_bytes = transfer->capture_count * sizeof(ompcc_word);
  long bytes = sizeof(ompcc_task) + sizeof(ompcc_word), index;
  int gtid = ompcc_gtid();
  ompcc_word nothing = {0}, *arguments = 0;
  ompcc_task *task;
  ompcc_transfer *kept;
  bytes += ompcc_kept_bytes(sizeof *transfer) + ompcc_kept_bytes(map_bytes) + ompcc_kept_bytes(argument_bytes);
  for (index = 0; index < request->map_count; index++)
    if (request->maps[index].flags == first_private) bytes += ompcc_kept_bytes(request->maps[index].bytes);
  ompcc_fix_device(transfer);
  task = transfer->offload && request->device != ompcc_omp_get_initial_device()
             ? ompcc_kmpc_omp_target_task_alloc(request->site, gtid, OMPCC_TASK_TIED, bytes, 0, ompcc_enter_task, request->device)
             : ompcc_kmpc_omp_task_alloc(request->site, gtid, OMPCC_TASK_TIED, bytes, 0, ompcc_enter_task);
  ompcc_fill_task(task, gtid, ompcc_run_deferred, &nothing, 1);
  if (all) task->pace = ompcc_expect_timing(0);
  kept = task->captures[0].pointer = ompcc_keep(task, transfer, sizeof *transfer);
  kept->request.maps = ompcc_keep(task, request->maps, map_bytes);
  if (argument_bytes) kept->request.arguments = arguments = ompcc_keep(task, (void *)request->arguments, argument_bytes);
  for (index = 0; index < request->map_count; index++) {
    ompcc_map *map = &kept->request.maps[index];
    if (map->flags == first_private) arguments[map->argument].pointer = map->begin = ompcc_keep(task, map->begin, map->bytes);
  }
  ompcc_task_submit(request->site, task, all, 1);
  ompcc_transfer_end(transfer);
}

OMPCC_CALLED void ompcc_data_begin(ompcc_transfer *transfer) {
  ompcc_fix_device(transfer);
  ompcc_carry_out(transfer);
}

OMPCC_INLINE void ompcc_data_end(ompcc_transfer *transfer) {
  transfer->request.action = OMPCC_EXIT_DATA;
  ompcc_transfer_now(transfer);
}

OMPCC_INLINE void *ompcc_on_device(ompcc_transfer *transfer, void *host) {
  return transfer->offload ? ompcc_device_address_v1(transfer->request.device, host) : host;
}

OMPCC_INLINE void *ompcc_device_pointer(long is_needed, void *host) {
  return is_needed ? ompcc_device_address_v1(OMPCC_DEFAULT_DEVICE, host) : host;
}

OMPCC_INLINE void ompcc_interop_init(void **object, long device, long targetsync) {
  *object = ompcc_interop_init_v1(device, targetsync);
}

OMPCC_INLINE void ompcc_interop_use(void **object) { ompcc_interop_use_v1(*object); }

OMPCC_INLINE void ompcc_interop_destroy(void **object) {
  ompcc_interop_destroy_v1(*object);
  *object = 0;
}

OMPCC_INLINE long ompcc_is_host(long device) {
  if (device == OMPCC_DEFAULT_DEVICE) device = ompcc_omp_get_default_device();
  return device == -1 || device == ompcc_omp_get_initial_device();
}

OMPCC_INLINE long ompcc_swap_default_device(long device) {
  long before = ompcc_omp_get_default_device();
  ompcc_omp_set_default_device(device);
  return before;
}
