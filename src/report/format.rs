//! The formats of the reports, and the envelope of their JSON.

use serde::Serialize;

/// It changes when a field of the JSON goes or changes its meaning, and not when one is added.
const JSON_VERSION: u32 = 1;

/// How a report is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns, for a terminal.
    #[default]
    Table,
    /// One object, with the fields `format` and `version` first.
    Json,
    /// A header, and a row per alternative or run.
    Csv,
    /// One page with pictures, which needs no other file.
    Html,
}

pub(super) fn json(format: &str, body: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Document<'a, T> {
        format: &'a str,
        version: u32,
        #[serde(flatten)]
        body: T,
    }
    let document = Document { format, version: JSON_VERSION, body };
    serde_json::to_string_pretty(&document).expect("reports have only strings for keys") + "\n"
}
