//! Gives each memref its most specific type, and leaves casts only where a user needs another.

use super::body::Body;
use crate::analysis::refinement::{Refinement, is_inferred_view, refines, through_view, with_layout_of};
use crate::dialect::{Role, Structured, View};
use crate::ir::{AffineExpr, DYNAMIC, List, Map, Module, Op, Type, Use, Value};
use crate::memory::retype::Casts;

pub(super) fn push_forward(module: &mut Module, body: &Body) {
    if !body.ops.iter().any(|&op| module.role(op) == Role::View(View::Cast)) {
        return;
    }
    let mut refinement = Refinement::new(module, &body.ops, &body.joins, |_| false);
    refinement.solve(module, |_, _, _, _| {});
    let mut planner = Planner { refinement, uncast: Map::default(), sizes_fit: None };
    let mut edits = Vec::new();
    for &op in &body.ops {
        for index in 0..module.operands(op).len() {
            edits.extend(planner.edit(module, Use::new(op, index)));
        }
    }
    let retyped = planner.refinement.iter().filter(|&(value, _)| planner.widened_from(module, value).is_none());
    for (value, ty) in retyped.collect::<Vec<_>>() {
        module.set_type(value, ty);
    }
    let mut casts = Casts::default();
    for (at, value, ty) in edits {
        casts.supply(module, at, value, ty);
    }
}

/// Decides while the declared types still stand.
struct Planner {
    refinement: Refinement,
    uncast: Map<Value, Value>,
    /// The last answer of `sizes_fit`, and the op that it was for.
    sizes_fit: Option<(Op, bool)>,
}

impl Planner {
    /// The value that the operand should be, and at which type.
    fn edit(&mut self, module: &mut Module, at: Use) -> Option<(Use, Value, Type)> {
        let operand = Some(module.used(at)).filter(|&operand| module.is_memref(operand))?;
        let (declared, source) = (module.type_of(operand), self.uncast(module, operand));
        let known = self.refinement.type_of(module, source);
        let wanted = self.wanted(module, at, known);
        let stays = wanted == declared && (source == operand) == (known == declared);
        (!stays).then_some((at, source, wanted))
    }

    /// The operand of the cast that makes `value`, if that cast only forgets.
    fn widened_from(&self, module: &Module, value: Value) -> Option<Value> {
        let cast = module.defining_op(value).filter(|&op| module.role(op) == Role::View(View::Cast))?;
        let source = module.operand(cast, 0);
        refines(module, self.refinement.type_of(module, source), module.type_of(value)).then_some(source)
    }

    fn uncast(&mut self, module: &Module, mut value: Value) -> Value {
        let mut chain = List::new();
        while let Some(source) = self.uncast.get(&value).copied().or_else(|| self.widened_from(module, value)) {
            chain.push(std::mem::replace(&mut value, source));
        }
        self.uncast.extend(chain.into_iter().map(|cast| (cast, value)));
        value
    }

    /// The most specific type at which the use can take a buffer that is known to be a `known`.
    fn wanted(&mut self, module: &mut Module, at: Use, known: Type) -> Type {
        let declared = module.type_of(module.used(at));
        if let Some(&join) = module.flow_targets(at).first() {
            return self.refinement.refined(join).unwrap_or(declared);
        }
        if known == declared {
            return declared;
        }
        if at.index == 0 && is_inferred_view(module, at.op) {
            return through_view(module, at.op, known).0;
        }
        let gains = matches!(module.role(at.op), Role::Dealloc | Role::Address) || module.needs_dense_buffer(at.op);
        if !module.accepts_any_layout(at) && !gains {
            return declared;
        }
        if module.shape(known) == module.shape(declared) || self.sizes_fit(module, at.op) {
            return known;
        }
        let layout_only = with_layout_of(module, declared, known);
        if refines(module, layout_only, declared) { layout_only } else { declared }
    }

    fn sizes_fit(&mut self, module: &Module, op: Op) -> bool {
        if self.sizes_fit.is_none_or(|(last, _)| last != op) {
            let shape = |&operand: &Value| module.shape(self.refinement.type_of(module, operand));
            let shapes: List<_> = module.operands(op).iter().map(shape).collect();
            self.sizes_fit = Some((op, verifies_with(module, op, &shapes)));
        }
        self.sizes_fit == Some((op, true))
    }
}

/// Whether the op is sure to verify if its operands have these shapes. Code that never runs may
/// disagree about sizes, and the verifier would then see it.
fn verifies_with(module: &Module, op: Op, shapes: &[Option<&[i64]>]) -> bool {
    let shaped: List<&[i64]> = shapes.iter().flatten().copied().collect();
    let mut loops = Map::default();
    let mut agrees = |axis: usize, size: i64| size == DYNAMIC || *loops.entry(axis).or_insert(size) == size;
    match module.role(op) {
        Role::Dim => {
            let rank = shapes[0].map_or(0, <[i64]>::len) as i64;
            (0..rank).contains(&module.constant_int(module.operand(op, 1)).unwrap_or(0))
        }
        Role::Structured(_) if module.indexing_map(op, 0).is_some() => {
            shapes.iter().enumerate().all(|(index, shape)| {
                module.indexing_map(op, index).is_some_and(|map| {
                    map.results.iter().zip(shape.unwrap_or_default()).all(|(expr, &size)| match *expr {
                        AffineExpr::Dim(axis) => agrees(axis as usize, size),
                        AffineExpr::Constant(position) => size == DYNAMIC || position < size,
                        _ => false,
                    })
                })
            })
        }
        Role::Copy | Role::Structured(Structured::Copy | Structured::Elementwise) => shaped.iter().all(|shape| {
            shape.len() == shaped[0].len() && shape.iter().enumerate().all(|(axis, &size)| agrees(axis, size))
        }),
        Role::Structured(Structured::Map) => shaped.iter().all(|shape| *shape == shaped[0]),
        Role::Structured(_) => shaped.len() == 1,
        _ => true,
    }
}
