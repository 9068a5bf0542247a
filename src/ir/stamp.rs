//! When something was edited.

use super::collections::{Few, Map};
use super::ids::{Attr, Name, Op};

/// The stage in which something last happened.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Stamp(pub(super) u32);

impl Stamp {
    pub const NEVER: Stamp = Stamp(0);
}

#[derive(Clone)]
pub(super) struct History {
    pub now: Stamp,
    /// The attributes that ops were parsed with, where nothing else about them was edited first.
    pub parsed_attrs: Map<Op, Few<(Name, Attr)>>,
}

impl Default for History {
    fn default() -> History {
        History { now: Stamp(1), parsed_attrs: Map::default() }
    }
}
