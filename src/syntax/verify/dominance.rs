//! Every value is defined on every path to each of its uses.

use cranelift_entity::SecondaryMap;
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};

use super::errors::error_at;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Role;
use crate::ir::{Block, Map, Module, Op, Region, Value};

struct Walk<'m> {
    module: &'m Module,
    /// Per value that is in sight, the `level` at which it was defined. Zero for the others.
    levels: SecondaryMap<Value, u32>,
    in_sight: Vec<Value>,
    /// One more than the number of functions and modules around the walk. They see no outer values.
    level: u32,
    is_unreachable: bool,
}

pub(super) fn check(module: &Module) -> Result<()> {
    Walk { module, levels: SecondaryMap::new(), in_sight: Vec::new(), level: 1, is_unreachable: false }
        .region(module.regions(module.root())[0])
}

fn names_buffers(module: &Module, owner: Op) -> bool {
    let values = |op| module.operands(op).iter().chain(module.results(op));
    module
        .nested_ops(owner)
        .into_iter()
        .flat_map(values)
        .any(|&value| module.is_tensor(value) || module.is_memref(value))
}

impl Walk<'_> {
    fn define(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.levels[value] = self.level);
        self.in_sight.extend_from_slice(values);
    }

    fn forget_since(&mut self, count: usize) {
        self.in_sight.drain(count..).for_each(|value| self.levels[value] = 0);
    }

    fn region(&mut self, region: Region) -> Result<()> {
        let outer = self.in_sight.len();
        match self.module.blocks(region) {
            [] => {}
            &[block] => self.block(block)?,
            blocks => self.blocks(blocks)?,
        }
        self.forget_since(outer);
        Ok(())
    }

    /// Walks down the tree of dominators.
    fn blocks(&mut self, blocks: &[Block]) -> Result<()> {
        let module = self.module;
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Map<Block, NodeIndex> = blocks.iter().map(|&block| (block, graph.add_node(()))).collect();
        for &block in blocks {
            let successors = module.ops_in(block).flat_map(|op| module.successors(op));
            graph.extend_with_edges(successors.filter_map(|next| Some((nodes[&block], *nodes.get(next)?))));
        }
        let dominators = dominators::simple_fast(&graph, NodeIndex::new(0));
        let (mut children, mut unreachable) = (vec![Vec::new(); blocks.len()], Vec::new());
        for node in graph.node_indices().skip(1) {
            let parent = dominators.immediate_dominator(node);
            parent.map_or(&mut unreachable, |parent| &mut children[parent.index()]).push(node.index());
        }
        let mut pending = vec![(0, self.in_sight.len())];
        while let Some((index, count)) = pending.pop() {
            self.forget_since(count);
            self.block(blocks[index])?;
            pending.extend(children[index].iter().rev().map(|&child| (child, self.in_sight.len())));
        }
        // A block that never runs may use any value. Stages follow buffers and their sizes back to
        // their definitions, so where there are buffers, no value may depend on itself.
        let has_buffers = !unreachable.is_empty() && names_buffers(module, module.block_owner(blocks[0]));
        for (index, &block) in blocks.iter().enumerate().filter(|_| !unreachable.is_empty()) {
            self.define(module.args(block));
            if !has_buffers || unreachable.binary_search(&index).is_err() {
                module.ops_in(block).for_each(|op| self.define(module.results(op)));
            }
        }
        let outer = std::mem::replace(&mut self.is_unreachable, true);
        unreachable.into_iter().try_for_each(|index| self.block(blocks[index]))?;
        self.is_unreachable = outer;
        Ok(())
    }

    fn block(&mut self, block: Block) -> Result<()> {
        let module = self.module;
        self.define(module.args(block));
        for op in module.ops_in(block) {
            let is_hidden = |&&value: &&Value| self.levels[value] != self.level && !self.is_graph_edge(op, value);
            if let Some(&value) = module.operands(op).iter().find(is_hidden) {
                return Err(self.out_of_sight(op, value));
            }
            let is_isolated =
                !module.regions(op).is_empty() && matches!(module.role(op), Role::Function | Role::Module);
            self.level += u32::from(is_isolated);
            module.regions(op).iter().try_for_each(|&region| self.region(region))?;
            self.level -= u32::from(is_isolated);
            self.define(module.results(op));
        }
        Ok(())
    }

    /// In a module, a region of another dialect or a block that never runs, ops of other dialects may stand in any order.
    fn is_graph_edge(&self, user: Op, value: Value) -> bool {
        let module = self.module;
        let Some(owner) = module.defining_op(value).and_then(|op| module.parent_op(op)) else { return false };
        (matches!(module.role(owner), Role::Unknown | Role::Module) || self.is_unreachable)
            && module.role(user) == Role::Unknown
            && self.levels[value] == 0
            && module.ancestor_in(module.defining_block(value), user).is_some()
    }

    fn out_of_sight(&self, op: Op, value: Value) -> Diagnostic {
        let name = self.module.value_text(value);
        if self.levels[value] > 0 {
            return error_at(self.module, op, format!("`{name}` is defined outside this function or module"))
                .with_help("pass it as an argument");
        }
        error_at(self.module, op, format!("`{name}` is not defined on every path to this use"))
            .with_help("define it earlier, or hand it on as a result or a block's argument")
    }
}
