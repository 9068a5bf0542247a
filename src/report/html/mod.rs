//! The reports as single pages. maud escapes every name, and the pages load nothing and run nothing.

mod calls;
mod charts;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::compare::{Comparison, Total};
use super::explore::{Alternatives, Exploration};
use super::tables;
use crate::analysis::call_graph::CallGraph;
use crate::convention::pin::function_names;
use crate::cost::Usage;
use crate::ir::Module;
use crate::syntax::{self, PrintStyle};

/// What is shown of a line of IR, which may hold a model's weights, and of a module.
const LINE_LENGTH: usize = 400;
const LINES: usize = 20_000;

fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string() + "\n"
}

fn tiles(predicted: Usage, measured: Option<Usage>) -> Markup {
    let amounts = |Usage { allocations, allocated, copied, peak }| {
        let [allocated, copied, peak] = [allocated, copied, peak].map(|amount| charts::bytes(amount as f64));
        [allocations.to_string(), allocated, copied, peak]
    };
    let (predicted, measured) = (amounts(predicted), measured.map(amounts));
    html! {
        div.tiles {
            @for (index, name) in ["Allocations", "Allocated", "Copied", "Peak"].into_iter().enumerate() {
                div {
                    (name)
                    p { b { (predicted[index]) } " predicted" }
                    @if let Some(measured) = &measured { p { (measured[index]) " measured" } }
                }
            }
        }
    }
}

/// A browser would break the line inside an arrow.
fn unbroken(signature: &str) -> Markup {
    html! { @for (index, side) in signature.split("->").enumerate() { @if index > 0 { span.arrow { "->" } } (side) } }
}

fn alternatives(function: &Alternatives) -> Markup {
    let is_measured = function.alternatives.iter().any(|alternative| alternative.measured.is_some());
    let amounts = |usage: Usage| {
        [usage.allocations.to_string(), charts::bytes(usage.copied as f64), charts::bytes(usage.peak as f64)]
    };
    html! {
        table.alternatives {
            thead { tr { th {} th { "pin and signature" } @for name in ["cost", "allocations", "copied", "peak"] { th.number { (name) } } } }
            tbody { @for (index, alternative) in function.alternatives.iter().enumerate() {
                tr class=(charts::standing(alternative)) {
                    td { span.badge title=(charts::standing(alternative)) { (index + 1) } }
                    td.wide { b { (alternative.pin) } div.note { (unbroken(&alternative.signature)) } }
                    td.number { (alternative.cost) }
                    @for (column, amount) in amounts(alternative.predicted).into_iter().enumerate() {
                        td.number { (amount) @if let Some(measured) = alternative.measured { div.note { (amounts(measured)[column]) } } }
                    }
                }
            } }
        }
        @if is_measured { p.note { "The measured figures stand under the predicted ones." } }
    }
}

fn listing(title: &str, module: &Module) -> Markup {
    let text = syntax::print_to_string(module, PrintStyle::Lossless);
    let is_costly = |line: &str| ["memref.alloc", "memref.copy", "memref.dealloc"].iter().any(|op| line.contains(op));
    html! {
        div {
            h3 { (title) }
            pre tabindex="0" {
                @for line in text.lines().take(LINES) {
                    @let shown = &line[..line.floor_char_boundary(LINE_LENGTH)];
                    span.costly[is_costly(shown)] { (shown) @if shown.len() < line.len() { "…" } "\n" }
                }
                @if text.lines().nth(LINES).is_some() { "… the first " (LINES) " lines are shown" }
            }
        }
    }
}

pub(super) fn exploration(exploration: &Exploration) -> String {
    let (module, input) = (&exploration.output.module, &exploration.input);
    let footprints = &exploration.output.outcome.price.footprints;
    let names = function_names(module, &CallGraph::new(module));
    let has_choice = |function: &&Alternatives| function.alternatives.len() > 1 || function.omitted > 0;
    let mut holders: Vec<_> =
        names.iter().filter_map(|(name, function)| Some((name, footprints.get(function)?))).collect();
    holders.retain(|(_, footprint)| !footprint.lifetimes.is_empty());
    holders.sort_by(|a, b| b.1.peak.total_cmp(&a.1.peak));
    let body = html! {
        (tiles(exploration.predicted, exploration.measured))
        h2 { "Calls, and signatures before and after" }
        (calls::graph(input, module))
        @for function in exploration.functions.iter().filter(has_choice) {
            h2 { "Signatures of @" (function.name) }
            div.choices {
                div.scroll { (alternatives(function)) @for remark in tables::remarks(function) { p.note { (remark) } } }
                figure { figcaption { "Trade-offs for the whole module" } (charts::trade_offs(function)) }
            }
        }
        @if !holders.is_empty() { h2 { "Buffer lifetimes, as chosen" } }
        div.figures {
            @for (name, footprint) in holders { figure { figcaption { "@" (name) } (charts::timeline(module, footprint)) } }
        }
        h2 { "The IR" }
        div.sides { (listing("Before", input)) (listing("After", module)) }
    };
    page(&format!("Conventions of {}", exploration.file), body)
}

pub(super) fn comparison(comparison: &Comparison) -> String {
    let bars = |caption: &str, ratio: fn(&Total) -> Option<f64>| {
        let ratios = comparison.totals.iter().filter_map(|total| Some((total.set.as_str(), ratio(total)?)));
        let ratios: Vec<(&str, f64)> = ratios.collect();
        html! { @if !ratios.is_empty() { figure { figcaption { (caption) } (charts::bars(&ratios)) } } }
    };
    let body = html! {
        p.note { "Geometric means of the ratios to the first set. Lower is better." }
        div.figures {
            (bars("Measured overhead", |total| total.measured_ratio))
            (bars("Predicted overhead", |total| total.predicted_ratio))
            (bars("Peak memory", |total| total.peak_ratio))
        }
        h2 { "Sets" }
        (tables::totals(comparison).to_html())
        p.note { (tables::FIGURES_LEGEND) }
        @for fault in tables::faults(comparison) { p.fault { (fault) } }
        h2 { "Rules" }
        (tables::firings(comparison).to_html())
        h2 { "Files" }
        (tables::trials(comparison).to_html())
    };
    page("Comparison of rule sets", body)
}
