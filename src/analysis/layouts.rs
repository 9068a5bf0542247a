//! The layouts that parameters and results are known to have at run time.

use super::call_graph::CallGraph;
use super::summary::Summaries;
use crate::ir::{Map, Module, Op, Type};

/// Per parameter and result, its declared type with a strictly more specific layout, if one is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ProvenLayouts {
    pub params: Vec<Option<Type>>,
    pub results: Vec<Option<Type>>,
}

/// Has an entry for each internal function.
pub(crate) fn proven_layouts(
    _module: &mut Module,
    _graph: &CallGraph,
    _summaries: &Summaries,
) -> Map<Op, ProvenLayouts> {
    todo!()
}
