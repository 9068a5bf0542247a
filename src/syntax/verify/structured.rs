//! Ops of the `linalg` dialect.

use super::Checker;
use super::shaped::{agree, are_distinct};
use crate::diagnostic::Result;
use crate::dialect::{Role, Structured};
use crate::ir::{AffineExpr, DYNAMIC, List, Shape, Type, Value};
use crate::syntax::counted;

impl<'m> Checker<'m> {
    fn is_shaped(&self, value: Value) -> bool {
        self.module.is_tensor(value) || self.module.is_memref(value)
    }

    /// Empty for a scalar or a vector, which the body gets whole.
    fn sizes(&self, value: Value) -> &'m [i64] {
        self.module.shape(self.module.type_of(value)).filter(|_| self.is_shaped(value)).unwrap_or_default()
    }

    fn elements(&self, values: &[Value]) -> List<Type> {
        let ty = |value| self.module.type_of(value);
        values
            .iter()
            .map(|&value| if self.is_shaped(value) { self.module.element_type(ty(value)) } else { ty(value) })
            .collect()
    }

    pub(super) fn structured(&self) -> Result<()> {
        let (module, op, operands) = (self.module, self.op, self.module.operands(self.op));
        let is_ranked = |&value: &Value| !self.is_shaped(value) || module.shape(module.type_of(value)).is_some();
        self.require(operands.iter().all(is_ranked), "ranked operands")?;
        let outputs = &operands[module.outputs(op)];
        let tensors: List<Type> =
            module.types_of(outputs).into_iter().filter(|&ty| module.is_tensor_type(ty)).collect();
        let message = |given: &str, wanted: &str| {
            format!("this op has the results {given}, but the tensors in `outs` are {wanted}")
        };
        self.match_types(op, module.results(op), &tensors, message)?;
        self.require(module.regions(op).len() <= 1, "one region")?;
        if module.regions(op).is_empty() {
            return Ok(());
        }
        self.takes(0, 0, &self.elements(operands))?;
        self.gives(0, &self.elements(outputs))
    }

    pub(super) fn generic(&self) -> Result<()> {
        self.indexing_maps(self.module.array_attr(self.op, "iterator_types").len())
    }

    /// Each loop gets one size from the operands.
    fn indexing_maps(&self, loops: usize) -> Result<()> {
        let (module, operands) = (self.module, self.module.operands(self.op));
        self.require(
            module.array_attr(self.op, "indexing_maps").len() == operands.len(),
            "one indexing map for each operand",
        )?;
        let mut extents = vec![None; loops];
        for (index, &operand) in operands.iter().enumerate() {
            let (sizes, name) = (self.sizes(operand), || module.value_text(operand));
            let map = module.indexing_map(self.op, index);
            let Some(map) =
                map.filter(|map| (map.dims as usize, map.symbols, map.results.len()) == (loops, 0, sizes.len()))
            else {
                let (dims, results) = (counted(loops, "dimension"), counted(sizes.len(), "result"));
                return Err(
                    self.error(format_args!("needs a map of {dims}, no symbols and {results} for `{}`", name()))
                );
            };
            for (expr, &size) in map.results.iter().zip(sizes) {
                let &AffineExpr::Dim(dim) = expr else { continue };
                match &mut extents[dim as usize] {
                    extent @ (None | Some(DYNAMIC)) => *extent = Some(size),
                    Some(extent) if agree(&[*extent], &[size]) => {}
                    Some(extent) => {
                        return Err(self.error(format_args!(
                            "runs `d{dim}` to {extent}, but `{}` has the size {size} there",
                            name()
                        )));
                    }
                }
            }
        }
        self.require(!extents.contains(&None), "each loop to index some operand on its own")
    }

    pub(super) fn named(&self) -> Result<()> {
        let (module, inputs, outputs) = (self.module, self.groups.named("inputs"), self.groups.named("outputs"));
        self.require(!inputs.is_empty() && outputs.len() == 1, "its inputs, and one output")?;
        if module.attr(self.op, "indexing_maps").is_some() {
            return self.indexing_maps(module.indexing_map(self.op, 0).map_or(0, |map| map.dims as usize));
        }
        let is_elementwise =
            matches!(module.role(self.op), Role::Structured(Structured::Elementwise | Structured::Copy));
        inputs.iter().filter(|&&input| is_elementwise && !self.sizes(input).is_empty()).try_for_each(|&input| {
            let types = [input, outputs[0]].map(|value| module.type_of(value));
            self.require_of(agree(self.sizes(input), self.sizes(outputs[0])), "one shape", types)
        })
    }

    /// A reduction's inputs, or a broadcast's output, have `dimensions` that the other side lacks.
    pub(super) fn dimensions(&self) -> Result<()> {
        let (module, dimensions) = (self.module, self.ints("dimensions"));
        let (inputs, outputs) = module.operands(self.op).split_at(module.outputs(self.op).start);
        self.require(!inputs.is_empty(), "an input")?;
        let is_reduction = module.role(self.op) == Role::Structured(Structured::Accumulate);
        for (&input, &output) in inputs.iter().zip(outputs) {
            let (wide, narrow) = if is_reduction { (input, output) } else { (output, input) };
            self.require(
                are_distinct(dimensions, self.sizes(wide).len()),
                "`dimensions` that are distinct and below the rank",
            )?;
            let kept: Shape = self
                .sizes(wide)
                .iter()
                .zip(0..)
                .filter(|(_, axis)| !dimensions.contains(axis))
                .map(|(&size, _)| size)
                .collect();
            let types = [input, output].map(|value| module.type_of(value));
            self.require_of(agree(&kept, self.sizes(narrow)), "equal sizes outside `dimensions`", types)?;
        }
        Ok(())
    }

    pub(super) fn tiles(&self) -> Result<()> {
        let ranks = ["source", "dest"].map(|group| self.shape(group).len());
        let (rank, tiled, order) = (ranks[0].min(ranks[1]), self.ints("inner_dims_pos"), self.ints("outer_dims_perm"));
        let tiles = self.ints("static_inner_tiles");
        let fits =
            ranks[0].abs_diff(ranks[1]) == tiled.len() && tiles.len() == tiled.len() && are_distinct(tiled, rank);
        self.require(
            fits && tiles.iter().all(|&size| size > 0 || size == DYNAMIC),
            "a tile and a further dimension for each of `inner_dims_pos`",
        )?;
        self.require(
            order.is_empty() || (order.len() == rank && are_distinct(order, rank)),
            "a permutation in `outer_dims_perm`",
        )
    }
}
