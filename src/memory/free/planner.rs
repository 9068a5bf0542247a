//! Decides which joins take over and which borrow, and finds each holder's last use.

use super::blocks::{Blocks, LiveIn};
use super::edges::{Edge, block_interval};
use super::loans::{LastUses, Loans};
use super::ownership::{self, Holds};
use super::passed::{Handover, Passed};
use super::plan::{Place, Plan};
use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::analysis::timeline::Time;
use crate::dialect::{Role, View};
use crate::ir::{Block, List, Map, Module, Op, OrderedSet, Region, Set, Value};

pub(super) fn plan(module: &Module, buffers: &Buffers) -> Plan {
    let mut planner = Planner::new(module, buffers);
    let body = module.regions(buffers.timeline.function)[0];
    // A loan that a back edge or a later branch reveals can forbid an earlier move.
    loop {
        let loans = planner.loans.count();
        (planner.plan, planner.given, planner.last_uses) = Default::default();
        planner.region(body, &[]);
        if planner.loans.count() == loans {
            break;
        }
    }
    let mut plan = Plan { holds: planner.holds, ..planner.plan };
    ownership::solve(&mut plan.holds, &plan.handovers);
    plan
}

struct Planner<'p> {
    module: &'p Module,
    buffers: &'p Buffers<'p>,
    loans: Loans,
    holds: Vec<Holds>,
    /// The block from which on each base is held: its own, or the arm that it was lowered into.
    homes: Vec<Option<Block>>,
    /// Each use of a base on an edge, in the order of time.
    flows: Vec<(Time, BaseId)>,
    /// The families that have a view whose address is not that of its allocation.
    shifted: Set<BaseId>,
    plan: Plan,
    /// Holders that give up their allocation on an edge, or to an op of a block.
    given: Set<(BaseId, Giving)>,
    last_uses: LastUses,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Giving {
    On(Edge),
    In(Block),
}

/// The region that is being planned.
struct Scope {
    region: Region,
    blocks: Blocks,
    live_in: Map<BaseId, LiveIn>,
}

impl<'p> Planner<'p> {
    fn new(module: &'p Module, buffers: &'p Buffers<'p>) -> Planner<'p> {
        let (mut flows, mut joins, mut shifted) = (Vec::new(), Set::default(), Set::default());
        for &op in &buffers.timeline.ops {
            for at in Edge::all(module, op).flat_map(|edge| edge.uses(module)) {
                if let Some(base) = buffers.base_of(module.used(at)) {
                    flows.push((buffers.timeline.of(op).start, base));
                    joins.extend(module.flow_targets(at).iter().filter_map(|&join| buffers.base_of(join)));
                }
            }
            if module.role(op) == Role::View(View::Bytes) {
                shifted.extend(buffers.base_of(module.operand(op, 0)).map(|base| buffers.family_id(base)));
            }
        }
        let mut loans = Loans::new(module, buffers);
        for id in buffers.ids().skip(1).filter(|id| !joins.contains(id)) {
            let lenders = buffers.source_bases(module, id).into_iter().chain(buffers.siblings(module, id));
            lenders.filter(|&lender| buffers.base(lender).origin.fresh).for_each(|lender| loans.lend(lender, id));
        }
        let holds = buffers.ids().map(|id| Holds::at_first(module, buffers, id, joins.contains(&id))).collect();
        let homes = buffers.ids().map(|id| (id > 0).then(|| module.defining_block(buffers.base(id).value))).collect();
        let (plan, given, last_uses) = Default::default();
        Planner { module, buffers, loans, holds, homes, flows, shifted, plan, given, last_uses }
    }

    fn may_hold(&self, base: BaseId) -> bool {
        self.holds[base as usize] != Holds::Never
    }

    fn is_shifted(&self, base: BaseId) -> bool {
        self.shifted.contains(&self.buffers.family_id(base))
    }

    fn home_in(&self, scope: &Scope, base: BaseId) -> Option<Block> {
        self.homes[base as usize].filter(|&home| self.module.region_of(home) == scope.region)
    }

    /// Recurses over the nesting of regions, which the parser limits.
    fn region(&mut self, region: Region, lowered: &[BaseId]) {
        let (module, buffers) = (self.module, self.buffers);
        let mut scope =
            Scope { region, blocks: Blocks::new(module, &buffers.timeline, region), live_in: Map::default() };
        let mut locals = lowered.to_vec();
        lowered.iter().for_each(|&base| self.homes[base as usize] = module.blocks(region).first().copied());
        let defined = |value: &Value| buffers.base_of(*value).filter(|&base| buffers.base(base).value == *value);
        for block in scope.blocks.in_order() {
            locals.extend(module.args(block).iter().filter_map(defined));
            for op in module.ops_in(block) {
                Edge::all(module, op).for_each(|edge| self.hand_over(&mut scope, edge));
                if !module.regions(op).is_empty() && !module.has_scalar_body(op) {
                    self.regions_of(&mut scope, op);
                }
                locals.extend(module.results(op).iter().filter_map(defined));
            }
        }
        let first = self.plan.frees.len();
        locals.iter().rev().for_each(|&base| self.place_frees(&mut scope, base));
        self.plan.frees[first..].reverse();
    }

    /// A holder that an arm passes on, and that is not needed afterwards, is held by the arms.
    fn regions_of(&mut self, scope: &mut Scope, op: Op) {
        let (module, interval) = (self.module, self.buffers.timeline.of(op));
        let mut lowered = OrderedSet::default();
        if matches!(module.role(op), Role::Conditional | Role::Scope) && !module.results(op).is_empty() {
            let first = self.flows.partition_point(|&(time, _)| time < interval.start);
            let inside = self.flows[first..].iter().take_while(|&&(time, _)| time <= interval.end);
            lowered.extend(inside.map(|&(_, base)| base));
            lowered.retain(|&base| self.is_done(scope, base, op, None));
        }
        let lowered = Vec::from_iter(lowered);
        let homes: Vec<Option<Block>> = lowered.iter().map(|&base| self.homes[base as usize]).collect();
        module.regions(op).iter().for_each(|&region| self.region(region, &lowered));
        for (&base, home) in lowered.iter().zip(homes) {
            self.homes[base as usize] = home;
            self.given.insert((base, Giving::In(module.block_of(op))));
        }
    }

    fn is_live_in(&self, scope: &mut Scope, base: BaseId, block: Block) -> bool {
        let Some(home) = self.home_in(scope, base) else { return true };
        let live_in = scope.live_in.entry(base).or_insert_with(|| self.loans.live_in(base, home, &scope.blocks));
        live_in.contains(&scope.blocks, block)
    }

    /// Whether the scope holds the base, and needs it neither after `op` nor through a borrower.
    /// For a branch, only the way to `target` counts.
    fn is_done(&self, scope: &mut Scope, base: BaseId, op: Op, target: Option<Block>) -> bool {
        let (module, interval) = (self.module, self.buffers.timeline.of(op));
        let Some(last) = module.last_op(module.block_of(op)) else { return false };
        let end = self.buffers.timeline.of(last).end;
        let from = if matches!(module.role(op), Role::Loop(_)) { interval.start } else { interval.end };
        let successors = if target.is_some() { target.as_slice() } else { module.successors(last) };
        // A workspace stays with its holder, since addresses could not tell who has it later.
        let is_workspace = self.is_shifted(base) && self.buffers.base(base).kind == Kind::Alloc;
        self.may_hold(base)
            && !is_workspace
            && self.home_in(scope, base).is_some()
            && !self.loans.is_used(base, from + 1..=end)
            && !self.loans.is_lent_during(base, interval, end)
            && !successors.iter().any(|&next| self.is_live_in(scope, base, next))
    }

    /// Whether the base cannot be named past the edge.
    fn ends_at(&self, scope: &Scope, base: BaseId, edge: Edge) -> bool {
        self.home_in(scope, base).is_some_and(|home| match edge.target(self.module) {
            Some(target) => !scope.blocks.dominates(home, target),
            None => !matches!(self.module.role(edge.op), Role::Loop(_)),
        })
    }

    fn hand_over(&mut self, scope: &mut Scope, edge: Edge) {
        let (module, buffers) = (self.module, self.buffers);
        let (mut passed, mut sources) = (Vec::new(), Vec::new());
        // Per holder that ends or moves here, the operands that may receive its allocation.
        let mut heirs: Map<BaseId, List<usize>> = Map::default();
        for (position, at) in edge.uses(module).enumerate() {
            let value = module.used(at);
            let Some(base) = buffers.base_of(value) else { continue };
            let targets = module.flow_targets(at).iter().filter_map(|&join| buffers.base_of(join)).collect();
            let moves = self.may_hold(base)
                && !heirs.contains_key(&base)
                && (self.ends_at(scope, base, edge) || self.is_done(scope, base, edge.op, edge.target(module)));
            if moves {
                heirs.insert(base, List::from_elem(passed.len(), 1));
            }
            passed.push(Passed { position, value, targets, takes: moves.then_some(base), may_take: List::new() });
            sources.push(base);
        }
        let taken: Set<BaseId> = heirs.keys().copied().collect();
        for (index, source) in sources.into_iter().enumerate().filter(|&(_, base)| buffers.base(base).origin.fresh) {
            let (mut pending, mut seen) = (List::from_elem(source, 1), Set::default());
            while let Some(base) = pending.pop() {
                if !taken.contains(&base) && !self.ends_at(scope, base, edge) {
                    passed[index].targets.iter().for_each(|&target| self.loans.lend(base, target));
                    continue;
                }
                pending.extend(
                    self.loans.lenders(base).iter().copied().filter(|&next| next != source && seen.insert(next)),
                );
                if self.may_hold(base) {
                    self.inherit(edge, base, index, &mut passed, heirs.entry(base).or_default(), taken.contains(&base));
                }
            }
        }
        if !passed.is_empty() {
            self.plan.handovers.push(Handover { edge, passed });
        }
    }

    /// Operand `index` may lie in the allocation of `base`, which ends or moves on this edge.
    fn inherit(
        &mut self,
        edge: Edge,
        base: BaseId,
        index: usize,
        passed: &mut [Passed],
        heirs: &mut List<usize>,
        is_taken: bool,
    ) {
        let module = self.module;
        for &heir in heirs.iter() {
            for (&lender, &borrower) in passed[heir].targets.iter().zip(&passed[index].targets) {
                self.loans.lend(lender, borrower);
            }
        }
        if !is_taken {
            if module.is_memref(passed[index].value) && module.can_compare_buffers() && !self.is_shifted(base) {
                passed[index].may_take.push(base);
                heirs.push(index);
            } else {
                self.plan.abandoned.insert(base);
            }
        }
        let is_loop = matches!(module.role(edge.op), Role::Loop(_));
        self.given.insert((base, if is_loop { Giving::In(module.block_of(edge.op)) } else { Giving::On(edge) }));
    }

    fn place_frees(&mut self, scope: &mut Scope, base: BaseId) {
        let Some(home) = self.home_in(scope, base) else { return };
        if !self.may_hold(base) {
            if !self.loans.lenders(base).is_empty() {
                self.loans.last_use(
                    base,
                    block_interval(self.module, &self.buffers.timeline, home),
                    &mut self.last_uses,
                );
            }
            return;
        }
        let live_in = scope.live_in.remove(&base).unwrap_or_else(|| self.loans.live_in(base, home, &scope.blocks));
        for &block in std::iter::once(&home).chain(&live_in.visited) {
            self.place_in(base, block, |target| live_in.contains(&scope.blocks, target));
        }
    }

    fn place_in(&mut self, base: BaseId, block: Block, is_live_in: impl Fn(Block) -> bool) {
        let module = self.module;
        let (Some(first), Some(last)) = (module.first_op(block), module.last_op(block)) else { return };
        let interval = block_interval(module, &self.buffers.timeline, block);
        let last_use = self.loans.last_use(base, interval, &mut self.last_uses);
        let user = last_use.and_then(|(_, op)| module.ancestor_in(block, op));
        let goes_on = |edge: &Edge| {
            self.given.contains(&(base, Giving::On(*edge))) || edge.target(module).is_some_and(&is_live_in)
        };
        if self.given.contains(&(base, Giving::In(block))) {
            return;
        }
        if user != Some(last) && !Edge::all(module, last).any(|edge| goes_on(&edge)) {
            self.plan.frees.push((Place::Before(user.and_then(|op| module.next_op(op)).unwrap_or(first)), base));
        } else if module.role(last) == Role::Branch {
            let ends: List<Edge> = Edge::all(module, last).filter(|edge| !goes_on(edge)).collect();
            self.plan.frees.extend(ends.iter().map(|&edge| (Place::On(edge), base)));
        } else if Edge::all(module, last).next().is_none() || !Edge::all(module, last).all(|edge| goes_on(&edge)) {
            self.plan.abandoned.insert(base);
        }
    }
}
