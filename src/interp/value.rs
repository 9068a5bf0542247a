//! What a register holds.

use std::rc::Rc;

use super::array::Array;
use super::fault::{FaultKind, Result, malformed};
use crate::ir::Op;

#[derive(Clone, Default)]
pub(super) enum Val {
    /// A scalar that was never written, or a register that is out of use.
    #[default]
    Undefined,
    Scalar(u64),
    Array(Rc<Array>),
    Function(Op),
    /// A task, and which result of the op that started it this is. Result 0 is its token.
    Future(usize, u32),
}

impl From<Array> for Val {
    fn from(array: Array) -> Val {
        Val::Array(Rc::new(array))
    }
}

impl From<i64> for Val {
    fn from(index: i64) -> Val {
        Val::Scalar(index as u64)
    }
}

impl Val {
    pub fn bits(&self) -> Result<u64> {
        match self {
            Val::Scalar(bits) => Ok(*bits),
            Val::Undefined => Err(FaultKind::Uninitialized.because("an operand has no defined value")),
            _ => Err(malformed()),
        }
    }

    pub fn array(&self) -> Option<&Rc<Array>> {
        if let Val::Array(array) = self { Some(array) } else { None }
    }

    pub fn content(&self) -> Option<u64> {
        if let Val::Scalar(bits) = self { Some(*bits) } else { None }
    }
}
