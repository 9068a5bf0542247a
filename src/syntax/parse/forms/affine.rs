//! The syntax of the `affine` dialect's bounds and subscripts.

use crate::diagnostic::Result;
use crate::ir::{AffineExpr, AffineMap, AttrKind, TypeKind};
use crate::syntax::elements;
use crate::syntax::parse::affine::Subscripts;
use crate::syntax::parse::custom::Draft;
use crate::syntax::parse::parser::Parser;
use crate::syntax::signature::{Holds, REDUCTIONS};

impl Parser<'_> {
    /// `(%dimension, …)[%symbol, …]`.
    pub(super) fn map_inputs(&mut self, draft: &mut Draft, group: &str) -> Result<()> {
        draft.add_operands(group, self.list("()", Parser::reference)?);
        if self.lexer.sees("[") {
            draft.add_operands(group, self.list("[]", Parser::reference)?);
        }
        Ok(())
    }

    fn add_map(&mut self, draft: &mut Draft, group: &str, attr: &str, values: Subscripts, results: Vec<AffineExpr>) {
        let (map, references) = values.into_map(results);
        draft.add_operands(group, references);
        self.add_attr(draft, attr, AttrKind::AffineMap(map));
    }

    pub(super) fn subscripts(&mut self, draft: &mut Draft, group: &str, attr: &str) -> Result<()> {
        let mut values = Subscripts::default();
        let results = self.until("]", |parser| parser.subscript(&mut values))?;
        self.add_map(draft, group, attr, values, results);
        Ok(())
    }

    /// A number, a value, or a map and its inputs.
    pub(super) fn bound(&mut self, draft: &mut Draft, group: &str, attr: &str) -> Result<()> {
        self.lexer.eat(if group == "lower" { "max" } else { "min" });
        let (symbols, result) = match self.lexer.peek() {
            b'%' => {
                draft.add_operands(group, [self.reference()?]);
                (1, AffineExpr::Symbol(0))
            }
            b'-' | b'0'..=b'9' => (0, AffineExpr::Constant(self.lexer.integer()?)),
            _ => {
                draft.attrs.push((self.module.intern(attr), self.attribute()?));
                return self.map_inputs(draft, group);
            }
        };
        self.add_attr(draft, attr, AttrKind::AffineMap(AffineMap { dims: 0, symbols, results: vec![result] }));
        Ok(())
    }

    /// `attrs` are the map and the groups of the lower bounds, those of the upper bounds, and the steps.
    pub(super) fn parallel_bounds(&mut self, draft: &mut Draft, attrs: &[&str]) -> Result<()> {
        self.grouped_bounds(draft, "max", attrs[0], attrs[1])?;
        self.lexer.expect("to")?;
        self.grouped_bounds(draft, "min", attrs[2], attrs[3])?;
        let steps = match self.lexer.eat("step") {
            true => self.list("()", Parser::position)?,
            false => vec![1; draft.arguments.len()],
        };
        let ty = self.module.int_type(64);
        let steps = steps.into_iter().map(|step| self.module.intern_attr(AttrKind::Int(step.into(), ty))).collect();
        self.add_attr(draft, attrs[4], AttrKind::Array(steps));
        Ok(())
    }

    fn grouped_bounds(&mut self, draft: &mut Draft, keyword: &str, map: &str, groups: &str) -> Result<()> {
        let mut values = Subscripts::default();
        let bounds = self.list("()", |parser| match parser.lexer.eat(keyword) {
            true => parser.list("()", |parser| parser.subscript(&mut values)),
            false => Ok(vec![parser.subscript(&mut values)?]),
        })?;
        let sizes: Vec<i64> = bounds.iter().map(|group| group.len() as i64).collect();
        let element = self.module.int_type(32);
        let tensor = |shape| TypeKind::Tensor { shape: Some(shape), element, encoding: None };
        draft.attrs.push((self.module.intern(groups), elements::dense(&mut self.module, &sizes, tensor)));
        self.add_map(draft, "inputs", map, values, bounds.concat());
        Ok(())
    }

    pub(super) fn reduction_kinds(&mut self, draft: &mut Draft, attr: &str) -> Result<()> {
        let kinds = match self.lexer.eat("reduce") {
            true => self.list("()", |parser| parser.placed_attribute(Holds::Enum(REDUCTIONS, 64)))?,
            false => Vec::new(),
        };
        self.add_attr(draft, attr, AttrKind::Array(kinds));
        Ok(())
    }
}
