//! The ops of one function in a line, and which of them may run between which others.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};

use super::numbered::Numbered;
use crate::dialect::Role;
use crate::ir::{Block, List, Map, Module, Op, Region, RegionKind, Set};

/// The place of an op in the line. A definition comes before its uses, and an op before what it
/// holds. Place 0 is the function itself.
pub(super) type Place = u32;

/// Index into `Body::blocks`.
pub(super) type BlockId = u32;

/// The place after all others.
pub(super) const NEVER: Place = Place::MAX;

/// Room for this many ops is made at once.
const USUAL_OPS: usize = 32;

/// How many blocks a search for a path visits before it assumes that there is one.
const PATH_BUDGET: usize = 1024;

/// Cycles of branches that lie deeper in others than this are not told apart.
const DEEPEST_CYCLE: usize = 8;

/// Blocks that can all be reached from each other. They take up a range of places.
#[derive(Clone, Copy)]
struct Cycle {
    first: Place,
    last: Place,
    /// The cycles in it that avoid its first block are known.
    is_divided: bool,
}

impl Cycle {
    fn contains(self, place: Place) -> bool {
        (self.first..=self.last).contains(&place)
    }
}

/// A region of several blocks, while they are being lined up.
struct Branching {
    owner: Place,
    parallel: Place,
    /// When a search from the entry was done with each block that it reached.
    finished: Map<Block, usize>,
    indices: Map<Block, BlockId>,
}

pub(super) struct Site {
    pub op: Op,
    /// The last place inside the op.
    pub end: Place,
    pub block: BlockId,
    repeats: bool,
    is_conditional: bool,
}

pub(super) struct Stretch {
    pub block: Block,
    region: Region,
    pub owner: Place,
    pub first: Place,
    /// The innermost op around the block whose iterations may run at the same time, or 0.
    pub parallel: Place,
    /// The innermost op around the block that may go on running it after it has ended, or 0.
    pub captor: Place,
    /// The cycles of branches that the block lies on, innermost first.
    cycles: Vec<Cycle>,
    predecessors: List<BlockId>,
}

/// Whether a write can come after a definition and before a read of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    No,
    /// It can, on the way from one to the other.
    Directly,
    /// It can, since the write and the read repeat while the definition does not.
    AroundLoop,
}

pub(super) struct Body {
    pub sites: Numbered<Site>,
    pub blocks: Numbered<Stretch>,
    /// All places but 0, each after what it holds.
    pub post_order: Vec<Place>,
}

impl Body {
    /// The ops inside `owner`, without the functions among them.
    pub fn new(module: &Module, owner: Op) -> Body {
        let root = Site { op: owner, end: 0, block: 0, repeats: false, is_conditional: false };
        let (sites, post_order) = (Numbered::with_capacity(USUAL_OPS), Vec::with_capacity(USUAL_OPS));
        let mut body = Body { sites, blocks: Numbered::default(), post_order };
        body.sites.push(root);
        body.add_regions(module, 0, 0);
        body
    }

    fn add_regions(&mut self, module: &Module, owner: Place, parallel: Place) {
        for &region in module.regions(self.sites[owner].op) {
            match module.blocks(region) {
                [] => {}
                &[block] => drop(self.add_block(module, block, owner, parallel)),
                _ => self.add_branching_region(module, region, owner, parallel),
            }
        }
        self.sites[owner].end = self.sites.next_id() - 1;
    }

    fn add_block(&mut self, module: &Module, block: Block, owner: Place, parallel: Place) -> BlockId {
        let (index, region, first) = (self.blocks.next_id(), module.region_of(block), self.sites.next_id());
        let captor = match owner {
            0 => 0,
            _ if module.outlasts(self.sites[owner].op) => owner,
            _ => self.block_at(owner).captor,
        };
        self.blocks.push(Stretch {
            block,
            region,
            owner,
            first,
            parallel,
            captor,
            cycles: Vec::new(),
            predecessors: List::new(),
        });
        for op in module.ops_in(block) {
            let place = self.sites.next_id();
            let mut site = Site { op, end: place, block: index, repeats: false, is_conditional: false };
            if module.regions(op).is_empty() {
                self.sites.push(site);
            } else if module.role(op) == Role::Function {
                continue;
            } else {
                site.repeats = !module.runs_regions_once(op);
                site.is_conditional = module.role(op) == Role::Conditional;
                let is_parallel = site.repeats && module.region_kind(op) != RegionKind::Repeat;
                self.sites.push(site);
                self.add_regions(module, place, if is_parallel { place } else { parallel });
            }
            self.post_order.push(place);
        }
        index
    }

    fn add_branching_region(&mut self, module: &Module, region: Region, owner: Place, parallel: Place) {
        let edges = branches_among(module, module.blocks(region));
        let finished = DfsPostOrder::new(&edges, NodeIndex::new(0)).iter(&edges).map(|node| edges[node]).zip(0..);
        let mut branching = Branching { owner, parallel, finished: finished.collect(), indices: Map::default() };
        self.add_blocks(module, &edges, &mut branching, 0);
        for edge in edges.raw_edges() {
            let [source, target] = [edge.source(), edge.target()].map(|node| branching.indices[&edges[node]]);
            self.blocks[target].predecessors.push(source);
        }
    }

    /// Each cycle's blocks stay together, and a block comes after those that dominate it.
    fn add_blocks(&mut self, module: &Module, edges: &DiGraph<Block, ()>, branching: &mut Branching, depth: usize) {
        let mut components = petgraph::algo::kosaraju_scc(edges);
        components.reverse();
        components.sort_by_key(|nodes| !branching.finished.contains_key(&edges[nodes[0]]));
        for nodes in components {
            let is_cycle = nodes.len() > 1 || edges.contains_edge(nodes[0], nodes[0]);
            let mut members: Vec<Block> = nodes.into_iter().map(|node| edges[node]).collect();
            members.sort_by_key(|block| std::cmp::Reverse(branching.finished.get(block)));
            let (first, is_divided) = (self.sites.next_id(), depth < DEEPEST_CYCLE);
            let (plain, inner) = members.split_at(if is_divided { 1 } else { members.len() });
            for &block in plain {
                branching.indices.insert(block, self.add_block(module, block, branching.owner, branching.parallel));
            }
            if !inner.is_empty() {
                self.add_blocks(module, &branches_among(module, inner), branching, depth + 1);
            }
            let cycle = Cycle { first, last: self.sites.next_id() - 1, is_divided };
            for block in members.iter().filter(|_| is_cycle) {
                self.blocks[branching.indices[block]].cycles.push(cycle);
            }
        }
    }

    pub fn places(&self) -> Map<Op, Place> {
        self.sites.numbered().map(|(place, site)| (site.op, place)).collect()
    }

    pub fn block_at(&self, place: Place) -> &Stretch {
        &self.blocks[self.sites[place].block]
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn contains(&self, outer: Place, inner: Place) -> bool {
        (outer..=self.sites[outer].end).contains(&inner)
    }

    /// `place` and the ops around it, without the function.
    fn outwards(&self, place: Place) -> impl Iterator<Item = Place> + '_ {
        std::iter::successors(Some(place), |&place| Some(self.block_at(place).owner)).take_while(|&place| place != 0)
    }

    /// `read` and the ops around it, up to the one in the region of the block `defined`.
    fn outwards_to(&self, read: Place, defined: BlockId) -> impl Iterator<Item = Place> + '_ {
        let limit = self.blocks[defined].owner;
        self.outwards(read).take_while(move |&place| place > limit)
    }

    /// The last place that may run before a `read` of something that the block `defined` made.
    pub fn horizon(&self, defined: BlockId, read: Place) -> Place {
        let reach = |place: Place| {
            let site = &self.sites[place];
            // Every way round a divided cycle that holds the definition passes it, or stays in an inner cycle.
            let avoids = |cycle: &&Cycle| !(cycle.is_divided && cycle.contains(self.blocks[defined].first));
            let cycle = self.blocks[site.block].cycles.iter().rev().find(avoids).filter(|_| site.block != defined);
            cycle.map_or(if site.repeats { site.end } else { 0 }, |cycle| cycle.last)
        };
        self.outwards_to(read, defined).map(reach).fold(self.sites[read].end, Place::max)
    }

    /// The first place that branches may lead back to from `place`.
    pub fn earliest_successor(&self, place: Place) -> Place {
        self.outwards(place)
            .filter_map(|place| self.block_at(place).cycles.last())
            .fold(place, |first, cycle| first.min(cycle.first))
    }

    /// The first place that may run after `place` while a buffer that was made at `born` is still there.
    pub fn earliest_repeat(&self, place: Place, born: Place) -> Place {
        let starts = self.outwards(place).flat_map(|place| {
            let cycles = self.block_at(place).cycles.iter().map(|cycle| cycle.first);
            cycles.chain(self.sites[place].repeats.then_some(place))
        });
        starts.filter(|&start| start >= born).fold(place, Place::min)
    }

    /// `write` is known not to come before the definition, which lies in the block `defined`.
    pub fn order(&self, defined: BlockId, write: Place, read: Place) -> Order {
        for place in self.outwards_to(read, defined) {
            let (site, block) = (&self.sites[place], self.block_at(place));
            if place != read && site.repeats && self.contains(place, write) {
                return Order::AroundLoop;
            }
            if block.cycles.last().is_some_and(|cycle| cycle.contains(write))
                && let Some(peer) = self.outwards(write).find(|&peer| self.block_at(peer).region == block.region)
                && self.leads_to(self.sites[peer].block, site.block, Some(defined))
                && self.leads_to(site.block, self.sites[peer].block, Some(defined))
            {
                return Order::AroundLoop;
            }
        }
        if self.may_precede(write, read, Some(defined)) { Order::Directly } else { Order::No }
    }

    /// Whether `early` may run before or during `late`, with no entry to the block `barrier` between.
    pub fn may_precede(&self, early: Place, late: Place, barrier: Option<BlockId>) -> bool {
        if self.contains(early, late) || self.contains(late, early) {
            return true;
        }
        let beside = |one: Place, other: Place| {
            self.outwards(one).find(|&place| self.contains(self.block_at(place).owner, other)).unwrap_or(one)
        };
        let (early, late) = (beside(early, late), beside(late, early));
        let (from, to) = (self.sites[early].block, self.sites[late].block);
        if from == to {
            early < late
        } else if self.blocks[from].region == self.blocks[to].region {
            self.leads_to(from, to, barrier)
        } else {
            !self.sites[self.blocks[from].owner].is_conditional
        }
    }

    /// Whether branches lead from one block to another without entering `barrier`.
    fn leads_to(&self, from: BlockId, to: BlockId, barrier: Option<BlockId>) -> bool {
        let earliest = self.blocks[from].cycles.last().map_or(self.blocks[from].first, |cycle| cycle.first);
        let (mut seen, mut pending) = (Set::default(), vec![to]);
        while let Some(block) = pending.pop() {
            if Some(block) == barrier || self.blocks[block].first < earliest {
                continue;
            }
            for &predecessor in &self.blocks[block].predecessors {
                if predecessor == from || seen.len() > PATH_BUDGET {
                    return true;
                }
                if seen.insert(predecessor) {
                    pending.push(predecessor);
                }
            }
        }
        false
    }
}

/// The blocks in their order, and the branches from one of them to another.
fn branches_among(module: &Module, blocks: &[Block]) -> DiGraph<Block, ()> {
    let mut edges = DiGraph::new();
    let nodes: Map<Block, NodeIndex> = blocks.iter().map(|&block| (block, edges.add_node(block))).collect();
    for block in blocks {
        let successors = module.last_op(*block).map_or(&[][..], |last| module.successors(last));
        for &successor in successors.iter().filter_map(|successor| nodes.get(successor)) {
            edges.add_edge(nodes[block], successor, ());
        }
    }
    edges
}
