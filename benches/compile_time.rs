//! The CPU time and peak memory of `bufsat opt`: beside mlir-opt, as inputs grow, on a file of
//! weights, and on a small file.

mod common;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::{Options, Result, bufsat_opt, output_of, print_table};
use wait4::Wait4;

const SHARED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared");
const SHAPES: [&str; 4] = ["chain", "layers", "deep", "dense"];
const MODELS: [&str; 2] = ["train-one-function", "train-many-functions"];
const MEGABYTE: f64 = 1e6;
/// Long enough for a virtual machine to hand its free pages back to the host.
const PAUSE: Duration = Duration::from_secs(5);

const PIPELINE: [&str; 5] = [
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops \
     function-boundary-type-conversion=identity-layout-map",
    "--drop-equivalent-buffer-results",
    "--buffer-results-to-out-params",
    "--buffer-loop-hoisting",
    "--buffer-deallocation-pipeline",
];

fn main() -> Result<()> {
    let Some(options) = Options::of_bench_run() else { return Ok(()) };
    let directory = tempfile::tempdir()?;
    let input = directory.path().join("input.mlir");
    beside_mlir_opt(&options, &input)?;
    growth(&options, &input)?;
    weights(&options, &input)?;
    small_file(&options)
}

fn beside_mlir_opt(options: &Options, input: &Path) -> Result<()> {
    let mut rows = Vec::new();
    for name in SHAPES.into_iter().chain(MODELS).filter(|name| options.selects(&format!("ratio/{name}"))) {
        if SHAPES.contains(&name) {
            generate(name, if options.quick { 200 } else { 10_000 }, input)?;
        } else if options.quick {
            continue;
        } else {
            write_output(Command::new("gzip").arg("-dc").arg(format!("{SHARED}/corpus/large/{name}.mlir.gz")), input)?;
        }
        let [ours, theirs, round_trip] = Usage::best(
            options,
            [10, 1, 5],
            [bufsat_opt().arg(input), options.mlir_opt().args(PIPELINE).arg(input), options.mlir_opt().arg(input)],
        )?;
        let (above, below) = if theirs.is_stopped { ("> ", "< ") } else { ("", "") };
        rows.push(vec![
            name.into(),
            format!("{:.3}", ours.cpu),
            format!("{above}{:.3}", theirs.cpu),
            format!("{below}{:.4}", ours.cpu / theirs.cpu),
            format!("{:.2}", ours.cpu / round_trip.cpu),
            format!("{:.0}", ours.bytes / MEGABYTE),
            format!("{below}{:.2}", ours.bytes / theirs.bytes),
        ]);
    }
    let header = ["input", "CPU, s", "mlir-opt, s", "ratio", "to parse and print", "peak, MB", "ratio"];
    print_table(&header, rows);
    Ok(())
}

fn growth(options: &Options, input: &Path) -> Result<()> {
    let mut rows = Vec::new();
    for shape in SHAPES.into_iter().filter(|shape| options.selects(&format!("growth/{shape}"))) {
        let sizes: [u32; 3] = if options.quick { [100, 1_000, 10_000] } else { [10_000, 100_000, 1_000_000] };
        let mut commands = sizes.map(|_| bufsat_opt());
        for (ops, command) in sizes.into_iter().zip(&mut commands) {
            let path = input.with_extension(format!("{ops}.mlir"));
            generate(shape, ops, &path)?;
            command.arg(path);
        }
        let usages = Usage::best(options, sizes.map(|ops| sizes[2] / ops), commands.each_mut())?;
        for (index, (ops, usage)) in sizes.into_iter().zip(usages).enumerate() {
            let last = index.checked_sub(1).map(|last| usages[last]);
            let step = |of: fn(Usage) -> f64| last.map_or(String::new(), |last| format!("{:.1}", of(usage) / of(last)));
            rows.push(vec![
                shape.into(),
                ops.to_string(),
                format!("{:.3}", usage.cpu),
                step(|usage| usage.cpu),
                format!("{:.3}", usage.system),
                format!("{:.0}", usage.bytes / MEGABYTE),
                step(|usage| usage.bytes),
            ]);
        }
    }
    print_table(&["shape", "ops", "CPU, s", "growth", "in the kernel, s", "peak, MB", "growth"], rows);
    Ok(())
}

fn weights(options: &Options, input: &Path) -> Result<()> {
    let mut rows = Vec::new();
    for form in ["resource", "hex"].into_iter().filter(|form| options.selects(&format!("weights/{form}"))) {
        write_weights(form == "resource", if options.quick { 2 } else { 60 }, input)?;
        let size = fs::metadata(input)?.len() as f64;
        let [usage] = Usage::best(options, [1], [bufsat_opt().arg(input)])?;
        rows.push(vec![
            form.into(),
            format!("{:.0}", size / MEGABYTE),
            format!("{:.0}", size / MEGABYTE / usage.wall),
            format!("{:.2}", usage.bytes / size),
        ]);
    }
    print_table(&["weights", "file, MB", "MB/s", "peak to file"], rows);
    Ok(())
}

fn small_file(options: &Options) -> Result<()> {
    if options.selects("small") {
        let input = format!("{SHARED}/corpus/conventions/double-buffer.mlir");
        let [usage] = Usage::best(options, [10], [bufsat_opt().arg(input)])?;
        print_table(&["small file", "ms"], vec![vec!["double-buffer".into(), format!("{:.2}", usage.wall * 1e3)]]);
    }
    Ok(())
}

fn generate(shape: &str, ops: u32, path: &Path) -> Result<()> {
    write_output(Command::new(format!("{SHARED}/tools/large-program")).arg(shape).arg(ops.to_string()), path)
}

/// Large text never enters this process, whose peak memory its children would inherit.
fn write_output(command: &mut Command, path: &Path) -> Result<()> {
    output_of(command.stdout(File::create(path)?)).map(drop)
}

/// A chain of matmuls, each by a different matrix of 8 MiB of text.
fn write_weights(as_resources: bool, layers: usize, path: &Path) -> Result<()> {
    const MATRIX: &str = "tensor<1024x1024xf32>";
    let mut out = BufWriter::new(File::create(path)?);
    let mut random = fastrand::Rng::with_seed(1);
    let mut write_hex =
        |out: &mut BufWriter<File>| (0..1024 * 1024).try_for_each(|_| write!(out, "{:08X}", random.u32(..)));
    writeln!(out, "func.func @main(%x0: {MATRIX}) -> {MATRIX} {{\n  %zero = arith.constant 0.0 : f32")?;
    for n in 0..layers {
        if as_resources {
            writeln!(out, "  %w{n} = arith.constant dense_resource<w{n}> : {MATRIX}")?;
        } else {
            write!(out, "  %w{n} = arith.constant dense<\"0x")?;
            write_hex(&mut out)?;
            writeln!(out, "\"> : {MATRIX}")?;
        }
        writeln!(out, "  %e{n} = tensor.empty() : {MATRIX}")?;
        writeln!(out, "  %z{n} = linalg.fill ins(%zero : f32) outs(%e{n} : {MATRIX}) -> {MATRIX}")?;
        let operands = format!("ins(%x{n}, %w{n} : {MATRIX}, {MATRIX}) outs(%z{n} : {MATRIX})");
        writeln!(out, "  %x{} = linalg.matmul {operands} -> {MATRIX}", n + 1)?;
    }
    writeln!(out, "  return %x{layers} : {MATRIX}\n}}")?;
    if as_resources {
        write!(out, "{{-#\n  dialect_resources: {{\n    builtin: {{")?;
        for n in 0..layers {
            write!(out, "{}\n      w{n}: \"0x04000000", if n == 0 { "" } else { "," })?;
            write_hex(&mut out)?;
            write!(out, "\"")?;
        }
        writeln!(out, "\n    }}\n  }}\n#-}}")?;
    }
    Ok(out.flush()?)
}

/// What a command used, by the kernel's count. Times are in seconds.
#[derive(Clone, Copy)]
struct Usage {
    cpu: f64,
    /// The part of `cpu` that was spent in the kernel.
    system: f64,
    wall: f64,
    bytes: f64,
    /// It ran into the cap, so the figures are lower bounds.
    is_stopped: bool,
}

impl Usage {
    const WORST: Usage = Usage { cpu: f64::MAX, system: 0.0, wall: f64::MAX, bytes: f64::MAX, is_stopped: false };

    fn of(command: &mut Command) -> Result<Usage> {
        let start = Instant::now();
        let used = command.stdout(Stdio::null()).spawn()?.wait4()?;
        let is_stopped = used.status.code() == Some(124);
        if !used.status.success() && !is_stopped {
            return Err(format!("{command:?}: {}", used.status).into());
        }
        let (wall, system) = (start.elapsed().as_secs_f64(), used.rusage.stime.as_secs_f64());
        let cpu = used.rusage.utime.as_secs_f64() + system;
        Ok(Usage { cpu, system, wall, bytes: used.rusage.maxrss as f64, is_stopped })
    }

    /// The mean times of so many runs in a row. Pages that were just freed are cheaper to get than idle
    /// ones, so a first run that does not count gives every command the former.
    fn warm(command: &mut Command, repeats: u32) -> Result<Usage> {
        let first: Usage = Usage::of(command)?;
        if first.is_stopped {
            return Ok(first);
        }
        let all: Vec<Usage> = (0..repeats).map(|_| Usage::of(command)).collect::<Result<_>>()?;
        let mean = |of: fn(&Usage) -> f64| all.iter().map(of).sum::<f64>() / f64::from(repeats);
        Ok(Usage { cpu: mean(|run| run.cpu), system: mean(|run| run.system), wall: mean(|run| run.wall), ..all[0] })
    }

    fn cold(command: &mut Command) -> Result<Usage> {
        std::thread::sleep(PAUSE);
        Usage::of(command)
    }

    /// Per command, the least of each figure. They run in turn, so that a slow spell of the machine
    /// falls on all alike. `repeats` should make their turns about equally long, since a short one
    /// fits more often between two such spells. A command that was stopped is not run again.
    fn best<const N: usize>(
        options: &Options,
        repeats: [u32; N],
        mut commands: [&mut Command; N],
    ) -> Result<[Usage; N]> {
        let mut all = [Usage::WORST; N];
        for _ in 0..options.runs() {
            let turns = all.iter_mut().zip(commands.iter_mut().zip(repeats));
            for (best, (command, repeats)) in turns.filter(|(best, _)| !best.is_stopped) {
                let next = if options.cold { Usage::cold(command)? } else { Usage::warm(command, repeats)? };
                let faster = if next.cpu < best.cpu { next } else { *best };
                *best = Usage { wall: best.wall.min(next.wall), bytes: best.bytes.min(next.bytes), ..faster };
            }
        }
        Ok(all)
    }
}
