//! What happens to each buffer of a function, and to the aliases that are made from it.

use super::blocks::{BlockTree, Stretch};
use crate::analysis::buffers::{BaseId, Buffers};
use crate::dialect::Role;
use crate::dialect::effects::Access;
use crate::ir::{Block, Def, Module, RegionKind, Use, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Reach {
    /// The blocks that define its aliases. One that a loop carries counts as defined around the loop.
    pub blocks: Stretch,
    pub is_returned: bool,
    /// It is stored in memory, or freed in any way but by a `memref.dealloc` of this very value.
    pub is_given_away: bool,
    pub is_freed: bool,
}

impl Reach {
    const NOWHERE: Reach = Reach { blocks: Stretch::EMPTY, is_returned: false, is_given_away: false, is_freed: false };

    /// Returns whether that changed it.
    fn absorb(&mut self, alias: Reach) -> bool {
        let before: Reach = *self;
        self.blocks = self.blocks.with(alias.blocks);
        self.is_returned |= alias.is_returned;
        self.is_given_away |= alias.is_given_away || alias.is_freed;
        *self != before
    }
}

/// By base.
pub(super) fn reaches(module: &Module, buffers: &Buffers, tree: &BlockTree) -> Vec<Reach> {
    let mut all: Vec<Reach> = vec![Reach::NOWHERE; buffers.bases.len()];
    for id in buffers.ids().skip(1) {
        all[id as usize].blocks = tree.place(home(module, buffers.base(id).value));
    }
    for touch in buffers.ids().filter(|&id| buffers.group_id(id) == id).flat_map(|id| buffers.all_touches(id)) {
        let Some((at, base)) = touch.at().and_then(|at| Some((at, buffers.base_of(module.used(at))?))) else {
            continue;
        };
        let reach: &mut Reach = &mut all[base as usize];
        match module.role(at.op) {
            Role::Return => reach.is_returned = true,
            Role::Dealloc if module.used(at) == buffers.base(base).value => reach.is_freed = true,
            _ => reach.is_given_away |= gives_away(module, buffers, at),
        }
    }
    let order: Vec<BaseId> = buffers.sources_first(module);
    let mut is_changed: bool = true;
    while std::mem::take(&mut is_changed) {
        for &alias in order.iter().rev() {
            for source in buffers.source_bases(module, alias) {
                let reach: Reach = all[alias as usize];
                is_changed |= all[source as usize].absorb(reach);
            }
        }
    }
    all
}

fn gives_away(module: &Module, buffers: &Buffers, at: Use) -> bool {
    let access: Access = buffers.access_at(module, at);
    access.escapes || access.frees || is_kept(module, buffers, at)
}

/// As in mlir-opt, an external function or an unknown op that gives no token is done with a buffer when it ends.
pub(super) fn is_kept(module: &Module, buffers: &Buffers, at: Use) -> bool {
    let access: Access = buffers.access_at(module, at);
    match buffers.graph.callee(at.op) {
        Some(callee) if !module.is_external(callee) => access.lasts,
        Some(_) => access.lasts && module.results(at.op).iter().any(|&result| module.is_token(result)),
        None => module.gives_handle(at.op) && access.touches(),
    }
}

fn home(module: &Module, value: Value) -> Block {
    let block: Block = module.defining_block(value);
    let is_carried: bool = matches!(module.def(value), Def::Argument(..))
        && module.region_kind(module.block_owner(block)) == RegionKind::Repeat
        && module.blocks(module.region_of(block))[0] == block;
    if is_carried { module.block_of(module.block_owner(block)) } else { block }
}
