//! Changes to a function's body that leave its signature as it is.

use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::ir::{AttrKind, List, Module, Op, Point, Use, Value};

/// Moves the body to a new private function, which `calls` and `function` itself then call. It stands right
/// after `function`. Returns the new call.
pub(crate) fn split_off_worker(module: &mut Module, function: Op, calls: &[Op]) -> Op {
    let mut name: String = format!("{}_worker", module.symbol_name(function));
    while module.find_name(&name).is_some() {
        name.push('_');
    }
    let worker: Op = module.clone_op(function, &[]);
    module.place(worker, Point::After(function));
    module.set_string_attr(worker, "sym_name", &name);
    module.set_string_attr(worker, "sym_visibility", "private");
    module.remove_attr(worker, "llvm.emit_c_interface");
    module.move_regions(function, worker);

    let (region, results) = (module.add_region(function), module.signature(function).1.to_vec());
    let entry = module.add_block(region);
    let params: Vec<Value> =
        module.signature(function).0.to_vec().iter().map(|&ty| module.add_arg(entry, ty)).collect();
    let mut builder = module.at(Point::End(entry));
    let call: Op = builder.op("func.call", &params, &results);
    let returned: List<Value> = List::from_slice(builder.module.results(call));
    builder.op("func.return", &returned, &[]);
    let callee = AttrKind::SymbolRef([module.intern(&name)].into_iter().collect());
    calls.iter().chain([&call]).for_each(|&call| module.set_attr_kind(call, "callee", callee.clone()));
    call
}

/// Makes the function return a new copy of its result.
pub(crate) fn detach_result(module: &mut Module, function: Op, index: usize) {
    for exit in module.returns(function) {
        let (result, mut builder) = (module.operand(exit, index), module.before(exit));
        let copy = builder.duplicate(result, DEFAULT_ALIGNMENT);
        let copy = builder.cast(copy, builder.module.type_of(result));
        module.set_operand(Use::new(exit, index), copy);
    }
}
