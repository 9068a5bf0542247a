//! Carries a buffer that dies in one iteration of a loop over to the next, to replace an allocation.

use super::policy::Policy;
use crate::analysis::buffers::{BaseId, Buffers, Kind, Touch};
use crate::analysis::sizes::{Size, is_always_size};
use crate::analysis::timeline::Time;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::flow::Incoming;
use crate::dialect::views::Extent;
use crate::dialect::{Loop, Role};
use crate::ir::{Block, DYNAMIC, Layout, List, Map, Module, Op, OrderedMap, Set, Use, Value};

/// How many dying buffers are tried for one allocation.
const CANDIDATE_LIMIT: usize = 64;

/// Something that runs again and again, one run after the other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Round {
    /// The body of this loop.
    Body(Op),
    /// The cycle of branches that starts at this time.
    Cycle(Time),
}

impl Round {
    /// The innermost one around `block`, and its own block that is or holds `block`. Only
    /// conditionals that have results may lie between the two.
    pub fn around(module: &Module, buffers: &Buffers, mut block: Block) -> Option<(Round, Block)> {
        loop {
            let owner = module.block_owner(block);
            if let Some(cycle) = buffers.timeline.cycle(block) {
                return Some((Round::Cycle(cycle.start), block));
            }
            match module.role(owner) {
                Role::Loop(Loop::For | Loop::AffineFor | Loop::While) => {
                    return (module.blocks_in(owner).next_back() == Some(block)).then_some((Round::Body(owner), block));
                }
                Role::Conditional | Role::Scope
                    if !module.results(owner).is_empty()
                        && module.blocks_in(owner).count() == module.regions(owner).len() => {}
                _ => return None,
            }
            block = module.block_of(owner);
        }
    }

    /// An op that runs once before it starts. `block` is one of its own.
    pub fn entry(self, module: &Module, block: Block) -> Option<Op> {
        match self {
            Round::Body(owner) => Some(owner),
            Round::Cycle(_) => module.last_op(module.blocks(module.region_of(block))[0]),
        }
    }
}

#[derive(Default)]
struct Candidates {
    /// The families of the arguments of the round's own blocks.
    carried: Set<BaseId>,
    born: Vec<BaseId>,
    joins: Vec<BaseId>,
}

/// Returns whether any loop changed. The analysis is then out of date.
pub(crate) fn rotate(module: &mut Module, buffers: &mut Buffers, policy: Policy) -> bool {
    let mut rounds: OrderedMap<Round, Candidates> = OrderedMap::default();
    for base in buffers.ids().skip(1) {
        let (value, kind, group) = (buffers.base(base).value, buffers.base(base).kind, buffers.group(base));
        let Some((round, own)) = Round::around(module, buffers, module.defining_block(value)) else { continue };
        let candidates = rounds.entry(round).or_default();
        if module.defining_op(value).is_none() && module.defining_block(value) == own {
            candidates.carried.insert(buffers.family_id(base));
        }
        match kind {
            _ if !buffers.is_ours(base) || group.is_tangled => {}
            Kind::Alloc if group.flows => candidates.born.push(base),
            Kind::UniqueJoin => candidates.joins.push(base),
            _ => {}
        }
    }
    let mut pairs = Vec::new();
    for Candidates { carried, born, mut joins } in rounds.into_values() {
        // The joins that are taken go from the end, which is cheap.
        joins.reverse();
        for new in born.into_iter().filter(|&new| carried.contains(&buffers.family_id(new))) {
            let tried = (0..joins.len()).rev().take(CANDIDATE_LIMIT);
            let fitting = tried.filter_map(|at| Some((at, Pair::new(module, buffers, policy, new, joins[at])?)));
            if let Some((at, pair)) =
                fitting.min_by_key(|&(at, _)| buffers.family_id(joins[at]) != buffers.family_id(new))
            {
                joins.remove(at);
                pairs.push(pair);
            }
        }
    }
    if pairs.is_empty() {
        return false;
    }
    let cycles = Cycles::new(module, buffers);
    pairs.iter().for_each(|pair| _ = pair.carry(module, buffers, &cycles));
    true
}

/// An allocation, and a buffer that is dead by the end of its block and can serve it next time.
struct Pair {
    alloc: Op,
    old: Value,
    sizes: List<Size>,
}

impl Pair {
    fn new(module: &Module, buffers: &Buffers, policy: Policy, new: BaseId, old: BaseId) -> Option<Pair> {
        let (value, given) = (buffers.base(new).value, buffers.base(old).value);
        let (alloc, block) = (module.defining_op(value)?, module.defining_block(value));
        let (round, own) = Round::around(module, buffers, block)?;
        let (entry, sizes) = (round.entry(module, own)?, buffers.sizes.of(module, given));
        // A size that the loop's own argument has is valid even if the loop does not run.
        let is_steady = |size: &Size| match *size {
            Size::Value(size)
                if module.defining_op(given).is_some() && !is_always_size(module, &buffers.timeline, size, entry) =>
            {
                false
            }
            _ => size.source().is_none_or(|source| buffers.timeline.is_visible(module, source, entry)),
        };
        let often = |op: Op| policy.frequencies.of(module, buffers.timeline.function, op);
        let bytes = policy.frequencies.bytes(module, value);
        let fits = has_same_elements(module, buffers, value, given)
            && sizes.iter().all(is_steady)
            && buffers.keeps_results_owned_jointly(module, old, new)
            && is_left_over(module, buffers, old, block)
            && policy.pays(often(alloc) / often(entry) - 1.0, bytes, bytes);
        fits.then_some(Pair { alloc, old: given, sizes })
    }

    /// Replaces the allocation by a further carried buffer, which `old` becomes in turn.
    fn carry(&self, module: &mut Module, buffers: &Buffers, cycles: &Cycles) -> Option<()> {
        let (mut block, ty) = (module.block_of(self.alloc), module.type_of(self.old));
        let (round, own) = Round::around(module, buffers, block)?;
        let (taken, passed_on) = match round {
            Round::Body(owner) => self.through_loop(module, owner)?,
            Round::Cycle(start) => cycles.thread(module, self, start, own)?,
        };
        let mut given = self.old;
        while block != own {
            let owner = module.block_owner(block);
            for arm in module.blocks_in(owner).collect::<List<Block>>() {
                module.push_operand(module.last_op(arm)?, if arm == block { given } else { taken });
            }
            (given, block) = (module.add_result(owner, ty), module.block_of(owner));
        }
        passed_on.into_iter().for_each(|at| module.set_operand(at, given));
        let new = module.result(self.alloc, 0);
        let wanted = module.type_of(new);
        let sizes: List<Extent> = module.shape(wanted)?.iter().map(|&size| Extent::Static(size)).collect();
        let taken = if wanted == ty { taken } else { module.before(self.alloc).reinterpret(taken, wanted, &sizes) };
        module.replace_uses(new, taken);
        module.erase(self.alloc);
        Some(())
    }

    /// Makes the loop carry a spare. Returns it as the body sees it, and where the body yields it.
    fn through_loop(&self, module: &mut Module, owner: Op) -> Option<(Value, List<Use>)> {
        let spare: Value = self.spare_before(module, owner);
        let (taken, passed_on) = carry_through(module, owner, spare, "next")?;
        Some((taken, List::from_elem(passed_on, 1)))
    }

    fn spare_before(&self, module: &mut Module, op: Op) -> Value {
        let ty = module.type_of(self.old);
        let shape = module.shape(ty).unwrap_or_default().to_vec();
        let mut builder = module.before(op);
        let dynamic = self.sizes.iter().zip(shape).filter(|(_, size)| *size == DYNAMIC);
        let sizes: List<Value> = dynamic.map(|(size, _)| size.build(&mut builder)).collect();
        let spare = builder.alloc(ty, &sizes, DEFAULT_ALIGNMENT);
        module.name_value(spare, "spare");
        spare
    }
}

/// Makes a sequential loop carry `init` unchanged. Returns it as the last block sees it, and where that yields it.
pub(super) fn carry_through(module: &mut Module, owner: Op, init: Value, name: &str) -> Option<(Value, Use)> {
    let (ty, mut last) = (module.type_of(init), None);
    module.push_loop_init(owner, init);
    module.add_result(owner, ty);
    for block in module.blocks_in(owner).collect::<List<Block>>() {
        let (arg, end) = (module.add_arg(block, ty), module.last_op(block)?);
        module.name_value(arg, name);
        last = Some((arg, Use::new(end, module.operands(end).len())));
        module.push_operand(end, arg);
    }
    last
}

fn has_same_elements(module: &Module, buffers: &Buffers, new: Value, old: Value) -> bool {
    let kind = |value: Value| {
        let memref = module.memref_of(value).filter(|memref| memref.layout == Layout::Identity)?;
        Some((memref.element, memref.space, module.element_count(module.type_of(value))?))
    };
    match kind(new) {
        Some(wanted) => kind(old) == Some(wanted),
        None => module.type_of(new) == module.type_of(old) && buffers.have_same_sizes(module, new, old),
    }
}

/// Whether, each time `block` ends, the base has died and no join has taken its memory.
fn is_left_over(module: &Module, buffers: &Buffers, old: BaseId, block: Block) -> bool {
    let (timeline, home) = (&buffers.timeline, module.defining_block(buffers.base(old).value));
    let Some(last) = module.last_op(block) else { return false };
    let end = timeline.of(last).start;
    let stays = |touch: Touch| {
        let is_other_arm = module.is_yield(touch.op)
            && module.ancestor_in(module.block_of(touch.op), last).is_none()
            && module.parent_op(touch.op).is_some_and(|owner| module.contains(owner, last));
        is_other_arm || touch.at().is_some_and(|at| module.flow_targets(at).is_empty())
    };
    timeline.is_visible(module, buffers.base(old).value, last)
        && timeline.runs_once_within(module, last, home)
        && !buffers.is_touched_from(module, old, last, end - 1)
        && (!buffers.group(old).flows || buffers.every_touch(old, 0..=end, stays))
}

/// The blocks of each cycle of branches, and the branches to them.
#[derive(Default)]
struct Cycles {
    blocks: Map<Time, Vec<Block>>,
    incoming: Incoming,
}

impl Cycles {
    fn new(module: &Module, buffers: &Buffers) -> Cycles {
        let mut cycles = Cycles { incoming: Incoming::among(module, &buffers.timeline.ops), ..Cycles::default() };
        for &op in buffers.timeline.ops.iter().filter(|&&op| module.next_op(op).is_none()) {
            if let Some(cycle) = buffers.timeline.cycle(module.block_of(op)) {
                cycles.blocks.entry(cycle.start).or_default().push(module.block_of(op));
            }
        }
        cycles
    }

    /// Passes a spare along every branch of the cycle. Returns it as `own` sees it, and where `own` passes it on.
    fn thread(&self, module: &mut Module, pair: &Pair, start: Time, own: Block) -> Option<(Value, List<Use>)> {
        let blocks = &self.blocks[&start];
        let edges = || blocks.iter().flat_map(|&block| self.incoming.of(block));
        edges().all(|&(branch, _)| module.role(branch) == Role::Branch).then_some(())?;
        let mut args: Map<Block, Value> = Map::default();
        for &block in blocks {
            let end = |&(branch, successor): &(Op, usize)| (branch, module.successor_operands(branch, successor).end);
            let ends: List<(Op, usize)> = self.incoming.of(block).iter().map(end).collect();
            ends.into_iter().rev().for_each(|(branch, end)| module.insert_operand(branch, end, pair.old));
            args.insert(block, module.add_arg(block, module.type_of(pair.old)));
            module.name_value(args[&block], "next");
        }
        let mut passed_on = List::new();
        for &(branch, successor) in edges() {
            let (at, from) =
                (Use::new(branch, module.successor_operands(branch, successor).end - 1), module.block_of(branch));
            let spare = args.get(&from).copied().unwrap_or_else(|| pair.spare_before(module, branch));
            module.set_operand(at, spare);
            passed_on.extend((from == own).then_some(at));
        }
        Some((args[&own], passed_on))
    }
}
