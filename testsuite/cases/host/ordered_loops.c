// `ordered` regions keep their order under every schedule, when iterations skip them, and when loops overlap.
#include "../check.h"
#include <omp.h>

enum { N = 53, ROUNDS = 12 };
static int seen[6][ROUNDS][N], counts[6][ROUNDS], owners[N];

#define NOTE(loop) seen[loop][round][counts[loop][round]++] = k
#define ORDERED_BODY(loop) if (k % 5 != 3) { _Pragma("omp ordered") NOTE(loop); }

static void note_in_callee(int round, int k) { ORDERED_BODY(4) }

static void orphaned_loop(int round) {
#pragma omp for ordered schedule(dynamic, 2) nowait
  for (int k = 0; k < N; k++) ORDERED_BODY(5)
}

int main(void) {
  for (int threads = 1; threads <= 5; threads += 2) {
#pragma omp parallel num_threads(threads)
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp for ordered nowait
      for (int k = 0; k < N; k++) ORDERED_BODY(0)
#pragma omp for ordered schedule(static, 4) nowait
      for (int k = 0; k < N; k++) {
        if (round == 0) owners[k] = omp_get_thread_num();
        ORDERED_BODY(1)
      }
#pragma omp for ordered schedule(guided) collapse(2)
      for (int row = 0; row < 6; row++)
        for (int column = 0; column < 9; column++) {
          int k = row * 9 + column;
          if (k >= N) continue;
          ORDERED_BODY(2)
        }
#pragma omp for ordered schedule(runtime) nowait
      for (int k = 0; k < N; k++) ORDERED_BODY(3)
#pragma omp for ordered schedule(dynamic) nowait
      for (int k = 0; k < N; k++) note_in_callee(round, k);
      orphaned_loop(round);
    }
    for (int k = 0; k < N; k++) CHECK(owners[k] == k / 4 % threads);
    for (int loop = 0; loop < 6; loop++)
      for (int round = 0; round < ROUNDS; round++) {
        int next = 0;
        for (int k = 0; k < N; k++)
          if (k % 5 != 3) CHECK(seen[loop][round][next++] == k);
        CHECK(counts[loop][round] == next), counts[loop][round] = 0;
      }
  }
  return failures;
}
