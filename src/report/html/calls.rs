//! The call graph: a row per function with its signature before and after, and an arrow per callee.

use maud::{Markup, html};

use crate::analysis::call_graph::CallGraph;
use crate::ir::{Map, Module, Op, OrderedSet};

/// The height of a row, as in style.css.
const ROW: usize = 48;
const GUTTER: usize = 120;

/// More functions than this make no picture.
const ROWS: usize = 400;

pub(super) fn graph(before: &Module, after: &Module) -> Markup {
    let graph = CallGraph::new(after);
    let functions: Vec<Op> = graph.components().iter().rev().flatten().copied().take(ROWS).collect();
    let rows: Map<Op, usize> = functions.iter().copied().zip(0..).collect();
    let calls = functions.iter().flat_map(|&caller| graph.calls_in(caller).iter().map(move |&call| (caller, call)));
    let arrows: OrderedSet<(usize, usize)> =
        calls.filter_map(|(caller, call)| Some((rows[&caller], *rows.get(&graph.callee(call)?)?))).collect();
    let path = |&(from, to): &(usize, usize)| {
        let (start, end) = (from * ROW + ROW * 2 / 3, to * ROW + ROW / 3);
        let bend = GUTTER.saturating_sub(30 + 14 * from.abs_diff(to));
        format!("M{GUTTER},{start} C{bend},{start} {bend},{end} {},{end}", GUTTER - 2)
    };
    html! {
        div.calls {
            svg width=(GUTTER) height=(functions.len() * ROW) role="img" aria-label="Arrows from callers to callees" {
                marker #head viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto" {
                    path.head d="M0,0 L8,4 L0,8 z" {}
                }
                @for arrow in &arrows { path.arrow d=(path(arrow)) marker-end="url(#head)" {} }
            }
            div.scroll {
                @for &function in &functions {
                    div.function {
                        b title=(after.symbol_name(function)) { "@" (after.symbol_name(function)) }
                        code { span.note { (before.signature_text(function)) } br; (after.signature_text(function)) }
                    }
                }
            }
        }
        @if graph.functions().len() > ROWS { p.note { "The first " (ROWS) " functions are shown, callers first." } }
    }
}
