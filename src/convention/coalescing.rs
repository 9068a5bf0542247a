//! The step after emission: it removes the copies that conventions made, and promotes temporaries.

use super::choice::{Choice, Slot, Temporary};
use super::emit::{SCRATCH_GRANT, Supplier, promote_temporaries};
use super::selection::Selection;
use super::stage::Stage;
use crate::analysis::buffers::{Buffers, Context, Origin};
use crate::analysis::summary::{Summary, of_body, update_callees_first};
use crate::edit::detach_result;
use crate::ir::{Module, Op};
use crate::memory::cleanup;
use crate::memory::coalesce::Coalescer;

impl Stage<'_> {
    /// Coalesces callees first. A function's temporaries are known only then, and its callers
    /// allocate them at the start of their own turns.
    pub fn coalesce(&self, module: &mut Module, context: &mut Context, selection: &mut Selection) {
        let mut supplier: Supplier = Supplier::default();
        update_callees_first(module, self.graph, context, |module, context, function| {
            // Now, and not in the callee's turn, so that the new ops lie together and are still in the cache.
            for &call in self.graph.calls_in(function) {
                if let Some(needed) = self.graph.callee(call).and_then(|callee| selection.temporaries.get(&callee)) {
                    supplier.supply(module, call, needed);
                }
            }
            let choice: &Choice = selection.choice((function, Slot::Temporaries));
            let (summary, mut promoted) = self.coalesce_function(module, context, choice, function);
            supplier.take_back(module, &mut promoted);
            context.grants.extend(promoted.iter().map(|temporary| (temporary.buffer, SCRATCH_GRANT)));
            selection.temporaries.extend((!promoted.is_empty()).then_some((function, promoted)));
            self.keep_results_plain(module, context, function, summary)
        });
    }

    /// Callers that are not known own each tensor result, so one that may not be new is copied.
    fn keep_results_plain(&self, module: &mut Module, context: &Context, function: Op, summary: Summary) -> Summary {
        let boundary = module.boundaries.get(&function).filter(|_| !self.graph.is_internal(function));
        let tensors =
            boundary.into_iter().flat_map(|boundary| boundary.tensor_results.iter().zip(&summary.results).enumerate());
        let is_lent = |origin: &Origin| !origin.mutable && (origin.foreign || !origin.params.is_empty());
        let lent: Vec<usize> =
            tensors.filter(|&(_, (&is_tensor, origin))| is_tensor && is_lent(origin)).map(|(index, _)| index).collect();
        if lent.is_empty() {
            return summary;
        }
        lent.into_iter().for_each(|index| detach_result(module, function, index));
        of_body(module, &Buffers::new(module, self.graph, context, function))
    }

    fn coalesce_function(
        &self,
        module: &mut Module,
        context: &Context,
        temporaries: &Choice,
        function: Op,
    ) -> (Summary, Vec<Temporary>) {
        if !self.is_isolated(module, function) {
            cleanup::function(module, function);
        }
        let mut coalescer = Coalescer::new(module, self.graph, context, self.policy(), function);
        coalescer.remove_copies();
        coalescer.share();
        let is_supplied = *temporaries != Choice::Plain;
        let workspace = (self.packs || *temporaries == Choice::Workspace)
            .then(|| coalescer.pack(if is_supplied { 1 } else { 2 }))
            .flatten();
        coalescer.hoist();
        let buffers = coalescer.into_buffers();
        if !is_supplied {
            return (of_body(module, &buffers), Vec::new());
        }
        let (summary, promoted) = promote_temporaries(module, &buffers, workspace);
        // The sizes of the allocations are no longer needed.
        if promoted.iter().any(|temporary| module.element_count(module.type_of(temporary.buffer)).is_none()) {
            cleanup::function(module, function);
        }
        (summary, promoted)
    }
}
