//! The reports as single pages. maud escapes every name, and the pages load nothing and run nothing.

mod calls;
mod charts;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::compare::Comparison;
use super::estimate::estimate;
use super::explore::Exploration;
use super::tables;
use super::usage::Usage;
use crate::analysis::call_graph::CallGraph;
use crate::convention::pin::function_names;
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

fn tiles(kind: &str, usage: Usage) -> Markup {
    let bytes = |amount: u64| charts::bytes(amount as f64);
    let tiles = [
        ("allocations", usage.allocations.to_string()),
        ("allocated", bytes(usage.allocated)),
        ("copied", bytes(usage.copied)),
        ("peak", bytes(usage.peak)),
    ];
    html! { div.tiles { @for (name, amount) in tiles { div { b { (amount) } (name) ", " (kind) } } } }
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
                    @if is_costly(shown) { mark { (shown) } } @else { (shown) }
                    @if shown.len() < line.len() { "…" }
                    "\n"
                }
                @if text.lines().nth(LINES).is_some() { "… the first " (LINES) " lines are shown" }
            }
        }
    }
}

pub(super) fn exploration(exploration: &Exploration) -> String {
    let (module, input) = (&exploration.output.module, &exploration.input);
    let footprints = estimate(module, &exploration.output.outcome.context, exploration.options.guesses()).footprints;
    let names = function_names(module, &CallGraph::new(module));
    let body = html! {
        (tiles("predicted", exploration.predicted))
        @if let Some(measured) = exploration.measured { (tiles("measured", measured)) }
        h2 { "Calls and signatures" }
        (calls::graph(input, module))
        @for function in &exploration.functions {
            @let footprint = names.get(&function.name).and_then(|function| footprints.get(function));
            h2 { "@" (function.name) }
            @if function.alternatives.len() > 1 {
                (tables::alternatives(function, str::to_owned).to_html())
                p.note { (tables::LEGEND) }
            }
            @for remark in tables::remarks(function) { p.note { (remark) } }
            div.figures {
                @if function.alternatives.len() > 1 {
                    figure { figcaption { "Trade-offs for the whole module" } (charts::trade_offs(function)) }
                }
                @if let Some(footprint) = footprint.filter(|footprint| !footprint.lifetimes.is_empty()) {
                    figure { figcaption { "Buffer lifetimes, as chosen" } (charts::timeline(module, footprint)) }
                }
            }
        }
        h2 { "The IR" }
        div.sides { (listing("Before", input)) (listing("After", module)) }
    };
    page(&format!("Conventions of {}", exploration.file), body)
}

pub(super) fn comparison(comparison: &Comparison) -> String {
    let bars = |caption: &str, ratio: fn(&super::Total) -> Option<f64>| {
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
