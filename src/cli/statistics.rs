//! What a command says on stderr about its work: `--timing`, `--stats` and progress.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::failure::tell;
use crate::convention::selection::Selection;
use crate::dialect::Role;
use crate::rewriter::Rewritten;

/// It is drawn only if stderr is a terminal.
pub(super) fn progress_bar(unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left");
    ProgressBar::no_length().with_style(style.expect("the template is valid")).with_message(unit)
}

pub(super) fn tell_timings(timings: &[(&str, Duration)]) {
    let total = ("total", timings.iter().map(|timing| timing.1).sum());
    for (name, time) in timings.iter().chain([&total]) {
        tell(format!("{:>10.2} ms  {name}", time.as_secs_f64() * 1e3));
    }
}

pub(super) fn tell_statistics(Rewritten { module, outcome, .. }: &Rewritten) {
    let ops = module.nested_ops(module.root());
    let count = |role: Role| ops.iter().filter(|&&op| module.role(op) == role).count();
    let changed = |selection: &Selection| selection.variables.values().filter(|variable| variable.chosen != 0).count();
    let (conventions, saturation) = (&outcome.conventions, &outcome.saturation);
    let row = |name: &str, value: &dyn std::fmt::Display| tell(format!("{value:>12}  {name}"));
    row("functions", &count(Role::Function));
    row("code size", &outcome.price.code_size);
    row("allocation ops", &count(Role::Alloc));
    row("copy ops", &count(Role::Copy));
    row("layouts narrowed", &changed(&outcome.layouts));
    row("slots", &conventions.variables.len());
    row("slots changed", &changed(conventions));
    row("trial rewrites", &outcome.rounds().iter().map(|round| round.trials).sum::<usize>());
    row("cost", &outcome.price.cost.round());
    row("trip counts and sizes", &if outcome.price.is_guessed { "guessed" } else { "known" });
    row("e-nodes", &saturation.nodes);
    row("iterations", &saturation.iterations);
    for (rule, firings) in &saturation.firings {
        row(&format!("firings of {rule}"), firings);
    }
}
