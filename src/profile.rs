//! Profiles: what one run of a program did, in a file that later rewrites of the same text can read.

use serde::{Deserialize, Serialize};

use crate::diagnostic::{DiagnosticKind, Result, Span};
use crate::ir::{DYNAMIC, Observation, Observations, Shape};

const FORMAT: &str = "bufsat-profile";

/// Raised when a field changes its meaning or goes away.
const VERSION: u32 = 1;

const HELP: &str = "`bufsat run FILE --write-profile PROFILE` writes one";

/// The trip counts, branch frequencies and sizes of one run. They take the place of the cost model's guesses.
///
/// ```
/// use bufsat::{Interpreter, Profile, Rewriter, Source};
///
/// let source = Source::new("twice.mlir", r"
///     func.func @twice(%x: tensor<?xi32>) -> tensor<?xi32> {
///       %y = arith.addi %x, %x : tensor<?xi32>
///       return %y : tensor<?xi32>
///     }");
/// let (_, profile) = Interpreter::new().profile(&source, "twice", &["1000=7"])?;
/// let rewriter = Rewriter::new().with_profile(Profile::parse(&profile.to_json())?);
/// assert!(rewriter.rewrite(&source).is_ok());
/// assert!(rewriter.rewrite(&Source::new("other.mlir", "func.func private @f()")).is_err());
/// # Ok::<(), bufsat::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    format: String,
    version: u32,
    /// The fingerprint of the text that was run.
    program: String,
    ops: Vec<Record>,
}

/// What every version starts with.
#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    format: String,
    version: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Record {
    line: usize,
    column: usize,
    op: String,
    runs: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    entries: Vec<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sizes: Vec<Size>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Size {
    /// Null for a dynamic axis.
    shape: Vec<Option<i64>>,
    elements: f64,
}

impl Profile {
    /// Reads what [`Profile::to_json`] wrote.
    pub fn parse(text: &str) -> Result<Profile> {
        let json: &str = text.trim_start_matches('\u{feff}');
        let fault = |span: Option<Span>, message: String| DiagnosticKind::Profile.error(span, message).with_help(HELP);
        let malformed = |error: serde_json::Error| {
            let line: usize = line_starts(text).get(error.line().saturating_sub(1)).copied().unwrap_or(text.len());
            let at: usize = text.floor_char_boundary(line + error.column().saturating_sub(1));
            let message: String = error.to_string();
            let message: &str = message.split(" at line ").next().unwrap_or_default();
            fault(Some(Span::new(at, at)), format!("this is no profile: {message}"))
        };
        let Header { format, version } = serde_json::from_str(json).map_err(malformed)?;
        if format != FORMAT {
            return Err(fault(None, format!("this is no profile: its `format` is not `{FORMAT}`")));
        }
        if version != VERSION {
            return Err(fault(None, format!("the profile has version {version}, and bufsat reads version {VERSION}")));
        }
        let profile: Profile = serde_json::from_str(json).map_err(malformed)?;
        let is_possible = |size: &Size| (0.0..=i64::MAX as f64).contains(&size.elements);
        match profile.ops.iter().find(|record| !record.sizes.iter().all(is_possible)) {
            Some(Record { line, .. }) => {
                Err(fault(None, format!("the profile has an impossible size for line {line}")))
            }
            None => Ok(profile),
        }
    }

    /// The profile as JSON, with `format` set to `bufsat-profile` and `version` to 1.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a profile is plain data") + "\n"
    }

    pub(crate) fn new(text: &str, observations: Observations) -> Profile {
        let starts: Vec<usize> = line_starts(text);
        let size = |(shape, elements): &(Shape, f64)| Size {
            shape: shape.iter().map(|&size| (size != DYNAMIC).then_some(size)).collect(),
            elements: *elements,
        };
        let record = |(at, Observation { name, runs, entries, sizes }): (u32, Observation)| {
            let line: usize = starts.partition_point(|&start| start <= at as usize).max(1);
            let column: usize = (at as usize).saturating_sub(starts[line - 1]) + 1;
            Record { line, column, op: name, runs, entries, sizes: sizes.iter().map(size).collect() }
        };
        let mut ops: Vec<Record> = observations.into_iter().map(record).collect();
        ops.sort_by_key(|record| (record.line, record.column));
        Profile { format: FORMAT.into(), version: VERSION, program: fingerprint(text), ops }
    }
}

/// What the last of the `profiles` that is of this text says.
pub(crate) fn observations(profiles: &[Profile], text: &str) -> Result<Observations> {
    let (program, starts) = (fingerprint(text), line_starts(text));
    let profile: &Profile = profiles.iter().rfind(|profile| profile.program == program).ok_or_else(|| {
        DiagnosticKind::Profile
            .error(None, "the profile is of another program, or of this one before it was edited")
            .with_help(HELP)
    })?;
    let size = |size: &Size| (size.shape.iter().map(|size| size.unwrap_or(DYNAMIC)).collect(), size.elements);
    let observation = |Record { line, column, op, runs, entries, sizes }: &Record| {
        let at = || starts.get(line.checked_sub(1)?)?.checked_add(column.checked_sub(1)?);
        let at: usize = at().filter(|&at| at < text.len()).ok_or_else(|| {
            let message = format!("the profile names line {line}, column {column}, which the program does not have");
            DiagnosticKind::Profile.error(None, message).with_help(HELP)
        })?;
        let sizes = sizes.iter().map(size).collect();
        Ok((at as u32, Observation { name: op.clone(), runs: *runs, entries: entries.clone(), sizes }))
    };
    profile.ops.iter().map(observation).collect()
}

fn line_starts(text: &str) -> Vec<usize> {
    let first: usize = text.len() - text.trim_start_matches('\u{feff}').len();
    std::iter::once(first).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect()
}

/// FNV-1a, which is the same on every machine. Line endings and a byte-order mark move no op, and do not count.
fn fingerprint(text: &str) -> String {
    let bytes = text.trim_start_matches('\u{feff}').bytes().filter(|&byte| byte != b'\r');
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}
