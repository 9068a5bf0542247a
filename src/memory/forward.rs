//! Builds a buffer that is filled and then copied elsewhere in that other place.

use super::elide::space;
use super::{motion, retype};
use crate::analysis::buffers::{BaseId, Buffers, Kind, Touch};
use crate::analysis::refinement::is_identity;
use crate::dialect::views::Extent;
use crate::dialect::{Role, View};
use crate::ir::{Block, DYNAMIC, Def, Layout, List, Module, Op, RegionKind, Shape, Type, Value};

/// A copy of the whole of one base.
#[derive(Clone, Copy)]
pub(crate) struct Forwarding {
    pub copy: Op,
    pub source: Value,
    pub target: Value,
    pub from: BaseId,
    pub to: BaseId,
}

impl Forwarding {
    pub fn of(module: &Module, buffers: &Buffers, copy: Op) -> Option<Forwarding> {
        let (source, target) = module.as_copy(copy)?;
        let (from, to) = (buffers.whole_base(source)?, buffers.base_of(target)?);
        let is_free = !buffers.family(from).is_pinned
            && !buffers.family(to).is_pinned
            && !buffers.may_repeat_elements(module, target)
            && space(module, source) == space(module, target);
        is_free.then_some(Forwarding { copy, source, target, from, to })
    }

    /// Replaces an allocation by the copy's target. Returns whether the copy is gone.
    pub fn forward_alloc(self, module: &mut Module, buffers: &mut Buffers) -> bool {
        let built = buffers.base(self.from).value;
        if buffers.base(self.from).kind != Kind::Alloc {
            return false;
        }
        let anchor = buffers.first_user(module, self.from).or_else(|| module.last_op(module.defining_block(built)));
        let Some(anchor) = anchor else { return false };
        let Some(fills) = self.obstacles(module, buffers, anchor) else { return false };
        let Some(place) = self.place_before(module, buffers, anchor, &fills) else { return false };
        buffers.forget(module, self.copy);
        buffers.add_view(place, self.from);
        motion::replace_alloc(module, buffers, built, place, anchor);
        module.erase(self.copy);
        buffers.absorb(self.from, self.to);
        true
    }

    /// If the source may live in the target from `anchor` on, the fills of the target that must
    /// first move out of the way.
    pub fn obstacles(self, module: &Module, buffers: &Buffers, anchor: Op) -> Option<List<Op>> {
        let (timeline, built) = (&buffers.timeline, buffers.base(self.from).value);
        let is_alone = buffers.is_ours(self.from)
            && !buffers.group(self.from).flows
            && buffers.group_id(self.from) != buffers.group_id(self.to);
        let starts_here =
            buffers.all_touches(self.from).next().is_some_and(|first| first.time >= timeline.of(anchor).start);
        if !is_alone || !starts_here {
            return None;
        }
        if !self.always_follows(module, buffers, module.defining_block(built)) {
            return self.never_meet(module, buffers, anchor).then(List::new);
        }
        let mut fills = List::new();
        let is_clear =
            buffers.every_touch(self.to, timeline.of(anchor).start..=timeline.of(self.copy).start - 1, |touch| {
                self.is_harmless(module, buffers, anchor, touch)
                    || self.is_first_fill(module, buffers, touch).then(|| fills.push(touch.op)).is_some()
            });
        (is_clear && self.agree_afterwards(module, buffers)).then_some(fills)
    }

    /// Whether the copy runs once after each run of `block`, with all that runs between them in between.
    fn always_follows(self, module: &Module, buffers: &Buffers, block: Block) -> bool {
        let (timeline, own) = (&buffers.timeline, module.block_of(self.copy));
        block == own
            || (module.region_of(block) == module.region_of(own)
                && timeline.is_sole_exit(own)
                && timeline.cycle(block).is_none())
    }

    /// Whether a touch of the target's group, while the source is built, can stay.
    fn is_harmless(self, module: &Module, buffers: &Buffers, anchor: Op, touch: Touch) -> bool {
        let Some(touched) = touch.at().map(|at| module.used(at)) else { return false };
        let is_target = |read: Value, written: Value| {
            buffers.whole_base(written).is_some()
                && buffers.slices(module).are_same(strip_reshapes(module, read), strip_reshapes(module, self.target))
        };
        let looks_at_shape = matches!(module.role(touch.op), Role::Dim | Role::Rank);
        // Pricing asks about call results, and knows by the callee's donors whether this one holds.
        let is_producer =
            touch.op == anchor && buffers.base(self.from).kind == Kind::CallResult && is_target(touched, self.source);
        looks_at_shape
            || is_producer
            || buffers.slices(module).are_disjoint(touched, self.target)
            || (touch.op == anchor
                && buffers.is_touched(self.from, touch.time..=touch.time)
                && buffers.overlays(module, anchor, self.to, self.from, is_target))
    }

    /// Whether the touch is the op that gives a new buffer its first contents, out of scalars.
    fn is_first_fill(self, module: &Module, buffers: &Buffers, touch: Touch) -> bool {
        let op = touch.op;
        buffers.base(self.to).kind == Kind::Alloc
            && buffers.all_touches(self.to).next() == Some(touch)
            && module.block_of(op) == module.block_of(self.copy)
            && matches!(module.role(op), Role::Structured(_))
            && module.regions(op).is_empty()
            && module.operands(op).iter().filter(|&&operand| module.is_memref(operand)).count() == 1
    }

    /// Whether the source, if it is used after the copy, still equals the target then.
    fn agree_afterwards(self, module: &Module, buffers: &Buffers) -> bool {
        let end = buffers.release(module, self.from).unwrap_or(0);
        let after = buffers.timeline.of(self.copy).end + 1..=end;
        !buffers.may_change(module, self.from, after.clone()) && !buffers.may_change(module, self.to, after)
    }

    /// For a copy on only some paths: the target holds nothing yet, and is first touched when the
    /// source has died or is being copied to it.
    fn never_meet(self, module: &Module, buffers: &Buffers, anchor: Op) -> bool {
        let (timeline, place) = (&buffers.timeline, buffers.base(self.to).value);
        let is_blank = buffers.base(self.to).kind == Kind::Alloc || buffers.context.grant(place).undefined;
        let end = buffers.release(module, self.from).unwrap_or(0);
        is_blank
            && buffers.whole_base(self.target).is_some()
            && !buffers.group(self.to).is_tangled
            && timeline.runs_once_within(module, anchor, module.defining_block(place))
            && buffers.every_touch(self.to, 0..=end, |touch| {
                let during = timeline.of(touch.op);
                let is_same_copy = module.as_copy(touch.op) == Some((self.source, self.target));
                touch.time >= timeline.of(anchor).start
                    && !buffers.is_live_after(module, self.from, touch.op)
                    && (is_same_copy || !buffers.is_touched(self.from, during.start..=during.end))
            })
    }

    /// A copy that is certain to run shows that its target has the sizes of its source.
    fn target_type(self, module: &mut Module, buffers: &Buffers) -> Type {
        let (source, target) = (module.type_of(self.source), module.type_of(self.target));
        let is_certain: bool =
            self.always_follows(module, buffers, module.defining_block(buffers.base(self.from).value));
        if is_certain
            && is_identity(module, source)
            && is_identity(module, target)
            && module.always_casts(source, target)
        {
            source
        } else {
            target
        }
    }

    /// The target in the shape of the source's base, made available before `anchor`.
    fn place_before(self, module: &mut Module, buffers: &mut Buffers, anchor: Op, fills: &[Op]) -> Option<Value> {
        let built = buffers.base(self.from).value;
        let mut needed: Vec<Value> = fills.iter().flat_map(|&fill| module.operands(fill)).copied().collect();
        needed.push(self.target);
        let mut moved = motion::prerequisites(module, buffers, &needed, anchor)?;
        // A target that takes its size from the source cannot exist before it.
        if moved.iter().flat_map(|&op| module.operands(op)).any(|&used| buffers.base_of(used) == Some(self.from)) {
            return None;
        }
        let start: Type = self.target_type(module, buffers);
        let steps = unshaping(module, self.source, built, start)?;
        if !retype::widen::make_room(module, buffers, built, steps.last().map_or(start, |step| step.1)) {
            return None;
        }
        moved.extend(fills);
        motion::move_before(module, buffers, &moved, anchor);
        let mut place: Value = module.before(anchor).cast(self.target, start);
        if place != self.target {
            buffers.timeline.moved_before(module.defining_op(place)?, anchor);
        }
        for (view, ty) in steps {
            place = undo(module, view, place, ty, anchor)?;
            buffers.timeline.moved_before(module.defining_op(place)?, anchor);
        }
        Some(place)
    }

    /// Moves the copy of a conditional's result, or of a block argument, to the end of each arm.
    pub fn sink_into_arms(self, module: &mut Module, buffers: &mut Buffers) -> bool {
        let (join, sources) = (buffers.base(self.from).value, buffers.base(self.from).sources.clone());
        let block = module.block_of(self.copy);
        let (anchor, is_argument) = match module.def(join) {
            Def::Result(op, _) if module.region_kind(op) == RegionKind::Once => (op, false),
            Def::Argument(home, _)
                if module.blocks(module.region_of(home))[0] != home && buffers.timeline.cycle(home).is_none() =>
            {
                (self.copy, true)
            }
            _ => return false,
        };
        let ends_arm = |op: Op| {
            module.is_yield(op)
                || (module.successors(op).len() == 1 && buffers.timeline.is_visible(module, self.target, op))
        };
        if module.defining_block(join) != block || sources.is_empty() || !sources.iter().all(|at| ends_arm(at.op)) {
            return false;
        }
        let between = buffers.timeline.defined_at(module, join) + 1..=buffers.timeline.of(self.copy).start - 1;
        let is_owned = buffers.base(self.from).kind == Kind::UniqueJoin
            && !buffers.group(self.from).flows
            && self.agree_afterwards(module, buffers);
        let is_only_copied = module.strip_casts(self.source) == join
            && has_one_user(module, self.source, join)
            && !buffers.may_change(module, self.from, between.clone());
        let is_reshaped = module.strip_casts(self.source) != join;
        if !(is_owned || is_only_copied) || buffers.is_touched(self.to, between) || (is_argument && is_reshaped) {
            return false;
        }
        let place = if is_only_copied {
            let Some(moved) = motion::prerequisites(module, buffers, &[self.target], anchor) else { return false };
            motion::move_before(module, buffers, &moved, anchor);
            self.target
        } else {
            let Some(place) = self.place_before(module, buffers, anchor, &[]) else { return false };
            retype::replace(module, join, place);
            place
        };
        for at in sources {
            let arm = module.used(at);
            module.before(at.op).copy(arm, place);
        }
        module.erase(self.copy);
        true
    }
}

/// Whether `cast` has one use, and is all that `value` is used for.
fn has_one_user(module: &Module, cast: Value, value: Value) -> bool {
    let chain = std::iter::successors(Some(cast), |&link| module.viewed(link).filter(|_| link != value));
    chain.into_iter().all(|link| module.uses(link).len() == 1)
}

fn strip_reshapes(module: &Module, mut value: Value) -> Value {
    while let Some(op) = module
        .defining_op(value)
        .filter(|&op| matches!(module.role(op), Role::View(View::Cast | View::Collapse | View::Expand)))
    {
        value = module.operand(op, 0);
    }
    value
}

/// The reshapes that lead from `built` to `value`, last first, each with the type that undoing it
/// gives a buffer that starts as a `place`.
pub(crate) fn unshaping(
    module: &mut Module,
    mut value: Value,
    built: Value,
    mut place: Type,
) -> Option<Vec<(Op, Type)>> {
    let mut steps = Vec::new();
    while value != built {
        let op = module.defining_op(value)?;
        let source = module.viewed(value)?;
        let shape = Shape::from_slice(module.shape(module.type_of(source))?);
        let is_static = module.element_count(module.type_of(source)).is_some();
        let is_identity = module.memref(place)?.layout == Layout::Identity;
        let fits = module.shape(place) == module.shape(module.type_of(value));
        let undone = match module.role(op) {
            Role::View(View::Cast) => None,
            Role::View(View::Expand) if fits => {
                Some(module.collapsed_type(place, &module.reassociation(op), &shape)?)
            }
            Role::View(View::Collapse)
                if fits && (is_static || (source == built && module.stated_sizes(built).is_some())) =>
            {
                let groups = module.reassociation(op);
                // `expand-strided-metadata` cannot lower an expansion into several dynamic sizes.
                if groups.iter().any(|axes| axes.iter().filter(|&&axis| shape[axis] == DYNAMIC).count() > 1) {
                    return None;
                }
                Some(module.expanded_type(place, &groups, &shape)?)
            }
            Role::View(View::Reinterpret) if is_static && is_identity => Some(module.type_of(source)),
            _ => return None,
        };
        steps.extend(undone.map(|ty| (op, ty)));
        (value, place) = (source, undone.unwrap_or(place));
    }
    (module.shape(place) == module.shape(module.type_of(built))).then_some(steps)
}

fn undo(module: &mut Module, view: Op, place: Value, ty: Type, anchor: Op) -> Option<Value> {
    let (shape, groups) = (Shape::from_slice(module.shape(ty)?), module.reassociation(view));
    let stated = module.stated_sizes(module.operand(view, 0)).filter(|_| module.element_count(ty).is_none());
    let sizes: List<Extent> = stated.unwrap_or_else(|| shape.iter().map(|&size| Extent::Static(size)).collect());
    match module.role(view) {
        Role::View(View::Expand) => module.before(anchor).collapse(place, &groups, &shape),
        Role::View(View::Collapse) => module.before(anchor).expand(place, &groups, &sizes),
        _ => Some(module.before(anchor).reinterpret(place, ty, &sizes)),
    }
}
