//! Where the cost of the rewritten module is, the largest part first.

use std::collections::VecDeque;

use maud::{Markup, html};

use super::calls::function_link;
use super::charts::bytes;
use super::listing::Listing;
use crate::cost::{Charge, Price};
use crate::diagnostic::Span;
use crate::dialect::Role;
use crate::explain::{Note, Topic};
use crate::ir::{Map, Module, Op, Value};
use crate::report::tables::GUESS_REMARK;

/// The rows in view at first. Of the others, only this many are listed, besides the copies.
const IN_VIEW: usize = 12;
const LISTED: usize = 500;

/// What is paid for, and the buffer that it is about.
fn subject(module: &Module, &Charge { function, op, .. }: &Charge) -> (&'static str, Option<Value>) {
    match module.role(op) {
        _ if op == function => ("calls", None),
        Role::Alloc => ("allocation", Some(module.result(op, 0))),
        Role::Realloc => ("reallocation", Some(module.result(op, 0))),
        Role::Copy | Role::Clone => ("copy", Some(module.operand(op, 0))),
        Role::Structured(_) => match module.as_movement(op).filter(|movement| movement.is_transpose()) {
            Some(movement) => ("transpose", Some(movement.target)),
            None => ("strided access", None),
        },
        _ => ("ownership test", None),
    }
}

fn reason(note: &Note, anchor: &str, listing: &mut Listing) -> Markup {
    html! {
        @for (span, label) in &note.labels { p { (listing.link(*span, anchor)) " " (label) br; (listing.quote(*span)) } }
        @for (kind, text) in &note.reasons { p { b { (kind) ": " } (text) } }
    }
}

/// `notes` explain the copies.
pub(super) fn ranking(module: &Module, price: &Price, notes: &[Note], listing: &mut Listing) -> Markup {
    // Notes and charges are both in the order of the text.
    let mut reasons: Map<(&str, Span), VecDeque<&Note>> = Map::default();
    for note in notes.iter().filter(|note| note.topic == Topic::Copy) {
        note.labels
            .first()
            .into_iter()
            .for_each(|label| reasons.entry((&note.function, label.0)).or_default().push_back(note));
    }
    let is_copy = |op: Op| matches!(module.role(op), Role::Copy | Role::Clone);
    let mut charges: Vec<(&Charge, Option<&Note>)> = Vec::new();
    for charge in &price.charges {
        let notes = reasons.get_mut(&(module.symbol_name(charge.function), module.span(charge.op)));
        charges.push((charge, notes.filter(|_| is_copy(charge.op)).and_then(VecDeque::pop_front)));
    }
    charges.sort_by(|a, b| b.0.cost.total_cmp(&a.0.cost));
    let share = |cost: f64| format!("{:.1}%", 100.0 * cost / price.cost.max(f64::MIN_POSITIVE));
    let mut row = |(rank, &(charge, note)): (usize, &(&Charge, Option<&Note>))| {
        let ((kind, buffer), span, anchor) = (subject(module, charge), module.span(charge.op), format!("cost{rank}"));
        let ty = buffer.map(|buffer| module.type_of(buffer));
        html! { details.entry.cost id=(anchor) {
            summary {
                span.gain style={ "--share:" (share(charge.cost)) } { (format!("{:.0}", charge.cost)) }
                span.share { (share(charge.cost)) }
                span.what {
                    b { (kind) } " "
                    @if let Some(ty) = ty {
                        code { (module.type_text(ty)) } " "
                        @if let Some(size) = module.static_bytes(ty) { (bytes(size as f64)) " " }
                    }
                    @if (charge.runs - 1.0).abs() > 0.005 { "× " ((charge.runs * 100.0).round() / 100.0) " " }
                    (if charge.op == charge.function { "of " } else { "in " }) (function_link(module, charge.function)) ", "
                    (listing.link(span, &anchor))
                    @if let Some((_, cause)) = note.and_then(|note| note.message.rsplit_once(": ")) { span.note { ": " (cause) } }
                }
            }
            div.why { @if let Some(note) = note { (reason(note, &anchor, listing)) } @else { (listing.quote(span)) } }
        } }
    };
    let listed = charges.iter().enumerate().filter(|(rank, (charge, _))| *rank < LISTED || is_copy(charge.op));
    let rows: Vec<Markup> = listed.map(&mut row).collect();
    let (first, rest) = rows.split_at(IN_VIEW.min(rows.len()));
    let mut kinds: Vec<(&str, f64)> = Vec::new();
    for (charge, _) in &charges {
        let kind = subject(module, charge).0;
        match kinds.iter_mut().find(|sum| sum.0 == kind) {
            Some(sum) => sum.1 += charge.cost,
            None => kinds.push((kind, charge.cost)),
        }
    }
    kinds.push(("peak and code size", (price.cost - kinds.iter().map(|sum| sum.1).sum::<f64>()).max(0.0)));
    kinds.sort_by(|a, b| b.1.total_cmp(&a.1));
    let kinds: Vec<String> = kinds.iter().map(|&(kind, cost)| format!("{kind} {}", share(cost))).collect();
    html! {
        p { "The cost is " b { (format!("{:.0}", price.cost.round())) } ": " (kinds.join(", ")) "." }
        @if price.is_guessed { p.note { (GUESS_REMARK) } }
        p.note { "Each row starts with the gain: what the cost would fall by if nothing took its place. Open a copy for its reason." }
        @for row in first { (row) }
        @if !rest.is_empty() { details.rest { summary { (rest.len()) " more" } @for row in rest { (row) } } }
        @if rows.len() < charges.len() { p.note { (charges.len() - rows.len()) " smaller ones, none of them a copy, are left out." } }
    }
}
