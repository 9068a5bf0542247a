//! Tensors that lie in a memref. A tensor is a value, so it is copied where it would outlive the
//! memref or its contents.

use super::analysis::Analysis;
use super::body::{NEVER, Place};
use super::context::Context;
use super::graph::{Roots, Storage, TensorId};
use super::outcome::Reason;
use crate::dialect::Role;
use crate::dialect::tensors::Behaviour;
use crate::ir::{Map, Module, Op, Use, Value};

/// How many views are followed back from a memref.
const LONGEST_CHAIN: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Memory {
    Constant,
    Global(Op),
    Stack(Value),
    Other(Value),
}

pub(super) fn memory_of(module: &Module, context: &Context, buffer: Value) -> Memory {
    let views = std::iter::successors(Some(buffer), |&view| module.viewed(view));
    let root = views.take(LONGEST_CHAIN).last().unwrap_or(buffer);
    match module.defining_op(root).map(|op| (op, module.role(op))) {
        Some((_, Role::StackAlloc)) => Memory::Stack(root),
        Some((op, Role::GetGlobal)) => match context.calls.lookup(module, op, "name") {
            Some(global) if module.is_constant_global(global) => Memory::Constant,
            global => Memory::Global(global.unwrap_or(op)),
        },
        _ => Memory::Other(root),
    }
}

impl Analysis<'_> {
    /// Runs once every operand is decided. One more copy cannot make any of those choices wrong.
    pub fn protect_borrowed(&mut self, module: &Module, context: &Context) {
        let graph = &self.graph;
        let lender = |id: TensorId| {
            let op = module.defining_op(graph.tensors[id].value).filter(|&op| module.role(op) == Role::ToTensor)?;
            let memory = memory_of(module, context, module.operand(op, 0));
            (memory != Memory::Constant && graph.tensors[id].storage != Storage::Ours).then_some((id, memory))
        };
        let mut borrowed: Vec<(TensorId, Memory)> = graph.tensors.ids().filter_map(lender).collect();
        let is_watched = |found: &(TensorId, Memory)| {
            self.options.conventions || matches!(found.1, Memory::Global(global) if context.state.contains(&global))
        };
        let watched: Vec<(TensorId, Memory)> = borrowed.iter().copied().filter(is_watched).collect();
        if !watched.is_empty() {
            self.take_snapshots(module, context, &watched);
        }
        // As in mlir-opt, a pass leaves other memrefs to the program.
        borrowed.retain(|&(id, memory)| {
            !self.snapshots.contains(&self.graph.tensors[id].place)
                && (self.options.conventions || !matches!(memory, Memory::Other(_)))
        });
        if !borrowed.is_empty() {
            self.copy_what_leaves(module, &borrowed);
            self.find_buffers();
        }
    }

    fn copy_what_leaves(&mut self, module: &Module, borrowed: &[(TensorId, Memory)]) {
        let mut families: Map<TensorId, Roots> = Map::default();
        for &(id, _) in borrowed {
            *families.entry(self.aliases.family(id)).or_default() |= self.graph.facts[id].roots;
        }
        for id in self.graph.operands.ids() {
            let (graph, operand) = (&self.graph, &self.graph.operands[id]);
            let leaves = match graph.nodes[operand.place].behaviour {
                Behaviour::Yields(_) => module.frees_stack(graph.op(graph.body.block_at(operand.place).owner)),
                behaviour => matches!(behaviour, Behaviour::Returns),
            };
            let roots = families.get(&self.aliases.family(operand.tensor));
            if leaves && roots.is_some_and(|roots| roots & graph.facts[operand.tensor].roots != 0) {
                self.graph.choose_copy(id, Reason::Borrowed);
            }
        }
    }

    /// Finds the tensors whose memref is written or freed between their definition and their last read.
    fn take_snapshots(&mut self, module: &Module, context: &Context, borrowed: &[(TensorId, Memory)]) {
        let graph = &self.graph;
        // Each write comes with the tensor, if any, whose own contents it puts back.
        let (mut writes, mut calls) = (Map::<Memory, Vec<(Place, Option<TensorId>)>>::default(), Vec::new());
        for (place, site) in graph.body.sites.numbered().skip(1) {
            let is_indirect = module.is_indirect_call(site.op);
            calls.extend((module.role(site.op) == Role::Call || is_indirect).then_some((place, None)));
            for (index, &buffer) in module.operands(site.op).iter().enumerate() {
                let changes = || {
                    let access = module.access(Use::new(site.op, index));
                    (access.writes || access.frees) && module.role(site.op) != Role::ToTensor
                };
                if module.is_memref(buffer) && changes() {
                    let write = (place, self.written_back(module, place, buffer));
                    writes.entry(memory_of(module, context, buffer)).or_default().push(write);
                }
            }
        }
        let mut lives: Map<TensorId, (Place, Place)> = Map::default();
        for operand in graph.operands.iter().filter(|operand| operand.reads) {
            let (first, last) = lives.entry(self.aliases.family(operand.tensor)).or_insert((NEVER, 0));
            let lends: bool = module.role(graph.op(operand.place)) == Role::ToBuffer;
            *last =
                if operand.captures || lends || graph.is_read_late(operand) { NEVER } else { operand.place.max(*last) };
            // What is carried round a loop meets the writes above its definition too.
            if let Behaviour::Feeds = graph.nodes[operand.place].behaviour {
                *first = graph.body.block_at(operand.place).owner.min(*first);
            }
        }
        for &(id, memory) in borrowed.iter().filter(|found| !graph.tensors[found.0].is_destination) {
            let tensor = &graph.tensors[id];
            let Some(&(first, last)) = lives.get(&self.aliases.family(id)) else { continue };
            let end = if last == NEVER { NEVER } else { graph.body.horizon(tensor.block, last) };
            let meets = |writes: &Vec<(Place, Option<TensorId>)>| {
                let next = writes.partition_point(|write| write.0 < first.min(tensor.place));
                writes[next..].iter().find(|write| write.1 != Some(id)).is_some_and(|write| write.0 <= end)
            };
            // A tensor that may write its memref has that to itself.
            let is_shared =
                matches!(memory, Memory::Global(_)) && tensor.storage != Storage::Foreign { writable: true };
            if writes.get(&memory).is_some_and(meets) || is_shared && meets(&calls) {
                self.snapshots.insert(tensor.place);
            }
        }
    }

    /// The tensor that the op at `place` puts into the very memref that holds it.
    fn written_back(&self, module: &Module, place: Place, buffer: Value) -> Option<TensorId> {
        let source: TensorId = self.buffer_of(self.graph.nodes[place].operands.clone().next()?)?;
        let lender: Op = module.defining_op(self.graph.tensors.get(source)?.value)?;
        let is_home: bool = module.role(lender) == Role::ToTensor
            && module.strip_renames(module.operand(lender, 0)) == module.strip_renames(buffer);
        (module.offers_destination(self.graph.op(place)) && is_home).then_some(source)
    }
}
