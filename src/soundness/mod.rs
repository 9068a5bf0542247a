//! Tests a rule on programs that are built from its left side.
//!
//! A rule about values gets an audit: what it makes equal is compared in the interpreter. A rule that offers a
//! convention gets a trial: each of its offers is taken, and the program is compared before and after.

mod arguments;
mod audit;
mod buffers;
mod hints;
mod inquest;
mod integers;
mod ops;
mod pattern;
mod plant;
mod probe;
mod program;
mod stand_ins;
mod tape;
mod trial;
mod verdict;
mod views;
mod witnesses;

use inquest::Inquest;
use rayon::prelude::*;
pub use verdict::{Counterexample, Soundness};

use crate::convention::{Rule, RuleSet};
use crate::diagnostic::Diagnostic;
use crate::rewriter::Rewriter;
use crate::source::Source;
use crate::threads::with_threads;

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
    programs: Option<usize>,
    seed: u64,
    samples: Vec<Source>,
}

impl<'a> RuleChecker<'a> {
    /// Rules are tested beside all of `rules`, since few have an effect alone.
    pub fn new(rules: &'a RuleSet) -> RuleChecker<'a> {
        RuleChecker { rules, rewriter: Rewriter::new(), programs: None, seed: 0, samples: Vec::new() }
    }

    /// Stops once a rule has passed on this many random programs. The default is 200 for a rule about values, and 40
    /// for one that offers a convention.
    pub fn with_programs(mut self, programs: usize) -> RuleChecker<'a> {
        self.programs = Some(programs);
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
    /// beside another refuted one, and that one without it, is not blamed.
    pub fn check_all(&self, rules: &[&Rule], progress: impl Fn() + Sync) -> Result<Vec<Soundness>, Diagnostic> {
        with_threads(|| {
            let mut outcomes: Vec<Soundness> =
                rules.par_iter().map(|rule| self.check(rule)).inspect(|_| progress()).collect();
            for (index, rule) in rules.iter().enumerate() {
                let Soundness::Refuted(found) = &outcomes[index] else { continue };
                let needs =
                    |found: &Counterexample, other: &Rule| found.accomplices.iter().any(|name| name == other.name());
                let is_culprit = |(other, outcome): &(&&Rule, &Soundness)| matches!(outcome, Soundness::Refuted(theirs) if needs(found, other) && !needs(theirs, rule));
                if rules.iter().zip(&outcomes).any(|other| is_culprit(&other)) {
                    let is_false =
                        |outcome: &Soundness| matches!(outcome, Soundness::Refuted(theirs) if !needs(theirs, rule));
                    let others = rules
                        .iter()
                        .zip(&outcomes)
                        .filter(|(other, outcome)| other.name != rule.name && is_false(outcome));
                    let fewer: RuleSet = others.fold(self.rules.clone(), |set, (other, _)| set.without(other.name()));
                    outcomes[index] = RuleChecker { rules: &fewer, ..self.clone() }.check(rule);
                }
            }
            outcomes
        })
    }

    /// Tests one rule of the set. The outcome is the same on every run.
    pub fn check(&self, rule: &Rule) -> Soundness {
        Inquest::new(self.rules, rule, &self.rewriter).hold(self.programs, self.seed, &self.samples)
    }
}
