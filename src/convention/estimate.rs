//! What each choice is expected to cost, alone and beside its neighbours: its adapter, less what a local clean-up
//! would remove. The solver starts from this, and trials then find the true cost.

use super::adapter::{Delivery, Work};
use super::selection::Selection;
use super::slot::{Key, Slot};
use super::survey::{Buffer, Disposal, ResultSurvey, Site, Supply, Survey, Surveys, is_scalar};
use super::variables::Choice;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::refinement::is_identity;
use crate::dialect::function::Side;
use crate::ir::{Module, Op, Strided, Type};
use crate::memory::policy::Policy;

/// The part of its price that a temporary is expected to cost, since it may take a dead buffer.
const UNSHARED: f64 = 0.5;

/// What a choice that allocates costs where entry points are to allocate nothing. It outweighs any cost file.
const BROKEN_PROMISE: f64 = 1e12;

pub(super) struct Estimator<'a> {
    pub module: &'a Module,
    pub graph: &'a CallGraph,
    pub policy: Policy<'a>,
    pub surveys: &'a Surveys,
}

/// The prices of one slot's buffer.
#[derive(Clone, Copy)]
struct Unit {
    new: f64,
    copy: f64,
}

fn delivery(choice: Option<&Choice>) -> Delivery {
    choice.map_or(Delivery::Returned, |choice| choice.sketch.delivery)
}

/// Whether the caller has a buffer for the whole result.
fn is_held(choice: Option<&Choice>) -> bool {
    matches!(delivery(choice), Delivery::Supplied(_) | Delivery::Donated(_))
}

/// What crossing the boundary costs for one slot, with its adapter's code.
pub(super) fn crossing(
    module: &Module,
    policy: Policy,
    (function, slot): Key,
    choice: Option<&Choice>,
    calls: usize,
) -> f64 {
    let (model, runs) = (policy.model, policy.frequencies.of_function(function).max(1.0));
    let passing = |&ty: &Type| model.passing(module, ty, policy.frequencies.type_bytes(module, ty));
    let declared = |slot: &Slot| {
        slot.position().map(|(side, index)| {
            if side == Side::Params { module.signature(function).0[index] } else { module.signature(function).1[index] }
        })
    };
    let Some(Choice { instance, sketch }) = choice else {
        return declared(&slot).iter().map(passing).sum::<f64>() * runs;
    };
    let covered: f64 = instance.slots[1..].iter().filter_map(declared).map(|ty| passing(&ty)).sum();
    let per_call: f64 = (sketch.crossing.iter().flatten().map(passing).sum::<f64>() - covered).max(0.0)
        + model.following(&instance.convention.name);
    let has_code: bool = sketch.delivery == Delivery::Converted;
    per_call * runs + f64::from(has_code) * model.code_op * (sketch.callee.ops + sketch.caller.ops * calls) as f64
}

/// Whether the choice leaves an allocation that no workspace can take over.
fn allocates(survey: &Survey, slot: Slot, choice: Option<&Choice>) -> bool {
    match slot {
        Slot::Temporaries => choice.is_none(),
        Slot::Result(index) => {
            survey.result(index).is_some_and(|result| {
                result.replaced + result.staged > 0.0 || (result.is_detachable && result.lent > 0.0)
            }) && delivery(choice) == Delivery::Returned
        }
        _ => choice.is_some_and(|choice| choice.sketch.hands_over),
    }
}

impl Estimator<'_> {
    /// `slots` are those of the function that have a choice.
    pub fn add(&self, selection: &mut Selection, function: Op, slots: &[Slot]) {
        let (module, survey) = (self.module, &self.surveys[&function]);
        let (model, runs) = (self.policy.model, self.policy.frequencies.of_function(function));
        for &slot in slots {
            let key: Key = (function, slot);
            selection.add_single(key, |choice| {
                Some(crossing(module, self.policy, key, choice, self.graph.call_sites(function).len()))
            });
            if self.policy.forbids_allocation {
                selection.add_single(key, |choice| Some(f64::from(allocates(survey, slot, choice)) * BROKEN_PROMISE));
            }
            match slot {
                Slot::Temporaries => {
                    let supplied: f64 =
                        model.parameter * survey.supply.count * runs + model.idle_byte * survey.supply.bytes;
                    selection.add_single(key, |choice| {
                        Some(if choice.is_some() { supplied } else { survey.temporaries_cost })
                    });
                }
                Slot::Param(index) => selection.add_single(key, |choice| {
                    Some(choice.map_or(0.0, |choice| self.param(function, index, choice) * runs))
                }),
                Slot::Result(index) => self.result(selection, function, survey, index),
                Slot::Body | Slot::ParamLayout(_) | Slot::ResultLayout(_) => {}
            }
        }
        let needs = |site: &Site| self.surveys.get(&site.callee).map_or(Supply::default(), |callee| callee.supply);
        let price = |supply: Supply| model.allocation * supply.count + model.allocated_byte * supply.bytes;
        let all: f64 = survey.sites.iter().map(needs).map(price).sum();
        // Calls take turns, so they pay alike for the most that one needs.
        let share: f64 = price(survey.sites.iter().map(needs).fold(Supply::default(), Supply::max)) / all.max(1.0);
        for site in &survey.sites {
            let scratch: f64 = price(needs(site))
                * share
                * UNSHARED
                * site.hoisted_frequency
                * self.policy.frequencies.scale(site.callee);
            selection.add_pair((site.callee, Slot::Temporaries), (function, Slot::Temporaries), |theirs, ours| {
                Some(if theirs.is_some() && !(ours.is_some() && site.reaches_entry) { scratch } else { 0.0 })
            });
            (0..site.results.len()).for_each(|index| self.site_result(selection, function, site, index));
        }
    }

    fn unit(&self, ty: Type, bytes: f64) -> Unit {
        Unit {
            new: self.policy.model.allocating(self.module, ty, bytes),
            copy: self.policy.model.copying(self.module, ty, ty, bytes),
        }
    }

    /// What the code costs if none of it goes.
    fn naive(&self, work: &Work) -> f64 {
        let unit = |&ty: &Type| self.unit(ty, self.policy.frequencies.type_bytes(self.module, ty));
        work.allocations
            .iter()
            .map(unit)
            .map(|unit| unit.new * UNSHARED)
            .chain(work.copies.iter().map(unit).map(|unit| unit.copy))
            .sum()
    }

    fn param(&self, function: Op, index: usize, Choice { sketch, .. }: &Choice) -> f64 {
        let param = self.module.params(function)[index];
        let is_only_loaded: bool = is_scalar(self.module, param)
            && self.module.uses(param).iter().all(|at| self.module.as_load(at.op).is_some());
        let handover: f64 = f64::from(sketch.hands_over) * self.policy.model.allocation;
        handover + self.naive(&sketch.caller) + if is_only_loaded { 0.0 } else { self.naive(&sketch.callee) }
    }

    fn result(&self, selection: &mut Selection, function: Op, survey: &Survey, index: usize) {
        let Some(result) = survey.result(index) else { return };
        let (module, key, runs) =
            (self.module, (function, Slot::Result(index)), self.policy.frequencies.of_function(function));
        let (Unit { new, copy }, flag) =
            (self.unit(module.signature(function).1[index], result.bytes), self.policy.model.flag * runs);
        selection.add_single(key, |choice| {
            let Some(Choice { sketch, instance }) = choice else {
                let lent: f64 = if result.is_detachable {
                    (new + copy) * result.lent
                } else {
                    2.0 * flag * f64::from(result.lent > 0.0)
                };
                return Some(new * result.replaced + lent);
            };
            Some(match sketch.delivery {
                Delivery::Returned => {
                    new * result.replaced
                        + flag * f64::from(instance.convention.crossings.iter().any(|it| !it.notes.is_empty()))
                }
                Delivery::Dropped => 0.0,
                Delivery::Supplied(ty) if !is_identity(module, ty) && !result.suits_destination => {
                    copy * result.copies + (new + copy) * runs
                }
                Delivery::Supplied(_) => copy * result.copies,
                Delivery::Donated(param) => {
                    copy * (result.copies - result.kept_in.filter(|kept| kept.0 == param).map_or(0.0, |kept| kept.1))
                }
                Delivery::Converted => {
                    f64::from(!result.is_scalar) * new * result.replaced + self.naive(&sketch.callee) * runs
                }
            })
        });
        if result.staged > 0.0 {
            selection.add_pair(key, (function, Slot::Temporaries), |choice, scratch| {
                Some(if is_held(choice) && scratch.is_some() { 0.0 } else { new * result.staged })
            });
        }
    }

    fn site_result(&self, selection: &mut Selection, caller: Op, site: &Site, index: usize) {
        let (key, buffer) = ((site.callee, Slot::Result(index)), &site.results[index]);
        let drops = |choice: Option<&Choice>| choice.is_some_and(|choice| choice.sketch.drops);
        for &ours in &buffer.returned_as {
            selection.add_pair(key, (caller, Slot::Result(ours)), |theirs, ours| {
                (!drops(theirs) || drops(ours)).then_some(0.0)
            });
        }
        let Some(result) = self.surveys.get(&site.callee).and_then(|callee| callee.result(index)) else { return };
        let (unit, scale) = (
            self.unit(self.module.signature(site.callee).1[index], result.bytes),
            self.policy.frequencies.scale(site.callee),
        );
        match buffer.forwarded_to {
            Some(ours) => selection.add_pair(key, (caller, Slot::Result(ours)), |theirs, ours| {
                Some(self.forwarded(site, buffer, unit, theirs, ours) * site.frequency * scale)
            }),
            None => selection.add_pair(key, (caller, Slot::Temporaries), |theirs, ours| {
                Some(self.kept(site, buffer, result, unit, theirs, ours.is_some()) * scale)
            }),
        }
    }

    /// Per call, for a result that the caller returns in turn.
    fn forwarded(
        &self,
        site: &Site,
        buffer: &Buffer,
        Unit { new, copy }: Unit,
        theirs: Option<&Choice>,
        ours: Option<&Choice>,
    ) -> f64 {
        let if_held = |held: f64, otherwise: f64| if is_held(ours) { held } else { otherwise };
        match (delivery(theirs), delivery(ours)) {
            (Delivery::Supplied(wanted), Delivery::Supplied(given)) if !self.fits(given, wanted) => new + copy,
            // It takes that the callee can read its operand and write its result in one buffer.
            (Delivery::Supplied(_), Delivery::Donated(_)) => copy * UNSHARED * UNSHARED,
            (Delivery::Supplied(_), _) => if_held(0.0, new),
            (Delivery::Donated(_), Delivery::Supplied(given)) if !is_identity(self.module, given) => new + copy,
            (Delivery::Donated(param), ours) => match site.operands[param] {
                Disposal::Param { index, .. } if ours == Delivery::Donated(index) => 0.0,
                Disposal::Local if matches!(ours, Delivery::Supplied(_)) => 0.0,
                Disposal::Local => if_held(copy * UNSHARED, new),
                Disposal::Live | Disposal::Param { .. } => if_held(copy, new + copy),
            },
            (Delivery::Converted, Delivery::Converted) if buffer.is_scalar => 0.0,
            (Delivery::Converted, _) => theirs.map_or(0.0, |theirs| if_held(0.0, self.naive(&theirs.sketch.caller))),
            (Delivery::Returned, _) if theirs.is_some() && ours.is_none() => new + copy,
            (Delivery::Returned | Delivery::Dropped, _) => if_held(copy, 0.0),
        }
    }

    /// Over all calls, for a result that dies in the caller.
    fn kept(
        &self,
        site: &Site,
        buffer: &Buffer,
        result: &ResultSurvey,
        unit: Unit,
        theirs: Option<&Choice>,
        has_scratch: bool,
    ) -> f64 {
        let is_dying = |param: usize| {
            matches!(site.operands[param], Disposal::Local | Disposal::Param { is_disposable: true, .. })
        };
        let moved: f64 = f64::from(buffer.destination.is_some()) * unit.copy * site.frequency;
        let allocated: f64 = match buffer.is_temporary {
            true if has_scratch && site.reaches_entry => 0.0,
            true if site.hoisted_frequency < site.frequency => {
                unit.new * site.hoisted_frequency * UNSHARED + self.policy.model.idle_byte * result.bytes
            }
            true => unit.new * site.frequency * UNSHARED,
            false => unit.new * site.frequency.min(2.0 * site.hoisted_frequency) * UNSHARED,
        };
        match delivery(theirs) {
            Delivery::Supplied(ty) if buffer.destination.is_some_and(|place| self.fits(place, ty)) => 0.0,
            Delivery::Supplied(_)
                if !self.graph.is_recursive(site.callee) && result.donors.iter().any(|&param| is_dying(param)) =>
            {
                moved
            }
            Delivery::Supplied(_) => allocated + moved,
            Delivery::Donated(param) if is_dying(param) => moved,
            Delivery::Donated(_) => allocated + unit.copy * site.frequency + moved,
            Delivery::Converted if buffer.is_scalar => 0.0,
            Delivery::Converted => {
                theirs.map_or(0.0, |theirs| self.naive(&theirs.sketch.caller)) * site.frequency + moved
            }
            Delivery::Returned | Delivery::Dropped => moved,
        }
    }

    /// Whether a buffer of the type `given` can be passed for `wanted`.
    fn fits(&self, given: Type, wanted: Type) -> bool {
        let module: &Module = self.module;
        match is_identity(module, wanted) {
            true => module
                .memref(given)
                .is_some_and(|given| module.strided(given) == Some(Strided::row_major(given.sizes()))),
            false => is_identity(module, given) || module.always_casts(given, wanted),
        }
    }
}
