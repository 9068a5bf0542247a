//! Types.

use super::parser::Parser;
use crate::diagnostic::{DiagnosticKind, Result};
use crate::ir::source::Aliased;
use crate::ir::{
    AffineMap, Attr, AttrKind, DYNAMIC, Layout, List, MemRef, MlirVersion, Shape, Signedness, Strided, Type, TypeKind,
};
use crate::syntax::versions::layout_map;

const HIGHEST_RANK: usize = 256;
const WIDEST_INTEGER: u32 = (1 << 24) - 1;

fn float_width(keyword: &str) -> Option<u32> {
    Some(match keyword {
        "f4E2M1FN" => 4,
        "f6E2M3FN" | "f6E3M2FN" => 6,
        "f8E5M2" | "f8E4M3" | "f8E4M3FN" | "f8E5M2FNUZ" | "f8E4M3FNUZ" | "f8E4M3B11FNUZ" | "f8E3M4" | "f8E8M0FNU" => 8,
        "f16" | "bf16" => 16,
        "tf32" => 19,
        "f32" => 32,
        "f64" => 64,
        "f80" => 80,
        "f128" => 128,
        _ => return None,
    })
}

fn integer_kind(keyword: &str) -> Option<TypeKind> {
    let (sign, digits) = keyword.split_once('i')?;
    let signs = [("", Signedness::Signless), ("s", Signedness::Signed), ("u", Signedness::Unsigned)];
    let (_, signedness) = signs.into_iter().find(|&(prefix, _)| prefix == sign)?;
    Some(TypeKind::Int { width: digits.parse().ok().filter(|&width| width <= WIDEST_INTEGER)?, signedness })
}

impl<'s> Parser<'s> {
    pub fn ty(&mut self) -> Result<Type> {
        if let Some((text, ty)) = self.last_type.filter(|(text, _)| self.lexer.rest().starts_with(text.as_bytes())) {
            self.lexer.advance(text.len());
            return Ok(ty);
        }
        let text = self.flat_type_text();
        if let Some((text, &ty)) = text.and_then(|text| Some((text, self.known_types.get(text)?))) {
            // A bare keyword may be the start of a longer one.
            self.last_type = text.ends_with('>').then_some((text, ty)).or(self.last_type);
            self.lexer.advance(text.len());
            return Ok(ty);
        }
        let start = self.lexer.at;
        let ty = self.nested(Parser::new_type)?;
        if let Some(text) = text.filter(|text| start + text.len() == self.lexer.end) {
            self.known_types.insert(text, ty);
        }
        Ok(ty)
    }

    /// The text of the next type, if it is a keyword with at most one short `<…>` and no alias.
    fn flat_type_text(&self) -> Option<&'s str> {
        let (word, rest) = (self.lexer.peek_word(), self.lexer.rest());
        if rest.get(word.len()) != Some(&b'<') {
            return Some(word).filter(|word| !word.is_empty());
        }
        let inside =
            rest[word.len() + 1..].iter().take(80).position(|byte| matches!(byte, b'<' | b'>' | b'!' | b'#'))?;
        let length = word.len() + inside + 2;
        (rest[length - 1] == b'>').then(|| &self.lexer.text[self.lexer.at..][..length])
    }

    fn new_type(&mut self) -> Result<Type> {
        let (start, word) = (self.lexer.at, self.lexer.peek_word());
        let kind = match word {
            "" if self.lexer.sees("(") => {
                let (inputs, results) = self.function_type()?;
                TypeKind::Function { inputs, results }
            }
            "" => {
                let name = self.lexer.name(b'!', "a type")?;
                match self.dialect_text(start, name)? {
                    Some(text) => TypeKind::Opaque(self.module.intern(text)),
                    None => match self.alias(start)? {
                        Aliased::Type(ty) => return Ok(ty),
                        Aliased::Attr(_) => return Err(self.lexer.expected("a type")),
                    },
                }
            }
            "tuple" => {
                self.lexer.advance(word.len());
                TypeKind::Tuple(self.list("<>", Parser::ty)?)
            }
            "complex" | "vector" | "tensor" | "memref" => {
                self.lexer.advance(word.len());
                self.lexer.expect("<")?;
                let kind = self.container(word)?;
                self.lexer.expect(">")?;
                kind
            }
            _ => self.scalar(word)?,
        };
        Ok(self.module.intern_type(kind))
    }

    fn scalar(&mut self, word: &str) -> Result<TypeKind> {
        let kind = match (word, float_width(word)) {
            ("index", _) => TypeKind::Index,
            ("none", _) => TypeKind::Opaque(self.module.intern(word)),
            (_, Some(width)) => TypeKind::Float { width, keyword: self.module.intern(word) },
            _ => integer_kind(word).ok_or_else(|| self.lexer.expected("a type"))?,
        };
        self.lexer.advance(word.len());
        Ok(kind)
    }

    /// All of a dialect's type or attribute whose `name` was just read. None for an alias.
    pub(super) fn dialect_text(&mut self, start: usize, name: &str) -> Result<Option<&'s str>> {
        if self.lexer.byte(self.lexer.end) == b'<' {
            let body = self.lexer.bracketed()?;
            self.keep(body);
        } else if !name.contains('.') {
            return Ok(None);
        }
        Ok(Some(&self.lexer.text[start..self.lexer.end]))
    }

    pub fn function_type(&mut self) -> Result<(Vec<Type>, Vec<Type>)> {
        let inputs = self.list("()", Parser::ty)?;
        self.lexer.expect("->")?;
        Ok((inputs, self.result_list()?))
    }

    /// One type, or any number in parentheses.
    pub fn result_list(&mut self) -> Result<Vec<Type>> {
        if self.lexer.sees("(") { self.list("()", Parser::ty) } else { Ok(vec![self.ty()?]) }
    }

    fn container(&mut self, keyword: &str) -> Result<TypeKind> {
        let start = self.lexer.at;
        let (shape, scalable) = if keyword == "complex" {
            (None, List::new())
        } else if keyword != "vector" && self.lexer.eat("*") {
            self.times()?;
            (None, List::new())
        } else {
            let (shape, scalable) = self.sizes(keyword == "vector")?;
            (Some(shape), scalable)
        };
        let element = self.ty()?;
        let fits = match self.module.type_kind(element) {
            TypeKind::Int { .. } | TypeKind::Float { .. } => true,
            TypeKind::Index => keyword != "complex",
            &TypeKind::Opaque(text) => keyword != "complex" && self.module.str(text) != "none",
            TypeKind::Complex(_) | TypeKind::Vector { .. } => matches!(keyword, "tensor" | "memref"),
            kind => matches!(kind, TypeKind::MemRef(_)) && keyword == "memref",
        };
        if !fits {
            return Err(
                DiagnosticKind::Syntax.error(self.lexer.since(start), format!("a {keyword} cannot have such elements"))
            );
        }
        Ok(match keyword {
            "complex" => TypeKind::Complex(element),
            "vector" => TypeKind::Vector { shape: shape.unwrap_or_default(), scalable, element },
            "tensor" => {
                let encoding = if self.lexer.eat(",") { Some(self.attribute()?) } else { None };
                TypeKind::Tensor { shape, element, encoding }
            }
            _ => {
                self.source_map.memref_elements.insert(element);
                TypeKind::MemRef(self.memref_tail(MemRef { shape, element, layout: Layout::Identity, space: None })?)
            }
        })
    }

    fn times(&mut self) -> Result<()> {
        if self.lexer.peek() != b'x' {
            return Err(self.lexer.expected("`x` after a size"));
        }
        self.lexer.advance(1);
        Ok(())
    }

    fn sizes(&mut self, is_vector: bool) -> Result<(Shape, List<bool>)> {
        let (mut shape, mut scalable) = (Shape::new(), List::new());
        loop {
            let is_scalable = is_vector && self.lexer.eat("[");
            let digits = self.lexer.count(self.lexer.at, |byte| byte.is_ascii_digit());
            if digits > 0 || is_scalable {
                let error = self.lexer;
                shape.push(self.lexer.take(digits).parse().map_err(|_| error.expected("a size that fits in 63 bits"))?);
                if is_vector && shape.ends_with(&[0]) {
                    return Err(error.error("a vector's sizes must be positive"));
                }
            } else if !is_vector && self.lexer.eat("?") {
                shape.push(DYNAMIC);
            } else {
                return Ok((shape, scalable));
            }
            if shape.len() > HIGHEST_RANK {
                return Err(self.lexer.error(format!("this type has more than {HIGHEST_RANK} dimensions")));
            }
            if is_scalable {
                self.lexer.expect("]")?;
            }
            scalable.push(is_scalable);
            self.times()?;
        }
    }

    /// The layout and the memory space.
    fn memref_tail(&mut self, mut memref: MemRef) -> Result<MemRef> {
        let start = self.lexer.at;
        while self.lexer.eat(",") {
            if self.lexer.sees("offset") {
                memref.layout = Layout::Strided(self.former_strides()?);
                continue;
            }
            let attr = self.attribute()?;
            match self.layout(attr) {
                Some(layout) => memref.layout = layout,
                None if self.lexer.sees(",") => memref.layout = Layout::Map(attr),
                None => memref.space = Some(attr).filter(|&space| self.module.as_int(space) != Some(0)),
            }
        }
        let rank = match &memref.layout {
            Layout::Identity => None,
            Layout::Strided(strided) => Some(strided.strides.len()),
            Layout::Map(attr) => self.module.as_map(*attr).map(|map| map.dims as usize),
        };
        if rank.is_some_and(|rank| memref.shape.as_ref().map(Shape::len) != Some(rank)) {
            return Err(DiagnosticKind::Syntax
                .error(self.lexer.since(start), "the layout does not have the memref's rank")
                .with_help("give one stride or dimension for each size"));
        }
        Ok(memref)
    }

    fn layout(&mut self, attr: Attr) -> Option<Layout> {
        let AttrKind::AffineMap(map) = self.module.attr_kind(attr) else {
            return self.source_map.strided_attrs.get(&attr).cloned().map(Layout::Strided);
        };
        if map.results == AffineMap::identity(map.dims as usize).results {
            return Some(Layout::Identity);
        }
        // Other maps with the same strides are different types, and must stay so.
        let strided = Strided::of_map(map).filter(|strided| layout_map(strided) == *map);
        self.depends_on_version |= strided.is_some();
        Some(strided.filter(|_| self.module.version == MlirVersion::V15).map_or(Layout::Map(attr), Layout::Strided))
    }

    fn stride(&mut self) -> Result<i64> {
        if self.lexer.eat("?") { Ok(DYNAMIC) } else { self.lexer.integer() }
    }

    fn offset(&mut self) -> Result<i64> {
        self.lexer.expect("offset")?;
        self.lexer.expect(":")?;
        self.stride()
    }

    /// `<[4, 1], offset: ?>`, after `strided`.
    pub(super) fn strides(&mut self) -> Result<Strided> {
        self.evidence.since(MlirVersion::V19);
        self.lexer.expect("<")?;
        let strides = self.list("[]", Parser::stride)?.into();
        let offset = if self.lexer.eat(",") { self.offset()? } else { 0 };
        self.lexer.expect(">")?;
        Ok(Strided { offset, strides })
    }

    /// `offset: ?, strides: [4, 1]`.
    fn former_strides(&mut self) -> Result<Strided> {
        self.evidence.until(MlirVersion::V15);
        let offset = self.offset()?;
        [",", "strides", ":"].into_iter().try_for_each(|token| self.lexer.expect(token))?;
        Ok(Strided { offset, strides: self.list("[]", Parser::stride)?.into() })
    }
}
