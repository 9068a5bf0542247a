//! Expected amounts of what the cost model weighs.

use std::ops::{Add, Mul};

use super::cost::CostModel;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub allocations: f64,
    pub allocated: f64,
    pub copied: f64,
    /// Parameters, flags, layouts and idle bytes, already weighted.
    pub other: f64,
}

impl Tally {
    pub const ZERO: Tally = Tally { allocations: 0.0, allocated: 0.0, copied: 0.0, other: 0.0 };

    pub fn allocation(bytes: f64) -> Tally {
        Tally { allocations: 1.0, allocated: bytes, ..Tally::ZERO }
    }

    pub fn copy(bytes: f64) -> Tally {
        Tally { copied: bytes, ..Tally::ZERO }
    }

    pub fn other(other: f64) -> Tally {
        Tally { other, ..Tally::ZERO }
    }

    pub fn weigh(self, model: &CostModel) -> f64 {
        self.allocations * model.allocation
            + self.allocated * model.allocated_byte
            + self.copied * model.copied_byte
            + self.other
    }
}

impl Add for Tally {
    type Output = Tally;

    fn add(self, more: Tally) -> Tally {
        Tally {
            allocations: self.allocations + more.allocations,
            allocated: self.allocated + more.allocated,
            copied: self.copied + more.copied,
            other: self.other + more.other,
        }
    }
}

impl Mul<f64> for Tally {
    type Output = Tally;

    fn mul(self, times: f64) -> Tally {
        Tally {
            allocations: self.allocations * times,
            allocated: self.allocated * times,
            copied: self.copied * times,
            other: self.other * times,
        }
    }
}
