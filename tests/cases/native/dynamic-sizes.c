// bufsat opt --modify-public-functions --workspace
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
}
