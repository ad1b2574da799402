// The program's locks are libomp's quick kind, and still exclude.
// ir-has: @omp_init_lock_with_hint
#include "../check.h"
#include <omp.h>

int main(void) {
  omp_lock_t locks[2];
  int counts[2] = {0, 0};
  for (int k = 0; k < 2; k++) omp_init_lock(&locks[k]);
#pragma omp parallel for num_threads(4)
  for (int k = 0; k < 20000; k++) {
    omp_set_lock(&locks[k % 2]);
    counts[k % 2]++;
    omp_unset_lock(&locks[k % 2]);
  }
  CHECK(counts[0] == 10000 && counts[1] == 10000);
  CHECK(omp_test_lock(&locks[0]));
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) CHECK(!omp_test_lock(&locks[0]));
  omp_unset_lock(&locks[0]);
  for (int k = 0; k < 2; k++) omp_destroy_lock(&locks[k]);
  return failures;
}
