//! What the plan holds at each moment, so that each reuse can be priced by how far it raises the peak.

use super::storage::Storage;
use crate::analysis::buffers::BaseId;
use crate::ir::Map;
use crate::memory::pressure::{Pressure, Reservation};

/// It starts from a plan in which no buffer waits, and follows the real plan as that is made.
pub(super) struct Ledger {
    pressure: Pressure,
    /// By base, its storage in the first plan.
    origins: Map<BaseId, usize>,
    /// Per storage of the first plan, what it holds until one of its bases is assigned.
    unassigned: Vec<Option<Reservation>>,
}

impl Ledger {
    pub fn new(mut pressure: Pressure, storages: &[Storage]) -> Ledger {
        let unassigned: Vec<Option<Reservation>> = storages.iter().map(|storage| storage.reserved).collect();
        unassigned.iter().flatten().for_each(|&reservation| pressure.reserve(reservation));
        let origins = storages.iter().enumerate().flat_map(|(index, it)| it.members().map(move |base| (base, index)));
        Ledger { pressure, origins: origins.collect(), unassigned }
    }

    fn unassigned(&self, base: BaseId) -> Option<Reservation> {
        self.unassigned[*self.origins.get(&base)?]
    }

    /// How far the peak rises if a storage that holds `held` takes the base too, which alone needs `needed`.
    pub fn rise(&self, held: Reservation, base: BaseId, needed: Reservation) -> f64 {
        let own: Option<Reservation> = self.unassigned(base);
        let shared: f64 = self.pressure.rise([Some(held), own], held.merged(own.unwrap_or(needed)));
        if own.is_some() { shared } else { shared - self.pressure.rise([None, None], needed) }
    }

    /// Records that, and returns what the storage then holds. A parameter needs nothing.
    pub fn assign(
        &mut self,
        held: Option<Reservation>,
        base: BaseId,
        needed: Option<Reservation>,
    ) -> Option<Reservation> {
        let own: Option<Reservation> = self.origins.get(&base).and_then(|&index| self.unassigned[index].take());
        held.into_iter().chain(own).for_each(|old| self.pressure.release(old));
        let new: Reservation = held.into_iter().chain(own).fold(needed?, Reservation::merged);
        self.pressure.reserve(new);
        Some(new)
    }
}
