! Checks that tasks so brief that they run at once keep their order and their own copies.
program brief_tasks
  implicit none
  integer :: chains(0:7), expected(0:7), round, chain
  integer, allocatable :: step(:)
  chains = 0
  expected = 0
  step = [3, 0]
  !$omp parallel num_threads(2)
  !$omp single
  do round = 1, 40000
    chain = mod(round, 8)
    step(2) = round
    expected(chain) = mod(expected(chain) * 3 + round, 10007)
    !$omp task depend(inout: chains(chain)) firstprivate(chain, step)
    chains(chain) = mod(chains(chain) * step(1) + step(2), 10007)
    step = 0
    !$omp end task
  end do
  !$omp end single
  !$omp end parallel
  if (any(chains /= expected)) error stop 1
end program
