//! What integer ops compute, as far as sizes and trip counts need it.

use crate::ir::{Module, Op};

impl Module {
    /// The function that an integer op of two operands computes.
    pub fn integer_fold(&self, op: Op) -> Option<fn(i64, i64) -> Option<i64>> {
        match self.op_name(op) {
            "arith.addi" | "index.add" => Some(i64::checked_add),
            "arith.subi" | "index.sub" => Some(i64::checked_sub),
            "arith.muli" | "index.mul" => Some(i64::checked_mul),
            "arith.divsi" | "arith.divui" | "index.divs" | "index.divu" => Some(i64::checked_div),
            _ => None,
        }
    }

    /// Whether the op's result is no less than zero whenever its operands are sizes.
    pub fn keeps_sizes(&self, op: Op) -> bool {
        let Some(("arith" | "index", name)) = self.op_name(op).split_once('.') else { return false };
        ["add", "mul", "div", "ceildiv", "rem", "min", "max"].iter().any(|family| name.starts_with(family))
    }
}
