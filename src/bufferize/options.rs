//! What can be asked of bufferization.

use crate::diagnostic::{DiagnosticKind, Result};
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::ir::MlirVersion;

/// The layout of a memref whose producer is not in sight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LayoutChoice {
    /// Fully dynamic for a parameter, and for a result the type of what is returned.
    Infer,
    Identity,
    FullyDynamic,
}

/// The order in which operands are decided. An earlier one is more likely to stay in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heuristic {
    BottomUp,
    TopDown,
    /// First the chains that end in a region's terminator, then the rest bottom-up.
    BottomUpFromTerminators,
    /// Shuffled by `analysis_fuzzer_seed`.
    Fuzzer,
}

/// The options of `one-shot-bufferize`, under their names there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Options {
    /// Follow the contracts of the default pipeline, where otherwise mlir-opt is matched.
    pub conventions: bool,
    pub bufferize_function_boundaries: bool,
    /// Whether a function or a conditional may return a new buffer. Only MLIR 15 can forbid it.
    pub allow_return_allocs: bool,
    pub allow_return_allocs_from_loops: bool,
    pub allow_unknown_ops: bool,
    /// For the caller to act on: bufferization itself frees nothing.
    pub create_deallocs: bool,
    /// For the caller to act on.
    pub drop_equivalent_func_results: bool,
    /// If false, an elementwise op that ignores its `outs` may write over an input instead.
    pub always_aliasing_with_dest: bool,
    pub analysis_heuristic: Heuristic,
    /// Other than zero, it shuffles the order whatever the heuristic.
    pub analysis_fuzzer_seed: u64,
    pub buffer_alignment: u64,
    pub check_parallel_regions: bool,
    pub copy_before_write: bool,
    /// Empty for all dialects.
    pub dialect_filter: Vec<String>,
    pub no_analysis_func_filter: Vec<String>,
    pub function_boundary_type_conversion: LayoutChoice,
    pub unknown_type_conversion: LayoutChoice,
    pub must_infer_memory_space: bool,
    pub use_encoding_for_memory_space: bool,
    pub test_analysis_only: bool,
    pub print_conflicts: bool,
    pub dump_alias_sets: bool,
}

impl Options {
    /// The defaults of that version of mlir-opt.
    pub fn for_pass(version: MlirVersion) -> Options {
        let is_15 = version == MlirVersion::V15;
        Options {
            conventions: false,
            bufferize_function_boundaries: false,
            allow_return_allocs: !is_15,
            allow_return_allocs_from_loops: false,
            allow_unknown_ops: false,
            create_deallocs: is_15,
            drop_equivalent_func_results: false,
            always_aliasing_with_dest: true,
            analysis_heuristic: Heuristic::BottomUp,
            analysis_fuzzer_seed: 0,
            buffer_alignment: if is_15 { 128 } else { DEFAULT_ALIGNMENT },
            check_parallel_regions: true,
            copy_before_write: false,
            dialect_filter: Vec::new(),
            no_analysis_func_filter: Vec::new(),
            function_boundary_type_conversion: LayoutChoice::Infer,
            unknown_type_conversion: LayoutChoice::FullyDynamic,
            must_infer_memory_space: false,
            use_encoding_for_memory_space: false,
            test_analysis_only: false,
            print_conflicts: false,
            dump_alias_sets: false,
        }
    }

    /// The first stage of the default pipeline.
    pub fn for_conventions() -> Options {
        Options {
            conventions: true,
            bufferize_function_boundaries: true,
            allow_return_allocs_from_loops: true,
            allow_unknown_ops: true,
            ..Options::for_pass(MlirVersion::V22)
        }
    }

    pub(super) fn allows_dialect(&self, dialect: &str) -> bool {
        self.dialect_filter.is_empty() || self.dialect_filter.iter().any(|allowed| allowed == dialect)
    }

    /// Refuses options that contradict each other.
    pub fn check(&self) -> Result<()> {
        let clashes = [
            (
                self.copy_before_write && self.test_analysis_only,
                "`copy-before-write` cannot be used with `test-analysis-only`",
            ),
            (self.print_conflicts && !self.test_analysis_only, "`print-conflicts` requires `test-analysis-only`"),
            (self.dump_alias_sets && !self.test_analysis_only, "`dump-alias-sets` requires `test-analysis-only`"),
            (
                self.must_infer_memory_space && self.use_encoding_for_memory_space,
                "only one of `must-infer-memory-space` and `use-encoding-for-memory-space` is allowed",
            ),
        ];
        clashes.iter().find(|clash| clash.0).map_or(Ok(()), |clash| Err(DiagnosticKind::Usage.error(None, clash.1)))
    }
}
