// bufsat opt
#include <assert.h>

#include "model.h"

int main(void) {
  float pair[] = {1, 2};
  double three[MODEL_A_B_ARG0_ELEMENTS_2] = {0};
  model_A_B(three);
  assert(model_int(3) == 3 && model_error(pair) == 2 && model_a_b_2() == -1 && model_a_b(three));
  assert(model_gr_e_0A() == 7 && model_main() == 2.5);
}
