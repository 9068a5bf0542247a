//! The one model of sizes: what a size is stated to be, which number it is, and the oldest value that it equals
//! through casts, joins and loops.

use std::cell::{OnceCell, RefCell};

use super::call_graph::CallGraph;
use super::timeline::Timeline;
use crate::dialect::flow::Incoming;
use crate::dialect::views::Extent;
use crate::dialect::{Role, View};
use crate::ir::{Builder, DYNAMIC, Def, List, Map, Module, Op, Region, Set, TypeKind, Use, Value};

/// How many joins, one before the other, a question may reach back. Answers are remembered.
const DEPTH_LIMIT: usize = 16;
/// How many sizes inside one op are looked at.
const SEARCH_LIMIT: usize = 256;
/// How many arithmetic ops deep a size is traced.
const ARITHMETIC_DEPTH: usize = 8;

/// Two sizes that are equal as `Size`s are equal wherever both can be named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Size {
    Number(i64),
    Value(Value),
    Axis(Value, usize),
}

impl From<Extent> for Size {
    fn from(extent: Extent) -> Size {
        match extent {
            Extent::Static(number) => Size::Number(number),
            Extent::Dynamic(value) => Size::Value(value),
        }
    }
}

impl Size {
    /// The value that must be visible to compute it.
    pub fn source(self) -> Option<Value> {
        match self {
            Size::Number(_) => None,
            Size::Value(value) | Size::Axis(value, _) => Some(value),
        }
    }

    /// The same measure of another value.
    pub fn of(self, value: Value) -> Size {
        self.axis().map_or(Size::Value(value), |axis| Size::Axis(value, axis))
    }

    pub fn axis(self) -> Option<usize> {
        if let Size::Axis(_, axis) = self { Some(axis) } else { None }
    }

    pub fn build(self, builder: &mut Builder) -> Value {
        match self {
            Size::Number(number) => builder.index(number),
            Size::Value(value) => value,
            Size::Axis(buffer, axis) => builder.dim(buffer, axis),
        }
    }
}

/// Works out the sizes and integers that are constants.
#[derive(Clone, Copy)]
pub(crate) struct Numbers<'a> {
    pub module: &'a Module,
    /// With it, the numbers in constant globals are known.
    pub graph: Option<&'a CallGraph>,
    /// What is known of parameters.
    pub given: Option<&'a Map<Size, i64>>,
}

impl<'a> Numbers<'a> {
    /// Looks at nothing outside the function.
    pub fn local(module: &'a Module) -> Numbers<'a> {
        Numbers { module, graph: None, given: None }
    }

    pub fn of(self, size: Size) -> Option<i64> {
        self.compute(size, 0)
    }

    /// The extent as a number, if that is known and not negative.
    pub fn resolved(self, extent: Extent) -> Extent {
        self.of(extent.into()).filter(|&number| number >= 0).map_or(extent, Extent::Static)
    }

    pub fn are_equal(self, a: Size, b: Size) -> bool {
        as_stated(self.module, a) == as_stated(self.module, b) || self.of(a).is_some_and(|a| Some(a) == self.of(b))
    }

    /// The integer that every element of the buffer is, if it is a constant global.
    pub fn element(self, buffer: Value) -> Option<i64> {
        let module: &Module = self.module;
        let name: Op = module.defining_op(buffer).filter(|&name| module.role(name) == Role::GetGlobal)?;
        module.constant_element(self.graph?.lookup(module, name, "name")?)
    }

    fn compute(self, size: Size, depth: usize) -> Option<i64> {
        match as_stated(self.module, size) {
            Size::Number(number) => Some(number),
            Size::Value(value) if self.module.defining_op(value).is_some() => self.fold(value, depth),
            other @ (Size::Value(_) | Size::Axis(..)) => self.given?.get(&other).copied(),
        }
    }

    /// Only numbers that fit any type of 32 bits or more are computed, so that nothing wraps.
    fn fold(self, value: Value, depth: usize) -> Option<i64> {
        let (module, op) = (self.module, self.module.defining_op(value).filter(|_| depth < ARITHMETIC_DEPTH)?);
        let fits = |&number: &i64| is_wide_integer(module, value) && i32::try_from(number).is_ok();
        let operand = |index: usize| {
            let is_whole = |&number: &i64| fits(&number) && (number >= 0 || !module.is_unsigned(op));
            self.compute(Size::Value(module.operand(op, index)), depth + 1).filter(is_whole)
        };
        let number: i64 = match module.as_load(op) {
            Some(buffer) => self.element(buffer)?,
            // Narrow constants may be written without their sign.
            None if module.is_index_cast(op) => {
                operand(0).filter(|_| is_wide_integer(module, module.operand(op, 0)))?
            }
            None => module.integer_fold(op)?(operand(0)?, operand(1)?)?,
        };
        Some(number).filter(fits)
    }
}

fn is_wide_integer(module: &Module, value: Value) -> bool {
    matches!(module.type_kind(module.type_of(value)), TypeKind::Index | TypeKind::Int { width: 32.., .. })
}

/// The size along `axis` as the buffer's type or the op that made it gives it, casts aside.
pub(crate) fn stated(module: &Module, buffer: Value, axis: usize) -> Option<Extent> {
    let mut sizes = std::iter::successors(Some(Size::Axis(buffer, axis)), |&size| step(module, size));
    sizes.find_map(|size| match size {
        Size::Number(number) => Some(Extent::Static(number)),
        Size::Value(value) => Some(Extent::Dynamic(value)),
        Size::Axis(..) => None,
    })
}

/// Whether `size` is fit to allocate with before `op`, whatever guards its own use.
pub(crate) fn is_always_size(module: &Module, timeline: &Timeline, size: Value, op: Op) -> bool {
    let is_allocated =
        |at: &Use| module.role(at.op) == Role::Alloc && timeline.is_visible(module, module.result(at.op, 0), op);
    let mut pending: List<(Value, usize)> = List::from_elem((size, 0), 1);
    while let Some((value, depth)) = pending.pop() {
        let def: Option<Op> = module.defining_op(value);
        let is_size: bool = def.is_some_and(|def| module.role(def) == Role::Dim)
            || Numbers::local(module).of(Size::Value(value)).is_some_and(|number| number >= 0)
            || module.uses(value).iter().take(ARITHMETIC_DEPTH).any(is_allocated);
        if !is_size {
            let Some(def) = def.filter(|&def| depth < ARITHMETIC_DEPTH && module.keeps_sizes(def)) else {
                return false;
            };
            pending.extend(module.operands(def).iter().map(|&part| (part, depth + 1)));
        }
    }
    true
}

/// Follows the sizes of one function through its joins.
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
        Size::Axis(buffer, axis) => match module.shape(module.type_of(buffer)).map(|shape| shape.get(axis)) {
            Some(None) => None,
            Some(Some(&number)) if number != DYNAMIC => Some(Size::Number(number)),
            _ => module.stated_sizes(buffer).map(|sizes| sizes[axis].into()).or_else(|| {
                let is_cast: bool = module.role(module.defining_op(buffer)?) == Role::View(View::Cast);
                module.viewed(buffer).filter(|_| is_cast).map(|source| Size::Axis(source, axis))
            }),
        },
    }
}
