//! The syntax of ops on tensors, memrefs and vectors.

use crate::dialect::{Role, Structured};
use crate::ir::source::Written;
use crate::ir::{Attr, AttrKind, List, MlirVersion, Name, Op};
use crate::syntax::options::PrintStyle;
use crate::syntax::print::entries::Entry;
use crate::syntax::print::ops::Custom;
use crate::syntax::print::output::Printer;

impl Printer<'_> {
    /// The attributes `names` in braces, with the types of iterators as strings.
    pub(super) fn traits(&mut self, op: Op, names: &[&str]) {
        let module = self.module;
        let mut entries = self.ordered(module.attrs(op));
        entries.retain(|entry| names.contains(&module.str(entry.0)));
        self.put("{");
        self.commas(entries, |out, (key, attr)| {
            if module.str(key) != "iterator_types" {
                return out.entry(key, attr);
            }
            out.put("iterator_types = [");
            out.commas(module.array_attr(op, "iterator_types"), |out, &item| match *module.attr_kind(item) {
                AttrKind::Opaque(text) => out.quoted(module.text(text).split(['<', '>']).nth(1).unwrap_or_default()),
                _ => out.attr(item),
            });
            out.put("]");
        });
        self.put("}");
    }

    /// The one op of a body that the short form can stand for.
    fn payload_of(&self, op: Op) -> Option<Op> {
        let module = self.module;
        let block = module.entry_block(op, 0)?;
        let (payload, (&output, inputs)) = (module.first_op(block)?, module.args(block).split_last()?);
        let mut operands = List::from_slice(inputs);
        operands.insert_many(0, (module.role(op) != Role::Structured(Structured::Map)).then_some(output));
        let is_short = module.operands(module.next_op(payload).filter(|&next| Some(next) == module.last_op(block))?)
            == module.results(payload)
            && module.operands(payload) == &operands[..]
            && *module.types_of(module.results(payload)) == [module.type_of(output)]
            && module.regions(payload).is_empty();
        let written = module.source_map.ops[payload].written;
        let may_shorten =
            written == Written::Implied || (self.style == PrintStyle::Normal && written != Written::Verbatim);
        (is_short && may_shorten && !operands.is_empty()).then_some(payload)
    }

    pub(super) fn payload(&mut self, op: Op) {
        if let Some(payload) = self.payload_of(op) {
            self.put_all([" { ", self.module.op_name(payload)]);
            self.attrs_after(" ", self.module.attrs(payload));
            self.put(" }");
        }
    }

    pub(super) fn payload_body(&mut self, custom: &mut Custom) {
        let Some(block) = self.module.entry_block(custom.op, 0).filter(|_| self.payload_of(custom.op).is_none()) else {
            return;
        };
        self.indented(|out| {
            out.new_line();
            out.arguments(block);
            out.put(" ");
            out.body(custom, Entry::Named);
        });
    }

    /// Leaves out the map and the bounds that go without saying.
    pub(super) fn transfer_attrs(&mut self, custom: &Custom) {
        let module = self.module;
        let [base, vector] = ["base", "vector"].map(|group| module.type_of(custom.groups.named(group)[0]));
        let is_default = |&mut (key, attr): &mut (Name, Attr)| match (module.str(key), module.attr_kind(attr)) {
            ("permutation_map", AttrKind::AffineMap(map)) => {
                map.results.len() <= map.dims as usize
                    && module.default_transfer_map(base, vector).as_ref() == Some(map)
            }
            ("in_bounds", AttrKind::Array(items)) => items.iter().all(|&item| module.as_int(item) == Some(0)),
            _ => false,
        };
        let mut entries = self.loose_attrs(custom);
        entries.retain(|entry| !is_default(entry));
        self.attrs_after(" ", &entries);
    }

    /// The one op of a `vector.mask` stands on its line.
    pub(super) fn masked(&mut self, custom: &mut Custom) {
        let module = self.module;
        let ops: List<Op> =
            module.entry_block(custom.op, 0).into_iter().flat_map(|block| module.ops_in(block)).collect();
        match ops[..] {
            [masked, last] if module.operands(last) == module.results(masked) && module.attrs(last).is_empty() => {
                self.put("{ ");
                self.unnamed = Some(masked).filter(|_| self.style == PrintStyle::Normal);
                self.op(masked);
                self.put(" }");
            }
            _ => self.body(custom, Entry::Labelled),
        }
    }

    pub(super) fn extract_types(&mut self, op: Op) {
        if self.module.version != MlirVersion::V15 {
            self.types_of(self.module.results(op));
            self.put(" from ");
        }
        self.types_of(&self.module.operands(op)[..1]);
    }
}
