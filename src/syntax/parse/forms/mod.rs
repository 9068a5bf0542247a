//! The pieces of syntax that formats name with `$`. `print::forms` writes each of them.

mod affine;
mod control;
mod shaped;

use super::custom::Draft;
use super::parser::Parser;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::ir::{AttrKind, DYNAMIC, Region, TypeKind};
use crate::syntax::signature::Relation;

impl Parser<'_> {
    pub(super) fn form(&mut self, name: &str, draft: &mut Draft, arguments: &[&str]) -> Result<()> {
        match (name, arguments) {
            ("attrs" | "transfer_attrs", _) => self.attrs(draft),
            ("attributes", _) => self.attributes(draft),
            ("body" | "entered", _) => self.body(draft).map(drop),
            ("results" | "arrow", _) if !self.lexer.eat("->") => Ok(()),
            ("results" | "arrow", _) => self.result_list().and_then(|types| self.add_results(draft, &types)),
            ("result_types", _) => {
                let mut types = Vec::new();
                self.separated(|parser| parser.ty().map(|ty| types.push(ty)))?;
                self.add_results(draft, &types)
            }
            ("signature", _) => self.signature(draft),
            ("mixed", [group, attr]) => self.mixed(draft, group, attr),
            ("typed", [attr]) => self.typed(draft, attr),
            ("select_types", _) => self.select_types(draft),
            ("callee_types", _) => self.callee_types(draft),
            ("initial_value", [attr]) => self.initial_value(draft, attr),
            ("qualifiers", [visibility, mutable]) => self.qualifiers(draft, visibility, mutable),

            ("function", _) => self.function(draft),
            ("successor", _) => self.successor(draft),
            ("switch_cases", [attr]) => self.switch_cases(draft, attr),
            ("index_cases", [attr]) => self.index_cases(draft, attr),
            ("induction", _) => self.untyped_argument(self.index).map(|argument| draft.arguments.push(argument)),
            ("inductions", _) => {
                self.until(")", |parser| parser.untyped_argument(parser.index)).map(|all| draft.arguments = all)
            }
            ("induction_type", _) => self.induction_type(draft),
            ("iter_args" | "shared_outs", [group]) => self.carried(draft, name, group),
            ("while_header", _) => self.while_header(draft),
            ("forall_bounds", &[lower, upper, step]) => self.forall_bounds(draft, [lower, upper, step]),
            ("reductions", _) => self.reductions(draft),

            ("bare_map", [attr]) => self.map().map(|map| self.add_attr(draft, attr, AttrKind::AffineMap(map))),
            ("map_inputs", [group, _]) => self.map_inputs(draft, group),
            ("subscripts", [group, attr]) => self.subscripts(draft, group, attr),
            ("bound", [group, attr]) => self.bound(draft, group, attr),
            ("step", [attr]) => {
                let step = if self.lexer.eat("step") { self.lexer.integer()? } else { 1 };
                self.add_attr(draft, attr, AttrKind::Int(step.into(), self.index));
                Ok(())
            }
            ("parallel_bounds", _) => self.parallel_bounds(draft, arguments),
            ("reduction_kinds", [attr]) => self.reduction_kinds(draft, attr),

            ("properties", _) if !self.lexer.eat("<") => Ok(()),
            ("properties", _) => self.traits(draft).and_then(|()| self.lexer.expect(">")),
            ("traits", _) => self.traits(draft),
            ("extra_attrs", _) if !self.lexer.eat("attrs") => Ok(()),
            ("extra_attrs", _) => self.lexer.expect("=").and_then(|()| self.traits(draft)),
            ("payload", _) => self.payload(draft),
            ("payload_body", _) => self.payload_body(draft),
            ("tensor_results", [group]) => self.tensor_results(draft, group),
            ("stored_tensor", _) => self.stored_tensor(draft),
            ("all_sizes", _) => self.all_sizes(draft),
            ("transfer_defaults", _) => self.transfer_defaults(draft),
            ("masked", _) => self.masked(draft),
            ("extract_types", _) => self.extract_types(draft),
            ("shuffled_type", _) => self.shuffled_type(draft),
            ("product_type", _) => self.product_type(draft),
            _ => unreachable!("a row names the form `{name}`"),
        }
    }

    fn sees_brace(&self) -> bool {
        self.lexer.sees("{") && !self.lexer.sees("{-#")
    }

    fn attrs(&mut self, draft: &mut Draft) -> Result<()> {
        if self.sees_brace() {
            draft.attrs.extend(self.dictionary()?);
        }
        Ok(())
    }

    fn attributes(&mut self, draft: &mut Draft) -> Result<()> {
        if self.lexer.eat("attributes") {
            draft.attrs.extend(self.dictionary()?);
        }
        Ok(())
    }

    /// The op's next region, with the arguments that its syntax has named.
    fn body(&mut self, draft: &mut Draft) -> Result<Region> {
        let spec = draft.spec.signature.region(self.module.regions(draft.op).len());
        let region = self.module.add_region(draft.op);
        self.region(region, &std::mem::take(&mut draft.arguments))?;
        if let Some(spec) = spec.filter(|spec| spec.implies_terminator || spec.terminator.is_empty()) {
            let block = self.ensure_block(region);
            if spec.implies_terminator {
                self.ensure_terminator(block, spec.terminator);
            }
        }
        Ok(region)
    }

    /// The types of all operands and results, as a function type.
    fn signature(&mut self, draft: &mut Draft) -> Result<()> {
        let start = self.lexer.at;
        let (inputs, results) = self.any_function_type()?;
        self.check_type_count(draft.operands.len(), inputs.len(), self.lexer.since(start))?;
        draft.types.extend(draft.operands.iter().map(|&(group, _)| group).zip(inputs));
        self.add_results(draft, &results)
    }

    /// Numbers and values, up to a closing bracket.
    fn mixed(&mut self, draft: &mut Draft, group: &str, attr: &str) -> Result<()> {
        let numbers = self.extents(draft, group)?;
        self.add_ints(draft, attr, numbers);
        Ok(())
    }

    fn extents(&mut self, draft: &mut Draft, group: &str) -> Result<Vec<i64>> {
        let mut numbers = Vec::new();
        if !matches!(self.lexer.peek(), b']' | b')') {
            self.separated(|parser| {
                if parser.lexer.sees("%") {
                    draft.add_operands(group, [parser.reference()?]);
                    numbers.push(DYNAMIC);
                    return Ok(());
                }
                parser.position().map(|number| numbers.push(number))
            })?;
        }
        Ok(numbers)
    }

    fn typed(&mut self, draft: &mut Draft, name: &str) -> Result<()> {
        let start = self.lexer.at;
        let (attr, ty) = self.attribute_and_type()?;
        let ty = ty.ok_or_else(|| {
            DiagnosticKind::Syntax
                .error(self.lexer.since(start), "this constant has no type")
                .with_help("add one, as in `1 : i32`")
        })?;
        draft.attrs.push((self.module.intern(name), attr));
        draft.add_types("result", [ty]);
        Ok(())
    }

    fn select_types(&mut self, draft: &mut Draft) -> Result<()> {
        let first = self.ty()?;
        let (condition, result) =
            if self.lexer.eat(",") { (first, self.ty()?) } else { (self.module.int_type(1), first) };
        draft.add_types("condition", [condition]);
        draft.add_types("result", [result]);
        Ok(())
    }

    fn callee_types(&mut self, draft: &mut Draft) -> Result<()> {
        let TypeKind::Function { inputs, results } = self.module.type_kind(draft.type_of("callee")).clone() else {
            return Err(self.refuse(draft, "the callee must have a function type, such as `(f32) -> f32`"));
        };
        draft.add_types("args", inputs);
        self.add_results(draft, &results)
    }

    /// `private mutable`.
    fn qualifiers(&mut self, draft: &mut Draft, visibility: &str, mutable: &str) -> Result<()> {
        let word = ["public", "private", "nested"].into_iter().find(|word| self.lexer.eat(word));
        let word = self.module.intern(word.ok_or_else(|| self.lexer.expected("`public`, `private` or `nested`"))?);
        self.add_attr(draft, visibility, AttrKind::String(word));
        if self.lexer.eat("mutable") {
            self.add_attr(draft, mutable, AttrKind::Unit);
        }
        Ok(())
    }

    fn initial_value(&mut self, draft: &mut Draft, name: &str) -> Result<()> {
        if !self.lexer.eat("=") {
            return Ok(());
        }
        let ty =
            self.drafted(draft, "type").and_then(|kind| if let &AttrKind::Type(ty) = kind { Some(ty) } else { None });
        let kind = match ty {
            _ if self.lexer.eat("uninitialized") => AttrKind::Unit,
            Some(ty) if self.sees_elements() => {
                let (opening, text) = (self.lexer, self.elements()?);
                let tensor = self.related_type(Relation::Tensor, ty);
                self.check_elements(opening, tensor)?;
                AttrKind::Elements(text, tensor)
            }
            _ => {
                let attr = self.attribute()?;
                self.module.attr_kind(attr).clone()
            }
        };
        self.add_attr(draft, name, kind);
        Ok(())
    }

    /// An attribute that has been read for the op.
    fn drafted(&self, draft: &Draft, name: &str) -> Option<&AttrKind> {
        let &(_, attr) = draft.attrs.iter().find(|&&(key, _)| self.module.str(key) == name)?;
        Some(self.module.attr_kind(attr))
    }

    /// An error about all that has been read of the op.
    fn refuse(&self, draft: &Draft, message: impl Into<String>) -> Diagnostic {
        DiagnosticKind::Syntax.error(self.lexer.since(draft.start(&self.module)), message)
    }
}
