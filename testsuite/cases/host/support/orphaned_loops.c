void count_elsewhere(int *row, int n) {
#pragma omp for schedule(dynamic) nowait
  for (int k = 0; k < n; k++) {
#pragma omp atomic
    row[k]++;
  }
}
