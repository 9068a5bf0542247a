//! Gives a function's body to other functions, or changes it under the same signature.

use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::ir::{AttrKind, Copier, List, Module, Op, Point, Use, Value};

/// Moves the body to a new private function, which `calls` and `function` itself then call. It stands right
/// after `function`. Returns the new call.
pub(crate) fn split_off_worker(module: &mut Module, function: Op, calls: &[Op]) -> Op {
    let name: String = free_name(module, function, "worker");
    let worker: Op = module.clone_op(function, &[]);
    module.place(worker, Point::After(function));
    module.move_regions(function, worker);
    let call: Op = add_calling_body(module, function);
    make_private(module, worker, &name, &[calls, &[call]].concat());
    call
}

/// Adds a public function of this name right after `function`, which does nothing but call it.
pub(crate) fn add_forwarder(module: &mut Module, function: Op, name: &str) -> Op {
    let forwarder: Op = module.after(function).op("func.func", &[], &[]);
    let (params, results) = module.signature(function);
    module.set_signature(forwarder, params.to_vec(), results.to_vec());
    module.set_string_attr(forwarder, "sym_name", name);
    let call: Op = add_calling_body(module, forwarder);
    module.set_attr_kind(
        call,
        "callee",
        AttrKind::SymbolRef(module.name_attr(function, "sym_name").into_iter().collect()),
    );
    forwarder
}

/// Returns the call, which has no callee yet.
fn add_calling_body(module: &mut Module, function: Op) -> Op {
    let (region, results) = (module.add_region(function), module.signature(function).1.to_vec());
    let entry = module.add_block(region);
    let params: Vec<Value> =
        module.signature(function).0.to_vec().iter().map(|&ty| module.add_arg(entry, ty)).collect();
    let mut builder = module.at(Point::End(entry));
    let call: Op = builder.op("func.call", &params, &results);
    let returned: List<Value> = List::from_slice(builder.module.results(call));
    builder.op("func.return", &returned, &[]);
    call
}

/// Adds a private copy of `function` right after it, which `calls` then call. No op in it may be verbatim.
pub(crate) fn clone_function(module: &mut Module, function: Op, calls: &[Op]) -> Op {
    let name: String = free_name(module, function, "clone");
    let clone: Op = Copier::default().copy(&mut module.after(function), function);
    make_private(module, clone, &name, calls);
    clone
}

/// A name that starts with the function's, and that no symbol beside it has.
pub(crate) fn free_name(module: &Module, function: Op, suffix: &str) -> String {
    let symbols = module.ops_in(module.block_of(function)).map(|op| module.symbol_name(op));
    // Most names are new to the module, which spares the search.
    let is_taken = |name: &String| module.find_name(name).is_some() && symbols.clone().any(|symbol| symbol == name);
    let stem: String = format!("{}_{suffix}", module.symbol_name(function));
    std::iter::once(stem.clone())
        .chain((2..).map(|number| format!("{stem}{number}")))
        .find(|name| !is_taken(name))
        .unwrap_or(stem)
}

fn make_private(module: &mut Module, function: Op, name: &str, calls: &[Op]) {
    module.set_string_attr(function, "sym_name", name);
    module.set_string_attr(function, "sym_visibility", "private");
    module.remove_attr(function, "llvm.emit_c_interface");
    module.remove_attr(function, "llvm.linkage");
    let callee = AttrKind::SymbolRef([module.intern(name)].into_iter().collect());
    calls.iter().for_each(|&call| module.set_attr_kind(call, "callee", callee.clone()));
}

/// Makes the function return a new copy of its result.
pub(crate) fn detach_result(module: &mut Module, function: Op, index: usize) {
    detach_aligned_result(module, function, index, DEFAULT_ALIGNMENT);
}

/// The same for a memref result, whose callers may count on its alignment.
pub(crate) fn detach_aligned_result(module: &mut Module, function: Op, index: usize, alignment: u64) {
    for exit in module.returns(function) {
        let (result, mut builder) = (module.operand(exit, index), module.before(exit));
        let copy = builder.duplicate(result, alignment.max(DEFAULT_ALIGNMENT));
        let copy = builder.cast(copy, builder.module.type_of(result));
        module.set_operand(Use::new(exit, index), copy);
    }
}
