//! The passes that write, simplify and lower `bufferization.dealloc`.

mod lower;
mod op;
mod raise;
mod simplify;

pub(super) use lower::lower;
pub(super) use raise::raise;
pub(super) use simplify::simplify;
