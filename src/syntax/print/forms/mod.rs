//! The pieces of syntax that formats name with `$`. `parse::forms` reads each of them.

mod affine;
mod control;
mod shaped;

use super::entries::Entry;
use super::ops::Custom;
use super::output::Printer;
use crate::ir::{Attr, AttrKind, DYNAMIC, Name, Op, TypeKind, Value};

impl<'m> Printer<'m> {
    pub(super) fn form(&mut self, name: &str, custom: &mut Custom<'m>, arguments: &[&str]) {
        let (module, op) = (self.module, custom.op);
        let (operands, results) = (module.operands(op), module.results(op));
        match (name, arguments) {
            ("attrs", _) => self.attrs_after(" ", &self.loose_attrs(custom)),
            ("attributes", _) => self.attrs_after(" attributes ", &self.loose_attrs(custom)),
            ("extra_attrs", _) => self.attrs_after(" attrs =  ", &self.loose_attrs(custom)),
            ("body", _) => self.body(custom, Entry::Labelled),
            ("entered", _) => self.body(custom, Entry::Named),
            ("results" | "arrow", _) if results.is_empty() => {}
            ("results", _) => self.results_in_parentheses(op),
            ("arrow", _) => {
                self.put(" -> ");
                self.result_list(&module.types_of(results));
            }
            ("result_types", _) => self.types_of(results),
            ("signature", _) => self.function_type(&module.types_of(operands), &module.types_of(results)),
            ("mixed", [group, attr]) => self.mixed(module.ints_attr(op, attr), custom.groups.named(group)),
            ("typed", [attr]) => module.attr(op, attr).into_iter().for_each(|attr| self.attr(attr)),
            ("select_types", _) => {
                let is_scalar = matches!(module.type_kind(module.type_of(operands[0])), TypeKind::Int { .. });
                self.types_of(&operands[usize::from(is_scalar)..2]);
            }
            ("initial_value", [attr]) => self.initial_value(op, attr),
            ("qualifiers", [visibility, mutable]) => self.put_all([
                module.str_attr(op, visibility).unwrap_or("public"),
                module.attr(op, mutable).map_or("", |_| " mutable"),
            ]),

            ("function", _) => self.function(custom),
            ("successor", _) => self.successor(custom),
            ("switch_cases", [attr]) => self.switch_cases(custom, attr),
            ("index_cases", [attr]) => self.index_cases(custom, attr),
            ("induction" | "inductions", _) => self.inductions(op),
            ("induction_type", _) if module.is_index(operands[0]) => {}
            ("induction_type", _) => self.typed(module.type_of(operands[0])),
            ("iter_args" | "shared_outs", [group]) => self.carried(custom, name, group),
            ("while_header", _) => self.while_header(op),
            ("forall_bounds", &[lower, upper, step]) => self.forall_bounds(custom, [lower, upper, step]),
            ("reductions", _) => self.reductions(custom),

            ("bare_map", [attr]) => self.map(self.map_of(op, attr)),
            ("map_inputs", [group, attr]) => self.map_operands(self.map_of(op, attr), custom.groups.named(group)),
            ("subscripts", [group, attr]) => {
                let map = self.map_of(op, attr);
                self.subscripts(&map.results, map, custom.groups.named(group));
            }
            ("bound", [group, attr]) => self.bound(custom, group, attr),
            ("step", [attr]) => {
                if let Some(step) = module.int_attr(op, attr).filter(|&step| step != 1) {
                    self.number(format_args!(" step {step}"));
                }
            }
            ("parallel_bounds", _) => self.parallel_bounds(op, arguments),
            ("reduction_kinds", [attr]) => self.reduction_kinds(op, attr),

            ("traits", _) => self.traits(op, arguments),
            ("payload", _) => self.payload(op),
            ("payload_body", _) => self.payload_body(custom),
            ("all_sizes", _) => self.mixed(module.shape(module.type_of(results[0])).unwrap_or_default(), operands),
            ("transfer_attrs", _) => self.transfer_attrs(custom),
            ("masked", _) => self.masked(custom),
            ("extract_types", _) => self.extract_types(op),
            // These only tell the parser what follows from the rest.
            (
                "callee_types" | "properties" | "tensor_results" | "stored_tensor" | "transfer_defaults"
                | "shuffled_type" | "product_type",
                _,
            ) => {}
            _ => unreachable!("a row names the form `{name}`"),
        }
    }

    /// Nothing if there are no attributes.
    pub(super) fn attrs_after(&mut self, prefix: &str, entries: &[(Name, Attr)]) {
        if !entries.is_empty() {
            self.put(prefix);
            self.dictionary(entries);
        }
    }

    fn body(&mut self, custom: &mut Custom, entry: Entry) {
        let region = self.module.regions(custom.op)[custom.regions];
        custom.regions += 1;
        self.region(region, entry, self.implied_terminator(region));
    }

    fn results_in_parentheses(&mut self, op: Op) {
        self.put(" -> (");
        self.types_of(self.module.results(op));
        self.put(")");
    }

    /// `numbers`, with `values` in the place of those that are dynamic.
    fn mixed(&mut self, numbers: &[i64], values: &[Value]) {
        let mut values = values.iter();
        self.commas(numbers, |out, &number| match (number == DYNAMIC).then(|| values.next()).flatten() {
            Some(&value) => out.value(value),
            None => out.number(number),
        });
    }

    fn initial_value(&mut self, op: Op, name: &str) {
        let Some(attr) = self.module.attr(op, name) else { return };
        self.put(" = ");
        match *self.module.attr_kind(attr) {
            AttrKind::Unit => self.put("uninitialized"),
            AttrKind::Elements(text, ty) => self.elements(text, ty),
            _ => self.attr(attr),
        }
    }
}
