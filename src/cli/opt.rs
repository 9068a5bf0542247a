//! `bufsat opt`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::driver_flags::DriverFlags;
use super::failure::{Failure, Reporter, Result};
use super::native_flags::NativeFiles;
use super::pass_flags::PassFlags;
use super::pieces::Piece;
use super::settings::{Settings, one_of};
use super::{expected, files, pieces, run, statistics, streams};
use crate::diagnostic::DiagnosticKind;
use crate::pipeline::Step;
use crate::{CopyOp, PrintStyle, Rewriter, Rewritten, Source};

const STYLES: &[(&str, PrintStyle)] = &[("lossless", PrintStyle::Lossless), ("normal", PrintStyle::Normal)];
const COPY_OPS: &[(&str, CopyOp)] = &[("memref.copy", CopyOp::Memref), ("linalg.copy", CopyOp::Linalg)];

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
    /// The op that new copies are written as. By default memref.copy; with --workspace --modify-public-functions, a
    /// strided copy is linalg.copy, which needs no runtime library
    #[arg(long, value_name = "OP", value_parser = one_of(COPY_OPS))]
    copy_op: Option<CopyOp>,
    /// Rewrite the pieces between `// -----` lines one by one
    #[arg(long)]
    split_input_file: bool,
    /// Accepted for mlir-opt's sake: ops of other dialects always pass through
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Run each public function before and after, and fail if the two differ, or a buffer leaks or is misused
    #[arg(long)]
    verify: bool,
    /// Write how to call each function as JSON: signatures, who allocates and frees, sizes, and what may alias
    #[arg(long, value_name = "FILE.json", conflicts_with_all = ["split_input_file", "stop_after"])]
    abi: Option<PathBuf>,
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
    native: NativeFiles,
    #[command(flatten)]
    budget: run::BudgetFlags,
    #[command(flatten)]
    passes: PassFlags,
    #[command(flatten)]
    driver: DriverFlags,
}

fn step() -> impl TypedValueParser<Value = Step> {
    PossibleValuesParser::new(Step::ALL.map(Step::name))
        .try_map(|name| Step::ALL.into_iter().find(|step| step.name() == name).ok_or("unknown step"))
}

impl Opt {
    pub fn run(self, reporter: Reporter) -> Result<()> {
        let rewriter = self.rewriter()?;
        let started = Instant::now();
        let source = files::read(&self.file)?;
        let reading = ("read", started.elapsed());
        let whole = Piece { range: 0..source.text().len(), lines_before: 0 };
        let pieces = if self.split_input_file { pieces::split(source.text()) } else { vec![whole] };
        let results: Vec<Result<Option<Rewritten>>> =
            pieces.iter().map(|piece| self.rewrite(reporter, &rewriter, &source, piece)).collect();
        let rewritten = || results.iter().flatten().flatten();
        // Before the output, which any failure must leave as it was.
        if let Some((path, abi)) = self.abi.as_ref().and_then(|path| Some((path, rewritten().next()?.abi()?))) {
            files::write(path, |out| out.write_all(abi.to_json().as_bytes()))?;
        }
        let started = Instant::now();
        rewritten().try_for_each(|rewritten| self.native.write(reporter, &source, rewritten))?;
        // As in mlir-opt, one bad piece does not hide the others. But a file is written whole or not at all.
        if files::is_standard(&self.output) || results.iter().all(Result::is_ok) {
            files::write(&self.output, |out| pieces::write(&source, &pieces, &results, out))?;
        }
        let printing = ("print", started.elapsed());
        if self.timing {
            let stages = rewritten().flat_map(|rewritten| rewritten.outcome.timings.iter().copied());
            statistics::tell_timings(&[reading].into_iter().chain(stages).chain([printing]).collect::<Vec<_>>());
        }
        if self.stats {
            rewritten().for_each(statistics::tell_statistics);
        }
        let failures = results.into_iter().filter_map(|result| result.map(streams::discard).err());
        failures.reduce(Failure::and).map_or(Ok(()), Err)
    }

    /// None if the piece has the error that it announces.
    fn rewrite(
        &self,
        reporter: Reporter,
        rewriter: &Rewriter,
        source: &Source,
        piece: &Piece,
    ) -> Result<Option<Rewritten>> {
        let result = pieces::rewrite(rewriter, source, piece.range.clone());
        if let Some(checked) = self.driver.verify_diagnostics {
            let diagnostics = result.as_ref().map_or_else(std::slice::from_ref, Rewritten::warnings);
            expected::check(source, piece.range.clone(), diagnostics, checked)?;
            if result.is_err() {
                return Ok(None);
            }
        }
        let mut rewritten = result.map_err(|error| Failure::at(source, error))?;
        if self.driver.verify_diagnostics.is_none() {
            reporter.warn(source, rewritten.warnings())?;
        }
        if self.verify {
            run::tell_verified(reporter, rewritten.verdicts());
        }
        self.driver.prepare_printing(&mut rewritten, source, piece.lines_before)?;
        Ok(Some(rewritten))
    }

    fn rewriter(&self) -> Result<Rewriter> {
        let passes = self.passes.passes()?;
        let stray =
            self.abi.as_ref().map(|_| "--abi").or(self.settings.convention_flag()).or(self.native.first_given());
        if let Some(flag) = stray.filter(|_| passes.is_some()) {
            let error = DiagnosticKind::Usage
                .error(None, format!("{flag} goes with the default pipeline, and not with pass flags"));
            return Err(Failure::usage(
                error.with_help("a pass takes options of its own, which `bufsat opt --help` lists"),
            ));
        }
        let mut rewriter = Rewriter { passes, style: self.print, copy_op: self.copy_op, ..self.settings.rewriter()? };
        rewriter.options.stop_after = self.stop_after;
        rewriter.options.prices = self.stats;
        rewriter.verification = self.verify.then(|| self.budget.budget());
        self.driver.configure(&mut rewriter)?;
        self.native.check_apart([&self.file, &self.output].into_iter().chain(&self.abi).map(PathBuf::as_path))?;
        Ok(self.native.apply(rewriter))
    }
}
