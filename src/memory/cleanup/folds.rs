//! Folds that look at one op and what feeds it.

use super::body::Body;
use super::merge::Earlier;
use crate::analysis::sizes::{self, Numbers, Size};
use crate::analysis::slices::Slices;
use crate::dialect::views::Extent;
use crate::dialect::{Role, View};
use crate::ir::{List, Module, Op, Point, Value};

/// Returns whether a buffer was replaced, or a conditional, which may let more be folded.
pub(super) fn fold_ops(module: &mut Module, body: &Body) -> bool {
    let (mut earlier, mut progress) = (Earlier::default(), false);
    for &op in &body.ops {
        if module.is_erased(op) {
            continue;
        }
        if is_idle_copy(module, op) {
            module.erase(op);
        } else if let Some(value) = fold(module, op, &mut earlier).or_else(|| earlier.find(module, op)) {
            progress |= module.is_memref(value);
            module.replace_uses(module.result(op, 0), value);
            module.erase(op);
        } else {
            progress |= inline_taken_arm(module, op).is_some();
        }
    }
    progress
}

fn is_idle_copy(module: &Module, op: Op) -> bool {
    module.as_copy(op).is_some_and(|(source, target)| Slices(Numbers::local(module)).are_same(source, target))
}

fn fold(module: &mut Module, op: Op, earlier: &mut Earlier) -> Option<Value> {
    let source = match module.role(op) {
        Role::Dim => return fold_dim(module, op, earlier),
        Role::Select if module.is_edited(op) => {
            return module
                .constant_int(module.operand(op, 0))
                .map(|truth| module.operand(op, 1 + usize::from(truth == 0)));
        }
        Role::ToBuffer => module.operand(producer(module, op, Role::ToTensor)?, 0),
        Role::View(View::Subview) => return is_whole(module, op).then(|| recast(module, op, module.operand(op, 0)))?,
        Role::View(View::Collapse) => undone_reshape(module, op, View::Expand)?,
        Role::View(View::Expand) => {
            undone_reshape(module, op, View::Collapse).filter(|&source| restores_sizes(module, op, source))?
        }
        _ => return None,
    };
    module
        .always_casts(module.type_of(source), module.type_of(module.result(op, 0)))
        .then(|| recast(module, op, source))?
}

/// `source` at the type of the op's result. It skips a cast that only forgets, so that no chain grows.
fn recast(module: &mut Module, op: Op, mut source: Value) -> Option<Value> {
    let ty = module.type_of(module.result(op, 0));
    if let Some(cast) = module.defining_op(source).filter(|&cast| module.role(cast) == Role::View(View::Cast)) {
        let inner = module.type_of(module.operand(cast, 0));
        if module.always_casts(inner, module.type_of(source)) && module.can_cast(inner, ty) {
            source = module.operand(cast, 0);
        }
    }
    module.can_cast(module.type_of(source), ty).then(|| module.before(op).cast(source, ty))
}

/// The op that makes the first operand of `op`, casts aside, if it has this role.
fn producer(module: &Module, op: Op, role: Role) -> Option<Op> {
    module.defining_op(module.strip_casts(module.operand(op, 0))).filter(|&producer| module.role(producer) == role)
}

fn fold_dim(module: &mut Module, op: Op, earlier: &mut Earlier) -> Option<Value> {
    let (buffer, axis) = module.as_dim(module.result(op, 0))?;
    match sizes::stated(module, buffer, axis)? {
        Extent::Dynamic(size) => Some(size),
        Extent::Static(size) => {
            let constant = module.before(op).index(size);
            earlier.find(module, module.defining_op(constant)?).or(Some(constant))
        }
    }
}

fn is_size_of(module: &Module, size: Extent, buffer: Value, axis: usize) -> bool {
    Numbers::local(module).are_equal(size.into(), Size::Axis(buffer, axis))
}

fn is_whole(module: &Module, subview: Op) -> bool {
    let (source, slice) = (module.operand(subview, 0), module.slice(subview));
    let all_are = |extents: &[Extent], number| {
        extents.iter().all(|&it| Numbers::local(module).resolved(it) == Extent::Static(number))
    };
    all_are(&slice.offsets, 0)
        && all_are(&slice.strides, 1)
        && slice.sizes.iter().enumerate().all(|(axis, &size)| is_size_of(module, size, source, axis))
}

/// The source of the `opposite` reshape that feeds `op`, if both group the axes alike.
fn undone_reshape(module: &Module, op: Op, opposite: View) -> Option<Value> {
    let first = producer(module, op, Role::View(opposite))?;
    (module.reassociation(first) == module.reassociation(op)).then(|| module.operand(first, 0))
}

/// Whether the expansion splits each group as `source` had it. One size per group may be unknown,
/// if the others are numbers that it can be divided out by.
fn restores_sizes(module: &Module, expand: Op, source: Value) -> bool {
    let result = module.result(expand, 0);
    let size = |axis: usize| sizes::stated(module, result, axis);
    module.reassociation(expand).iter().all(|axes| {
        let is_known = |&axis: &usize| size(axis).is_some_and(|size| is_size_of(module, size, source, axis));
        let (known, unknown): (List<usize>, List<usize>) = axes.iter().copied().partition(is_known);
        let is_positive = |&axis: &usize| size(axis).is_some_and(|size| size.number() > 0);
        unknown.is_empty() || (unknown.len() == 1 && known.iter().all(is_positive))
    })
}

/// Replaces a changed conditional whose flag became a constant by the arm that runs.
fn inline_taken_arm(module: &mut Module, op: Op) -> Option<()> {
    let truth = module.constant_int(module.if_condition(op).filter(|_| module.is_edited(op))?)?;
    let [taken, skipped] = [truth == 0, truth != 0].map(|is_else| module.entry_block(op, usize::from(is_else)));
    let is_call = |op: Op| module.role(op) == Role::Call;
    let holds_call = |op: Op| is_call(op) || module.nested_ops(op).into_iter().any(is_call);
    if skipped.is_some_and(|block| module.ops_in(block).any(holds_call)) {
        return None;
    }
    if let Some(block) = taken {
        let exit = module.last_op(block)?;
        while let Some(inner) = module.first_op(block).filter(|&inner| inner != exit) {
            module.place(inner, Point::Before(op));
        }
        for index in 0..module.results(op).len() {
            module.replace_uses(module.result(op, index), module.operand(exit, index));
        }
    }
    module.erase(op);
    Some(())
}
