//! The ops that only memrefs have.

use std::rc::Rc;

use super::arith::apply;
use super::parallel::KINDS;
use super::shaped::{self, Slicing, view};
use crate::interp::array::{Array, Form, row_major};
use crate::interp::compile::{Compiler, Mixed, action};
use crate::interp::fault::{FaultKind, Result, malformed};
use crate::interp::machine::{Action, Machine};
use crate::interp::storage::Kind;
use crate::interp::value::Val;
use crate::interp::{constants, scalar};
use crate::ir::{AffineExpr, AttrKind, Op, Shape};

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let (module, alignment) = (compiler.module, compiler.module.int_attr(op, "alignment"));
    match name {
        "alloc" | "alloca" => {
            let (form, kind) = (compiler.result_form(op)?, if name == "alloc" { Kind::Heap } else { Kind::Stack });
            let sizes = Mixed::new(form.ranked()?, compiler.segment(op, 0))?;
            compiler.value(op, move |machine| {
                machine.heap.allocate_as(kind, &form, &sizes.get(machine)?, 0).map(|new| aligned(new, alignment))
            })
        }
        "dealloc" => {
            let buffer = compiler.operand(op, 0)?;
            action(move |machine| machine.array(buffer).and_then(|buffer| machine.heap.free(&buffer)))
        }
        "keep_alive" => {
            let buffer = compiler.operand(op, 0)?;
            action(move |machine| machine.array(buffer).and_then(|buffer| machine.heap.check_live(&buffer.storage)))
        }
        "realloc" => {
            let sizes = Mixed::new(compiler.result_form(op)?.ranked()?, compiler.operands(op, 1))?;
            view(compiler, op, move |machine, source| reallocate(machine, source, sizes.get(machine)?, alignment))
        }
        "copy" => {
            let source = compiler.operand(op, 0)?;
            shaped::update(compiler, op, 1, move |machine, target| {
                machine.array(source).and_then(|source| machine.heap.copy(&source, target))
            })
        }
        "get_global" => {
            let (global, form) = (compiler.symbols.resolve(module, op, "name")?, compiler.result_form(op)?);
            compiler.value(op, move |machine| global_buffer(machine, global, &form).map(Val::Array))
        }
        "alloca_scope" => {
            let body = super::control::one_of(compiler, op, |_| Ok(0));
            action(move |machine| {
                let height = machine.heap.stack.len();
                body(machine).map(|()| machine.heap.unwind(height))
            })
        }
        "atomic_rmw" => atomic(compiler, op),
        "assume_alignment" => {
            let (source, results) = (compiler.operand(op, 0)?, compiler.results(op));
            action(move |machine| {
                let source = machine.array(source)?;
                machine.heap.check_alignment(&source, source.address(&[]), alignment)?;
                machine.set_all(&results, &mut vec![Val::Array(source)]);
                Ok(())
            })
        }
        "extract_aligned_pointer_as_index" => {
            let source = compiler.operand(op, 0)?;
            compiler
                .value(op, move |machine| machine.array(source).map(|it| Val::Scalar(machine.externals.address_of(it))))
        }
        "extract_strided_metadata" => {
            let (source, results) = (compiler.operand(op, 0)?, compiler.results(op));
            action(move |machine| {
                let source = machine.array(source)?;
                let mut values = vec![Array { offset: 0, ..source.with_axes(&[]) }.into(), source.offset.into()];
                values.extend(source.sizes.iter().chain(&source.strides).map(|&number| Val::from(number)));
                machine.set_all(&results, &mut values);
                Ok(())
            })
        }
        "reinterpret_cast" => {
            let slicing = Slicing::new(compiler, op, 1)?;
            view(compiler, op, move |machine, source| {
                let slice = slicing.get(machine)?;
                let offset = *slice.offsets.first().ok_or_else(malformed)?;
                let view: Array = Array { offset, sizes: slice.sizes, strides: slice.strides, ..source.clone() };
                // An empty buffer has a base too, as in `extract_strided_metadata`. Only an access to that is a fault.
                if source.count() == 0 && view.sizes.is_empty() && offset == 0 {
                    Ok(view)
                } else {
                    view.within_storage()
                }
            })
        }
        "view" => {
            let (shift, form) = (compiler.operand(op, 1)?, compiler.result_form(op)?);
            let sizes = Mixed::new(form.ranked()?, compiler.operands(op, 2))?;
            view(compiler, op, move |machine, source| {
                let (shift, sizes) = (machine.index(shift)?, sizes.get(machine)?);
                let base = (source.address(&[]) as i64).saturating_add(shift);
                let result =
                    Array { base, loans: source.loans, ..Array::dense(source.storage.clone(), form.element, &sizes) };
                let fits = shift >= 0 && result.bytes().saturating_add(shift as u64) <= source.bytes();
                FaultKind::OutOfBounds.unless(fits, || {
                    format!(
                        "{} bytes from byte {shift} are outside the {} of the source",
                        result.bytes(),
                        source.bytes()
                    )
                })?;
                Array { part: Some(result.bytes()), ..result }.within_storage()
            })
        }
        "transpose" => {
            let axis = |expr: &AffineExpr| {
                if let AffineExpr::Dim(axis) = *expr { Ok(axis as usize) } else { Err(malformed()) }
            };
            let axes = compiler.map(op, "permutation")?.results.iter().map(axis).collect::<Result<Vec<_>>>()?;
            view(compiler, op, move |_, source| Ok(source.with_axes(&axes)))
        }
        _ => shaped::compile(compiler, op, name),
    }
}

fn aligned(new: Array, bytes: Option<i64>) -> Array {
    new.storage.align(bytes.unwrap_or(1) as u64);
    new
}

/// As MLIR expands it: the buffer moves only to grow. Its old name is dead either way,
/// so an argument of the entry point always moves, to show its caller that.
fn reallocate(machine: &mut Machine, source: &Array, sizes: Shape, alignment: Option<i64>) -> Result<Array> {
    machine.heap.check_live(&source.storage)?;
    if sizes <= source.sizes && source.storage.kind != Kind::Argument {
        return Array { strides: row_major(&sizes), sizes, ..source.clone() }.within_storage();
    }
    let grown = machine.heap.allocate(Kind::Heap, source.element, &sizes)?;
    let kept = |array: &Array| Array { sizes: (&sizes).min(&source.sizes).clone(), ..array.clone() };
    machine.heap.copy(&kept(source), &kept(&grown))?;
    machine.heap.free(source).map(|()| aligned(grown, alignment))
}

pub(in crate::interp) fn global_buffer(machine: &mut Machine, global: Op, form: &Form) -> Result<Rc<Array>> {
    if let Some(buffer) = machine.statics.get(&global) {
        return Ok(buffer.clone());
    }
    let (module, heap) = (machine.module, &mut machine.heap);
    let external = || FaultKind::Unsupported.because(format!("`@{}` is defined elsewhere", module.symbol_name(global)));
    let value = match module.op_name(global) {
        "ml_program.global" => module.attr(global, "value"),
        _ => Some(module.attr(global, "initial_value").ok_or_else(external)?),
    };
    if value.is_some_and(|value| matches!(module.attr_kind(value), AttrKind::Opaque(_))) {
        return Err(external());
    }
    let (user, running) = (std::mem::replace(&mut heap.at, module.span(global)), std::mem::take(&mut heap.parallel));
    let buffer =
        aligned(heap.allocate_as(Kind::Global, form, form.ranked()?, 0)?, module.int_attr(global, "alignment"));
    if let Some(value) = value.filter(|&value| *module.attr_kind(value) != AttrKind::Unit) {
        let elements = constants::elements(module, heap, value)?;
        heap.transfer(&elements, &buffer)?;
    }
    buffer.storage.is_constant.set(module.attr(global, "constant").is_some());
    (heap.at, heap.parallel) = (user, running);
    Ok(machine.statics.entry(global).or_insert(Rc::new(buffer)).clone())
}

fn atomic(compiler: &mut Compiler, op: Op) -> Result<Action> {
    let (value, base, index) = (compiler.operand(op, 0)?, compiler.operand(op, 1)?, compiler.operands(op, 2));
    let kind = compiler.module.int_attr(op, "kind").and_then(|kind| KINDS.get(kind as usize)).ok_or_else(malformed)?;
    let combine = scalar::combiner(kind, compiler.result_form(op)?.element).ok_or_else(malformed)?;
    compiler.value(op, move |machine| {
        let (base, value) = (machine.array(base)?, machine.get(value).bits()?);
        let (address, heap) = (base.locate(&machine.indices(&index)?)?, &mut machine.heap);
        let running = std::mem::take(&mut heap.parallel);
        let old = heap.read(&base, address)?;
        heap.write(&base, address, Some(apply(&combine, [old, value, 0])?))?;
        heap.parallel = running;
        Ok(Val::Scalar(old))
    })
}
