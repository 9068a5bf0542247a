//! The price of IR. Every figure that bufsat prints or optimises is made of the weights here.

mod arena;
mod model;
mod peak;
mod price;
mod usage;
mod worst;

pub(crate) use arena::{Arena, Part};
pub use model::CostModel;
pub(crate) use peak::{Footprint, Lifetime};
pub(crate) use price::{Charge, Price, price};
pub use usage::Usage;
pub use worst::{LiveBuffer, WorstPoint};
pub(crate) use worst::{highest, worst_point};
