// Below a final task all tasks run at once, even when it was a plain call itself. After it, tasks are queued again.
#include "../check.h"
#include <omp.h>

// Where it is final it needs no `taskwait`.
static long leaves(int depth) {
  long left, right;
  if (depth == 0) return 1;
#pragma omp task shared(left) final(depth <= 8)
  left = leaves(depth - 1);
#pragma omp task shared(right) final(depth <= 8)
  right = leaves(depth - 1);
  if (depth >= 8) {
#pragma omp taskwait
  }
  return left + right;
}

static volatile int has_started[2];

static void meet(int role) {
#pragma omp task
  for (has_started[role] = 1; !has_started[1 - role];) {}
}

int main(void) {
  int is_final = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    for (int round = 0; round < 20; round++) CHECK(leaves(14) == 1 << 14);
#pragma omp task final(1) shared(is_final)
#pragma omp task shared(is_final)
    is_final = omp_in_final();
#pragma omp taskwait
    meet(0);
    meet(1);
  }
  CHECK(is_final);
  return failures;
}
