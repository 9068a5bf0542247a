//! A checking interpreter for tensor and buffer code. It shares no logic with the stages.

mod arguments;
mod array;
mod compile;
mod constants;
mod cost;
mod datum;
mod entry;
mod external;
mod fault;
mod heap;
mod interpreter;
mod loans;
mod machine;
mod number;
mod ops;
mod ownership;
mod race;
mod scalar;
mod storage;
mod symbols;
mod tally;
#[cfg(test)]
mod tests;
mod value;
mod verify;

pub(crate) use constants::element_bits;
pub use cost::{Budget, Counts};
pub use datum::{Datum, Number};
pub use entry::Run;
pub use fault::{Fault, FaultKind};
pub use interpreter::Interpreter;
#[cfg(test)]
pub(crate) use interpreter::run_with_externals;
pub(crate) use interpreter::{run, run_profiled, run_public};
pub use verify::Verdict;
pub(crate) use verify::{Promises, verify};
