//! What bufsat's output allocates, copies and holds, as ratios to the best mlir-opt pipeline's. The interpreter counts.

#[allow(dead_code)]
mod common;
#[path = "common/models.rs"]
mod models;
#[path = "common/pipelines.rs"]
mod pipelines;

use std::collections::BTreeSet;

use bufsat::{Interpreter, Run, Source};
use common::{Options, Result, bufsat_opt, output_of, print_table};
use rayon::prelude::*;

const FLAGS: [&[&str]; 3] = [&[], &["--workspace"], &["--cost", "memory"]];

fn main() -> Result<()> {
    let Some(options) = Options::of_bench_run() else { return Ok(()) };
    let mut rows: Vec<(&str, Vec<f64>)> = Vec::new();
    for (name, path) in models::BUNDLED.into_iter().filter(|(name, _)| options.selects(name)) {
        let expected: Run = run(&std::fs::read_to_string(path)?).ok_or("the input does not run")?;
        let count = |text: &str| run(text).filter(|run| run.results == expected.results && run.leaks.is_empty());
        let pipelines = pipelines::pipelines().into_par_iter().step_by(if options.quick { 23 } else { 1 });
        let outputs: BTreeSet<String> =
            pipelines.filter_map(|flags| output_of(options.mlir_opt().args(flags).arg(path)).ok()).collect();
        let rivals = outputs.par_iter().filter_map(|text| count(text)).map(|run| run.counts);
        let best = rivals.min_by_key(|counts| (counts.overhead(), counts.peak)).ok_or("no pipeline is right")?;
        let mut ratios: Vec<f64> = Vec::new();
        for flags in FLAGS {
            let ours = count(&output_of(bufsat_opt().args(flags).arg(path))?).ok_or("bufsat is wrong")?.counts;
            ratios.extend([ours.overhead() as f64 / best.overhead() as f64, ours.peak as f64 / best.peak as f64]);
        }
        rows.push((name, ratios));
    }
    let columns = || (0..2 * FLAGS.len()).map(|column| rows.iter().map(move |row| row.1[column]));
    let means = columns().map(|all| (all.map(f64::ln).sum::<f64>() / rows.len() as f64).exp()).collect();
    let worst = columns().map(|all| all.fold(0.0, f64::max)).collect();
    rows.extend([("geometric mean", means), ("worst", worst)]);
    let cells = |(name, ratios): (&str, Vec<f64>)| {
        [name.into()].into_iter().chain(ratios.iter().map(|ratio| format!("{ratio:.3}"))).collect()
    };
    let header = ["model", "overhead", "peak", "--workspace", "peak", "--cost memory", "peak"];
    print_table(&header, rows.into_iter().map(cells).collect());
    Ok(())
}

fn run(text: &str) -> Option<Run> {
    Interpreter::new().run(&Source::new("model.mlir", text), "main", &[]).ok()
}
