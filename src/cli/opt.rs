//! `bufsat opt`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::failure::{self, Failure, Result};
use super::pass_flags::PassFlags;
use super::settings::{Settings, one_of};
use super::{files, statistics};
use crate::pipeline::Step;
use crate::{PrintStyle, Rewriter};

const STYLES: &[(&str, PrintStyle)] = &[("lossless", PrintStyle::Lossless), ("normal", PrintStyle::Normal)];

/// Rewrite a module: bufferize it, choose its calling conventions, and free its buffers
///
/// With pass flags, it runs just those passes, as mlir-opt would. A long flag may have one dash or two.
#[derive(Args)]
pub(super) struct Opt {
    /// MLIR text, or - for stdin
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Where the output goes. A file is replaced whole or not at all
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// lossless keeps the text that did not change; normal, the default with passes, is mlir-opt's layout
    #[arg(long, value_name = "STYLE", value_parser = one_of(STYLES))]
    print: Option<PrintStyle>,
    /// Show on stderr what was chosen, and how much work it took
    #[arg(long)]
    stats: bool,
    /// Show on stderr the time of each stage
    #[arg(long, alias = "mlir-timing")]
    timing: bool,
    /// End the default pipeline after this step
    #[arg(long, hide = true, value_name = "STEP", value_parser = step())]
    stop_after: Option<Step>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    passes: PassFlags,
}

fn step() -> impl TypedValueParser<Value = Step> {
    PossibleValuesParser::new(Step::ALL.map(Step::name))
        .try_map(|name| Step::ALL.into_iter().find(|step| step.name() == name).ok_or("unknown step"))
}

impl Opt {
    pub fn run(self) -> Result<()> {
        let rewriter = self.rewriter()?;
        let started = Instant::now();
        let source = files::read(&self.file)?;
        let reading = started.elapsed();
        let rewritten = rewriter.rewrite(&source).map_err(|error| Failure::at(&source, error))?;
        failure::warn(&source, rewritten.warnings());
        let started = Instant::now();
        files::write(&self.output, |out| rewritten.write_to(out))?;
        if self.timing {
            let (first, last) = ([("read", reading)], [("print", started.elapsed())]);
            statistics::tell_timings(&[&first, &rewritten.outcome.timings[..], &last].concat());
        }
        if self.stats {
            statistics::tell_statistics(&rewritten);
        }
        // The process is about to end, which frees a large module much faster.
        std::mem::forget(rewritten);
        Ok(())
    }

    fn rewriter(&self) -> Result<Rewriter> {
        let passes = self.passes.passes()?;
        let mut rewriter = Rewriter { passes, style: self.print, ..self.settings.rewriter()? };
        rewriter.options.stop_after = self.stop_after;
        Ok(rewriter)
    }
}
