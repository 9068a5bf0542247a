//! What the ops of `arith`, `math` and `index` compute on scalars.

use super::number::Element;

/// Takes up to three operands. None is a division by zero.
pub(super) type Kernel = Box<dyn Fn([u64; 3]) -> Option<u64>>;

/// The op `name`, without its dialect, from operands of type `from` to a result of type `to`.
pub(super) fn kernel(name: &str, from: Element, to: Element) -> Option<Kernel> {
    let convert = |is_signed| -> Kernel { Box::new(move |[x, ..]| Some(from.convert(to, is_signed, x))) };
    let test = |holds: fn(f64) -> bool| -> Kernel { Box::new(move |[x, ..]| Some(holds(from.decode(x)).into())) };
    Some(match name {
        "select" => Box::new(|[condition, x, y]| Some(if condition != 0 { x } else { y })),
        "bitcast" => Box::new(|[x, ..]| Some(x)),
        "extsi" | "index_cast" | "casts" => Box::new(move |[x, ..]| Some(to.wrap(from.signed(x) as u64))),
        "sitofp" if from.width() == 1 => Box::new(move |[x, ..]| Some(to.encode(from.decode(x)))),
        "sitofp" | "fptosi" | "extf" | "truncf" => convert(true),
        "extui" | "trunci" | "index_castui" | "castu" | "uitofp" | "fptoui" => convert(false),
        "isnan" => test(f64::is_nan),
        "isinf" => test(f64::is_infinite),
        "isfinite" => test(f64::is_finite),
        "rsqrt" => Box::new(move |[x, ..]| Some(to.encode(to.decode(to.encode(to.decode(x).sqrt())).recip()))),
        "fma" => Box::new(move |operands| {
            let [x, y, z] = operands.map(|bits| to.decode(bits));
            Some(to.encode(libm::fma(x, y, z)))
        }),
        _ if from.is_float() => match unary_float(name) {
            Some(apply) => Box::new(move |[x, ..]| Some(to.encode(apply(to.decode(x))))),
            None => {
                let apply = binary_float(name)?;
                Box::new(move |[x, y, _]| Some(to.encode(apply(to.decode(x), to.decode(y)))))
            }
        },
        _ => match signed_integer(name) {
            Some(apply) => Box::new(move |[x, y, _]| Some(to.wrap(apply(to.signed(x), to.signed(y))? as u64))),
            None => {
                let apply = unsigned_integer(name)?;
                Box::new(move |[x, y, _]| Some(to.wrap(apply(x, y)?)))
            }
        },
    })
}

fn unary_float(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "negf" => |x| -x,
        "absf" => f64::abs,
        "acos" => libm::acos,
        "acosh" => libm::acosh,
        "asin" => libm::asin,
        "asinh" => libm::asinh,
        "atan" => libm::atan,
        "atanh" => libm::atanh,
        "cbrt" => libm::cbrt,
        "ceil" => f64::ceil,
        "cos" => libm::cos,
        "cosh" => libm::cosh,
        "erf" => libm::erf,
        "erfc" => libm::erfc,
        "exp" => libm::exp,
        "exp2" => libm::exp2,
        "expm1" => libm::expm1,
        "floor" => f64::floor,
        "log" => libm::log,
        "log10" => libm::log10,
        "log1p" => libm::log1p,
        "log2" => libm::log2,
        "reciprocal" => f64::recip,
        "round" => f64::round,
        "roundeven" => f64::round_ties_even,
        "sin" => libm::sin,
        "sinh" => libm::sinh,
        "sqrt" => f64::sqrt,
        "square" => |x| x * x,
        "tan" => libm::tan,
        "tanh" => libm::tanh,
        "trunc" => f64::trunc,
        _ => return None,
    })
}

fn binary_float(name: &str) -> Option<fn(f64, f64) -> f64> {
    Some(match name {
        "addf" => |x, y| x + y,
        "subf" => |x, y| x - y,
        "mulf" => |x, y| x * y,
        "divf" => |x, y| x / y,
        "remf" => |x, y| x % y,
        "maxnumf" => f64::max,
        "minnumf" => f64::min,
        "maximumf" => libm::fmaximum,
        "minimumf" => libm::fminimum,
        "atan2" => libm::atan2,
        "copysign" => f64::copysign,
        "powf" => libm::pow,
        _ => return None,
    })
}

fn signed_integer(name: &str) -> Option<fn(i64, i64) -> Option<i64>> {
    Some(match name {
        "divsi" | "divs" => i64::checked_div,
        "remsi" | "rems" => i64::checked_rem,
        "floordivsi" | "floordivs" => |x, y| Some(x.checked_div(y)? - i64::from(x % y != 0 && (x < 0) != (y < 0))),
        "ceildivsi" | "ceildivs" => |x, y| Some(x.checked_div(y)? + i64::from(x % y != 0 && (x < 0) == (y < 0))),
        "maxsi" | "maxs" => |x, y| Some(x.max(y)),
        "minsi" | "mins" => |x, y| Some(x.min(y)),
        "shrsi" | "shrs" => |x, y| Some(x >> y.clamp(0, 63)),
        "absi" => |x, _| Some(x.wrapping_abs()),
        _ => return None,
    })
}

fn unsigned_integer(name: &str) -> Option<fn(u64, u64) -> Option<u64>> {
    Some(match name {
        "addi" | "add" => |x, y| Some(x.wrapping_add(y)),
        "subi" | "sub" => |x, y| Some(x.wrapping_sub(y)),
        "muli" | "mul" => |x, y| Some(x.wrapping_mul(y)),
        "andi" | "and" => |x, y| Some(x & y),
        "ori" | "or" => |x, y| Some(x | y),
        "xori" | "xor" => |x, y| Some(x ^ y),
        "divui" | "divu" => u64::checked_div,
        "remui" | "remu" => u64::checked_rem,
        "ceildivui" | "ceildivu" => |x, y| (y != 0).then(|| x.div_ceil(y)),
        "maxui" | "maxu" => |x, y| Some(x.max(y)),
        "minui" | "minu" => |x, y| Some(x.min(y)),
        "shli" | "shl" => |x, y| Some(x.unbounded_shl(y.min(64) as u32)),
        "shrui" | "shru" => |x, y| Some(x.unbounded_shr(y.min(64) as u32)),
        "ctpop" => |x, _| Some(x.count_ones().into()),
        _ => return None,
    })
}

/// The predicates of `arith.cmpi`, in MLIR's numbering.
pub(super) const INTEGER_PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

/// `arith.cmpi` or `arith.cmpf`, by the number of its predicate.
pub(super) fn comparison(predicate: usize, of: Element) -> Option<Kernel> {
    // The outcomes that each predicate accepts: 1 is less, 2 equal, 4 greater and 8 unordered.
    const INTEGERS: [u8; 10] = [2, 5, 1, 3, 4, 6, 1, 3, 4, 6];
    const FLOATS: [u8; 16] = [0, 2, 4, 6, 1, 3, 5, 7, 10, 12, 14, 9, 11, 13, 8, 15];
    let accepted = *if of.is_float() { FLOATS.get(predicate) } else { INTEGERS.get(predicate) }?;
    Some(Box::new(move |[x, y, _]| {
        let order = match predicate {
            _ if of.is_float() => of.decode(x).partial_cmp(&of.decode(y)),
            ..6 => Some(of.signed(x).cmp(&of.signed(y))),
            _ => Some(x.cmp(&y)),
        };
        Some(u64::from(accepted >> order.map_or(3, |order| order as i8 + 1) & 1))
    }))
}

/// The op that combines two values for a reduction's or an atomic's kind, in any dialect's spelling.
pub(super) fn combiner(kind: &str, of: Element) -> Option<Kernel> {
    match kind {
        "assign" => Some(Box::new(|[_, y, _]| Some(y))),
        "add" | "sub" | "mul" if of.is_float() => kernel(&format!("{kind}f"), of, of),
        _ => kernel(kind, of, of),
    }
}
