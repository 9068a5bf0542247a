//! Gives ops that compute the same thing from the same operands one site, so that their nodes merge.

use egg::Id;

use super::language::Graph;
use crate::convention::rules::vocabulary::{Head, Symbol, Word};
use crate::dialect::views::Extent;
use crate::dialect::{Role, View};
use crate::ir::{Attr, DYNAMIC, List, Map, Module, Name, Op, Type};

#[derive(PartialEq, Eq, Hash)]
struct Form {
    name: Word,
    attrs: List<(Name, Attr)>,
    /// Of the operands, then of the results.
    types: List<Type>,
    /// For a view, per operand the first that is the same value: a size is found by its value.
    repeats: List<usize>,
}

/// The first op of each form, in the whole module.
#[derive(Default)]
pub(super) struct Sites(Map<Form, Op>);

impl Sites {
    pub fn of(&mut self, module: &Module, op: Op) -> Op {
        if !is_repeatable(module, op) {
            return op;
        }
        let operands = module.operands(op);
        let first_use = |value| operands.iter().position(|other| other == value);
        let form = Form {
            name: Word::new(module.op_name(op)),
            attrs: List::from_slice(module.attrs(op)),
            types: operands.iter().chain(module.results(op)).map(|&value| module.type_of(value)).collect(),
            repeats: if is_view(module, op) { operands.iter().filter_map(first_use).collect() } else { List::new() },
        };
        *self.0.entry(form).or_insert(op)
    }
}

/// Whether a caller may run a copy of the op.
pub(super) fn is_repeatable(module: &Module, op: Op) -> bool {
    module.is_speculatable(op) || matches!(module.role(op), Role::View(View::Subview | View::Collapse | View::Expand))
}

/// Whether the op becomes a `view` node.
pub(super) fn is_view(module: &Module, op: Op) -> bool {
    matches!(
        module.role(op),
        Role::View(View::Subview | View::Collapse | View::Expand | View::Reinterpret | View::Bytes)
    )
}

/// The node for the op at `site` on other operands. The first operand of a view is a buffer.
pub(super) fn apply(graph: &mut Graph, module: &Module, site: Op, operands: &[Id]) -> Id {
    let place = graph.leaf(Head::Site(site));
    let name = |graph: &mut Graph| graph.leaf(Head::Text(Word::new(module.op_name(site))));
    match module.role(site) {
        role @ (Role::Alloc | Role::StackAlloc | Role::GetGlobal) => {
            let sizes = sizes(graph, module, site, operands);
            graph.add(if role == Role::GetGlobal { Symbol::Global } else { Symbol::Alloc }, &[place, sizes])
        }
        _ if is_view(module, site) => {
            let children =
                [name(graph), place, operands[0], graph.list(&operands[1..]), sizes(graph, module, site, operands)];
            graph.add(Symbol::View, &children)
        }
        _ => {
            let children = [name(graph), place, graph.list(operands)];
            graph.add(Symbol::Op, &children)
        }
    }
}

fn sizes(graph: &mut Graph, module: &Module, site: Op, operands: &[Id]) -> Id {
    let result = module.result(site, 0);
    let sizes: Option<List<Id>> = match module.shape(module.type_of(result)) {
        Some(shape) if !shape.contains(&DYNAMIC) => Some(shape.iter().map(|&size| graph.number(size)).collect()),
        _ if module.role(site) == Role::View(View::Collapse) => collapsed_sizes(graph, module, site, operands[0]),
        _ => module.stated_sizes(result).and_then(|stated| {
            let size = |extent| match extent {
                Extent::Static(size) => Some(graph.number(size)),
                Extent::Dynamic(value) => {
                    module.operands(site).iter().position(|&operand| operand == value).map(|at| operands[at])
                }
            };
            stated.into_iter().map(size).collect()
        }),
    };
    match sizes {
        Some(sizes) => graph.list(&sizes),
        None => graph.add(Symbol::UnknownSizes, &[]),
    }
}

fn collapsed_sizes(graph: &mut Graph, module: &Module, collapse: Op, source: Id) -> Option<List<Id>> {
    let shape = module.shape(module.type_of(module.operand(collapse, 0)))?;
    let size = |group: &List<usize>| {
        let (mut factors, mut known) = (List::new(), 1_i64);
        for &axis in group {
            match *shape.get(axis)? {
                DYNAMIC => factors.push(graph.dim(source, axis)),
                size => known = known.checked_mul(size)?,
            }
        }
        if known != 1 || factors.is_empty() {
            factors.push(graph.number(known));
        }
        factors.into_iter().reduce(|a, b| graph.add(Symbol::Product, &[a, b]))
    };
    module.reassociation(collapse).iter().map(size).collect()
}
