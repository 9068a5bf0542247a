//! The reports as single pages.

mod arena;
mod calls;
mod charts;
mod costs;
mod listing;
mod page;

use maud::{Markup, html};

use super::compare::{Comparison, Total};
use super::explore::{Alternatives, Exploration};
use super::pareto::{Front, Pareto};
use super::tables;
use crate::analysis::call_graph::CallGraph;
use crate::convention::pin::function_names;
use crate::cost::Usage;
use crate::rewriter::Rewritten;
use listing::Listing;
use page::{page, searchable, unbroken};

/// Of the functions of a section, this many start unfolded.
const UNFOLDED: usize = 2;

/// More than this many are behind one more fold.
const IN_VIEW: usize = 8;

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

fn alternatives(function: &Alternatives) -> Markup {
    let is_measured = function.alternatives.iter().any(|alternative| alternative.measured.is_some());
    let amounts = |usage: Usage| {
        [usage.allocations.to_string(), charts::bytes(usage.copied as f64), charts::bytes(usage.peak as f64)]
    };
    html! {
        table.alternatives {
            thead { tr { th {} th { "pin and signature" } @for name in ["cost", "allocations", "copied", "peak"] { th.number { (name) } } } }
            tbody { @for (index, alternative) in function.alternatives.iter().enumerate() {
                @let standing = charts::standing(alternative.is_chosen, alternative.is_undominated);
                tr class=(standing) {
                    td { span.badge title=(standing) { (index + 1) } }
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

/// A fold per function, each with its summary and its content.
fn folds(functions: &[(Markup, Markup)]) -> Markup {
    let fold = |(rank, (summary, content)): (usize, &(Markup, Markup))| {
        html! { details.entry open[rank < UNFOLDED] { summary { (summary) } (content) } }
    };
    let mut folds = functions.iter().enumerate().map(fold);
    html! {
        @for fold in folds.by_ref().take(IN_VIEW) { (fold) }
        @if functions.len() > IN_VIEW {
            details.rest { summary { (functions.len() - IN_VIEW) " more" } @for fold in folds { (fold) } }
        }
    }
}

/// First the functions whose choice matters most.
fn signatures(functions: &[Alternatives]) -> Markup {
    let spread = |function: &Alternatives| {
        let costs = || function.alternatives.iter().map(|alternative| alternative.cost);
        costs().max().unwrap_or(0) - costs().min().unwrap_or(0)
    };
    let mut functions: Vec<&Alternatives> = functions.iter().collect();
    functions.sort_by_key(|function| std::cmp::Reverse(spread(function)));
    let fold = |function: &Alternatives| {
        let count = function.alternatives.len() + function.omitted;
        let summary = html! { b { "@" (function.name) } span.aside { "signatures: " (count) } };
        let content = html! { div.choices {
            div.scroll { (alternatives(function)) @for remark in tables::remarks(function) { p.note { (remark) } } }
            @if function.alternatives.len() > 1 { figure { (charts::of_alternatives(function)) } }
        } };
        (summary, content)
    };
    folds(&Vec::from_iter(functions.into_iter().map(fold)))
}

fn memory(Rewritten { module, outcome, .. }: &Rewritten) -> Markup {
    let names = function_names(module, &CallGraph::new(module));
    let mut holders: Vec<_> =
        names.iter().filter_map(|(name, function)| Some((name, outcome.price.footprints.get(function)?))).collect();
    holders.retain(|(_, footprint)| !footprint.lifetimes.is_empty());
    holders.sort_by(|a, b| b.1.peak.total_cmp(&a.1.peak));
    folds(&Vec::from_iter(holders.into_iter().map(|(name, footprint)| {
        let summary = html! { b { "@" (name) } span.aside { "peak " (charts::bytes(footprint.peak)) } };
        (summary, charts::timeline(module, footprint))
    })))
}

fn plans(front: &Front) -> Markup {
    html! {
        div.figures {
            figure { (charts::of_plans(front, false)) }
            figure { (charts::of_plans(front, true)) }
        }
        div.scroll { table.alternatives {
            thead { tr {
                th {} th { "flags" } @for name in ["overhead", "peak", "code size"] { th.number { (name) } }
            } }
            tbody { @for (index, plan) in front.plans.iter().enumerate() {
                @let standing = charts::standing(plan.is_chosen, plan.is_undominated);
                tr class=(standing) {
                    td { span.badge title=(standing) { (index + 1) } }
                    td.wide { @if plan.is_chosen { span.note { "none" } } @else { (plan.command_line()) } }
                    td.number { (plan.overhead) @if let Some(run) = plan.measured { div.note { "run: " (run.overhead()) } } }
                    td.number { (plan.predicted.peak) @if let Some(run) = plan.measured { div.note { "run: " (run.peak) } } }
                    td.number { (plan.code_size) }
                }
            } }
        } }
        p.note { (tables::front_remark(front)) }
    }
}

pub(super) fn front(front: &Front) -> String {
    page(&format!("Trade-offs of {}", front.file), plans(front))
}

/// The reasons and the plans take further rewrites, which no other format needs.
pub(super) fn exploration(exploration: &Exploration) -> String {
    let Exploration { rewriter, source, output, .. } = exploration;
    let (explanation, front) = (rewriter.explain_copies(source), Pareto::new().run(rewriter, source));
    let (notes, mut listing) = (explanation.as_deref().unwrap_or_default(), Listing::new(source.text()));
    let costs = html! {
        (costs::ranking(&output.module, &output.outcome.price, notes, &mut listing))
        @if let Err(error) = &explanation { p.fault { "The copies cannot be explained: " (error) } }
    };
    let sections = [
        ("costs", "Remaining cost", costs),
        ("plans", "Trade-offs", front.map_or_else(|error| html! { p.fault { (error) } }, |front| plans(&front))),
        ("calls", "Call graph", calls::tree(output)),
        ("memory", "Memory plan", html! { (arena::plans(output, &exploration.worst_point)) (memory(output)) }),
        ("signatures", "Signatures", signatures(&exploration.functions)),
        ("ir", "The IR", listing.beside(&output.to_text())),
    ];
    let body = html! { (tiles(exploration.predicted, exploration.measured)) (searchable(&sections)) };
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
