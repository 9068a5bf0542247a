//! Runs a module and its rewrite on the same arguments, and compares what a caller sees.

use super::arguments::{TRIALS, Trial};
use super::cost::Budget;
use super::datum::{Datum, Number};
use super::entry::{self, Home, Input, Observed};
use super::external::Trace;
use super::fault::{Fault, FaultKind};
use super::ownership::{is_plainly_borrowed, stored_sites};
use super::symbols::{functions, is_entry};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Span};
use crate::dialect::function::{SIZE, SIZE_FUNCTION, Side};
use crate::ir::{AttrKind, DYNAMIC, Map, Module, Op, Set};

/// The rewrite may take this many times the budget of the original.
const SLACK: u64 = 4;
/// What the caller of a function with a `bufsat.workspace` must align it to.
const WORKSPACE_ALIGNMENT: u64 = 64;

/// What the rewrite promises, besides the same values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Promises {
    /// Nothing leaks.
    pub frees: bool,
    /// Public functions keep the plain convention: no write to a tensor argument, and results that the caller owns.
    pub is_plain: bool,
    /// Public functions keep their parameters and results.
    pub keeps_signatures: bool,
}

/// Whether a public function was shown to be unchanged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The function, without `@`.
    pub function: String,
    /// On how many sets of arguments both versions ran and agreed.
    pub runs: usize,
    /// For each set of arguments that was skipped, the fault that the original has on it.
    pub skipped: Vec<Fault>,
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
    let public = functions(before).into_iter().filter(|&function| is_entry(before, function));
    let stored = &stored_sites(after);
    let has_restrict = before.nested_ops(before.root()).into_iter().any(|op| {
        before.op_name(op) == "bufferization.materialize_in_destination" && before.attr(op, "restrict").is_some()
    });
    let verdict = |old| {
        let (name, span) = (before.symbol_name(old), before.span(old));
        let verdict = match rewrites.get(&path(before, old)) {
            Some(&new) => Pair { before, after, old, new, promises, stored, has_restrict }.verdict(budget),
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
    /// Where the rewrite makes buffers that it may store in memory.
    stored: &'a Set<Span>,
    /// The original promises that some destination overlaps no tensor, which aliased arguments could break.
    has_restrict: bool,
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
        self.compare_signatures()?;
        let (mut runs, mut skipped, mut obstacle) = (0, Vec::new(), None);
        for &trial in &TRIALS[..if params.is_empty() { 1 } else { TRIALS.len() }] {
            let run_both = |trial: Trial| {
                let (places, inputs) =
                    (self.places()?, trial.apart_if(self.has_restrict).inputs(self.before, params, budget)?);
                self.check_limits(&inputs)?;
                let mut expected = entry::observe(self.before, self.old, &inputs, Some(Trace::default()), budget)?;
                let inputs = self.adapt(inputs, &places, &expected, budget)?;
                let budget =
                    Budget { steps: budget.steps.saturating_mul(SLACK), bytes: budget.bytes.saturating_mul(SLACK) };
                match entry::observe(self.after, self.new, &inputs, Some(std::mem::take(&mut expected.trace)), budget) {
                    Err(fault) if fault.is_limitation() => Err(fault),
                    found => Ok(found
                        .map_err(|fault| (*fault).into())
                        .and_then(|found| self.compare(&expected, &found, &places))),
                }
            };
            let ran = run_both(trial).or_else(|fault| trial.even().map_or(Err(fault), run_both));
            match ran.map_err(|fault: Box<Fault>| fault.at(self.before.span(self.old))) {
                Ok(compared) => compared.map(|()| runs += 1)?,
                Err(fault) if fault.is_limitation() => {
                    obstacle = Some(*fault);
                    break;
                }
                Err(fault) => skipped.push(*fault),
            }
        }
        let obstacle = obstacle.or_else(|| skipped.first().filter(|_| runs == 0).cloned());
        Ok(Verdict { function: self.before.symbol_name(self.old).into(), runs, skipped, obstacle })
    }

    fn compare_signatures(&self) -> Result<(), Diagnostic> {
        let counts = |(params, results): (&[_], &[_])| (params.len(), results.len());
        let (old, new) = (counts(self.before.signature(self.old)), counts(self.after.signature(self.new)));
        if self.promises.keeps_signatures && old != new {
            return wrong(format!("its signature is now {}", self.after.signature_text(self.new)));
        }
        for param in 0..old.0.min(new.0) {
            let named = int_attr(self.before, self.old, param, "tf.aliasing_output");
            let held = int_attr(self.after, self.new, param, "bufsat.result");
            if let Some((named, held)) = named.zip(held).filter(|(named, held)| named != held) {
                return wrong(format!("argument {param} holds result {held}, but is meant for result {named}"));
            }
        }
        Ok(())
    }

    /// Parameters say which result they hold. Where none does, new ones hold the buffer results in order.
    fn places(&self) -> Result<Vec<Place>, Box<Fault>> {
        let ((params, results), (new_params, new_results)) =
            (self.before.signature(self.old), self.after.signature(self.new));
        let recorded = |param| int_attr(self.after, self.new, param, "bufsat.result");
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
    fn adapt(
        &self,
        mut inputs: Vec<Input>,
        places: &[Place],
        expected: &Observed,
        budget: Budget,
    ) -> Result<Vec<Input>, Box<Fault>> {
        for (param, (input, &ty)) in inputs.iter_mut().zip(self.before.signature(self.old).0).enumerate() {
            input.is_read_only = self.promises.is_plain
                && self.before.is_tensor_type(ty)
                && !self.is_donated(param)
                && !expected.destinations.contains(&param);
            input.alignment = expected.arg_alignments[param];
        }
        for (param, &ty) in self.after.signature(self.new).0.iter().enumerate().skip(inputs.len()) {
            let held = places.iter().position(|&place| place == Place::Param(param));
            let stated = self.after.shape(ty).filter(|sizes| !sizes.contains(&DYNAMIC)).map(<[i64]>::to_vec);
            let sizes = stated.or_else(|| expected.run.results[held?].sizes.clone());
            let sizes = self.workspace_bytes(param, &inputs, budget)?.map(|bytes| vec![bytes]).or(sizes);
            FaultKind::Unsupported
                .unless(sizes.is_some(), || format!("the sizes of the new parameter {param} are unknown"))?;
            let stated = int_attr(self.after, self.new, param, "llvm.align").map_or(1, |bytes| bytes as u64);
            let alignment = if held.is_some() { stated } else { stated.max(WORKSPACE_ALIGNMENT) };
            inputs.push(Input { alignment, ..Input::of(Datum { sizes, elements: Vec::new() }) });
        }
        Ok(inputs)
    }

    /// The rewrite may refuse arguments that are beyond their stated maximum.
    fn check_limits(&self, inputs: &[Input]) -> Result<(), Box<Fault>> {
        for (param, (input, &ty)) in inputs.iter().zip(self.before.signature(self.old).0).enumerate() {
            let shape: &[i64] = self.before.shape(ty).unwrap_or_default();
            let axes = (0..shape.len()).filter(|&axis| shape[axis] == DYNAMIC).map(Some);
            for axis in axes.chain(input.datum.sizes.is_none().then_some(None)) {
                let limit = self.after.max_size(self.new, param, axis).zip(measure(&input.datum, axis));
                FaultKind::Trap.unless(limit.is_none_or(|(most, size)| (0..=most).contains(&size)), || {
                    format!("argument {param} is beyond its stated maximum size")
                })?;
            }
        }
        Ok(())
    }

    /// What the parameter's size function says, if it has one.
    fn workspace_bytes(&self, param: usize, inputs: &[Input], budget: Budget) -> Result<Option<i64>, Box<Fault>> {
        let module: &Module = self.after;
        let text = |function, param, name| match module.attr_kind(module.signature_attr(
            function,
            Side::Params,
            param,
            name,
        )?) {
            &AttrKind::String(text) => Some(module.str(text)),
            _ => None,
        };
        let Some(name) = text(self.new, param, SIZE_FUNCTION) else { return Ok(None) };
        let function = module.ops_in(module.block_of(self.new)).find(|&op| module.symbol_name(op) == name);
        let argument = |at: usize| {
            let words = text(function?, at, SIZE)?.split(|letter: char| !letter.is_ascii_digit());
            let mut numbers = words.filter_map(|word| word.parse::<usize>().ok());
            let size: i64 = measure(&inputs.get(numbers.next()?)?.datum, numbers.next())?;
            Some(Input::of(Datum { sizes: None, elements: vec![Number::Int(size)] }))
        };
        let call =
            function.and_then(|it| Some((it, (0..module.params(it).len()).map(argument).collect::<Option<Vec<_>>>()?)));
        let (function, arguments) =
            call.ok_or_else(|| FaultKind::Unsupported.because(format!("`@{name}` cannot be called")))?;
        let results = entry::observe(module, function, &arguments, None, budget)?.run.results;
        Ok(results.first().and_then(|bytes| measure(bytes, None)))
    }

    fn is_donated(&self, param: usize) -> bool {
        let attr = |name| self.before.signature_attr(self.old, Side::Params, param, name);
        let is_set = |name| attr(name).is_some_and(|flag| !matches!(self.before.attr_kind(flag), AttrKind::Int(0, _)));
        is_set("bufferization.writable") || is_set("jax.buffer_donor") || attr("tf.aliasing_output").is_some()
    }

    fn compare(&self, expected: &Observed, found: &Observed, places: &[Place]) -> Result<(), Diagnostic> {
        let (params, results) = self.before.signature(self.old);
        for (number, (value, &place)) in expected.run.results.iter().zip(places).enumerate() {
            let got = match place {
                Place::Result(result) => found.run.results.get(result),
                Place::Param(param) => found.args[param].as_ref(),
            };
            same(&format!("result {number}"), Some(value), got)?;
            let Place::Result(result) = place else { continue };
            let is_tensor = self.before.is_tensor_type(results[number]);
            let (home, due) = (found.homes[result], if is_tensor { Home::Own } else { expected.homes[number] });
            let is_allowed = match (home, due) {
                (Home::Nowhere, _) | (Home::Result(_), Home::Result(_)) => true,
                // Its callers could not tell whether to free a constant that is a new buffer on other paths.
                (Home::Own, Home::Constant) => !is_plainly_borrowed(self.before, self.old, number),
                _ => home == due,
            };
            if self.promises.is_plain && !is_allowed {
                return wrong(format!("result {number} is {}, and must be {}", describe(home), describe(due)));
            }
            let (promised, got) = (expected.result_alignments[number], found.result_alignments[result]);
            if self.promises.is_plain && !is_tensor && due == Home::Own && got < promised {
                return wrong(format!("result {number} is aligned to {got} bytes, and not to {promised}"));
            }
        }
        for (param, &ty) in params.iter().enumerate() {
            let is_destination = expected.destinations.contains(&param)
                && self.after.memref(self.after.signature(self.new).0[param]).is_some();
            if self.before.memref(ty).is_some() || (is_destination && self.promises.is_plain && !self.is_donated(param))
            {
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
        // A buffer that the original stores in memory stays its business, so as many may leak as did.
        let is_excused = |leak: &Fault| {
            found.run.counts.leaked <= expected.run.counts.leaked
                && leak.span.is_some_and(|span| self.stored.contains(&span))
        };
        match found.run.leaks.iter().find(|leak| self.promises.frees && !is_excused(leak)) {
            Some(leak) => Err(leak.clone().into()),
            None => Ok(()),
        }
    }
}

/// A size along an axis, or an integer.
fn measure(datum: &Datum, axis: Option<usize>) -> Option<i64> {
    match (axis, &datum.elements[..]) {
        (Some(axis), _) => datum.sizes.as_ref()?.get(axis).copied(),
        (None, &[Number::Int(number)]) => Some(number),
        _ => None,
    }
}

fn int_attr(module: &Module, function: Op, param: usize, name: &str) -> Option<i64> {
    module.as_int(module.signature_attr(function, Side::Params, param, name)?)
}

fn wrong(message: String) -> Result<(), Diagnostic> {
    Err(DiagnosticKind::WrongRewrite.error(None, message))
}

fn describe(home: Home) -> String {
    match home {
        Home::Nowhere | Home::Own => "a buffer of its own".into(),
        Home::Result(result) => format!("the buffer of result {result}"),
        Home::Argument(param) => format!("the buffer of argument {param}"),
        Home::Global => "a global".into(),
        Home::Constant => "a constant".into(),
    }
}

fn same(what: &str, expected: Option<&Datum>, found: Option<&Datum>) -> Result<(), Diagnostic> {
    match (expected, found) {
        (None, None) => Ok(()),
        (None, Some(_)) => wrong(format!("{what} is no longer freed")),
        (Some(_), None) => wrong(format!("{what} is freed")),
        (Some(expected), Some(found)) => expected.difference(found, what).map_or(Ok(()), wrong),
    }
}
