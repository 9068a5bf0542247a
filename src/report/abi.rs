//! How to call the rewritten functions. notes/exploring.md describes the fields.

use serde::Serialize;

use super::format::json;
use crate::analysis::call_graph::CallGraph;
use crate::convention::adapter::{Delivery, Source};
use crate::convention::pin::function_names;
use crate::convention::slot::Slot;
use crate::convention::variables::{Choice, PLAIN};
use crate::dialect::effects::Access;
use crate::dialect::function::WEIGHTS;
use crate::edit::Term;
use crate::ir::{Map, Module, Op, Set, Type};
use crate::memory::free::Handing;
use crate::native::Weights;
use crate::pipeline::Outcome;
use crate::rewriter::Rewritten;

/// Each function's old and new signature, and the contract of every parameter and result.
///
/// It is read as JSON, or through `serde`.
#[derive(Clone, Debug, Serialize)]
pub struct Abi {
    pub(super) functions: Vec<Function>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Function {
    #[serde(skip)]
    pub op: Op,
    name: String,
    is_public: bool,
    is_external: bool,
    pub old_signature: String,
    new_signature: String,
    pub parameters: Vec<Parameter>,
    pub results: Vec<Returned>,
    dropped_parameters: Vec<String>,
    old_results: Vec<OldResult>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Parameter {
    pub name: String,
    pub r#type: String,
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    convention: Option<String>,
    #[serde(flatten)]
    pub buffer: Option<Passed>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Passed {
    allocated_by: &'static str,
    pub freed_by: &'static str,
    pub is_read: bool,
    pub is_written: bool,
    pub escapes: bool,
    pub may_overlap: &'static str,
    pub bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sizes: Option<Vec<String>>,
    /// What `sizes` says, for an out-param.
    #[serde(skip)]
    pub terms: Option<Vec<Term>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alignment: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub may_be_same_as: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Returned {
    pub name: String,
    pub r#type: String,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    convention: Option<String>,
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
    /// A convention made it for this slot, under this name.
    Crossing(Slot, &'a str),
    Temporary(usize),
    Weights,
}

struct Describer<'a> {
    module: &'a Module,
    graph: &'a CallGraph,
    outcome: &'a Outcome,
    weights: Option<&'a Weights>,
    function: Op,
    /// Its type in the input.
    old: Type,
    origins: Vec<Origin<'a>>,
    /// Those of the results, without flags.
    returned: Vec<Origin<'a>>,
}

impl Rewritten {
    /// How to call each function now. None if passes were run in place of the default pipeline.
    pub fn abi(&self) -> Option<Abi> {
        self.outcome.old_signatures.as_ref()?;
        let (module, outcome, graph) = (&self.module, &self.outcome, &CallGraph::new(&self.module));
        let describe = |(name, function): (String, Op)| {
            // The entries for C are made after the pipeline, and only pass their arguments on.
            let old: Type =
                self.old_signature(function).filter(|_| outcome.context.summaries.contains_key(&function))?;
            let weights: Option<&Weights> = self.weights();
            Some(
                Describer { module, graph, outcome, weights, function, old, origins: Vec::new(), returned: Vec::new() }
                    .function(name),
            )
        };
        Some(Abi { functions: function_names(module, graph).into_iter().filter_map(describe).collect() })
    }
}

impl Abi {
    /// The document that `bufsat opt --abi` writes.
    pub fn to_json(&self) -> String {
        json("bufsat-abi", self)
    }
}

impl<'a> Describer<'a> {
    fn choice(&self, slot: Slot) -> Option<&'a Choice> {
        self.outcome.conventions.choice((self.function, slot))
    }

    fn function(mut self, name: String) -> Function {
        let (module, function, old) = (self.module, self.function, self.old);
        let ((old_params, old_results), (params, results)) = (module.sides(old), module.signature(function));
        let origin = |source: &'a Source| match source {
            Source::Old(index) => Origin::Old(*index),
            Source::Crossing(slot, name) => Origin::Crossing(*slot, name),
        };
        [self.origins, self.returned] = match self.outcome.adapted.get(&function) {
            Some(adapted) => adapted.each_ref().map(|sources| sources.iter().map(origin).collect()),
            None => [old_params, old_results].map(|types| (0..types.len()).map(Origin::Old).collect()),
        };
        let passed: Set<usize> = self
            .origins
            .iter()
            .filter_map(|origin| if let Origin::Old(index) = origin { Some(*index) } else { None })
            .collect();
        let dropped = (0..old_params.len()).filter(|index| !passed.contains(index));
        let known: usize = self.origins.len();
        self.origins.extend((known..params.len()).map(|index| match module.param_has(function, index, WEIGHTS) {
            true => Origin::Weights,
            false => Origin::Temporary(index - known),
        }));
        Function {
            op: function,
            name,
            is_public: !module.is_private(function),
            is_external: module.is_external(function),
            old_signature: module.type_text(old),
            new_signature: module.signature_text(function),
            parameters: params.iter().enumerate().map(|(index, &ty)| self.parameter(index, ty)).collect(),
            results: self.results(results),
            dropped_parameters: dropped.map(|index| Slot::Param(index).name()).collect(),
            old_results: (0..old_results.len()).map(|index| self.old_result(index)).collect(),
        }
    }

    fn was_tensor(&self, param: usize) -> bool {
        let old: &[Type] = self.module.sides(self.old).0;
        matches!(self.origins[param], Origin::Old(index) if old.get(index).is_some_and(|&ty| self.module.is_tensor_type(ty)))
    }

    fn name(&self, param: usize) -> String {
        match self.origins[param] {
            Origin::Old(index) => Slot::Param(index).name(),
            Origin::Crossing(Slot::Result(index), _) if self.is_out_param(param) => format!("out{index}"),
            Origin::Crossing(..) => crossing_name(&self.origins, param),
            Origin::Temporary(0) if self.is_workspace(0) => "workspace".into(),
            Origin::Temporary(index) if self.is_workspace(index) => format!("workspace{index}"),
            Origin::Temporary(index) => format!("scratch{index}"),
            Origin::Weights => "weights".into(),
        }
    }

    fn is_workspace(&self, temporary: usize) -> bool {
        self.outcome.temporaries.get(&self.function).is_some_and(|all| all[temporary].is_workspace)
    }

    fn is_out_param(&self, param: usize) -> bool {
        let ty: Type = self.module.signature(self.function).0[param];
        let Origin::Crossing(slot, _) = self.origins[param] else { return false };
        // An external function's are not chosen.
        self.choice(slot)
            .map_or(self.module.is_external(self.function), |it| it.sketch.delivery == Delivery::Supplied(ty))
    }

    /// For a position that a convention of a rule file made.
    fn convention(&self, origin: Origin) -> Option<String> {
        let Origin::Crossing(slot, _) = origin else { return None };
        Some(self.choice(slot)?.instance.name())
    }

    fn parameter(&self, index: usize, ty: Type) -> Parameter {
        let (module, name) = (self.module, self.name(index));
        let buffer = module.memref(ty).map(|_| self.passed(index, ty));
        let kind = match self.origins[index] {
            _ if self.is_out_param(index) => "out-param",
            Origin::Old(_) | Origin::Crossing(..) => {
                if buffer.is_none() {
                    "value"
                } else {
                    "buffer"
                }
            }
            Origin::Temporary(index) if self.is_workspace(index) => "workspace",
            Origin::Temporary(_) => "scratch",
            Origin::Weights => "weights",
        };
        let convention: Option<String> = match self.origins[index] {
            // One that keeps its buffer keeps its name.
            Origin::Old(old) => self.choice(Slot::Param(old)).map(|choice| choice.instance.name()),
            origin @ (Origin::Crossing(..) | Origin::Temporary(_) | Origin::Weights) => self.convention(origin),
        };
        Parameter { name, r#type: module.type_text(ty), kind, convention, buffer }
    }

    fn passed(&self, index: usize, ty: Type) -> Passed {
        let (module, context) = (self.module, &self.outcome.context);
        let (summary, params) = (&context.summaries[&self.function], module.params(self.function));
        let is_weights: bool = module.param_has(self.function, index, WEIGHTS);
        let access =
            if is_weights { Access::READ } else { summary.params.get(index).copied().unwrap_or(Access::ESCAPE) };
        let terms: Option<Vec<Term>> = match self.origins[index] {
            Origin::Crossing(slot, _) => self.choice(slot).and_then(|choice| choice.sketch.sizes.clone()),
            Origin::Old(_) | Origin::Temporary(_) | Origin::Weights => None,
        };
        let grant = params.get(index).map(|&param| context.grant(param)).unwrap_or_default();
        let sizes: Option<Vec<String>> = match self.origins[index] {
            Origin::Old(_) | Origin::Crossing(..) | Origin::Weights => {
                terms.as_ref().map(|sizes| sizes.iter().map(|size| size.describe(module)).collect())
            }
            Origin::Temporary(number) => self
                .outcome
                .temporaries
                .get(&self.function)
                .map(|all| all[number].describe_sizes(module, &|param| self.name(param))),
        };
        let is_new = self.is_out_param(index) || matches!(self.origins[index], Origin::Temporary(_));
        let is_alone = is_new || is_weights || grant.exclusive || self.was_tensor(index);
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
            terms,
            alignment: match self.origins[index] {
                Origin::Temporary(number) => {
                    self.outcome.temporaries.get(&self.function).map(|all| all[number].alignment)
                }
                Origin::Weights => self.weights.map(|weights| weights.alignment),
                Origin::Old(_) | Origin::Crossing(..) => None,
            },
            may_be_same_as: tied.filter(|&input| summary.sharing.allows(input, index)).map(|input| self.name(input)),
        }
    }

    fn results(&self, types: &[Type]) -> Vec<Returned> {
        let (module, origins) = (self.module, &self.outcome.context.summaries[&self.function].results);
        let name = |index: usize| match self.returned.get(index) {
            Some(&Origin::Old(old)) => Slot::Result(old).name(),
            Some(_) => crossing_name(&self.returned, index),
            None => format!("flag{index}"),
        };
        let handing = |index: usize| {
            if self.outcome.flagged.contains(&(self.function, index)) {
                Handing::Flagged
            } else {
                Handing::of(module, self.graph, None, index, &origins[index])
            }
        };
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
            Returned {
                name: name(index),
                r#type: module.type_text(types[index]),
                kind,
                convention: self.returned.get(index).and_then(|&origin| self.convention(origin)),
                buffer,
            }
        };
        let flagged = (0..origins.len()).filter(|&index| handing(index) == Handing::Flagged);
        let flag = |index| Returned {
            name: name(index) + ".flag",
            r#type: "i1".into(),
            kind: "flag",
            convention: None,
            buffer: None,
        };
        (0..origins.len()).map(result).chain(flagged.map(flag)).collect()
    }

    fn old_result(&self, index: usize) -> OldResult {
        let (name, choice) = (Slot::Result(index).name(), self.choice(Slot::Result(index)));
        let Some(Choice { instance, sketch }) = choice else {
            let owner = self
                .outcome
                .conventions
                .variables
                .keys()
                .filter(|key| key.0 == self.function)
                .filter_map(|key| self.choice(key.1));
            let is_kept: bool = self.returned.binary_search_by_key(&Slot::Result(index), slot_of).is_ok();
            if !is_kept && self.module.is_external(self.function) {
                return OldResult { name, choice: "out-param".into(), found_in: Some(format!("out{index}")) };
            }
            let shared = (!is_kept)
                .then(|| owner.clone().find(|choice| choice.instance.slots.contains(&Slot::Result(index))))
                .flatten();
            let found_in = Some(shared.map_or(name.clone(), |choice| choice.instance.slots[0].name()));
            return OldResult { name, choice: shared.map_or(PLAIN.into(), |choice| choice.instance.name()), found_in };
        };
        let found_in = match sketch.delivery {
            _ if !sketch.crossing[1].is_empty() => Some(name.clone()),
            Delivery::Supplied(_) => Some(format!("out{index}")),
            Delivery::Donated(param) => Some(Slot::Param(param).name()),
            Delivery::Returned | Delivery::Dropped | Delivery::Converted => {
                sketch.found_as.as_ref().map(|term| term.describe(self.module))
            }
        };
        OldResult { name, choice: instance.name(), found_in }
    }
}

fn slot_of(result: &Origin) -> Slot {
    match *result {
        Origin::Old(index) | Origin::Temporary(index) => Slot::Result(index),
        Origin::Crossing(slot, _) => slot,
        Origin::Weights => Slot::Body,
    }
}

/// Such as `result0.element1`, for one of a list.
fn crossing_name(origins: &[Origin], position: usize) -> String {
    let Origin::Crossing(slot, name) = origins[position] else { return String::new() };
    let is_twin =
        |origin: &&Origin| matches!(**origin, Origin::Crossing(other, called) if (other, called) == (slot, name));
    let before: usize = origins[..position].iter().rev().take_while(is_twin).count();
    let is_alone: bool = before == 0 && !origins.get(position + 1).is_some_and(|next| is_twin(&next));
    format!("{}.{name}{}", slot.name(), if is_alone { String::new() } else { before.to_string() })
}

/// A function's parameters and results for a reader: each with its name, its role and its type.
pub(super) struct Roles {
    pub parameters: Vec<[String; 3]>,
    pub results: Vec<[String; 3]>,
    pub old_signature: String,
}

impl Abi {
    /// By the function's name.
    pub(super) fn roles(self) -> impl Iterator<Item = (String, Roles)> {
        self.functions.into_iter().map(|Function { name, old_signature, parameters, results, old_results, .. }| {
            let held: Map<&str, &str> =
                old_results.iter().filter_map(|old| Some((old.found_in.as_deref()?, old.name.as_str()))).collect();
            let parameters = parameters.iter().map(|it| [it.name.clone(), it.role(&held), it.r#type.clone()]).collect();
            let results = results.iter().map(|it| [it.name.clone(), it.role(), it.r#type.clone()]).collect();
            (name, Roles { parameters, results, old_signature })
        })
    }
}

impl Parameter {
    /// `held` has the old result that callers find in a parameter, by its name.
    fn role(&self, held: &Map<&str, &str>) -> String {
        let result = held.get(self.name.as_str());
        let role: &str = match self.buffer.as_ref().filter(|_| self.kind == "buffer") {
            None if self.kind == "value" => self.convention.as_deref().unwrap_or(self.kind),
            None => self.kind,
            Some(buffer) if buffer.freed_by == "callee" => "consumed",
            Some(buffer) if buffer.is_written && result.is_some() => "in-place",
            Some(buffer) if buffer.is_written && buffer.is_read => "in-out",
            Some(buffer) if buffer.is_written => "overwritten",
            Some(buffer) if buffer.is_read => "input",
            Some(_) => "unread",
        };
        result.map_or(role.into(), |result| format!("{role} for {result}"))
    }
}

impl Returned {
    fn role(&self) -> String {
        match self.buffer.as_ref().map(|buffer| buffer.freed_by) {
            None => self.convention.as_deref().unwrap_or(self.kind),
            Some("caller") => "owned",
            Some("nobody") => "borrowed",
            Some(_) => "sometimes-owned",
        }
        .into()
    }
}
