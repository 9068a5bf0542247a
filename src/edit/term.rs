//! A value that is told in terms of a call's operands and results, so that each caller can compute it.

use crate::dialect::Role;
use crate::dialect::function::Side;
use crate::ir::{AttrKind, Builder, DYNAMIC, List, Module, Op, Type, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    /// The operand for this parameter; for a memref, its buffer at whatever type is needed.
    Param(usize),
    /// An earlier memref result of the same call.
    Result(usize),
    /// An integer of whatever type is needed.
    Int(i64),
    /// The size of a memref along an axis.
    Dim(Box<Term>, usize),
    /// The product of two sizes.
    Product(Box<Term>, Box<Term>),
    Sum(Box<Term>, Box<Term>),
    Difference(Box<Term>, Box<Term>),
    /// Rounded down. The divisor is a positive number.
    Quotient(Box<Term>, Box<Term>),
    /// A copy of the one-result op `template`, on these operands at these types.
    Op {
        template: Op,
        operands: Vec<(Term, Type)>,
    },
}

/// Gives the value that a parameter or result stands for.
pub(crate) type Scope<'a> = dyn FnMut(&mut Module, Side, usize) -> Value + 'a;

impl Term {
    /// `ty` is the type of an integer; a buffer comes at the type that it has here.
    pub fn build(&self, builder: &mut Builder, ty: Type, scope: &mut Scope) -> Value {
        let mut arith = |name: &str, a: &Term, b: &Term| {
            let (a, b) = (a.build(builder, ty, scope), b.build(builder, ty, scope));
            builder.arith(name, a, b)
        };
        match self {
            Term::Param(index) => scope(builder.module, Side::Params, *index),
            Term::Result(index) => scope(builder.module, Side::Results, *index),
            Term::Int(number) => builder.constant(*number, ty),
            Term::Dim(buffer, axis) => {
                let buffer: Value = buffer.build(builder, ty, scope);
                builder.dim(buffer, *axis)
            }
            Term::Product(a, b) => arith("muli", a, b),
            Term::Sum(a, b) => arith("addi", a, b),
            Term::Difference(a, b) => arith("subi", a, b),
            Term::Quotient(a, b) => arith("floordivsi", a, b),
            Term::Op { template, operands } => {
                let operand = |(term, ty): &(Term, Type)| {
                    let value: Value = term.build(builder, *ty, scope);
                    builder.convert(value, *ty)
                };
                let operands: List<Value> = operands.iter().map(operand).collect();
                let op: Op = builder.module.clone_op(*template, &operands);
                // A select of memrefs may have got another layout since the term was made.
                if let (Role::Select, &[_, arm, _]) = (builder.module.role(op), &operands[..]) {
                    builder.module.set_type(builder.module.result(op, 0), builder.module.type_of(arm));
                }
                builder.insert(op);
                builder.module.result(op, 0)
            }
        }
    }

    /// The parameter from which each dynamic size is taken, axis for axis.
    pub fn model(sizes: &[Term], shape: &[i64]) -> Option<usize> {
        let mut dynamic = sizes.iter().enumerate().filter(|&(axis, _)| shape[axis] == DYNAMIC).peekable();
        let Term::Dim(buffer, _) = dynamic.peek()?.1 else { return None };
        let Term::Param(param) = **buffer else { return None };
        dynamic.all(|(axis, size)| *size == Term::Dim(buffer.clone(), axis)).then_some(param)
    }

    /// The term as an expression over the parameters `arg0`, `arg1` and so on.
    pub fn describe(&self, module: &Module) -> String {
        self.describe_with(module, &|index| format!("arg{index}"))
    }

    pub fn describe_with(&self, module: &Module, param: &dyn Fn(usize) -> String) -> String {
        let describe = |term: &Term| term.describe_with(module, param);
        match self {
            Term::Param(index) => param(*index),
            Term::Result(index) => format!("result{index}"),
            Term::Int(number) => number.to_string(),
            Term::Dim(buffer, axis) => format!("dim({}, {axis})", describe(buffer)),
            Term::Product(a, b) => format!("{} * {}", describe(a), describe(b)),
            Term::Sum(a, b) => format!("({} + {})", describe(a), describe(b)),
            Term::Difference(a, b) => format!("({} - {})", describe(a), describe(b)),
            Term::Quotient(a, b) => format!("({} floordiv {})", describe(a), describe(b)),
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
