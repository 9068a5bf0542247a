//! `one-shot-bufferize`.

use super::context::Context;
use super::options::{Arguments, Kind};
use crate::bufferize::{self, Heuristic, LayoutChoice, Options};
use crate::convention::drop_equivalent_results;
use crate::diagnostic::Result;
use crate::ir::{MlirVersion, Module};
use crate::memory::free;

const LAYOUTS: &[&str] = &["identity-layout-map", "fully-dynamic-layout-map", "infer-layout-map"];

pub(super) const OPTIONS: &[(&str, Kind)] = &[
    ("allow-return-allocs", Kind::Flag),
    ("allow-return-allocs-from-loops", Kind::Flag),
    ("allow-unknown-ops", Kind::Flag),
    ("always-aliasing-with-dest", Kind::Flag),
    ("analysis-fuzzer-seed", Kind::Number),
    ("analysis-heuristic", Kind::Word(&["bottom-up", "top-down", "bottom-up-from-terminators", "fuzzer"])),
    ("buffer-alignment", Kind::Alignment),
    ("bufferize-function-boundaries", Kind::Flag),
    ("check-parallel-regions", Kind::Flag),
    ("copy-before-write", Kind::Flag),
    ("create-deallocs", Kind::Flag),
    ("dialect-filter", Kind::List),
    ("drop-equivalent-func-results", Kind::Flag),
    ("dump-alias-sets", Kind::Flag),
    ("function-boundary-type-conversion", Kind::Word(LAYOUTS)),
    ("must-infer-memory-space", Kind::Flag),
    ("no-analysis-func-filter", Kind::List),
    ("print-conflicts", Kind::Flag),
    ("test-analysis-only", Kind::Flag),
    ("unknown-type-conversion", Kind::Word(LAYOUTS.split_at(2).0)),
    ("use-encoding-for-memory-space", Kind::Flag),
];

pub(super) fn check(arguments: &Arguments) -> Result<()> {
    options(arguments, Options::for_pass(MlirVersion::default())).check()
}

pub(super) fn run(module: &mut Module, arguments: &Arguments, context: &mut Context) -> Result<()> {
    let options = options(arguments, Options::for_pass(context.version));
    let mut outcome = bufferize::run(module, &options)?;
    context.outcome.warnings.append(&mut outcome.warnings);
    context.outcome.copies.append(&mut outcome.copies);
    if options.test_analysis_only {
        return Ok(());
    }
    if options.drop_equivalent_func_results {
        drop_equivalent_results(module, context.rules, true);
    }
    if options.create_deallocs {
        free::run(module, context.rules.offers("flagged"), |_, _| false)?;
    }
    Ok(())
}

fn options(arguments: &Arguments, mut options: Options) -> Options {
    for (name, flag) in [
        ("allow-return-allocs", &mut options.allow_return_allocs),
        // MLIR 15 has one option for functions and loops.
        ("allow-return-allocs", &mut options.allow_return_allocs_from_loops),
        ("allow-unknown-ops", &mut options.allow_unknown_ops),
        ("always-aliasing-with-dest", &mut options.always_aliasing_with_dest),
        ("bufferize-function-boundaries", &mut options.bufferize_function_boundaries),
        ("check-parallel-regions", &mut options.check_parallel_regions),
        ("copy-before-write", &mut options.copy_before_write),
        ("create-deallocs", &mut options.create_deallocs),
        ("drop-equivalent-func-results", &mut options.drop_equivalent_func_results),
        ("dump-alias-sets", &mut options.dump_alias_sets),
        ("must-infer-memory-space", &mut options.must_infer_memory_space),
        ("print-conflicts", &mut options.print_conflicts),
        ("test-analysis-only", &mut options.test_analysis_only),
        ("use-encoding-for-memory-space", &mut options.use_encoding_for_memory_space),
    ] {
        *flag = arguments.flag(name).unwrap_or(*flag);
    }
    let layout = |name: &str, default: LayoutChoice| match arguments.word(name) {
        Some("identity-layout-map") => LayoutChoice::Identity,
        Some("fully-dynamic-layout-map") => LayoutChoice::FullyDynamic,
        Some(_) => LayoutChoice::Infer,
        None => default,
    };
    Options {
        allow_return_allocs_from_loops: arguments
            .flag("allow-return-allocs-from-loops")
            .unwrap_or(options.allow_return_allocs_from_loops),
        analysis_heuristic: match arguments.word("analysis-heuristic") {
            Some("top-down") => Heuristic::TopDown,
            Some("bottom-up-from-terminators") => Heuristic::BottomUpFromTerminators,
            Some("fuzzer") => Heuristic::Fuzzer,
            _ => Heuristic::BottomUp,
        },
        analysis_fuzzer_seed: arguments.number("analysis-fuzzer-seed").unwrap_or(options.analysis_fuzzer_seed),
        buffer_alignment: arguments.number("buffer-alignment").unwrap_or(options.buffer_alignment),
        dialect_filter: arguments.list("dialect-filter"),
        no_analysis_func_filter: arguments.list("no-analysis-func-filter"),
        function_boundary_type_conversion: layout(
            "function-boundary-type-conversion",
            options.function_boundary_type_conversion,
        ),
        unknown_type_conversion: layout("unknown-type-conversion", options.unknown_type_conversion),
        ..options
    }
}
