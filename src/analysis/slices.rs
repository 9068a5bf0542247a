//! Whether two views are the same elements, or have none in common.

use super::sizes::Numbers;
use crate::dialect::views::{Extent, Slice};
use crate::dialect::{Role, View};
use crate::ir::{List, Op, Value};

/// How many views deep two memrefs are compared.
const VIEW_DEPTH: usize = 8;

/// Compares views, as far as it knows the numbers in them.
#[derive(Clone, Copy)]
pub(crate) struct Slices<'a>(pub Numbers<'a>);

impl Slices<'_> {
    pub fn are_same(self, mut a: Value, mut b: Value) -> bool {
        let module = self.0.module;
        let slice = |op: Op| -> Vec<Extent> {
            let slice = module.slice(op);
            slice.offsets.iter().chain(&slice.sizes).chain(&slice.strides).map(|&it| self.resolved(it)).collect()
        };
        for _ in 0..VIEW_DEPTH {
            (a, b) = (module.strip_casts(a), module.strip_casts(b));
            let (Some(left), Some(right), false) = (module.defining_op(a), module.defining_op(b), a == b) else {
                break;
            };
            let is_alike = match (module.role(left), module.role(right)) {
                (Role::View(View::Subview), Role::View(View::Subview)) => slice(left) == slice(right),
                (Role::View(View::Collapse), Role::View(View::Collapse))
                | (Role::View(View::Expand), Role::View(View::Expand)) => {
                    module.attrs(left) == module.attrs(right)
                        && module.operands(left)[1..] == module.operands(right)[1..]
                }
                _ => false,
            };
            if !is_alike || module.shape(module.type_of(a)) != module.shape(module.type_of(b)) {
                break;
            }
            (a, b) = (module.operand(left, 0), module.operand(right, 0));
        }
        a == b
    }

    /// For two views of one buffer.
    pub fn are_disjoint(self, a: Value, b: Value) -> bool {
        let module = self.0.module;
        let (left, right) = (self.subviews_above(a), self.subviews_above(b));
        let source = |op: Op| module.strip_casts(module.operand(op, 0));
        let are_apart = |x: Op, y: Op| source(x) == source(y) && self.are_apart(&module.slice(x), &module.slice(y));
        left.iter().any(|&x| right.iter().any(|&y| are_apart(x, y)))
    }

    /// Whether the subview may step by zero along an axis that has several elements.
    pub fn may_stand_still(self, subview: Op) -> bool {
        let slice: Slice = self.0.module.slice(subview);
        let advances = |stride: Extent| matches!(self.resolved(stride), Extent::Static(stride) if stride != 0);
        slice.strides.iter().zip(&slice.sizes).any(|(&stride, &size)| !advances(stride) && size != Extent::Static(1))
    }

    /// The extent as a number, if its value is known.
    pub fn resolved(self, extent: Extent) -> Extent {
        self.0.resolved(extent)
    }

    /// The subviews that `value` certainly lies within.
    fn subviews_above(self, value: Value) -> List<Op> {
        let module = self.0.module;
        let narrows = |&op: &Op| {
            matches!(module.role(op), Role::View(View::Cast | View::Subview | View::Collapse | View::Expand))
        };
        let views = std::iter::successors(module.defining_op(value).filter(narrows), |&op| {
            module.defining_op(module.operand(op, 0)).filter(narrows)
        });
        views.take(VIEW_DEPTH).filter(|&op| module.role(op) == Role::View(View::Subview)).collect()
    }

    fn are_apart(self, a: &Slice, b: &Slice) -> bool {
        let number =
            |extent: Extent| if let Extent::Static(number) = self.resolved(extent) { Some(number) } else { None };
        let ends_before = |a: &Slice, b: &Slice, axis: usize| {
            let (step, other_step) = (number(a.strides[axis])?, number(b.strides[axis])?);
            if step <= 0 || other_step <= 0 {
                return None;
            }
            if number(a.offsets[axis]) == Some(0) && step == 1 && a.sizes[axis] == b.offsets[axis] {
                return Some(true);
            }
            let last =
                number(a.offsets[axis])?.checked_add(number(a.sizes[axis])?.checked_sub(1)?.checked_mul(step)?)?;
            Some(last < number(b.offsets[axis])?)
        };
        (0..a.offsets.len()).any(|axis| ends_before(a, b, axis) == Some(true) || ends_before(b, a, axis) == Some(true))
    }
}
