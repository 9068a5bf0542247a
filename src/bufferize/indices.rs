//! Which indices are equal though they are different values. Tiling computes each offset once to
//! extract a slice, and once more to insert it.

use crate::dialect::Role;
use crate::dialect::views::{Extent, Slice};
use crate::ir::{AffineExpr, AffineOp, Attr, List, Map, Module, Name, Op, Value};

/// How many ops are followed back from one index.
const LONGEST_CHAIN: usize = 32;
/// A longer sum counts as a value of its own.
const MOST_TERMS: usize = 8;

/// A constant plus multiples of values, which are in order.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Sum {
    constant: i64,
    terms: List<(Value, i64)>,
}

impl Sum {
    fn of(value: Value) -> Sum {
        Sum { constant: 0, terms: List::from_elem((value, 1), 1) }
    }

    fn plus(mut self, other: &Sum, factor: i64) -> Option<Sum> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for &(value, multiple) in &other.terms {
            let added = multiple.checked_mul(factor)?;
            match self.terms.binary_search_by_key(&value, |term| term.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.checked_add(added)?,
                Err(at) => self.terms.insert(at, (value, added)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        (self.terms.len() <= MOST_TERMS).then_some(self)
    }

    /// None unless `expr` is linear. Its symbols follow its `dims` dimensions in `inputs`.
    fn evaluate(expr: &AffineExpr, dims: u32, inputs: &[Sum]) -> Option<Sum> {
        let (op, left, right) = match expr {
            &AffineExpr::Constant(constant) => return Some(Sum { constant, ..Sum::default() }),
            &AffineExpr::Dim(index) => return inputs.get(index as usize).cloned(),
            &AffineExpr::Symbol(index) => return inputs.get((dims + index) as usize).cloned(),
            AffineExpr::Binary(op, left, right) => {
                (op, Sum::evaluate(left, dims, inputs)?, Sum::evaluate(right, dims, inputs)?)
            }
        };
        match op {
            AffineOp::Add => left.plus(&right, 1),
            AffineOp::Mul if right.terms.is_empty() => Sum::default().plus(&left, right.constant),
            AffineOp::Mul if left.terms.is_empty() => Sum::default().plus(&right, left.constant),
            _ => None,
        }
    }
}

/// An op's name, attributes and operands.
type Computation<'m> = (&'m str, &'m [(Name, Attr)], Vec<Sum>);

#[derive(Default)]
pub(super) struct Indices<'m> {
    sums: Map<Value, Sum>,
    /// The first value that was seen to be each sum.
    firsts: Map<Sum, Value>,
    computations: Map<Computation<'m>, Value>,
}

impl<'m> Indices<'m> {
    /// The op's slice, with one value for all that are equal. It serves to compare slices: those
    /// values need not be in sight of the op.
    pub fn slice(&mut self, module: &'m Module, op: Op) -> Slice {
        let mut slice = module.slice(op);
        for extent in slice.offsets.iter_mut().chain(&mut slice.sizes).chain(&mut slice.strides) {
            *extent = extent.value().map_or(*extent, |value| self.index(module, value));
        }
        slice
    }

    /// The index as a number, or as the first value that was seen to equal it.
    pub fn index(&mut self, module: &'m Module, value: Value) -> Extent {
        let sum = self.sum(module, value, LONGEST_CHAIN);
        match (sum.constant, &sum.terms[..]) {
            (constant, []) => Extent::Static(constant),
            (0, &[(only, 1)]) => Extent::Dynamic(only),
            _ => Extent::Dynamic(*self.firsts.entry(sum).or_insert(value)),
        }
    }

    fn sum(&mut self, module: &'m Module, value: Value, depth: usize) -> Sum {
        if let Some(constant) = module.constant_int(value) {
            return Sum { constant, ..Sum::default() };
        }
        let is_function_of_operands = |&op: &Op| {
            matches!(module.role(op), Role::Pure | Role::Guarded)
                && module.results(op).len() == 1
                && !module.operands(op).is_empty()
        };
        let op = module.defining_op(value).filter(|_| depth > 0 && module.is_index(value));
        let Some(op) = op.filter(is_function_of_operands) else { return Sum::of(value) };
        if let Some(known) = self.sums.get(&value) {
            return known.clone();
        }
        let inputs: Vec<Sum> = module.operands(op).iter().map(|&input| self.sum(module, input, depth - 1)).collect();
        let linear = module.index_expression(op).and_then(|(expr, dims)| Sum::evaluate(&expr, dims, &inputs));
        let sum = linear.unwrap_or_else(|| {
            Sum::of(*self.computations.entry((module.op_name(op), module.attrs(op), inputs)).or_insert(value))
        });
        self.sums.insert(value, sum.clone());
        sum
    }
}
