//! Creating ops at a point. `dialect::build` adds a method for each op that stages create.

use super::ids::{Block, Def, Op, Value};
use super::module::Module;
use super::type_kinds::Type;
use crate::diagnostic::Span;

/// A place for an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Point {
    Before(Op),
    After(Op),
    Start(Block),
    End(Block),
}

/// Inserts ops one after another, starting at a point.
pub(crate) struct Builder<'m> {
    pub module: &'m mut Module,
    pub point: Point,
    /// Given to the new ops, so that messages about them point at their cause.
    pub span: Span,
}

impl Module {
    pub fn at(&mut self, point: Point) -> Builder<'_> {
        let span = self.span(match point {
            Point::Before(op) | Point::After(op) => op,
            Point::Start(block) | Point::End(block) => self.block_owner(block),
        });
        Builder { module: self, point, span }
    }

    pub fn before(&mut self, op: Op) -> Builder<'_> {
        self.at(Point::Before(op))
    }

    pub fn after(&mut self, op: Op) -> Builder<'_> {
        self.at(Point::After(op))
    }

    /// The first point at which `value` can be used.
    pub fn point_after_def(&self, value: Value) -> Point {
        match self.def(value) {
            Def::Result(op, _) => Point::After(op),
            Def::Argument(block, _) => Point::Start(block),
        }
    }
}

impl Builder<'_> {
    /// Inserts an op that exists already, or moves it here.
    pub fn insert(&mut self, op: Op) -> Op {
        self.module.place(op, self.point);
        if let Point::After(_) | Point::Start(_) = self.point {
            self.point = Point::After(op);
        }
        op
    }

    pub fn op(&mut self, name: &str, operands: &[Value], results: &[Type]) -> Op {
        let op = self.module.create_op(name, operands, results, self.span);
        self.insert(op)
    }

    /// An op with one result, which is returned.
    pub fn value(&mut self, name: &str, operands: &[Value], ty: Type) -> Value {
        let op = self.op(name, operands, &[ty]);
        self.module.result(op, 0)
    }
}
