//! `--verify-diagnostics`: compares errors and warnings with the comments that announce them.

use std::collections::BTreeMap;
use std::ops::Range;

use regex_lite::Regex;

use super::driver_flags::Checked;
use super::failure::{Failure, Result};
use crate::Source;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Severity, Span};

const KEYWORD: &str = "expected-";

/// bufsat gives no notes and no remarks, so those are never met.
const SEVERITIES: [&str; 4] = ["error", "warning", "note", "remark"];

#[derive(Clone, Copy)]
enum Target {
    /// So many lines further.
    Offset(isize),
    /// The nearest line that announces nothing.
    Above,
    Below,
    /// A diagnostic without a place.
    Unknown,
}

struct Expectation<'t> {
    severity: &'static str,
    target: Target,
    text: &'t str,
    is_pattern: bool,
    span: Span,
}

/// Fails with each diagnostic of the piece that was not announced, and each announcement that was not met.
pub(super) fn check(source: &Source, piece: Range<usize>, diagnostics: &[Diagnostic], checked: Checked) -> Result<()> {
    let (mut starts, mut announced, mut at) = (Vec::new(), Vec::new(), piece.start);
    for line in source.text()[piece].split_inclusive('\n') {
        starts.push(at);
        announced.push(line.match_indices(KEYWORD).find_map(|(start, _)| parse(line[start..].trim_end(), at + start)));
        at += line.len();
    }
    let line_of = |span: Span| starts.partition_point(|&start| start <= span.range().start).saturating_sub(1) as isize;
    let mut by_line: BTreeMap<Option<isize>, Vec<(&Diagnostic, bool)>> = BTreeMap::new();
    for diagnostic in diagnostics {
        by_line.entry(diagnostic.span.map(line_of)).or_default().push((diagnostic, false));
    }
    let plain: Vec<isize> =
        (0..announced.len()).filter(|&line| announced[line].is_none()).map(|it| it as isize).collect();

    let mut faults = Vec::new();
    for expectation in announced.iter().flatten() {
        let own = line_of(expectation.span);
        let next = plain.partition_point(|&line| line < own);
        let line = match expectation.target {
            Target::Offset(offset) => Some(own.saturating_add(offset)),
            Target::Above => Some(plain[..next].last().copied().unwrap_or(-1)),
            Target::Below => Some(plain.get(next).copied().unwrap_or(-1)),
            Target::Unknown => None,
        };
        let pattern = expectation.pattern().map_err(|error| Failure::at(source, error))?;
        let mut is_met = false;
        for (diagnostic, is_expected) in by_line.get_mut(&line).into_iter().flatten() {
            if severity(diagnostic) == expectation.severity && pattern.is_match(&diagnostic.message) {
                (is_met, *is_expected) = (true, true);
            }
        }
        if !is_met {
            let message = format!("expected {} \"{}\" was not produced", expectation.severity, expectation.text);
            let error = DiagnosticKind::Expectation.error(expectation.span, message);
            faults.push(error.with_help("bufsat words its messages in its own way: run without the flag to see them"));
        }
    }
    let unexpected =
        by_line.into_values().flatten().filter(|&(_, is_expected)| !is_expected && checked == Checked::All);
    faults.extend(unexpected.map(|(diagnostic, _)| {
        Diagnostic {
            help: diagnostic.help.clone(),
            ..DiagnosticKind::Expectation
                .error(diagnostic.span, format!("unexpected {}: {diagnostic}", severity(diagnostic)))
        }
    }));
    faults.into_iter().map(|fault| Failure::at(source, fault)).reduce(Failure::and).map_or(Ok(()), Err)
}

fn severity(diagnostic: &Diagnostic) -> &'static str {
    if diagnostic.severity == Severity::Error { "error" } else { "warning" }
}

/// Reads `expected-error-re @+1 {{text}}`, which starts at the offset `start` and ends its line.
fn parse(comment: &str, start: usize) -> Option<Expectation<'_>> {
    let rest = comment.strip_prefix(KEYWORD)?;
    let severity = SEVERITIES.into_iter().find(|severity| rest.starts_with(severity))?;
    let (head, text) = rest[severity.len()..].strip_suffix("}}")?.split_once("{{")?;
    let target = match head.strip_prefix("-re").unwrap_or(head).trim() {
        "" => Target::Offset(0),
        "@above" => Target::Above,
        "@below" => Target::Below,
        "@unknown" => Target::Unknown,
        offset => Target::Offset(offset.strip_prefix('@').filter(|it| it.starts_with(['+', '-']))?.parse().ok()?),
    };
    let span = Span::new(start, start + comment.len());
    Some(Expectation { severity, target, text, is_pattern: head.starts_with("-re"), span })
}

impl Expectation<'_> {
    /// The text is literal, but with `-re` what stands in `{{…}}` is a regular expression.
    fn pattern(&self) -> crate::diagnostic::Result<Regex> {
        let invalid = |why: String| {
            let error = DiagnosticKind::Expectation.error(self.span, format!("this pattern is not valid: {why}"));
            error.with_help("write it as in `expected-error-re {{text {{[0-9]+}} text}}`")
        };
        let (mut pattern, mut rest) = (String::new(), self.text);
        while let Some((literal, after)) = rest.split_once("{{").filter(|_| self.is_pattern) {
            let (inner, after) = after.split_once("}}").ok_or_else(|| invalid("a `{{` is not closed".into()))?;
            pattern += &format!("{}(?:{inner})", regex_lite::escape(literal));
            rest = after;
        }
        Regex::new(&(pattern + &regex_lite::escape(rest))).map_err(|error| invalid(error.to_string()))
    }
}
