//! What a type can be.

use super::affine::{AffineExpr, AffineMap, AffineOp};
use super::collections::List;
use super::ids::{Attr, Name};

/// A size, stride or offset that is known only at run time. The number is MLIR's own.
pub(crate) const DYNAMIC: i64 = i64::MIN;

pub(crate) type Shape = List<i64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Type(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeKind {
    Index,
    Int {
        width: u32,
        signedness: Signedness,
    },
    /// `keyword` is `f32`, `bf16`, `f8E4M3FN` and so on.
    Float {
        width: u32,
        keyword: Name,
    },
    Complex(Type),
    Vector {
        shape: Shape,
        scalable: List<bool>,
        element: Type,
    },
    /// `shape` is None for an unranked tensor.
    Tensor {
        shape: Option<Shape>,
        element: Type,
        encoding: Option<Attr>,
    },
    MemRef(MemRef),
    Function {
        inputs: Vec<Type>,
        results: Vec<Type>,
    },
    Tuple(Vec<Type>),
    /// `none`, or a type of another dialect, as written.
    Opaque(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MemRef {
    /// None for an unranked memref.
    pub shape: Option<Shape>,
    pub element: Type,
    pub layout: Layout,
    pub space: Option<Attr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    /// Row-major and contiguous, at offset zero.
    Identity,
    Strided(Strided),
    /// An affine map, or another dialect's attribute.
    Map(Attr),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Strided {
    pub offset: i64,
    pub strides: Shape,
}

impl Strided {
    pub fn dynamic(rank: usize) -> Strided {
        Strided { offset: DYNAMIC, strides: Shape::from_elem(DYNAMIC, rank) }
    }

    pub fn is_dynamic(&self) -> bool {
        self.offset == DYNAMIC && self.strides.iter().all(|&stride| stride == DYNAMIC)
    }

    /// The strides of the identity layout.
    pub fn row_major(shape: &[i64]) -> Strided {
        let (mut strides, mut stride) = (Shape::from_elem(1, shape.len()), 1);
        for (axis, &size) in shape.iter().enumerate().rev() {
            strides[axis] = stride;
            stride = Strided::product(stride, size);
        }
        Strided { offset: 0, strides }
    }

    /// Multiplies numbers that may be `DYNAMIC`.
    pub fn product(a: i64, b: i64) -> i64 {
        match (a, b) {
            (0, _) | (_, 0) => 0,
            (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
            _ => a.checked_mul(b).unwrap_or(DYNAMIC),
        }
    }

    /// Adds numbers that may be `DYNAMIC`.
    pub fn sum(a: i64, b: i64) -> i64 {
        if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
    }

    /// The strides of a map that is a sum of multiples of its dimensions.
    pub fn of_map(map: &AffineMap) -> Option<Strided> {
        let [expr] = &map.results[..] else { return None };
        let mut strided = Strided { offset: 0, strides: Shape::from_elem(0, map.dims as usize) };
        strided.accumulate(expr, 1)?;
        Some(strided)
    }

    pub(super) fn accumulate(&mut self, expr: &AffineExpr, factor: i64) -> Option<()> {
        match expr {
            AffineExpr::Dim(dim) => {
                let stride = self.strides.get_mut(*dim as usize)?;
                *stride = Strided::sum(*stride, factor);
            }
            AffineExpr::Binary(AffineOp::Add, left, right) => {
                self.accumulate(left, factor)?;
                self.accumulate(right, factor)?;
            }
            AffineExpr::Binary(AffineOp::Mul, left, right) => {
                let (varying, scale) =
                    scale_of(right).map(|scale| (left, scale)).or_else(|| Some((right, scale_of(left)?)))?;
                self.accumulate(varying, Strided::product(factor, scale))?;
            }
            _ => self.offset = Strided::sum(self.offset, Strided::product(factor, scale_of(expr)?)),
        }
        Some(())
    }
}

/// The value of an expression without dimensions.
pub(super) fn scale_of(expr: &AffineExpr) -> Option<i64> {
    match expr {
        AffineExpr::Dim(_) => None,
        AffineExpr::Symbol(_) => Some(DYNAMIC),
        AffineExpr::Constant(value) => Some(*value),
        AffineExpr::Binary(_, left, right) => {
            scale_of(left).and(scale_of(right)).map(|_| expr.evaluate(&[], &[]).unwrap_or(DYNAMIC))
        }
    }
}
