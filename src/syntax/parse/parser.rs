//! The state of the parser.

use super::super::lexer::Lexer;
use super::super::versions::Evidence;
use super::bindings::Scope;
use crate::diagnostic::Span;
use crate::ir::source::{Aliased, SourceMap};
use crate::ir::{Block, Map, Module, Type, Value};

/// How deep regions, types, attributes and parentheses may nest, all counted together.
pub(super) const DEEPEST_NESTING: usize = 200;

pub(in crate::syntax) struct Parser<'s> {
    pub lexer: Lexer<'s>,
    pub module: Module,
    pub source_map: SourceMap,
    pub evidence: Evidence,
    pub index: Type,
    pub unknown: Type,
    pub(super) scope: Scope,
    /// By name, sigil included.
    pub(super) aliases: Map<&'s str, (Aliased, Size)>,
    /// Types by their text, since a file repeats few types very often.
    pub(super) known_types: Map<&'s str, Type>,
    /// The one of those that was last read, since types come in runs.
    pub(super) last_type: Option<(&'s str, Type)>,
    pub(super) depth: usize,
    /// Of the alias that is being defined.
    pub(super) size: Size,
    /// Something was read whose meaning in the IR depends on `module.version`.
    pub(super) depends_on_version: bool,

    /// How many values each branch passes to a block, which may not be defined yet.
    pub(super) passed: Vec<(Block, usize, Span)>,
    pub(super) shown: Shown,
}

/// By value, the first type that the text of a verbatim op has shown for it.
#[derive(Default)]
pub(super) struct Shown(pub(super) Map<Value, Type>);

impl Shown {
    pub fn extend(&mut self, types: impl IntoIterator<Item = (Value, Type)>) {
        types.into_iter().for_each(|(value, ty)| _ = self.0.entry(value).or_insert(ty));
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub(super) depth: usize,
    pub(super) parts: usize,
}
