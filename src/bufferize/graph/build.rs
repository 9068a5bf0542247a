//! Builds a function's graph from what its ops say of themselves.

use super::{Choice, Graph, Link, Node, Operand, OperandId, Slot, Storage, Tensor, TensorId};
use crate::bufferize::body::{BlockId, Body, NEVER, Place};
use crate::bufferize::context::Context;
use crate::bufferize::indices::Indices;
use crate::bufferize::signatures::Identity;
use crate::dialect::Role;
use crate::dialect::flow::Incoming;
use crate::dialect::form::{Contents, Effect, Relation};
use crate::dialect::tensors::Behaviour;
use crate::dialect::views::Extent;
use crate::ir::{Map, Module, Op, Use, Value};

impl Graph {
    pub fn new(module: &Module, context: &Context, owner: Op) -> Graph {
        let body = Body::new(module, owner);
        let (tensors, operands, nodes, ids, slices, slots, siblings, unsettled, facts, reasons) = Default::default();
        let delivered = Map::default();
        let mut graph = Graph {
            body,
            tensors,
            operands,
            nodes,
            ids,
            slices,
            slots,
            siblings,
            unsettled,
            facts,
            delivered,
            reasons,
        };
        graph.add_tensors(module, context);
        if context.options.conventions {
            graph.adopt_buffers(module);
        }
        if !graph.tensors.is_empty() {
            graph.operands.reserve(graph.tensors.iter().map(|tensor| module.uses(tensor.value).len()).sum());
            graph.facts.reserve(graph.tensors.len());
            for place in graph.nodes.ids().skip(1) {
                graph.add_operands(module, context, place);
            }
            graph.add_slices(module, context);
            graph.add_slots(module);
            graph.add_lending(module, context);
            graph.find_facts(context.options);
            graph.find_destinations(module, context);
        }
        graph
    }

    fn add_tensor(&mut self, module: &Module, value: Value, place: Place, block: BlockId) -> &mut Tensor {
        self.ids.insert(value, self.tensors.next_id());
        self.tensors.push_mut(Tensor {
            value,
            ty: module.type_of(value),
            place,
            block,
            is_argument: module.defining_op(value).is_none(),
            is_undefined: false,
            is_opaque: false,
            is_reordered: false,
            is_destination: false,
            storage: Storage::Ours,
            sources: Default::default(),
        })
    }

    fn add_tensors(&mut self, module: &Module, context: &Context) {
        let is_tensor = |value: &Value| module.is_tensor(*value);
        let has_unknown_branch = self.body.sites.iter().any(|site| {
            !module.successors(site.op).is_empty() && !matches!(context.behaviour(module, site.op), Behaviour::Chooses)
        });
        let results = self.body.sites.iter().flat_map(|site| module.results(site.op));
        let arguments = self.body.blocks.iter().flat_map(|stretch| module.args(stretch.block));
        let tensors = results.chain(arguments).filter(|value| is_tensor(value)).count();
        self.tensors.reserve_exact(tensors);
        self.ids.reserve(tensors);
        self.nodes.reserve_exact(self.body.sites.len());
        self.nodes.push(Node { behaviour: Behaviour::Unknown, operands: 0..0, results: 0..0 });
        for place in self.body.sites.ids().skip(1) {
            let (op, first) = (self.op(place), self.tensors.next_id());
            let names_tensors = module.operands(op).iter().chain(module.results(op)).any(is_tensor);
            let is_known = names_tensors && (module.successors(op).is_empty() || !has_unknown_branch);
            let behaviour = if is_known { context.behaviour(module, op) } else { Behaviour::Unknown };
            for &result in module.results(op).iter().filter(|result| is_tensor(result)) {
                let tensor = self.add_tensor(module, result, place, self.body.sites[place].block);
                match behaviour {
                    Behaviour::Unknown => tensor.make_opaque(),
                    Behaviour::Computes(form) => match (form.contents)(module, op) {
                        Contents::Computed => {}
                        Contents::Undefined => tensor.is_undefined = true,
                        Contents::Constant => tensor.storage = Storage::Foreign { writable: false },
                        Contents::Borrowed { writable, .. } => tensor.storage = Storage::Foreign { writable },
                    },
                    _ => {}
                }
            }
            self.nodes.push(Node { behaviour, operands: 0..0, results: first..self.tensors.next_id() });
        }
        for index in self.body.blocks.ids() {
            let (block, owner, first) =
                (self.body.blocks[index].block, self.body.blocks[index].owner, self.body.blocks[index].first);
            let (owner_op, is_entry) = (self.op(owner), module.blocks(module.region_of(block))[0] == block);
            for (position, &arg) in module.args(block).iter().enumerate().filter(|(_, arg)| is_tensor(arg)) {
                let is_known = match owner {
                    _ if !is_entry => !has_unknown_branch,
                    0 => context.has_boundary(owner_op),
                    _ => matches!(self.nodes[owner].behaviour, Behaviour::Carries | Behaviour::Shares(_)),
                };
                let tensor = self.add_tensor(module, arg, first, index);
                if !is_known {
                    tensor.make_opaque();
                } else if owner == 0 && is_entry {
                    tensor.storage = Storage::Parameter { writable: context.is_writable(module, owner_op, position) };
                }
            }
        }
    }

    fn add_operands(&mut self, module: &Module, context: &Context, place: Place) {
        let (op, first, behaviour) = (self.op(place), self.operands.next_id(), self.nodes[place].behaviour);
        for (index, value) in module.operands(op).iter().enumerate() {
            let Some(&tensor) = module.is_tensor(*value).then(|| self.ids.get(value)).flatten() else { continue };
            let at = Use::new(op, index);
            let mut operand = Operand {
                at,
                place,
                tensor,
                reads: true,
                writes: false,
                in_place_only: false,
                captures: false,
                needs_dense: false,
                holds: None,
                targets: Default::default(),
                slice: None,
                choice: Choice::Open,
            };
            self.describe(module, context, behaviour, &mut operand);
            for &(target, link) in &operand.targets {
                self.tensors[target].sources.push((self.operands.next_id(), link));
            }
            self.operands.push(operand);
        }
        self.nodes[place].operands = first..self.operands.next_id();
        if let Behaviour::Calls = behaviour {
            self.describe_call_results(module, context, op);
        }
    }

    fn describe(&mut self, module: &Module, context: &Context, behaviour: Behaviour, operand: &mut Operand) {
        let (at, op) = (operand.at, operand.at.op);
        let duration = (operand.place, self.body.sites[operand.place].end);
        let joins = |ids: &Map<Value, TensorId>| {
            module
                .tensor_targets(at)
                .iter()
                .filter_map(|join| Some((*ids.get(join)?, Link::Is(Relation::Same))))
                .collect()
        };
        match behaviour {
            Behaviour::Computes(form) | Behaviour::Shares(form) => {
                let Effect { reads, writes, in_place_only, results, .. } = (form.effect)(module, at);
                (operand.reads, operand.writes, operand.in_place_only) = (reads, writes, in_place_only);
                operand.needs_dense = context.options.conventions && module.needs_dense_buffer(op);
                let target = |&(result, relation)| {
                    let relation = if operand.needs_dense { Relation::Reshaped } else { relation };
                    Some((*self.ids.get(module.results(op).get::<usize>(result)?)?, Link::Is(relation)))
                };
                operand.targets = results.iter().filter_map(target).collect();
                let has_rivals = duration.1 > duration.0 + 1 || module.results(op).len() > 1;
                operand.holds = (writes && has_rivals).then_some(duration);
            }
            Behaviour::Chooses => (operand.reads, operand.targets) = (false, joins(&self.ids)),
            Behaviour::Yields(_) => (operand.in_place_only, operand.targets) = (true, joins(&self.ids)),
            Behaviour::Feeds => operand.in_place_only = true,
            Behaviour::Carries => {
                let result = module.results(op).get(at.index() - module.loop_inits(op).start);
                let result = result.filter(|&&result| module.type_of(result) == self.tensors[operand.tensor].ty);
                operand.targets.extend(result.map(|result| (self.ids[result], Link::Carried)));
                // Otherwise it reads if its argument is read.
                operand.reads = module.constant_trip_count(op, |bound| module.constant_int(bound)).unwrap_or(0) == 0;
                operand.writes = true;
                operand.holds = Some(duration);
            }
            Behaviour::Calls => self.describe_call_operand(module, context, operand),
            Behaviour::CallsIndirectly => {
                operand.writes = context.may_call_writer;
                operand.holds = operand.writes.then_some(duration);
            }
            Behaviour::Returns | Behaviour::Encloses => {}
            Behaviour::Unknown => {
                let arguments = (0..module.regions(op).len()).filter_map(|region| module.entry_block(op, region));
                let made = module.results(op).iter().chain(arguments.flat_map(|block| module.args(block)));
                let link = if context.options.conventions { Link::HandedOver } else { Link::Is(Relation::Maybe) };
                operand.targets = made.filter_map(|value| Some((*self.ids.get(value)?, link))).collect();
                // An op on tensors changes none. mlir-opt assumes that it writes, and then copies nothing.
                operand.writes = !context.options.conventions;
                operand.in_place_only = context.options.conventions;
                operand.captures =
                    context.options.conventions && (module.outlasts(op) || module.role(op) == Role::Call);
                if context.options.conventions && !operand.targets.is_empty() {
                    operand.holds = Some((operand.place, NEVER));
                }
            }
        }
    }

    fn describe_call_operand(&mut self, module: &Module, context: &Context, operand: &mut Operand) {
        let (call, index) = (operand.at.op, operand.at.index());
        let summary = context.callee_summary(call);
        let param = &summary.params[index];
        (operand.reads, operand.writes, operand.captures) = (param.reads, param.writes, param.is_captured);
        // A buffer is handed over only by a write, which ends all other use of it.
        let is_handed_over = param.writes && param.results.iter().all(|result| !result.1) && param.results.len() > 1;
        for &(result, _) in &param.results {
            let link = match summary.results[result].identity {
                Identity::Parameter(same) if same == index => Link::Is(Relation::Same),
                _ if is_handed_over => Link::HandedOver,
                _ => Link::Is(Relation::Maybe),
            };
            operand.targets.push((self.ids[&module.result(call, result)], link));
        }
        if is_handed_over || param.is_kept {
            operand.holds = Some((self.body.earliest_successor(operand.place), NEVER));
        } else if param.writes {
            operand.holds = Some((operand.place, operand.place));
        }
    }

    fn describe_call_results(&mut self, module: &Module, context: &Context, call: Op) {
        let callee = context.callee_summary(call);
        for (value, summary) in module.results(call).iter().zip(&callee.results) {
            let Some(&result) = self.ids.get(value) else { continue };
            self.tensors[result].is_reordered = callee.reorders && summary.identity == Identity::Other;
            if summary.is_foreign {
                self.tensors[result].storage = Storage::Foreign { writable: !summary.is_read_only };
            }
            if !summary.siblings.is_empty() {
                let earlier = summary.siblings.iter().map(|&sibling| self.ids[&module.result(call, sibling)]).collect();
                self.siblings.insert(result, earlier);
            }
            if summary.identity == Identity::Unsettled {
                self.unsettled.push(result);
            }
        }
    }

    fn add_slices(&mut self, module: &Module, context: &Context) {
        let mut indices = Indices::default();
        for operand in self.operands.iter_mut() {
            let Behaviour::Computes(form) = self.nodes[operand.place].behaviour else { continue };
            let is_sliced = operand.targets.iter().any(|target| target.1 == Link::Is(Relation::Slice));
            if is_sliced || form.inserts_slice && operand.at.index == 1 {
                let slice = indices.slice(module, operand.at.op);
                if is_sliced {
                    let part = &mut self.tensors[operand.targets[0].0];
                    part.is_reordered = slice.steps().any(|step| step.number() <= 0);
                    // Tiled code that is meant for mlir-opt counts on its dynamic strides to stay in place.
                    let may_be_zero = |step: Extent| step.value().is_some() && context.options.conventions;
                    if slice.steps().any(|step| step == Extent::Static(0) || may_be_zero(step)) {
                        part.storage = Storage::Foreign { writable: false };
                    }
                }
                operand.slice = Some(self.slices.insert_full(slice).0 as u32);
            }
        }
    }

    fn add_slots(&mut self, module: &Module) {
        let is_control =
            |operand: &&Operand| matches!(self.nodes[operand.place].behaviour, Behaviour::Carries | Behaviour::Feeds);
        let numbered = self.operands.numbered().filter(|(_, operand)| is_control(operand));
        let operand_at: Map<Use, OperandId> = numbered.map(|(id, operand)| (operand.at, id)).collect();
        for (argument, tensor) in self.tensors.numbered().filter(|(_, tensor)| tensor.is_argument) {
            let owner = self.body.blocks[tensor.block].owner;
            if !matches!(self.nodes[owner].behaviour, Behaviour::Carries) {
                continue;
            }
            let (op, sources) = (self.body.sites[owner].op, module.flow_sources(tensor.value, &Incoming::default()));
            let source = |is_init: bool| sources.iter().flatten().find(|at| (at.op == op) == is_init);
            let Some(&feed) = source(false) else { continue };
            let result = module.flow_targets(feed).into_iter().find(|&target| module.defining_op(target) == Some(op));
            let (init, result) = (source(true).map(|at| operand_at[at]), result.map(|result| self.ids[&result]));
            self.slots.entry(owner).or_default().push(Slot {
                argument,
                init,
                feed: operand_at[&feed],
                result,
                partner: None,
            });
        }
        for slots in self.slots.values_mut() {
            let by_init: Map<OperandId, usize> =
                slots.iter().zip(0..).filter_map(|(slot, at)| Some((slot.init?, at))).collect();
            for slot in slots {
                slot.partner =
                    slot.result.and_then(|result| by_init.get(&self.tensors[result].sources.first()?.0).copied());
            }
        }
    }

    /// A buffer that is lent to a memref is held until the last use of that memref and its views.
    fn add_lending(&mut self, module: &Module, context: &Context) {
        let mut places: Map<Op, Place> = Map::default();
        for operand in self.operands.iter_mut() {
            let Behaviour::Computes(form) = self.nodes[operand.place].behaviour else { continue };
            if module.role(operand.at.op) != Role::ToBuffer || !(form.effect)(module, operand.at).lends {
                continue;
            }
            if places.is_empty() {
                places = self.body.places();
            }
            let (mut pending, mut last, mut is_written) =
                (module.results(operand.at.op).to_vec(), operand.place, false);
            while let Some(buffer) = pending.pop() {
                for &at in module.uses(buffer) {
                    let (access, role) = (module.access(at), module.role(at.op));
                    let is_view = matches!(role, Role::View(_));
                    let passes_on = access.escapes
                        || access.lasts
                        || matches!(role, Role::Return | Role::ToTensor)
                        || !module.flow_targets(at).is_empty()
                        || !is_view && module.results(at.op).iter().any(|&result| module.is_memref(result));
                    pending.extend(module.results(at.op).iter().filter(|&&view| is_view && module.is_memref(view)));
                    // A callee may keep the buffer. Where it does not, the copy goes once its summary shows that.
                    let may_keep =
                        context.options.conventions && (role == Role::Call || module.is_indirect_call(at.op));
                    let is_prompt = |&&place: &&Place| self.body.block_at(place).captor <= operand.place;
                    let reach = places.get(&at.op).filter(|_| !passes_on && !may_keep).filter(is_prompt);
                    last = last.max(
                        reach.map_or(NEVER, |&place| self.body.horizon(self.body.sites[operand.place].block, place)),
                    );
                    is_written |= passes_on || access.writes || access.frees;
                }
            }
            operand.writes &= is_written || !context.options.conventions;
            (operand.holds, operand.captures) = (Some((operand.place, last)), last == NEVER);
        }
    }
}

impl Tensor {
    fn make_opaque(&mut self) {
        (self.is_opaque, self.storage) = (true, Storage::Foreign { writable: false });
    }
}
