//! The scalar ops from which programs compute sizes, by what they mean.

use std::cmp::Ordering;

use crate::ir::{AffineMap, AttrKind, Module, Op, TypeKind, Value};

/// Which way a quotient is rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Down,
    Up,
    TowardsZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic<'a> {
    Add,
    Subtract,
    Multiply,
    Divide(Rounding),
    Remainder,
    ShiftLeft,
    ShiftRight,
    Max,
    Min,
    And,
    Or,
    /// It holds if its operands are in one of these orders.
    Compare(&'static [Ordering]),
    /// The same number in another type, or a float that is rounded to a whole one.
    Convert,
    /// The greatest result of the map, which may be its only one.
    AffineMax(&'a AffineMap),
    AffineMin(&'a AffineMap),
}

impl Module {
    /// What the op computes, and whether it reads its operands as unsigned.
    pub fn arithmetic(&self, op: Op) -> Option<(Arithmetic<'_>, bool)> {
        use Arithmetic::*;
        use Rounding::*;
        const FIRST_UNSIGNED_PREDICATE: i64 = 6;
        let map = || self.as_map(self.attr(op, "map")?);
        Some(match self.op_name(op) {
            "arith.addi" | "index.add" | "arith.addf" => (Add, false),
            "arith.subi" | "index.sub" | "arith.subf" => (Subtract, false),
            "arith.muli" | "index.mul" | "arith.mulf" => (Multiply, false),
            "arith.divsi" | "index.divs" => (Divide(TowardsZero), false),
            "arith.floordivsi" | "index.floordivs" => (Divide(Down), false),
            "arith.ceildivsi" | "index.ceildivs" => (Divide(Up), false),
            "arith.divui" | "index.divu" => (Divide(Down), true),
            "arith.ceildivui" | "index.ceildivu" => (Divide(Up), true),
            "arith.remsi" | "index.rems" => (Remainder, false),
            "arith.remui" | "index.remu" => (Remainder, true),
            "arith.shli" | "index.shl" => (ShiftLeft, false),
            "arith.shrsi" | "index.shrs" => (ShiftRight, false),
            "arith.shrui" | "index.shru" => (ShiftRight, true),
            "arith.maxsi" | "index.maxs" => (Max, false),
            "arith.maxui" | "index.maxu" => (Max, true),
            "arith.minsi" | "index.mins" => (Min, false),
            "arith.minui" | "index.minu" => (Min, true),
            "arith.andi" | "index.and" => (And, false),
            "arith.ori" | "index.or" => (Or, false),
            "arith.cmpi" => {
                (Compare(self.holding_orders(op)?), self.int_attr(op, "predicate")? >= FIRST_UNSIGNED_PREDICATE)
            }
            "arith.index_cast" | "index.casts" | "arith.extsi" | "arith.trunci" | "arith.sitofp" | "arith.fptosi"
            | "arith.fptoui" | "math.ceil" | "math.floor" => (Convert, false),
            "arith.index_castui" | "index.castu" | "arith.extui" | "arith.uitofp" => (Convert, true),
            "affine.apply" | "affine.max" => (AffineMax(map()?), false),
            "affine.min" => (AffineMin(map()?), false),
            _ => return None,
        })
    }

    /// The operands of a division of floats.
    pub fn as_float_quotient(&self, value: Value) -> Option<(Value, Value)> {
        let op: Op = self.defining_op(value).filter(|&op| self.op_name(op) == "arith.divf")?;
        Some((self.operand(op, 0), self.operand(op, 1)))
    }

    /// Which way the op rounds a float to a whole one.
    pub fn float_rounding(&self, op: Op) -> Option<Rounding> {
        match self.op_name(op) {
            "math.floor" => Some(Rounding::Down),
            "math.ceil" => Some(Rounding::Up),
            _ => None,
        }
    }

    /// A constant integer, or a constant float that is a whole number.
    pub fn constant_whole(&self, value: Value) -> Option<i64> {
        self.constant_int(value).or_else(|| {
            let op: Op = self.defining_op(value).filter(|&op| self.role(op) == super::role::Role::Constant)?;
            let &AttrKind::Float(text, _) = self.kind_of_attr(op, "value")? else { return None };
            self.str(text).parse::<f64>().ok().filter(|number| number.fract() == 0.0).map(|number| number as i64)
        })
    }

    /// How many bits of a whole number a scalar of this value's type holds.
    pub fn whole_bits(&self, value: Value) -> Option<u32> {
        match *self.type_kind(self.type_of(value)) {
            TypeKind::Index => Some(64),
            TypeKind::Int { width, .. } => Some(width),
            TypeKind::Float { width: 64, .. } => Some(f64::MANTISSA_DIGITS),
            _ => None,
        }
    }
}
