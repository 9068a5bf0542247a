//! The casts of the `quant` dialect, for types with one scale. A quantized value is the integer that stores it.

use crate::interp::array::each_index;
use crate::interp::compile::Compiler;
use crate::interp::fault::{FaultKind, Result};
use crate::interp::machine::Action;
use crate::interp::storage::Kind;
use crate::interp::value::Val;
use crate::ir::{Module, Op, Type, TypeKind};

/// `!quant.uniform<i8<-127:127>:f32, 0.5:3>`.
#[derive(Clone, Copy)]
struct Uniform {
    is_signed: bool,
    least: f64,
    most: f64,
    scale: f64,
    zero: f64,
}

impl Uniform {
    fn of(module: &Module, ty: Type, width: u32) -> Option<Uniform> {
        let &TypeKind::Opaque(text) = module.type_kind(module.element_type(ty)) else { return None };
        let text = module.str(text).strip_prefix("!quant.uniform<")?.strip_suffix('>')?;
        let pair = |text: &str| {
            let (first, second) = text.split_once(':').unwrap_or((text, "0"));
            first.trim().parse::<f64>().ok().zip(second.trim().parse::<f64>().ok())
        };
        let ((storage, parameters), count) = (text.split_once(',')?, f64::from(width).exp2());
        let (is_signed, (scale, zero)) = (!storage.trim_start().starts_with('u'), pair(parameters)?);
        let (least, most) = match storage.split(['<', '>']).nth(1) {
            Some(bounds) => pair(bounds)?,
            None if is_signed => (-count / 2.0, count / 2.0 - 1.0),
            None => (0.0, count - 1.0),
        };
        Some(Uniform { is_signed, least, most, scale, zero })
    }
}

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let (module, source) = (compiler.module, compiler.operand(op, 0)?);
    if name == "scast" {
        return compiler.value(op, move |machine| Ok(machine.take(source)));
    }
    let (is_quantizing, [given, made]) = (name == "qcast", [module.operand(op, 0), module.result(op, 0)]);
    let (from, onto) = (compiler.element(given)?, compiler.element(made)?);
    let (quantized, stored) = if is_quantizing { (made, onto) } else { (given, from) };
    let ty = module.type_of(quantized);
    let unsupported = || FaultKind::Unsupported.because(format!("the scales of `{}`", module.type_text(ty)));
    let Uniform { is_signed, least, most, scale, zero } =
        Uniform::of(module, ty, stored.width()).ok_or_else(unsupported)?;
    let convert = move |bits: u64| match is_quantizing {
        true => onto.wrap((from.decode(bits) / scale + zero).max(least).min(most) as i64 as u64),
        false => onto.encode((if is_signed { from.signed(bits) as f64 } else { bits as f64 } - zero) * scale),
    };
    compiler.value(op, move |machine| {
        let Some(source) = machine.get(source).array().cloned() else {
            return Ok(Val::Scalar(convert(machine.get(source).bits()?)));
        };
        let (result, heap) = (machine.heap.allocate(Kind::Value, onto, &source.sizes)?, &mut machine.heap);
        each_index(&source.sizes, |index| {
            let bits = heap.read(&source, source.address(index))?;
            heap.write(&result, result.address(index), Some(convert(bits)))
        })?;
        Ok(result.into())
    })
}
