//! Says why each convention was chosen and why each copy is still there, and shows e-graphs.

mod choices;
mod copies;
mod donors;
mod egraph;
mod explanation;
mod losers;
mod note;
mod render;
mod touches;

pub use egraph::EGraph;
pub use explanation::Explanation;
pub use note::{Note, Topic};
