//! Takes the size of a join from before its loop or conditional, where that is the same, so that
//! allocations of this size can leave the loop.

use super::body::Body;
use crate::analysis::sizes::{Size, Sizes};
use crate::ir::{Map, Module, Value};

pub(super) fn measure_early(module: &mut Module, body: &Body) {
    if body.joins.is_empty() {
        return;
    }
    let (sizes, mut built) = (Sizes::new(body.ops[0]), Map::<Size, Value>::default());
    for &op in &body.ops {
        let &[measured] = module.results(op) else { continue };
        let dim = Some(op).filter(|&op| !module.is_erased(op)).and_then(|_| module.as_dim(measured));
        let Some((join, axis)) = dim.filter(|&(buffer, _)| body.joins.contains_key(&module.strip_casts(buffer))) else {
            continue;
        };
        let size = sizes.along(module, join, axis);
        let earlier = match size {
            Size::Axis(buffer, _) if buffer == module.strip_casts(join) => continue,
            // Beside its definition, the `dim` does not keep the buffer alive.
            Size::Axis(buffer, _) => {
                *built.entry(size).or_insert_with(|| size.build(&mut module.at(module.point_after_def(buffer))))
            }
            _ => size.build(&mut module.before(op)),
        };
        module.replace_uses(measured, earlier);
        module.erase(op);
    }
}
