// Calls the exported model with buffers that C owns, and checks it against the same stencil in C.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "model.h"

enum { N = MODEL_ADVANCE_ARG0_DIM0, STEPS = 10 };

static double grid[N][N], source[N][N], result[N][N];
static _Alignas(MODEL_ADVANCE_WORKSPACE_ALIGNMENT) char workspace[MODEL_ADVANCE_WORKSPACE_BYTES];

static void advance_in_c(void) {
  for (int step = 0; step < STEPS; step++) {
    double old[N][N];
    memcpy(old, grid, sizeof old);
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        grid[i][j] += 0.2 * (old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1] - 4 * old[i][j]);
    for (int i = 0; i < N && step % 4 == 0; i++)
      for (int j = 0; j < N; j++) grid[i][j] += source[i][j];
  }
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) grid[i][j] = (i * 7 + j * 3) % 11;
  source[16][16] = 5;

  model_advance(*grid, *source, *result, workspace);

  advance_in_c();
  int wrong = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) wrong += !(fabs(result[i][j] - grid[i][j]) < 1e-9);
  printf("workspace of %zu bytes, centre %.6f, %d cells differ from C\n", sizeof workspace, result[16][16], wrong);
  return wrong != 0;
}
