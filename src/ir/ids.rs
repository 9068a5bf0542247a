//! Handles to what a module holds.

use cranelift_entity::entity_impl;

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $id(pub(super) u32);
        entity_impl!($id, $prefix);
    )*};
}

ids! {
    Op "op";
    Value "v";
    Block "block";
    Region "region";
    /// An interned string: the name of an op, attribute, symbol or value.
    Name "name";
}

impl string_interner::Symbol for Name {
    fn try_from_usize(index: usize) -> Option<Name> {
        u32::try_from(index).ok().map(Name)
    }

    fn to_usize(self) -> usize {
        self.0 as usize
    }
}

/// One operand of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Use {
    pub op: Op,
    pub index: u32,
}

impl Use {
    pub fn new(op: Op, index: usize) -> Use {
        Use { op, index: index as u32 }
    }

    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Def {
    Result(Op, u32),
    Argument(Block, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Attr(pub(super) u32);
