//! The passes that prepare tensors for bufferization: `empty-tensor-to-alloc-tensor` and `convert-elementwise-to-linalg`.

use crate::dialect::Role;
use crate::ir::{AffineMap, AttrKind, Builder, DYNAMIC, List, MlirVersion, Module, Op, Point, Shape, Type, Value};

pub(super) fn allocate_empty_tensors(module: &mut Module) {
    for op in module.nested_ops(module.root()) {
        if module.op_name(op) != "tensor.empty" {
            continue;
        }
        if module.uses(module.result(op, 0)).is_empty() {
            module.erase(op);
        } else {
            module.rename_op(op, "bufferization.alloc_tensor");
            module.set_segments(op, &[module.operands(op).len(), 0, 0]);
        }
    }
}

pub(super) fn elementwise_to_linalg(module: &mut Module) {
    for op in module.nested_ops(module.root()) {
        if let Some(model) = first_tensor_of_elementwise(module, op) {
            wrap_in_generic(module, op, model);
        }
    }
}

/// The first tensor operand of an op that maps over the elements of ranked tensors. Its sizes are those of the results.
fn first_tensor_of_elementwise(module: &Module, op: Op) -> Option<Value> {
    let is_mappable = matches!(module.role(op), Role::Pure | Role::Guarded | Role::Select)
        && ["arith.", "math."].iter().any(|dialect| module.op_name(op).starts_with(dialect));
    let is_ranked = |value: Value| module.is_tensor(value) && module.shape(module.type_of(value)).is_some();
    // A scalar condition may choose between tensors of different sizes, which no loop nest covers. Earlier releases
    // leave every such op alone.
    let is_static = |&result: &Value| module.element_count(module.type_of(result)).is_some();
    let takes_scalars = module.version >= MlirVersion::V22 && module.results(op).iter().all(is_static);
    let is_scalar = |value: Value| takes_scalars && module.is_truth(module.type_of(value));
    let applies = is_mappable
        && module.results(op).iter().all(|&result| is_ranked(result))
        && module.operands(op).iter().all(|&operand| is_ranked(operand) || is_scalar(operand));
    module.operands(op).iter().copied().find(|&operand| applies && is_ranked(operand))
}

/// The op moves into a `linalg.generic`. A result's destination is the first operand of its type, or else a new tensor.
fn wrap_in_generic(module: &mut Module, op: Op, model: Value) {
    let (inputs, results) = (module.operands(op).to_vec(), module.results(op).to_vec());
    let mut operands = inputs.clone();
    for ty in module.types_of(&results) {
        let same = inputs.iter().copied().find(|&input| module.type_of(input) == ty);
        operands.push(same.unwrap_or_else(|| empty_like(&mut module.before(op), model, ty)));
    }
    let Some((&last, others)) = operands.split_last() else { return };
    let generic = module.before(op).pointwise(others, last);
    module.set_segments(generic, &[inputs.len(), results.len()]);
    let rank = module.shape(module.type_of(model)).map_or(0, <[i64]>::len);
    let map_of = |&operand: &Value| {
        let mut map = AffineMap::identity(rank);
        map.results.retain(|_| module.is_tensor(operand));
        module.intern_attr(AttrKind::AffineMap(map))
    };
    let maps = operands.iter().map(map_of).collect();
    module.set_attr_kind(generic, "indexing_maps", AttrKind::Array(maps));

    let region = module.add_region(generic);
    let body = module.add_block(region);
    let elements: List<Value> =
        operands.iter().map(|&operand| module.add_arg(body, module.element_type(module.type_of(operand)))).collect();
    for &result in &results {
        let whole = module.add_result(generic, module.type_of(result));
        module.replace_uses(result, whole);
        module.set_value_name(whole, module.value_name(result));
        module.set_value_name(result, None);
        module.set_type(result, module.element_type(module.type_of(result)));
    }
    module.set_operands(op, &elements[..inputs.len()]);
    module.place(op, Point::End(body));
    module.after(op).op("linalg.yield", &results, &[]);
}

fn empty_like(builder: &mut Builder, model: Value, ty: Type) -> Value {
    let (shape, index) = (Shape::from_slice(builder.module.shape(ty).unwrap_or_default()), builder.module.index_type());
    let dynamic = shape.iter().enumerate().filter(|&(_, &size)| size == DYNAMIC);
    let size_along = |(axis, _): (usize, &i64)| {
        let axis = builder.index(axis as i64);
        builder.value("tensor.dim", &[model, axis], index)
    };
    let sizes: List<Value> = dynamic.map(size_along).collect();
    builder.value("tensor.empty", &sizes, ty)
}
