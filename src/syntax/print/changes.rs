//! Which parts of the source no longer say what the module does.

use cranelift_entity::EntitySet;

use crate::ir::{Block, Def, Module, Op, Value};

#[derive(Default)]
pub(super) struct Changes {
    /// Ops that are printed anew, apart from what is in their regions.
    stale_ops: EntitySet<Op>,
    stale_labels: EntitySet<Block>,
    /// Ops that are stale, or that hold something which changed.
    touched: EntitySet<Op>,
}

impl Changes {
    pub fn of(module: &Module) -> Changes {
        let mut changes = Changes::default();
        let mut note = |op: Op| {
            if module.has_stale_text(op) {
                changes.mark_op(module, op);
            }
            for block in module.blocks_in(op) {
                let (is_label_stale, has_lost_op) = module.stale_parts(block);
                if is_label_stale {
                    changes.stale_labels.insert(block);
                }
                let was_elsewhere = |inner| module.source_map.ops[inner].block != Some(block);
                if is_label_stale || has_lost_op || module.ops_in(block).any(was_elsewhere) {
                    changes.touch(module, op);
                }
            }
            true
        };
        note(module.root());
        module.walk(module.root(), note);
        changes
    }

    fn touch(&mut self, module: &Module, op: Op) {
        let mut next = Some(op);
        while let Some(op) = next.filter(|&op| self.touched.insert(op)) {
            next = module.parent_op(op);
        }
    }

    fn mark_op(&mut self, module: &Module, op: Op) {
        self.stale_ops.insert(op);
        self.touch(module, op);
    }

    /// The value has another name than in the source.
    pub fn mark_renamed(&mut self, module: &Module, value: Value) {
        match module.def(value) {
            Def::Result(op, _) => self.mark_op(module, op),
            Def::Argument(block, _) => {
                self.stale_labels.insert(block);
                self.mark_op(module, module.block_owner(block));
            }
        }
        module.uses(value).iter().for_each(|at| self.mark_op(module, at.op));
    }

    pub fn is_stale(&self, op: Op) -> bool {
        self.stale_ops.contains(op)
    }

    pub fn is_label_stale(&self, block: Block) -> bool {
        self.stale_labels.contains(block)
    }

    pub fn is_touched(&self, op: Op) -> bool {
        self.touched.contains(op)
    }
}
