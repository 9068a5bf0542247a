//! What a variable of a pattern can stand for.

use egg::Id;

use crate::convention::rules::vocabulary::Head;

/// What a register holds. A literal need not be in the e-graph.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Class(Id),
    Literal(Head),
}
