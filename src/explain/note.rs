//! One thing that was decided, with its places in the source and its reasons.

use crate::diagnostic::Span;

/// What a note is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topic {
    /// A function's signature, before and after.
    Signature,
    /// One decision in that signature, and its alternatives.
    Choice,
    /// A copy in the output.
    Copy,
}

/// One thing that was decided, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// What it is about.
    pub topic: Topic,
    /// The function's name, without `@`.
    pub function: String,
    /// What was decided.
    pub message: String,
    /// Places in the input, each with its part in the decision. The first is the main one.
    pub labels: Vec<(Span, String)>,
    /// The reasons, each after a word for its kind, such as `rules`, `lost` or `illegal`.
    pub reasons: Vec<(&'static str, String)>,
}

/// One label per place.
pub(super) fn merged(labels: Vec<(Span, String)>) -> Vec<(Span, String)> {
    let mut merged: Vec<(Span, String)> = Vec::new();
    for (span, label) in labels {
        match merged.iter_mut().find(|earlier| earlier.0 == span) {
            Some(earlier) if earlier.1.contains(&label) => {}
            Some(earlier) => earlier.1 = format!("{}; {label}", earlier.1),
            None => merged.push((span, label)),
        }
    }
    merged
}
