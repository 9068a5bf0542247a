//! `--max-peak`: the cheapest rewrite that fits, of several that weigh the peak more and more.

use crate::cost::{WorstPoint, highest, worst_point};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::ir::Module;
use crate::pipeline::{self, Options, Outcome};

/// The weights of a byte of the peak that are tried, from none beyond the cost model's to one that outweighs all else.
const IDLE_WEIGHTS: [f64; 4] = [0.0, 1.0, 16.0, 1e6];

struct Candidate {
    module: Module,
    outcome: Outcome,
    peak: u64,
}

/// Runs the pipeline, within the limit if there is one.
pub(crate) fn run(module: &mut Module, options: &Options) -> Result<Outcome> {
    let is_whole: bool = options.stop_after.is_none_or(|step| step == pipeline::Step::Free);
    let Some(limit) = options.max_peak.filter(|_| is_whole) else { return pipeline::run(module, options) };
    let attempt = |least_idle_byte: f64, workspace: bool| -> Result<Candidate> {
        let mut module: Module = module.clone();
        let outcome =
            pipeline::run(&mut module, &Options { least_idle_byte, workspace, prices: true, ..options.clone() })?;
        Ok(Candidate { peak: highest(&module, &outcome.price.footprints).map_or(0, |it| it.1), module, outcome })
    };
    let mut best: Candidate = attempt(0.0, options.workspace)?;
    if best.peak > limit {
        // A workspace is the user's to ask for where it would show in a public signature.
        let may_pack: bool = !options.workspace && !options.modify_public_functions;
        let packings = std::iter::once(options.workspace).chain(may_pack.then_some(true));
        let settings = packings.flat_map(|packs| IDLE_WEIGHTS.map(|weight| (weight, packs))).skip(1);
        let rank = |it: &Candidate| (it.peak.max(limit), it.outcome.price.cost);
        for candidate in settings.filter_map(|(weight, packs)| attempt(weight, packs).ok()) {
            if rank(&candidate) < rank(&best) {
                best = candidate;
            }
        }
    }
    let Candidate { module: rewritten, mut outcome, peak } = best;
    if peak > limit {
        return Err(refusal(&rewritten, &outcome, limit));
    }
    let guesses = rewritten.function_types().into_keys().filter_map(|it| outcome.price.footprints.get(&it)?.guess);
    if let Some(op) = guesses.into_iter().next() {
        let message = "--max-peak may not hold: the bytes that are needed here are known only at run time";
        let help = "the peak assumes the cost model's size for a dynamic axis, and its depth of recursion";
        outcome.warnings.push(DiagnosticKind::Peak.warning(rewritten.span(op), message).with_help(help));
    }
    *module = rewritten;
    Ok(outcome)
}

fn refusal(module: &Module, outcome: &Outcome, limit: u64) -> Diagnostic {
    let WorstPoint { peak, lower_bound, buffers, omitted } =
        worst_point(module, &outcome.price.footprints, &outcome.arenas);
    let message: String =
        format!("no plan fits in {limit} bytes: the best needs {peak}, and its buffers need at least {lower_bound}");
    let mut help: String = "raise --max-peak, or shrink what is live at the worst point:".into();
    help.extend(buffers.iter().map(|buffer| format!("\n{buffer}")));
    help.extend((omitted > 0).then(|| format!("\nand {omitted} more")));
    let span = highest(module, &outcome.price.footprints).map(|(function, _)| module.span(function));
    DiagnosticKind::Peak.error(span, message).with_help(help)
}
