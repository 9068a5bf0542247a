//! How fast bufsat's output runs on `mlir-runner -O3`, beside that of the best mlir-opt pipeline.

mod common;
#[path = "common/pipelines.rs"]
mod pipelines;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Options, Result, bufsat_opt, output_of, print_table};
use pipelines::pipelines;

const DRIVER: &str = include_str!("programs/driver.mlir");

/// The name, the text and the number of steps.
const PROGRAMS: [(&str, &str, u32); 3] = [
    ("stencil", include_str!("programs/stencil.mlir"), 200),
    ("optimizer", include_str!("programs/optimizer.mlir"), 100),
    ("decoder", include_str!("programs/decoder.mlir"), 400),
];

/// The side of a square of `f32`, which then takes 4 MiB.
const SIZE: u32 = 1024;

/// How many of the pipelines that were fastest in one run are run again.
const FINALISTS: usize = 3;

const LOWERING: &str = "--convert-bufferization-to-memref --convert-linalg-to-loops --expand-strided-metadata \
    --lower-affine --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts";

fn main() -> Result<()> {
    let Some(options) = Options::of_bench_run() else { return Ok(()) };
    let mut rows = Vec::new();
    for (name, text, steps) in PROGRAMS.into_iter().filter(|(name, ..)| options.selects(name)) {
        let (size, steps) = if options.quick { (64, 10) } else { (SIZE, steps) };
        let directory = tempfile::tempdir()?;
        let input = directory.path().join("input.mlir");
        let text = format!("{DRIVER}\n{text}").replace("$STEPS", &steps.to_string());
        fs::write(&input, text.replace("$SIZE", &size.to_string()).replace("$INNER", &(size - 2).to_string()))?;
        let (ours, theirs) = compare(&options, &input)?;
        eprintln!("{name}: the fastest pipeline is {:?}", theirs.flags);
        let [ours, theirs] = [ours, theirs].map(|program| program.seconds);
        rows.push(vec![name.into(), format!("{ours:.4}"), format!("{theirs:.4}"), format!("{:.2}", theirs / ours)]);
    }
    print_table(&["program", "bufsat, s", "best mlir-opt pipeline, s", "times as fast"], rows);
    Ok(())
}

/// bufsat's program, and the fastest of mlir-opt's that compute the same value.
fn compare(options: &Options, input: &Path) -> Result<(Program, Program)> {
    let mut ours = Program::new(options, input.with_file_name("bufsat.mlir"), &output_of(bufsat_opt().arg(input))?)?;
    let (mut rivals, mut seen) = (Vec::new(), HashSet::new());
    for (number, flags) in pipelines().into_iter().enumerate().step_by(if options.quick { 23 } else { 1 }) {
        let Ok(text) = output_of(options.mlir_opt().args(&flags).arg(input)) else { continue };
        if seen.insert(text.clone()) {
            match Program::new(options, input.with_file_name(format!("{number}.mlir")), &text) {
                Ok(rival) if rival.bits == ours.bits => rivals.push(Program { flags, ..rival }),
                Ok(_) => eprintln!("another value than bufsat's comes from {flags:?}"),
                Err(_) => eprintln!("no program that runs comes from {flags:?}"),
            }
        }
    }
    let by_time = |a: &Program, b: &Program| a.seconds.total_cmp(&b.seconds);
    rivals.sort_by(by_time);
    rivals.truncate(FINALISTS);
    for _ in 1..options.runs() {
        std::iter::once(&mut ours).chain(&mut rivals).try_for_each(|program| program.run(options))?;
    }
    Ok((ours, rivals.into_iter().min_by(by_time).ok_or("no mlir-opt pipeline computes bufsat's value")?))
}

/// A file in the LLVM dialect that has run at least once.
struct Program {
    path: PathBuf,
    flags: Vec<String>,
    /// Of its fastest run, by its own clock, so that compilation does not count.
    seconds: f64,
    /// Of its result. No stage reorders arithmetic, so all programs must agree exactly.
    bits: i64,
}

impl Program {
    fn new(options: &Options, path: PathBuf, bufferized: &str) -> Result<Program> {
        fs::write(&path, bufferized)?;
        fs::write(&path, output_of(options.mlir_opt().args(LOWERING.split_whitespace()).arg(&path))?)?;
        let mut program = Program { path, flags: Vec::new(), seconds: f64::INFINITY, bits: 0 };
        program.run(options)?;
        Ok(program)
    }

    fn run(&mut self, options: &Options) -> Result<()> {
        let helpers = options.mlir_bin.join("../lib/libmlir_c_runner_utils.so");
        let mut runner = Command::new(options.mlir_bin.join("mlir-runner"));
        runner.args(["-O3", "-entry-point-result=void", "-shared-libs"]).arg(helpers).arg(&self.path);
        let printed = output_of(&mut runner)?;
        let (seconds, bits) = printed.trim().split_once('\n').ok_or("the program did not print two lines")?;
        (self.seconds, self.bits) = (self.seconds.min(seconds.parse()?), bits.parse()?);
        Ok(())
    }
}
