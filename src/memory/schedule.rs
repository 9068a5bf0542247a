//! Reorders the ops of a block where that lowers its peak.
//!
//! Only `linalg` ops and copies move, and only downwards past other ops, so they stay behind whatever guards them.
//! An op that is put off runs right before the first op that depends on it. That sinks a fill to its first use, and
//! finishes one branch of a computation before the next starts.

use super::policy::Policy;
use super::pressure::{Peaks, held_by_callee, is_allocated};
use crate::analysis::buffers::{BaseId, Buffers};
use crate::dialect::{Role, View};
use crate::ir::{Block, List, Map, Module, Op, Point, Set, Use, Value};

/// An op of the block, with all that it holds.
struct Node {
    op: Op,
    can_move: bool,
    /// Nothing may move past it.
    is_fence: bool,
    /// The earlier nodes that it must follow.
    after: List<usize>,
    /// The block's own buffers that it touches.
    locals: List<usize>,
    /// Pairs of those, of which the second can take the memory of the first if that dies here.
    overlays: List<(usize, usize)>,
    /// What its regions or its callee hold.
    inner: f64,
}

/// The accesses to one group of buffers so far.
#[derive(Default)]
struct History {
    writer: Option<usize>,
    readers: Vec<usize>,
    local: Option<usize>,
}

/// The dependences of one block.
#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    /// Per buffer that the block allocates, its size and the number of nodes that touch it.
    locals: Vec<(f64, usize)>,
}

/// Which ops are put off.
#[derive(Clone, Copy)]
enum Strategy {
    /// Those that need no buffer of the block but the one that they start.
    Leaves,
    /// Those that start more bytes than they end.
    Growing,
}

/// Follows the buffers of a block through an order of its ops.
struct Simulation<'g> {
    graph: &'g Graph,
    order: Vec<usize>,
    /// Per buffer, how many of the nodes that touch it have run.
    touched: Vec<usize>,
    held: f64,
    peak: f64,
}

struct Scheduler<'a> {
    module: &'a Module,
    buffers: &'a Buffers<'a>,
    policy: Policy<'a>,
    peaks: &'a Peaks,
    /// The parameters whose memory an out-param may take as soon as they are read for the last time.
    donors: Set<BaseId>,
    /// Each op that moves, with the op before which it goes.
    moves: Vec<(Op, Op)>,
}

/// Returns whether anything moved. The analysis is then out of date.
pub(super) fn schedule(module: &mut Module, buffers: &Buffers, policy: Policy, peaks: &Peaks) -> bool {
    let function: Op = buffers.timeline.function;
    if policy.model.idle_byte == 0.0 || buffers.ids().filter(|&base| is_allocated(buffers, base)).nth(1).is_none() {
        return false;
    }
    let tied = module.params(function).iter().filter_map(|&param| buffers.base_of(buffers.context.grant(param).tied?));
    let mut scheduler = Scheduler { module, buffers, policy, peaks, donors: tied.collect(), moves: Vec::new() };
    scheduler.regions(function);
    let moves: Vec<(Op, Op)> = scheduler.moves;
    for &(op, next) in &moves {
        if module.next_op(op) != Some(next) {
            module.place(op, Point::Before(next));
        }
    }
    !moves.is_empty()
}

impl Scheduler<'_> {
    /// Returns the peak of the op's blocks. Recurses over the nesting of regions, which the parser limits.
    fn regions(&mut self, op: Op) -> f64 {
        self.module.blocks_in(op).map(|block| self.block(block)).fold(0.0, f64::max)
    }

    fn block(&mut self, block: Block) -> f64 {
        let graph: Graph = self.graph(block);
        let mut best = Simulation::new(&graph);
        (0..graph.nodes.len()).for_each(|node| best.run(node));
        if graph.locals.is_empty() {
            return best.peak;
        }
        let written: f64 = best.peak;
        for other in [Strategy::Leaves, Strategy::Growing].map(|strategy| graph.order(strategy)) {
            if other.peak < best.peak {
                best = other;
            }
        }
        if best.peak < written {
            let pairs = best.order.windows(2).rev().map(|pair| (&graph.nodes[pair[0]], &graph.nodes[pair[1]]));
            self.moves.extend(pairs.filter(|(node, _)| node.can_move).map(|(node, next)| (node.op, next.op)));
        }
        best.peak
    }

    fn graph(&mut self, block: Block) -> Graph {
        let (module, buffers) = (self.module, self.buffers);
        let (mut graph, mut histories) = (Graph::default(), Map::<BaseId, History>::default());
        for (index, op) in module.ops_in(block).enumerate() {
            let is_flat: bool = module.regions(op).is_empty() || module.has_scalar_body(op);
            let inner: f64 = match module.role(op) {
                Role::Call => held_by_callee(module, buffers, self.policy, self.peaks, op),
                _ if is_flat => 0.0,
                _ => self.regions(op),
            };
            let ops: List<Op> = if is_flat { List::from_elem(op, 1) } else { module.ops_with_buffers(op).into() };
            let is_fence: bool = module.next_op(op).is_none() || ops.iter().any(|&op| self.is_opaque(op));
            let can_move: bool = is_flat && !is_fence && self.can_move(op);
            let (after, locals, overlays) = Default::default();
            let mut node = Node { op, can_move, is_fence, after, locals, overlays, inner };
            for (base, writes) in self.accesses(op, &ops) {
                let history: &mut History = histories.entry(buffers.group_id(base)).or_insert_with(|| {
                    let value: Value = buffers.base(base).value;
                    let is_local: bool = is_allocated(buffers, base) && module.defining_block(value) == block;
                    graph.locals.extend(is_local.then(|| (self.policy.frequencies.bytes(module, value), 0)));
                    History { local: is_local.then(|| graph.locals.len() - 1), ..History::default() }
                });
                node.after.extend(history.writer);
                node.locals.extend(history.local);
                if writes {
                    node.after.extend(history.readers.drain(..));
                    history.writer = Some(index);
                } else {
                    history.readers.push(index);
                }
            }
            node.after.retain(|earlier| *earlier != index && graph.nodes[*earlier].can_move);
            for list in [&mut node.after, &mut node.locals] {
                list.sort_unstable();
                list.dedup();
            }
            node.locals.iter().for_each(|&local| graph.locals[local].1 += 1);
            if node.locals.len() > 1 && matches!(module.role(op), Role::Copy | Role::Structured(_)) {
                node.overlays = self.overlays(op, |base| histories.get(&buffers.group_id(base))?.local);
            }
            graph.nodes.push(node);
        }
        // A buffer that a later block needs lasts to the end of this one.
        if let Some(last) = graph.nodes.last_mut().filter(|last| !module.successors(last.op).is_empty()) {
            let live = histories.iter().filter(|&(&group, _)| buffers.is_live_after(module, group, last.op));
            for local in live.filter_map(|(_, history)| history.local) {
                if !last.locals.contains(&local) {
                    last.locals.push(local);
                    graph.locals[local].1 += 1;
                }
            }
        }
        graph
    }

    /// Whether all that the op does is to read and write buffers of which every use is known.
    fn can_move(&self, op: Op) -> bool {
        let (module, buffers) = (self.module, self.buffers);
        let is_private = |base: BaseId| {
            !buffers.group(base).is_shared && !buffers.family(base).is_pinned && !self.donors.contains(&base)
        };
        let is_known = |&operand: &Value| match buffers.base_of(operand) {
            Some(base) => is_private(base),
            None => !module.is_memref(operand),
        };
        matches!(module.role(op), Role::Copy | Role::Structured(_))
            && module.results(op).is_empty()
            && module.operands(op).iter().all(is_known)
    }

    /// Whether the op may do what is not known, such as wait for other threads.
    fn is_opaque(&self, op: Op) -> bool {
        match self.module.role(op) {
            Role::Call => self.buffers.callee(op).is_none_or(|callee| callee.touches_shared),
            role => matches!(role, Role::Unknown | Role::Described),
        }
    }

    /// The bases that `op`, which consists of `ops`, needs. Each comes with whether it may be written or handed on.
    fn accesses(&self, op: Op, ops: &[Op]) -> List<(BaseId, bool)> {
        let (module, buffers) = (self.module, self.buffers);
        let mut found: List<(BaseId, bool)> = List::new();
        for &user in ops {
            let is_view: bool = matches!(module.role(user), Role::View(view) if view != View::Metadata);
            for (index, &operand) in module.operands(user).iter().enumerate().skip(usize::from(is_view)) {
                let Some(base) = buffers.base_of(operand) else { continue };
                let (at, access) = (Use::new(user, index), buffers.access_at(module, Use::new(user, index)));
                found.push((base, access.writes || access.frees || !module.flow_targets(at).is_empty()));
            }
        }
        // An allocation waits for its first use, unless its size is dynamic.
        let waits = |result: Value| {
            module.role(op) == Role::Alloc
                && (self.policy.packs || module.element_count(module.type_of(result)).is_some())
        };
        let made = module.results(op).iter().filter(|&&result| !waits(result));
        let own = |&result: &Value| buffers.base_of(result).filter(|&base| buffers.base(base).value == result);
        found.extend(made.filter_map(own).map(|base| (base, false)));
        found
    }

    fn overlays(&self, op: Op, local: impl Fn(BaseId) -> Option<usize>) -> List<(usize, usize)> {
        let (module, buffers) = (self.module, self.buffers);
        let output: usize = module.operands(op).len() - 1;
        let pair = |input: usize| {
            let (read, written) = (module.operand(op, input), module.operand(op, output));
            let pair: (usize, usize) = (local(buffers.base_of(read)?)?, local(buffers.base_of(written)?)?);
            (buffers.are_in_step(module, read, written) && buffers.may_overlay(module, op, input, output))
                .then_some(pair)
        };
        (0..output).filter_map(pair).collect()
    }
}

impl Graph {
    fn order(&self, strategy: Strategy) -> Simulation<'_> {
        let mut simulation = Simulation::new(self);
        // Per node that is put off, the most bytes that it and those that wait for it need at once.
        let mut waiting: Vec<Option<f64>> = vec![None; self.nodes.len()];
        let mut last_fence: usize = 0;
        for (index, node) in self.nodes.iter().enumerate() {
            let (started, ended) = simulation.change(node);
            let is_put_off: bool = match strategy {
                Strategy::Leaves => node.locals.len() == 1 && started > 0.0,
                Strategy::Growing => started > ended,
            };
            if node.is_fence {
                (last_fence..index).for_each(|earlier| self.demand(earlier, &mut waiting, &mut simulation));
                last_fence = index;
            }
            let own: f64 = node.locals.iter().map(|&local| self.locals[local].0).sum();
            waiting[index] = Some(node.after.iter().filter_map(|&earlier| waiting[earlier]).fold(own, f64::max));
            if !(node.can_move && is_put_off) {
                self.demand(index, &mut waiting, &mut simulation);
            }
        }
        simulation
    }

    /// Runs the node if it waits, after those that it depends on. As in Sethi and Ullman's order of
    /// subexpressions, the one that needs the most memory on its way goes first.
    fn demand(&self, root: usize, waiting: &mut [Option<f64>], simulation: &mut Simulation) {
        let mut pending: List<(usize, bool)> = List::from_elem((root, false), 1);
        while let Some((index, is_ready)) = pending.pop() {
            if is_ready {
                simulation.run(index);
            } else if waiting[index].take().is_some() {
                let need = |&earlier: &usize| {
                    let is_leaf: bool = self.nodes[earlier].locals.len() == 1 && self.nodes[earlier].after.is_empty();
                    Some((earlier, waiting[earlier].map(|bytes| if is_leaf { 0.0 } else { bytes })?))
                };
                let mut inputs: List<(usize, f64)> = self.nodes[index].after.iter().rev().filter_map(need).collect();
                inputs.sort_by(|a, b| a.1.total_cmp(&b.1));
                pending.push((index, true));
                pending.extend(inputs.into_iter().map(|(earlier, _)| (earlier, false)));
            }
        }
    }
}

impl<'g> Simulation<'g> {
    fn new(graph: &'g Graph) -> Simulation<'g> {
        Simulation { graph, order: Vec::new(), touched: vec![0; graph.locals.len()], held: 0.0, peak: 0.0 }
    }

    fn starts(&self, local: usize) -> bool {
        self.touched[local] == 0
    }

    fn ends(&self, local: usize) -> bool {
        self.touched[local] + 1 == self.graph.locals[local].1
    }

    /// The bytes of the buffers that the node would be the first to touch, and of those that it would be the last to.
    fn change(&self, node: &Node) -> (f64, f64) {
        let bytes = |counts: fn(&Self, usize) -> bool| {
            node.locals.iter().filter(|&&local| counts(self, local)).map(|&local| self.graph.locals[local].0).sum()
        };
        (bytes(Self::starts), bytes(Self::ends))
    }

    fn run(&mut self, index: usize) {
        let (node, locals) = (&self.graph.nodes[index], &self.graph.locals);
        let (started, ended) = self.change(node);
        let in_place = node.overlays.iter().find(|&&(input, output)| self.ends(input) && self.starts(output));
        let shared: f64 = in_place.map_or(0.0, |&(input, output)| locals[input].0.min(locals[output].0));
        self.peak = self.peak.max(self.held + started - shared + node.inner);
        self.held += started - ended;
        node.locals.iter().for_each(|&local| self.touched[local] += 1);
        self.order.push(index);
    }
}
