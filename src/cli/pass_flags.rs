//! mlir-opt's way to name passes: a flag each, in order, with one dash or two.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::failure::{Failure, Result};
use crate::passes::{PASSES, Pass, unknown};

const PIPELINE: &str = "pass-pipeline";

/// The pass flags that were given, each with its text, in order.
pub(super) struct PassFlags(Vec<(&'static str, String)>);

impl PassFlags {
    /// None if no flag asks for passes.
    pub fn passes(&self) -> Result<Option<Vec<Pass>>> {
        let mut passes = Vec::new();
        for (name, text) in &self.0 {
            let named =
                if *name == PIPELINE { Pass::pipeline(text) } else { Pass::new(name, text).map(|pass| vec![pass]) };
            passes.extend(named.map_err(Failure::usage)?);
        }
        Ok((!self.0.is_empty()).then_some(passes))
    }
}

impl Args for PassFlags {
    fn augment_args(command: Command) -> Command {
        let flag = |name: &'static str| {
            Arg::new(name)
                .long(name)
                .action(ArgAction::Append)
                .help_heading("Passes of mlir-opt, run in place of the default pipeline")
        };
        let passes = PASSES.iter().map(|pass| {
            let options: Vec<&str> = pass.option_names().collect();
            let flag = flag(pass.name).help(pass.summary).default_missing_value("");
            let flag = flag.value_name("OPTIONS").num_args(0..=1).require_equals(true);
            if options.is_empty() {
                flag
            } else {
                flag.long_help(format!("{}. Options: {}", pass.summary, options.join(", ")))
            }
        });
        command.args(passes).arg(flag(PIPELINE).value_name("PIPELINE").help("Passes as in builtin.module(a{b=c},d)"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        PassFlags::augment_args(command)
    }
}

impl FromArgMatches for PassFlags {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<PassFlags, clap::Error> {
        let mut given = Vec::new();
        for name in PASSES.iter().map(|pass| pass.name).chain([PIPELINE]) {
            let texts = matches.get_many::<String>(name).into_iter().flatten().map(|text| (name, text.clone()));
            given.extend(matches.indices_of(name).into_iter().flatten().zip(texts));
        }
        given.sort();
        Ok(PassFlags(given.into_iter().map(|(_, flag)| flag).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> std::result::Result<(), clap::Error> {
        PassFlags::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// Names the nearest flag, however far it is, if the error is an unknown flag of `bufsat opt`.
pub(super) fn refusal(command: &Command, arguments: &[OsString], error: &clap::Error) -> Option<Failure> {
    let opt = command.find_subcommand(arguments.get(1).filter(|&name| name == "opt")?)?;
    let given = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument)?.to_string();
    let visible = opt.get_arguments().filter(|flag| !flag.is_hide_set());
    let flags: Vec<String> = visible.filter_map(Arg::get_long).map(|name| format!("--{name}")).collect();
    given.starts_with("--").then(|| Failure::usage(unknown("pass or flag", &given, flags.iter().map(String::as_str))))
}

/// Gives a second dash to each long flag of `bufsat opt` that has only one.
pub(super) fn with_two_dashes(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments: Vec<OsString> = arguments.collect();
    if arguments.get(1).is_some_and(|subcommand| subcommand == "opt") {
        for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
            if let [b'-', first, second, ..] = argument.as_encoded_bytes()
                && first.is_ascii_alphabetic()
                && second.is_ascii_alphabetic()
            {
                *argument = ["-".as_ref(), argument.as_os_str()].into_iter().collect();
            }
        }
    }
    arguments
}
