//! The command line: one file per subcommand. Nothing else in the crate does I/O.

mod compare;
mod completions;
mod driver_flags;
mod egraph;
mod expected;
mod explain;
mod explore;
mod failure;
mod files;
mod man;
mod opt;
mod pass_flags;
mod pieces;
mod pipe;
mod rules;
mod run;
mod settings;
mod statistics;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use failure::{Failure, Reporter, Result};

use crate::{DiagnosticKind, STACK_SIZE};

/// Bufferizes MLIR and chooses every function's buffer calling convention.
#[derive(Parser)]
#[command(name = "bufsat", version, propagate_version = true, max_term_width = 110, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    reporter: Reporter,
}

#[derive(Subcommand)]
enum Command {
    Opt(opt::Opt),
    Run(run::RunCommand),
    Explore(explore::Explore),
    Compare(compare::Compare),
    Explain(explain::Explain),
    #[command(subcommand)]
    Rules(rules::Rules),
    Egraph(egraph::Egraph),
    Completions(completions::Completions),
    Man(man::Man),
}

impl Command {
    fn run(self, reporter: Reporter) -> Result<()> {
        match self {
            Command::Opt(command) => command.run(reporter),
            Command::Explain(command) => command.run(reporter),
            Command::Rules(command) => command.run(),
            Command::Egraph(command) => command.run(),
            Command::Explore(command) => command.run(reporter),
            Command::Compare(command) => command.run(),
            Command::Completions(command) => command.run(Cli::command()),
            Command::Man(command) => command.run(Cli::command()),
            Command::Run(command) => command.run(),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let arguments = pass_flags::with_two_dashes(std::env::args_os());
    let Cli { command, reporter } = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(error) => {
            return pass_flags::refusal(&Cli::command(), &arguments, &error)
                .map_or_else(|| error.exit(), |failure| Reporter::default().fail(failure));
        }
    };
    let result = match std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || command.run(reporter)) {
        Ok(work) => work.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(Failure::new(DiagnosticKind::Io, format!("cannot start a thread: {error}"))),
    };
    result.map_or_else(|failure| reporter.fail(failure), |()| ExitCode::SUCCESS)
}
