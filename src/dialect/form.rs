//! What an op does to the tensors it names, and how it is turned into an op on buffers.

use super::lowering::Lowering;
use crate::ir::{List, Module, Op, Type, Use};

/// How a result's buffer relates to that of an operand that stays in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Same,
    /// All of it in another shape, or a copy if its layout does not allow that.
    Reshaped,
    /// The part that `Module::slice` gives.
    Slice,
    /// Perhaps some of it.
    Maybe,
}

/// What an op does to one tensor operand, if that keeps its buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effect {
    /// The contents matter. An op that writes only some elements needs the others, so it reads.
    pub reads: bool,
    pub writes: bool,
    /// A copy would defeat the op's purpose.
    pub in_place_only: bool,
    /// The buffer lives on in the op's memref result.
    pub lends: bool,
    /// The results that lie in the buffer, by position.
    pub results: List<(usize, Relation)>,
}

impl Effect {
    pub fn read() -> Effect {
        Effect { reads: true, ..Effect::default() }
    }

    pub fn view(relation: Relation) -> Effect {
        Effect { results: List::from_elem((0, relation), 1), ..Effect::default() }
    }

    /// The operand `at` as a destination, whose buffer becomes that of `result`.
    pub fn destination(module: &Module, at: Use, result: usize) -> Effect {
        let results = List::from_elem((result, Relation::Same), 1);
        Effect { reads: !module.overwrites(at), writes: true, results, ..Effect::default() }
    }
}

/// What a result that lies in no operand holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contents {
    /// A new buffer that the op fills.
    Computed,
    /// A new buffer that holds nothing yet.
    Undefined,
    Constant,
    /// The memref that is operand 0.
    Borrowed {
        writable: bool,
        /// No other tensor stands for that memref.
        unique: bool,
    },
}

/// The tensor behaviour and the bufferized form of an op that is not control flow.
pub(crate) struct Form {
    /// Otherwise the op keeps its tensors.
    pub applies: fn(&Module, Op) -> bool,
    pub effect: fn(&Module, Use) -> Effect,
    /// The answer of `Module::overwrites`, on tensors and on memrefs alike.
    pub overwrites: fn(&Module, Use) -> bool,
    pub contents: fn(&Module, Op) -> Contents,
    /// The buffer type of a result that lies in a buffer of the given type. None asks for a
    /// source with the identity layout.
    pub result_type: fn(&mut Module, Op, usize, Type) -> Option<Type>,
    /// It writes operand 0 to the part of operand 1 that `Module::slice` gives.
    pub inserts_slice: bool,
    /// Finishes an op whose operands and results have memref types already.
    pub lower: fn(&mut Lowering, Op),
}

impl Form {
    /// Reads its operands, and works on memrefs as it stands.
    pub const READER: Form = Form {
        applies: |_, _| true,
        effect: |_, _| Effect::read(),
        overwrites: |_, _| false,
        contents: |_, _| Contents::Computed,
        result_type: |_, _, _, source| Some(source),
        inserts_slice: false,
        lower: |_, _| {},
    };
}
