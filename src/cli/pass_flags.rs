//! mlir-opt's way to name passes: a flag each, in order, with one dash or two.

use std::error::Error;
use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::failure::{Failure, Result};
use super::pipe::{self, PIPELINE};
use crate::diagnostic::{Diagnostic, DiagnosticKind, nearest};
use crate::passes::{PASSES, Pass, named_passes, unknown};

/// A word is taken for a slip if a known one is at most one edit away for so many of its letters.
const LETTERS_PER_SLIP: usize = 4;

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
        let pipeline = flag(PIPELINE).short('p').alias("p").value_name("PIPELINE").value_parser(own_pipeline);
        command.args(passes).arg(pipeline.help("Passes as in builtin.module(a{b=c},d)"))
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

/// Refuses a pipeline with a pass that bufsat lacks, so that `refusal` gets to see the whole command line.
fn own_pipeline(text: &str) -> std::result::Result<String, Diagnostic> {
    let passes = named_passes(text).unwrap_or_default();
    let Some(foreign) = passes.iter().find(|pass| pipe::is_foreign(pass)) else { return Ok(text.to_owned()) };
    Err(match foreign.foreign_anchor() {
        Some(anchor) => DiagnosticKind::Usage.error(None, format!("bufsat cannot run passes on `{anchor}` alone")),
        None => lacking("pass", foreign.name, &PASSES.iter().map(|pass| pass.name).collect::<Vec<_>>()),
    })
}

/// It has help only if the word looks like a slip.
fn lacking(kind: &str, word: &str, known: &[&str]) -> Diagnostic {
    let is_near = |meant: &str| strsim::damerau_levenshtein(word, meant) <= word.len() / LETTERS_PER_SLIP;
    let error = unknown(kind, word, known.iter().copied());
    if nearest(word, known.iter().copied()).is_some_and(is_near) { error } else { Diagnostic { help: None, ..error } }
}

/// If `bufsat opt` was given a pass or flag that it lacks, names the one that was meant or shows the pipe to use.
pub(super) fn refusal(command: &Command, arguments: &[OsString], error: &clap::Error) -> Option<Failure> {
    let mut command = command.clone();
    // Hands the global flags down.
    command.build();
    let opt = command.find_subcommand(arguments.get(1).filter(|&name| name == "opt")?)?;
    let mut refused = if error.kind() == ErrorKind::UnknownArgument {
        let given = Some(error.get(ContextKind::InvalidArg)?.to_string()).filter(|given| given.starts_with("--"))?;
        let visible = opt.get_arguments().filter(|flag| !flag.is_hide_set());
        let flags: Vec<String> = visible.filter_map(Arg::get_long).map(|name| format!("--{name}")).collect();
        lacking("pass or flag", &given, &flags.iter().map(String::as_str).collect::<Vec<_>>())
    } else {
        error.get(ContextKind::InvalidArg).filter(|flag| flag.to_string().contains(PIPELINE))?;
        error.source()?.downcast_ref::<Diagnostic>()?.clone()
    };
    let words: Vec<String> = arguments[2..].iter().map(|word| word.to_string_lossy().into_owned()).collect();
    refused.help.get_or_insert_with(|| pipe::advice(opt, &words));
    Some(Failure::usage(refused))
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
