//! The syntax of functions, branches and loops.

use crate::dialect::function::Side;
use crate::ir::{Attr, MlirVersion, Op, Type, Value};
use crate::syntax::elements;
use crate::syntax::options::PrintStyle;
use crate::syntax::print::entries::Entry;
use crate::syntax::print::ops::Custom;
use crate::syntax::print::output::Printer;

impl<'m> Printer<'m> {
    pub(super) fn function(&mut self, custom: &mut Custom) {
        let (module, op) = (self.module, custom.op);
        if let Some(visibility) = module.str_attr(op, "sym_visibility") {
            self.put_all([visibility, " "]);
        }
        module.name_attr(op, "sym_name").into_iter().for_each(|name| self.symbol(name));
        let (inputs, results) = module.signature(op);
        let separator = self.parameter_separator(op);
        self.put("(");
        for (index, (&ty, attrs)) in inputs.iter().zip(module.signature_attrs(op, Side::Params)).enumerate() {
            let param = module.params(op).get(index).copied();
            self.put(if index > 0 { separator.1 } else { separator.0 });
            if let Some(param) = param {
                self.value(param);
                self.put(": ");
            }
            self.annotated_type(ty, attrs);
            param.into_iter().for_each(|param| self.argument_location(param));
        }
        self.put(if results.is_empty() { ")" } else { ") -> " });
        let attrs = module.signature_attrs(op, Side::Results);
        if attrs.iter().any(Option::is_some) {
            self.put("(");
            self.commas(results.iter().zip(attrs), |out, (&ty, attrs)| out.annotated_type(ty, attrs));
            self.put(")");
        } else if !results.is_empty() {
            self.result_list(results);
        }
        self.attrs_after(" attributes ", &self.loose_attrs(custom));
        if !module.is_external(op) {
            self.put(" ");
            self.body(custom, Entry::Named);
        }
    }

    /// What comes before the first parameter and before the others. One parameter a line stays so.
    fn parameter_separator(&self, function: Op) -> (&'m str, &'m str) {
        let (module, map) = (self.module, &self.module.source_map);
        let spacing = map.parameter_lines.get(&function).filter(|_| self.style == PrintStyle::Lossless);
        spacing
            .map_or(("", ", "), |(first, others)| (&module.source()[first.range()], &module.source()[others.range()]))
    }

    fn annotated_type(&mut self, ty: Type, attrs: Option<Attr>) {
        self.ty(ty);
        if let Some(attrs) = attrs {
            self.put(" ");
            self.attr_of_kind(self.module.attr_kind(attrs));
        }
    }

    pub(super) fn successor(&mut self, custom: &mut Custom<'m>) {
        let target = self.module.successors(custom.op)[custom.successors];
        let passed = if custom.successors == 0 { custom.groups.named("passed") } else { custom.passed };
        let values;
        (values, custom.passed) = passed.split_at(self.module.args(target).len().min(passed.len()));
        custom.successors += 1;
        self.label(target);
        if !values.is_empty() {
            self.typed_values(values);
        }
    }

    /// `(%a, %b : A, B)`.
    fn typed_values(&mut self, values: &[Value]) {
        self.put("(");
        self.values(values);
        self.put(" : ");
        self.types_of(values);
        self.put(")");
    }

    pub(super) fn switch_cases(&mut self, custom: &mut Custom<'m>, attr: &str) {
        let cases = self.module.attr(custom.op, attr).and_then(|attr| elements::numbers(self.module, attr));
        self.new_line();
        self.put("  default: ");
        self.successor(custom);
        for case in cases.unwrap_or_default() {
            self.put(",");
            self.new_line();
            self.number(format_args!("  {case}: "));
            self.successor(custom);
        }
        self.new_line();
    }

    /// The default is the first region, but is written last.
    pub(super) fn index_cases(&mut self, custom: &mut Custom, attr: &str) {
        custom.regions = 1;
        for case in self.module.ints_attr(custom.op, attr) {
            self.new_line();
            self.number(format_args!("case {case} "));
            self.body(custom, Entry::Labelled);
        }
        custom.regions = 0;
        self.new_line();
        self.put("default ");
        self.body(custom, Entry::Labelled);
    }

    fn entry_arguments(&self, op: Op) -> &'m [Value] {
        self.module.entry_block(op, 0).map_or(&[], |entry| self.module.args(entry))
    }

    pub(super) fn inductions(&mut self, op: Op) {
        let arguments = self.entry_arguments(op);
        let carries = !self.module.op_name(op).ends_with(".parallel");
        self.values(&arguments[..arguments.len().saturating_sub(usize::from(carries) * self.module.results(op).len())]);
    }

    /// `(%argument = %value, …)`, for the last arguments of the op's body.
    fn assignments(&mut self, op: Op, values: &[Value]) {
        let arguments = self.entry_arguments(op);
        self.put("(");
        self.commas(
            arguments[arguments.len().saturating_sub(values.len())..].iter().zip(values),
            |out, (&argument, &value)| {
                out.value(argument);
                out.put(" = ");
                out.value(value);
            },
        );
        self.put(")");
    }

    pub(super) fn carried(&mut self, custom: &Custom, keyword: &str, group: &str) {
        let values = custom.groups.named(group);
        if !values.is_empty() {
            self.put_all([" ", keyword]);
            self.assignments(custom.op, values);
            self.results_in_parentheses(custom.op);
        }
    }

    pub(super) fn while_header(&mut self, op: Op) {
        let (module, inits) = (self.module, self.module.operands(op));
        if !inits.is_empty() {
            self.put(" ");
            self.assignments(op, inits);
        }
        self.put(" : ");
        self.function_type(&module.types_of(inits), &module.types_of(module.results(op)));
    }

    pub(super) fn forall_bounds(&mut self, custom: &Custom, [lower, upper, step]: [&str; 3]) {
        let (module, op) = (self.module, custom.op);
        let all_are = |attr, number| module.ints_attr(op, attr).iter().all(|&other| other == number);
        let parts: &[_] = if all_are(lower, 0) && all_are(step, 1) {
            &[("in (", "upper", upper)]
        } else {
            &[("= (", "lower", lower), (" to (", "upper", upper), (" step (", "step", step)]
        };
        for (opening, group, attr) in parts {
            self.put(opening);
            self.mixed(module.ints_attr(op, attr), custom.groups.named(group));
            self.put(")");
        }
    }

    /// MLIR 15 has an op for each value.
    pub(super) fn reductions(&mut self, custom: &mut Custom) {
        let (module, values) = (self.module, self.module.operands(custom.op));
        for (index, &value) in values.iter().enumerate() {
            match (module.version, index) {
                (MlirVersion::V15, _) => {
                    if index > 0 {
                        self.new_line();
                        self.put(module.op_name(custom.op));
                    }
                    self.put("(");
                    self.value(value);
                    self.put(")");
                    self.typed(module.type_of(value));
                }
                (_, 0) => self.typed_values(values),
                _ => self.put(","),
            }
            self.put(" ");
            self.body(custom, Entry::Labelled);
        }
    }
}
