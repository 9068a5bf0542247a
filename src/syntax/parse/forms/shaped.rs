//! The syntax of ops on tensors, memrefs and vectors.

use crate::diagnostic::Result;
use crate::dialect::table;
use crate::ir::{AffineMap, AttrKind, List, MlirVersion, Shape, Type, TypeKind, Value};
use crate::syntax::parse::custom::Draft;
use crate::syntax::parse::parser::Parser;
use crate::syntax::signature::Relation;

impl Parser<'_> {
    /// A dictionary, which may be an alias.
    pub(super) fn traits(&mut self, draft: &mut Draft) -> Result<()> {
        let (opening, attr) = (self.lexer, self.attribute()?);
        let AttrKind::Dictionary(entries) = self.module.attr_kind(attr) else {
            return Err(opening.expected("attributes in braces"));
        };
        draft.attrs.extend_from_slice(entries);
        Ok(())
    }

    /// `{ arith.addf }`, which stands for a body of one op.
    pub(super) fn payload(&mut self, draft: &mut Draft) -> Result<()> {
        let mut ahead = self.lexer;
        if !(ahead.eat("{") && ahead.word("").is_ok() && matches!(ahead.peek(), b'{' | b'}')) {
            return Ok(());
        }
        self.lexer.advance(1);
        let name = self.lexer.word("an op")?;
        let name = table::spelling(name).map_or(name, |spelling| &spelling.name);
        draft.payload = Some((name.to_owned(), if self.lexer.sees("{") { self.dictionary()? } else { Vec::new() }));
        self.lexer.expect("}")
    }

    pub(super) fn payload_body(&mut self, draft: &mut Draft) -> Result<()> {
        let Some((name, attrs)) = draft.payload.take() else {
            draft.arguments = self.list("()", Parser::argument)?;
            return self.body(draft).map(drop);
        };
        let region = self.module.add_region(draft.op);
        let block = self.module.add_block(region);
        let types: List<Type> = draft.types.iter().map(|&(_, ty)| self.module.element_type(ty)).collect();
        let mut operands: List<Value> = types.iter().map(|&ty| self.module.add_arg(block, ty)).collect();
        // A reduction takes its accumulator first; a map does not read its output.
        let output = operands.pop();
        operands.insert_many(0, output.filter(|_| draft.spec.signature.attr("dimensions").is_some()));
        let payload = self.imply(block, &name, &operands, &types[types.len().saturating_sub(1)..]);
        self.module.set_attrs(payload, &attrs);
        ["overflowFlags", "fastmath"].into_iter().for_each(|flags| self.drop_empty_flags(payload, flags));
        let results = List::from_slice(self.module.results(payload));
        self.imply(block, "linalg.yield", &results, &[]);
        Ok(())
    }

    /// One result for each tensor in the group.
    pub(super) fn tensor_results(&mut self, draft: &mut Draft, group: &str) -> Result<()> {
        let types: List<Type> = draft.stated(draft.group(group)).filter(|&ty| self.module.is_tensor_type(ty)).collect();
        self.add_results(draft, &types)
    }

    pub(super) fn stored_tensor(&mut self, draft: &mut Draft) -> Result<()> {
        draft.add_types("source", [self.related_type(Relation::Tensor, draft.type_of("dest"))]);
        self.add_attr(draft, "writable", AttrKind::Unit);
        Ok(())
    }

    /// The static sizes are in the type too.
    pub(super) fn all_sizes(&mut self, draft: &mut Draft) -> Result<()> {
        self.extents(draft, "sizes").map(drop)
    }

    pub(super) fn transfer_defaults(&mut self, draft: &mut Draft) -> Result<()> {
        let map = match self.drafted(draft, "permutation_map") {
            Some(AttrKind::AffineMap(map)) => Some(map.clone()),
            Some(_) => return Err(self.refuse(draft, "`permutation_map` must be an affine map")),
            None => {
                let map = self.module.default_transfer_map(draft.type_of("base"), draft.type_of("vector"));
                map.inspect(|map: &AffineMap| self.add_attr(draft, "permutation_map", AttrKind::AffineMap(map.clone())))
            }
        };
        let map = map.ok_or_else(|| self.refuse(draft, "the vector has more dimensions than the memref or tensor"))?;
        if self.drafted(draft, "in_bounds").is_none() {
            let bounds = self.unknown_bounds(map.results.len());
            self.add_attr(draft, "in_bounds", bounds);
        }
        Ok(())
    }

    /// The region of `vector.mask`, whose one op gives the results.
    pub(super) fn masked(&mut self, draft: &mut Draft) -> Result<()> {
        let region = self.body(draft)?;
        let block = self.ensure_block(region);
        let last = self.module.last_op(block);
        if last.is_none_or(|op| self.module.op_name(op) != "vector.yield") {
            let results = List::from_slice(last.map_or(&[], |op| self.module.results(op)));
            self.imply(block, "vector.yield", &results, &[]);
        }
        Ok(())
    }

    fn vector_parts(&self, draft: &Draft, ty: Type) -> Result<(Shape, List<bool>, Type)> {
        match self.module.type_kind(ty) {
            TypeKind::Vector { shape, scalable, element } => Ok((shape.clone(), scalable.clone(), *element)),
            _ => Err(self.refuse(draft, format!("expected a vector type, found `{}`", self.module.type_text(ty)))),
        }
    }

    /// `result from source`. MLIR 15 writes the source alone.
    pub(super) fn extract_types(&mut self, draft: &mut Draft) -> Result<()> {
        let first = self.ty()?;
        let (source, result) = if self.lexer.eat("from") {
            self.evidence.since(MlirVersion::V19);
            (self.ty()?, first)
        } else {
            self.evidence.until(MlirVersion::V15);
            let (shape, scalable, element) = self.vector_parts(draft, first)?;
            let kind = match self.drafted(draft, "static_position") {
                Some(AttrKind::DenseArray(_, position)) if position.len() < shape.len() => {
                    let (shape, scalable) = (shape[position.len()..].into(), scalable[position.len()..].into());
                    TypeKind::Vector { shape, scalable, element }
                }
                _ => self.module.type_kind(element).clone(),
            };
            (first, self.module.intern_type(kind))
        };
        draft.add_types("source", [source]);
        draft.add_types("result", [result]);
        Ok(())
    }

    pub(super) fn shuffled_type(&mut self, draft: &mut Draft) -> Result<()> {
        let (mut shape, mut scalable, element) = self.vector_parts(draft, draft.type_of("x"))?;
        shape.resize(shape.len().max(1), 0);
        scalable.resize(shape.len(), false);
        if let Some(AttrKind::DenseArray(_, mask)) = self.drafted(draft, "mask") {
            shape[0] = mask.len() as i64;
        }
        draft.add_types("result", [self.module.intern_type(TypeKind::Vector { shape, scalable, element })]);
        Ok(())
    }

    pub(super) fn product_type(&mut self, draft: &mut Draft) -> Result<()> {
        let (mut shape, mut scalable, element) = self.vector_parts(draft, draft.type_of("x"))?;
        if let Ok((columns, flags, _)) = self.vector_parts(draft, draft.type_of("y")) {
            shape.extend(columns);
            scalable.extend(flags);
        }
        draft.add_types("result", [self.module.intern_type(TypeKind::Vector { shape, scalable, element })]);
        Ok(())
    }
}
