//! Naming as mlir-opt does it. A region is named whole before those inside it, which all go on from its counts.

use std::borrow::Cow;

use super::table::{Names, shown_args};
use crate::dialect::{Loop, Role, Structured, View};
use crate::ir::{AttrKind, Block, MlirVersion, Module, Op, Region, TypeKind, Value};
use crate::syntax::format::spec_of;

#[derive(Clone, Copy, Default)]
struct Counts {
    values: usize,
    arguments: usize,
    clashes: usize,
}

fn next(count: &mut usize) -> usize {
    std::mem::replace(count, *count + 1)
}

fn constant_name(module: &Module, op: Op) -> Cow<'static, str> {
    let Some(&AttrKind::Int(number, ty)) = module.kind_of_attr(op, "value") else { return "cst".into() };
    match *module.type_kind(ty) {
        TypeKind::Int { width: 1, .. } => (if number == 0 { "false" } else { "true" }).into(),
        TypeKind::Int { .. } => format!("c{}_{}", module.signed(number, ty), module.type_text(ty)).into(),
        _ if module.op_name(op) == "index.constant" => format!("idx{number}").into(),
        _ => format!("c{number}").into(),
    }
}

fn argument_name(module: &Module, block: Block, index: usize) -> Option<&'static str> {
    let owner = module.block_owner(block);
    let Role::Structured(kind) = module.role(owner) else { return None };
    let (inputs, output) = match kind {
        _ if module.version == MlirVersion::V15 => return None,
        Structured::Generic => (module.segment(owner, 0).len(), "out"),
        Structured::Map => (module.operands(owner).len() - 1, "init"),
        _ => (module.operands(owner).len() / 2, "init"),
    };
    Some(if index < inputs { "in" } else { output })
}

/// mlir-opt cannot read `%0#0` and `%0#1` in the subscripts of one `affine` op.
fn meet_in_subscripts(module: &Module, results: &[Value]) -> bool {
    let has_subscripts = |op| {
        matches!(module.role(op), Role::Access { .. } | Role::Loop(Loop::Parallel))
            && module.op_name(op).starts_with("affine.")
    };
    results.iter().filter(|&&result| module.uses(result).iter().any(|at| has_subscripts(at.op))).count() > 1
}

impl<'m> Names<'m> {
    /// The generic form has only numbers, and `arg` for the arguments of entry blocks.
    pub fn numbered(module: &'m Module, is_generic: bool) -> Names<'m> {
        let mut names = Names { is_generic, ..Names::default() };
        names.number_region(module, module.regions(module.root())[0], Counts::default());
        names
    }

    fn number_region(&mut self, module: &'m Module, region: Region, mut counts: Counts) {
        let outer = self.bound.len();
        for (position, &block) in module.blocks(region).iter().enumerate() {
            if position > 0 || self.is_generic || module.source_map.blocks[block].label.is_some() {
                self.labels.insert(block, position);
            }
            for (index, argument) in shown_args(module, block).chunks(1).enumerate() {
                let name = match argument_name(module, block, index).filter(|_| !self.is_generic) {
                    None if position == 0 => Some(format!("arg{}", next(&mut counts.arguments)).into()),
                    name => name.map(Cow::from),
                };
                self.number(name, argument, &mut counts);
            }
            for op in module.ops_in(block).filter(|&op| !module.results(op).is_empty()) {
                self.number_results(module, op, &mut counts);
            }
        }
        for op in module.blocks(region).iter().flat_map(|&block| module.ops_in(block)) {
            module.regions(op).iter().for_each(|&inner| self.number_region(module, inner, counts));
        }
        self.unbind(outer);
    }

    fn number_results(&mut self, module: &'m Module, op: Op, counts: &mut Counts) {
        let results = module.results(op);
        let name = match (module.role(op), spec_of(module, op).and_then(|spec| spec.row.result_name)) {
            _ if self.is_generic && !meet_in_subscripts(module, results) => None,
            (Role::Constant, _) => Some(constant_name(module, op)),
            (Role::View(View::Metadata), _) => {
                let (sizes, strides) = results[2..].split_at(results.len() / 2 - 1);
                let groups = [
                    ("base_buffer", &results[..1]),
                    ("offset", &results[1..2]),
                    ("sizes", sizes),
                    ("strides", strides),
                ];
                for (name, group) in groups.into_iter().filter(|(_, group)| !group.is_empty()) {
                    self.number(Some(name.into()), group, counts);
                }
                return;
            }
            _ if results.len() > 1 && meet_in_subscripts(module, results) => {
                return results.chunks(1).for_each(|result| self.number(None, result, counts));
            }
            _ if module.version == MlirVersion::V15 => None,
            (_, Some("")) => module.op_name(op).rsplit('.').next().map(Cow::from),
            (_, Some(names)) if names.contains(' ') => {
                let named = names.split(' ').zip(results.chunks(1));
                return named.for_each(|(name, result)| self.number(Some(name.into()), result, counts));
            }
            (_, name) => name.map(Cow::from),
        };
        self.number(name, results, counts);
    }

    fn number(&mut self, name: Option<Cow<'m, str>>, values: &[Value], counts: &mut Counts) {
        let stem = self.id(name.unwrap_or_else(|| next(&mut counts.values).to_string().into()));
        let mut name = stem;
        while self.is_bound[name as usize] {
            name = self.id(format!("{}_{}", self.texts[stem as usize], next(&mut counts.clashes)));
        }
        self.bind(name, values);
    }
}
