//! The most specific type that each memref has, given where it comes from.
//!
//! The dataflow is optimistic: a cast, view or join knows nothing at first, and a join only widens,
//! so a loop keeps a layout unless some path through it changes that.

use super::joins::{Joins, defined_by};
use crate::dialect::{Role, View};
use crate::ir::{DYNAMIC, Layout, Map, Module, Op, Shape, Strided, Type, Use, Value};

pub(crate) struct Refinement {
    /// The values whose type follows from others.
    open: Vec<Value>,
    /// Their types; None until one of those others reaches it.
    types: Map<Value, Option<Type>>,
    /// Values whose users have not seen their present type.
    pending: Vec<Value>,
}

impl Refinement {
    /// Starts on the values that `ops` define. Those that are `is_fed` wait for calls of `widen`.
    pub fn new(module: &Module, ops: &[Op], joins: &Joins, is_fed: impl Fn(Value) -> bool) -> Refinement {
        let (mut open, mut pending): (Vec<Value>, Vec<Value>) = Default::default();
        for value in ops.iter().flat_map(|&op| defined_by(module, op)) {
            let Some(memref) = module.memref_of(value) else { continue };
            let is_final = is_identity(module, module.type_of(value)) && !memref.sizes().contains(&DYNAMIC);
            let is_view = || module.defining_op(value).is_some_and(|op| is_inferred_view(module, op));
            if !is_final && (is_view() || joins.get(&value).is_some_and(|from| !from.is_empty()) || is_fed(value)) {
                open.push(value);
            } else {
                pending.push(value);
            }
        }
        let types: Map<Value, Option<Type>> = open.iter().map(|&value| (value, None)).collect();
        Refinement { open, types, pending }
    }

    /// Runs to the fixpoint. `cross` sees each operand of a call or return, with its type so far.
    pub fn solve(&mut self, module: &mut Module, mut cross: impl FnMut(&mut Refinement, &mut Module, Use, Type)) {
        let mut round = Vec::new();
        while !self.pending.is_empty() {
            std::mem::swap(&mut round, &mut self.pending);
            round.sort_unstable();
            round.dedup();
            round.drain(..).for_each(|value| self.spread(module, value, &mut cross));
        }
    }

    fn spread(
        &mut self,
        module: &mut Module,
        value: Value,
        cross: &mut impl FnMut(&mut Refinement, &mut Module, Use, Type),
    ) {
        let ty = self.type_of(module, value);
        for index in 0..module.uses(value).len() {
            let at = module.uses(value)[index];
            match module.role(at.op) {
                Role::Call | Role::Return => cross(self, module, at, ty),
                Role::View(_) if at.index == 0 && is_inferred_view(module, at.op) => {
                    let result = module.result(at.op, 0);
                    if self.types.contains_key(&result) {
                        self.set(result, through_view(module, at.op, ty).1);
                    }
                }
                _ => module.flow_targets(at).into_iter().for_each(|join| self.widen(module, join, ty)),
            }
        }
    }

    /// Notes that `value` may be a buffer of type `ty`.
    pub fn widen(&mut self, module: &mut Module, value: Value, ty: Type) {
        if let Some(known) = self.types.get(&value).copied().filter(|&known| known != Some(ty)) {
            self.set(value, widened(module, known, ty, module.type_of(value)));
        }
    }

    fn set(&mut self, value: Value, ty: Type) {
        if self.refined(value) != Some(ty) {
            self.types.insert(value, Some(ty));
            self.pending.push(value);
        }
    }

    /// The refined type, or else the declared one.
    pub fn type_of(&self, module: &Module, value: Value) -> Type {
        self.refined(value).unwrap_or(module.type_of(value))
    }

    /// None if the value's type does not follow from others.
    pub fn refined(&self, value: Value) -> Option<Type> {
        *self.types.get(&value)?
    }

    pub fn iter(&self) -> impl Iterator<Item = (Value, Type)> + '_ {
        self.open.iter().filter_map(|&value| Some((value, self.refined(value)?)))
    }
}

pub(crate) fn is_inferred_view(module: &Module, op: Op) -> bool {
    matches!(module.role(op), Role::View(View::Cast | View::Subview | View::Collapse | View::Expand))
}

/// Whether `ty` is a ranked memref of the identity layout.
pub(crate) fn is_identity(module: &Module, ty: Type) -> bool {
    module.memref(ty).is_some_and(|memref| memref.shape.is_some() && memref.layout == Layout::Identity)
}

/// Whether `specific` says all that `general` does. The identity layout says more than its strides
/// do, since it survives reshapes.
pub(crate) fn refines(module: &Module, specific: Type, general: Type) -> bool {
    specific == general
        || (module.always_casts(specific, general) && (is_identity(module, specific) || !is_identity(module, general)))
}

/// `sized` with the layout of `ty`, if both have the same rank.
pub(crate) fn with_layout_of(module: &mut Module, sized: Type, ty: Type) -> Type {
    match module.memref(ty) {
        Some(memref) if module.shape(ty).map(<[i64]>::len) == module.shape(sized).map(<[i64]>::len) => {
            module.with_layout(sized, memref.layout.clone())
        }
        _ => sized,
    }
}

/// As much of `ty` as a value that is declared to be a `declared` can keep.
fn within(module: &mut Module, ty: Type, declared: Type) -> Type {
    if refines(module, ty, declared) {
        return ty;
    }
    let layout_only = with_layout_of(module, declared, ty);
    if refines(module, layout_only, declared) { layout_only } else { declared }
}

/// The type that covers `known` and `ty`, and refines `declared`.
pub(crate) fn widened(module: &mut Module, known: Option<Type>, ty: Type, declared: Type) -> Type {
    let joined = match known {
        None => ty,
        Some(known) if module.always_casts(ty, known) => return known,
        Some(known) => module.join_types(known, ty).unwrap_or(declared),
    };
    within(module, joined, declared)
}

/// For a cast or view whose source is known to be a `known`: the most specific type at which the op
/// can take that source and still verify, and the type of its result then.
pub(crate) fn through_view(module: &mut Module, op: Op, known: Type) -> (Type, Type) {
    let (source, result) = (module.type_of(module.operand(op, 0)), module.type_of(module.result(op, 0)));
    if known == source && module.role(op) != Role::View(View::Cast) {
        return (source, result);
    }
    let candidates = [known, with_layout_of(module, source, known)];
    let found = candidates.into_iter().find_map(|ty| {
        let inferred = result_type(module, op, ty)?;
        refines(module, inferred, result).then_some((ty, inferred))
    });
    found.unwrap_or((source, result))
}

fn result_type(module: &mut Module, op: Op, source: Type) -> Option<Type> {
    let result = module.type_of(module.result(op, 0));
    let keeps_sizes = module.shape(source) == module.shape(module.type_of(module.operand(op, 0)));
    match module.role(op) {
        Role::View(View::Cast) if refines(module, source, result) => Some(source),
        Role::View(View::Cast) => module.can_cast(source, result).then(|| within(module, source, result)),
        _ if keeps_sizes => module.view_type(op, source),
        Role::View(View::Subview) if is_in_bounds(module, op, module.shape(source)?) => module.view_type(op, source),
        Role::View(View::Collapse) => {
            let (groups, sizes) = (module.reassociation(op), module.shape(source)?);
            let size = |axes: &[usize]| match axes.iter().any(|&axis| sizes[axis] == DYNAMIC) {
                true => DYNAMIC,
                false => axes.iter().map(|&axis| sizes[axis]).fold(1, Strided::product),
            };
            let shape: Shape = groups.iter().map(|axes| size(axes)).collect();
            module.collapsed_type(source, &groups, &shape)
        }
        _ => None,
    }
}

/// Whether the numbers that a subview states lie within `sizes`.
fn is_in_bounds(module: &Module, subview: Op, sizes: &[i64]) -> bool {
    let slice = module.slice(subview);
    sizes.iter().enumerate().all(|(axis, &size)| {
        let first = slice.offsets[axis].number();
        let steps = Strided::sum(slice.sizes[axis].number(), -1);
        let last = Strided::sum(first, Strided::product(steps, slice.strides[axis].number()));
        size == DYNAMIC || [first, last].iter().all(|&index| index == DYNAMIC || (0..size).contains(&index))
    })
}
