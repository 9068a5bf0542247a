//! Finds the bases, groups and families of a function.

use petgraph::unionfind::UnionFind;

use super::{Base, BaseId, Buffers, Context, Cover, Family, Group, Kind, Origin, Touch};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::sizes::Sizes;
use crate::analysis::timeline::Timeline;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::effects::Access;
use crate::dialect::flow::Incoming;
use crate::dialect::views::Extent;
use crate::dialect::{Role, View};
use crate::ir::{Def, Few, IdMap, Layout, List, Map, Module, Op, RegionKind, Use, Value};

/// Stands for all memory that the function can reach without being given it alone.
const SHARED: BaseId = 0;

/// After this many passes that each find a join to be an alias, all joins are taken for aliases.
const UNIQUENESS_PASSES: usize = 12;

/// Leftover tensors are followed too, since they may stand for the buffers they were made from.
fn is_buffer(module: &Module, value: Value) -> bool {
    module.is_memref(value) || module.is_tensor(value)
}

fn foreign(mutable: bool) -> Origin {
    Origin { foreign: true, mutable, ..Origin::default() }
}

fn fresh() -> Origin {
    Origin { fresh: true, ..Origin::default() }
}

impl<'a> Buffers<'a> {
    pub fn new(module: &Module, graph: &'a CallGraph, context: &'a Context, function: Op) -> Buffers<'a> {
        Buffers::in_tables(module, graph, context, function, Default::default())
    }

    /// Analyses the function again, in the memory of the largest tables.
    pub fn refresh(&mut self, module: &Module) {
        self.bases.clear();
        self.groups.clear();
        let tables: (Vec<Base>, Vec<Group>) = (std::mem::take(&mut self.bases), std::mem::take(&mut self.groups));
        *self = Buffers::in_tables(module, self.graph, self.context, self.timeline.function, tables);
    }

    fn in_tables(
        module: &Module,
        graph: &'a CallGraph,
        context: &'a Context,
        function: Op,
        (mut bases, mut groups): (Vec<Base>, Vec<Group>),
    ) -> Buffers<'a> {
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
        bases.reserve_exact(room);
        groups.resize_with(room, Group::default);
        let mut buffers = Buffers {
            graph,
            context,
            timeline,
            sizes: Sizes::new(function),
            bases,
            views: IdMap::among(room, module.value_capacity()),
            groups,
            group_ids: UnionFind::new(room),
            families: vec![Family::default(); room],
            family_ids: UnionFind::new(room),
            touches_shared: false,
            borrowed_inits: Vec::new(),
            copies: Vec::new(),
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
        values.into_iter().for_each(|value| buffers.define(module, value, &incoming));
        let mut frees = Vec::new();
        for &op in ops.iter().filter(|&&op| !matches!(module.role(op), Role::Alloc | Role::Constant)) {
            buffers.record_uses(module, op, &mut frees);
            if module.as_copy(op).is_some() {
                buffers.copies.push(op);
            }
        }
        buffers.timeline.ops = ops;
        buffers.connect(module);
        buffers.pin_shared_together();
        buffers.spread_origins(module);
        for (op, base) in frees {
            let origin = &buffers.base(base).origin;
            let is_plain = module.role(op) == Role::Dealloc && !origin.foreign && origin.params.is_empty();
            let family = buffers.family_mut(base);
            family.is_freed = true;
            family.is_managed |= !is_plain;
        }
        buffers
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

    #[inline(always)]
    fn add_base(&mut self, module: &Module, value: Value, kind: Kind, sources: Few<Use>, origin: Origin) -> BaseId {
        let (is_shared, has_outsider) = (origin.mutable, origin.foreign || matches!(kind, Kind::Param(_)));
        let id: BaseId = self.bases.len() as BaseId;
        self.bases.push(Base { value, kind, sources, origin });
        self.views.insert(value, (id, Cover::Same));
        self.groups[id as usize].defined =
            Some((self.timeline.defined_at(module, value), module.defining_block(value), id));
        self.families[id as usize] = Family { has_outsider, is_pinned: module.is_tensor(value), ..Family::default() };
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
        match role {
            Role::Alloc => {
                let id = self.add_base(module, value, Kind::Alloc, Few::new(), fresh());
                let is_overaligned =
                    module.int_attr(op, "alignment").is_some_and(|bytes| bytes as u64 > DEFAULT_ALIGNMENT);
                let has_layout = module.memref_of(value).is_some_and(|memref| memref.layout != Layout::Identity);
                let family = &mut self.families[id as usize];
                family.is_managed = module.is_freed_manually(op);
                family.is_pinned = is_overaligned || has_layout || family.is_managed;
            }
            Role::Clone | Role::Realloc => {
                let id = self.add_base(module, value, Kind::CallResult, Few::new(), fresh());
                self.families[id as usize].is_pinned = module.role(op) == Role::Realloc;
            }
            Role::StackAlloc => _ = self.add_base(module, value, Kind::Other, Few::new(), foreign(false)),
            Role::GetGlobal => {
                let is_constant =
                    self.graph.lookup(module, op, "name").is_some_and(|global| module.is_constant_global(global));
                self.add_base(module, value, Kind::Other, Few::new(), foreign(!is_constant));
            }
            _ if module.is_indirect_call(op) && self.is_always_new(module, op, index) => {
                _ = self.add_base(module, value, Kind::CallResult, Few::new(), fresh())
            }
            _ => match self.callee(op).and_then(|summary| summary.results.get(index)) {
                Some(origin) => self.define_call_result(module, value, op, origin),
                None => self.define_opaque(module, value, op),
            },
        }
    }

    /// Whether the result of an indirect call is new, by the plain convention or in every possible callee.
    fn is_always_new(&self, module: &Module, call: Op, index: usize) -> bool {
        let callees = self.graph.indirect_callees(module, call);
        let makes =
            |callee: &Op| self.context.summaries.get(callee).is_some_and(|summary| summary.results[index].is_unique());
        module.was_tensor(module.result(call, index)) || (!callees.is_empty() && callees.iter().all(makes))
    }

    fn define_param(&mut self, module: &Module, value: Value, index: usize) {
        let origin = Origin { params: Few::from_elem(index, 1), same_as: Some(index), ..Origin::default() };
        let (id, grant) =
            (self.add_base(module, value, Kind::Param(index), Few::new(), origin), self.context.grant(value));
        self.group_mut(id).outlives = !grant.disposable;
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
            // A join of a shifted view would seem to start where its source does.
            Role::View(View::Bytes) if !module.is_changed(op) => self.pin(base),
            Role::View(View::Subview | View::Bytes) | Role::Described => Cover::Part,
            Role::View(View::Reinterpret)
                if is_identity(source) && is_identity(value) && module.slice(op).offsets[..] == [Extent::Static(0)] =>
            {
                let count = |value: Value| module.element_count(module.type_of(value));
                match count(value).zip(count(source)) {
                    Some((part, whole)) if part == whole => Cover::Reshaped,
                    Some((part, whole)) if part < whole => Cover::Prefix,
                    _ if outer == Cover::Same && module.is_changed(op) => Cover::Part,
                    _ => self.pin(base),
                }
            }
            // These can see where in its allocation a view lies, or rely on how that is aligned.
            _ => self.pin(base),
        };
        self.views.insert(value, (base, cover.max(outer)));
    }

    fn pin(&mut self, base: BaseId) -> Cover {
        self.family_mut(base).is_pinned = true;
        Cover::Part
    }

    fn define_call_result(&mut self, module: &Module, value: Value, call: Op, origin: &Origin) {
        if let Some(view) = origin.same_as.and_then(|param| self.view(module.operand(call, param))) {
            self.views.insert(value, view);
            return;
        }
        let kind = if origin.is_new() { Kind::CallResult } else { Kind::Other };
        let sources = origin.params.iter().map(|&param| Use::new(call, param)).collect();
        let own = Origin { fresh: origin.fresh, foreign: origin.foreign, mutable: origin.mutable, ..Origin::default() };
        let id = self.add_base(module, value, kind, sources, own);
        for &sibling in &origin.siblings {
            if let Some(other) = self.base_of(module.result(call, sibling)) {
                self.merge(id, other);
            }
        }
    }

    /// A buffer that comes out of `op` by a way that is not known.
    fn define_opaque(&mut self, module: &Module, value: Value, op: Op) {
        let uses = |op: Op| (0..module.operands(op).len()).map(move |index| Use::new(op, index));
        let exits =
            module.regions(op).iter().flat_map(|&region| module.exits(region)).filter(|_| op != self.timeline.function);
        let sources = uses(op).chain(exits.flat_map(uses)).filter(|&at| is_buffer(module, module.used(at))).collect();
        let id = self.add_base(module, value, Kind::Other, sources, foreign(true));
        self.pin(id);
    }

    fn record_uses(&mut self, module: &Module, op: Op, frees: &mut Vec<(Op, BaseId)>) {
        let role = module.role(op);
        let callee = (role == Role::Call).then(|| self.callee(op)).flatten();
        let is_opaque = role == Role::Unknown || (role == Role::Call && callee.is_none());
        let (mut time, is_viewer) = (None, matches!(role, Role::View(view) if view != View::Metadata));
        let mut touch = |this: &mut Self, base: BaseId, operand: u32| {
            let time = *time.get_or_insert_with(|| this.timeline.of(op).start);
            this.group_mut(base).touches.insert(Touch { time, op, operand });
        };
        if is_opaque || callee.is_some_and(|summary| summary.touches_shared) {
            touch(self, SHARED, Touch::IMPLICIT);
            self.touches_shared = true;
        }
        for (index, &value) in module.operands(op).iter().enumerate().skip(usize::from(is_viewer)) {
            let Some(base) = is_buffer(module, value).then(|| self.base_of(value)).flatten() else { continue };
            touch(self, base, index as u32);
            let access = match callee {
                Some(summary) => summary.params.get(index).copied().unwrap_or(Access::ESCAPE),
                // Working out what it reads and writes is slow, and not needed here.
                None if matches!(role, Role::Structured(_)) && !module.holds_memrefs(value) => Access::NONE,
                None => module.access(Use::new(op, index)),
            };
            let (mut is_captured, mut is_kept) = (false, false);
            if self.timeline.has_unknown_region {
                for captor in self.captors(module, base, op) {
                    (is_captured, is_kept) = (true, is_kept || module.gives_handle(captor));
                }
            }
            let access = Access { escapes: access.escapes || is_kept, ..access };
            if access.escapes {
                self.bases[base as usize].origin.include(&foreign(true));
                self.merge(base, SHARED);
            }
            if access.frees {
                frees.push((op, base));
            }
            let is_lost_in_callee = callee.is_some_and(|summary| summary.pinned.get(index) != Some(&false));
            let is_lost = is_opaque || is_lost_in_callee || matches!(role, Role::ToTensor | Role::Address);
            if access.escapes || access.frees || is_lost || is_captured {
                self.pin(base);
                self.family_mut(base).escapes |= access.escapes || (is_opaque && module.next_op(op).is_none());
            }
            if role == Role::Return {
                self.family_mut(base).is_returned = true;
                self.group_mut(base).flows = true;
            }
        }
    }

    /// The ops around `user` whose unknown regions may keep the base for later.
    fn captors(&self, module: &Module, base: BaseId, user: Op) -> List<Op> {
        let defined = self.timeline.defined_at(module, self.base(base).value);
        let around = self.timeline.outwards(module, user).skip(1);
        around
            .filter(|&op| module.region_kind(op) == RegionKind::Unknown && defined < self.timeline.of(op).start)
            .collect()
    }

    fn source_bases(&self, module: &Module, id: BaseId) -> List<BaseId> {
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
                && self.touches(base, time..=time).count() == 1
                && !self.is_live_from(module, base, at.op, time)
        })
    }

    fn spread_origins(&mut self, module: &Module) {
        let mut users: Map<BaseId, List<(BaseId, bool)>> = Map::default();
        for id in self.ids() {
            for &at in &self.base(id).sources {
                let Some((source, cover)) = self.view(module.used(at)) else { continue };
                let is_same = cover == Cover::Same && module.flow_targets(at).contains(&self.base(id).value);
                users.entry(source).or_default().push((id, is_same));
            }
        }
        let mut pending: Vec<BaseId> = users.keys().copied().collect();
        pending.sort_unstable_by(|a, b| b.cmp(a));
        while let Some(source) = pending.pop() {
            for &(user, is_same) in users.get(&source).into_iter().flatten() {
                let origin = self.origin_through(source, is_same);
                if self.bases[user as usize].origin.include(&origin) {
                    pending.push(user);
                }
            }
        }
    }

    /// The origin of a view of the base.
    pub fn origin_through(&self, base: BaseId, is_same: bool) -> Origin {
        let origin = &self.base(base).origin;
        Origin { same_as: origin.same_as.filter(|_| is_same), ..origin.clone() }
    }
}
