//! Stands in for external functions, which do all that they may: read and write their arguments, and keep addresses.
//!
//! The run of the original takes down what each call sees. The run of the rewrite must show each call the same,
//! and then gets the same effects, even where the original left an element unwritten.

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;

use super::array::{Array, Form, each_index};
use super::datum::{Datum, Number};
use super::fault::{FaultKind, Result, malformed};
use super::heap::Heap;
use super::number::Element;
use super::storage::Kind;
use super::value::Val;
use crate::dialect::function::Side;
use crate::ir::{AttrKind, DYNAMIC, Module, Op, Shape, Type};

/// A call reads this many of the buffers that were kept last.
const MOST_RECALLED: usize = 8;
/// Made-up numbers are below this, so that most are valid indices. It is also the size that a result has if in doubt.
const SMALL: i64 = 4;
/// The upper half of the address of storage 0, which few other numbers have.
const FIRST_PAGE: u64 = 0x5AB0_0000;

/// The external calls of a run.
#[derive(Default)]
pub(super) struct Trace {
    calls: Vec<Call>,
    /// The run is over, and another one is to repeat it.
    pub is_complete: bool,
}

struct Call {
    callee: String,
    /// A hash of what it read, from which its effects follow.
    seed: u64,
    args: Vec<Argument>,
    recalled: Vec<Recalled>,
    returns_tensor: Vec<bool>,
}

struct Argument {
    seen: Option<Datum>,
    /// For a raw address, how far it is from the first element of its view.
    shift: i64,
    alignment: u64,
    is_written: bool,
    is_kept: bool,
}

/// What a call saw in a buffer that an earlier one kept.
struct Recalled {
    kept: usize,
    seen: Datum,
    /// The storage, if the block that passed it has ended. Only a deallocation says that it lives this long.
    overdue: Option<u64>,
}

#[derive(Default)]
pub(super) struct Externals {
    /// None if a call of an external function ends the run.
    trace: Option<Trace>,
    made: usize,
    kept: Vec<Rc<Array>>,
    /// The latest of `kept`, each with the depth of the block that passed it while that block runs.
    recent: Vec<(usize, Option<usize>)>,
    /// The views whose address was taken.
    exposed: BTreeMap<u64, Rc<Array>>,
}

impl Externals {
    pub fn new(trace: Option<Trace>) -> Externals {
        Externals { trace, ..Externals::default() }
    }

    pub fn are_modelled(&self) -> bool {
        self.trace.is_some()
    }

    pub fn address_of(&mut self, array: Rc<Array>) -> u64 {
        let address = ((FIRST_PAGE + array.storage.id) << 32).wrapping_add(array.base as u64);
        self.exposed.insert(address, array);
        address
    }

    pub fn leave_block(&mut self, depth: usize) {
        for (_, block) in &mut self.recent {
            block.take_if(|block| *block == depth);
        }
    }

    /// Replaces `values`, the arguments, with the results.
    pub fn call(
        &mut self,
        module: &Module,
        heap: &mut Heap,
        callee: Op,
        values: &mut Vec<Val>,
        depth: usize,
    ) -> Result<()> {
        let bodiless = || FaultKind::Unsupported.because(format!("`{}` has no body", name(module, callee)));
        let mut trace = self.trace.take().ok_or_else(bodiless)?;
        // Only the function knows whether parallel iterations may call it on one buffer.
        let running = std::mem::take(&mut heap.parallel);
        let given: usize = trace.calls.get(self.made).map_or(values.len(), |call| call.args.len());
        let out_params: BTreeMap<usize, Rc<Array>> = take_out_params(module, callee, given, values);
        let arrays: Vec<_> = values.iter().map(|value| self.reach(value)).collect();
        let args = (0..values.len()).map(|at| argument(module, heap, callee, at, &values[at], arrays[at].as_ref()));
        let args = args.collect::<Result<Vec<_>>>()?;
        if trace.is_complete {
            self.compare(module, heap, callee, &args, trace.calls.get(self.made))?;
        } else {
            trace.calls.push(self.record(module, heap, callee, args)?);
        }
        let call = &trace.calls[self.made];
        let mut random = Rng::with_seed(call.seed);
        for (arg, array) in call.args.iter().zip(&arrays).filter_map(|(arg, array)| Some((arg, &array.as_ref()?.0))) {
            let random = &mut random.fork();
            if arg.is_written && array.storage.kind != Kind::Value {
                scribble(heap, array, random)?;
            }
            if arg.is_kept {
                self.recent.retain(|&(kept, _)| !Rc::ptr_eq(&self.kept[kept], array));
                self.recent.drain(..(self.recent.len() + 1).saturating_sub(MOST_RECALLED));
                self.recent.push((self.kept.len(), Some(depth)));
                self.kept.push(array.clone());
            }
        }
        let like = arrays.iter().flatten().next().map_or(&[][..], |(array, _)| &array.sizes);
        values.clear();
        for (number, &was_tensor) in call.returns_tensor.iter().enumerate() {
            match (out_params.get(&number), module.signature(callee).1.get(values.len())) {
                (Some(array), _) => scribble(heap, array, &mut random)?,
                (None, ty) => {
                    values.push(result(module, heap, *ty.ok_or_else(malformed)?, was_tensor, like, &mut random)?)
                }
            }
        }
        (heap.parallel, self.trace, self.made) = (running, Some(trace), self.made + 1);
        Ok(())
    }

    /// Ends the run. `heap` has the buffers that leaked.
    pub fn finish(&mut self, heap: &Heap) -> Result<Trace> {
        let mut calls = self.trace.take().unwrap_or_default().calls;
        if let Some(call) = calls.get(self.made) {
            return Err(FaultKind::ExternalCall.because(format!("a call of `{}` is missing", call.callee)));
        }
        for call in &mut calls {
            call.recalled.retain(|recalled| recalled.overdue.is_none_or(|id| !heap.live.contains_key(&id)));
        }
        Ok(Trace { calls, is_complete: true })
    }

    /// The array that a value is or points into, and how far from its first element it points.
    fn reach(&self, value: &Val) -> Option<(Rc<Array>, i64)> {
        match *value {
            Val::Array(ref array) => Some((array.clone(), 0)),
            Val::Scalar(bits) => {
                let (_, array) = self.exposed.range(bits >> 32 << 32..=bits).next_back()?;
                Some((array.clone(), i64::from(bits as u32).wrapping_sub(array.address(&[]) as i64)))
            }
            _ => None,
        }
    }

    fn recall(&self, heap: &mut Heap, kept: usize) -> Result<Datum> {
        let loans = std::mem::take(&mut heap.loans);
        let seen = read(heap, &self.kept[kept]);
        heap.loans = loans;
        seen
    }

    fn record(&self, module: &Module, heap: &mut Heap, callee: Op, args: Vec<Argument>) -> Result<Call> {
        let mut recalled = Vec::new();
        for &(kept, block) in &self.recent {
            let storage = &self.kept[kept].storage;
            if storage.freed_at.get().is_none()
                && (block.is_some() || !matches!(storage.kind, Kind::Shown | Kind::Foreign))
            {
                let overdue = block.is_none().then_some(storage.id);
                recalled.push(Recalled { kept, seen: self.recall(heap, kept)?, overdue });
            }
        }
        let seen = args.iter().flat_map(|arg| &arg.seen).chain(recalled.iter().map(|recalled| &recalled.seen));
        let numbers = seen.flat_map(|datum| &datum.elements);
        heap.reserve(size_of::<Call>() + size_of_val(&args[..]) + numbers.clone().count() * size_of::<Number>())?;
        let mix = |hash: u64, number: &Number| hash.wrapping_mul(31) ^ number.content(Element::F64).unwrap_or(0);
        let seed = numbers.fold(self.made as u64, mix);
        let returns_tensor = module.signature(callee).1.iter().map(|&ty| module.is_tensor_type(ty)).collect();
        Ok(Call { callee: name(module, callee), seed, args, recalled, returns_tensor })
    }

    fn compare(
        &self,
        module: &Module,
        heap: &mut Heap,
        callee: Op,
        args: &[Argument],
        due: Option<&Call>,
    ) -> Result<()> {
        let name = name(module, callee);
        let differs = |message: Option<String>| message.map_or(Ok(()), |it| Err(FaultKind::ExternalCall.because(it)));
        let Some(due) = due.filter(|due| due.callee == name) else {
            return differs(Some(format!("the original does not call `{name}` at this point")));
        };
        let (params, results) = module.signature(callee);
        let moved: usize = params.len().saturating_sub(args.len());
        let is_alike = due.args.len() == args.len() && due.returns_tensor.len() == results.len() + moved;
        FaultKind::Unsupported.unless(is_alike, || format!("the new signature of `{name}`"))?;
        for (number, (due, got)) in due.args.iter().zip(args).enumerate() {
            let what = format!("argument {number} of `{name}`");
            differs(due.seen.as_ref().zip(got.seen.as_ref()).and_then(|(due, got)| due.difference(got, &what)))?;
            differs((due.shift != got.shift).then(|| format!("{what} points to another element")))?;
            FaultKind::Misaligned.unless(got.alignment >= due.alignment, || {
                format!("{what} is aligned to {} bytes, and not to {}", got.alignment, due.alignment)
            })?;
        }
        for Recalled { kept, seen, .. } in &due.recalled {
            let what = format!("a buffer that `{name}` may know from an earlier call");
            differs(seen.difference(&self.recall(heap, *kept)?, &what))?;
        }
        Ok(())
    }
}

/// Removes the values after the first `given` that receive results, and returns them by the number of the result.
fn take_out_params(module: &Module, callee: Op, given: usize, values: &mut Vec<Val>) -> BTreeMap<usize, Rc<Array>> {
    let mut taken = BTreeMap::new();
    while let Some(Val::Array(array)) = values.last().filter(|_| values.len() > given)
        && let Some(held) = module.signature_attr(callee, Side::Params, values.len() - 1, "bufsat.result")
    {
        taken.extend(module.as_int(held).map(|number| (number as usize, array.clone())));
        values.pop();
    }
    taken
}

fn name(module: &Module, callee: Op) -> String {
    match module.symbol_name(callee) {
        "" => module.op_name(callee).into(),
        name => format!("@{name}"),
    }
}

fn read(heap: &mut Heap, array: &Array) -> Result<Datum> {
    heap.spend(array.count() as u64).and_then(|()| heap.contents(array))
}

fn argument(
    module: &Module,
    heap: &mut Heap,
    callee: Op,
    param: usize,
    value: &Val,
    reached: Option<&(Rc<Array>, i64)>,
) -> Result<Argument> {
    let Some((array, shift)) = reached else {
        let element = module.signature(callee).0.get(param).and_then(|&ty| Element::of(module, ty).ok());
        let seen = element.map(|element| Datum { sizes: None, elements: vec![Number::of(element, value.content())] });
        return Ok(Argument { seen, shift: 0, alignment: 1, is_written: false, is_kept: false });
    };
    let attr = |name| module.signature_attr(callee, Side::Params, param, name);
    let access = match attr("bufferization.access").map(|access| module.attr_kind(access)) {
        Some(&AttrKind::String(access)) => module.str(access),
        _ if attr("llvm.readonly").is_some() => "read",
        _ => "read-write",
    };
    let storage = &array.storage;
    heap.check_live(storage)?;
    let is_placed = !matches!(storage.kind, Kind::Value | Kind::Shown) && array.count() > 0;
    Ok(Argument {
        seen: access.contains("read").then(|| read(heap, array)).transpose()?,
        shift: *shift,
        alignment: if is_placed { storage.alignment_at(array.address(&[])) } else { 1 },
        is_written: access.contains("write") && heap.check_writable(array).is_ok(),
        is_kept: access.contains("read") && storage.kind != Kind::Value,
    })
}

fn scribble(heap: &mut Heap, array: &Array, random: &mut Rng) -> Result<()> {
    FaultKind::Unsupported.unless(!matches!(array.element, Element::Descriptor(_)), || {
        "an external function on a buffer that holds other buffers".into()
    })?;
    heap.spend(array.count() as u64)?;
    each_index(&array.sizes, |index| heap.write(array, array.address(index), Some(number(array.element, random))))
}

fn number(element: Element, random: &mut Rng) -> u64 {
    element.encode(random.i64(0..SMALL) as f64)
}

/// Dynamic sizes are those of `like`, the first shaped argument.
fn result(module: &Module, heap: &mut Heap, ty: Type, was_tensor: bool, like: &[i64], random: &mut Rng) -> Result<Val> {
    if module.element_type(ty) == ty {
        return Ok(Element::of(module, ty).map_or(Val::Undefined, |element| Val::Scalar(number(element, random))));
    }
    let form = Form::of(module, ty)?;
    let size =
        |(axis, &size): (usize, &i64)| if size == DYNAMIC { like.get(axis).copied().unwrap_or(SMALL) } else { size };
    let sizes: Shape = form.sizes.as_ref().ok_or_else(malformed)?.iter().enumerate().map(size).collect();
    let kind = match module.memref(ty) {
        None => Kind::Value,
        Some(_) if was_tensor => Kind::Heap,
        Some(_) => Kind::Foreign,
    };
    let array = heap.allocate_as(kind, &form, &sizes, 0)?;
    scribble(heap, &array, random).map(|()| array.into())
}
