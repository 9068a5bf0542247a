//! The ops of one function on a line, in an order in which they can run.

use petgraph::algo::dominators::simple_fast;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use crate::dialect::Role;
use crate::ir::{Block, Def, Map, Module, Op, Region, RegionKind, Set, Value};

/// How far up the dominator tree a definition is looked for.
const DOMINATOR_LIMIT: usize = 32;

pub(crate) type Time = u32;

/// From the start of an op to the end of its regions. Both ends are included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Interval {
    pub start: Time,
    pub end: Time,
}

impl Interval {
    pub fn contains(self, time: Time) -> bool {
        self.start <= time && time <= self.end
    }
}

#[derive(Clone, Copy)]
struct Cycle {
    stretch: Interval,
    /// The start of the last block that a branch leads back to.
    last_header: Time,
}

pub(crate) struct Timeline {
    pub function: Op,
    /// Definitions come before uses, except in blocks that nothing reaches. Scalar bodies are left out.
    pub ops: Vec<Op>,
    intervals: Map<Op, Interval>,
    /// Some op has a region that nothing is known about.
    pub has_unknown_region: bool,
    /// The parallel ops whose threads may wait for each other. Their regions count as unknown.
    pub synchronizing: Set<Op>,
    /// For each block that may lie on a cycle of branches, a stretch that holds the whole cycle.
    cycles: Map<Block, Cycle>,
    /// For some blocks, the end of the last block that follows without a branch back to them or before them.
    reaches: Map<Block, Time>,
    /// For each block that branches reach, its immediate dominator.
    dominators: Map<Block, Block>,
    /// The blocks that come last in their regions, and are the only way out of them.
    sole_exits: Set<Block>,
    region_ends: Map<Region, Time>,
    now: Time,
}

impl Timeline {
    pub fn new(module: &Module, function: Op) -> Timeline {
        let (cycles, reaches, dominators, sole_exits, region_ends) = Default::default();
        let mut timeline = Timeline {
            function,
            ops: Vec::new(),
            has_unknown_region: false,
            synchronizing: Set::default(),
            intervals: Map::default(),
            cycles,
            reaches,
            dominators,
            sole_exits,
            region_ends,
            now: 0,
        };
        timeline.number(module, function);
        timeline
    }

    /// Recurses over the nesting of regions, which the parser limits.
    fn number(&mut self, module: &Module, op: Op) {
        let (start, first) = (self.now, self.ops.len());
        self.now += 1;
        let regions = if module.has_scalar_body(op) { &[] } else { module.regions(op) };
        for &region in regions {
            self.has_unknown_region |= op != self.function && module.region_kind(op) == RegionKind::Unknown;
            match module.blocks(region) {
                [] => {}
                &[block] => self.number_block(module, block),
                blocks => self.number_graph(module, blocks),
            }
            if module.may_synchronize(op, &self.ops[first..]) {
                self.has_unknown_region = true;
                self.synchronizing.insert(op);
            }
            if module.role(op) == Role::Conditional {
                self.region_ends.insert(region, self.now - 1);
            }
        }
        self.intervals.insert(op, Interval { start, end: self.now - 1 });
    }

    fn number_block(&mut self, module: &Module, block: Block) {
        // The block's arguments take a moment of their own.
        self.now += 1;
        for op in module.ops_in(block) {
            self.ops.push(op);
            self.number(module, op);
        }
    }

    fn number_graph(&mut self, module: &Module, blocks: &[Block]) {
        self.dominators.extend(immediate_dominators(module, blocks));
        let mut order = reverse_postorder(module, blocks);
        if let [exit] = order
            .iter()
            .enumerate()
            .filter(|(_, block)| successors(module, **block).is_empty())
            .map(|(at, _)| at)
            .collect::<Vec<usize>>()[..]
            && order.iter().skip(1).all(|block| self.dominators.contains_key(block))
        {
            self.sole_exits.insert(order[exit]);
            order[exit..].rotate_left(1);
        }

        let (mut stretches, mut cycles) = (Map::<Block, Interval>::default(), Vec::<Cycle>::new());
        for &block in &order {
            let start = self.now;
            self.number_block(module, block);
            let end = self.now - 1;
            stretches.insert(block, Interval { start, end });
            let headers =
                successors(module, block).iter().filter_map(|next| stretches.get(next)).map(|header| header.start);
            if let Some((mut start, mut last_header)) = headers.clone().min().zip(headers.max()) {
                while let Some(inner) = cycles.pop_if(|cycle| cycle.stretch.end >= start) {
                    (start, last_header) = (start.min(inner.stretch.start), last_header.max(inner.last_header));
                }
                cycles.push(Cycle { stretch: Interval { start, end }, last_header });
            }
        }
        // Per block, the end of all that follows it forwards, and the last start that those branch back to.
        let mut ahead: Map<Block, (Time, Time)> = Map::default();
        for &block in order.iter().rev() {
            let own = stretches[&block];
            let next = cycles.get(cycles.partition_point(|cycle| cycle.stretch.end < own.start));
            self.cycles.extend(next.filter(|cycle| cycle.stretch.contains(own.start)).map(|&cycle| (block, cycle)));
            let followed = successors(module, block)
                .iter()
                .map(|next| ahead.get(next).copied().unwrap_or((0, stretches[next].start)));
            let (end, header) = followed.fold((own.end, 0), |all, next| (all.0.max(next.0), all.1.max(next.1)));
            ahead.insert(block, (end, header));
            self.reaches.extend((header <= own.start).then_some((block, end)));
        }
    }

    pub fn of(&self, op: Op) -> Interval {
        self.intervals[&op]
    }

    /// When the op starts; None for one that was made after the timeline.
    pub fn start(&self, op: Op) -> Option<Time> {
        self.intervals.get(&op).map(|interval| interval.start)
    }

    /// Records that `op` now stands right before `anchor`.
    pub fn moved_before(&mut self, op: Op, anchor: Op) {
        let time = self.of(anchor).start - 1;
        self.intervals.insert(op, Interval { start: time, end: time });
    }

    pub fn defined_at(&self, module: &Module, value: Value) -> Time {
        match module.def(value) {
            Def::Result(op, _) => self.of(op).end,
            Def::Argument(block, _) => module.first_op(block).map_or(0, |op| self.of(op).start - 1),
        }
    }

    pub fn cycle(&self, block: Block) -> Option<Interval> {
        self.cycles.get(&block).map(|cycle| cycle.stretch)
    }

    /// The cycle round which `block` may run again without `home`, which dominates it, running again.
    pub fn cycle_without(&self, module: &Module, block: Block, home: Block) -> Option<Interval> {
        let cycle = self.cycles.get(&block).filter(|_| block != home)?;
        let is_passed = module.region_of(home) == module.region_of(block)
            && module.last_op(home).is_some_and(|last| cycle.last_header <= self.of(last).start);
        (!is_passed).then_some(cycle.stretch)
    }

    /// As `horizon`, for what is defined anew on every way back to the block.
    pub fn horizon_ahead(&self, module: &Module, block: Block) -> Time {
        self.reaches.get(&block).copied().unwrap_or_else(|| self.horizon(module, block))
    }

    /// The last moment that can follow `block` before the op around it ends or starts again.
    pub fn horizon(&self, module: &Module, block: Block) -> Time {
        let owner = module.block_owner(block);
        match module.last_op(block) {
            Some(last) if owner == self.function && module.successors(last).is_empty() => self.of(last).end,
            _ => self.region_ends.get(&module.region_of(block)).copied().unwrap_or(self.of(owner).end),
        }
    }

    /// `op` and the ops around it, up to but without the function.
    pub fn outwards<'a>(&self, module: &'a Module, op: Op) -> impl Iterator<Item = Op> + 'a {
        let function = self.function;
        std::iter::once(op).chain(module.ancestors(op)).take_while(move |&op| op != function)
    }

    /// The time in which `op` may run, again and again, for one execution of what is defined in `home`.
    pub fn repeats_within(&self, module: &Module, op: Op, home: Block) -> Interval {
        if module.block_of(op) == home { self.of(op) } else { self.repeats_below(module, op, home) }
    }

    fn repeats_below(&self, module: &Module, op: Op, home: Block) -> Interval {
        let mut stretch = self.of(op);
        for inner in self.outwards(module, op) {
            if inner != op && module.region_kind(inner) != RegionKind::Once {
                stretch = self.of(inner);
            }
            let block = module.block_of(inner);
            if block == home {
                break;
            }
            stretch = self.cycle_without(module, block, home).unwrap_or(stretch);
            if module.region_of(block) == module.region_of(home) {
                break;
            }
        }
        stretch
    }

    /// Whether `op` runs at most once for each execution of what is defined in `home`.
    pub fn runs_once_within(&self, module: &Module, op: Op, home: Block) -> bool {
        self.repeats_within(module, op, home) == self.of(op)
    }

    /// The innermost op around `op` that buffers must not be shared across: a parallel or unknown
    /// region's owner, or the function.
    pub fn barrier(&self, module: &Module, op: Op) -> Op {
        let is_barrier = |&op: &Op| !matches!(module.region_kind(op), RegionKind::Once | RegionKind::Repeat);
        module.ancestors(op).find(is_barrier).unwrap_or(self.function)
    }

    pub fn is_sole_exit(&self, block: Block) -> bool {
        self.sole_exits.contains(&block)
    }

    pub fn dominator(&self, block: Block) -> Option<Block> {
        self.dominators.get(&block).copied()
    }

    /// Whether `value` can be used right before `op`. May say no for a distant dominator in a graph of blocks.
    pub fn is_visible(&self, module: &Module, value: Value, op: Op) -> bool {
        let home = module.defining_block(value);
        self.outwards(module, op).any(|outer| {
            let block = module.block_of(outer);
            match module.def(value) {
                Def::Result(def, _) if block == home => {
                    self.start(def).is_some_and(|start| start < self.of(outer).start)
                }
                _ => {
                    module.blocks(module.region_of(block))[0] == home
                        || std::iter::successors(Some(block), |&block| self.dominator(block))
                            .take(DOMINATOR_LIMIT)
                            .any(|above| above == home)
                }
            }
        })
    }
}

fn successors(module: &Module, block: Block) -> &[Block] {
    module.last_op(block).map_or(&[], |last| module.successors(last))
}

fn immediate_dominators(module: &Module, blocks: &[Block]) -> Vec<(Block, Block)> {
    let mut graph: DiGraphMap<Block, (), FxBuildHasher> = DiGraphMap::default();
    graph.add_node(blocks[0]);
    graph.extend(blocks.iter().flat_map(|&block| successors(module, block).iter().map(move |&next| (block, next))));
    let tree = simple_fast(&graph, blocks[0]);
    blocks.iter().filter_map(|&block| Some((block, tree.immediate_dominator(block)?))).collect()
}

/// Blocks that the entry does not reach come last.
fn reverse_postorder(module: &Module, blocks: &[Block]) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), Set::default());
    for &root in blocks {
        let first = order.len();
        let mut pending = Vec::from_iter(seen.insert(root).then_some((root, 0)));
        while let Some((block, visited)) = pending.pop() {
            match successors(module, block).iter().nth_back(visited) {
                Some(&next) => {
                    pending.push((block, visited + 1));
                    pending.extend(seen.insert(next).then_some((next, 0)));
                }
                None => order.push(block),
            }
        }
        order[first..].reverse();
    }
    order
}
