//! Aliases and liveness of the buffers in one function.
//!
//! Every memref is a view of one *base*: an allocation, parameter, call result or join. Bases that
//! may be the same memory at the same time form a *group*, and liveness is asked of groups. A join
//! whose sources all die on the way in takes over their memory, so it starts a group of its own:
//! that is how the two buffers of a swapping loop stay apart. Bases that may be the same memory at
//! any time form a *family*.

mod build;
mod context;
mod liveness;
mod origin;
mod sharing;

use std::collections::BTreeSet;

use petgraph::unionfind::UnionFind;

pub(crate) use context::{Context, Grant, Sharing, Summary};
pub(crate) use origin::Origin;

use super::call_graph::CallGraph;
use super::sizes::Sizes;
use super::timeline::{Time, Timeline};
use crate::dialect::Role;
use crate::dialect::effects::Access;
use crate::ir::{Block, Few, Map, Module, Op, Use, Value};

pub(crate) type BaseId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Alloc,
    /// A result that the callee allocated, and that only other results of the call may refer to.
    CallResult,
    Param(usize),
    /// A join that takes over the memory of its source.
    UniqueJoin,
    /// Anything else: a constant, a stack buffer, an alias of other bases.
    Other,
}

pub(crate) struct Base {
    pub value: Value,
    pub kind: Kind,
    /// The operands that it may be, or be part of.
    pub sources: Few<Use>,
    pub origin: Origin,
}

/// How a memref lies in its base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cover {
    /// It is the base, but for casts.
    Same,
    /// It has all the elements of the base, in the same row-major order.
    Reshaped,
    /// It has the first elements of the base, in the same order.
    Prefix,
    #[default]
    Part,
    /// Several of its elements may be one element of the base.
    Repeating,
}

/// A use of a buffer by anything but a view. An op that may reach shared memory without naming it
/// has the operand number `IMPLICIT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Touch {
    pub time: Time,
    pub op: Op,
    operand: u32,
}

impl Touch {
    const IMPLICIT: u32 = u32::MAX;

    pub fn at(self) -> Option<Use> {
        (self.operand != Touch::IMPLICIT).then_some(Use { op: self.op, index: self.operand })
    }
}

#[derive(Default)]
pub(crate) struct Group {
    touches: BTreeSet<Touch>,
    /// The member that is defined first, with the time and the block of that.
    defined: Option<(Time, Block, BaseId)>,
    /// It has more than one base.
    pub is_tangled: bool,
    /// Its contents may be read after the function returns.
    pub outlives: bool,
    /// It holds globals, escaped buffers, or parameters that may alias those or each other.
    pub is_shared: bool,
    /// A member becomes a join, or is returned.
    pub flows: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Family {
    /// Someone else manages its memory, or may go on using it: leave it as it is.
    pub is_pinned: bool,
    pub is_returned: bool,
    /// It has a member that the function did not allocate.
    pub has_outsider: bool,
    /// It has an argument of a block that is branched to.
    pub has_branch: bool,
    /// Unknown code may use a member at any time until it is freed.
    pub is_exposed: bool,
    /// The program itself frees a member.
    pub is_freed: bool,
}

pub(crate) struct Buffers<'a> {
    pub graph: &'a CallGraph,
    pub context: &'a Context,
    pub timeline: Timeline,
    pub sizes: Sizes,
    pub bases: Vec<Base>,
    views: Map<Value, (BaseId, Cover)>,
    groups: Vec<Group>,
    group_ids: UnionFind<BaseId>,
    families: Vec<Family>,
    family_ids: UnionFind<BaseId>,
    /// See [`Buffers::for_placement`].
    only_places: bool,
    /// The function may reach shared memory other than through its parameters.
    pub touches_shared: bool,
    /// Initial values of loops that alone keep a carried buffer from being unique.
    pub borrowed_inits: Vec<Use>,
    /// The ops that were copies when the analysis was made, in the order of time.
    pub copies: Vec<Op>,
    /// The new buffers that leave bufsat's sight, each with the use by which it does.
    pub escaped: Vec<(BaseId, Use)>,
    /// By indirect call, what the functions of the module that it may call do.
    indirect: Map<Op, Summary>,
}

impl<'a> Buffers<'a> {
    /// None for a value that is no buffer, or is newer than the analysis.
    pub fn view(&self, value: Value) -> Option<(BaseId, Cover)> {
        self.views.get(&value).copied()
    }

    pub fn base_of(&self, value: Value) -> Option<BaseId> {
        self.view(value).map(|(base, _)| base)
    }

    /// The base that `value` covers entirely.
    pub fn whole_base(&self, value: Value) -> Option<BaseId> {
        self.view(value).filter(|&(_, cover)| cover <= Cover::Reshaped).map(|(base, _)| base)
    }

    pub fn base(&self, id: BaseId) -> &Base {
        &self.bases[id as usize]
    }

    pub fn ids(&self) -> std::ops::Range<BaseId> {
        0..self.bases.len() as BaseId
    }

    pub fn group_id(&self, base: BaseId) -> BaseId {
        self.group_ids.find(base)
    }

    pub fn group(&self, base: BaseId) -> &Group {
        &self.groups[self.group_id(base) as usize]
    }

    pub fn is_first_in_group(&self, base: BaseId) -> bool {
        self.group(base).defined.is_some_and(|(_, _, first)| first == base)
    }

    fn group_mut(&mut self, base: BaseId) -> &mut Group {
        &mut self.groups[self.group_ids.find_mut(base) as usize]
    }

    pub fn family_id(&self, base: BaseId) -> BaseId {
        self.family_ids.find(base)
    }

    pub fn family(&self, base: BaseId) -> Family {
        self.families[self.family_id(base) as usize]
    }

    fn family_mut(&mut self, base: BaseId) -> &mut Family {
        &mut self.families[self.family_ids.find_mut(base) as usize]
    }

    /// The summary of the callee, if `op` is a call of known functions.
    pub fn callee(&self, op: Op) -> Option<&Summary> {
        self.graph.callee(op).map_or_else(|| self.indirect.get(&op), |callee| self.context.summaries.get(&callee))
    }

    /// Whether `op` is a call that can only do what its summary says.
    fn knows_callee(&self, module: &Module, op: Op) -> bool {
        self.callee(op).is_some() && (module.role(op) == Role::Call || !self.graph.imports_functions())
    }

    pub fn access(&self, module: &Module, touch: Touch) -> Access {
        touch.at().map_or(Access::UPDATE, |at| self.access_at(module, at))
    }

    /// What an op or its callee does to the operand.
    pub fn access_at(&self, module: &Module, at: Use) -> Access {
        let called = |summary: &Summary| summary.params.get(at.index()).copied().unwrap_or(Access::ESCAPE);
        match self.callee(at.op).map(called) {
            Some(access) if self.knows_callee(module, at.op) => access,
            // A function value may come from outside the module too.
            Some(access) => access.or(module.access(at)),
            None => module.access(at),
        }
    }

    /// Whether the operand is freed whenever its op runs.
    pub fn always_frees(&self, module: &Module, at: Use) -> bool {
        module.always_frees(at) || self.callee(at.op).is_some_and(|summary| summary.always_freed.contains(&at.index()))
    }

    /// Whether the function may overwrite the base and hand it on, once its group is dead.
    pub fn is_ours(&self, base: BaseId) -> bool {
        let group = self.group(base);
        self.base(base).kind != Kind::Other && !group.outlives && !group.is_shared && !self.family(base).is_pinned
    }

    /// Whether `source` may take the place of `target` without a borrowed buffer being returned
    /// where a new one was.
    pub fn keeps_results_owned(&self, source: BaseId, target: BaseId) -> bool {
        !(self.family(target).is_returned && self.family(source).has_outsider)
            || (self.family_id(source) == self.family_id(target) && self.graph.is_internal(self.timeline.function))
    }

    /// Whether `source` is aligned well enough to be handed on in the place of `target`, or can be made so.
    pub fn keeps_alignment(&self, source: BaseId, target: BaseId) -> bool {
        let (given, needed) = (self.base(source).origin.alignment, self.base(target).origin.alignment);
        self.base(source).kind == Kind::Alloc || given.is_none() || given >= needed
    }

    /// The same as `keeps_results_owned`, for one of several replacements that are planned together. Two of those could lead
    /// from a parameter to a result, though neither does alone.
    pub fn keeps_results_owned_jointly(&self, module: &Module, source: BaseId, target: BaseId) -> bool {
        let returns_buffers =
            || module.signature(self.timeline.function).1.iter().any(|&ty| module.memref(ty).is_some());
        let spreads = self.family(source).has_outsider && self.family_id(source) != self.family_id(target);
        self.keeps_results_owned(source, target)
            && self.keeps_alignment(source, target)
            && !(spreads && returns_buffers())
    }

    /// Records that two bases may be the same memory.
    pub fn merge(&mut self, a: BaseId, b: BaseId) {
        self.relate(a, b);
        self.merge_groups(a, b);
    }

    fn merge_groups(&mut self, a: BaseId, b: BaseId) {
        let (a, b) = (self.group_ids.find_mut(a), self.group_ids.find_mut(b));
        if self.group_ids.union(a, b) {
            let [mut large, mut small] = [a, b].map(|id| std::mem::take(&mut self.groups[id as usize]));
            if large.touches.len() < small.touches.len() {
                std::mem::swap(&mut large, &mut small);
            }
            large.touches.extend(small.touches);
            *self.group_mut(a) = Group {
                touches: large.touches,
                defined: large.defined.into_iter().chain(small.defined).min(),
                is_tangled: true,
                outlives: large.outlives || small.outlives,
                is_shared: large.is_shared || small.is_shared,
                flows: large.flows || small.flows,
            };
        }
    }

    fn relate(&mut self, a: BaseId, b: BaseId) {
        let (left, right) = (self.family(a), self.family(b));
        self.family_ids.union(a, b);
        *self.family_mut(a) = Family {
            is_pinned: left.is_pinned || right.is_pinned,
            is_returned: left.is_returned || right.is_returned,
            has_outsider: left.has_outsider || right.has_outsider,
            has_branch: left.has_branch || right.has_branch,
            is_exposed: left.is_exposed || right.is_exposed,
            is_freed: left.is_freed || right.is_freed,
        };
    }

    /// Records that the base `gone` has been replaced by a view of `kept`.
    pub fn absorb(&mut self, gone: BaseId, kept: BaseId) {
        self.bases[gone as usize].kind = Kind::Other;
        self.merge(gone, kept);
    }

    /// Records that a new memref has the elements of the base.
    pub fn add_view(&mut self, value: Value, base: BaseId) {
        if self.view(value).is_none() {
            self.views.insert(value, (base, Cover::Same));
        }
    }

    /// Records that `op` is about to be erased or moved.
    pub fn forget(&mut self, module: &Module, op: Op) {
        let Some(time) = self.timeline.start(op) else { return };
        for (operand, &value) in module.operands(op).iter().enumerate() {
            if let Some(base) = self.base_of(value) {
                self.group_mut(base).touches.remove(&Touch { time, op, operand: operand as u32 });
            }
        }
    }

    /// Records that `at` no longer uses the base.
    pub fn untouch(&mut self, base: BaseId, at: Use) {
        let time = self.timeline.of(at.op).start;
        self.group_mut(base).touches.remove(&Touch { time, op: at.op, operand: at.index });
    }

    /// Records that `at` uses the base, at the time of its op.
    pub fn touch(&mut self, base: BaseId, at: Use) {
        let time = self.timeline.of(at.op).start;
        self.group_mut(base).touches.insert(Touch { time, op: at.op, operand: at.index });
    }
}
