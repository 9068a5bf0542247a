//! Regions and blocks.

use super::bindings::Argument;
use super::parser::Parser;
use crate::diagnostic::{DiagnosticKind, Result};
use crate::ir::source::{Item, OpText, RegionText, Written};
use crate::ir::{Block, List, Op, Point, Region, Type, Value};

impl Parser<'_> {
    /// `%name`, for an argument whose type is not written beside it.
    pub fn untyped_argument(&mut self, ty: Type) -> Result<Argument> {
        let start = self.lexer.at;
        let name = self.lexer.name(b'%', "an argument, such as `%x`")?;
        Ok(Argument { name: self.module.intern(name), span: self.lexer.since(start), ty, location: self.location()? })
    }

    /// `%name: type`.
    pub fn argument(&mut self) -> Result<Argument> {
        let argument = self.untyped_argument(self.unknown)?;
        self.lexer.expect(":")?;
        Ok(Argument { ty: self.ty()?, location: self.location()?, ..argument })
    }

    fn add_arguments(&mut self, block: Block, arguments: &[Argument]) -> Result<()> {
        for argument in arguments {
            let value = self.module.add_arg(block, argument.ty);
            self.source_map.argument_locations.extend(argument.location.map(|location| (value, location)));
            self.define(argument.name, argument.span, value, 1)?;
        }
        Ok(())
    }

    /// `{ … }`, whose entry block has `arguments` if the op's syntax names any.
    pub fn region(&mut self, region: Region, arguments: &[Argument]) -> Result<()> {
        let opening = self.lexer;
        self.lexer.expect("{")?;
        let (open, head) = (self.lexer.end, self.lexer.trail());
        let outer = self.scope.enter(region);
        let mut blocks = List::new();
        if !arguments.is_empty() || !matches!(self.lexer.peek(), b'^' | b'}') {
            blocks.push(self.module.add_block(region));
            self.add_arguments(blocks[0], arguments)?;
        }
        let mut lead = head;
        while !self.lexer.sees("}") {
            lead = match blocks.last() {
                _ if self.lexer.is_done() => return Err(opening.error("this `{` is never closed")),
                Some(&block) if self.lexer.peek() != b'^' => self.nested(|parser| parser.op(block, lead))?,
                _ => self.block_header(&mut blocks, lead)?,
            };
        }
        let [open, head, tail, close] = [open, head, lead, self.lexer.at].map(|at| at as u32);
        self.source_map.regions[region] = RegionText { open, head, tail, close };
        self.lexer.advance(1);
        self.check_labels()?;
        self.scope.leave(outer);
        self.module.set_blocks(region, &blocks);
        Ok(())
    }

    /// `^name(arguments):`. Returns where it ends.
    fn block_header(&mut self, blocks: &mut List<Block>, lead: usize) -> Result<usize> {
        let start = self.lexer.at;
        let (name, (block, used_at)) = self.label()?;
        let (block, is_new) = (*block, used_at.take().is_some());
        if !is_new {
            let message = format!("the block `^{}` is defined twice", self.module.str(name));
            return Err(DiagnosticKind::Syntax.error(self.lexer.since(start), message).with_help("rename one"));
        }
        if self.lexer.sees("(") {
            let arguments = self.list("()", Parser::argument)?;
            self.add_arguments(block, &arguments)?;
        }
        self.lexer.expect(":")?;
        blocks.push(block);
        let item = self.item(lead, start);
        self.source_map.blocks[block].label = Some((name, item));
        Ok(item.trail as usize)
    }

    /// What was read from `start` on.
    pub(super) fn item(&self, lead: usize, start: usize) -> Item {
        let [lead, start, end, trail] = [lead, start, self.lexer.end, self.lexer.trail()].map(|at| at as u32);
        Item { lead, start, end, trail }
    }

    /// Appends an op that the syntax of the op around `block` implies.
    pub fn imply(&mut self, block: Block, name: &str, operands: &[Value], results: &[Type]) -> Op {
        let op = self.module.at(Point::End(block)).op(name, operands, results);
        self.source_map.ops[op] = OpText { written: Written::Implied, block: Some(block), item: Item::default() };
        op
    }

    pub fn ensure_block(&mut self, region: Region) -> Block {
        self.module.blocks(region).last().copied().unwrap_or_else(|| self.module.add_block(region))
    }

    /// Adds the terminator that a custom form may leave out.
    pub fn ensure_terminator(&mut self, block: Block, name: &str) {
        let last = self.module.last_op(block);
        let is_reduced = |op| name == "scf.reduce" && self.module.op_name(op) == "scf.yield";
        if last.is_some_and(|op| self.module.op_name(op) == name || is_reduced(op)) {
            return;
        }
        let terminator = self.imply(block, name, &[], &[]);
        if name == "scf.forall.in_parallel" {
            let region = self.module.add_region(terminator);
            self.module.add_block(region);
        }
    }
}
