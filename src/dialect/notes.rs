//! The `bufsat.*` attributes by which one stage tells a later one what it knows. The last stage erases them.

use super::function::Side;
use super::role::Role;
use crate::ir::{Def, Module, Op, Value};

/// On a function: the last stage that has run.
pub(crate) const STAGE: &str = "bufsat.stage";
/// On a function: its callers supply its temporaries, as `"scratch"` or as a `"workspace"`.
pub(crate) const TEMPORARIES: &str = "bufsat.temporaries";
/// On a function: the conventions that it follows, separated by spaces.
pub(crate) const CONVENTIONS: &str = "bufsat.conventions";

/// On a parameter: it was a tensor, so callers cannot tell which buffer it is.
pub(crate) const TENSOR: &str = "bufsat.tensor";
/// On a parameter that was a tensor: the function may overwrite it.
pub(crate) const WRITABLE: &str = "bufsat.writable";
/// On a parameter: no other parameter and no global is an alias of it, unless neither is written.
pub(crate) const EXCLUSIVE: &str = "bufsat.exclusive";
/// On a parameter: the function may overwrite it, and nobody reads it afterwards.
pub(crate) const DISPOSABLE: &str = "bufsat.disposable";
/// On a parameter: it holds nothing on entry.
pub(crate) const UNDEFINED: &str = "bufsat.undefined";
/// On a parameter: the function frees it.
pub(crate) const OWNED: &str = "bufsat.owned";
/// On a parameter: the number of an input that callers would like to pass the same buffer for.
pub(crate) const TIED: &str = "bufsat.tied";
/// On a parameter: the number of another one whose sizes it has.
pub(crate) const SIZED_LIKE: &str = "bufsat.sized_like";
/// On a parameter: its layout may be widened again, if that saves a caller a copy.
pub(crate) const WIDENABLE: &str = "bufsat.widenable";
/// On a parameter or an allocation: bytes that bufsat has divided among temporaries.
pub(crate) const ARENA: &str = "bufsat.arena";
/// On an arena of dynamic size: its bytes where the function's sizes are as expected.
pub(crate) const EXPECTED_BYTES: &str = "bufsat.expected_bytes";
/// On an allocation: why it is in no workspace.
pub(crate) const OBSTACLE: &str = "bufsat.obstacle";

/// On a result: it was a tensor, so callers cannot tell it from a copy.
pub(crate) const TENSOR_RESULT: &str = "bufsat.tensor_result";
/// On a result: it comes with an `i1` wherever its owner depends on the path.
pub(crate) const FLAGGED: &str = "bufsat.flagged";

/// On an indirect call: the numbers of the results that were tensors.
pub(crate) const TENSOR_RESULTS: &str = "bufsat.tensor_results";
/// On a loop: all the buffers that it carries were tensors.
pub(crate) const TENSOR_LOOP: &str = "bufsat.tensor_loop";
/// On a global: it was a constant tensor, and goes if nothing uses it.
pub(crate) const CONSTANT: &str = "bufsat.constant";

const ON_OPS: [&str; 9] =
    [STAGE, CONVENTIONS, TEMPORARIES, ARENA, EXPECTED_BYTES, OBSTACLE, TENSOR_RESULTS, TENSOR_LOOP, CONSTANT];
const ON_PARAMS: [&str; 13] = [
    TENSOR,
    WRITABLE,
    EXCLUSIVE,
    DISPOSABLE,
    UNDEFINED,
    OWNED,
    TIED,
    SIZED_LIKE,
    WIDENABLE,
    ARENA,
    EXPECTED_BYTES,
    TENSOR_RESULT,
    FLAGGED,
];
const ON_RESULTS: [&str; 2] = [TENSOR_RESULT, FLAGGED];

/// Sets or removes a note without a value, at these positions of a signature.
pub(crate) fn set(
    module: &mut Module,
    function: Op,
    side: Side,
    name: &str,
    flags: impl IntoIterator<Item = (usize, bool)>,
) {
    let unit = module.intern_attr(crate::ir::AttrKind::Unit);
    module.set_signature_attr_at(
        function,
        side,
        name,
        flags.into_iter().map(|(index, is_set)| (index, is_set.then_some(unit))),
    );
}

pub(crate) fn returns_tensor(module: &Module, function: Op, index: usize) -> bool {
    module.signature_attr(function, Side::Results, index, TENSOR_RESULT).is_some()
}

/// Whether the value is a result of an indirect call, and was a tensor.
pub(crate) fn is_tensor_result(module: &Module, value: Value) -> bool {
    let Def::Result(call, index) = module.def(value) else { return false };
    module.array_attr(call, TENSOR_RESULTS).binary_search_by_key(&Some(index.into()), |&it| module.as_int(it)).is_ok()
}

pub(crate) fn is_arena(module: &Module, buffer: Value) -> bool {
    match module.def(buffer) {
        Def::Result(op, _) => module.attr(op, ARENA).is_some(),
        Def::Argument(block, index) => {
            let owner: Op = module.block_owner(block);
            module.entry_block(owner, 0) == Some(block) && module.param_has(owner, index as usize, ARENA)
        }
    }
}

pub(crate) fn expected_bytes(module: &Module, arena: Value) -> Option<i64> {
    match module.def(arena) {
        Def::Result(op, _) => module.int_attr(op, EXPECTED_BYTES),
        Def::Argument(block, index) => {
            let owner = Some(module.block_owner(block)).filter(|&owner| module.entry_block(owner, 0) == Some(block))?;
            module.as_int(module.signature_attr(owner, Side::Params, index as usize, EXPECTED_BYTES)?)
        }
    }
}

pub(crate) fn erase_all(module: &mut Module) {
    for op in module.nested_ops(module.root()) {
        if module.attrs(op).iter().any(|&(name, _)| ON_OPS.contains(&module.str(name))) {
            ON_OPS.iter().for_each(|name| _ = module.remove_attr(op, name));
        }
        if module.role(op) == Role::Function {
            module.remove_signature_attrs(op, Side::Params, &ON_PARAMS);
            module.remove_signature_attrs(op, Side::Results, &ON_RESULTS);
        }
    }
}
