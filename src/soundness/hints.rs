//! What the text of a rule suggests about the programs that test it.

use crate::convention::Rule;
use crate::convention::rules::program::Action;

pub(super) struct Hints {
    text: String,
    /// The numbers that it has, and their neighbours.
    pub numbers: Vec<i64>,
}

impl Hints {
    /// The conventions that it offers count too.
    pub fn of(rule: &Rule) -> Hints {
        let mut text: String = rule.text().into();
        if let Action::Offer(conventions, _) = &rule.program.action {
            text.extend(conventions.iter().map(|convention| convention.text.as_str()));
        }
        let written = text.split([' ', '(', ')']).filter_map(|word| word.parse::<i64>().ok());
        let mut numbers: Vec<i64> =
            written.flat_map(|number| [0, 1, -1].map(|step| number.wrapping_add(step))).collect();
        numbers.sort_by_key(|&number| (number.unsigned_abs(), number < 0));
        numbers.dedup();
        Hints { text, numbers }
    }

    /// Whether it has any of the words, which stand between `|`.
    pub fn mentions(&self, words: &str) -> bool {
        words.split('|').any(|word| !word.is_empty() && self.text.contains(word))
    }
}
