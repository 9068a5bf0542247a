//! Regions, blocks, and the white space and comments between ops.

use std::mem::replace;

use super::entries::{Entry, is_written};
use super::names::shown_args;
use super::output::Printer;
use crate::dialect::Role;
use crate::ir::source::{Item, RegionText, Written};
use crate::ir::{Block, Op, Region};
use crate::syntax::options::PrintStyle;

impl<'m> Printer<'m> {
    fn source(&self, from: u32, to: u32) -> &'m str {
        &self.module.source()[from as usize..to as usize]
    }

    pub fn copy(&mut self, mut from: u32, to: u32) {
        let omitted = &self.module.source_map.omitted;
        for span in
            omitted[omitted.partition_point(|span| span.start < from)..].iter().take_while(|span| span.end <= to)
        {
            self.copy_all(replace(&mut from, span.end), span.start);
        }
        self.copy_all(from, to);
    }

    fn copy_all(&mut self, from: u32, to: u32) {
        self.reached = self.reached.max(to);
        let (text, shift) = (self.source(from, to), self.layout.shift.take());
        match &shift {
            None if self.style == PrintStyle::Lossless => self.put_long(text),
            _ => {
                for (index, line) in text.split_inclusive('\n').enumerate() {
                    let shifted = shift.as_ref().filter(|_| index > 0 && !matches!(line, "\n" | "\r\n"));
                    let (indent, line) =
                        shifted.and_then(|(old, new)| Some((&**new, line.strip_prefix(old)?))).unwrap_or(("", line));
                    let (line, end) = line.strip_suffix("\r\n").map_or((line, ""), |line| (line, self.layout.line_end));
                    self.put(indent);
                    self.put_long(line);
                    self.put(end);
                }
            }
        }
        self.layout.shift = shift;
    }

    pub fn new_line(&mut self) {
        if !replace(&mut self.layout.is_blank, false) {
            self.put_long(self.layout.line_end);
        }
        self.text.push_str(&self.layout.indent);
        self.layout.cursor = None;
    }

    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        let outer = self.layout.indent.len();
        self.layout.indent.push_str(self.layout.step);
        write(self);
        self.layout.indent.truncate(outer);
    }

    /// Copies the comments and aliases in a gap between items. Returns where they end.
    fn comments(&mut self, from: u32, to: u32) -> u32 {
        let text = self.source(from, to).trim_ascii_end();
        let (end, spacing) = (from + text.len() as u32, text.len() - text.trim_ascii_start().len());
        if text[..spacing].contains('\n') || self.layout.cursor == Some(from) {
            self.copy(from, end);
        } else if !text.is_empty() {
            self.new_line();
            self.copy(from + spacing as u32, end);
        }
        if !text.is_empty() {
            (self.layout.cursor, self.layout.is_blank) = (Some(end), false);
        }
        end
    }

    /// The comments of the ops that stood right before `lead` and are gone.
    fn orphaned_comments(&mut self, lead: u32) {
        let mut remove = |trail| self.layout.erased.remove(&trail);
        let items: Vec<Item> = std::iter::successors(remove(lead), |item| remove(item.lead)).collect();
        for item in items.into_iter().rev() {
            self.comments(item.lead, item.start);
            self.comments(item.end, item.trail);
        }
    }

    /// The gap before an item, with a line break added if something else now comes before it.
    fn gap(&mut self, from: u32, to: u32) {
        self.orphaned_comments(from);
        let end = self.comments(from, to);
        if self.source(end, to).contains('\n') || self.layout.cursor == Some(end) {
            self.copy(end, to);
            self.layout.is_blank = false;
        } else {
            self.new_line();
        }
    }

    fn end_item(&mut self, item: Item) {
        self.copy(item.end, item.trail);
        self.layout.cursor = Some(item.trail);
    }

    fn region_text(&self, region: Region) -> Option<RegionText> {
        Some(self.module.source_map.regions[region]).filter(|text| text.close > 0 && self.style == PrintStyle::Lossless)
    }

    pub fn lossless_file(&mut self) {
        let region = self.module.regions(self.module.root())[0];
        let text = self.module.source_map.regions[region];
        self.copy(0, text.head);
        (self.layout.cursor, self.layout.is_blank) = (Some(text.head), text.head == text.open);
        self.ops(self.module.blocks(region)[0], None);
        self.gap(text.tail, text.close);
    }

    /// `hidden` is a terminator that the op's syntax implies.
    pub fn region(&mut self, region: Region, entry: Entry, hidden: Option<Op>) {
        let (module, text) = (self.module, self.region_text(region));
        let is_generic = module.source_map.ops[module.region_owner(region)].written == Written::Generic;
        self.put("{");
        self.layout.cursor = text.inspect(|text| self.copy(text.open, text.head)).map(|text| text.head);
        for (position, &block) in module.blocks(region).iter().enumerate() {
            let label = module.source_map.blocks[block].label.map(|(_, item)| item);
            let kept_label = label.filter(|_| text.is_some());
            let is_needed = match entry {
                _ if position > 0 => true,
                Entry::Named => false,
                Entry::Kept if !is_generic => label.is_some(),
                Entry::Generic | Entry::Kept if module.first_op(block).is_none() => true,
                Entry::Kept => label.is_some(),
                Entry::Generic | Entry::Labelled => kept_label.is_some() || !shown_args(module, block).is_empty(),
            };
            if is_needed {
                self.block_header(block, kept_label);
            }
            let indent = self.block_indent(block);
            let outer = replace(&mut self.layout.indent, indent);
            self.ops(block, hidden);
            self.layout.indent = outer;
        }
        match text {
            Some(text) => self.gap(text.tail, text.close),
            None => self.new_line(),
        }
        self.put("}");
    }

    fn source_indent(&self, block: Block) -> Option<&'m str> {
        self.module.source_map.blocks[block].indent.map(|indent| self.source(indent.start, indent.end))
    }

    fn block_indent(&self, block: Block) -> String {
        match (self.source_indent(block).filter(|_| self.style == PrintStyle::Lossless), &self.layout.shift) {
            (Some(indent), None) => indent.to_owned(),
            (Some(indent), Some((old, new))) if indent.starts_with(old) => [new, &indent[old.len()..]].concat(),
            _ => [&self.layout.indent, self.layout.step].concat(),
        }
    }

    fn block_header(&mut self, block: Block, item: Option<Item>) {
        match item {
            Some(item) => self.gap(item.lead, item.start),
            None => self.new_line(),
        }
        if let Some(item) = item.filter(|_| !self.changes.is_label_stale(block)) {
            self.copy(item.start, item.end);
        } else {
            self.label(block);
            if !shown_args(self.module, block).is_empty() {
                self.arguments(block);
            }
            self.put(":");
        }
        item.inspect(|&item| self.end_item(item));
    }

    /// `(%a: A, %b: B)`.
    pub fn arguments(&mut self, block: Block) {
        self.put("(");
        self.commas(shown_args(self.module, block), |out, &argument| {
            out.value(argument);
            out.put(": ");
            out.ty(out.module.type_of(argument));
            out.argument_location(argument);
        });
        self.put(")");
    }

    pub fn ops(&mut self, block: Block, hidden: Option<Op>) {
        let (module, is_lossless) = (self.module, self.style == PrintStyle::Lossless);
        let written_from = |op| std::iter::successors(op, |&op| module.next_op(op)).find(|&op| is_written(module, op));
        let (mut next_written, mut has_lost_lead) = (written_from(module.first_op(block)), false);
        for op in module.ops_in(block) {
            let text = module.source_map.ops[op];
            let is_kept = is_lossless && is_written(module, op);
            if Some(op) == hidden && (!is_kept || self.changes.is_touched(op) && !self.has_comments(text.item)) {
                continue;
            }
            let outer = text.block.and_then(|block| self.source_indent(block)).map(|old| {
                let shift = (old != self.layout.indent).then(|| (old, self.layout.indent.clone()));
                replace(&mut self.layout.shift, shift)
            });
            if is_kept && self.needs_blank_line(op) {
                self.put(self.layout.line_end);
            }
            // An op that is made for another stands under that one's comment.
            let start = module.span(op).start;
            let next = next_written.map(|next| module.source_map.ops[next].item);
            let trail = (!is_kept).then(|| self.layout.erased_starts.get(&(Some(block), start))).flatten();
            let erased = trail.and_then(|trail| self.layout.erased.remove(trail));
            match (erased, next.filter(|next| is_lossless && !has_lost_lead && next.start == start)) {
                (Some(item), _) => self.gap(item.lead, item.start),
                (None, Some(item)) => self.lead(item, &mut has_lost_lead),
                (None, None) if is_kept && !has_lost_lead => self.gap(text.item.lead, text.item.start),
                (None, None) => self.new_line(),
            }
            self.op(op);
            self.layout.cursor = None;
            if let Some(item) = erased.or(is_kept.then_some(text.item)) {
                self.end_item(item);
            }
            if is_kept {
                (next_written, has_lost_lead) = (written_from(module.next_op(op)), false);
            }
            if let Some(outer) = outer {
                self.layout.shift = outer;
            }
        }
    }

    fn has_comments(&self, item: Item) -> bool {
        self.source(item.lead, item.trail).contains("//")
    }

    /// New globals stand apart from the function after them.
    fn needs_blank_line(&self, op: Op) -> bool {
        let (module, item) = (self.module, self.module.source_map.ops[op].item);
        let is_new_global = |before| module.role(before) == Role::Global && !is_written(module, before);
        let lead = self.source(item.lead, item.start);
        module.role(op) == Role::Function
            && module.prev_op(op).is_some_and(is_new_global)
            && lead[..lead.len() - lead.trim_ascii_start().len()].matches('\n').count() < 2
    }

    fn lead(&mut self, item: Item, is_printed: &mut bool) {
        self.gap(item.lead, item.start);
        *is_printed = true;
    }
}
