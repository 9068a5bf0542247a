//! The CPU time and peak memory of `bufsat opt`: beside mlir-opt, as inputs grow in length and in width, on a file of
//! weights, and on small models. It fails if a time misses its bar.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/models.rs"]
mod models;
mod moved;
mod wide;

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

/// The most CPU time that bufsat may take, over what mlir-opt takes just to parse and print the file.
const RATIO_BAR: f64 = 1.5;
/// The most that time may grow, over the growth of the input.
const GROWTH_BAR: f64 = 1.5;

fn main() -> Result<()> {
    let Some(options) = Options::of_bench_run() else { return Ok(()) };
    let directory = tempfile::tempdir()?;
    let input = directory.path().join("input.mlir");
    let mut misses: Vec<String> = beside_mlir_opt(&options, &input)?;
    misses.extend(growth_in_length(&options, &input)?);
    misses.extend(growth_in_width(&options, &input)?);
    weights(&options, &input)?;
    misses.extend(moved::run(&options, &input)?);
    small_models(&options)?;
    // The sizes of a quick run are too small to judge.
    if misses.is_empty() || options.quick { Ok(()) } else { Err(format!("over the bar: {}", misses.join(", ")).into()) }
}

/// Returns the cases that miss the bar.
fn beside_mlir_opt(options: &Options, input: &Path) -> Result<Vec<String>> {
    let (mut rows, mut misses) = (Vec::new(), Vec::new());
    for name in SHAPES.into_iter().chain(MODELS).filter(|name| options.selects(&format!("ratio/{name}"))) {
        if SHAPES.contains(&name) {
            generate(name, if options.quick { 200 } else { 10_000 }, input)?;
        } else if options.quick {
            continue;
        } else {
            write_output(Command::new("gzip").arg("-dc").arg(format!("{SHARED}/corpus/large/{name}.mlir.gz")), input)?;
        }
        let [ours, theirs] = Usage::best(options, [5, 5], [bufsat_opt().arg(input), options.mlir_opt().arg(input)])?;
        let ratio: f64 = ours.cpu / theirs.cpu;
        misses.extend((ratio > RATIO_BAR).then(|| format!("ratio/{name}")));
        rows.push(vec![
            name.into(),
            format!("{:.3}", ours.cpu),
            format!("{:.3}", theirs.cpu),
            format!("{ratio:.2}"),
            format!("{:.0}", ours.bytes / MEGABYTE),
            format!("{:.2}", ours.bytes / theirs.bytes),
        ]);
    }
    print_table(&["input", "CPU, s", "mlir-opt parses and prints, s", "ratio", "peak, MB", "ratio"], rows);
    Ok(misses)
}

fn growth_in_length(options: &Options, input: &Path) -> Result<Vec<String>> {
    let mut table = Growth::default();
    for shape in SHAPES.into_iter().filter(|shape| options.selects(&format!("growth/{shape}"))) {
        let sizes: [u32; 3] = if options.quick { [100, 1_000, 10_000] } else { [10_000, 100_000, 1_000_000] };
        table.measure(options, shape, &[], sizes, input, |ops, path| generate(shape, ops, path))?;
    }
    Ok(table.print("growth", "ops"))
}

fn growth_in_width(options: &Options, input: &Path) -> Result<Vec<String>> {
    let mut table = Growth::default();
    for shape in wide::SHAPES.iter().filter(|shape| options.selects(&format!("width/{}", shape.name))) {
        let widest: u32 = if options.quick { 40 } else { shape.width };
        table.measure(options, shape.name, shape.flags, [widest / 4, widest], input, |width, path| {
            let mut out = BufWriter::new(File::create(path)?);
            (shape.write)(&mut out, width as usize)?;
            Ok(out.flush()?)
        })?;
    }
    Ok(table.print("width", "width"))
}

#[derive(Default)]
struct Growth {
    rows: Vec<Vec<String>>,
    misses: Vec<&'static str>,
}

impl Growth {
    /// `write` makes the input of each of the `sizes`, which ascend.
    fn measure<const N: usize>(
        &mut self,
        options: &Options,
        shape: &'static str,
        flags: &[&str],
        sizes: [u32; N],
        input: &Path,
        write: impl Fn(u32, &Path) -> Result<()>,
    ) -> Result<()> {
        let mut commands = sizes.map(|_| bufsat_opt());
        for (size, command) in sizes.into_iter().zip(&mut commands) {
            let path = input.with_extension(format!("{size}.mlir"));
            write(size, &path)?;
            command.args(flags).arg(path);
        }
        let usages = Usage::best(options, sizes.map(|size| sizes[N - 1] / size), commands.each_mut())?;
        for (index, (size, usage)) in sizes.into_iter().zip(usages).enumerate() {
            let last = index.checked_sub(1).map(|last| usages[last]);
            let step = |of: fn(Usage) -> f64| last.map_or(String::new(), |last| format!("{:.1}", of(usage) / of(last)));
            self.rows.push(vec![
                shape.into(),
                size.to_string(),
                format!("{:.3}", usage.cpu),
                step(|usage| usage.cpu),
                format!("{:.3}", usage.system),
                format!("{:.0}", usage.bytes / MEGABYTE),
                step(|usage| usage.bytes),
            ]);
        }
        let per_unit = |index: usize| usages[index].cpu / f64::from(sizes[index]);
        self.misses.extend((1..N).any(|index| per_unit(index) > GROWTH_BAR * per_unit(index - 1)).then_some(shape));
        Ok(())
    }

    /// Returns the cases that miss the bar.
    fn print(self, group: &str, unit: &str) -> Vec<String> {
        print_table(&["shape", unit, "CPU, s", "growth", "in the kernel, s", "peak, MB", "growth"], self.rows);
        self.misses.iter().map(|shape| format!("{group}/{shape}")).collect()
    }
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

/// These have no bar: most of their time is the fixed budget of trials.
fn small_models(options: &Options) -> Result<()> {
    let mut rows = Vec::new();
    for (name, path) in models::BUNDLED.into_iter().filter(|(name, _)| options.selects(&format!("small/{name}"))) {
        let [mut ours, mut untried, mut theirs] = [bufsat_opt(), bufsat_opt(), options.mlir_opt()];
        let commands = [ours.arg(path), untried.args(["--effort", "0", path]), theirs.arg(path)];
        let [ours, untried, theirs] = Usage::best(options, [2, 5, 5], commands)?.map(|usage| usage.cpu);
        let figures = [ours, ours / theirs, untried / theirs].map(|figure| format!("{figure:.2}"));
        rows.push([name.into()].into_iter().chain(figures).collect());
    }
    print_table(&["model", "CPU, s", "ratio", "with --effort 0"], rows);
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
