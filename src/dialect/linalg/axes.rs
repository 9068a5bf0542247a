//! The operands and indexing maps that the names of `linalg` ops imply.

use crate::ir::{AffineExpr, AffineMap, AffineOp, Shape};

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

/// Whether the op adds to its output, or combines a window with it.
pub(crate) fn accumulates(name: &str) -> bool {
    name == "contract"
        || contraction(name).is_some()
        || ["conv", "depthwise", "pooling"].iter().any(|kind| name.starts_with(kind))
}

/// How many inputs the op has, or the function of a `linalg.elementwise`.
pub(crate) fn input_count(name: &str) -> usize {
    match name.trim_end_matches("_signed").trim_end_matches("_unsigned") {
        _ if name.starts_with("quantized_") || name.ends_with("_q") => 4,
        "select" | "fill_rng_2d" => 3,
        "add" | "sub" | "mul" | "div" | "max" | "min" | "powf" | "elemwise_binary" => 2,
        _ => 1 + usize::from(accumulates(name)),
    }
}

/// None unless the op is a contraction or has a window, whose `strides` and `dilations` `factors` gives for a rank.
/// The loops are the output's axes, and then the others in the order in which the inputs have them.
pub(crate) fn implied_maps<E>(
    name: &str,
    factors: impl Fn(&str, usize) -> Result<Shape, E>,
) -> Result<Option<Vec<AffineMap>>, E> {
    let Some([input, filter, output]) = contraction(name).map(|axes| axes.map(String::from)).or_else(|| window(name))
    else {
        return Ok(None);
    };
    let window = filter.replace(char::is_lowercase, "");
    let (strides, dilations) = match window.len() {
        0 => Default::default(),
        rank => (factors("strides", rank)?, factors("dilations", rank)?),
    };
    let mut loops = output.clone();
    loops.extend(if window.is_empty() { &input } else { &filter }.chars().filter(|&axis| !output.contains(axis)));
    let dim = |axis: char| AffineExpr::Dim(loops.find(axis).unwrap_or(0) as u32);
    let scaled = |axis, factor| AffineExpr::binary(AffineOp::Mul, dim(axis), AffineExpr::Constant(factor));
    let slides = |axis: char| {
        let within = axis.to_ascii_uppercase();
        let moved =
            |at: usize| AffineExpr::binary(AffineOp::Add, scaled(axis, strides[at]), scaled(within, dilations[at]));
        window.find(within).map_or(dim(axis), moved)
    };
    let map = |results| AffineMap { dims: loops.len() as u32, symbols: 0, results };
    let mut maps = vec![map(input.chars().map(slides).collect()), map(filter.chars().map(dim).collect())];
    maps.resize(input_count(name), map(Vec::new()));
    maps.push(map(output.chars().map(dim).collect()));
    Ok(Some(maps))
}
