"""Exports a transformer block from JAX as block.mlir, and what JAX computes with it as expected.json."""

import json
from pathlib import Path

import jax
import numpy as np
from jaxlib.mlir.dialects import stablehlo
from jaxlib.mlir.passmanager import PassManager

TOKENS, WIDTH, HIDDEN = 6, 8, 16
HERE = Path(__file__).parent

random = np.random.default_rng(0)
QUERY, KEY, VALUE, UP, DOWN = (
    random.normal(0, 0.3, shape).astype(np.float32)
    for shape in [(WIDTH, WIDTH)] * 3 + [(WIDTH, HIDDEN), (HIDDEN, WIDTH)]
)


def block(x: jax.Array) -> jax.Array:
    y = jax.nn.standardize(x)
    x = x + jax.nn.softmax((y @ QUERY) @ (y @ KEY).T / WIDTH**0.5) @ (y @ VALUE)
    return x + jax.nn.gelu(jax.nn.standardize(x) @ UP) @ DOWN


def main() -> None:
    tokens = random.normal(0, 1, (TOKENS, WIDTH)).astype(np.float32)
    module = jax.jit(block).lower(tokens).compiler_ir()
    stablehlo.register_stablehlo_passes()
    passes = "func.func(chlo-legalize-to-stablehlo),stablehlo-legalize-to-linalg,cse"
    PassManager.parse(f"builtin.module({passes})", module.context).run(module.operation)
    # bufsat.opt(module) would take it as it is. The file lets call.py run without JAX.
    (HERE / "block.mlir").write_text(str(module).replace("@main(", "@block("))
    (HERE / "expected.json").write_text(
        json.dumps({"tokens": tokens.tolist(), "result": block(tokens).tolist()}) + "\n"
    )


if __name__ == "__main__":
    main()
