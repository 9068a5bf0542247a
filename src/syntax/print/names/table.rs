//! The name that each value and block is printed with.

use std::borrow::Cow;
use std::num::NonZeroU32;

use cranelift_entity::SecondaryMap;

use crate::dialect::{Loop, Role, Structured};
use crate::ir::{Block, Map, MlirVersion, Module, Name, OrderedSet, Value};

/// A position in `Names::texts`.
pub(super) type NameId = u32;

#[derive(Clone, Copy)]
pub(super) struct Shown {
    pub(super) name: NameId,
    pub(super) member: u32,
    /// How many results share the name.
    pub(super) count: NonZeroU32,
}

#[derive(Clone, Default)]
pub(in crate::syntax::print) struct Names<'m> {
    pub(super) texts: OrderedSet<Cow<'m, str>>,
    pub(super) values: SecondaryMap<Value, Option<Shown>>,
    /// The blocks that do not keep a label from the source.
    pub(super) labels: Map<Block, usize>,
    /// Per name, whether an open region has defined it.
    pub(super) is_bound: Vec<bool>,
    pub(super) bound: Vec<NameId>,
    /// Functions use the same hints and numbers over and over, so each is spelt once.
    pub(super) spellings: Map<(Option<Name>, bool), (Option<NameId>, NameId)>,
    pub(super) numbered: Map<(NameId, u32), NameId>,
    pub(super) is_generic: bool,
}

/// The arguments that the module's release of MLIR knows of.
pub(in crate::syntax::print) fn shown_args(module: &Module, block: Block) -> &[Value] {
    let (owner, args) = (module.block_owner(block), module.args(block));
    let hidden = match module.version {
        MlirVersion::V22 => 0,
        _ if module.role(owner) == Role::Structured(Structured::Map) => {
            usize::from(args.last().is_some_and(|&output| module.uses(output).is_empty()))
        }
        MlirVersion::V15 if module.role(owner) == Role::Loop(Loop::Forall) => module.results(owner).len(),
        _ => 0,
    };
    &args[..args.len().saturating_sub(hidden)]
}
