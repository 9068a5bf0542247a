//! Traces a dynamic size to the oldest value that it equals, through casts, joins and loops.

use std::cell::{OnceCell, RefCell};

use crate::dialect::flow::Incoming;
use crate::dialect::views::Extent;
use crate::dialect::{Role, View};
use crate::ir::{Builder, DYNAMIC, Def, List, Map, Module, Op, Region, Set, Value};

/// How many joins, one before the other, a question may reach back. Answers are remembered.
const DEPTH_LIMIT: usize = 16;
/// How many sizes inside one op are looked at.
const SEARCH_LIMIT: usize = 256;

/// Two sizes that are equal as `Size`s are equal wherever both can be named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Size {
    Number(i64),
    Value(Value),
    Axis(Value, usize),
}

impl Size {
    /// The value that must be visible to compute it.
    pub fn source(self) -> Option<Value> {
        match self {
            Size::Number(_) => None,
            Size::Value(value) | Size::Axis(value, _) => Some(value),
        }
    }

    pub fn build(self, builder: &mut Builder) -> Value {
        match self {
            Size::Number(number) => builder.index(number),
            Size::Value(value) => value,
            Size::Axis(buffer, axis) => builder.dim(buffer, axis),
        }
    }
}

/// For one function.
pub(crate) struct Sizes {
    function: Op,
    known: RefCell<Map<Size, Size>>,
    incoming: OnceCell<Incoming>,
}

impl Sizes {
    pub fn new(function: Op) -> Sizes {
        Sizes { function, known: RefCell::default(), incoming: OnceCell::new() }
    }

    pub fn along(&self, module: &Module, buffer: Value, axis: usize) -> Size {
        self.oldest(module, Size::Axis(buffer, axis), 0)
    }

    /// Empty for a buffer without a rank.
    pub fn of(&self, module: &Module, buffer: Value) -> List<Size> {
        let rank = module.shape(module.type_of(buffer)).map_or(0, <[i64]>::len);
        (0..rank).map(|axis| self.along(module, buffer, axis)).collect()
    }

    fn oldest(&self, module: &Module, size: Size, depth: usize) -> Size {
        let size = as_stated(module, size);
        let Size::Axis(buffer, _) = size else { return size };
        if let Some(&known) = self.known.borrow().get(&size) {
            return known;
        }
        let found = (depth < DEPTH_LIMIT).then(|| self.entering(module, buffer, size, depth)).flatten().unwrap_or(size);
        self.known.borrow_mut().insert(size, found);
        found
    }

    /// The one size from outside the join's op that the join always has.
    fn entering(&self, module: &Module, join: Value, size: Size, depth: usize) -> Option<Size> {
        let (mut pending, mut seen, mut found) = (List::from_elem(size, 1), Set::default(), None);
        while let Some(next) = pending.pop() {
            if !next.source().is_some_and(|value| is_within_reach(module, join, value)) {
                let older = self.oldest(module, next, depth + 1);
                (*found.get_or_insert(older) == older).then_some(())?;
            } else if seen.insert(next) {
                let (Size::Axis(buffer, axis), true) = (next, seen.len() < SEARCH_LIMIT) else { return None };
                let arms = self.arms(module, buffer)?;
                pending.extend(arms.into_iter().map(|arm| as_stated(module, Size::Axis(arm, axis))));
            }
        }
        found
    }

    fn arms(&self, module: &Module, join: Value) -> Option<List<Value>> {
        let incoming = match branching_region(module, join) {
            Some(_) => self.incoming.get_or_init(|| Incoming::among(module, &module.nested_ops(self.function))),
            None => &Incoming::default(),
        };
        Some(module.flow_sources(join, incoming)?.into_iter().map(|at| module.used(at)).collect())
    }
}

/// The region of a block argument that branches give its value.
fn branching_region(module: &Module, value: Value) -> Option<Region> {
    let Def::Argument(block, _) = module.def(value) else { return None };
    Some(module.region_of(block)).filter(|&region| module.blocks(region)[0] != block)
}

/// Whether `value` belongs to the op that makes `join`, or to the blocks that branches reach there.
fn is_within_reach(module: &Module, join: Value, value: Value) -> bool {
    let owner =
        |value: Value| module.defining_op(value).unwrap_or_else(|| module.block_owner(module.defining_block(value)));
    let Some(region) = branching_region(module, join) else { return module.contains(owner(join), owner(value)) };
    let outer = module.ancestors(owner(value)).take_while(|&op| module.parent_op(op).is_some());
    let blocks = std::iter::once(owner(value)).chain(outer).map(|op| module.block_of(op));
    let mut blocks = std::iter::once(module.defining_block(value)).chain(blocks);
    blocks.any(|block| module.region_of(block) == region && module.blocks(region)[0] != block)
}

/// Follows what types, casts, allocations, views and `dim` ops say.
fn as_stated(module: &Module, mut size: Size) -> Size {
    for _ in 0..SEARCH_LIMIT {
        let Some(next) = step(module, size) else { break };
        size = next;
    }
    size
}

fn step(module: &Module, size: Size) -> Option<Size> {
    match size {
        Size::Number(_) => None,
        Size::Value(value) => {
            let measured = module.as_dim(value).map(|(buffer, axis)| Size::Axis(buffer, axis));
            measured.or_else(|| module.constant_int(value).map(Size::Number))
        }
        Size::Axis(buffer, axis) => match *module.shape(module.type_of(buffer))?.get(axis)? {
            DYNAMIC => match module.stated_sizes(buffer).and_then(|sizes| sizes.get(axis).copied()) {
                Some(Extent::Dynamic(value)) => Some(Size::Value(value)),
                Some(Extent::Static(number)) => Some(Size::Number(number)),
                None => {
                    let is_cast = module.role(module.defining_op(buffer)?) == Role::View(View::Cast);
                    module.viewed(buffer).filter(|_| is_cast).map(|source| Size::Axis(source, axis))
                }
            },
            number => Some(Size::Number(number)),
        },
    }
}
