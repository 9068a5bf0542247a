//! Structured ops.

use super::named;
use super::nest::{Body, Nest, Reading};
use crate::interp::compile::{Compiler, action};
use crate::interp::fault::{Result, malformed};
use crate::interp::machine::Action;
use crate::interp::value::Val;
use crate::ir::Op;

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
