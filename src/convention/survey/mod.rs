//! Looks at each function and its callers, to learn what rules may ask and what choices would cost.

mod callers;
mod results;
mod scratch;
mod sites;

pub(super) use callers::{Demand, survey_callers, with_results_detached};
pub(super) use results::ResultSurvey;
pub(super) use sites::{Demanded, Disposal, Fate, SCRATCH_LIMIT, Site, SiteResult, Temporaries};

use std::cell::LazyCell;

use smallvec::SmallVec;

use super::choice::{Facts, Ownership, ParamFacts, ResultFacts};
use crate::analysis::buffers::{BaseId, Buffers, Context};
use crate::analysis::call_graph::CallGraph;
use crate::convention::choice::{Choice, Slot};
use crate::convention::selection::Selection;
use crate::ir::{List, Map, Module, Op, OrderedMap, Value};
use crate::memory::hoist::Carried;
use crate::memory::policy::Policy;
use crate::memory::reuse::{self, Plan};

#[derive(Default)]
pub(super) struct Survey {
    /// None for a result that is no ranked memref.
    pub results: SmallVec<[Option<ResultSurvey>; 1]>,
    pub sites: Vec<Site>,
    pub temporaries: Temporaries,
    /// The bytes of the copies that no convention removes.
    pub copied: f64,
}

impl Survey {
    pub fn result(&self, index: usize) -> Option<&ResultSurvey> {
        self.results.get(index)?.as_ref()
    }
}

pub(super) type Surveys = OrderedMap<Op, Survey>;

/// One function, as the memory stages would treat it if every call result were an out-param.
struct Surveyor<'a> {
    buffers: &'a Buffers<'a>,
    policy: Policy<'a>,
    callees: &'a Surveys,
    carried: Carried,
    plan: Plan,
    /// By base.
    cell_of: Vec<Option<usize>>,
    /// The new buffers that a result is, or that it would be copied from, with that result.
    claimed: Map<BaseId, (usize, results::Claim)>,
}

/// The function must have a body. Callees that are not in `callees` are taken to be plain.
pub(super) fn survey(
    module: &mut Module,
    graph: &CallGraph,
    context: &Context,
    policy: Policy,
    callees: &Surveys,
    demands: &[Demand],
    function: Op,
) -> Survey {
    let buffers = Buffers::new(module, graph, context, function);
    let donors = |call: Op, result: usize, param: usize| is_donor(graph, callees, call, result, param);
    let plan = reuse::plan(module, &buffers, policy, Some(&donors));
    let (mut cell_of, carried) = (vec![None; buffers.bases.len()], Carried::new(module, &buffers));
    for (index, cell) in plan.cells.iter().enumerate() {
        cell.members().for_each(|base| cell_of[base as usize] = Some(index));
    }
    let mut surveyor = Surveyor { buffers: &buffers, policy, callees, carried, plan, cell_of, claimed: Map::default() };
    let results = demands.iter().enumerate().map(|(index, demand)| surveyor.result(module, index, demand)).collect();
    let mut survey = Survey { results, ..Survey::default() };
    surveyor.sites_and_temporaries(module, &mut survey);
    survey
}

impl Surveyor<'_> {
    fn cell_of(&self, base: BaseId) -> Option<usize> {
        self.cell_of[base as usize]
    }

    /// None for an op that is no direct call, or whose callee is not surveyed yet.
    fn callee_survey(&self, call: Op) -> Option<&Survey> {
        self.callees.get(&self.buffers.graph.callee(call)?)
    }
}

fn is_donor(graph: &CallGraph, callees: &Surveys, call: Op, result: usize, param: usize) -> bool {
    match graph.callee(call).and_then(|callee| callees.get(&callee)) {
        Some(callee) => callee.result(result).is_some_and(|result| result.donors.contains(&param)),
        // If a recursive callee turns out to offer no such thing, the price of the call shows it.
        None => graph.is_recursive_call(call),
    }
}

impl Survey {
    /// An `only_alloc` is replaced unchecked, so it must be unpinned by the true `context` too.
    pub fn confirm_allocs(&mut self, module: &Module, graph: &CallGraph, context: &Context, function: Op) {
        let buffers = LazyCell::new(|| Buffers::new(module, graph, context, function));
        let is_pinned = |buffer: Value| buffers.base_of(buffer).is_none_or(|base| buffers.family(base).is_pinned);
        for result in self.results.iter_mut().flatten() {
            result.only_alloc.take_if(|buffer| is_pinned(*buffer));
        }
    }

    /// Learns from the offers what the sizes of each result depend on.
    pub fn note_sizes(&mut self, selection: &Selection, function: Op) {
        for (index, result) in self.results.iter_mut().enumerate() {
            let Some((result, variable)) =
                result.as_mut().zip(selection.variables.get((function, Slot::Result(index))))
            else {
                continue;
            };
            let offered = variable.offers.iter().filter_map(|offer| match &offer.choice {
                Choice::OutParam { sizes, .. } => {
                    let mut named = List::new();
                    sizes.iter().for_each(|size| size.name_params(&mut named));
                    Some(named)
                }
                _ => None,
            });
            result.sized_by = offered.min_by_key(List::len).map(List::into_boxed_slice);
        }
    }

    pub fn facts(&self, module: &Module, context: &Context, demands: &[Demand], function: Op) -> Facts {
        let params = module
            .params(function)
            .iter()
            .map(|&param| ParamFacts { is_ignored: module.uses(param).is_empty(), proven: None });
        let origins = &context.summaries[&function].results;
        let results = origins.iter().zip(demands).enumerate().map(|(index, (origin, demand))| {
            let is_lent =
                origin.foreign || !origin.params.is_empty() || origin.siblings.iter().any(|&sibling| sibling < index);
            ResultFacts {
                is_unread: !demand.is_read,
                ownership: match (is_lent, origin.fresh) {
                    (false, _) => Ownership::Owned,
                    (true, false) => Ownership::Lent,
                    (true, true) => Ownership::SometimesOwned,
                },
                proven: None,
                destination: demand.destination,
                donors: self.result(index).map(|result| result.donors.to_vec()).unwrap_or_default(),
            }
        });
        Facts {
            params: params.collect(),
            results: results.collect(),
            has_temporaries: self.temporaries.supplied.count > 0.0,
            ..Facts::default()
        }
    }
}
