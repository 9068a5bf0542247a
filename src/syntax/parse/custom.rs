//! Custom forms: following a format, and making the op of what it gathered.

use smallvec::SmallVec;

use super::attributes::keywords_of;
use super::bindings::{Argument, Reference};
use super::parser::Parser;
use crate::diagnostic::{DiagnosticKind, Result, Span};
use crate::ir::{Attr, AttrKind, List, MlirVersion, Module, Name, Op, Type, TypeKind};
use crate::syntax::format::{Element, Spec, When};
use crate::syntax::phrases::counted;
use crate::syntax::signature::{Arity, Class, Count, Holds, Relation, Signature};
use crate::syntax::versions::FORMER_KEYWORDS;

/// What has been read of an op. Operands and types carry the number of their group.
pub(in crate::syntax) struct Draft {
    pub op: Op,
    pub spec: &'static Spec,
    pub is_former: bool,
    /// How many results have names.
    named: usize,
    pub operands: SmallVec<[(usize, Reference); 4]>,
    pub types: SmallVec<[(usize, Type); 4]>,
    pub attrs: List<(Name, Attr)>,
    /// For the entry block of the next region.
    pub arguments: Vec<Argument>,
    /// The op and the attributes in the short form of a body.
    pub payload: Option<(String, Vec<(Name, Attr)>)>,
}

impl Draft {
    pub(super) fn new(op: Op, spec: &'static Spec, is_former: bool, named: usize) -> Draft {
        let (operands, types, attrs, arguments) = Default::default();
        Draft { op, spec, is_former, named, operands, types, attrs, arguments, payload: None }
    }

    pub fn start(&self, module: &Module) -> usize {
        module.span(self.op).range().start
    }

    pub fn group(&self, name: &str) -> usize {
        self.spec.signature.group(name)
    }

    pub fn add_operands(&mut self, group: &str, references: impl IntoIterator<Item = Reference>) {
        let group = self.group(group);
        self.operands.extend(references.into_iter().map(|reference| (group, reference)));
    }

    pub fn add_types(&mut self, group: &str, types: impl IntoIterator<Item = Type>) {
        let group = self.group(group);
        self.types.extend(types.into_iter().map(|ty| (group, ty)));
    }

    pub fn references(&self, group: usize) -> impl Iterator<Item = Reference> {
        self.operands.iter().filter(move |entry| entry.0 == group).map(|entry| entry.1)
    }

    pub fn stated(&self, group: usize) -> impl Iterator<Item = Type> {
        self.types.iter().filter(move |entry| entry.0 == group).map(|entry| entry.1)
    }

    /// The type of a group that the format has read by now.
    pub fn type_of(&self, group: &str) -> Type {
        self.stated(self.group(group)).next().expect("the format states this type earlier")
    }
}

impl<'s> Parser<'s> {
    pub(super) fn follow(&mut self, elements: &'static [Element], draft: &mut Draft) -> Result<()> {
        for element in elements {
            match element {
                Element::Literal(_, tokens) => tokens.iter().try_for_each(|token| self.lexer.expect(token))?,
                Element::Operands(group) => self.operands(*group, draft)?,
                Element::Types(group) => self.group_types(*group, draft)?,
                Element::Attr(index) => {
                    let attr = &draft.spec.signature.attrs[*index];
                    let value = self.placed_attribute(attr.holds)?;
                    draft.attrs.push((self.module.intern(attr.name), value));
                }
                Element::Form(name, arguments) => self.form(name, draft, arguments)?,
                Element::Optional(when, inner) => {
                    let is_present = self.sees_start(inner, &draft.spec.signature);
                    match *when {
                        When::AllowedSince(version) | When::RequiredSince(version) if is_present => {
                            self.evidence.since(version)
                        }
                        When::RequiredSince(version) => self.evidence.before(version),
                        _ => {}
                    }
                    if is_present {
                        self.follow(inner, draft)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn sees_start(&self, elements: &[Element], signature: &Signature) -> bool {
        let sees = |element: &Element| match element {
            Element::Literal(_, tokens) => tokens.first().map(|token| self.lexer.sees(token)),
            Element::Operands(_) => Some(self.lexer.sees("%")),
            Element::Attr(index) => Some(match signature.attrs[*index].holds {
                Holds::Unit(keyword) => self.lexer.sees(keyword),
                Holds::Enum(keywords, _) => {
                    self.lexer.sees("\"") || keywords.split('|').any(|word| self.lexer.sees(word))
                }
                Holds::Name => self.lexer.sees("@"),
                _ => self.lexer.sees("\""),
            }),
            _ => Some(self.lexer.sees("{")),
        };
        elements.iter().find_map(sees).unwrap_or(false)
    }

    fn operands(&mut self, group: usize, draft: &mut Draft) -> Result<()> {
        let mut add = |parser: &mut Self| parser.reference().map(|reference| draft.operands.push((group, reference)));
        match draft.spec.signature.groups[group].arity {
            Arity::Many if !self.lexer.sees("%") => Ok(()),
            Arity::Many => self.separated(add),
            _ => add(self),
        }
    }

    fn group_types(&mut self, group: usize, draft: &mut Draft) -> Result<()> {
        let mut add = |parser: &mut Self| parser.ty().map(|ty| draft.types.push((group, ty)));
        if draft.spec.signature.groups[group].arity == Arity::Many { self.separated(add) } else { add(self) }
    }

    pub fn placed_attribute(&mut self, holds: Holds) -> Result<Attr> {
        let kind = match holds {
            Holds::Unit(keyword) => self.lexer.expect(keyword).map(|()| AttrKind::Unit)?,
            Holds::Enum(keywords, width) => AttrKind::Int(self.keyword_among(keywords)?, self.module.int_type(width)),
            // An alias, or the attribute with its dialect.
            _ if self.lexer.sees("#") => return self.attribute(),
            Holds::Int(width) => {
                let ty = if width == 0 { self.index } else { self.module.int_type(width) };
                AttrKind::Int(self.lexer.integer()?.into(), ty)
            }
            Holds::Ints(width) => AttrKind::DenseArray(self.module.int_type(width), self.list("[]", Parser::position)?),
            Holds::String | Holds::Name => {
                let text = if holds == Holds::Name { self.lexer.symbol()? } else { self.lexer.string()? };
                AttrKind::String(self.module.intern(text))
            }
            Holds::Symbol => self.symbol_path()?,
            Holds::Type => AttrKind::Type(self.ty()?),
            Holds::Flags(prefix) if self.lexer.sees("<") => {
                let flags = keywords_of(self.lexer.bracketed()?);
                return Ok(self.opaque_attr(&format!("#{prefix}{flags}")));
            }
            Holds::Word(prefix) => {
                let word = self.keyword()?;
                return Ok(self.opaque_attr(&format!("#{prefix} {word}>")));
            }
            _ => return self.attribute(),
        };
        Ok(self.module.intern_attr(kind))
    }

    /// An integer in a list, where it may be an alias and, in MLIR 15, have a type.
    pub fn position(&mut self) -> Result<i64> {
        let opening = self.lexer;
        if self.lexer.sees("#") {
            let attr = self.attribute()?;
            return self.module.as_int(attr).ok_or_else(|| opening.expected("an integer"));
        }
        let number = self.lexer.integer()?;
        if self.lexer.eat(":") {
            self.ty()?;
        }
        Ok(number)
    }

    fn keyword(&mut self) -> Result<&'s str> {
        if self.lexer.sees("\"") { self.lexer.string() } else { self.lexer.word("a keyword") }
    }

    fn keyword_among(&mut self, keywords: &str) -> Result<i128> {
        let start = self.lexer.at;
        let mut word = self.keyword()?;
        if let Some(&(_, current)) = FORMER_KEYWORDS.iter().find(|&&(former, _)| former == word) {
            self.evidence.until(MlirVersion::V15);
            word = current;
        }
        let position = keywords.split('|').position(|keyword| keyword == word);
        let unknown = || format!("expected one of {}, found `{word}`", keywords.replace('|', ", "));
        position.map(|at| at as i128).ok_or_else(|| DiagnosticKind::Syntax.error(self.lexer.since(start), unknown()))
    }

    pub fn add_attr(&mut self, draft: &mut Draft, name: &str, kind: AttrKind) {
        draft.attrs.push((self.module.intern(name), self.module.intern_attr(kind)));
    }

    pub fn add_ints(&mut self, draft: &mut Draft, name: &str, numbers: Vec<i64>) {
        let ty = self.module.int_type(64);
        self.add_attr(draft, name, AttrKind::DenseArray(ty, numbers));
    }

    /// Deals `types` out to the groups of results.
    pub fn add_results(&mut self, draft: &mut Draft, types: &[Type]) -> Result<()> {
        let signature = &draft.spec.signature;
        let sizes = Signature::share(&signature.groups[signature.first_result..], types.len());
        let groups =
            sizes.enumerate().flat_map(|(index, size)| std::iter::repeat_n(signature.first_result + index, size));
        let groups: List<usize> = groups.collect();
        if groups.len() != types.len() {
            let message = format!("this op has {}, not {}", counted(groups.len(), "result"), types.len());
            return Err(DiagnosticKind::Syntax.error(self.module.span(draft.op), message));
        }
        draft.types.extend(groups.into_iter().zip(types.iter().copied()));
        Ok(())
    }

    /// A function type, which may be an alias.
    pub fn any_function_type(&mut self) -> Result<(Vec<Type>, Vec<Type>)> {
        let opening = self.lexer;
        if self.lexer.sees("(") {
            return self.function_type();
        }
        let ty = self.ty()?;
        match self.module.type_kind(ty) {
            TypeKind::Function { inputs, results } => Ok((inputs.clone(), results.clone())),
            _ => Err(opening.expected("a function type, such as `(f32) -> f32`")),
        }
    }

    pub fn check_type_count(&self, values: usize, types: usize, span: Span) -> Result<()> {
        if values == types {
            return Ok(());
        }
        Err(DiagnosticKind::Syntax
            .error(span, format!("{} given for {}", counted(types, "type"), counted(values, "value")))
            .with_help("give one type for each value"))
    }

    /// The types of a group: stated, or following from another's. One type stands for all members.
    fn types_of_group(&mut self, draft: &Draft, index: usize) -> (List<Type>, bool) {
        let groups = &draft.spec.signature.groups;
        let stated: List<Type> = draft.stated(index).collect();
        let ty = match (groups[index].follows, groups[index].class) {
            _ if !stated.is_empty() => return (stated, false),
            (Some((Relation::Same, other)), _) if groups[other].arity == Arity::Many => {
                return (draft.stated(other).collect(), false);
            }
            (Some((relation, other)), _) => {
                self.types_of_group(draft, other).0.first().map(|&ty| self.related_type(relation, ty))
            }
            (_, Class::Index) => Some(self.index),
            (_, Class::I1) => Some(self.module.int_type(1)),
            _ => None,
        };
        (ty.into_iter().collect(), true)
    }

    pub fn related_type(&mut self, relation: Relation, ty: Type) -> Type {
        let kind = match (relation, self.module.type_kind(ty)) {
            (Relation::Element, _) => return self.module.element_type(ty),
            (Relation::Part, &TypeKind::Complex(part)) => return part,
            (Relation::Tensor, TypeKind::MemRef(memref)) => {
                TypeKind::Tensor { shape: memref.shape.clone(), element: memref.element, encoding: None }
            }
            (Relation::Bool, kind) => {
                let (mut kind, bit) = (kind.clone(), self.module.int_type(1));
                let (TypeKind::Tensor { element, .. } | TypeKind::Vector { element, .. }) = &mut kind else {
                    return bit;
                };
                *element = bit;
                kind
            }
            _ => return ty,
        };
        self.module.intern_type(kind)
    }

    pub(super) fn finish(&mut self, draft: &mut Draft) -> Result<()> {
        let (op, signature) = (draft.op, &draft.spec.signature);
        let span = self.lexer.since(self.module.span(op).range().start);
        let mut segments = List::new();
        for (index, group) in signature.groups.iter().enumerate() {
            let (types, is_shared) = self.types_of_group(draft, index);
            if index >= signature.first_result {
                let count = match group.arity {
                    Arity::Many if let Some(Count::Members(other)) = group.count => draft.references(other).count(),
                    Arity::Many if is_shared => draft.named.saturating_sub(self.module.results(op).len()),
                    Arity::Optional if is_shared => draft.named.min(1),
                    _ => types.len(),
                };
                for &ty in types.iter().cycle().take(count) {
                    self.module.add_result(op, ty);
                }
                continue;
            }
            let count = draft.references(index).count();
            // `scf.foreach_thread` gets its outputs from its body.
            let comes_later = draft.is_former && count == 0;
            if !comes_later && (!is_shared || (types.is_empty() && group.arity == Arity::Many)) {
                self.check_type_count(count, types.len(), span)?;
            }
            for (position, reference) in draft.references(index).enumerate() {
                let value = self.resolve(reference, types.get(position).or(types.first()).copied())?;
                self.module.push_operand(op, value);
            }
            segments.push(count);
        }
        self.check_unique(&draft.attrs, span.range().start)?;
        self.module.set_attrs(op, &draft.attrs);
        if signature.has_segments {
            self.module.set_segments(op, &segments);
        }
        while signature.regions.get(self.module.regions(op).len()).is_some_and(|region| !region.repeats) {
            self.module.add_region(op);
        }
        self.upgrade(op, draft.spec, draft.is_former)
    }
}
