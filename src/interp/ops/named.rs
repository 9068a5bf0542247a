//! The indexing maps and bodies that the names of `linalg` ops imply.

use super::arith::apply;
use super::linalg::{Body, Nest, Reading};
use super::unknown;
use crate::interp::compile::Compiler;
use crate::interp::fault::{Result, malformed};
use crate::interp::machine::Val;
use crate::interp::number::Element;
use crate::interp::{constants, scalar};
use crate::ir::{AffineExpr, AffineMap, AffineOp, Op};

/// From the operands' elements and the loop indices to the output's element.
pub(super) type Formula = Box<dyn Fn(&[Val], &[i64]) -> Result<Val>>;

/// The axes of the two inputs and of the output, a letter each.
fn contraction(name: &str) -> Option<[&'static str; 3]> {
    Some(match name.trim_start_matches("quantized_").trim_end_matches("_unsigned") {
        "dot" => ["k", "k", ""],
        "matvec" => ["mk", "k", "m"],
        "vecmat" => ["k", "kn", "n"],
        "matmul" => ["mk", "kn", "mn"],
        "matmul_transpose_a" => ["km", "kn", "mn"],
        "matmul_transpose_b" => ["mk", "nk", "mn"],
        "batch_matvec" => ["bmk", "bk", "bm"],
        "batch_vecmat" => ["bk", "bkn", "bn"],
        "batch_matmul" => ["bmk", "bkn", "bmn"],
        "batch_matmul_transpose_a" => ["bkm", "bkn", "bmn"],
        "batch_matmul_transpose_b" => ["bmk", "bnk", "bmn"],
        "batch_reduce_matmul" => ["bmk", "bkn", "mn"],
        "mmt4d" => ["mkxz", "nkyz", "mnxy"],
        "batch_mmt4d" => ["bmkxz", "bnkyz", "bmnxy"],
        _ => return None,
    })
}

/// The same for a convolution or pooling, whose name spells its layouts. Capitals are the window's axes.
fn window(name: &str) -> Option<[String; 3]> {
    let words: Vec<&str> = name.split('_').collect();
    let (input, filter) = match words[..] {
        ["conv", rank] => (&"dhw"[3 - ["1d", "2d", "3d"].iter().position(|&word| word == rank)? - 1..], None),
        ["conv", _, input, filter, ..] | ["depthwise", "conv", _, input, filter, ..] => (input, Some(filter)),
        ["pooling", input, ..] => (input, None),
        _ => return None,
    };
    let filter = filter.map_or_else(|| input.replace(['n', 'c'], ""), str::to_owned);
    let output = match words[0] {
        "conv" => input.replace('c', "f"),
        _ => input.chars().chain(filter.chars().filter(|&axis| axis == 'm')).collect(),
    };
    Some([input.into(), filter.replace('d', "D").replace('h', "H").replace('w', "W"), output])
}

pub(super) fn maps(compiler: &Compiler, op: Op, name: &str) -> Result<Vec<AffineMap>> {
    let module = compiler.module;
    let given = module.array_attr(op, "indexing_maps");
    if !given.is_empty() {
        return given.iter().map(|&map| module.as_map(map).cloned().ok_or_else(malformed)).collect();
    }
    if let Some(axes) = contraction(name).map(|axes| axes.map(String::from)).or_else(|| window(name)) {
        return lettered(compiler, op, &axes);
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

/// The loops are the output's axes, and then the others in the order in which the inputs have them.
fn lettered(compiler: &Compiler, op: Op, [input, filter, output]: &[String; 3]) -> Result<Vec<AffineMap>> {
    let module = compiler.module;
    let mut loops: Vec<char> = output.chars().collect();
    let is_window = filter.contains(char::is_uppercase);
    loops.extend(if is_window { filter } else { input }.chars().filter(|&axis| !output.contains(axis)));
    let dim = |axis: char| AffineExpr::Dim(loops.iter().position(|&found| found == axis).unwrap_or(0) as u32);
    let scaled = |axis: char, attr: &str, position: usize| -> Result<AffineExpr> {
        let factors =
            module.attr(op, attr).map(|attr| constants::numbers(module, attr)).transpose()?.unwrap_or_default();
        let factor = factors.get(position).or(factors.first()).map_or(1, |&factor| factor as i64);
        Ok(AffineExpr::binary(AffineOp::Mul, dim(axis), AffineExpr::Constant(factor)))
    };
    let slides = |axis: char| match filter
        .chars()
        .filter(char::is_ascii_uppercase)
        .position(|found| found == axis.to_ascii_uppercase())
    {
        Some(at) => Ok(AffineExpr::binary(
            AffineOp::Add,
            scaled(axis, "strides", at)?,
            scaled(axis.to_ascii_uppercase(), "dilations", at)?,
        )),
        None => Ok(dim(axis)),
    };
    let map = |results| AffineMap { dims: loops.len() as u32, symbols: 0, results };
    let mut maps = vec![map(input.chars().map(slides).collect::<Result<_>>()?), map(filter.chars().map(dim).collect())];
    maps.resize(module.operands(op).len() - 1, map(Vec::new()));
    maps.push(map(output.chars().map(dim).collect()));
    Ok(maps)
}

pub(super) fn nest(compiler: &Compiler, op: Op, name: &str, maps: Vec<AffineMap>) -> Result<Nest> {
    let types =
        compiler.module.operands(op).iter().map(|&value| compiler.element(value)).collect::<Result<Vec<_>>>()?;
    let (last, to) = (types.len() - 1, types[types.len() - 1]);
    let is_signed = !name.ends_with("unsigned") && compiler.keyword(op, "cast") != Some("cast_unsigned");
    let mut readings = vec![Reading::Computes; types.len()];
    let is_accumulating = name == "contract" || contraction(name).is_some() || window(name).is_some();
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
