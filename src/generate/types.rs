//! The types of generated values. They are few, so that values often fit each other.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Point,
    Four,
    Eight,
    /// One dynamic axis.
    Any,
    /// Two rows of four.
    Grid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ty {
    Int,
    Index,
    Tensor(Shape),
    Buffer(Shape),
    /// A memref with a dynamic offset and stride.
    Strided(Shape),
}

pub(super) const LINES: [Shape; 3] = [Shape::Four, Shape::Eight, Shape::Any];

impl Shape {
    /// None for the dynamic axis.
    pub fn sizes(self) -> &'static [Option<usize>] {
        match self {
            Shape::Point => &[],
            Shape::Four => &[Some(4)],
            Shape::Eight => &[Some(8)],
            Shape::Any => &[None],
            Shape::Grid => &[Some(2), Some(4)],
        }
    }

    pub fn rank(self) -> usize {
        self.sizes().len()
    }

    /// The identity map, or with `results` another one.
    pub fn map(self, results: Option<&str>) -> String {
        let dims = ["", "d0", "d0, d1"][self.rank()];
        format!("affine_map<({dims}) -> ({})>", results.unwrap_or(dims))
    }
}

impl Ty {
    pub fn shape(self) -> Option<Shape> {
        match self {
            Ty::Int | Ty::Index => None,
            Ty::Tensor(shape) | Ty::Buffer(shape) | Ty::Strided(shape) => Some(shape),
        }
    }

    pub fn is_tensor(self) -> bool {
        matches!(self, Ty::Tensor(_))
    }

    pub fn is_memref(self) -> bool {
        matches!(self, Ty::Buffer(_) | Ty::Strided(_))
    }

    pub fn is_line(self) -> bool {
        self.shape().is_some_and(|shape| shape.rank() == 1)
    }

    pub fn dialect(self) -> &'static str {
        if self.is_tensor() { "tensor" } else { "memref" }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for size in self.sizes() {
            write!(out, "{}x", size.map_or("?".into(), |size| size.to_string()))?;
        }
        out.write_str("i32")
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int => out.write_str("i32"),
            Ty::Index => out.write_str("index"),
            Ty::Tensor(shape) => write!(out, "tensor<{shape}>"),
            Ty::Buffer(shape) => write!(out, "memref<{shape}>"),
            Ty::Strided(shape) => write!(out, "memref<{shape}, strided<[?], offset: ?>>"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Var {
    pub number: usize,
    pub ty: Ty,
    /// Values of dynamic size that have the same number here have the same size.
    pub size_class: usize,
}

impl Var {
    pub fn shape(self) -> Shape {
        self.ty.shape().expect("the value is shaped")
    }

    pub fn has_sizes_of(self, other: Var) -> bool {
        self.ty.shape() == other.ty.shape() && (self.shape() != Shape::Any || self.size_class == other.size_class)
    }
}

impl fmt::Display for Var {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "%v{}", self.number)
    }
}

pub(super) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub(super) fn types(vars: &[Var]) -> Vec<Ty> {
    vars.iter().map(|var| var.ty).collect()
}

/// `%a, %b : i32, index`.
pub(super) fn typed(vars: &[Var]) -> String {
    format!("{} : {}", list(vars), list(types(vars)))
}

/// `%a: i32, %b: index`.
pub(super) fn declared(vars: &[Var]) -> String {
    list(vars.iter().map(|var| format!("{var}: {}", var.ty)))
}
