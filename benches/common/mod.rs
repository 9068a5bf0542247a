//! What the benchmarks share: their command line, and where the programs under test are.

use std::path::PathBuf;
use std::process::Command;

use clap::Parser;
use comfy_table::{Table, presets};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
pub struct Options {
    /// Run only the cases whose names contain one of these.
    names: Vec<String>,
    /// Use small sizes and one run, to check that the benchmark works.
    #[arg(long)]
    pub quick: bool,
    /// How often to run each command; the best run counts.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Time single runs that follow a pause, and not repeated ones. Only `compile_time` does.
    #[arg(long)]
    pub cold: bool,
    /// The seconds after which mlir-opt is stopped.
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    cap: u32,
    /// The directory of MLIR 22's tools.
    #[arg(long, default_value = "/usr/lib/llvm-22/bin")]
    pub mlir_bin: PathBuf,
    /// Passed by `cargo bench`, and not by `cargo test`.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    /// None under `cargo test`, which must not need MLIR.
    pub fn of_bench_run() -> Option<Options> {
        std::env::args().any(|arg| arg == "--bench").then(Options::parse)
    }

    pub fn selects(&self, case: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|name| case.contains(name))
    }

    pub fn runs(&self) -> u32 {
        if self.quick { 1 } else { self.runs }
    }

    /// Exits with the code 124 if it is stopped.
    pub fn mlir_opt(&self) -> Command {
        let mut command = Command::new("timeout");
        command.arg("--foreground").arg(self.cap.to_string()).arg(self.mlir_bin.join("mlir-opt"));
        command
    }
}

pub fn bufsat_opt() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bufsat"));
    command.arg("opt");
    command
}

/// What the command prints, if it succeeds.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Prints the rows as Markdown, if there are any.
pub fn print_table(header: &[&str], rows: Vec<Vec<String>>) {
    if !rows.is_empty() {
        println!("\n{}", Table::new().load_style(presets::ASCII_MARKDOWN).set_header(header).add_rows(rows));
    }
}
