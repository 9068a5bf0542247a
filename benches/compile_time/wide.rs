//! Programs that grow in width: in parameters, operands, results, or buffers that are live at once.

use std::io::{Result, Write};

const ROW: &str = "tensor<32xf32>";

pub struct Shape {
    pub name: &'static str,
    pub flags: &'static [&'static str],
    /// The greatest width to measure.
    pub width: u32,
    pub write: fn(&mut dyn Write, usize) -> Result<()>,
}

pub const SHAPES: [Shape; 7] = [
    Shape { name: "parameters", flags: &[], width: 20_000, write: parameters },
    Shape { name: "concat", flags: &[], width: 20_000, write: concat },
    Shape { name: "shift", flags: &[], width: 20_000, write: shift },
    Shape { name: "blocks", flags: &[], width: 20_000, write: blocks },
    Shape { name: "call", flags: &[], width: 12_000, write: call },
    Shape { name: "results", flags: &["--modify-public-functions"], width: 12_000, write: call },
    Shape { name: "exits", flags: &[], width: 2_000, write: exits },
];

/// `width` items, between commas.
fn list(width: usize, item: impl Fn(usize) -> String) -> String {
    (0..width).map(item).collect::<Vec<String>>().join(", ")
}

fn names(prefix: &str, width: usize) -> String {
    list(width, |n| format!("%{prefix}{n}"))
}

fn rows(width: usize) -> String {
    list(width, |_| ROW.into())
}

fn params(width: usize) -> String {
    list(width, |n| format!("%in{n}: {ROW}"))
}

fn multiply(out: &mut dyn Write, product: &str, left: &str, right: &str) -> Result<()> {
    writeln!(out, "  %{product}_out = tensor.empty() : {ROW}")?;
    writeln!(
        out,
        "  %{product} = linalg.mul ins(%{left}, %{right} : {ROW}, {ROW}) outs(%{product}_out : {ROW}) -> {ROW}"
    )
}

/// The product of all parameters.
fn parameters(out: &mut dyn Write, width: usize) -> Result<()> {
    writeln!(out, "func.func @product(%p0: {ROW}, {}) -> {ROW} {{", params(width))?;
    (0..width).try_for_each(|n| multiply(out, &format!("p{}", n + 1), &format!("p{n}"), &format!("in{n}")))?;
    writeln!(out, "  return %p{width} : {ROW}\n}}")
}

/// The powers of a row, end to end.
fn concat(out: &mut dyn Write, width: usize) -> Result<()> {
    let whole: String = format!("tensor<{}xf32>", 32 * width);
    writeln!(out, "func.func @powers(%p0: {ROW}) -> {whole} {{")?;
    (1..width).try_for_each(|n| multiply(out, &format!("p{n}"), &format!("p{}", n - 1), "p0"))?;
    writeln!(out, "  %whole = tensor.concat dim(0) {} : ({}) -> {whole}", names("p", width), rows(width))?;
    writeln!(out, "  return %whole : {whole}\n}}")
}

/// A delay line: each iteration pushes a new row in front, and drops the last.
fn shift(out: &mut dyn Write, width: usize) -> Result<()> {
    let (types, inits) = (rows(width), list(width, |n| format!("%tap{n} = %in{n}")));
    writeln!(out, "func.func @delay(%one: index, %end: index, {}) -> ({types}) {{", params(width))?;
    writeln!(out, "  {} = scf.for %t = %one to %end step %one iter_args({inits}) -> ({types}) {{", names("r", width))?;
    multiply(out, "front", "tap0", &format!("tap{}", width - 1))?;
    writeln!(out, "  scf.yield %front, {} : {types}\n  }}", names("tap", width - 1))?;
    writeln!(out, "  return {} : {types}\n}}", names("r", width))
}

/// Makes `width` rows and then uses them, last first. `between` follows each row that is made.
fn kept_rows(out: &mut dyn Write, width: usize, between: fn(usize) -> String) -> Result<()> {
    writeln!(out, "func.func @kept(%k0: {ROW}, %stop: i1, %at: index, %none: f32) -> f32 {{")?;
    for n in 1..=width {
        multiply(out, &format!("k{n}"), &format!("k{}", n - 1), "k0")?;
        writeln!(out, "{}", between(n))?;
    }
    multiply(out, &format!("u{width}"), "k0", &format!("k{width}"))?;
    (0..width).rev().try_for_each(|n| multiply(out, &format!("u{n}"), &format!("u{}", n + 1), &format!("k{n}")))?;
    writeln!(out, "  %element = tensor.extract %u0[%at] : {ROW}\n  return %element : f32\n}}")
}

/// The rows live through a chain of branches that meet again.
fn blocks(out: &mut dyn Write, width: usize) -> Result<()> {
    kept_rows(out, width, |n| format!("  cf.cond_br %stop, ^side{n}, ^on{n}\n^side{n}:\n  cf.br ^on{n}\n^on{n}:"))
}

/// After each row there is a way out, which must free all rows so far.
fn exits(out: &mut dyn Write, width: usize) -> Result<()> {
    kept_rows(out, width, |n| format!("  cf.cond_br %stop, ^out{n}, ^on{n}\n^out{n}:\n  return %none : f32\n^on{n}:"))
}

/// Two steps, each of which multiplies every row by its mirror image.
fn call(out: &mut dyn Write, width: usize) -> Result<()> {
    let types: String = rows(width);
    writeln!(out, "func.func private @mirror({}) -> ({types}) {{", params(width))?;
    (0..width).try_for_each(|n| multiply(out, &format!("m{n}"), &format!("in{n}"), &format!("in{}", width - 1 - n)))?;
    writeln!(out, "  return {} : {types}\n}}", names("m", width))?;
    writeln!(out, "func.func @steps({}) -> ({types}) {{", params(width))?;
    for (from, to) in [("in", "once"), ("once", "twice")] {
        writeln!(out, "  {} = call @mirror({}) : ({types}) -> ({types})", names(to, width), names(from, width))?;
    }
    writeln!(out, "  return {} : {types}\n}}", names("twice", width))
}
