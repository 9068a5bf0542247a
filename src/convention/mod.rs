//! Chooses how every function passes its buffers: rules offer conventions, the extractor picks, adapters apply.

pub(crate) mod adapter;
mod egraph;
mod estimate;
mod external;
mod facts;
mod forced;
pub(crate) mod instance;
mod legality;
pub(crate) mod pbqp;
pub(crate) mod pin;
mod refine;
pub(crate) mod rules;
pub(crate) mod selection;
pub(crate) mod slot;
pub(crate) mod stage;
mod survey;
pub(crate) mod variables;
mod workers;

pub(crate) use egraph::{Claims, Class, Inspection, Limit, Picture, Reasoning, Saturator, Statistics};
pub(crate) use external::give_out_params;
pub(crate) use forced::{OutParamOptions, drop_equivalent_results, results_to_out_params};
pub use rules::{Argument, Rule, RuleSet};
