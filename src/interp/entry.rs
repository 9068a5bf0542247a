//! Calls a function from outside, and takes down all that its caller can see afterwards.

use std::rc::Rc;

use super::array::{Form, each_index};
use super::cost::{Budget, Counts};
use super::datum::{Datum, Number};
use super::external::{Externals, Trace};
use super::fault::{Fault, FaultKind, Result, malformed};
use super::machine::{MOST_DEPTH, Machine};
use super::number::Element;
use super::ops;
use super::storage::Kind;
use super::tally::Tally;
use super::value::Val;
use crate::diagnostic::Span;
use crate::ir::{AttrKind, Module, Op, OrderedMap, Type};

/// The stack that one open call or region may take, in a debug build too. Only what is used takes memory.
const FRAME_BYTES: usize = 8 << 10;

/// A run that reached its end.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// What the entry point returned.
    pub results: Vec<Datum>,
    /// What its buffers cost.
    pub counts: Counts,
    /// One for each op whose allocations leaked.
    pub leaks: Vec<Fault>,
}

#[derive(Clone)]
pub(super) struct Input {
    pub datum: Datum,
    pub is_read_only: bool,
    /// An earlier argument whose buffer is passed again.
    pub same_as: Option<usize>,
    /// Elements to leave unused, where the layout allows it.
    pub gap: i64,
    pub alignment: u64,
}

/// Whose memory a result is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    /// It is no buffer.
    Nowhere,
    /// An allocation that no earlier result has.
    Own,
    Result(usize),
    Argument(usize),
    Global,
    Constant,
}

pub(super) struct Observed {
    pub run: Run,
    pub homes: Vec<Home>,
    /// Of the first element of each result.
    pub result_alignments: Vec<u64>,
    /// What the run took each argument to have.
    pub arg_alignments: Vec<u64>,
    /// The tensor arguments that it materialized a value in.
    pub destinations: Vec<usize>,
    /// What each argument holds at the end. None if it was freed.
    pub args: Vec<Option<Datum>>,
    /// The mutable globals, by name.
    pub globals: OrderedMap<String, Datum>,
    pub trace: Trace,
    pub tally: Option<Tally>,
}

impl Input {
    pub fn of(datum: Datum) -> Input {
        Input { datum, is_read_only: false, same_as: None, gap: 0, alignment: 1 }
    }
}

/// Without a `trace` to fill or to repeat, a call of an external function ends the run.
pub(super) fn observe(
    module: &Module,
    function: Op,
    inputs: &[Input],
    trace: Option<Trace>,
    budget: Budget,
) -> Result<Observed> {
    observe_into(None, module, function, inputs, trace, budget)
}

/// The `tally` comes back filled in.
pub(super) fn observe_into(
    tally: Option<Tally>,
    module: &Module,
    function: Op,
    inputs: &[Input],
    trace: Option<Trace>,
    budget: Budget,
) -> Result<Observed> {
    let work = || {
        let is_repeat = trace.as_ref().is_some_and(|trace| trace.is_complete);
        let mut machine = Machine::new(module, ops::compile_function, Externals::new(trace), budget);
        machine.heap.trusts_arguments = !is_repeat;
        machine.tally = tally;
        call(&mut machine, function, inputs)
    };
    let observed = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(MOST_DEPTH * FRAME_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| FaultKind::Budget.because(format!("no thread to run on: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    observed.map_err(|fault| fault.at(module.span(function)))
}

fn call(machine: &mut Machine, function: Op, inputs: &[Input]) -> Result<Observed> {
    let module = machine.module;
    let (params, result_types) = module.signature(function);
    machine.heap.at = module.span(function);
    let mut args: Vec<Val> = Vec::new();
    for (&ty, input) in params.iter().zip(inputs) {
        args.push(input.same_as.map_or_else(|| supply(machine, ty, input), |earlier| Ok(args[earlier].clone()))?);
    }
    let mut values = args.clone();
    machine.heap.first_own = machine.heap.next_id;
    FaultKind::Unsupported
        .unless(!module.is_external(function), || format!("`@{}` has no body", module.symbol_name(function)))?;
    machine.call(function, &mut values)?;
    machine.finish_all()?;

    let results =
        values.iter().zip(result_types).map(|(value, &ty)| take_down(machine, ty, value)).collect::<Result<_>>()?;
    let mut homes = Vec::new();
    for (number, value) in values.iter().enumerate() {
        let holder = |list: &[Val]| list.iter().position(|other| buffer_id(other) == buffer_id(value));
        homes.push(match (buffer_id(value), holder(&args), holder(&values[..number])) {
            (None, ..) => Home::Nowhere,
            (_, Some(arg), _) => Home::Argument(arg),
            (Some(id), ..) if machine.heap.live.remove(&id).is_some() => Home::Own,
            (.., Some(earlier)) if homes[earlier] == Home::Own => Home::Result(earlier),
            _ if value.array().is_some_and(|array| array.storage.kind == Kind::Foreign) => Home::Own,
            _ if value.array().is_some_and(|array| array.storage.is_constant.get()) => Home::Constant,
            _ => Home::Global,
        });
    }
    let mut destinations = Vec::new();
    for [part, value] in std::mem::take(&mut machine.materialized) {
        machine.heap.transfer(&value, &part)?;
        destinations
            .extend(args.iter().position(|arg| arg.array().is_some_and(|arg| arg.storage.id == part.storage.id)));
    }
    let of_result = |value: &Val| match value.array() {
        Some(array) if array.count() > 0 => array.storage.alignment_at(array.address(&[])),
        _ => 1,
    };
    let of_arg = |arg: &Val| match arg.array() {
        Some(array) if array.storage.kind == Kind::Argument => array.storage.alignment.get(),
        _ => machine.heap.tensor_alignment,
    };
    let (result_alignments, arg_alignments) =
        (values.iter().map(of_result).collect(), args.iter().map(of_arg).collect());
    let args = args.iter().zip(params).map(|(value, &ty)| take_down(machine, ty, value).ok()).collect();
    let globals = mutable_globals(machine)?;
    let mut leak_sites = OrderedMap::default();
    machine.heap.live.values().for_each(|storage| *leak_sites.entry(storage.origin).or_insert(0) += 1);
    let counts = Counts { leaked: machine.heap.live.len() as u64, ..machine.heap.counts };
    let run = Run { results, counts, leaks: leak_sites.iter().map(|(&span, &count)| leak(span, count)).collect() };
    let trace = machine.externals.finish(&machine.heap)?;
    let tally = machine.tally.take();
    Ok(Observed { run, homes, result_alignments, arg_alignments, destinations, args, globals, trace, tally })
}

fn leak(span: Span, count: u64) -> Fault {
    let detail = if count == 1 {
        "this buffer is never freed".into()
    } else {
        format!("{count} of these buffers are never freed")
    };
    *FaultKind::Leak.because(detail).at(span)
}

fn buffer_id(value: &Val) -> Option<u64> {
    value.array().filter(|array| array.storage.kind != Kind::Value).map(|array| array.storage.id)
}

fn supply(machine: &mut Machine, ty: Type, input: &Input) -> Result<Val> {
    let (form, heap) = (Form::of(machine.module, ty)?, &mut machine.heap);
    let mut contents = input.datum.elements.iter().map(|number| number.content(form.element));
    let Some(sizes) = &input.datum.sizes else {
        return Ok(contents.next().flatten().map_or(Val::Undefined, Val::Scalar));
    };
    let kind = if machine.module.memref(ty).is_some() { Kind::Argument } else { Kind::Value };
    let array = heap.allocate_as(kind, &form, sizes, input.gap)?;
    form.admits(&array)?;
    each_index(sizes, |index| heap.write(&array, array.address(index), contents.next().flatten()))?;
    array.storage.align(input.alignment);
    array.storage.is_constant.set(input.is_read_only && kind == Kind::Argument);
    Ok(Val::Array(Rc::new(array)))
}

fn take_down(machine: &mut Machine, ty: Type, value: &Val) -> Result<Datum> {
    match value {
        Val::Array(array) => machine.heap.contents(array),
        _ => Ok(Datum { sizes: None, elements: vec![Number::of(Element::of(machine.module, ty)?, value.content())] }),
    }
}

/// One that cannot be set up was not used either, or the run would have ended there.
fn mutable_globals(machine: &mut Machine) -> Result<OrderedMap<String, Datum>> {
    let (module, mut globals) = (machine.module, OrderedMap::default());
    let is_mutable = |&op: &Op| match module.op_name(op) {
        "memref.global" => module.attr(op, "constant").is_none(),
        name => name == "ml_program.global" && module.attr(op, "is_mutable").is_some(),
    };
    for global in module.nested_ops(module.root()).into_iter().filter(is_mutable) {
        let Some(&AttrKind::Type(ty)) = module.kind_of_attr(global, "type") else { return Err(malformed()) };
        if module.element_count(ty).is_none() {
            continue;
        }
        let buffer = Form::of(module, ty).and_then(|form| ops::global_buffer(machine, global, &form));
        if let Ok(datum) = buffer.and_then(|buffer| machine.heap.contents(&buffer)) {
            globals.insert(module.symbol_name(global).into(), datum);
        }
    }
    Ok(globals)
}
