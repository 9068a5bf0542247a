//! What a call does to its operands, and where its results come from.

use crate::analysis::call_graph::CallGraph;
use crate::dialect::effects::Access;
use crate::ir::{List, Map, Module, Op};

/// What a memref result may be. More than one field may be set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// It may lie in a buffer that the call allocated, and that someone must free.
    pub fresh: bool,
    /// It may lie in a buffer that nobody here may free: a global, or one that escaped.
    pub foreign: bool,
    /// The parameters whose buffers it may lie in.
    pub params: List<usize>,
    /// The other results with which it may share a fresh buffer.
    pub siblings: List<usize>,
    /// The parameter that it always is, but for casts.
    pub same_as: Option<usize>,
}

impl Origin {
    /// Whether it is always a new buffer that nothing else refers to.
    pub fn is_unique(&self) -> bool {
        self.fresh && !self.foreign && self.params.is_empty() && self.siblings.is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    pub params: Vec<Access>,
    pub results: Vec<Origin>,
}

pub(crate) struct Summaries(Map<Op, Summary>);

impl Summaries {
    pub fn new(_module: &Module, _graph: &CallGraph) -> Summaries {
        todo!()
    }

    pub fn of(&self, function: Op) -> &Summary {
        &self.0[&function]
    }
}
