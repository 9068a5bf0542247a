//! `bufsat compare`.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Args, Command, FromArgMatches};

use super::failure::{Failure, Result};
use super::files;
use super::settings::{ReportFlags, Settings, add_rules, cost_model};
use super::statistics::progress_bar;
use crate::diagnostic::DiagnosticKind;
use crate::{CostModel, Extractor, Rewriter, RuleSet};

/// Run rule sets, cost models, extractors or flags over a corpus, and report what each is worth
///
/// The first set is `default`: what `bufsat opt` does with the other flags given here. Ratios are to it.
/// With --extractor other than exact, the exact extractor is added as a set. A file that fails is
/// reported and does not end the run, but the exit status is then 1.
#[derive(Args)]
pub(super) struct Compare {
    /// MLIR files, or folders of .mlir files
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Add a set. A PATH is a rule file, a folder of them, a .cost file, or a word: `default` for the first
    /// set's rules, `none` for no rules, or balanced, speed or memory. A set that names no rules has the
    /// first set's. Flags may follow the paths or stand alone, and each replaces the first set's flag of that name.
    /// Examples: --set mine=default,my.rules --set 'quick=--extractor greedy --effort 0'
    #[arg(long = "set", value_name = "NAME=PATH[,PATH]...", value_parser = set)]
    sets: Vec<Set>,
    /// Add a set for each rule of the first set, with that rule left out
    #[arg(long)]
    leave_one_out: bool,
    /// Only predict: do not run the outputs in the interpreter
    #[arg(long)]
    no_measure: bool,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone)]
struct Set {
    name: String,
    paths: Vec<String>,
    flags: Vec<String>,
}

const FIRST_SET: &str = "default";

fn set(text: &str) -> std::result::Result<Set, &'static str> {
    let (name, rest) = text.split_once('=').unwrap_or_default();
    let starts_word = |&at: &usize| at == 0 || rest[..at].ends_with([' ', ',']);
    let (paths, flags) =
        rest.split_at(rest.match_indices("--").map(|(at, _)| at).find(starts_word).unwrap_or(rest.len()));
    let paths = match (flags, paths.trim_end_matches([' ', ','])) {
        ("", _) => paths.split(',').map(String::from).collect(),
        (_, "") => Vec::new(),
        (_, paths) => paths.split(',').map(String::from).collect(),
    };
    let set = Set { name: name.into(), paths, flags: shlex::split(flags).ok_or("a quote in the flags is not closed")? };
    match name.is_empty() || set.paths.iter().any(String::is_empty) {
        true => Err("expected NAME=PATH[,PATH]... or NAME=FLAGS, as in mine=default,my.rules or packed=--workspace"),
        false => Ok(set),
    }
}

impl Set {
    /// The first set's, with each flag that this set has in place of the one of that name.
    fn settings(&self, first: &Settings) -> Result<Settings> {
        // A switch that is not given must leave the first set's as it is, and `--workspace=false` undoes one.
        let with_value = |flag: Arg| match flag.get_action() {
            ArgAction::SetTrue => {
                flag.action(ArgAction::Set).num_args(0..=1).require_equals(true).default_missing_value("true")
            }
            _ => flag,
        };
        let command = Command::new("set").no_binary_name(true).disable_help_flag(true).args_override_self(true);
        let matches = Settings::augment_args_for_update(command).mut_args(with_value).try_get_matches_from(&self.flags);
        let mut settings = first.clone();
        matches.and_then(|matches| settings.update_from_arg_matches(&matches)).map_err(|error| {
            let text = error.to_string();
            let fault = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
            usage(format!("in the set `{}`: {fault}", self.name))
        })?;
        Ok(settings)
    }

    fn rewriter(&self, first: &Settings) -> Result<Rewriter> {
        let is_cost = |path: &&String| path.ends_with(".cost") || CostModel::preset(path).is_some();
        let (costs, rules): (Vec<&String>, Vec<&String>) = self.paths.iter().partition(is_cost);
        let mut rewriter = self.settings(first)?.rewriter()?;
        match costs[..] {
            [] => {}
            [cost] => rewriter.options.cost = cost_model(Path::new(cost))?,
            _ => return Err(usage(format!("the set `{}` has more than one cost model", self.name))),
        }
        if !rules.is_empty() && rules.iter().all(|path| *path != FIRST_SET) {
            rewriter.options.rules = RuleSet::empty();
        }
        let mut paths = rules.into_iter().filter(|path| ![FIRST_SET, "none"].contains(&path.as_str()));
        paths.try_for_each(|path| add_rules(&mut rewriter.options.rules, Path::new(path)))?;
        Ok(rewriter)
    }
}

fn usage(message: String) -> Failure {
    Failure::usage(DiagnosticKind::Usage.error(None, message))
}

impl Compare {
    pub fn run(self) -> Result<()> {
        let compare = self.compare()?;
        let (mut sources, mut unread) = (Vec::new(), Vec::new());
        for path in &self.files {
            let paths = files::expand(path, "mlir").map_err(|failure| unread.push((path.clone(), failure)));
            for path in paths.unwrap_or_default() {
                sources.extend(files::read(&path).map_err(|failure| unread.push((path, failure))));
            }
        }
        let bar = progress_bar("rewrites");
        let comparison = compare.run(&sources, |all| (bar.set_length(all as u64), bar.inc(1)).1);
        bar.finish_and_clear();
        let mut trials = comparison?.trials;
        for (path, _) in &unread {
            trials.extend(compare.unread(&path.display().to_string()));
        }
        let comparison = compare.summed(trials);
        self.report.write(|format| comparison.render(format))?;
        let failed = comparison.totals.iter().map(|total| total.failed).sum::<usize>();
        let summary = format!("{failed} of {} rewrites failed; the report says why", comparison.trials.len());
        let failures = unread
            .into_iter()
            .map(|(_, failure)| failure)
            .chain((failed > 0).then(|| Failure::new(DiagnosticKind::FailedTrials, summary)));
        failures.reduce(Failure::and).map_or(Ok(()), Err)
    }

    fn compare(&self) -> Result<crate::Compare> {
        let first = self.settings.rewriter()?;
        let mut compare = crate::Compare::new().with_measuring(!self.no_measure).with_set(FIRST_SET, &first);
        let mut names = vec![FIRST_SET];
        if first.options.extractor != Extractor::Exact {
            names.push("exact");
            compare = compare.with_set("exact", &first.clone().with_extractor(Extractor::Exact));
        }
        for set in &self.sets {
            if names.contains(&set.name.as_str()) {
                return Err(usage(format!("there is a set named `{}` already", set.name)));
            }
            names.push(&set.name);
            compare = compare.with_set(&set.name, &set.rewriter(&self.settings)?);
        }
        Ok(if self.leave_one_out { compare.with_leave_one_out(&first) } else { compare })
    }
}
