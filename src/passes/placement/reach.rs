//! Where each buffer of a function may get to, under any name.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::blocks::{BlockTree, Stretch};
use crate::analysis::joins::defined_by;
use crate::dialect::Role;
use crate::ir::{Block, Def, Map, Module, Op, RegionKind, Use, Value};

#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// The blocks that define its aliases. One that a loop carries counts as defined around the loop.
    pub blocks: Stretch,
    pub is_returned: bool,
    /// It is stored in memory, or freed in any way but by a `memref.dealloc` of this very value.
    pub is_given_away: bool,
    pub is_freed: bool,
}

impl Reach {
    pub const NOWHERE: Reach =
        Reach { blocks: Stretch::EMPTY, is_returned: false, is_given_away: false, is_freed: false };
    /// What a function that is not analysed yet may do with a parameter.
    pub const ANYWHERE: Reach = Reach { is_returned: true, is_given_away: true, ..Reach::NOWHERE };

    fn absorb(&mut self, alias: Reach) {
        self.blocks = self.blocks.with(alias.blocks);
        self.is_returned |= alias.is_returned;
        self.is_given_away |= alias.is_given_away || alias.is_freed;
    }
}

/// An op stands between its operands and what it defines, so that edges do not multiply.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Value),
    Op(Op),
}

/// The reach of each of `roots`. `passed` tells what a call does with an operand.
pub(super) fn reaches(module: &Module, tree: &BlockTree, roots: &[Value], passed: impl Fn(Use) -> Reach) -> Vec<Reach> {
    let (mut graph, mut indices) = (DiGraph::<(Node, Reach), ()>::new(), Map::<Node, NodeIndex>::default());
    let mut index_of = |graph: &mut DiGraph<(Node, Reach), ()>, node: Node| {
        *indices.entry(node).or_insert_with(|| graph.add_node((node, Reach::NOWHERE)))
    };
    let roots: Vec<NodeIndex> = roots.iter().map(|&root| index_of(&mut graph, Node::Value(root))).collect();
    let mut next = NodeIndex::new(0);
    while let Some(&(node, _)) = graph.node_weight(next) {
        let aliases = match node {
            Node::Value(value) => follow(module, tree, value, &passed, &mut graph[next].1),
            Node::Op(op) => {
                let is_foreign = matches!(module.role(op), Role::Unknown | Role::Described);
                let may_alias = |&value: &Value| is_foreign || module.is_memref(value) || module.is_tensor(value);
                defined_by(module, op).filter(may_alias).map(Node::Value).collect()
            }
        };
        for alias in aliases {
            let alias = index_of(&mut graph, alias);
            graph.add_edge(next, alias, ());
        }
        next = NodeIndex::new(next.index() + 1);
    }
    // Components come after all that they lead to.
    for component in kosaraju_scc(&graph) {
        let mut shared = Reach::NOWHERE;
        component.iter().flat_map(|&node| graph.neighbors(node)).for_each(|alias| shared.absorb(graph[alias].1));
        component.iter().for_each(|&node| graph[node].1.absorb(shared));
    }
    roots.into_iter().map(|root| graph[root].1).collect()
}

/// Takes down what happens to `value` itself, and returns what it becomes next.
fn follow(
    module: &Module,
    tree: &BlockTree,
    value: Value,
    passed: impl Fn(Use) -> Reach,
    reach: &mut Reach,
) -> Vec<Node> {
    reach.blocks = tree.place(match module.def(value) {
        Def::Argument(block, _) if is_loop_entry(module, block) => module.block_of(module.block_owner(block)),
        _ => module.defining_block(value),
    });
    let mut aliases = Vec::new();
    for &at in module.uses(value) {
        let (access, role) = (module.access(at), module.role(at.op));
        let joins = module.flow_targets(at);
        aliases.extend(joins.iter().copied().map(Node::Value));
        match role {
            Role::Return => reach.is_returned = true,
            Role::Dealloc => reach.is_freed = true,
            Role::Call => {
                let callee = passed(at);
                reach.is_given_away |= callee.is_given_away || callee.is_freed;
                aliases.extend(callee.is_returned.then_some(Node::Op(at.op)));
            }
            Role::Clone | Role::Access { .. } | Role::Address => reach.is_given_away |= access.escapes || access.lasts,
            _ => {
                reach.is_given_away |= access.escapes || access.frees || module.gives_handle(at.op);
                aliases.extend(joins.is_empty().then_some(Node::Op(at.op)));
            }
        }
        if module.next_op(at.op).is_none() {
            // A terminator of another dialect may hand the buffer to any block of its op.
            let is_foreign = |op: Op| matches!(module.role(op), Role::Unknown | Role::Described);
            match module.parent_op(at.op) {
                Some(owner) if module.role(owner) == Role::Function => reach.is_given_away |= is_foreign(at.op),
                Some(owner) if is_foreign(owner) || is_foreign(at.op) => aliases.push(Node::Op(owner)),
                _ => {}
            }
        }
    }
    aliases
}

fn is_loop_entry(module: &Module, block: Block) -> bool {
    module.region_kind(module.block_owner(block)) == RegionKind::Repeat
        && module.blocks(module.region_of(block))[0] == block
}
