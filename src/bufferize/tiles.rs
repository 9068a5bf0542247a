//! Makes equal tiles one. Fusion cuts a tile, and may compute it, once for each use. The second would need the old
//! contents that the first has overwritten, and so a buffer of its own.

use super::indices::Indices;
use super::prepare::{effect, is_extraction};
use crate::dialect::Role;
use crate::dialect::views::Slice;
use crate::ir::{Attr, Block, List, Map, Module, Name, Op, Set, Type, Use, Value};

/// A value that an op or its body uses.
#[derive(PartialEq, Eq, Hash)]
enum Input {
    Outer(Value),
    /// Counting the body's arguments and results.
    Inner(usize),
}

/// An op's name, attributes, operands and result types.
type Step<'m> = (&'m str, &'m [(Name, Attr)], Vec<Input>, List<Type>);

#[derive(PartialEq, Eq, Hash)]
enum Tile<'m> {
    Cut(Value, Slice, Type),
    /// A structured op that writes a tile, and the ops of its body.
    Computed(Vec<Step<'m>>),
}

pub(crate) fn merge_equal_tiles(module: &mut Module, owner: Op) {
    let (mut indices, mut firsts) = (Indices::default(), Map::<(Block, Tile), Value>::default());
    let (mut tiles, mut merged, mut gone) = (Set::<Value>::default(), Map::<Value, Value>::default(), Vec::new());
    for op in module.nested_ops(owner) {
        let (Some(&source), &[result]) = (module.operands(op).first(), module.results(op)) else { continue };
        let first_of = |value: Value| merged.get(&value).copied().unwrap_or(value);
        let tile = match module.role(op) {
            _ if !module.is_tensor(result) => continue,
            Role::Structured(_) if computes_tile(module, op, &tiles) => Tile::Computed(steps(module, op, first_of)),
            Role::Guarded if module.is_tensor(source) && is_extraction(module, Use::new(op, 0)) => {
                Tile::Cut(first_of(source), indices.slice(module, op), module.type_of(result))
            }
            _ => continue,
        };
        tiles.insert(result);
        let first: Value = *firsts.entry((module.block_of(op), tile)).or_insert(result);
        if first != result {
            merged.insert(result, first);
            gone.push((op, first));
        }
    }
    for (op, first) in gone {
        module.replace_uses(module.result(op, 0), first);
        module.erase(op);
    }
}

/// Whether the op writes one of `tiles`, with a result that depends on nothing but the values that it names.
fn computes_tile(module: &Module, op: Op, tiles: &Set<Value>) -> bool {
    let output = Use::new(op, module.outputs(op).start);
    module.operands(op).get(output.index()).is_some_and(|output| tiles.contains(output))
        && effect(module, output).is_some()
        && (module.regions(op).is_empty() || module.has_scalar_body(op))
        && !module.operands(op).iter().any(|&operand| module.is_memref(operand))
}

fn steps(module: &Module, op: Op, first_of: impl Fn(Value) -> Value) -> Vec<Step<'_>> {
    let (body, mut inner) = (module.entry_block(op, 0), Map::<Value, usize>::default());
    inner.extend(body.iter().flat_map(|&body| module.args(body)).copied().zip(0..));
    let step = |op: Op| {
        let input = |&value: &Value| inner.get(&value).map_or(Input::Outer(first_of(value)), |&at| Input::Inner(at));
        let inputs: Vec<Input> = module.operands(op).iter().map(input).collect();
        inner.extend(module.results(op).iter().copied().zip(inner.len()..));
        (module.op_name(op), module.attrs(op), inputs, module.types_of(module.results(op)))
    };
    std::iter::once(op).chain(body.into_iter().flat_map(|body| module.ops_in(body))).map(step).collect()
}
