//! The part that each op plays in bufferization: a form from its table row, or control flow.

use super::form::Form;
use super::lowering::Lowering;
use super::role::{Loop, Role, Structured};
use super::{arith, bufferization, described, linalg, quant, scf, table, vector};
use crate::ir::{Layout, List, MlirVersion, Module, Op, RegionKind, Type, Use, Value};

#[derive(Clone, Copy)]
pub(crate) enum Behaviour {
    Unknown,
    Computes(&'static Form),
    /// A select or a branch: its operands become its `tensor_targets`.
    Chooses,
    /// A conditional or scope, whose results are what it yields.
    Encloses,
    /// Ends a region of a conditional or scope.
    Yields(fn(&mut Lowering, Op)),
    /// A sequential loop.
    Carries,
    /// Ends a region of a sequential loop.
    Feeds,
    /// A parallel loop whose iterations share its outputs, which are its last operands and arguments.
    Shares(&'static Form),
    Calls,
    /// Calls the function value that is operand 0.
    CallsIndirectly,
    Returns,
}

impl Module {
    /// Meant for ops that have a tensor among their operands, results or arguments.
    pub fn behaviour(&self, op: Op) -> Behaviour {
        let form = self.row_index(op).and_then(|row| table::rows()[row].form).filter(|form| (form.applies)(self, op));
        form.map_or_else(|| self.control_behaviour(op), Behaviour::Computes)
    }

    /// Whether the op is certain to set every element of the tensor or memref `at`, and to read none.
    pub fn overwrites(&self, at: Use) -> bool {
        match self.row_index(at.op).and_then(|row| table::rows()[row].form) {
            Some(form) => (form.overwrites)(self, at),
            None => self.role(at.op) == Role::Copy && at.index == 1,
        }
    }

    /// Whether the op can be lowered only on buffers that are `is_dense`.
    pub fn needs_dense_buffer(&self, op: Op) -> bool {
        matches!(self.role(op), Role::Access { any_layout: false, .. })
    }

    /// Whether the elements of a memref of type `ty` follow each other without gaps.
    pub fn is_dense(&self, ty: Type) -> bool {
        self.memref(ty).is_some_and(|memref| {
            memref.layout == Layout::Identity || self.strided(memref).is_some_and(|layout| layout.strides[..] == [1])
        })
    }

    /// Whether the stack buffers of the op's region end with it.
    pub fn frees_stack(&self, op: Op) -> bool {
        self.op_name(op) == "memref.alloca_scope"
    }

    fn control_behaviour(&self, op: Op) -> Behaviour {
        match self.role(op) {
            Role::Call => Behaviour::Calls,
            Role::Unknown | Role::Described if self.is_indirect_call(op) => Behaviour::CallsIndirectly,
            Role::Return => Behaviour::Returns,
            Role::Branch => Behaviour::Chooses,
            Role::Select if !self.is_tensor(self.operand(op, 0)) => Behaviour::Chooses,
            Role::Loop(Loop::Forall) => Behaviour::Shares(&scf::tensors::FORALL),
            Role::Loop(Loop::For | Loop::AffineFor | Loop::While) if self.has_known_exits(op) => Behaviour::Carries,
            Role::Conditional | Role::Scope if self.has_known_exits(op) => Behaviour::Encloses,
            role if role == Role::Condition || self.is_yield(op) => {
                match self.parent_op(op).map(|owner| self.control_behaviour(owner)) {
                    Some(Behaviour::Carries) => Behaviour::Feeds,
                    Some(Behaviour::Encloses) => Behaviour::Yields(vector::tensors::lower_yield),
                    _ => Behaviour::Unknown,
                }
            }
            _ if vector::tensors::is_mask(self, op) => Behaviour::Encloses,
            Role::Described => self.described_behaviour(op),
            _ => Behaviour::Unknown,
        }
    }

    fn has_known_exits(&self, op: Op) -> bool {
        let mut exits = self.regions(op).iter().flat_map(|&region| self.exits(region));
        exits.all(|exit| self.is_yield(exit) || self.role(exit) == Role::Condition)
    }

    /// A described op bufferizes if the description accounts for every tensor that it makes.
    fn described_behaviour(&self, op: Op) -> Behaviour {
        let Some(description) = self.description(op) else { return Behaviour::Unknown };
        let has_tensor_argument = self.blocks_in(op).any(|block| self.args(block).iter().any(|&it| self.is_tensor(it)));
        if has_tensor_argument || !described::can_retype(self, op) {
            Behaviour::Unknown
        } else if (described::FORM.applies)(self, op) {
            Behaviour::Computes(&described::FORM)
        } else if description.regions == RegionKind::Once
            && !self.regions(op).is_empty()
            && self.has_known_exits(op)
            && !self.operands(op).iter().any(|&value| self.is_tensor(value))
        {
            Behaviour::Encloses
        } else {
            Behaviour::Unknown
        }
    }

    /// Whether the op stays correct if the two tensor operands are the very same buffer. Unless
    /// `any_order`, only identity indexing maps count, as in mlir-opt.
    pub fn may_share_buffer(&self, op: Op, read: usize, written: usize, any_order: bool) -> bool {
        match self.role(op) {
            Role::Structured(_) => linalg::tensors::is_elementwise(self, op, read, written, any_order),
            _ => bufferization::is_materialization(self, op),
        }
    }

    /// The behaviour of an op that applies to each element of its tensors, such as `arith.addf`.
    /// mlir-opt leaves these to `convert-elementwise-to-linalg`.
    pub fn pointwise_behaviour(&self, op: Op) -> Option<Behaviour> {
        let form = &arith::tensors::POINTWISE;
        (form.applies)(self, op).then_some(Behaviour::Computes(form))
    }

    /// Whether the op is there to get a buffer of its own. MLIR 15 has no other way to make an empty tensor.
    pub fn asks_for_buffer(&self, op: Op) -> bool {
        self.op_name(op) == "bufferization.alloc_tensor" && self.version > MlirVersion::V15
    }

    /// Whether the op has no form on buffers in any release. A pass leaves it on tensors, though it is not unknown.
    pub fn stays_on_tensors(&self, op: Op) -> bool {
        matches!(self.op_name(op), "linalg.pack" | "linalg.unpack") || quant::is_cast(self, op)
    }

    /// Whether the op writes operand 0 to operand 1, or to a slice of that.
    pub fn offers_destination(&self, op: Op) -> bool {
        let is_whole_copy = self.role(op) == Role::Structured(Structured::Copy)
            && matches!(self.types_of(self.operands(op))[..], [source, target] if source == target);
        is_whole_copy
            || bufferization::is_materialization(self, op)
            || matches!(self.behaviour(op), Behaviour::Computes(form) if form.inserts_slice)
    }

    /// The `flow_targets` of a tensor, which also passes out of a `vector.mask`.
    pub fn tensor_targets(&self, at: Use) -> List<Value> {
        match self.parent_op(at.op).filter(|&owner| vector::tensors::is_mask(self, owner)) {
            Some(mask) => self.results(mask).get(at.index()).copied().into_iter().collect(),
            None => self.flow_targets(at),
        }
    }

    /// Whether the op's regions run at most once each time that it does.
    pub fn runs_regions_once(&self, op: Op) -> bool {
        match self.role(op) {
            Role::Module => true,
            Role::Loop(Loop::Forall) => scf::tensors::has_one_trip(self, op),
            _ => self.region_kind(op) == RegionKind::Once || self.holds_single_ops(op),
        }
    }

    /// Whether no other op may be put into the op's region.
    pub fn holds_single_ops(&self, op: Op) -> bool {
        scf::tensors::is_combining_terminator(self, op) || vector::tensors::is_mask(self, op)
    }

    /// The op before which whatever prepares the operands of `op` has to go.
    pub fn preparation_point(&self, op: Op) -> Op {
        self.parent_op(op).filter(|&owner| self.holds_single_ops(owner)).unwrap_or(op)
    }
}
