//! The `quant` dialect. No memref can hold its types, so buffers hold the integers that store them.

use super::role::Role;
use super::row::{CAST, Row, ops};
use crate::ir::{Builder, DYNAMIC, List, Module, Op, Point, Type, TypeKind, Value};

pub(super) const OPS: &[Row] = &[ops("dcast qcast scast", Role::Pure, "source -> result &same_shape", CAST)];

const STORAGE_CAST: &str = "quant.scast";

pub(crate) fn is_cast(module: &Module, op: Op) -> bool {
    matches!(module.op_name(op), "quant.dcast" | "quant.qcast" | STORAGE_CAST)
}

/// Whether the op only changes between a quantized type and the integers that store it.
pub(crate) fn is_storage_cast(module: &Module, op: Op) -> bool {
    module.op_name(op) == STORAGE_CAST
}

/// What stands in the brackets of a quantized element type that is stored as integers.
fn parameters(module: &Module, element: Type) -> Option<&str> {
    let &TypeKind::Opaque(text) = module.type_kind(element) else { return None };
    let (name, rest) = module.str(text).split_once('<')?;
    matches!(name, "!quant.uniform" | "!quant.any").then_some(rest.trim_start())
}

/// The bits of the integer that stores a quantized element.
pub(crate) fn storage_width(module: &Module, element: Type) -> Option<u32> {
    let digits = parameters(module, element)?.trim_start_matches(['s', 'u', 'i']);
    digits.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().filter(|width| (1..=64).contains(width))
}

impl Builder<'_> {
    /// `value` as a `ty`, where one of the two types is quantized and the other stores it.
    pub fn storage_cast(&mut self, value: Value, ty: Type) -> Value {
        self.value(STORAGE_CAST, &[value], ty)
    }
}

/// Turns a `qcast` or `dcast` of a ranked tensor with one scale into a `linalg.generic` that casts each element.
/// An element alone cannot have the type of a tensor with several scales.
pub(crate) fn cast_elementwise(module: &mut Module, cast: Op) -> Option<()> {
    let (source, result) = (module.operand(cast, 0), module.result(cast, 0));
    let (ty, name) = (module.type_of(result), module.op_name(cast).to_owned());
    let [from, onto] = [source, result].map(|value| module.element_type(module.type_of(value)));
    parameters(module, from).or(parameters(module, onto)).filter(|parameters| !parameters.contains('{'))?;
    let shape = module.shape(ty).filter(|_| module.is_tensor(result) && module.is_tensor(source))?.to_vec();
    let (mut builder, mut sizes) = (module.before(cast), List::new());
    for axis in (0..shape.len()).filter(|&axis| shape[axis] == DYNAMIC) {
        let axis = builder.index(axis as i64);
        sizes.push(builder.value("tensor.dim", &[source, axis], builder.module.type_of(axis)));
    }
    let empty = builder.value("tensor.empty", &sizes, ty);
    let generic = builder.pointwise(&[source], empty);
    let (output, region) = (module.add_result(generic, ty), module.add_region(generic));
    let body = module.add_block(region);
    let [element, _] = [from, onto].map(|ty| module.add_arg(body, ty));
    let element = module.at(Point::End(body)).value(&name, &[element], onto);
    module.at(Point::End(body)).op("linalg.yield", &[element], &[]);
    module.set_value_name(empty, module.value_name(result));
    module.replace_uses(result, output);
    module.erase(cast);
    Some(())
}
