//! Tests a rule on random programs, with each choice that depends on it taken and run.

mod buffers;
mod integers;
mod probe;
mod tape;
mod trial;

use rayon::prelude::*;
use tape::Tape;
use trial::{Failure, Finding, Trial};

use crate::convention::rules::program::Action;
use crate::interp::Budget;
use crate::threads::with_threads;
use crate::{Diagnostic, Rewriter, Rule, RuleSet, Source};

/// Probes that are made for each one that is wanted.
const ATTEMPTS: usize = 25;

/// A probe that needs more has a size that went wild.
const PROBE_BUDGET: Budget = Budget { steps: 200_000, bytes: 1 << 20 };

/// Looks for programs that a rule gets wrong.
///
/// ```
/// use bufsat::{RuleChecker, RuleSet, Soundness};
///
/// let mut rules = RuleSet::default();
/// rules.add("mine.rules", r#"(version 1)
///     (rule skip-clone (buffer (op "bufferization.clone" _ (list ?x))) => (buffer ?x))"#)?;
/// let rule = rules.rules().find(|rule| rule.name() == "skip-clone").unwrap();
/// assert!(matches!(RuleChecker::new(&rules).check(rule), Soundness::Refuted(_)));
/// # Ok::<(), bufsat::Diagnostic>(())
/// ```
#[derive(Clone)]
pub struct RuleChecker<'a> {
    rules: &'a RuleSet,
    rewriter: Rewriter,
    programs: usize,
    seed: u64,
    samples: Vec<Source>,
}

/// What testing showed of a rule. Passing is evidence, and no proof.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Soundness {
    /// On this many programs, a choice that depends on the rule was taken, and all was right.
    Passed(usize),
    /// No choice that depends on the rule could be run.
    Untested {
        /// The programs on which it fired all the same.
        fired: usize,
    },
    /// It gets a program wrong.
    Refuted(Counterexample),
}

/// A program that a rule gets wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counterexample {
    /// MLIR text.
    pub program: String,
    /// What goes wrong.
    pub message: String,
    /// The flags with which `bufsat opt` shows it, beside those that load the rules.
    pub flags: Vec<String>,
    /// The other rules that it takes, and that may be at fault instead.
    pub accomplices: Vec<String>,
}

impl<'a> RuleChecker<'a> {
    /// How many programs a rule must pass, unless another number is given.
    pub(crate) const PROGRAMS: usize = 50;

    /// Rules are tested beside all of `rules`, since few have an effect alone.
    pub fn new(rules: &'a RuleSet) -> RuleChecker<'a> {
        RuleChecker { rules, rewriter: Rewriter::new(), programs: RuleChecker::PROGRAMS, seed: 0, samples: Vec::new() }
    }

    /// Stops once a rule has passed on this many random programs.
    pub fn with_programs(mut self, programs: usize) -> RuleChecker<'a> {
        self.programs = programs;
        self
    }

    /// Makes other random programs.
    pub fn with_seed(mut self, seed: u64) -> RuleChecker<'a> {
        self.seed = seed;
        self
    }

    /// Tests rules on this program too, for ops that the random ones lack. It is an error if it is not valid.
    pub fn with_sample(mut self, program: Source) -> Result<RuleChecker<'a>, Diagnostic> {
        self.rewriter.parse(&program)?;
        self.samples.push(program);
        Ok(self)
    }

    /// Tests these rules of the set in parallel, and calls `progress` after each. A rule that fails only
    /// beside another refuted one, and passes without it, is not blamed.
    pub fn check_all(&self, rules: &[&Rule], progress: impl Fn() + Sync) -> Result<Vec<Soundness>, Diagnostic> {
        with_threads(|| {
            let mut outcomes: Vec<Soundness> =
                rules.par_iter().map(|rule| self.check(rule)).inspect(|_| progress()).collect();
            for (index, rule) in rules.iter().enumerate() {
                let Soundness::Refuted(found) = &outcomes[index] else { continue };
                let refuted =
                    rules.iter().zip(&outcomes).filter(|(_, outcome)| matches!(outcome, Soundness::Refuted(_)));
                let others = refuted
                    .map(|(other, _)| other.name())
                    .filter(|other| found.accomplices.iter().any(|name| name == other));
                let mut retrials =
                    others.map(|other| RuleChecker { rules: &self.rules.without(other), ..self.clone() }.check(rule));
                if let Some(passed) = retrials.find(|outcome| matches!(outcome, Soundness::Passed(_))) {
                    outcomes[index] = passed;
                }
            }
            outcomes
        })
    }

    /// Tests one rule of the set. The outcome is the same on every run.
    pub fn check(&self, rule: &Rule) -> Soundness {
        let inquest = Inquest::new(self, rule);
        let (mut held, mut fired, mut seeds) = (0, 0, fastrand::Rng::with_seed(self.seed));
        let (mut attempts, mut samples) = (0..self.programs.saturating_mul(ATTEMPTS), self.samples.iter());
        loop {
            // Samples come last, since only a random program can be shrunk.
            let mut tape = Tape::random(seeds.u64(..));
            let probe =
                attempts.next().filter(|_| held < self.programs).map(|_| (inquest.probe(&mut tape), PROBE_BUDGET));
            let Some((program, budget)) = probe.or_else(|| Some((samples.next()?.clone(), Budget::default()))) else {
                break;
            };
            match inquest.trial(&program, budget).run(self.rules) {
                Finding::Idle => {}
                Finding::Fired => fired += 1,
                Finding::Held => held += 1,
                Finding::Failed(failure) => match inquest.convict(&program, budget, failure) {
                    Some(found) => return Soundness::Refuted(inquest.shrink(tape, found)),
                    None => fired += 1,
                },
            }
        }
        if held > 0 { Soundness::Passed(held) } else { Soundness::Untested { fired } }
    }
}

/// The check of one rule.
struct Inquest<'a> {
    rules: &'a RuleSet,
    rule: &'a Rule,
    rewriter: Rewriter,
    /// The text of the rule and, if it is not built in, of the others in its file.
    kin: String,
}

/// How readily a rule is blamed. Choices are checked by bufsat, and rules about values are trusted.
fn suspicion(rule: &Rule) -> u8 {
    match rule.program.action {
        _ if rule.is_built_in() => 0,
        Action::Offer(..) => 1,
        _ => 2,
    }
}

impl<'a> Inquest<'a> {
    fn new(checker: &'a RuleChecker, rule: &'a Rule) -> Inquest<'a> {
        let is_kin = |other: &&Rule| other.name == rule.name || (!other.is_built_in() && other.file() == rule.file());
        let kin: String = checker.rules.rules().filter(is_kin).map(Rule::text).collect();
        let rewriter = checker.rewriter.clone().with_workspace(rule.text().contains("(workspace)"));
        Inquest { rules: checker.rules, rule, rewriter, kin }
    }

    fn probe(&self, tape: &mut Tape) -> Source {
        let hints = tape.pick(&[self.rule.text(), &self.kin]);
        Source::new("probe.mlir", probe::write(tape, hints))
    }

    fn trial<'t>(&'t self, program: &'t Source, budget: Budget) -> Trial<'t> {
        Trial { rewriter: &self.rewriter, budget, rule: self.rule.name(), program }
    }

    /// None if the failure needs a rule that is more to blame.
    fn convict(&self, program: &Source, budget: Budget, failure: Failure) -> Option<Counterexample> {
        let (mut needed, mut accomplices) = (self.rules.clone(), Vec::new());
        let mut flags = Vec::from_iter(self.rewriter.options.workspace.then(|| "--workspace".to_string()));
        for other in self.rules.rules().filter(|other| other.name != self.rule.name && suspicion(other) > 0) {
            let fewer = needed.without(other.name());
            match self.trial(program, budget).run(&fewer) {
                Finding::Failed(_) => needed = fewer,
                _ if suspicion(other) > suspicion(self.rule) => return None,
                _ => accomplices.push(other.name().into()),
            }
        }
        flags.extend(failure.flags);
        Some(Counterexample { program: program.text().into(), message: failure.message, flags, accomplices })
    }

    fn shrink(&self, tape: Tape, mut smallest: Counterexample) -> Counterexample {
        tape::shrink(tape.decisions, |decisions| {
            let program = self.probe(&mut Tape::replaying(decisions.to_vec()));
            let is_smaller = program.text().len() < smallest.program.len();
            let Some(Finding::Failed(failure)) = is_smaller.then(|| self.trial(&program, PROBE_BUDGET).run(self.rules))
            else {
                return false;
            };
            self.convict(&program, PROBE_BUDGET, failure).map(|found| smallest = found).is_some()
        });
        smallest
    }
}
