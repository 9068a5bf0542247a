//! The `bufferization` dialect. `to_tensor` and `to_buffer` take the elements as they are at that time.

use std::rc::Rc;

use super::shaped::{self, view};
use super::tensor;
use crate::interp::array::{Array, Form};
use crate::interp::compile::{Compiler, action, unknown};
use crate::interp::fault::Result;
use crate::interp::machine::Action;
use crate::interp::storage::Kind;
use crate::interp::value::Val;
use crate::ir::{Op, Set};

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let module = compiler.module;
    match name {
        "alloc_tensor" => match compiler.segment(op, 1)[..] {
            [copy] => compiler.value(op, move |machine| Ok(machine.take(copy))),
            _ => tensor::splat(compiler, op, 0),
        },
        "dealloc_tensor" => action(|_| Ok(())),
        "to_tensor" => view(compiler, op, |machine, source| machine.heap.snapshot(source)),
        "to_buffer" | "clone" => {
            let (form, is_clone): (Form, _) = (compiler.result_form(op)?, name == "clone");
            let is_read_only = module.attr(op, "read_only").is_some();
            view(compiler, op, move |machine, source| {
                let heap = &mut machine.heap;
                let buffer =
                    heap.allocate_as(if is_clone { Kind::Heap } else { Kind::Shown }, &form, &source.sizes, 0)?;
                if is_clone { heap.copy(source, &buffer) } else { heap.transfer(source, &buffer) }?;
                buffer.storage.is_constant.set(is_read_only);
                Ok(buffer)
            })
        }
        "materialize_in_destination" => {
            let (source, dest) = (compiler.operand(op, 0)?, compiler.operand(op, 1)?);
            let is_final = module.results(op).iter().flat_map(|&result| module.uses(result)).next().is_none();
            let write = shaped::update(compiler, op, 1, move |machine, target| {
                machine.array(source).and_then(|source| machine.heap.transfer(&source, target))
            })?;
            action(move |machine| {
                let is_argument =
                    |part: &Rc<Array>| part.storage.kind == Kind::Value && part.storage.id < machine.heap.first_own;
                if let (Some(part), Some(value)) =
                    (machine.get(dest).array().cloned().filter(is_argument), machine.get(source).array().cloned())
                {
                    // A later update of the result may or may not be in place.
                    let heap = &mut machine.heap;
                    let value =
                        if is_final { heap.snapshot(&value) } else { heap.splat(value.element, &value.sizes, None) }?;
                    heap.reserve(size_of::<[Array; 2]>())?;
                    machine.materialized.push([Array::clone(&part), value]);
                }
                write(machine)
            })
        }
        "dealloc" => {
            let [buffers, conditions, retained] = [0, 1, 2].map(|index| compiler.segment(op, index));
            let results = compiler.results(op);
            action(move |machine| {
                let retained = retained.iter().map(|&kept| Ok(machine.array(kept)?.storage.id));
                let (retained, mut owned) = (retained.collect::<Result<Vec<_>>>()?, Set::default());
                for (&buffer, &condition) in buffers.iter().zip(&conditions) {
                    let buffer = machine.array(buffer)?;
                    let id = buffer.storage.id;
                    if machine.index(condition)? != 0 && owned.insert(id) && !retained.contains(&id) {
                        machine.heap.free(&buffer)?;
                    }
                }
                machine
                    .set_all(&results, &mut retained.iter().map(|id| Val::Scalar(owned.contains(id).into())).collect());
                Ok(())
            })
        }
        _ => Err(unknown(compiler, op)),
    }
}
