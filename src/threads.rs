//! Threads with enough stack.

use crate::diagnostic::{DiagnosticKind, Result};

/// The bytes of stack that are enough for any input. Only the part that is used takes memory.
pub const STACK_SIZE: usize = 256 << 20;

/// Runs `work` where rayon's threads have the stack that any input needs.
pub(crate) fn with_threads<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
    let pool = pool.map_err(|error| DiagnosticKind::Io.error(None, format!("cannot start a thread: {error}")))?;
    Ok(pool.install(work))
}
