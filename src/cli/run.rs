//! `bufsat run`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::failure::{Failure, Reporter, Result};
use super::files;
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::interp::{self, Budget, Counts, Datum, FaultKind, Run, Verdict};
use crate::rewriter::Rewriter;

/// Raised when a field of the JSON changes its meaning or goes away.
const FORMAT_VERSION: u32 = 1;

/// Leaks past this many ops are counted, and not shown.
const LEAKS_SHOWN: usize = 20;

const USAGE_HELP: &str =
    "name the function with --entry, and give one --arg per parameter: 7, '[[1, 2], [3, 4]]' or 2x2=0.5";

/// Run a function on a heap that checks every access, and show its results and its cost
///
/// The code may use tensors, buffers or both. A fault, a leak included, is shown on its line, and the status is 1.
#[derive(Args)]
pub(super) struct RunCommand {
    /// MLIR text, or - for stdin
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The function to call
    #[arg(long, value_name = "NAME", default_value = "main")]
    entry: String,
    /// The next argument: a number, lists such as [[1, 2], [3, 4]], or a filled shape such as 2x2=0.5
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    args: Vec<String>,
    /// How the results and the cost are written
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Count leaks, and do not fail for them
    #[arg(long)]
    allow_leaks: bool,
    /// Write the run's trip counts, branch frequencies and sizes to a file, for the --profile of other commands
    #[arg(long, value_name = "FILE.json")]
    write_profile: Option<PathBuf>,
    #[command(flatten)]
    budget: BudgetFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// When the interpreter gives up.
#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Interpreter")]
pub(super) struct BudgetFlags {
    /// End a run after this many ops and elements
    #[arg(long, value_name = "COUNT", default_value_t = Budget::default().steps)]
    max_steps: u64,
    /// End a run whose tensors and buffers need more than this
    #[arg(long, value_name = "BYTES", default_value_t = Budget::default().bytes)]
    max_memory: u64,
}

impl BudgetFlags {
    pub fn budget(self) -> Budget {
        Budget { steps: self.max_steps, bytes: self.max_memory }
    }
}

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    results: &'a [Datum],
    #[serde(flatten)]
    counts: Counts,
    overhead: u64,
}

impl RunCommand {
    pub fn run(self) -> Result<()> {
        let source = files::read(&self.file)?;
        let module = Rewriter::new().parse(&source).map_err(|error| Failure::at(&source, error))?;
        let args: Vec<&str> = self.args.iter().map(String::as_str).collect();
        let (entry, budget) = (&self.entry, self.budget.budget());
        let ran = match &self.write_profile {
            Some(path) => {
                interp::run_profiled(&module, entry, &args, budget).map(|(run, profile)| (run, Some((path, profile))))
            }
            None => interp::run(&module, entry, &args, budget).map(|run| (run, None)),
        };
        let (run, profile) = ran.map_err(|fault| {
            let (kind, error) = (fault.kind, Diagnostic::from(fault));
            match kind {
                FaultKind::Usage => Failure::usage(error.with_help(USAGE_HELP)),
                FaultKind::Budget => {
                    Failure::at(&source, error.with_help("--max-steps and --max-memory set the budget"))
                }
                _ => Failure::at(&source, error),
            }
        })?;
        if let Some((path, profile)) = profile {
            files::write(path, |out| out.write_all(profile.to_json().as_bytes()))?;
        }
        files::print(&match self.format {
            Format::Text => text(&run),
            Format::Json => {
                let json = Json {
                    version: FORMAT_VERSION,
                    results: &run.results,
                    counts: run.counts,
                    overhead: run.counts.overhead(),
                };
                serde_json::to_string(&json)
                    .map_err(|error| Failure::new(DiagnosticKind::Internal, error.to_string()))?
                    + "\n"
            }
        })?;
        let leaks = run.leaks.into_iter().filter(|_| !self.allow_leaks).take(LEAKS_SHOWN);
        leaks.map(|leak| Failure::at(&source, leak.into())).reduce(Failure::and).map_or(Ok(()), Err)
    }
}

fn text(run: &Run) -> String {
    let Counts { allocs, allocated, peak, copies, copied, written, leaked } = run.counts;
    let results =
        run.results.iter().enumerate().map(|(number, result)| format!("{:<10} {result}\n", format!("result {number}")));
    let counts = [
        ("allocs", allocs, ""),
        ("allocated", allocated, " bytes"),
        ("peak", peak, " bytes"),
        ("copies", copies, ""),
        ("copied", copied, " bytes"),
        ("written", written, " bytes"),
        ("leaked", leaked, ""),
        ("overhead", run.counts.overhead(), " bytes"),
    ];
    results.chain(counts.map(|(name, count, unit)| format!("{name:<10} {count}{unit}\n"))).collect()
}

/// Says on stderr which functions `opt --verify` ran. Those that it could not run are among the warnings.
pub(super) fn tell_verified(reporter: Reporter, verdicts: &[Verdict]) {
    for verdict in verdicts.iter().filter(|verdict| verdict.obstacle.is_none()) {
        let (name, runs) = (verdict.function.escape_debug(), verdict.runs);
        reporter.note(match &verdict.skipped[..] {
            [] => format!("verified @{name} in {runs} run{}", if runs == 1 { "" } else { "s" }),
            skipped @ [first, ..] => {
                format!(
                    "verified @{name} in {runs} of {} runs; the input itself faults in the rest: {first}",
                    runs + skipped.len()
                )
            }
        });
    }
    if verdicts.is_empty() {
        reporter.note("nothing is verified: the module has no public function");
    }
}
