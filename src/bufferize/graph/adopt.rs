//! A tensor takes over a buffer that the function has allocated and filled, and is done with.

use super::{Graph, Storage};
use crate::bufferize::body::Place;
use crate::dialect::Role;
use crate::ir::{Layout, Map, Module, Op, Set, Value};

impl Graph {
    /// Such a tensor is like any that is new: it may be updated in place, and returned as it is.
    pub(super) fn adopt_buffers(&mut self, module: &Module) {
        let (mut places, mut seen) = (Map::default(), Set::default());
        for id in self.tensors.ids() {
            let tensor = &self.tensors[id];
            let is_borrowing = |op: &Op| module.role(*op) == Role::ToTensor && !tensor.is_opaque;
            let Some(op) = module.defining_op(tensor.value).filter(is_borrowing) else { continue };
            let (source, buffer) = (module.operand(op, 0), module.strip_renames(module.operand(op, 0)));
            let is_own = |&alloc: &Op| {
                module.role(alloc) == Role::Alloc
                    && !module.is_freed_manually(alloc)
                    && module.block_of(alloc) == module.block_of(op)
                    && module.type_of(source) == module.type_of(buffer)
                    && module.memref_of(buffer).is_some_and(|memref| memref.layout == Layout::Identity)
            };
            if module.defining_op(buffer).filter(is_own).is_some_and(|alloc| seen.insert(alloc)) {
                if places.is_empty() {
                    places = self.body.places();
                }
                if self.is_done_by(module, &places, buffer, op) {
                    self.tensors[id].storage = Storage::Ours;
                }
            }
        }
    }

    /// Whether all other use of the new `buffer` has ended by the time of `taker`.
    fn is_done_by(&self, module: &Module, places: &Map<Op, Place>, buffer: Value, taker: Op) -> bool {
        let (mut pending, born, taken) = (vec![buffer], places[&module.definer(buffer)], places[&taker]);
        while let Some(view) = pending.pop() {
            for &at in module.uses(view).iter().filter(|at| at.op != taker) {
                let (access, role) = (module.access(at), module.role(at.op));
                let is_prompt = |&place: &Place| place < taken && self.body.block_at(place).captor < born;
                let mut memrefs = module.results(at.op).iter().filter(|&&result| module.is_memref(result));
                let passes_on = access.escapes
                    || access.lasts
                    || access.frees
                    || matches!(role, Role::Call | Role::Return | Role::ToTensor)
                    || module.is_indirect_call(at.op)
                    || !module.flow_targets(at).is_empty();
                if matches!(role, Role::View(_)) {
                    pending.extend(&mut memrefs);
                }
                if passes_on || memrefs.next().is_some() || !places.get(&at.op).is_some_and(is_prompt) {
                    return false;
                }
            }
        }
        true
    }
}
