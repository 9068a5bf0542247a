//! `bufsat egraph`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::failure::{Failure, Result};
use super::files;
use super::settings::Settings;

/// Write a function's saturated e-graph
#[derive(Args)]
pub(super) struct Egraph {
    /// MLIR text, or - for stdin
    file: PathBuf,
    /// The function
    #[arg(long, value_name = "NAME")]
    function: String,
    /// How to write it
    #[arg(long, default_value = "dot")]
    format: Format,
    /// Where the output goes. A file is replaced whole or not at all
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For Graphviz
    Dot,
    /// egraph-serialize, for extraction-gym and the e-graph visualizer
    Json,
}

impl Egraph {
    pub fn run(self) -> Result<()> {
        let (rewriter, source) = (self.settings.rewriter()?, files::read(&self.file)?);
        let egraph = rewriter.egraph(&source, &self.function).map_err(|error| Failure::at(&source, error))?;
        let text = match self.format {
            Format::Dot => egraph.to_dot(),
            Format::Json => egraph.to_json(),
        };
        files::write(&self.output, |out| out.write_all(text.as_bytes()))
    }
}
