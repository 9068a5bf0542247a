//! Lowers `bufferization.clone` to an allocation and a copy.

use cranelift_entity::EntityRef;

use crate::diagnostic::{DiagnosticKind, Result};
use crate::dialect::Role;
use crate::dialect::views::{Extent, Slice};
use crate::ir::{Builder, DYNAMIC, Layout, List, MemRef, Module, Op, Shape, Strided, Type, Value};

pub(super) fn lower(module: &mut Module) -> Result<()> {
    for op in module.nested_ops(module.root()) {
        if module.role(op) == Role::Clone && lower_one(module, op).is_none() {
            let ty = module.type_text(module.type_of(module.result(op, 0)));
            let error = DiagnosticKind::InvalidOp
                .error(module.span(op), format!("no new buffer can be given the layout of `{ty}`"));
            return Err(error.with_help("clone it to a type with the identity layout, or with dynamic strides"));
        }
    }
    Ok(())
}

/// Lowers the clones after the module's first `earlier` ops whose layout a plain allocation may lack. mlir-opt would
/// refuse to lower those, or cast all the same.
pub(super) fn lower_laid_out(module: &mut Module, earlier: usize) {
    for op in module.nested_ops(module.root()) {
        if op.index() >= earlier && module.role(op) == Role::Clone {
            let ty = module.type_of(module.result(op, 0));
            let plain = module.with_layout(ty, Layout::Identity);
            if plain != ty && !module.always_casts(plain, ty) {
                lower_one(module, op);
            }
        }
    }
}

/// None if the clone stays.
fn lower_one(module: &mut Module, clone: Op) -> Option<()> {
    let (source, result) = (module.operand(clone, 0), module.result(clone, 0));
    let (ty, mut builder) = (module.type_of(result), module.before(clone));
    let target = allocate(&mut builder, source, ty)?;
    builder.copy(source, target);
    module.replace_uses(result, target);
    module.erase(clone);
    Some(())
}

/// A new buffer of type `ty`, with the sizes of `source`.
fn allocate(builder: &mut Builder, source: Value, ty: Type) -> Option<Value> {
    let memref: MemRef = builder.module.memref(ty)?.clone();
    let Some(shape) = &memref.shape else { return Some(allocate_unranked(builder, source, &memref, ty)) };
    let size_along = |(axis, &size): (usize, &i64)| match size {
        DYNAMIC => Extent::Dynamic(builder.dim(source, axis)),
        _ => Extent::Static(size),
    };
    let sizes: List<Extent> = shape.iter().enumerate().map(size_along).collect();
    let dynamic: List<Value> = sizes.iter().filter_map(|size| size.value()).collect();
    let plain = builder.module.with_layout(ty, Layout::Identity);
    if builder.module.always_casts(plain, ty) {
        let buffer = builder.alloc(plain, &dynamic, 0);
        return Some(builder.cast(buffer, ty));
    }
    match (builder.module.strided(&memref), &memref.layout) {
        (Some(layout), _) => allocate_strided(builder, &memref, &layout, sizes, ty),
        (None, &Layout::Map(map)) if builder.module.as_map(map)?.symbols == 0 => Some(builder.alloc(ty, &dynamic, 0)),
        (None, _) => None,
    }
}

/// The type of a row of `length` elements.
fn row(module: &mut Module, like: &MemRef, length: i64) -> Type {
    module.memref_type(MemRef { shape: Some(Shape::from_elem(length, 1)), layout: Layout::Identity, ..like.clone() })
}

/// A view of a row that is long enough for the layout. Each dynamic stride steps over all that lies inside it.
fn allocate_strided(
    builder: &mut Builder,
    memref: &MemRef,
    layout: &Strided,
    sizes: List<Extent>,
    ty: Type,
) -> Option<Value> {
    if layout.strides.iter().chain([&layout.offset]).any(|&number| number < 0 && number != DYNAMIC) {
        return None;
    }
    let mut strides: List<Extent> = layout.strides.iter().map(|&stride| Extent::Static(stride)).collect();
    let (dynamic, fixed): (List<usize>, List<usize>) =
        (0..sizes.len()).rev().partition(|&axis| layout.strides[axis] == DYNAMIC);
    let mut length = Extent::Static(1);
    for axis in fixed {
        let reach = combine(builder, "muli", i64::checked_mul, sizes[axis], strides[axis])?;
        length = combine(builder, "addi", i64::checked_add, length, reach)?;
    }
    for axis in dynamic {
        strides[axis] = Extent::Dynamic(builder.extent(length));
        length = combine(builder, "muli", i64::checked_mul, length, sizes[axis])?;
    }
    let offset = if layout.offset == DYNAMIC {
        Extent::Dynamic(builder.index(0))
    } else {
        length = combine(builder, "addi", i64::checked_add, length, Extent::Static(layout.offset))?;
        Extent::Static(layout.offset)
    };
    let row = row(builder.module, memref, length.number());
    let buffer = builder.alloc(row, length.value().as_slice(), 0);
    let slice = Slice { offsets: List::from_elem(offset, 1), sizes, strides };
    let view = builder.sliced("memref.reinterpret_cast", &[buffer], &slice, ty);
    Some(builder.module.result(view, 0))
}

/// None if two numbers overflow.
fn combine(
    builder: &mut Builder,
    name: &str,
    fold: fn(i64, i64) -> Option<i64>,
    left: Extent,
    right: Extent,
) -> Option<Extent> {
    if let (Extent::Static(left), Extent::Static(right)) = (left, right) {
        return fold(left, right).map(Extent::Static);
    }
    let [left, right] = [left, right].map(|extent| builder.extent(extent));
    Some(Extent::Dynamic(builder.arith(name, left, right)))
}

fn allocate_unranked(builder: &mut Builder, source: Value, memref: &MemRef, ty: Type) -> Value {
    let (zero, one, index) = (builder.index(0), builder.index(1), builder.module.index_type());
    let rank = builder.value("memref.rank", &[source], index);
    let shape_type = row(builder.module, &MemRef { element: index, space: None, ..memref.clone() }, DYNAMIC);
    // On the heap, since the stack would grow with each iteration of a loop around the clone.
    let shape = builder.alloc(shape_type, &[rank], 0);
    let count = builder.fold_over([zero, rank], one, |body, axis, count| {
        let size = body.value("memref.dim", &[source, axis], index);
        body.op("memref.store", &[size, shape, axis], &[]);
        body.arith("muli", count, size)
    });
    let row = row(builder.module, memref, DYNAMIC);
    let buffer = builder.alloc(row, &[count], 0);
    let shaped = builder.value("memref.reshape", &[buffer, shape], ty);
    builder.dealloc(shape);
    shaped
}
