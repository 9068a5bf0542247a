//! Attributes.

use super::parser::Parser;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Span};
use crate::ir::source::Aliased;
use crate::ir::{Attr, AttrKind, Few, MlirVersion, Name, Set, Text, Type, TypeKind};
use crate::syntax::lexer::{Lexer, integer_value};

/// Longer text is left in the source.
const LONGEST_INTERNED: usize = 256;

/// The dialects whose attributes are keywords that bufsat reads.
const ENUMERATING: [&str; 4] = ["arith", "index", "linalg", "vector"];

/// The text without comments, and with spaces only between two words and after commas.
fn compacted(text: &str) -> String {
    let (mut lexer, mut compact) = (Lexer::new(text, 0), String::new());
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    while !lexer.is_done() {
        let (start, is_apart) = (lexer.at, lexer.at > lexer.end);
        if !lexer.sees("\"") || lexer.string().is_err() {
            lexer.advance(lexer.token().len());
        }
        let token = &text[start..lexer.end];
        if is_apart && (compact.ends_with(',') || (compact.ends_with(is_word) && token.starts_with(is_word))) {
            compact.push(' ');
        }
        compact.push_str(token);
    }
    compact
}

/// One spelling for `<a, b>`, however it is quoted and spaced.
pub(super) fn keywords_of(text: &str) -> String {
    compacted(&text.replace('"', " "))
}

impl Parser<'_> {
    pub fn attribute(&mut self) -> Result<Attr> {
        Ok(self.attribute_and_type()?.0)
    }

    /// An attribute, and its type if it has one.
    pub fn attribute_and_type(&mut self) -> Result<(Attr, Option<Type>)> {
        let (attr, stated) = self.nested(Parser::any_attribute)?;
        match *self.module.attr_kind(attr) {
            AttrKind::Int(_, ty) | AttrKind::Float(_, ty) | AttrKind::Elements(_, ty) => Ok((attr, Some(ty))),
            _ => Ok((attr, stated)),
        }
    }

    fn any_attribute(&mut self) -> Result<(Attr, Option<Type>)> {
        let start = self.lexer.at;
        let kind = match self.lexer.peek() {
            b'[' => AttrKind::Array(self.list("[]", Parser::attribute)?),
            b'{' => AttrKind::Dictionary(self.dictionary()?),
            b'@' => self.symbol_path()?,
            b'-' | b'0'..=b'9' => self.number()?,
            b'"' => {
                let text = self.lexer.string()?;
                if self.lexer.sees(":") {
                    return self.typed_opaque(start);
                }
                AttrKind::String(self.module.intern(text))
            }
            b'#' => {
                let name = self.lexer.name(b'#', "an attribute")?;
                match self.dialect_text(start, name)? {
                    Some(text) if ENUMERATING.contains(&name.split('.').next().unwrap_or(name)) => {
                        return Ok((self.enumerator(text), None));
                    }
                    Some(_) => return self.typed_opaque(start),
                    None => {}
                }
                match self.alias(start)? {
                    Aliased::Attr(attr) => return Ok((attr, None)),
                    Aliased::Type(ty) => AttrKind::Type(ty),
                }
            }
            _ if self.lexer.eat("strided") => {
                let strided = self.strides()?;
                let attr = self.opaque(start);
                self.source_map.strided_attrs.insert(attr, strided);
                return Ok((attr, None));
            }
            _ => self.keyword_attribute()?,
        };
        Ok((self.module.intern_attr(kind), None))
    }

    fn keyword_attribute(&mut self) -> Result<AttrKind> {
        let (start, word) = (self.lexer.at, self.lexer.peek_word());
        if self.sees_elements() {
            let (opening, text) = (self.lexer, self.elements()?);
            self.lexer.expect(":")?;
            let ty = self.elements_type()?;
            self.check_elements(opening, ty)?;
            return Ok(AttrKind::Elements(text, ty));
        }
        if !matches!(word, "unit" | "true" | "false" | "affine_map" | "affine_set" | "array" | "loc" | "distinct") {
            let error = self.lexer;
            return match self.ty() {
                Err(_) if self.lexer.at == start => Err(error.expected("an attribute")),
                ty => ty.map(AttrKind::Type),
            };
        }
        self.lexer.advance(word.len());
        Ok(match word {
            "unit" => AttrKind::Unit,
            "true" | "false" => AttrKind::Int((word == "true").into(), self.module.int_type(1)),
            "affine_map" | "affine_set" => {
                self.lexer.expect("<")?;
                let kind = if word == "affine_map" {
                    AttrKind::AffineMap(self.map()?)
                } else {
                    AttrKind::IntegerSet(self.set()?)
                };
                self.lexer.expect(">")?;
                kind
            }
            "array" => self.dense_array(start)?,
            _ => {
                let brackets: &[&str] = if word == "loc" { &["("] } else { &["[", "<"] };
                for bracket in brackets {
                    let names_alias = self.bracketed(bracket)?.contains(['#', '!']);
                    self.source_map.keeps_alias_uses |= self.depth > 1 && names_alias;
                }
                AttrKind::Opaque(self.text_since(start))
            }
        })
    }

    pub fn bracketed(&mut self, open: &str) -> Result<&str> {
        if self.lexer.sees(open) { self.lexer.bracketed() } else { Err(self.lexer.expected(&format!("`{open}`"))) }
    }

    fn text_since(&mut self, start: usize) -> Text {
        let span = self.lexer.since(start);
        let text = &self.lexer.text[span.range()];
        if text.len() > LONGEST_INTERNED { Text::Source(span) } else { Text::Interned(self.module.intern(text)) }
    }

    fn opaque(&mut self, start: usize) -> Attr {
        let text = self.text_since(start);
        self.module.intern_attr(AttrKind::Opaque(text))
    }

    pub fn opaque_attr(&mut self, text: &str) -> Attr {
        let text = Text::Interned(self.module.intern(text));
        self.module.intern_attr(AttrKind::Opaque(text))
    }

    /// `#dialect<name<…>>` is `#dialect.name<…>`.
    fn enumerator(&mut self, text: &str) -> Attr {
        let text = keywords_of(text);
        match text.strip_suffix('>').and_then(|text| text.split_once('<')) {
            Some((dialect, rest)) if rest.ends_with('>') && !dialect.contains('.') => {
                self.opaque_attr(&[dialect, rest].join("."))
            }
            _ => self.opaque_attr(&text),
        }
    }

    fn typed_opaque(&mut self, start: usize) -> Result<(Attr, Option<Type>)> {
        let colon = self.lexer.at;
        let ty = if self.lexer.eat(":") { Some(self.ty()?) } else { None };
        self.keep(&self.lexer.text[self.lexer.since(colon).range()]);
        Ok((self.opaque(start), ty))
    }

    pub fn sees_elements(&self) -> bool {
        matches!(self.lexer.peek_word(), "dense" | "dense_resource" | "sparse" | "opaque")
    }

    /// `dense<…>` and the like, without the type.
    pub fn elements(&mut self) -> Result<Text> {
        let start = self.lexer.at;
        self.lexer.word("`dense`")?;
        self.bracketed("<")?;
        // Stages read the numbers from this text. A string of bytes is too long to search.
        let text = &self.lexer.text[self.lexer.since(start).range()];
        let is_bytes = text.starts_with("dense<\"") && text.ends_with("\">");
        let is_loose = |at: usize| text.as_bytes()[at] == b'/' || !text[..at].ends_with([',', ' ', '\r', '\n']);
        if !is_bytes && memchr::memchr3_iter(b'/', b' ', b'\n', text.as_bytes()).any(is_loose) {
            return Ok(Text::Interned(self.module.intern(&compacted(text))));
        }
        Ok(self.text_since(start))
    }

    fn elements_type(&mut self) -> Result<Type> {
        let start = self.lexer.at;
        let ty = self.ty()?;
        let is_static = self.module.shape(ty).is_some_and(|shape| shape.iter().all(|&size| size >= 0));
        if !is_static && !matches!(self.module.type_kind(ty), TypeKind::Opaque(_)) {
            return Err(DiagnosticKind::Syntax
                .error(self.lexer.since(start), "a constant's type must have a static shape")
                .with_help("write a type such as `tensor<4xf32>`"));
        }
        Ok(ty)
    }

    pub fn symbol_path(&mut self) -> Result<AttrKind> {
        let mut path: Few<Name> = Few::new();
        while path.is_empty() || self.eat_colons() {
            let name = self.lexer.symbol()?;
            path.push(self.module.intern(name));
        }
        Ok(AttrKind::SymbolRef(path))
    }

    /// `::` is two tokens.
    fn eat_colons(&mut self) -> bool {
        let mut ahead = self.lexer;
        let is_next = ahead.eat(":") && ahead.eat(":");
        self.lexer = if is_next { ahead } else { self.lexer };
        is_next
    }

    fn number(&mut self) -> Result<AttrKind> {
        let (start, sign) = (self.lexer.at, if self.lexer.eat("-") { "-" } else { "" });
        let literal = self.lexer.take(self.lexer.peek_number().len());
        if literal.is_empty() {
            return Err(self.lexer.expected("a number"));
        }
        let (span, has_point) = (self.lexer.since(start), literal.contains('.'));
        let ty = match self.lexer.eat(":") {
            true => self.ty()?,
            false if has_point => {
                let keyword = self.module.intern("f64");
                self.module.intern_type(TypeKind::Float { width: 64, keyword })
            }
            false => self.module.int_type(64),
        };
        let value = integer_value(literal).map(|value| if sign.is_empty() { value } else { -value });
        let width = match *self.module.type_kind(ty) {
            TypeKind::Float { .. } if has_point || literal.starts_with("0x") => None,
            TypeKind::Float { .. } => {
                return Err(DiagnosticKind::Syntax
                    .error(span, "a floating-point number needs a point")
                    .with_help(format!("write `{sign}{literal}.0`")));
            }
            TypeKind::Index if !has_point => Some(64),
            TypeKind::Int { width, .. } if !has_point => Some(width),
            _ => return Err(self.out_of_range(span, ty)),
        };
        match (value, width) {
            (Some(value), Some(width)) if width < 127 && (value >= 1 << width || value < -(1 << width) / 2) => {
                Err(self.out_of_range(span, ty))
            }
            (Some(value), Some(width)) => Ok(AttrKind::Int(if width == 1 { value.abs() } else { value }, ty)),
            (None, Some(..128)) => Err(self.out_of_range(span, ty)),
            // Integers of more than 127 bits keep their literal too.
            _ => Ok(AttrKind::Float(self.module.intern(&[sign, literal].concat()), ty)),
        }
    }

    fn out_of_range(&self, span: Span, ty: Type) -> Diagnostic {
        DiagnosticKind::Syntax
            .error(span, format!("this number is not a value of type `{}`", self.module.type_text(ty)))
    }

    fn dense_array(&mut self, start: usize) -> Result<AttrKind> {
        self.evidence.since(MlirVersion::V19);
        let opening = self.lexer;
        self.lexer.expect("<")?;
        let element = self.ty()?;
        if !matches!(self.module.type_kind(element), TypeKind::Int { width: 2..=64, .. }) {
            self.lexer = opening;
            self.lexer.bracketed()?;
            return Ok(AttrKind::Opaque(self.text_since(start)));
        }
        let numbers = if self.lexer.eat(":") { self.until(">", |parser| parser.lexer.integer())? } else { Vec::new() };
        self.lexer.expect(">")?;
        Ok(AttrKind::DenseArray(element, numbers))
    }

    pub fn dictionary(&mut self) -> Result<Vec<(Name, Attr)>> {
        let start = self.lexer.at;
        let entries = self.list("{}", |parser| {
            let key = if parser.lexer.sees("\"") {
                parser.lexer.string()?
            } else {
                parser.lexer.word("an attribute's name")?
            };
            let attr =
                if parser.lexer.eat("=") { parser.attribute()? } else { parser.module.intern_attr(AttrKind::Unit) };
            Ok((parser.module.intern(key), attr))
        })?;
        self.check_unique(&entries, start)?;
        Ok(entries)
    }

    pub fn check_unique(&self, entries: &[(Name, Attr)], start: usize) -> Result<()> {
        let mut seen = Set::default();
        match entries.iter().find(|(key, _)| entries.len() > 1 && !seen.insert(*key)) {
            Some(&(key, _)) => {
                let message = format!("the attribute `{}` is given twice", self.module.str(key));
                Err(DiagnosticKind::Syntax.error(self.lexer.since(start), message).with_help("remove one"))
            }
            None => Ok(()),
        }
    }

    /// A trailing `loc(…)`.
    pub fn location(&mut self) -> Result<Option<Span>> {
        let start = self.lexer.at;
        if !self.lexer.eat("loc") {
            return Ok(None);
        }
        self.bracketed("(")?;
        Ok(Some(self.lexer.since(start)))
    }
}
