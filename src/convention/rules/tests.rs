use pretty_assertions::assert_eq;

use super::{DEFAULT_FILES, RuleSet};
use crate::cost::CostModel;

#[test]
fn errors_point_at_the_fault() {
    for (form, culprit, message) in [
        ("(rule r (buffer (csat ?x _)) => (buffer ?x))", "(csat ?x _)", "unknown symbol `csat`"),
        ("(rule r (buffer (cast ?x)) => (buffer ?x))", "(cast ?x)", "`cast` takes 2 argument(s), not 1"),
        ("(rule r (buffer (cast ?x _)) => (buffer ?y))", "?y", "`?y` is not bound here"),
        ("(rule r (buffer (cast ?x ?t)) => (buffer ?t))", "?t", "expected a value, found a type"),
        ("(rule r (buffer ?x) => ?x)", "?x", "a buffer cannot be rewritten to a value"),
        ("(rule r (arg ?j) => (unused))", "(unused)", "a value cannot be rewritten to a choice"),
        ("(rule r (param ?j _) (< ?k 2) => (unused))", "?k", "`?k` is not bound here"),
        ("(rule r (param _ _) (scratch) => (unused))", "(scratch)", "a choice stands only after the `=>`"),
        ("(rule r (packs) => (scratch))", "(packs)", "a rule must start with a pattern"),
        ("(rule r (temporaries) (not (arg 0)) => (scratch))", "(arg 0)", "`not` takes a test"),
        ("(rule r (temporaries) (scratch))", "r", "a rule has one or more clauses, then `=>`, then one term"),
        (
            "(rule strip-cast (temporaries) => (scratch))",
            "strip-cast",
            "casts.rules has another rule named `strip-cast`",
        ),
        ("(symbol list (value) value)", "list", "`list` has a meaning already"),
        ("(symbol s () fact) (symbol s () value)", "s", "`s` is declared elsewhere with other sorts"),
        ("(rule r (op \"a _ _) => 1)", "\"", "this string does not end on its line"),
        ("(rule r", "(", "this `(` is never closed"),
        (")", ")", "this `)` closes nothing"),
        (&"(".repeat(100_000), "(", "this form has more than 1024 atoms and lists"),
    ] {
        let text = format!("(version 1)\n{form}");
        let error = RuleSet::default().add("test.rules", &text).unwrap_err();
        assert_eq!((&text[error.span.unwrap().range()], &*error.message), (culprit, message));
    }
}

#[test]
fn a_file_with_an_error_adds_nothing() {
    let mut rules = RuleSet::empty();
    assert!(rules.add("a", "(rule r (temporaries) => (scratch))").is_err());
    assert!(rules.add("a", "(version 1) (rule r (temporaries) => (scratch)) (oops)").is_err());
    assert_eq!(rules.rules().count(), 0);
}

#[test]
fn order_repetition_and_line_ends_make_no_difference() {
    let mut rules = RuleSet::empty();
    for (file, text) in DEFAULT_FILES.iter().rev().chain(DEFAULT_FILES) {
        rules.add(file, &format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n").replace("  ", "\t"))).unwrap();
    }
    let described = |rules: &RuleSet| -> Vec<String> {
        rules.rules().map(|rule| format!("{} {} {:?}", rule.name, rule.doc, rule.program)).collect()
    };
    assert_eq!(described(&rules), described(&RuleSet::default()));
    assert!(rules.rules().all(|rule| !rule.doc().is_empty()));
}

#[test]
fn every_rule_file_is_embedded() {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rewrites")).unwrap();
    let mut files: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    files.retain(|file| file.ends_with(".rules"));
    files.sort();
    assert_eq!(files, DEFAULT_FILES.iter().map(|&(file, _)| file).collect::<Vec<_>>());
}

/// Deletes, repeats or replaces a few short runs of characters.
pub(crate) fn mutated(text: &str, random: &mut fastrand::Rng) -> String {
    const PIECES: &[&str] =
        &["(", ")", "\"", ";", "#", "=", "=>", " ", "\n", "?v", "_", "\\", "é", "-1", "1e999", "(list)", "\0"];
    let mut chars: Vec<char> = text.chars().collect();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..chars.len());
        let run = start..chars.len().min(start + random.usize(..12));
        let replacement = match random.u8(..3) {
            0 => Vec::new(),
            1 => chars[run.clone()].repeat(2),
            _ => PIECES[random.usize(..PIECES.len())].chars().collect(),
        };
        chars.splice(run, replacement);
    }
    chars.into_iter().collect()
}

#[test]
fn damaged_files_get_a_located_error_or_are_read() {
    let mut random = fastrand::Rng::with_seed(0);
    for round in 0..3000 {
        let rules = mutated(DEFAULT_FILES[round % DEFAULT_FILES.len()].1, &mut random);
        let costs = mutated(include_str!("../../../rewrites/balanced.cost"), &mut random);
        for (text, error) in
            [(&rules, RuleSet::empty().add("a", &rules).err()), (&costs, CostModel::parse(&costs).err())]
        {
            assert!(error.is_none_or(|error| text.get(error.span.unwrap().range()).is_some()), "{text}");
        }
    }
}
