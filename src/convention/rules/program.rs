//! A rule in the form that the matcher runs: steps that fill numbered registers, with backtracking.

use std::ops::Range;
use std::sync::Arc;

use super::convention::Convention;
use super::vocabulary::{Function, Head};
use crate::ir::List;

pub(crate) type Register = usize;

#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub steps: Vec<Step>,
    pub registers: usize,
    /// Holds the class that the first clause matched.
    pub root: Register,
    /// The first clause, for explanations.
    pub left: Template,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// For each node with this head: its class goes to `class`, its children to `children`.
    Find {
        among: Among,
        head: Head,
        class: Register,
        children: Range<Register>,
    },
    /// The class of a node whose children are known, if there is one.
    Lookup {
        head: Head,
        children: List<Register>,
        class: Register,
    },
    Literal(Head, Register),
    Same(Register, Register),
    /// For each thing that the function gives. A test gives one if it holds.
    Compute {
        function: Function,
        arguments: List<Register>,
        result: Register,
    },
    /// The function gives nothing.
    Fails {
        function: Function,
        arguments: List<Register>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Among {
    All,
    /// The nodes of the class that is already in `class`.
    Class,
    ParentsOf(Register),
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Equate(Template),
    Assert(Template),
    /// The declarations of one name, of which the first that fits is offered.
    Offer(Vec<Arc<Convention>>, Vec<Template>),
}

#[derive(Clone, Debug)]
pub(crate) enum Template {
    Register(Register),
    Node(Head, Vec<Template>),
}

impl Program {
    /// Whether a pattern has a node with this head.
    pub fn looks_for(&self, wanted: Head) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(*step, Step::Find { head, .. } | Step::Lookup { head, .. } if head == wanted))
    }
}
