//! The three rounds of choices: workers, layouts, and then all other conventions together.

use super::adapter::{self, Adapted, Application, Delivery, Fault, Snippets};
use super::egraph::{Saturator, Slots};
use super::estimate::{Estimator, crossing};
use super::facts::{Facts, Ownership, ParamFacts, ResultFacts};
use super::instance::Offer;
use super::legality::{Legality, aliases_of_params, exclude};
use super::pin::{Pin, Pins, why_fixed};
use super::refine::refine;
use super::rules::RuleSet;
use super::rules::convention::Core;
use super::selection::{Extractor, Selection};
use super::slot::{Key, Round, Slot};
use super::survey::{self, Disposal, Survey, Surveys};
use super::variables::{Choice, Variable};
use super::workers;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::grants::{self, Outlook};
use crate::analysis::layouts::proven_layouts;
use crate::analysis::summary::summarize;
use crate::diagnostic::{DiagnosticKind, Result};
use crate::dialect::function::Side;
use crate::dialect::notes;
use crate::edit::detach_result;
use crate::ir::{Map, Module, Op, Set, Type};
use crate::memory::cleanup;
use crate::memory::policy::Policy;

/// At an effort of one, the trials of a round rewrite about this many ops in all.
const OPS_TRIED: usize = 30_000;
/// Fewer trials than this seldom find a gain, and each takes as long as the rest of the rewrite.
const FEWEST_TRIALS: usize = 8;
/// A trial of workers runs more stages, and counts for this many.
const WORKER_TRIAL: usize = 4;
/// What a trial takes besides its ops.
const OPS_PER_TRIAL: usize = 50;

pub(crate) struct Stage<'a> {
    pub graph: &'a CallGraph,
    pub rules: &'a RuleSet,
    pub saturator: Saturator<'a>,
    pub policy: Policy<'a>,
    pub extractor: Extractor,
    pub effort: u32,
    pub modifies_public: bool,
    pub pins: &'a [Pin],
    /// Runs the later stages on a module, and gives its cost.
    pub finish: &'a dyn Fn(Module) -> f64,
}

/// What applying the choices needs to know of the survey.
#[derive(Default)]
struct Hints {
    /// By function, its slots that have a choice.
    slots: Map<Op, Vec<Slot>>,
    /// The parameters for which some call passes a buffer that dies there.
    donated: Set<(Op, usize)>,
    /// The results that must be copied if they stay plain.
    lent: Vec<(Op, usize)>,
}

impl Stage<'_> {
    pub fn add_workers(&mut self, module: &mut Module) -> Result<Selection> {
        let (graph, mut selection) = (self.graph, Selection::default());
        let is_pinned: bool = self.pins.iter().any(|pin| pin.choices.iter().any(|choice| choice.0 == Slot::Body));
        let budget: usize = self.budget(module) / WORKER_TRIAL;
        let wants_clones: bool = (budget > 1 || is_pinned || self.extractor != Extractor::Exact)
            && self.rules.conventions().any(|it| it.core == Some(Core::Clones));
        let partitions = if wants_clones {
            workers::partitions(module, graph, &summarize(module, graph))
        } else {
            Default::default()
        };
        for &function in graph.components().iter().flatten() {
            let is_fixed_but_called: bool = workers::is_fixed_but_called(module, graph, function);
            let disagreements: Vec<&str> =
                partitions.get(&function).into_iter().flatten().map(|&(what, _)| what).collect();
            if is_fixed_but_called || !disagreements.is_empty() {
                let facts = Facts { is_fixed_but_called, disagreements, ..Facts::default() };
                let slots: Slots = self.saturator.early_slots(module, self.graph, function, &facts, Round::Workers);
                self.admit(module, &mut selection, function, slots, &mut Snippets::default(), |_, choice| {
                    let is_apt: bool = choice.instance.core() == Some(Core::Wrapper) && is_fixed_but_called
                        || !workers::cloned_for(&partitions, function, &choice.instance).is_empty();
                    is_apt.then_some(()).ok_or("its callers have no need of that")
                });
            }
        }
        self.solve(module, &mut selection, Round::Workers, |_| {})?;
        let cloned = |module: &Module, function: Op, choice: &Choice| {
            workers::cloned_for(&partitions, function, &choice.instance).len().saturating_sub(1)
                * module.ops_with_buffers(function).len()
        };
        let apply = |module: &mut Module, selection: &Selection, options: &[usize]| {
            let (mut room, mut is_changed) = (self.policy.model.clone_limit, false);
            for ((&(function, _), variable), &option) in selection.variables.iter().zip(options) {
                let Some(choice) =
                    variable.option(option).filter(|choice| cloned(module, function, choice) as f64 <= room)
                else {
                    continue;
                };
                room -= cloned(module, function, choice) as f64;
                workers::apply(module, graph, &partitions, function, &choice.instance);
                is_changed = true;
            }
            is_changed.then(|| cleanup::module(module));
        };
        // Wrappers are tried however large the module is.
        self.refine(module, &mut selection, if self.effort > 0 { budget.max(2) } else { 0 }, apply);
        apply(module, &selection, &selection.chosen());
        Ok(selection)
    }

    /// A layout that is proven holds whatever else is chosen, so these slots can be settled first.
    pub fn narrow_layouts(&mut self, module: &mut Module) -> Result<Selection> {
        let (mut selection, mut snippets) = (Selection::default(), Snippets::default());
        for (function, proven) in proven_layouts(module, self.graph) {
            if proven.params.iter().chain(&proven.results).any(Option::is_some) {
                let params =
                    proven.params.iter().map(|&proven| ParamFacts { proven, ..ParamFacts::default() }).collect();
                let results =
                    proven.results.iter().map(|&proven| ResultFacts { proven, ..ResultFacts::default() }).collect();
                let facts = Facts { is_changeable: true, params, results, ..Facts::default() };
                let slots: Slots = self.saturator.early_slots(module, self.graph, function, &facts, Round::Layouts);
                self.admit(module, &mut selection, function, slots, &mut snippets, |_, choice| {
                    choice
                        .instance
                        .convention
                        .keeps_buffer
                        .then_some(())
                        .ok_or("a layout's convention must keep the buffer")
                });
            }
        }
        self.solve(module, &mut selection, Round::Layouts, |selection| {
            for key in selection.variables.keys().copied().collect::<Vec<Key>>() {
                selection.add_single(key, |choice| Some(crossing(module, self.policy, key, choice, 0)));
            }
        })?;
        let variables: Vec<(&Key, &Variable)> =
            selection.variables.iter().filter(|(_, variable)| variable.chosen > 0).collect();
        for own in variables.chunk_by(|a, b| a.0.0 == b.0.0) {
            let function: Op = own[0].0.0;
            let is_widenable = |(key, variable): &(&Key, &Variable)| match key.1.position()? {
                (Side::Params, index) => {
                    let is_rigid: bool = self.graph.is_recursive(function) || module.takes_bare_pointers(function);
                    Some((index, variable.barred.is_empty() && !is_rigid))
                }
                (Side::Results, _) => None,
            };
            let widenable: Vec<(usize, bool)> = own.iter().filter_map(is_widenable).collect();
            notes::set(module, function, Side::Params, notes::WIDENABLE, widenable);
            let applications: Vec<Application> = own
                .iter()
                .filter_map(|(key, _)| Some(Application { instance: &selection.choice(**key)?.instance, tied: None }))
                .collect();
            adapter::apply(module, function, self.graph.call_sites(function), &applications, false, &mut snippets);
        }
        (!variables.is_empty()).then(|| cleanup::module(module));
        Ok(selection)
    }

    /// Returns the choices and, by function that changed, where its new parameters and results come from.
    pub fn choose(&mut self, module: &mut Module) -> Result<(Selection, Map<Op, Adapted>)> {
        let (graph, mut snippets) = (self.graph, Snippets::default());
        let mut context = summarize(module, graph);
        let mut demands = survey::survey_callers(module, graph, &mut context, Outlook::Certain);
        grants::record(module, graph, &context);
        // It is good for estimates, and not for legality.
        let mut hoped = survey::with_results_detached(module, graph, &context);
        if let Some(hoped) = &mut hoped {
            demands = survey::survey_callers(module, graph, hoped, Outlook::Hopeful);
        }
        let (mut selection, mut surveys, mut hints) = (Selection::default(), Surveys::default(), Hints::default());
        for component in graph.components() {
            let mut facts: Vec<Facts> = Vec::new();
            for &function in component {
                let is_changeable: bool = why_fixed(module, graph, function, self.modifies_public).is_none();
                let survey: Survey = match module.is_external(function) {
                    true => Survey::default(),
                    false => survey::survey(
                        module,
                        graph,
                        hoped.as_ref().unwrap_or(&context),
                        self.policy,
                        &surveys,
                        &demands[&function],
                        function,
                    ),
                };
                facts.push(Facts {
                    is_changeable,
                    packs: self.policy.packs,
                    ..survey.facts(module, &context, &demands[&function], function)
                });
                surveys.insert(function, survey);
            }
            for ((&function, slots), facts) in
                component.iter().zip(self.saturator.component(module, graph, component, &facts)).zip(&facts)
            {
                let (survey, aliases) = (&surveys[&function], aliases_of_params(&context.summaries[&function]));
                let legality = Legality { graph, context: &context, survey, facts, function, aliases };
                hints.note(function, survey, facts, &slots);
                self.admit(module, &mut selection, function, slots, &mut snippets, |module, choice| {
                    legality.check(module, choice)
                });
            }
        }
        self.solve(module, &mut selection, Round::Conventions, |selection| {
            let estimator = Estimator { module, graph, policy: self.policy, surveys: &surveys };
            for &function in graph.components().iter().flatten() {
                estimator.add(selection, function, &hints.slots[&function]);
                exclude(module, &context.summaries[&function], selection, function, &hints.slots[&function]);
            }
        })?;
        let mut apply = |module: &mut Module, selection: &Selection, options: &[usize]| {
            self.apply(module, selection, options, (&surveys, &hints), &mut snippets)
        };
        self.refine(module, &mut selection, self.budget(module), |module, selection, options| {
            _ = apply(module, selection, options)
        });
        let adapted: Map<Op, Adapted> = apply(module, &selection, &selection.chosen());
        Ok((selection, adapted))
    }

    fn apply(
        &self,
        module: &mut Module,
        selection: &Selection,
        options: &[usize],
        (surveys, hints): (&Surveys, &Hints),
        snippets: &mut Snippets,
    ) -> Map<Op, Adapted> {
        let choice = |key: Key| {
            selection.variables.get_full(&key).and_then(|(number, _, variable)| variable.option(options[number]))
        };
        let chosen = |function: Op| hints.slots[&function].iter().filter_map(move |&slot| choice((function, slot)));
        let covered: Set<Key> = hints
            .slots
            .keys()
            .flat_map(|&function| {
                chosen(function).flat_map(move |it| it.instance.slots.iter().map(move |&slot| (function, slot)))
            })
            .collect();
        for &(function, index) in
            hints.lent.iter().filter(|&&(function, index)| !covered.contains(&(function, Slot::Result(index))))
        {
            detach_result(module, function, index);
        }
        let mut adapted: Map<Op, Adapted> = Map::default();
        // Callers first, since a result that they only pass on can go once theirs has.
        for &function in
            self.graph.components().iter().rev().flatten().filter(|&&function| chosen(function).next().is_some())
        {
            let names: Vec<&str> = chosen(function).map(|choice| choice.instance.convention.name.as_str()).collect();
            module.set_string_attr(function, notes::CONVENTIONS, &names.join(" "));
            let (mut applications, mut tied) = (Vec::new(), Set::default());
            for Choice { instance, sketch } in chosen(function) {
                let is_free = |param: usize| {
                    hints.donated.contains(&(function, param)) && !covered.contains(&(function, Slot::Param(param)))
                };
                let result = instance.slots[0].position().and_then(|(_, index)| surveys[&function].result(index));
                let donors = result
                    .filter(|_| matches!(sketch.delivery, Delivery::Supplied(_)))
                    .map_or(&[][..], |result| &result.donors);
                match instance.core() {
                    Some(core) => module.set_string_attr(
                        function,
                        notes::TEMPORARIES,
                        if core == Core::Workspace { "workspace" } else { "scratch" },
                    ),
                    None => applications.push(Application {
                        instance,
                        tied: donors.iter().copied().find(|&param| is_free(param) && tied.insert(param)),
                    }),
                }
            }
            let (calls, is_recorded) = (self.graph.call_sites(function), !self.graph.is_internal(function));
            adapted.insert(function, adapter::apply(module, function, calls, &applications, is_recorded, snippets));
        }
        cleanup::module(module);
        adapted
    }

    /// Makes a variable of each slot, with the offers that are well typed and pass the `check`.
    fn admit(
        &mut self,
        module: &mut Module,
        selection: &mut Selection,
        function: Op,
        slots: Slots,
        snippets: &mut Snippets,
        check: impl Fn(&Module, &Choice) -> std::result::Result<(), &'static str>,
    ) {
        let signature: [Vec<Type>; 2] = [module.signature(function).0.to_vec(), module.signature(function).1.to_vec()];
        for (slot, offers) in slots {
            let mut variable = Variable::default();
            for offer in offers {
                let choice = adapter::sketch(module, [&signature[0], &signature[1]], &offer.instance, snippets)
                    .map(|sketch| Choice { instance: offer.instance.clone(), sketch })
                    .map_err(|fault| self.report(module, (function, slot), &offer, fault))
                    .and_then(|choice| check(module, &choice).map(|()| choice).map_err(String::from));
                match choice {
                    Ok(choice) => variable.choices.push(choice),
                    Err(reason) => variable.refused.push((offer, reason)),
                }
            }
            selection.variables.insert((function, slot), variable);
        }
    }

    /// Warns once per rule, and returns the reason.
    fn report(
        &mut self,
        module: &Module,
        (function, slot): Key,
        offer: &Offer,
        Fault { line, message }: Fault,
    ) -> String {
        let convention = &offer.instance.convention;
        let reason: String = format!("{}:{line}: {message}", convention.file);
        if self.saturator.statistics.rejections.insert(offer.rule.clone(), reason.clone()).is_none() {
            let message = format!(
                "`{}` does not type-check for {} of @{}: {reason}",
                convention.name,
                slot.name(),
                module.symbol_name(function)
            );
            let help = format!("mend the convention, or keep the rule `{}` from offering it here", offer.rule);
            self.saturator
                .warnings
                .push(DiagnosticKind::RuleFile.warning(module.span(function), message).with_help(help));
        }
        reason
    }

    fn solve(
        &self,
        module: &Module,
        selection: &mut Selection,
        round: Round,
        estimate: impl FnOnce(&mut Selection),
    ) -> Result<()> {
        let pins = Pins {
            pins: self.pins,
            module,
            graph: self.graph,
            rules: self.rules,
            modifies_public: self.modifies_public,
            round,
        };
        pins.apply(selection)?;
        selection.add_variables();
        estimate(selection);
        if selection.solve(self.extractor, self.effort) || self.pins.is_empty() {
            return Ok(());
        }
        let key = |variable: usize| selection.variables.get_index(variable).map(|(&key, _)| key);
        Err(pins.conflict(selection.problem.clash().and_then(|[a, b]| Some([key(a)?, key(b)?]))))
    }

    /// How many trials a round may make.
    fn budget(&self, module: &Module) -> usize {
        let size: usize = module.ops_with_buffers(module.root()).len() + OPS_PER_TRIAL;
        Some(OPS_TRIED.saturating_mul(self.effort as usize) / size).filter(|&count| count >= FEWEST_TRIALS).unwrap_or(0)
    }

    fn refine(
        &self,
        module: &Module,
        selection: &mut Selection,
        budget: usize,
        mut apply: impl FnMut(&mut Module, &Selection, &[usize]),
    ) {
        if self.extractor == Extractor::Exact {
            refine(selection, budget, |selection, options| {
                let mut trial: Module = module.clone();
                apply(&mut trial, selection, options);
                (self.finish)(trial)
            });
        }
    }
}

impl Hints {
    fn note(&mut self, function: Op, survey: &Survey, facts: &Facts, slots: &Slots) {
        self.slots.insert(function, slots.iter().map(|&(slot, _)| slot).collect());
        for site in &survey.sites {
            let dying = site.operands.iter().enumerate().filter(|(_, operand)| **operand != Disposal::Live);
            self.donated.extend(dying.map(|(index, _)| (site.callee, index)));
        }
        let is_lent = |&index: &usize| {
            facts.results[index].ownership != Ownership::Owned
                && survey.result(index).is_some_and(|result| result.is_detachable)
        };
        self.lent.extend(
            (0..facts.results.len()).filter(|_| facts.is_changeable).filter(is_lent).map(|index| (function, index)),
        );
    }
}
