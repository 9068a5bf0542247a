//! The call graph as a tree that folds, with the role of each parameter and result.

use std::collections::VecDeque;

use maud::{Markup, html};

use super::page::unbroken;
use crate::analysis::call_graph::CallGraph;
use crate::convention::pin::function_names;
use crate::ir::{Map, Module, Op, OrderedMap};
use crate::report::abi::Roles;
use crate::rewriter::Rewritten;

/// A function that lies deeper starts a tree of its own, to stay on the page.
const DEPTH: usize = 10;

/// A signature with more positions starts folded.
const IN_VIEW: usize = 12;

struct Tree<'a> {
    output: &'a Rewritten,
    graph: &'a CallGraph,
    roles: Map<Op, Roles>,
    costs: Map<Op, f64>,
    /// The caller under which each function is drawn. Its other callers link to it.
    parents: Map<Op, Option<Op>>,
}

pub(super) fn function_link(module: &Module, function: Op) -> Markup {
    html! { a href={ "#function" (function.as_u32()) } { "@" (module.symbol_name(function)) } }
}

pub(super) fn tree(output: &Rewritten) -> Markup {
    let graph = &CallGraph::new(&output.module);
    let (mut roots, mut parents) = (Vec::new(), Map::default());
    for &root in graph.components().iter().rev().flatten() {
        if parents.contains_key(&root) {
            continue;
        }
        roots.push(root);
        parents.insert(root, None);
        let mut queue = VecDeque::from([(root, 0)]);
        while let Some((caller, depth)) = queue.pop_front().filter(|&(_, depth)| depth < DEPTH) {
            for callee in graph.callees(caller) {
                parents.entry(callee).or_insert_with(|| {
                    queue.push_back((callee, depth + 1));
                    Some(caller)
                });
            }
        }
    }
    let mut costs: Map<Op, f64> = Map::default();
    output.outcome.price.charges.iter().for_each(|charge| *costs.entry(charge.function).or_default() += charge.cost);
    let names = function_names(&output.module, graph);
    let roles = output.abi().into_iter().flat_map(|abi| abi.roles()).map(|(name, roles)| (names[&name], roles));
    let tree = Tree { output, graph, roles: roles.collect(), costs, parents };
    html! { @for root in roots { (tree.node(root, 1, true)) } }
}

/// Such as `2 input, out-param`.
fn digest(positions: &[[String; 3]]) -> String {
    let mut counts: OrderedMap<&str, usize> = OrderedMap::default();
    positions.iter().for_each(|[_, role, _]| *counts.entry(role.split(' ').next().unwrap_or(role)).or_default() += 1);
    let counted = |(role, count): (&str, usize)| if count == 1 { role.into() } else { format!("{count} × {role}") };
    format!("({})", counts.into_iter().map(counted).collect::<Vec<String>>().join(", "))
}

impl Tree<'_> {
    fn cost(&self, function: Op) -> f64 {
        self.costs.get(&function).copied().unwrap_or(0.0)
    }

    fn node(&self, function: Op, calls: usize, is_open: bool) -> Markup {
        let (module, roles) = (&self.output.module, self.roles.get(&function));
        let mut callees: OrderedMap<Op, usize> = OrderedMap::default();
        let called = self.graph.calls_in(function).iter().filter_map(|&call| self.graph.callee(call));
        called.for_each(|callee| *callees.entry(callee).or_default() += 1);
        self.graph.callees(function).for_each(|callee| _ = callees.entry(callee).or_default());
        callees.sort_by(|&a, _, &b, _| self.cost(b).total_cmp(&self.cost(a)));
        let (children, elsewhere): (Vec<_>, Vec<_>) =
            callees.iter().partition(|(callee, _)| self.parents.get(callee) == Some(&Some(function)));
        html! { details.entry.function id={ "function" (function.as_u32()) } open[is_open] {
            summary {
                b { "@" (module.symbol_name(function)) }
                @if calls > 1 { " × " (calls) }
                @if let Some(roles) = roles { " " span.note { (digest(&roles.parameters)) " → " (digest(&roles.results)) } }
                span.aside {
                    @if !callees.is_empty() { "calls " (callees.len()) " · " }
                    "own cost " (format!("{:.0}", self.cost(function)))
                }
            }
            @if let Some(roles) = roles { (signature(roles)) }
            @if !elsewhere.is_empty() {
                p.note { "Calls, drawn elsewhere:" @for (callee, _) in &elsewhere { " " (function_link(module, **callee)) } }
            }
            @if children.len() > IN_VIEW {
                @for &(&callee, &calls) in &children[..IN_VIEW] { (self.node(callee, calls, false)) }
                details.rest {
                    summary { (children.len() - IN_VIEW) " more callees" }
                    @for &(&callee, &calls) in &children[IN_VIEW..] { (self.node(callee, calls, false)) }
                }
            } @else {
                @for &(&callee, &calls) in &children { (self.node(callee, calls, false)) }
            }
        } }
    }
}

fn signature(roles: &Roles) -> Markup {
    let positions = || roles.parameters.iter().chain(&roles.results);
    html! { details.signature open[positions().count() <= IN_VIEW] {
        summary { "Parameters: " (roles.parameters.len()) ", results: " (roles.results.len()) }
        table { @for [name, role, ty] in positions() { tr { td { (name) } td { span.role { (role) } } td.wide { (unbroken(ty)) } } } }
        p.note { "It was " code { (unbroken(&roles.old_signature)) } }
    } }
}
