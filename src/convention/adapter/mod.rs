//! Applies conventions: runs each side's code, and changes the signature to what crosses.
//!
//! An adapter is naive and plainly right: it allocates and copies. The memory stages then remove what they can prove
//! needless, so no choice, however poor, can miscompile.

mod apply;
mod boundary;
mod forms;
mod frame;
mod mlir;
mod sketch;

pub(crate) use apply::{Adapted, Application, Source, apply};
pub(crate) use frame::{Fault, Snippets};
pub(crate) use sketch::{Delivery, Sketch, Work, sketch};
