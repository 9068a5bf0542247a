//! How often each op is expected to run, and how large each buffer is expected to be.

use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use super::call_graph::CallGraph;
use crate::dialect::{Loop, Role};
use crate::ir::{Block, DYNAMIC, Map, Module, Op, OrderedMap, RegionKind, Set, Type, Value};

/// No function counts as running more often than this, so that costs stay exact in integers.
const MAX_FREQUENCY: f64 = 1e5;

/// How many ops deep a value is traced to constants.
const CONSTANT_DEPTH: usize = 4;

/// What to assume where the program does not say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guesses {
    pub trip_count: f64,
    pub size: f64,
    pub recursion_depth: f64,
}

pub(crate) struct Frequencies {
    guesses: Guesses,
    /// Per function, how often it runs, and the factor by which that was cut to the limit.
    functions: OrderedMap<Op, (f64, f64)>,
    /// Parameters, or axes of them, that every call gives the same constant.
    constants: Map<(Value, Option<usize>), i64>,
    /// The blocks that lie on a cycle of branches.
    repeated: Set<Block>,
}

impl Frequencies {
    pub fn new(module: &Module, graph: &CallGraph, guesses: Guesses) -> Frequencies {
        let mut frequencies = Frequencies {
            guesses,
            functions: OrderedMap::default(),
            constants: Map::default(),
            repeated: repeated_blocks(module),
        };
        for component in graph.components().iter().rev() {
            let entries = |&function: &Op| {
                let sites = graph.call_sites(function).iter().filter(|&&call| !graph.is_recursive_call(call));
                let called: f64 =
                    sites.filter_map(|&call| Some(frequencies.of(module, graph.caller(call)?, call))).sum();
                called + f64::from(!graph.is_internal(function) || graph.call_sites(function).is_empty())
            };
            let depth = if graph.is_recursive(component[0]) { guesses.recursion_depth } else { 1.0 };
            let frequency = component.iter().map(entries).sum::<f64>() * depth;
            for &function in component {
                frequencies
                    .functions
                    .insert(function, (frequency.min(MAX_FREQUENCY), (MAX_FREQUENCY / frequency).min(1.0)));
                if graph.is_internal(function) && !graph.is_recursive(function) {
                    frequencies.find_constants(module, graph, function);
                }
            }
        }
        frequencies
    }

    fn find_constants(&mut self, module: &Module, graph: &CallGraph, function: Op) {
        for (index, &param) in module.params(function).iter().enumerate() {
            let shape = module.shape(module.type_of(param));
            let dynamic = shape
                .into_iter()
                .flatten()
                .enumerate()
                .filter(|(_, size)| **size == DYNAMIC)
                .map(|(axis, _)| Some(axis));
            for axis in dynamic.chain(shape.is_none().then_some(None)) {
                let operands = graph.call_sites(function).iter().map(|&call| module.operand(call, index));
                let mut passed = operands.map(|operand| match axis {
                    Some(axis) => self.size(module, operand, axis, 0),
                    None => self.constant(module, operand, 0),
                });
                if let Some(first) = passed.next().flatten().filter(|&first| passed.all(|other| other == Some(first))) {
                    self.constants.insert((param, axis), first);
                }
            }
        }
    }

    fn constant(&self, module: &Module, value: Value, depth: usize) -> Option<i64> {
        let Some(op) = module.defining_op(value) else { return self.constants.get(&(value, None)).copied() };
        let operand = |index: usize| self.constant(module, module.operand(op, index), depth + 1);
        match module.role(op) {
            Role::Constant => module.constant_int(value),
            _ if depth == CONSTANT_DEPTH => None,
            Role::Dim => self.size(module, module.operand(op, 0), usize::try_from(operand(1)?).ok()?, depth + 1),
            _ => module.integer_fold(op)?(operand(0)?, operand(1)?),
        }
    }

    fn size(&self, module: &Module, buffer: Value, axis: usize, depth: usize) -> Option<i64> {
        let buffer = Some(module.strip_casts(buffer))
            .filter(|&source| module.shape(module.type_of(source)).is_some())
            .unwrap_or(buffer);
        match *module.shape(module.type_of(buffer))?.get(axis)? {
            DYNAMIC => {
                let Some(stated) = module.stated_sizes(buffer).map(|sizes| sizes[axis]) else {
                    return self.constants.get(&(buffer, Some(axis))).copied();
                };
                stated.value().map_or(Some(stated.number()), |size| self.constant(module, size, depth))
            }
            size => Some(size),
        }
    }

    pub fn of_function(&self, function: Op) -> f64 {
        self.functions[&function].0
    }

    /// The factor for the costs of calls to `function`, which keeps them in scale with its body's.
    pub fn scale(&self, function: Op) -> f64 {
        self.functions[&function].1
    }

    /// How often `op`, which lies in `function`, runs in all.
    pub fn of(&self, module: &Module, function: Op, op: Op) -> f64 {
        let around = module.ancestors(op).take_while(|&outer| outer != function);
        let mut frequency = around.map(|outer| self.trips(module, outer)).product::<f64>();
        if !self.repeated.is_empty() {
            let outwards = std::iter::once(op).chain(module.ancestors(op)).take_while(|&outer| outer != function);
            frequency *= self
                .guesses
                .trip_count
                .powi(outwards.filter(|&outer| self.repeated.contains(&module.block_of(outer))).count() as i32);
        }
        let block = module.block_of(op);
        if module.blocks(module.region_of(block))[0] != block
            && module.last_op(block).is_some_and(|last| module.role(last) == Role::Return)
        {
            frequency /= if module.blocks(module.region_of(block)).len() > 2 { 2.0 } else { 1.0 };
        }
        (frequency * self.of_function(function)).min(MAX_FREQUENCY * MAX_FREQUENCY)
    }

    /// How often one of the op's regions runs each time the op does.
    pub fn trips(&self, module: &Module, op: Op) -> f64 {
        match module.role(op) {
            Role::Conditional => 1.0 / module.regions(op).len().max(2) as f64,
            Role::Loop(Loop::For | Loop::AffineFor) => {
                let known = module.constant_trip_count(op, |bound| self.constant(module, bound, 0));
                known.map_or(self.guesses.trip_count, |trips| trips as f64)
            }
            _ if module.region_kind(op) == RegionKind::Once => 1.0,
            _ => self.guesses.trip_count,
        }
    }

    pub fn type_bytes(&self, module: &Module, buffer: Type) -> f64 {
        let size = |&size: &i64| if size == DYNAMIC { self.guesses.size } else { size as f64 };
        module.shape(buffer).map_or(self.guesses.size, |shape| shape.iter().map(size).product())
            * element_bytes(module, buffer)
    }

    pub fn bytes(&self, module: &Module, buffer: Value) -> f64 {
        let ty = module.type_of(buffer);
        if let Some(count) = module.element_count(ty) {
            return count as f64 * element_bytes(module, ty);
        }
        let size =
            |axis: usize| self.size(module, buffer, axis, 0).map_or(self.guesses.size, |size| size.max(0) as f64);
        let elements = module.shape(ty).map_or(self.guesses.size, |shape| (0..shape.len()).map(size).product());
        elements * element_bytes(module, ty)
    }
}

fn repeated_blocks(module: &Module) -> Set<Block> {
    let mut graph: DiGraphMap<Block, (), FxBuildHasher> = DiGraphMap::default();
    for block in module.all_blocks() {
        graph.extend(
            module.last_op(block).into_iter().flat_map(|last| module.successors(last)).map(|&next| (block, next)),
        );
    }
    let sets = petgraph::algo::kosaraju_scc(&graph).into_iter();
    sets.filter(|set| set.len() > 1 || graph.contains_edge(set[0], set[0])).flatten().collect()
}

fn element_bytes(module: &Module, buffer: Type) -> f64 {
    module.element_bytes(module.element_type(buffer)).unwrap_or(8) as f64
}
