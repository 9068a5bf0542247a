//! `scf.forall` on buffers. The other `scf` ops only change their types.

use crate::dialect::form::{Effect, Form};
use crate::dialect::lowering::Lowering;
use crate::dialect::role::{Loop, Role};
use crate::dialect::views::{Extent, extents};
use crate::ir::{List, Module, Op, Use, Value};

pub(in crate::dialect) static FORALL: Form = Form { effect: shared_effect, lower: lower_forall, ..Form::READER };

/// An induction variable, and the values that it takes.
pub(crate) struct Induction {
    pub variable: Value,
    pub step: Extent,
    pub has_one_value: bool,
}

impl Module {
    /// Those of a `for` or a `forall`.
    pub fn inductions(&self, op: Op) -> Vec<Induction> {
        let known =
            |extent: Extent| extent.value().and_then(|value| self.constant_int(value)).map_or(extent, Extent::Static);
        let variables = self.entry_block(op, 0).map_or(&[][..], |body| self.args(body));
        let single = |step: Extent| {
            let has_one_value = self.constant_trip_count(op, |value| self.constant_int(value)) == Some(1);
            vec![Induction { variable: variables[0], step, has_one_value }]
        };
        match self.role(op) {
            Role::Loop(Loop::For) => single(known(Extent::Dynamic(self.operand(op, 2)))),
            Role::Loop(Loop::AffineFor) => single(Extent::Static(self.int_attr(op, "step").unwrap_or(1))),
            Role::Loop(Loop::Forall) => {
                let mut values = self.operands(op).iter().copied();
                let [lower, upper, steps] = ["staticLowerBound", "staticUpperBound", "staticStep"]
                    .map(|name| extents(self.ints_attr(op, name), &mut values));
                let induction = |axis: usize| {
                    let bounds = [lower[axis], upper[axis], steps[axis]].map(known);
                    let has_one_value = matches!(bounds, [Extent::Static(lower), Extent::Static(upper), Extent::Static(step)]
                        if lower.saturating_add(step) >= upper);
                    Induction { variable: variables[axis], step: bounds[2], has_one_value }
                };
                (0..steps.len()).map(induction).collect()
            }
            _ => Vec::new(),
        }
    }
}

pub(in crate::dialect) fn has_one_trip(module: &Module, op: Op) -> bool {
    module.inductions(op).iter().all(|induction| induction.has_one_value)
}

pub(in crate::dialect) fn is_combining_terminator(module: &Module, op: Op) -> bool {
    module.op_name(op) == "scf.forall.in_parallel"
}

fn first_shared(module: &Module, op: Op) -> usize {
    module.operands(op).len() - module.results(op).len()
}

fn shared_effect(module: &Module, at: Use) -> Effect {
    Effect::destination(module, at, at.index() - first_shared(module, at.op))
}

fn lower_forall(to: &mut Lowering, op: Op) {
    let (first, body) = (first_shared(to.module, op), to.module.entry_block(op, 0).expect("a loop has a body"));
    for index in (0..to.module.results(op).len()).rev() {
        let (buffer, last) = (to.module.operand(op, first + index), to.module.args(body).len() - 1);
        to.module.replace_uses(to.module.args(body)[last], buffer);
        to.module.remove_arg(body, last);
        to.drop_result(op, index, buffer);
    }
    let bounds = List::from_slice(&to.module.operands(op)[..first]);
    let [lower, upper, steps] = [0, 1, 2].map(|segment| to.module.segment(op, segment).len());
    to.module.set_operands(op, &bounds);
    to.module.set_segments(op, &[lower, upper, steps, 0]);
}
