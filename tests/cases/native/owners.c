// bufsat opt
#include <assert.h>
#include <stdlib.h>

#include "model.h"

int main(void) {
  int32_t x[] = {1, 2, 3, 4, 5, 6};
  model_doubled_results doubled = model_doubled(x, 3);
  assert(doubled.result0.sizes[0] == 3 && doubled.result0.data[5] == 12 && doubled.result1 && doubled.result2 == 0.5);
  free(doubled.result0.allocation);

  float m[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  model_buffer_1d_float column = model_column(m, 2, 3, 1);
  assert(column.data[2 * column.strides[0]] == 7 && !column.allocation);

  for (int keep = 0; keep < 2; keep++) {
    model_buffer_1d_float either = model_either(keep, m);
    assert(either.data[1] == 1 && (either.data == m) == keep);
    free(either.allocation);
  }

  model_twice_results twice = model_twice(3);
  assert(*twice.result1.data == 3 && MODEL_ALIGNED_ARG0_ALIGNMENT == 32);
  free(twice.result0.allocation);
  free(twice.result1.allocation);
}
