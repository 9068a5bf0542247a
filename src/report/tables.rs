//! The rows and columns of the reports.

use super::compare::{Comparison, Figures, Total, Trial};
use super::explore::{Alternative, Alternatives, Exploration};
use super::obstacles::Obstacle;
use super::pareto::{Front, Plan};
use super::sheet::{Cell, Sheet, number, optional, printable, text};
use crate::cost::Usage;

const USAGE_COLUMNS: [&str; 8] = [
    "predicted_allocations",
    "predicted_allocated",
    "predicted_copied",
    "predicted_peak",
    "measured_allocations",
    "measured_allocated",
    "measured_copied",
    "measured_peak",
];

/// A longer signature is cut short in a terminal's table.
const SIGNATURE_WIDTH: usize = 120;

const LEGEND: &str =
    "* is the chosen one; + is a trade-off of allocations, copied bytes and peak that no other row dominates.";

pub(super) const GUESS_REMARK: &str =
    "The figures rest on guessed trip counts, branches or sizes; --profile takes them from a run.";

const FRONT_LEGEND: &str = "* is the chosen plan; + is one that no plan tried beats in overhead, peak and code size together.\n\
    overhead is bytes allocated + bytes copied + 256 per allocation. peak is in bytes, and code in ops.";

fn usage_cells(usage: Option<Usage>) -> [Cell; 4] {
    let amounts = usage.map(|usage| [usage.allocations, usage.allocated, usage.copied, usage.peak]);
    [0, 1, 2, 3].map(|index| optional(amounts.map(|amounts| amounts[index])))
}

fn cut(signature: &str) -> String {
    match signature.char_indices().nth(SIGNATURE_WIDTH) {
        Some((end, _)) => format!("{}...", &signature[..end]),
        None => signature.into(),
    }
}

fn alternatives(function: &Alternatives) -> Sheet {
    let is_measured = function.alternatives.iter().any(|alternative| alternative.measured.is_some());
    let row = |alternative: &Alternative| {
        let mark = |holds: bool, mark: char| if holds { mark } else { ' ' };
        let marks = String::from_iter([mark(alternative.is_chosen, '*'), mark(alternative.is_undominated, '+')]);
        let amounts = [Some(alternative.predicted), alternative.measured].into_iter().flatten();
        let amounts = amounts.flat_map(|usage| [usage.allocations, usage.copied, usage.peak]).map(number);
        let names = [text(&alternative.pin), text(cut(&alternative.signature))];
        [text(marks), number(alternative.cost)].into_iter().chain(amounts).chain(names).collect()
    };
    let measured: &[&str] = if is_measured { &["run: allocs", "copied", "peak"] } else { &[] };
    let header = [&["", "cost", "allocs", "copied", "peak"], measured, &["pin", "signature"]].concat();
    Sheet { header, rows: function.alternatives.iter().map(row).collect() }
}

/// What a reader must know about a function's list.
pub(super) fn remarks(function: &Alternatives) -> Vec<String> {
    let remarks = [
        function.fixed_because.map(|reason| format!("The signature is fixed: {reason}.")),
        function.is_closed().then(|| match function.obstacles.is_empty() {
            true => "No other signature is open to it: no buffer crosses its boundary.".into(),
            false => "No other signature is open to it.".into(),
        }),
        (!function.is_exhaustive)
            .then(|| "There are too many combinations to list, so pins change one slot at a time.".into()),
        (function.omitted > 0).then(|| format!("{} more are left out: use --function or --limit.", function.omitted)),
    ];
    let obstacles = function.obstacles.iter().map(|Obstacle { slot, choice, reason }| match choice {
        Some(choice) => printable(&format!("{slot} cannot be {choice}: {reason}.")),
        None => format!("{slot} stays plain: {reason}."),
    });
    remarks.into_iter().flatten().chain(obstacles).collect()
}

fn usage_text(Usage { allocations, allocated, copied, peak }: Usage) -> String {
    format!("allocations {allocations}, bytes allocated {allocated}, bytes copied {copied}, peak {peak}")
}

pub(super) fn exploration_text(exploration: &Exploration) -> String {
    let mut out = format!("{}\n  predicted: {}\n", printable(&exploration.file), usage_text(exploration.predicted));
    out.extend(exploration.is_guessed.then(|| format!("  {GUESS_REMARK}\n")));
    out.extend(exploration.measured.map(|usage| format!("  measured:  {}\n", usage_text(usage))));
    for function in &exploration.functions {
        out += &format!("\n@{} {}\n", printable(&function.name), printable(&cut(&function.old_signature)));
        match &function.alternatives[..] {
            [only] => out += &format!("  becomes {}\n", printable(&cut(&only.signature))),
            _ => out += &alternatives(function).to_text(),
        }
        out.extend(remarks(function).iter().map(|remark| format!("  {remark}\n")));
    }
    if exploration.functions.iter().any(|function| function.alternatives.len() > 1) {
        out +=
            &format!("\n{LEGEND}\nFigures are of the whole module, in bytes. `bufsat opt --pin PIN` gives any row.\n");
    }
    out
}

pub(super) fn exploration_rows(exploration: &Exploration) -> Sheet {
    let mut rows = Vec::new();
    for function in &exploration.functions {
        for alternative in &function.alternatives {
            let mut row = vec![text(&exploration.file), text(&function.name), text(&alternative.pin)];
            row.extend([text(&alternative.signature), text(alternative.is_chosen), text(alternative.is_undominated)]);
            row.push(number(alternative.cost));
            row.extend([Some(alternative.predicted), alternative.measured].into_iter().flat_map(usage_cells));
            rows.push(row);
        }
    }
    let header = [&["file", "function", "pin", "signature", "is_chosen", "is_undominated", "cost"][..], &USAGE_COLUMNS];
    Sheet { header: header.concat(), rows }
}

pub(super) fn front_remark(front: &Front) -> String {
    let more = if front.is_cut_short { "; a higher --effort tries more" } else { "" };
    let guess = if front.is_guessed { format!("\n{GUESS_REMARK}") } else { String::new() };
    format!(
        "Plans tried: {}{more}. Add a row's flags to those given here, and `bufsat opt` gives that plan.{guess}",
        front.tried
    )
}

pub(super) fn front_text(front: &Front) -> String {
    let row = |plan: &Plan| {
        let marks =
            [(plan.is_chosen, '*'), (plan.is_undominated, '+')].map(|(holds, mark)| if holds { mark } else { ' ' });
        let measured = plan.measured.into_iter().flat_map(|usage| [usage.overhead(), usage.peak]);
        let amounts = [plan.overhead, plan.predicted.peak, plan.code_size].into_iter().chain(measured).map(number);
        [text(String::from_iter(marks))].into_iter().chain(amounts).chain([text(plan.command_line())]).collect()
    };
    let is_measured = front.plans.iter().any(|plan| plan.measured.is_some());
    let measured: &[&str] = if is_measured { &["run: overhead", "peak"] } else { &[] };
    let header = [&["", "overhead", "peak", "code"], measured, &["flags"]].concat();
    let sheet = Sheet { header, rows: front.plans.iter().map(row).collect() };
    format!("{}\n{}\n{FRONT_LEGEND}\n{}\n", printable(&front.file), sheet.to_text(), front_remark(front))
}

pub(super) fn front_rows(front: &Front) -> Sheet {
    let row = |plan: &Plan| {
        let mut row =
            vec![text(&front.file), text(plan.command_line()), text(plan.is_chosen), text(plan.is_undominated)];
        row.extend([number(plan.overhead), number(plan.code_size)]);
        row.extend([Some(plan.predicted), plan.measured].into_iter().flat_map(usage_cells));
        row
    };
    let header = [&["file", "flags", "is_chosen", "is_undominated", "overhead", "code_size"][..], &USAGE_COLUMNS];
    Sheet { header: header.concat(), rows: front.plans.iter().chain(&front.dominated).map(row).collect() }
}

const FIGURE_COLUMNS: [&str; 10] =
    ["cost", "predicted", "measured", "peak", "e-nodes", "iterations", "firings", "stopped", "gap", "ms"];

fn figure_cells(figures: &Figures) -> [Cell; 10] {
    [
        number(format!("{}{}", if figures.is_guessed { "~" } else { "" }, figures.cost)),
        number(figures.predicted.overhead()),
        optional(figures.measured.map(Usage::overhead)),
        number(figures.measured.unwrap_or(figures.predicted).peak),
        number(figures.e_nodes),
        number(figures.iterations),
        number(figures.firings.values().sum::<usize>()),
        text(&figures.stop_reason),
        number(format!("{:.1}%", figures.gap() * 100.0)),
        number(format!("{:.1}", figures.milliseconds)),
    ]
}

pub(super) fn trials(comparison: &Comparison) -> Sheet {
    let row = |trial: &Trial| {
        Some([text(&trial.file), text(&trial.set)].into_iter().chain(figure_cells(trial.figures.as_ref()?)).collect())
    };
    let header = [&["file", "set"][..], &FIGURE_COLUMNS].concat();
    Sheet { header, rows: comparison.trials.iter().filter_map(row).collect() }
}

pub(super) fn totals(comparison: &Comparison) -> Sheet {
    let row = |total: &Total| {
        let ratios = [total.predicted_ratio, total.measured_ratio, total.peak_ratio];
        let ratios = ratios.map(|ratio| optional(ratio.map(|ratio| format!("{ratio:.3}"))));
        [text(&total.set)]
            .into_iter()
            .chain(ratios)
            .chain(figure_cells(&total.figures))
            .chain([number(total.failed)])
            .collect()
    };
    let header = [&["set", "x predicted", "x measured", "x peak"][..], &FIGURE_COLUMNS, &["failed"]].concat();
    Sheet { header, rows: comparison.totals.iter().map(row).collect() }
}

/// Per rule, its firings under the first set, and under each set where they differ.
pub(super) fn firings(comparison: &Comparison) -> Sheet {
    let rules: std::collections::BTreeSet<&String> =
        comparison.totals.iter().flat_map(|total| total.figures.firings.keys()).collect();
    let row = |rule: &String| {
        let count = |total: &Total| total.figures.firings.get(rule).copied().unwrap_or(0);
        let first = count(&comparison.totals[0]);
        let others = comparison.totals.iter().filter(|total| count(total) != first);
        let others: Vec<String> = others.map(|total| format!("{}: {}", total.set, count(total))).collect();
        vec![text(rule), number(first), text(others.join(", "))]
    };
    Sheet {
        header: vec!["rule", "firings", "where they differ from the first set's"],
        rows: rules.into_iter().map(row).collect(),
    }
}

/// One line per file and fault, with the sets that met it.
pub(super) fn faults(comparison: &Comparison) -> Vec<String> {
    let mut sets: crate::ir::OrderedMap<(&str, &str), Vec<&str>> = Default::default();
    for trial in &comparison.trials {
        trial.error.iter().for_each(|error| sets.entry((&trial.file, error)).or_default().push(&trial.set));
    }
    let line = |((file, error), sets): ((&str, &str), Vec<&str>)| match sets.len() == comparison.totals.len() {
        true => format!("{file}: {error}"),
        false => format!("{file} ({}): {error}", sets.join(", ")),
    };
    sets.into_iter().map(line).collect()
}

pub(super) const FIGURES_LEGEND: &str = "cost is by the set's own cost model. predicted and measured are overheads: bytes allocated + bytes copied\n\
    + 256 per allocation. x is the geometric mean of the ratios to the first set.\n\
    gap is what the solver may have missed, by its own estimates. ~ marks a cost that rests on guesses.";

pub(super) fn comparison_text(comparison: &Comparison) -> String {
    let sheets = [trials(comparison), firings(comparison), totals(comparison)];
    let mut out: String =
        sheets.iter().filter(|sheet| !sheet.rows.is_empty()).map(|sheet| sheet.to_text() + "\n").collect();
    out.extend([FIGURES_LEGEND, "\n"]);
    out.extend(faults(comparison).iter().map(|fault| format!("\n{}\n", printable(fault))));
    out
}

pub(super) fn comparison_rows(comparison: &Comparison) -> Sheet {
    let work = [
        "priced_overhead",
        "cost",
        "lower_bound",
        "gap",
        "e_nodes",
        "iterations",
        "firings",
        "stop_reason",
        "milliseconds",
    ];
    let row = |trial: &Trial| {
        let figures = trial.figures.as_ref();
        let usages = [figures.map(|figures| figures.predicted), figures.and_then(|figures| figures.measured)];
        let mut row = vec![text(&trial.file), text(&trial.set), text(trial.error.as_deref().unwrap_or_default())];
        row.extend(usages.into_iter().flat_map(usage_cells));
        row.extend(figures.map_or(work.map(|_| text("")), |figures| {
            let firings: Vec<String> = figures.firings.iter().map(|(rule, count)| format!("{rule}={count}")).collect();
            [
                number(figures.priced_overhead),
                number(figures.cost),
                number(figures.lower_bound),
                number(figures.gap()),
                number(figures.e_nodes),
                number(figures.iterations),
                text(firings.join(" ")),
                text(&figures.stop_reason),
                number(figures.milliseconds),
            ]
        }));
        row
    };
    let header = [&["file", "set", "error"][..], &USAGE_COLUMNS, &work].concat();
    Sheet { header, rows: comparison.trials.iter().map(row).collect() }
}
