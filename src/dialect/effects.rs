//! What an op does to the buffers it names.

use std::ops::Range;

use super::role::{Role, Structured, View};
use crate::ir::{AffineExpr, AffineMap, AttrKind, Module, Op, OpDescription, Use, Value};

/// What an op does to one memref operand. Views, branches and yields do nothing to theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Access {
    pub reads: bool,
    pub writes: bool,
    /// Every element is written and none is read.
    pub overwrites: bool,
    pub frees: bool,
    /// The buffer may be reached later by a way that the IR does not show.
    pub escapes: bool,
    /// The use may go on after the op has ended, until a wait that bufsat does not see.
    pub lasts: bool,
}

impl Access {
    pub const NONE: Access =
        Access { reads: false, writes: false, overwrites: false, frees: false, escapes: false, lasts: false };
    pub const READ: Access = Access { reads: true, ..Access::NONE };
    pub const OVERWRITE: Access = Access { writes: true, overwrites: true, ..Access::NONE };
    pub const UPDATE: Access = Access { reads: true, writes: true, ..Access::NONE };
    pub const FREE: Access = Access { frees: true, ..Access::NONE };
    pub const ESCAPE: Access = Access { escapes: true, ..Access::UPDATE };

    pub fn touches(self) -> bool {
        self != Access::NONE
    }

    /// What either of two uses may do.
    pub fn or(self, other: Access) -> Access {
        Access {
            reads: self.reads || other.reads,
            writes: self.writes || other.writes,
            overwrites: self.overwrites && other.overwrites,
            frees: self.frees || other.frees,
            escapes: self.escapes || other.escapes,
            lasts: self.lasts || other.lasts,
        }
    }
}

impl Module {
    pub fn description(&self, op: Op) -> Option<&OpDescription> {
        let given = if self.descriptions.is_empty() { None } else { self.descriptions.get(self.op_name(op)) };
        given.or_else(|| self.row(op)?.description.filter(|_| !self.is_asynchronous(op)).map(|known| known()))
    }

    /// What the op itself does to the operand. A call counts as an update; summaries know better.
    pub fn access(&self, at: Use) -> Access {
        let (op, index) = (at.op, at.index());
        match self.role(op) {
            Role::Unknown => self.unknown_access(at),
            Role::Call | Role::ToTensor => Access::UPDATE,
            Role::Described => self.description(op).map_or(Access::UPDATE, |described| Access {
                reads: described.reads.contains(&index),
                writes: described.writes.contains(&index),
                ..Access::NONE
            }),
            Role::Dealloc => Access::FREE,
            Role::Realloc => Access { frees: true, ..Access::READ },
            Role::Clone | Role::Effect => Access::READ,
            Role::Copy | Role::Access { writes: 1.., .. } if self.overwrites(at) => Access::OVERWRITE,
            Role::Copy => Access::READ,
            Role::View(_) if index > 0 => Access::READ,
            Role::Address if !self.uses(self.result(op, 0)).iter().all(|at| self.is_comparison(at.op)) => {
                self.access_through_handles(op)
            }
            Role::Access { reads, writes, .. } => {
                let has = |mask: u8| index < 8 && mask >> index & 1 == 1;
                if has(reads | writes) {
                    Access { reads: has(reads), writes: has(writes), ..Access::NONE }
                } else {
                    Access::ESCAPE
                }
            }
            Role::Structured(kind) => self.structured_access(at, kind),
            Role::Yield if self.flow_targets(at).is_empty() => Access::ESCAPE,
            _ => Access::NONE,
        }
    }

    fn unknown_access(&self, at: Use) -> Access {
        let (op, is_memref) = (at.op, self.is_memref(self.used(at)));
        if self.row(op).is_some_and(|row| row.frees) {
            // When and whether it frees is known only at run time, so its buffers stay the program's to manage.
            let is_retained: bool =
                self.op_name(op) == "bufferization.dealloc" && !self.segment_range(op, 0).contains(&at.index());
            return if self.always_frees(at) { Access::FREE } else { Access { frees: !is_retained, ..Access::ESCAPE } };
        }
        if self.next_op(op).is_none() {
            return Access::ESCAPE;
        }
        if self.gives_handle(op) {
            return self.access_through_handles(op);
        }
        Access { lasts: is_memref && self.outlasts(op), ..Access::UPDATE }
    }

    /// What the program may do to a buffer by way of the tokens or addresses that `op` gives for it.
    fn access_through_handles(&self, op: Op) -> Access {
        let uses: Vec<Use> = self.uses_of_handles(self.handles(op).collect());
        let frees: bool = uses.iter().any(|at| self.frees_address(at.op));
        let escapes: bool = frees || uses.iter().any(|&at| self.stores_handle(at));
        Access { frees, escapes, lasts: true, ..Access::UPDATE }
    }

    /// Whether the op may go on using its operands, and what its regions name, after it has ended.
    pub fn outlasts(&self, op: Op) -> bool {
        self.role(op) != Role::Described && self.row(op).is_none_or(|row| row.lasts || self.is_asynchronous(op))
    }

    fn is_comparison(&self, op: Op) -> bool {
        self.op_name(op) == "arith.cmpi"
    }

    /// The positions of the `outs` of a structured op.
    pub fn outputs(&self, op: Op) -> Range<usize> {
        let count = self.operands(op).len();
        match self.op_name(op) {
            "linalg.reduce" => count / 2..count,
            "linalg.pack" | "linalg.unpack" => 1..2,
            _ if self.attr(op, "operandSegmentSizes").is_some() => self.segment_range(op, 1),
            _ => count.saturating_sub(1)..count,
        }
    }

    pub fn holds_memrefs(&self, value: Value) -> bool {
        self.memref(self.element_type(self.type_of(value))).is_some()
    }

    fn structured_access(&self, at: Use, kind: Structured) -> Access {
        let (op, index) = (at.op, at.index());
        if self.holds_memrefs(self.used(at)) {
            return Access::ESCAPE;
        }
        match kind {
            _ if !self.outputs(op).contains(&index) => Access::READ,
            _ if self.overwrites(at) => Access::OVERWRITE,
            _ if kind == Structured::Accumulate || self.body_reads(at) == Some(true) => Access::UPDATE,
            _ => Access { writes: true, ..Access::NONE },
        }
    }

    /// Whether the body of a structured op uses the operand's element. None if it takes no such argument.
    pub fn body_reads(&self, at: Use) -> Option<bool> {
        Some(!self.uses(*self.args(self.entry_block(at.op, 0)?).get(at.index())?).is_empty())
    }

    pub fn indexing_map(&self, op: Op, index: usize) -> Option<&AffineMap> {
        self.as_map(*self.array_attr(op, "indexing_maps").get(index)?)
    }

    /// Whether the op stays correct if operands `input` and `output` are the same view: each
    /// iteration reads just the element that it then writes. Reads in the body are not considered.
    pub fn is_elementwise(&self, op: Op, input: usize, output: usize) -> bool {
        match self.role(op) {
            Role::Copy => true,
            Role::Structured(Structured::Generic | Structured::Map | Structured::Elementwise | Structured::Copy) => {
                match (self.indexing_map(op, input), self.indexing_map(op, output)) {
                    (Some(read), Some(written)) => self.same_elements(op, (input, read), (output, written)),
                    (None, None) => self.shape(self.type_of(self.operand(op, input))).is_some(),
                    _ => false,
                }
            }
            _ => false,
        }
    }

    /// Exporters index an axis of size one by the constant 0, which is the same as by its dimension.
    fn same_elements(
        &self,
        op: Op,
        (input, read): (usize, &AffineMap),
        (output, written): (usize, &AffineMap),
    ) -> bool {
        let sizes = |index: usize| self.shape(self.type_of(self.operand(op, index))).unwrap_or_default();
        let is_unit = |index: usize, axis: usize| sizes(index).get(axis) == Some(&1);
        written.is_permutation()
            && read.results.len() == written.results.len()
            && read.results.iter().zip(&written.results).enumerate().all(|(axis, (read, written))| {
                read == written || (*read == AffineExpr::Constant(0) && is_unit(input, axis) && is_unit(output, axis))
            })
    }

    /// The source and the target, if the op does nothing but copy one memref to another.
    pub fn as_copy(&self, op: Op) -> Option<(Value, Value)> {
        let &[source, target] = self.operands(op) else { return None };
        self.copy_between(op, source, target)
    }

    fn copy_between(&self, op: Op, source: Value, target: Value) -> Option<(Value, Value)> {
        let is_copy = match self.role(op) {
            Role::Copy | Role::Structured(Structured::Copy) => true,
            Role::Structured(Structured::Generic) => {
                let body = self.entry_block(op, 0)?;
                self.first_op(body) == self.last_op(body)
                    && self.operands(self.last_op(body)?) == self.args(body).get(..1)?
                    && self.is_elementwise(op, 0, 1)
            }
            _ => false,
        };
        (is_copy && self.memref_of(source)?.element == self.memref_of(target)?.element).then_some((source, target))
    }

    /// Whether the op has a body that only computes with scalars, which buffer analyses need not enter.
    pub fn has_scalar_body(&self, op: Op) -> bool {
        let is_scalar = |values: &[Value]| values.iter().all(|&value| !self.is_memref(value) && !self.is_tensor(value));
        let is_arithmetic = |inner: Op| {
            matches!(self.role(inner), Role::Pure | Role::Guarded | Role::Constant | Role::Select | Role::Yield)
                && self.regions(inner).is_empty()
                && is_scalar(self.operands(inner))
                && is_scalar(self.results(inner))
        };
        matches!(self.role(op), Role::Structured(_))
            && matches!(self.regions(op), &[region] if matches!(self.blocks(region), &[body] if is_scalar(self.args(body)) && self.ops_in(body).all(is_arithmetic)))
    }

    /// `op` and the ops inside it, in the order of the text, without those of scalar bodies.
    pub fn ops_with_buffers(&self, op: Op) -> Vec<Op> {
        let mut found = Vec::with_capacity(64);
        found.push(op);
        self.walk(op, |inner| {
            found.push(inner);
            !self.regions(inner).is_empty() && !self.has_scalar_body(inner)
        });
        found
    }

    /// The memref and the axis, if `value` is one of a memref's sizes.
    pub fn as_dim(&self, value: Value) -> Option<(Value, usize)> {
        let op = self.defining_op(value).filter(|&op| self.role(op) == Role::Dim)?;
        let (buffer, axis) = (self.operand(op, 0), self.constant_int(self.operand(op, 1))?);
        Some((buffer, usize::try_from(axis).ok()?)).filter(|_| self.is_memref(buffer))
    }

    /// Whether the op sets every element of its operand 1 to the scalar that is its operand 0.
    pub fn is_fill(&self, op: Op) -> bool {
        self.op_name(op) == "linalg.fill" && self.operands(op).len() == 2 && !self.is_memref(self.operand(op, 0))
    }

    /// The buffer, if the op loads one element.
    pub fn as_load(&self, op: Op) -> Option<Value> {
        (matches!(self.role(op), Role::Access { .. }) && self.op_name(op) == "memref.load").then(|| self.operand(op, 0))
    }

    /// The element and the buffer, if the op stores one.
    pub fn as_store(&self, op: Op) -> Option<(Value, Value)> {
        (matches!(self.role(op), Role::Access { .. }) && self.op_name(op) == "memref.store")
            .then(|| (self.operand(op, 0), self.operand(op, 1)))
    }

    /// Whether the operand may be given any strided layout without a change to the op.
    pub fn accepts_any_layout(&self, at: Use) -> bool {
        match self.role(at.op) {
            Role::Access { any_layout, .. } => any_layout && !self.access(at).escapes,
            Role::Copy | Role::Dim | Role::Rank | Role::Structured(_) => true,
            _ => false,
        }
    }

    /// The operand whose buffer `value` certainly lies in, if its op is a view of any kind.
    pub fn viewed(&self, value: Value) -> Option<Value> {
        let op = self.defining_op(value)?;
        match self.role(op) {
            Role::View(_) if self.result(op, 0) == value => Some(self.operand(op, 0)),
            Role::Described => {
                let pairs = &self.description(op)?.result_operands;
                let &(_, operand) = pairs.iter().find(|&&(result, _)| self.results(op).get(result) == Some(&value))?;
                self.operands(op).get(operand).copied()
            }
            _ => None,
        }
    }

    /// `value` without the casts that made it.
    pub fn strip_casts(&self, mut value: Value) -> Value {
        while let Some(op) = self.defining_op(value).filter(|&op| self.role(op) == Role::View(View::Cast)) {
            value = self.operand(op, 0);
        }
        value
    }

    /// `value` without the casts that made it, also of its memory space, and without what was assumed of it.
    pub fn strip_renames(&self, mut value: Value) -> Value {
        while let Some(op) = self.defining_op(value).filter(|&op| self.row(op).is_some_and(|row| row.renames)) {
            value = self.operand(op, 0);
        }
        value
    }

    /// The value of an integer or index constant.
    pub fn constant_int(&self, value: Value) -> Option<i64> {
        self.int_attr(self.defining_op(value).filter(|&op| self.role(op) == Role::Constant)?, "value")
    }

    /// Whether the op may be erased once its results are unused.
    pub fn is_removable(&self, op: Op) -> bool {
        match self.role(op) {
            Role::Pure
            | Role::Guarded
            | Role::Constant
            | Role::Select
            | Role::GetGlobal
            | Role::Dim
            | Role::Rank
            | Role::Address => true,
            Role::Alloc | Role::StackAlloc | Role::Clone | Role::ToTensor | Role::ToBuffer => true,
            Role::View(_) | Role::Access { writes: 0, .. } => !self.results(op).is_empty(),
            _ => false,
        }
    }

    /// Whether the op may run where it would not have: it has no effect, reads no memory and
    /// cannot trap.
    pub fn is_speculatable(&self, op: Op) -> bool {
        let is_safe: Option<bool> = self.row(op).and_then(|row| row.is_safe).map(|is_safe| is_safe(self, op));
        match self.role(op) {
            Role::Pure | Role::Constant | Role::Select | Role::GetGlobal | Role::Rank => {
                self.regions(op).is_empty() && is_safe != Some(false)
            }
            Role::Dim => {
                let rank = self.shape(self.type_of(self.operand(op, 0))).map_or(0, <[i64]>::len);
                self.constant_int(self.operand(op, 1)).is_some_and(|axis| (0..rank as i64).contains(&axis))
            }
            Role::Guarded => is_safe == Some(true),
            _ => false,
        }
    }

    /// Whether the program takes it upon itself to free this allocation, or not to.
    pub fn is_freed_manually(&self, alloc: Op) -> bool {
        self.attr(alloc, "bufferization.manual_deallocation").is_some()
    }

    /// Whether a `memref.global` may never be written.
    pub fn is_constant_global(&self, global: Op) -> bool {
        matches!(self.kind_of_attr(global, "constant"), Some(AttrKind::Unit))
    }
}
