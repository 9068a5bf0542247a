//! The tensors of one function, their uses, and what each use would do if it kept its buffer.

mod adopt;
mod build;

use std::ops::Range;

use super::body::{BlockId, Body, NEVER, Place};
use super::numbered::Numbered;
use super::outcome::Reason;
use crate::dialect::form::Relation;
use crate::dialect::tensors::Behaviour;
use crate::dialect::views::{Extent, Slice};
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
    /// A constant, a memref's, an unknown op's, or a slice that may repeat an element.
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
    /// It may show the elements of its source in another order.
    pub is_reordered: bool,
    /// The program asks for a value to end up in its buffer.
    pub is_destination: bool,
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
    /// If it keeps its buffer, that may be in use at any later time.
    pub captures: bool,
    /// Its op steps through memory with no regard for strides.
    pub needs_dense: bool,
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
    /// By parameter, where the last value is materialized in it. Later writes must leave that alone.
    pub delivered: Map<TensorId, Place>,
    /// Why each operand that takes a copy does.
    pub reasons: Map<OperandId, Reason>,
}

impl Graph {
    pub fn choose_copy(&mut self, id: OperandId, reason: Reason) {
        self.operands[id].choice = Choice::Copy;
        self.reasons.insert(id, reason);
    }

    /// Whether the operand has a slice that visits neighbouring elements in their order.
    pub fn keeps_order(&self, id: OperandId) -> bool {
        let slice = self.operands[id].slice.map(|slice| &self.slices[slice as usize]);
        slice.is_some_and(|slice| slice.steps().all(|step| step == Extent::Static(1)))
    }

    /// Whether the operand is read in a region that may still run after the op around it has ended.
    pub fn is_read_late(&self, operand: &Operand) -> bool {
        let captor = self.body.block_at(operand.place).captor;
        operand.reads && captor != 0 && captor >= self.tensors[operand.tensor].place
    }

    /// The places at which a use that has no known end may still need the operand's buffer.
    pub fn ever_after(&self, operand: &Operand) -> (Place, Place) {
        (self.body.earliest_repeat(operand.place, self.facts[operand.tensor].earliest), NEVER)
    }

    pub fn op(&self, place: Place) -> Op {
        self.body.sites[place].op
    }
}

#[derive(Clone)]
pub(super) struct Facts {
    /// Something needs its contents.
    pub is_read: bool,
    /// The tensors whose contents it shows. There are none if it is undefined.
    pub definitions: List<TensorId>,
    /// The outermost parallel op around its definitions, or around its allocation if it has none.
    pub parallel: Place,
    /// The nearest slice that it lies in, or else its `base`. It may be a private copy instead.
    pub anchor: TensorId,
    /// The tensor that it is a slice, a view or an update of.
    pub base: TensorId,
    pub roots: Roots,
    /// No buffer that it may lie in was made before this place.
    pub earliest: Place,
}

/// A Bloom filter of the buffers that a tensor may lie in.
pub(super) type Roots = u128;
