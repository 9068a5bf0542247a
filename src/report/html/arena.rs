//! The plan of an arena as a picture: time across, offset up.

use maud::{Markup, html};

use super::charts::bytes;
use crate::cost::{Arena, Part, WorstPoint};
use crate::ir::{Module, Set, Value};
use crate::rewriter::Rewritten;

/// The largest parts are drawn, up to this many.
const PARTS: usize = 2000;

const LEFT: f64 = 64.0;
const WIDTH: f64 = 332.0;
const TOP: f64 = 8.0;
const HEIGHT: f64 = 200.0;

/// The buffers that make the peak, and a picture of each arena.
pub(super) fn plans(Rewritten { module, outcome, .. }: &Rewritten, worst: &WorstPoint) -> Markup {
    html! {
        @if !worst.buffers.is_empty() {
            h3 { "Live at the peak" }
            ul {
                @for buffer in &worst.buffers { li { (buffer) } }
                @if worst.omitted > 0 { li { "and " (worst.omitted) " more" } }
            }
        }
        @if !outcome.arenas.is_empty() {
            div.figures {
                @for function in module.function_types().into_keys() {
                    @for arena in outcome.arenas.get(&function).into_iter().flatten() {
                        figure { figcaption { "Workspace of @" (module.symbol_name(function)) } (picture(module, arena)) }
                    }
                }
            }
        }
    }
}

fn picture(module: &Module, arena: &Arena) -> Markup {
    let mut shown: Vec<&Part> = arena.parts.iter().collect();
    shown.sort_by_key(|part| std::cmp::Reverse(part.bytes));
    shown.truncate(PARTS);
    // Only the order of the moments is drawn, so a long stretch without a change takes no room.
    let mut moments: Vec<u32> = shown.iter().flat_map(|part| [part.start, part.end]).collect();
    moments.sort_unstable();
    moments.dedup();
    let column = |time: u32| moments.partition_point(|&moment| moment < time);
    let across = |columns: usize| WIDTH * columns as f64 / moments.len().max(1) as f64;
    let up = |amount: u64| HEIGHT * amount as f64 / arena.bytes.max(1) as f64;
    let (fullest, text) =
        (arena.fullest().map(|part| part.buffer).collect::<Set<Value>>(), |at: f64| format!("{at:.2}"));
    html! {
        svg.chart viewBox="0 0 400 232" role="img" aria-label="The offset and lifetime of each buffer in a workspace" {
            @for amount in [0, arena.bytes / 2, arena.bytes] {
                @let y = TOP + HEIGHT - up(amount);
                line.grid x1=(LEFT) x2=(LEFT + WIDTH) y1=(text(y)) y2=(text(y)) {}
                text.end x=(LEFT - 6.0) y=(text(y + 4.0)) { (bytes(amount as f64)) }
            }
            @for part in &shown {
                rect class=(if fullest.contains(&part.buffer) { "bar part" } else { "callee part" })
                    x=(text(LEFT + across(column(part.start)))) y=(text(TOP + HEIGHT - up(part.offset + part.bytes)))
                    width=(text(across(column(part.end) + 1 - column(part.start)))) height=(text(up(part.bytes))) {
                    title {
                        (module.value_text(part.buffer)) ", " (module.type_text(module.type_of(part.buffer)))
                        ", at byte " (part.offset)
                    }
                }
            }
            text.middle x=(LEFT + WIDTH / 2.0) y=(TOP + HEIGHT + 16.0) {
                "time; coloured if live at the fullest point"
                @if shown.len() < arena.parts.len() { "; " (PARTS) " largest" }
            }
        }
    }
}
