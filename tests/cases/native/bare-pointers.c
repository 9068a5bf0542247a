// bufsat opt --bare-pointers
#include <assert.h>
#include <stdlib.h>

#include "model.h"

int main(void) {
  int32_t m[MODEL_SWITCH_ARG0_ELEMENTS];
  for (int i = 0; i < 16; i++) m[i] = i;
  for (int keep = 0; keep < 2; keep++) {
    model_buffer_1d_int32 row = model_switch(m, 1, keep);
    assert(row.data[7] == (keep ? 225 : 4));
    free(row.allocation);
  }
}
