//! Gives each exported function a symbol that C can name and call.

use super::identifier::{is_word, numbered, words_of};
use crate::dialect::Role;
use crate::dialect::function::{BARE_POINTERS, C_INTERFACE};
use crate::edit::add_forwarder;
use crate::ir::{AttrKind, Map, Module, Op, OrderedMap, Text};

/// How C reaches a function.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub symbol: String,
    /// Buffers cross as pointers, and not as descriptors.
    pub is_bare: bool,
}

pub(super) fn add(module: &mut Module) -> OrderedMap<Op, Entry> {
    let is_entry = |&op: &Op| {
        module.role(op) == Role::Function
            && module.is_exported(op)
            && !module.is_external(op)
            && !module.is_verbatim(op)
    };
    let functions: Vec<Op> = module.ops_in(module.top_block()).filter(is_entry).collect();
    let mut tries: Map<String, usize> = Map::default();
    functions.into_iter().map(|function| (function, entry(module, function, &mut tries))).collect()
}

fn entry(module: &mut Module, function: Op, tries: &mut Map<String, usize>) -> Entry {
    let (name, is_bare) = (module.symbol_name(function).to_owned(), module.takes_bare_pointers(function));
    // JAX exports a `main`, and the C program has one of its own.
    if name == "main" {
        let internal = module.intern("#llvm.linkage<internal>");
        module.set_attr_kind(function, "llvm.linkage", AttrKind::Opaque(Text::Interned(internal)));
    }
    // MLIR wraps no bare function, whose own name may be a keyword or be declared by any header.
    let entered: Op = if is_bare || !is_word(&name) {
        let stem: String = words_of(&format!("bufsat_entry_{name}"));
        let count: &mut usize = tries.entry(stem.clone()).or_default();
        let free: String = loop {
            *count += 1;
            if module.find_name(&numbered(&stem, *count)).is_none() {
                break numbered(&stem, *count);
            }
        };
        add_forwarder(module, function, &free)
    } else {
        function
    };
    module.set_attr_kind(entered, if is_bare { BARE_POINTERS } else { C_INTERFACE }, AttrKind::Unit);
    Entry { symbol: format!("{}{}", if is_bare { "" } else { "_mlir_ciface_" }, module.symbol_name(entered)), is_bare }
}
