//! Types, attributes and affine expressions as text.

use std::fmt::Write;

use super::output::Printer;
use crate::ir::source::Aliased;
use crate::ir::{
    AffineExpr, AffineMap, AffineOp, Attr, AttrKind, DYNAMIC, Layout, MemRef, MlirVersion, Name, Signedness, Text,
    Type, TypeKind,
};
use crate::syntax::lexer::is_word;
use crate::syntax::options::PrintStyle;
use crate::syntax::versions::layout_map;

/// Writes a dimension or a symbol.
pub(super) type Leaf<'a, 'm> = &'a dyn Fn(&mut Printer<'m>, &AffineExpr);

impl<'m> Printer<'m> {
    pub fn number(&mut self, number: impl std::fmt::Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{number}");
    }

    pub fn commas<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.put(if index > 0 { ", " } else { "" });
            write(self, item);
        }
    }

    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.commas(types, Printer::ty);
    }

    pub fn ty(&mut self, ty: Type) {
        if self.put_alias(Aliased::Type(ty)) {
            return;
        }
        let module = self.module;
        match module.type_kind(ty) {
            TypeKind::Index => return self.put("index"),
            &TypeKind::Int { width, signedness } => {
                self.put(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                return self.number(width);
            }
            &TypeKind::Float { keyword, .. } => return self.put(module.str(keyword)),
            &TypeKind::Opaque(name) => return self.put_kept(module.str(name)),
            TypeKind::Function { inputs, results } => return self.function_type(inputs, results),
            &TypeKind::Complex(part) => self.shaped("complex<", Some(&[]), &[], part),
            TypeKind::Tuple(members) => {
                self.put("tuple<");
                self.types(members.iter().copied());
            }
            TypeKind::Vector { shape, scalable, element } => self.shaped("vector<", Some(shape), scalable, *element),
            TypeKind::Tensor { shape, element, encoding } => {
                self.shaped("tensor<", shape.as_deref(), &[], *element);
                if let Some(encoding) = *encoding {
                    self.put(", ");
                    self.attr(encoding);
                }
            }
            TypeKind::MemRef(memref) => self.remembered_memref(ty, memref),
        }
        self.put(">");
    }

    fn shaped(&mut self, opening: &str, shape: Option<&[i64]>, scalable: &[bool], element: Type) {
        self.put(opening);
        self.put(if shape.is_none() { "*x" } else { "" });
        for (axis, &size) in shape.unwrap_or_default().iter().enumerate() {
            let is_scalable = scalable.get(axis) == Some(&true);
            self.put(if is_scalable { "[" } else { "" });
            self.size(size);
            self.put(if is_scalable { "]x" } else { "x" });
        }
        self.ty(element);
    }

    fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.put("?") } else { self.number(size) }
    }

    /// Most of the new text is a few memref types, so each is spelt once.
    fn remembered_memref(&mut self, ty: Type, memref: &MemRef) {
        if let Some(spelt) = self.memref_texts.get(&ty) {
            return self.text.push_str(spelt);
        }
        let before = std::mem::take(&mut self.text);
        let writer = self.writer.take();
        self.memref(memref);
        let spelt = std::mem::replace(&mut self.text, before);
        self.writer = writer;
        self.put(&spelt);
        self.memref_texts.insert(ty, spelt);
    }

    fn memref(&mut self, memref: &MemRef) {
        self.shaped("memref<", memref.shape.as_deref(), &[], memref.element);
        self.put(if memref.layout == Layout::Identity { "" } else { ", " });
        match &memref.layout {
            Layout::Identity => {}
            &Layout::Map(attr) => self.attr(attr),
            Layout::Strided(strided) if self.module.version == MlirVersion::V15 => self.map_attr(&layout_map(strided)),
            Layout::Strided(strided) => {
                self.put("strided<[");
                self.commas(strided.strides.iter().copied(), Printer::size);
                self.put("]");
                if strided.offset != 0 {
                    self.put(", offset: ");
                    self.size(strided.offset);
                }
                self.put(">");
            }
        }
        if let Some(space) = memref.space {
            self.put(", ");
            self.item(space);
        }
    }

    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) {
        self.put("(");
        self.types(inputs.iter().copied());
        self.put(") -> ");
        self.result_list(results);
    }

    /// One type, or any number in parentheses.
    pub fn result_list(&mut self, types: &[Type]) {
        let is_bare = matches!(*types, [ty] if !matches!(self.module.type_kind(ty), TypeKind::Function { .. }));
        self.put(if is_bare { "" } else { "(" });
        self.types(types.iter().copied());
        self.put(if is_bare { "" } else { ")" });
    }

    pub fn attr(&mut self, attr: Attr) {
        if !self.put_alias(Aliased::Attr(attr)) {
            self.attr_of_kind(self.module.attr_kind(attr));
        }
    }

    /// An attribute where `i64` and `f64` go without saying.
    fn item(&mut self, attr: Attr) {
        let module = self.module;
        match *module.attr_kind(attr) {
            AttrKind::Int(value, ty)
                if *module.type_kind(ty) == (TypeKind::Int { width: 64, signedness: Signedness::Signless }) =>
            {
                self.number(value)
            }
            _ => self.attr(attr),
        }
    }

    pub fn attr_of_kind(&mut self, kind: &AttrKind) {
        let module = self.module;
        match kind {
            AttrKind::Unit => self.put("unit"),
            &AttrKind::Int(value, ty)
                if *module.type_kind(ty) == (TypeKind::Int { width: 1, signedness: Signedness::Signless }) =>
            {
                self.put(if value == 0 { "false" } else { "true" })
            }
            &AttrKind::Int(value, ty) => {
                self.number(if self.style == PrintStyle::Normal { module.signed(value, ty) } else { value });
                self.typed(ty);
            }
            &AttrKind::Float(literal, ty) => {
                self.float(module.str(literal), ty);
                self.typed(ty);
            }
            &AttrKind::String(text) => self.quoted(module.str(text)),
            &AttrKind::Type(ty) => self.ty(ty),
            AttrKind::Array(items) => {
                self.put("[");
                self.commas(items.iter().copied(), Printer::item);
                self.put("]");
            }
            AttrKind::Dictionary(entries) => self.dictionary(entries),
            AttrKind::SymbolRef(path) => {
                for (index, &name) in path.iter().enumerate() {
                    self.put(if index > 0 { "::" } else { "" });
                    self.symbol(name);
                }
            }
            AttrKind::AffineMap(map) => self.map_attr(map),
            AttrKind::IntegerSet(_) if self.put_made_alias(kind) => {}
            AttrKind::IntegerSet(set) => {
                self.put("affine_set<");
                self.map_inputs(&set.map);
                self.put(" : (");
                self.commas(set.map.results.iter().zip(&set.equalities), |out, (expr, &is_equality)| {
                    out.expr(expr, &Printer::input);
                    out.put(if is_equality { " == 0" } else { " >= 0" });
                });
                self.put(")>");
            }
            AttrKind::DenseArray(ty, numbers) => {
                self.put("array<");
                self.ty(*ty);
                self.put(if numbers.is_empty() { "" } else { ": " });
                self.commas(numbers, Printer::number);
                self.put(">");
            }
            &AttrKind::Elements(text, ty) => {
                self.elements(text, ty);
                self.typed(ty);
            }
            &AttrKind::Opaque(text) => self.put_kept(module.text(text)),
        }
    }

    pub fn kept(&mut self, text: Text) {
        self.put_long(self.module.text(text));
    }

    pub fn typed(&mut self, ty: Type) {
        self.put(" : ");
        self.ty(ty);
    }

    pub fn quoted(&mut self, text: &str) {
        self.put_all(["\"", text, "\""]);
    }

    fn key(&mut self, name: Name) {
        let text = self.module.str(name);
        if is_word(text) { self.put(text) } else { self.quoted(text) }
    }

    pub fn symbol(&mut self, name: Name) {
        self.put("@");
        self.key(name);
    }

    pub fn dictionary(&mut self, entries: &[(Name, Attr)]) {
        self.put("{");
        self.commas(self.ordered(entries), |out, (key, attr)| out.entry(key, attr));
        self.put("}");
    }

    pub fn entry(&mut self, key: Name, attr: Attr) {
        self.key(key);
        if *self.module.attr_kind(attr) != AttrKind::Unit {
            self.put(" = ");
            self.attr(attr);
        }
    }

    pub fn map_attr(&mut self, map: &AffineMap) {
        if !self.put_made_alias(&AttrKind::AffineMap(map.clone())) {
            self.put("affine_map<");
            self.map(map);
            self.put(">");
        }
    }

    pub fn map(&mut self, map: &AffineMap) {
        self.map_inputs(map);
        self.put(" -> (");
        self.commas(&map.results, |out, expr| out.expr(expr, &Printer::input));
        self.put(")");
    }

    fn map_inputs(&mut self, map: &AffineMap) {
        self.put("(");
        self.commas(0..map.dims, |out, dim| out.input(&AffineExpr::Dim(dim)));
        self.put(if map.symbols > 0 { ")[" } else { ")" });
        self.commas(0..map.symbols, |out, symbol| out.input(&AffineExpr::Symbol(symbol)));
        self.put(if map.symbols > 0 { "]" } else { "" });
    }

    fn input(&mut self, leaf: &AffineExpr) {
        match leaf {
            AffineExpr::Dim(index) => self.number(format_args!("d{index}")),
            AffineExpr::Symbol(index) => self.number(format_args!("s{index}")),
            _ => {}
        }
    }

    pub fn expr(&mut self, expr: &AffineExpr, leaf: Leaf<'_, 'm>) {
        use AffineExpr::{Binary, Constant};
        let Binary(op, left, right) = expr else {
            return if let Constant(number) = expr { self.number(number) } else { leaf(self, expr) };
        };
        let operator = match (op, &**right) {
            (AffineOp::Add, _) => {
                self.expr(left, leaf);
                return self.summand(right, leaf);
            }
            (AffineOp::Mul, Constant(-1)) => {
                self.put("-");
                return self.factor(left, leaf);
            }
            (AffineOp::Mul, _) => " * ",
            (AffineOp::Mod, _) => " mod ",
            (AffineOp::FloorDiv, _) => " floordiv ",
            (AffineOp::CeilDiv, _) => " ceildiv ",
        };
        self.factor(left, leaf);
        self.put(operator);
        self.factor(right, leaf);
    }

    /// What follows the first term of a sum, with its sign.
    fn summand(&mut self, term: &AffineExpr, leaf: Leaf<'_, 'm>) {
        use AffineExpr::{Binary, Constant};
        let negated = |expr: &AffineExpr| match *expr {
            Constant(number) if number < 0 => number.checked_neg(),
            _ => None,
        };
        let (sign, term) = match term {
            Binary(AffineOp::Mul, left, right) if negated(right) == Some(1) => (" - ", &**left),
            Binary(AffineOp::Mul, left, right) if let Some(number) = negated(right) => {
                self.put(" - ");
                self.factor(left, leaf);
                return self.number(format_args!(" * {number}"));
            }
            _ if let Some(number) = negated(term) => return self.number(format_args!(" - {number}")),
            _ => (" + ", term),
        };
        self.put(sign);
        if matches!(term, Binary(AffineOp::Add, ..)) { self.factor(term, leaf) } else { self.expr(term, leaf) }
    }

    fn factor(&mut self, expr: &AffineExpr, leaf: Leaf<'_, 'm>) {
        let is_compound = matches!(expr, AffineExpr::Binary(..));
        self.put(if is_compound { "(" } else { "" });
        self.expr(expr, leaf);
        self.put(if is_compound { ")" } else { "" });
    }
}
