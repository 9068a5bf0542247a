//! From arguments to a subcommand, and from its result to an exit status.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::failure::{Failure, Reporter, Result, tell};
use super::{compare, completions, egraph, explain, explore, man, opt, pass_flags, rules, run, streams};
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
    on_deep_stack(|| execute(std::env::args_os())).unwrap_or_else(|failure| Reporter::default().fail(failure)).into()
}

pub(super) fn on_deep_stack<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    match std::thread::Builder::new().stack_size(STACK_SIZE).spawn(work) {
        Ok(work) => Ok(work.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
        Err(error) => Err(Failure::new(DiagnosticKind::Io, format!("cannot start a thread: {error}"))),
    }
}

/// Gives the exit status.
pub(super) fn execute(arguments: impl Iterator<Item = OsString>) -> u8 {
    let arguments = pass_flags::with_two_dashes(arguments);
    match Cli::try_parse_from(&arguments) {
        Ok(Cli { command, reporter }) => command.run(reporter).map_or_else(|failure| reporter.fail(failure), |()| 0),
        Err(error) => match pass_flags::refusal(&Cli::command(), &arguments, &error) {
            Some(failure) => Reporter::default().fail(failure),
            None if streams::are_replaced() => {
                tell(&error);
                error.exit_code() as u8
            }
            None => error.exit(),
        },
    }
}
