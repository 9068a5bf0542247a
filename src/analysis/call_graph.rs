//! Who calls whom, and which signatures are seen from outside.

use petgraph::graph::{DiGraph, NodeIndex};

use crate::dialect::Role;
use crate::ir::{Attr, AttrKind, Map, Module, Name, Op, Set, Type};

/// A function and its calls. It stays valid while no call or function is created or erased.
#[derive(Default)]
struct Node {
    calls: Vec<Op>,
    call_sites: Vec<Op>,
    is_recursive: bool,
    is_named_elsewhere: bool,
    component: usize,
}

pub(crate) struct CallGraph {
    functions: Vec<Op>,
    nodes: Map<Op, Node>,
    /// Per call, its caller (None outside any function) and its callee.
    calls: Map<Op, (Option<Op>, Op)>,
    symbols: Map<(Op, Name), Op>,
    components: Vec<Vec<Op>>,
    /// By type, the functions whose address may be taken.
    addressed: Map<Type, Vec<Op>>,
}

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        let ops = module.nested_ops(module.root());
        let mut graph = CallGraph {
            functions: Vec::new(),
            nodes: Map::default(),
            calls: Map::default(),
            symbols: Map::default(),
            components: Vec::new(),
            addressed: Map::default(),
        };
        for &op in ops.iter().filter(|&&op| matches!(module.role(op), Role::Function | Role::Global)) {
            if let (Some(table), Some(name)) = (module.parent_op(op), module.name_attr(op, "sym_name")) {
                graph.symbols.insert((table, name), op);
            }
            if module.role(op) == Role::Function {
                graph.functions.push(op);
                graph.nodes.insert(op, Node::default());
            }
        }
        let (mut named, mut seen) = (Set::default(), Set::default());
        for &op in &ops {
            match module.role(op) {
                Role::Call => graph.add_call(module, op),
                _ => {
                    module.attrs(op).iter().for_each(|&(_, attr)| collect_symbols(module, attr, &mut seen, &mut named))
                }
            }
        }
        for (&function, node) in &mut graph.nodes {
            node.is_named_elsewhere |= module.name_attr(function, "sym_name").is_some_and(|name| named.contains(&name));
        }
        for &function in graph.functions.iter().filter(|function| graph.nodes[function].is_named_elsewhere) {
            if let Some(ty) = module.function_type(function) {
                graph.addressed.entry(ty).or_default().push(function);
            }
        }
        graph.find_components();
        graph
    }

    fn add_call(&mut self, module: &Module, call: Op) {
        let Some(callee) = self.lookup(module, call, "callee").filter(|callee| self.nodes.contains_key(callee)) else {
            return;
        };
        let caller = module.ancestors(call).find(|op| self.nodes.contains_key(op));
        self.calls.insert(call, (caller, callee));
        let node = self.nodes.entry(callee).or_default();
        node.call_sites.push(call);
        node.is_named_elsewhere |= caller.is_none();
        if let Some(caller) = caller {
            self.nodes.entry(caller).or_default().calls.push(call);
        }
    }

    fn find_components(&mut self) {
        let mut edges: DiGraph<Op, ()> = DiGraph::new();
        let index: Map<Op, NodeIndex> =
            self.functions.iter().map(|&function| (function, edges.add_node(function))).collect();
        for function in &self.functions {
            for call in &self.nodes[function].calls {
                edges.add_edge(index[function], index[&self.calls[call].1], ());
            }
        }
        for (number, members) in petgraph::algo::kosaraju_scc(&edges).into_iter().enumerate() {
            let is_recursive = members.len() > 1 || edges.contains_edge(members[0], members[0]);
            let mut members: Vec<Op> = members.into_iter().map(|member| edges[member]).collect();
            members.sort();
            for &member in &members {
                let node = self.nodes.entry(member).or_default();
                (node.component, node.is_recursive) = (number, is_recursive);
            }
            self.components.push(members);
        }
    }

    /// The function or global that the attribute `attr` of `op` names.
    pub fn lookup(&self, module: &Module, op: Op, attr: &str) -> Option<Op> {
        let name = module.name_attr(op, attr)?;
        module.ancestors(op).find_map(|table| self.symbols.get(&(table, name)).copied())
    }

    /// All functions, external ones too, in the order of the text.
    pub fn functions(&self) -> &[Op] {
        &self.functions
    }

    /// The sets of mutually recursive functions, callees first.
    pub fn components(&self) -> &[Vec<Op>] {
        &self.components
    }

    pub fn callee(&self, call: Op) -> Option<Op> {
        self.calls.get(&call).map(|&(_, callee)| callee)
    }

    pub fn caller(&self, call: Op) -> Option<Op> {
        self.calls.get(&call)?.0
    }

    /// The calls that `function` makes.
    pub fn calls_in(&self, function: Op) -> &[Op] {
        &self.nodes[&function].calls
    }

    /// The calls of `function`.
    pub fn call_sites(&self, function: Op) -> &[Op] {
        &self.nodes[&function].call_sites
    }

    pub fn is_recursive(&self, function: Op) -> bool {
        self.nodes[&function].is_recursive
    }

    /// Whether the callee may call the caller again.
    pub fn is_recursive_call(&self, call: Op) -> bool {
        matches!(self.calls.get(&call), Some((Some(caller), callee)) if self.nodes[caller].component == self.nodes[callee].component)
    }

    /// Whether its address is taken, or something other than a call in a function names it.
    pub fn is_named_elsewhere(&self, function: Op) -> bool {
        self.nodes[&function].is_named_elsewhere
    }

    /// The functions of the module that an indirect call may call.
    pub fn indirect_callees(&self, module: &Module, call: Op) -> &[Op] {
        self.addressed.get(&module.type_of(module.operand(call, 0))).map_or(&[], Vec::as_slice)
    }

    /// Whether all its callers are known and it has a body, so that its signature may change.
    pub fn is_internal(&self, module: &Module, function: Op) -> bool {
        module.is_private(function) && !module.is_external(function) && !self.is_named_elsewhere(function)
    }
}

fn collect_symbols(module: &Module, attr: Attr, seen: &mut Set<Attr>, found: &mut Set<Name>) {
    match module.attr_kind(attr) {
        AttrKind::SymbolRef(path) => found.extend(path),
        AttrKind::Array(items) if seen.insert(attr) => {
            items.iter().for_each(|&item| collect_symbols(module, item, seen, found))
        }
        AttrKind::Dictionary(entries) if seen.insert(attr) => {
            entries.iter().for_each(|&(_, item)| collect_symbols(module, item, seen, found))
        }
        AttrKind::Opaque(text) if seen.insert(attr) => {
            let is_end = |c: char| !(c.is_alphanumeric() || "_$.".contains(c));
            let names = module.text(*text).split('@').skip(1).filter_map(|rest| match rest.strip_prefix('"') {
                Some(quoted) => quoted.split('"').next(),
                None => rest.split(is_end).next(),
            });
            found.extend(names.filter_map(|name| module.find_name(name)));
        }
        _ => {}
    }
}
