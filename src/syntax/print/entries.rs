//! What a block is printed as: its ops and the text between them.

use std::collections::BTreeMap;

use crate::ir::source::{Item, Written};
use crate::ir::{Block, Map, Module, Op};

/// How the entry block of a region is introduced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Entry {
    /// By a label, as the generic form needs.
    Generic,
    /// By a label if it has arguments.
    Labelled,
    /// The op's syntax has named its arguments.
    Named,
    /// As in the source.
    Kept,
}

#[derive(Default)]
pub(super) struct Layout<'m> {
    pub(super) line_end: &'static str,
    /// One level of indentation.
    pub(super) step: &'m str,
    pub(super) indent: String,
    /// The indentation that the text being copied had, and has now, if they differ.
    pub(super) shift: Option<(&'m str, String)>,
    /// Where the item that was printed last ended in the source.
    pub(super) cursor: Option<u32>,
    /// Nothing has been printed yet.
    pub(super) is_blank: bool,
    /// The ops that are gone and whose comments are not yet printed, by their `trail`.
    pub(super) erased: BTreeMap<u32, Item>,
    /// Their `trail`, by the block that they stood in and their `start`.
    pub(super) erased_starts: Map<(Option<Block>, u32), u32>,
}

pub(super) fn is_written(module: &Module, op: Op) -> bool {
    !matches!(module.source_map.ops[op].written, Written::Never | Written::Implied)
}

impl<'m> Layout<'m> {
    pub fn normal() -> Layout<'m> {
        Layout { line_end: "\n", step: "  ", is_blank: true, ..Layout::default() }
    }

    pub fn of_source(module: &'m Module) -> Layout<'m> {
        let (source, map) = (module.source().as_str(), &module.source_map);
        let has_crlf = source.find('\n').is_some_and(|at| source[..at].ends_with('\r'));
        let indents = map.blocks.values().filter_map(|block| Some(&source[block.indent?.range()]));
        let step = indents.filter(|indent| !indent.is_empty()).min_by_key(|indent| indent.len()).unwrap_or("  ");
        let erased = || map.ops.iter().filter(|&(op, _)| module.is_erased(op) && is_written(module, op));
        Layout {
            line_end: if has_crlf { "\r\n" } else { "\n" },
            step,
            erased: erased().map(|(_, text)| (text.item.trail, text.item)).collect(),
            erased_starts: erased().map(|(_, text)| ((text.block, text.item.start), text.item.trail)).collect(),
            ..Layout::default()
        }
    }
}
