//! An affine map as sums, products and quotients.

use egg::Id;

use super::language::Tree;
use crate::convention::rules::vocabulary::Symbol;
use crate::ir::{AffineExpr, AffineMap, AffineOp};

/// The operators and leaves of a map, at most. The dividend of a `mod` counts twice.
const LARGEST_MAP: usize = 64;

/// The list of the map's results on these operands.
pub(super) fn results(map: &AffineMap, operands: &[Id]) -> Option<Tree> {
    let (dims, symbols) = operands.split_at_checked(map.dims as usize)?;
    let mut room: usize = LARGEST_MAP;
    Tree::list(map.results.iter().map(|expr| tree(expr, dims, symbols, &mut room)).collect::<Option<_>>()?)
}

fn tree(expr: &AffineExpr, dims: &[Id], symbols: &[Id], room: &mut usize) -> Option<Tree> {
    *room = room.checked_sub(1)?;
    let (op, left, right) = match expr {
        AffineExpr::Dim(index) => return dims.get(*index as usize).copied().map(Tree::Class),
        AffineExpr::Symbol(index) => return symbols.get(*index as usize).copied().map(Tree::Class),
        AffineExpr::Constant(number) => return Some(Tree::number(*number)),
        AffineExpr::Binary(op, left, right) => (*op, left, right),
    };
    let mut part = |expr: &AffineExpr| tree(expr, dims, symbols, room);
    let negated = |tree: Tree| Tree::binary(Symbol::Difference, Tree::number(0), tree);
    let (a, b) = (part(left)?, part(right)?);
    Some(match op {
        AffineOp::Add => Tree::binary(Symbol::Sum, a, b),
        AffineOp::Mul => Tree::binary(Symbol::Product, a, b),
        AffineOp::FloorDiv => Tree::binary(Symbol::Quotient, a, b),
        AffineOp::CeilDiv => negated(Tree::binary(Symbol::Quotient, negated(a), b)),
        AffineOp::Mod => {
            let multiple: Tree = Tree::binary(Symbol::Product, Tree::binary(Symbol::Quotient, a, b), part(right)?);
            Tree::binary(Symbol::Difference, part(left)?, multiple)
        }
    })
}
