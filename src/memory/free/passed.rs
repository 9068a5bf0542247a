//! What passes from one block to the next.

use super::edges::Edge;
use crate::analysis::buffers::BaseId;
use crate::ir::{List, Value};

/// One buffer operand of an edge.
pub(super) struct Passed {
    /// Its place among the operands of the edge.
    pub position: usize,
    pub value: Value,
    pub targets: List<BaseId>,
    /// The holder that it is a view of, and that it takes over from.
    pub takes: Option<BaseId>,
    /// The holders that end here, and that only their addresses can tell from it.
    pub may_take: List<BaseId>,
}

pub(super) struct Handover {
    pub edge: Edge,
    pub passed: Vec<Passed>,
}
