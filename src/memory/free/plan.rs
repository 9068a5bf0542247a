//! Where, in one function, ownership passes on and where each holder frees.

use super::edges::Edge;
use super::ownership::Holds;
use crate::analysis::buffers::BaseId;
use crate::ir::{List, Op, OrderedSet, Value};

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

#[derive(Clone, Copy)]
pub(super) enum Place {
    Before(Op),
    On(Edge),
}

#[derive(Default)]
pub(super) struct Plan {
    pub holds: Vec<Holds>,
    pub handovers: Vec<Handover>,
    pub frees: Vec<(Place, BaseId)>,
    /// Holders for which there is no safe place to free.
    pub abandoned: OrderedSet<BaseId>,
}
