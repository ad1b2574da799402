// Dynamic loops hand out every iteration once when threads are many loops apart, and when they are in other functions.
// with: support/orphaned_loops.c
#include "../check.h"
#include <omp.h>
#include <unistd.h>

enum { ROUNDS = 200, N = 61 };
static int hits[ROUNDS][N];
static long total;

void count_elsewhere(int *row, int n);

static void count_here(int *row) {
#pragma omp for schedule(dynamic, 2) reduction(+ : total)
  for (int k = 0; k < N; k++) total += ++row[k];
#pragma omp for schedule(guided) nowait
  for (int k = 0; k < N; k++) row[k]++;
#pragma omp barrier
}

static void check_hits(int expected) {
  for (int round = 0; round < ROUNDS; round++)
    for (int k = 0; k < N; k++) CHECK(hits[round][k] == expected), hits[round][k] = 0;
}

static void without_barriers(int threads) {
#pragma omp parallel num_threads(threads)
  for (int round = 0; round < ROUNDS; round++) {
    if (round % 50 == omp_get_thread_num()) usleep(500);
#pragma omp for schedule(runtime) nowait
    for (int k = 0; k < N; k++) {
#pragma omp atomic
      hits[round][k]++;
    }
#pragma omp for schedule(monotonic : dynamic, 3) nowait
    for (int k = 0; k < N * (round % 7 == 0); k++) {
#pragma omp atomic
      total++;
    }
    count_elsewhere(hits[round], N);
  }
  CHECK(total == (ROUNDS + 6) / 7 * N), total = 0;
  check_hits(2);
}

// The region's barriers are our own, and it takes turns with its callee at counting them.
static void with_barriers(int threads) {
#pragma omp parallel num_threads(threads)
  for (int round = 0; round < ROUNDS; round++) {
    count_here(hits[round]);
#pragma omp for schedule(dynamic) reduction(+ : total)
    for (int k = 0; k < N; k++) total += ++hits[round][N - 1 - k];
  }
  CHECK(total == ROUNDS * N * (1 + 3)), total = 0;
  check_hits(3);
}

// The inner team has no state for orphans, and they must not find the outer one's.
static void in_inner_teams(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  for (int round = omp_get_thread_num(); round < ROUNDS; round += omp_get_num_threads()) {
#pragma omp parallel num_threads(2)
    {
      count_elsewhere(hits[round], N);
#pragma omp cancel parallel if (round < 0)
    }
  }
  check_hits(1);
}

int main(void) {
  omp_sched_t schedules[] = {omp_sched_dynamic, omp_sched_guided, omp_sched_dynamic | omp_sched_monotonic, omp_sched_static};
  for (int index = 0; index < 4; index++) {
    omp_set_schedule(schedules[index], index + 1);
    without_barriers(2 + index);
    with_barriers(2 + index);
  }
  in_inner_teams();
  return failures;
}
