//! The vocabulary between the e-graph, which offers conventions, and the code that prices and emits them.

use std::sync::Arc;

use crate::ir::{List, Op, Type, Value};

/// One decision in a function's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Slot {
    /// The layout of a memref parameter.
    ParamLayout(usize),
    /// The layout of a memref result.
    ResultLayout(usize),
    /// Whether a memref parameter is passed.
    Param(usize),
    /// How a memref result reaches the caller.
    Result(usize),
    /// Who supplies the function's temporaries.
    Temporaries,
}

/// A value that a caller can compute from its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    /// The operand for this parameter; for a memref, its buffer at whatever type is needed.
    Param(usize),
    /// An earlier memref result of the same call.
    Result(usize),
    /// An integer of whatever type is needed.
    Int(i64),
    /// The size of a memref along an axis.
    Dim(Box<Term>, usize),
    /// The product of two sizes.
    Product(Box<Term>, Box<Term>),
    /// A copy of the one-result op `template`, on these operands at these types.
    Op { template: Op, operands: Vec<(Term, Type)> },
}

/// A parameter that a term names, with the axis if only that is measured.
pub(super) type Named = (usize, Option<usize>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    /// What every slot starts with: the declared layout, a parameter that is passed, a result that
    /// the caller owns, temporaries that the function allocates.
    Plain,
    /// The type of a layout slot.
    Layout(Type),
    /// A result that the caller does not free.
    Borrowed,
    /// A result that comes with an `i1`, which says whether the caller frees it.
    Flagged,
    /// The result is dropped, and the caller uses its operand for this parameter.
    AsArgument(usize),
    /// The result is dropped, and the caller rebuilds it.
    Recomputed(Term),
    /// The result or parameter is dropped, since nobody looks at it.
    Unused,
    /// The caller supplies the result's buffer.
    OutParam {
        /// One per axis of the result.
        sizes: Vec<Term>,
        /// Some size is only an upper bound, so the callee returns the part that it used.
        is_bound: bool,
        /// The parameter's type, if its layout is not the identity.
        layout: Option<Type>,
    },
    /// The result is left in the buffer of this parameter.
    InPlace(usize),
    /// The caller supplies the temporaries one by one.
    Scratch,
    /// The caller supplies one buffer of bytes that holds the temporaries.
    Workspace,
}

impl Choice {
    /// Whether a result with this choice stays a result.
    pub fn is_returned(&self) -> bool {
        matches!(self, Choice::Plain | Choice::Borrowed | Choice::Flagged | Choice::OutParam { is_bound: true, .. })
    }
}

/// A choice, and the rule that offered it (None for `Plain`).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Offer {
    pub choice: Choice,
    pub rule: Option<Arc<str>>,
}

/// A buffer that a function took over from its body to its parameters.
#[derive(Clone, Debug)]
pub(crate) struct Temporary {
    pub buffer: Value,
    /// An erased op that allocates one like it, of which each caller gets a copy.
    pub alloc: Op,
    /// One per axis.
    pub sizes: Vec<Term>,
}

/// Who would have to free a result if the function were left as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Ownership {
    #[default]
    Owned,
    Lent,
    SometimesOwned,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ParamFacts {
    /// The body makes no use of it.
    pub is_ignored: bool,
    /// A more specific type that every operand is known to have at run time.
    pub proven: Option<Type>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ResultFacts {
    /// No caller uses it.
    pub is_unread: bool,
    pub ownership: Ownership,
    /// A more specific type that it is known to have at run time.
    pub proven: Option<Type>,
    /// The type of the slices that callers copy it into, if that is not of the identity layout.
    pub destination: Option<Type>,
    /// The parameters that the function is done reading by the time it starts to write the result.
    pub donors: Vec<usize>,
}

/// What the analyses know about one function, for rules to ask through predicates.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Facts {
    /// Its signature may change. Otherwise it has no slots, and only lends facts to its callers.
    pub is_changeable: bool,
    pub params: Vec<ParamFacts>,
    pub results: Vec<ResultFacts>,
    /// It, or a function below it, allocates buffers that die before it returns.
    pub has_temporaries: bool,
    /// `--workspace` was given.
    pub packs: bool,
}

impl Term {
    /// Adds the parameters that it names.
    pub(super) fn name_params(&self, named: &mut List<Named>) {
        match self {
            Term::Param(index) => named.push((*index, None)),
            Term::Result(_) | Term::Int(_) => {}
            Term::Dim(buffer, axis) => match **buffer {
                Term::Param(index) => named.push((index, Some(*axis))),
                _ => buffer.name_params(named),
            },
            Term::Product(a, b) => [a, b].iter().for_each(|factor| factor.name_params(named)),
            Term::Op { operands, .. } => operands.iter().for_each(|(operand, _)| operand.name_params(named)),
        }
    }

    pub(super) fn names_result(&self, index: usize) -> bool {
        match self {
            Term::Result(named) => *named == index,
            Term::Param(_) | Term::Int(_) => false,
            Term::Dim(buffer, _) => buffer.names_result(index),
            Term::Product(a, b) => a.names_result(index) || b.names_result(index),
            Term::Op { operands, .. } => operands.iter().any(|(operand, _)| operand.names_result(index)),
        }
    }
}
