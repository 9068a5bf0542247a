//! The part of a parameter that a function touches.

use std::ops::Range;

use crate::dialect::views::{Extent, Slice};
use crate::dialect::{Role, View};
use crate::ir::{List, Module, Op, Value};

/// Per axis, the indices from the first that is touched to the last.
type Part = Vec<Range<i64>>;

/// The bounding box of the buffer's constant subviews and loads. None if anything else uses it, or nothing does.
pub(super) fn touched(module: &Module, buffer: Value) -> Option<Part> {
    let rank: usize = module.shape(module.type_of(buffer))?.len();
    let (mut pending, mut found): (List<Value>, Option<Part>) = (List::from_elem(buffer, 1), None);
    while let Some(value) = pending.pop() {
        for op in module.uses(value).iter().map(|at| at.op) {
            if module.role(op) == Role::View(View::Cast) {
                pending.push(module.result(op, 0));
                continue;
            }
            let mut part: Part = touched_by(module, op).filter(|part| part.len() == rank)?;
            for (span, earlier) in part.iter_mut().zip(found.iter().flatten()) {
                *span = span.start.min(earlier.start)..span.end.max(earlier.end);
            }
            found = Some(part);
        }
    }
    found
}

fn touched_by(module: &Module, op: Op) -> Option<Part> {
    let number = |extent: Extent| extent.value().map_or(Some(extent.number()), |value| module.constant_int(value));
    let span = |first: i64, size: i64, stride: i64| {
        let last: i64 = first.checked_add(size.checked_sub(1)?.checked_mul(stride)?)?;
        (size > 0 && first.min(last) >= 0).then_some(first.min(last)..first.max(last).checked_add(1)?)
    };
    if module.as_load(op).is_some() {
        return module.operands(op)[1..].iter().map(|&index| span(module.constant_int(index)?, 1, 1)).collect();
    }
    (module.role(op) == Role::View(View::Subview) && stays_inside(module, module.result(op, 0))).then_some(())?;
    let Slice { offsets, sizes, strides } = module.slice(op);
    (0..sizes.len()).map(|axis| span(number(offsets[axis])?, number(sizes[axis])?, number(strides[axis])?)).collect()
}

/// Whether no op goes back from the view to the memory under it.
fn stays_inside(module: &Module, view: Value) -> bool {
    let mut pending: List<Value> = List::from_elem(view, 1);
    while let Some(value) = pending.pop() {
        for op in module.uses(value).iter().map(|at| at.op) {
            if matches!(module.role(op), Role::View(View::Reinterpret | View::Metadata) | Role::Address) {
                return false;
            }
            pending.extend(module.results(op).iter().copied().filter(|&result| module.viewed(result) == Some(value)));
        }
    }
    true
}
