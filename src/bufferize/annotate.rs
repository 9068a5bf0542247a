//! Writes the analysis into the IR, under the attribute names that mlir-opt uses for testing.

use super::aliases::Obstacle;
use super::analysis::Analysis;
use super::graph::{Choice, TensorId};
use super::signatures::{Identity, Summary};
use crate::dialect::function::Side;
use crate::ir::{Attr, AttrKind, Def, Map, Module, Value};

/// How many conflicts, and writes to read-only buffers, the module's functions have had.
#[derive(Default)]
pub(super) struct Counters {
    conflicts: usize,
    read_only: usize,
}

fn string(module: &mut Module, text: &str) -> Attr {
    let text = module.intern(text);
    module.intern_attr(AttrKind::String(text))
}

impl Analysis<'_> {
    pub fn annotate(&self, module: &mut Module, summary: Option<&Summary>, counters: &mut Counters) {
        for (place, node) in self.graph.nodes.numbered().filter(|(_, node)| !node.operands.is_empty()) {
            let op = self.graph.op(place);
            let mut marks = vec![string(module, "none"); module.operands(op).len()];
            for operand in &self.graph.operands[node.operands.clone()] {
                marks[operand.at.index()] =
                    string(module, if operand.choice == Choice::InPlace { "true" } else { "false" });
            }
            module.set_attr_kind(op, "__inplace_operands_attr__", AttrKind::Array(marks));
        }
        if let Some(summary) = summary {
            self.annotate_boundary(module, summary);
        }
        if self.options.print_conflicts {
            self.obstacles.iter().for_each(|&obstacle| self.annotate_obstacle(module, obstacle, counters));
        }
        if self.options.dump_alias_sets {
            self.annotate_alias_sets(module);
        }
    }

    fn annotate_boundary(&self, module: &mut Module, summary: &Summary) {
        let function = self.graph.op(0);
        let words = ["none", "read", "write", "read-write"].map(|word| string(module, word));
        let accesses: Vec<_> = (summary.params.iter().enumerate())
            .filter(|&(index, _)| module.is_tensor_type(module.signature(function).0[index]))
            .map(|(index, param)| (index, Some(words[usize::from(param.reads) + 2 * usize::from(param.writes)])))
            .collect();
        module.set_signature_attr_at(function, Side::Params, "bufferization.access", accesses);
        let same = |identity| if let Identity::Parameter(index) = identity { index as i128 } else { -1 };
        if summary.results.iter().any(|result| same(result.identity) >= 0) {
            let ty = module.int_type(64);
            let indices = summary
                .results
                .iter()
                .map(|result| module.intern_attr(AttrKind::Int(same(result.identity), ty)))
                .collect();
            let indices = module.intern_attr(AttrKind::Array(indices));
            module
                .returns(function)
                .into_iter()
                .for_each(|exit| module.set_attr(exit, "__equivalent_func_args__", indices));
        }
    }

    fn annotate_obstacle(&self, module: &mut Module, obstacle: Obstacle, counters: &mut Counters) {
        let graph = &self.graph;
        let mark_tensor = |module: &mut Module, id: TensorId, label: String| {
            let position = match module.def(graph.tensors[id].value) {
                Def::Result(_, index) => format!("result {index}"),
                Def::Argument(_, index) => format!("bbArg {index}"),
            };
            module.set_attr_kind(graph.op(self.definer(id)), &format!("{label}: {position}]"), AttrKind::Unit);
        };
        match obstacle {
            Obstacle::Race => {}
            Obstacle::ReadOnly(source) => {
                mark_tensor(module, source, format!("W_{}[NOT-WRITABLE", counters.read_only));
                counters.read_only += 1;
            }
            Obstacle::Overwrites { write, claim } => {
                let (number, read) = (counters.conflicts, &graph.operands[claim.operand]);
                for (label, at) in [("CONFL-WRITE", graph.operands[write].at), ("READ", read.at)] {
                    module.set_attr_kind(at.op, &format!("C_{number}[{label}: {}]", at.index), AttrKind::Unit);
                }
                let label = if module.version == crate::ir::MlirVersion::V15 { "LAST-WRITE" } else { "DEF" };
                mark_tensor(module, claim.definition.unwrap_or(read.tensor), format!("C_{number}[{label}"));
                counters.conflicts += 1;
            }
        }
    }

    fn annotate_alias_sets(&self, module: &mut Module) {
        let graph = &self.graph;
        let mut members: Map<TensorId, Vec<Attr>> = Map::default();
        for (id, tensor) in graph.tensors.numbered().rev() {
            let name = format!("%{}", module.value_name(tensor.value).map_or("", |name| module.str(name)));
            members.entry(self.aliases.leader(id)).or_default().push(string(module, &name));
        }
        let sets: Map<TensorId, Attr> =
            members.into_iter().map(|(leader, names)| (leader, module.intern_attr(AttrKind::Array(names)))).collect();
        let sets_of = |values: &[Value]| -> Vec<Attr> {
            values.iter().filter_map(|value| Some(sets[&self.aliases.leader(*graph.ids.get(value)?)])).collect()
        };
        for op in graph.body.sites.iter().map(|site| site.op) {
            let of_results = sets_of(module.results(op));
            if !of_results.is_empty() {
                module.set_attr_kind(op, "__opresult_alias_set_attr__", AttrKind::Array(of_results));
            }
            let of_block = |&block| sets_of(module.args(block));
            let regions: Vec<Vec<Vec<Attr>>> =
                module.regions(op).iter().map(|&region| module.blocks(region).iter().map(of_block).collect()).collect();
            if regions.iter().flatten().any(|block| !block.is_empty()) {
                let of_region = |blocks: Vec<Vec<Attr>>| {
                    let blocks = blocks.into_iter().map(|block| module.intern_attr(AttrKind::Array(block))).collect();
                    module.intern_attr(AttrKind::Array(blocks))
                };
                let regions = regions.into_iter().map(of_region).collect();
                module.set_attr_kind(op, "__bbarg_alias_set_attr__", AttrKind::Array(regions));
            }
        }
    }
}
