//! The check of one rule: makes probes until one fails, finds whose fault that is, and shrinks it.

use super::audit::Audit;
use super::hints::Hints;
use super::pattern::{Pattern, own_fact};
use super::probe::Purpose;
use super::program::Program;
use super::stand_ins::{self, StandIn};
use super::tape::{self, Tape};
use super::trial::{Failure, Finding, Trial};
use super::verdict::{Counterexample, Soundness};
use crate::convention::rules::convention::Core;
use crate::convention::rules::program::Action;
use crate::convention::rules::vocabulary::{Head, Symbol};
use crate::convention::{Rule, RuleSet};
use crate::interp::Budget;
use crate::ir::Set;
use crate::rewriter::Rewriter;
use crate::source::Source;

/// The probes that a rule must pass, unless a number is given. A trial takes far longer.
const AUDITS: usize = 200;
const TRIALS: usize = 40;
/// Probes that are made for each one that is wanted.
const ATTEMPTS: usize = 10;
/// Probes that are made before a rule that holds on none is given up.
const PATIENCE: usize = 600;
/// The sets of arguments that an audit runs on, and how many once a failure is known to exist.
const RUNS: (usize, usize) = (12, 48);
/// The smaller probes that are tried.
const MOST_SHRINKS: usize = 200;

/// A trial that needs more has a size that went wild.
const TRIAL_BUDGET: Budget = Budget { steps: 100_000, bytes: 1 << 20 };

pub(super) struct Inquest<'a> {
    rules: RuleSet,
    rule: &'a Rule,
    rewriter: Rewriter,
    /// The rules whose left sides are planted.
    goals: Vec<(&'a Rule, Hints)>,
    stand_ins: Vec<StandIn>,
}

enum Case<'c> {
    /// With the position of its goal, and the seed of its arguments.
    Probe(Program, usize, u64),
    Sample(&'c Source),
}

fn offered(rule: &Rule) -> Option<&str> {
    if let Action::Offer(conventions, _) = &rule.program.action { Some(&conventions[0].text) } else { None }
}

/// The rule itself or, if it adds a fact of the user's own, the rules that make something of that.
fn goals<'r>(rules: &'r RuleSet, rule: &'r Rule) -> Vec<&'r Rule> {
    let (mut found, mut next): (Vec<&Rule>, usize) = (vec![rule], 0);
    while let Some(&known) = found.get(next) {
        let is_user = |other: &&Rule| own_fact(known).is_some_and(|fact| other.program.looks_for(fact));
        let users: Vec<&Rule> =
            rules.rules().filter(is_user).filter(|user| found.iter().all(|it| it.name != user.name)).collect();
        found.extend(users);
        next += 1;
    }
    found.retain(|goal| own_fact(goal).is_none());
    if found.is_empty() { vec![rule] } else { found }
}

impl<'a> Inquest<'a> {
    pub fn new(all: &'a RuleSet, rule: &'a Rule, rewriter: &Rewriter) -> Inquest<'a> {
        // Another rule that makes the same offers would hide this one's.
        let rivals = all
            .rules()
            .filter(|other| other.name != rule.name && offered(other).is_some() && offered(other) == offered(rule));
        let rules: RuleSet = rivals.fold(all.clone(), |rules, rival| rules.without(rival.name()));
        let goals: Vec<(&Rule, Hints)> = goals(all, rule).into_iter().map(|goal| (goal, Hints::of(goal))).collect();
        let packs: bool = matches!(&rule.program.action, Action::Offer(conventions, _) if conventions[0].core == Some(Core::Workspace));
        Inquest { rules, rule, rewriter: rewriter.clone().with_workspace(packs), goals, stand_ins: stand_ins::of(all) }
    }

    /// Samples come last, since only a probe can be shrunk.
    pub fn hold(&self, programs: Option<usize>, seed: u64, samples: &[Source]) -> Soundness {
        let has_trials: bool = self.goals.iter().any(|(goal, _)| offered(goal).is_some());
        let programs: usize = programs.unwrap_or(if has_trials { TRIALS } else { AUDITS });
        let (mut held, mut fired, mut seeds) = (0, 0, fastrand::Rng::with_seed(seed));
        let (mut attempts, mut samples) = (0.., samples.iter());
        loop {
            let (mut tape, seed) = (Tape::random(seeds.u64(..)), seeds.u64(..));
            let most: usize = if held == 0 { PATIENCE } else { programs.saturating_mul(ATTEMPTS).max(PATIENCE) };
            let probe = attempts
                .next()
                .filter(|&attempt| held < programs && attempt < most)
                .map(|_| self.probe(&mut tape, seed));
            let Some(case) = probe.or_else(|| samples.next().map(Case::Sample)) else { break };
            match self.judge(&case, &self.rules, RUNS.0) {
                Finding::Idle => {}
                Finding::Fired => fired += 1,
                Finding::Held => held += 1,
                Finding::Failed(failure) => match self.convict(&case, failure) {
                    Some(found) => return Soundness::Refuted(self.shrink(&case, tape, found)),
                    None => fired += 1,
                },
            }
        }
        if held > 0 { Soundness::Passed(held) } else { Soundness::Untested { fired } }
    }

    fn probe(&self, tape: &mut Tape, seed: u64) -> Case<'static> {
        let position: usize = tape.below(self.goals.len());
        let (goal, hints) = &self.goals[position];
        let purpose: Purpose = if offered(goal).is_some() { Purpose::Trial } else { Purpose::Audit };
        let pattern: Pattern = Pattern::of(goal, &self.rules, tape);
        Case::Probe(Program::new(pattern, hints, &self.stand_ins, purpose, tape), position, seed)
    }

    fn judge(&self, case: &Case, rules: &RuleSet, runs: usize) -> Finding {
        let trial = |program: &Source, budget: Budget, is_sample: bool| {
            let is_about_body: bool = self.rule.program.looks_for(Head::Symbol(Symbol::Body));
            Trial { rewriter: &self.rewriter, budget, rule: self.rule.name(), is_about_body, program }
                .run(rules, is_sample)
        };
        match *case {
            Case::Sample(program) => trial(program, Budget::default(), true),
            Case::Probe(ref program, position, seed) => match self.goals[position] {
                (goal, _) if offered(goal).is_some() => {
                    trial(&Source::new("probe.mlir", program.text()), TRIAL_BUDGET, false)
                }
                (goal, ref hints) => {
                    Audit { program, goal, rule: self.rule, numbers: &hints.numbers, seed, runs }.run(rules)
                }
            },
        }
    }

    /// None if the failure does not need the rule, or if that is built in and it needs one that is not.
    fn convict(&self, case: &Case, mut failure: Failure) -> Option<Counterexample> {
        let (mut needed, mut accomplices) = (self.rules.clone(), Vec::new());
        for other in self.rules.rules().filter(|other| other.name != self.rule.name && !other.is_built_in()) {
            let fewer: RuleSet = needed.without(other.name());
            match self.judge(case, &fewer, RUNS.1) {
                Finding::Failed(own) => (needed, failure) = (fewer, if own.flags.is_none() { own } else { failure }),
                _ if self.rule.is_built_in() => return None,
                _ => accomplices.push(other.name().into()),
            }
        }
        if matches!(self.judge(case, &needed.without(self.rule.name()), RUNS.1), Finding::Failed(_)) {
            return None;
        }
        let Failure { message, program, flags } = failure;
        let workspace = self.rewriter.options.workspace.then(|| "--workspace".to_string());
        let is_shown_by_opt: bool = flags.is_some();
        Some(Counterexample {
            program,
            message,
            flags: workspace.into_iter().chain(flags.into_iter().flatten()).collect(),
            is_shown_by_opt,
            accomplices,
        })
    }

    fn shrink(&self, case: &Case, tape: Tape, mut smallest: Counterexample) -> Counterexample {
        let &Case::Probe(ref program, _, seed) = case else { return smallest };
        let (mut length, mut tried): (usize, Set<String>) = (program.text().len(), Set::default());
        tape::shrink(tape.decisions, |decisions| {
            if tried.len() == MOST_SHRINKS {
                return false;
            }
            let case: Case = self.probe(&mut Tape::replaying(decisions.to_vec()), seed);
            let Case::Probe(program, ..) = &case else { return false };
            let text: String = program.text();
            let is_new: bool = text.len() < length && tried.insert(text.clone());
            let Some(Finding::Failed(failure)) = is_new.then(|| self.judge(&case, &self.rules, RUNS.1)) else {
                return false;
            };
            self.convict(&case, failure).map(|found| (smallest, length) = (found, text.len())).is_some()
        });
        smallest
    }
}
