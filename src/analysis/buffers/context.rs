//! What the analysis of one function knows about its callers and callees.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use crate::analysis::reliance::Reliance;
use crate::analysis::timeline::{Interval, Time};
use crate::dialect::effects::Access;
use crate::ir::{Few, List, Op, Table, Value};

/// What a memref may be. More than one field may be set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// It may lie in a buffer that the call allocated, and that someone must free.
    pub fresh: bool,
    /// It may lie in a buffer that nobody here may free: a global, or one that escaped.
    pub foreign: bool,
    /// That foreign buffer may be something other than a constant.
    pub mutable: bool,
    /// The parameters whose buffers it may lie in, in ascending order.
    pub params: Few<usize>,
    /// The other results with which it may share a fresh buffer.
    pub siblings: Few<usize>,
    /// The parameter that it always is, but for casts.
    pub same_as: Option<usize>,
}

impl Origin {
    /// Whether it is always a new buffer that nothing else refers to.
    pub fn is_unique(&self) -> bool {
        self.is_new() && self.siblings.is_empty()
    }

    /// Whether it always lies in a new buffer.
    pub fn is_new(&self) -> bool {
        self.fresh && !self.foreign && self.params.is_empty()
    }

    fn is_nothing(&self) -> bool {
        !self.fresh && !self.foreign && self.params.is_empty()
    }

    /// Widens it to what `other` may be too. Returns whether that changed it.
    pub fn include(&mut self, other: &Origin) -> bool {
        let before = (self.fresh, self.foreign, self.mutable, self.params.len(), self.siblings.len(), self.same_as);
        if self.is_nothing() {
            self.same_as = other.same_as;
        } else if !other.is_nothing() && self.same_as != other.same_as {
            self.same_as = None;
        }
        self.fresh |= other.fresh;
        self.foreign |= other.foreign;
        self.mutable |= other.mutable;
        for (list, more) in [(&mut self.params, &other.params), (&mut self.siblings, &other.siblings)] {
            for &index in more {
                if let Err(at) = list.binary_search(&index) {
                    list.insert(at, index);
                }
            }
        }
        before != (self.fresh, self.foreign, self.mutable, self.params.len(), self.siblings.len(), self.same_as)
    }
}

/// Which parameters of a function may be given one and the same buffer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sharing {
    /// Per parameter, the time in which the function touches it; None if that is not known.
    pub lifetimes: Vec<Option<Interval>>,
    /// Pairs of an output and an input whose lifetimes meet, but harmlessly. They are sorted by output.
    pub overlaid: List<(u32, u32)>,
}

impl Sharing {
    /// Whether the function is done with each element of `input` before it touches that of `output`.
    pub fn allows(&self, input: usize, output: usize) -> bool {
        self.inputs_for(output)(input)
    }

    /// The same, for asking about many inputs.
    pub fn inputs_for(&self, output: usize) -> impl Fn(usize) -> bool {
        let lifetime = |index: usize| self.lifetimes.get(index).copied().flatten();
        let start: Time = lifetime(output).map_or(0, |output| output.start);
        let from = |output: usize| self.overlaid.partition_point(|&(one, _)| (one as usize) < output);
        let overlaid: &[(u32, u32)] = &self.overlaid[from(output)..from(output + 1)];
        move |input| {
            lifetime(input).is_some_and(|input| input.end < start)
                || overlaid.iter().any(|&(_, one)| one as usize == input)
        }
    }
}

/// Inline for most functions, since each call looks here and every pointer is a miss of the cache.
type PerParam<T> = SmallVec<[T; 12]>;

/// What a call does to its operands, and where its results come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    pub params: PerParam<Access>,
    /// Per parameter: an op that bufsat cannot see through has had its buffer.
    pub pinned: PerParam<bool>,
    /// The parameters that every call frees.
    pub always_freed: List<usize>,
    pub results: SmallVec<[Origin; 1]>,
    /// It may touch mutable globals or escaped buffers.
    pub touches_shared: bool,
    pub sharing: Sharing,
}

/// What every caller promises about a parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Grant {
    /// No other parameter and no global is an alias of it, unless neither is written.
    pub exclusive: bool,
    /// The function may overwrite it, and nobody reads it afterwards.
    pub disposable: bool,
    /// It holds nothing on entry.
    pub undefined: bool,
    /// An input that callers would like to pass the same buffer for.
    pub tied: Option<Value>,
    /// A parameter whose sizes it has.
    pub sized_like: Option<Value>,
}

/// One serves a whole module, since its tables are as large as that.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    pub reliance: Reliance,
    pub summaries: Table<Op, Summary>,
    pub grants: Table<Value, Grant>,
    /// The parameters whose layouts may be widened again, if that saves a caller a copy.
    pub widenable: EntitySet<Value>,
}

impl Context {
    pub fn grant(&self, param: Value) -> Grant {
        self.grants.get(&param).copied().unwrap_or_default()
    }
}
