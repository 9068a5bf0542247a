//! A row's custom form, compiled into the steps that the parser and the printer both follow.

use std::sync::{LazyLock, OnceLock};

use super::lexer::Lexer;
use super::signature::{Ranges, Signature, call};
use crate::dialect::{Row, table};
use crate::ir::{MlirVersion, Module, Op, Value};

pub(super) enum Element {
    /// As it is printed, and its tokens.
    Literal(&'static str, Vec<&'static str>),
    Operands(usize),
    Types(usize),
    /// A position among the signature's attributes.
    Attr(usize),
    /// A piece of syntax in `forms`, and its arguments.
    Form(&'static str, Vec<&'static str>),
    /// Read if its first element is there, and printed if its first operand, attribute or region is.
    Optional(When, Vec<Element>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum When {
    Present,
    /// Accepted, but never printed.
    Read,
    /// Releases before this one do not have it.
    AllowedSince(MlirVersion),
    /// Releases before this one do not have it, and the others always do.
    RequiredSince(MlirVersion),
}

pub(super) struct Format {
    pub elements: Vec<Element>,
    /// The attributes that have a place of their own, and stay out of the dictionary.
    pub placed: Vec<&'static str>,
}

pub(super) struct Spec {
    pub row: &'static Row,
    pub signature: Signature,
    pub format: Format,
    pub former: Option<Format>,
}

/// Rows are compiled on first use, so that a small file pays only for its own ops.
pub(super) fn spec_of_row(index: usize) -> Option<&'static Spec> {
    static SPECS: LazyLock<Vec<OnceLock<Option<Spec>>>> =
        LazyLock::new(|| table::rows().iter().map(|_| OnceLock::new()).collect());
    let compile = || {
        let row = table::rows()[index];
        let signature = Signature::compile(row.signature);
        let format = Format::compile(row.format?, &signature);
        let former = row.former.and_then(|former| Some(Format::compile(former.format?, &signature)));
        Some(Spec { row, signature, format, former })
    };
    SPECS[index].get_or_init(compile).as_ref()
}

pub(super) fn spec_of(module: &Module, op: Op) -> Option<&'static Spec> {
    spec_of_row(module.row_index(op)?)
}

impl Format {
    fn compile(mut text: &'static str, signature: &Signature) -> Format {
        let mut format = Format { elements: Vec::new(), placed: Vec::new() };
        format.elements = format.sequence(&mut text, signature);
        format
    }

    fn sequence(&mut self, text: &mut &'static str, signature: &Signature) -> Vec<Element> {
        let mut elements = Vec::new();
        while let Some(&sigil) = text.as_bytes().first() {
            let length = text.find(['%', '!', '#', '$', '{', '}']).unwrap_or(text.len());
            let literal = take(text, length.max(1));
            let name_length = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
            elements.push(match sigil {
                b'}' => break,
                b'{' => Element::Optional(when(text), self.sequence(text, signature)),
                b'%' => Element::Operands(signature.group(take(text, name_length))),
                b'!' => Element::Types(signature.group(take(text, name_length))),
                b'#' => {
                    let name = take(text, name_length);
                    self.placed.push(name);
                    Element::Attr(signature.attrs.iter().position(|attr| attr.name == name).expect("it is declared"))
                }
                b'$' => {
                    let closed = text.find(')').filter(|_| text[name_length..].starts_with('('));
                    let (name, arguments) = call(take(text, closed.map_or(name_length, |at| at + 1)));
                    let arguments: Vec<&str> = arguments.split_terminator(',').collect();
                    self.placed.extend(arguments.iter().filter(|name| signature.attr(name).is_some()));
                    Element::Form(name, arguments)
                }
                _ => {
                    let mut lexer = Lexer::new(literal, 0);
                    let tokens = std::iter::from_fn(|| (!lexer.is_done()).then(|| lexer.take(lexer.token().len())));
                    Element::Literal(literal, tokens.collect())
                }
            });
        }
        elements
    }
}

fn take(text: &mut &'static str, length: usize) -> &'static str {
    let taken;
    (taken, *text) = text.split_at(length);
    taken
}

fn when(text: &mut &'static str) -> When {
    let marks = [
        ("?", When::Read),
        ("19+", When::AllowedSince(MlirVersion::V19)),
        ("19!", When::RequiredSince(MlirVersion::V19)),
        ("22!", When::RequiredSince(MlirVersion::V22)),
    ];
    let (mark, when) = marks.into_iter().find(|(mark, _)| text.starts_with(mark)).unwrap_or(("", When::Present));
    take(text, mark.len());
    when
}

/// An op whose operands and results have been cut into the groups of its signature.
pub(super) struct Grouped<'m> {
    pub module: &'m Module,
    pub op: Op,
    pub signature: &'static Signature,
    ranges: Ranges,
}

impl<'m> Grouped<'m> {
    /// None if the op has too many or too few operands or results.
    pub fn new(module: &'m Module, op: Op, spec: &'static Spec) -> Option<Grouped<'m>> {
        Some(Grouped { module, op, signature: &spec.signature, ranges: spec.signature.ranges(module, op)? })
    }

    pub fn values(&self, group: usize) -> &'m [Value] {
        let is_operand = group < self.signature.first_result;
        let all = if is_operand { self.module.operands(self.op) } else { self.module.results(self.op) };
        &all[self.ranges[group].clone()]
    }

    pub fn named(&self, group: &str) -> &'m [Value] {
        self.values(self.signature.group(group))
    }
}
