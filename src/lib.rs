//! bufsat bufferizes MLIR and chooses every function's buffer calling convention.
//!
//! ```
//! use bufsat::{Rewriter, Source};
//!
//! let source = Source::new("fill.mlir", r"
//!     func.func private @fill(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
//!       %r = linalg.fill ins(%x : f32) outs(%t : tensor<8xf32>) -> tensor<8xf32>
//!       return %r : tensor<8xf32>
//!     }");
//! let rewritten = Rewriter::new().rewrite(&source)?;
//! assert!(!rewritten.to_text().contains("tensor"));
//! # Ok::<(), bufsat::Diagnostic>(())
//! ```
//!
//! Parsing and rewriting recurse once per level of nesting in the input. For input that is nested
//! up to the limit, call them on a thread with a stack of [`STACK_SIZE`] bytes.
#![warn(missing_docs)]

// No group imports from a later one.
mod diagnostic;
mod planner;
mod source;
mod threads;

mod dialect;
mod ir;
mod syntax;

mod profile;

mod analysis;
mod descriptions;
mod interp;

mod cost;
mod edit;

mod bufferize;
mod memory;

mod convention;

mod passes;
mod pipeline;

mod peak_limit;

mod native;
mod pinned;
mod rewriter;

mod explain;
mod report;
mod soundness;

#[cfg(test)]
mod generate;
#[cfg(test)]
mod mutation_tests;

#[doc(hidden)]
pub mod cli;

pub use convention::pin::Pin;
pub use convention::selection::Extractor;
pub use convention::{Argument, Rule, RuleSet};
pub use cost::{CostModel, LiveBuffer, WorstPoint};
pub use descriptions::OpDescriptions;
pub use diagnostic::{Diagnostic, DiagnosticKind, Severity, Span};
pub use explain::{EGraph, Explanation, Note, Topic};
pub use interp::{Budget, Counts, Datum, Fault, FaultKind, Interpreter, Number, Run, Verdict};
pub use ir::MlirVersion;
pub use memory::pack::limits::MaxSize;
pub use native::{Weight, Weights};
pub use passes::{CopyOp, Pass};
pub use profile::Profile;
pub use report::{
    Abi, Alternative, Alternatives, CHeader, Compare, Comparison, Exploration, Explore, Figures, Format, Front,
    Obstacle, Pareto, Plan, Total, Trial, Usage,
};
pub use rewriter::{Rewriter, Rewritten};
pub use soundness::{Counterexample, RuleChecker, Soundness};
pub use source::Source;
pub use syntax::PrintStyle;
pub use threads::STACK_SIZE;
