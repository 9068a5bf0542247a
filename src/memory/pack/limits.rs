//! The upper bounds that a user states for the sizes of entry points, and the checks that hold callers to them.

use std::str::FromStr;

use crate::analysis::sizes::Size;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::dialect::function::{MAX_SIZE, Side};
use crate::edit::measure;
use crate::ir::{Attr, AttrKind, Builder, DYNAMIC, List, Module, Op, Type};

/// The greatest bound that can be stated.
const MOST: i64 = 1 << 40;

/// An upper bound for dynamic sizes, as `--max-size` takes it: `N` for all those of all entry points, or
/// `FUNCTION:argI=N[,N]...` for one parameter, with one number or one per dynamic axis. The second form also bounds an
/// integer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MaxSize {
    param: Option<(String, usize)>,
    sizes: Vec<i64>,
}

impl FromStr for MaxSize {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<MaxSize> {
        let size = |text: &str| text.trim().parse().ok().filter(|size| (0..=MOST).contains(size));
        let parse = || {
            let Some((param, sizes)) = text.rsplit_once('=') else {
                return Some(MaxSize { param: None, sizes: vec![size(text)?] });
            };
            let (function, index) = param.rsplit_once(":arg")?;
            let param = Some((function.trim_start_matches('@').into(), index.parse().ok()?));
            Some(MaxSize { param, sizes: sizes.split(',').map(size).collect::<Option<_>>()? })
        };
        let expected = "expected N or FUNCTION:argI=N[,N]..., with N from 0 to 2^40, as in forward:arg0=8,512";
        parse().ok_or_else(|| DiagnosticKind::Usage.error(None, expected))
    }
}

/// What a parameter of this type has to bound: its dynamic axes, or itself.
fn axes(module: &Module, ty: Type) -> List<Option<usize>> {
    match module.shape(ty) {
        Some(shape) => (0..shape.len()).filter(|&axis| shape[axis] == DYNAMIC).map(Some).collect(),
        None => (module.is_integer(ty) && !module.is_truth(ty)).then_some(None).into_iter().collect(),
    }
}

/// Records the bounds in attributes, and checks those that the input has too. A bound for one parameter replaces the
/// input's, and one for all gives way to it.
pub(crate) fn state(module: &mut Module, given: &[MaxSize]) -> Result<()> {
    let is_entry = |&function: &Op| module.is_exported(function) && !module.is_external(function);
    let entries: Vec<Op> = module.function_types().into_keys().filter(is_entry).collect();
    for MaxSize { param, sizes } in given {
        let Some((name, index)) = param else { continue };
        let has_it = |&&function: &&Op| module.symbol_name(function) == name && *index < module.params(function).len();
        let named: Vec<Op> = entries.iter().filter(has_it).copied().collect();
        if named.is_empty() {
            let message: String = format!("--max-size names arg{index} of @{name}, and no public function has that");
            return Err(DiagnosticKind::Usage.error(None, message));
        }
        named.into_iter().for_each(|function| record(module, function, [*index], sizes));
    }
    for function in entries {
        let types: Vec<Type> = module.signature(function).0.to_vec();
        if let Some(all) = given.iter().rfind(|size| size.param.is_none()) {
            let is_open = |&index: &usize| {
                module.shape(types[index]).is_some_and(|shape| shape.contains(&DYNAMIC))
                    && !module.param_has(function, index, MAX_SIZE)
            };
            let open: Vec<usize> = (0..types.len()).filter(is_open).collect();
            record(module, function, open, &all.sizes);
        }
        types.iter().enumerate().try_for_each(|(index, &ty)| validate(module, function, index, ty))?;
    }
    Ok(())
}

fn record(module: &mut Module, function: Op, params: impl IntoIterator<Item = usize>, sizes: &[i64]) {
    let ty: Type = module.int_type(64);
    let each: Vec<Attr> = sizes.iter().map(|&size| module.intern_attr(AttrKind::Int(size.into(), ty))).collect();
    let attr: Attr = if let [one] = each[..] { one } else { module.intern_attr(AttrKind::Array(each)) };
    module.set_signature_attr_at(function, Side::Params, MAX_SIZE, params.into_iter().map(|index| (index, Some(attr))));
}

fn validate(module: &Module, function: Op, index: usize, ty: Type) -> Result<()> {
    let Some(stated) = module.signature_attr(function, Side::Params, index, MAX_SIZE) else { return Ok(()) };
    let is_size = |&attr: &Attr| module.as_int(attr).is_some_and(|size| (0..=MOST).contains(&size));
    let count: usize = axes(module, ty).len();
    let is_valid: bool = match module.attr_kind(stated) {
        AttrKind::Array(each) => each.len() == count && each.iter().all(is_size),
        _ => is_size(&stated),
    };
    let help: String = match count {
        0 => "only an integer, or a ranked type with a dynamic size, can have one".into(),
        1 => "give one number from 0 to 2^40".into(),
        _ => format!("give one number from 0 to 2^40, or a list of {count}, one for each dynamic size"),
    };
    let message: String = format!("the maximum size of arg{index} does not fit its type, {}", module.type_text(ty));
    let error = || DiagnosticKind::Limit.error(module.span(function), message).with_help(help);
    if is_valid && count > 0 { Ok(()) } else { Err(error()) }
}

/// A plan that rests on the bounds would overlap its buffers beyond them, so the function stops there.
pub(super) fn check(builder: &mut Builder, function: Op) {
    for (index, param) in builder.module.params(function).to_vec().into_iter().enumerate() {
        for axis in axes(builder.module, builder.module.type_of(param)) {
            // A tensor that stays one takes no part in a plan.
            let most = builder.module.max_size(function, index, axis).filter(|_| !builder.module.is_tensor(param));
            let Some(most) = most else { continue };
            let size = measure(builder, axis.map_or(Size::Value(param), |axis| Size::Axis(param, axis)));
            let what: String = axis.map_or(format!("arg{index}"), |axis| format!("dim(arg{index}, {axis})"));
            builder.assert_at_most(size, most, &format!("{what} is not within its stated maximum of {most}"));
        }
    }
}
