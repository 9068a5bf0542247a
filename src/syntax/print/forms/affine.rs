//! The syntax of the `affine` dialect's bounds and subscripts.

use crate::ir::{AffineExpr, AffineMap, AttrKind, Op, Value};
use crate::syntax::elements;
use crate::syntax::print::ops::Custom;
use crate::syntax::print::output::Printer;
use crate::syntax::signature::{Holds, REDUCTIONS};

impl<'m> Printer<'m> {
    /// The map of an attribute that is a map or a set.
    pub(super) fn map_of(&self, op: Op, attr: &str) -> &'m AffineMap {
        static EMPTY: AffineMap = AffineMap { dims: 0, symbols: 0, results: Vec::new() };
        match self.module.kind_of_attr(op, attr) {
            Some(AttrKind::AffineMap(map)) => map,
            Some(AttrKind::IntegerSet(set)) => &set.map,
            _ => &EMPTY,
        }
    }

    /// `(%dimension, …)[%symbol, …]`.
    pub(super) fn map_operands(&mut self, map: &AffineMap, values: &[Value]) {
        let (dims, symbols) = values.split_at(map.dims as usize);
        self.put("(");
        self.values(dims);
        self.put(if symbols.is_empty() { ")" } else { ")[" });
        self.values(symbols);
        self.put(if symbols.is_empty() { "" } else { "]" });
    }

    /// Results of `map`, with `values` in the place of its inputs.
    pub(super) fn subscripts(&mut self, results: &[AffineExpr], map: &AffineMap, values: &[Value]) {
        let leaf = |out: &mut Printer<'m>, leaf: &AffineExpr| match *leaf {
            AffineExpr::Dim(index) => out.value(values[index as usize]),
            AffineExpr::Symbol(index) => {
                out.put("symbol(");
                out.value(values[(map.dims + index) as usize]);
                out.put(")");
            }
            _ => {}
        };
        self.commas(results, |out, expr| out.expr(expr, &leaf));
    }

    pub(super) fn bound(&mut self, custom: &Custom, group: &str, attr: &str) {
        let (map, values) = (self.map_of(custom.op, attr), custom.groups.named(group));
        match (&map.results[..], values) {
            ([AffineExpr::Constant(number)], _) => return self.number(number),
            ([AffineExpr::Symbol(0)], &[value]) => return self.value(value),
            ([_], _) => {}
            _ => self.put(if group == "lower" { "max " } else { "min " }),
        }
        self.map_attr(map);
        self.map_operands(map, values);
    }

    /// `attrs` are the map and the groups of the lower bounds, those of the upper bounds, and the steps.
    pub(super) fn parallel_bounds(&mut self, op: Op, attrs: &[&str]) {
        let (module, lower) = (self.module, self.map_of(op, attrs[0]));
        let (lower_values, upper_values) = module.operands(op).split_at((lower.dims + lower.symbols) as usize);
        self.grouped_bounds(op, "max(", &attrs[..2], lower_values);
        self.put(" to ");
        self.grouped_bounds(op, "min(", &attrs[2..4], upper_values);
        let steps: Vec<i64> = module.array_attr(op, attrs[4]).iter().filter_map(|&step| module.as_int(step)).collect();
        if steps.iter().any(|&step| step != 1) {
            self.put(" step (");
            self.commas(steps, Printer::number);
            self.put(")");
        }
    }

    fn grouped_bounds(&mut self, op: Op, opening: &str, attrs: &[&str], values: &[Value]) {
        let (module, map) = (self.module, self.map_of(op, attrs[0]));
        let sizes = module.attr(op, attrs[1]).and_then(|attr| elements::numbers(module, attr)).unwrap_or_default();
        let mut rest = &map.results[..];
        self.put("(");
        self.commas(sizes, |out, size| {
            out.put(if size == 1 { "" } else { opening });
            out.subscripts(rest.split_off(..size as usize).unwrap_or_default(), map, values);
            out.put(if size == 1 { "" } else { ")" });
        });
        self.put(")");
    }

    pub(super) fn reduction_kinds(&mut self, op: Op, attr: &str) {
        let kinds = self.module.array_attr(op, attr);
        if !kinds.is_empty() {
            self.put(" reduce (");
            self.commas(kinds, |out, &kind| {
                out.put("\"");
                out.placed_attribute(kind, Holds::Enum(REDUCTIONS, 64));
                out.put("\"");
            });
            self.put(")");
        }
    }
}
