//! Erases the ops and joins that nothing needs. Marking from the ops that must stay lets dead
//! cycles go too.

use super::body::{Body, is_touched};
use crate::dialect::{Loop, Role};
use crate::ir::{Def, List, Map, Module, Op, OrderedMap, OrderedSet, Set, Use, Value};

pub(super) fn sweep(module: &mut Module, body: &Body) {
    let Marker { live_ops, live_joins, .. } = Marker::run(module, body);
    let is_dead = |value: Value| body.joins.contains_key(&value) && !live_joins.contains(&value);
    for &op in &body.ops {
        if !live_ops.contains(&op) && !module.is_erased(op) {
            module.erase(op);
        }
    }
    let (mut edges, mut places) = (OrderedMap::<Op, Set<usize>>::default(), OrderedSet::default());
    for (&join, sources) in body.joins.iter().filter(|(join, _)| !live_joins.contains(*join)) {
        if live_ops.contains(&module.definer(join)) {
            sources.iter().for_each(|at| edges.entry(at.op).or_default().extend([at.index()]));
            places.insert(match module.def(join) {
                Def::Result(op, _) => (op, None),
                Def::Argument(block, _) => (module.block_owner(block), Some(block)),
            });
        }
    }
    for (op, dead) in edges {
        let kept = module.operands(op).iter().enumerate().filter(|(index, _)| !dead.contains(index));
        module.set_operands(op, &kept.map(|(_, &operand)| operand).collect::<List<_>>());
        if let Role::Loop(_) = module.role(op) {
            module.resize_last_segment(op, -(dead.len() as isize));
        }
    }
    for (op, block) in places {
        match block {
            Some(block) => module.retain_args(block, |arg| !is_dead(arg)),
            None => {
                module.retain_results(op, |result| !is_dead(result));
                drop_empty_else(module, op);
            }
        }
    }
}

fn drop_empty_else(module: &mut Module, op: Op) {
    let Some(block) = module.if_condition(op).and_then(|_| module.entry_block(op, 1)) else { return };
    if let Some(exit) = module.first_op(block).filter(|&first| module.next_op(first).is_none())
        && module.results(op).is_empty()
    {
        module.erase(exit);
        module.set_blocks(module.region_of(block), &[]);
    }
}

struct Marker<'a> {
    module: &'a Module,
    body: &'a Body,
    live_ops: Set<Op>,
    live_joins: Set<Value>,
    /// Per allocation, its deallocations, which live if it does.
    frees: Map<Op, List<Op>>,
    pending_ops: Vec<Op>,
    pending_joins: Vec<Value>,
}

impl<'a> Marker<'a> {
    fn run(module: &'a Module, body: &'a Body) -> Marker<'a> {
        let mut marker = Marker {
            module,
            body,
            live_ops: Set::default(),
            live_joins: Set::default(),
            frees: Map::default(),
            pending_ops: Vec::with_capacity(body.ops.len()),
            pending_joins: Vec::new(),
        };
        for &op in body.ops.iter().filter(|&&op| !module.is_erased(op)) {
            match freed_allocation(module, op) {
                Some(allocation) => marker.frees.entry(allocation).or_default().push(op),
                None if must_stay(module, op) => marker.mark_op(op),
                None => {}
            }
        }
        body.joins.keys().filter(|&&join| is_spared(module, join)).for_each(|&join| marker.mark_value(join));
        loop {
            if let Some(op) = marker.pending_ops.pop() {
                marker.visit_op(op);
            } else if let Some(join) = marker.pending_joins.pop() {
                marker.visit_join(join);
            } else {
                return marker;
            }
        }
    }

    fn mark_op(&mut self, op: Op) {
        if self.live_ops.insert(op) {
            self.pending_ops.push(op);
        }
    }

    fn mark_value(&mut self, value: Value) {
        if !self.body.joins.contains_key(&value) {
            self.module.defining_op(value).into_iter().for_each(|op| self.mark_op(op));
        } else if self.live_joins.insert(value) {
            self.pending_joins.push(value);
        }
    }

    fn visit_op(&mut self, op: Op) {
        let module = self.module;
        if let Some(parent) = module.parent_op(op).filter(|_| op != self.body.ops[0]) {
            self.mark_op(parent);
        }
        let may_flow = matches!(module.role(op), Role::Loop(_) | Role::Yield | Role::Condition | Role::Branch);
        for (index, &operand) in module.operands(op).iter().enumerate() {
            let is_join = |target: &Value| self.body.joins.contains_key(target);
            if !(may_flow && module.flow_targets(Use::new(op, index)).iter().any(is_join)) {
                self.mark_value(operand);
            }
        }
        for &region in module.regions(op) {
            for &block in module.blocks(region) {
                // Nothing is erased from a scalar body, so all that it uses must stay.
                if module.has_scalar_body(op) {
                    // A fold may have made it scalar since its ops were listed.
                    module.ops_in(block).for_each(|inner| _ = self.live_ops.insert(inner));
                    let used = module.ops_in(block).flat_map(|inner| module.operands(inner));
                    used.filter(|&&value| module.defining_block(value) != block)
                        .for_each(|&value| self.mark_value(value));
                } else if let Some(exit) = module.last_op(block) {
                    self.mark_op(exit);
                }
            }
        }
        if !self.frees.is_empty() {
            self.frees.remove(&op).into_iter().flatten().for_each(|free| self.mark_op(free));
        }
    }

    /// Joins that share an operand, as a loop's argument and its result do, stay or go together.
    fn visit_join(&mut self, join: Value) {
        let (module, body) = (self.module, self.body);
        self.mark_op(module.definer(join));
        for &at in &body.joins[&join] {
            self.mark_value(module.used(at));
            module.flow_targets(at).into_iter().for_each(|twin| self.mark_value(twin));
        }
    }
}

fn freed_allocation(module: &Module, op: Op) -> Option<Op> {
    let (Role::Dealloc, &[buffer], []) = (module.role(op), module.operands(op), module.results(op)) else {
        return None;
    };
    module.defining_op(module.strip_casts(buffer)).filter(|&op| matches!(module.role(op), Role::Alloc | Role::Clone))
}

/// Whether the op has an effect of its own, or is dead code as the user wrote it.
fn must_stay(module: &Module, op: Op) -> bool {
    let results = module.results(op);
    match module.role(op) {
        Role::Yield | Role::Condition | Role::Branch => false,
        Role::Conditional | Role::Scope | Role::Loop(Loop::For | Loop::AffineFor) => {
            let may_spin = module.regions(op).iter().any(|&region| module.blocks(region).len() > 1);
            let was_empty = |block| module.first_op(block) == module.last_op(block) && !module.has_lost_op(block);
            may_spin || (results.is_empty() && !module.is_edited(op) && module.blocks_in(op).all(was_empty))
        }
        _ => !module.is_removable(op) || results.iter().all(|&result| is_unused_as_written(module, result)),
    }
}

fn is_unused_as_written(module: &Module, value: Value) -> bool {
    module.uses(value).is_empty() && !is_touched(module, value)
}

/// Whether the join may be dead code as the user wrote it. A counted loop's results speak for its arguments.
fn is_spared(module: &Module, join: Value) -> bool {
    match module.def(join) {
        Def::Result(..) => is_unused_as_written(module, join),
        Def::Argument(block, _) => {
            !is_touched(module, join)
                && !matches!(module.role(module.block_owner(block)), Role::Loop(Loop::For | Loop::AffineFor))
        }
    }
}
