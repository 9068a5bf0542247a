// bufsat opt --weights model.weights --weights-threshold 8
#include <assert.h>

#include "model.h"

int main(void) {
  const void *weights = model_map_weights("model.weights");
  assert(weights && !model_map_weights("model.h") && errno == EINVAL);
  model_sum_results first = model_sum(0, weights), second = model_sum(1, weights);
  assert(first.result0 == 121.5 && first.result1 == -1 && !first.result2 && first.result3 == 7);
  assert(second.result0 == 242.5 && second.result1 == 5 && second.result2 && second.result3 == 8);
  model_unmap_weights(weights);
}
