//! `arith`, `math`, `index` and `ub`, on scalars and element by element.

use std::rc::Rc;

use crate::interp::array::each_index;
use crate::interp::compile::{Compiler, unknown};
use crate::interp::constants;
use crate::interp::fault::{FaultKind, Result, malformed};
use crate::interp::machine::{Action, Machine};
use crate::interp::number::Element;
use crate::interp::scalar::{self, INTEGER_PREDICATES, Kernel};
use crate::interp::storage::Kind;
use crate::interp::value::Val;
use crate::ir::{AttrKind, Op, TypeKind};

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let module = compiler.module;
    let (operands, &result) = (compiler.operands(op, 0), module.results(op).first().ok_or_else(malformed)?);
    let is_shaped =
        |value| matches!(module.type_kind(module.type_of(value)), TypeKind::Tensor { .. } | TypeKind::Vector { .. });
    match (name, &operands[..]) {
        ("constant" | "bool.constant", _) => return constant(compiler, op),
        ("inttoptr", &[address]) => return compiler.value(op, move |machine| Ok(machine.take(address))),
        ("poison", _) => return compiler.value(op, |_| Ok(Val::Undefined)),
        ("select", &[condition, x, y]) if !is_shaped(module.operand(op, 0)) => {
            return compiler
                .value(op, move |machine| Ok(machine.take(if machine.index(condition)? != 0 { x } else { y })));
        }
        (_, [] | [_, _, _, _, ..]) => return Err(unknown(compiler, op)),
        _ => {}
    }
    let (from, to) = (compiler.element(module.operand(op, 0))?, compiler.element(result)?);
    let kernel = match name {
        "cmpi" | "cmpf" => {
            module.int_attr(op, "predicate").and_then(|number| scalar::comparison(number as usize, from))
        }
        "cmp" => INTEGER_PREDICATES
            .iter()
            .position(|&word| Some(word) == compiler.keyword(op, "pred"))
            .and_then(|number| scalar::comparison(number, from)),
        _ => scalar::kernel(name, from, to),
    };
    let kernel = kernel.ok_or_else(|| unknown(compiler, op))?;
    if is_shaped(result) {
        return compiler.value(op, move |machine| {
            let values = machine.take_all(&operands);
            elementwise(machine, &kernel, &values, to)
        });
    }
    compiler.value(op, move |machine| {
        let mut inputs = [0; 3];
        for (input, &operand) in inputs.iter_mut().zip(&operands) {
            *input = machine.get(operand).bits()?;
        }
        apply(&kernel, inputs).map(Val::Scalar)
    })
}

pub(super) fn apply(kernel: &Kernel, inputs: [u64; 3]) -> Result<u64> {
    kernel(inputs).ok_or_else(|| FaultKind::Trap.because("a division by zero, or one that overflows"))
}

pub(super) fn elementwise(machine: &mut Machine, kernel: &Kernel, values: &[Val], to: Element) -> Result<Val> {
    let arrays = values.iter().map(|value| if let Val::Array(array) = value { Ok(array) } else { Err(malformed()) });
    let (arrays, heap) = (arrays.collect::<Result<Vec<_>>>()?, &mut machine.heap);
    let result = heap.allocate(Kind::Value, to, &arrays[0].sizes)?;
    heap.spend(result.count() as u64)?;
    each_index(&result.sizes, |index| {
        let mut inputs = [0; 3];
        for (input, array) in inputs.iter_mut().zip(&arrays) {
            *input = heap.read(array, array.locate(index)?)?;
        }
        heap.write(&result, result.address(index), Some(apply(kernel, inputs)?))
    })?;
    Ok(result.into())
}

fn constant(compiler: &mut Compiler, op: Op) -> Result<Action> {
    let module = compiler.module;
    let (attr, element) = (module.attr(op, "value").ok_or_else(malformed)?, compiler.element(module.result(op, 0))?);
    let bits = match *module.attr_kind(attr) {
        AttrKind::Int(value, _) => element.wrap(value as u64),
        AttrKind::Float(text, _) => element.parse(module.str(text)).ok_or_else(malformed)?,
        _ => {
            return compiler.value(op, move |machine| {
                if !machine.statics.contains_key(&op) {
                    let array = constants::elements(machine.module, &mut machine.heap, attr)?;
                    machine.statics.insert(op, Rc::new(array));
                }
                Ok(Val::Array(machine.statics[&op].clone()))
            });
        }
    };
    compiler.value(op, move |_| Ok(Val::Scalar(bits)))
}
