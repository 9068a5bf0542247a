//! Replaces quantized types by the integers that store them, wherever an op only moves them about.

use super::options::Options;
use crate::dialect::{Role, quant};
use crate::ir::{Def, Map, Module, Op, Type, TypeKind, Use, Value};

/// Returns whether it did. Then the quantized tensors that are left lie between ops that keep their tensors.
pub(super) fn store_as_integers(module: &mut Module, options: &Options) -> bool {
    let is_quantized =
        |ty: Type| module.is_tensor_type(ty) && quant::storage_width(module, module.element_type(ty)).is_some();
    let is_held = |&element: &Type| quant::storage_width(module, element).is_some();
    let may_retype =
        options.bufferize_function_boundaries && options.dialect_filter.is_empty() && !options.test_analysis_only;
    // A file with a memref of such elements is meant for an MLIR that allows those.
    if !may_retype || !module.all_types().any(is_quantized) || module.source_map.memref_elements.iter().any(is_held) {
        return false;
    }
    let mut storage = Storage::default();
    let ops: Vec<Op> = module.nested_ops(module.root());
    if ops.iter().any(|&op| storage.is_beyond_casts(module, op)) {
        return false;
    }
    for op in ops {
        if quant::is_cast(module, op) && !quant::is_storage_cast(module, op) {
            quant::cast_elementwise(module, op);
        }
    }
    let ops: Vec<Op> = module.nested_ops(module.root());
    for &op in &ops {
        let arguments = module.blocks_in(op).flat_map(|block| module.args(block));
        let values: Vec<Value> = arguments.chain(module.results(op)).copied().collect();
        values.into_iter().for_each(|value| storage.retype(module, value));
        if let Some(ty) = module.function_type(op).filter(|_| module.role(op) == Role::Function) {
            let stored = storage.of(module, ty);
            if stored != ty {
                let (inputs, results) = module.sides(stored);
                module.set_signature(op, inputs.to_vec(), results.to_vec());
            }
        }
    }
    for op in ops {
        if quant::is_storage_cast(module, op)
            && module.types_of(module.operands(op)) == module.types_of(module.results(op))
        {
            module.replace_uses(module.result(op, 0), module.operand(op, 0));
            module.erase(op);
        }
    }
    true
}

/// Whether the op may give a quantized type its meaning.
fn needs_quantized(module: &Module, op: Op) -> bool {
    match module.role(op) {
        Role::Unknown | Role::Described => !module.is_indirect_call(op),
        Role::Yield | Role::Condition | Role::Branch => {
            module.parent_op(op).is_some_and(|it| needs_quantized(module, it))
        }
        _ => quant::is_cast(module, op) && !quant::is_storage_cast(module, op),
    }
}

/// By type, the one that stores it.
#[derive(Default)]
struct Storage(Map<Type, Type>);

impl Storage {
    fn of(&mut self, module: &mut Module, ty: Type) -> Type {
        if let Some(&known) = self.0.get(&ty) {
            return known;
        }
        let stored = match module.type_kind(ty).clone() {
            TypeKind::Tensor { shape, element, encoding } => {
                let element = self.of(module, element);
                module.intern_type(TypeKind::Tensor { shape, element, encoding })
            }
            TypeKind::Function { inputs, results } => {
                let [inputs, results] =
                    [inputs, results].map(|types| types.into_iter().map(|ty| self.of(module, ty)).collect());
                module.intern_type(TypeKind::Function { inputs, results })
            }
            _ => quant::storage_width(module, ty).map_or(ty, |width| module.int_type(width)),
        };
        *self.0.entry(ty).or_insert(stored)
    }

    /// Whether the op names a quantized type where no cast can stand for it: in a constant's attribute, or on an
    /// unknown op's branch or function value.
    fn is_beyond_casts(&mut self, module: &mut Module, op: Op) -> bool {
        let is_unknown = needs_quantized(module, op);
        let values: Vec<Value> = module.operands(op).iter().chain(module.results(op)).copied().collect();
        values.into_iter().any(|value| {
            let ty = module.type_of(value);
            let is_fixed = match module.type_kind(ty) {
                TypeKind::Function { .. } => is_unknown,
                _ => {
                    module.role(op) == Role::Constant
                        || module.role(op) != Role::Branch && !module.successors(op).is_empty()
                }
            };
            is_fixed && self.of(module, ty) != ty
        })
    }

    /// Casts the value for those of its users that do not agree with its maker.
    fn retype(&mut self, module: &mut Module, value: Value) {
        let (ty, maker) = match module.def(value) {
            Def::Result(op, _) => (module.type_of(value), op),
            Def::Argument(block, _) => (module.type_of(value), module.block_owner(block)),
        };
        let (stored, stays) = (self.of(module, ty), needs_quantized(module, maker));
        if stored == ty {
            return;
        }
        let others: Vec<Use> =
            module.uses(value).iter().copied().filter(|at| needs_quantized(module, at.op) != stays).collect();
        if !stays {
            module.set_type(value, stored);
        }
        for at in others {
            let point = module.preparation_point(at.op);
            let cast = module.before(point).storage_cast(value, if stays { stored } else { ty });
            module.set_operand(at, cast);
        }
    }
}
