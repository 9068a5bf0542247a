//! The `affine` dialect.

pub(super) mod tensors;

use super::role::{Loop, Role};
use super::row::{Row, access, kept, ops, yields};
use crate::ir::{Module, Op};

pub(super) const OPS: &[Row] = &[
    ops(
        "apply min max",
        Role::Pure,
        "inputs*:index/inputs(map) #map:map -> result:index &has_results",
        " #map$map_inputs(inputs,map)$attrs",
    )
    .safe_if(divides_safely),
    ops(
        "for",
        Role::Loop(Loop::AffineFor),
        "lower*:index/inputs(lowerBoundMap) upper*:index/inputs(upperBoundMap) inits*=results #lowerBoundMap:map \
         #upperBoundMap:map #step:index {~affine.yield} -> results* &for &has_results",
        " $induction = $bound(lower,lowerBoundMap) to $bound(upper,upperBoundMap)$step(step)$iter_args(inits) \
         $entered$attrs",
    ),
    ops(
        "if",
        Role::Conditional,
        "inputs*:index/inputs(condition) #condition:set {~affine.yield} {~affine.yield?} -> results* &yields",
        " #condition$map_inputs(inputs,condition)$arrow $body{ else $body}$attrs",
    ),
    ops(
        "parallel",
        Role::Loop(Loop::Parallel),
        "inputs*:index #reductions:array/count(results) #lowerBoundsMap:map #lowerBoundsGroups #upperBoundsMap:map \
         #upperBoundsGroups #steps:array {~affine.yield} -> results* &affine_parallel",
        " ($inductions) = $parallel_bounds(lowerBoundsMap,lowerBoundsGroups,upperBoundsMap,upperBoundsGroups,steps)\
         $reduction_kinds(reductions)$results $entered$attrs",
    ),
    ops(
        "load",
        access(1, 0, true),
        "base:memref indices*:index/inputs(map) #map:map/rank(base) -> result=element(base)",
        " %base[$subscripts(indices,map)]$attrs : !base",
    ),
    ops(
        "store",
        access(0, 2, true),
        "value=element(base) base:memref indices*:index/inputs(map) #map:map/rank(base)",
        " %value, %base[$subscripts(indices,map)]$attrs : !base",
    ),
    ops(
        "vector_load",
        access(1, 0, false),
        "base:memref indices*:index/inputs(map) #map:map/rank(base) -> result:vector &elements(base,result)",
        " %base[$subscripts(indices,map)]$attrs : !base, !result",
    ),
    ops(
        "vector_store",
        access(0, 2, false),
        "value:vector base:memref indices*:index/inputs(map) #map:map/rank(base) &elements(base,value)",
        " %value, %base[$subscripts(indices,map)]$attrs : !base, !value",
    ),
    ops(
        "delinearize_index",
        Role::Guarded,
        "index:index basis*:index/holes(static_basis) #static_basis:ints -> results*:index &basis(results)",
        " %index into ($mixed(basis,static_basis))$attrs : !results",
    ),
    ops(
        "linearize_index",
        Role::Pure,
        "indices*:index basis*:index/holes(static_basis) #static_basis:ints #disjoint?:unit -> result:index \
         &basis(indices)",
        "{ #disjoint} [%indices] by ($mixed(basis,static_basis))$attrs : !result",
    ),
    yields("yield"),
    kept("dma_start").lasting(),
    kept("dma_wait prefetch"),
];

fn divides_safely(module: &Module, op: Op) -> bool {
    let map = module.attr(op, "map").and_then(|map| module.as_map(map));
    map.is_some_and(|map| map.results.iter().all(|expr| expr.is_total()))
}
