//! The MLIR text in a convention's code: its holes are filled, and it is parsed and verified like any input.

use std::fmt::Write;
use std::rc::Rc;
use std::sync::Arc;

use super::frame::{Fault, Frame, Result};
use crate::convention::instance::Datum;
use crate::convention::rules::code::{Code, Piece};
use crate::dialect::Role;
use crate::ir::{Copier, Module, Op, OrderedSet, Type, Value};
use crate::syntax::{self, ParseOptions};

type Evaluate<F> = fn(&mut F, &Code) -> Result<Datum>;

impl Frame<'_, '_> {
    pub fn parse_type(&mut self, pieces: &[Piece], evaluate: Evaluate<Self>) -> Result<Type> {
        let text: String = self.fill(pieces, &mut OrderedSet::default(), evaluate)?;
        let (snippet, function) = self.parse(format!("func.func private @type({text})"))?;
        match snippet.signature(function).0 {
            &[ty] => Ok(Copier::from(&snippet).ty(self.builder.module, ty)),
            _ => self.fault("expected one type in the braces"),
        }
    }

    /// Binds the names of the values that the ops define.
    pub fn insert_ops(&mut self, pieces: &[Piece], evaluate: Evaluate<Self>) -> Result<()> {
        let mut inputs: OrderedSet<Value> = OrderedSet::default();
        let body: String = self.fill(pieces, &mut inputs, evaluate)?;
        let module: &Module = self.builder.module;
        let params: Vec<String> = inputs
            .iter()
            .zip(0..)
            .map(|(&input, at)| format!("%_{at}: {}", module.type_text(module.type_of(input))))
            .collect();
        let (snippet, function) = self.parse(format!("func.func @code({}) {{{body}\nreturn }}", params.join(", ")))?;
        let is_foreign = |&op: &Op| snippet.is_verbatim(op) || matches!(snippet.role(op), Role::Call | Role::Function);
        if let Some(op) = snippet.nested_ops(function).into_iter().find(is_foreign) {
            return self.fault(format!(
                "`{}` cannot stand in a convention; an op of another dialect needs its generic form",
                snippet.op_name(op)
            ));
        }
        let mut blocks = snippet.blocks_in(function);
        let (Some(block), None) = (blocks.next(), blocks.next()) else {
            return self.fault("the ops must make one block");
        };
        let mut copier: Copier = Copier::from(&snippet);
        copier.values.extend(snippet.params(function).iter().copied().zip(inputs));
        for op in snippet.ops_in(block).filter(|&op| snippet.next_op(op).is_some()) {
            copier.copy(&mut self.builder, op);
            let named = snippet
                .results(op)
                .iter()
                .map(|result| (snippet.value_text(*result), Datum::Value(copier.values[result])));
            self.names.extend(named);
        }
        Ok(())
    }

    fn fill(&mut self, pieces: &[Piece], inputs: &mut OrderedSet<Value>, evaluate: Evaluate<Self>) -> Result<String> {
        let (mut text, line) = (String::new(), self.line);
        for piece in pieces {
            let datum: Datum = match piece {
                Piece::Text(plain) => {
                    text.push_str(plain);
                    continue;
                }
                Piece::Name(name) => {
                    let Some(datum) = self.lookup(name) else {
                        text.push_str(name);
                        continue;
                    };
                    datum
                }
                Piece::Hole(code) => evaluate(self, code)?,
            };
            for (at, item) in datum.items().iter().enumerate() {
                text.push_str(if at > 0 { ", " } else { "" });
                if let Datum::Value(_) | Datum::Term(_) = item {
                    let index: Type = self.builder.module.index_type();
                    _ = write!(text, "%_{}", inputs.insert_full(self.value(item, index)?).0);
                } else {
                    text.push_str(&item.describe(self.builder.module));
                }
            }
        }
        self.line = line;
        Ok(text)
    }

    /// Returns the one function of the text.
    fn parse(&mut self, text: String) -> Result<(Rc<Module>, Op)> {
        if !self.snippets.0.contains_key(&text) {
            let options = ParseOptions {
                descriptions: self.builder.module.descriptions.clone(),
                version: Some(self.builder.module.version),
            };
            let snippet: Module = syntax::parse(Arc::new(text.clone()), &options).map_err(|error| {
                let line: usize = error.span.map_or(1, |span| span.line_and_column(&text).0);
                Fault { line: self.line + line - 1, message: error.message }
            })?;
            self.snippets.0.insert(text.clone(), Rc::new(snippet));
        }
        let snippet: Rc<Module> = self.snippets.0[&text].clone();
        let function: Option<Op> = snippet.function_types().into_keys().next();
        function.map_or_else(|| self.fault("expected MLIR"), |function| Ok((snippet, function)))
    }
}
