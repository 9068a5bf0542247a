//! Giving an op the shape that it has in MLIR 22, however it was spelt.

use super::parser::Parser;
use crate::diagnostic::Result;
use crate::dialect::{Loop, Role, Structured, View};
use crate::ir::{Attr, AttrKind, DYNAMIC, Layout, List, MlirVersion, Op, Point, Use};
use crate::syntax::elements;
use crate::syntax::format::Spec;
use crate::syntax::signature::{Holds, REDUCTIONS, SEGMENTS};
use crate::syntax::versions::FORMER_REDUCTIONS;

/// Names in MLIR 15, and today's.
const RENAMED: [(&str, &str); 5] = [
    ("operand_segment_sizes", SEGMENTS),
    ("lower_bound", "lowerBoundMap"),
    ("upper_bound", "upperBoundMap"),
    ("transp", "permutation"),
    ("position", "static_position"),
];

impl Parser<'_> {
    /// What only the generic form can spell differently.
    pub(super) fn upgrade_generic(&mut self, op: Op, spec: &Spec, is_former: bool) {
        let signature = &spec.signature;
        for (former, current) in RENAMED {
            if (current == SEGMENTS || signature.attr(current).is_some())
                && self.module.attr(op, current).is_none()
                && let Some(attr) = self.module.remove_attr(op, former)
            {
                if !matches!(self.module.attr_kind(attr), AttrKind::DenseArray(..)) {
                    self.evidence.until(MlirVersion::V15);
                }
                self.module.set_attr(op, current, attr);
            }
        }
        // An op without operands need not count them.
        let stated = self.module.attr(op, SEGMENTS).and_then(|attr| elements::numbers(&self.module, attr));
        if let Some(sizes) = stated.or((signature.has_segments && self.module.operands(op).is_empty()).then(Vec::new)) {
            let mut sizes: List<usize> = sizes.into_iter().map(|size| size as usize).collect();
            sizes.resize(signature.first_result.max(sizes.len()), 0);
            self.module.set_segments(op, &sizes);
        }
        if !signature.has_segments {
            self.module.remove_attr(op, SEGMENTS);
        }
        for attr in signature.attrs.iter().filter(|attr| attr.holds == Holds::Ints(64)) {
            self.upgrade_numbers(op, attr.name);
        }
        // Some flags are stored as `true` or `false`.
        for attr in signature.attrs.iter().filter(|attr| matches!(attr.holds, Holds::Unit(_))) {
            match self.module.int_attr(op, attr.name) {
                Some(0) => _ = self.module.remove_attr(op, attr.name),
                Some(_) => self.module.set_attr_kind(op, attr.name, AttrKind::Unit),
                None => {}
            }
        }
        let count = self.module.operands(op).len();
        match self.module.op_name(op) {
            "func.func" => self.evidence.suggests_oldest |= !self.source_map.properties.contains_key(&op),
            "cf.switch" => _ = self.module.remove_attr(op, "case_operand_segments"),
            "tensor.empty" if is_former => _ = self.module.remove_attr(op, "static_sizes"),
            "affine.for" if self.module.attr(op, SEGMENTS).is_none() => {
                let inputs = |name| self.module.as_map(self.module.attr(op, name)?).map(|map| map.dims + map.symbols);
                let [lower, upper] = ["lowerBoundMap", "upperBoundMap"].map(|name| inputs(name).unwrap_or(0) as usize);
                self.module.set_segments(op, &[lower, upper, count.saturating_sub(lower + upper)]);
            }
            "affine.delinearize_index" if self.module.attr(op, "static_basis").is_none() => {
                self.evidence.until(MlirVersion::V19);
                self.module.set_ints_attr(op, "static_basis", &vec![DYNAMIC; count.saturating_sub(1)]);
            }
            "scf.forall" if is_former => {
                for (name, number) in [("staticLowerBound", 0), ("staticUpperBound", DYNAMIC), ("staticStep", 1)] {
                    self.module.set_ints_attr(op, name, &vec![number; count]);
                }
                self.module.set_segments(op, &[0, count, 0, 0]);
            }
            "bufferization.materialize_in_destination" if is_former => {
                self.module.set_attr_kind(op, "writable", AttrKind::Unit)
            }
            "vector.transfer_read" | "vector.transfer_write" => self.upgrade_bounds(op),
            "memref.atomic_rmw" => self.renumber_reductions(op, "kind"),
            "affine.parallel" => self.renumber_reductions(op, "reductions"),
            _ => {}
        }
    }

    /// `[1, 2]` for `array<i64: 1, 2>`. MLIR 15 also wrote a dynamic size as -1.
    fn upgrade_numbers(&mut self, op: Op, name: &str) {
        let Some(AttrKind::Array(items)) = self.module.kind_of_attr(op, name) else { return };
        let is_size = matches!(name, "static_sizes" | "static_low" | "static_high");
        let number =
            |&item| self.module.as_int(item).map(|number| if is_size && number == -1 { DYNAMIC } else { number });
        if let Some(numbers) = items.iter().map(number).collect::<Option<Vec<i64>>>() {
            self.evidence.until(MlirVersion::V19);
            self.module.set_ints_attr(op, name, &numbers);
        }
    }

    fn upgrade_bounds(&mut self, op: Op) {
        let map = self.module.attr(op, "permutation_map").and_then(|attr| self.module.as_map(attr));
        if let Some(rank) = map.map(|map| map.results.len()).filter(|_| self.module.attr(op, "in_bounds").is_none()) {
            let bounds = self.unknown_bounds(rank);
            self.module.set_attr_kind(op, "in_bounds", bounds);
        }
    }

    /// `in_bounds` with no promise on any axis.
    pub fn unknown_bounds(&mut self, rank: usize) -> AttrKind {
        let bit = self.module.int_type(1);
        AttrKind::Array(vec![self.module.intern_attr(AttrKind::Int(0, bit)); rank])
    }

    fn renumber_reductions(&mut self, op: Op, name: &str) {
        self.depends_on_version = true;
        let Some(attr) = self.module.attr(op, name).filter(|_| self.module.version < MlirVersion::V22) else { return };
        let kind = self.module.attr_kind(attr).clone();
        let mut renumber = |attr: Attr| {
            let &AttrKind::Int(number, ty) = self.module.attr_kind(attr) else { return None };
            let keyword = FORMER_REDUCTIONS.split('|').nth(number as usize)?;
            let number = REDUCTIONS.split('|').position(|other| other == keyword)?;
            Some(self.module.intern_attr(AttrKind::Int(number as i128, ty)))
        };
        let renumbered = match kind {
            AttrKind::Array(items) => {
                let items = items.into_iter().map(|item| renumber(item).unwrap_or(item)).collect();
                self.module.intern_attr(AttrKind::Array(items))
            }
            _ => renumber(attr).unwrap_or(attr),
        };
        self.module.set_attr(op, name, renumbered);
    }

    /// What both forms can spell differently. The op is not verified yet.
    pub fn upgrade(&mut self, op: Op, spec: &Spec, is_former: bool) -> Result<()> {
        for attr in &spec.signature.attrs {
            match attr.holds {
                Holds::Iterators(dialect) => self.upgrade_iterators(op, attr.name, dialect),
                Holds::Flags(_) if attr.is_optional => self.drop_empty_flags(op, attr.name),
                Holds::Ints(_) if attr.name == "static_output_shape" && self.module.attr(op, attr.name).is_none() => {
                    self.evidence.until(MlirVersion::V15);
                    let result = self.module.results(op).first().map(|&result| self.module.type_of(result));
                    let shape = result.and_then(|ty| self.module.shape(ty)).unwrap_or_default().to_vec();
                    self.module.set_ints_attr(op, attr.name, &shape);
                }
                _ => {}
            }
        }
        match spec.row.role {
            Role::Function => return self.check_defined_since(self.module.span(op).range().start),
            Role::Structured(Structured::Map) => self.upgrade_map(op),
            Role::Loop(Loop::Forall) if is_former => self.share_destinations(op),
            Role::Loop(Loop::Parallel) if self.module.op_name(op) == "scf.parallel" => self.gather_reductions(op),
            Role::View(View::Subview) => {
                let result = self.module.results(op).first().and_then(|&result| self.module.memref_of(result));
                self.evidence.suggests_oldest |= result.is_some_and(|memref| matches!(memref.layout, Layout::Map(_)));
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn drop_empty_flags(&mut self, op: Op, name: &str) {
        let is_empty =
            |kind: &AttrKind| matches!(kind, AttrKind::Opaque(text) if self.module.text(*text).ends_with("<none>"));
        if self.module.kind_of_attr(op, name).is_some_and(is_empty) {
            self.module.remove_attr(op, name);
        }
    }

    fn upgrade_iterators(&mut self, op: Op, name: &str, dialect: &str) {
        let Some(AttrKind::Array(mut items)) = self.module.kind_of_attr(op, name).cloned() else { return };
        for item in &mut items {
            if let &AttrKind::String(word) = self.module.attr_kind(*item) {
                *item = self.opaque_attr(&["#", dialect, ".iterator_type<", self.module.str(word), ">"].concat());
            }
        }
        self.module.set_attr_kind(op, name, AttrKind::Array(items));
    }

    /// Before MLIR 22, the body of `linalg.map` had no argument for the output.
    fn upgrade_map(&mut self, op: Op) {
        if let (Some(body), Some((&output, inputs))) =
            (self.module.entry_block(op, 0), self.module.operands(op).split_last())
            && self.module.args(body).len() == inputs.len()
        {
            self.evidence.until(MlirVersion::V19);
            self.module.add_arg(body, self.module.element_type(self.module.type_of(output)));
        }
    }

    /// `scf.foreach_thread` had no shared outputs: its results were the destinations of its inserts.
    fn share_destinations(&mut self, op: Op) {
        let Some(body) = self.module.entry_block(op, 0) else { return };
        let Some(inserts) = self.module.last_op(body).and_then(|last| self.module.entry_block(last, 0)) else { return };
        for insert in self.module.ops_in(inserts).collect::<List<Op>>() {
            if let Some(&destination) = self.module.operands(insert).get(1) {
                self.module.push_loop_init(op, destination);
                let shared = self.module.add_arg(body, self.module.type_of(destination));
                self.source_map.values[shared] = self.source_map.values[destination];
                self.module.set_operand(Use::new(insert, 1), shared);
            }
        }
    }

    /// In MLIR 15, each result of `scf.parallel` had an `scf.reduce` of its own, and `scf.yield` came last.
    fn gather_reductions(&mut self, op: Op) {
        let Some(body) = self.module.entry_block(op, 0) else { return };
        let Some(last) = self.module.last_op(body) else { return };
        if self.module.op_name(last) == "scf.yield" {
            self.evidence.until(MlirVersion::V15);
            self.module.rename_op(last, "scf.reduce");
        }
        let reductions: List<Op> =
            self.module.ops_in(body).filter(|&op| self.module.op_name(op) == "scf.reduce").collect();
        let [first, ref others @ ..] = reductions[..] else { return };
        if self.evidence.version() != MlirVersion::V15 || first == last {
            return;
        }
        for &other in others {
            for value in List::from_slice(self.module.operands(other)) {
                self.module.push_operand(first, value);
            }
            self.module.move_regions(other, first);
            self.module.erase(other);
        }
        self.module.place(first, Point::End(body));
        if others.iter().any(|&other| other != last) || self.module.operands(first).len() > 1 {
            self.source_map.reshaped.insert(first);
        }
    }
}
