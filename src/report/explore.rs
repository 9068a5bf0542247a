//! Each function's legal signatures, and what the whole module costs under each.

use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::candidates::{Candidates, candidates, open_slots};
use super::measure::measure;
use super::obstacles::{Obstacle, obstacles};
use crate::analysis::call_graph::CallGraph;
use crate::convention::pin::{Pin, find_function, function_names, why_fixed};
use crate::cost::{Usage, WorstPoint, worst_point};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Module, Op};
use crate::pinned::{Pinner, affordable_rewrites};
use crate::pipeline::Outcome;
use crate::rewriter::{Rewriter, Rewritten};
use crate::source::Source;
use crate::threads::with_threads;

/// What to list of a module's conventions.
///
/// ```
/// use bufsat::{Explore, Rewriter, Source};
///
/// let source = Source::new("make.mlir", r"
///     func.func private @make(%x: f32) -> tensor<8xf32> {
///       %r = tensor.splat %x : tensor<8xf32>
///       return %r : tensor<8xf32>
///     }
///     func.func @main(%x: f32, %i: index) -> f32 {
///       %t = call @make(%x) : (f32) -> tensor<8xf32>
///       %y = tensor.extract %t[%i] : tensor<8xf32>
///       return %y : f32
///     }");
/// let exploration = Explore::new().with_function("make").run(&Rewriter::new(), &source)?;
/// let alternatives = &exploration.functions[0].alternatives;
/// assert!(alternatives.iter().any(|alternative| alternative.signature == "(f32, memref<8xf32>) -> ()"));
/// # Ok::<(), bufsat::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Explore {
    function: Option<String>,
    measures: bool,
    limit: Option<usize>,
}

/// The alternatives of a module's functions.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Exploration {
    /// The name of the source.
    pub file: String,
    /// What the module is expected to spend with the chosen conventions.
    pub predicted: Usage,
    /// The predictions rest on a guessed trip count, branch or size.
    pub is_guessed: bool,
    /// What it spends in the interpreter, if that was asked for.
    pub measured: Option<Usage>,
    /// The buffers that make the peak, with the chosen conventions.
    pub worst_point: WorstPoint,
    /// In the order of the text.
    pub functions: Vec<Alternatives>,
    #[serde(skip)]
    pub(super) source: Source,
    #[serde(skip)]
    pub(super) rewriter: Rewriter,
    #[serde(skip)]
    pub(super) output: Rewritten,
}

/// The signatures that one function could have.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Alternatives {
    /// The function's name, without `@`.
    pub name: String,
    /// Its type in the input.
    pub old_signature: String,
    /// Why its signature is not open to choice, if it is not.
    pub fixed_because: Option<&'static str>,
    /// Cheapest first. The chosen one is always among them.
    pub alternatives: Vec<Alternative>,
    /// How many more the limit left out.
    pub omitted: usize,
    /// False if there are too many combinations, so that each alternative pins just one slot, or all to plain.
    pub is_exhaustive: bool,
    /// If the signature is not fixed and yet no other is open to it, what closes each one.
    pub obstacles: Vec<Obstacle>,
}

/// One signature, with the rest of the module chosen around it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Alternative {
    /// Give it to [`Rewriter::with_pins`] to get this alternative.
    #[serde(serialize_with = "as_text")]
    pub pin: Pin,
    /// The function's type.
    pub signature: String,
    /// What the cost model makes of `predicted`, and of the parameters, flags, layouts and idle bytes.
    pub cost: u64,
    /// What the whole module is expected to spend.
    pub predicted: Usage,
    /// What it spends in the interpreter, if that was asked for.
    pub measured: Option<Usage>,
    /// It is what the rewriter does with no further pin.
    pub is_chosen: bool,
    /// No other listed one is better in predicted allocations, copied bytes or peak without being worse in another.
    /// Of those that tie in all three, only the first has this.
    pub is_undominated: bool,
}

fn as_text<S: Serializer>(pin: &Pin, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(pin)
}

/// What one rewrite of the module comes to.
#[derive(Clone, Copy)]
struct Verdict {
    cost: u64,
    predicted: Usage,
    measured: Option<Usage>,
}

impl Explore {
    /// Every function, without running anything.
    pub fn new() -> Explore {
        Explore::default()
    }

    /// Only the function of this name.
    pub fn with_function(self, name: impl Into<String>) -> Explore {
        Explore { function: Some(name.into()), ..self }
    }

    /// Whether each alternative is run in the interpreter too.
    pub fn with_measuring(self, measures: bool) -> Explore {
        Explore { measures, ..self }
    }

    /// At most this many alternatives per function, the chosen one included. The default is lower
    /// for a larger module, since each takes a rewrite.
    pub fn with_limit(self, limit: usize) -> Explore {
        Explore { limit: Some(limit), ..self }
    }

    /// Rewrites the module once per alternative, in parallel, with the default pipeline as `rewriter` sets it up.
    pub fn run(&self, rewriter: &Rewriter, source: &Source) -> Result<Exploration> {
        let rewriter = &rewriter.for_reports();
        let input = rewriter.parse(source)?;
        let options = &rewriter.options;
        let output = rewriter.rewrite_module(input.clone())?;
        let graph = CallGraph::new(&output.module);
        let mut names = function_names(&output.module, &graph);
        if let Some(name) = &self.function {
            let wanted = find_function(&names, name)?;
            names.retain(|_, function| *function == wanted);
        }
        let (chosen, open) = (self.judge(&output.module, &output.outcome)?, open_slots(&output.outcome));
        let pinner = Pinner::new(&input, options)?;
        let slots = |function: &Op| open.get(function).map_or(&[][..], Vec::as_slice);
        let lists: Vec<Candidates> = names.iter().map(|(name, function)| candidates(name, slots(function))).collect();
        let share = || fair_share(&lists, affordable_rewrites(&input, self.function.is_some()));
        let limit = self.limit.map_or_else(share, |limit| limit.saturating_sub(1));
        let list = |((name, &function), list): ((&String, &Op), Candidates)| {
            let tried = list.others[..limit.min(list.others.len())].par_iter();
            let tried = tried.map(|pin| self.attempt(&pinner, pin));
            let mut alternatives =
                vec![Alternative { is_chosen: true, ..chosen.of(&output.module, function, &list.chosen) }];
            alternatives.extend(tried.collect::<Result<Vec<_>>>()?.into_iter().flatten());
            Ok(Alternatives {
                name: name.clone(),
                old_signature: output.old_signature(function).map(|ty| output.module.type_text(ty)).unwrap_or_default(),
                fixed_because: why_fixed(&output.module, &graph, function, options.modify_public_functions),
                alternatives: ranked(alternatives),
                omitted: list.others.len().saturating_sub(limit),
                is_exhaustive: list.is_exhaustive,
                obstacles: Vec::new(),
            })
        };
        let work: Vec<_> = names.iter().zip(lists).collect();
        let mut functions: Vec<Alternatives> = with_threads(|| work.into_par_iter().map(list).collect::<Result<_>>())??;
        if functions.iter().any(Alternatives::is_closed) {
            let mut obstacles = obstacles(&input, options)?;
            for (function, op) in functions.iter_mut().zip(names.values()).filter(|(it, _)| it.is_closed()) {
                function.obstacles = obstacles.remove(op).unwrap_or_default();
            }
        }
        let (Verdict { predicted, measured, .. }, is_guessed) = (chosen, output.outcome.price.is_guessed);
        let (source, rewriter) = (source.clone(), rewriter.clone());
        let worst_point = worst_point(&output.module, &output.outcome.price.footprints, &output.outcome.arenas);
        Ok(Exploration {
            file: source.name().into(),
            predicted,
            is_guessed,
            measured,
            worst_point,
            functions,
            source,
            rewriter,
            output,
        })
    }

    /// None if the pin's choices exclude each other, or one that the options pin.
    fn attempt(&self, pinner: &Pinner, pin: &Pin) -> Result<Option<Alternative>> {
        let Ok((module, outcome)) = pinner.rewrite(pin) else { return Ok(None) };
        let Ok(function) = find_function(&function_names(&module, &CallGraph::new(&module)), &pin.function) else {
            return Ok(None);
        };
        let verdict = self.judge(&module, &outcome);
        let verdict = verdict.map_err(|error| Diagnostic { message: format!("with --pin {pin}: {error}"), ..error })?;
        Ok(Some(verdict.of(&module, function, pin)))
    }

    fn judge(&self, module: &Module, outcome: &Outcome) -> Result<Verdict> {
        let (cost, predicted) = (outcome.price.cost.round() as u64, outcome.price.usage);
        Ok(Verdict { cost, predicted, measured: self.measures.then(|| measure(module)).transpose()? })
    }
}

impl Alternatives {
    /// Whether the signature is bufsat's to choose, and yet there is only one.
    pub(super) fn is_closed(&self) -> bool {
        self.alternatives.len() == 1 && self.omitted == 0 && self.fixed_because.is_none()
    }
}

impl Verdict {
    fn of(self, module: &Module, function: Op, pin: &Pin) -> Alternative {
        let (Verdict { cost, predicted, measured }, signature) = (self, module.signature_text(function));
        Alternative { pin: pin.clone(), signature, cost, predicted, measured, is_chosen: false, is_undominated: false }
    }
}

/// The largest limit per function with which the rewrites number at most `rewrites`.
fn fair_share(lists: &[Candidates], rewrites: usize) -> usize {
    let total = |limit: usize| lists.iter().map(|list| list.others.len().min(limit)).sum::<usize>();
    let limits: Vec<usize> = (1..=lists.iter().map(|list| list.others.len()).max().unwrap_or(0)).collect();
    limits.partition_point(|&limit| total(limit) <= rewrites)
}

fn ranked(mut alternatives: Vec<Alternative>) -> Vec<Alternative> {
    alternatives.sort_by_key(|alternative| alternative.cost);
    let all: Vec<Usage> = alternatives.iter().map(|alternative| alternative.predicted).collect();
    for (rank, alternative) in alternatives.iter_mut().enumerate() {
        let ours = alternative.predicted;
        let is_better = |(at, other): (usize, &Usage)| other.is_within(ours) && (at < rank || !ours.is_within(*other));
        alternative.is_undominated = !all.iter().enumerate().any(is_better);
    }
    alternatives
}

impl Exploration {
    /// What the chosen rewrite left as it was, and why.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.output.warnings()
    }
}
