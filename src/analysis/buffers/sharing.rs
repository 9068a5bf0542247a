//! When one op can read and write the same memory.

use super::{BaseId, Buffers, Cover};
use crate::analysis::sizes::{Numbers, Size};
use crate::analysis::slices::Slices;
use crate::ir::{Layout, List, Module, Op, Use, Value};

/// In an op with more operands, not every input is tried for every output.
const CANDIDATE_LIMIT: usize = 128;

impl Buffers<'_> {
    /// Whether `op` stays correct if its operands `input` and `output` are the same elements.
    pub fn may_overlay(&self, module: &Module, op: Op, input: usize, output: usize) -> bool {
        match self.callee(op) {
            Some(summary) => summary.sharing.allows(input, output),
            None => !module.access(Use::new(op, input)).writes && module.is_elementwise(op, input, output),
        }
    }

    /// The operands of `op` whose memory is worth trying for `output`.
    pub fn overlay_candidates(&self, module: &Module, op: Op, output: Option<Use>) -> impl Iterator<Item = Value> {
        let operands: &[Value] = module.operands(op);
        let indices: List<usize> = match self.callee(op).zip(output) {
            Some((callee, at)) if operands.len() > CANDIDATE_LIMIT => callee.sharing.suggestions(at.index()).collect(),
            Some((callee, at)) => {
                (0..operands.len()).filter(|&input| callee.sharing.allows(input, at.index())).collect()
            }
            None => (0..operands.len().min(CANDIDATE_LIMIT)).collect(),
        };
        indices.into_iter().filter_map(|index| operands.get(index).copied())
    }

    /// Whether `op`, which may be the first to touch `output`, can find it in the memory of `input`.
    /// `is_aligned` says whether an operand in `input` would be the same elements as one in `output`.
    pub fn overlays(
        &self,
        module: &Module,
        op: Op,
        input: BaseId,
        output: BaseId,
        is_aligned: impl Fn(Value, Value) -> bool,
    ) -> bool {
        let interval = self.timeline.of(op);
        let uses = |base: BaseId| -> Option<List<Use>> {
            self.touches(base, interval.start..=interval.end).map(|touch| touch.at().filter(|at| at.op == op)).collect()
        };
        let (Some(inputs), Some(outputs)) = (uses(input), uses(output)) else { return false };
        inputs.iter().all(|&read| {
            outputs.iter().all(|&written| {
                is_aligned(module.used(read), module.used(written))
                    && self.may_overlay(module, op, read.index(), written.index())
            })
        })
    }

    /// Whether the two memrefs would be the same elements if their bases started at one address.
    pub fn are_in_step(&self, module: &Module, a: Value, b: Value) -> bool {
        let element = |value: Value| module.element_type(module.type_of(value));
        self.is_linear(module, a) && self.is_linear(module, b) && element(a) == element(b)
    }

    /// The same for views of two parameters, if callers pass the same elements in the same order for both.
    pub fn are_in_order(&self, module: &Module, a: Value, b: Value) -> bool {
        let element = |value: Value| module.element_type(module.type_of(value));
        [a, b].iter().all(|&value| self.view(value).is_some_and(|(_, cover)| cover <= Cover::Prefix))
            && element(a) == element(b)
    }

    /// Whether two ranked memrefs are certain to have the same sizes.
    pub fn have_same_sizes(&self, module: &Module, a: Value, b: Value) -> bool {
        let promised = |size: Size| match size {
            Size::Axis(param, axis) => {
                self.context.grant(param).sized_like.map_or(size, |like| self.sizes.along(module, like, axis))
            }
            _ => size,
        };
        module.shape(module.type_of(a)).is_some()
            && module.shape(module.type_of(a)) == module.shape(module.type_of(b))
            && self.sizes.of(module, a).into_iter().map(promised).eq(self.sizes.of(module, b).into_iter().map(promised))
    }

    /// Whether element n of the memref, in row-major order, is element n of its base's memory.
    pub fn is_linear(&self, module: &Module, value: Value) -> bool {
        self.view(value).is_some_and(|(base, cover)| {
            cover <= Cover::Prefix
                && module.memref_of(self.base(base).value).is_some_and(|memref| memref.layout == Layout::Identity)
        })
    }

    /// Whether two elements of the memref may be one and the same, as with a stride of zero.
    pub fn may_repeat_elements(&self, module: &Module, value: Value) -> bool {
        let Some((base, cover)) = self.view(value) else { return true };
        cover == Cover::Repeating
            || (self.base(base).origin.repeats && !module.has_distinct_elements(module.type_of(value)))
    }

    pub fn slices<'m>(&'m self, module: &'m Module) -> Slices<'m> {
        Slices(Numbers { graph: Some(self.graph), ..Numbers::local(module) })
    }
}
