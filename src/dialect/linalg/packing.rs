//! `linalg.pack` and `linalg.unpack` on buffers. MLIR has them only on tensors, so each becomes a `linalg.generic`
//! over its destination.
//!
//! An indexing map finds the source's element where it can. With dynamic tiles or padding, the body loads it.

use super::tensors::STRUCTURED;
use crate::dialect::form::Form;
use crate::dialect::lowering::Lowering;
use crate::dialect::views::{Extent, extents};
use crate::ir::{AffineExpr, AffineMap, AffineOp, AttrKind, Builder, DYNAMIC, List, Module, Op, Point, Value};

pub(super) const PACK: Form = Form { lower: lower_pack, ..STRUCTURED };
pub(super) const UNPACK: Form = Form { lower: lower_unpack, ..STRUCTURED };

/// How the axes of a plain buffer are divided among those of a packed one.
struct Tiling {
    /// For each outer axis of the packed buffer, the plain axis.
    outer: List<usize>,
    /// For each inner axis, the plain axis and the size of its tiles.
    inner: List<(usize, Extent)>,
}

impl Tiling {
    /// The op's operands from `first` on are its dynamic tile sizes.
    fn of(module: &Module, op: Op, plain: Value, first: usize) -> Tiling {
        let axes = |name: &str| module.ints_attr(op, name).iter().map(|&axis| axis as usize).collect::<List<usize>>();
        let rank = module.shape(module.type_of(plain)).map_or(0, <[i64]>::len);
        let outer = Some(axes("outer_dims_perm")).filter(|it| !it.is_empty()).unwrap_or_else(|| (0..rank).collect());
        let sizes =
            extents(module.ints_attr(op, "static_inner_tiles"), &mut module.operands(op)[first..].iter().copied());
        Tiling { outer, inner: axes("inner_dims_pos").into_iter().zip(sizes).collect() }
    }

    fn is_static(&self) -> bool {
        self.inner.iter().all(|(_, size)| size.value().is_none())
    }

    /// The plain position of a packed one. `join` makes a coordinate of a tile's number, its size, and a place in it.
    fn plain<T: Clone>(&self, packed: &[T], mut join: impl FnMut(T, Extent, T) -> T) -> Vec<T> {
        let mut plain = packed[..self.outer.len()].to_vec();
        self.outer.iter().zip(packed).for_each(|(&axis, tile)| plain[axis] = tile.clone());
        for (&(axis, size), place) in self.inner.iter().zip(&packed[self.outer.len()..]) {
            plain[axis] = join(plain[axis].clone(), size, place.clone());
        }
        plain
    }

    /// The packed position of a plain one. `split` gives a coordinate's tile, and its place in that.
    fn packed<T: Clone>(&self, plain: &[T], mut split: impl FnMut(T, Extent) -> [T; 2]) -> Vec<T> {
        let (mut tiles, mut places) = (plain.to_vec(), Vec::new());
        for &(axis, size) in &self.inner {
            let [tile, place] = split(plain[axis].clone(), size);
            tiles[axis] = tile;
            places.push(place);
        }
        self.outer.iter().map(|&axis| tiles[axis].clone()).chain(places).collect()
    }

    /// The plain axes whose last tile may reach past their end.
    fn ragged_axes(&self, plain: &[i64], packed: &[i64]) -> List<usize> {
        let is_ragged = |&&(axis, size): &&(usize, Extent)| {
            let count = self.outer.iter().position(|&other| other == axis).map_or(DYNAMIC, |outer| packed[outer]);
            [count, size.number(), plain[axis]].contains(&DYNAMIC)
                || count.checked_mul(size.number()) != Some(plain[axis])
        };
        self.inner.iter().filter(is_ragged).map(|&(axis, _)| axis).collect()
    }
}

fn by_size(op: AffineOp, expr: AffineExpr, size: Extent) -> AffineExpr {
    AffineExpr::binary(op, expr, AffineExpr::Constant(size.number()))
}

fn lower_pack(to: &mut Lowering, op: Op) {
    let (plain, packed, padding) =
        (to.module.operand(op, 0), to.module.operand(op, 1), to.module.segment(op, 2).first().copied());
    let tiling = Tiling::of(to.module, op, plain, 2 + usize::from(padding.is_some()));
    let shape = |buffer: Value| to.module.shape(to.module.type_of(buffer)).unwrap_or_default();
    let ragged = tiling.ragged_axes(shape(plain), shape(packed));
    let padding = padding.filter(|_| !ragged.is_empty());
    if tiling.is_static() && padding.is_none() {
        let join = |tile, size, place| AffineExpr::binary(AffineOp::Add, by_size(AffineOp::Mul, tile, size), place);
        move_by_map(to.before(op), plain, packed, |position| tiling.plain(position, join));
    } else {
        let sizes = to.before(op).sizes(plain);
        compute_each(to.before(op), packed, |body, position| {
            let position = tiling.plain(position, |tile, size, place| {
                let size = body.extent(size);
                let start = body.arith("muli", tile, size);
                body.arith("addi", start, place)
            });
            let bounds = ragged.iter().map(|&axis| (position[axis], sizes[axis]));
            match padding {
                Some(padding) => load_or(body, plain, &position, bounds, padding),
                None => body.load(plain, &position),
            }
        });
    }
    to.replace(op, packed);
}

fn lower_unpack(to: &mut Lowering, op: Op) {
    let (packed, plain) = (to.module.operand(op, 0), to.module.operand(op, 1));
    let tiling = Tiling::of(to.module, op, plain, 2);
    if tiling.is_static() {
        let split =
            |at: AffineExpr, size| [by_size(AffineOp::FloorDiv, at.clone(), size), by_size(AffineOp::Mod, at, size)];
        move_by_map(to.before(op), packed, plain, |position| tiling.packed(position, split));
    } else {
        compute_each(to.before(op), plain, |body, position| {
            let position = tiling.packed(position, |at, size| {
                let size = body.extent(size);
                ["divui", "remui"].map(|name| body.arith(name, at, size))
            });
            body.load(packed, &position)
        });
    }
    to.replace(op, plain);
}

/// Sets each element of `target` to the one of `source` that `locate` gives for its position.
fn move_by_map(mut builder: Builder, source: Value, target: Value, locate: impl Fn(&[AffineExpr]) -> Vec<AffineExpr>) {
    let (generic, module) = (builder.pointwise(&[source], target), builder.module);
    let written = AffineMap::identity(module.shape(module.type_of(target)).map_or(0, <[i64]>::len));
    let read = AffineMap { results: locate(&written.results), ..written.clone() };
    let maps = [read, written].map(|map| module.intern_attr(AttrKind::AffineMap(map)));
    module.set_attr_kind(generic, "indexing_maps", AttrKind::Array(maps.into()));
    let (region, ty) = (module.add_region(generic), module.element_type(module.type_of(target)));
    let body = module.add_block(region);
    let [element, _] = ["in", "out"].map(|name| {
        let argument = module.add_arg(body, ty);
        module.name_value(argument, name);
        argument
    });
    module.at(Point::End(body)).op("linalg.yield", &[element], &[]);
}

/// Sets each element of `target` to what `compute` builds for its position.
fn compute_each(mut builder: Builder, target: Value, compute: impl FnOnce(&mut Builder, &[Value]) -> Value) {
    let (generic, ty) = (builder.pointwise(&[], target), builder.module.type_of(target));
    let (region, index) = (builder.module.add_region(generic), builder.module.index_type());
    let body = builder.module.add_block(region);
    let out = builder.module.add_arg(body, builder.module.element_type(ty));
    builder.module.name_value(out, "out");
    builder.point = Point::End(body);
    let rank = builder.module.shape(ty).map_or(0, <[i64]>::len);
    let coordinate = |axis: usize| {
        let op = builder.op("linalg.index", &[], &[index]);
        builder.module.set_int_attr(op, "dim", axis as i64);
        builder.module.result(op, 0)
    };
    let position: Vec<Value> = (0..rank).map(coordinate).collect();
    let element = compute(&mut builder, &position);
    builder.op("linalg.yield", &[element], &[]);
}

/// The element at `position`, or `padding` if a coordinate of `bounds` has reached its size.
fn load_or(
    body: &mut Builder,
    buffer: Value,
    position: &[Value],
    bounds: impl Iterator<Item = (Value, Extent)>,
    padding: Value,
) -> Value {
    let is_inside = bounds.fold(None, |so_far, (at, size)| {
        let size = body.extent(size);
        let is_less = body.is_less(at, size);
        body.module.name_value(is_less, "inside");
        Some(so_far.map_or(is_less, |so_far| body.arith("andi", so_far, is_less)))
    });
    let choice = body.op("scf.if", is_inside.as_slice(), &[body.module.type_of(padding)]);
    let [inside, outside] = [(); 2].map(|()| {
        let region = body.module.add_region(choice);
        Point::End(body.module.add_block(region))
    });
    let element = body.module.at(inside).load(buffer, position);
    body.module.at(inside).op("scf.yield", &[element], &[]);
    body.module.at(outside).op("scf.yield", &[padding], &[]);
    body.module.result(choice, 0)
}
