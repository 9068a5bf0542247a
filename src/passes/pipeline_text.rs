//! The text of `--pass-pipeline`. Nesting is checked and then dropped: every pass covers the module.

use super::options::unknown;
use super::pass::Pass;
use crate::diagnostic::{DiagnosticKind, Result};

const ANCHORS: [&str; 3] = ["builtin.module", "func.func", "any"];

pub(super) fn parse(text: &str) -> Result<Vec<Pass>> {
    let malformed = |what: &str| {
        DiagnosticKind::Usage
            .error(None, format!("the pass pipeline {what}"))
            .with_help("write it as `builtin.module(one-shot-bufferize{a b=c},func.func(cse))`")
    };
    let (mut passes, mut depth, mut rest) = (Vec::new(), 0usize, text.trim());
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find(['(', ')', '{', '}', ',']).unwrap_or(rest.len()));
        let name = name.trim();
        if let Some(inside) = after.strip_prefix('(') {
            if !ANCHORS.contains(&name) {
                return Err(unknown("anchor op", name, ANCHORS));
            }
            (depth, rest) = (depth + 1, inside);
            continue;
        }
        let (options, after) = split_options(after).ok_or_else(|| malformed("lacks a closing `}`"))?;
        if !name.is_empty() || !options.is_empty() {
            passes.push(Pass::new(name, options)?);
        }
        rest = after.trim_start();
        while let Some(outside) = rest.strip_prefix(')') {
            depth = depth.checked_sub(1).ok_or_else(|| malformed("has a `)` too many"))?;
            rest = outside.trim_start();
        }
        if !rest.is_empty() {
            rest = rest.strip_prefix(',').ok_or_else(|| malformed(&format!("lacks a `,` before `{rest}`")))?;
        }
    }
    if depth > 0 { Err(malformed("lacks a closing `)`")) } else { Ok(passes) }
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
