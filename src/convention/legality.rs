//! Whether memory allows what the rules offer, alone and together. A refusal says why.
//!
//! It looks only at what an adapter does, so it holds for any convention.

use super::adapter::Delivery;
use super::facts::Facts;
use super::rules::convention::Core;
use super::selection::Selection;
use super::slot::{Key, Slot};
use super::survey::Survey;
use super::variables::Choice;
use crate::analysis::buffers::{Context, Summary};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::grants::is_marked_read_only;
use crate::analysis::refinement::is_identity;
use crate::dialect::function::Side;
use crate::edit::Term;
use crate::ir::{Layout, List, Map, Module, Op, OrderedMap};

pub(super) struct Legality<'a> {
    pub graph: &'a CallGraph,
    pub context: &'a Context,
    pub survey: &'a Survey,
    pub facts: &'a Facts,
    pub function: Op,
    /// By parameter, the results that may lie in it.
    pub aliases: Map<usize, List<usize>>,
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub(super) fn aliases_of_params(summary: &Summary) -> Map<usize, List<usize>> {
    let mut aliases: Map<usize, List<usize>> = Map::default();
    for (result, origin) in summary.results.iter().enumerate() {
        origin.params.iter().for_each(|&param| aliases.entry(param).or_default().push(result));
    }
    aliases
}

impl Legality<'_> {
    pub fn check(&self, module: &Module, choice: &Choice) -> Verdict {
        require(
            self.graph.is_internal(self.function) || is_recordable(module, choice),
            "callers outside the module could not follow it",
        )?;
        if module.takes_bare_pointers(self.function) {
            fits_bare_pointers(module, choice)?;
        }
        choice.instance.slots.iter().try_for_each(|&slot| match (slot, choice.sketch.delivery) {
            (Slot::Result(index), _) => self.result(choice, index),
            (Slot::Param(param), Delivery::Donated(donor)) if donor == param => {
                self.donor(module, param, choice.instance.slots[0])
            }
            (Slot::Param(param), _) => self.param(module, choice, param),
            (Slot::Temporaries, _) => {
                require(!self.graph.is_recursive(self.function), "a temporary may be live across a recursive call")
            }
            (Slot::Body | Slot::ParamLayout(_) | Slot::ResultLayout(_), _) => Ok(()),
        })
    }

    fn summary(&self) -> &Summary {
        &self.context.summaries[&self.function]
    }

    fn result(&self, choice: &Choice, index: usize) -> Verdict {
        if choice.sketch.drops {
            require(self.facts.results[index].is_unread, "a caller uses the result")?;
            return require(
                !self.summary().results[index].exposed,
                "unknown code may use the result until a caller is done with it",
            );
        }
        if choice.instance.convention.keeps_buffer {
            return Ok(());
        }
        let result = self.survey.result(index).ok_or("the result has no rank, or is never returned")?;
        require(result.is_replaceable, "callers could tell the result from a copy of it")
    }

    fn param(&self, module: &Module, choice: &Choice, param: usize) -> Verdict {
        if choice.sketch.drops {
            return require(self.facts.params[param].is_ignored, "the function uses the parameter");
        }
        let (summary, grant) = (self.summary(), self.context.grant(module.params(self.function)[param]));
        require(!summary.pinned[param], "the parameter's buffer escapes, or is freed")?;
        require(!self.aliases.contains_key(&param), "a result may be an alias of the parameter")?;
        if choice.sketch.hands_over {
            require(module.blocks_in(self.function).count() == 1, "the function has more than one block")?;
            require(
                choice.sketch.crossing[0].iter().all(|&ty| is_identity(module, ty)),
                "only a whole buffer can be freed",
            )?;
        } else if choice.instance.convention.keeps_buffer {
            return Ok(());
        }
        let writes_nothing: bool = !summary.touches_shared && summary.params.iter().all(|access| !access.writes);
        require(grant.exclusive || writes_nothing, "an alias of the parameter may be written during the call")?;
        require(
            !summary.params[param].writes || grant.disposable,
            "a caller may look at what the function leaves in the parameter",
        )
    }

    fn donor(&self, module: &Module, param: usize, own: Slot) -> Verdict {
        let (Slot::Result(index), summary) = (own, self.summary()) else {
            return Err("only a result can be left in a parameter");
        };
        let (value, result) = (module.params(self.function)[param], module.signature(self.function).1[index]);
        let memref = module.memref_of(value).ok_or("the parameter is no memref")?;
        let has_type = module.memref(result).is_some_and(|result| {
            (&result.shape, result.element, result.space) == (&memref.shape, memref.element, memref.space)
        });
        require(
            has_type && memref.layout == Layout::Identity,
            "the parameter is not a whole buffer of the result's type",
        )?;
        require(!is_marked_read_only(module, self.function, param), "the parameter is read-only")?;
        let named = module.aliased_output(self.function, param);
        require(named.is_none_or(|named| named == index), "the parameter's `tf.aliasing_output` names another result")?;
        require(!summary.pinned[param], "the parameter's buffer escapes, or is freed")?;
        let is_rebuilt =
            |&other: &usize| other == index || (other > index && summary.results[index].siblings.contains(&other));
        require(
            self.aliases.get(&param).into_iter().flatten().all(is_rebuilt),
            "another result may be an alias of the parameter",
        )?;
        let grant = self.context.grant(value);
        require(grant.was_tensor || grant.exclusive, "the parameter may be an alias of another buffer")?;
        let is_ours = self.graph.is_internal(self.function) && (grant.disposable || !summary.params[param].writes);
        require(grant.was_tensor || is_ours, "a caller may look at what the function leaves in the parameter")
    }
}

/// One pointer stands for both the allocation and the elements, so only a plain result may carry a buffer back.
fn fits_bare_pointers(module: &Module, Choice { sketch, .. }: &Choice) -> Verdict {
    let [params, results] = &sketch.crossing;
    require(
        params.iter().all(|&ty| module.bare_pointer_obstacle(ty).is_none()),
        "a bare pointer cannot carry a dynamic size or layout",
    )?;
    require(results.iter().all(|&ty| module.memref(ty).is_none()), "only a new buffer is returned as a bare pointer")
}

/// Whether the attributes of an entry point can describe it.
fn is_recordable(module: &Module, Choice { instance, sketch }: &Choice) -> bool {
    let is_held: bool = match sketch.delivery {
        Delivery::Supplied(ty) => is_identity(module, ty) && sketch.crossing[Side::Results as usize].is_empty(),
        Delivery::Donated(_) => true,
        Delivery::Returned | Delivery::Dropped | Delivery::Converted => false,
    };
    instance.core() == Some(Core::Workspace) || (is_held && instance.convention.is_built_in)
}

/// Forbids the pairs of choices of one function's `slots` that exclude each other.
pub(super) fn exclude(module: &Module, summary: &Summary, selection: &mut Selection, function: Op, slots: &[Slot]) {
    let aliases: Map<usize, List<usize>> = aliases_of_params(summary);
    let mut claimants: OrderedMap<Slot, List<Slot>> = OrderedMap::default();
    let mut pairs: Vec<(Slot, Slot)> = Vec::new();
    for &slot in slots {
        for Choice { instance, sketch } in &selection.variables[&(function, slot)].choices {
            for &covered in &instance.slots[1..] {
                let rivals: &mut List<Slot> = claimants.entry(covered).or_default();
                pairs.extend(rivals.iter().chain([&covered]).map(|&rival| (slot, rival)));
                rivals.push(slot);
            }
            pairs.extend(sketch.reads_results.iter().map(|&earlier| (slot, Slot::Result(earlier))));
            if let Delivery::Donated(param) = sketch.delivery {
                pairs.extend(aliases.get(&param).into_iter().flatten().map(|&other| (slot, Slot::Result(other))));
            }
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    for (a, b) in pairs.into_iter().filter(|(a, b)| a != b) {
        let (left, right): (Key, Key) = ((function, a), (function, b));
        selection.add_pair(left, right, |ours, theirs| {
            ours.is_none_or(|ours| allows(module, function, &aliases, ours, b, theirs)).then_some(0.0)
        });
    }
}

/// Whether `ours` leaves the `other` slot free to have the choice `theirs`.
fn allows(
    module: &Module,
    function: Op,
    aliases: &Map<usize, List<usize>>,
    ours: &Choice,
    other: Slot,
    theirs: Option<&Choice>,
) -> bool {
    if theirs.is_some_and(|theirs| theirs.instance.slots.iter().any(|slot| ours.instance.slots.contains(slot))) {
        return false;
    }
    let (Slot::Result(index), Slot::Result(own)) = (other, ours.instance.slots[0]) else { return true };
    // What else lay in a donor is overwritten, so it must be rebuilt from this result.
    let is_overwritten = matches!(ours.sketch.delivery, Delivery::Donated(param) if aliases.get(&param).is_some_and(|all| all.contains(&index)));
    if is_overwritten && !theirs.is_some_and(|theirs| theirs.sketch.drops || theirs.sketch.reads_results.contains(&own))
    {
        return false;
    }
    // A copy of a result has the identity layout, which a view of it may not have been made for.
    let takes_copy: bool =
        is_identity(module, module.signature(function).1[index]) || ours.sketch.found_as == Some(Term::Result(index));
    !ours.sketch.reads_results.contains(&index)
        || theirs.map_or(takes_copy, |theirs| {
            !theirs.sketch.drops && (takes_copy || theirs.instance.convention.keeps_buffer)
        })
}
