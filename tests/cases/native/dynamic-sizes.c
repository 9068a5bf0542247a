// bufsat opt --modify-public-functions --workspace
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <stdlib.h>

#include "model.h"

int main(void) {
  float x[] = {1, 2, 3, 4, 5, 6};
  float *both = (float *)malloc(model_grow_out0_bytes(3, 9)), *ones = (float *)malloc(model_grow_out1_bytes(3, 9));
  model_grow(x, 3, 0, 9, both, ones);
  assert(model_grow_out0_dim0(3, 9) == 6 && both[11] == 36 && model_grow_out1_dim0(3, 9) == 3 && ones[2] == 1);
  free(both);
  free(ones);

  int64_t steps[] = {0, 3};
  void *workspace;
  assert(posix_memalign(&workspace, MODEL_LAST_WORKSPACE_ALIGNMENT, model_last_workspace_bytes(2, 1000)) == 0);
  assert(model_last(steps, 2, 0, 1000, workspace) == 2997 && model_last_workspace_bytes(2, 1000) == 8000);
  assert(model_bounded(x, 6, 2, workspace) == 9 && MODEL_BOUNDED_ARG0_DIM0_MAX == 100);
  assert(MODEL_BOUNDED_WORKSPACE_BYTES == 448);
  free(workspace);
}
