//! What a profile says of one op of the source.

use super::collections::Map;
use super::type_kinds::Shape;

/// What one run saw of one op.
#[derive(Clone, Debug, Default)]
pub(crate) struct Observation {
    /// The name of the op.
    pub name: String,
    pub runs: u64,
    /// Per region of a loop or conditional, how often it was entered.
    pub entries: Vec<u64>,
    /// For each result and then each operand, or each parameter and then each result of a function, whose shape is
    /// dynamic: that shape, and the mean number of elements.
    pub sizes: Vec<(Shape, f64)>,
}

/// By the first byte of the op.
pub(crate) type Observations = Map<u32, Observation>;
