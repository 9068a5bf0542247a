// bufsat opt --modify-external-functions --modify-public-functions
#include <assert.h>
#include <stdlib.h>

#include "model.h"

int32_t ramp(float start, float *allocated, float *out, int64_t offset, int64_t size, int64_t stride) {
  assert(allocated && offset == 0 && stride == 1);
  for (int i = 0; i < size; i++) out[i] = start + i;
  return 0;
}

void _mlir_ciface_pair(model_memref_1d_float *some, model_memref_1d_float *in, model_memref_1d_float *two) {
  float *data = (float *)malloc(sizeof(float));
  model_memref_1d_float made = {data, data, 0, {1}, {1}};
  *data = in->aligned[1];
  *some = made;
  two->aligned[0] = two->aligned[1] = in->aligned[2];
}

int main(void) {
  float out[MODEL_RUN_OUT0_ELEMENTS];
  assert(model_run(10, out) == 23 && out[63] == 86);
}
