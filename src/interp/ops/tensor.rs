//! The ops that only tensors have.

use super::shaped::{self, Slicing};
use crate::interp::array::{Array, Slice, each_index};
use crate::interp::compile::{Compiler, Mixed, action};
use crate::interp::fault::{Result, malformed};
use crate::interp::machine::{Action, Code, Machine};
use crate::interp::storage::Kind;
use crate::interp::value::Val;
use crate::ir::{Def, Op, Shape};

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    match name {
        "empty" => splat(compiler, op, 0),
        "splat" => splat(compiler, op, 1),
        "from_elements" => from_elements(compiler, op),
        "bitcast" => {
            let element = compiler.result_form(op)?.element;
            shaped::view(compiler, op, move |_, source| Array { element, ..source.clone() }.within_storage())
        }
        "insert_slice" => {
            let insert = insertion(compiler, op)?;
            shaped::update(compiler, op, 1, insert)
        }
        "parallel_insert_slice" => {
            let module = compiler.module;
            let Def::Argument(body, number) = module.def(module.operand(op, 1)) else { return Err(malformed()) };
            let results = compiler.results(module.block_owner(body));
            let position = (number as usize + results.len()).checked_sub(module.args(body).len());
            let (result, insert) = (results[position.ok_or_else(malformed)?], insertion(compiler, op)?);
            action(move |machine| machine.array(result).and_then(|target| insert(machine, &target)))
        }
        "generate" => {
            let (form, body) = (compiler.result_form(op)?, compiler.region(op, 0));
            let sizes = Mixed::new(form.ranked()?, compiler.operands(op, 0))?;
            compiler.value(op, move |machine| {
                let result = machine.heap.allocate(Kind::Value, form.element, &sizes.get(machine)?)?;
                generate(machine, &result, &body).map(|()| result)
            })
        }
        "pad" => {
            let (low, high) = (compiler.mixed(op, "static_low", 1)?, compiler.mixed(op, "static_high", 2)?);
            let body = compiler.region(op, 0);
            shaped::view(compiler, op, move |machine, source| {
                let (low, high) = (low.get(machine)?, high.get(machine)?);
                let padded = |axis: usize| source.sizes[axis].saturating_add(low[axis]).saturating_add(high[axis]);
                let sizes: Shape = (0..source.sizes.len()).map(padded).collect();
                let result = machine.heap.allocate(Kind::Value, source.element, &sizes)?;
                generate(machine, &result, &body)?;
                place(machine, source, &result, low).map(|()| result)
            })
        }
        "concat" => {
            let (parts, form) = (compiler.operands(op, 0), compiler.result_form(op)?);
            let axis = compiler.module.int_attr(op, "dim").ok_or_else(malformed)? as usize;
            compiler.value(op, move |machine| {
                let parts = parts.iter().map(|&part| machine.array(part)).collect::<Result<Vec<_>>>()?;
                let mut sizes =
                    parts.first().filter(|part| axis < part.sizes.len()).ok_or_else(malformed)?.sizes.clone();
                sizes[axis] = parts.iter().fold(0, |sum, part| part.sizes[axis].saturating_add(sum));
                let result = machine.heap.allocate(Kind::Value, form.element, &sizes)?;
                let mut corner = Shape::from_elem(0, sizes.len());
                for part in parts {
                    place(machine, &part, &result, corner.clone())?;
                    corner[axis] += part.sizes[axis];
                }
                form.admits(&result).map(|()| result)
            })
        }
        _ => shaped::compile(compiler, op, name),
    }
}

/// With `first_size` zero there is no value, and the elements are unwritten.
pub(super) fn splat(compiler: &mut Compiler, op: Op, first_size: usize) -> Result<Action> {
    let (form, mut operands) = (compiler.result_form(op)?, compiler.operands(op, 0));
    let holes = form.ranked()?.iter().filter(|&&size| size == crate::ir::DYNAMIC).count();
    let sizes = Mixed::new(form.ranked()?, operands.drain(first_size..).take(holes).collect())?;
    compiler.value(op, move |machine| {
        let content = operands.first().and_then(|&value| machine.get(value).content());
        machine.heap.splat(form.element, &sizes.get(machine)?, content)
    })
}

pub(super) fn from_elements(compiler: &mut Compiler, op: Op) -> Result<Action> {
    let (form, elements) = (compiler.result_form(op)?, compiler.operands(op, 0));
    compiler.value(op, move |machine| {
        let (result, mut elements) =
            (machine.heap.allocate(Kind::Value, form.element, form.ranked()?)?, elements.iter());
        each_index(&result.sizes, |index| {
            let content = machine.get(*elements.next().ok_or_else(malformed)?).content();
            machine.heap.write(&result, result.address(index), content)
        })?;
        Ok(result)
    })
}

fn insertion(compiler: &mut Compiler, op: Op) -> Result<impl Fn(&mut Machine, &Array) -> Result<()> + use<>> {
    let module = compiler.module;
    let (source, slicing) = (compiler.operand(op, 0)?, Slicing::new(compiler, op, 2)?);
    let wanted = Shape::from_slice(module.shape(module.type_of(module.operand(op, 0))).ok_or_else(malformed)?);
    Ok(move |machine: &mut Machine, target: &Array| {
        let (source, part) = (machine.array(source)?, slicing.of(machine, target, &wanted)?);
        machine.heap.transfer(&source, &part)
    })
}

fn generate(machine: &mut Machine, result: &Array, body: &Code) -> Result<()> {
    let mut values = Vec::new();
    each_index(&result.sizes, |index| {
        values.extend(index.iter().map(|&at| Val::from(at)));
        machine.run(body, &mut values)?;
        machine.heap.write(result, result.address(index), values.pop().ok_or_else(malformed)?.content())
    })
}

fn place(machine: &mut Machine, part: &Array, whole: &Array, offsets: Shape) -> Result<()> {
    let slice = Slice { strides: Shape::from_elem(1, offsets.len()), offsets, sizes: part.sizes.clone() };
    machine.heap.transfer(part, &whole.slice(&slice)?)
}
