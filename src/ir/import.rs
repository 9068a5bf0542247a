//! Copies ops with all that they hold, within a module or from another one.

use std::sync::Arc;

use super::attr_kinds::{AttrKind, Text};
use super::builder::Builder;
use super::collections::{List, Map};
use super::ids::{Attr, Block, Name, Op, Value};
use super::module::Module;
use super::type_kinds::{Layout, MemRef, Type, TypeKind};

/// What the values and blocks of the original stand for in the copy.
#[derive(Default)]
pub(crate) struct Copier<'a> {
    /// None if the original is in the module of the copy.
    from: Option<&'a Module>,
    pub values: Map<Value, Value>,
    blocks: Map<Block, Block>,
    /// Each original with its copy, which has no operands yet.
    pending: Vec<(Op, Op)>,
}

impl<'a> Copier<'a> {
    pub fn from(module: &'a Module) -> Copier<'a> {
        Copier { from: Some(module), ..Copier::default() }
    }

    /// No op in it may be verbatim. From another module, all that it uses must be in `values`.
    pub fn copy(&mut self, builder: &mut Builder, op: Op) -> Op {
        let copy: Op = self.outline(builder, op);
        for (op, copy) in std::mem::take(&mut self.pending) {
            let from: &Module = self.from.unwrap_or(builder.module);
            let operands: List<Value> =
                from.operands(op).iter().map(|value| *self.values.get(value).unwrap_or(value)).collect();
            let successors: List<Block> = from.successors(op).iter().map(|block| self.blocks[block]).collect();
            builder.module.set_operands(copy, &operands);
            builder.module.set_successors(copy, &successors);
        }
        copy
    }

    /// Recurses over the nesting of regions, which the parser limits.
    fn outline(&mut self, builder: &mut Builder, op: Op) -> Op {
        let from: &Module = self.from.unwrap_or(builder.module);
        let (name, attrs, results) = (from.op_name(op).to_owned(), from.attrs(op).to_vec(), from.results(op).to_vec());
        let (properties, span) =
            (from.source_map.properties.get(&op).copied(), self.from.map_or(from.span(op), |_| builder.span));
        let regions: Vec<Vec<Block>> = from.regions(op).iter().map(|&region| from.blocks(region).to_vec()).collect();
        let copy: Op = builder.op(&name, &[], &[]);
        let module: &mut Module = builder.module;
        let attrs: List<(Name, Attr)> =
            attrs.into_iter().map(|(name, attr)| (self.name(module, name), self.attr(module, attr))).collect();
        module.set_attrs(copy, &attrs);
        module.set_span(copy, span);
        if let Some(properties) = properties.map(|properties| self.attr(module, properties)) {
            Arc::make_mut(&mut module.source_map).properties.insert(copy, properties);
        }
        results.into_iter().for_each(|result| self.value(module, result, |module, ty| module.add_result(copy, ty)));
        for blocks in regions {
            let region = module.add_region(copy);
            for block in blocks {
                let (new, from) = (module.add_block(region), self.from.unwrap_or(module));
                let (args, ops): (Vec<Value>, Vec<Op>) = (from.args(block).to_vec(), from.ops_in(block).collect());
                self.blocks.insert(block, new);
                args.into_iter().for_each(|arg| self.value(module, arg, |module, ty| module.add_arg(new, ty)));
                ops.into_iter()
                    .for_each(|inner| _ = self.outline(&mut module.at(super::builder::Point::End(new)), inner));
            }
        }
        self.pending.push((op, copy));
        copy
    }

    fn value(&mut self, module: &mut Module, value: Value, define: impl FnOnce(&mut Module, Type) -> Value) {
        let from: &Module = self.from.unwrap_or(module);
        let (ty, name) = (from.type_of(value), from.value_name(value).filter(|&name| !from.str(name).contains('#')));
        let (ty, name) = (self.ty(module, ty), name.map(|name| self.name(module, name)));
        let copy: Value = define(module, ty);
        module.set_value_name(copy, name);
        self.values.insert(value, copy);
    }

    fn name(&self, module: &mut Module, name: Name) -> Name {
        self.from.map_or(name, |from| module.intern(from.str(name)))
    }

    pub fn ty(&self, module: &mut Module, ty: Type) -> Type {
        let Some(from) = self.from else { return ty };
        let mut kind: TypeKind = from.type_kind(ty).clone();
        match &mut kind {
            TypeKind::Index | TypeKind::Int { .. } => {}
            TypeKind::Float { keyword: name, .. } | TypeKind::Opaque(name) => *name = self.name(module, *name),
            TypeKind::Complex(element) | TypeKind::Vector { element, .. } => *element = self.ty(module, *element),
            TypeKind::Tensor { element, encoding, .. } => {
                (*element, *encoding) = (self.ty(module, *element), encoding.map(|attr| self.attr(module, attr)));
            }
            TypeKind::MemRef(MemRef { element, layout, space, .. }) => {
                (*element, *space) = (self.ty(module, *element), space.map(|attr| self.attr(module, attr)));
                if let Layout::Map(map) = layout {
                    *map = self.attr(module, *map);
                }
            }
            TypeKind::Function { inputs, results } => {
                inputs.iter_mut().chain(results).for_each(|ty| *ty = self.ty(module, *ty))
            }
            TypeKind::Tuple(types) => types.iter_mut().for_each(|ty| *ty = self.ty(module, *ty)),
        }
        module.intern_type(kind)
    }

    fn attr(&self, module: &mut Module, attr: Attr) -> Attr {
        let Some(from) = self.from else { return attr };
        let mut kind: AttrKind = from.attr_kind(attr).clone();
        let owned = |module: &mut Module, text: Text| Text::Interned(module.intern(from.text(text)));
        match &mut kind {
            AttrKind::Unit | AttrKind::AffineMap(_) | AttrKind::IntegerSet(_) => {}
            AttrKind::Int(_, ty) | AttrKind::Type(ty) | AttrKind::DenseArray(ty, _) => *ty = self.ty(module, *ty),
            AttrKind::Float(literal, ty) => (*literal, *ty) = (self.name(module, *literal), self.ty(module, *ty)),
            AttrKind::String(name) => *name = self.name(module, *name),
            AttrKind::Array(items) => items.iter_mut().for_each(|item| *item = self.attr(module, *item)),
            AttrKind::Dictionary(entries) => {
                entries.iter_mut().for_each(|entry| *entry = (self.name(module, entry.0), self.attr(module, entry.1)));
            }
            AttrKind::SymbolRef(path) => path.iter_mut().for_each(|name| *name = self.name(module, *name)),
            AttrKind::Elements(text, ty) => (*text, *ty) = (owned(module, *text), self.ty(module, *ty)),
            AttrKind::Opaque(text) => *text = owned(module, *text),
        }
        module.intern_attr(kind)
    }
}
