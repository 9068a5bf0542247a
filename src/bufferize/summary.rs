//! What a call does to its tensor operands, and where its tensor results lie.

use super::analysis::{ANY_BUFFER, Analysis};
use super::context::Context;
use super::graph::{Choice, OperandId, Roots, TensorId};
use super::outcome::Reason;
use super::signatures::{Identity, Param, Returned, Summary, stated_access};
use crate::dialect::tensors::Behaviour;
use crate::ir::{List, Map, Module, Op};

impl Analysis<'_> {
    /// The tensor parameters, each with its position.
    pub fn params(&self, module: &Module) -> Vec<(usize, TensorId)> {
        let params = module.params(self.graph.op(0)).iter().enumerate();
        params.filter_map(|(index, param)| Some((index, *self.graph.ids.get(param)?))).collect()
    }

    /// The tensor operands of each return.
    pub fn returns(&self) -> Vec<std::ops::Range<OperandId>> {
        let returns = self.graph.nodes.iter().filter(|node| matches!(node.behaviour, Behaviour::Returns));
        returns.map(|node| node.operands.clone()).collect()
    }

    fn params_by_family(&self, module: &Module) -> Map<TensorId, List<(usize, TensorId)>> {
        let mut families: Map<TensorId, List<_>> = Map::default();
        self.params(module)
            .into_iter()
            .for_each(|param| families.entry(self.aliases.family(param.1)).or_default().push(param));
        families
    }

    fn may_overlap(&self, a: TensorId, b: TensorId) -> bool {
        self.graph.facts[a].roots & self.graph.facts[b].roots != 0
    }

    /// Copies each result that is not plainly a new buffer which no other result shares.
    pub fn make_results_fresh(&mut self, module: &Module) {
        let params = self.params_by_family(module);
        for operands in self.returns() {
            let mut taken: Map<TensorId, Roots> = Map::default();
            for id in operands {
                let tensor = self.graph.operands[id].tensor;
                let (roots, taken) =
                    (self.graph.facts[tensor].roots, taken.entry(self.aliases.leader(tensor)).or_default());
                let mut related = params.get(&self.aliases.family(tensor)).into_iter().flatten();
                if self.aliases.marks[tensor].is_foreign
                    || *taken & roots != 0
                    || related.any(|param| self.may_overlap(param.1, tensor))
                {
                    self.graph.choose_copy(id, Reason::PublicResult);
                } else {
                    *taken |= roots;
                }
            }
        }
    }

    /// Adds what the body does to `summary`. With `has_fresh_results`, only the parameters matter.
    pub fn summarize(&self, module: &Module, summary: &mut Summary, has_fresh_results: bool) {
        for (index, tensor) in self.params(module) {
            let (param, marks) = (&mut summary.params[index], &self.aliases.marks[tensor]);
            param.reads |= self.graph.facts[tensor].is_read;
            param.writes |= marks.is_written || !self.options.conventions && self.aliases.set(tensor).writes.len() > 0;
            param.is_kept |= marks.is_kept;
            param.is_captured |= self.aliases.is_captured(tensor);
            param.is_destination |= self.graph.tensors[tensor].is_destination;
        }
        summary.reorders |= self.graph.tensors.iter().any(|tensor| tensor.is_reordered);
        let params = self.params_by_family(module);
        for operands in self.returns().into_iter().filter(|_| !has_fresh_results) {
            let mut groups: Map<TensorId, List<(usize, TensorId)>> = Map::default();
            for operand in &self.graph.operands[operands] {
                let (index, tensor, leader) = (operand.at.index(), operand.tensor, self.aliases.leader(operand.tensor));
                if operand.choice == Choice::Copy {
                    summary.results[index].identity = Identity::Other;
                    continue;
                }
                let related = params.get(&self.aliases.family(tensor)).map_or(&[][..], |related| related);
                for &(position, param) in
                    related.iter().filter(|param| !self.options.conventions || self.may_overlap(param.1, tensor))
                {
                    summary.params[position].add_result(index, self.aliases.leader(param) == leader);
                }
                let (result, marks) = (&mut summary.results[index], &self.aliases.marks[tensor]);
                result.is_foreign |= marks.is_foreign || self.aliases.is_captured(tensor);
                result.is_read_only |= marks.is_constant || self.aliases.is_captured(tensor);
                let same = related
                    .iter()
                    .find(|param| param.1 == self.buffers[tensor])
                    .map(|param| Identity::Parameter(param.0));
                result.identity = match (result.identity, same) {
                    (known, _) if self.buffers[tensor] == ANY_BUFFER => known,
                    (known, Some(same)) if known == same || known == Identity::Unsettled => same,
                    _ => Identity::Other,
                };
                let earlier = groups.entry(leader).or_default();
                for &(sibling, _) in earlier.iter().filter(|sibling| self.may_overlap(sibling.1, tensor)) {
                    if !result.siblings.contains(&sibling) {
                        result.siblings.push(sibling);
                    }
                }
                if !earlier.iter().any(|sibling| sibling.1 == tensor) {
                    earlier.push((index, tensor));
                }
            }
        }
    }
}

impl Summary {
    /// What is assumed before the function's body is looked at. If `is_wary`, every parameter is
    /// read, written and returned.
    pub fn assumed(module: &Module, context: &Context, function: Op, is_wary: bool) -> Summary {
        let (inputs, outputs) = module.signature(function);
        let is_external = module.is_external(function);
        let is_settled = is_wary || is_external || context.has_plain_convention(function);
        let result = Returned {
            identity: if is_settled { Identity::Other } else { Identity::Unsettled },
            ..Returned::default()
        };
        let param = |index: usize| {
            let is_unseen = is_wary || is_external;
            let (reads, writes) = stated_access(module, function, index).unwrap_or((is_unseen, is_unseen));
            let tensors =
                (0..if is_wary { outputs.len() } else { 0 }).filter(|&result| module.is_tensor_type(outputs[result]));
            Param { reads, writes, results: tensors.map(|result| (result, true)).collect(), ..Param::default() }
        };
        Summary {
            params: (0..inputs.len()).map(param).collect(),
            results: vec![result; outputs.len()],
            reorders: false,
        }
    }
}
