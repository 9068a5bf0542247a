//! Literals. The normal style spells them as mlir-opt does.

use std::borrow::Cow;

use half::{bf16, f16};

use super::output::Printer;
use crate::ir::{Module, Signedness, Text, Type, TypeKind};
use crate::syntax::lexer::{Lexer, integer_value};
use crate::syntax::options::PrintStyle;

/// mlir-opt writes longer lists in hexadecimal. They stay as they are.
const MOST_RESPELT: u64 = 100;

impl Module {
    /// mlir-opt shows a signless integer as signed.
    pub(super) fn signed(&self, value: i128, ty: Type) -> i128 {
        match *self.type_kind(ty) {
            TypeKind::Int { width: width @ 2..127, signedness: Signedness::Signless } => {
                value << (128 - width) >> (128 - width)
            }
            _ => value,
        }
    }
}

/// A floating-point type that fits in an `f64`.
struct Float {
    width: usize,
    precision: usize,
    encode: fn(f64) -> u64,
    decode: fn(u64) -> f64,
}

impl Float {
    fn of(module: &Module, ty: Type) -> Option<Float> {
        let &TypeKind::Float { width, keyword } = module.type_kind(ty) else { return None };
        let float = |precision, encode, decode| Some(Float { width: width as usize, precision, encode, decode });
        match module.str(keyword) {
            "f64" => float(53, f64::to_bits, f64::from_bits),
            "f32" => float(24, |x| (x as f32).to_bits().into(), |bits| f32::from_bits(bits as u32).into()),
            "f16" => float(11, |x| f16::from_f64(x).to_bits().into(), |bits| f16::from_bits(bits as u16).into()),
            "bf16" => float(8, |x| bf16::from_f64(x).to_bits().into(), |bits| bf16::from_bits(bits as u16).into()),
            _ => None,
        }
    }

    /// Six digits if they give the value back, or else all that the type has, or else the bits.
    fn respell(&self, literal: &str) -> Option<String> {
        let bits = match literal.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok()?,
            None => (self.encode)(literal.parse().ok()?),
        };
        let value = (self.decode)(bits);
        let sign = if value.is_sign_negative() { "-" } else { "" };
        let short = || {
            let (digits, exponent) = leading_digits(value.abs(), 6);
            Some(format!("{sign}{}.{:0<6}e{exponent:+03}", &digits[..1], &digits[1..]))
        };
        let long = || Some([sign, &all_digits(value.abs(), 2 + self.precision * 59 / 196)?].concat());
        let is_exact = |text: &String| text.parse().is_ok_and(|read| (self.encode)(read) == bits);
        let decimal = value.is_finite().then(|| short().filter(is_exact).or_else(|| long().filter(is_exact)));
        Some(decimal.flatten().unwrap_or_else(|| format!("0x{bits:0width$X}", width = self.width / 4)))
    }
}

/// At most `count` digits, and the power of ten of the first. LLVM first cuts the exact digits
/// short by an estimate from their bits, and only then rounds, so 0.9 has no six digits in `f32`.
fn leading_digits(value: f64, count: usize) -> (String, i32) {
    // No `f64` has more digits than it has bits before and after its point.
    let most = (value.log2().abs() + 60.0).min(800.0) as usize;
    let exact = format!("{value:.most$e}");
    let (digits, exponent) = exact.split_once('e').expect("it is in scientific notation");
    let (digits, exponent) = (digits.replace('.', ""), exponent.parse::<i32>().expect("an exponent is a number"));
    let total = digits.trim_end_matches('0').len().max(exponent.max(0) as usize + 1);
    let bits = value.log2() + (total as i32 - 1 - exponent) as f64 * 10_f64.log2() + 1.0;
    let kept = total.saturating_sub((bits as usize).saturating_sub((count * 196).div_ceil(59)) * 59 / 196).max(1);
    let head = &digits[..kept.min(count)];
    let rounded =
        head.parse::<u64>().expect("it has few digits") + u64::from(kept > count && digits.as_bytes()[count] >= b'5');
    let text = rounded.to_string();
    (text[..text.trim_end_matches('0').len().max(1)].to_owned(), exponent + i32::from(text.len() > head.len()))
}

/// None for a whole number that would have no point.
fn all_digits(value: f64, count: usize) -> Option<String> {
    const MOST_ZEROS: i32 = 3;
    let (digits, exponent) = leading_digits(value, count);
    let zeros = exponent + 1 - digits.len() as i32;
    if exponent < -MOST_ZEROS || zeros > MOST_ZEROS || exponent >= count as i32 {
        return Some(format!("{}.{:0<1}E{exponent:+}", &digits[..1], &digits[1..]));
    }
    match usize::try_from(exponent) {
        Ok(point) => (zeros < 0).then(|| format!("{}.{}", &digits[..=point], &digits[point + 1..])),
        Err(_) => Some(format!("0.{}{digits}", "0".repeat(-exponent as usize - 1))),
    }
}

impl Printer<'_> {
    fn respelt<'t>(&self, literal: &'t str, ty: Type) -> Cow<'t, str> {
        let module = self.module;
        let text = match *module.type_kind(ty) {
            _ if self.style == PrintStyle::Lossless => None,
            TypeKind::Complex(part) => return self.respelt(literal, part),
            TypeKind::Int { width: 1, .. } => integer_value(literal).map(|value| (value != 0).to_string()),
            TypeKind::Int { .. } | TypeKind::Index => {
                integer_value(literal).map(|value| module.signed(value, ty).to_string())
            }
            _ => Float::of(module, ty).and_then(|float| float.respell(literal)),
        };
        text.map_or(literal.into(), Cow::from)
    }

    pub fn float(&mut self, literal: &str, ty: Type) {
        self.put(&self.respelt(literal, ty));
    }

    pub fn elements(&mut self, text: Text, ty: Type) {
        let (module, written) = (self.module, self.module.text(text));
        let is_short =
            matches!(text, Text::Interned(_)) || module.element_count(ty).is_some_and(|count| count <= MOST_RESPELT);
        if self.style == PrintStyle::Lossless || !is_short || !written.starts_with("dense<") || written.contains('"') {
            return self.kept(text);
        }
        let (mut lexer, mut list, mut numbers) = (Lexer::new(written, "dense".len()), String::new(), Vec::new());
        while !lexer.is_done() {
            let sign = if lexer.eat("-") { "-" } else { "" };
            let token =
                lexer.take(if lexer.peek().is_ascii_digit() { lexer.peek_number() } else { lexer.token() }.len());
            if token.starts_with(char::is_alphanumeric) {
                numbers.push(self.respelt(&[sign, token].concat(), module.element_type(ty)).into_owned());
                list.extend(numbers.last().map(String::as_str));
            } else {
                list.push_str(if token == "," && list.matches('(').count() == list.matches(')').count() {
                    ", "
                } else {
                    token
                });
            }
        }
        match &numbers[..] {
            [first, others @ ..] if !list.contains('(') && others.iter().all(|other| other == first) => {
                self.put_all(["dense<", first, ">"])
            }
            _ => self.put_all(["dense", &list]),
        }
    }
}
