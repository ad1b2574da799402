/* The lists that `depend` clauses and depend objects give to libomp. */

/* As libomp's kmp_depend_info. A depend object points to a list whose entry -1 holds its length. */
typedef struct ompcc_dependence {
  long address, bytes;
  unsigned char kind;
} ompcc_dependence;

enum { OMPCC_DEPEND_IN = 1, OMPCC_DEPEND_OUT = 3, OMPCC_DEPEND_MUTEX = 4, OMPCC_DEPEND_SET = 8, OMPCC_DEPEND_ALL = 128 };

typedef struct ompcc_dependences {
  long count, capacity;
  ompcc_dependence *list, few[8];
} ompcc_dependences;

/* Doubles a list that starts out in `few`. */
OMPCC_SELDOM void *ompcc_grow(void *list, void *few, long *capacity, long size) {
  void *larger = __builtin_memcpy(ompcc_private_alloc(2 * *capacity * size), list, *capacity * size);
  if (list != few) ompcc_free(list);
  *capacity *= 2;
  return larger;
}

OMPCC_INLINE void ompcc_dependences_begin(ompcc_dependences *all) {
  all->count = 0, all->capacity = sizeof all->few / sizeof *all->few, all->list = all->few;
}

OMPCC_INLINE void ompcc_dependences_end(ompcc_dependences *all) {
  if (all->list != all->few) ompcc_free(all->list);
}

OMPCC_INLINE void ompcc_depend(ompcc_dependences *all, void *address, long bytes, long kind) {
  ompcc_dependence *added;
  if (all->count == all->capacity) all->list = ompcc_grow(all->list, all->few, &all->capacity, sizeof *all->list);
  added = &all->list[all->count++];
  added->address = (long)address, added->bytes = bytes, added->kind = kind;
}

OMPCC_CALLED void ompcc_depend_on_object(ompcc_dependences *all, ompcc_dependence **object) {
  ompcc_dependence *list = *object;
  long index;
  for (index = 0; index < list[-1].address; index++) ompcc_depend(all, (void *)list[index].address, list[index].bytes, list[index].kind);
}

OMPCC_CALLED void ompcc_depobj_set(ompcc_dependence **object, ompcc_dependences *all) {
  ompcc_dependence *list = ompcc_allocate((all->count + 1) * sizeof *list, 1, 0);
  list[0].address = all->count;
  *object = __builtin_memcpy(list + 1, all->list, all->count * sizeof *list);
  ompcc_dependences_end(all);
}

OMPCC_CALLED void ompcc_depobj_update(ompcc_dependence **object, long kind) {
  long index;
  for (index = 0; index < (*object)[-1].address; index++) (*object)[index].kind = kind;
}

OMPCC_INLINE void ompcc_depobj_destroy(ompcc_dependence **object) { ompcc_deallocate(*object - 1); }

OMPCC_INLINE void ompcc_wait_for(ompcc_where site, ompcc_dependences *all) {
  ompcc_kmpc_omp_taskwait_deps_51(site, ompcc_gtid(), all->count, all->list, 0, 0, 0);
  ompcc_dependences_end(all);
}
