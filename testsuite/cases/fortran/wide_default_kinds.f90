! Checks that loop variables and captured values are as wide as the flags make them.
! flags: -fdefault-integer-8 -fdefault-real-8 -fdefault-double-8
program wide_default_kinds
  integer(kind(1)) :: j
  real :: third, thirds
  double precision :: fifth, fifths
  logical :: counts
  n = 3000000000
  third = 1.0 / 3
  fifth = 1d0 / 5
  counts = .true.

  call start
  !$omp parallel do reduction(+: m, thirds, fifths)
  do i = n, n + 1
    if (counts) m = m + i
    thirds = thirds + third
    fifths = fifths + fifth
  end do
  call check(1)

  call start
  !$omp target teams distribute parallel do collapse(2) reduction(+: m, thirds, fifths)
  do j = n, n
    do i = n, n + 1
      if (counts) m = m + (i + j) / 2 + (i - j)
      thirds = thirds + third
      fifths = fifths + fifth
    end do
  end do
  call check(2)
contains
  subroutine start
    m = 0
    thirds = 0
    fifths = 0
  end subroutine

  subroutine check(step)
    integer :: step
    if (m /= 6000000001 .or. thirds /= 2 * third .or. fifths /= 2 * fifth) error stop step
  end subroutine
end program
