//! Makes a program smaller for as long as it shows a fault. An edit need not keep the meaning, or even be valid.

use crate::dialect::function::Side;
use crate::ir::{AttrKind, Block, Module, Op, Point, Set, Text, TypeKind, Use, Value};
use crate::{PrintStyle, Rewriter, Source, syntax};

/// Changes the module at one op, in the way with this number. None if it has no such way.
type Edit = fn(&mut Module, Op, usize) -> Option<()>;

/// How many ways an edit may have at one op.
type Ways = fn(&Module, Op) -> usize;

const EDITS: [(Edit, Ways); 5] = [
    (remove, |module, op| if module.results(op).iter().all(|&result| module.uses(result).is_empty()) { 1 } else { 3 }),
    (take_branch, |module, op| if module.successors(op).len() > 1 { module.successors(op).len() } else { 0 }),
    (inline, |module, op| module.regions(op).len()),
    (drop_result, |module, op| module.results(op).len().max(module.signature(op).1.len())),
    (drop_param, |module, op| module.params(op).len()),
];

/// The smallest valid program found for which `still_fails` holds. If that holds for none, it is `text`.
pub(super) fn shrink(text: &str, mut still_fails: impl FnMut(&str) -> bool) -> String {
    let parse = |text: &str| Rewriter::new().parse(&Source::new("shrunk", text));
    let (Ok(mut module), mut smallest) = (parse(text), text.to_owned()) else { return text.into() };
    loop {
        let before = smallest.clone();
        for op in candidates(&module) {
            for (edit, ways) in EDITS {
                for way in (0..ways(&module, op)).rev() {
                    if !is_present(&module, op) {
                        break;
                    }
                    let mut edited = module.clone();
                    let Some(()) = edit(&mut edited, op, way) else { continue };
                    sweep(&mut edited);
                    let text = syntax::verify(&edited).map(|()| syntax::print_to_string(&edited, PrintStyle::Normal));
                    if let Some(text) = text.ok().filter(|text| parse(text).is_ok() && still_fails(text)) {
                        (module, smallest) = (edited, text);
                    }
                }
            }
        }
        if smallest == before {
            return smallest;
        }
    }
}

/// Outer ops first, and late ones before early ones, so that one edit removes much.
fn candidates(module: &Module) -> Vec<Op> {
    let mut ops = module.nested_ops(module.root());
    ops.reverse();
    ops.sort_by_key(|&op| module.ancestors(op).count());
    ops
}

fn is_present(module: &Module, op: Op) -> bool {
    std::iter::once(op).chain(module.ancestors(op)).all(|op| !module.is_erased(op))
}

/// Erases arithmetic that has lost its uses.
fn sweep(module: &mut Module) {
    for op in module.nested_ops(module.root()).into_iter().rev() {
        if module.op_name(op).starts_with("arith.")
            && module.results(op).iter().all(|&result| module.uses(result).is_empty())
        {
            module.erase(op);
        }
    }
}

/// Replaces the results with constants (way 2), with operands (1), or with the nearest earlier values (0).
fn remove(module: &mut Module, op: Op, way: usize) -> Option<()> {
    let is_terminator = module.next_op(op).is_none() && module.parent_op(op) != Some(module.root());
    if is_terminator || (module.op_name(op) == "arith.constant" && way == 2) {
        return None;
    }
    for result in module.results(op).to_vec() {
        let fits = |value: &Value| module.type_of(*value) == module.type_of(result);
        let stand_in = match way {
            _ if module.uses(result).is_empty() => continue,
            2 => constant(module, op, result),
            1 => module.operands(op).iter().copied().rfind(fits),
            _ => earlier(module, op).find(fits),
        };
        module.replace_uses(result, stand_in?);
    }
    module.erase(op);
    Some(())
}

fn earlier(module: &Module, op: Op) -> impl Iterator<Item = Value> {
    let around = std::iter::once(op).chain(module.ancestors(op)).take_while(|&op| module.op_name(op) != "func.func");
    around.filter(|&op| op != module.root()).flat_map(move |op| {
        let before = std::iter::successors(module.prev_op(op), |&op| module.prev_op(op));
        before.flat_map(|op| module.results(op)).chain(module.args(module.block_of(op))).copied()
    })
}

fn constant(module: &mut Module, op: Op, like: Value) -> Option<Value> {
    let ty = module.type_of(like);
    let value = match module.type_kind(ty) {
        TypeKind::Index | TypeKind::Int { .. } => return Some(module.before(op).constant(1, ty)),
        TypeKind::Tensor { .. } if module.element_count(ty).is_some() => Text::Interned(module.intern("dense<7>")),
        _ => return None,
    };
    let constant = module.before(op).op("arith.constant", &[], &[ty]);
    module.set_attr_kind(constant, "value", AttrKind::Elements(value, ty));
    Some(module.result(constant, 0))
}

/// Makes a branch go one way only, and removes the blocks that are then out of reach.
fn take_branch(module: &mut Module, op: Op, way: usize) -> Option<()> {
    let (successors, operands) = (module.successors(op), module.operands(op));
    let later: usize = successors.get(way..)?.iter().map(|&block| module.args(block).len()).sum();
    let (target, region) = (successors[way], module.region_of(module.block_of(op)));
    let passed = operands[operands.len() - later..][..module.args(target).len()].to_vec();
    let branch = module.before(op).op("cf.br", &passed, &[]);
    module.push_successor(branch, target);
    module.erase(op);
    let (mut reached, mut pending) = (Set::default(), vec![module.blocks(region)[0]]);
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(module.successors(module.last_op(block)?));
        }
    }
    let (kept, lost): (Vec<Block>, Vec<Block>) =
        module.blocks(region).iter().partition(|block| reached.contains(block));
    let lost: Vec<Op> = lost.iter().flat_map(|&block| module.ops_in(block)).collect();
    lost.into_iter().rev().for_each(|op| module.erase(op));
    module.set_blocks(region, &kept);
    Some(())
}

/// Puts one region's ops in the place of the op. Its arguments become the last operands, or else constants.
fn inline(module: &mut Module, op: Op, way: usize) -> Option<()> {
    let &[block] = module.blocks(module.regions(op)[way]) else { return None };
    let (exit, args) = (module.last_op(block)?, module.args(block).to_vec());
    let first = module.operands(exit).len().checked_sub(module.results(op).len())?;
    if !module.op_name(op).starts_with("scf.") && module.op_name(op) != "affine.for" {
        return None;
    }
    let mut operands = module.operands(op).to_vec();
    for arg in args.into_iter().rev() {
        let operand = operands.pop().filter(|&operand| module.type_of(operand) == module.type_of(arg));
        let stand_in = operand.or_else(|| constant(module, op, arg))?;
        module.replace_uses(arg, stand_in);
    }
    for inner in Vec::from_iter(module.ops_in(block).filter(|&inner| inner != exit)) {
        module.place(inner, Point::Before(op));
    }
    for (number, result) in module.results(op).to_vec().into_iter().enumerate() {
        module.replace_uses(result, module.operand(exit, first + number));
    }
    module.erase(op);
    Some(())
}

fn calls_of(module: &Module, function: Op) -> Vec<Op> {
    let is_call = |&op: &Op| module.str_attr(op, "callee") == Some(module.symbol_name(function));
    module.nested_ops(module.root()).into_iter().filter(is_call).collect()
}

/// Takes one result from a function, an `scf.for` or a conditional.
fn drop_result(module: &mut Module, op: Op, number: usize) -> Option<()> {
    let holders = match module.op_name(op) {
        "func.func" if module.symbol_name(op) != "main" => {
            let (params, mut results) = (module.signature(op).0.to_vec(), module.signature(op).1.to_vec());
            results.remove(number);
            module.set_signature(op, params, results);
            calls_of(module, op)
        }
        "scf.for" => {
            let (body, init) = (module.entry_block(op, 0)?, module.used(Use::new(op, 3 + number)));
            module.replace_uses(module.args(body)[1 + number], init);
            module.remove_arg(body, 1 + number);
            module.remove_operand(op, 3 + number);
            vec![op]
        }
        "scf.if" | "scf.index_switch" | "scf.execute_region" => vec![op],
        _ => return None,
    };
    let exits = module.blocks_in(op).filter_map(|block| module.last_op(block));
    for exit in Vec::from_iter(exits.filter(|&exit| module.successors(exit).is_empty())) {
        module.remove_operand(exit, number);
    }
    for holder in holders {
        let result = module.result(holder, number);
        if !module.uses(result).is_empty() {
            let stand_in = constant(module, holder, result)?;
            module.replace_uses(result, stand_in);
        }
        module.remove_result(holder, number);
    }
    Some(())
}

fn drop_param(module: &mut Module, function: Op, number: usize) -> Option<()> {
    let (entry, param) = (module.entry_block(function, 0)?, module.params(function)[number]);
    if module.op_name(function) != "func.func" {
        return None;
    } else if !module.uses(param).is_empty() {
        let stand_in = constant(module, module.first_op(entry)?, param)?;
        module.replace_uses(param, stand_in);
    }
    let (mut params, results) = (module.signature(function).0.to_vec(), module.signature(function).1.to_vec());
    let mut attrs = module.signature_attrs(function, Side::Params);
    params.remove(number);
    attrs.remove(number);
    module.remove_arg(entry, number);
    module.set_signature(function, params, results);
    module.set_signature_attrs(function, Side::Params, &attrs);
    calls_of(module, function).into_iter().for_each(|call| module.remove_operand(call, number));
    Some(())
}
