//! Reads the elements of `dense<…>` and `dense_resource<…>`.

use super::array::{Array, Form, count};
use super::fault::{FaultKind, Result, malformed};
use super::heap::Heap;
use super::number::Element;
use super::storage::Kind;
use crate::ir::{Attr, AttrKind, Module};

/// A blob starts with its alignment, in four bytes.
const BLOB_HEADER_DIGITS: usize = 8;

/// The attribute as a tensor.
pub(super) fn elements(module: &Module, heap: &mut Heap, attr: Attr) -> Result<Array> {
    let &AttrKind::Elements(_, ty) = module.attr_kind(attr) else { return Err(malformed()) };
    let form = Form::of(module, ty)?;
    let (element, sizes) = (form.element, form.ranked()?);
    let numbers = numbers(module, attr)?;
    if let [splat] = numbers[..] {
        return heap.splat(element, sizes, Some(splat));
    }
    let miscounted = || format!("the constant has {} elements, and its type {}", numbers.len(), count(sizes));
    FaultKind::Unsupported.unless(numbers.len() as i64 == count(sizes), miscounted)?;
    let array = heap.allocate(Kind::Value, element, sizes)?;
    for (position, bits) in numbers.into_iter().enumerate() {
        array.storage.set(position * element.bytes(), element.bytes(), Some(bits));
    }
    Ok(array)
}

/// The elements as written: one, for a splat.
pub(super) fn numbers(module: &Module, attr: Attr) -> Result<Vec<u64>> {
    let &AttrKind::Elements(text, ty) = module.attr_kind(attr) else { return Err(malformed()) };
    let element = Some(Element::of(module, ty)?).filter(|element| element.bytes() <= 8).ok_or_else(malformed)?;
    let read = || match module.text(text).strip_suffix('>')?.split_once('<')? {
        (keyword, name) if keyword.trim() == "dense_resource" => {
            from_hex(blob(module, name.trim())?.get(BLOB_HEADER_DIGITS..)?, element)
        }
        (keyword, _) if keyword.trim() != "dense" => None,
        (_, body) => match body.trim().strip_prefix("\"0x") {
            Some(hex) if element.width() == 1 => from_packed_bits(hex.strip_suffix('"')?, module.element_count(ty)?),
            Some(hex) => from_hex(hex.strip_suffix('"')?, element),
            None => {
                let words = body.split(['[', ']', ',']).map(str::trim).filter(|word| !word.is_empty());
                words.map(|word| element.parse(word)).collect()
            }
        },
    };
    read().ok_or_else(|| {
        FaultKind::Unsupported.because("a constant that is sparse, or whose elements are not in the file")
    })
}

/// The bits of each element as written, if the interpreter can read them.
pub(crate) fn element_bits(module: &Module, attr: Attr) -> Option<Vec<u64>> {
    numbers(module, attr).ok()
}

fn from_hex(hex: &str, element: Element) -> Option<Vec<u64>> {
    let little_endian = |digits: &[u8]| {
        let bits = u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
        Some(element.wrap(bits.swap_bytes() >> (64 - 8 * element.bytes())))
    };
    hex.as_bytes().chunks_exact(2 * element.bytes()).map(little_endian).collect()
}

fn from_packed_bits(hex: &str, count: u64) -> Option<Vec<u64>> {
    let bytes = from_hex(hex, Element::Int(8))?;
    if let [splat @ (0 | 0xFF)] = bytes[..] {
        return Some(vec![splat & 1]);
    }
    (0..count as usize).map(|bit| Some(bytes.get(bit / 8)? >> (bit % 8) & 1)).collect()
}

/// The hexadecimal digits of the resource `name`.
fn blob<'m>(module: &'m Module, name: &str) -> Option<&'m str> {
    let mut entries =
        module.source_map.resources.iter().flat_map(|span| module.source()[span.range()].split([',', '{']));
    entries.find_map(|entry| {
        let value = entry.trim_start().strip_prefix(name)?.trim_start().strip_prefix(':')?;
        value.trim_start().strip_prefix("\"0x")?.split('"').next()
    })
}
