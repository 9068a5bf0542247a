//! Loops, conditionals and switches: what their regions take and yield.

use super::checker::Checker;
use crate::diagnostic::Result;
use crate::dialect::{Loop, Role};
use crate::ir::{AttrKind, List, Set, Type, Value};
use crate::syntax::elements;
use crate::syntax::signature::REDUCTIONS;

impl Checker<'_> {
    /// The region's block takes `indices` of type `index`, and then `types`.
    pub(super) fn takes(&self, region: usize, indices: usize, types: &[Type]) -> Result<()> {
        let module = self.module;
        let Some(args) = module.entry_block(self.op, region).map(|block| module.args(block)) else { return Ok(()) };
        if args.len() < indices || !args[..indices].iter().all(|&arg| module.is_index(arg)) {
            return Err(self.error(format_args!("needs a body with {indices} `index` arguments")));
        }
        let message = |taken: &str, given: &str| {
            format!("the body takes {taken}, but `{}` passes {given}", module.op_name(self.op))
        };
        self.match_types(self.op, &args[indices..], types, message)
    }

    /// The region's terminators hand on `types`.
    pub(super) fn gives(&self, region: usize, types: &[Type]) -> Result<()> {
        let module = self.module;
        let message = |given: &str, wanted: &str| {
            format!("this yields {given}, but `{}` needs {wanted}", module.op_name(self.op))
        };
        module.exits(module.regions(self.op)[region]).try_for_each(|exit| match module.role(exit) {
            Role::Yield => self.match_types(exit, module.operands(exit), types, message),
            Role::Condition => {
                self.match_types(exit, module.operands(exit).get(1..).unwrap_or_default(), types, message)
            }
            _ => Ok(()),
        })
    }

    fn result_types(&self) -> List<Type> {
        self.module.types_of(self.module.results(self.op))
    }

    pub(super) fn yields(&self) -> Result<()> {
        let results = self.result_types();
        for region in 0..self.module.regions(self.op).len() {
            let has_body = self.module.entry_block(self.op, region).is_some();
            self.require(has_body || results.is_empty(), "an `else` region, since it has results")?;
            self.takes(region, 0, &[])?;
            self.gives(region, &results)?;
        }
        Ok(())
    }

    pub(super) fn for_loop(&self) -> Result<()> {
        let mut carried = self.result_types();
        self.gives(0, &carried)?;
        if self.module.role(self.op) == Role::Loop(Loop::AffineFor) {
            self.require(self.module.int_attr(self.op, "step") > Some(0), "a positive step")?;
            return self.takes(0, 1, &carried);
        }
        self.require(
            self.module.element_type(self.ty("lower")) == self.ty("lower"),
            "bounds that are single integers",
        )?;
        carried.insert(0, self.ty("lower"));
        self.takes(0, 0, &carried)
    }

    pub(super) fn while_loop(&self) -> Result<()> {
        let (inits, results) = (self.module.types_of(self.module.operands(self.op)), self.result_types());
        self.takes(0, 0, &inits)?;
        self.gives(0, &results)?;
        self.takes(1, 0, &results)?;
        self.gives(1, &inits)
    }

    pub(super) fn forall(&self) -> Result<()> {
        let rank = self.ints("staticUpperBound").len();
        let is_even = self.ints("staticLowerBound").len() == rank && self.ints("staticStep").len() == rank;
        self.require(is_even, "as many lower bounds and steps as upper bounds")?;
        self.takes(0, rank, &self.result_types())
    }

    /// Ops of other dialects may combine results too.
    pub(super) fn in_parallel(&self) -> Result<()> {
        let module = self.module;
        let combines = |op| module.row_index(op).is_none() || module.op_name(op) == "tensor.parallel_insert_slice";
        self.takes(0, 0, &[])?;
        let mut ops = module.blocks_in(self.op).flat_map(|block| module.ops_in(block));
        self.require(ops.all(combines), "a body of `tensor.parallel_insert_slice` ops")
    }

    pub(super) fn shared_dest(&self) -> Result<()> {
        let (module, dest) = (self.module, self.groups.named("dest")[0]);
        let owner = module.block_owner(module.block_of(self.op));
        let is_shared = module.op_name(owner) == "scf.forall.in_parallel"
            && module.defining_op(dest).is_none()
            && module.defining_block(dest) == module.block_of(owner);
        let fits = is_shared || matches!(module.role(owner), Role::Unknown | Role::Described);
        self.require(fits, "to stand in an `scf.forall.in_parallel`, and insert into one of its `shared_outs`")
    }

    pub(super) fn parallel(&self) -> Result<()> {
        self.require(!self.groups.named("lower").is_empty(), "at least one variable")?;
        self.takes(0, self.groups.named("lower").len(), &[])?;
        self.gives(0, &self.result_types())
    }

    pub(super) fn affine_parallel(&self) -> Result<()> {
        let (module, op, steps) = (self.module, self.op, self.module.array_attr(self.op, "steps"));
        self.require(steps.iter().all(|&step| module.as_int(step) > Some(0)), "positive steps")?;
        for (map, groups) in [("lowerBoundsMap", "lowerBoundsGroups"), ("upperBoundsMap", "upperBoundsGroups")] {
            let bounds =
                module.attr(op, map).and_then(|map| module.as_map(map)).map_or(0, |map| map.results.len() as i128);
            let sizes = module.attr(op, groups).and_then(|groups| elements::numbers(module, groups));
            let fits = |sizes: Vec<i128>| {
                sizes.len() == steps.len()
                    && sizes.iter().all(|size| (1..=bounds).contains(size))
                    && sizes.iter().sum::<i128>() == bounds
            };
            self.require(sizes.is_some_and(fits), "a lower bound, an upper bound and a step for each variable")?;
        }
        let inputs = self.input_count("lowerBoundsMap") + self.input_count("upperBoundsMap");
        self.require(module.operands(op).len() == inputs, "an operand for each input of its bounds")?;
        let is_kind =
            |&kind| module.as_int(kind).and_then(|number| REDUCTIONS.split('|').nth(number as usize)).is_some();
        self.require(module.array_attr(op, "reductions").iter().all(is_kind), "known kinds of reduction")?;
        self.takes(0, steps.len(), &[])?;
        self.gives(0, &self.result_types())
    }

    pub(super) fn reduce(&self) -> Result<()> {
        let types = self.module.types_of(self.module.operands(self.op));
        self.require(types.len() == self.module.regions(self.op).len(), "one region for each value")?;
        types
            .iter()
            .enumerate()
            .try_for_each(|(region, &ty)| self.takes(region, 0, &[ty, ty]).and(self.gives(region, &[ty])))
    }

    /// A body that takes and yields values like `values`.
    pub(super) fn element_body(&self, values: &[Value]) -> Result<()> {
        let types = self.module.types_of(values);
        self.takes(0, 0, &types).and(self.gives(0, &types))
    }

    pub(super) fn switch(&self) -> Result<()> {
        let (module, attr) = (self.module, self.module.attr(self.op, "case_values"));
        let cases = attr.map_or(Some(0), |attr| Some(elements::numbers(module, attr)?.len()));
        self.require(
            cases == Some(module.successors(self.op).len() - 1),
            "one case value for each successor but the default",
        )
    }

    pub(super) fn cases(&self) -> Result<()> {
        let mut seen = Set::default();
        self.require(self.ints("cases").iter().all(|&case| seen.insert(case)), "a different number in each case")?;
        self.require(
            self.ints("cases").len() + 1 == self.module.regions(self.op).len(),
            "a region for each case, and a default",
        )
    }

    pub(super) fn maps_have_results(&self) -> Result<()> {
        let most = if self.module.op_name(self.op) == "affine.apply" { 1 } else { usize::MAX };
        let fits = |name| match self.module.kind_of_attr(self.op, name) {
            Some(AttrKind::AffineMap(map)) => (1..=most).contains(&map.results.len()),
            _ => true,
        };
        self.require(self.groups.signature.attrs.iter().all(|attr| fits(attr.name)), "a map with one result")
    }
}
