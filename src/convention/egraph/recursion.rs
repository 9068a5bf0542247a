//! Summaries of functions that call each other, by induction on the depth of the calls.
//!
//! At first no call is believed to return. A belief then becomes the one term that the function
//! returns under the current beliefs, or else nothing. Beliefs reach the e-graphs only once all hold.

use std::collections::VecDeque;

use super::aspect::{Aspect, Half};
use super::joins::Sources;
use super::language::Join;
use super::saturator::Saturator;
use super::slice::Slice;
use crate::analysis::call_graph::CallGraph;
use crate::edit::Term;
use crate::ir::{List, Map, Op};

/// The term is None while nothing is known to be returned. A refuted belief is removed.
type Beliefs = Map<(Op, Aspect), Option<Term>>;

impl Saturator<'_> {
    pub(super) fn induce(&mut self, calls: &CallGraph, slices: &mut [Slice], half: Half) {
        let position: Map<Op, usize> = slices.iter().enumerate().map(|(at, slice)| (slice.function, at)).collect();
        let aspects: Vec<Vec<Aspect>> = slices.iter().map(|slice| slice.aspects(half, &self.summaries)).collect();
        let keys =
            slices.iter().zip(&aspects).flat_map(|(slice, own)| own.iter().map(|&aspect| (slice.function, aspect)));
        let mut beliefs: Beliefs = keys.map(|key| (key, None)).collect();
        let mut is_queued: Vec<bool> = aspects.iter().map(|own| !own.is_empty()).collect();
        let mut queue: VecDeque<usize> = (0..slices.len()).filter(|&at| is_queued[at]).collect();
        while let Some(at) = queue.pop_front() {
            is_queued[at] = false;
            let sources = self.sources_under(calls, &mut slices[at], &beliefs, half);
            if revise(&slices[at], &aspects[at], &sources, &mut beliefs) {
                let callers =
                    calls.call_sites(slices[at].function).iter().filter_map(|&call| position.get(&calls.caller(call)?));
                queue.extend(callers.filter(|&&caller| !std::mem::replace(&mut is_queued[caller], true)));
            }
        }
        self.summaries.extend(beliefs.into_iter().filter_map(|(key, term)| Some((key, term?))));
    }

    /// What the joins equal, if each recursive call is taken as a join of what it is believed to return.
    fn sources_under(&mut self, calls: &CallGraph, slice: &mut Slice, beliefs: &Beliefs, half: Half) -> Sources {
        let (mut assumed, mut seen) = (Vec::new(), Vec::new());
        self.lower(calls, slice, Some(half), |_| {});
        // Substituting lowers more operands, and those may come from more calls.
        while !slice.awaited.is_empty() {
            let awaited = std::mem::take(&mut slice.awaited);
            self.lower(calls, slice, Some(half), |lowering| {
                for call in &awaited {
                    if let Some(belief) = beliefs.get(&(call.callee, call.aspect)) {
                        let arms: List<_> = belief.iter().map(|term| lowering.substitute(term, call.call)).collect();
                        assumed.push(Join { class: call.class, arms });
                    }
                }
            });
            seen.extend(awaited);
        }
        slice.awaited = seen;
        self.saturate(slice);
        Sources::new(&slice.graph, slice.joins.iter().chain(&assumed))
    }
}

/// Returns whether a belief about the function changed.
fn revise(slice: &Slice, aspects: &[Aspect], sources: &Sources, beliefs: &mut Beliefs) -> bool {
    let (first_results, mut is_changed) = (slice.first_results(), false);
    for &aspect in aspects {
        let key = (slice.function, aspect);
        let source = slice.class_of(aspect).and_then(|class| sources.of(&slice.graph, class));
        let (Some(belief), Some(source)) = (beliefs.get_mut(&key), source) else { continue };
        match (&*belief, slice.term_for(aspect, source, &first_results)) {
            (Some(believed), Some(found)) if *believed == found => continue,
            (None, Some(found)) => *belief = Some(found),
            _ => _ = beliefs.remove(&key),
        }
        is_changed = true;
    }
    is_changed
}
