//! The `index` dialect.

use super::role::Role;
use super::row::{CAST, Row, ops};
use crate::ir::Module;

const INDICES: &str = "x:index y:index -> result:index";

pub(super) const OPS: &[Row] = &[
    ops("constant", Role::Constant, "#value:index -> result:index", "$attrs #value"),
    ops("bool.constant", Role::Constant, "#value:bool -> result:i1", "$attrs #value"),
    ops("add and maxs maxu mins minu mul or shl shrs shru sub xor", Role::Pure, INDICES, " %x, %y$attrs"),
    ops("ceildivs ceildivu divs divu floordivs rems remu", Role::Guarded, INDICES, " %x, %y$attrs")
        .safe_if(Module::has_positive_divisor),
    ops("casts castu", Role::Pure, "source:any_int -> result:any_int &index_cast", CAST),
    ops("cmp", Role::Pure, "x:index y:index #pred:word(index<cmp_predicate) -> result:i1", " #pred(%x, %y)$attrs"),
    ops("sizeof", Role::Pure, "-> result:index", "$attrs"),
];
