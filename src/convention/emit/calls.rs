//! Rewrites one call to follow its callee's convention.

use super::terms::Scope;
use super::{Convention, keep, supplied_type};
use crate::convention::choice::Choice;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::ir::{List, Module, Op, Point, Value};

pub(super) fn rewrite(module: &mut Module, convention: &Convention, call: Op) {
    let (given, old) = (List::from_slice(module.operands(call)), List::from_slice(module.results(call)));
    let (mut operands, mut new) = (List::from_slice(&given), List::from_slice(&old));
    let mut after = Point::After(call);
    for (index, plan) in convention.results.iter().enumerate() {
        let (ty, scope) = (module.type_of(old[index]), Scope { operands: &given, results: &new });
        let buffer: Value = match &plan.choice {
            Choice::OutParam { sizes, is_bound, layout } => {
                let supplied = supplied_type(module, ty, sizes, *is_bound);
                let mut builder = module.before(call);
                let buffer = scope.alloc(&mut builder, supplied, sizes);
                operands.push(builder.cast(buffer, layout.unwrap_or(supplied)));
                if *is_bound { continue } else { buffer }
            }
            &Choice::InPlace(param) => {
                operands[param] = module.before(call).duplicate(given[param], DEFAULT_ALIGNMENT);
                operands[param]
            }
            &Choice::AsArgument(param) => given[param],
            Choice::Recomputed(term) => {
                let mut builder = module.at(after);
                let buffer = scope.build(&mut builder, term, ty);
                after = builder.point;
                buffer
            }
            _ => continue,
        };
        let mut builder = module.at(after);
        new[index] = builder.convert(buffer, ty);
        after = builder.point;
        let is_new = !given.contains(&buffer) && !old.contains(&buffer);
        if let Some(name) = module.value_name(old[index]).filter(|&name| is_new && !module.str(name).contains('#')) {
            module.set_value_name(buffer, Some(name));
        }
    }
    let operands: List<Value> = keep(&operands, &convention.kept_params);
    module.set_operands(call, &operands);
    for (index, _) in convention.results.iter().enumerate().rev().filter(|(_, plan)| !plan.stays()) {
        module.replace_uses(old[index], new[index]);
        module.remove_result(call, index);
    }
    // They are by position, and calls need none.
    module.remove_attr(call, "arg_attrs");
    module.remove_attr(call, "res_attrs");
}
