//! Chooses how every function passes its buffers.

mod choice;
mod cost;
mod egraph;
mod pbqp;
mod rules;

pub use cost::CostModel;
pub use rules::{Rule, RuleSet};
