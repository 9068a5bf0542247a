//! What integer ops compute, as far as sizes and trip counts need it.

use std::cmp::Ordering;

use crate::ir::{AttrKind, Module, Op};

impl Module {
    /// The function that an integer op of two operands computes.
    pub fn integer_fold(&self, op: Op) -> Option<fn(i64, i64) -> Option<i64>> {
        match self.op_name(op) {
            "arith.addi" | "index.add" => Some(i64::checked_add),
            "arith.subi" | "index.sub" => Some(i64::checked_sub),
            "arith.muli" | "index.mul" => Some(i64::checked_mul),
            "arith.divsi" | "arith.divui" | "index.divs" | "index.divu" => Some(i64::checked_div),
            "arith.maxsi" | "index.maxs" => Some(|a, b| Some(a.max(b))),
            "arith.minsi" | "index.mins" => Some(|a, b| Some(a.min(b))),
            _ => None,
        }
    }

    pub(super) fn has_positive_divisor(&self, op: Op) -> bool {
        self.constant_int(self.operand(op, 1)).is_some_and(|divisor| divisor > 0)
    }

    /// Whether the op has no defined value where plain arithmetic would wrap or round.
    pub fn assumes_exact_result(&self, op: Op) -> bool {
        let is_flagged: bool =
            self.attr(op, "overflowFlags").is_some_and(|flags| !self.attr_text(flags).contains("none"));
        is_flagged || self.attr(op, "isExact").is_some() || self.op_name(op).starts_with("affine.")
    }

    /// Whether an op that [`Module::integer_fold`] knows, or a cast, reads its operands as unsigned.
    pub fn is_unsigned(&self, op: Op) -> bool {
        matches!(self.op_name(op), "arith.divui" | "index.divu" | "arith.index_castui")
    }

    /// 1 for an addition of integers, and -1 for a subtraction.
    pub fn addend_sign(&self, op: Op) -> Option<i64> {
        match self.op_name(op) {
            "arith.addi" | "index.add" => Some(1),
            "arith.subi" | "index.sub" => Some(-1),
            _ => None,
        }
    }

    /// For `arith.cmpi`, the orders of its operands in which it holds. Signed and unsigned ones are alike here.
    pub fn holding_orders(&self, op: Op) -> Option<&'static [Ordering]> {
        use Ordering::{Equal, Greater, Less};
        match self.int_attr(op, "predicate").filter(|_| self.op_name(op) == "arith.cmpi")? {
            0 => Some(&[Equal]),
            1 => Some(&[Less, Greater]),
            2 | 6 => Some(&[Less]),
            3 | 7 => Some(&[Less, Equal]),
            4 | 8 => Some(&[Greater]),
            5 | 9 => Some(&[Greater, Equal]),
            _ => None,
        }
    }

    pub fn is_index_cast(&self, op: Op) -> bool {
        matches!(self.op_name(op), "arith.index_cast" | "arith.index_castui")
    }

    /// The integer that every element of a constant `memref.global` is.
    pub fn constant_element(&self, global: Op) -> Option<i64> {
        let &AttrKind::Elements(text, _) =
            self.kind_of_attr(global, "initial_value").filter(|_| self.is_constant_global(global))?
        else {
            return None;
        };
        self.text(text).strip_prefix("dense<")?.strip_suffix('>')?.parse().ok()
    }

    /// Whether the op's result is no less than zero whenever its operands are sizes.
    pub fn keeps_sizes(&self, op: Op) -> bool {
        let Some(("arith" | "index", name)) = self.op_name(op).split_once('.') else { return false };
        ["add", "mul", "div", "ceildiv", "rem", "min", "max"].iter().any(|family| name.starts_with(family))
    }
}
