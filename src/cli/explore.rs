//! `bufsat explore`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::failure::{Failure, Reporter, Result};
use super::files;
use super::settings::{ReportFlags, Settings};
use crate::report;

/// List each function's legal signatures, best first, with what the whole module costs under each
///
/// Each row has a pin, which `bufsat opt --pin` takes to give just that signature.
#[derive(Args)]
pub(super) struct Explore {
    /// MLIR text, or - for stdin
    file: PathBuf,
    /// Only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// List plans for the whole module instead: those that no other beats in overhead, peak and code size together,
    /// each with the flags that give it. --effort multiplies the plans that are tried
    #[arg(long, conflicts_with_all = ["function", "limit"])]
    pareto: bool,
    /// Run each alternative in the interpreter too, and show its counts
    #[arg(long)]
    measure: bool,
    /// At most this many signatures per function. The default is lower for a larger module
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    settings: Settings,
}

impl Explore {
    pub fn run(self, reporter: Reporter) -> Result<()> {
        let (rewriter, source) = (self.settings.rewriter()?, files::read(&self.file)?);
        if self.pareto {
            let front = report::Pareto::new().with_measuring(self.measure).run(&rewriter, &source);
            let front = front.map_err(|error| Failure::at(&source, error))?;
            reporter.warn(&source, front.warnings())?;
            return self.report.write(|format| front.render(format));
        }
        let mut explore = report::Explore::new().with_measuring(self.measure);
        if let Some(name) = self.function {
            explore = explore.with_function(name);
        }
        if let Some(limit) = self.limit {
            explore = explore.with_limit(limit.get());
        }
        let exploration = explore.run(&rewriter, &source).map_err(|error| Failure::at(&source, error))?;
        reporter.warn(&source, exploration.warnings())?;
        self.report.write(|format| exploration.render(format))
    }
}
