//! The tensors of one function, their uses, and what each use would do if it kept its buffer.

mod build;

use std::ops::Range;

use super::body::{BlockId, Body, Place};
use super::facts::Facts;
use super::numbered::Numbered;
use super::outcome::Reason;
use crate::dialect::tensors::{Behaviour, Relation};
use crate::dialect::views::Slice;
use crate::ir::{Few, List, Map, Op, OrderedSet, Type, Use, Value};

/// Index into `Graph::tensors`.
pub(super) type TensorId = u32;
/// Index into `Graph::operands`.
pub(super) type OperandId = u32;

/// How the buffer of an operand that stays in place reaches another tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    Is(Relation),
    /// Through a sequential loop, which may yield something else instead.
    Carried,
    /// The tensor may take the buffer over. Nothing else uses it again, so they need not count as aliases.
    HandedOver,
}

/// What is known of the buffer that a tensor starts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    /// New, or that of an operand.
    Ours,
    Parameter {
        writable: bool,
    },
    /// A constant, a memref's, or an unknown op's.
    Foreign {
        writable: bool,
    },
}

pub(super) struct Tensor {
    pub value: Value,
    pub ty: Type,
    /// That of its op or, for an argument, the first of its block.
    pub place: Place,
    pub block: BlockId,
    pub is_argument: bool,
    pub is_undefined: bool,
    /// An op that is not bufferized makes it, so it stays a tensor.
    pub is_opaque: bool,
    pub storage: Storage,
    pub sources: Few<(OperandId, Link)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    Open,
    InPlace,
    /// `Graph::reasons` says why.
    Copy,
}

/// These are most of the graph's memory, so what few of them have is kept narrow, or elsewhere.
pub(super) struct Operand {
    pub at: Use,
    pub place: Place,
    pub tensor: TensorId,
    pub reads: bool,
    pub writes: bool,
    pub in_place_only: bool,
    /// The places at which nothing else may write the buffer, whatever it holds.
    pub holds: Option<(Place, Place)>,
    pub targets: Few<(TensorId, Link)>,
    /// The part that the op extracts from it or inserts into it, as an index into `Graph::slices`.
    pub slice: Option<u32>,
    pub choice: Choice,
}

/// An op that names tensors.
pub(super) struct Node {
    pub behaviour: Behaviour,
    pub operands: Range<OperandId>,
    pub results: Range<TensorId>,
}

/// A tensor argument of a sequential loop's region.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub argument: TensorId,
    pub init: Option<OperandId>,
    /// The operand of the terminator that sets it anew.
    pub feed: OperandId,
    /// The loop's result that the feed may become.
    pub result: Option<TensorId>,
    /// For a slot with a result, the slot whose init stands in the same position.
    pub partner: Option<usize>,
}

pub(super) struct Graph {
    pub body: Body,
    pub tensors: Numbered<Tensor>,
    pub operands: Numbered<Operand>,
    /// By place.
    pub nodes: Numbered<Node>,
    pub ids: Map<Value, TensorId>,
    pub slices: OrderedSet<Slice>,
    /// By the place of a sequential loop.
    pub slots: Map<Place, Vec<Slot>>,
    /// Pairs of a call's result and an earlier one, which may be the same buffer.
    pub siblings: Map<TensorId, List<TensorId>>,
    /// The results of recursive calls of which nothing is known yet.
    pub unsettled: Vec<TensorId>,
    pub facts: Numbered<Facts>,
    /// Why each operand that takes a copy does.
    pub reasons: Map<OperandId, Reason>,
}

impl Graph {
    pub fn choose_copy(&mut self, id: OperandId, reason: Reason) {
        self.operands[id].choice = Choice::Copy;
        self.reasons.insert(id, reason);
    }

    pub fn op(&self, place: Place) -> Op {
        self.body.sites[place].op
    }
}
