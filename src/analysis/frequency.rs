//! How often each op is expected to run, and how large each buffer is expected to be.

use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use super::call_graph::CallGraph;
use super::counters::Counters;
use super::sizes::{Numbers, Size};
use crate::dialect::{Loop, Role, notes};
use crate::ir::{Block, DYNAMIC, Map, Module, Op, OrderedMap, RegionKind, Set, Type, Value};

/// No function counts as running more often than this, so that costs stay exact in integers.
const MAX_FREQUENCY: f64 = 1e5;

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
    constants: Map<Size, i64>,
    /// The trip counts that are known, by loop.
    trip_counts: Map<Op, u64>,
    /// The functions whose frequencies rest on a guess.
    guessed: Set<Op>,
    /// The blocks that lie on a cycle of branches.
    repeated: Set<Block>,
}

impl Frequencies {
    pub fn new(module: &Module, graph: &CallGraph, guesses: Guesses) -> Frequencies {
        let mut frequencies = Frequencies {
            guesses,
            functions: OrderedMap::default(),
            constants: Map::default(),
            trip_counts: Map::default(),
            guessed: Set::default(),
            repeated: repeated_blocks(module),
        };
        let counters = Counters::new(module, graph);
        for component in graph.components().iter().rev() {
            let entries = |&function: &Op| {
                let sites = graph.call_sites(function).iter().filter(|&&call| !graph.is_recursive_call(call));
                let called: f64 =
                    sites.filter_map(|&call| Some(frequencies.of(module, graph.caller(call)?, call))).sum();
                called + f64::from(!graph.is_internal(function) || graph.call_sites(function).is_empty())
            };
            let depth =
                if graph.is_recursive(component[0]) { observed_depth(module, graph, component) } else { Some(1.0) };
            let frequency = component.iter().map(entries).sum::<f64>() * depth.unwrap_or(guesses.recursion_depth);
            let is_guessed =
                |&call: &Op| graph.caller(call).is_some_and(|caller| frequencies.is_guessed(module, caller, call));
            let sites = component.iter().flat_map(|&function| graph.call_sites(function));
            if depth.is_none() || sites.filter(|&&call| !graph.is_recursive_call(call)).any(is_guessed) {
                frequencies.guessed.extend(component);
            }
            for &function in component {
                frequencies
                    .functions
                    .insert(function, (frequency.min(MAX_FREQUENCY), (MAX_FREQUENCY / frequency).min(1.0)));
                if graph.is_internal(function) && !graph.is_recursive(function) {
                    frequencies.find_constants(module, graph, function);
                }
                let numbers = Numbers { graph: Some(graph), ..frequencies.numbers(module) };
                let counts: Map<Op, u64> = counters.trip_counts(numbers, function);
                frequencies.trip_counts.extend(counts);
            }
        }
        frequencies
    }

    fn numbers<'a>(&'a self, module: &'a Module) -> Numbers<'a> {
        Numbers { given: Some(&self.constants), ..Numbers::local(module) }
    }

    fn find_constants(&mut self, module: &Module, graph: &CallGraph, function: Op) {
        for (index, &param) in module.params(function).iter().enumerate() {
            let shape: Option<&[i64]> = module.shape(module.type_of(param));
            let dynamic = shape.into_iter().flatten().zip(0..).filter(|(size, _)| **size == DYNAMIC);
            for axis in dynamic.map(|(_, axis)| Some(axis)).chain(shape.is_none().then_some(None)) {
                let size = |value: Value| axis.map_or(Size::Value(value), |axis| Size::Axis(value, axis));
                let numbers = Numbers { graph: Some(graph), ..self.numbers(module) };
                let mut passed =
                    graph.call_sites(function).iter().map(|&call| numbers.of(size(module.operand(call, index))));
                if let Some(first) = passed.next().flatten().filter(|&first| passed.all(|other| other == Some(first))) {
                    self.constants.insert(size(param), first);
                }
            }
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
        let outwards = || std::iter::once(op).chain(module.ancestors(op)).take_while(|&outer| outer != function);
        let runs = |(inner, outer): (Op, Op)| {
            // The condition of a loop runs once more than its body.
            let is_condition: bool = module.role(outer) == Role::Loop(Loop::While)
                && module.regions(outer)[0] == module.region_of(module.block_of(inner));
            match self.trip_counts.get(&outer) {
                Some(&trips) => trips as f64 + f64::from(is_condition),
                None => (module.observed_trips(module.region_of(module.block_of(inner))))
                    .unwrap_or_else(|| self.trips(module, outer)),
            }
        };
        let mut frequency: f64 = outwards().zip(outwards().skip(1)).map(runs).product();
        if !self.repeated.is_empty() {
            frequency *= self
                .guesses
                .trip_count
                .powi(outwards().filter(|&outer| self.repeated.contains(&module.block_of(outer))).count() as i32);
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
            _ if module.region_kind(op) == RegionKind::Once => 1.0,
            _ => (self.trip_counts.get(&op).map(|&trips| trips as f64))
                .or_else(|| module.observed_trips(*module.regions(op).last()?))
                .unwrap_or(self.guesses.trip_count),
        }
    }

    /// Whether the frequency of `op` rests on a guessed trip count, branch or depth of recursion.
    pub fn is_guessed(&self, module: &Module, function: Op, op: Op) -> bool {
        let mut outwards = std::iter::once(op).chain(module.ancestors(op)).take_while(|&outer| outer != function);
        let is_uncounted = |outer: Op| {
            (module.region_kind(outer) != RegionKind::Once || module.role(outer) == Role::Conditional)
                && !self.trip_counts.contains_key(&outer)
                && module.observed_runs(outer).is_none()
        };
        let is_branched_to = |outer: Op| {
            let block: Block = module.block_of(outer);
            module.blocks(module.region_of(block))[0] != block
        };
        self.guessed.contains(&function)
            || outwards.any(|outer| is_branched_to(outer) || (outer != op && is_uncounted(outer)))
    }

    /// Whether [`Frequencies::bytes`] has to guess.
    pub fn is_size_guessed(&self, module: &Module, buffer: Value) -> bool {
        self.is_size_open(module, buffer) && module.observed_elements(buffer).is_none()
    }

    fn is_size_open(&self, module: &Module, buffer: Value) -> bool {
        let is_known = |axis: usize| self.numbers(module).of(Size::Axis(buffer, axis)).is_some();
        module.shape(module.type_of(buffer)).is_none_or(|shape| !(0..shape.len()).all(is_known))
    }

    pub fn type_bytes(&self, module: &Module, buffer: Type) -> f64 {
        let size = |&size: &i64| if size == DYNAMIC { self.guesses.size } else { size as f64 };
        module.shape(buffer).map_or(self.guesses.size, |shape| shape.iter().map(size).product())
            * element_bytes(module, buffer)
    }

    pub fn size(&self, module: &Module, size: Size) -> f64 {
        self.numbers(module).of(size).map_or(self.guesses.size, |size| size.max(0) as f64)
    }

    pub fn bytes(&self, module: &Module, buffer: Value) -> f64 {
        let ty = module.type_of(buffer);
        if let Some(count) = module.element_count(ty) {
            return count as f64 * element_bytes(module, ty);
        }
        if let Some(bytes) = notes::expected_bytes(module, buffer) {
            return bytes as f64;
        }
        if let Some(count) = module.observed_elements(buffer).filter(|_| self.is_size_open(module, buffer)) {
            return count * element_bytes(module, ty);
        }
        let size = |axis: usize| self.size(module, Size::Axis(buffer, axis));
        let elements = module.shape(ty).map_or(self.guesses.size, |shape| (0..shape.len()).map(size).product());
        elements * element_bytes(module, ty)
    }
}

/// By the profile, the calls of each of some recursive functions, per call from outside.
fn observed_depth(module: &Module, graph: &CallGraph, component: &[Op]) -> Option<f64> {
    let runs = |op: &Op| module.observed_runs(*op).unwrap_or(0) as f64;
    let sites = component.iter().flat_map(|&function| graph.call_sites(function));
    let inner: f64 = sites.filter(|&&call| graph.is_recursive_call(call)).map(runs).sum();
    let all: f64 = component.iter().map(runs).sum();
    (all > inner).then(|| all / (all - inner) / component.len() as f64)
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::syntax::{ParseOptions, parse};

    /// The trip count of the loop in `body`, unless it is guessed.
    fn trip_count(body: &str) -> Option<f64> {
        let text: String = format!(
            "memref.global \"private\" constant @two : memref<i64> = dense<2>
            func.func private @reads(%m: memref<i64>) -> i64 {{
              %v = memref.load %m[] : memref<i64>
              return %v : i64
            }}
            func.func private @writes(%m: memref<i64>, %v: i64) {{
              memref.store %v, %m[] : memref<i64>
              return
            }}
            func.func @main(%n: i64) {{
              %c0 = arith.constant 0 : i64
              %c3 = arith.constant 3 : i64
              %c9 = arith.constant 9 : i64
              {body}
              return
            }}"
        );
        let module: Module = parse(Arc::new(text), &ParseOptions::default()).unwrap();
        let guesses = Guesses { trip_count: 100.0, size: 100.0, recursion_depth: 100.0 };
        let frequencies = Frequencies::new(&module, &CallGraph::new(&module), guesses);
        let inner: Op = module.nested_ops(module.root()).into_iter().rfind(|&op| module.is_yield(op)).unwrap();
        let main: Op = module.ancestors(inner).find(|&op| module.role(op) == Role::Function).unwrap();
        (!frequencies.is_guessed(&module, main, inner)).then(|| frequencies.of(&module, main, inner))
    }

    #[test]
    fn a_counter_in_a_value_gives_a_trip_count() {
        let count = |start: &str, test: &str, step: &str| {
            trip_count(&format!(
                "%r = scf.while (%i = {start}) : (i64) -> i64 {{
                  %go = arith.cmpi {test} : i64
                  scf.condition(%go) %i : i64
                }} do {{
                ^bb0(%j: i64):
                  %next = arith.{step} : i64
                  scf.yield %next : i64
                }}"
            ))
        };
        assert_eq!(count("%c0", "slt, %i, %c9", "addi %j, %c3"), Some(3.0));
        assert_eq!(count("%c0", "sge, %c9, %i", "addi %c3, %j"), Some(4.0));
        assert_eq!(count("%c9", "ne, %i, %c0", "subi %j, %c3"), Some(3.0));
        assert_eq!(count("%c9", "slt, %i, %c3", "addi %j, %c3"), Some(0.0));
        assert_eq!(count("%c0", "ne, %i, %c3", "addi %j, %c9"), None);
        assert_eq!(count("%c0", "slt, %i, %n", "addi %j, %c3"), None);
        assert_eq!(count("%n", "slt, %i, %c9", "addi %j, %c3"), None);
    }

    #[test]
    fn a_counter_in_a_buffer_gives_a_trip_count_unless_a_call_writes_it() {
        let count = |call: &str| {
            trip_count(&format!(
                "%two = memref.get_global @two : memref<i64>
                %i = memref.alloc() : memref<i64>
                memref.copy %two, %i : memref<i64> to memref<i64>
                scf.while : () -> () {{
                  %now = memref.load %i[] : memref<i64>
                  %go = arith.cmpi slt, %now, %c9 : i64
                  scf.condition(%go)
                }} do {{
                  {call}
                  linalg.map ins(%i : memref<i64>) outs(%i : memref<i64>) (%in: i64, %out: i64) {{
                    %next = arith.addi %in, %c3 : i64
                    linalg.yield %next : i64
                  }}
                  scf.yield
                }}"
            ))
        };
        assert_eq!(count("%v = func.call @reads(%i) : (memref<i64>) -> i64"), Some(3.0));
        assert_eq!(count("func.call @writes(%i, %n) : (memref<i64>, i64) -> ()"), None);
    }
}
