//! What an attribute can be.

use super::affine::{AffineMap, IntegerSet};
use super::collections::Few;
use super::ids::{Attr, Name};
use super::type_kinds::Type;
use crate::diagnostic::Span;

/// Text that is kept as written. Long text stays in the source, so weights are never copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Text {
    Interned(Name),
    Source(Span),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AttrKind {
    Unit,
    /// `true` and `false` are 1 and 0 of type `i1`. Enums that MLIR stores as numbers are here too.
    Int(i128, Type),
    /// The literal as written: decimal, or the bits in hexadecimal.
    Float(Name, Type),
    /// The text between the quotes, escapes included.
    String(Name),
    Type(Type),
    Array(Vec<Attr>),
    Dictionary(Vec<(Name, Attr)>),
    /// `@a::@b`, without the `@`s.
    SymbolRef(Few<Name>),
    AffineMap(AffineMap),
    IntegerSet(IntegerSet),
    /// `array<i64: …>`, of an integer type.
    DenseArray(Type, Vec<i64>),
    /// `dense<…>`, `dense_resource<…>` or `sparse<…>`, keyword included, and its type.
    Elements(Text, Type),
    /// Anything else, such as `#linalg.iterator_type<parallel>`.
    Opaque(Text),
}
