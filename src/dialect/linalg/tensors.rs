//! The `linalg` ops on buffers. They lose their results, and write their `outs` instead.

use crate::dialect::form::{Effect, Form};
use crate::dialect::lowering::Lowering;
use crate::dialect::role::{Role, Structured};
use crate::ir::{AffineExpr, AffineMap, AttrKind, Builder, MlirVersion, Module, Op, Point, Text, TypeKind, Use, Value};

pub(super) const STRUCTURED: Form = Form { applies, effect, overwrites, lower, ..Form::READER };

/// Every output must be a tensor, or none.
fn applies(module: &Module, op: Op) -> bool {
    let has_memref = || module.operands(op).iter().any(|&value| module.is_memref(value));
    module.results(op).len() == module.outputs(op).len() || module.results(op).is_empty() && has_memref()
}

fn effect(module: &Module, at: Use) -> Effect {
    let outputs = module.outputs(at.op);
    if outputs.contains(&at.index()) {
        return Effect::destination(module, at, at.index() - outputs.start);
    }
    let is_window = at.index == 1 && module.op_name(at.op).starts_with("linalg.pooling_");
    Effect { reads: module.body_reads(at).unwrap_or(!is_window), ..Effect::default() }
}

fn overwrites(module: &Module, at: Use) -> bool {
    module.outputs(at.op).contains(&at.index())
        && module.role(at.op) != Role::Structured(Structured::Accumulate)
        && module.body_reads(at) != Some(true)
        && module.indexing_map(at.op, at.index()).is_none_or(|map| covers(module, map, at))
}

/// Whether `map` reaches every element of the output `at`. It reaches none if another loop has no trip.
fn covers(module: &Module, map: &AffineMap, at: Use) -> bool {
    let shape = |index: usize| module.shape(module.type_of(module.operand(at.op, index))).unwrap_or_default();
    let has_trip = |dim: &AffineExpr| {
        (0..module.operands(at.op).len()).any(|index| {
            let exprs = module.indexing_map(at.op, index).map_or(&[][..], |map| &map.results);
            exprs.iter().zip(shape(index)).any(|(expr, &size)| expr == dim && size > 0)
        })
    };
    let spans = |(axis, (expr, &size)): (usize, (&AffineExpr, &i64))| {
        size == 1 || matches!(expr, AffineExpr::Dim(_)) && !map.results[..axis].contains(expr)
    };
    map.results.iter().zip(shape(at.index())).enumerate().all(spans)
        && (0..map.dims).map(AffineExpr::Dim).all(|dim| map.results.contains(&dim) || has_trip(&dim))
}

pub(in crate::dialect) fn is_elementwise(
    module: &Module,
    op: Op,
    read: usize,
    written: usize,
    any_order: bool,
) -> bool {
    let is_identity =
        |index| module.indexing_map(op, index).is_none_or(|map| *map == AffineMap::identity(map.dims as usize));
    module.is_elementwise(op, read, written) && (any_order || is_identity(read) && is_identity(written))
}

fn lower(to: &mut Lowering, op: Op) {
    let first = to.module.outputs(op).start;
    for index in (0..to.module.results(op).len()).rev() {
        to.drop_result(op, index, to.module.operand(op, first + index));
    }
}

impl Lowering<'_> {
    /// Sets every element of the ranked memref `buffer`.
    pub(in crate::dialect) fn fill(&mut self, op: Op, element: Value, buffer: Value) {
        if self.writes_maps() {
            let map = self.before(op).op("linalg.map", &[buffer], &[]);
            self.module.add_yielding_body(map, element);
        } else {
            self.before(op).fill(element, buffer);
        }
    }

    /// `linalg.map` takes its output's element as an argument only since MLIR 22.
    fn writes_maps(&self) -> bool {
        self.mimics && self.module.version >= MlirVersion::V22
    }

    /// Sets every element of `buffer` by the region of `owner`, which takes the element's indices.
    pub(in crate::dialect) fn for_each_element(&mut self, owner: Op, buffer: Value) {
        let op = if self.writes_maps() {
            self.before(owner).op("linalg.map", &[buffer], &[])
        } else {
            self.before(owner).pointwise(&[], buffer)
        };
        let module = &mut *self.module;
        module.move_regions(owner, op);
        let body = module.entry_block(op, 0).expect("the region has a block");
        for (axis, arg) in module.args(body).to_vec().into_iter().enumerate().rev() {
            if !module.uses(arg).is_empty() {
                let ty = module.type_of(arg);
                let index = module.at(Point::Start(body)).op("linalg.index", &[], &[ty]);
                module.set_int_attr(index, "dim", axis as i64);
                module.set_value_name(module.result(index, 0), module.value_name(arg));
                module.replace_uses(arg, module.result(index, 0));
            }
            module.remove_arg(body, axis);
        }
        let element = module.add_arg(body, module.element_type(module.type_of(buffer)));
        module.name_value(element, "out");
        module.rename_op(module.last_op(body).expect("the block ends in a yield"), "linalg.yield");
    }
}

impl Module {
    /// Says of a `linalg.generic` that it has one output and so many parallel loops.
    pub(super) fn set_parallel_loops(&mut self, op: Op, count: usize) {
        let parallel = self.intern("#linalg.iterator_type<parallel>");
        let parallel = self.intern_attr(AttrKind::Opaque(Text::Interned(parallel)));
        self.set_attr_kind(op, "iterator_types", AttrKind::Array(vec![parallel; count]));
        self.set_segments(op, &[self.operands(op).len() - 1, 1]);
    }

    fn add_yielding_body(&mut self, op: Op, element: Value) {
        let region = self.add_region(op);
        let body = self.add_block(region);
        self.add_arg(body, self.type_of(element));
        self.at(Point::End(body)).op("linalg.yield", &[element], &[]);
    }
}

impl Builder<'_> {
    /// Sets every element of the ranked memref `buffer`.
    pub fn fill(&mut self, element: Value, buffer: Value) {
        let ty = self.module.type_of(element);
        if matches!(self.module.type_kind(ty), TypeKind::Int { .. } | TypeKind::Float { .. } | TypeKind::Index) {
            let op = self.op("linalg.fill", &[element, buffer], &[]);
            self.module.set_segments(op, &[1, 1]);
        } else {
            let op = self.pointwise(&[], buffer);
            self.module.add_yielding_body(op, element);
        }
    }

    /// A `linalg.generic`, still without its region, that visits the same element of each operand.
    pub fn pointwise(&mut self, inputs: &[Value], output: Value) -> Op {
        let rank = self.module.shape(self.module.type_of(output)).map_or(0, <[i64]>::len);
        let op = self.op("linalg.generic", &[inputs, &[output]].concat(), &[]);
        let module = &mut *self.module;
        let map = module.intern_attr(AttrKind::AffineMap(AffineMap::identity(rank)));
        module.set_attr_kind(op, "indexing_maps", AttrKind::Array(vec![map; inputs.len() + 1]));
        module.set_parallel_loops(op, rank);
        op
    }
}
