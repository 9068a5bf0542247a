//! The buffers in which the program asks for a value to end up, with `materialize_in_destination`.

use super::context::Context;
use super::graph::{Choice, Graph, Operand, OperandId, Storage, TensorId};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Span};
use crate::dialect::tensors::Behaviour;
use crate::ir::{Def, Map, Module};

pub(super) const DESTINATION_HELP: &str =
    "the destination must be writable, and its old contents must not be needed afterwards";

impl Graph {
    /// Whether the operand's op, or its callee, materializes a value in it.
    fn is_materialized_in(&self, context: &Context, operand: &Operand) -> bool {
        match self.nodes[operand.place].behaviour {
            Behaviour::Calls => context.callee_summary(operand.at.op).params[operand.at.index()].is_destination,
            _ => operand.in_place_only && operand.writes && operand.slice.is_none(),
        }
    }

    /// The parameter that the operand is a part or an update of.
    fn parameter_under(&self, operand: &Operand) -> Option<TensorId> {
        Some(self.facts[operand.tensor].base)
            .filter(|&base| matches!(self.tensors[base].storage, Storage::Parameter { .. }))
    }

    /// Marks the tensors whose buffer may become that of a materialization. The program says to write
    /// those, so such a parameter of a public function is writable unless it is marked otherwise.
    pub fn find_destinations(&mut self, module: &Module, context: &Context) {
        let mut pending: Vec<OperandId> =
            self.operands.ids().filter(|&id| self.is_materialized_in(context, &self.operands[id])).collect();
        if pending.is_empty() {
            return;
        }
        let slots = self.slots.values().flatten();
        let entering: Map<TensorId, OperandId> =
            slots.map(|slot| (slot.argument, slot.init.unwrap_or(slot.feed))).collect();
        while let Some(id) = pending.pop() {
            let operand = &self.operands[id];
            if let Some(parameter) = self.parameter_under(operand).filter(|_| context.options.conventions) {
                let last = self.delivered.entry(parameter).or_default();
                *last = self.body.sites[operand.place].end.max(*last);
            }
            let tensor = &mut self.tensors[operand.tensor];
            if tensor.is_opaque || std::mem::replace(&mut tensor.is_destination, true) {
                continue;
            }
            pending.extend(tensor.sources.iter().map(|source| source.0).chain(entering.get(&operand.tensor).copied()));
            let Def::Argument(block, index) = module.def(tensor.value) else { continue };
            let owner = self.body.blocks[tensor.block].owner;
            if let Storage::Parameter { writable } = &mut tensor.storage {
                *writable |= context.stated_writable(module, module.block_owner(block), index as usize).is_none();
            } else if let Behaviour::Shares(_) = self.nodes[owner].behaviour {
                pending.push(self.nodes[owner].operands.end - (module.args(block).len() as u32 - index));
            }
        }
    }

    /// The parameter in which the operand would overwrite a value that is meant for the caller.
    pub fn spoiled_destination(&self, operand: &Operand) -> Option<TensorId> {
        let base = self.facts[operand.tensor].base;
        self.delivered.get(&base).is_some_and(|&last| operand.writes && operand.place > last).then_some(base)
    }

    /// Whether a copy for the operand would keep a materialized value from reaching a parameter.
    pub fn delivers(&self, context: &Context, operand: &Operand) -> bool {
        let leads_there = || operand.targets.iter().any(|target| self.tensors[target.0].is_destination);
        self.parameter_under(operand).is_some_and(|parameter| self.delivered.contains_key(&parameter))
            && (self.is_materialized_in(context, operand) || !operand.writes && leads_there())
    }

    /// The caller of a public function can tell if a value that was meant for its argument went to a copy.
    pub fn check_destinations(&self, module: &Module, context: &Context) -> Result<()> {
        let misses = |operand: &&Operand| operand.choice == Choice::Copy && self.delivers(context, operand);
        let missed = self.operands.iter().find(misses).filter(|_| context.has_plain_convention(self.op(0)));
        missed.map_or(Ok(()), |operand| Err(undeliverable(module.span(operand.at.op)).with_help(DESTINATION_HELP)))
    }
}

pub(super) fn undeliverable(span: Span) -> Diagnostic {
    DiagnosticKind::Conflict.error(span, "a value cannot be materialized in this argument of a public function")
}

pub(super) fn diverted(span: Span) -> Diagnostic {
    DiagnosticKind::Conflict.warning(span, "the result gets a new buffer instead of its destination's")
}
