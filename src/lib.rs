//! bufsat bufferizes MLIR and chooses every function's buffer calling convention.
#![allow(dead_code, unused_imports)]

mod diagnostic;

mod ir;

mod dialect;

mod syntax;

mod analysis;

mod bufferize;

mod memory;

mod convention;

mod pipeline;
