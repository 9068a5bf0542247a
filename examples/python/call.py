"""Rewrites the exported block, compiles it with main.c under AddressSanitizer, and compares its result with JAX's."""

import json
import math
import os
import subprocess
import tempfile
from pathlib import Path

import bufsat

HERE = Path(__file__).resolve().parent


def build(folder: Path) -> Path:
    buffers = bufsat.opt(HERE / "block.mlir", workspace=True, modify_public_functions=True, c_header=folder / "model.h")
    lowered, compiled, program = folder / "model.mlir", folder / "model.o", folder / "block"
    lowered.write_text(buffers)
    subprocess.run([HERE / "../native/lower", lowered, compiled], env={**os.environ, "SANITIZE": "1"}, check=True)
    subprocess.run(
        ["cc", "-fsanitize=address", "-I", folder, HERE / "main.c", compiled, "-lm", "-o", program], check=True
    )
    return program


def main() -> None:
    stored = json.loads((HERE / "expected.json").read_text())
    tokens, expected = ([number for row in stored[name] for number in row] for name in ("tokens", "result"))
    with tempfile.TemporaryDirectory() as folder:
        printed = subprocess.check_output([build(Path(folder))], input=" ".join(map(str, tokens)), text=True)
    result = [float(word) for word in printed.split()]
    if len(result) != len(expected) or not all(math.isclose(a, b, abs_tol=1e-4) for a, b in zip(result, expected)):
        raise SystemExit(f"the native result is {result}, and JAX's is {expected}")
    print(f"all {len(result)} numbers agree with JAX")


if __name__ == "__main__":
    main()
