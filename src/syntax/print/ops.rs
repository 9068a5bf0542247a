//! One op: copied from the source, or written in custom form by its format.

use super::entries::Entry;
use super::output::Printer;
use crate::dialect::Role;
use crate::ir::source::{Hole, Written};
use crate::ir::{Attr, AttrKind, List, MlirVersion, Name, Op, Region, Value};
use crate::syntax::format::{Element, Format, Grouped, When, spec_of};
use crate::syntax::lexer::Lexer;
use crate::syntax::options::PrintStyle;
use crate::syntax::signature::{Holds, SEGMENTS};
use crate::syntax::versions::FORMER_KEYWORDS;

/// A cache that mlir-opt leaves out too.
const MEMOIZED: &str = "linalg.memoized_indexing_maps";

/// An op that is being written in custom form.
pub(super) struct Custom<'m> {
    pub op: Op,
    pub groups: Grouped<'m>,
    format: &'static Format,
    /// How many of its regions and successors have been written.
    pub regions: usize,
    pub successors: usize,
    /// The operands that successors have yet to take.
    pub passed: &'m [Value],
}

impl<'m> Printer<'m> {
    pub fn op(&mut self, op: Op) {
        let (module, map) = (self.module, &self.module.source_map);
        let text = map.ops[op];
        let is_kept = self.style == PrintStyle::Lossless && !matches!(text.written, Written::Never | Written::Implied);
        if is_kept && !map.reshaped.contains(&op) && self.copy_op(op) {
            return;
        }
        if text.written == Written::Verbatim {
            return self.verbatim_op(op);
        }
        if self.unnamed != Some(op) {
            self.definitions(module.results(op));
        }
        let stays_generic = (is_kept && text.written == Written::Generic && module.version != MlirVersion::V15)
            || (self.is_generic && module.has_generic_form(op));
        match spec_of(module, op)
            .filter(|_| !stays_generic)
            .and_then(|spec| Some((spec, Grouped::new(module, op, spec)?)))
        {
            Some((spec, groups)) => {
                let former = spec.former.as_ref().filter(|_| self.former_name(op).is_some());
                let format = former.unwrap_or(&spec.format);
                self.op_name(op);
                self.follow(
                    &format.elements,
                    &mut Custom { op, groups, format, regions: 0, successors: 0, passed: &[] },
                );
            }
            None => self.generic_op(op),
        }
        self.op_location(op);
    }

    /// Copies the op's text around its regions, if that is still true.
    fn copy_op(&mut self, op: Op) -> bool {
        let (module, map) = (self.module, &self.module.source_map);
        let item = map.ops[op].item;
        let has_text = |region: &Region| map.regions[*region].close > 0;
        let mut regions = List::new();
        if self.changes.is_touched(op) {
            let is_implied = |region: &Region| !has_text(region) && !module.blocks(*region).is_empty();
            if self.changes.is_stale(op) || module.regions(op).iter().any(is_implied) {
                return false;
            }
            regions.extend(module.regions(op).iter().copied().filter(has_text));
            regions.sort_by_key(|&region| map.regions[region].open);
        }
        let mut at = item.start;
        for region in regions {
            self.copy(at, map.regions[region].open - 1);
            let is_custom = map.ops[op].written != Written::Generic;
            self.region(region, Entry::Kept, self.implied_terminator(region).filter(|_| is_custom));
            at = map.regions[region].close + 1;
        }
        self.copy(at, item.end);
        true
    }

    fn verbatim_op(&mut self, op: Op) {
        let (module, map) = (self.module, &self.module.source_map);
        let mut at = map.ops[op].item.start;
        for &(span, hole) in &map.holes[&op] {
            let braces = u32::from(matches!(hole, Hole::Region(_)));
            self.copy_words(at, span.start - braces);
            match hole {
                Hole::Results => self.definitions(module.results(op)),
                Hole::Operand(index) => self.value(module.operand(op, index)),
                Hole::Argument(value) => self.value(value),
                Hole::Successor(index) => self.label(module.successors(op)[index]),
                Hole::Region(region) => self.region(region, Entry::Kept, None),
                Hole::Signature => {
                    self.function_type(&module.types_of(module.operands(op)), &module.types_of(module.results(op)))
                }
                Hole::OperandType(index) => self.ty(module.type_of(module.operand(op, index))),
                Hole::Arrow if module.results(op).is_empty() => {}
                Hole::Arrow => self.copy_words(span.start, span.end),
            }
            at = span.end + braces;
        }
        let location = map.locations.get(&module.span(op).start);
        let end = location.map_or(map.ops[op].item.end, |location| {
            module.source()[..location.start as usize].trim_ascii_end().len() as u32
        });
        self.copy_words(at, end);
        self.op_location(op);
    }

    /// In the normal style, the text comes on one line and without comments.
    fn copy_words(&mut self, from: u32, to: u32) {
        if self.style == PrintStyle::Lossless {
            return self.copy(from, to);
        }
        let mut lexer = Lexer::new(&self.module.source()[..to as usize], from as usize);
        loop {
            self.put(if lexer.at > lexer.end { " " } else { "" });
            let start = lexer.at;
            if lexer.is_done() {
                return;
            }
            if !lexer.sees("\"") || lexer.string().is_err() {
                lexer.advance(lexer.token().len());
            }
            self.put_kept(&lexer.text[start..lexer.end]);
        }
    }

    /// The op's name in the module's release, if that is not today's.
    pub fn former_name(&self, op: Op) -> Option<&'static str> {
        let module = self.module;
        if module.version == MlirVersion::V15 && module.op_name(op) == "scf.reduce" && module.operands(op).is_empty() {
            return Some("scf.yield");
        }
        spec_of(module, op)?.row.former.filter(|former| module.version <= former.until).map(|former| former.name)
    }

    /// Directly in a function or module, the ops of its dialect go without that.
    fn op_name(&mut self, op: Op) {
        let module = self.module;
        let name = self.former_name(op).unwrap_or(module.op_name(op));
        let written = module.source_map.ops[op].written;
        let may_shorten = self.style == PrintStyle::Normal
            || written == Written::Unqualified
            || (written == Written::Never && module.role(op) == Role::Return);
        let dialect = match module.parent_op(op).map(|parent| module.role(parent)) {
            _ if !may_shorten => "",
            Some(Role::Function) => "func.",
            Some(Role::Module) | None => "builtin.",
            _ => "",
        };
        self.put(name.strip_prefix(dialect).unwrap_or(name));
    }

    fn follow(&mut self, elements: &[Element], custom: &mut Custom<'m>) {
        let (module, signature) = (self.module, custom.groups.signature);
        for element in elements {
            match element {
                Element::Literal(text, _) => self.put(text),
                Element::Operands(group) => self.values(custom.groups.values(*group)),
                Element::Types(group) => self.types_of(custom.groups.values(*group)),
                Element::Attr(index) => {
                    if let Some(attr) = module.attr(custom.op, signature.attrs[*index].name) {
                        self.placed_attribute(attr, signature.attrs[*index].holds);
                    }
                }
                Element::Form(name, arguments) => self.form(name, custom, arguments),
                Element::Optional(when, inner) => {
                    let is_shown = match *when {
                        When::Read => false,
                        When::Present => self.is_present(inner, custom),
                        When::AllowedSince(version) => module.version >= version && self.is_present(inner, custom),
                        When::RequiredSince(version) => module.version >= version,
                    };
                    if is_shown {
                        self.follow(inner, custom);
                    }
                }
            }
        }
    }

    fn is_present(&self, elements: &[Element], custom: &Custom) -> bool {
        let is_present = |element: &Element| match element {
            Element::Operands(group) | Element::Types(group) => Some(!custom.groups.values(*group).is_empty()),
            Element::Attr(index) => {
                Some(self.module.attr(custom.op, custom.groups.signature.attrs[*index].name).is_some())
            }
            Element::Form(..) => Some(self.module.entry_block(custom.op, custom.regions).is_some()),
            _ => None,
        };
        elements.iter().find_map(is_present).unwrap_or(false)
    }

    pub fn types_of(&mut self, values: &[Value]) {
        let module = self.module;
        self.types(values.iter().map(|&value| module.type_of(value)));
    }

    pub fn placed_attribute(&mut self, attr: Attr, holds: Holds) {
        let module = self.module;
        match (holds, module.attr_kind(attr)) {
            (Holds::Unit(keyword), _) => self.put(keyword),
            (Holds::Int(_), AttrKind::Int(number, _)) => self.number(number),
            (Holds::Ints(_), AttrKind::DenseArray(_, numbers)) => {
                self.put("[");
                self.commas(numbers, Printer::number);
                self.put("]");
            }
            (Holds::Name, &AttrKind::String(name)) => self.symbol(name),
            (Holds::Enum(keywords, _), &AttrKind::Int(number, _)) => {
                let keyword = keywords.split('|').nth(number as usize).unwrap_or_default();
                let former =
                    FORMER_KEYWORDS.iter().find(|pair| pair.1 == keyword && module.version == MlirVersion::V15);
                self.put(former.map_or(keyword, |pair| pair.0));
            }
            (Holds::Flags(prefix) | Holds::Word(prefix), &AttrKind::Opaque(text)) => {
                let text = module.text(text);
                let rest = text[1..].strip_prefix(prefix).unwrap_or(text);
                self.put(if matches!(holds, Holds::Word(_)) { rest.trim_matches([' ', '>']) } else { rest });
            }
            _ => self.attr(attr),
        }
    }

    /// The attributes that have no place of their own in the custom form.
    pub fn loose_attrs(&self, custom: &Custom) -> List<(Name, Attr)> {
        let is_loose = |&(key, _): &(Name, Attr)| {
            let key = self.module.str(key);
            key != SEGMENTS && key != MEMOIZED && !custom.format.placed.contains(&key)
        };
        self.module.attrs(custom.op).iter().copied().filter(is_loose).collect()
    }

    /// The region's terminator, if the custom form of the op around it may leave it out.
    pub fn implied_terminator(&self, region: Region) -> Option<Op> {
        let module = self.module;
        let last = module.last_op(*module.blocks(region).last()?)?;
        let is_implied = module.source_map.ops[last].written == Written::Implied && !self.changes.is_touched(last);
        if self.style == PrintStyle::Lossless && is_implied {
            return Some(last);
        }
        let spec = spec_of(module, module.region_owner(region))?.signature.region(0)?;
        let is_bare = module.operands(last).is_empty()
            && module.attrs(last).is_empty()
            && module.blocks_in(last).all(|block| module.first_op(block).is_none());
        (spec.implies_terminator && is_bare && !spec.shows_terminator).then_some(last)
    }
}
