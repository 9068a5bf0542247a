//! How large the buffers of a function can be, in terms of its parameters.
//!
//! One pass gives each integer and each dynamic size a polynomial. What a loop or a branch makes of one is an unknown
//! within a range, and a bound is what is left when all unknowns are replaced by the ends of their ranges. As
//! everywhere in MLIR's shape arithmetic, sizes are taken not to overflow.

mod formulas;
mod pass;
mod polynomial;
mod scalars;
#[cfg(test)]
mod tests;

pub(crate) use formulas::{Formulas, Node, Side};
pub(crate) use pass::{Bounds, Unbounded};
pub(crate) use polynomial::{Atom, Polynomial};
