//! The signatures of functions, and what the options say about types that nothing else fixes.

use super::context::Context;
use super::options::LayoutChoice;
use crate::diagnostic::{DiagnosticKind, Result};
use crate::dialect::function::Side;
use crate::dialect::{Role, View, notes};
use crate::edit::SignatureEdit;
use crate::ir::{AffineMap, Attr, AttrKind, Layout, Mask, MemRef, Module, Op, Type, TypeKind};

const WRITABLE: &str = "bufferization.writable";
const LAYOUT: &str = "bufferization.buffer_layout";

impl Context<'_> {
    /// Whether code that bufsat does not see may call the function, or is the function.
    pub fn has_plain_convention(&self, function: Op) -> bool {
        self.options.conventions && !self.calls.is_internal(function)
    }

    /// Whether the parameter may be written, if anything says so or forbids it.
    pub fn stated_writable(&self, module: &Module, function: Op, index: usize) -> Option<bool> {
        let attr = |name| module.signature_attr(function, Side::Params, index, name);
        // A call through a function value cannot tell.
        let is_barred = attr("llvm.readonly").or(attr("llvm.readnone")).is_some()
            || self.has_plain_convention(function) && self.is_function_value(function);
        if is_barred { Some(false) } else { attr(WRITABLE).map(|flag| module.as_int(flag) != Some(0)) }
    }

    pub fn is_writable(&self, module: &Module, function: Op, index: usize) -> bool {
        let attr = |name| module.signature_attr(function, Side::Params, index, name);
        let is_donated = attr("tf.aliasing_output").is_some()
            || attr("jax.buffer_donor").is_some_and(|flag| module.as_int(flag) != Some(0));
        self.stated_writable(module, function, index).unwrap_or(is_donated || !self.has_plain_convention(function))
    }

    /// The memory space of a buffer for a `tensor` that comes from no other buffer.
    pub fn default_space(&self, module: &Module, tensor: Type, op: Op) -> Result<Option<Attr>> {
        if self.options.must_infer_memory_space {
            let error = DiagnosticKind::MemorySpace.error(module.span(op), "could not infer memory space");
            return Err(error.with_help("give the tensor a `memory_space`, or leave out `must-infer-memory-space`"));
        }
        Ok(match module.type_kind(tensor) {
            TypeKind::Tensor { encoding, .. } if self.options.use_encoding_for_memory_space => {
                encoding.filter(|&space| module.as_int(space) != Some(0))
            }
            _ => None,
        })
    }

    fn type_with_layout(&self, module: &mut Module, tensor: Type, layout: LayoutChoice, op: Op) -> Result<Type> {
        let plain = module.plain_buffer_type(tensor, self.default_space(module, tensor, op)?);
        Ok(if layout == LayoutChoice::Identity { plain } else { module.with_dynamic_layout(plain) })
    }

    /// The buffer type of a tensor that the unknown op `op` makes.
    pub fn unknown_type(&self, module: &mut Module, tensor: Type, op: Op) -> Result<Type> {
        self.type_with_layout(module, tensor, self.options.unknown_type_conversion, op)
    }

    /// The types of the parameters and results of what `call` calls.
    pub fn callee_signature<'m>(&self, module: &'m Module, call: Op) -> (&'m [Type], &'m [Type]) {
        match self.calls.callee(call) {
            Some(callee) => module.signature(callee),
            None => match module.type_kind(module.type_of(module.operand(call, 0))) {
                TypeKind::Function { inputs, results } => (inputs, results),
                _ => (&[], &[]),
            },
        }
    }

    /// Turns the tensors of the function's type into memrefs.
    pub fn convert_signature(&self, module: &mut Module, function: Op) -> Result<()> {
        let (inputs, results) = module.signature(function);
        let (mut inputs, mut results) = (inputs.to_vec(), results.to_vec());
        let are_tensors = |types: &[Type]| -> Mask { types.iter().map(|&ty| module.is_tensor_type(ty)).collect() };
        let (tensor_params, tensor_results) = (are_tensors(&inputs), are_tensors(&results));
        let is_plain = self.has_plain_convention(function);
        let params = &self.summaries[&function].params;
        let is_destination = |index: &usize| is_plain && params[*index].is_destination;
        // The caller will look into a destination, so no later stage may take that for spare memory.
        let is_writable = |index: usize| match module.is_external(function) {
            true => params[index].writes,
            false => self.is_writable(module, function, index) && !is_destination(&index),
        };
        let writable: Mask = (0..inputs.len()).map(|index| tensor_params[index] && is_writable(index)).collect();
        let bit = module.int_type(1);
        let yes = module.intern_attr(AttrKind::Int(1, bit));
        let destinations = (0..inputs.len()).filter(is_destination).map(|index| (index, Some(yes)));
        module.set_signature_attr_at(function, Side::Params, WRITABLE, destinations);
        let is_dense = is_plain || self.options.conventions && module.takes_bare_pointers(function);
        let layout = if is_dense { LayoutChoice::Identity } else { self.options.function_boundary_type_conversion };
        for (index, ty) in inputs.iter_mut().enumerate().filter(|(index, _)| tensor_params[*index]) {
            *ty = self.type_with_layout(module, *ty, layout, function)?;
            if let Some(stated) = module
                .signature_attr(function, Side::Params, index, LAYOUT)
                .filter(|_| !self.is_function_value(function))
            {
                let stated = module.layout_of(stated);
                *ty = module.with_layout(*ty, stated);
            }
        }
        for name in if is_plain { &[LAYOUT][..] } else { &[LAYOUT, WRITABLE] } {
            let tensors = (0..inputs.len()).filter(|&index| tensor_params[index]);
            module.set_signature_attr_at(function, Side::Params, name, tensors.map(|index| (index, None)));
        }
        for (ty, _) in results.iter_mut().zip(&tensor_results).filter(|(_, is_tensor)| **is_tensor) {
            *ty = self.type_with_layout(module, *ty, layout, function)?;
        }
        for (side, types) in [(Side::Params, &mut inputs), (Side::Results, &mut results)] {
            for (index, ty) in types.iter_mut().enumerate() {
                if let Some((&space, memref)) = self.spaces.get(&(function, side, index)).zip(module.memref(*ty)) {
                    *ty = module.memref_type(MemRef { space: Some(space), ..memref.clone() });
                }
            }
        }
        let mut edit = SignatureEdit::new(module, function, &[]);
        inputs.into_iter().enumerate().for_each(|(index, ty)| edit.retype(Side::Params, index, ty));
        results.into_iter().enumerate().for_each(|(index, ty)| edit.retype(Side::Results, index, ty));
        edit.finish(module);
        for (side, note, flags) in [
            (Side::Params, notes::TENSOR, tensor_params),
            (Side::Params, notes::WRITABLE, writable),
            (Side::Results, notes::TENSOR_RESULT, tensor_results),
        ] {
            notes::set(module, function, side, note, flags.into_iter().enumerate());
        }
        Ok(())
    }

    /// Returns what was cast in place of the cast, where all returns agree on its type.
    pub fn infer_result_types(&self, module: &mut Module, function: Op) {
        let (inputs, results) = module.signature(function);
        let (inputs, mut results, returns) = (inputs.to_vec(), results.to_vec(), module.returns(function));
        let mut is_changed = false;
        for (index, result) in results.iter_mut().enumerate() {
            let cast = |exit: Op| {
                module.defining_op(module.operand(exit, index)).filter(|&op| module.role(op) == Role::View(View::Cast))
            };
            let casts: Vec<Option<Op>> = returns.iter().map(|&exit| cast(exit)).collect();
            let sources: Vec<_> = returns
                .iter()
                .zip(&casts)
                .map(|(&exit, cast)| cast.map_or(module.operand(exit, index), |cast| module.operand(cast, 0)))
                .collect();
            let types = module.types_of(&sources);
            let Some(&ty) = types.first().filter(|&ty| ty != result && types.iter().all(|other| other == ty)) else {
                continue;
            };
            (*result, is_changed) = (ty, true);
            for (&exit, source) in returns.iter().zip(sources) {
                module.set_operand(crate::ir::Use::new(exit, index), source);
            }
            for cast in casts.into_iter().flatten() {
                if !module.is_erased(cast) && module.uses(module.result(cast, 0)).is_empty() {
                    module.erase(cast);
                }
            }
        }
        if is_changed {
            module.set_signature(function, inputs, results);
            self.calls.call_sites(function).iter().for_each(|&call| retype_memref_results(module, call, function));
        }
    }
}

/// A call keeps the types of the memrefs that it always returned, by casts.
fn retype_memref_results(module: &mut Module, call: Op, callee: Op) {
    for index in 0..module.results(call).len() {
        let (result, ty) = (module.result(call, index), module.signature(callee).1[index]);
        module.retype_behind_cast(result, ty);
    }
}

impl Module {
    fn layout_of(&self, attr: Attr) -> Layout {
        match self.attr_kind(attr) {
            AttrKind::AffineMap(map) if map.results == AffineMap::identity(map.dims as usize).results => {
                Layout::Identity
            }
            _ => self.source_map.strided_attrs.get(&attr).cloned().map_or(Layout::Map(attr), Layout::Strided),
        }
    }
}
