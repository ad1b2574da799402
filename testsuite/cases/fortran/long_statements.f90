! Checks that a long statement keeps its strings, and that a message quotes only a part of it.
! warning: long_statements.f90:8:
program long_statements
  character(*), parameter :: piece = "a, !&'b"
  character(:), allocatable :: text
  real(8) :: values(64)
  data values /0.1, 1.1, 2.1, 3.1, 4.1, 5.1, 6.1, 7.1,&
    8.1, 9.1, 10.1, 11.1, 12.1, 13.1, 14.1, 15.1,&
    16.1, 17.1, 18.1, 19.1, 20.1, 21.1, 22.1, 23.1,&
    24.1, 25.1, 26.1, 27.1, 28.1, 29.1, 30.1, 31.1,&
    32.1, 33.1, 34.1, 35.1, 36.1, 37.1, 38.1, 39.1,&
    40.1, 41.1, 42.1, 43.1, 44.1, 45.1, 46.1, 47.1,&
    48.1, 49.1, 50.1, 51.1, 52.1, 53.1, 54.1, 55.1,&
    56.1, 57.1, 58.1, 59.1, 60.1, 61.1, 62.1, 63.1/
  !$omp parallel masked
  text = "a, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'b&
    &a, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'b&
    &a, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'ba, !&'b"
  !$omp end parallel masked
  if (text /= repeat(piece, 42) .or. values(64) /= 63.1) error stop 1
end program
