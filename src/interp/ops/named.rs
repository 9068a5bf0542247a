//! The indexing maps and bodies that the names of `linalg` ops imply.

use super::arith::apply;
use super::nest::{Body, Formula, Nest, Reading};
use crate::dialect::linalg::axes;
use crate::interp::compile::{Compiler, unknown};
use crate::interp::fault::{Result, malformed};
use crate::interp::number::Element;
use crate::interp::value::Val;
use crate::interp::{constants, scalar};
use crate::ir::{AffineExpr, AffineMap, Op, Shape};

pub(super) fn maps(compiler: &Compiler, op: Op, name: &str) -> Result<Vec<AffineMap>> {
    let module = compiler.module;
    let given = module.array_attr(op, "indexing_maps");
    if !given.is_empty() {
        return given.iter().map(|&map| module.as_map(map).cloned().ok_or_else(malformed)).collect();
    }
    let factors = |attr: &str, rank: usize| -> Result<Shape> {
        let stated = module.attr(op, attr).map_or(Ok(vec![1]), |attr| constants::numbers(module, attr))?;
        Ok(stated.iter().cycle().take(rank).map(|&factor| factor as i64).collect())
    };
    if let Some(maps) = axes::implied_maps(name, factors)? {
        return Ok(maps);
    }
    let ranks: Vec<usize> =
        module.operands(op).iter().map(|&value| module.shape(module.type_of(value)).map_or(0, <[_]>::len)).collect();
    let dims = ranks.iter().copied().max().unwrap_or(0) as u32;
    let map = |axes: &mut dyn Iterator<Item = u32>| AffineMap {
        dims,
        symbols: 0,
        results: axes.map(AffineExpr::Dim).collect(),
    };
    let (dropped, permutation) = (module.ints_attr(op, "dimensions"), module.ints_attr(op, "permutation"));
    let of_operand = |(number, &rank): (usize, &usize)| match name {
        "transpose" if number == 0 => map(&mut (0..dims)
            .filter_map(|axis| Some(permutation.iter().position(|&from| from == i64::from(axis))? as u32))),
        "reduce" | "broadcast" if rank < dims as usize => {
            map(&mut (0..dims).filter(|&axis| !dropped.contains(&axis.into())))
        }
        _ => map(&mut (0..rank as u32)),
    };
    Ok(ranks.iter().enumerate().map(of_operand).collect())
}

pub(super) fn nest(compiler: &Compiler, op: Op, name: &str, maps: Vec<AffineMap>) -> Result<Nest> {
    let types =
        compiler.module.operands(op).iter().map(|&value| compiler.element(value)).collect::<Result<Vec<_>>>()?;
    let (last, to) = (types.len() - 1, types[types.len() - 1]);
    let is_signed = !name.ends_with("unsigned") && compiler.keyword(op, "cast") != Some("cast_unsigned");
    let mut readings = vec![Reading::Computes; types.len()];
    let is_accumulating = axes::accumulates(name);
    if !is_accumulating {
        readings[last] = Reading::Ignores;
    }
    let operand = move |values: &[Val], number: usize| -> Result<u64> {
        Ok(types[number].convert(to, is_signed, values[number].bits()?))
    };
    let function = |name: &str| function(name, to).ok_or_else(|| unknown(compiler, op));
    let formula: Formula = match name {
        "copy" | "fill" | "transpose" | "broadcast" => {
            readings[0] = Reading::Moves;
            Box::new(move |values, _| {
                values[0].content().map_or(Ok(Val::Undefined), |_| operand(values, 0).map(Val::Scalar))
            })
        }
        "fill_rng_2d" if last == 3 => Box::new(move |values, point| random(values, point, to)),
        "select" if last == 3 => Box::new(|values, _| Ok(values[if values[0].bits()? != 0 { 1 } else { 2 }].clone())),
        _ if name.starts_with("pooling") => {
            let combine = function(&name.splitn(3, '_').last().unwrap_or_default().replace("sum", "add"))?;
            readings[1] = Reading::Ignores;
            Box::new(move |values, _| apply(&combine, [values[last].bits()?, operand(values, 0)?, 0]).map(Val::Scalar))
        }
        _ if is_accumulating => {
            let (add, sub, mul) = (function("add")?, function("sub")?, function("mul")?);
            Box::new(move |values, _| {
                let factor = |number| match last {
                    4 => apply(&sub, [operand(values, number)?, operand(values, number + 2)?, 0]),
                    _ => operand(values, number),
                };
                apply(&add, [values[last].bits()?, apply(&mul, [factor(0)?, factor(1)?, 0])?, 0]).map(Val::Scalar)
            })
        }
        _ => {
            let default = match name {
                "elemwise_unary" => "exp",
                "elemwise_binary" => "add",
                _ => name,
            };
            let kernel = function(compiler.keyword(op, "kind").or(compiler.keyword(op, "fun")).unwrap_or(default))?;
            Box::new(move |values, _| {
                let mut inputs = [0; 3];
                for (number, input) in inputs.iter_mut().enumerate().take(last) {
                    *input = operand(values, number)?;
                }
                apply(&kernel, inputs).map(Val::Scalar)
            })
        }
    };
    Ok(Nest { maps, readings, body: Body::Formula(formula) })
}

/// One of `linalg`'s functions, for elements of this type.
fn function(name: &str, of: Element) -> Option<scalar::Kernel> {
    let name = match (name.trim_end_matches("_signed"), of.is_float()) {
        ("add", false) if of.width() == 1 => "ori",
        ("abs", true) => "absf",
        ("div", true) => "divf",
        ("div", false) => "divsi",
        ("div_unsigned", false) => "divui",
        ("max" | "max_unsigned", true) => "maximumf",
        ("min" | "min_unsigned", true) => "minimumf",
        ("max", false) => "maxsi",
        ("min", false) => "minsi",
        ("max_unsigned", false) => "maxui",
        ("min_unsigned", false) => "minui",
        (name, _) => name,
    };
    scalar::combiner(name, of)
}

/// Two rounds of a linear congruential generator, scaled to the range that the first operands give.
fn random(values: &[Val], point: &[i64], to: Element) -> Result<Val> {
    let round = |state: i32, &at: &i64| state.wrapping_add(at as i32).wrapping_mul(1_103_515_245).wrapping_add(12345);
    let (low, high) = (f64::from_bits(values[0].bits()?), f64::from_bits(values[1].bits()?));
    let state = point.iter().fold(values[2].bits()? as i32, round);
    Ok(Val::Scalar(to.encode((f64::from(state) + f64::from(i32::MAX)) * ((high - low) * 2.328_306_4e-10) + low)))
}
