//! Makes equal tiles one. Fusion cuts a tile, and may compute it, once for each use. The second would need the old
//! contents that the first has overwritten, and so a buffer of its own.

use super::context::Context;
use super::graph::Graph;
use super::indices::Indices;
use super::prepare::is_extraction;
use crate::dialect::Role;
use crate::dialect::views::{Extent, Slice};
use crate::ir::{Attr, Block, List, Map, Module, Name, Op, Set, Type, Use, Value};

/// A value that an op, or one inside it, uses.
#[derive(PartialEq, Eq, Hash)]
enum Input {
    Outer(Value),
    Index(Extent),
    /// Counting the arguments and results inside the op.
    Inner(usize),
}

/// An op's name, attributes and operands, the types of what it defines, and how many ops each of its blocks has.
type Step<'m> = (&'m str, &'m [(Name, Attr)], Vec<Input>, List<Type>, List<usize>);

#[derive(PartialEq, Eq, Hash)]
enum Tile<'m> {
    Cut(Value, Slice, Type),
    /// A structured op or a loop that writes a tile, and the ops inside it.
    Computed(Vec<Step<'m>>),
}

/// What `--cse` does to tensors.
pub(crate) fn merge_equal_tiles(module: &mut Module) {
    merge(module, repeated_tiles(module, module.root()));
}

/// Leaves the tiles that a value is materialized in: their twins may be there to keep the old contents.
pub(super) fn merge_in_function(module: &mut Module, context: &Context, function: Op) {
    let mut repeated: Vec<(Op, Value)> = repeated_tiles(module, function);
    if !repeated.is_empty() {
        let graph = Graph::new(module, context, function);
        let is_free = |tile: Value| graph.ids.get(&tile).is_some_and(|&id| !graph.tensors[id].is_destination);
        repeated.retain(|&(op, first)| is_free(first) && is_free(module.result(op, 0)));
    }
    merge(module, repeated);
}

/// The ops whose tile an earlier op of their block has made, each with that tile.
fn repeated_tiles(module: &Module, owner: Op) -> Vec<(Op, Value)> {
    let (mut indices, mut firsts) = (Indices::default(), Map::<(Block, Tile), Value>::default());
    let (mut tiles, mut merged, mut gone) = (Set::<Value>::default(), Map::<Value, Value>::default(), Vec::new());
    for op in module.nested_ops(owner) {
        let (Some(&source), &[result]) = (module.operands(op).first(), module.results(op)) else { continue };
        let first_of = |value: Value| merged.get(&value).copied().unwrap_or(value);
        let tile = match module.role(op) {
            _ if !module.is_tensor(result) => continue,
            Role::Structured(_) | Role::Loop(_) if computes_tile(module, op, &tiles) => {
                Tile::Computed(steps(module, op, &mut indices, first_of))
            }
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
    gone
}

fn merge(module: &mut Module, repeated: Vec<(Op, Value)>) {
    for (op, first) in repeated {
        if !module.is_erased(op) {
            module.replace_uses(module.result(op, 0), first);
            module.erase(op);
        }
    }
}

/// Whether the op writes one of `tiles`, with a result that depends on nothing but the values that it names.
fn computes_tile(module: &Module, op: Op, tiles: &Set<Value>) -> bool {
    let is_pure = |op: Op| {
        let computes = matches!(module.role(op), Role::Pure | Role::Guarded | Role::Constant | Role::Select);
        (computes || matches!(module.role(op), Role::Structured(_) | Role::Loop(_) | Role::Yield))
            && !module.operands(op).iter().any(|&operand| module.is_memref(operand))
    };
    module.operands(op).last().is_some_and(|output| tiles.contains(output))
        && is_pure(op)
        && module.nested_ops(op).into_iter().all(is_pure)
}

fn steps<'m>(
    module: &'m Module,
    op: Op,
    indices: &mut Indices<'m>,
    first_of: impl Fn(Value) -> Value,
) -> Vec<Step<'m>> {
    let mut inner: Map<Value, usize> = Map::default();
    let step = |op: Op| {
        let input = |&value: &Value| match inner.get(&value) {
            Some(&number) => Input::Inner(number),
            None if module.is_index(value) => Input::Index(indices.index(module, value)),
            None => Input::Outer(first_of(value)),
        };
        let inputs: Vec<Input> = module.operands(op).iter().map(input).collect();
        let arguments = module.blocks_in(op).flat_map(|block| module.args(block));
        let defined: List<Value> = arguments.chain(module.results(op)).copied().collect();
        inner.extend(defined.iter().copied().zip(inner.len()..));
        let lengths = module.blocks_in(op).map(|block| module.ops_in(block).count()).collect();
        (module.op_name(op), module.attrs(op), inputs, module.types_of(&defined), lengths)
    };
    std::iter::once(op).chain(module.nested_ops(op)).map(step).collect()
}
