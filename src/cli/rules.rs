//! `bufsat rules list` and `bufsat rules check`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::failure::{Failure, Result};
use super::files;
use super::settings::add_rules;
use super::statistics::progress_bar;
use crate::diagnostic::DiagnosticKind;
use crate::{Counterexample, Rule, RuleChecker, RuleSet, Soundness};

/// List rewrite rules, or test them
#[derive(Subcommand)]
pub(super) enum Rules {
    /// Show each rule with its file, its comment and its terms
    List(Paths),
    Check(Check),
}

#[derive(Args)]
pub(super) struct Paths {
    /// Rule files, or folders of them. Without any, the built-in rules
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// Test rules on programs that are built from their left sides
///
/// Names, arities, sorts and variables are checked first. Then the interpreter compares the values that a rule makes
/// equal, and runs each convention that it offers. It exits with 1 if a rule is refuted or untested.
#[derive(Args)]
pub(super) struct Check {
    #[command(flatten)]
    paths: Paths,
    /// How many random programs each rule must pass [default: 200, or 40 if it offers a convention]
    #[arg(long, value_name = "N")]
    programs: Option<usize>,
    /// Make other random programs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Test on this MLIR file too, for ops that the random programs lack
    #[arg(long, value_name = "FILE")]
    sample: Vec<PathBuf>,
    /// Test the rules without the built-in ones beside them
    #[arg(long, requires = "paths")]
    no_default_rules: bool,
}

impl Rules {
    pub fn run(self) -> Result<()> {
        match self {
            Rules::List(paths) => files::print(&list(&paths.named()?)),
            Rules::Check(check) => check.run(),
        }
    }
}

impl Paths {
    fn added_to(&self, mut rules: RuleSet) -> Result<RuleSet> {
        self.paths.iter().try_for_each(|path| add_rules(&mut rules, path))?;
        Ok(rules)
    }

    fn named(&self) -> Result<RuleSet> {
        if self.paths.is_empty() { Ok(RuleSet::default()) } else { self.added_to(RuleSet::empty()) }
    }
}

fn in_file_order(rules: &RuleSet) -> Vec<&Rule> {
    let mut rules: Vec<&Rule> = rules.rules().collect();
    rules.sort_by_key(|rule| (rule.file(), rule.span));
    rules
}

fn list(rules: &RuleSet) -> String {
    let entry = |rule: &&Rule| {
        let lines = rule.doc().lines().chain([rule.text()]).map(|line| format!("    {line}\n"));
        format!("  {}\n{}", rule.name(), String::from_iter(lines))
    };
    let file = |rules: &[&Rule]| format!("{}\n{}", rules[0].file(), String::from_iter(rules.iter().map(entry)));
    Vec::from_iter(in_file_order(rules).chunk_by(|a, b| a.file() == b.file()).map(file)).join("\n")
}

impl Check {
    fn run(self) -> Result<()> {
        let named = self.paths.named()?;
        let all = if self.no_default_rules { named.clone() } else { self.paths.added_to(RuleSet::default())? };
        let mut checker =
            self.programs.into_iter().fold(RuleChecker::new(&all).with_seed(self.seed), RuleChecker::with_programs);
        for path in &self.sample {
            checker = files::parse(path, |source| checker.with_sample(source.clone()))?;
        }
        let rules = in_file_order(&named);
        let bar = progress_bar("rules");
        bar.set_length(rules.len() as u64);
        let outcomes = checker.check_all(&rules, || bar.inc(1))?;
        bar.finish_and_clear();
        let width = rules.iter().map(|rule| rule.name().chars().count()).max().unwrap_or(0);
        let (mut table, mut refutations, mut counts) = (String::new(), String::new(), [0; 3]);
        for (rule, outcome) in rules.iter().zip(&outcomes) {
            let (kind, verdict) = match outcome {
                Soundness::Passed(1) => (0, "passed on 1 program".into()),
                Soundness::Passed(programs) => (0, format!("passed on {programs} programs")),
                Soundness::Untested { fired: 0 } => (1, "untested: it never fired".into()),
                Soundness::Untested { .. } => {
                    (1, "untested: it fired, but nothing that depends on it could be run".into())
                }
                Soundness::Refuted(counterexample) => {
                    refutations += &self.refutation(rule, counterexample);
                    (2, "refuted".into())
                }
            };
            counts[kind] += 1;
            table += &format!("{:width$}  {verdict}\n", rule.name());
        }
        let [passed, untested, refuted] = counts;
        files::print(&format!("{table}{refutations}\n{passed} passed, {untested} untested, {refuted} refuted\n"))?;
        match (refuted, untested) {
            (0, 0) => Ok(()),
            (0, _) => {
                let help: &str =
                    "give an unknown op or an external function a `(stand-in {...})`, or add a program with --sample";
                Err(DiagnosticKind::UnsoundRule.error(None, "not all rules were tested").with_help(help).into())
            }
            _ => Err(Failure::new(DiagnosticKind::UnsoundRule, "not all rules are sound")),
        }
    }

    fn refutation(
        &self,
        rule: &Rule,
        Counterexample { program, message, flags, is_shown_by_opt, accomplices }: &Counterexample,
    ) -> String {
        let mut text = format!("\n{} in {} is refuted: {message}\n", rule.name(), rule.file());
        if !accomplices.is_empty() {
            text += &format!(
                "It also takes these rules, and the fault may be in one of them: {}\n",
                accomplices.join(", ")
            );
        }
        let loading = self.paths.paths.iter().map(|path| format!("--rules {}", path.display()));
        let alone = self.no_default_rules.then(|| "--no-default-rules".into());
        let flags = Vec::from_iter(alone.into_iter().chain(loading).chain(flags.iter().cloned())).join(" ");
        let program: String = program.lines().map(|line| format!("    {line}\n")).collect();
        match is_shown_by_opt {
            true => format!("{text}To see it, give this program to `bufsat opt {flags}`:\n\n{program}"),
            false => format!("{text}That is when this program runs:\n\n{program}"),
        }
    }
}
