//! What callers know of a function on tensors.

use smallvec::SmallVec;

use crate::dialect::function::Side;
use crate::ir::{AttrKind, Few, Module, Op};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Param {
    pub reads: bool,
    pub writes: bool,
    /// Something may refer to its buffer after the call.
    pub is_kept: bool,
    /// Something may even be using it then.
    pub is_captured: bool,
    /// The program asks for a value to end up in its buffer.
    pub is_destination: bool,
    /// The results that may lie in its buffer, in order. Each has a flag that is false if the result
    /// can get the buffer only by taking it over.
    pub results: SmallVec<[(usize, bool); 1]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Identity {
    /// No return has been seen to be reached yet.
    #[default]
    Unsettled,
    /// Always the very buffer of that parameter.
    Parameter(usize),
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Returned {
    pub identity: Identity,
    /// It may be neither new nor a parameter's.
    pub is_foreign: bool,
    pub is_read_only: bool,
    /// The earlier results that it may overlap.
    pub siblings: Few<usize>,
}

/// It only grows while a recursive cycle is iterated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Summary {
    pub params: Vec<Param>,
    pub results: Vec<Returned>,
    /// A result may show the elements of a parameter in another order.
    pub reorders: bool,
}

impl Param {
    pub(super) fn add_result(&mut self, result: usize, is_alias: bool) {
        match self.results.binary_search_by_key(&result, |known| known.0) {
            Ok(at) => self.results[at].1 |= is_alias,
            Err(at) => self.results.insert(at, (result, is_alias)),
        }
    }
}

/// Whether the parameter is read and written, by its `bufferization.access`.
pub(super) fn stated_access(module: &Module, function: Op, index: usize) -> Option<(bool, bool)> {
    match module.attr_kind(module.signature_attr(function, Side::Params, index, "bufferization.access")?) {
        AttrKind::String(access) => Some((module.str(*access).contains("read"), module.str(*access).contains("write"))),
        _ => None,
    }
}
