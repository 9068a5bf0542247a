//! Which parameters and results are trusted to have a layout that their types do not state.

use super::call_graph::CallGraph;
use crate::ir::Module;

#[derive(Default)]
pub(crate) struct Reliance;

impl Reliance {
    /// It stays valid until a signature changes.
    pub fn new(_module: &Module, _graph: &CallGraph) -> Reliance {
        Reliance
    }
}
