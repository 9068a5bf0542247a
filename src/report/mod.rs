//! What the rewriter could do and did, as data and as tables, JSON, CSV and HTML.

mod abi;
mod candidates;
mod compare;
mod explore;
mod html;
mod measure;
mod sheet;
mod tables;

use serde::Serialize;

pub use crate::cost::Usage;
pub use abi::Abi;
pub use compare::{Compare, Comparison, Figures, Total, Trial};
pub use explore::{Alternative, Alternatives, Exploration, Explore};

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
    /// One page with pictures, which needs no other file and no script.
    Html,
}

fn json(format: &str, body: impl Serialize) -> String {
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
