//! Finds the bases, groups and families of a function.

use petgraph::unionfind::UnionFind;

use super::{Base, BaseId, Buffers, Context, Cover, Family, Grant, Group, Kind, Origin, Summary, Touch};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::sizes::Sizes;
use crate::analysis::timeline::Timeline;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::effects::Access;
use crate::dialect::flow::Incoming;
use crate::dialect::views::Extent;
use crate::dialect::{Allocator, Role, View, notes};
use crate::ir::{Def, Few, Layout, List, Map, Module, Op, RegionKind, Set, Use, Value};

/// Stands for all memory that the function can reach without being given it alone.
const SHARED: BaseId = 0;

/// After this many passes that each find a join to be an alias, all joins are taken for aliases.
const UNIQUENESS_PASSES: usize = 12;

/// Leftover tensors are followed too, since they may stand for the buffers they were made from.
fn is_buffer(module: &Module, value: Value) -> bool {
    module.is_memref(value) || module.is_tensor(value)
}

impl<'a> Buffers<'a> {
    pub fn new(module: &Module, graph: &'a CallGraph, context: &'a Context, function: Op) -> Buffers<'a> {
        Buffers::build(module, graph, context, function, false)
    }

    /// For a rewrite that only gives allocations another address, which is aligned as well as their users need. A layout
    /// or an alignment then pins nothing.
    pub fn for_placement(module: &Module, graph: &'a CallGraph, context: &'a Context, function: Op) -> Buffers<'a> {
        Buffers::build(module, graph, context, function, true)
    }

    fn build(module: &Module, graph: &'a CallGraph, context: &'a Context, function: Op, only_places: bool) -> Self {
        let mut timeline = Timeline::new(module, function);
        let ops = std::mem::take(&mut timeline.ops);
        let mut values = Vec::with_capacity(ops.len() + module.params(function).len());
        for &op in std::iter::once(&function).chain(&ops) {
            for &region in module.regions(op) {
                for &block in module.blocks(region) {
                    values.extend(module.args(block).iter().filter(|&&arg| is_buffer(module, arg)));
                }
            }
            values.extend(module.results(op).iter().filter(|&&result| is_buffer(module, result)));
        }
        let room = values.len() + 1;
        let mut buffers = Buffers {
            graph,
            context,
            timeline,
            sizes: Sizes::new(function),
            bases: Vec::new(),
            views: Map::default(),
            groups: std::iter::repeat_with(Group::default).take(room).collect(),
            group_ids: UnionFind::new(room),
            families: vec![Family::default(); room],
            family_ids: UnionFind::new(room),
            only_places,
            touches_shared: false,
            borrowed_inits: Vec::new(),
            copies: Vec::new(),
            escaped: Vec::new(),
            indirect: Map::default(),
        };
        let incoming: Incoming = Incoming::among(module, &ops);
        buffers.bases.push(Base {
            value: Value::from_u32(0),
            kind: Kind::Other,
            sources: Few::new(),
            origin: Origin::default(),
        });
        buffers.groups[SHARED as usize] = Group { is_shared: true, outlives: true, ..Group::default() };
        buffers.groups[SHARED as usize].defined = module.entry_block(function, 0).map(|entry| (0, entry, SHARED));
        for &call in ops.iter().filter(|&&op| module.role(op) == Role::Unknown && module.is_indirect_call(op)) {
            let callees =
                graph.indirect_callees(module, call).iter().filter_map(|callee| context.summaries.get(callee));
            buffers.indirect.extend(Summary::of_any(callees).map(|summary| (call, summary)));
        }
        values.into_iter().for_each(|value| buffers.define(module, value, &incoming));
        let mut escapes: Vec<(BaseId, Use)> = Vec::new();
        for &op in ops.iter().filter(|&&op| !matches!(module.role(op), Role::Alloc | Role::Constant)) {
            buffers.record_uses(module, op, &mut escapes);
            if module.as_copy(op).is_some() {
                buffers.copies.push(op);
            }
        }
        buffers.timeline.ops = ops;
        buffers.connect(module);
        buffers.pin_shared_together();
        buffers.disown(module, escapes);
        buffers.spread_origins(module);
        buffers
    }

    /// Whatever an escaping base may be is the program's from then on.
    fn disown(&mut self, module: &Module, mut escapes: Vec<(BaseId, Use)>) {
        let mut seen: Set<BaseId> = Set::default();
        while let Some((base, at)) = escapes.pop() {
            if self.outlasts_region(module, base, at) || !seen.insert(base) {
                continue;
            }
            let aliases = self.source_bases(module, base).into_iter().chain(self.siblings(module, base));
            escapes.extend(aliases.map(|alias| (alias, at)));
            let origin: &mut Origin = &mut self.bases[base as usize].origin;
            self.escaped.extend(origin.fresh.then_some((base, at)));
            *origin = Origin { params: std::mem::take(&mut origin.params), ..Origin::unknown() };
        }
    }

    /// Whether `at` yields a tensor from a region that the base is older than. That is a use like any other in there.
    fn outlasts_region(&self, module: &Module, base: BaseId, at: Use) -> bool {
        let is_older =
            |owner: Op| self.timeline.defined_at(module, self.base(base).value) < self.timeline.of(owner).start;
        let owner: Option<Op> = module.parent_op(at.op).filter(|&owner| owner != self.timeline.function);
        module.is_tensor(module.used(at)) && module.next_op(at.op).is_none() && owner.is_some_and(is_older)
    }

    /// The other results of the base's call that may lie in the same new buffer.
    pub fn siblings(&self, module: &Module, base: BaseId) -> List<BaseId> {
        let Def::Result(call, index) = module.def(self.base(base).value) else { return List::new() };
        let origin = self.callee(call).and_then(|summary| summary.results.get(index as usize));
        let siblings = origin.iter().flat_map(|origin| &origin.siblings);
        siblings.filter_map(|&sibling| self.base_of(module.result(call, sibling))).collect()
    }

    /// What may be an alias of a pinned buffer is pinned.
    fn pin_shared_together(&mut self) {
        if self.group(SHARED).is_tangled {
            let shared: List<BaseId> = self.ids().filter(|&id| self.group(id).is_shared).collect();
            if shared.iter().any(|&id| self.family(id).is_pinned) {
                shared.into_iter().for_each(|id| _ = self.pin(id));
            }
        }
    }

    fn add_base(&mut self, module: &Module, value: Value, kind: Kind, sources: Few<Use>, mut origin: Origin) -> BaseId {
        let is_laid_out: bool = kind == Kind::Alloc || origin.foreign;
        origin.repeats = (origin.repeats || is_laid_out) && !module.has_distinct_elements(module.type_of(value));
        let (is_shared, has_outsider) = (origin.mutable, origin.foreign || matches!(kind, Kind::Param(_)));
        let (is_exposed, is_pinned) =
            (origin.exposed, origin.exposed || origin.allocators.contains(&Allocator::Gpu) || module.is_tensor(value));
        let id: BaseId = self.bases.len() as BaseId;
        self.bases.push(Base { value, kind, sources, origin });
        self.views.insert(value, (id, Cover::Same));
        self.groups[id as usize].defined =
            Some((self.timeline.defined_at(module, value), module.defining_block(value), id));
        self.families[id as usize] = Family { has_outsider, is_pinned, is_exposed, ..Family::default() };
        if is_shared {
            self.merge(id, SHARED);
        }
        id
    }

    fn define(&mut self, module: &Module, value: Value, incoming: &Incoming) {
        let may_join = module
            .defining_op(value)
            .is_none_or(|op| !module.regions(op).is_empty() || module.role(op) == Role::Select);
        if let Some(sources) = may_join.then(|| module.flow_sources(value, incoming)).flatten() {
            let id = self.add_base(module, value, Kind::UniqueJoin, Few::from_slice(&sources), Origin::default());
            self.families[id as usize].has_branch =
                matches!(module.def(value), Def::Argument(block, _) if !incoming.of(block).is_empty());
            return;
        }
        let (op, index) = match module.def(value) {
            Def::Argument(block, index) if module.entry_block(self.timeline.function, 0) == Some(block) => {
                return self.define_param(module, value, index as usize);
            }
            Def::Argument(block, _) => return self.define_opaque(module, value, module.block_owner(block)),
            Def::Result(op, index) => (op, index as usize),
        };
        let role: Role = module.role(op);
        if let Some(source) = (role != Role::Alloc).then(|| module.viewed(value)).flatten() {
            return self.define_view(module, value, op, source);
        }
        let alignment: u64 = module.int_attr(op, "alignment").unwrap_or(0) as u64;
        let allocated = |allocator: Allocator| Origin::allocated(allocator, alignment);
        let (kind, origin, is_pinned) = match role {
            Role::Alloc if module.is_freed_manually(op) => (Kind::Other, Origin::unknown(), true),
            Role::Alloc => {
                let has_layout = module.memref_of(value).is_some_and(|memref| memref.layout != Layout::Identity);
                (
                    Kind::Alloc,
                    allocated(Allocator::Heap),
                    !self.only_places && (has_layout || alignment > DEFAULT_ALIGNMENT),
                )
            }
            Role::Clone | Role::Realloc => (Kind::CallResult, allocated(Allocator::Heap), role == Role::Realloc),
            Role::StackAlloc => (Kind::Other, Origin::stack(), false),
            Role::GetGlobal => {
                let global = |global: Op| Origin::global(global, !module.is_constant_global(global));
                (Kind::Other, self.graph.lookup(module, op, "name").map_or_else(Origin::unknown, global), false)
            }
            // Whatever it calls has the plain convention.
            _ if module.is_indirect_call(op) && notes::is_tensor_result(module, value) && module.is_memref(value) => {
                (Kind::CallResult, allocated(Allocator::Heap), false)
            }
            _ => match (module.allocator(op), self.callee(op).and_then(|summary| summary.results.get(index))) {
                (Some(allocator), _) => (Kind::CallResult, allocated(allocator), false),
                (None, Some(origin)) => return self.define_call_result(module, value, op, origin.clone()),
                (None, None) => return self.define_opaque(module, value, op),
            },
        };
        let id: BaseId = self.add_base(module, value, kind, Few::new(), origin);
        self.family_mut(id).is_pinned |= is_pinned;
    }

    fn define_param(&mut self, module: &Module, value: Value, index: usize) {
        let grant: Grant = self.context.grant(value);
        // Bufferization writes to no tensor whose elements repeat, and callers hand over none.
        let repeats: bool = !(grant.was_tensor || grant.disposable || grant.undefined);
        let origin = Origin { params: Few::from_elem(index, 1), same_as: Some(index), repeats, ..Origin::default() };
        let id: BaseId = self.add_base(module, value, Kind::Param(index), Few::new(), origin);
        self.group_mut(id).outlives = !grant.disposable;
        let function: Op = self.timeline.function;
        if ["llvm.align", "llvm.writeonly"].iter().any(|promise| module.param_has(function, index, promise)) {
            self.pin(id);
        }
        // Who frees one parameter says nothing of who frees a buffer that meets another, so families stay apart.
        if !grant.exclusive {
            self.merge_groups(id, SHARED);
        }
    }

    fn define_view(&mut self, module: &Module, value: Value, op: Op, source: Value) {
        let Some((base, outer)) = self.view(source) else { return self.define_opaque(module, value, op) };
        let is_identity =
            |value: Value| module.memref_of(value).is_some_and(|memref| memref.layout == Layout::Identity);
        let cover = match module.role(op) {
            Role::View(View::Cast) => Cover::Same,
            Role::View(View::Collapse | View::Expand) => Cover::Reshaped,
            Role::View(View::Other) if self.only_places && module.relies_on_alignment(op) => Cover::Same,
            Role::View(View::Bytes) if self.only_places => Cover::Part,
            // It stays within its part, or that would not have been packed.
            Role::View(View::Reinterpret) if notes::is_arena(module, self.base(base).value) => Cover::Part,
            // A join of a shifted view would seem to start where its source does.
            Role::View(View::Bytes) if !notes::is_arena(module, self.base(base).value) => self.pin(base),
            Role::View(View::Subview) if self.slices(module).may_stand_still(op) => Cover::Repeating,
            Role::View(View::Subview | View::Bytes | View::Transpose) | Role::Described => Cover::Part,
            Role::View(View::Reinterpret)
                if is_identity(source) && is_identity(value) && module.slice(op).offsets[..] == [Extent::Static(0)] =>
            {
                let count = |value: Value| module.element_count(module.type_of(value));
                match count(value).zip(count(source)) {
                    Some((part, whole)) if part == whole => Cover::Reshaped,
                    Some((part, whole)) if part < whole => Cover::Prefix,
                    _ if outer == Cover::Same && self.is_whole_allocation(base) => Cover::Part,
                    _ => self.pin(base),
                }
            }
            // These can see where in its allocation a view lies, or rely on how that is aligned.
            _ => self.pin(base),
        };
        let restrides: bool =
            module.role(op) == Role::View(View::Reinterpret) && !module.has_distinct_elements(module.type_of(value));
        let cover: Cover = if restrides { Cover::Repeating } else { cover };
        self.views.insert(value, (base, cover.max(outer)));
    }

    /// Whether no view of the base can reach memory outside it.
    fn is_whole_allocation(&self, base: BaseId) -> bool {
        self.base(base).kind == Kind::Alloc || self.context.grant(self.base(base).value).undefined
    }

    fn pin(&mut self, base: BaseId) -> Cover {
        self.family_mut(base).is_pinned = true;
        Cover::Part
    }

    fn define_call_result(&mut self, module: &Module, value: Value, call: Op, origin: Origin) {
        if let Some(view) = origin.same_as.and_then(|param| self.view(module.operand(call, param))) {
            self.views.insert(value, view);
            return;
        }
        let kind = if origin.is_new() { Kind::CallResult } else { Kind::Other };
        let sources = origin.params.iter().map(|&param| Use::new(call, param)).collect();
        let own = Origin { params: Few::new(), siblings: Few::new(), same_as: None, ..origin };
        let id = self.add_base(module, value, kind, sources, own);
        self.siblings(module, id).into_iter().for_each(|sibling| self.merge(id, sibling));
    }

    /// A buffer that comes out of `op` by a way that is not known.
    fn define_opaque(&mut self, module: &Module, value: Value, op: Op) {
        let uses = |op: Op| (0..module.operands(op).len()).map(move |index| Use::new(op, index));
        let exits =
            module.regions(op).iter().flat_map(|&region| module.exits(region)).filter(|_| op != self.timeline.function);
        let sources = uses(op).chain(exits.flat_map(uses)).filter(|&at| is_buffer(module, module.used(at))).collect();
        let id = self.add_base(module, value, Kind::Other, sources, Origin::unknown());
        self.pin(id);
    }

    fn record_uses(&mut self, module: &Module, op: Op, escapes: &mut Vec<(BaseId, Use)>) {
        let role = module.role(op);
        let is_opaque = matches!(role, Role::Unknown | Role::Call) && !self.knows_callee(module, op);
        let time = self.timeline.of(op).start;
        if is_opaque || self.callee(op).is_some_and(|summary| summary.touches_shared) {
            self.group_mut(SHARED).touches.insert(Touch { time, op, operand: Touch::IMPLICIT });
            self.touches_shared = true;
        }
        let is_viewer = matches!(role, Role::View(view) if view != View::Metadata);
        for (index, &value) in module.operands(op).iter().enumerate().skip(usize::from(is_viewer)) {
            let Some(base) = is_buffer(module, value).then(|| self.base_of(value)).flatten() else { continue };
            let at: Use = Use::new(op, index);
            self.touch(base, at);
            // Working out what a structured op reads and writes is slow, and not needed here.
            let is_structured = matches!(role, Role::Structured(_)) && !module.holds_memrefs(value);
            let access = if is_structured { Access::NONE } else { self.access_at(module, at) };
            if access.escapes {
                escapes.push((base, at));
                self.merge(base, SHARED);
            }
            let captors: List<Op> = self.captors(module, base, op);
            let is_exposed = access.lasts || captors.iter().any(|&captor| module.outlasts(captor));
            // An external function that keeps nothing pins a buffer only for its alignment.
            let only_aligns =
                |callee: Op| module.is_external(callee) || self.context.alignments.contains_key(&(callee, index));
            let is_lent: bool = self.only_places && self.graph.callee(op).is_some_and(only_aligns);
            let is_hidden = is_opaque
                || !captors.is_empty()
                || (!is_lent && self.callee(op).is_some_and(|summary| summary.pinned.get(index) != Some(&false)))
                || matches!(role, Role::ToTensor | Role::Address);
            let is_aligned: bool = !self.only_places && module.relies_on_alignment(op);
            let family: &mut Family = self.family_mut(base);
            family.is_pinned |= access.escapes || access.frees || is_hidden || is_exposed || is_aligned;
            family.is_exposed |= is_exposed;
            family.is_freed |= access.frees;
            family.is_returned |= role == Role::Return;
            self.group_mut(base).flows |= role == Role::Return;
        }
    }

    /// The ops around `user` whose unknown regions may keep the base for later.
    pub fn captors(&self, module: &Module, base: BaseId, user: Op) -> List<Op> {
        if !self.timeline.has_unknown_region {
            return List::new();
        }
        let defined = self.timeline.defined_at(module, self.base(base).value);
        let around = self.timeline.outwards(module, user).skip(1);
        let is_unknown =
            |op: Op| module.region_kind(op) == RegionKind::Unknown || self.timeline.synchronizing.contains(&op);
        around.filter(|&op| is_unknown(op) && defined < self.timeline.of(op).start).collect()
    }

    pub fn source_bases(&self, module: &Module, id: BaseId) -> List<BaseId> {
        self.base(id).sources.iter().filter_map(|&at| self.base_of(module.used(at))).collect()
    }

    /// Joins are unique until shown otherwise, since those of a loop can only prove each other.
    fn connect(&mut self, module: &Module) {
        let mut joins = Vec::new();
        for id in self.ids() {
            let is_join = self.base(id).kind == Kind::UniqueJoin;
            if is_join {
                joins.push(id);
            } else if self.base(id).sources.is_empty() {
                continue;
            }
            for source in self.source_bases(module, id) {
                if is_join {
                    self.relate(id, source);
                    self.group_mut(source).flows = true;
                } else {
                    self.merge(id, source);
                }
            }
        }
        for pass in 0.. {
            let count = joins.len();
            joins.retain(|&join| {
                let lent: List<Use> =
                    self.base(join).sources.iter().copied().filter(|&at| !self.moves(module, at)).collect();
                if let [init] = lent[..]
                    && matches!(module.role(init.op), Role::Loop(_))
                {
                    self.borrowed_inits.push(init);
                }
                let is_unique = pass < UNIQUENESS_PASSES && lent.is_empty();
                if !is_unique {
                    self.bases[join as usize].kind = Kind::Other;
                    self.source_bases(module, join).into_iter().for_each(|source| self.merge(join, source));
                }
                is_unique
            });
            if joins.len() == count {
                break;
            }
        }
    }

    /// Whether the operand `at` of a yield, loop or branch is the last that anyone sees of its memory.
    pub fn moves(&self, module: &Module, at: Use) -> bool {
        self.whole_base(module.used(at)).is_some_and(|base| {
            let time = self.timeline.of(at.op).start;
            self.is_ours(base)
                && self.touches(base, time..=time).take(2).count() == 1
                && !self.is_live_from(module, base, at.op, time)
        })
    }

    fn spread_origins(&mut self, module: &Module) {
        let mut users: Map<BaseId, List<(BaseId, Cover)>> = Map::default();
        for id in self.ids() {
            for &at in &self.base(id).sources {
                let Some((source, cover)) = self.view(module.used(at)) else { continue };
                let is_join: bool = module.flow_targets(at).contains(&self.base(id).value);
                users.entry(source).or_default().push((id, if is_join { cover } else { cover.max(Cover::Part) }));
            }
        }
        let order: Vec<BaseId> = self.sources_first(module);
        let mut pending: Set<BaseId> = users.keys().copied().collect();
        while !pending.is_empty() {
            for source in &order {
                let is_pending: bool = pending.remove(source);
                for &(user, cover) in users.get(source).filter(|_| is_pending).into_iter().flatten() {
                    let origin: Origin = self.origin_through(*source, cover);
                    if self.bases[user as usize].origin.include(&origin) {
                        pending.insert(user);
                    }
                }
            }
        }
    }

    /// The bases that have sources or are sources, each after its own, except round a cycle.
    pub fn sources_first(&self, module: &Module) -> Vec<BaseId> {
        let (mut order, mut seen) = (Vec::new(), vec![false; self.bases.len()]);
        let derived = self.ids().rev().filter(|&id| !self.base(id).sources.is_empty());
        let mut pending: Vec<(BaseId, bool)> = derived.map(|id| (id, false)).collect();
        while let Some((id, is_ready)) = pending.pop() {
            if is_ready {
                order.push(id);
            } else if !std::mem::replace(&mut seen[id as usize], true) {
                pending.push((id, true));
                pending.extend(self.source_bases(module, id).into_iter().map(|source| (source, false)));
            }
        }
        order
    }

    /// The origin of a view of the base.
    pub fn origin_through(&self, base: BaseId, cover: Cover) -> Origin {
        let origin = &self.base(base).origin;
        let (same_as, repeats) =
            (origin.same_as.filter(|_| cover == Cover::Same), origin.repeats || cover == Cover::Repeating);
        Origin { same_as, repeats, ..origin.clone() }
    }
}
