//! Affine expressions, maps and sets.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AffineOp {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

/// Subtraction and negation are multiplication by -1, as in MLIR.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AffineExpr {
    Dim(u32),
    Symbol(u32),
    Constant(i64),
    Binary(AffineOp, Box<AffineExpr>, Box<AffineExpr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AffineMap {
    pub dims: u32,
    pub symbols: u32,
    pub results: Vec<AffineExpr>,
}

/// Holds where every result of `map` is at least zero or, if flagged, exactly zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct IntegerSet {
    pub map: AffineMap,
    pub equalities: Vec<bool>,
}

impl AffineExpr {
    pub fn binary(op: AffineOp, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        AffineExpr::Binary(op, Box::new(left), Box::new(right))
    }

    /// Whether it has a value for all inputs: every divisor is a positive constant.
    pub fn is_total(&self) -> bool {
        match self {
            AffineExpr::Dim(_) | AffineExpr::Symbol(_) | AffineExpr::Constant(_) => true,
            AffineExpr::Binary(AffineOp::Add | AffineOp::Mul, left, right) => left.is_total() && right.is_total(),
            AffineExpr::Binary(_, left, right) => left.is_total() && matches!(**right, AffineExpr::Constant(1..)),
        }
    }

    /// None on overflow, a divisor that is not positive, or a missing input.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self {
            AffineExpr::Dim(index) => dims.get(*index as usize).copied(),
            AffineExpr::Symbol(index) => symbols.get(*index as usize).copied(),
            AffineExpr::Constant(value) => Some(*value),
            AffineExpr::Binary(op, left, right) => {
                let (left, right) = (left.evaluate(dims, symbols)?, right.evaluate(dims, symbols)?);
                match op {
                    AffineOp::Add => left.checked_add(right),
                    AffineOp::Mul => left.checked_mul(right),
                    _ if right <= 0 => None,
                    AffineOp::Mod => Some(left.rem_euclid(right)),
                    AffineOp::FloorDiv => Some(left.div_euclid(right)),
                    AffineOp::CeilDiv => Some(-left.checked_neg()?.div_euclid(right)),
                }
            }
        }
    }
}

impl AffineMap {
    pub fn identity(rank: usize) -> AffineMap {
        AffineMap { dims: rank as u32, symbols: 0, results: (0..rank as u32).map(AffineExpr::Dim).collect() }
    }

    /// Whether each dimension is exactly one result.
    pub fn is_permutation(&self) -> bool {
        self.results.len() == self.dims as usize
            && (0..self.dims).all(|dim| self.results.contains(&AffineExpr::Dim(dim)))
    }
}
