//! Where text goes: a buffer in front of a writer, and the aliases that may stand in it.

use std::io;

use super::changes::Changes;
use super::entries::Layout;
use super::names::table::Names;
use super::places::{Definitions, Lines, locations_name_aliases};
use crate::ir::source::{Alias, Aliased};
use crate::ir::{Attr, AttrKind, List, Map, MlirVersion, Module, Name, Op, OrderedMap, Type};
use crate::syntax::options::{PrintFlags, PrintStyle};

/// The buffer is emptied when it is this full, and longer text passes it by.
const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct Printer<'m> {
    pub module: &'m Module,
    pub style: PrintStyle,
    pub text: String,
    pub writer: Option<&'m mut dyn io::Write>,
    outcome: io::Result<()>,
    /// How far the source has been copied. An alias that is defined later cannot be used yet.
    pub reached: u32,
    source_aliases: Map<Aliased, Alias>,
    /// The maps and sets that the source gives a name.
    source_maps: Map<&'m AttrKind, Alias>,
    /// The maps and sets that get a name as they do in mlir-opt. None if none do.
    pub made_aliases: Option<OrderedMap<AttrKind, String>>,
    made_counts: [usize; 2],
    pub memref_texts: Map<Type, String>,
    pub names: Names<'m>,
    pub changes: Changes,
    pub layout: Layout<'m>,
    /// An op whose results need no names.
    pub unnamed: Option<Op>,
    /// Ops are in generic form wherever their types are known.
    pub is_generic: bool,
    /// The source's aliases are defined in the output.
    pub keeps_aliases: bool,
    /// The aliases that are written out where kept text names them.
    pub inlined: Definitions<'m>,
    /// Present if every op gets a location.
    pub lines: Option<Lines>,
}

impl<'m> Printer<'m> {
    /// Keeps all text in `text`, and uses no aliases.
    pub fn new(module: &'m Module) -> Printer<'m> {
        Printer {
            module,
            style: PrintStyle::Lossless,
            text: String::new(),
            writer: None,
            outcome: Ok(()),
            reached: 0,
            source_aliases: Map::default(),
            source_maps: Map::default(),
            made_aliases: None,
            made_counts: [0; 2],
            memref_texts: Map::default(),
            names: Names::default(),
            changes: Changes::default(),
            layout: Layout::default(),
            unnamed: None,
            is_generic: false,
            keeps_aliases: false,
            inlined: Definitions::default(),
            lines: None,
        }
    }

    pub fn to(writer: &'m mut dyn io::Write, module: &'m Module, style: PrintStyle, flags: &PrintFlags) -> Printer<'m> {
        let mut out = Printer { writer: Some(writer), style, ..Printer::new(module) };
        if style == PrintStyle::Normal {
            out.is_generic = flags.generic;
            out.lines = flags.locations.as_ref().map(|place| Lines::new(module.source(), place));
            if flags.local_scope {
                out.inlined = Definitions::of(module);
                return out;
            }
        }
        let keeps_aliases = style == PrintStyle::Lossless
            || module.source_map.keeps_alias_uses
            || (out.lines.is_some() && locations_name_aliases(module));
        out.keeps_aliases = keeps_aliases;
        for &alias in module.source_map.aliases.iter().rev().filter(|_| keeps_aliases) {
            match alias.meaning {
                Aliased::Attr(attr) => match module.attr_kind(attr) {
                    kind @ (AttrKind::AffineMap(_) | AttrKind::IntegerSet(_)) => {
                        _ = out.source_maps.insert(kind, alias)
                    }
                    _ if style == PrintStyle::Normal => {}
                    // The same number or string elsewhere seldom means the same.
                    AttrKind::Unit | AttrKind::Int(..) | AttrKind::Float(..) | AttrKind::String(_) => {}
                    _ => _ = out.source_aliases.insert(alias.meaning, alias),
                },
                Aliased::Type(_) if style == PrintStyle::Normal => {}
                Aliased::Type(_) => _ = out.source_aliases.insert(alias.meaning, alias),
            }
        }
        out
    }

    pub fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn put_all<const N: usize>(&mut self, parts: [&str; N]) {
        parts.into_iter().for_each(|part| self.put(part));
    }

    /// Text that may be a model's weights.
    pub fn put_long(&mut self, text: &str) {
        match &mut self.writer {
            Some(writer) if self.text.len() + text.len() > BUFFER_BYTES => {
                if self.outcome.is_ok() {
                    self.outcome = [&self.text, text].iter().try_for_each(|part| writer.write_all(part.as_bytes()));
                }
                self.text.clear();
            }
            _ => self.put(text),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        self.outcome?;
        self.writer.map_or(Ok(()), |writer| writer.write_all(self.text.as_bytes()))
    }

    fn put_source_alias(&mut self, alias: Option<Alias>) -> bool {
        let alias = alias.filter(|alias| alias.definition.end <= self.reached);
        alias.inspect(|alias| self.text.push_str(&self.module.source()[alias.name.range()])).is_some()
    }

    pub fn put_alias(&mut self, meaning: Aliased) -> bool {
        !self.source_aliases.is_empty() && self.put_source_alias(self.source_aliases.get(&meaning).copied())
    }

    /// Writes the name of a map or set, if it has or gets one.
    pub fn put_made_alias(&mut self, kind: &AttrKind) -> bool {
        let Some(made) = &mut self.made_aliases else {
            return self.put_source_alias(self.source_maps.get(kind).copied());
        };
        if !made.contains_key(kind) {
            let is_set = matches!(kind, AttrKind::IntegerSet(_));
            let (stem, count) = (if is_set { "#set" } else { "#map" }, &mut self.made_counts[usize::from(is_set)]);
            made.insert(kind.clone(), if *count == 0 { stem.to_owned() } else { format!("{stem}{count}") });
            *count += 1;
        }
        self.text.push_str(&made[kind]);
        true
    }

    /// The names that were made. MLIR 15 numbers the first too, if there are several.
    pub fn take_made_aliases(&mut self) -> OrderedMap<AttrKind, String> {
        let mut made = self.made_aliases.take().unwrap_or_default();
        for name in made.values_mut().filter(|_| self.module.version == MlirVersion::V15) {
            if ["#map", "#set"].iter().zip(self.made_counts).any(|(stem, count)| name == stem && count > 1) {
                name.push('0');
            }
        }
        made.sort_by_key(|kind, _| matches!(kind, AttrKind::IntegerSet(_)));
        made
    }

    /// As they were written, or sorted as mlir-opt does.
    pub fn ordered(&self, entries: &[(Name, Attr)]) -> List<(Name, Attr)> {
        let mut entries = List::from_slice(entries);
        if self.style == PrintStyle::Normal {
            entries.sort_by_key(|&(key, _)| self.module.str(key));
        }
        entries
    }
}
