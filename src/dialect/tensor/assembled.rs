//! The `tensor` ops that assemble a new tensor from elements or parts.

use crate::dialect::form::Form;
use crate::dialect::lowering::Lowering;
use crate::dialect::role::Role;
use crate::dialect::row::{Row, ops};
use crate::dialect::views::{Extent, Slice, extents};
use crate::ir::{DYNAMIC, List, Module, Op, Value};

pub(in crate::dialect) const OPS: &[Row] = &[
    ops(
        "concat",
        Role::Guarded,
        "inputs*:tensor #dim:int -> result:tensor &concat",
        " dim(#dim) %inputs$attrs : $signature",
    )
    .result_named_alike()
    .on_tensors(&Form { lower: lower_concat, ..Form::READER }),
    ops(
        "from_elements",
        Role::Guarded,
        "elements*=element(result)/elements(result) -> result:tensor",
        "{ %elements}$attrs : !result",
    )
    .result_named_alike()
    .on_tensors(&Form { lower: lower_from_elements, ..Form::READER }),
    ops(
        "splat",
        Role::Guarded,
        "value=element(result) sizes*:index/dynamic(result) -> result:tensor",
        " %value{[%sizes]}$attrs : !result",
    )
    .result_named_alike()
    .on_tensors(&Form { lower: lower_splat, ..Form::READER }),
    ops(
        "generate",
        Role::Guarded,
        "sizes*:index/dynamic(result) {tensor.yield} -> result:tensor &generate",
        "{ %sizes} $body$attrs : !result",
    )
    .result_named("generated")
    .on_tensors(&Form { lower: lower_generate, ..Form::READER }),
    ops(
        "pad",
        Role::Guarded,
        "source:tensor low*:index/holes(static_low) high*:index/holes(static_high) #static_low:ints/rank(source) \
         #static_high:ints/rank(source) #nofold?:unit {tensor.yield} -> result:tensor &generate &pad",
        " %source{ #nofold} low[$mixed(low,static_low)] high[$mixed(high,static_high)] $body$attrs \
         : !source to !result",
    )
    .result_named("padded")
    .on_tensors(&Form { applies: |module, op| !crops(module, op), lower: lower_pad, ..Form::READER }),
    ops("yield", Role::Yield, "value", " %value$attrs : !value"),
];

fn lower_from_elements(to: &mut Lowering, op: Op) {
    let (shape, buffer) = (to.module.result_shape(op), to.alloc_result(op, &[]));
    let elements = to.module.operands(op).to_vec();
    let longest = if elements.is_empty() { 0 } else { shape.iter().copied().max().unwrap_or(0) };
    let indices: Vec<Value> = (0..longest).map(|index| to.before(op).index(index)).collect();
    for (mut position, element) in elements.into_iter().enumerate() {
        let mut operands = List::from_slice(&[element, buffer]);
        for &size in shape.iter().rev() {
            operands.insert(2, indices[position % size as usize]);
            position /= size as usize;
        }
        to.before(op).op("memref.store", &operands, &[]);
    }
    to.replace(op, buffer);
}

/// Allocates the result of an op whose operands from `first` on are its dynamic sizes.
fn alloc_sized(to: &mut Lowering, op: Op, first: usize) -> Value {
    let sizes = extents(&to.module.result_shape(op), &mut to.module.operands(op)[first..].iter().copied());
    to.alloc_result(op, &sizes)
}

fn lower_splat(to: &mut Lowering, op: Op) {
    let (element, buffer) = (to.module.operand(op, 0), alloc_sized(to, op, 1));
    to.fill(op, element, buffer);
    to.replace(op, buffer);
}

fn lower_generate(to: &mut Lowering, op: Op) {
    let buffer = alloc_sized(to, op, 0);
    generate(to, op, buffer);
    to.replace(op, buffer);
}

/// Sets each element of `buffer` by the op's region, which takes the element's indices.
fn generate(to: &mut Lowering, op: Op, buffer: Value) {
    let module = &*to.module;
    let body = module.entry_block(op, 0).expect("a verified op has its body");
    let yielded = module.operand(module.last_op(body).expect("a verified body ends in a yield"), 0);
    if module.defining_block(yielded) != body && module.first_op(body) == module.last_op(body) {
        to.fill(op, yielded, buffer);
    } else {
        to.for_each_element(op, buffer);
    }
}

fn add(to: &mut Lowering, op: Op, left: Extent, right: Extent) -> Extent {
    match (left, right) {
        (Extent::Static(left), Extent::Static(right)) => Extent::Static(left.saturating_add(right)),
        (Extent::Static(0), other) | (other, Extent::Static(0)) => other,
        _ => {
            let mut builder = to.before(op);
            let (left, right) = (builder.extent(left), builder.extent(right));
            Extent::Dynamic(builder.arith("addi", left, right))
        }
    }
}

fn unit_slice(offsets: List<Extent>, sizes: List<Extent>) -> Slice {
    Slice { strides: List::from_elem(Extent::Static(1), sizes.len()), offsets, sizes }
}

/// The source of such a `pad` does not fit into its result.
fn crops(module: &Module, op: Op) -> bool {
    let mut amounts = ["static_low", "static_high"].into_iter().flat_map(|name| module.ints_attr(op, name));
    amounts.any(|&amount| amount < 0 && amount != DYNAMIC)
}

fn lower_pad(to: &mut Lowering, op: Op) {
    let source = to.module.operand(op, 0);
    let mut amounts = to.module.operands(op)[1..].iter().copied();
    let [low, high] = ["static_low", "static_high"].map(|name| extents(to.module.ints_attr(op, name), &mut amounts));
    let inner = to.before(op).sizes(source);
    let mut sizes = List::new();
    for (axis, size) in to.module.result_shape(op).into_iter().enumerate() {
        sizes.push(if size == DYNAMIC {
            let with_low = add(to, op, inner[axis], low[axis]);
            add(to, op, with_low, high[axis])
        } else {
            Extent::Static(size)
        });
    }
    let buffer = to.alloc_result(op, &sizes);
    if low.iter().chain(&high).any(|&amount| amount != Extent::Static(0)) {
        generate(to, op, buffer);
    }
    to.copy_into(op, source, buffer, &unit_slice(low, inner));
    to.replace(op, buffer);
}

fn lower_concat(to: &mut Lowering, op: Op) {
    let axis = to.module.int_attr(op, "dim").unwrap_or(0) as usize;
    let (mut parts, mut length) = (Vec::new(), Extent::Static(0));
    for source in to.module.operands(op).to_vec() {
        let sizes = to.before(op).sizes(source);
        let mut offsets = List::from_elem(Extent::Static(0), sizes.len());
        offsets[axis] = length;
        length = add(to, op, length, sizes[axis]);
        parts.push((source, unit_slice(offsets, sizes)));
    }
    let mut sizes = parts[0].1.sizes.clone();
    sizes[axis] = length;
    let buffer = to.alloc_result(op, &sizes);
    for (source, slice) in parts {
        to.copy_into(op, source, buffer, &slice);
    }
    to.replace(op, buffer);
}
