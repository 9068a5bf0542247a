//! What the rewriter could do and did, as data and as tables, JSON, CSV and HTML.

mod abi;
mod candidates;
mod compare;
mod explore;
mod format;
mod header;
mod html;
mod measure;
mod obstacles;
mod pareto;
mod render;
mod sheet;
mod tables;

pub use crate::cost::Usage;
pub use abi::Abi;
pub use compare::{Compare, Comparison, Figures, Total, Trial};
pub use explore::{Alternative, Alternatives, Exploration, Explore};
pub use format::Format;
pub use header::CHeader;
pub use obstacles::Obstacle;
pub use pareto::{Front, Pareto, Plan};
