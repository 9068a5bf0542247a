//! What each choice costs, alone and beside its neighbours.
//!
//! A call site's own choice (allocate, hoist, rotate, reuse, forward) depends on two slots only, the
//! callee's and one of the caller's, so it is folded into the cost of that pair.

use super::choice::{Choice, Offer, Slot};
use super::cost::CostModel;
use super::legality::{agree, aliases_of};
use super::selection::Ledger;
use super::survey::{Demanded, Disposal, Fate, ResultSurvey, Site, SiteResult, Surveys};
use super::tally::Tally;
use super::variables::Key;
use crate::analysis::buffers::Context;
use crate::analysis::frequency::Frequencies;
use crate::ir::{DYNAMIC, Layout, List, Module, Op, Set, Strided, Type};

pub(super) struct Pricer<'a> {
    pub module: &'a Module,
    pub context: &'a Context,
    pub model: &'a CostModel,
    /// Temporaries will share a workspace.
    pub packs: bool,
    pub frequencies: &'a Frequencies,
    pub surveys: &'a Surveys,
    /// The parameters for which some call passes a buffer that dies there.
    pub donated: &'a Set<(Op, usize)>,
}

fn allocations(demanded: Demanded) -> Tally {
    Tally { allocations: demanded.count, allocated: demanded.bytes, ..Tally::ZERO }
}

/// Whether the result is put in a buffer that the caller has.
fn is_supplied(choice: &Choice) -> bool {
    matches!(choice, Choice::OutParam { is_bound: false, .. } | Choice::InPlace(_))
}

fn takes_scratch(choice: &Choice) -> bool {
    *choice != Choice::Plain
}

fn layout_of(choice: &Choice) -> Option<Type> {
    match choice {
        Choice::OutParam { layout, .. } => *layout,
        _ => None,
    }
}

/// What one call pays for passing a buffer of this type.
pub(super) fn layout_cost(module: &Module, model: &CostModel, ty: Type, bytes: f64) -> f64 {
    let Some(memref) = module.memref(ty).filter(|memref| memref.layout != Layout::Identity) else { return 0.0 };
    let Some(strided) = module.strided(memref) else { return model.dynamic_layout };
    let dynamic = strided.strides.iter().chain([&strided.offset]).filter(|&&number| number == DYNAMIC).count();
    let is_gapped = strided.strides.last().is_some_and(|&stride| stride != 1);
    model.dynamic_layout * (1 + dynamic) as f64 / (2 + strided.strides.len()) as f64
        + if is_gapped { model.strided_byte * bytes } else { 0.0 }
}

impl Pricer<'_> {
    pub fn price(&self, function: Op, ledger: &mut Ledger) {
        let (survey, runs) = (&self.surveys[&function], self.frequencies.of_function(function));
        let (temporaries, own) = (&survey.temporaries, (function, Slot::Temporaries));
        ledger.single(own, |choice| {
            let supplied = self.model.parameter * temporaries.supplied.count * runs
                + self.model.idle_byte * temporaries.supplied.bytes;
            allocations(temporaries.fixed)
                + Tally::copy(survey.copied)
                + if takes_scratch(choice) { Tally::other(supplied) } else { allocations(temporaries.movable) }
        });
        for index in 0..self.module.params(function).len() {
            ledger.single((function, Slot::Param(index)), |choice| {
                Tally::other(if *choice == Choice::Plain { self.model.parameter * runs } else { 0.0 })
            });
        }
        for index in 0..survey.results.len() {
            let Some(result) = survey.result(index) else { continue };
            let key = (function, Slot::Result(index));
            ledger.single(key, |choice| self.result(result, runs, choice));
            if result.staged > 0.0 {
                let staged = Tally::allocation(result.bytes) * result.staged;
                ledger.pair(key, own, |choice, own| {
                    Some(if is_supplied(choice) && takes_scratch(own) { Tally::ZERO } else { staged })
                });
            }
            if result.hosts_temporaries || !result.late_donors.is_empty() {
                let displaced = Tally::allocation(result.bytes) * runs;
                let is_tied = result.late_donors.iter().any(|&donor| self.donated.contains(&(function, donor)));
                ledger.pair(key, own, |choice, own| {
                    let displaces = match choice {
                        Choice::InPlace(donor) => result.late_donors.contains(donor),
                        _ => {
                            (is_tied && is_supplied(choice))
                                || (result.hosts_temporaries && layout_of(choice).is_some())
                        }
                    };
                    Some(if displaces && !takes_scratch(own) { displaced } else { Tally::ZERO })
                });
            }
        }
        self.exclusions(function, ledger);
        survey.sites.iter().for_each(|site| self.site(function, site, ledger));
    }

    fn result(&self, result: &ResultSurvey, runs: f64, choice: &Choice) -> Tally {
        let (new, copy) = (Tally::allocation(result.bytes), Tally::copy(result.bytes));
        let passed = Tally::other(self.model.parameter * runs);
        let as_it_is = passed + new * result.replaced;
        match choice {
            Choice::Plain if result.is_detachable && result.lent > 0.0 => {
                passed + new * result.replaced + (new + copy) * result.lent
            }
            Choice::Plain if result.lent > 0.0 => as_it_is + Tally::other(self.model.flag * runs * 2.0),
            Choice::Plain | Choice::Borrowed => as_it_is,
            Choice::Flagged => as_it_is + Tally::other(self.model.flag * runs),
            Choice::OutParam { is_bound: true, .. } => passed * 2.0,
            Choice::OutParam { layout: Some(layout), .. } => {
                let unsuited = if result.suits_destination { Tally::ZERO } else { (new + copy) * runs };
                passed
                    + copy * result.copies
                    + unsuited
                    + Tally::other(layout_cost(self.module, self.model, *layout, result.bytes) * runs)
            }
            Choice::OutParam { .. } => passed + copy * result.copies,
            &Choice::InPlace(param) => {
                let spared = result.kept_in.filter(|&(kept, _)| kept == param).map_or(0.0, |(_, spared)| spared);
                copy * (result.copies - spared)
            }
            _ => Tally::ZERO,
        }
    }

    /// Pairs of slots of one function that cannot be chosen independently.
    fn exclusions(&self, function: Op, ledger: &mut Ledger) {
        let allowed = |is_allowed: bool| is_allowed.then_some(Tally::ZERO);
        let count = self.surveys[&function].results.len();
        let mut claimants: List<List<usize>> = List::from_elem(List::new(), self.module.params(function).len());
        for later in 0..count {
            let key = (function, Slot::Result(later));
            let mut rivals: List<usize> = List::new();
            for Offer { choice, .. } in ledger.all_offers(key).iter() {
                match choice {
                    &Choice::InPlace(param) => {
                        rivals.extend(claimants[param].iter().copied());
                        claimants[param].push(later);
                        // What else lay in the parameter is overwritten, so it must be rebuilt from this result.
                        for other in
                            aliases_of(&self.context.summaries[&function], param).filter(|&other| other != later)
                        {
                            ledger.pair(key, (function, Slot::Result(other)), |result, other| {
                                let is_rebuilt = matches!(other, Choice::Recomputed(term) if term.names_result(later));
                                allowed(result != choice || is_rebuilt || *other == Choice::Unused)
                            });
                        }
                        ledger.pair(key, (function, Slot::Param(param)), |result, passed| {
                            allowed(result != choice || *passed == Choice::Plain)
                        });
                    }
                    Choice::Recomputed(term) => rivals.extend((0..later).filter(|&earlier| term.names_result(earlier))),
                    _ => {}
                }
            }
            rivals.sort_unstable();
            rivals.dedup();
            for earlier in rivals {
                ledger.pair((function, Slot::Result(earlier)), key, |a, b| {
                    allowed(agree(self.module, function, earlier, a, b))
                });
            }
        }
    }

    fn site(&self, caller: Op, site: &Site, ledger: &mut Ledger) {
        let Some(callee) = self.surveys.get(&site.callee) else { return };
        let (scale, own) = (self.frequencies.scale(site.callee), (caller, Slot::Temporaries));
        if callee.temporaries.supplied.count > 0.0 {
            let scratch = allocations(site.scratch) * (site.scratch_frequency * scale);
            ledger.pair((site.callee, Slot::Temporaries), own, |theirs, ours| {
                Some(if takes_scratch(theirs) && !(takes_scratch(ours) && site.reaches_entry) {
                    scratch
                } else {
                    Tally::ZERO
                })
            });
        }
        for index in 0..site.results.len() {
            let key: Key = (site.callee, Slot::Result(index));
            for &ours in &site.results[index].returned_as {
                if ledger.offers(key, &Choice::Unused) {
                    ledger.pair(key, (caller, Slot::Result(ours)), |theirs, ours| {
                        (*theirs != Choice::Unused || *ours == Choice::Unused).then_some(Tally::ZERO)
                    });
                }
            }
            let Some(result) = callee.result(index) else { continue };
            match site.results[index].fate {
                Fate::Returned(ours) => {
                    let survey = self.surveys[&caller].result(ours);
                    ledger.pair(key, (caller, Slot::Result(ours)), |theirs, ours| {
                        Some(
                            self.forwarded(
                                site,
                                index,
                                result,
                                survey.map_or(&[], |ours| &ours.late_donors),
                                theirs,
                                ours,
                            ) * scale,
                        )
                    });
                }
                _ => ledger.pair(key, own, |theirs, ours| {
                    Some(self.kept(site, index, result, theirs, takes_scratch(ours)) * scale)
                }),
            }
        }
    }

    /// For a call result that the caller returns in turn.
    fn forwarded(
        &self,
        site: &Site,
        index: usize,
        result: &ResultSurvey,
        late_donors: &[usize],
        theirs: &Choice,
        ours: &Choice,
    ) -> Tally {
        let (new, copy) =
            (Tally::allocation(result.bytes) * site.frequency, Tally::copy(result.bytes) * site.frequency);
        let (has_buffer, donors) = (is_supplied(ours), &site.results[index].donors);
        let fits = layout_of(ours)
            .is_none_or(|ours| layout_of(theirs).is_some_and(|theirs| self.module.always_casts(ours, theirs)));
        match *theirs {
            Choice::OutParam { is_bound: false, .. } if !has_buffer => new,
            Choice::OutParam { is_bound: false, .. } if !fits => new + copy,
            Choice::OutParam { is_bound: false, .. } if site.is_recursive && !donors.is_empty() => new,
            Choice::OutParam { is_bound: false, .. } => Tally::ZERO,
            Choice::OutParam { .. } => new + if has_buffer { copy } else { Tally::ZERO },
            Choice::InPlace(_) if layout_of(ours).is_some() => new + copy,
            Choice::InPlace(param) => match (site.operands[param], ours) {
                (Disposal::Param { index, .. }, &Choice::InPlace(donor)) if donor == index => Tally::ZERO,
                // The operand's buffer would be the result, so it could be neither hoisted nor supplied.
                (Disposal::Local, _) if !has_buffer => new,
                (Disposal::Local, Choice::InPlace(donor))
                    if late_donors.contains(donor) || !donors.contains(&param) =>
                {
                    copy
                }
                (Disposal::Local, _) if late_donors.is_empty() && donors.contains(&param) => Tally::ZERO,
                // Callers that hoped to pass one buffer for the result and a donor need another.
                (Disposal::Local, _) => Tally::allocation(result.bytes),
                _ if has_buffer => copy,
                _ => new + copy,
            },
            Choice::Borrowed | Choice::Flagged if *ours == Choice::Plain => new + copy,
            Choice::Unused => Tally::ZERO,
            _ if has_buffer => copy,
            _ => Tally::ZERO,
        }
    }

    /// For a call result that dies in the caller.
    fn kept(&self, site: &Site, index: usize, result: &ResultSurvey, theirs: &Choice, has_scratch: bool) -> Tally {
        let SiteResult { fate, destination, ref donors, hides_sizes, is_wanted_earlier, .. } = site.results[index];
        let copy = Tally::copy(result.bytes) * site.frequency;
        let buffer = match fate {
            Fate::Allocated { is_movable: true, .. } if has_scratch => Tally::ZERO,
            Fate::Allocated { is_movable: true, frequency } if self.packs => {
                Tally { allocations: 0.0, ..Tally::allocation(result.bytes) } * frequency
            }
            Fate::Allocated { frequency, .. } => {
                let idle = if frequency < site.frequency { self.model.idle_byte * result.bytes } else { 0.0 };
                Tally::allocation(result.bytes) * frequency + Tally::other(idle)
            }
            _ => Tally::ZERO,
        };
        let moved = if destination.is_some() { copy } else { Tally::ZERO };
        let fits = |place: Type| match layout_of(theirs) {
            Some(layout) => self.module.always_casts(place, layout),
            None => self
                .module
                .memref(place)
                .is_some_and(|place| self.module.strided(place) == Some(Strided::row_major(place.sizes()))),
        };
        match *theirs {
            Choice::OutParam { is_bound: false, .. } if destination.is_some_and(fits) => Tally::ZERO,
            Choice::OutParam { .. } if site.is_recursive && !donors.is_empty() => {
                Tally::allocation(result.bytes) * site.frequency + moved
            }
            Choice::OutParam { .. } => buffer + moved,
            Choice::InPlace(param) => match site.operands[param] {
                Disposal::Local | Disposal::Param { is_disposable: true, .. } if donors.contains(&param) => moved,
                // Its buffer is not the one that the rest of the plan counts on.
                Disposal::Local | Disposal::Param { is_disposable: true, .. } => {
                    buffer + moved + Tally::allocation(result.bytes)
                }
                _ if fate == Fate::Reused => Tally::allocation(result.bytes) * site.frequency + copy + moved,
                _ => buffer + copy + moved,
            },
            // An out-param shows the caller the sizes, without which a loop can neither hoist nor rotate.
            Choice::Plain if hides_sizes || is_wanted_earlier => moved + Tally::allocation(result.bytes),
            _ => moved,
        }
    }
}
