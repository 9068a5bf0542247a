//! Arguments and results, outside the heap.

use std::fmt;

use super::array::{Form, count};
use super::cost::Budget;
use super::fault::{FaultKind, Result};
use super::number::Element;
use super::storage::Content;
use crate::ir::{DYNAMIC, Module, Type};

/// A scalar, or one element.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Number {
    /// An integer or index, read as signed. An `i1` is 0 or 1.
    Int(i64),
    /// A float of any width.
    Float(f64),
    /// An element that was never written.
    Undefined,
}

/// A scalar, or the contents of a tensor, vector or memref.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Datum {
    /// None for a scalar.
    pub sizes: Option<Vec<i64>>,
    /// In row-major order.
    pub elements: Vec<Number>,
}

impl Number {
    pub(super) fn of(element: Element, content: Content) -> Number {
        match content {
            None => Number::Undefined,
            Some(bits) if element.is_float() => Number::Float(element.decode(bits)),
            Some(bits) if element.width() == 1 => Number::Int(bits as i64),
            Some(bits) => Number::Int(element.signed(bits)),
        }
    }

    pub(super) fn content(self, element: Element) -> Content {
        match self {
            Number::Int(value) => Some(element.wrap(value as u64)),
            Number::Float(value) => Some(element.encode(value)),
            Number::Undefined => None,
        }
    }

    /// Whether `other` may stand for this number. Anything may for one that is undefined.
    fn admits(self, other: Number) -> bool {
        match (self, other) {
            (Number::Float(a), Number::Float(b)) => a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
            _ => self == Number::Undefined || self == other,
        }
    }
}

impl Datum {
    /// Reads `3`, `[[1, 2], [3, 4]]`, or `2x2=0.5` for a shape that is filled with one number.
    pub(super) fn parse(module: &Module, ty: Type, text: &str, budget: Budget) -> Result<Datum> {
        let form = Form::of(module, ty)?;
        let unfit = || FaultKind::Usage.because(format!("`{text}` is not a value of type `{}`", module.type_text(ty)));
        let number = |text: &str| form.element.parse(text.trim()).map(|bits| Number::of(form.element, Some(bits)));
        if module.element_type(ty) == ty {
            return Ok(Datum { sizes: None, elements: vec![number(text).ok_or_else(unfit)?] });
        }
        let (sizes, elements) = if text.trim_start().starts_with('[') {
            let (mut sizes, mut level) = (Vec::new(), vec![serde_json::from_str(text).map_err(|_| unfit())?]);
            while let Some(serde_json::Value::Array(first)) = level.first() {
                let size = first.len();
                let rows = level.iter().map(|row| row.as_array().filter(|row| row.len() == size).cloned());
                level = rows.collect::<Option<Vec<_>>>().ok_or_else(unfit)?.concat();
                sizes.push(size as i64);
            }
            (sizes, level.iter().map(|leaf| number(&leaf.to_string())).collect::<Option<_>>().ok_or_else(unfit)?)
        } else {
            let (sizes, fill) = match text.split_once('=') {
                Some((sizes, fill)) => (sizes.split('x').map(|size| size.trim().parse().ok()).collect(), fill),
                None => (form.sizes.as_ref().map(|sizes| sizes.to_vec()), text),
            };
            let sizes: Vec<i64> = sizes.filter(|sizes| sizes.iter().all(|&size| size >= 0)).ok_or_else(unfit)?;
            let elements = vec![number(fill).ok_or_else(unfit)?; Datum::length(&sizes, budget)?];
            (sizes, elements)
        };
        let agree = |stated: &crate::ir::Shape| {
            stated.len() == sizes.len() && stated.iter().zip(&sizes).all(|(&a, &b)| a == DYNAMIC || a == b)
        };
        if form.sizes.as_ref().is_none_or(agree) { Ok(Datum { sizes: Some(sizes), elements }) } else { Err(unfit()) }
    }

    /// Why `found`, which is called `what`, cannot stand for this value.
    pub(super) fn difference(&self, found: &Datum, what: &str) -> Option<String> {
        if self.sizes != found.sizes {
            let [found, expected] = [found, self].map(|datum| datum.sizes.as_deref().unwrap_or_default());
            return Some(format!("{what} has the sizes {found:?}, and not {expected:?}"));
        }
        let mut pairs = self.elements.iter().zip(&found.elements).enumerate();
        let (position, (due, got)) = pairs.find(|(_, (due, got))| !due.admits(**got))?;
        let element = if self.sizes.is_some() { format!("element {position} of ") } else { String::new() };
        Some(format!("{element}{what} is {got}, and not {due}"))
    }

    /// The number of elements, if the budget has room for them.
    pub(super) fn length(sizes: &[i64], budget: Budget) -> Result<usize> {
        let fits = count(sizes) as u64 <= budget.bytes / size_of::<Number>() as u64;
        let too_large = || format!("a value of sizes {sizes:?} needs more than {} bytes of memory", budget.bytes);
        FaultKind::Budget.unless(fits, too_large).map(|()| count(sizes) as usize)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Number::Int(value) => write!(out, "{value}"),
            Number::Float(value) => write!(out, "{value:?}"),
            Number::Undefined => out.write_str("?"),
        }
    }
}

/// A number, or nested lists of them.
impl fmt::Display for Datum {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn nested(out: &mut fmt::Formatter<'_>, sizes: &[i64], elements: &[Number]) -> fmt::Result {
            let Some((&size, inner)) = sizes.split_first() else { return write!(out, "{}", elements[0]) };
            out.write_str("[")?;
            for (position, row) in elements.chunks((elements.len() / size.max(1) as usize).max(1)).enumerate() {
                out.write_str(if position > 0 { ", " } else { "" })?;
                nested(out, inner, row)?;
            }
            out.write_str("]")
        }
        nested(out, self.sizes.as_deref().unwrap_or_default(), &self.elements)
    }
}

/// A number, or nested arrays. An element that is undefined or not finite is `null`.
impl serde::Serialize for Datum {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let leaf = |number: &Number| match *number {
            Number::Int(value) => value.into(),
            Number::Float(value) => value.into(),
            Number::Undefined => serde_json::Value::Null,
        };
        let mut level: Vec<serde_json::Value> = self.elements.iter().map(leaf).collect();
        for &size in self.sizes.iter().flatten().rev() {
            level = level.chunks(size.max(1) as usize).map(Into::into).collect();
        }
        level.pop().unwrap_or_else(|| serde_json::json!([])).serialize(serializer)
    }
}
