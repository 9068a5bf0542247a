//! Where, in one function, ownership passes on and where each holder frees.

use super::edges::Edge;
use super::ownership::Holds;
use super::passed::Handover;
use crate::analysis::buffers::BaseId;
use crate::ir::{Op, OrderedSet};

#[derive(Clone, Copy)]
pub(super) enum Place {
    Before(Op),
    On(Edge),
}

#[derive(Default)]
pub(super) struct Plan {
    pub holds: Vec<Holds>,
    pub handovers: Vec<Handover>,
    pub frees: Vec<(Place, BaseId)>,
    /// Holders for which there is no safe place to free.
    pub abandoned: OrderedSet<BaseId>,
}
