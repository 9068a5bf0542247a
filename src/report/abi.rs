//! How to call the rewritten functions. notes/exploring.md describes the fields.

use serde::Serialize;

use super::json;
use crate::analysis::call_graph::CallGraph;
use crate::convention::choice::{Choice, Slot, Term};
use crate::convention::pin::function_names;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::effects::Access;
use crate::ir::{Module, Op, OrderedMap, Type};
use crate::memory::free::Handing;
use crate::pipeline::Outcome;
use crate::rewriter::Rewritten;

/// Each function's old and new signature, and the contract of every parameter and result.
///
/// It is read as JSON, or through `serde`.
#[derive(Clone, Debug, Serialize)]
pub struct Abi {
    functions: Vec<Function>,
}

#[derive(Clone, Debug, Serialize)]
struct Function {
    name: String,
    is_public: bool,
    is_external: bool,
    old_signature: String,
    new_signature: String,
    parameters: Vec<Parameter>,
    results: Vec<Returned>,
    dropped_parameters: Vec<String>,
    old_results: Vec<OldResult>,
}

#[derive(Clone, Debug, Serialize)]
struct Parameter {
    name: String,
    r#type: String,
    kind: &'static str,
    #[serde(flatten)]
    buffer: Option<Passed>,
}

#[derive(Clone, Debug, Serialize)]
struct Passed {
    allocated_by: &'static str,
    freed_by: &'static str,
    is_read: bool,
    is_written: bool,
    escapes: bool,
    may_overlap: &'static str,
    bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sizes: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alignment: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    may_be_same_as: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Returned {
    name: String,
    r#type: String,
    kind: &'static str,
    #[serde(flatten)]
    buffer: Option<Handed>,
}

#[derive(Clone, Debug, Serialize)]
struct Handed {
    allocated_by: &'static str,
    freed_by: &'static str,
    may_alias: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct OldResult {
    name: String,
    choice: String,
    /// An expression for where the caller finds it. None if it is gone.
    found_in: Option<String>,
}

/// Where a new parameter comes from.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Old(usize),
    OutParam(usize, &'a [Term]),
    Temporary(usize),
}

struct Describer<'a> {
    module: &'a Module,
    graph: &'a CallGraph,
    outcome: &'a Outcome,
    function: Op,
    origins: Vec<Origin<'a>>,
    /// The old results that are still returned.
    kept: Vec<usize>,
}

impl Rewritten {
    /// How to call each function now. None if passes were run in place of the default pipeline.
    pub fn abi(&self) -> Option<Abi> {
        Some(Abi::new(&self.module, &self.outcome, self.outcome.old_signatures.as_ref()?))
    }
}

impl Abi {
    fn new(module: &Module, outcome: &Outcome, old_signatures: &OrderedMap<Op, Type>) -> Abi {
        let graph = &CallGraph::new(module);
        let describe = |(name, function): (String, Op)| {
            let describer = Describer { module, graph, outcome, function, origins: Vec::new(), kept: Vec::new() };
            Some(describer.function(name, *old_signatures.get(&function)?))
        };
        Abi { functions: function_names(module, graph).into_iter().filter_map(describe).collect() }
    }

    /// The document that `bufsat opt --abi` writes.
    pub fn to_json(&self) -> String {
        json("bufsat-abi", self)
    }
}

impl<'a> Describer<'a> {
    fn choice(&self, slot: Slot) -> &'a Choice {
        self.outcome.conventions.choice((self.function, slot))
    }

    fn function(mut self, name: String, old: Type) -> Function {
        let (module, function) = (self.module, self.function);
        let ((old_params, old_results), (params, results)) = (module.sides(old), module.signature(function));
        let (passed, dropped): (Vec<usize>, Vec<usize>) =
            (0..old_params.len()).partition(|&index| *self.choice(Slot::Param(index)) == Choice::Plain);
        let out_params = (0..old_results.len()).filter_map(|index| match self.choice(Slot::Result(index)) {
            Choice::OutParam { sizes, .. } => Some(Origin::OutParam(index, sizes)),
            _ => None,
        });
        let origins = passed.into_iter().map(Origin::Old).chain(out_params).chain((0..).map(Origin::Temporary));
        self.origins = origins.take(params.len()).collect();
        self.kept = (0..old_results.len()).filter(|&index| self.choice(Slot::Result(index)).is_returned()).collect();
        Function {
            name,
            is_public: !module.is_private(function),
            is_external: module.is_external(function),
            old_signature: module.type_text(old),
            new_signature: module.signature_text(function),
            parameters: params.iter().enumerate().map(|(index, &ty)| self.parameter(index, ty)).collect(),
            results: self.results(results),
            dropped_parameters: dropped.into_iter().map(|index| Slot::Param(index).name()).collect(),
            old_results: (0..old_results.len()).map(|index| self.old_result(index)).collect(),
        }
    }

    fn was_tensor(&self, param: usize) -> bool {
        let old = self.outcome.old_signatures.iter().map(|all| self.module.sides(all[&self.function]).0).next();
        matches!((self.origins[param], old), (Origin::Old(index), Some(old)) if self.module.is_tensor_type(old[index]))
    }

    fn name(&self, param: usize) -> String {
        match self.origins[param] {
            Origin::Old(index) => Slot::Param(index).name(),
            Origin::OutParam(index, _) => format!("out{index}"),
            Origin::Temporary(0) if *self.choice(Slot::Temporaries) == Choice::Workspace => "workspace".into(),
            Origin::Temporary(index) => format!("scratch{index}"),
        }
    }

    fn parameter(&self, index: usize, ty: Type) -> Parameter {
        let (module, name) = (self.module, self.name(index));
        let buffer = module.memref(ty).map(|_| self.passed(index, ty));
        let kind = match self.origins[index] {
            Origin::Old(_) if buffer.is_none() => "value",
            Origin::Old(_) => "buffer",
            Origin::OutParam(..) => "out-param",
            Origin::Temporary(_) if name == "workspace" => "workspace",
            Origin::Temporary(_) => "scratch",
        };
        Parameter { name, r#type: module.type_text(ty), kind, buffer }
    }

    fn passed(&self, index: usize, ty: Type) -> Passed {
        let (module, context) = (self.module, &self.outcome.context);
        let (summary, params) = (&context.summaries[&self.function], module.params(self.function));
        let access = summary.params.get(index).copied().unwrap_or(Access::ESCAPE);
        let grant = params.get(index).map(|&param| context.grant(param)).unwrap_or_default();
        let sizes: Option<Vec<String>> = match self.origins[index] {
            Origin::Old(_) => None,
            Origin::OutParam(_, sizes) => Some(sizes.iter().map(|size| size.describe(module)).collect()),
            Origin::Temporary(number) => self.outcome.temporaries.get(&self.function).map(|all| {
                all[number].sizes.iter().map(|size| size.describe_with(module, &|param| self.name(param))).collect()
            }),
        };
        let is_new = !matches!(self.origins[index], Origin::Old(_));
        let is_alone = is_new || grant.exclusive || self.was_tensor(index);
        let tied = grant.tied.and_then(|tied| params.iter().position(|&param| param == tied));
        Passed {
            allocated_by: "caller",
            freed_by: if access.frees && !module.is_external(self.function) { "callee" } else { "caller" },
            is_read: access.reads && !is_new,
            is_written: access.writes,
            escapes: access.escapes,
            may_overlap: match (is_alone, access.writes) {
                (true, true) => "nothing",
                (true, false) => "unwritten",
                (false, _) => "unrestricted",
            },
            bytes: module.static_bytes(ty),
            sizes,
            alignment: matches!(self.origins[index], Origin::Temporary(_)).then_some(DEFAULT_ALIGNMENT),
            may_be_same_as: tied.filter(|&input| summary.sharing.allows(input, index)).map(|input| self.name(input)),
        }
    }

    fn results(&self, types: &[Type]) -> Vec<Returned> {
        let (module, origins) = (self.module, &self.outcome.context.summaries[&self.function].results);
        let name = |index: usize| Slot::Result(self.kept[index]).name();
        let handing = |index: usize| Handing::of(module, self.graph.is_internal(self.function), &origins[index]);
        let result = |index: usize| {
            let origin = &origins[index];
            let (allocated_by, freed_by) = match handing(index) {
                Handing::Owned => ("callee", "caller"),
                Handing::Borrowed => ("nobody", "nobody"),
                Handing::Flagged => ("callee-sometimes", "caller-if-flagged"),
                Handing::Compared => ("callee-sometimes", "caller-if-distinct"),
            };
            let aliases = origin.params.iter().map(|&param| self.name(param));
            let aliases = aliases.chain(origin.siblings.iter().map(|&sibling| name(sibling)));
            let may_alias = aliases.chain(origin.foreign.then(|| "global".into())).collect();
            let buffer = module.memref(types[index]).map(|_| Handed { allocated_by, freed_by, may_alias });
            let kind = if buffer.is_some() { "buffer" } else { "value" };
            Returned { name: name(index), r#type: module.type_text(types[index]), kind, buffer }
        };
        let flagged = (0..self.kept.len()).filter(|&index| handing(index) == Handing::Flagged);
        let flag = |index| Returned { name: name(index) + ".flag", r#type: "i1".into(), kind: "flag", buffer: None };
        (0..self.kept.len()).map(result).chain(flagged.map(flag)).collect()
    }

    fn old_result(&self, index: usize) -> OldResult {
        let (name, choice) = (Slot::Result(index).name(), self.choice(Slot::Result(index)));
        let found_in = match choice {
            _ if choice.is_returned() => Some(name.clone()),
            Choice::OutParam { .. } => Some(format!("out{index}")),
            Choice::AsArgument(param) | Choice::InPlace(param) => Some(Slot::Param(*param).name()),
            Choice::Recomputed(term) => Some(term.describe(self.module)),
            _ => None,
        };
        OldResult { name, choice: choice.name(), found_in }
    }
}
