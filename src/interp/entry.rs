//! Calls a function from outside, and takes down all that its caller can see afterwards.

use std::rc::Rc;

use super::array::{Array, Form, each_index};
use super::fault::{FaultKind, Result, malformed};
use super::machine::{MOST_DEPTH, Machine, Val};
use super::number::Element;
use super::storage::Kind;
use super::{Budget, Datum, Number, Run, ops};
use crate::ir::{AttrKind, Module, Op, OrderedMap, Type};

/// The stack that one open call or region may take, in a debug build too. Only what is used takes memory.
const FRAME_BYTES: usize = 8 << 10;

#[derive(Clone)]
pub(super) struct Input {
    pub datum: Datum,
    pub is_read_only: bool,
    /// An earlier argument whose buffer is passed again.
    pub same_as: Option<usize>,
    /// Elements to leave unused, where the layout allows it.
    pub gap: i64,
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
}

pub(super) struct Observed {
    pub run: Run,
    pub homes: Vec<Home>,
    /// What each argument holds at the end. None if it was freed.
    pub args: Vec<Option<Datum>>,
    /// The mutable globals, by name.
    pub globals: OrderedMap<String, Datum>,
}

impl Input {
    pub fn of(datum: Datum) -> Input {
        Input { datum, is_read_only: false, same_as: None, gap: 0 }
    }
}

pub(super) fn observe(module: &Module, function: Op, inputs: &[Input], budget: Budget) -> Result<Observed> {
    let work = || call(&mut Machine::new(module, budget), function, inputs);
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
    machine.call(function, &mut values)?;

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
            _ => Home::Global,
        });
    }
    let args = args.iter().zip(params).map(|(value, &ty)| take_down(machine, ty, value).ok()).collect();
    let globals = mutable_globals(machine)?;
    let mut sites = OrderedMap::default();
    machine.heap.live.values().for_each(|storage| *sites.entry(storage.origin).or_insert(0) += 1);
    let leak = |(span, count)| {
        let detail = if count == 1 {
            "this buffer is never freed".into()
        } else {
            format!("{count} of these buffers are never freed")
        };
        *FaultKind::Leak.because(detail).at(span)
    };
    let counts = super::Counts { leaked: machine.heap.live.len() as u64, ..machine.heap.counts };
    Ok(Observed { run: Run { results, counts, leaks: sites.into_iter().map(leak).collect() }, homes, args, globals })
}

fn buffer_id(value: &Val) -> Option<u64> {
    match value {
        Val::Array(array) if array.storage.kind != Kind::Value => Some(array.storage.id),
        _ => None,
    }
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
    array.storage.is_constant.set(input.is_read_only && kind == Kind::Argument);
    Ok(Val::Array(Rc::new(array)))
}

fn take_down(machine: &mut Machine, ty: Type, value: &Val) -> Result<Datum> {
    match value {
        Val::Array(array) => contents(machine, array),
        _ => Ok(Datum { sizes: None, elements: vec![Number::of(Element::of(machine.module, ty)?, value.content())] }),
    }
}

fn contents(machine: &mut Machine, array: &Array) -> Result<Datum> {
    let heap = &mut machine.heap;
    heap.check_live(&array.storage)?;
    let mut elements = Vec::with_capacity(Datum::length(&array.sizes, heap.budget)?);
    each_index(&array.sizes, |index| {
        heap.peek(array, array.address(index)).map(|content| elements.push(Number::of(array.element, content)))
    })?;
    Ok(Datum { sizes: Some(array.sizes.to_vec()), elements })
}

/// One that cannot be set up was not used either, or the run would have ended there.
fn mutable_globals(machine: &mut Machine) -> Result<OrderedMap<String, Datum>> {
    let (module, mut globals) = (machine.module, OrderedMap::default());
    let is_mutable = |&op: &Op| module.op_name(op) == "memref.global" && module.attr(op, "constant").is_none();
    for global in module.nested_ops(module.root()).into_iter().filter(is_mutable) {
        let Some(&AttrKind::Type(ty)) = module.kind_of_attr(global, "type") else { return Err(malformed()) };
        let buffer = Form::of(module, ty).and_then(|form| ops::global_buffer(machine, global, &form));
        if let Ok(datum) = buffer.and_then(|buffer| contents(machine, &buffer)) {
            globals.insert(module.symbol_name(global).into(), datum);
        }
    }
    Ok(globals)
}
