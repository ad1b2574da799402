// Objects from 0.1.0 may find a collapsed nest's rows with a 64-bit reciprocal, under the name of today's 32-bit one.
// on: vgpu
unsigned long reciprocal(long length) __asm__("ompcc_reciprocal") __attribute__((weak));

int main(void) {
  unsigned long position = 3000000000000, length = 7, row = 0;
#pragma omp target map(row)
  row = (unsigned __int128)position * reciprocal(length) >> 64;
  return row != position / length;
}
