//! Runs a module and its rewrite on the same arguments, and compares what a caller sees.

use super::arguments::TRIALS;
use super::entry::{self, Home, Input, Observed};
use super::fault::{Fault, FaultKind};
use super::{Budget, Datum, functions};
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::dialect::function::Side;
use crate::ir::{AttrKind, DYNAMIC, Map, Module, Op};

/// The rewrite may take this many times the budget of the original.
const SLACK: u64 = 4;

/// What the rewrite promises, besides the same values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Promises {
    /// Nothing leaks.
    pub frees: bool,
    /// Public functions keep the plain convention: no write to a tensor argument, and results that the caller owns.
    pub is_plain: bool,
}

/// Whether a public function was shown to be unchanged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The function, without `@`.
    pub function: String,
    /// On how many sets of arguments both versions ran and agreed.
    pub runs: usize,
    /// Why it could not be run. If there is a reason, the function is not verified.
    pub obstacle: Option<Fault>,
}

impl Verdict {
    pub(crate) fn warning(&self) -> Option<Diagnostic> {
        let fault = self.obstacle.as_ref()?;
        Some(DiagnosticKind::NotVerified.warning(fault.span, format!("`@{}` is not verified: {fault}", self.function)))
    }
}

/// Fails at the first difference. Both modules must have spans in the same text.
pub(crate) fn verify(
    before: &Module,
    after: &Module,
    promises: Promises,
    budget: Budget,
) -> Result<Vec<Verdict>, Diagnostic> {
    let rewrites: Map<_, _> = functions(after).into_iter().map(|function| (path(after, function), function)).collect();
    let public = functions(before).into_iter().filter(|&function| !before.is_private(function));
    let verdict = |old| {
        let (name, span) = (before.symbol_name(old), before.span(old));
        let verdict = match rewrites.get(&path(before, old)) {
            Some(&new) => Pair { before, after, old, new, promises }.verdict(budget),
            None => Err(DiagnosticKind::WrongRewrite.error(None, "the function is gone")),
        };
        verdict.map_err(|error| {
            DiagnosticKind::WrongRewrite
                .error(error.span.or(Some(span)), format!("the rewrite of `@{name}` is wrong: {error}"))
        })
    };
    public.map(verdict).collect()
}

fn path(module: &Module, function: Op) -> Vec<&str> {
    let names = std::iter::once(function).chain(module.ancestors(function)).map(|op| module.symbol_name(op));
    names.filter(|name| !name.is_empty()).collect()
}

/// A function and its rewrite.
struct Pair<'a> {
    before: &'a Module,
    after: &'a Module,
    old: Op,
    new: Op,
    promises: Promises,
}

/// Where the rewrite puts a result of the original.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Result(usize),
    Param(usize),
}

impl Pair<'_> {
    fn verdict(&self, budget: Budget) -> Result<Verdict, Diagnostic> {
        let params = self.before.signature(self.old).0;
        let (mut runs, mut obstacle) = (0, None);
        for trial in &TRIALS[..if params.is_empty() { 1 } else { TRIALS.len() }] {
            let run_both = || {
                let (places, inputs) = (self.places()?, trial.inputs(self.before, params, budget)?);
                let expected = entry::observe(self.before, self.old, &inputs, budget)?;
                let inputs = self.adapt(inputs, &places, &expected)?;
                let budget =
                    Budget { steps: budget.steps.saturating_mul(SLACK), bytes: budget.bytes.saturating_mul(SLACK) };
                match entry::observe(self.after, self.new, &inputs, budget) {
                    Err(fault) if fault.is_limitation() => Err(fault),
                    found => Ok(found
                        .map_err(|fault| (*fault).into())
                        .and_then(|found| self.compare(&expected, &found, &places))),
                }
            };
            match run_both().map_err(|fault: Box<Fault>| fault.at(self.before.span(self.old))) {
                Ok(comparison) => comparison.map(|()| runs += 1)?,
                Err(fault) if fault.is_limitation() => {
                    obstacle = Some(*fault);
                    break;
                }
                // The original does not accept these arguments.
                Err(fault) => _ = obstacle.get_or_insert(*fault),
            }
        }
        Ok(Verdict {
            function: self.before.symbol_name(self.old).into(),
            runs,
            obstacle: obstacle.filter(|fault| runs == 0 || fault.is_limitation()),
        })
    }

    /// Parameters say which result they hold. Where none does, new ones hold the buffer results in order.
    fn places(&self) -> Result<Vec<Place>, Box<Fault>> {
        let ((params, results), (new_params, new_results)) =
            (self.before.signature(self.old), self.after.signature(self.new));
        let recorded =
            |param| self.after.as_int(self.after.signature_attr(self.new, Side::Params, param, "bufsat.result")?);
        let holder = |result: usize| (0..new_params.len()).find(|&param| recorded(param) == Some(result as i64));
        let is_recorded =
            (0..results.len()).any(|result| holder(result).is_some()) || new_results.len() == results.len();
        let (mut returned, mut added) = (0..new_results.len(), params.len()..new_params.len());
        let place = |(result, &ty): (usize, _)| match holder(result) {
            Some(param) if new_results.len() < results.len() => Some(Place::Param(param)),
            _ if is_recorded || !(self.before.is_tensor_type(ty) || self.before.memref(ty).is_some()) => {
                returned.next().map(Place::Result)
            }
            _ => added.next().map(Place::Param),
        };
        let places = results.iter().enumerate().map(place).collect::<Option<Vec<_>>>();
        let untold = || FaultKind::Unsupported.because("the new signature does not say where each result went");
        places.filter(|_| returned.next().is_none() && new_params.len() >= params.len()).ok_or_else(untold)
    }

    /// The same arguments, and unwritten buffers for the new parameters.
    fn adapt(&self, mut inputs: Vec<Input>, places: &[Place], expected: &Observed) -> Result<Vec<Input>, Box<Fault>> {
        for (param, (input, &ty)) in inputs.iter_mut().zip(self.before.signature(self.old).0).enumerate() {
            input.is_read_only = self.promises.is_plain && self.before.is_tensor_type(ty) && !self.is_donated(param);
        }
        for (param, &ty) in self.after.signature(self.new).0.iter().enumerate().skip(inputs.len()) {
            let held = places.iter().position(|&place| place == Place::Param(param));
            let stated = self.after.shape(ty).filter(|sizes| !sizes.contains(&DYNAMIC)).map(<[i64]>::to_vec);
            let sizes = stated.or_else(|| expected.run.results[held?].sizes.clone());
            FaultKind::Unsupported
                .unless(sizes.is_some(), || format!("the sizes of the new parameter {param} are unknown"))?;
            inputs.push(Input::of(Datum { sizes, elements: Vec::new() }));
        }
        Ok(inputs)
    }

    fn is_donated(&self, param: usize) -> bool {
        let attr = |name| self.before.signature_attr(self.old, Side::Params, param, name);
        let is_set = |name| attr(name).is_some_and(|flag| !matches!(self.before.attr_kind(flag), AttrKind::Int(0, _)));
        is_set("bufferization.writable") || is_set("jax.buffer_donor") || attr("tf.aliasing_output").is_some()
    }

    fn compare(&self, expected: &Observed, found: &Observed, places: &[Place]) -> Result<(), Diagnostic> {
        let wrong = |message: String| Err(DiagnosticKind::WrongRewrite.error(None, message));
        let (params, results) = self.before.signature(self.old);
        for (number, (value, &place)) in expected.run.results.iter().zip(places).enumerate() {
            let (got, home) = match place {
                Place::Result(result) => (found.run.results.get(result), found.homes[result]),
                Place::Param(param) => (found.args[param].as_ref(), Home::Nowhere),
            };
            same(&format!("result {number}"), Some(value), got)?;
            let due = if self.before.is_tensor_type(results[number]) { Home::Own } else { expected.homes[number] };
            let is_shared = |home| matches!(home, Home::Result(_));
            if self.promises.is_plain && ![Home::Nowhere, due].contains(&home) && !(is_shared(home) && is_shared(due)) {
                return wrong(format!("result {number} is {}, and must be {}", describe(home), describe(due)));
            }
        }
        for (param, &ty) in params.iter().enumerate() {
            if self.before.memref(ty).is_some() {
                same(&format!("argument {param}"), expected.args[param].as_ref(), found.args[param].as_ref())?;
            }
        }
        if let Some(param) =
            (0..found.args.len()).find(|&param| found.args[param].is_none() && expected.args.get(param) != Some(&None))
        {
            return wrong(format!("argument {param} is freed, but belongs to the caller"));
        }
        for (name, value) in &expected.globals {
            same(&format!("`@{name}`"), Some(value), found.globals.get(name))?;
        }
        match found.run.leaks.first() {
            Some(leak) if self.promises.frees && !stores_buffers(self.before) => Err(leak.clone().into()),
            _ => Ok(()),
        }
    }
}

/// A memref in memory has no owner that a rewrite could see, even in a run that does not put it there.
fn stores_buffers(module: &Module) -> bool {
    let stores = |op: Op| {
        module.op_name(op).ends_with(".store")
            && module.operands(op).first().is_some_and(|&value| module.is_memref(value))
    };
    module.nested_ops(module.root()).into_iter().any(stores)
}

fn describe(home: Home) -> String {
    match home {
        Home::Nowhere | Home::Own => "a buffer of its own".into(),
        Home::Result(result) => format!("the buffer of result {result}"),
        Home::Argument(param) => format!("the buffer of argument {param}"),
        Home::Global => "a global or constant".into(),
    }
}

fn same(what: &str, expected: Option<&Datum>, found: Option<&Datum>) -> Result<(), Diagnostic> {
    let message = match (expected, found) {
        (None, None) => return Ok(()),
        (None, Some(_)) => format!("{what} is no longer freed"),
        (Some(_), None) => format!("{what} is freed"),
        (Some(expected), Some(found)) if expected.sizes != found.sizes => {
            let [found, expected] = [found, expected].map(|datum| datum.sizes.as_deref().unwrap_or_default());
            format!("{what} has the sizes {found:?}, and not {expected:?}")
        }
        (Some(expected), Some(found)) => {
            let mut pairs = expected.elements.iter().zip(&found.elements).enumerate();
            let Some((position, (due, got))) = pairs.find(|(_, (due, got))| !due.admits(**got)) else { return Ok(()) };
            let element = if expected.sizes.is_some() { format!("element {position} of ") } else { String::new() };
            format!("{element}{what} is {got}, and not {due}")
        }
    };
    Err(DiagnosticKind::WrongRewrite.error(None, message))
}
