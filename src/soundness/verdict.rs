//! What the check of a rule comes to.

/// What testing showed of a rule. Passing is evidence, and no proof.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Soundness {
    /// On this many programs, what it claims was true, or its offers gave the right values.
    Passed(usize),
    /// It never fired, or nothing that depends on it could be run.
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
    /// Whether `bufsat opt` shows it. If not, the rule claims what a run of the program belies.
    pub is_shown_by_opt: bool,
    /// The other rules that it takes, and that may be at fault instead.
    pub accomplices: Vec<String>,
}
