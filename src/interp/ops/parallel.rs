//! Parallel loops. Their iterations run in order, while the heap watches for races.

use super::arith::apply;
use crate::interp::array::each_index;
use crate::interp::compile::{Applied, Compiler, action};
use crate::interp::fault::{FaultKind, Result, malformed};
use crate::interp::machine::{Action, Code, Machine};
use crate::interp::number::Element;
use crate::interp::value::Val;
use crate::interp::{constants, scalar};
use crate::ir::{Op, Shape};

/// `arith`'s atomic kinds, in MLIR's numbering.
pub(super) const KINDS: [&str; 16] = [
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf", "mins", "minu",
    "mulf", "muli", "ori", "xori",
];

pub(super) fn compile(compiler: &mut Compiler, op: Op, _name: &str) -> Result<Action> {
    match compiler.module.op_name(op) {
        "scf.forall" => forall(compiler, op),
        "scf.parallel" => reducing(compiler, op),
        "affine.parallel" => affine(compiler, op),
        "gpu.launch" => launch(compiler, op),
        _ => Ok(super::control::one_of(compiler, op, |_| Ok(0))),
    }
}

/// Runs `body` on each point and `shared`, and hands what it yields to `gather`.
fn iterate(
    machine: &mut Machine,
    [lower, upper, step]: [Shape; 3],
    body: &Code,
    shared: &[Val],
    mut gather: impl FnMut(&mut Machine, Vec<Val>) -> Result<()>,
) -> Result<()> {
    if lower.len() != upper.len() || lower.len() != step.len() {
        return Err(malformed());
    }
    FaultKind::Trap.unless(step.iter().all(|&step| step > 0), || format!("the loop's steps are {step:?}"))?;
    let trips =
        |axis: usize| (upper[axis].saturating_sub(lower[axis]).max(0) as u64).div_ceil(step[axis] as u64) as i64;
    let mut iteration = 0;
    machine.heap.begin_parallel();
    each_index(&Shape::from_iter((0..lower.len()).map(trips)), |index| {
        iteration += 1;
        machine.heap.begin_iteration(iteration);
        let point = (0..index.len()).map(|axis| Val::from(lower[axis] + index[axis] * step[axis]));
        let (mut values, height) = (point.chain(shared.iter().cloned()).collect(), machine.heap.stack.len());
        machine.run(body, &mut values)?;
        machine.heap.unwind(height);
        gather(machine, values)
    })?;
    machine.heap.parallel.pop();
    Ok(())
}

/// Each thread of each block is an iteration. Tokens, clusters and memory of a block's own are not covered.
fn launch(compiler: &mut Compiler, op: Op) -> Result<Action> {
    let (module, sizes) = (compiler.module, compiler.operands(op, 0));
    let args = module.entry_block(op, 0).map_or(&[][..], |body| module.args(body));
    let is_plain = sizes.len() == 6 && args.len() == 12 && module.results(op).is_empty();
    FaultKind::Unsupported.unless(is_plain, || "a `gpu.launch` with more than its grid and blocks".into())?;
    let (mut body, is_custom) = (compiler.region(op, 0), module.is_verbatim(op));
    // The custom form names the grid's sizes before the threads.
    if is_custom {
        body[0].args[3..9].rotate_left(3);
    }
    action(move |machine| {
        let upper = machine.indices(&sizes)?;
        let shared: Vec<Val> = upper.iter().map(|&size| Val::from(size)).collect();
        iterate(machine, [Shape::from_elem(0, 6), upper, Shape::from_elem(1, 6)], &body, &shared, |_, _| Ok(()))
    })
}

/// The body reads the shared tensors as they were at the start. `parallel_insert_slice` writes the results.
fn forall(compiler: &mut Compiler, op: Op) -> Result<Action> {
    let lower = compiler.mixed(op, "staticLowerBound", 0)?;
    let (upper, step) = (compiler.mixed(op, "staticUpperBound", 1)?, compiler.mixed(op, "staticStep", 2)?);
    let (outputs, results, body) = (compiler.segment(op, 3), compiler.results(op), compiler.region(op, 0));
    action(move |machine| {
        let mut shared = Vec::new();
        for (&output, &result) in outputs.iter().zip(&results) {
            let output = machine.array(output)?;
            let copy = machine.heap.snapshot(&output)?;
            machine.set(result, copy);
            shared.push(Val::Array(output));
        }
        let bounds = [lower.get(machine)?, upper.get(machine)?, step.get(machine)?];
        iterate(machine, bounds, &body, &shared, |_, _| Ok(()))
    })
}

fn reducing(compiler: &mut Compiler, op: Op) -> Result<Action> {
    let module = compiler.module;
    let [lower, upper, step, inits] = [0, 1, 2, 3].map(|index| compiler.segment(op, index));
    let reduce = module.entry_block(op, 0).and_then(|block| module.last_op(block)).ok_or_else(malformed)?;
    let combiners: Vec<Code> = (0..inits.len()).map(|index| compiler.region(reduce, index)).collect();
    let (results, body) = (compiler.results(op), compiler.region(op, 0));
    action(move |machine| {
        let bounds = [machine.indices(&lower)?, machine.indices(&upper)?, machine.indices(&step)?];
        let mut totals = machine.take_all(&inits);
        iterate(machine, bounds, &body, &[], |machine, parts| {
            for ((total, part), combiner) in totals.iter_mut().zip(parts).zip(&combiners) {
                let mut values = vec![std::mem::take(total), part];
                machine.run(combiner, &mut values)?;
                *total = values.pop().ok_or_else(malformed)?;
            }
            Ok(())
        })?;
        machine.set_all(&results, &mut totals);
        Ok(())
    })
}

fn affine(compiler: &mut Compiler, op: Op) -> Result<Action> {
    let module = compiler.module;
    let numbers = |name| Shape::from_iter(module.array_attr(op, name).iter().filter_map(|&attr| module.as_int(attr)));
    let (step, inputs) = (numbers("steps"), compiler.operands(op, 0));
    let (lower, upper) = (compiler.map(op, "lowerBoundsMap")?, compiler.map(op, "upperBoundsMap")?);
    let (for_lower, for_upper) =
        inputs.split_at_checked((lower.dims + lower.symbols) as usize).ok_or_else(malformed)?;
    let bound = |map, inputs: &[_], groups, pick: fn(i64, i64) -> i64| -> Result<_> {
        let applied = Applied { map, inputs: inputs.to_vec() };
        let mut groups = constants::numbers(module, module.attr(op, groups).ok_or_else(malformed)?)?;
        groups.resize(step.len(), groups.first().copied().unwrap_or(1));
        Ok(move |machine: &Machine| {
            let mut limits = applied.get(machine)?.into_iter();
            let group = |&size: &u64| limits.by_ref().take(size as usize).reduce(pick).ok_or_else(malformed);
            groups.iter().map(group).collect::<Result<Shape>>()
        })
    };
    let lower = bound(lower, for_lower, "lowerBoundsGroups", i64::max)?;
    let upper = bound(upper, for_upper, "upperBoundsGroups", i64::min)?;
    let mut reductions = Vec::new();
    for (&kind, &result) in numbers("reductions").iter().zip(module.results(op)) {
        let (kind, element) = (KINDS.get(kind as usize).ok_or_else(malformed)?, compiler.element(result)?);
        reductions.push((scalar::combiner(kind, element).ok_or_else(malformed)?, identity(kind, element)));
    }
    let (results, body) = (compiler.results(op), compiler.region(op, 0));
    action(move |machine| {
        let mut totals: Vec<Val> = reductions.iter().map(|reduction| Val::Scalar(reduction.1)).collect();
        iterate(machine, [lower(machine)?, upper(machine)?, step.clone()], &body, &[], |_, parts| {
            for ((total, part), (combine, _)) in totals.iter_mut().zip(parts).zip(&reductions) {
                *total = Val::Scalar(apply(combine, [total.bits()?, part.bits()?, 0])?);
            }
            Ok(())
        })?;
        machine.set_all(&results, &mut totals);
        Ok(())
    })
}

fn identity(kind: &str, element: Element) -> u64 {
    let ones = element.wrap(u64::MAX);
    match kind {
        "mulf" | "muli" => element.encode(1.0),
        "andi" | "minu" => ones,
        "mins" => ones >> 1,
        "maxs" => ones ^ ones >> 1,
        "maximumf" => element.encode(f64::NEG_INFINITY),
        "minimumf" => element.encode(f64::INFINITY),
        "maxnumf" | "minnumf" => element.encode(f64::NAN),
        _ => 0,
    }
}
