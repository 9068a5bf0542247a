//! Short lists of integers that MLIR stores as `dense<…>`, such as the cases of a switch.

use super::lexer::integer_value;
use crate::ir::{Attr, AttrKind, Module, Shape, Text, TypeKind};

/// Far above any list of cases or loop bounds, and low enough that a splat costs little.
const MOST_NUMBERS: u64 = 1 << 20;

pub(super) fn numbers(module: &Module, attr: Attr) -> Option<Vec<i128>> {
    let &AttrKind::Elements(text, ty) = module.attr_kind(attr) else { return None };
    let count = module.element_count(ty).filter(|&count| count <= MOST_NUMBERS)? as usize;
    let body = module.text(text).strip_prefix("dense<")?.strip_suffix('>')?.trim();
    let number = |text: &str| match text.trim() {
        truth @ ("true" | "false") => Some(i128::from(truth == "true")),
        text => text.strip_prefix('-').map_or(integer_value(text), |digits| Some(-integer_value(digits)?)),
    };
    let numbers: Vec<i128> = if let Some(hex) = body.strip_prefix("\"0x") {
        let bytes = module.element_bytes(module.element_type(ty)).filter(|bytes| (1..=16).contains(bytes))? as usize;
        let little_endian = |digits: &[u8]| {
            let bits = u128::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
            Some(bits.swap_bytes() as i128 >> (128 - 8 * bytes))
        };
        hex.as_bytes().chunks_exact(2 * bytes).map(little_endian).collect::<Option<_>>()?
    } else {
        body.trim_matches(['[', ']']).split_terminator(',').map(number).collect::<Option<_>>()?
    };
    match numbers[..] {
        [splat] if !body.starts_with('[') => Some(vec![splat; count]),
        _ => (numbers.len() == count).then_some(numbers),
    }
}

/// `container` makes the attribute's type from its shape.
pub(super) fn dense(module: &mut Module, numbers: &[i64], container: impl FnOnce(Shape) -> TypeKind) -> Attr {
    let text = module.intern(&format!("dense<{numbers:?}>"));
    let ty = module.intern_type(container(Shape::from_elem(numbers.len() as i64, 1)));
    module.intern_attr(AttrKind::Elements(Text::Interned(text), ty))
}
