//! The header through which C and C++ call a module. notes/native.md describes it.

mod arguments;
mod file;
mod signature;
mod sizes;
mod types;
mod weights;
mod wrapper;

use self::arguments::{Entries, size_function};
use self::file::{File, comment};
use self::signature::Signature;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::provenance::Provenance;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::dialect::function::TAKES_OUT_PARAMS;
use crate::ir::{Map, Module, Op, Set};
use crate::native::identifier::words_of;
use crate::rewriter::Rewritten;

/// What `bufsat opt --c-header` writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CHeader {
    /// The text, for C99 and C++11 or later.
    pub text: String,
    /// One for each function that it leaves out.
    pub warnings: Vec<Diagnostic>,
}

impl Rewritten {
    /// A header for the public functions. What it defines starts with `name`, which is usually the stem of its file.
    ///
    /// It fails unless the default pipeline ran [with a C interface](crate::Rewriter::with_c_interface).
    pub fn c_header(&self, name: &str) -> Result<CHeader> {
        let (module, Some(exported), Some(abi)) = (&self.module, &self.linkage.entries, self.abi()) else {
            let message = "a header needs the whole default pipeline, and a C interface";
            return Err(DiagnosticKind::Usage.error(None, message).with_help("use `Rewriter::with_c_interface`"));
        };
        let named = |(&op, entry)| Some((module.name_attr(op, "sym_name")?, (op, entry)));
        let entries: Entries = exported.iter().filter_map(named).collect();
        let mut file =
            File::new(name, module.ops_in(module.top_block()).map(|op| module.symbol_name(op).into()).collect());
        let assumed = Provenance::new(module, &CallGraph::new(module)).assumed_alignments();
        let is_declared = |op: Op| {
            exported.contains_key(&op) || module.is_external(op) && module.attr(op, TAKES_OUT_PARAMS).is_some()
        };
        let (summaries, declared) =
            (&self.outcome.context.summaries, abi.functions.iter().filter(|it| is_declared(it.op)));
        let functions: Vec<_> =
            declared.map(|it| (it.op, Signature::new(module, it, &summaries[&it.op].results, &assumed))).collect();
        let mut sizing: Set<Op> = Set::default();
        for signature in functions.iter().flat_map(|(_, signature)| signature) {
            sizing.extend(
                (0..signature.params.len()).filter_map(|param| Some(size_function(signature, &entries, param)?.0)),
            );
        }
        // The wrappers choose their names first, and those whose names need no change before the others.
        let mut wrapped: Vec<Op> = exported.keys().copied().filter(|op| !sizing.contains(op)).collect();
        wrapped.sort_by_key(|&op| words_of(module.symbol_name(op)) != module.symbol_name(op));
        let names: Map<Op, String> = wrapped.into_iter().map(|op| (op, file.name(module.symbol_name(op)))).collect();
        let weights = self.weights().filter(|weights| weights.bytes > 0);
        let mut parts: Vec<String> = weights.iter().map(|weights| weights::describe(&mut file, weights)).collect();
        let mut warnings: Vec<Diagnostic> = Vec::new();
        for (op, signature) in functions.into_iter().filter(|(op, _)| !sizing.contains(op)) {
            let part = signature.and_then(|signature| match exported.get(&op) {
                Some(entry) => wrapper::exported(&mut file, &signature, &entries, entry, &names[&op]),
                None => wrapper::external(&mut file, &signature),
            });
            parts.push(part.unwrap_or_else(|why| leave_out(module, op, &why, &mut warnings)));
        }
        Ok(CHeader { text: frame(file, if weights.is_some() { weights::INCLUDES } else { "" }, &parts), warnings })
    }
}

fn leave_out(module: &Module, function: Op, why: &str, warnings: &mut Vec<Diagnostic>) -> String {
    let message = format!("`@{}` is not in the header: {why}", module.symbol_name(function));
    let help = "C takes ranked, strided buffers, integers, f32, f64 and pointers. With bare pointers it takes one result at \
                most, and --modify-public-functions turns buffer results into out-params";
    warnings.push(DiagnosticKind::NotInHeader.warning(module.span(function), &message).with_help(help));
    comment(&[message])
}

fn frame(mut file: File, includes: &str, parts: &[String]) -> String {
    let guard: String = file.macro_name("bufsat_h");
    format!(
        "/* Written by bufsat, for the module that it wrote in the same run. Sizes, strides and offsets count elements. */
#ifndef {guard}
#define {guard}

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
{includes}
#ifdef __cplusplus
extern \"C\" {{
#endif

{}{}
#ifdef __cplusplus
}}
#endif

#endif
",
        file.definitions,
        parts.join("\n")
    )
}
