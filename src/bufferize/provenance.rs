//! Notes which loops and indirect calls are on tensors, since their memrefs will not show it.

use crate::dialect::notes;
use crate::ir::{Attr, AttrKind, Module, Op, Value};

pub(super) fn note_tensors(module: &mut Module) {
    for op in module.nested_ops(module.root()) {
        let inits: &[Value] = &module.operands(op)[module.loop_inits(op)];
        if inits.iter().any(|&init| module.is_tensor(init)) && !inits.iter().any(|&init| module.is_memref(init)) {
            module.set_attr_kind(op, notes::TENSOR_LOOP, AttrKind::Unit);
        } else if module.is_indirect_call(op) {
            note_results(module, op);
        }
    }
}

fn note_results(module: &mut Module, call: Op) {
    let tensors: Vec<usize> =
        (0..module.results(call).len()).filter(|&index| module.is_tensor(module.result(call, index))).collect();
    let ty = module.int_type(64);
    let numbers: Vec<Attr> =
        tensors.into_iter().map(|index| module.intern_attr(AttrKind::Int(index as i128, ty))).collect();
    if !numbers.is_empty() {
        module.set_attr_kind(call, notes::TENSOR_RESULTS, AttrKind::Array(numbers));
    }
}
