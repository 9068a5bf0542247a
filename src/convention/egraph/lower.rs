//! Turns values into e-nodes, on demand and without recursion.

use egg::Id;

use super::aspect::{Aspect, Awaited};
use super::language::{Graph, Join};
use super::sites::{self, Sites};
use super::slice::{Lowered, Returned, Slice};
use crate::analysis::call_graph::CallGraph;
use crate::convention::rules::vocabulary::{Head, Symbol, Word};
use crate::convention::slot::Slot;
use crate::dialect::flow::Incoming;
use crate::dialect::views::Extent;
use crate::dialect::{Role, View};
use crate::ir::{DYNAMIC, Def, List, Module, Op, Set, Type, TypeKind, Value};

/// Arithmetic above this height is opaque. No caller would be asked to repeat so much, and rules
/// climb a chain by one op per iteration.
const TALLEST_ARITHMETIC: u8 = 16;

pub(super) struct Lowering<'s, 'a> {
    pub slice: &'s mut Slice<'a>,
    pub sites: &'s mut Sites,
    pub calls: &'s CallGraph,
    pub sought: Sought,
}

/// The nodes that are made only if a rule looks for them, since they bring much of a function into its e-graph.
#[derive(Clone, Copy)]
pub(super) struct Sought {
    pub calls: bool,
    pub splits: bool,
}

/// How a value is lowered.
enum Origin {
    Argument(usize),
    Number(i64),
    /// The same buffer as this value, at another type.
    Cast(Value),
    Size(Value, usize),
    Op(Op, usize),
    /// A result of a function with a body.
    Call(Op, Op, usize),
    /// A join, or a block argument that nothing is known about.
    Leaf,
}

impl Lowering<'_, '_> {
    fn origin(&self, value: Value) -> Origin {
        let module = self.slice.module;
        let (op, index) = match module.def(value) {
            Def::Result(op, index) => (op, index as usize),
            Def::Argument(block, index) if module.entry_block(self.slice.function, 0) == Some(block) => {
                return Origin::Argument(index as usize);
            }
            Def::Argument(..) => return Origin::Leaf,
        };
        let special = match module.role(op) {
            Role::Constant => signed_constant(module, value).map(Origin::Number),
            Role::View(View::Cast) | Role::Described => {
                module.viewed(value).filter(|&source| module.is_memref(source)).map(Origin::Cast)
            }
            Role::Dim => size_origin(module, op),
            Role::Call => self
                .calls
                .callee(op)
                .filter(|&callee| !module.is_external(callee))
                .map(|callee| Origin::Call(op, callee, index)),
            Role::Select if module.is_memref(value) => Some(Origin::Leaf),
            Role::Loop(_) | Role::Conditional | Role::Scope => Some(Origin::Leaf),
            _ => None,
        };
        let is_join = || !module.regions(op).is_empty() && module.flow_sources(value, &Incoming::default()).is_some();
        special.unwrap_or_else(|| if is_join() { Origin::Leaf } else { Origin::Op(op, index) })
    }

    pub fn value(&mut self, root: Value) -> Lowered {
        let module = self.slice.module;
        let (mut stack, mut entered) = (List::from_elem(root, 1), Set::default());
        while let Some(&value) = stack.last() {
            if self.slice.lowered.contains_key(&value) {
                stack.pop();
                continue;
            }
            let mut origin = self.origin(value);
            let inputs = match &origin {
                Origin::Cast(source) | Origin::Size(source, _) => std::slice::from_ref(source),
                Origin::Op(op, _) => module.operands(*op),
                _ => &[],
            };
            let mut missing = inputs.iter().filter(|input| !self.slice.lowered.contains_key(input)).peekable();
            if missing.peek().is_some() {
                if entered.insert(value) {
                    stack.extend(missing.copied());
                    continue;
                }
                // Only in unreachable code can a value be made from itself.
                origin = Origin::Leaf;
            }
            let lowered = self.node(value, origin);
            self.slice.lowered.insert(value, lowered);
            for (axis, &size) in module.memref_of(value).map_or(&[][..], |memref| memref.sizes()).iter().enumerate() {
                if size == DYNAMIC {
                    self.size(value, axis);
                }
            }
        }
        self.slice.lowered[&root]
    }

    /// The value's inputs have been lowered.
    fn node(&mut self, value: Value, origin: Origin) -> Lowered {
        let (module, mut height) = (self.slice.module, 0);
        let node = match origin {
            Origin::Argument(index) => return self.slice.argument(index),
            Origin::Number(number) => self.slice.graph.number(number),
            Origin::Cast(source) => {
                let children =
                    [self.slice.lowered[&source].value, self.slice.graph.leaf(Head::Type(module.type_of(value)))];
                self.slice.graph.add(Symbol::Cast, &children)
            }
            Origin::Size(source, axis) => self.size(source, axis),
            Origin::Op(op, index) => {
                if module.shape(module.type_of(value)).is_none() {
                    height =
                        1 + module.operands(op).iter().map(|input| self.slice.lowered[input].height).max().unwrap_or(0);
                }
                if height > TALLEST_ARITHMETIC {
                    height = 0;
                    self.slice.graph.leaf(Head::Opaque(value))
                } else {
                    self.op(op, index)
                }
            }
            Origin::Call(..) | Origin::Leaf => {
                self.slice.tasks.push((value, None));
                self.slice.graph.leaf(Head::Opaque(value))
            }
        };
        Lowered { height, ..self.slice.typed(node, module.type_of(value)) }
    }

    fn op(&mut self, op: Op, index: usize) -> Id {
        let Slice { module, graph, lowered, .. } = &mut *self.slice;
        let mut operands: List<Id> = module.operands(op).iter().map(|input| lowered[input].value).collect();
        if sites::is_view(module, op) {
            operands[0] = lowered[&module.operand(op, 0)].whole;
        }
        let node = match module.role(op) {
            Role::ToTensor => graph.add(Symbol::ToTensor, &operands[..1]),
            Role::ToBuffer => {
                let site = graph.leaf(Head::Site(op));
                graph.add(Symbol::ToMemref, &[operands[0], site])
            }
            Role::Call => {
                let children: [Id; 3] = call_children(graph, module, op, &operands);
                graph.add(Symbol::Op, &children)
            }
            _ => sites::apply(graph, module, self.sites.of(module, op), &operands),
        };
        let index_node: Option<Id> = (module.results(op).len() > 1).then(|| graph.number(index as i64));
        let node: Id = index_node.map_or(node, |index| graph.add(Symbol::Result, &[node, index]));
        if self.calls.callee(op).is_some() {
            self.name_call(node, op, index);
        }
        node
    }

    /// Lets rules see that `class` is a result of the call.
    fn name_call(&mut self, class: Id, call: Op, index: usize) {
        if !self.sought.calls {
            return;
        }
        let module = self.slice.module;
        let operands: List<Id> = module.operands(call).iter().map(|&operand| self.value(operand).value).collect();
        let graph: &mut Graph = &mut self.slice.graph;
        let children: [Id; 3] = call_children(graph, module, call, &operands);
        let children: [Id; 2] = [graph.add(Symbol::Call, &children), graph.number(index as i64)];
        let result: Id = graph.add(Symbol::Result, &children);
        graph.equate(class, result, || "the result of a call".into());
    }

    /// States how each `expand_shape` of the entry block splits a size. One in a branch would say nothing of the others.
    pub fn splits(&mut self) {
        let module = self.slice.module;
        let ops = module.entry_block(self.slice.function, 0).into_iter().flat_map(|entry| module.ops_in(entry));
        for op in ops.filter(|&op| module.role(op) == Role::View(View::Expand)) {
            let (source, Some(sizes)) = (module.operand(op, 0), module.stated_sizes(module.result(op, 0))) else {
                continue;
            };
            let shape: &[i64] = module.shape(module.type_of(source)).unwrap_or_default();
            for (axis, group) in module.reassociation(op).iter().enumerate() {
                if shape.get(axis) != Some(&DYNAMIC) || group.len() < 2 {
                    continue;
                }
                let factor = |&part: &usize| match sizes[part] {
                    Extent::Static(size) => self.slice.graph.number(size),
                    Extent::Dynamic(size) => self.value(size).value,
                };
                let (factors, whole): (List<Id>, Id) = (group.iter().map(factor).collect(), self.size(source, axis));
                let graph: &mut Graph = &mut self.slice.graph;
                let product: Id = factors[1..].iter().fold(factors[0], |a, &b| graph.add(Symbol::Product, &[a, b]));
                graph.add(Symbol::Splits, &[whole, product]);
            }
        }
    }

    /// The size of a memref along an axis. Its type is not asked, since a cast may have made that.
    pub fn size(&mut self, value: Value, axis: usize) -> Id {
        let buffer = self.value(value).whole;
        if self.slice.sized.insert((value, axis)) {
            self.slice.tasks.push((value, Some(axis)));
        }
        self.slice.graph.dim(buffer, axis)
    }

    /// The whole of a value, or one of its sizes.
    pub fn part(&mut self, value: Value, axis: Option<usize>) -> Id {
        match axis {
            Some(axis) => self.size(value, axis),
            None => self.value(value).whole,
        }
    }

    pub fn join(&mut self, class: Id, arms: &[Value], axis: Option<usize>) {
        let arms = arms.iter().map(|&arm| self.part(arm, axis)).collect();
        self.slice.joins.push(Join { class, arms });
    }

    /// Lowers what the joins and sizes so far depend on.
    pub fn run_tasks(&mut self) {
        while let Some((value, axis)) = self.slice.tasks.pop() {
            let class = self.part(value, axis);
            match self.origin(value) {
                Origin::Cast(source) => _ = self.part(source, axis),
                Origin::Call(call, callee, result) => {
                    if axis.is_none() {
                        self.name_call(self.slice.lowered[&value].value, call, result);
                    }
                    self.slice.awaited.push(Awaited { class, call, callee, aspect: Aspect { result, axis } });
                }
                Origin::Leaf => {
                    if let Some(arms) = self.arms(value) {
                        self.join(class, &arms, axis);
                    }
                }
                _ => {}
            }
        }
    }

    fn arms(&mut self, value: Value) -> Option<List<Value>> {
        let (module, function) = (self.slice.module, self.slice.function);
        let block = module.defining_block(value);
        let sources = if module.defining_op(value).is_none() && module.blocks(module.region_of(block))[0] != block {
            let incoming =
                self.slice.incoming.get_or_insert_with(|| Incoming::among(module, &module.nested_ops(function)));
            module.flow_sources(value, incoming)
        } else {
            module.flow_sources(value, &Incoming::default())
        };
        Some(sources?.into_iter().map(|at| module.used(at)).collect())
    }
}

fn call_children(graph: &mut Graph, module: &Module, call: Op, operands: &[Id]) -> [Id; 3] {
    let name: Word = Word::new(&format!("@{}", module.str_attr(call, "callee").unwrap_or_default()));
    [graph.leaf(Head::Text(name)), graph.leaf(Head::Site(call)), graph.list(operands)]
}

/// An integer constant as a signed number. Truth values and very wide integers are not numbers.
pub(super) fn signed_constant(module: &Module, value: Value) -> Option<i64> {
    let spare_bits = match *module.type_kind(module.type_of(value)) {
        TypeKind::Index => 0,
        TypeKind::Int { width: width @ 2..=64, .. } => 64 - width,
        _ => return None,
    };
    Some(module.constant_int(value)? << spare_bits >> spare_bits)
}

/// Where its type states the size, the op's result is that number, and the buffer learns nothing.
fn size_origin(module: &Module, dim: Op) -> Option<Origin> {
    let (source, axis) = (module.operand(dim, 0), usize::try_from(module.constant_int(module.operand(dim, 1))?).ok()?);
    Some(match *module.memref_of(source)?.sizes().get(axis)? {
        DYNAMIC => Origin::Size(source, axis),
        size => Origin::Number(size),
    })
}

impl Lowering<'_, '_> {
    /// Lowers the results, and adds the slots if the signature may change.
    pub fn boundary(&mut self) {
        let (module, has_slots) = (self.slice.module, self.slice.facts.is_changeable);
        for (index, &ty) in self.slice.param_types.iter().enumerate() {
            if has_slots && module.memref(ty).is_some() {
                let sizes = self.slice.param_sizes(index);
                let sizes = self.slice.size_list(sizes.as_deref());
                self.slice.add_slot(Slot::Param(index), Symbol::Param, index, &[sizes]);
            }
        }
        let returns = module.returns(self.slice.function);
        for (index, &ty) in self.slice.result_types.iter().enumerate() {
            if !matches!(module.type_kind(ty), TypeKind::MemRef(_) | TypeKind::Index) {
                self.slice.results.push(None);
                continue;
            }
            let arms: List<Value> = returns.iter().map(|&exit| module.operand(exit, index)).collect();
            let (Lowered { value, whole, .. }, sizes) = self.returned(index, ty, &arms);
            if has_slots && module.memref(ty).is_some() {
                let sizes = self.slice.size_list(sizes.as_deref());
                self.slice.add_slot(Slot::Result(index), Symbol::Return, index, &[value, sizes]);
            }
            self.slice.results.push(Some(Returned { value, whole, sizes }));
        }
        if self.sought.splits && !self.slice.sized.is_empty() {
            self.splits();
        }
        if has_slots {
            self.slice.slots.push((Slot::Temporaries, self.slice.graph.add(Symbol::Temporaries, &[])));
        }
    }

    pub(super) fn returned(&mut self, index: usize, ty: Type, arms: &[Value]) -> (Lowered, Option<List<Id>>) {
        let module = self.slice.module;
        let lowered = if let [only] = arms {
            self.value(*only)
        } else {
            let join = self.slice.graph.leaf(Head::Returned(index as u32));
            let lowered = self.slice.typed(join, ty);
            self.join(lowered.whole, arms, None);
            lowered
        };
        let size = |(axis, &size): (usize, &i64)| match arms {
            _ if size != DYNAMIC => self.slice.graph.number(size),
            [only] => self.size(*only, axis),
            _ => {
                let size = self.slice.graph.dim(lowered.whole, axis);
                self.join(size, arms, Some(axis));
                size
            }
        };
        (lowered, module.shape(ty).map(|shape| shape.iter().enumerate().map(size).collect()))
    }
}
