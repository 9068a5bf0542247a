//! Every pass: its name, its options and what it runs.

use super::context::Context;
use super::options::{Arguments, Kind};
use super::placement::{self, StackLimits};
use super::{clones, deallocs, one_shot, realloc, tensors};
use crate::bufferize::eliminate_empty_tensors;
use crate::convention::{OutParamOptions, drop_equivalent_results, results_to_out_params};
use crate::diagnostic::Result;
use crate::ir::{MlirVersion, Module};
use crate::memory::{cleanup, free};

#[derive(Debug)]
pub(crate) struct Definition {
    pub name: &'static str,
    pub summary: &'static str,
    pub(super) options: &'static [(&'static str, Kind)],
    pub(super) run: fn(&mut Module, &Arguments, &mut Context) -> Result<()>,
}

impl Definition {
    pub fn option_names(&self) -> impl Iterator<Item = &'static str> {
        self.options.iter().map(|option| option.0)
    }
}

/// They tune MLIR's pattern driver, which bufsat lacks. Pipelines that mlir-opt has printed spell them out.
const CANONICALIZER_OPTIONS: &[(&str, Kind)] = &[
    ("max-iterations", Kind::Limit),
    ("max-num-rewrites", Kind::Limit),
    ("region-simplify", Kind::Word(&["disabled", "normal", "aggressive"])),
    ("test-convergence", Kind::Flag),
    ("top-down", Kind::Flag),
];

pub(crate) static PASSES: &[Definition] = &[
    Definition {
        name: "one-shot-bufferize",
        summary: "Turn tensors into memrefs",
        options: one_shot::OPTIONS,
        run: one_shot::run,
    },
    Definition {
        name: "eliminate-empty-tensors",
        summary: "Build tensors in the place that they are inserted into",
        options: &[],
        run: |module, _, _| eliminate_empty_tensors(module),
    },
    Definition {
        name: "empty-tensor-to-alloc-tensor",
        summary: "Write tensor.empty as bufferization.alloc_tensor",
        options: &[],
        run: |module, _, _| {
            tensors::allocate_empty_tensors(module);
            Ok(())
        },
    },
    Definition {
        name: "convert-elementwise-to-linalg",
        summary: "Write arith and math ops on tensors as linalg.generic",
        options: &[],
        run: |module, _, _| {
            tensors::elementwise_to_linalg(module);
            Ok(())
        },
    },
    Definition {
        name: "drop-equivalent-buffer-results",
        summary: "Drop results that are arguments",
        options: &[("modify-public-functions", Kind::Flag)],
        run: drop_results,
    },
    Definition {
        name: "buffer-results-to-out-params",
        summary: "Turn memref results into parameters",
        options: &[
            ("add-result-attr", Kind::Flag),
            ("hoist-dynamic-allocs", Kind::Flag),
            ("hoist-static-allocs", Kind::Flag),
            ("modify-public-functions", Kind::Flag),
        ],
        run: out_params,
    },
    Definition {
        name: "buffer-hoisting",
        summary: "Move allocations up to where they dominate all their aliases",
        options: &[],
        run: |module, _, _| {
            placement::hoist(module);
            Ok(())
        },
    },
    Definition {
        name: "buffer-loop-hoisting",
        summary: "Move allocations out of sequential loops",
        options: &[],
        run: |module, _, _| {
            placement::hoist_from_loops(module);
            Ok(())
        },
    },
    Definition {
        name: "promote-buffers-to-stack",
        summary: "Put small buffers on the stack",
        options: &[("max-alloc-size-in-bytes", Kind::Number), ("max-rank-of-allocated-memref", Kind::Number)],
        run: promote,
    },
    Definition {
        name: "buffer-deallocation",
        summary: "Free every buffer; a function may return one that its caller does not own",
        options: &[],
        run: |module, _, context| free::run(module, context.rules.offers("flagged"), |_, _| false),
    },
    Definition {
        name: "buffer-deallocation-pipeline",
        summary: "Free every buffer; the caller owns all that a function returns",
        options: &[("private-function-dynamic-ownership", Kind::Flag)],
        run: deallocation_pipeline,
    },
    Definition {
        name: "expand-realloc",
        summary: "Write memref.realloc as a conditional allocation and a copy",
        options: &[("emit-deallocs", Kind::Flag)],
        run: |module, arguments, _| {
            realloc::expand(module, arguments.flag("emit-deallocs").unwrap_or(true));
            Ok(())
        },
    },
    Definition {
        name: "ownership-based-buffer-deallocation",
        summary: "Free every buffer with bufferization.dealloc; the caller owns all that a function returns",
        options: &[("private-function-dynamic-ownership", Kind::Flag)],
        run: ownership_based,
    },
    Definition {
        name: "buffer-deallocation-simplification",
        summary: "Settle what bufferization.dealloc would compare at run time",
        options: &[],
        run: |module, _, _| {
            deallocs::simplify(module);
            Ok(())
        },
    },
    Definition {
        name: "bufferization-lower-deallocations",
        summary: "Lower bufferization.dealloc to memref.dealloc",
        options: &[],
        run: |module, _, _| {
            deallocs::lower(module);
            Ok(())
        },
    },
    Definition {
        name: "convert-bufferization-to-memref",
        summary: "Lower bufferization.clone and bufferization.dealloc",
        options: &[],
        run: |module, _, _| {
            deallocs::lower(module);
            clones::lower(module)
        },
    },
    Definition {
        name: "optimize-allocation-liveness",
        summary: "Move each deallocation up to the last use of its buffer",
        options: &[],
        run: |module, _, _| {
            placement::free_after_last_use(module);
            Ok(())
        },
    },
    Definition {
        name: "canonicalize",
        summary: "Clean up casts, views and dead buffers",
        options: CANONICALIZER_OPTIONS,
        run: clean_up,
    },
    Definition { name: "cse", summary: "The same as --canonicalize", options: &[], run: clean_up },
];

fn modifies_public(arguments: &Arguments, context: &Context) -> bool {
    arguments.flag("modify-public-functions").unwrap_or(context.version < MlirVersion::V22)
}

fn drop_results(module: &mut Module, arguments: &Arguments, context: &mut Context) -> Result<()> {
    drop_equivalent_results(module, context.rules, modifies_public(arguments, context));
    Ok(())
}

fn out_params(module: &mut Module, arguments: &Arguments, context: &mut Context) -> Result<()> {
    let options = OutParamOptions {
        modify_public_functions: modifies_public(arguments, context),
        modify_external_functions: context.version < MlirVersion::V22,
        hoist_static_allocs: arguments.is_set("hoist-static-allocs"),
        hoist_dynamic_allocs: arguments.is_set("hoist-dynamic-allocs"),
        add_result_attr: arguments.is_set("add-result-attr"),
    };
    context.outcome.warnings.extend(results_to_out_params(module, context.rules, options));
    Ok(())
}

fn promote(module: &mut Module, arguments: &Arguments, _: &mut Context) -> Result<()> {
    let bytes = arguments.number("max-alloc-size-in-bytes").unwrap_or(1024);
    let rank = arguments.number("max-rank-of-allocated-memref").unwrap_or(1);
    placement::promote_to_stack(module, StackLimits { bytes, rank });
    Ok(())
}

fn deallocation_pipeline(module: &mut Module, arguments: &Arguments, context: &mut Context) -> Result<()> {
    let is_dynamic = arguments.is_set("private-function-dynamic-ownership");
    let clones_results =
        |module: &Module, function| !is_dynamic || !module.is_private(function) || module.is_external(function);
    let earlier = module.op_capacity();
    free::run(module, context.rules.offers("flagged"), clones_results)?;
    clones::lower_laid_out(module, earlier);
    Ok(())
}

fn ownership_based(module: &mut Module, arguments: &Arguments, context: &mut Context) -> Result<()> {
    let earlier = module.op_capacity();
    deallocation_pipeline(module, arguments, context)?;
    deallocs::raise(module, earlier);
    Ok(())
}

fn clean_up(module: &mut Module, _: &Arguments, _: &mut Context) -> Result<()> {
    crate::bufferize::merge_equal_tiles(module);
    cleanup::module(module);
    Ok(())
}
