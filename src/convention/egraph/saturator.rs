//! The state of saturation over a whole module.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::super::rules::Rule;
use super::aspect::Summaries;
use super::inspect::Inspection;
use super::lower::Sought;
use super::sites::Sites;
use crate::diagnostic::Diagnostic;
use crate::ir::{Op, Set};

/// What ended saturation before it was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Iterations,
    Nodes,
    Matches,
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Limit::Iterations => "iterations",
            Limit::Nodes => "e-nodes",
            Limit::Matches => "matches",
        })
    }
}

/// The work that saturation did, summed over the functions.
#[derive(Clone, Debug, Default)]
pub(crate) struct Statistics {
    pub nodes: usize,
    pub iterations: usize,
    /// Per rule that changed an e-graph, how often it did.
    pub firings: BTreeMap<Arc<str>, usize>,
    /// Per rule that offered a choice which the facts do not support, the first reason.
    pub rejections: BTreeMap<Arc<str>, String>,
    /// The first two numbers that the rules proved equal.
    pub contradiction: Option<(i64, i64)>,
    /// The first limit that was reached. None if every e-graph saturated.
    pub limit: Option<Limit>,
}

/// It serves one module, whose functions must not change between calls of `component`.
pub(crate) struct Saturator<'a> {
    pub(super) value_rules: Vec<&'a Rule>,
    pub(super) choice_rules: Vec<&'a Rule>,
    pub(super) sought: Sought,
    pub(super) sites: Sites,
    pub(super) summaries: Summaries,
    /// The functions whose saturation reached a limit.
    pub(super) limited: Set<Op>,
    pub statistics: Statistics,
    /// The first limit that was reached, and the first rejection of each rule.
    pub warnings: Vec<Diagnostic>,
    pub inspection: Option<Inspection>,
}
