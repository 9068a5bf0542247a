//! The exported models that the repository holds.

/// From the crate's folder, where cargo runs a benchmark.
pub const BUNDLED: [(&str, &str); 6] = [
    ("flash-attention", "tests/programs/jax-flash-attention.mlir"),
    ("heat-stencil", "examples/jax-heat-stencil.mlir"),
    ("nbody-leapfrog", "tests/programs/jax-nbody-leapfrog.mlir"),
    ("transformer-encoder", "tests/programs/jax-transformer-encoder.mlir"),
    ("mobile-gru", "tests/programs/torch-mobile-gru.mlir"),
    ("resnet", "tests/programs/torch-resnet.mlir"),
];
