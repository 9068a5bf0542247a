//! What all ops share: the names of their results, their own name, and the generic form.

use super::custom::Draft;
use super::parser::Parser;
use crate::diagnostic::{DiagnosticKind, Result, Span, nearest};
use crate::dialect::table::{self, Spelling};
use crate::ir::source::{OpText, Written};
use crate::ir::{AttrKind, Block, List, MlirVersion, Name, Op, Point};
use crate::syntax::format::spec_of_row;

/// The most results that one name may stand for.
const LARGEST_GROUP: i64 = 1 << 16;

/// `%name` or `%name:count`, before `=`.
pub(super) struct ResultName {
    name: Name,
    span: Span,
    count: usize,
}

impl Parser<'_> {
    /// Appends the next op to `block`. `lead` is where the item before it ends; returns where this one does.
    pub fn op(&mut self, block: Block, lead: usize) -> Result<usize> {
        let start = self.lexer.at;
        let names = self.result_names()?;
        let named = names.iter().map(|name| name.count).sum();
        let (op, written) = match self.lexer.peek() {
            b'"' => (self.generic_op(block, start)?, Written::Generic),
            _ => self.custom_op(block, start, named)?,
        };
        if let Some(location) = self.location()? {
            self.source_map.locations.insert(start as u32, location);
        }
        self.module.set_span(op, self.lexer.since(start));
        self.name_results(op, &names, named)?;
        let item = self.item(lead, start);
        self.source_map.ops[op] = OpText { item, written, block: Some(block) };
        if self.source_map.blocks[block].indent.is_none() {
            let line = self.lexer.text[lead..start].rfind('\n');
            self.source_map.blocks[block].indent = line.map(|at| Span::new(lead + at + 1, start));
        }
        Ok(item.trail as usize)
    }

    pub(super) fn result_names(&mut self) -> Result<List<ResultName>> {
        let mut names = List::new();
        if self.lexer.peek() == b'%' {
            self.separated(|parser| {
                let start = parser.lexer.at;
                let name = parser.lexer.name(b'%', "a name for a result")?;
                let (name, span) = (parser.module.intern(name), parser.lexer.since(start));
                let count = if parser.lexer.eat(":") { parser.lexer.integer()? } else { 1 };
                if !(1..=LARGEST_GROUP).contains(&count) {
                    let message = format!("a name stands for 1 to {LARGEST_GROUP} results");
                    return Err(DiagnosticKind::Syntax.error(parser.lexer.since(start), message));
                }
                names.push(ResultName { name, span, count: count as usize });
                Ok(())
            })?;
            self.lexer.expect("=")?;
        }
        Ok(names)
    }

    fn name_results(&mut self, op: Op, names: &[ResultName], named: usize) -> Result<()> {
        let count = self.module.results(op).len();
        if named > 0 && named != count {
            let message =
                format!("this op has {}, but {named} named", crate::syntax::phrases::counted(count, "result"));
            return Err(DiagnosticKind::Syntax
                .error(names[0].span, message)
                .with_help("name each result, or all as `%name:N`"));
        }
        let mut first = 0;
        for name in names {
            self.define(name.name, name.span, self.module.result(op, first), name.count as u32)?;
            first += name.count;
        }
        Ok(())
    }

    /// An op without operands or results at the end of `block`. Its name was just read.
    fn begin_op(&mut self, block: Block, name: &str, spelling: Option<&Spelling>, start: usize) -> Op {
        if let Some(spelling) = spelling {
            let row = table::rows()[spelling.row];
            self.evidence.until(row.until);
            match row.former {
                Some(former) if spelling.is_former => self.evidence.until(former.until),
                Some(former) => self.evidence.after(former.until),
                None => {}
            }
        }
        let name = spelling.map_or(name, |spelling| &spelling.name);
        let op = self.module.create_op(name, &[], &[], self.lexer.since(start));
        self.module.place(op, Point::End(block));
        op
    }

    fn custom_op(&mut self, block: Block, start: usize, named: usize) -> Result<(Op, Written)> {
        let (opening, name) = (self.lexer, self.lexer.peek_word());
        if name.is_empty() {
            return Err(opening.error(opening.expected("an op").message));
        }
        self.lexer.advance(name.len());
        let (spelling, written) = match name {
            "return" => (table::spelling("func.return"), Written::Unqualified),
            _ if name.contains('.') => (table::spelling(name), Written::Custom),
            _ => (
                ["func.", "builtin."].iter().find_map(|dialect| table::spelling(&[dialect, name].concat())),
                Written::Unqualified,
            ),
        };
        // The op around it may be of a dialect that has its own `return` or `constant`.
        let owner = self.module.block_owner(block);
        let is_foreign = written == Written::Unqualified && self.source_map.holes.contains_key(&owner);
        let spelling = spelling.filter(|_| !is_foreign);
        if spelling.is_none() && !is_foreign {
            check_passes_through(name, self.lexer.since(opening.at))?;
        }
        let op = self.begin_op(block, name, spelling, start);
        let Some((spelling, spec)) = spelling.and_then(|spelling| Some((spelling, spec_of_row(spelling.row)?))) else {
            self.verbatim_op(op, Span::new(start, opening.at), named)?;
            return Ok((op, Written::Verbatim));
        };
        let mut draft = Draft::new(op, spec, spelling.is_former, named);
        let format = spec.former.as_ref().filter(|_| spelling.is_former).unwrap_or(&spec.format);
        self.follow(&format.elements, &mut draft)?;
        self.finish(&mut draft)?;
        Ok((op, written))
    }

    fn generic_op(&mut self, block: Block, start: usize) -> Result<Op> {
        let name = self.lexer.string()?;
        let spelling = table::spelling(name);
        let op = self.begin_op(block, name, spelling, start);
        let references = self.list("()", Parser::reference)?;
        if self.lexer.sees("[") {
            let successors = self.list("[]", Parser::target)?;
            self.module.set_successors(op, &successors);
        }
        let mut attrs = Vec::new();
        if self.lexer.eat("<") {
            self.evidence.since(MlirVersion::V19);
            let properties = self.attribute()?;
            self.lexer.expect(">")?;
            self.source_map.properties.insert(op, properties);
            if let AttrKind::Dictionary(entries) = self.module.attr_kind(properties) {
                attrs.clone_from(entries);
            }
        }
        if self.lexer.sees("(") {
            self.list("()", |parser| {
                let region = parser.module.add_region(op);
                parser.region(region, &[])
            })?;
        }
        if self.lexer.sees("{") {
            attrs.extend(self.dictionary()?);
            self.check_unique(&attrs, start)?;
        }
        self.module.set_attrs(op, &attrs);
        self.generic_types(op, &references)?;
        if let Some((spelling, spec)) = spelling.and_then(|spelling| Some((spelling, spec_of_row(spelling.row)?))) {
            self.upgrade_generic(op, spec, spelling.is_former);
            self.upgrade(op, spec, spelling.is_former)?;
        }
        Ok(op)
    }

    fn generic_types(&mut self, op: Op, references: &[super::bindings::Reference]) -> Result<()> {
        self.lexer.expect(":")?;
        let start = self.lexer.at;
        let (inputs, results) = self.any_function_type()?;
        self.check_type_count(references.len(), inputs.len(), self.lexer.since(start))?;
        for (&reference, ty) in references.iter().zip(inputs) {
            let value = self.resolve(reference, Some(ty))?;
            self.module.push_operand(op, value);
        }
        for ty in results {
            self.module.add_result(op, ty);
        }
        Ok(())
    }
}

/// A misspelt op of a known dialect must not pass through as if it were another dialect's.
fn check_passes_through(name: &str, span: Span) -> Result<()> {
    let error = DiagnosticKind::Syntax.error(span, format!("there is no op `{name}`"));
    let Some((dialect, rest)) = name.split_once('.') else {
        return Err(error.with_help("write its dialect before it, as in `arith.addi`"));
    };
    let rest = &rest[..rest.len().min(64)];
    match table::all_ops_of(dialect).and_then(|ops| nearest(rest, ops)) {
        Some(meant) => Err(error.with_help(format!(
            "did you mean `{dialect}.{meant}`? An op of a newer MLIR is read in generic form: \
             print it with `--mlir-print-op-generic`"
        ))),
        None => Ok(()),
    }
}
