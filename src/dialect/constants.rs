//! The constant globals of each module, so that equal constants share one.

use std::hash::Hasher;

use super::role::Role;
use crate::ir::{Attr, AttrKind, Block, Map, Module, Name, Op, Set, Type, TypeKind, Value};

/// The hash of a constant covers so many evenly spaced runs of so many bytes, which is all of any but a model's weights.
/// Two of those that differ only elsewhere are told apart by their text.
const SAMPLES: usize = 256;
const SAMPLE: usize = 1024;

#[derive(Default)]
pub(in crate::dialect) struct Constants {
    /// By the module's block, the memref type, and a hash of the text.
    pub(super) globals: Map<(Block, Type, u64), (Attr, Name)>,
    pub(super) scanned: Set<Block>,
    /// By the module's block, the global that was made last.
    pub(super) latest: Map<Block, Op>,
    /// How many globals have tried each stem for a name.
    pub(super) stems: Map<String, usize>,
    pub(super) splats: Map<Value, Attr>,
}

impl Constants {
    /// The value of every element of `buffer`, if it is a constant that has just one.
    pub fn splat(&self, buffer: Value) -> Option<Attr> {
        self.splats.get(&buffer).copied()
    }

    pub(super) fn scan(&mut self, module: &Module, table: Block, alignment: u64) {
        for global in module.ops_in(table).filter(|&op| module.role(op) == Role::Global) {
            if let (Some(AttrKind::Type(ty)), Some(value), Some(name)) = (
                module.kind_of_attr(global, "type"),
                module.attr(global, "initial_value"),
                module.name_attr(global, "sym_name"),
            ) && module.is_constant_global(global)
                && module.int_attr(global, "alignment").unwrap_or(0) as u64 == alignment
            {
                self.globals.entry(key(module, table, *ty, value)).or_insert((value, name));
            }
        }
    }

    pub(super) fn unused_name(&mut self, module: &mut Module, ty: Type) -> Name {
        let sizes: String = module.shape(ty).unwrap_or_default().iter().map(|size| format!("{size}x")).collect();
        let element = match module.type_kind(module.element_type(ty)) {
            TypeKind::Int { width, .. } => format!("i{width}"),
            TypeKind::Float { keyword, .. } => module.str(*keyword).to_owned(),
            TypeKind::Index => "index".to_owned(),
            _ => "element".to_owned(),
        };
        let stem = format!("__constant_{}{element}", if sizes.is_empty() { "x" } else { &sizes });
        let tries = self.stems.entry(stem.clone()).or_default();
        loop {
            let name = if *tries == 0 { stem.clone() } else { format!("{stem}_{}", *tries - 1) };
            *tries += 1;
            if module.find_name(&name).is_none() {
                return module.intern(&name);
            }
        }
    }
}

pub(super) fn key(module: &Module, table: Block, ty: Type, value: Attr) -> (Block, Type, u64) {
    let text: &[u8] = elements_text(module, value).unwrap_or_default().as_bytes();
    let mut hasher = rustc_hash::FxHasher::default();
    text.chunks(SAMPLE.max(text.len() / SAMPLES)).for_each(|part| hasher.write(&part[..part.len().min(SAMPLE)]));
    (table, ty, hasher.finish())
}

pub(super) fn elements_text(module: &Module, attr: Attr) -> Option<&str> {
    match module.attr_kind(attr) {
        AttrKind::Elements(text, _) | AttrKind::Opaque(text) => Some(module.text(*text)),
        _ => None,
    }
}
