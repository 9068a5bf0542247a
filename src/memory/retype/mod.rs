//! Replaces a memref by one of the same shape and another layout.

pub(crate) mod widen;

use crate::analysis::joins::editable_sources;
use crate::analysis::refinement::{is_identity, is_inferred_view, with_layout_of};
use crate::analysis::reliance::Reliance;
use crate::dialect::flow::Incoming;
use crate::dialect::{Role, View};
use crate::ir::{Def, Layout, List, Map, Module, OrderedMap, Region, Type, Use, Value};

/// Whether every use of `old`, and of its views and joins, can take a buffer of type `new_type`.
/// Make `reliance` once per stage, beside the summaries.
pub(crate) fn can_replace(module: &mut Module, reliance: &Reliance, old: Value, new_type: Type) -> bool {
    Plan::new(module, reliance, old, new_type, Returns::Stay).is_some_and(|plan| plan.narrow_calls.is_empty())
}

/// Gives all uses of `old` to `new`, which dominates them and whose type `can_replace` accepted.
pub(crate) fn replace(module: &mut Module, old: Value, new: Value) {
    if module.type_of(old) == module.type_of(new) && is_identity(module, module.type_of(old)) {
        return module.replace_uses(old, new);
    }
    let plan = Plan::new(module, &Reliance::default(), old, module.type_of(new), Returns::Stay)
        .expect("`can_replace` accepted it");
    module.replace_uses(old, new);
    plan.apply(module);
}

/// Makes each cast once, next to its operand, where it dominates every use.
#[derive(Default)]
pub(super) struct Casts(Map<(Value, Type), Value>);

impl Casts {
    /// Sets the operand `at` to `value`, seen as a `ty`.
    pub fn supply(&mut self, module: &mut Module, at: Use, mut value: Value, ty: Type) {
        if module.type_of(value) != ty {
            let point = module.point_after_def(value);
            value = *self.0.entry((value, ty)).or_insert_with(|| module.at(point).cast(value, ty));
        }
        module.set_operand(at, value);
    }
}

/// What becomes of the returns that a buffer reaches.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Returns {
    #[default]
    Stay,
    /// A convention is about to drop them.
    Go,
}

#[derive(Default)]
struct Plan {
    returns: Returns,
    /// Operands of calls whose parameters are too narrow for the type that they would get.
    narrow_calls: Vec<(Use, Type)>,
    /// The views and joins that the new buffer reaches. They are followed even where their type
    /// stays, as a cast further on may claim the old layout back.
    types: OrderedMap<Value, Type>,
    pending: Vec<Value>,
    /// Operands that keep their type.
    exact_uses: Vec<(Use, Type)>,
    /// Operands that take the type of a join.
    edges: Vec<(Use, Value)>,
    incoming: Map<Region, Incoming>,
}

impl Plan {
    fn new(module: &mut Module, reliance: &Reliance, old: Value, new_type: Type, returns: Returns) -> Option<Plan> {
        let old_type = module.type_of(old);
        let is_strided = module.memref(new_type).and_then(|memref| module.strided(memref)).is_some();
        let [old_plain, new_plain] = [old_type, new_type].map(|ty| module.with_layout(ty, Layout::Identity));
        if old_type != new_type && !(is_strided && old_plain == new_plain) {
            return None;
        }
        let mut plan = Plan { returns, ..Plan::default() };
        plan.follow(module, reliance, old, new_type)?;
        while let Some(value) = plan.pending.pop() {
            // A join may feed itself, but its uses go to the new buffer.
            if value != old {
                plan.follow(module, reliance, value, plan.types[&value])?;
            }
        }
        Some(plan)
    }

    fn apply(self, module: &mut Module) {
        for (&value, &ty) in &self.types {
            module.set_type(value, ty);
        }
        let mut casts = Casts::default();
        for (at, ty) in self.exact_uses {
            casts.supply(module, at, module.used(at), ty);
        }
        for (at, join) in self.edges {
            casts.supply(module, at, module.used(at), module.type_of(join));
        }
    }

    fn follow(&mut self, module: &mut Module, reliance: &Reliance, value: Value, ty: Type) -> Option<()> {
        let declared = module.type_of(value);
        if ty == declared && is_identity(module, ty) {
            return Some(());
        }
        for index in 0..module.uses(value).len() {
            let at = module.uses(value)[index];
            let joins = module.flow_targets(at);
            if at.index == 0 && is_inferred_view(module, at.op) {
                self.set(module.result(at.op, 0), view_result(module, at, ty)?);
            } else if !joins.is_empty() {
                joins.into_iter().try_for_each(|join| self.widen(module, at, join, ty))?;
            } else if !module.accepts_any_layout(at) {
                match module.role(at.op) {
                    Role::Return if self.returns == Returns::Go => {}
                    _ if reliance.trusts(module, at) => return None,
                    _ if module.always_casts(ty, declared) => self.exact_uses.push((at, declared)),
                    Role::Call => self.narrow_calls.push((at, ty)),
                    _ => return None,
                }
            }
        }
        Some(())
    }

    fn set(&mut self, value: Value, ty: Type) {
        if self.types.insert(value, ty) != Some(ty) {
            self.pending.push(value);
        }
    }

    fn widen(&mut self, module: &mut Module, at: Use, join: Value, ty: Type) -> Option<()> {
        let mut joined = self.types.get(&join).copied().unwrap_or(module.type_of(join));
        if !module.always_casts(ty, joined) {
            joined = module.join_types(joined, ty)?;
            let sources = self.sources(module, join)?;
            self.edges.extend(sources.into_iter().map(|source| (source, join)));
        }
        self.edges.push((at, join));
        self.set(join, joined);
        Some(())
    }

    fn sources(&mut self, module: &Module, join: Value) -> Option<List<Use>> {
        let Def::Argument(block, _) = module.def(join) else {
            return editable_sources(module, join, &Incoming::default());
        };
        let region = module.region_of(block);
        let incoming = self.incoming.entry(region).or_insert_with(|| {
            let branches: Vec<_> = module.blocks(region).iter().filter_map(|&block| module.last_op(block)).collect();
            Incoming::among(module, &branches)
        });
        editable_sources(module, join, incoming)
    }
}

/// A cast keeps what it says about sizes, and drops a claim about the layout that no longer holds.
fn view_result(module: &mut Module, at: Use, source: Type) -> Option<Type> {
    let declared = module.type_of(module.result(at.op, 0));
    match module.role(at.op) {
        Role::View(View::Cast) if module.always_casts(source, declared) => Some(declared),
        Role::View(View::Cast) => module.shape(source).is_some().then(|| with_layout_of(module, declared, source)),
        _ => module.view_type(at.op, source),
    }
}

#[cfg(test)]
mod tests;
