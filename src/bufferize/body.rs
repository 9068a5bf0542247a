//! The ops of one function in a line, and which of them may run between which others.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};

use crate::dialect::Role;
use crate::ir::{Block, List, Map, Module, Op, Region, RegionKind, Set};

/// The place of an op in the line. A definition comes before its uses, and an op before what it
/// holds. Place 0 is the function itself.
pub(super) type Place = usize;

/// The place after all others.
pub(super) const NEVER: Place = u32::MAX as usize;

/// How many blocks a search for a path visits before it assumes that there is one.
const PATH_BUDGET: usize = 1024;

pub(super) struct Site {
    pub op: Op,
    /// The last place inside the op.
    pub end: Place,
    /// Index into `Body::blocks`.
    pub block: usize,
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
    /// The first and the last place of the cycle of branches that the block lies on.
    cycle: Option<(Place, Place)>,
    predecessors: List<usize>,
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
    pub sites: Vec<Site>,
    pub blocks: Vec<Stretch>,
    /// All places but 0, each after what it holds.
    pub post_order: Vec<Place>,
}

impl Body {
    /// The ops inside `owner`, without the functions among them.
    pub fn new(module: &Module, owner: Op) -> Body {
        let root = Site { op: owner, end: 0, block: 0, repeats: false, is_conditional: false };
        let mut body = Body { sites: vec![root], blocks: Vec::new(), post_order: Vec::new() };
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
        self.sites[owner].end = self.sites.len() - 1;
    }

    fn add_block(&mut self, module: &Module, block: Block, owner: Place, parallel: Place) -> usize {
        let (index, region, first) = (self.blocks.len(), module.region_of(block), self.sites.len());
        self.blocks.push(Stretch { block, region, owner, first, parallel, cycle: None, predecessors: List::new() });
        for op in module.ops_in(block) {
            let place = self.sites.len();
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

    /// Each cycle's blocks stay together, and a block comes after those that dominate it.
    fn add_branching_region(&mut self, module: &Module, region: Region, owner: Place, parallel: Place) {
        let mut edges: DiGraph<Block, ()> = DiGraph::new();
        let nodes: Map<Block, NodeIndex> = module.blocks(region).iter().map(|&b| (b, edges.add_node(b))).collect();
        for block in module.blocks(region) {
            for successor in module.last_op(*block).map_or(&[][..], |last| module.successors(last)) {
                edges.add_edge(nodes[block], nodes[successor], ());
            }
        }
        let mut finished = vec![None; nodes.len()];
        for (time, node) in DfsPostOrder::new(&edges, NodeIndex::new(0)).iter(&edges).enumerate() {
            finished[node.index()] = Some(time);
        }
        let mut components = petgraph::algo::kosaraju_scc(&edges);
        components.reverse();
        components.sort_by_key(|members| finished[members[0].index()].is_none());
        let mut indices = vec![0; nodes.len()];
        for mut members in components {
            members.sort_by_key(|node| std::cmp::Reverse(finished[node.index()]));
            let first = self.sites.len();
            for &node in &members {
                indices[node.index()] = self.add_block(module, edges[node], owner, parallel);
            }
            if members.len() > 1 || edges.contains_edge(members[0], members[0]) {
                for node in members {
                    self.blocks[indices[node.index()]].cycle = Some((first, self.sites.len() - 1));
                }
            }
        }
        for edge in edges.raw_edges() {
            self.blocks[indices[edge.target().index()]].predecessors.push(indices[edge.source().index()]);
        }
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
    fn outwards_to(&self, read: Place, defined: usize) -> impl Iterator<Item = Place> + '_ {
        let limit = self.blocks[defined].owner;
        self.outwards(read).take_while(move |&place| place > limit)
    }

    /// The last place that may run before a `read` of something that the block `defined` made.
    pub fn horizon(&self, defined: usize, read: Place) -> Place {
        let reach = |place: Place| {
            let site = &self.sites[place];
            let cycle = self.blocks[site.block].cycle.filter(|_| site.block != defined);
            cycle.map_or(if site.repeats { site.end } else { 0 }, |cycle| cycle.1)
        };
        self.outwards_to(read, defined).map(reach).fold(self.sites[read].end, Place::max)
    }

    /// The first place that branches may lead back to from `place`.
    pub fn earliest_successor(&self, place: Place) -> Place {
        self.outwards(place)
            .filter_map(|place| self.block_at(place).cycle)
            .fold(place, |first, cycle| first.min(cycle.0))
    }

    /// `write` is known not to come before the definition, which lies in the block `defined`.
    pub fn order(&self, defined: usize, write: Place, read: Place) -> Order {
        for place in self.outwards_to(read, defined) {
            let (site, block) = (&self.sites[place], self.block_at(place));
            if place != read && site.repeats && self.contains(place, write) {
                return Order::AroundLoop;
            }
            if block.cycle.is_some_and(|(first, last)| (first..=last).contains(&write))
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
    pub fn may_precede(&self, early: Place, late: Place, barrier: Option<usize>) -> bool {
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
    fn leads_to(&self, from: usize, to: usize, barrier: Option<usize>) -> bool {
        let earliest = self.blocks[from].cycle.map_or(self.blocks[from].first, |cycle| cycle.0);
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
