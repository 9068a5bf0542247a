//! What the analysis of one function knows about its callers and callees.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::origin::Origin;
use crate::analysis::reliance::Reliance;
use crate::analysis::timeline::{Interval, Time};
use crate::dialect::effects::Access;
use crate::ir::{List, Op, Table, Value};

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

impl Summary {
    /// Widens it to what a call of `other`, which has the same type, may do too. Returns whether that changed it.
    pub fn include(&mut self, other: &Summary) -> bool {
        let before: Summary = self.clone();
        self.params.iter_mut().zip(&other.params).for_each(|(access, &more)| *access = access.or(more));
        self.pinned.iter_mut().zip(&other.pinned).for_each(|(pinned, more)| *pinned |= more);
        self.results.iter_mut().zip(&other.results).for_each(|(origin, more)| _ = origin.include(more));
        self.touches_shared |= other.touches_shared;
        *self != before
    }

    /// What an indirect call of one of `callees` does. Its first operand is the function.
    pub fn of_any<'s>(mut callees: impl Iterator<Item = &'s Summary>) -> Option<Summary> {
        let mut any: Summary = Summary { sharing: Sharing::default(), ..callees.next()?.clone() };
        for callee in callees {
            any.include(callee);
            any.always_freed.retain(|param| callee.always_freed.contains(param));
        }
        any.params.insert(0, Access::NONE);
        any.pinned.insert(0, false);
        let aliased = any.results.iter_mut().flat_map(|origin| origin.params.iter_mut().chain(&mut origin.same_as));
        aliased.chain(&mut any.always_freed).for_each(|param| *param += 1);
        Some(any)
    }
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
