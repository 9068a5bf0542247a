//! What a row's signature says of operands, results and attributes.

use super::checker::Checker;
use super::errors::error_at;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Signedness::Signless;
use crate::ir::{Attr, AttrKind, DYNAMIC, Module, Op, Type, TypeKind};
use crate::syntax::phrases::counted;
use crate::syntax::signature::{Arity, AttrSpec, Class, Count, Group, Holds, Relation, SEGMENTS, Signature};

pub(super) fn miscounted(module: &Module, op: Op, signature: &Signature) -> Diagnostic {
    let (operands, results) =
        (counted(module.operands(op).len(), "operand"), counted(module.results(op).len(), "result"));
    let name = |group: &Group| [group.name, if group.arity == Arity::One { "" } else { "…" }].concat();
    let names: Vec<String> = signature.groups.iter().map(name).collect();
    let (takes, gives) = names.split_at(signature.first_result);
    let segments = if signature.has_segments { format!(", counted in `{SEGMENTS}`") } else { String::new() };
    error_at(module, op, format!("`{}` cannot have {operands} and {results} in this way", module.op_name(op)))
        .with_help(format!("it takes ({}){segments}, and gives ({})", takes.join(", "), gives.join(", ")))
}

fn is_bit(kind: &TypeKind) -> bool {
    matches!(kind, TypeKind::Int { width: 1, .. })
}

/// What the type should be, if it is not of the class.
fn misfit(module: &Module, ty: Type, class: Class) -> Option<&'static str> {
    let kind = module.type_kind(ty);
    let (is_tensor, is_memref) = (module.is_tensor_type(ty), module.memref(ty).is_some());
    let scalar = if is_memref { kind } else { module.type_kind(module.element_type(module.element_type(ty))) };
    let (fits, wanted) = match class {
        Class::Any => return None,
        Class::Index => (*kind == TypeKind::Index, "an `index`"),
        Class::I1 => (is_bit(kind), "an `i1`"),
        Class::Int => {
            (matches!(scalar, TypeKind::Int { signedness: Signless, .. } | TypeKind::Index), "a signless integer")
        }
        Class::AnyInt => (matches!(kind, TypeKind::Int { .. } | TypeKind::Index), "an integer"),
        Class::Float => (matches!(scalar, TypeKind::Float { .. }), "a floating-point number"),
        Class::Bool => (is_bit(scalar), "an `i1`"),
        Class::Complex => (matches!(kind, TypeKind::Complex(_)), "a complex number"),
        Class::Vector => (matches!(kind, TypeKind::Vector { .. }), "a vector"),
        Class::Tensor => (is_tensor && module.shape(ty).is_some(), "a ranked tensor"),
        Class::AnyTensor => (is_tensor, "a tensor"),
        Class::MemRef => (is_memref && module.shape(ty).is_some(), "a ranked memref"),
        Class::AnyMemRef => (is_memref, "a memref"),
        Class::Shaped => (is_tensor || is_memref, "a tensor or memref"),
        Class::Function => (matches!(kind, TypeKind::Function { .. }), "a function"),
    };
    (!fits).then_some(wanted)
}

/// What the attribute should be, if it is not that.
fn wrong_kind(module: &Module, attr: Attr, holds: Holds) -> Option<&'static str> {
    let kind = module.attr_kind(attr);
    let all = |accepts: &dyn Fn(Attr) -> bool| matches!(kind, AttrKind::Array(items) if items.iter().all(|&item| accepts(item)));
    let after = |attr, prefix| match *module.attr_kind(attr) {
        AttrKind::Opaque(text) => module.text(text).strip_prefix('#')?.strip_prefix(prefix),
        _ => None,
    };
    let is_iterator = |attr, dialect| {
        let word = after(attr, dialect).and_then(|rest| rest.strip_prefix(".iterator_type"));
        matches!(word, Some("<parallel>" | "<reduction>" | "<window>"))
    };
    let (fits, wanted) = match holds {
        Holds::Any => return None,
        Holds::Unit(_) => (*kind == AttrKind::Unit, "given without a value"),
        Holds::Int(_) | Holds::Bool => (matches!(kind, AttrKind::Int(..)), "an integer"),
        Holds::Ints(_) => (matches!(kind, AttrKind::DenseArray(..)), "a list such as `array<i64: 1, 2>`"),
        Holds::String | Holds::Name => (matches!(kind, AttrKind::String(_)), "a string"),
        Holds::Symbol => (matches!(kind, AttrKind::SymbolRef(_)), "a symbol"),
        Holds::Type => (matches!(kind, AttrKind::Type(_)), "a type"),
        Holds::Array => (all(&|_| true), "a list in square brackets"),
        Holds::Map => (module.as_map(attr).is_some(), "an affine map"),
        Holds::Maps => (all(&|item| module.as_map(item).is_some()), "a list of affine maps"),
        Holds::Set => (matches!(kind, AttrKind::IntegerSet(_)), "an affine set"),
        Holds::Enum(keywords, _) => {
            let count = keywords.split('|').count() as i128;
            (matches!(kind, AttrKind::Int(number, _) if (0..count).contains(number)), "the number of one of its kinds")
        }
        Holds::Flags(prefix) | Holds::Word(prefix) => {
            (after(attr, prefix).is_some(), "an attribute of the op's own kind")
        }
        Holds::Iterators(dialect) => {
            (all(&|item| is_iterator(item, dialect)), "a list of \"parallel\" and \"reduction\"")
        }
    };
    (!fits).then_some(wanted)
}

pub(super) fn dynamic_count(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

impl Checker<'_> {
    pub(super) fn signature(&self) -> Result<()> {
        let signature = self.groups.signature;
        signature.attrs.iter().try_for_each(|spec| self.attribute(spec))?;
        signature.groups.iter().enumerate().try_for_each(|(index, group)| self.classes(index, group))?;
        for (index, group) in signature.groups.iter().enumerate() {
            if let Some((relation, other)) = group.follows {
                self.relation(index, relation, other)?;
            }
            if let Some(count) = group.count {
                self.count(self.groups.values(index).len(), count, group.name)?;
            }
        }
        for (spec, count) in signature.attrs.iter().filter_map(|spec| Some((spec, spec.count?))) {
            match self.module.kind_of_attr(self.op, spec.name) {
                Some(AttrKind::DenseArray(_, numbers)) => self.count(numbers.len(), count, spec.name)?,
                Some(AttrKind::Array(items)) => self.count(items.len(), count, spec.name)?,
                Some(AttrKind::AffineMap(map)) => self.count(map.results.len(), count, spec.name)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn attribute(&self, spec: &AttrSpec) -> Result<()> {
        match self.module.attr(self.op, spec.name).map(|attr| wrong_kind(self.module, attr, spec.holds)) {
            None if !spec.is_optional => Err(self.error(format_args!("needs the attribute `{}`", spec.name))),
            Some(Some(wanted)) => Err(self.error(format_args!("needs `{}` to be {wanted}", spec.name))),
            _ => Ok(()),
        }
    }

    fn classes(&self, index: usize, group: &Group) -> Result<()> {
        let module = self.module;
        for &value in self.groups.values(index) {
            if let Some(wanted) = misfit(module, module.type_of(value), group.class) {
                let (name, actual) = (module.value_text(value), module.type_text(module.type_of(value)));
                return Err(self.error(format_args!("needs {wanted} for `{}`, but `{name}` is `{actual}`", group.name)));
            }
        }
        Ok(())
    }

    fn relation(&self, index: usize, relation: Relation, other: usize) -> Result<()> {
        let (module, groups) = (self.module, &self.groups.signature.groups);
        let (values, others) = (self.groups.values(index), self.groups.values(other));
        if groups[other].arity == Arity::Many {
            self.count(values.len(), Count::Members(other), groups[index].name)?;
        }
        for (&value, &base) in values.iter().zip(others.iter().cycle()) {
            let (ty, base) = (module.type_of(value), module.type_of(base));
            let is_alike = || module.shape(ty) == module.shape(base);
            let (holds, wanted) = match relation {
                Relation::Same => (ty == base, "the type"),
                Relation::Element => (ty == module.element_type(base), "the element type of"),
                Relation::Part => (*module.type_kind(base) == TypeKind::Complex(ty), "the type of the parts of"),
                Relation::Bool => {
                    (is_alike() && is_bit(module.type_kind(module.element_type(ty))), "`i1` in the shape of")
                }
                Relation::Tensor => {
                    (is_alike() && module.element_type(ty) == module.element_type(base), "the shape and elements of")
                }
            };
            if !holds {
                let (name, [ty, base]) = (module.value_text(value), [ty, base].map(|ty| module.type_text(ty)));
                return Err(self.error(format_args!("needs `{name}` to have {wanted} `{base}`, but it is `{ty}`")));
            }
        }
        Ok(())
    }

    fn count(&self, actual: usize, count: Count, what: &str) -> Result<()> {
        let module = self.module;
        let type_of = |group| module.type_of(self.groups.values(group)[0]);
        let (wanted, each) = match count {
            Count::Rank(group) => (module.shape(type_of(group)).map(<[i64]>::len), "dimension"),
            Count::Dynamic(group) => (module.shape(type_of(group)).map(dynamic_count), "`?`"),
            Count::Elements(group) => (module.element_count(type_of(group)).map(|count| count as usize), "element"),
            Count::Members(group) => (Some(self.groups.values(group).len()), "value"),
            Count::Holes(attr) => (Some(dynamic_count(self.ints(attr))), "dynamic entry"),
            Count::Inputs(attr) => (Some(self.input_count(attr)), "dimension and symbol"),
        };
        if wanted == Some(actual) {
            return Ok(());
        }
        let whole = match count {
            Count::Rank(group) | Count::Dynamic(group) | Count::Elements(group) => module.type_text(type_of(group)),
            Count::Members(group) => self.groups.signature.groups[group].name.to_owned(),
            Count::Holes(attr) | Count::Inputs(attr) => attr.to_owned(),
        };
        let Some(wanted) = wanted else {
            return Err(self.error(format_args!("needs more of the shape to be known than `{whole}` gives")));
        };
        Err(self
            .error(format_args!("has {actual} in `{what}`, but needs {wanted}"))
            .with_help(format!("give one for each {each} of `{whole}`")))
    }

    pub(super) fn input_count(&self, attr: &str) -> usize {
        match self.module.kind_of_attr(self.op, attr) {
            Some(AttrKind::AffineMap(map)) => (map.dims + map.symbols) as usize,
            Some(AttrKind::IntegerSet(set)) => (set.map.dims + set.map.symbols) as usize,
            _ => 0,
        }
    }
}
