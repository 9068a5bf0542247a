//! MLIR's types as C has them, after the lowering to LLVM.

use super::file::File;
use crate::ir::{Layout, Module, Shape, Signedness, Strided, Type, TypeKind};

/// A parameter or a result.
pub(super) enum Crossing {
    Scalar(&'static str),
    Buffer(Buffer),
}

pub(super) struct Buffer {
    /// `void` if C has nothing like it.
    pub element: &'static str,
    pub element_bytes: Option<u64>,
    pub element_alignment: u64,
    pub shape: Shape,
    /// None for the identity layout.
    pub layout: Option<Strided>,
}

impl Crossing {
    pub fn of(module: &Module, ty: Type) -> Result<Crossing, String> {
        let buffer = |memref| {
            let layout: Strided = module.strided(memref)?;
            let (element, element_bytes) = (element(module, memref.element), module.element_bytes(memref.element));
            // An offset counts elements, so it means nothing without their size.
            element_bytes.or((memref.layout == Layout::Identity).then_some(0))?;
            let is_complex: bool = matches!(module.type_kind(memref.element), TypeKind::Complex(_));
            Some(Crossing::Buffer(Buffer {
                element,
                element_bytes,
                element_alignment: (element_bytes.unwrap_or(8) >> u8::from(is_complex)).next_power_of_two(),
                shape: Shape::from_slice(memref.sizes()),
                layout: (memref.layout != Layout::Identity).then_some(layout),
            }))
        };
        let crossing = module.memref(ty).map_or_else(|| scalar(module, ty).map(Crossing::Scalar), buffer);
        crossing.ok_or_else(|| format!("C has no type for `{}`", module.type_text(ty)))
    }
}

/// For the types that every C compiler passes as LLVM does.
fn scalar(module: &Module, ty: Type) -> Option<&'static str> {
    match *module.type_kind(ty) {
        TypeKind::Index => Some("int64_t"),
        TypeKind::Int { width: 1, .. } => Some("bool"),
        TypeKind::Int { width, signedness } => integer(width, signedness == Signedness::Unsigned),
        TypeKind::Float { keyword, .. } if module.str(keyword) == "f32" => Some("float"),
        TypeKind::Float { keyword, .. } if module.str(keyword) == "f64" => Some("double"),
        TypeKind::Opaque(name) if module.str(name) == "!llvm.ptr" => Some("void *"),
        _ => None,
    }
}

fn integer(width: u32, is_unsigned: bool) -> Option<&'static str> {
    let names = match width {
        8 => ["int8_t", "uint8_t"],
        16 => ["int16_t", "uint16_t"],
        32 => ["int32_t", "uint32_t"],
        64 => ["int64_t", "uint64_t"],
        _ => return None,
    };
    Some(names[usize::from(is_unsigned)])
}

/// A number that C lacks is its bits, and a vector or a complex number is a run of its parts.
fn element(module: &Module, ty: Type) -> &'static str {
    let found = match *module.type_kind(ty) {
        TypeKind::Vector { element: part, .. } if module.is_truth(part) => None,
        TypeKind::Complex(part) | TypeKind::Vector { element: part, .. } => Some(element(module, part)),
        TypeKind::Index | TypeKind::Int { .. } | TypeKind::Float { .. } => {
            scalar(module, ty).or_else(|| integer(u32::try_from(module.element_bytes(ty)? * 8).ok()?, true))
        }
        _ => None,
    };
    found.unwrap_or("void")
}

impl Buffer {
    pub fn pointer(&self) -> String {
        format!("{} *", self.element)
    }

    fn extents(&self) -> Option<String> {
        Some(self.shape.len()).filter(|&rank| rank > 0).map(|rank| format!("sizes[{rank}], strides[{rank}]"))
    }

    fn suffix(&self) -> String {
        format!("{}d_{}", self.shape.len(), self.element.trim_end_matches("_t"))
    }

    /// The name of MLIR's descriptor for it.
    pub fn descriptor(&self, file: &mut File) -> String {
        let numbers: String = self.extents().map_or("offset".into(), |extents| format!("offset, {extents}"));
        file.shared(&format!("memref_{}", self.suffix()), |name| {
            format!("typedef struct {{ {} *allocated, *aligned; int64_t {numbers}; }} {name};", self.element)
        })
    }

    /// The name of what a wrapper returns for it.
    pub fn returned(&self, file: &mut File) -> String {
        let numbers: String = self.extents().map_or(String::new(), |extents| format!(" int64_t {extents};"));
        file.shared(&format!("buffer_{}", self.suffix()), |name| {
            format!("typedef struct {{ {} *data;{numbers} void *allocation; }} {name};", self.element)
        })
    }
}
