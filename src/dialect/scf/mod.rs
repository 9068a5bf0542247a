//! The `scf` dialect.

pub(super) mod tensors;

use super::role::{Loop, Role};
use super::row::{Row, ops, yields};
use crate::ir::MlirVersion::V15;

pub(super) const OPS: &[Row] = &[
    ops(
        "for",
        Role::Loop(Loop::For),
        "lower:int upper=lower step=lower inits*=results #unsignedCmp?:unit(unsigned) {~scf.yield} -> results* &for",
        "{ #unsignedCmp} $induction = %lower to %upper step %step$iter_args(inits)$induction_type $entered$attrs",
    ),
    ops(
        "while",
        Role::Loop(Loop::While),
        "inits* {scf.condition} {scf.yield} -> results* &while",
        "$while_header $entered do $body$attributes",
    ),
    ops("condition", Role::Condition, "condition:i1 values*", "(%condition)$attrs{ %values : !values}"),
    ops(
        "if",
        Role::Conditional,
        "condition:i1 {~scf.yield} {~scf.yield?} -> results* &yields",
        " %condition$results $body{ else $body}$attrs",
    ),
    ops(
        "index_switch",
        Role::Conditional,
        "value:index #cases:ints {~!scf.yield} {~!scf.yield}* -> results* &yields &cases",
        " %value$attrs{ -> !results}$index_cases(cases)",
    ),
    ops(
        "execute_region",
        Role::Scope,
        "#no_inline?:unit {scf.yield+} -> results* &yields",
        "$arrow{ #no_inline} $body$attrs",
    ),
    ops(
        "forall",
        Role::Loop(Loop::Forall),
        "lower*:index/holes(staticLowerBound) upper*:index/holes(staticUpperBound) step*:index/holes(staticStep) \
         outputs*:tensor=results #staticLowerBound:ints #staticUpperBound:ints #staticStep:ints \
         {~scf.forall.in_parallel} -> results* &forall",
        " ($inductions) $forall_bounds(staticLowerBound,staticUpperBound,staticStep)$shared_outs(outputs) \
         $entered$attrs",
    )
    .formerly_as(
        V15,
        "scf.foreach_thread",
        " ($inductions) $forall_bounds(staticLowerBound,staticUpperBound,staticStep)$results $entered$attrs",
    ),
    ops("forall.in_parallel", Role::Yield, "{} &in_parallel", " $body$attrs")
        .formerly(V15, "scf.foreach_thread.perform_concurrently"),
    ops(
        "parallel",
        Role::Loop(Loop::Parallel),
        "lower*:index upper*:index/count(lower) step*:index/count(lower) inits*=results {~!scf.reduce} \
         -> results* &parallel",
        " ($inductions) = (%lower) to (%upper) step (%step){ init (%inits)}$arrow $entered$attrs",
    ),
    ops("reduce", Role::Yield, "values* {scf.reduce.return}* &reduce", "$reductions$attrs"),
    ops("reduce.return", Role::Yield, "value", " %value$attrs : !value"),
    yields("yield"),
];
