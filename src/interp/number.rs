//! Scalar types. A scalar is its bits, extended with zeros to 64.

use half::{bf16, f16};

use super::fault::{FaultKind, Result};
use crate::dialect::quant::storage_width;
use crate::ir::{Module, Type, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Int(u32),
    F16,
    BF16,
    F32,
    F64,
    /// A memref of this rank that is held in memory. Its bits are its place in `Machine::stored`.
    Descriptor(u32),
}

impl Element {
    pub const INDEX: Element = Element::Int(64);

    /// Of a scalar type, or of the elements of a shaped one.
    pub fn of(module: &Module, ty: Type) -> Result<Element> {
        let element = match *module.type_kind(module.element_type(ty)) {
            TypeKind::Index => Some(Element::INDEX),
            TypeKind::MemRef(ref held) => Some(Element::Descriptor(held.sizes().len() as u32)),
            TypeKind::Int { width: width @ 1..=64, .. } => Some(Element::Int(width)),
            TypeKind::Float { keyword, .. } => match module.str(keyword) {
                "f16" => Some(Element::F16),
                "bf16" => Some(Element::BF16),
                "f32" => Some(Element::F32),
                "f64" => Some(Element::F64),
                _ => None,
            },
            _ => storage_width(module, module.element_type(ty)).map(Element::Int),
        };
        element.ok_or_else(|| FaultKind::Unsupported.because(format!("values of type `{}`", module.type_text(ty))))
    }

    pub fn is_float(self) -> bool {
        !matches!(self, Element::Int(_) | Element::Descriptor(_))
    }

    pub fn width(self) -> u32 {
        match self {
            Element::Int(width) => width,
            Element::F16 | Element::BF16 => 16,
            Element::F32 => 32,
            Element::F64 | Element::Descriptor(_) => 64,
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            // Two pointers, the offset, the sizes and the strides.
            Element::Descriptor(rank) => 8 * (3 + 2 * rank as usize),
            _ => self.width().div_ceil(8).next_power_of_two() as usize,
        }
    }

    pub fn wrap(self, bits: u64) -> u64 {
        bits & (u64::MAX >> (64 - self.width()))
    }

    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.width();
        (bits << unused) as i64 >> unused
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Element::Int(_) | Element::Descriptor(_) => self.signed(bits) as f64,
            Element::F16 => f16::from_bits(bits as u16).to_f64(),
            Element::BF16 => bf16::from_bits(bits as u16).to_f64(),
            Element::F32 => f32::from_bits(bits as u32).into(),
            Element::F64 => f64::from_bits(bits),
        }
    }

    pub fn encode(self, value: f64) -> u64 {
        match self {
            Element::Int(_) | Element::Descriptor(_) => self.wrap(value as i64 as u64),
            Element::F16 => f16::from_f64(value).to_bits().into(),
            Element::BF16 => bf16::from_f64(value).to_bits().into(),
            Element::F32 => (value as f32).to_bits().into(),
            Element::F64 => value.to_bits(),
        }
    }

    /// Converts a number as `linalg`'s casts do. An `i1` is always unsigned.
    pub fn convert(self, to: Element, is_signed: bool, bits: u64) -> u64 {
        let whole = || if is_signed && self.width() > 1 { self.signed(bits).into() } else { i128::from(bits) };
        match (self.is_float(), to) {
            _ if self == to => bits,
            (false, Element::Int(_)) => to.wrap(whole() as u64),
            (false, Element::F32) => (whole() as f32).to_bits().into(),
            (false, _) => to.encode(whole() as f64),
            (true, Element::Int(_)) if !is_signed => to.wrap(self.decode(bits) as u64),
            (true, _) => to.encode(self.decode(bits)),
        }
    }

    /// Reads a literal of MLIR: a decimal number, `true`, `false`, or bits in hexadecimal.
    pub fn parse(self, text: &str) -> Option<u64> {
        let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
        let whole = match (digits, digits.strip_prefix("0x")) {
            ("true" | "false", _) if self == Element::Int(1) => i128::from(digits == "true"),
            (_, Some(hex)) => u64::from_str_radix(hex, 16).ok()?.into(),
            _ if self.is_float() => return Some(self.encode(text.parse().ok()?)),
            _ => digits.parse::<u64>().ok()?.into(),
        } * sign;
        let fits = (-(1 << (self.width() - 1))..1 << self.width()).contains(&whole);
        fits.then(|| self.wrap(whole as u64))
    }
}
