//! Interned types. Two types are equal exactly when their ids are.

use super::attr_kinds::AttrKind;
use super::ids::Value;
use super::module::Module;
use super::type_kinds::{Layout, MemRef, Shape, Signedness, Strided, Type, TypeKind};

impl MemRef {
    /// Empty for an unranked memref.
    pub fn sizes(&self) -> &[i64] {
        self.shape.as_deref().unwrap_or_default()
    }
}

impl Module {
    pub fn intern_type(&mut self, kind: TypeKind) -> Type {
        Type(self.types.insert_full(kind).0 as u32)
    }

    pub fn type_kind(&self, ty: Type) -> &TypeKind {
        &self.types[ty.0 as usize]
    }

    /// Every type that has been read or made.
    pub fn all_types(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.types.len() as u32).map(Type)
    }

    pub fn index_type(&mut self) -> Type {
        self.intern_type(TypeKind::Index)
    }

    pub fn int_type(&mut self, width: u32) -> Type {
        self.intern_type(TypeKind::Int { width, signedness: Signedness::Signless })
    }

    pub fn memref_type(&mut self, memref: MemRef) -> Type {
        self.intern_type(TypeKind::MemRef(memref))
    }

    pub fn memref(&self, ty: Type) -> Option<&MemRef> {
        match self.type_kind(ty) {
            TypeKind::MemRef(memref) => Some(memref),
            _ => None,
        }
    }

    /// The value's type, if it is a memref.
    pub fn memref_of(&self, value: Value) -> Option<&MemRef> {
        self.memref(self.type_of(value))
    }

    pub fn is_memref(&self, value: Value) -> bool {
        self.values[value].is_memref
    }

    pub fn is_index(&self, value: Value) -> bool {
        *self.type_kind(self.type_of(value)) == TypeKind::Index
    }

    pub fn is_truth(&self, ty: Type) -> bool {
        matches!(self.type_kind(ty), TypeKind::Int { width: 1, .. })
    }

    /// Whether it is `index` or an integer type.
    pub fn is_integer(&self, ty: Type) -> bool {
        matches!(self.type_kind(ty), TypeKind::Index | TypeKind::Int { .. })
    }

    pub fn is_tensor_type(&self, ty: Type) -> bool {
        matches!(self.type_kind(ty), TypeKind::Tensor { .. })
    }

    pub fn is_tensor(&self, value: Value) -> bool {
        self.values[value].is_tensor
    }

    /// The sizes of a vector, or of a ranked tensor or memref.
    pub fn shape(&self, ty: Type) -> Option<&[i64]> {
        match self.type_kind(ty) {
            TypeKind::Vector { shape, .. } => Some(shape),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef(MemRef { shape, .. }) => shape.as_deref(),
            _ => None,
        }
    }

    /// The element type of a vector, tensor or memref; any other type is its own.
    pub fn element_type(&self, ty: Type) -> Type {
        match self.type_kind(ty) {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::MemRef(MemRef { element, .. }) => *element,
            _ => ty,
        }
    }

    /// The memref type `ty` with another layout. Unranked and other types stay as they are.
    pub fn with_layout(&mut self, ty: Type, layout: Layout) -> Type {
        match self.memref(ty) {
            Some(memref @ &MemRef { shape: Some(ref shape), element, space, .. }) if memref.layout != layout => {
                self.memref_type(MemRef { shape: Some(Shape::from_slice(shape)), element, layout, space })
            }
            _ => ty,
        }
    }

    /// The offset and strides of a ranked memref whose layout has such.
    pub fn strided(&self, memref: &MemRef) -> Option<Strided> {
        let shape = memref.shape.as_ref()?;
        match &memref.layout {
            Layout::Identity => Some(Strided::row_major(shape)),
            Layout::Strided(Strided { offset, strides }) => {
                Some(Strided { offset: *offset, strides: Shape::from_slice(strides) })
            }
            Layout::Map(attr) => match self.attr_kind(*attr) {
                AttrKind::AffineMap(map) => Strided::of_map(map),
                _ => None,
            },
        }
    }

    /// The bytes that one element of this type takes in a buffer, if that is the same everywhere.
    pub fn element_bytes(&self, ty: Type) -> Option<u64> {
        match self.type_kind(ty) {
            TypeKind::Index => Some(8),
            TypeKind::Int { width, .. } | TypeKind::Float { width, .. } => {
                Some(u64::from(width.div_ceil(8)).next_power_of_two())
            }
            TypeKind::Complex(part) => Some(2 * self.element_bytes(*part)?),
            TypeKind::Vector { shape, scalable, element } if !scalable.contains(&true) => {
                let (&lanes, rows) = shape.split_last().unwrap_or((&1, &[]));
                let row = (lanes as u64).checked_mul(self.element_bytes(*element)?)?.checked_next_power_of_two()?;
                rows.iter().try_fold(row, |bytes, &size| bytes.checked_mul(size as u64))
            }
            _ => None,
        }
    }

    /// The number of elements of a statically shaped type.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        self.shape(ty)?.iter().try_fold(1, |count: u64, &size| count.checked_mul(u64::try_from(size).ok()?))
    }

    /// The size of a statically shaped tensor or memref.
    pub fn static_bytes(&self, ty: Type) -> Option<u64> {
        self.element_count(ty)?.checked_mul(self.element_bytes(self.element_type(ty))?)
    }
}
