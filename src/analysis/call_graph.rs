//! Who calls whom, and which signatures are seen from outside.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use petgraph::graph::{DiGraph, NodeIndex};

use super::joins::defined_by;
use crate::dialect::Role;
use crate::ir::{Attr, AttrKind, Few, List, Map, Module, Name, Op, OrderedMap, Set, Type, TypeKind};

/// A function and its calls. It stays valid while no call or function is created or erased.
#[derive(Default)]
struct Node {
    calls: List<Op>,
    call_sites: List<Op>,
    /// The types of the function values that it calls.
    called_types: Few<Type>,
    is_recursive: bool,
    is_named_elsewhere: bool,
    is_internal: bool,
    component: u32,
}

#[derive(Clone, Copy, Default)]
struct Call {
    /// None outside any function.
    caller: PackedOption<Op>,
    callee: PackedOption<Op>,
}

#[derive(Default)]
pub(crate) struct CallGraph {
    functions: Vec<Op>,
    /// In the order of `functions`.
    nodes: OrderedMap<Op, Node>,
    calls: SecondaryMap<Op, Call>,
    symbols: Map<(Name, Op), Op>,
    components: Vec<List<Op>>,
    /// By type, the functions whose address may be taken.
    addressed: Map<Type, Vec<Op>>,
    /// A function value may come from outside the module.
    imports_functions: bool,
}

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        let mut graph = CallGraph::default();
        let (mut calls, mut named, mut seen) = (Vec::new(), Set::default(), Set::default());
        module.walk(module.root(), |op| {
            graph.imports_functions |= imports_function(module, op);
            match module.role(op) {
                Role::Call => calls.push(op),
                Role::Unknown if module.is_indirect_call(op) => graph.add_indirect_call(module, op),
                role => {
                    if matches!(role, Role::Function | Role::Global) {
                        graph.add_symbol(module, op);
                    }
                    module.attrs(op).iter().for_each(|&(_, attr)| collect_symbols(module, attr, &mut seen, &mut named));
                }
            }
            true
        });
        graph.calls.resize(calls.iter().map(|call| call.index() + 1).max().unwrap_or(0));
        calls.into_iter().for_each(|call| graph.add_call(module, call));
        for &function in &graph.functions {
            let node: &mut Node = &mut graph.nodes[&function];
            node.is_named_elsewhere |=
                !named.is_empty() && module.name_attr(function, "sym_name").is_some_and(|name| named.contains(&name));
            node.is_internal =
                !module.is_exported(function) && !module.is_external(function) && !node.is_named_elsewhere;
            if let Some(ty) = node.is_named_elsewhere.then(|| module.function_type(function)).flatten() {
                graph.addressed.entry(ty).or_default().push(function);
            }
        }
        graph.find_components();
        graph
    }

    fn add_symbol(&mut self, module: &Module, op: Op) {
        if let (Some(table), Some(name)) = (module.parent_op(op), module.name_attr(op, "sym_name")) {
            self.symbols.insert((name, table), op);
        }
        if module.role(op) == Role::Function {
            self.functions.push(op);
            self.nodes.insert(op, Node::default());
        }
    }

    fn add_call(&mut self, module: &Module, call: Op) {
        let is_function = |op: &Op| self.nodes.contains_key(op);
        let Some(callee) = self.lookup(module, call, "callee").filter(is_function) else { return };
        let caller = module.ancestors(call).find(is_function);
        self.calls[call] = Call { caller: caller.into(), callee: callee.into() };
        let node = &mut self.nodes[&callee];
        node.call_sites.push(call);
        node.is_named_elsewhere |= caller.is_none();
        if let Some(caller) = caller {
            self.nodes[&caller].calls.push(call);
        }
    }

    fn add_indirect_call(&mut self, module: &Module, call: Op) {
        let Some(caller) = module.ancestors(call).find(|op| self.nodes.contains_key(op)) else { return };
        let (types, ty) = (&mut self.nodes[&caller].called_types, module.type_of(module.operand(call, 0)));
        if !types.contains(&ty) {
            types.push(ty);
        }
    }

    /// The functions that `function` may call, by name or through a value.
    pub fn callees(&self, function: Op) -> impl Iterator<Item = Op> + '_ {
        let addressed = self.nodes[&function].called_types.iter().filter_map(|ty| self.addressed.get(ty)).flatten();
        self.calls_in(function).iter().filter_map(|&call| self.callee(call)).chain(addressed.copied())
    }

    fn find_components(&mut self) {
        let mut edges: DiGraph<Op, ()> = DiGraph::new();
        self.functions.iter().for_each(|&function| _ = edges.add_node(function));
        let index =
            |function: Op| NodeIndex::from(self.nodes.get_index_of(&function).expect("it is a function") as u32);
        for &function in &self.functions {
            self.callees(function).for_each(|callee| _ = edges.add_edge(index(function), index(callee), ()));
        }
        let mut components: Vec<Vec<NodeIndex>> = petgraph::algo::kosaraju_scc(&edges);
        let mut heights: Vec<u32> = vec![0; self.functions.len()];
        for members in &components {
            let callees = members.iter().flat_map(|&member| edges.neighbors(member));
            let height: u32 = 1 + callees.map(|callee| heights[callee.index()]).max().unwrap_or(0);
            members.iter().for_each(|member| heights[member.index()] = height);
        }
        // Level by level, so that the order follows the text.
        components.sort_by_cached_key(|members| (heights[members[0].index()], members[0]));
        for (number, members) in components.into_iter().enumerate() {
            let is_recursive = members.len() > 1 || edges.contains_edge(members[0], members[0]);
            for &member in &members {
                let node = &mut self.nodes[&edges[member]];
                (node.component, node.is_recursive) = (number as u32, is_recursive);
            }
            let mut members: List<Op> = members.into_iter().map(|member| edges[member]).collect();
            members.sort();
            self.components.push(members);
        }
    }

    /// The function or global that the attribute `attr` of `op` names.
    pub fn lookup(&self, module: &Module, op: Op, attr: &str) -> Option<Op> {
        let name = module.name_attr(op, attr)?;
        module.ancestors(op).find_map(|table| self.symbols.get(&(name, table)).copied())
    }

    /// All functions, external ones too, in the order of the text.
    pub fn functions(&self) -> &[Op] {
        &self.functions
    }

    /// The sets of mutually recursive functions, callees first.
    pub fn components(&self) -> &[List<Op>] {
        &self.components
    }

    pub fn callee(&self, call: Op) -> Option<Op> {
        self.calls[call].callee.expand()
    }

    pub fn caller(&self, call: Op) -> Option<Op> {
        self.calls[call].caller.expand()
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
        let ends = self.caller(call).zip(self.callee(call));
        ends.is_some_and(|(caller, callee)| self.nodes[&caller].component == self.nodes[&callee].component)
    }

    /// Whether its address is taken, or something other than a call in a function names it.
    pub fn is_named_elsewhere(&self, function: Op) -> bool {
        self.nodes[&function].is_named_elsewhere
    }

    /// The functions of the module that an indirect call may call.
    pub fn indirect_callees(&self, module: &Module, call: Op) -> &[Op] {
        self.addressed.get(&module.type_of(module.operand(call, 0))).map_or(&[], Vec::as_slice)
    }

    /// Whether an indirect call may call a function that the module does not have.
    pub fn imports_functions(&self) -> bool {
        self.imports_functions
    }

    /// Whether all its callers are known and it has a body, so that its signature may change.
    pub fn is_internal(&self, function: Op) -> bool {
        self.nodes[&function].is_internal
    }
}

fn imports_function(module: &Module, op: Op) -> bool {
    let is_function = |&ty: &Type| matches!(module.type_kind(ty), TypeKind::Function { .. });
    match module.role(op) {
        Role::Function => {
            let (params, results) = module.signature(op);
            params.iter().any(is_function) || (module.is_external(op) && results.iter().any(is_function))
        }
        Role::Unknown | Role::Described | Role::Access { .. } => {
            defined_by(module, op).any(|value| is_function(&module.type_of(value)))
        }
        _ => false,
    }
}

/// Adds the symbols in `attr` to `found`, unless it has been `seen`.
pub(crate) fn collect_symbols(module: &Module, attr: Attr, seen: &mut Set<Attr>, found: &mut Set<Name>) {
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
