//! Computes a callee's terms at a call site.

use crate::convention::choice::Term;
use crate::dialect::Role;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::ir::{AttrKind, Builder, DYNAMIC, List, Module, Op, Shape, Type, Value};

/// What a term's parameters and results stand for.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub operands: &'a [Value],
    pub results: &'a [Value],
}

impl Scope<'_> {
    /// `ty` is the type of an integer; a buffer comes at the type that it has here.
    pub fn build(self, builder: &mut Builder, term: &Term, ty: Type) -> Value {
        match term {
            Term::Param(index) => self.operands[*index],
            Term::Result(index) => self.results[*index],
            Term::Int(number) => builder.constant(*number, ty),
            Term::Dim(buffer, axis) => {
                let buffer = self.build(builder, buffer, ty);
                builder.dim(buffer, *axis)
            }
            Term::Product(a, b) => {
                let (a, b) = (self.build(builder, a, ty), self.build(builder, b, ty));
                builder.arith("muli", a, b)
            }
            Term::Op { template, operands } => {
                let operand = |(term, ty): &(Term, Type)| {
                    let value = self.build(builder, term, *ty);
                    builder.convert(value, *ty)
                };
                let operands: List<Value> = operands.iter().map(operand).collect();
                let op = builder.module.clone_op(*template, &operands);
                // A select of memrefs may have got another layout since the term was made.
                if let (Role::Select, &[_, arm, _]) = (builder.module.role(op), &operands[..]) {
                    builder.module.set_type(builder.module.result(op, 0), builder.module.type_of(arm));
                }
                builder.insert(op);
                builder.module.result(op, 0)
            }
        }
    }

    /// `sizes` has a term for every axis.
    pub fn alloc(self, builder: &mut Builder, ty: Type, sizes: &[Term]) -> Value {
        let sizes = self.dynamic_sizes(builder, ty, sizes);
        builder.alloc(ty, &sizes, DEFAULT_ALIGNMENT)
    }

    pub fn dynamic_sizes(self, builder: &mut Builder, ty: Type, sizes: &[Term]) -> List<Value> {
        if builder.module.element_count(ty).is_some() {
            return List::new();
        }
        let (shape, index) =
            (Shape::from_slice(builder.module.shape(ty).unwrap_or_default()), builder.module.index_type());
        let dynamic = sizes.iter().zip(shape).filter(|(_, size)| *size == DYNAMIC);
        dynamic.map(|(term, _)| self.build(builder, term, index)).collect()
    }
}

impl Term {
    /// The parameter from which each dynamic size is taken, axis for axis.
    pub(super) fn model(sizes: &[Term], shape: &[i64]) -> Option<usize> {
        let mut dynamic = sizes.iter().enumerate().filter(|&(axis, _)| shape[axis] == DYNAMIC).peekable();
        let Term::Dim(buffer, _) = dynamic.peek()?.1 else { return None };
        let Term::Param(param) = **buffer else { return None };
        dynamic.all(|(axis, size)| *size == Term::Dim(buffer.clone(), axis)).then_some(param)
    }

    /// The term as an expression over the parameters `arg0`, `arg1` and so on.
    pub(crate) fn describe(&self, module: &Module) -> String {
        self.describe_with(module, &|index| format!("arg{index}"))
    }

    pub(crate) fn describe_with(&self, module: &Module, param: &dyn Fn(usize) -> String) -> String {
        let describe = |term: &Term| term.describe_with(module, param);
        match self {
            Term::Param(index) => param(*index),
            Term::Result(index) => format!("result{index}"),
            Term::Int(number) => number.to_string(),
            Term::Dim(buffer, axis) => format!("dim({}, {axis})", describe(buffer)),
            Term::Product(a, b) => format!("{} * {}", describe(a), describe(b)),
            Term::Op { template, operands } => {
                let operands: Vec<String> = operands.iter().map(|(operand, _)| describe(operand)).collect();
                format!("{}{}({})", module.op_name(*template), describe_attrs(module, *template), operands.join(", "))
            }
        }
    }
}

/// The attributes that say what the op computes.
fn describe_attrs(module: &Module, op: Op) -> String {
    let named = module.attrs(op).iter().map(|&(name, attr)| (module.str(name), attr));
    let telling = named.filter(|(name, _)| !["overflowFlags", "operandSegmentSizes"].contains(name));
    let number = |&number: &i64| if number == DYNAMIC { "?".into() } else { number.to_string() };
    let text = |(name, attr)| match module.attr_kind(attr) {
        AttrKind::DenseArray(_, numbers) => {
            format!("{name} = [{}]", numbers.iter().map(number).collect::<Vec<String>>().join(", "))
        }
        _ => format!("{name} = {}", module.attr_text(attr)),
    };
    let texts: Vec<String> = telling.map(text).collect();
    if texts.is_empty() { String::new() } else { format!("{{{}}}", texts.join(", ")) }
}
