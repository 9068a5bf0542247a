//! `tensor.gather` and `tensor.scatter` on buffers: loops that move one element at a time.

use crate::dialect::form::{Effect, Form};
use crate::dialect::lowering::Lowering;
use crate::dialect::role::Role;
use crate::dialect::row::{Row, ops};
use crate::dialect::views::Extent;
use crate::ir::{Builder, List, Op, Point, Value};

pub(in crate::dialect) const OPS: &[Row] = &[
    ops(
        "gather",
        Role::Guarded,
        "source:tensor indices:tensor #gather_dims:ints #unique?:unit -> result:tensor \
         &indexed(gather_dims,source,result)",
        " %source[%indices] gather_dims(#gather_dims){ #unique}$attrs : $signature",
    )
    .result_named_alike()
    .on_tensors(&GATHER),
    ops(
        "scatter",
        Role::Guarded,
        "source:tensor dest:tensor indices:tensor #scatter_dims:ints #unique?:unit -> result:tensor=dest \
         &indexed(scatter_dims,dest,source)",
        " %source into %dest[%indices] scatter_dims(#scatter_dims){ #unique}$attrs : $signature",
    )
    .result_named_alike()
    .on_tensors(&SCATTER),
];

const GATHER: Form = Form { lower: lower_gather, ..Form::READER };

const SCATTER: Form = Form {
    effect: |module, at| if at.index == 1 { Effect::destination(module, at, 0) } else { Effect::read() },
    lower: lower_scatter,
    ..Form::READER
};

/// How the elements of a packed buffer correspond to those of a whole one. The packed buffer's
/// leading axes choose a row of `indices`, which gives the position on the `indexed` axes.
struct Packing {
    indices: Value,
    indexed: List<usize>,
    batch_rank: usize,
    whole_rank: usize,
    /// Whether the packed buffer has an axis of size one for each indexed axis.
    keeps_axes: bool,
}

impl Packing {
    fn new(to: &Lowering, op: Op, attr: &str, [packed, whole, indices]: [Value; 3]) -> Packing {
        let rank = |value: Value| to.module.shape(to.module.type_of(value)).map_or(0, <[i64]>::len);
        let indexed = to.module.ints_attr(op, attr).iter().map(|&axis| axis as usize).collect();
        let (batch_rank, whole_rank) = (rank(indices).saturating_sub(1), rank(whole));
        Packing { indices, indexed, batch_rank, whole_rank, keeps_axes: rank(packed) == batch_rank + whole_rank }
    }

    fn position_in_whole(&self, builder: &mut Builder, packed: &[Value]) -> List<Value> {
        let (batch, mut rest) = (&packed[..self.batch_rank], packed[self.batch_rank..].iter().copied());
        let coordinate = |axis: usize| {
            let Some(column) = self.indexed.iter().position(|&indexed| indexed == axis) else { return rest.next() };
            if self.keeps_axes {
                rest.next();
            }
            let (column, index) = (builder.index(column as i64), builder.module.index_type());
            let stored = builder.load(self.indices, &[batch, &[column]].concat());
            Some(if builder.module.type_of(stored) == index {
                stored
            } else {
                builder.value("arith.index_cast", &[stored], index)
            })
        };
        (0..self.whole_rank).filter_map(coordinate).collect()
    }
}

/// Opens a loop over each axis of `buffer`, leaves the builder in the innermost, and returns the position.
fn enter_loops(builder: &mut Builder, buffer: Value) -> List<Value> {
    let (zero, one, sizes) = (builder.index(0), builder.index(1), builder.sizes(buffer));
    let bounds: List<Value> = sizes.into_iter().map(|size| builder.extent(size)).collect();
    let enter = |bound: Value| {
        let op = builder.op("scf.for", &[zero, bound, one], &[]);
        let region = builder.module.add_region(op);
        let body = builder.module.add_block(region);
        builder.point = Point::End(body);
        builder.point = Point::Before(builder.op("scf.yield", &[], &[]));
        builder.module.add_arg(body, builder.module.type_of(zero))
    };
    bounds.into_iter().map(enter).collect()
}

fn lower_gather(to: &mut Lowering, op: Op) {
    let (whole, indices) = (to.module.operand(op, 0), to.module.operand(op, 1));
    let packing = Packing::new(to, op, "gather_dims", [to.module.result(op, 0), whole, indices]);
    let mut sizes = to.before(op).sizes(indices);
    sizes.pop();
    for (axis, size) in to.before(op).sizes(whole).into_iter().enumerate() {
        let is_indexed = packing.indexed.contains(&axis);
        sizes.extend(if is_indexed { packing.keeps_axes.then_some(Extent::Static(1)) } else { Some(size) });
    }
    let packed = to.alloc_result(op, &sizes);
    let mut builder = to.before(op);
    let position = enter_loops(&mut builder, packed);
    let source = packing.position_in_whole(&mut builder, &position);
    let element = builder.load(whole, &source);
    builder.op("memref.store", &[&[element, packed], &position[..]].concat(), &[]);
    to.replace(op, packed);
}

fn lower_scatter(to: &mut Lowering, op: Op) {
    let [packed, whole, indices] = [0, 1, 2].map(|index| to.module.operand(op, index));
    let packing = Packing::new(to, op, "scatter_dims", [packed, whole, indices]);
    let mut builder = to.before(op);
    let position = enter_loops(&mut builder, packed);
    let target = packing.position_in_whole(&mut builder, &position);
    let element = builder.load(packed, &position);
    builder.op("memref.store", &[&[element, whole], &target[..]].concat(), &[]);
    to.replace(op, whole);
}
