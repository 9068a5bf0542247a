//! The parts of a result that a summary speaks of.

use egg::Id;

use crate::edit::Term;
use crate::ir::{Map, Op};

/// The whole of a result, which for a memref is its buffer, or its size along an axis.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Aspect {
    pub result: usize,
    pub axis: Option<usize>,
}

impl Aspect {
    pub(super) fn whole(self) -> Aspect {
        Aspect { axis: None, ..self }
    }
}

/// An aspect of a call, and its class in the caller.
#[derive(Clone, Copy)]
pub(super) struct Awaited {
    pub class: Id,
    pub call: Op,
    pub callee: Op,
    pub aspect: Aspect,
}

/// By function.
pub(super) type Summaries = Map<(Op, Aspect), Term>;

/// One half of a summary. Wholes come first, since a result with a known whole needs no sizes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Half {
    Wholes,
    Sizes,
}
