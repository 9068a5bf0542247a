//! A set of ops that costs nothing to empty, for passes that run once per function.

use cranelift_entity::EntityRef;

use super::{Module, Op};

#[derive(Clone, Default)]
pub(crate) struct Marks {
    stamps: Vec<u32>,
    now: u32,
}

impl Marks {
    /// Returns whether the op was not in the set.
    pub fn insert(&mut self, op: Op) -> bool {
        std::mem::replace(&mut self.stamps[op.index()], self.now) != self.now
    }

    pub fn contains(&self, op: Op) -> bool {
        self.stamps[op.index()] == self.now
    }
}

impl Module {
    /// Lends `work` an empty set, for the ops that exist now.
    pub fn with_marks(&mut self, work: impl FnOnce(&mut Module, &mut Marks)) {
        let mut marks = std::mem::take(&mut self.marks);
        marks.stamps.resize(self.op_capacity(), 0);
        marks.now += 1;
        work(self, &mut marks);
        self.marks = marks;
    }
}
