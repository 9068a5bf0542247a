//! When it pays to hold on to a buffer.

use crate::analysis::frequency::Frequencies;
use crate::cost::CostModel;

/// What the memory stages weigh their choices with.
#[derive(Clone, Copy)]
pub(crate) struct Policy<'a> {
    pub frequencies: &'a Frequencies,
    pub model: &'a CostModel,
    /// Temporaries will share one workspace.
    pub packs: bool,
    /// Entry points are to allocate nothing, whatever that costs.
    pub forbids_allocation: bool,
    /// What the budget of the search for offsets is multiplied by.
    pub effort: u32,
}

impl Policy<'_> {
    pub fn allocation_cost(&self, bytes: f64) -> f64 {
        self.model.allocation + self.model.allocated_byte * bytes
    }

    /// Whether saving `count` allocations of `bytes` is worth holding `idle` bytes between uses.
    pub fn pays(&self, count: f64, bytes: f64, idle: f64) -> bool {
        count > 0.0 && count * self.allocation_cost(bytes) >= self.model.idle_byte * idle
    }
}
