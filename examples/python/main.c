// Reads the tokens from stdin, and prints what the block makes of them.
#include <stdio.h>

#include "model.h"

static float tokens[MODEL_BLOCK_ARG0_ELEMENTS], result[MODEL_BLOCK_OUT0_ELEMENTS];
static _Alignas(MODEL_BLOCK_WORKSPACE_ALIGNMENT) char workspace[MODEL_BLOCK_WORKSPACE_BYTES];

int main(void) {
  for (int i = 0; i < MODEL_BLOCK_ARG0_ELEMENTS; i++)
    if (scanf("%f", &tokens[i]) != 1) return 1;
  model_block(tokens, result, workspace);
  for (int i = 0; i < MODEL_BLOCK_OUT0_ELEMENTS; i++) printf("%.9g\n", result[i]);
}
