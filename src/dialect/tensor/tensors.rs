//! The `tensor` ops on buffers.

use crate::dialect::lowering::Lowering;
use crate::dialect::tensors::{Contents, Effect, Form, Relation};
use crate::dialect::views::{Extent, Slice, extents};
use crate::ir::{Builder, DYNAMIC, Layout, List, MemRef, Module, Op, Shape, Type, Use, Value};

pub(in crate::dialect) fn form(module: &Module, op: Op, name: &str) -> Option<&'static Form> {
    Some(match name {
        "empty" => &EMPTY,
        "extract" => &Form { lower: |to, op| to.module.rename_op(op, "memref.load"), ..Form::READER },
        "insert" => &Form { effect: |_, _| Effect::destination(0, true), lower: lower_insert, ..Form::READER },
        "dim" => &Form { lower: |to, op| to.module.rename_op(op, "memref.dim"), ..SHAPE_QUERY },
        "rank" => &Form { lower: |to, op| to.module.rename_op(op, "memref.rank"), ..SHAPE_QUERY },
        "cast" => &CAST,
        "extract_slice" => &EXTRACT_SLICE,
        "insert_slice" => &INSERT_SLICE,
        "parallel_insert_slice" => &Form { effect: parallel_insert_effect, ..INSERT_SLICE },
        "collapse_shape" => &COLLAPSE,
        "expand_shape" => &EXPAND,
        "reshape" => &RESHAPE,
        "from_elements" => &Form { lower: lower_from_elements, ..Form::READER },
        "splat" => &Form { lower: lower_splat, ..Form::READER },
        "generate" => &Form { lower: lower_generate, ..Form::READER },
        "pad" if !crops(module, op) => &Form { lower: lower_pad, ..Form::READER },
        "concat" => &Form { lower: lower_concat, ..Form::READER },
        "gather" => &super::indexed::GATHER,
        "scatter" => &super::indexed::SCATTER,
        _ => return None,
    })
}

const EMPTY: Form = Form { contents: |_, _| Contents::Undefined, lower: |to, op| to.become_alloc(op), ..Form::READER };

const SHAPE_QUERY: Form = Form { effect: |_, _| Effect::default(), ..Form::READER };

const CAST: Form =
    Form { effect: |_, _| Effect::view(Relation::Same), result_type: cast_type, lower: lower_cast, ..Form::READER };

const EXTRACT_SLICE: Form = Form {
    effect: |_, _| Effect::view(Relation::Slice),
    result_type: |module, op, _, source| module.subview_type(source, &module.slice(op), &module.result_shape(op)),
    lower: |to, op| to.module.rename_op(op, "memref.subview"),
    ..Form::READER
};

const INSERT_SLICE: Form = Form {
    effect: insert_slice_effect,
    result_type: |module, _, _, target| module.strided(module.memref(target)?).map(|_| target),
    inserts_slice: true,
    lower: lower_insert_slice,
    ..Form::READER
};

const COLLAPSE: Form = Form {
    // It may have to copy.
    effect: |_, _| Effect { reads: true, ..Effect::view(Relation::Reshaped) },
    result_type: |module, op, _, source| {
        module.collapsed_type(source, &module.reassociation(op), &module.result_shape(op))
    },
    lower: lower_collapse,
    ..Form::READER
};

const EXPAND: Form = Form {
    effect: |_, _| Effect::view(Relation::Reshaped),
    result_type: |module, op, _, source| {
        module.expanded_type(source, &module.reassociation(op), &module.result_shape(op))
    },
    lower: lower_expand,
    ..Form::READER
};

const RESHAPE: Form = Form {
    effect: |_, at| if at.index == 0 { Effect::view(Relation::Reshaped) } else { Effect::read() },
    result_type: reshape_type,
    lower: |to, op| to.module.rename_op(op, "memref.reshape"),
    ..Form::READER
};

fn cast_type(module: &mut Module, op: Op, _: usize, source: Type) -> Option<Type> {
    Some(module.with_shape_of(source, module.type_of(module.result(op, 0))))
}

fn reshape_type(module: &mut Module, op: Op, _: usize, source: Type) -> Option<Type> {
    let space = module.memref(source).filter(|source| source.layout == Layout::Identity)?.space;
    Some(module.plain_buffer_type(module.type_of(module.result(op, 0)), space))
}

fn insert_slice_effect(module: &Module, at: Use) -> Effect {
    if at.index == 0 {
        return Effect::read();
    }
    let (slice, shape) = (module.constant_slice(at.op), module.result_shape(at.op));
    let is_whole = slice.sizes.iter().zip(shape).all(|(&size, whole)| size == Extent::Static(whole))
        && slice.offsets.iter().all(|&offset| offset == Extent::Static(0))
        && slice.strides.iter().all(|&stride| stride == Extent::Static(1));
    Effect::destination(0, !is_whole)
}

fn parallel_insert_effect(_: &Module, at: Use) -> Effect {
    if at.index == 0 { Effect::read() } else { Effect { writes: true, in_place_only: true, ..Effect::default() } }
}

fn lower_cast(to: &mut Lowering, op: Op) {
    let source = to.module.operand(op, 0);
    if to.module.type_of(source) == to.module.type_of(to.module.result(op, 0)) {
        to.replace(op, source);
    } else {
        to.module.rename_op(op, "memref.cast");
    }
}

/// A memref of rank zero is reshaped only to and from sizes that are stated to be one.
fn with_unit_sizes(module: &mut Module, ty: Type) -> Type {
    let memref = module.memref(ty).expect("the op is on buffers").clone();
    module.memref_type(MemRef { shape: Some(Shape::from_elem(1, memref.sizes().len())), ..memref })
}

fn lower_collapse(to: &mut Lowering, op: Op) {
    to.module.rename_op(op, "memref.collapse_shape");
    if to.module.result_shape(op).is_empty() {
        let source = to.module.operand(op, 0);
        let ones = with_unit_sizes(to.module, to.module.type_of(source));
        let source = to.before(op).cast(source, ones);
        to.module.set_operand(Use::new(op, 0), source);
    }
}

fn lower_expand(to: &mut Lowering, op: Op) {
    let module = &mut *to.module;
    module.rename_op(op, "memref.expand_shape");
    if module.reassociation(op).is_empty() {
        let (source, result) = (module.operand(op, 0), module.result(op, 0));
        let ones = with_unit_sizes(module, module.type_of(result));
        module.retype_behind_cast(result, ones);
        module.set_operands(op, &[source]);
        module.set_ints_attr(op, "static_output_shape", &module.result_shape(op));
    }
}

fn lower_insert(to: &mut Lowering, op: Op) {
    to.drop_result(op, 0, to.module.operand(op, 1));
    to.module.rename_op(op, "memref.store");
}

fn lower_insert_slice(to: &mut Lowering, op: Op) {
    let (source, target) = (to.module.operand(op, 0), to.module.operand(op, 1));
    to.copy_into(op, source, target, &to.module.slice(op));
    to.replace(op, target);
}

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

impl Builder<'_> {
    /// The part of its destination that `insertion` replaces, as a tensor of type `ty`.
    pub fn destination_of(&mut self, insertion: Op, ty: Type) -> Option<Value> {
        let (source, target) =
            (self.module.type_of(self.module.operand(insertion, 0)), self.module.operand(insertion, 1));
        let part = if self.module.is_memref(target) {
            self.borrow_destination(insertion)?
        } else if self.module.attr(insertion, "static_sizes").is_some() {
            let extraction = self.sliced("tensor.extract_slice", &[target], &self.module.slice(insertion), source);
            self.module.result(extraction, 0)
        } else {
            target
        };
        Some(if self.module.type_of(part) == ty { part } else { self.value("tensor.cast", &[part], ty) })
    }
}

impl Module {
    /// The op's slice, with numbers for the values that are constants.
    pub fn constant_slice(&self, op: Op) -> Slice {
        let mut slice = self.slice(op);
        for extent in slice.offsets.iter_mut().chain(&mut slice.sizes).chain(&mut slice.strides) {
            if let Some(number) = extent.value().and_then(|value| self.constant_int(value)) {
                *extent = Extent::Static(number);
            }
        }
        slice
    }
}
