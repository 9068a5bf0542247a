//! `bufsat explain`.

use std::path::PathBuf;

use annotate_snippets::Renderer;
use anstream::{AutoStream, ColorChoice};
use clap::Args;

use super::failure::{Failure, Reporter, Result};
use super::files;
use super::settings::Settings;

/// Show why each convention was chosen, and why each copy is still there
///
/// For each choice: the rules that lead to it, and why each alternative lost or was illegal. For each copy in
/// the output of `bufsat opt`: the write and the read that conflict, or what else keeps it.
#[derive(Args)]
pub(super) struct Explain {
    /// MLIR text, or - for stdin
    file: PathBuf,
    /// Explain only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

impl Explain {
    pub fn run(self, reporter: Reporter) -> Result<()> {
        let (rewriter, source) = (self.settings.rewriter()?, files::read(&self.file)?);
        let explanation =
            rewriter.explain(&source, self.function.as_deref()).map_err(|error| Failure::at(&source, error))?;
        reporter.warn(&source, explanation.warnings())?;
        let is_plain = AutoStream::choice(&std::io::stdout()) == ColorChoice::Never;
        files::print(&explanation.render(&if is_plain { Renderer::plain() } else { Renderer::styled() }))
    }
}
