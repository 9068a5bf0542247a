//! The index arithmetic by which tiled loops state their tiles. `affine.for` and `affine.if` only
//! change their types.

use crate::ir::{AffineExpr, AffineMap, AffineOp, DYNAMIC, Module, Op, Strided, Value};

impl Module {
    fn map_of(&self, op: Op) -> Option<&AffineMap> {
        self.as_map(self.attr(op, "map")?)
    }

    /// What the op computes from its operands, and how many of those are its dimensions.
    pub fn index_expression(&self, op: Op) -> Option<(AffineExpr, u32)> {
        let with_first = |op, second| Some((AffineExpr::binary(op, AffineExpr::Dim(0), second), 2));
        match self.op_name(op) {
            "affine.apply" => self.map_of(op).and_then(|map| Some((map.results.first()?.clone(), map.dims))),
            "arith.addi" | "index.add" => with_first(AffineOp::Add, AffineExpr::Dim(1)),
            "arith.muli" | "index.mul" => with_first(AffineOp::Mul, AffineExpr::Dim(1)),
            "arith.subi" | "index.sub" => with_first(
                AffineOp::Add,
                AffineExpr::binary(AffineOp::Mul, AffineExpr::Dim(1), AffineExpr::Constant(-1)),
            ),
            _ => None,
        }
    }

    /// The constant that `variable` is multiplied by to give `value`, but for a constant offset.
    pub fn multiple_of(&self, value: Value, variable: Value) -> Option<i64> {
        if value == variable {
            return Some(1);
        }
        let op = self.defining_op(value)?;
        match (self.op_name(op), self.operands(op)) {
            ("affine.apply", &[input]) if input == variable => {
                let strided = Strided::of_map(self.map_of(op)?)?;
                strided.strides.first().copied().filter(|&scale| scale != DYNAMIC)
            }
            ("arith.muli", &[input, scale] | &[scale, input]) if input == variable => self.constant_int(scale),
            _ => None,
        }
    }

    /// A constant that `value` is the minimum of, with others.
    pub fn constant_upper_bound(&self, value: Value) -> Option<i64> {
        let op = self.defining_op(value)?;
        match self.op_name(op) {
            "affine.min" => {
                let constant = |expr: &AffineExpr| expr.evaluate(&[], &[]);
                self.map_of(op)?.results.iter().filter_map(constant).min()
            }
            "arith.minsi" | "arith.minui" => {
                self.operands(op).iter().filter_map(|&bound| self.constant_int(bound)).filter(|&bound| bound >= 0).min()
            }
            _ => None,
        }
    }
}
