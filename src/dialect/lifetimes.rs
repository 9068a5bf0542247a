//! What starts and ends the life of a buffer, and the tokens and addresses that stand for one meanwhile.

use super::role::{Allocator, Role};
use super::row::Row;
use super::table::rows;
use super::views::{Extent, Slice};
use crate::ir::{AttrKind, Builder, DYNAMIC, List, Module, Op, OrderedSet, TypeKind, Use, Value};

/// Stands where the program freed a buffer that unknown code has seen, until deallocations are placed.
const KEEP_ALIVE: &str = "bufsat.keep_alive";

/// A truth value of the kind that ownership flags are made of.
pub(crate) enum Logic {
    And(Value, Value),
    Or(Value, Value),
    SameBuffer(Value, Value),
}

impl Module {
    pub(super) fn row(&self, op: Op) -> Option<&'static Row> {
        self.row_index(op).map(|row| rows()[row])
    }

    /// What allocates the first result of an op that is otherwise unknown.
    pub fn allocator(&self, op: Op) -> Option<Allocator> {
        self.row(op).filter(|_| self.role(op) == Role::Unknown)?.allocator
    }

    /// Whether the op itself frees the operand, at once and whenever it runs.
    pub fn always_frees(&self, at: Use) -> bool {
        match self.role(at.op) {
            Role::Dealloc | Role::Realloc => true,
            _ => {
                self.row(at.op).is_some_and(|row| row.frees)
                    && self.operands(at.op).len() == 1
                    && self.results(at.op).is_empty()
            }
        }
    }

    pub fn is_keep_alive(&self, op: Op) -> bool {
        self.row_index(op).is_none() && self.op_name(op) == KEEP_ALIVE
    }

    /// Whether the op states how its buffer is aligned.
    pub fn relies_on_alignment(&self, op: Op) -> bool {
        self.attr(op, "alignment").is_some()
    }

    /// The results that may stand for a buffer that the op names: an address, or a value of another dialect's type.
    pub fn handles(&self, op: Op) -> impl Iterator<Item = Value> + '_ {
        let is_handle = move |&result: &Value| {
            self.role(op) == Role::Address || matches!(self.type_kind(self.type_of(result)), TypeKind::Opaque(_))
        };
        self.results(op).iter().copied().filter(is_handle).filter(|&result| !self.uses(result).is_empty())
    }

    pub fn gives_handle(&self, op: Op) -> bool {
        self.handles(op).next().is_some()
    }

    /// Whether the value stands for work that may still be going on.
    pub fn is_token(&self, value: Value) -> bool {
        matches!(*self.type_kind(self.type_of(value)), TypeKind::Opaque(name) if self.str(name).contains("async."))
    }

    /// The group to which the op adds a token.
    pub fn group_joined(&self, op: Op) -> Option<Value> {
        self.operands(op).get(1).copied().filter(|_| self.op_name(op) == "async.add_to_group")
    }

    /// The uses of these handles, and of those that are made from them.
    pub fn uses_of_handles(&self, mut handles: OrderedSet<Value>) -> Vec<Use> {
        let (mut uses, mut next) = (Vec::new(), 0);
        while let Some(&handle) = handles.get_index(next) {
            next += 1;
            for &at in self.uses(handle) {
                uses.push(at);
                handles.extend(self.flow_targets(at));
                if self.keeps_address(at) {
                    handles.extend(self.results(at.op));
                } else if self.role(at.op) == Role::Unknown && !self.reads_through_handle(at.op) {
                    handles.extend(self.handles(at.op));
                }
            }
        }
        uses
    }

    /// Whether the op's result points into the same buffer as this operand.
    fn keeps_address(&self, at: Use) -> bool {
        match self.op_name(at.op).split_once('.') {
            Some(("arith" | "index" | "llvm", "subi" | "sub")) => at.index == 0,
            Some(("arith" | "index" | "llvm", name)) => {
                ["addi", "add", "index_cast", "index_castui", "casts", "castu", "ptrtoint"].contains(&name)
            }
            _ => self.op_name(at.op) == "builtin.unrealized_conversion_cast",
        }
    }

    fn reads_through_handle(&self, op: Op) -> bool {
        matches!(self.op_name(op), "llvm.load" | "async.await")
    }

    /// Whether the use puts an address where the program may find it later.
    pub(super) fn stores_handle(&self, at: Use) -> bool {
        at.index == 0
            && (self.as_store(at.op).is_some() || matches!(self.op_name(at.op), "llvm.store" | "affine.store"))
    }

    /// Whether the op hands an address to the C library's `free`.
    pub(super) fn frees_address(&self, op: Op) -> bool {
        let is_free = |attr: &AttrKind| matches!(attr, AttrKind::SymbolRef(path) if self.str(path[0]) == "free");
        let named = self.array_attr(op, "symbols").iter().copied().chain(self.attr(op, "callee"));
        named.into_iter().any(|attr| is_free(self.attr_kind(attr)))
    }

    pub fn as_logic(&self, flag: Value) -> Option<Logic> {
        let op: Op = self.defining_op(flag)?;
        let &[a, b] = self.operands(op) else { return None };
        let buffer = |address: Value| {
            self.defining_op(address).filter(|&op| self.role(op) == Role::Address).map(|op| self.operand(op, 0))
        };
        match self.op_name(op) {
            "arith.andi" => Some(Logic::And(a, b)),
            "arith.ori" => Some(Logic::Or(a, b)),
            "arith.cmpi" if self.int_attr(op, "predicate") == Some(0) => {
                Some(Logic::SameBuffer(buffer(a)?, buffer(b)?))
            }
            _ => None,
        }
    }

    /// Replaces a `memref.realloc` by an allocation, a copy and a deallocation, which is returned.
    pub fn expand_realloc(&mut self, realloc: Op) -> Op {
        let (old, result) = (self.operand(realloc, 0), self.result(realloc, 0));
        let (ty, alignment) = (self.type_of(result), self.int_attr(realloc, "alignment").unwrap_or(0));
        let (sizes, mut builder) = (self.operands(realloc)[1..].to_vec(), self.before(realloc));
        let new: Value = builder.alloc(ty, &sizes, alignment as u64);
        let [from, to] = [old, new].map(|buffer| builder.sizes(buffer)[0]).map(|size| builder.extent(size));
        let kept = Extent::Dynamic(builder.arith("minui", from, to));
        let one = |extent: Extent| List::from_elem(extent, 1);
        let slice = Slice { offsets: one(Extent::Static(0)), sizes: one(kept), strides: one(Extent::Static(1)) };
        let [source, target] = [old, new].map(|buffer| builder.subview(buffer, &slice, &[DYNAMIC]).unwrap_or(buffer));
        builder.copy(source, target);
        let free: Op = builder.dealloc(old);
        self.set_value_name(new, self.value_name(result));
        self.replace_uses(result, new);
        self.erase(realloc);
        free
    }
}

impl Builder<'_> {
    pub fn keep_alive(&mut self, buffer: Value) -> Op {
        self.op(KEEP_ALIVE, &[buffer], &[])
    }

    pub fn free(&mut self, buffer: Value, allocator: Allocator) -> Op {
        match allocator {
            Allocator::Heap => self.dealloc(buffer),
            Allocator::Gpu => self.op("gpu.dealloc", &[buffer], &[]),
        }
    }

    pub fn get_global(&mut self, global: Op) -> Option<Value> {
        let &AttrKind::Type(ty) = self.module.kind_of_attr(global, "type")? else { return None };
        let name = AttrKind::SymbolRef([self.module.name_attr(global, "sym_name")?].into_iter().collect());
        let op: Op = self.op("memref.get_global", &[], &[ty]);
        self.module.set_attr_kind(op, "name", name);
        Some(self.module.result(op, 0))
    }
}
