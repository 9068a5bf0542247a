//! Chooses how every function passes its buffers.

pub(crate) mod choice;
pub(crate) mod coalescing;
mod cost;
mod egraph;
mod emit;
mod forced;
mod legality;
pub(crate) mod pbqp;
pub(crate) mod pin;
mod price;
pub(crate) mod rules;
pub(crate) mod selection;
pub(crate) mod stage;
mod survey;
pub(crate) mod tally;
pub(crate) mod variables;

pub use cost::CostModel;
pub(crate) use egraph::{Inspection, Picture, Reasoning, Saturator, Statistics};
pub(crate) use forced::{OutParamOptions, drop_equivalent_results, results_to_out_params};
pub use rules::{Argument, Rule, RuleSet};
