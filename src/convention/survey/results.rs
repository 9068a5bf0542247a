//! Where each result's buffer comes from, arm by arm.

use super::callers::{Demand, unshaped};
use super::surveyor::Surveyor;
use crate::analysis::buffers::{BaseId, Cover, Kind};
use crate::analysis::summary::precedes;
use crate::analysis::timeline::{Interval, Time};
use crate::dialect::{Role, notes};
use crate::ir::{DYNAMIC, Def, Few, Layout, Module, Op, RegionKind, Set, Type, Use, Value};
use crate::memory::retype::{Returns, widen};

/// Only this many parameters are offered as donors for one result.
const DONOR_LIMIT: usize = 4;

/// How many parameters are tried for that, on each side of the time at which the result is first written.
const CANDIDATE_LIMIT: usize = 16;

/// How many bases are followed for all results of a function together. A result that needs more counts as staged.
const BASE_BUDGET: usize = 1 << 16;

#[derive(Default)]
pub(in crate::convention) struct ResultSurvey {
    pub bytes: f64,

    /// How often a buffer is allocated for it that an out-param would replace.
    pub replaced: f64,
    /// How often a buffer is allocated for it that an out-param would be copied from.
    pub staged: f64,
    /// How often it would have to be copied to an out-param.
    pub copies: f64,
    /// A parameter that it is on some paths, and the part of `copies` that leaving it there spares.
    pub kept_in: Option<(usize, f64)>,
    /// How often it is not a new buffer of its own.
    pub lent: f64,
    /// Callers cannot tell it from a copy.
    pub is_detachable: bool,
    /// It may be put in a buffer of the caller's.
    pub is_replaceable: bool,
    /// Whether it could be built in the layout of `Demand::destination`.
    pub suits_destination: bool,
    pub donors: Few<usize>,
    /// It is made of allocations that only have known elements loaded and stored.
    pub is_scalar: bool,
}

impl Surveyor<'_> {
    pub(super) fn result(&mut self, module: &mut Module, index: usize, demand: &Demand) -> Option<ResultSurvey> {
        let (buffers, function) = (self.buffers, self.buffers.timeline.function);
        let declared = module.signature(function).1[index];
        module.memref(declared)?.shape.as_ref()?;
        let returned: Vec<Use> = module.returns(function).into_iter().map(|exit| Use::new(exit, index)).collect();
        let sized = buffers
            .whole_base(module.used(*returned.first()?))
            .map_or(module.used(returned[0]), |base| buffers.base(base).value);
        let mut survey =
            ResultSurvey { bytes: self.policy.frequencies.bytes(module, sized), ..ResultSurvey::default() };
        let roots = self.follow_arms(module, index, &returned, &mut survey);

        let origin = &buffers.context.summaries[&function].results[index];
        let was_tensor = notes::returns_tensor(module, function, index);
        // Bufferization may have left out a copy because it knew the result to be that parameter.
        let is_param = !origin.fresh
            && !origin.foreign
            && matches!(origin.params[..], [param] if may_equal(module, module.params(function)[param], declared));
        let plain = module.with_layout(declared, Layout::Identity);
        let takes_plain = module.always_casts(plain, declared);
        let is_own = |at: &Use| {
            buffers.base_of(module.used(*at)).is_some_and(|base| !buffers.family(base).is_pinned)
                && buffers.is_linear(module, module.used(*at))
        };
        survey.is_detachable = was_tensor && !is_param && takes_plain;
        survey.is_replaceable =
            survey.is_detachable || (takes_plain && origin.is_unique() && returned.iter().all(is_own));

        survey.suits_destination = demand
            .destination
            .is_some_and(|wanted| roots.iter().all(|&root| self.suits(module, &returned, root, wanted)));
        survey.is_scalar =
            survey.copies == 0.0 && roots.iter().all(|&root| is_scalar(module, buffers.base(root).value));
        let only_donor = survey.kept_in.filter(|&(_, spared)| spared >= survey.copies).map(|(param, _)| param);
        if survey.is_replaceable && (only_donor.is_some() || (survey.copies == 0.0 && !roots.is_empty())) {
            survey.donors = self.donors(module, plain, &roots, only_donor);
        }
        Some(survey)
    }

    /// Returns the new buffers that an out-param would replace.
    fn follow_arms(
        &mut self,
        module: &Module,
        index: usize,
        returned: &[Use],
        survey: &mut ResultSurvey,
    ) -> Vec<BaseId> {
        let buffers = self.buffers;
        let frequencies = self.policy.frequencies;
        let often = |op: Op| frequencies.of(module, buffers.timeline.function, op);
        let (mut roots, mut is_staged, mut is_carried, mut seen) = (Vec::new(), false, false, Set::default());
        let mut pending: Vec<(Use, Option<Op>)> = returned.iter().map(|&at| (at, None)).collect();
        let limit: usize = (BASE_BUDGET / module.signature(buffers.timeline.function).1.len()).max(4);
        while let Some((at, in_loop)) = pending.pop() {
            let Some((base, cover)) = buffers.view(module.used(at)) else { continue };
            let (value, kind) = (buffers.base(base).value, buffers.base(base).kind);
            let owner = module.defining_op(value).unwrap_or_else(|| module.block_owner(module.defining_block(value)));
            let is_join =
                buffers.base(base).sources.first().is_some_and(|&source| module.flow_targets(source).contains(&value));
            if self.returned.get(&base).is_some_and(|&result| result != index)
                || !(is_join || matches!(kind, Kind::Alloc | Kind::CallResult))
            {
                survey.lent += often(at.op);
                survey.copies += often(at.op);
                is_carried |= in_loop.is_some();
                match (kind, cover) {
                    (Kind::Param(param), Cover::Same) if survey.kept_in.is_none_or(|(kept, _)| kept == param) => {
                        survey.kept_in = Some((param, survey.kept_in.map_or(0.0, |kept| kept.1) + often(at.op)))
                    }
                    _ => is_staged |= in_loop.is_some(),
                }
            } else if !seen.insert(base) {
                continue;
            } else if is_join && seen.len() > limit {
                is_staged = true;
            } else if is_join {
                is_staged |= cover > Cover::Reshaped || module.role(owner) == Role::Select;
                let in_loop = in_loop.or((module.region_kind(owner) == RegionKind::Repeat).then_some(owner));
                pending.extend(buffers.base(base).sources.iter().map(|&source| (source, in_loop)));
            } else if in_loop.is_some_and(|outer| module.contains(outer, owner)) {
                // A loop that cannot work in place ends in one of several buffers.
                is_staged |= !self.stays_in_join(module, base);
            } else {
                is_staged |= cover > Cover::Reshaped || buffers.family(base).is_pinned;
                roots.push(base);
            }
        }
        // Of buffers that are alive together, only one could be the out-param.
        let mut lifetimes: Vec<Interval> = roots.iter().filter_map(|&root| buffers.lifetime(module, root)).collect();
        lifetimes.sort_unstable_by_key(|lifetime| lifetime.start);
        is_staged |= lifetimes.windows(2).any(|pair| pair[0].end >= pair[1].start);
        if is_staged || is_carried {
            let (all, is_only_lent) = (
                returned.iter().map(|at| often(at.op)).sum(),
                survey.kept_in.is_some_and(|(_, spared)| spared >= survey.copies),
            );
            survey.kept_in = survey.kept_in.filter(|_| is_only_lent && !is_staged).map(|(param, _)| (param, all));
            // Unless the parameter is given up, the loop works in a copy of it.
            survey.replaced += if survey.kept_in.is_some() { all } else { 0.0 };
            (survey.copies, survey.lent) = (all, if survey.lent > 0.0 { all } else { 0.0 });
        }
        for &root in &roots {
            self.returned.extend((!is_staged).then_some((root, index)));
            if let (Kind::Alloc, Def::Result(alloc, _)) =
                (buffers.base(root).kind, module.def(buffers.base(root).value))
            {
                *(if is_staged { &mut survey.staged } else { &mut survey.replaced }) += often(alloc);
            }
        }
        if is_staged { Vec::new() } else { roots }
    }

    /// Whether a new buffer is expected to take the memory of a join, such as the one that its loop carries.
    fn stays_in_join(&self, module: &Module, base: BaseId) -> bool {
        let is_join = |base: BaseId| self.buffers.base(base).kind == Kind::UniqueJoin;
        match (self.buffers.base(base).kind, module.def(self.buffers.base(base).value)) {
            (Kind::CallResult, Def::Result(call, result)) => (0..module.operands(call).len()).any(|param| {
                let operand: Option<BaseId> = self.buffers.whole_base(module.operand(call, param));
                self.is_donor(call, result as usize, param)
                    && operand.is_some_and(|it| is_join(it) && !self.buffers.is_live_after(module, it, call))
            }),
            _ => self.hosts.get(&base).is_some_and(|&host| is_join(host)),
        }
    }

    /// Whether the root's users, other than the returns, can take the layout of `wanted`.
    fn suits(&self, module: &mut Module, returned: &[Use], root: BaseId, wanted: Type) -> bool {
        let (buffers, value) = (self.buffers, self.buffers.base(root).value);
        let reshaped = returned.iter().map(|&at| module.used(at)).find(|&used| buffers.base_of(used) == Some(root));
        unshaped(module, buffers, reshaped.unwrap_or(value), value, wanted)
            .is_some_and(|ty| widen::is_possible(module, buffers, value, ty, Returns::Go))
    }

    /// Whether the function is done with the parameter by the time `root` is first written.
    fn gives_way(&self, module: &Module, param: BaseId, root: BaseId) -> bool {
        let buffers = self.buffers;
        match (buffers.base(root).kind, module.def(buffers.base(root).value)) {
            (Kind::CallResult, Def::Result(call, result)) => {
                let during = buffers.timeline.of(call);
                let mut passed = buffers.touches(param, during.start..=during.end);
                !buffers.is_touched_from(module, param, call, during.end)
                    && passed.all(|touch| touch.at().is_some_and(|at| self.is_donor(call, result as usize, at.index())))
            }
            _ => precedes(module, buffers, param, root),
        }
    }

    fn donors(&self, module: &Module, plain: Type, roots: &[BaseId], only: Option<usize>) -> Few<usize> {
        let (buffers, function) = (self.buffers, self.buffers.timeline.function);
        let fits = |param: Value| {
            let ty = module.type_of(param);
            let is_as_large = module.element_count(ty).is_some_and(|count| Some(count) == module.element_count(plain));
            ty == plain || (is_as_large && module.element_type(ty) == module.element_type(plain))
        };
        let written: Option<Time> =
            roots.first().map(|&root| buffers.lifetime(module, root).map_or(0, |lifetime| lifetime.start));
        let middle: usize = self.free_params.partition_point(|&(end, _)| Some(end) <= written);
        let near = &self.free_params
            [middle.saturating_sub(CANDIDATE_LIMIT)..self.free_params.len().min(middle + CANDIDATE_LIMIT)];
        let kept: Option<(Time, usize)> = only.map(|only| (0, only));
        let gives_way = |&&(_, index): &&(Time, usize)| {
            let param: Value = module.params(function)[index];
            let is_free = |&base: &BaseId| {
                !buffers.group(base).is_shared
                    && !buffers.family(base).is_pinned
                    && (only.is_some() || !buffers.group(base).flows)
            };
            fits(param)
                && buffers
                    .base_of(param)
                    .filter(is_free)
                    .is_some_and(|base| roots.iter().all(|&root| self.gives_way(module, base, root)))
        };
        let mut donors: Vec<&(Time, usize)> =
            if only.is_some() { kept.as_slice() } else { near }.iter().filter(gives_way).collect();
        // The one that dies last is of least use to other results.
        donors.sort_by_key(|&&(end, _)| std::cmp::Reverse(end));
        donors.into_iter().take(DONOR_LIMIT).map(|&(_, index)| index).collect()
    }
}

/// Whether a small buffer is only passed on, or has known elements loaded and stored.
pub(in crate::convention) fn is_scalar(module: &Module, buffer: Value) -> bool {
    let is_passed = |at: &Use| matches!(module.role(at.op), Role::Call | Role::Return | Role::Yield);
    module.small_count(module.type_of(buffer)).is_some()
        && module.uses(buffer).iter().all(|at| is_passed(at) || module.small_element(at.op).is_some())
}

fn may_equal(module: &Module, param: Value, result: Type) -> bool {
    let is_compatible = |(a, b): (&i64, &i64)| a == b || *a.min(b) == DYNAMIC;
    module
        .shape(module.type_of(param))
        .zip(module.shape(result))
        .is_none_or(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(is_compatible))
}
