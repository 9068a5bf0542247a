//! The bytes of a constant. Hexadecimal text stays in the source until it is written.

use std::io::{self, Write};

use crate::diagnostic::{DiagnosticKind, Result, Span};
use crate::interp;
use crate::ir::{Attr, AttrKind, Map, Module, Text, Type, TypeKind};
use crate::syntax::resources::{Blob, named_blob};

/// A blob's data follows `0x` and its alignment, in four bytes.
const BLOB_HEADER: usize = 10;
/// So many bytes are decoded and written at a time, which the cache holds.
const CHUNK: usize = 1 << 17;
/// A larger splat stays in the module, where it takes one line.
const LARGEST_SPLAT: u64 = 1 << 30;

#[derive(Clone, Debug)]
pub(super) enum Contents {
    /// Pairs of digits in the source.
    Hex(Span),
    /// These bytes, again and again until the constant is full.
    Repeated(Vec<u8>),
}

/// A constant's bytes, or why they are not known.
type Known = std::result::Result<Contents, &'static str>;

const UNREADABLE: &str = "bufsat cannot lay out its elements";

/// Fails if the text is wrong.
pub(super) fn read(module: &Module, blobs: &Map<&str, &Blob>, value: Attr) -> Result<Known> {
    let &AttrKind::Elements(text, ty) = module.attr_kind(value) else { return Ok(Err(UNREADABLE)) };
    let element: Type = module.element_type(ty);
    let (Some(bytes), Some(width)) = (module.static_bytes(ty), module.element_bytes(element)) else {
        return Ok(Err(UNREADABLE));
    };
    if let Some(name) = named_blob(module.text(text)) {
        let Some(blob) = blobs.get(name) else { return Ok(Err("its resource is not in the file")) };
        return of_blob(module, blob, ty, bytes);
    }
    // The parser has checked these digits. Those of truth values hold eight to a byte.
    let digits = module.text(text).strip_prefix("dense<\"0x").and_then(|rest| rest.strip_suffix("\">"));
    let pattern: Vec<u8> = match (digits.filter(|_| !module.is_truth(element)), text) {
        (Some(digits), Text::Source(span)) if digits.len() as u64 / 2 == bytes => {
            return Ok(Ok(Contents::Hex(ending(span.range().end - "\">".len(), digits))));
        }
        (Some(digits), _) => digits.as_bytes().as_chunks().0.iter().map(|&pair| byte_of(pair)).collect(),
        (None, _) => match interp::element_bits(module, value) {
            Some(all) => all.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width as usize)).collect(),
            None => return Ok(Err(UNREADABLE)),
        },
    };
    Ok(match pattern.len() as u64 {
        length if length == bytes || length == width && bytes <= LARGEST_SPLAT => Ok(Contents::Repeated(pattern)),
        length if length == width => Err("it repeats one element for more than 1 GiB"),
        _ => Err(UNREADABLE),
    })
}

fn ending(end: usize, digits: &str) -> Span {
    Span::new(end - digits.len(), end)
}

fn of_blob(module: &Module, blob: &Blob, ty: Type, bytes: u64) -> Result<Known> {
    let error = |message: String| {
        let name = Span::new(blob.span.range().start, blob.span.range().start + blob.name.len());
        DiagnosticKind::Syntax.error(name, message).with_help("export the model again")
    };
    // Without an early exit, this is compiled to vector instructions.
    let is_hex = |digits: &&str| digits.bytes().fold(true, |all, byte| all & byte.is_ascii_hexdigit());
    let digits = blob.value.get(BLOB_HEADER..).filter(|_| blob.value.starts_with("0x")).filter(is_hex);
    let digits: &str = digits.ok_or_else(|| error("this resource is not `0x` and hexadecimal digits".into()))?;
    if Some(digits.len() as u64) != bytes.checked_mul(2) {
        // Elements that do not fill their bytes may be packed, in a way that only the exporter knows.
        if let TypeKind::Int { width, .. } | TypeKind::Float { width, .. } = *module.type_kind(module.element_type(ty))
            && (width < 8 || !width.is_power_of_two())
        {
            return Ok(Err(UNREADABLE));
        }
        let (found, ty) = (digits.len() as f64 / 2.0, module.type_text(ty));
        return Err(error(format!("this resource has {found} bytes, but `{ty}` needs {bytes}")));
    }
    Ok(Ok(Contents::Hex(ending(blob.span.range().end - 1, digits))))
}

/// Letters have bit 6 set, and their low bits count from one. It has no branch, so loops of it are vectorized.
fn byte_of(pair: [u8; 2]) -> u8 {
    let digits: u16 = u16::from_le_bytes(pair);
    let values: u16 = (digits & 0x0F0F) + 9 * (digits >> 6 & 0x0101);
    (values << 4 | values >> 8) as u8
}

impl Contents {
    pub fn write(&self, source: &str, bytes: u64, out: &mut impl Write) -> io::Result<()> {
        match self {
            Contents::Hex(span) => {
                let pairs: &[[u8; 2]] = source.as_bytes()[span.range()].as_chunks().0;
                let mut buffer: Vec<u8> = vec![0; CHUNK.min(pairs.len())];
                pairs.chunks(CHUNK).try_for_each(|pairs| {
                    buffer.iter_mut().zip(pairs).for_each(|(byte, &pair)| *byte = byte_of(pair));
                    out.write_all(&buffer[..pairs.len()])
                })
            }
            Contents::Repeated(pattern) => {
                let run: Vec<u8> = pattern.repeat(CHUNK.min(bytes as usize).div_ceil(pattern.len().max(1)));
                let mut starts = (0..bytes as usize).step_by(run.len().max(1));
                starts.try_for_each(|start| out.write_all(&run[..run.len().min(bytes as usize - start)]))
            }
        }
    }
}
