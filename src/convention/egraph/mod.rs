//! Turns functions into the conventions that the rules offer for them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::choice::{Facts, Offer, Slot};
use super::rules::RuleSet;
use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::Diagnostic;
use crate::ir::{Module, Op};

/// The slots of one function that have a choice, in order. Each one's first offer is `Plain`.
pub(crate) type Slots = Vec<(Slot, Vec<Offer>)>;

/// The work that saturation did.
#[derive(Clone, Debug, Default)]
pub(crate) struct Statistics {
    pub nodes: usize,
    pub iterations: usize,
    pub firings: BTreeMap<Arc<str>, usize>,
}

pub(crate) struct Saturator<'a> {
    rules: &'a RuleSet,
    pub statistics: Statistics,
    /// Limits that were hit, and offers that were rejected.
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Saturator<'a> {
    pub fn new(rules: &'a RuleSet) -> Saturator<'a> {
        Saturator { rules, statistics: Statistics::default(), warnings: Vec::new() }
    }

    /// The layout slots of a function.
    pub fn layouts(&mut self, _module: &Module, _function: Op, _facts: &Facts) -> Slots {
        Vec::new()
    }

    /// The other slots of each function of one of `graph.components()`, which must come callees
    /// first. `facts` has an entry per function.
    pub fn component(
        &mut self,
        _module: &Module,
        _graph: &CallGraph,
        functions: &[Op],
        _facts: &[Facts],
    ) -> Vec<Slots> {
        vec![Vec::new(); functions.len()]
    }
}
