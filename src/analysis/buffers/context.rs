//! What the analysis of one function knows about its callers and callees.

use smallvec::SmallVec;

use super::origin::Origin;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::reliance::Reliance;
use crate::analysis::timeline::Interval;
use crate::dialect::effects::Access;
use crate::dialect::function::Side;
use crate::dialect::notes;
use crate::ir::{List, Map, Module, Op, OrderedMap, Value};

/// Which parameters of a function may be given one and the same buffer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sharing {
    /// Per parameter, the time in which the function touches it; None if that is not known.
    pub lifetimes: Vec<Option<Interval>>,
    /// Pairs of an output and an input whose lifetimes meet, but harmlessly. They are sorted by output.
    pub overlaid: List<(u32, u32)>,
    /// For some outputs, an input of the same type whose lifetime has ended by then. No input is named twice.
    pub partners: Map<usize, usize>,
}

impl Sharing {
    /// Whether the function is done with each element of `input` before it touches that of `output`.
    pub fn allows(&self, input: usize, output: usize) -> bool {
        let lifetime = |index: usize| self.lifetimes.get(index).copied().flatten();
        lifetime(input).zip(lifetime(output)).is_some_and(|(input, output)| input.end < output.start)
            || self.overlaid_by(output).any(|other| other == input)
    }

    /// A few of the inputs that it allows for `output`, chosen so that outputs rarely compete for one.
    pub fn suggestions(&self, output: usize) -> impl Iterator<Item = usize> {
        self.overlaid_by(output).chain(self.partners.get(&output).copied())
    }

    fn overlaid_by(&self, output: usize) -> impl Iterator<Item = usize> {
        let first: usize = self.overlaid.partition_point(|&(one, _)| (one as usize) < output);
        let pairs = self.overlaid[first..].iter().take_while(move |&&(one, _)| one as usize == output);
        pairs.map(|&(_, input)| input as usize)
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

/// What every caller promises about a parameter. The [`notes`] of the same names say what each promise means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Grant {
    pub was_tensor: bool,
    pub exclusive: bool,
    pub disposable: bool,
    pub undefined: bool,
    pub tied: Option<Value>,
    pub sized_like: Option<Value>,
}

impl Grant {
    pub fn noted(module: &Module, function: Op, index: usize) -> Grant {
        let has = |note: &str| module.param_has(function, index, note);
        let named = |note: &str| {
            let number: i64 = module.as_int(module.signature_attr(function, Side::Params, index, note)?)?;
            module.params(function).get(usize::try_from(number).ok()?).copied()
        };
        Grant {
            was_tensor: has(notes::TENSOR),
            exclusive: has(notes::EXCLUSIVE),
            disposable: has(notes::DISPOSABLE),
            undefined: has(notes::UNDEFINED),
            tied: named(notes::TIED),
            sized_like: named(notes::SIZED_LIKE),
        }
    }
}

/// What a stage has worked out about a whole module.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    pub reliance: Reliance,
    pub summaries: OrderedMap<Op, Summary>,
    pub grants: Map<Value, Grant>,
    /// The parameters that are pinned only because their function may count on their alignment, with that.
    pub alignments: Map<(Op, usize), u64>,
}

impl Context {
    /// It has no summaries yet.
    pub fn new(module: &Module, graph: &CallGraph) -> Context {
        let mut context = Context { reliance: Reliance::new(module, graph), ..Context::default() };
        graph.functions().iter().for_each(|&function| context.read_grants(module, graph, function));
        context
    }

    pub fn read_grants(&mut self, module: &Module, graph: &CallGraph, function: Op) {
        for (index, &param) in module.params(function).iter().enumerate().filter(|(_, param)| module.is_memref(**param))
        {
            let grant: Grant = Grant::noted(module, function, index);
            // By contract, nothing writes to a tensor argument of a public function through an alias.
            let exclusive: bool = grant.exclusive || (grant.was_tensor && !graph.is_internal(function));
            self.grants.insert(param, Grant { exclusive, ..grant });
        }
    }

    pub fn grant(&self, param: Value) -> Grant {
        self.grants.get(&param).copied().unwrap_or_default()
    }
}
