//! Ops of the `linalg` dialect.

use super::checker::Checker;
use super::shaped::{agree, are_distinct, without};
use crate::diagnostic::Result;
use crate::dialect::linalg::axes::{implied_maps, input_count};
use crate::dialect::{Role, Structured};
use crate::ir::{AffineExpr, AffineMap, AttrKind, DYNAMIC, List, Shape, Type, Value};
use crate::syntax::elements;
use crate::syntax::phrases::counted;

impl<'m> Checker<'m> {
    fn is_shaped(&self, value: Value) -> bool {
        self.module.is_tensor(value) || self.module.is_memref(value)
    }

    /// Empty for a scalar, or for a vector that a body gets whole.
    fn sizes(&self, value: Value) -> &'m [i64] {
        let is_indexed = self.is_shaped(value) || !matches!(self.module.role(self.op), Role::Structured(_));
        self.module.shape(self.module.type_of(value)).filter(|_| is_indexed).unwrap_or_default()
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
        let loops = self.module.array_attr(self.op, "iterator_types").len();
        self.mapped(self.module.operands(self.op), &self.stated_maps(), loops)
    }

    pub(super) fn stated_maps(&self) -> List<&'m AffineMap> {
        self.module.array_attr(self.op, "indexing_maps").iter().filter_map(|&map| self.module.as_map(map)).collect()
    }

    /// Each loop gets its size from the first operand that it indexes. If all are static, no map leaves its operand.
    pub(super) fn mapped(&self, operands: &[Value], maps: &[&AffineMap], loops: usize) -> Result<()> {
        self.require(maps.len() == operands.len(), "one indexing map for each operand")?;
        let mut extents: List<Option<i64>> = List::from_elem(None, loops);
        for (&operand, map) in operands.iter().zip(maps) {
            let sizes = self.sizes(operand);
            if (map.dims as usize, map.symbols) != (loops, 0) {
                return Err(self.error(format_args!("needs maps of {} and no symbols", counted(loops, "dimension"))));
            }
            if map.results.len() != sizes.len() {
                let (name, rank) = (self.module.value_text(operand), counted(map.results.len(), "dimension"));
                return Err(self.error(format_args!("indexes {rank} of `{name}`, which has {}", sizes.len())));
            }
            for (expr, &size) in map.results.iter().zip(sizes) {
                if let &AffineExpr::Dim(dim) = expr {
                    extents[dim as usize].get_or_insert(size);
                }
            }
        }
        self.require(!extents.contains(&None), "each loop to index some operand on its own")?;
        let last = extents.iter().map(|extent| extent.filter(|&size| size > 0).map(|size| size - 1));
        let Some(last) = last.collect::<Option<Shape>>() else { return Ok(()) };
        let first = Shape::from_elem(0, loops);
        for (&operand, map) in operands.iter().zip(maps) {
            for (axis, (expr, &size)) in map.results.iter().zip(self.sizes(operand)).enumerate() {
                let Some((from, to)) = expr.evaluate(&first, &[]).zip(expr.evaluate(&last, &[])) else { continue };
                let fits = from.min(to) >= 0 && from.max(to) < size;
                if size > 0 && (!fits || (matches!(expr, AffineExpr::Dim(_)) && to != size - 1)) {
                    let name = self.module.value_text(operand);
                    return Err(self.error(format_args!(
                        "runs from {from} to {to} in dimension {axis} of `{name}`, whose size is {size}"
                    )));
                }
            }
        }
        Ok(())
    }

    /// The `strides` or `dilations` of a window of this rank.
    fn factors(&self, attr: &str, rank: usize) -> Result<Shape> {
        let Some(stated) = self.module.attr(self.op, attr) else { return Ok(Shape::from_elem(1, rank)) };
        let numbers = elements::numbers(self.module, stated).filter(|numbers| numbers.len() == rank);
        let numbers = numbers.ok_or_else(|| self.error(format_args!("needs `{attr}` of type `tensor<{rank}xi64>`")))?;
        Ok(numbers.into_iter().map(|number| number as i64).collect())
    }

    pub(super) fn named(&self) -> Result<()> {
        let (module, inputs, outputs) = (self.module, self.groups.named("inputs"), self.groups.named("outputs"));
        let (operands, name) = (module.operands(self.op), module.op_name(self.op).trim_start_matches("linalg."));
        let function = match module.kind_of_attr(self.op, "kind") {
            Some(&AttrKind::Opaque(text)) if name == "elementwise" => module.text(text).split(['<', '>']).nth(1),
            _ => None,
        };
        let count = input_count(function.unwrap_or(name));
        if inputs.len() != count || outputs.len() != 1 {
            return Err(self.error(format_args!("needs {} and one output", counted(count, "input"))));
        }
        let stated = self.stated_maps();
        if let Some(first) = stated.first() {
            return self.mapped(operands, &stated, first.dims as usize);
        }
        if let Some(maps) = implied_maps(name, |attr, rank| self.factors(attr, rank))? {
            return self.mapped(operands, &maps.iter().collect::<List<_>>(), maps[0].dims as usize);
        }
        self.require(name != "contract", "`indexing_maps`")?;
        self.require(name != "fill_rng_2d" || self.sizes(outputs[0]).len() == 2, "an output of rank two")?;
        let is_elementwise =
            matches!(module.role(self.op), Role::Structured(Structured::Elementwise | Structured::Copy));
        inputs.iter().filter(|&&input| !self.sizes(input).is_empty()).try_for_each(|&input| {
            self.require(is_elementwise, "a scalar as its input")?;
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
            let kept = without(self.sizes(wide), dimensions);
            let types = [input, output].map(|value| module.type_of(value));
            self.same_shape([types[0], module.type_of(inputs[0])])?;
            self.require_of(agree(&kept, self.sizes(narrow)), "equal sizes outside `dimensions`", types)?;
        }
        Ok(())
    }

    pub(super) fn loop_index(&self) -> Result<()> {
        let (module, owner) = (self.module, self.module.block_owner(self.module.block_of(self.op)));
        let ranks =
            module.operands(owner).iter().map(|&value| module.shape(module.type_of(value)).map_or(0, <[i64]>::len));
        let loops = match module.role(owner) {
            Role::Unknown | Role::Described => return Ok(()),
            Role::Structured(Structured::Generic) => module.array_attr(owner, "iterator_types").len(),
            Role::Structured(_) => ranks.max().unwrap_or(0),
            _ => 0,
        };
        self.require(are_distinct(&self.numbers("dim"), loops), "to stand directly in a `linalg` op that has this loop")
    }

    pub(super) fn tiles(&self, plain: &str, packed: &str) -> Result<()> {
        let (types, sizes, rank) = ([self.ty(plain), self.ty(packed)], self.shape(plain), self.shape(plain).len());
        let [tiled, order, tiles] =
            ["inner_dims_pos", "outer_dims_perm", "static_inner_tiles"].map(|attr| self.ints(attr));
        self.axes("inner_dims_pos", plain)?;
        let fits =
            tiles.len() == tiled.len() && self.shape(packed).get(rank..).is_some_and(|inner| agree(inner, tiles));
        self.require(
            fits && tiles.iter().all(|&size| size > 0 || size == DYNAMIC),
            "a tile, and a further dimension of its size, for each of `inner_dims_pos`",
        )?;
        self.require(
            order.is_empty() || (order.len() == rank && are_distinct(order, rank)),
            "a permutation in `outer_dims_perm`",
        )?;
        let covers = |(at, &count): (usize, &i64)| {
            let axis = order.get(at).map_or(at as i64, |&axis| axis);
            let tile = tiled.iter().position(|&other| other == axis).map_or(1, |position| tiles[position]);
            count == DYNAMIC || tile == DYNAMIC || count.saturating_mul(tile) >= sizes[axis as usize]
        };
        self.require_of(self.shape(packed)[..rank].iter().enumerate().all(covers), "tiles that cover the tensor", types)
    }
}
