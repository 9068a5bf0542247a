//! The table of all known ops.

use super::Role;
use crate::ir::{Module, Op};

impl Module {
    pub fn role(&self, _op: Op) -> Role {
        todo!("look the op up in the dialect tables")
    }
}
