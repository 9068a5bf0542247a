//! What a function would do with the buffers of its calls, and which temporaries it keeps.

use smallvec::SmallVec;

use super::callers::destination;
use super::results::Claim;
use super::scratch::Piece;
use super::{ResultSurvey, Survey, Surveyor};
use crate::analysis::buffers::{BaseId, Kind};
use crate::analysis::sizes::Size;
use crate::analysis::timeline::Interval;
use crate::dialect::Role;
use crate::ir::{Def, Few, List, Module, Op, RegionKind, Set, Type, Use, Value};
use crate::memory::hoist::{best_exit, frequency};
use crate::memory::motion;
use crate::memory::retype::{Returns, widen};
use crate::memory::rotate::Round;

/// A function takes at most this many temporaries from its caller, one by one.
pub(in crate::convention) const SCRATCH_LIMIT: usize = 64;

/// Some allocations.
#[derive(Clone, Copy, Default)]
pub(in crate::convention) struct Demanded {
    pub count: f64,
    pub bytes: f64,
}

impl Demanded {
    pub fn add(&mut self, times: f64, bytes: f64) {
        self.count += times;
        self.bytes += times * bytes;
    }
}

#[derive(Default)]
pub(in crate::convention) struct Temporaries {
    /// What the function allocates, over all its runs, that a caller could supply.
    pub movable: Demanded,
    /// What it allocates, over all its runs, whatever is chosen.
    pub fixed: Demanded,
    /// What a caller would have to supply for one call, for the functions below too.
    pub supplied: Demanded,
    /// The same, one by one, largest first.
    pub pieces: Vec<Piece>,
}

/// Whether an operand may be overwritten by the call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::convention) enum Disposal {
    Live,
    /// It dies, and is the caller's own.
    Local,
    /// It dies, and lies in this parameter, which the caller may overwrite or not.
    Param {
        index: usize,
        is_disposable: bool,
    },
}

/// Where the buffer for a call's result would come from.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::convention) enum Fate {
    /// It is this result of the caller.
    Returned(usize),
    /// A dead buffer serves.
    Reused,
    /// It is allocated this often, or once per run of the caller if that supplies its temporaries.
    Allocated { frequency: f64, is_movable: bool },
}

pub(in crate::convention) struct SiteResult {
    pub base: Option<BaseId>,
    pub fate: Fate,
    /// The type of the place that it is copied to, if it could be built there.
    pub destination: Option<Type>,
    /// The operands whose buffers it would take.
    pub donors: Few<usize>,
    /// The results of the caller that it is.
    pub returned_as: Few<usize>,
    /// It has dynamic sizes, and a loop carries it.
    pub hides_sizes: bool,
    /// Temporaries would use its buffer before the call, which they can only if that is an out-param.
    pub is_wanted_earlier: bool,
}

pub(in crate::convention) struct Site {
    pub callee: Op,
    /// The callee is recursive, so no operand may double as an out-param.
    pub is_recursive: bool,
    pub frequency: f64,
    pub during: Interval,
    /// What the callee's temporaries add to the buffers that the function has anyway.
    pub scratch: Demanded,
    /// How often that would be allocated, after hoisting.
    pub scratch_frequency: f64,
    /// The callee's temporaries could be passed on from the caller's own caller.
    pub reaches_entry: bool,
    pub operands: List<Disposal>,
    pub results: SmallVec<[SiteResult; 1]>,
}

impl Surveyor<'_> {
    pub(super) fn sites_and_temporaries(&self, module: &mut Module, survey: &mut Survey) {
        let (buffers, function) = (self.buffers, self.buffers.timeline.function);
        let mut forwarded = Set::default();
        survey.sites.reserve_exact(buffers.graph.calls_in(function).len());
        for &call in buffers.graph.calls_in(function) {
            survey.sites.extend(self.site(module, call, &mut forwarded));
        }
        for &op in buffers.copies.iter().filter(|op| !forwarded.contains(*op)) {
            if let Some((source, _)) = module.as_copy(op).filter(|_| module.regions(op).is_empty())
                && !self.is_built_in_target(module, source, op)
            {
                survey.copied +=
                    frequency(module, buffers, self.policy, op) * self.policy.frequencies.bytes(module, source);
            }
        }
        let (temporaries, mut movable, mut extra) = (&mut survey.temporaries, Vec::new(), Vec::new());
        for base in buffers.ids().filter(|&base| matches!(buffers.base(base).kind, Kind::Alloc | Kind::CallResult)) {
            let Fate::Allocated { frequency, is_movable } = self.fate(module, base) else { continue };
            let bytes = self.policy.frequencies.bytes(module, buffers.base(base).value);
            movable.extend(is_movable.then_some(base));
            if buffers.base(base).kind == Kind::Alloc && !self.claimed.contains_key(&base) {
                (if is_movable { &mut temporaries.movable } else { &mut temporaries.fixed }).add(frequency, bytes);
            }
        }
        for (result, &ty) in survey.results.iter().zip(module.signature(function).1) {
            let is_displacing = |result: &&ResultSurvey| {
                result.staged > 0.0 || result.hosts_temporaries || !result.late_donors.is_empty()
            };
            if let Some(result) = result.as_ref().filter(is_displacing) {
                extra.extend(std::iter::repeat_n(
                    Piece { element: Some(module.element_type(ty)), bytes: result.bytes },
                    result.staged_buffers.max(1),
                ));
            }
        }
        self.share_scratch(module, survey, &movable, extra);
    }

    /// Whether forwarding will remove the copy, now that the parameters have their grants.
    fn is_built_in_target(&self, module: &mut Module, source: Value, copy: Op) -> bool {
        let buffers = self.buffers;
        buffers.whole_base(source).filter(|&base| buffers.base(base).kind == Kind::Alloc).is_some_and(|base| {
            destination(module, buffers, base).is_some_and(|(found, ty)| {
                found == copy && widen::is_possible(module, buffers, buffers.base(base).value, ty, Returns::Stay)
            })
        })
    }

    fn site(&self, module: &mut Module, call: Op, forwarded: &mut Set<Op>) -> Option<Site> {
        let (buffers, callee) = (self.buffers, self.buffers.graph.callee(call)?);
        let mut results = SmallVec::with_capacity(module.results(call).len());
        let often = frequency(module, buffers, self.policy, call);
        for index in 0..module.results(call).len() {
            let value = module.result(call, index);
            let base = buffers.base_of(value).filter(|&base| buffers.base(base).value == value);
            let place = base
                .filter(|&base| buffers.base(base).kind == Kind::CallResult)
                .and_then(|base| destination(module, buffers, base));
            forwarded.extend(place.map(|(copy, _)| copy));
            let fate =
                base.map_or(Fate::Allocated { frequency: often, is_movable: false }, |base| self.fate(module, base));
            let cell = |base: Option<BaseId>| self.cell_of(base?);
            let shares = |&operand: &usize| cell(buffers.base_of(module.operand(call, operand))) == cell(base);
            // The plan passes over a result that others are views of, though callers will rebuild those.
            let has_views = buffers.callee(call).is_some_and(|summary| !summary.results[index].siblings.is_empty());
            let mut donors = self.donors_of(module, call, index);
            donors.retain(|operand| if cell(base).is_some() { shares(operand) } else { has_views });
            let is_carried = |at: &Use| {
                matches!(module.role(at.op), Role::Loop(_) | Role::Branch) && !module.flow_targets(*at).is_empty()
            };
            let hides_sizes =
                module.element_count(module.type_of(value)).is_none() && module.uses(value).iter().any(is_carried);
            let returns = module.uses(value).iter().filter(|at| module.role(at.op) == Role::Return);
            results.push(SiteResult {
                base,
                is_wanted_earlier: false,
                fate,
                destination: place.map(|(_, ty)| ty),
                donors,
                hides_sizes,
                returned_as: returns.map(|at| at.index()).collect(),
            });
        }
        let sequential = |op: &Op| matches!(module.region_kind(*op), RegionKind::Once | RegionKind::Repeat);
        let hoisted = module
            .ancestors(call)
            .take_while(sequential)
            .map(|outer| frequency(module, buffers, self.policy, outer))
            .fold(often, f64::min);
        Some(Site {
            callee,
            is_recursive: buffers.graph.is_recursive(callee),
            frequency: often,
            during: buffers.timeline.of(call),
            scratch: Demanded::default(),
            scratch_frequency: hoisted,
            reaches_entry: buffers.timeline.barrier(module, call) == buffers.timeline.function,
            operands: module.operands(call).iter().map(|&operand| self.disposal(module, call, operand)).collect(),
            results,
        })
    }

    fn donors_of(&self, module: &Module, call: Op, result: usize) -> Few<usize> {
        match self.callee_survey(call) {
            Some(callee) => callee.result(result).map_or(Few::new(), |result| result.donors.clone()),
            None => (0..module.operands(call).len()).collect(),
        }
    }

    fn disposal(&self, module: &Module, call: Op, operand: Value) -> Disposal {
        let (buffers, during) = (self.buffers, self.buffers.timeline.of(call));
        let Some(base) = buffers.whole_base(operand) else { return Disposal::Live };
        let dies = buffers.touches(base, during.start..=during.end).nth(1).is_none()
            && !buffers.is_touched_from(module, base, call, during.end);
        match buffers.base(base).kind {
            Kind::Param(index) if dies && !buffers.group(base).is_shared => {
                Disposal::Param { index, is_disposable: buffers.is_ours(base) }
            }
            _ if dies && buffers.is_ours(base) => Disposal::Local,
            _ => Disposal::Live,
        }
    }

    /// What would become of an allocation, or of a call result if it were one.
    fn fate(&self, module: &Module, base: BaseId) -> Fate {
        let buffers = self.buffers;
        match self.claimed.get(&base) {
            Some(&(result, Claim::Direct)) => return Fate::Returned(result),
            None if self.cell_of(base).is_some_and(|cell| self.is_paid_by_other(cell, base)) => {
                return Fate::Reused;
            }
            _ => {}
        }
        let value = buffers.base(base).value;
        let Some(mut def) = module.defining_op(value) else { return Fate::Reused };
        let (is_static, bytes) =
            (module.element_count(module.type_of(value)).is_some(), self.policy.frequencies.bytes(module, value));
        let is_steady = |exit: Op| is_static || self.has_steady_sizes(module, value, exit);
        if buffers.is_ours(base) && buffers.group(base).flows && !buffers.group(base).is_tangled {
            let often = |op: Op| frequency(module, buffers, self.policy, op);
            while let Some((round, own)) = Round::around(module, buffers, module.block_of(def))
                && let Some(entry) = round.entry(module, own)
                && (round != Round::Body(entry) || self.carried.by(buffers, entry, base))
                && is_steady(entry)
                && self.policy.pays(often(def) / often(entry) - 1.0, bytes, bytes)
            {
                def = entry;
            }
        }
        let exit = best_exit(module, buffers, self.policy, &self.carried, base, def, is_steady).unwrap_or(def);
        let is_at_entry = Some(module.block_of(exit)) == module.entry_block(buffers.timeline.function, 0);
        let is_movable = (is_static || is_at_entry) && self.carried.reaches_entry(module, buffers, base, def);
        Fate::Allocated { frequency: frequency(module, buffers, self.policy, exit), is_movable }
    }

    /// Whether the dynamic sizes of a new buffer are expected to be known before `exit`.
    fn has_steady_sizes(&self, module: &Module, value: Value, exit: Op) -> bool {
        let (buffers, Def::Result(def, index)) = (self.buffers, module.def(value)) else { return false };
        let is_available = |value: Value| motion::prerequisites(module, buffers, &[value], exit).is_some();
        // A join or a call is hoped to keep the sizes that it is given.
        let is_steady = |size: Size| matches!(size, Size::Axis(..)) || size.source().is_none_or(is_available);
        match self.callee_survey(def).and_then(|callee| callee.result(index as usize)?.sized_by.as_ref()) {
            Some(sized_by) => {
                sized_by.iter().map(|&(param, axis)| (module.operand(def, param), axis)).all(|(operand, axis)| {
                    match axis {
                        Some(axis) => is_steady(buffers.sizes.along(module, operand, axis)),
                        None => is_available(operand),
                    }
                })
            }
            None => module.role(def) == Role::Alloc && buffers.sizes.of(module, value).into_iter().all(is_steady),
        }
    }

    fn is_paid_by_other(&self, cell: usize, base: BaseId) -> bool {
        let cell = &self.plan.cells[cell];
        // A tenant that moves on is the last of its cell.
        cell.root != base || cell.tenants.last().is_some_and(|last| self.claimed.contains_key(&last.base))
    }
}
