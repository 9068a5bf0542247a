//! The `affine` dialect, but for its parallel loop.

use super::{control, shaped};
use crate::interp::compile::{Applied, Compiler, action, unknown};
use crate::interp::fault::{FaultKind, Result, malformed};
use crate::interp::machine::{Action, Machine};
use crate::interp::number::Element;
use crate::interp::value::Val;
use crate::ir::{AttrKind, Op};

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let module = compiler.module;
    let mut applied =
        |first| -> Result<_> { Ok(Applied { map: compiler.map(op, "map")?, inputs: compiler.operands(op, first) }) };
    match name {
        "apply" | "min" | "max" => {
            let (applied, pick) = (applied(0)?, if name == "min" { i64::min } else { i64::max });
            compiler.value(op, move |machine| extreme(machine, &applied, pick))
        }
        "load" => {
            let index = applied(1)?;
            shaped::load(compiler, op, move |machine| index.get(machine))
        }
        "store" => {
            let index = applied(2)?;
            shaped::store(compiler, op, move |machine| index.get(machine))
        }
        "for" => {
            let lower = Applied { map: compiler.map(op, "lowerBoundMap")?, inputs: compiler.segment(op, 0) };
            let upper = Applied { map: compiler.map(op, "upperBoundMap")?, inputs: compiler.segment(op, 1) };
            let (step, inits) = (module.int_attr(op, "step").ok_or_else(malformed)?, compiler.segment(op, 2));
            let range = move |machine: &Machine| {
                Ok([extreme(machine, &lower, i64::max)?, extreme(machine, &upper, i64::min)?, step].map(i128::from))
            };
            Ok(control::counted(compiler, op, inits, Element::INDEX, range))
        }
        "if" => {
            let Some(AttrKind::IntegerSet(set)) = module.kind_of_attr(op, "condition") else { return Err(malformed()) };
            let sides = Applied { map: set.map.clone(), inputs: compiler.operands(op, 0) };
            let equalities = set.equalities.clone();
            Ok(control::one_of(compiler, op, move |machine| {
                let fails = |(&side, &is_equality): (&i64, &bool)| side < 0 || (is_equality && side > 0);
                Ok(sides.get(machine)?.iter().zip(&equalities).any(fails).into())
            }))
        }
        "delinearize_index" => {
            let (index, results) = (compiler.operand(op, 0)?, compiler.results(op));
            let basis =
                crate::interp::compile::Mixed::new(module.ints_attr(op, "static_basis"), compiler.operands(op, 1))?;
            let (&outermost, _) = results.split_first().ok_or_else(malformed)?;
            action(move |machine| {
                let mut rest = machine.index(index)?;
                for (&result, &size) in results[1..].iter().rev().zip(basis.get(machine)?.iter().rev()) {
                    FaultKind::Trap.unless(size > 0, || format!("the basis has the size {size}"))?;
                    machine.set(result, rest.rem_euclid(size));
                    rest = rest.div_euclid(size);
                }
                machine.set(outermost, rest);
                Ok(())
            })
        }
        "linearize_index" => {
            let (indices, basis) = (compiler.segment(op, 0), compiler.mixed(op, "static_basis", 1)?);
            compiler.value(op, move |machine| {
                let (indices, basis) = (machine.indices(&indices)?, basis.get(machine)?);
                let sizes = std::iter::repeat_n(1, indices.len().saturating_sub(basis.len())).chain(basis);
                Ok(Val::from(
                    indices.iter().zip(sizes).fold(0_i64, |sum, (&at, size)| sum.wrapping_mul(size).wrapping_add(at)),
                ))
            })
        }
        _ => Err(unknown(compiler, op)),
    }
}

fn extreme(machine: &Machine, applied: &Applied, pick: fn(i64, i64) -> i64) -> Result<i64> {
    applied.get(machine)?.into_iter().reduce(pick).ok_or_else(malformed)
}
