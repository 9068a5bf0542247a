//! Globals that hold tensors. A load takes the elements as they are at that time.

use super::memref::global_buffer;
use crate::interp::array::Form;
use crate::interp::compile::{Compiler, action};
use crate::interp::fault::{FaultKind, Result, malformed};
use crate::interp::machine::Action;
use crate::ir::{AttrKind, Op};

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let (module, global) = (compiler.module, compiler.symbols.resolve(compiler.module, op, "global")?);
    let Some(&AttrKind::Type(ty)) = module.kind_of_attr(global, "type") else { return Err(malformed()) };
    FaultKind::Unsupported.unless(module.is_tensor_type(ty) && module.element_count(ty).is_some(), || {
        format!("a global of type `{}`", module.type_text(ty))
    })?;
    let form = Form::of(module, ty)?;
    if name != "global_store" {
        return compiler.value(op, move |machine| {
            global_buffer(machine, global, &form).and_then(|buffer| machine.heap.snapshot(&buffer))
        });
    }
    let value = compiler.operand(op, 0)?;
    action(move |machine| {
        let (value, buffer) = (machine.array(value)?, global_buffer(machine, global, &form)?);
        machine.heap.transfer(&value, &buffer)
    })
}
