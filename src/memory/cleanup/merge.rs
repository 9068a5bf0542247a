//! Finds an earlier op that computes the same view, size or constant.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::dialect::{Role, View};
use crate::ir::{Map, Module, Op, RegionKind, Value};

/// The ops seen so far, in the order of the text, by the hash of their `key`.
#[derive(Default)]
pub(super) struct Earlier(Map<u64, Op>);

impl Earlier {
    /// The result of an equal op that dominates `op`, if `op` is new or changed. Else notes `op`.
    pub fn find(&mut self, module: &Module, op: Op) -> Option<Value> {
        let &[result] = module.results(op) else { return None };
        let is_mergeable = match module.role(op) {
            Role::View(View::Metadata | View::Transpose | View::Other) => false,
            Role::View(_) | Role::GetGlobal => true,
            Role::Dim => module.is_memref(module.operand(op, 0)),
            Role::Constant => !module.is_tensor(result),
            _ => false,
        };
        if !is_mergeable {
            return None;
        }
        // Among the ops that are merged, these three tell the kind of op as well.
        let key = |op: Op| (module.operands(op), module.attrs(op), module.type_of(module.result(op, 0)));
        let earlier = self.0.entry(FxBuildHasher.hash_one(key(op))).or_insert(op);
        if *earlier != op && !module.is_erased(*earlier) && key(*earlier) == key(op) && dominates(module, *earlier, op)
        {
            return module.is_edited(op).then(|| module.result(*earlier, 0));
        }
        *earlier = op;
        None
    }
}

/// For ops in the order of the text. Of a region's blocks, only the entry counts as dominating others.
fn dominates(module: &Module, earlier: Op, later: Op) -> bool {
    let (home, mut block) = (module.block_of(earlier), module.block_of(later));
    while block != home && module.blocks(module.region_of(block))[0] != home {
        let owner = module.block_owner(block);
        if module.region_kind(owner) == RegionKind::Unknown || module.role(owner) == Role::Described {
            return false;
        }
        block = module.block_of(owner);
    }
    true
}
