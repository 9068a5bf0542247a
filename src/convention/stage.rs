//! The convention stage of the default pipeline: layouts first, then everything else together.

use std::sync::Arc;

use super::choice::{Choice, Facts, Offer, Ownership, ParamFacts, ResultFacts, Slot};
use super::cost::CostModel;
use super::egraph::{Saturator, Slots};
use super::emit::{Convention, ResultPlan};
use super::legality::Judge;
use super::pin::{Pin, Pins, why_fixed};
use super::price::{Pricer, layout_cost};
use super::selection::{Extractor, Ledger, Selection};
use super::survey::{self, Disposal, Surveys};
use super::tally::Tally;
use super::variables::{Key, Variable};
use crate::analysis::buffers::Context;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::frequency::Frequencies;
use crate::analysis::grants::Outlook;
use crate::analysis::layouts::{ProvenLayouts, proven_layouts};
use crate::dialect::function::Side;
use crate::dialect::notes;
use crate::ir::{List, Mask, Module, Op, OrderedMap, Set, Type};
use crate::memory::narrow;
use crate::memory::policy::Policy;

pub(crate) struct Stage<'a> {
    pub graph: &'a CallGraph,
    pub saturator: Saturator<'a>,
    pub policy: Policy<'a>,
    pub model: &'a CostModel,
    pub frequencies: &'a Frequencies,
    pub extractor: Extractor,
    pub packs: bool,
    pub modifies_public: bool,
    pub pins: &'a [Pin],
    /// Whether `Selection::predicted` is wanted.
    pub tallies: bool,
}

impl<'a> Stage<'a> {
    /// A layout that is proven holds whatever else is chosen, so these slots can be settled first.
    pub fn narrow_layouts(&mut self, module: &mut Module) -> Selection {
        let mut layouts: Vec<(Op, ProvenLayouts)> = proven_layouts(module, self.graph);
        let types = layouts.iter().flat_map(|(_, proven)| proven.params.iter().chain(&proven.results));
        let mut selection: Selection = Selection::with_capacity(types.flatten().count());
        for (function, proven) in &layouts {
            let params = proven.params.iter().map(|&proven| ParamFacts { proven, ..ParamFacts::default() }).collect();
            let results =
                proven.results.iter().map(|&proven| ResultFacts { proven, ..ResultFacts::default() }).collect();
            let facts: Facts = Facts { is_changeable: true, params, results, ..Facts::default() };
            let slots = self.saturator.layouts(module, *function, &facts).into_iter();
            selection
                .variables
                .add(*function, slots.map(|(slot, offers)| (slot, Variable { offers, ..Variable::default() })));
        }
        let keys: Vec<Key> = selection.variables.entries().iter().map(|(key, _)| *key).collect();
        self.solve(&mut selection, self.pins(module, true), |ledger| {
            for &(function, slot) in &keys {
                let declared = match slot {
                    Slot::ParamLayout(index) => module.signature(function).0[index],
                    Slot::ResultLayout(index) => module.signature(function).1[index],
                    _ => continue,
                };
                let (bytes, runs) =
                    (self.frequencies.type_bytes(module, declared), self.frequencies.of_function(function).max(1.0));
                let cost = |choice: &Choice| layout_cost(module, self.model, layout(choice).unwrap_or(declared), bytes);
                ledger.single((function, slot), |choice| Tally::other(cost(choice) * runs));
            }
        });
        for (function, ProvenLayouts { params, results }) in &mut layouts {
            let chosen = |slot: Slot| layout(selection.choice((*function, slot)));
            params.iter_mut().enumerate().for_each(|(index, ty)| *ty = chosen(Slot::ParamLayout(index)));
            results.iter_mut().enumerate().for_each(|(index, ty)| *ty = chosen(Slot::ResultLayout(index)));
        }
        narrow::apply(module, self.graph, &layouts);
        for (function, _) in layouts.iter().filter(|(function, _)| !self.graph.is_recursive(*function)) {
            let is_widenable = |index: usize| {
                let variable = selection.variables.get((*function, Slot::ParamLayout(index)));
                (index, variable.is_some_and(|variable| variable.barred.is_empty() && variable.chosen > 0))
            };
            notes::set(
                module,
                *function,
                Side::Params,
                notes::WIDENABLE,
                (0..module.params(*function).len()).map(is_widenable),
            );
        }
        selection
    }

    /// `context` must have the summary of every function; it gains the grants.
    pub fn choose(&mut self, module: &mut Module, context: &mut Context) -> (Selection, Vec<Convention>) {
        let graph = self.graph;
        let mut demands = survey::survey_callers(module, graph, context, Outlook::Certain);
        let mut hoped = survey::with_results_detached(module, graph, context);
        if let Some(hoped) = &mut hoped {
            demands = survey::survey_callers(module, graph, hoped, Outlook::Hopeful);
        }
        let (is_hopeful, hoped) = (hoped.is_some(), hoped.as_ref().unwrap_or(context));
        let mut selection: Selection =
            Selection::with_capacity(demands.values().map(|results| results.len() + 1).sum());
        let mut surveys: Surveys = Surveys::default();
        let mut ownerships: OrderedMap<Op, List<Ownership>> = OrderedMap::default();
        for component in graph.components() {
            let mut facts = Vec::new();
            for &function in component {
                let mut survey = match module.is_external(function) {
                    true => survey::Survey::default(),
                    false => survey::survey(module, graph, hoped, self.policy, &surveys, &demands[&function], function),
                };
                if is_hopeful {
                    survey.confirm_allocs(module, graph, context, function);
                }
                let is_changeable = self.is_changeable(module, function);
                facts.push(Facts {
                    is_changeable,
                    packs: self.packs,
                    ..survey.facts(module, context, &demands[&function], function)
                });
                surveys.insert(function, survey);
            }
            for ((&function, slots), facts) in
                component.iter().zip(self.saturator.component(module, graph, component, &facts)).zip(facts)
            {
                admit(&Judge { module, graph, context, survey: &surveys[&function], function }, slots, &mut selection);
                if let Some(survey) = surveys.get_mut(&function) {
                    survey.note_sizes(&selection, function);
                }
                ownerships.insert(function, facts.results.iter().map(|result| result.ownership).collect());
            }
        }
        let donated = donated_params(&surveys);
        let pricer = Pricer {
            module,
            context,
            packs: self.packs,
            model: self.model,
            frequencies: self.frequencies,
            surveys: &surveys,
            donated: &donated,
        };
        self.solve(&mut selection, self.pins(module, false), |ledger| {
            graph.components().iter().flatten().for_each(|&function| pricer.price(function, ledger))
        });
        // Callers first, since a result that they only pass on can go once theirs has.
        let changeable =
            graph.components().iter().rev().flatten().filter(|&&function| self.is_changeable(module, function));
        let conventions = changeable.map(|&function| {
            self.convention(module, &selection, &surveys[&function], &ownerships[&function], &donated, function)
        });
        let conventions = conventions.filter(Convention::changes_anything).collect();
        (selection, conventions)
    }

    fn solve(&self, selection: &mut Selection, pins: Pins, price: impl Fn(&mut Ledger)) {
        selection.solve(self.model, self.extractor, pins, &price);
        if self.tallies {
            selection.tally(self.model, price);
        }
    }

    fn is_changeable(&self, module: &Module, function: Op) -> bool {
        why_fixed(module, self.graph, function, self.modifies_public).is_none()
    }

    fn pins<'m>(&'m self, module: &'m Module, of_layouts: bool) -> Pins<'m> {
        Pins { pins: self.pins, module, graph: self.graph, modifies_public: self.modifies_public, of_layouts }
    }

    fn convention(
        &self,
        module: &Module,
        selection: &Selection,
        survey: &survey::Survey,
        ownerships: &[Ownership],
        donated: &Set<(Op, usize)>,
        function: Op,
    ) -> Convention {
        let chosen = |index: usize| selection.choice((function, Slot::Result(index)));
        let kept_params: Mask = (0..module.params(function).len())
            .map(|index| *selection.choice((function, Slot::Param(index))) == Choice::Plain)
            .collect();
        let mut taken: Set<usize> = (0..ownerships.len())
            .filter_map(|index| if let Choice::InPlace(param) = chosen(index) { Some(*param) } else { None })
            .collect();
        let plan = |(index, &ownership): (usize, &Ownership)| {
            let mut plan = ResultPlan::of(chosen(index).clone());
            match (&plan.choice, survey.result(index)) {
                (Choice::Plain, Some(result)) => plan.is_copied = result.is_detachable && ownership != Ownership::Owned,
                (Choice::OutParam { is_bound: true, .. }, Some(result)) => plan.only_alloc = result.only_alloc,
                (Choice::OutParam { layout, .. }, Some(result)) => {
                    // Where one cast is enough, a copy would only be removed again.
                    let declared: Type = module.signature(function).1[index];
                    let fits = |ty: Type| module.element_count(ty).is_some() && module.always_casts(ty, declared);
                    plan.only_alloc =
                        result.only_alloc.filter(|&buffer| layout.is_none() && fits(module.type_of(buffer)));
                    plan.tied = result
                        .donors
                        .iter()
                        .copied()
                        .find(|&param| donated.contains(&(function, param)) && taken.insert(param));
                }
                _ => {}
            }
            plan
        };
        let results = ownerships.iter().enumerate().map(plan).collect();
        Convention { function, kept_params, results, is_recorded: !self.graph.is_internal(function) }
    }
}

fn layout(choice: &Choice) -> Option<Type> {
    if let Choice::Layout(ty) = choice { Some(*ty) } else { None }
}

fn admit(judge: &Judge, slots: Slots, selection: &mut Selection) {
    let judged = |(slot, offers): (Slot, Arc<[Offer]>)| {
        let refusal = |offer: &Offer| judge.check(slot, &offer.choice, offers.iter().map(|rival| &rival.choice)).err();
        let refused: Box<[(Offer, &str)]> =
            offers.iter().filter_map(|offer| refusal(offer).map(|reason| (offer.clone(), reason))).collect();
        let legal = offers.iter().filter(|&offer| refused.iter().all(|(other, _)| other != offer)).cloned();
        let offers: Arc<[Offer]> = if refused.is_empty() { offers } else { legal.collect() };
        (slot, Variable { offers, refused, ..Variable::default() })
    };
    selection.variables.add(judge.function, slots.into_iter().map(judged));
}

/// The parameters for which some call passes a buffer that dies there.
fn donated_params(surveys: &Surveys) -> Set<(Op, usize)> {
    let sites = surveys.values().flat_map(|survey| &survey.sites);
    sites
        .flat_map(|site| {
            site.operands
                .iter()
                .enumerate()
                .filter(|(_, operand)| **operand != Disposal::Live)
                .map(|(index, _)| (site.callee, index))
        })
        .collect()
}
