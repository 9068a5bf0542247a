//! What a module costs as it stands: each op's work, times how often it is expected to run.

use super::model::CostModel;
use super::peak::{Footprint, footprints};
use super::usage::Usage;
use crate::analysis::buffers::Context;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::frequency::Frequencies;
use crate::dialect::{Role, notes};
use crate::ir::{Layout, Map, Module, Op, Type, Value};

/// What a function adds to the code besides its body: its entry, its exit and its symbol.
const OPS_PER_FUNCTION: usize = 32;

#[derive(Clone, Debug, Default)]
pub(crate) struct Price {
    /// All that the model weighs, in one figure.
    pub cost: f64,
    pub usage: Usage,
    /// Some allocation or copy has a guessed size, or lies in a loop, branch or recursion with a guessed count.
    pub is_guessed: bool,
    /// The ops of the program, without those of scalar bodies.
    pub code_size: usize,
    /// By function with a body.
    pub footprints: Map<Op, Footprint>,
    /// The parts of the cost that have a place, in the order of the text. The rest is for the peak and the code.
    pub charges: Vec<Charge>,
}

/// What all runs of one op cost. For the function itself, that is its calls.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Charge {
    pub function: Op,
    pub op: Op,
    pub runs: f64,
    pub cost: f64,
}

struct Meter<'a> {
    module: &'a Module,
    model: &'a CostModel,
    frequencies: &'a Frequencies,
    /// Of the op at hand.
    cost: f64,
    allocations: f64,
    allocated: f64,
    copied: f64,
}

/// `context` has the summaries of the module, whose notes have not been erased.
pub(crate) fn price(module: &Module, context: &Context, model: &CostModel) -> Price {
    let graph: CallGraph = CallGraph::new(module);
    let frequencies: &Frequencies = &Frequencies::new(module, &graph, model.guesses());
    let mut meter = Meter { module, model, frequencies, cost: 0.0, allocations: 0.0, allocated: 0.0, copied: 0.0 };
    let (mut code_size, mut is_guessed, mut charges) = (0, false, Vec::new());
    for &function in graph.functions().iter().filter(|&&function| !module.is_external(function)) {
        let (ops, scale) = (module.ops_with_buffers(function), frequencies.scale(function));
        code_size += ops.len() + OPS_PER_FUNCTION;
        is_guessed |= ops[1..].iter().any(|&op| meter.guesses(function, op));
        for op in ops {
            let runs = || {
                (if op == function { frequencies.of_function(op) } else { frequencies.of(module, function, op) })
                    / scale
            };
            if op == function {
                meter.cost += meter.calling(function) * runs();
            } else {
                meter.op(op, runs);
            }
            let cost: f64 = std::mem::take(&mut meter.cost);
            charges.extend((cost > 0.0).then(|| Charge { function, op, runs: runs(), cost }));
        }
    }
    let footprints: Map<Op, Footprint> = footprints(module, &graph, context, frequencies, model.recursion_depth);
    let peak: f64 = footprints.values().map(|footprint| footprint.peak).fold(0.0, f64::max);
    let charged: f64 = charges.iter().map(|charge| charge.cost).sum();
    let cost: f64 = charged + model.idle_byte * peak + model.code_op * code_size as f64;
    let [allocations, allocated, copied, peak] =
        [meter.allocations, meter.allocated, meter.copied, peak].map(|amount| amount.round() as u64);
    Price { cost, usage: Usage { allocations, allocated, copied, peak }, is_guessed, code_size, footprints, charges }
}

impl Meter<'_> {
    fn calling(&self, function: Op) -> f64 {
        let (module, (params, results)) = (self.module, self.module.signature(function));
        let passing = |&ty: &Type| self.model.passing(module, ty, self.frequencies.type_bytes(module, ty));
        let followed = module.str_attr(function, notes::CONVENTIONS).into_iter().flat_map(str::split_whitespace);
        params.iter().chain(results).map(passing).chain(followed.map(|name| self.model.following(name))).sum()
    }

    fn op(&mut self, op: Op, runs: impl Fn() -> f64) {
        let module: &Module = self.module;
        match module.role(op) {
            Role::Alloc => self.allocate(module.result(op, 0), runs()),
            Role::Clone | Role::Realloc => {
                self.allocate(module.result(op, 0), runs());
                self.copy(module.operand(op, 0), module.result(op, 0), runs());
            }
            Role::Copy => self.copy(module.operand(op, 0), module.operand(op, 1), runs()),
            Role::Structured(_) => self.traverse(op, runs),
            Role::Conditional if only_frees(module, op) => self.cost += self.model.flag * runs(),
            // Two addresses make one test.
            Role::Address => self.cost += self.model.flag / 2.0 * runs(),
            _ => {}
        }
    }

    fn traverse(&mut self, op: Op, runs: impl Fn() -> f64) {
        let (module, bytes) = (self.module, |buffer: Value| self.frequencies.bytes(self.module, buffer));
        let strided = module.operands(op).iter().filter(|&&operand| is_strided_view(module, operand));
        let cost: f64 = self.model.strided_byte * strided.map(|&view| bytes(view)).sum::<f64>()
            + module.as_movement(op).map_or(0.0, |it| self.model.moving(module, &it, bytes(it.target)));
        if cost > 0.0 {
            self.cost += cost * runs();
        }
    }

    fn guesses(&self, function: Op, op: Op) -> bool {
        let module: &Module = self.module;
        let buffers: &[Value] = match module.role(op) {
            Role::Alloc | Role::Clone | Role::Realloc => module.results(op),
            Role::Copy => module.operands(op),
            _ => return false,
        };
        let is_guessed: bool = self.frequencies.is_guessed(module, function, op)
            || buffers.iter().all(|&buffer| self.frequencies.is_size_guessed(module, buffer));
        is_guessed && self.frequencies.of(module, function, op) > 0.0
    }

    fn allocate(&mut self, buffer: Value, runs: f64) {
        let bytes: f64 = self.frequencies.bytes(self.module, buffer);
        self.allocations += runs;
        self.allocated += runs * bytes;
        self.cost += runs * self.model.allocating(self.module, self.module.type_of(buffer), bytes);
    }

    fn copy(&mut self, source: Value, target: Value, runs: f64) {
        let module: &Module = self.module;
        let bytes: f64 = self.frequencies.bytes(module, source).min(self.frequencies.bytes(module, target));
        self.copied += runs * bytes;
        self.cost += runs * self.model.copying(module, module.type_of(source), module.type_of(target), bytes);
    }
}

fn only_frees(module: &Module, conditional: Op) -> bool {
    let last = module.entry_block(conditional, 0).and_then(|body| module.prev_op(module.last_op(body)?));
    module.blocks_in(conditional).count() == 1 && last.is_some_and(|op| module.role(op) == Role::Dealloc)
}

/// Whether the function's own views put gaps between neighbouring elements. Calls pay for those of a parameter.
fn is_strided_view(module: &Module, value: Value) -> bool {
    let has_gaps = |value: Value| {
        let memref = module.memref_of(value).filter(|memref| memref.layout != Layout::Identity)?;
        let innermost: usize = memref.sizes().iter().rposition(|&size| size != 1)?;
        Some(module.strided(memref)?.strides[innermost] != 1)
    };
    let root = || std::iter::successors(Some(value), |&view| module.viewed(view)).last();
    has_gaps(value) == Some(true) && root().and_then(has_gaps) != Some(true)
}
