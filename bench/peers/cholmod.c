// The peer of cpu-cholesky: prints the median microseconds of CHOLMOD's analysis, factorization and solve of Poisson 40³.
#include <cholmod.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { EDGE = 40, N = EDGE * EDGE * EDGE, WARM_UPS = 2, RUNS = 7 };

static double micros(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static cholmod_sparse *upper_triangle(cholmod_common *common) {
  cholmod_sparse *a = cholmod_allocate_sparse(N, N, 4 * N, 1, 1, 1, CHOLMOD_REAL, common);
  int *starts = a->p, *rows = a->i, entry = 0;
  double *values = a->x;
  for (int column = 0; column < N; column++) {
    for (int step = EDGE * EDGE; step > 0; step /= EDGE)
      if (column / step % EDGE > 0) rows[entry] = column - step, values[entry++] = -1;
    rows[entry] = column, values[entry++] = 6;
    starts[column + 1] = entry;
  }
  return a;
}

int main(void) {
  cholmod_common common;
  cholmod_start(&common);
  cholmod_sparse *a = upper_triangle(&common);
  cholmod_dense *b = cholmod_ones(N, 1, CHOLMOD_REAL, &common);
  double times[WARM_UPS + RUNS], minus[2] = {-1, 0}, one[2] = {1, 0};
  for (int run = 0; run < WARM_UPS + RUNS; run++) {
    double start = micros();
    cholmod_factor *factor = cholmod_analyze(a, &common);
    cholmod_factorize(a, factor, &common);
    cholmod_dense *x = cholmod_solve(CHOLMOD_A, factor, b, &common);
    times[run] = micros() - start;
    cholmod_dense *residual = cholmod_copy_dense(b, &common);
    cholmod_sdmult(a, 0, minus, one, x, residual, &common);
    if (!x || !(cholmod_norm_dense(residual, 0, &common) < 1e-10)) return 1;
    cholmod_free_dense(&residual, &common);
    cholmod_free_dense(&x, &common);
    cholmod_free_factor(&factor, &common);
  }
  qsort(times + WARM_UPS, RUNS, sizeof *times, ascending);
  printf("%.0f\n", times[WARM_UPS + RUNS / 2]);
}
