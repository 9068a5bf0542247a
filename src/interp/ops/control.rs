//! Calls, branches and sequential loops.

use crate::interp::compile::{Compiler, action, unknown};
use crate::interp::constants;
use crate::interp::fault::{FaultKind, Result, malformed};
use crate::interp::machine::{Action, Exit, Machine, Register, Selector};
use crate::interp::number::Element;
use crate::interp::value::Val;
use crate::ir::{Block, Map, Op};

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let (module, results) = (compiler.module, compiler.results(op));
    match name {
        "call" => {
            let callee = compiler.symbols.resolve(module, op, "callee")?;
            Ok(call(compiler.operands(op, 0), results, move |_| Ok(callee)))
        }
        "call_indirect" => {
            let callee = compiler.operand(op, 0)?;
            let find = move |machine: &Machine| match machine.get(callee) {
                Val::Function(function) => Ok(*function),
                _ => Err(malformed()),
            };
            Ok(call(compiler.operands(op, 1), results, find))
        }
        "constant" => {
            let function = compiler.symbols.resolve(module, op, "value")?;
            compiler.value(op, move |_| Ok(Val::Function(function)))
        }
        "assert" => {
            let (condition, message) = (compiler.operand(op, 0)?, module.str_attr(op, "msg").unwrap_or_default());
            let message = format!("the assertion \"{message}\" fails");
            action(move |machine| FaultKind::Trap.unless(machine.index(condition)? != 0, || message.clone()))
        }
        "execute_region" => Ok(one_of(compiler, op, |_| Ok(0))),
        "if" => {
            let condition = compiler.operand(op, 0)?;
            Ok(one_of(compiler, op, move |machine| Ok(usize::from(machine.index(condition)? == 0))))
        }
        "index_switch" => {
            let cases = module.ints_attr(op, "cases").iter().map(|&case| case as u64).collect();
            let select = case_of(compiler.operand(op, 0)?, cases);
            Ok(one_of(compiler, op, select))
        }
        "for" => {
            let (bounds, element) = (compiler.operands(op, 0), compiler.element(module.operand(op, 0))?);
            let is_unsigned = module.attr(op, "unsignedCmp").is_some();
            let number = move |bits| if is_unsigned { i128::from(bits) } else { element.signed(bits).into() };
            let range = move |machine: &Machine| {
                let [lower, upper, step] = [0, 1, 2].map(|index| machine.get(bounds[index]).bits().map(number));
                Ok([lower?, upper?, step?])
            };
            let inits = compiler.operands(op, 3);
            Ok(counted(compiler, op, inits, element, range))
        }
        "while" => {
            let (inits, before, after) = (compiler.operands(op, 0), compiler.region(op, 0), compiler.region(op, 1));
            action(move |machine| {
                let mut values = machine.take_all(&inits);
                loop {
                    machine.run(&before, &mut values)?;
                    if values.remove(0).bits()? == 0 {
                        machine.set_all(&results, &mut values);
                        return Ok(());
                    }
                    machine.run(&after, &mut values)?;
                }
            })
        }
        _ => Err(unknown(compiler, op)),
    }
}

fn call(args: Vec<Register>, results: Vec<Register>, callee: impl Fn(&Machine) -> Result<Op> + 'static) -> Action {
    Box::new(move |machine| {
        let mut values = machine.take_all(&args);
        machine.call(callee(machine)?, &mut values)?;
        machine.set_all(&results, &mut values);
        Ok(())
    })
}

/// Runs the one region that `select` names.
pub(super) fn one_of(compiler: &mut Compiler, op: Op, select: impl Fn(&Machine) -> Result<usize> + 'static) -> Action {
    let regions: Vec<_> = (0..compiler.module.regions(op).len()).map(|index| compiler.region(op, index)).collect();
    let results = compiler.results(op);
    Box::new(move |machine| {
        let mut values = Vec::new();
        if let Some(region) = regions.get(select(machine)?) {
            machine.run(region, &mut values)?;
        }
        machine.set_all(&results, &mut values);
        Ok(())
    })
}

/// A loop over the lower bound, upper bound and step that `range` gives.
pub(super) fn counted(
    compiler: &mut Compiler,
    op: Op,
    inits: Vec<Register>,
    counter: Element,
    range: impl Fn(&Machine) -> Result<[i128; 3]> + 'static,
) -> Action {
    let (body, results) = (compiler.region(op, 0), compiler.results(op));
    Box::new(move |machine| {
        let ([mut at, upper, step], mut values) = (range(machine)?, machine.take_all(&inits));
        FaultKind::Trap.unless(step > 0 || at >= upper, || format!("the loop's step is {step}"))?;
        while at < upper {
            values.insert(0, Val::Scalar(counter.wrap(at as u64)));
            machine.run(&body, &mut values)?;
            at += step;
        }
        machine.set_all(&results, &mut values);
        Ok(())
    })
}

/// Zero for the default, and otherwise one more than the position of the case.
fn case_of(flag: Register, cases: Vec<u64>) -> Selector {
    Box::new(move |machine| {
        let flag = machine.get(flag).bits()?;
        Ok(cases.iter().position(|&case| case == flag).map_or(0, |position| position + 1))
    })
}

/// How the block ends, if `op` is a terminator that only passes values on.
pub(in crate::interp) fn exit(compiler: &mut Compiler, op: Op, numbers: &Map<Block, usize>) -> Option<Exit> {
    let (module, mut operands) = (compiler.module, compiler.operands(op, 0));
    let flag = operands.first().copied();
    let select: Selector = match module.op_name(op) {
        "func.return"
        | "scf.yield"
        | "scf.condition"
        | "scf.reduce"
        | "scf.reduce.return"
        | "affine.yield"
        | "async.yield"
        | "omp.terminator"
        | "linalg.yield"
        | "tensor.yield"
        | "vector.yield"
        | "memref.alloca_scope.return" => {
            return Some(Exit::Yield(operands));
        }
        "cf.br" => Box::new(|_| Ok(0)),
        "cf.cond_br" => case_of(flag?, vec![0]),
        "cf.switch" => {
            let cases = module.attr(op, "case_values").map(|cases| constants::numbers(module, cases));
            case_of(flag?, cases.transpose().ok()?.unwrap_or_default())
        }
        _ => return None,
    };
    let mut targets = Vec::new();
    for successor in module.successors(op).iter().rev() {
        let passed = operands.split_off(operands.len().checked_sub(module.args(*successor).len())?);
        targets.push((*numbers.get(successor)?, passed));
    }
    targets.reverse();
    Some(Exit::Branch(module.span(op), select, targets))
}
