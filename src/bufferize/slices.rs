//! Makes equal slices of a tensor one. Fusion cuts a tile once for a producer and again for its consumer, and the
//! second would need the old contents that the producer has overwritten.

use super::indices::Indices;
use super::prepare::is_extraction;
use crate::dialect::views::Slice;
use crate::ir::{Block, Map, Module, Op, Type, Use, Value};

pub(crate) fn merge_equal_slices(module: &mut Module, owner: Op) {
    let (mut indices, mut firsts) = (Indices::default(), Map::<(Block, Value, Slice, Type), Value>::default());
    let (mut merged, mut gone) = (Map::<Value, Value>::default(), Vec::new());
    for op in module.nested_ops(owner) {
        let (Some(&source), &[part]) = (module.operands(op).first(), module.results(op)) else { continue };
        if module.is_tensor(source) && module.is_tensor(part) && is_extraction(module, Use::new(op, 0)) {
            let source: Value = merged.get(&source).copied().unwrap_or(source);
            let key = (module.block_of(op), source, indices.slice(module, op), module.type_of(part));
            let first: Value = *firsts.entry(key).or_insert(part);
            if first != part {
                merged.insert(part, first);
                gone.push((op, first));
            }
        }
    }
    for (op, first) in gone {
        module.replace_uses(module.result(op, 0), first);
        module.erase(op);
    }
}
