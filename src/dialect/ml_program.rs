//! The globals of the `ml_program` dialect. On buffers, they are those of `memref`.

use super::role::Role;
use super::row::{Row, ops};
use crate::ir::{AttrKind, MlirVersion, Module, Name, Op, Type, Value};

pub(super) const OPS: &[Row] = &[
    ops(
        "global",
        Role::Unknown,
        "#sym_name:name #sym_visibility?:string #type:type #is_mutable?:unit #value?",
        " $qualifiers(sym_visibility,is_mutable) #sym_name{(#value)} : #type$attrs",
    ),
    ops("global_load global_load_const", Role::Unknown, "#global:symbol -> result", " #global : !result$attrs"),
    ops("global_store", Role::Unknown, "value #global:symbol", " #global = %value : !value$attrs").lasting(),
];

const GLOBAL: &str = "ml_program.global";

/// Quick, and true of every module that has a global.
pub(crate) fn may_have_globals(module: &Module) -> bool {
    module.find_name(GLOBAL).is_some()
}

/// The type of a global that holds a tensor of static shape, and whose initial value a `memref.global` can state.
pub(crate) fn held_tensor(module: &Module, op: Op) -> Option<Type> {
    let (GLOBAL, &AttrKind::Type(ty)) = (module.op_name(op), module.kind_of_attr(op, "type")?) else { return None };
    let has_plain_value = match module.kind_of_attr(op, "value") {
        Some(&AttrKind::Elements(_, given)) => given == ty,
        value => value.is_none() || is_external(module, op),
    };
    (has_plain_value && module.is_tensor_type(ty) && module.element_count(ty).is_some()).then_some(ty)
}

fn is_external(module: &Module, global: Op) -> bool {
    let value = module.kind_of_attr(global, "value");
    matches!(value, Some(&AttrKind::Opaque(text)) if module.text(text).starts_with("#ml_program.extern"))
}

/// The global of its own module that the op loads or stores.
pub(crate) fn accessed(module: &Module, op: Op) -> Option<Name> {
    let is_access = matches!(module.op_name(op).strip_prefix(GLOBAL)?, "_load" | "_load_const" | "_store");
    match module.kind_of_attr(op, "global")? {
        AttrKind::SymbolRef(path) if is_access && path.len() == 1 => Some(path[0]),
        _ => None,
    }
}

/// Whether the load or store is one that the global allows.
pub(crate) fn suits(module: &Module, access: Op, global: Op) -> bool {
    let mut values = module.operands(access).iter().chain(module.results(access));
    values.all(|&value| Some(module.type_of(value)) == held_tensor(module, global))
        && (module.operands(access).is_empty() || module.attr(global, "is_mutable").is_some())
}

/// Makes a `memref.global` of one that has the tensor type `held`.
pub(crate) fn lower_global(module: &mut Module, global: Op, held: Type, alignment: u64) {
    let (ty, is_defined) = (module.plain_buffer_type(held, None), !is_external(module, global));
    let value = module.remove_attr(global, "value").unwrap_or_else(|| module.intern_attr(AttrKind::Unit));
    module.rename_op(global, "memref.global");
    module.set_attr_kind(global, "type", AttrKind::Type(ty));
    if module.remove_attr(global, "is_mutable").is_none() {
        module.set_attr_kind(global, "constant", AttrKind::Unit);
    }
    if is_defined {
        module.set_attr(global, "initial_value", value);
    }
    if is_defined && alignment > 0 {
        module.set_int_attr(global, "alignment", alignment as i64);
    }
}

/// A load becomes a tensor that reads the lowered global's buffer, and a store a materialization in it.
pub(crate) fn lower_access(module: &mut Module, access: Op, global: Op) {
    let buffer: Value = module.before(access).get_global(global).expect("the global has been lowered");
    module.remove_attr(access, "global");
    module.push_operand(access, buffer);
    if module.results(access).is_empty() {
        module.rename_op(access, "bufferization.materialize_in_destination");
        module.set_attr_kind(access, "writable", AttrKind::Unit);
    } else {
        module.rename_op(access, "bufferization.to_tensor");
        if module.version > MlirVersion::V15 {
            module.set_attr_kind(access, "restrict", AttrKind::Unit);
        }
    }
}
