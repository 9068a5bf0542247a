//! Looks at each function and its callers, to learn what rules may ask and where costs lie.

mod callers;
mod results;
mod sites;
mod surveyor;

pub(super) use callers::{Demand, survey_callers, with_results_detached};
pub(super) use results::{ResultSurvey, is_scalar};
pub(super) use sites::{Buffer, Disposal, Site, Supply};

use super::facts::{Facts, Ownership, ParamFacts, ResultFacts};
use crate::analysis::buffers::{Buffers, Context};
use crate::analysis::call_graph::CallGraph;
use crate::ir::{Module, Op, OrderedMap};
use crate::memory::policy::Policy;
use crate::memory::scratch::SCRATCH_LIMIT;
use surveyor::Surveyor;

#[derive(Default)]
pub(super) struct Survey {
    /// None for a result that is no ranked memref.
    pub results: Vec<Option<ResultSurvey>>,
    pub sites: Vec<Site>,
    /// What allocating the temporaries that a caller could supply costs, over all runs.
    pub temporaries_cost: f64,
    /// What a caller would have to supply for one call, for the functions below too.
    pub supply: Supply,
}

pub(super) type Surveys = OrderedMap<Op, Survey>;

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
    let donors = |callee: Op, result: usize| {
        callees.get(&callee).map(|callee| callee.result(result).map(|result| result.donors.clone()).unwrap_or_default())
    };
    let mut surveyor = Surveyor::new(module, &buffers, policy, &donors);
    let results = demands.iter().enumerate().map(|(index, demand)| surveyor.result(module, index, demand)).collect();
    let sites: Vec<Site> = graph.calls_in(function).iter().filter_map(|&call| surveyor.site(module, call)).collect();
    let (temporaries_cost, mut supply) = surveyor.temporaries(module, &sites);
    // Calls take turns, so they share what they are given.
    let needs =
        sites.iter().filter(|site| site.reaches_entry).filter_map(|site| Some(callees.get(&site.callee)?.supply));
    let most: Supply = needs.fold(Supply::default(), Supply::max);
    supply = Supply { count: supply.count + most.count, bytes: supply.bytes + most.bytes };
    if policy.packs {
        supply.count = supply.count.min(1.0);
    }
    let is_possible: bool = supply.count <= SCRATCH_LIMIT as f64 && !graph.is_recursive(function);
    Survey { results, sites, temporaries_cost, supply: if is_possible { supply } else { Supply::default() } }
}

impl Survey {
    pub fn result(&self, index: usize) -> Option<&ResultSurvey> {
        self.results.get(index)?.as_ref()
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
            has_temporaries: self.supply.count > 0.0,
            ..Facts::default()
        }
    }
}
