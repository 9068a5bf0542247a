//! Structured ops, run as the loops that MLIR lowers them to.

use std::rc::Rc;

use super::named::{self, Formula};
use crate::interp::array::{Array, count, each_index};
use crate::interp::compile::{Compiler, action};
use crate::interp::fault::{FaultKind, Result, malformed};
use crate::interp::machine::{Action, Code, Machine, Val};
use crate::interp::storage::Kind;
use crate::ir::{AffineExpr, AffineMap, Op, Shape};

/// What the body does with an operand's element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Ignores,
    /// It is only yielded, so it may be unwritten.
    Moves,
    Computes,
}

pub(super) enum Body {
    Region(Code),
    Formula(Formula),
}

pub(super) struct Nest {
    pub maps: Vec<AffineMap>,
    pub readings: Vec<Reading>,
    pub body: Body,
}

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let module = compiler.module;
    if name == "index" {
        let axis = module.int_attr(op, "dim").ok_or_else(malformed)? as usize;
        return compiler.value(op, move |machine| machine.point.get(axis).copied().ok_or_else(malformed));
    }
    let (operands, results) = (compiler.operands(op, 0), compiler.results(op));
    let inputs = match name {
        "generic" => module.segment(op, 0).len(),
        "reduce" => operands.len() / 2,
        _ => operands.len().checked_sub(1).ok_or_else(malformed)?,
    };
    let maps = named::maps(compiler, op, name)?;
    let nest = match name {
        "generic" | "map" | "reduce" => {
            Nest { maps, readings: readings(compiler, op)?, body: Body::Region(compiler.region(op, 0)) }
        }
        _ => named::nest(compiler, op, name, maps)?,
    };
    if nest.maps.len() != operands.len() {
        return Err(malformed());
    }
    let is_copy = name == "copy";
    let touches_buffers =
        module.nested_ops(op).iter().flat_map(|&op| module.operands(op)).any(|&value| module.is_memref(value));
    action(move |machine| {
        let mut values = machine.take_all(&operands[..inputs]);
        let outputs =
            operands[inputs..].iter().map(|&output| machine.destination(output)).collect::<Result<Vec<_>>>()?;
        values.extend(outputs.iter().cloned().map(Val::Array));
        if let (true, Val::Array(source)) = (is_copy && results.is_empty(), &values[0]) {
            machine.heap.count_copy(source);
        }
        nest.run(machine, &values, &outputs, touches_buffers)?;
        machine.set_all(&results, &mut values.split_off(inputs));
        Ok(())
    })
}

fn readings(compiler: &Compiler, op: Op) -> Result<Vec<Reading>> {
    let module = compiler.module;
    let block = module.entry_block(op, 0).ok_or_else(malformed)?;
    let reading = |&arg| match module.uses(arg) {
        [] => Reading::Ignores,
        uses if uses.iter().all(|at| Some(at.op) == module.last_op(block)) => Reading::Moves,
        _ => Reading::Computes,
    };
    Ok(module.args(block).iter().map(reading).collect())
}

impl Nest {
    fn run(&self, machine: &mut Machine, operands: &[Val], outputs: &[Rc<Array>], touches_buffers: bool) -> Result<()> {
        let ranges = self.ranges(operands)?;
        machine.heap.spend(count(&ranges) as u64)?;
        let shares = |output: &Rc<Array>| {
            let same = |value: &&Val| matches!(value, Val::Array(array) if Rc::ptr_eq(&array.storage, &output.storage));
            output.storage.kind != Kind::Value && (touches_buffers || operands.iter().filter(same).count() > 1)
        };
        // Points that write different elements of the first output may run in any order.
        let watches = outputs.iter().any(shares);
        if watches {
            machine.heap.begin_parallel();
        }
        let (outer, first_output) = (std::mem::take(&mut machine.point), operands.len() - outputs.len());
        let (mut values, mut addresses, mut index) = (Vec::new(), vec![0; operands.len()], Vec::new());
        each_index(&ranges, |point| {
            for (number, operand) in operands.iter().enumerate() {
                if let Val::Array(array) = operand {
                    index.clear();
                    index.extend(self.maps[number].results.iter().map(|expr| expr.evaluate(point, &[]).unwrap_or(-1)));
                    addresses[number] = array.locate(&index)?;
                }
            }
            if watches {
                machine.heap.begin_iteration(addresses[first_output] as u64);
            }
            for ((operand, reading), &address) in operands.iter().zip(&self.readings).zip(&addresses) {
                values.push(match (operand, reading) {
                    (_, Reading::Ignores) => Val::Undefined,
                    (Val::Array(array), Reading::Moves) => {
                        machine.heap.peek(array, address)?.map_or(Val::Undefined, Val::Scalar)
                    }
                    (Val::Array(array), Reading::Computes) => Val::Scalar(machine.heap.read(array, address)?),
                    _ => operand.clone(),
                });
            }
            match &self.body {
                Body::Region(code) => {
                    point.clone_into(&mut machine.point);
                    machine.run(code, &mut values)?;
                }
                Body::Formula(formula) => {
                    let result = formula(&values, point)?;
                    values.clear();
                    values.push(result);
                }
            }
            for ((output, &address), value) in outputs.iter().zip(&addresses[first_output..]).zip(values.drain(..)) {
                machine.heap.store(output, address, value.content())?;
            }
            Ok(())
        })?;
        machine.point = outer;
        if watches {
            machine.heap.parallel.pop();
        }
        Ok(())
    }

    /// The trip count of each loop, on which all operands must agree.
    fn ranges(&self, operands: &[Val]) -> Result<Shape> {
        let mut ranges = vec![None; self.maps.first().map_or(0, |map| map.dims as usize)];
        for (map, operand) in self.maps.iter().zip(operands) {
            let Val::Array(array) = operand else { continue };
            for (expr, &size) in map.results.iter().zip(&array.sizes) {
                let &AffineExpr::Dim(axis) = expr else { continue };
                let range = *ranges.get_mut(axis as usize).ok_or_else(malformed)?.get_or_insert(size);
                FaultKind::InvalidCast
                    .unless(range == size, || format!("operands give loop {axis} the sizes {range} and {size}"))?;
            }
        }
        ranges.into_iter().map(|range| range.ok_or_else(malformed)).collect()
    }
}
