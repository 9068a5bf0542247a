//! What the analysis of one function needs to know about the others.

use super::options::Options;
use super::signatures::{Summary, stated_access};
use super::untouched::Survey;
use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::Diagnostic;
use crate::dialect::function::Side;
use crate::dialect::tensors::Behaviour;
use crate::ir::{Attr, Map, Module, Op, OrderedMap, Set, Type, TypeKind};

/// A parameter or a result of a function.
pub(super) type Slot = (Op, Side, usize);

pub(super) struct Context<'o> {
    pub options: &'o Options,
    pub calls: CallGraph,
    pub summaries: OrderedMap<Op, Summary>,
    /// The functions, and perhaps the root, that stay as they are.
    pub untouched: Set<Op>,
    /// The globals that held tensors.
    pub state: Set<Op>,
    /// The parameters and results that lie in another memory space than the default.
    pub spaces: Map<Slot, Attr>,
    /// The functions whose signature stays as it is.
    fixed: Set<Op>,
    /// The functions whose address is taken.
    values: Set<Op>,
    /// Whether function values take and return memrefs.
    converts_values: bool,
    /// Whether a function value may be code outside the module that writes its arguments.
    pub may_call_writer: bool,
}

impl<'o> Context<'o> {
    /// With `stores_integers`, only ops that keep their tensors have quantized ones.
    pub fn new(
        module: &mut Module,
        options: &'o Options,
        stores_integers: bool,
        warnings: &mut Vec<Diagnostic>,
    ) -> Context<'o> {
        let (calls, (fixed, values, state, spaces, summaries)) = (CallGraph::new(module), Default::default());
        let Survey { untouched, function_values } = Survey::new(module, &calls, options, stores_integers, warnings);
        let (root, converts_values, may_call_writer) = (module.root(), false, false);
        let mut context = Context {
            options,
            calls,
            summaries,
            untouched,
            state,
            spaces,
            fixed,
            values,
            converts_values,
            may_call_writer,
        };
        let functions = context.calls.functions();
        let is_fixed = |function: &Op| {
            let is_untouched = |call: &Op| context.untouched.contains(&context.calls.caller(*call).unwrap_or(root));
            !options.bufferize_function_boundaries
                || !options.allows_dialect("func")
                || context.untouched.contains(function)
                || context.calls.call_sites(*function).iter().any(is_untouched)
        };
        context.fixed = functions.iter().copied().filter(is_fixed).collect();
        context.convert_function_values(module, &function_values);
        context
    }

    /// Gives function values the plain convention if all that handles them is known, and otherwise
    /// leaves their functions' signatures alone.
    fn convert_function_values(&mut self, module: &mut Module, values: &[crate::ir::Value]) {
        let makers = || values.iter().filter_map(|&value| module.defining_op(value));
        self.values = makers().filter_map(|op| self.calls.lookup(module, op, "value")).collect();
        let users = values.iter().flat_map(|&value| module.uses(value)).map(|at| at.op);
        let is_known = |op: Op| {
            module.role(op) != crate::dialect::Role::Unknown
                || matches!(module.behaviour(op), Behaviour::CallsIndirectly)
        };
        self.converts_values = self.options.conventions && self.fixed.is_empty() && makers().chain(users).all(is_known);
        if !self.converts_values {
            return self.fixed.extend(&self.values);
        }
        let writes = |&function: &Op| {
            let is_written = |index| stated_access(module, function, index).is_none_or(|access| access.1);
            module.is_external(function) && (0..module.signature(function).0.len()).any(is_written)
        };
        let comes_from_outside = |&value: &crate::ir::Value| match module.defining_op(value) {
            Some(op) => self.calls.callee(op).map_or(module.is_indirect_call(op), |callee| module.is_external(callee)),
            None => {
                let owner = module.block_owner(module.defining_block(value));
                module.role(owner) == crate::dialect::Role::Function && !self.calls.is_internal(owner)
            }
        };
        self.may_call_writer = self.values.iter().any(writes) || values.iter().any(comes_from_outside);
        for &value in values {
            let ty = with_plain_buffers(module, module.type_of(value));
            module.set_type(value, ty);
        }
        for &function in self.calls.functions().iter().filter(|_| !values.is_empty()) {
            let (inputs, results) = module.signature(function);
            let [inputs, results] = [inputs.to_vec(), results.to_vec()].map(|types| {
                types
                    .into_iter()
                    .map(|ty| if module.is_tensor_type(ty) { ty } else { with_plain_buffers(module, ty) })
                    .collect()
            });
            module.set_signature(function, inputs, results);
        }
    }

    /// Whether the tensors in the function's signature become memrefs.
    pub fn has_boundary(&self, function: Op) -> bool {
        self.summaries.contains_key(&function)
    }

    pub fn may_convert(&self, function: Op) -> bool {
        !self.fixed.contains(&function)
    }

    pub fn is_function_value(&self, function: Op) -> bool {
        self.values.contains(&function)
    }

    pub fn callee_summary(&self, call: Op) -> &Summary {
        &self.summaries[&self.calls.callee(call).expect("only a call with a callee behaves as one")]
    }

    /// The op's behaviour, unless the options or the other functions rule it out.
    pub fn behaviour(&self, module: &Module, op: Op) -> Behaviour {
        let pointwise = self.options.conventions.then(|| module.pointwise_behaviour(op)).flatten();
        let behaviour = pointwise.unwrap_or_else(|| module.behaviour(op));
        let has_boundary = |function: Option<Op>| function.is_some_and(|function| self.has_boundary(function));
        let is_allowed = match behaviour {
            Behaviour::Calls => has_boundary(self.calls.callee(op)),
            Behaviour::Returns => has_boundary(module.parent_op(op)),
            Behaviour::CallsIndirectly => self.converts_values,
            _ => self.is_in_filter(module, op) && (self.options.conventions || !module.stays_on_tensors(op)),
        };
        if is_allowed { behaviour } else { Behaviour::Unknown }
    }

    /// A terminator, and what a mask holds, goes with the op around it.
    fn is_in_filter(&self, module: &Module, op: Op) -> bool {
        let dialect = |op: Op| module.op_name(op).split('.').next().unwrap_or_default();
        self.options.dialect_filter.is_empty() || self.options.allows_dialect(dialect(module.preparation_point(op)))
    }

    /// Whether the options ask for the op to keep its tensors.
    pub fn is_left_out(&self, module: &Module, op: Op) -> bool {
        let is_boundary = module.role(op) == crate::dialect::Role::Function
            || matches!(module.behaviour(op), Behaviour::Calls | Behaviour::Returns | Behaviour::CallsIndirectly);
        is_boundary && !self.options.conventions || !self.is_in_filter(module, op)
    }
}

/// `ty` with identity-layout memrefs for tensors, also inside function types.
fn with_plain_buffers(module: &mut Module, ty: Type) -> Type {
    match module.type_kind(ty).clone() {
        TypeKind::Tensor { .. } => module.plain_buffer_type(ty, None),
        TypeKind::Function { inputs, results } => {
            let [inputs, results] =
                [inputs, results].map(|types| types.into_iter().map(|ty| with_plain_buffers(module, ty)).collect());
            module.intern_type(TypeKind::Function { inputs, results })
        }
        _ => ty,
    }
}
