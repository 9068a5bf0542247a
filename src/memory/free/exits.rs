//! Lets blocks that free the same buffers on their way to one place share that code.
//!
//! The shared code is a tree of blocks, like the `goto` ladder of a C function. Buffers that most exits free lie
//! nearest to the root, so that exits whose sets are nested share all of the smaller one.

use std::cmp::Reverse;

use crate::analysis::buffers::BaseId;
use crate::dialect::Role;
use crate::ir::{Block, List, Map, Module, Op, OrderedMap, Point, Value};

/// Sharing costs jumps and frees later, so it must save this many deallocations.
const LEAST_SAVING: usize = 32;

/// An op, and a buffer to free before it.
pub(super) type Free = (Op, BaseId);

/// A buffer that one or more exits free, after all that lie further from the root.
struct Step {
    base: BaseId,
    parent: Option<usize>,
    exits: usize,
}

/// The exits that return, or that go to one block.
pub(super) struct Ladder {
    /// Parents come first.
    steps: Vec<Step>,
    /// Each terminator, with its first step.
    exits: Vec<(Op, usize)>,
}

/// Takes from `frees`, whose buffers are dead in their blocks, those that are worth sharing.
pub(super) fn share(module: &Module, frees: &mut Vec<Free>) -> Vec<Ladder> {
    let mut by_target: OrderedMap<Option<Block>, OrderedMap<Op, Vec<BaseId>>> = OrderedMap::default();
    for &(op, base) in frees.iter() {
        if let Some((exit, target)) = exit_after(module, op) {
            by_target.entry(target).or_default().entry(exit).or_default().push(base);
        }
    }
    let ladders: OrderedMap<Option<Block>, Ladder> =
        by_target.into_iter().filter_map(|(target, exits)| Some((target, Ladder::new(exits)?))).collect();
    frees.retain(|&(op, _)| exit_after(module, op).is_none_or(|(_, target)| !ladders.contains_key(&target)));
    ladders.into_values().collect()
}

/// The terminator of the op's block and its target, if it has just one or returns.
fn exit_after(module: &Module, op: Op) -> Option<(Op, Option<Block>)> {
    let last: Op = module.last_op(module.block_of(op))?;
    match (module.role(last), module.successors(last)) {
        (Role::Return, _) => Some((last, None)),
        (Role::Branch, &[target]) => Some((last, Some(target))),
        _ => None,
    }
}

impl Ladder {
    fn new(exits: OrderedMap<Op, Vec<BaseId>>) -> Option<Ladder> {
        let mut counts: Map<BaseId, usize> = Map::default();
        exits.values().flatten().for_each(|&base| *counts.entry(base).or_default() += 1);
        let mut ladder = Ladder { steps: Vec::new(), exits: Vec::new() };
        let mut known: Map<(Option<usize>, BaseId), usize> = Map::default();
        for (exit, mut bases) in exits {
            bases.sort_by_cached_key(|base| (Reverse(counts[base]), *base));
            let mut parent: Option<usize> = None;
            for base in bases {
                let step: usize = *known.entry((parent, base)).or_insert_with(|| {
                    ladder.steps.push(Step { base, parent, exits: 0 });
                    ladder.steps.len() - 1
                });
                ladder.steps[step].exits += 1;
                parent = Some(step);
            }
            ladder.exits.push((exit, parent?));
        }
        (ladder.steps.iter().map(|step| step.exits - 1).sum::<usize>() >= LEAST_SAVING).then_some(ladder)
    }

    /// Builds the blocks, once the exits have all their operands. Returns what is to be freed in them.
    pub fn build(&self, module: &mut Module) -> Vec<Free> {
        let model: Op = self.exits[0].0;
        let target: Option<Block> = module.successors(model).first().copied();
        let types = module.types_of(&passed_by(module, model));
        let (mut ends, mut frees) = (Vec::<Op>::new(), Vec::<Free>::new());
        for step in &self.steps {
            // Where no other exit comes in between, two steps are in one block.
            let end: Op = match step.parent {
                Some(parent) if self.steps[parent].exits == step.exits => ends[parent],
                parent => {
                    let block: Block = module.add_block(module.region_of(module.block_of(model)));
                    let args: List<Value> = types.iter().map(|&ty| module.add_arg(block, ty)).collect();
                    match parent.map(|parent| module.block_of(ends[parent])).or(target) {
                        Some(next) => jump(module, Point::End(block), next, &args),
                        None => {
                            let end: Op = module.clone_op(model, &args);
                            module.place(end, Point::End(block));
                            end
                        }
                    }
                }
            };
            ends.push(end);
            frees.push((end, step.base));
        }
        for &(exit, step) in &self.exits {
            let (block, passed) = (module.block_of(ends[step]), passed_by(module, exit));
            jump(module, Point::Before(exit), block, &passed);
            module.erase(exit);
        }
        frees
    }
}

fn passed_by(module: &Module, exit: Op) -> List<Value> {
    let operands: &[Value] = module.operands(exit);
    let first: usize = if module.successors(exit).is_empty() { 0 } else { module.successor_operands(exit, 0).start };
    List::from_slice(&operands[first..])
}

fn jump(module: &mut Module, point: Point, target: Block, passed: &[Value]) -> Op {
    let branch: Op = module.at(point).op("cf.br", passed, &[]);
    module.set_successors(branch, &[target]);
    branch
}
