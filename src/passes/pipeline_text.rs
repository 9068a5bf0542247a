//! The text of `--pass-pipeline`. Nesting is checked and then dropped: every pass covers the module.

use super::options::unknown;
use super::pass::Pass;
use crate::diagnostic::{DiagnosticKind, Result};

const ANCHORS: [&str; 3] = ["builtin.module", "func.func", "any"];

/// A pass as a pipeline names it, which may be one that bufsat lacks.
pub(crate) struct Named<'t> {
    /// The ops that it is nested in, outermost first.
    pub anchors: Vec<&'t str>,
    pub name: &'t str,
    pub options: &'t str,
}

impl Named<'_> {
    /// An op around it that bufsat cannot confine a pass to.
    pub fn foreign_anchor(&self) -> Option<&str> {
        self.anchors.iter().copied().find(|anchor| !ANCHORS.contains(anchor))
    }

    pub fn pass(&self) -> Result<Pass> {
        match self.foreign_anchor() {
            Some(anchor) => Err(unknown("anchor op", anchor, ANCHORS)),
            None => Pass::new(self.name, self.options),
        }
    }
}

pub(crate) fn named_passes(text: &str) -> Result<Vec<Named<'_>>> {
    let malformed = |what: &str| {
        DiagnosticKind::Usage
            .error(None, format!("the pass pipeline {what}"))
            .with_help("write it as `builtin.module(one-shot-bufferize{a b=c},func.func(cse))`")
    };
    let (mut passes, mut anchors, mut rest) = (Vec::new(), Vec::new(), text.trim());
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find(['(', ')', '{', '}', ',']).unwrap_or(rest.len()));
        let name = name.trim();
        if let Some(inside) = after.strip_prefix('(') {
            anchors.push(name);
            rest = inside;
            continue;
        }
        let (options, after) = split_options(after).ok_or_else(|| malformed("lacks a closing `}`"))?;
        if !name.is_empty() || !options.is_empty() {
            passes.push(Named { anchors: anchors.clone(), name, options });
        }
        rest = after.trim_start();
        while let Some(outside) = rest.strip_prefix(')') {
            anchors.pop().ok_or_else(|| malformed("has a `)` too many"))?;
            rest = outside.trim_start();
        }
        if !rest.is_empty() {
            rest = rest.strip_prefix(',').ok_or_else(|| malformed(&format!("lacks a `,` before `{rest}`")))?;
        }
    }
    if anchors.is_empty() { Ok(passes) } else { Err(malformed("lacks a closing `)`")) }
}

/// What is between the braces that `text` starts with, if it does, and the text after them.
fn split_options(text: &str) -> Option<(&str, &str)> {
    if !text.starts_with('{') {
        return Some(("", text));
    }
    let mut depth = 0isize;
    let end = text.bytes().position(|byte| {
        depth += isize::from(byte == b'{') - isize::from(byte == b'}');
        depth == 0
    })?;
    Some((&text[1..end], &text[end + 1..]))
}
