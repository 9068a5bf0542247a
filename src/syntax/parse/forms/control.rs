//! The syntax of functions, branches and loops.

use crate::diagnostic::{Result, Span};
use crate::ir::{Attr, AttrKind, List, MlirVersion, Op, Type, TypeKind};
use crate::syntax::elements;
use crate::syntax::parse::bindings::Argument;
use crate::syntax::parse::custom::Draft;
use crate::syntax::parse::parser::Parser;

impl Parser<'_> {
    pub(super) fn function(&mut self, draft: &mut Draft) -> Result<()> {
        if let Some(visibility) = ["private", "public", "nested"].into_iter().find(|word| self.lexer.eat(word)) {
            let visibility = self.module.intern(visibility);
            self.add_attr(draft, "sym_visibility", AttrKind::String(visibility));
        }
        let name = self.lexer.symbol()?;
        let name = self.module.intern(name);
        self.add_attr(draft, "sym_name", AttrKind::String(name));
        let mut gaps = List::new();
        let mut end = self.lexer.at + 1;
        let params = self.list("()", |parser| {
            gaps.push(Span::new(end, parser.lexer.at));
            parser.parameter(&mut draft.arguments).inspect(|_| end = parser.lexer.end)
        })?;
        self.note_parameter_lines(draft.op, &gaps);
        let results = match self.lexer.eat("->") {
            true if self.lexer.sees("(") => self.list("()", Parser::annotated_type)?,
            true => vec![(self.ty()?, None)],
            false => Vec::new(),
        };
        let [inputs, results] = [("arg_attrs", params), ("res_attrs", results)].map(|(name, side)| {
            if side.iter().any(|(_, attrs)| attrs.is_some()) {
                let empty = self.module.intern_attr(AttrKind::Dictionary(Vec::new()));
                self.add_attr(
                    draft,
                    name,
                    AttrKind::Array(side.iter().map(|entry| entry.1.unwrap_or(empty)).collect()),
                );
            }
            side.into_iter().map(|(ty, _)| ty).collect::<Vec<Type>>()
        });
        let ty = self.module.intern_type(TypeKind::Function { inputs, results });
        self.add_attr(draft, "function_type", AttrKind::Type(ty));
        self.attributes(draft)?;
        if self.sees_brace() {
            let region = self.body(draft)?;
            self.ensure_block(region);
        }
        Ok(())
    }

    fn note_parameter_lines(&mut self, function: Op, gaps: &[Span]) {
        let text = |gap: &Span| &self.lexer.text[gap.range()];
        if let [first, second, ..] = *gaps
            && gaps[1..].iter().all(|gap| text(gap).contains('\n'))
            && !gaps.iter().any(|gap| text(gap).contains('/'))
        {
            self.source_map.parameter_lines.insert(function, (first, second));
        }
    }

    /// A type, perhaps with a name before it.
    fn parameter(&mut self, named: &mut Vec<Argument>) -> Result<(Type, Option<Attr>)> {
        let argument = if self.lexer.sees("%") { Some(self.untyped_argument(self.unknown)?) } else { None };
        if argument.is_some() {
            self.lexer.expect(":")?;
        }
        let (ty, attrs) = self.annotated_type()?;
        let location = self.location()?;
        named.extend(argument.map(|argument| Argument { ty, location, ..argument }));
        Ok((ty, attrs))
    }

    fn annotated_type(&mut self) -> Result<(Type, Option<Attr>)> {
        Ok((self.ty()?, if self.lexer.sees("{") { Some(self.attribute()?) } else { None }))
    }

    /// `^name(%a, %b : A, B)`.
    pub(super) fn successor(&mut self, draft: &mut Draft) -> Result<()> {
        let (start, target) = (self.lexer.at, self.target()?);
        let mut count = 0;
        if self.lexer.eat("(") {
            let values = self.until(if self.lexer.sees(")") { ")" } else { ":" }, Parser::reference)?;
            let types = if self.lexer.eat(":") { self.until(")", Parser::ty)? } else { Vec::new() };
            self.lexer.expect(")")?;
            self.check_type_count(values.len(), types.len(), self.lexer.since(start))?;
            count = values.len();
            draft.add_operands("passed", values);
            draft.add_types("passed", types);
        }
        self.module.push_successor(draft.op, target);
        self.passed.push((target, count, self.lexer.since(start)));
        Ok(())
    }

    pub(super) fn switch_cases(&mut self, draft: &mut Draft, attr: &str) -> Result<()> {
        self.lexer.expect("default")?;
        self.lexer.expect(":")?;
        self.successor(draft)?;
        let mut cases = Vec::new();
        while self.lexer.eat(",") {
            cases.push(self.lexer.integer()?);
            self.lexer.expect(":")?;
            self.successor(draft)?;
        }
        if !cases.is_empty() {
            let element = draft.type_of("flag");
            let vector = |shape| TypeKind::Vector { shape, scalable: List::from_elem(false, 1), element };
            draft.attrs.push((self.module.intern(attr), elements::dense(&mut self.module, &cases, vector)));
        }
        Ok(())
    }

    /// The default is the first region, but is written last.
    pub(super) fn index_cases(&mut self, draft: &mut Draft, attr: &str) -> Result<()> {
        let mut cases = Vec::new();
        while self.lexer.eat("case") {
            cases.push(self.lexer.integer()?);
            self.body(draft)?;
        }
        self.lexer.expect("default")?;
        self.body(draft)?;
        self.module.move_last_region_first(draft.op);
        self.add_ints(draft, attr, cases);
        Ok(())
    }

    pub(super) fn induction_type(&mut self, draft: &mut Draft) -> Result<()> {
        let ty = if self.lexer.eat(":") { self.ty()? } else { self.index };
        draft.arguments[0].ty = ty;
        draft.add_types("lower", [ty]);
        Ok(())
    }

    /// `(%argument = %value, …)`. Returns how many there are.
    fn assignments(&mut self, draft: &mut Draft, group: &str) -> Result<usize> {
        let all = self.list("()", |parser| {
            draft.arguments.push(parser.untyped_argument(parser.unknown)?);
            parser.lexer.expect("=")?;
            parser.reference()
        })?;
        draft.add_operands(group, all.iter().copied());
        Ok(all.len())
    }

    /// Gives `types` to the last `count` arguments.
    fn type_arguments(&self, draft: &mut Draft, count: usize, types: &[Type], start: usize) -> Result<()> {
        self.check_type_count(count, types.len(), self.lexer.since(start))?;
        draft.arguments.iter_mut().rev().zip(types.iter().rev()).for_each(|(argument, &ty)| argument.ty = ty);
        Ok(())
    }

    /// `keyword(%argument = %value, …) -> (types)`.
    pub(super) fn carried(&mut self, draft: &mut Draft, keyword: &str, group: &str) -> Result<()> {
        let start = self.lexer.at;
        let count = if self.lexer.eat(keyword) { self.assignments(draft, group)? } else { 0 };
        let types = if self.lexer.eat("->") { self.result_list()? } else { Vec::new() };
        self.type_arguments(draft, count, &types, start)?;
        self.add_results(draft, &types)
    }

    pub(super) fn while_header(&mut self, draft: &mut Draft) -> Result<()> {
        let start = self.lexer.at;
        let count = if self.lexer.sees("(") { self.assignments(draft, "inits")? } else { 0 };
        self.lexer.expect(":")?;
        let (inputs, results) = self.any_function_type()?;
        self.type_arguments(draft, count, &inputs, start)?;
        draft.add_types("inits", inputs);
        self.add_results(draft, &results)
    }

    pub(super) fn forall_bounds(&mut self, draft: &mut Draft, [lower, upper, step]: [&str; 3]) -> Result<()> {
        let parts: &[_] = if self.lexer.sees("in") {
            self.add_ints(draft, lower, vec![0; draft.arguments.len()]);
            self.add_ints(draft, step, vec![1; draft.arguments.len()]);
            &[("in", "upper", upper)]
        } else {
            &[("=", "lower", lower), ("to", "upper", upper), ("step", "step", step)]
        };
        for (keyword, group, attr) in parts {
            self.lexer.expect(keyword)?;
            self.lexer.expect("(")?;
            self.mixed(draft, group, attr)?;
            self.lexer.expect(")")?;
        }
        Ok(())
    }

    /// `(%a, %b : A, B) { … }, { … }`, or `(%a) : A { … }` in MLIR 15.
    pub(super) fn reductions(&mut self, draft: &mut Draft) -> Result<()> {
        if !self.lexer.eat("(") {
            return Ok(());
        }
        self.separated(|parser| parser.reference().map(|value| draft.add_operands("values", [value])))?;
        let is_former = self.lexer.eat(")");
        self.lexer.expect(":")?;
        self.separated(|parser| parser.ty().map(|ty| draft.add_types("values", [ty])))?;
        if is_former {
            self.evidence.until(MlirVersion::V15);
        } else {
            self.lexer.expect(")")?;
        }
        self.separated(|parser| parser.body(draft).map(drop))
    }
}
