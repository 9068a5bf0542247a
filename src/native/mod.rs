//! What native code needs of a module: marks before the default pipeline, and entries, copies and weights after it.

mod bare;
mod copies;
mod entries;
pub(crate) mod identifier;
mod marks;
mod options;
mod weights;

pub(crate) use copies::avoid_runtime_copies;
pub(crate) use entries::Entry;
pub(crate) use marks::mark;
pub(crate) use options::Options;
pub use weights::{Weight, Weights};

use crate::diagnostic::Result;
use crate::ir::{Module, Op, OrderedMap};
use crate::pipeline::Outcome;

/// What a native caller links and loads.
#[derive(Default)]
pub(crate) struct Linkage {
    /// By exported function, if a C interface was asked for.
    pub entries: Option<OrderedMap<Op, Entry>>,
    pub weights: Option<Weights>,
}

/// For a module that has been through the whole pipeline.
pub(crate) fn finish(module: &mut Module, options: Options, outcome: &mut Outcome) -> Result<Linkage> {
    bare::enforce(module, &outcome.context)?;
    let weights = options.weights.map(|least| weights::move_out(module, least, &mut outcome.warnings)).transpose()?;
    Ok(Linkage { entries: options.c_interface.then(|| entries::add(module)), weights })
}
