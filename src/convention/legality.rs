//! Whether memory allows a choice that the rules offer. A refusal says why.

use super::choice::{Choice, Slot, Term};
use super::survey::Survey;
use crate::analysis::buffers::{Context, Summary};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::grants::is_marked_read_only;
use crate::ir::{Layout, Module, Op};

pub(super) struct Judge<'a> {
    pub module: &'a Module,
    pub graph: &'a CallGraph,
    pub context: &'a Context,
    pub survey: &'a Survey,
    pub function: Op,
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Judge<'_> {
    /// `rivals` are all the choices offered for the slot.
    pub fn check<'c>(&self, slot: Slot, choice: &Choice, rivals: impl Iterator<Item = &'c Choice>) -> Verdict {
        if !self.graph.is_internal(self.function) {
            let is_recordable = matches!(
                choice,
                Choice::Plain
                    | Choice::OutParam { is_bound: false, layout: None, .. }
                    | Choice::InPlace(_)
                    | Choice::Workspace
            );
            require(is_recordable, "callers outside the module could not follow it")?;
        }
        match (slot, choice) {
            (Slot::Result(index), Choice::OutParam { is_bound, layout, .. }) => {
                self.out_param(index, *is_bound, layout.is_some())
            }
            (Slot::Result(index), &Choice::InPlace(param)) => self.in_place(index, param, rivals),
            (Slot::Result(index), Choice::Unused) => {
                let origin = &self.context.summaries[&self.function].results[index];
                require(!origin.exposed, "unknown code may use the result until a caller is done with it")
            }
            (Slot::Temporaries, Choice::Scratch | Choice::Workspace) => {
                require(!self.graph.is_recursive(self.function), "a temporary may be live across a recursive call")
            }
            _ => Ok(()),
        }
    }

    fn out_param(&self, index: usize, is_bound: bool, is_strided: bool) -> Verdict {
        let result = self.survey.result(index).ok_or("the result has no rank, or is never returned")?;
        require(result.is_replaceable, "callers could tell the result from a copy of it")?;
        require(
            !is_bound || (result.only_alloc.is_some() && !is_strided),
            "a bound fits only a result that is one whole allocation",
        )
    }

    fn in_place<'c>(&self, index: usize, param: usize, mut rivals: impl Iterator<Item = &'c Choice>) -> Verdict {
        let (module, summary) = (self.module, &self.context.summaries[&self.function]);
        self.out_param(index, false, false)?;
        let value = *module.params(self.function).get(param).ok_or("there is no such parameter")?;
        let (memref, result) =
            (module.memref_of(value).ok_or("the parameter is no memref")?, module.signature(self.function).1[index]);
        let has_type = module.memref(result).is_some_and(|result| {
            (&result.shape, result.element, result.space) == (&memref.shape, memref.element, memref.space)
        });
        require(
            has_type && memref.layout == Layout::Identity,
            "the parameter is not a whole buffer of the result's type",
        )?;
        let is_own_size = |(axis, size): (usize, &Term)| {
            memref.sizes()[axis] >= 0 || *size == Term::Dim(Box::new(Term::Param(param)), axis)
        };
        let has_sizes = module.element_count(result).is_some()
            || rivals.any(|rival| matches!(rival, Choice::OutParam { sizes, is_bound: false, .. } if sizes.iter().enumerate().all(is_own_size)));
        require(has_sizes, "the result is not known to have the parameter's sizes")?;
        require(!is_marked_read_only(module, self.function, param), "the parameter is read-only")?;
        let named = module.aliased_output(self.function, param);
        require(named.is_none_or(|named| named == index), "the parameter's `tf.aliasing_output` names another result")?;
        require(!summary.pinned[param], "the parameter's buffer escapes, or is freed")?;
        require(
            aliases_of(summary, param)
                .all(|other| other == index || (other > index && summary.results[index].siblings.contains(&other))),
            "another result may be an alias of the parameter",
        )?;
        let grant = self.context.grant(value);
        let was_tensor: bool = grant.was_tensor;
        require(was_tensor || grant.exclusive, "the parameter may be an alias of another buffer")?;
        let is_ours = self.graph.is_internal(self.function) && (grant.disposable || !summary.params[param].writes);
        require(was_tensor || is_ours, "a caller may look at what the function leaves in the parameter")
    }
}

/// The results that may lie in the parameter.
pub(super) fn aliases_of(summary: &Summary, param: usize) -> impl Iterator<Item = usize> + '_ {
    (0..summary.results.len()).filter(move |&result| summary.results[result].params.contains(&param))
}

/// Whether two results of one function can have these choices together. `earlier` is result `index`.
pub(super) fn agree(module: &Module, function: Op, index: usize, earlier: &Choice, later: &Choice) -> bool {
    match (earlier, later) {
        (Choice::InPlace(a), Choice::InPlace(b)) => a != b,
        (_, Choice::Recomputed(term)) if term.names_result(index) => {
            // A copy of the result has the identity layout, which the term may not have been made for.
            let is_plain = module
                .memref(module.signature(function).1[index])
                .is_some_and(|memref| memref.layout == Layout::Identity);
            match earlier {
                Choice::Unused | Choice::OutParam { layout: Some(_), .. } => false,
                Choice::Plain | Choice::OutParam { .. } | Choice::InPlace(_) => {
                    is_plain || *term == Term::Result(index)
                }
                _ => true,
            }
        }
        _ => true,
    }
}
