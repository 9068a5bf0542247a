//! Work that outlasts its op: DMA, and the tasks of `async`, `omp` and `gpu`. Each runs only when it is waited for.
//!
//! These ops may be kept as text, so operands are told apart by their order and their values.

use std::rc::Rc;

use super::control::one_of;
use crate::interp::array::Array;
use crate::interp::compile::{Compiler, Mixed, action, unknown};
use crate::interp::fault::{FaultKind, Result, malformed};
use crate::interp::machine::{Action, Machine, Queue, Register};
use crate::interp::storage::Kind;
use crate::interp::value::Val;
use crate::ir::Op;

pub(super) fn compile(compiler: &mut Compiler, op: Op, _name: &str) -> Result<Action> {
    let (module, operands, results) = (compiler.module, compiler.operands(op, 0), compiler.results(op));
    let args = module.entry_block(op, 0).map_or(0, |block| module.args(block).len());
    match module.op_name(op) {
        "async.execute" => task(compiler, op, Queue::Async, args),
        "omp.task" if args == 0 => task(compiler, op, Queue::OpenMp, 0),
        "async.await" => action(move |machine| {
            let futures = machine.take_all(&operands);
            let mut values = wait(machine, op, &futures)?;
            machine.set_all(&results, &mut values);
            Ok(())
        }),
        "async.create_group" | "async.add_to_group" => compiler.value(op, |_| Ok(Val::Undefined)),
        "async.await_all" => action(|machine| machine.finish_queue(Queue::Async)),
        "omp.taskwait" | "omp.barrier" => action(|machine| machine.finish_queue(Queue::OpenMp)),
        "omp.parallel" | "omp.single" | "omp.taskgroup" if args == 0 => {
            let body = one_of(compiler, op, |_| Ok(0));
            action(move |machine| body(machine).and_then(|()| machine.finish_queue(Queue::OpenMp)))
        }
        "gpu.alloc" => {
            let form = compiler.result_form(op)?;
            let sizes = Vec::from_iter(module.operands(op).iter().copied().filter(|&size| module.is_index(size)));
            let sizes = Mixed::new(form.ranked()?, compiler.uses(op, &sizes))?;
            compiler.value(op, move |machine| machine.heap.allocate_as(Kind::Device, &form, &sizes.get(machine)?, 0))
        }
        "gpu.terminator" => action(|_| Ok(())),
        "gpu.wait" | "gpu.memcpy" | "gpu.memset" | "gpu.dealloc" => action(move |machine| {
            let (buffers, mut tokens): (Vec<_>, Vec<_>) =
                machine.take_all(&operands).into_iter().partition(|it| it.array().is_some());
            let element = tokens.pop_if(|_| machine.module.op_name(op) == "gpu.memset");
            let work = move |machine: &mut Machine| {
                wait(machine, op, &tokens)?;
                match &buffers[..] {
                    [Val::Array(target), Val::Array(source)] => machine.heap.transfer(source, target)?,
                    [Val::Array(target)] if let Some(element) = &element => {
                        let source = machine.heap.splat(target.element, &target.sizes, element.content())?;
                        machine.heap.transfer(&source, target)?
                    }
                    [Val::Array(buffer)] => machine.heap.free_from(Kind::Device, buffer)?,
                    _ => {}
                }
                Ok(Vec::new())
            };
            let Some(&token) = results.first() else { return work(machine).map(drop) };
            machine.defer(Queue::Async, Box::new(work)).map(|task| machine.set(token, Val::Future(task, 0)))
        }),
        "memref.dma_start" => action(move |machine| {
            let mut rest = &operands[..];
            let (source, target) = (element(machine, &mut rest)?, element(machine, &mut rest)?);
            let count = machine.index(*rest.split_off_first().ok_or_else(malformed)?)?;
            let queue = tag(machine, &mut rest)?;
            if !rest.is_empty() {
                return Err(FaultKind::Unsupported.because("a strided DMA"));
            }
            let run = |first| Array { sizes: [count][..].into(), strides: [1][..].into(), ..first }.within_storage();
            let (source, target) = (run(source)?, run(target)?);
            let work = move |machine: &mut Machine| machine.heap.transfer(&source, &target).map(|()| Vec::new());
            machine.defer(queue, Box::new(work)).map(drop)
        }),
        "memref.dma_wait" => {
            action(move |machine| tag(machine, &mut &operands[..]).and_then(|tag| machine.finish_queue(tag)))
        }
        _ => Err(unknown(compiler, op)),
    }
}

/// The region runs after the tasks among the operands, of which the last `args` give its arguments.
fn task(compiler: &mut Compiler, op: Op, queue: Queue, args: usize) -> Result<Action> {
    let (operands, results, body) = (compiler.operands(op, 0), compiler.results(op), Rc::new(compiler.region(op, 0)));
    let first_arg = operands.len().checked_sub(args).ok_or_else(malformed)?;
    action(move |machine| {
        let (frame, body) = (machine.capture()?, body.clone());
        let futures = if queue == Queue::Async { machine.take_all(&operands) } else { Vec::new() };
        let work = move |machine: &mut Machine| {
            let mut values = wait(machine, op, &futures)?.into_iter().skip(first_arg).collect();
            machine.run_in_frame(frame.into_iter(), &body, &mut values).map(|()| values)
        };
        let task = machine.defer(queue, Box::new(work))?;
        results.iter().zip(0..).for_each(|(&result, number)| machine.set(result, Val::Future(task, number)));
        Ok(())
    })
}

/// The value of each future. A token that no task made may stand for the work of an external function.
fn wait(machine: &mut Machine, op: Op, futures: &[Val]) -> Result<Vec<Val>> {
    let value = |future: &Val| match *future {
        Val::Future(task, 0) => machine.finish(task).map(|_| Val::Undefined),
        Val::Future(task, number) => machine.finish(task)?.get(number as usize - 1).cloned().ok_or_else(malformed),
        _ if machine.externals.are_modelled() => machine.call_outside(op, &mut Vec::new()).map(|()| Val::Undefined),
        _ => Ok(Val::Undefined),
    };
    futures.iter().map(value).collect()
}

/// Takes a memref and its indices off `operands`, and gives a view of that element.
fn element(machine: &mut Machine, operands: &mut &[Register]) -> Result<Array> {
    let whole = machine.array(*operands.split_off_first().ok_or_else(malformed)?)?;
    let index = machine.indices(operands.split_off(..whole.sizes.len()).ok_or_else(malformed)?)?;
    machine.heap.check_live(&whole.storage)?;
    Ok(Array { base: whole.locate(&index)? as i64, offset: 0, ..whole.with_axes(&[]) })
}

fn tag(machine: &mut Machine, operands: &mut &[Register]) -> Result<Queue> {
    element(machine, operands).map(|tag| Queue::Dma(tag.storage.id, tag.address(&[])))
}
