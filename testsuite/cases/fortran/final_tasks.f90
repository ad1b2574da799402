! Checks that below a final task all tasks run at once, even when it was a plain call itself.
program final_tasks
  integer :: total
  !$omp parallel num_threads(2)
  !$omp single
  call count_leaves(14, total)
  !$omp end single
  !$omp end parallel
  if (total /= 2**14) error stop 1
contains
  recursive subroutine count_leaves(depth, leaves)
    integer, value :: depth
    integer :: leaves, halves(2), half
    leaves = 1
    if (depth == 0) return
    do half = 1, 2
      !$omp task shared(halves) final(depth <= 8)
      call count_leaves(depth - 1, halves(half))
      !$omp end task
    end do
    if (depth >= 8) then
      !$omp taskwait
    end if
    leaves = sum(halves)
  end subroutine
end program
