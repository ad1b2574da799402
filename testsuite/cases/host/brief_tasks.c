// Checks that tasks so brief that they run at once keep their order, and that long ones are shared out again.
#include "../check.h"
#include <omp.h>

enum { ROUNDS = 20000, CHAINS = 8 };
static unsigned chains[CHAINS];
static volatile int has_started[2];

static void advance_chains(int rounds) {
  for (int round = 0; round < rounds; round++) {
    unsigned *chain = &chains[round % CHAINS], step[2] = {3, round};
#pragma omp task depend(inout : *chain) firstprivate(step)
    *chain = *chain * step[0]++ + step[1];
    CHECK(step[0] == 3);
  }
}

// With a `role`, the task ends only once the one with the other role has started.
static void work(int spins, int role) {
#pragma omp task
  {
    for (volatile int spin = 0; spin < spins; spin++) {}
    if (role) has_started[role - 1] = 1;
    while (role && !has_started[2 - role]) {}
  }
}

int main(void) {
  unsigned expected[CHAINS] = {0};
  for (int pass = 0; pass < 3; pass++) {
    if (pass > 0) expected[0] += pass;
    for (int round = 0; round < ROUNDS; round++) expected[round % CHAINS] = expected[round % CHAINS] * 3 + round;
  }
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    for (int round = 0; round < ROUNDS; round++) work(0, 0);
#pragma omp taskwait
    work(20000000, 0);
#pragma omp taskwait
    work(0, 1);
    work(0, 2);
  }

  omp_event_handle_t event;
  int is_released = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    advance_chains(ROUNDS);
#pragma omp taskwait
    // The maker must not wait for tasks that wait for it.
#pragma omp task depend(inout : chains[0])
    for (int seen = 0; !seen; chains[0] += seen) {
#pragma omp atomic read
      seen = is_released;
    }
    advance_chains(ROUNDS);
#pragma omp atomic write
    is_released = 1;
#pragma omp task depend(inout : chains[0]) detach(event)
    chains[0] += 2;
    advance_chains(ROUNDS);
    omp_fulfill_event(event);
  }
  for (int chain = 0; chain < CHAINS; chain++) CHECK(chains[chain] == expected[chain]);
  return failures;
}
