//! The price of IR. Every figure that bufsat prints or optimises is made of the weights here.

mod model;
mod peak;
mod price;
mod usage;

pub use model::CostModel;
pub(crate) use peak::{Footprint, Lifetime};
pub(crate) use price::{Charge, Price, price};
pub use usage::Usage;
