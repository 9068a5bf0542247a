//! The flags of mlir-opt that name no pass: what is verified, and how the output is printed.

use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum};

use super::failure::{Failure, Result};
use crate::diagnostic::DiagnosticKind;
use crate::ir::MlirVersion;
use crate::syntax::{Place, PrintFlags};
use crate::{PrintStyle, Rewriter, Rewritten, Source};

/// Which diagnostics `--verify-diagnostics` checks.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Checked {
    All,
    OnlyExpected,
}

#[derive(Args)]
#[command(next_help_heading = "Other flags of mlir-opt")]
pub(super) struct DriverFlags {
    /// Succeed if the errors and warnings are those that comments such as `expected-error {{text}}` announce
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub verify_diagnostics: Option<Checked>,
    /// Check that the module is valid after each pass or stage. It is on with pass flags
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    verify_each: Option<bool>,
    /// Print ops in generic form
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    mlir_print_op_generic: Option<bool>,
    /// Print a location after each op
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    mlir_print_debuginfo: Option<bool>,
    /// Print maps, attributes, types and locations in place, with no aliases
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    mlir_print_local_scope: Option<bool>,
    /// Accepted for mlir-opt's sake: `opt` always runs on one thread
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    mlir_disable_threading: Option<bool>,
}

impl DriverFlags {
    pub fn configure(&self, rewriter: &mut Rewriter) -> Result<()> {
        rewriter.options.verifies_each = self.verify_each.unwrap_or(rewriter.passes.is_some());
        if [self.mlir_print_op_generic, self.mlir_print_debuginfo, self.mlir_print_local_scope].contains(&Some(true))
            && rewriter.style.replace(PrintStyle::Normal) == Some(PrintStyle::Lossless)
        {
            let error = DiagnosticKind::Usage.error(None, "the --mlir-print flags go with the normal style");
            return Err(Failure::usage(error.with_help("drop `--print lossless`, which keeps the text as it is")));
        }
        Ok(())
    }

    /// Sets how the rewrite of the piece that follows so many lines of `source` is printed.
    pub fn prepare_printing(&self, rewritten: &mut Rewritten, source: &Source, lines_before: usize) -> Result<()> {
        let generic = self.mlir_print_op_generic == Some(true);
        if generic && rewritten.module.version == MlirVersion::V15 {
            let error = DiagnosticKind::Usage.error(None, "the generic form is written only for MLIR 19 and later");
            let help =
                "give `--mlir-version 22`, or pipe the output through MLIR 15's `mlir-opt --mlir-print-op-generic`";
            return Err(Failure::usage(error.with_help(help)));
        }
        if generic {
            rewritten.module.add_implied_bodies();
        }
        let place = || Place { file: source.name().to_owned(), lines_before };
        rewritten.print_flags = PrintFlags {
            generic,
            local_scope: self.mlir_print_local_scope == Some(true),
            locations: (self.mlir_print_debuginfo == Some(true)).then(place),
        };
        Ok(())
    }
}
