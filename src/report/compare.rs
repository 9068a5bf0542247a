//! Rule sets, cost models and extractors, side by side on a corpus.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;

use super::measure::measure;
use crate::convention::Rule;
use crate::cost::Usage;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::ir::Map;
use crate::rewriter::{Rewriter, Rewritten};
use crate::source::Source;
use crate::threads::with_threads;

/// The settings to compare. Ratios are to the first.
#[derive(Clone, Default)]
pub struct Compare {
    sets: Vec<(String, Rewriter)>,
    skips_measuring: bool,
}

/// Every set on every file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// One per set, in the order in which they were added.
    pub totals: Vec<Total>,
    /// By file, and then by set.
    pub trials: Vec<Trial>,
}

/// One set on one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// The name of the source.
    pub file: String,
    /// The name of the set.
    pub set: String,
    /// None if the file could not be rewritten.
    pub figures: Option<Figures>,
    /// Why the file could not be rewritten, or its output could not be run.
    pub error: Option<String>,
}

/// What a rewrite gave and what it took.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// What the output is expected to spend.
    pub predicted: Usage,
    /// What it spends in the interpreter. None if it was not run.
    pub measured: Option<Usage>,
    /// The overhead that the extractor reckoned with, before anything was rewritten.
    pub priced_overhead: u64,
    /// What the set's cost model makes of the emitted module.
    pub cost: f64,
    /// `cost` and `predicted` rest on a guessed trip count, branch or size.
    pub is_guessed: bool,
    /// `cost`, less what the solver's estimate of its answer may lie above the least estimate. It is no proven bound on costs.
    pub lower_bound: f64,
    /// In all e-graphs, after saturation.
    pub e_nodes: usize,
    /// Of saturation, summed over the e-graphs.
    pub iterations: usize,
    /// Per rule that changed an e-graph, how often it did.
    pub firings: BTreeMap<String, usize>,
    /// Why saturation stopped: `saturated`, or the first limit that was reached.
    pub stop_reason: String,
    /// The time of the rewrite, without parsing and measuring.
    pub milliseconds: f64,
}

/// One set on all files.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Total {
    /// The name of the set.
    pub set: String,
    /// The files that it could not rewrite.
    pub failed: usize,
    /// The sums over the other files. `measured` covers those that were run.
    pub figures: Figures,
    /// The geometric mean, over the files, of the predicted overhead divided by the first set's.
    pub predicted_ratio: Option<f64>,
    /// The same for the measured overhead.
    pub measured_ratio: Option<f64>,
    /// The same for the peak: measured where both were run, and predicted elsewhere.
    pub peak_ratio: Option<f64>,
}

const SATURATED: &str = "saturated";

impl Compare {
    /// No sets yet. Outputs are run in the interpreter.
    pub fn new() -> Compare {
        Compare::default()
    }

    /// Adds the default pipeline as `rewriter` sets it up.
    pub fn with_set(mut self, name: impl Into<String>, rewriter: &Rewriter) -> Compare {
        self.sets.push((name.into(), rewriter.for_reports()));
        self
    }

    /// Adds a set named `without RULE` for each rule of `rewriter`.
    pub fn with_leave_one_out(self, rewriter: &Rewriter) -> Compare {
        let (rules, mut compare) = (&rewriter.options.rules, self);
        for name in rules.rules().map(Rule::name) {
            compare = compare.with_set(format!("without {name}"), &rewriter.clone().with_rules(rules.without(name)));
        }
        compare
    }

    /// Whether outputs are run in the interpreter.
    pub fn with_measuring(self, measures: bool) -> Compare {
        Compare { skips_measuring: !measures, ..self }
    }

    /// Runs every set on every source, in parallel. A file that fails is reported in its trials.
    /// `progress` is called after each trial, with the number that there are in all.
    pub fn run(&self, sources: &[Source], progress: impl Fn(usize) + Sync) -> Result<Comparison> {
        let step = || progress(sources.len() * self.sets.len());
        let trials = with_threads(|| sources.par_iter().flat_map_iter(|source| self.file(source, &step)).collect())?;
        Ok(self.summed(trials))
    }

    fn file(&self, source: &Source, step: &(impl Fn() + Sync)) -> Vec<Trial> {
        // Most sets give the same output as another, and running it takes far longer than rewriting.
        let outputs = Mutex::new(Map::default());
        let measured = |output: &Rewritten| {
            let text = output.to_text();
            let cell: Arc<OnceLock<Result<Usage>>> =
                Arc::clone(outputs.lock().expect("no holder panics").entry(text).or_default());
            cell.get_or_init(|| contained(|| measure(&output.module))).clone()
        };
        let run = |(set, rewriter): &(String, Rewriter)| {
            let (figures, error) = match contained(|| rewrite(rewriter, source)) {
                Err(error) => (None, Some(located(source, &error))),
                Ok((figures, _)) if self.skips_measuring => (Some(figures), None),
                Ok((figures, output)) => match measured(&output) {
                    Ok(usage) => (Some(Figures { measured: Some(usage), ..figures }), None),
                    Err(error) => (Some(figures), Some(format!("not measured: {}", located(source, &error)))),
                },
            };
            step();
            Trial { file: source.name().into(), set: set.clone(), figures, error }
        };
        self.sets.par_iter().map(run).collect()
    }

    /// The trials of a file that could not even be read.
    pub(crate) fn unread<'a>(&'a self, file: &'a str) -> impl Iterator<Item = Trial> + 'a {
        self.sets.iter().map(|(set, _)| Trial {
            file: file.into(),
            set: set.clone(),
            figures: None,
            error: Some("it cannot be read".into()),
        })
    }

    pub(crate) fn summed(&self, trials: Vec<Trial>) -> Comparison {
        let total = |(index, (set, _)): (usize, &(String, Rewriter))| {
            let files = || trials.chunks(self.sets.len());
            let own = || files().filter_map(|file| file[index].figures.as_ref());
            let ratio = |amounts: fn([&Figures; 2]) -> Option<[u64; 2]>| {
                geometric_mean(
                    files().filter_map(|file| amounts([file[index].figures.as_ref()?, file[0].figures.as_ref()?])),
                )
            };
            Total {
                set: set.clone(),
                failed: files().count() - own().count(),
                figures: own().fold(Figures { stop_reason: SATURATED.into(), ..Figures::default() }, Figures::plus),
                predicted_ratio: ratio(|pair| Some(pair.map(|figures| figures.predicted.overhead()))),
                measured_ratio: ratio(|[a, b]| Some([a.measured?, b.measured?].map(Usage::overhead))),
                peak_ratio: ratio(|[a, b]| {
                    let (a, b) = a.measured.zip(b.measured).unwrap_or((a.predicted, b.predicted));
                    Some([a.peak, b.peak])
                }),
            }
        };
        Comparison { totals: self.sets.iter().enumerate().map(total).collect(), trials }
    }
}

/// A panic, be it in a user's predicate, fails one trial and not the corpus.
fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(DiagnosticKind::Internal.error(None, "it ended in a panic")))
}

fn rewrite(rewriter: &Rewriter, source: &Source) -> Result<(Figures, Rewritten)> {
    let module = rewriter.parse(source)?;
    let started = Instant::now();
    let output = rewriter.rewrite_module(module)?;
    let (microseconds, outcome) = (started.elapsed().as_micros(), &output.outcome);
    let saturation = &outcome.saturation;
    let (price, gap) = (&outcome.price, outcome.rounds().iter().map(|round| round.gap).sum::<f64>());
    let figures = Figures {
        predicted: price.usage,
        measured: None,
        priced_overhead: price.usage.overhead(),
        cost: price.cost.round(),
        is_guessed: price.is_guessed,
        lower_bound: (price.cost - gap).max(0.0).round(),
        e_nodes: saturation.nodes,
        iterations: saturation.iterations,
        firings: saturation.firings.iter().map(|(rule, &count)| (rule.to_string(), count)).collect(),
        stop_reason: saturation.limit.map_or(SATURATED.into(), |limit| format!("limit on {limit}")),
        milliseconds: microseconds as f64 / 1e3,
    };
    Ok((figures, output))
}

fn located(source: &Source, error: &Diagnostic) -> String {
    match error.span.map(|span| span.line_and_column(source.text())) {
        Some((line, column)) => format!("line {line}, column {column}: {error}"),
        None => error.to_string(),
    }
}

/// An amount of nothing counts as one allocation of no bytes, so that every ratio exists.
fn geometric_mean(pairs: impl Iterator<Item = [u64; 2]>) -> Option<f64> {
    let least = Usage { allocations: 1, ..Usage::default() }.overhead();
    let logarithms: Vec<f64> = pairs.map(|[a, b]| (a.max(least) as f64 / b.max(least) as f64).ln()).collect();
    (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

impl Figures {
    /// The share of the cost that the solver may have missed, by its own estimates: 0 if no choices have a lower estimate.
    pub fn gap(&self) -> f64 {
        (self.cost - self.lower_bound).max(0.0) / self.lower_bound.max(1.0)
    }

    fn plus(mut self, more: &Figures) -> Figures {
        self.predicted = self.predicted.plus(more.predicted);
        self.measured = self.measured.into_iter().chain(more.measured).reduce(Usage::plus);
        self.priced_overhead = self.priced_overhead.saturating_add(more.priced_overhead);
        self.cost += more.cost;
        self.is_guessed |= more.is_guessed;
        self.lower_bound += more.lower_bound;
        self.e_nodes += more.e_nodes;
        self.iterations += more.iterations;
        more.firings.iter().for_each(|(rule, count)| *self.firings.entry(rule.clone()).or_default() += count);
        if self.stop_reason == SATURATED {
            self.stop_reason.clone_from(&more.stop_reason);
        }
        self.milliseconds += more.milliseconds;
        self
    }
}
