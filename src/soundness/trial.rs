//! Takes each choice that depends on one rule in one program, and runs the outcome.

use crate::analysis::call_graph::CallGraph;
use crate::convention::pin::{Pin, function_names};
use crate::convention::slot::Key;
use crate::convention::variables::Choice;
use crate::convention::{Limit, RuleSet};
use crate::interp::Budget;
use crate::passes::Pass;
use crate::pipeline::{Outcome, Step};
use crate::rewriter::Rewriter;
use crate::source::Source;

const PASS: &str = "drop-equivalent-buffer-results";

/// What one program shows of a rule.
pub(super) enum Finding {
    /// The rule does not fire.
    Idle,
    /// It fires, but no choice depends on it, or the program cannot be run.
    Fired,
    /// Every choice that depends on it gave the right values.
    Held,
    Failed(Failure),
}

pub(super) struct Failure {
    pub message: String,
    pub program: String,
    /// The flags of `bufsat opt` that show it. None if the rules claim what is false, but no choice was made of it.
    pub flags: Option<Vec<String>>,
}

impl Failure {
    pub fn endless(limit: Limit, program: String) -> Failure {
        let message: String = format!("saturation does not end, and reaches the limit on {limit}");
        Failure { message, program, flags: Some(Vec::new()) }
    }
}

pub(super) struct Trial<'a> {
    pub rewriter: &'a Rewriter,
    pub budget: Budget,
    pub rule: &'a str,
    /// The rule is about workers, and so needs no later round.
    pub is_about_body: bool,
    pub program: &'a Source,
}

impl Trial<'_> {
    /// `is_sample` tries a rule about values in a pass too, since no audit does.
    pub fn run(&self, rules: &RuleSet, is_sample: bool) -> Finding {
        match self.in_default_pipeline(rules) {
            idle @ (Finding::Idle | Finding::Fired) if is_sample => self.in_pass(rules).unwrap_or(idle),
            finding => finding,
        }
    }

    fn failure(&self, message: String, flags: &[&str]) -> Failure {
        Failure {
            message,
            program: self.program.text().into(),
            flags: Some(flags.iter().map(|&flag| flag.into()).collect()),
        }
    }

    /// The pass sees the casts that the default pipeline folds before any rule does.
    fn in_pass(&self, rules: &RuleSet) -> Option<Finding> {
        let with_pass = self.rewriter.clone().with_passes(Pass::new(PASS, ""));
        let [with, without] =
            [rules.clone(), rules.without(self.rule)].map(|rules| with_pass.clone().with_rules(rules));
        if with.rewrite(self.program).ok()?.to_text() == without.rewrite(self.program).ok()?.to_text() {
            return None;
        }
        match self.verify(&with) {
            Ok(is_run) => Some(if is_run { Finding::Held } else { Finding::Fired }),
            Err(_) if self.verify(&without).is_err() => None,
            Err(message) => Some(Finding::Failed(self.failure(message, &["--verify", &format!("--{PASS}")]))),
        }
    }

    fn in_default_pipeline(&self, rules: &RuleSet) -> Finding {
        let Some(with) = self.choices(rules).filter(|outcome| outcome.saturation.firings.contains_key(self.rule))
        else {
            return Finding::Idle;
        };
        let Some(without) = self.choices(&rules.without(self.rule)) else { return Finding::Fired };
        if let Some(failure) = self.misdeed(&with).filter(|_| self.misdeed(&without).is_none()) {
            return Finding::Failed(failure);
        }
        let mut finding = Finding::Fired;
        for pin in self.pins(&with, &without) {
            match self.verify(&self.rewriter.clone().with_rules(rules.clone()).with_effort(0).with_pins([pin.clone()]))
            {
                Ok(true) => finding = Finding::Held,
                Ok(false) => {}
                // What goes wrong under no rules at all is no rule's fault.
                Err(_) if self.verify(&self.rewriter.clone().with_rules(RuleSet::empty())).is_err() => {
                    return Finding::Fired;
                }
                Err(message) => {
                    return Finding::Failed(
                        self.failure(message, &["--verify", "--effort=0", "--pin", &pin.to_string()]),
                    );
                }
            }
        }
        finding
    }

    fn choices(&self, rules: &RuleSet) -> Option<Outcome> {
        let mut rewriter = self.rewriter.clone().with_rules(rules.clone());
        // Clones are offered only where there is the effort to try them.
        (rewriter.options.stop_after, rewriter.options.effort.0) =
            if self.is_about_body { (Some(Step::Workers), 1) } else { (Some(Step::Choose), 0) };
        rewriter.rewrite(self.program).ok().map(|rewritten| rewritten.outcome)
    }

    /// What is wrong without a run.
    fn misdeed(&self, Outcome { saturation, .. }: &Outcome) -> Option<Failure> {
        let rejection = saturation.rejections.get(self.rule).map(|why| format!("its choice is rejected: {why}"));
        let contradiction = saturation.contradiction.map(|(a, b)| format!("it proves that {a} is {b}"));
        let endless = || Some(Failure::endless(saturation.limit?, self.program.text().into()));
        rejection.or(contradiction).map(|message| self.failure(message, &[])).or_else(endless)
    }

    /// One for each legal offer that is gone without the rule.
    fn pins(&self, with: &Outcome, without: &Outcome) -> Vec<Pin> {
        let Ok(module) = self.rewriter.parse(self.program) else { return Vec::new() };
        let names = function_names(&module, &CallGraph::new(&module));
        let mut pins = Vec::new();
        for (with, without) in with.rounds().into_iter().zip(without.rounds()) {
            let is_new = |key: &Key, choice: &Choice| {
                !without
                    .variables
                    .get(key)
                    .is_some_and(|old| old.choices.iter().any(|old| old.instance == choice.instance))
            };
            for (key @ &(function, slot), variable) in &with.variables {
                let Some((function, _)) = names.iter().find(|(_, named)| **named == function) else { continue };
                let new = variable
                    .choices
                    .iter()
                    .zip(variable.names().into_iter().skip(1))
                    .filter(|(choice, _)| is_new(key, choice));
                pins.extend(new.map(|(_, name)| Pin {
                    function: function.clone(),
                    choices: vec![(slot, name)],
                    is_rest_plain: false,
                }));
            }
        }
        pins
    }

    /// Whether the program could be run before and after. An error is a difference.
    fn verify(&self, rewriter: &Rewriter) -> Result<bool, String> {
        let (Ok(before), Ok(after)) = (rewriter.parse(self.program), rewriter.rewrite(self.program)) else {
            return Ok(false);
        };
        let verdicts = rewriter.verify(&before, &after.module, self.budget).map_err(|error| error.message)?;
        Ok(verdicts.iter().any(|verdict| verdict.runs > 0))
    }
}
