//! The loops, conditionals and comparisons that lowering passes write.

use crate::ir::{Block, Builder, Op, Point, Value};

/// A predicate of `arith.cmpi`, by its number.
#[derive(Clone, Copy)]
pub(super) enum Predicate {
    Equal = 0,
    UnsignedLess = 6,
}

impl Builder<'_> {
    pub(super) fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let bit = self.module.int_type(1);
        let op = self.op("arith.cmpi", &[left, right], &[bit]);
        self.module.set_int_attr(op, "predicate", predicate as i64);
        self.module.result(op, 0)
    }

    /// An `scf.for` in steps of one. `step` makes the next carried value from the counter and the present one.
    pub(super) fn fold_over(
        &mut self,
        [from, to]: [Value; 2],
        initial: Value,
        step: impl FnOnce(&mut Builder, Value, Value) -> Value,
    ) -> Value {
        let (one, ty) = (self.index(1), self.module.type_of(initial));
        let op = self.op("scf.for", &[from, to, one, initial], &[ty]);
        let body = self.add_body(op);
        let [counter, carried] = [self.module.type_of(one), ty].map(|ty| self.module.add_arg(body, ty));
        self.yield_from(body, |inside| step(inside, counter, carried));
        self.module.result(op, 0)
    }

    pub(super) fn add_body(&mut self, op: Op) -> Block {
        let region = self.module.add_region(op);
        self.module.add_block(region)
    }

    /// Fills an empty block, and yields what `fill` returns.
    pub(super) fn yield_from(&mut self, block: Block, fill: impl FnOnce(&mut Builder) -> Value) {
        let mut inside = self.module.at(Point::End(block));
        let value = fill(&mut inside);
        inside.op("scf.yield", &[value], &[]);
    }
}
