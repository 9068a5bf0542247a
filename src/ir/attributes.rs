//! Interned attributes. Two attributes are equal when their ids are.

use super::affine::AffineMap;
use super::attr_kinds::{AttrKind, Text};
use super::ids::{Attr, Name, Op, Value};
use super::module::Module;

impl Module {
    pub fn intern_attr(&mut self, kind: AttrKind) -> Attr {
        Attr(self.attrs.insert_full(kind).0 as u32)
    }

    pub fn attr_kind(&self, attr: Attr) -> &AttrKind {
        &self.attrs[attr.0 as usize]
    }

    pub fn text(&self, text: Text) -> &str {
        match text {
            Text::Interned(name) => self.str(name),
            Text::Source(span) => &self.source()[span.range()],
        }
    }

    pub fn kind_of_attr(&self, op: Op, name: &str) -> Option<&AttrKind> {
        self.attr(op, name).map(|attr| self.attr_kind(attr))
    }

    pub fn set_attr_kind(&mut self, op: Op, name: &str, kind: AttrKind) {
        let attr = self.intern_attr(kind);
        self.set_attr(op, name, attr);
    }

    pub fn as_int(&self, attr: Attr) -> Option<i64> {
        match self.attr_kind(attr) {
            AttrKind::Int(value, _) => Some(*value as i64),
            _ => None,
        }
    }

    pub fn int_attr(&self, op: Op, name: &str) -> Option<i64> {
        self.as_int(self.attr(op, name)?)
    }

    /// A string, or the last part of a symbol reference.
    pub fn name_attr(&self, op: Op, name: &str) -> Option<Name> {
        match self.kind_of_attr(op, name)? {
            AttrKind::String(text) => Some(*text),
            AttrKind::SymbolRef(path) => path.last().copied(),
            _ => None,
        }
    }

    pub fn str_attr(&self, op: Op, name: &str) -> Option<&str> {
        self.name_attr(op, name).map(|text| self.str(text))
    }

    /// The numbers of an `array<…>`; empty if the attribute is missing.
    pub fn ints_attr(&self, op: Op, name: &str) -> &[i64] {
        match self.kind_of_attr(op, name) {
            Some(AttrKind::DenseArray(_, values)) => values,
            _ => &[],
        }
    }

    /// The items of a `[…]`; empty if the attribute is missing.
    pub fn array_attr(&self, op: Op, name: &str) -> &[Attr] {
        match self.kind_of_attr(op, name) {
            Some(AttrKind::Array(items)) => items,
            _ => &[],
        }
    }

    pub fn as_map(&self, attr: Attr) -> Option<&AffineMap> {
        match self.attr_kind(attr) {
            AttrKind::AffineMap(map) => Some(map),
            _ => None,
        }
    }

    /// The entry `name` of a dictionary attribute.
    pub fn entry(&self, dictionary: Attr, name: &str) -> Option<Attr> {
        let AttrKind::Dictionary(entries) = self.attr_kind(dictionary) else { return None };
        entries.iter().find(|(key, _)| self.str(*key) == name).map(|&(_, attr)| attr)
    }

    pub fn set_string_attr(&mut self, op: Op, name: &str, text: &str) {
        let text = self.intern(text);
        self.set_attr_kind(op, name, AttrKind::String(text));
    }

    /// Sets an attribute of type `i64`.
    pub fn set_int_attr(&mut self, op: Op, name: &str, value: i64) {
        let ty = self.int_type(64);
        self.set_attr_kind(op, name, AttrKind::Int(value.into(), ty));
    }

    /// Sets an `array<i64: …>`.
    pub fn set_ints_attr(&mut self, op: Op, name: &str, values: &[i64]) {
        let ty = self.int_type(64);
        self.set_attr_kind(op, name, AttrKind::DenseArray(ty, values.to_vec()));
    }

    pub fn set_segments(&mut self, op: Op, sizes: &[usize]) {
        let ty = self.int_type(32);
        self.set_attr_kind(
            op,
            "operandSegmentSizes",
            AttrKind::DenseArray(ty, sizes.iter().map(|&size| size as i64).collect()),
        );
    }

    /// The positions of operand group `index`, by `operandSegmentSizes`.
    pub fn segment_range(&self, op: Op, index: usize) -> std::ops::Range<usize> {
        let sizes = self.ints_attr(op, "operandSegmentSizes");
        let start = sizes.iter().take(index).sum::<i64>() as usize;
        start..start + sizes.get(index).map_or(0, |&size| size as usize)
    }

    pub fn segment(&self, op: Op, index: usize) -> &[Value] {
        &self.operands(op)[self.segment_range(op, index)]
    }
}
