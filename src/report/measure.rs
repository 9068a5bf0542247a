//! What a module spends on memory when it is run, and what plans are compared by.

use crate::cost::{Price, Usage};
use crate::diagnostic::{DiagnosticKind, Result};
use crate::interp::{self, Budget, Run};
use crate::ir::Module;

/// Runs each public function once. A leak is an error, like any other fault.
pub(super) fn measure(module: &Module) -> Result<Usage> {
    let runs = interp::run_public(module, Budget::default())?;
    if let Some(leak) = runs.iter().flat_map(|run| &run.leaks).next() {
        return Err(leak.clone().into());
    }
    let usages = runs.iter().map(|Run { counts, .. }| Usage {
        allocations: counts.allocs,
        allocated: counts.allocated,
        copied: counts.copied,
        peak: counts.peak,
    });
    let usage = usages.reduce(|a, b| Usage { peak: a.peak.max(b.peak), ..a.plus(b) });
    usage.ok_or_else(|| DiagnosticKind::Usage.error(None, "there is no public function to run"))
}

/// Overhead, peak and code size. The weights of a cost model change none of them.
pub(super) fn objectives(price: &Price) -> [u64; 3] {
    [price.usage.overhead(), price.usage.peak, price.code_size as u64]
}
