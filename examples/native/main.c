// Calls the exported model with buffers that C owns, and checks it against the same stencil in C.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { N = 32, STEPS = 10 };

// MLIR's descriptors of a memref of rank 2 and of rank 1.
typedef struct { void *allocated, *aligned; intptr_t offset, sizes[2], strides[2]; } Matrix;
typedef struct { void *allocated, *aligned; intptr_t offset, size, stride; } Bytes;

// The model's inputs, then its result (bufsat.result), then its temporaries (bufsat.workspace).
void _mlir_ciface_advance(Matrix *grid, Matrix *source, Matrix *result, Bytes *workspace);

static double grid[N][N], source[N][N], result[N][N];
static _Alignas(64) char workspace[WORKSPACE_BYTES];

static Matrix matrix(double data[N][N]) { return (Matrix){data, data, 0, {N, N}, {N, 1}}; }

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

  Matrix arguments[] = {matrix(grid), matrix(source), matrix(result)};
  Bytes scratch = {workspace, workspace, 0, sizeof workspace, 1};
  _mlir_ciface_advance(&arguments[0], &arguments[1], &arguments[2], &scratch);

  advance_in_c();
  int wrong = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) wrong += !(fabs(result[i][j] - grid[i][j]) < 1e-9);
  printf("workspace of %zu bytes, centre %.6f, %d cells differ from C\n", sizeof workspace, result[16][16], wrong);
  return wrong != 0;
}
