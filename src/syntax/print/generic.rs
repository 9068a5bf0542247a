//! The generic form. Ops of the table are written so only for MLIR 19 and later.

use super::entries::Entry;
use super::output::Printer;
use crate::dialect::Role;
use crate::ir::{Attr, AttrKind, List, MlirVersion, Name, Op};
use crate::syntax::format::spec_of;
use crate::syntax::signature::{Holds, REDUCTIONS, SEGMENTS};
use crate::syntax::versions::FORMER_REDUCTIONS;

impl Printer<'_> {
    pub fn generic_op(&mut self, op: Op) {
        let module = self.module;
        self.quoted(self.former_name(op).unwrap_or(module.op_name(op)));
        self.put("(");
        self.values(module.operands(op));
        self.put(")");
        if !module.successors(op).is_empty() {
            self.put("[");
            self.commas(module.successors(op).iter().copied(), Printer::label);
            self.put("]");
        }
        let (properties, others): (List<_>, List<_>) =
            module.attrs(op).iter().copied().partition(|&(key, _)| self.is_property(op, key));
        self.properties(op, &properties);
        if !module.regions(op).is_empty() {
            self.put(" (");
            self.commas(module.regions(op), |out, &region| out.region(region, Entry::Generic, None));
            self.put(")");
        }
        self.attrs_after(" ", &others);
        self.put(" : ");
        self.function_type(&module.types_of(module.operands(op)), &module.types_of(module.results(op)));
    }

    fn is_property(&self, op: Op, key: Name) -> bool {
        let (module, key) = (self.module, self.module.str(key));
        module.source_map.properties.get(&op).is_some_and(|&written| module.entry(written, key).is_some())
            || (self.is_generic && module.is_parameter_of_named_op(op, key))
            || spec_of(module, op).is_some_and(|spec| key == SEGMENTS || spec.signature.attr(key).is_some())
    }

    fn properties(&mut self, op: Op, entries: &[(Name, Attr)]) {
        let module = self.module;
        let written = module.source_map.properties.get(&op);
        if let Some(&attr) = written.filter(|&&attr| !matches!(module.attr_kind(attr), AttrKind::Dictionary(_))) {
            self.put(" <");
            self.attr(attr);
            return self.put(">");
        }
        let is_too_new = |key| module.version < MlirVersion::V22 && module.str(key) == "static_basis";
        let mut entries = self.ordered(entries);
        entries.retain(|entry| !is_too_new(entry.0));
        let segments = self.branch_segments(op);
        if !entries.is_empty() || !segments.is_empty() {
            self.put(" <{");
            self.commas(&entries, |out, &(key, attr)| out.property(op, key, attr));
            self.put_all([if entries.is_empty() || segments.is_empty() { "" } else { ", " }, &segments, "}>"]);
        }
    }

    /// MLIR 19 numbers the kinds of reduction differently, and has plain arrays for the positions in vectors.
    fn property(&mut self, op: Op, key: Name, attr: Attr) {
        let module = self.module;
        let former = |out: &mut Self, attr: Attr| {
            let keyword = module.as_int(attr).and_then(|number| REDUCTIONS.split('|').nth(number as usize));
            out.number(FORMER_REDUCTIONS.split('|').position(|other| Some(other) == keyword).unwrap_or(0));
        };
        let is_former = module.version < MlirVersion::V22;
        match (module.op_name(op), module.str(key)) {
            ("memref.atomic_rmw", "kind") if is_former => {
                self.put("kind = ");
                former(self, attr);
            }
            ("affine.parallel", "reductions") if is_former => {
                self.put("reductions = [");
                self.commas(module.array_attr(op, "reductions").iter().copied(), former);
                self.put("]");
            }
            ("vector.shuffle", key @ "mask")
            | ("vector.multi_reduction", key @ "reduction_dims")
            | ("vector.constant_mask", key @ "mask_dim_sizes")
                if is_former =>
            {
                self.put_all([key, " = "]);
                self.placed_attribute(attr, Holds::Ints(64));
            }
            _ => self.entry(key, attr),
        }
    }

    /// In the IR, the successors say how a branch's operands are divided.
    fn branch_segments(&self, op: Op) -> String {
        let module = self.module;
        let counts: Vec<usize> = module.successors(op).iter().map(|&block| module.args(block).len()).collect();
        match (module.role(op), &counts[..]) {
            (Role::Branch, [default, cases @ ..]) if module.op_name(op) != "cf.br" => {
                let segments = format!("{SEGMENTS} = array<i32: 1, {default}, {}>", cases.iter().sum::<usize>());
                let each: Vec<String> = cases.iter().map(usize::to_string).collect();
                match module.op_name(op) {
                    "cf.switch" if cases.is_empty() => format!("case_operand_segments = array<i32>, {segments}"),
                    "cf.switch" => format!("case_operand_segments = array<i32: {}>, {segments}", each.join(", ")),
                    _ => segments,
                }
            }
            _ => String::new(),
        }
    }
}
