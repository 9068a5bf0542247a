//! Moves allocations out of loops, with the computation of their sizes.

use super::motion;
use super::policy::Policy;
use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::analysis::sizes::is_always_size;
use crate::dialect::{Loop, Role};
use crate::ir::{List, Map, Module, Op, Point, RegionKind, Set, Use};

/// A larger stack buffer does not leave a conditional, since it would fill the stack when its arm never runs.
const LARGEST_UNGUARDED: f64 = 65536.0;

/// Per sequential loop, the families of the buffers that it carries.
pub(crate) struct Carried(Map<Op, Set<BaseId>>);

impl Carried {
    pub fn new(module: &Module, buffers: &Buffers) -> Carried {
        let mut carried: Map<Op, Set<BaseId>> = Map::default();
        for base in buffers.ids().skip(1).filter(|&base| !buffers.base(base).sources.is_empty()) {
            let value = buffers.base(base).value;
            let owner = module.defining_op(value).unwrap_or_else(|| module.block_owner(module.defining_block(value)));
            if module.region_kind(owner) == RegionKind::Repeat {
                carried.entry(owner).or_default().insert(buffers.family_id(base));
            }
        }
        Carried(carried)
    }

    /// The ops before which the base, made by `def`, could be allocated instead, from the inside
    /// out: it never lives into a second run of any of them.
    pub fn exits<'a>(
        &'a self,
        module: &'a Module,
        buffers: &'a Buffers,
        base: BaseId,
        def: Op,
    ) -> impl Iterator<Item = Op> + 'a {
        let (family, is_stack) = (buffers.family(base), module.role(def) == Role::StackAlloc);
        // A stack buffer only moves, so it is enough that nothing has kept it for a later iteration.
        let is_unkept = is_stack && !family.is_exposed && !buffers.group(base).is_shared;
        let is_confined = (buffers.is_ours(base) || is_unkept) && !family.is_returned;
        let step = move |&op: &Op| {
            let (block, owner) = (module.block_of(op), module.parent_op(op)?);
            let entry = module.blocks(module.region_of(block))[0];
            if block != entry {
                return module.last_op(entry).filter(|_| !family.has_branch || buffers.timeline.cycle(block).is_none());
            }
            let is_bound = self.by(buffers, owner, base) || is_stack && module.frees_stack(owner);
            Some(owner)
                .filter(|_| matches!(module.region_kind(owner), RegionKind::Once | RegionKind::Repeat) && !is_bound)
        };
        std::iter::successors(Some(def).filter(|_| is_confined), step).skip(1)
    }

    /// Whether the loop hands memory of the base's family from one iteration to the next.
    pub fn by(&self, buffers: &Buffers, owner: Op, base: BaseId) -> bool {
        self.0.get(&owner).is_some_and(|families| families.contains(&buffers.family_id(base)))
    }

    /// Whether one buffer could serve every run of `def` in a call of the function.
    pub fn reaches_entry(&self, module: &Module, buffers: &Buffers, base: BaseId, def: Op) -> bool {
        let outermost = self.exits(module, buffers, base, def).last().unwrap_or(def);
        let is_confined = buffers.is_ours(base) && !buffers.family(base).is_returned;
        is_confined && Some(module.block_of(outermost)) == module.entry_block(buffers.timeline.function, 0)
    }
}

pub(crate) fn frequency(module: &Module, buffers: &Buffers, policy: Policy, op: Op) -> f64 {
    policy.frequencies.of(module, buffers.timeline.function, op)
}

/// The op before which a buffer that `def` makes is best allocated, given where it `can_stand`.
pub(crate) fn best_exit(
    module: &Module,
    buffers: &Buffers,
    policy: Policy,
    carried: &Carried,
    base: BaseId,
    def: Op,
    can_stand: impl Fn(Op) -> bool,
) -> Option<Op> {
    let exits = carried.exits(module, buffers, base, def).take_while(|&exit| can_stand(exit));
    let (exit, there) =
        exits.map(|exit| (exit, frequency(module, buffers, policy, exit))).min_by(|a, b| a.1.total_cmp(&b.1))?;
    let (bytes, here) =
        (policy.frequencies.bytes(module, buffers.base(base).value), frequency(module, buffers, policy, def));
    policy.pays((here - there) / there.max(1.0), bytes, bytes).then_some(exit)
}

/// A stack buffer lasts until its function returns, so each run of `def` would take more of the stack. It leaves
/// every loop that it can, whatever the frequencies.
fn outside_loops(
    module: &Module,
    buffers: &Buffers,
    carried: &Carried,
    base: BaseId,
    def: Op,
    can_stand: impl Fn(Op) -> bool,
) -> Option<Op> {
    let (mut inner, mut found) = (def, None);
    for exit in carried.exits(module, buffers, base, def).take_while(|&exit| can_stand(exit)) {
        if module.region_kind(exit) == RegionKind::Repeat || buffers.timeline.cycle(module.block_of(inner)).is_some() {
            found = Some(exit);
        }
        inner = exit;
    }
    found
}

/// Returns whether anything moved.
pub(crate) fn hoist(module: &mut Module, buffers: &mut Buffers, policy: Policy) -> bool {
    let carried = Carried::new(module, buffers);
    let mut changed = false;
    for base in buffers.ids().skip(1) {
        let Some(alloc) = module.defining_op(buffers.base(base).value) else { continue };
        let can_stand = |exit: Op| size_motion(module, buffers, alloc, exit).is_some();
        let exit = match (buffers.base(base).kind, module.role(alloc)) {
            (Kind::Alloc, _) => best_exit(module, buffers, policy, &carried, base, alloc, can_stand),
            (_, Role::StackAlloc) => {
                let is_small: bool = policy.frequencies.bytes(module, buffers.base(base).value) <= LARGEST_UNGUARDED;
                let can_stand = |exit: Op| (is_small || module.role(exit) != Role::Conditional) && can_stand(exit);
                outside_loops(module, buffers, &carried, base, alloc, can_stand)
            }
            _ => None,
        };
        let Some(exit) = exit else { continue };
        let Some((moved, guards)) = size_motion(module, buffers, alloc, exit) else { continue };
        motion::move_before(module, buffers, &moved, exit);
        guard_sizes(module, alloc, &guards, exit);
        module.place(alloc, Point::Before(exit));
        buffers.timeline.moved_before(alloc, exit);
        changed = true;
    }
    changed
}

/// The ops that must leave with `alloc`, and the loops whose running its sizes may depend on.
fn size_motion(module: &Module, buffers: &Buffers, alloc: Op, exit: Op) -> Option<(Vec<Op>, List<Op>)> {
    let (mut needed, mut guards) = (List::from_slice(module.operands(alloc)), List::new());
    if !needed.iter().all(|&size| is_always_size(module, &buffers.timeline, size, exit)) {
        let is_straight = |op: Op| module.blocks(module.region_of(module.block_of(op))).len() == 1;
        for inner in buffers.timeline.outwards(module, alloc).take_while(|&op| op != exit) {
            let outer = module.parent_op(inner).filter(|_| is_straight(inner))?;
            match module.role(outer) {
                Role::Scope => {}
                _ if module
                    .constant_trip_count(outer, |bound| module.constant_int(bound))
                    .is_some_and(|trips| trips > 0) => {}
                Role::Loop(Loop::For) if module.attr(outer, "unsignedCmp").is_none() => {
                    needed.extend_from_slice(&module.operands(outer)[..2]);
                    guards.push(outer);
                }
                _ => return None,
            }
        }
    }
    Some((motion::prerequisites(module, buffers, &needed, exit)?, guards))
}

/// Makes the sizes zero where one of the loops does not run, since they may be negative then.
fn guard_sizes(module: &mut Module, alloc: Op, loops: &[Op], exit: Op) {
    for &guard in loops {
        let (lower, upper) = (module.operand(guard, 0), module.operand(guard, 1));
        let mut builder = module.before(exit);
        let (runs, zero) = (builder.is_less(lower, upper), builder.index(0));
        for index in 0..builder.module.operands(alloc).len() {
            let size = builder.module.operand(alloc, index);
            let guarded = builder.value("arith.select", &[runs, size, zero], builder.module.type_of(size));
            builder.module.set_operand(Use::new(alloc, index), guarded);
        }
    }
}
