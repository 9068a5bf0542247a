//! Slots that take turns, for an allocation whose buffer a loop may still hold when it is made again.

use crate::analysis::buffers::{BaseId, Buffers};
use crate::dialect::Role;
use crate::ir::{Block, Builder, List, Map, Module, Op, RegionKind, Set, Use, Value};
use crate::memory::rotate::carry_through;

/// An allocation has at most so many slots, and its buffer is followed through so many uses.
const SLOT_LIMIT: u64 = 8;
const USE_LIMIT: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Turns {
    /// The outermost loop that may hand the buffer to its next iteration.
    pub carrier: Op,
    pub slots: u64,
}

/// Where the buffers of a function go.
#[derive(Default)]
pub(super) struct Flows {
    /// By base, the ops that touch it.
    users: Map<BaseId, List<Op>>,
    /// By base, those that it may become, each with the op by which it does.
    heirs: Map<BaseId, List<(BaseId, Op)>>,
}

impl Flows {
    pub fn new(module: &Module, buffers: &Buffers) -> Flows {
        let mut flows = Flows::default();
        let used = |at: Use| Some((buffers.base_of(module.used(at))?, at.op));
        for id in buffers.ids() {
            for (source, op) in buffers.base(id).sources.iter().copied().filter_map(used) {
                flows.heirs.entry(source).or_default().push((id, op));
            }
            let touches = (buffers.group_id(id) == id).then(|| buffers.all_touches(id)).into_iter().flatten();
            for (base, op) in touches.filter_map(|touch| used(touch.at()?)) {
                flows.users.entry(base).or_default().push(op);
            }
        }
        flows
    }

    /// The most buffers that the op which makes `base` can have made while the oldest is still in use.
    pub fn slots(&self, module: &Module, buffers: &Buffers, base: BaseId, carrier: Op) -> Option<u64> {
        let alloc: Op = module.definer(buffers.base(base).value);
        let (mut pending, mut seen, mut slots, mut steps) = (vec![(base, 1)], Set::default(), 1, USE_LIMIT);
        while let Some((holder, made)) = pending.pop() {
            let mut made_by = |user: Op| {
                steps = steps.checked_sub(1)?;
                Some(made + runs_between(module, buffers, alloc, buffers.base(holder).value, user)?)
                    .filter(|&made| made <= SLOT_LIMIT)
            };
            for &user in self.users.get(&holder).into_iter().flatten() {
                slots = slots.max(made_by(user)?);
            }
            // What comes after the loop sees no more allocations.
            for &(heir, op) in self.heirs.get(&holder).into_iter().flatten().filter(|it| module.contains(carrier, it.1))
            {
                let next: (BaseId, u64) = (heir, made_by(op)?);
                pending.extend(seen.insert(next).then_some(next));
            }
        }
        let is_plain = |op: Op| {
            matches!(module.role(op), Role::Loop(_) | Role::Conditional | Role::Scope)
                && module.regions(op).iter().all(|&region| module.blocks(region).len() == 1)
        };
        path(module, carrier, alloc).into_iter().all(|block| is_plain(module.block_owner(block))).then_some(slots)
    }
}

/// How often `alloc` can run from the definition of `holder` to its use by `user`. None if that has no bound.
fn runs_between(module: &Module, buffers: &Buffers, alloc: Op, holder: Value, user: Op) -> Option<u64> {
    let (timeline, home) = (&buffers.timeline, module.block_owner(module.defining_block(holder)));
    let from = module.defining_op(holder).map_or_else(|| timeline.defined_at(module, holder), |op| timeline.of(op).end);
    let (at, until) = (timeline.of(alloc).start, timeline.of(user).start);
    if module.defining_op(holder) == Some(alloc) || from > at {
        return Some(0);
    }
    let (mut runs, mut inner) = (at < until, alloc);
    for op in module.ancestors(alloc).take_while(|&op| !module.contains(op, home)) {
        if module.region_kind(op) != RegionKind::Once && until > timeline.of(op).start {
            return None;
        }
        let is_other_arm: bool = module.role(op) == Role::Conditional
            && timeline.of(op).contains(until)
            && module.ancestor_in(module.block_of(inner), user).is_none();
        (runs, inner) = (runs && !is_other_arm, op);
    }
    Some(runs.into())
}

/// The blocks around `op` within `carrier`, from the inside out.
fn path(module: &Module, carrier: Op, op: Op) -> List<Block> {
    let inside = std::iter::once(op).chain(module.ancestors(op)).take_while(|&op| op != carrier);
    inside.map(|op| module.block_of(op)).collect()
}

/// Makes the loop count the runs of the block of `alloc`, modulo the slots. Returns the count as that block sees it.
pub(super) fn count(module: &mut Module, Turns { carrier, slots }: Turns, alloc: Op) -> Option<Value> {
    let blocks: List<Block> = path(module, carrier, alloc);
    let mut turn: Value = module.before(carrier).index(0);
    for &block in blocks.iter().rev() {
        let owner: Op = module.block_owner(block);
        if let Role::Loop(_) = module.role(owner) {
            carry_through(module, owner, turn, "turn")?;
            turn = *module.args(block).last()?;
        } else {
            for arm in module.blocks_in(owner).collect::<List<Block>>() {
                module.push_operand(module.last_op(arm)?, turn);
            }
            module.add_result(owner, module.type_of(turn));
        }
    }
    let end: Op = module.last_op(blocks[0])?;
    let mut builder: Builder = module.before(end);
    let (one, slots) = (builder.index(1), builder.index(slots as i64));
    let next: Value = builder.arith("addi", turn, one);
    let mut next: Value = builder.arith("remui", next, slots);
    for block in blocks {
        let end: Op = module.last_op(block)?;
        module.set_operand(Use::new(end, module.operands(end).len() - 1), next);
        next = *module.results(module.block_owner(block)).last()?;
    }
    Some(turn)
}
