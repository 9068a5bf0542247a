//! What differs between the releases of MLIR, beyond what the op tables say.

use crate::ir::{AffineExpr, AffineMap, AffineOp, DYNAMIC, MlirVersion, Strided};

/// The releases that could have read all the text so far.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    oldest: MlirVersion,
    newest: MlirVersion,
    /// There is something that all releases read but only MLIR 15 writes: a view whose layout is an
    /// affine map, or a generic function without properties.
    pub suggests_oldest: bool,
}

impl Evidence {
    pub const NONE: Evidence = Evidence { oldest: MlirVersion::V15, newest: MlirVersion::V22, suggests_oldest: false };

    pub fn since(&mut self, version: MlirVersion) {
        self.oldest = self.oldest.max(version);
    }

    pub fn until(&mut self, version: MlirVersion) {
        self.newest = self.newest.min(version);
    }

    pub fn before(&mut self, version: MlirVersion) {
        self.until(if version == MlirVersion::V22 { MlirVersion::V19 } else { MlirVersion::V15 });
    }

    pub fn after(&mut self, version: MlirVersion) {
        self.since(if version == MlirVersion::V15 { MlirVersion::V19 } else { MlirVersion::V22 });
    }

    pub fn version(self) -> MlirVersion {
        if self.suggests_oldest && self.oldest == MlirVersion::V15 { MlirVersion::V15 } else { self.newest }
    }
}

/// The map that MLIR 15 writes for a strided layout.
pub(super) fn layout_map(strided: &Strided) -> AffineMap {
    let mut symbols = 0;
    let mut term = |number: i64| match number {
        DYNAMIC => {
            symbols += 1;
            AffineExpr::Symbol(symbols - 1)
        }
        _ => AffineExpr::Constant(number),
    };
    let offset = term(strided.offset);
    let scaled = |(axis, &stride): (usize, &i64)| match stride {
        0 => None,
        1 => Some(AffineExpr::Dim(axis as u32)),
        _ => Some(AffineExpr::binary(AffineOp::Mul, AffineExpr::Dim(axis as u32), term(stride))),
    };
    let mut terms: Vec<AffineExpr> = strided.strides.iter().enumerate().filter_map(scaled).collect();
    match strided.offset {
        0 => {}
        DYNAMIC => terms.insert(terms.len().min(1), offset),
        _ => terms.push(offset),
    }
    let sum = terms.into_iter().reduce(|sum, term| AffineExpr::binary(AffineOp::Add, sum, term));
    AffineMap { dims: strided.strides.len() as u32, symbols, results: vec![sum.unwrap_or(AffineExpr::Constant(0))] }
}

/// Pairs of a keyword of MLIR 15 and today's.
pub(super) const FORMER_KEYWORDS: [(&str, &str); 2] = [("maxf", "maximumf"), ("minf", "minimumf")];

/// The kinds of reduction as MLIR 15 and 19 number them.
pub(super) const FORMER_REDUCTIONS: &str =
    "addf|addi|assign|maximumf|maxs|maxu|minimumf|mins|minu|mulf|muli|ori|andi|maxnumf|minnumf";
