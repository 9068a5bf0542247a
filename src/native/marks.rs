//! Turns options that speak of all functions into the attributes that say the same of one.

use super::options::Options;
use crate::dialect::function::{BARE_POINTERS, Side, TAKES_OUT_PARAMS};
use crate::ir::{AttrKind, Module, Op};

const WRITABLE: &str = "bufferization.writable";

pub(crate) fn mark(module: &mut Module, options: Options) {
    if !(options.bare_pointers || options.writable_arguments || options.modify_external_functions) {
        return;
    }
    for function in module.function_types().into_keys() {
        if module.is_verbatim(function) {
            continue;
        }
        if options.bare_pointers {
            module.set_attr_kind(function, BARE_POINTERS, AttrKind::Unit);
        }
        if module.is_external(function) {
            let is_buffer = |&ty| module.is_tensor_type(ty) || module.memref(ty).is_some();
            if options.modify_external_functions && module.signature(function).1.iter().any(is_buffer) {
                module.set_attr_kind(function, TAKES_OUT_PARAMS, AttrKind::Unit);
            }
        } else if options.writable_arguments && module.is_exported(function) {
            mark_writable(module, function);
        }
    }
}

/// What the program says of an argument itself stands.
fn mark_writable(module: &mut Module, function: Op) {
    let bit = module.int_type(1);
    let (yes, params) = (module.intern_attr(AttrKind::Int(1, bit)), module.signature(function).0);
    let is_stated =
        |index| [WRITABLE, "llvm.readonly", "llvm.readnone"].iter().any(|name| module.param_has(function, index, name));
    let open: Vec<usize> =
        (0..params.len()).filter(|&index| module.is_tensor_type(params[index]) && !is_stated(index)).collect();
    module.set_signature_attr_at(function, Side::Params, WRITABLE, open.into_iter().map(|index| (index, Some(yes))));
}
