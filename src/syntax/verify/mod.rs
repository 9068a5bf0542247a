//! The verifier. What it accepts, stages may take apart without further checks.

mod checker;
mod control;
mod dominance;
mod errors;
mod operands;
mod shaped;
mod structured;
mod symbol_table;
mod symbols;
mod vector;

use std::cmp::Ordering;

use checker::Checker;
use errors::error_at;
use symbol_table::Symbols;

use super::format::{Grouped, spec_of};
use super::phrases::counted;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Role;
use crate::ir::{Block, Module, Op, Shape, Type, Value};

pub(super) fn verify(module: &Module) -> Result<()> {
    let ops = module.nested_ops(module.root());
    let symbols = Symbols::among(module, &ops)?;
    for &op in &ops {
        check_successors(module, op)?;
        let Some(spec) = spec_of(module, op) else { continue };
        let groups = Grouped::new(module, op, spec).ok_or_else(|| operands::miscounted(module, op, &spec.signature))?;
        let checker = Checker { module, op, groups, symbols: &symbols };
        checker.signature()?;
        checker.regions()?;
        checker.position()?;
        spec.signature.rules.iter().try_for_each(|(rule, arguments)| checker.rule(rule, arguments))?;
    }
    dominance::check(module)
}

fn check_successors(module: &Module, op: Op) -> Result<()> {
    let is_entry = |&block: &Block| module.blocks(module.region_of(block)).first() == Some(&block);
    if module.successors(op).iter().any(is_entry) {
        return Err(error_at(module, op, "a branch cannot go to the first block of a region")
            .with_help("start the region with a branch to a second block, and go there"));
    }
    Ok(())
}

impl<'m> Checker<'m> {
    fn rule(&self, name: &str, arguments: &[&str]) -> Result<()> {
        match name {
            "elements" => self.same_lanes(arguments),
            "shapes" => self.same_shape([self.ty(arguments[0]), self.ty(arguments[1])]),
            "axes" => self.axes(arguments[0], arguments[1]),
            "widens" => self.widths(Ordering::Less, "a result that is wider than its source"),
            "narrows" => self.widths(Ordering::Greater, "a result that is narrower than its source"),
            "same_width" => self.widths(Ordering::Equal, "a result that is as wide as its source"),
            "index_cast" => self.index_cast(),
            "alignment" => self.alignment(),
            "basis" => self.basis(arguments[0]),

            "function" => self.function(),
            "call" => self.call(),
            "call_indirect" => self.call_indirect(),
            "function_value" => self.function_value(),
            "return" => self.returned(),
            "global" => self.global(),
            "get_global" => self.get_global(),

            "switch" => self.switch(),
            "cases" => self.cases(),
            "yields" => self.yields(),
            "for" => self.for_loop(),
            "while" => self.while_loop(),
            "forall" => self.forall(),
            "shared_dest" => self.shared_dest(),
            "in_parallel" => self.in_parallel(),
            "parallel" => self.parallel(),
            "affine_parallel" => self.affine_parallel(),
            "reduce" => self.reduce(),
            "atomic" => self.element_body(self.module.results(self.op)),
            "has_results" => self.maps_have_results(),

            "constant" => self.constant(),
            "select" => self.select(),
            "same_shape" => self.same_shapes(),
            "copy" => self.copy(),
            "materialize" => self.materialize(),
            "alloc" => self.alloc(),
            "cast" => self.cast(),
            "realloc" => self.realloc(),
            "alloc_tensor" => self.alloc_tensor(),
            "metadata" => self.metadata(),
            "extract_slice" => self.slice("source", "result"),
            "insert_slice" => self.slice("dest", "source"),
            "subview" => self.subview(),
            "reinterpret" => self.reinterpret(),
            "collapse" => self.regrouped("source", "result"),
            "expand" => self.expand(),
            "view" => self.view(),
            "reshape" => self.reshape(),
            "permutation" => self.permutation(),
            "concat" => self.concat(),
            "generate" => self.generate(),
            "pad" => self.pad(),
            "indexed" => self.indexed(arguments[0], arguments[1], arguments[2]),
            "same_count" => self.same_count(),
            "updates" => self.updates(),

            "transfer" => self.transfer(),
            "position" => self.vector_position(arguments[0], arguments[1]),
            "broadcast" => self.broadcast(),
            "lane_bits" => self.lane_bits(),
            "mask_sizes" => self.mask_sizes(),
            "strided_part" => self.strided_part(arguments[0], arguments[1]),
            "shuffle" => self.shuffle(),
            "doubles" => self.doubles(arguments[0], arguments[1]),
            "drops" => self.drops(arguments[0], arguments[1], arguments[2]),
            "contract" => self.contract(),

            "structured" => self.structured(),
            "generic" => self.generic(),
            "named" => self.named(),
            "dimensions" => self.dimensions(),
            "loop_index" => self.loop_index(),
            "tiles" => self.tiles(arguments[0], arguments[1]),
            // This says how the operands are divided.
            "halves" => Ok(()),
            _ => unreachable!("a row names the rule `{name}`"),
        }
    }

    /// An error that reads on from the op's name.
    fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        error_at(self.module, self.op, format!("`{}` {message}", self.module.op_name(self.op)))
    }

    /// `need` reads on from "needs".
    fn require(&self, holds: bool, need: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(format_args!("needs {need}"))) }
    }

    /// The type of a group of one.
    fn ty(&self, group: &str) -> Type {
        self.module.type_of(self.groups.named(group)[0])
    }

    /// Empty for an unranked type.
    fn shape(&self, group: &str) -> &'m [i64] {
        self.module.shape(self.ty(group)).unwrap_or_default()
    }

    fn ints(&self, attr: &str) -> &'m [i64] {
        self.module.ints_attr(self.op, attr)
    }

    /// A list of integers in any spelling, or one.
    fn numbers(&self, attr: &str) -> Shape {
        let listed = self.module.array_attr(self.op, attr).iter().map(|&item| self.module.as_int(item).unwrap_or(-1));
        listed.chain(self.ints(attr).iter().copied()).chain(self.module.int_attr(self.op, attr)).collect()
    }

    fn listed(&self, types: impl IntoIterator<Item = Type>) -> String {
        format!("({})", types.into_iter().map(|ty| self.module.type_text(ty)).collect::<Vec<_>>().join(", "))
    }

    /// Fails at the op `at` unless `values` have the types `wanted`. `message` gets both lists.
    fn match_types(
        &self,
        at: Op,
        values: &[Value],
        wanted: &[Type],
        message: impl Fn(&str, &str) -> String,
    ) -> Result<()> {
        let actual = values.iter().map(|&value| self.module.type_of(value));
        if actual.clone().eq(wanted.iter().copied()) {
            return Ok(());
        }
        let help = match values.len() == wanted.len() {
            true => "correct the types, or convert the values first".to_owned(),
            false => format!("write {} here, or change the other side", counted(wanted.len(), "value")),
        };
        let message = message(&self.listed(actual), &self.listed(wanted.iter().copied()));
        Err(error_at(self.module, at, message).with_help(help))
    }

    fn regions(&self) -> Result<()> {
        let (module, signature, regions) = (self.module, self.groups.signature, self.module.regions(self.op));
        let required = signature.regions.iter().filter(|region| !region.repeats).count();
        let miscounted = || self.error(format_args!("takes {}, not {}", counted(required, "region"), regions.len()));
        if regions.len() < required {
            return Err(miscounted());
        }
        for (index, &region) in regions.iter().enumerate() {
            let (spec, blocks) = (signature.region(index).ok_or_else(miscounted)?, module.blocks(region));
            self.require(spec.may_be_empty || !blocks.is_empty(), "a body")?;
            self.require(spec.may_branch || blocks.len() <= 1, "a region of one block")?;
            if !spec.terminator.is_empty() {
                blocks.iter().try_for_each(|&block| self.terminator(block, spec.terminator, spec.may_branch))?;
            }
        }
        Ok(())
    }

    fn terminator(&self, block: Block, name: &str, may_branch: bool) -> Result<()> {
        let (module, last) = (self.module, self.module.last_op(block));
        let may_end = |op| may_branch && matches!(module.role(op), Role::Branch | Role::Unknown | Role::Described);
        if last.is_some_and(|op| module.op_name(op) == name || may_end(op)) {
            return Ok(());
        }
        let message = format!("a block of `{}` must end with `{name}`", module.op_name(self.op));
        Err(error_at(module, last.unwrap_or(self.op), message).with_help(format!("add `{name}` at its end")))
    }

    /// Terminators come last, and pass what their successors take.
    fn position(&self) -> Result<()> {
        let (module, op) = (self.module, self.op);
        let successors = module.successors(op);
        let has_enough =
            self.groups.signature.successors.map_or(!successors.is_empty(), |count| count == successors.len());
        self.require(has_enough, "another number of successors")?;
        let role = module.role(op);
        if matches!(role, Role::Yield | Role::Return | Role::Condition | Role::Branch) && module.next_op(op).is_some() {
            return Err(self.error("must be the last op of its block").with_help("move or remove the ops after it"));
        }
        match role {
            Role::Branch => {
                let taken: Vec<Type> =
                    successors.iter().flat_map(|&block| module.types_of(module.args(block))).collect();
                let message =
                    |given: &str, taken: &str| format!("this branch passes {given} to blocks that take {taken}");
                self.match_types(op, self.groups.named("passed"), &taken, message)
            }
            Role::Yield | Role::Return | Role::Condition => self.owner(),
            _ => Ok(()),
        }
    }

    /// Ops of other dialects may borrow any terminator.
    fn owner(&self) -> Result<()> {
        let (module, block) = (self.module, self.module.block_of(self.op));
        let owner = module.block_owner(block);
        let index = module.regions(owner).iter().position(|&region| region == module.region_of(block));
        match spec_of(module, owner).and_then(|spec| spec.signature.region(index?)) {
            Some(region) if region.terminator != module.op_name(self.op) => {
                Err(self.error(format_args!("cannot end a block of `{}`", module.op_name(owner))))
            }
            _ => Ok(()),
        }
    }
}
