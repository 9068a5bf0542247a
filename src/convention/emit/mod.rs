//! Rewrites signatures, returns and call sites to follow the choices.
//!
//! Each convention is first made right by copies: a result is copied to its out-param, and a
//! donated operand is copied before the call. The coalescer then removes the copies that it can
//! prove needless, so no choice, however poor, can miscompile. Only where a result is always one
//! allocation, of a static or a bounded size, does the out-param take its place at once.

mod calls;
mod scratch;
mod terms;

pub(super) use scratch::promote_temporaries;

use super::choice::{Choice, Term};
use crate::analysis::buffers::{Context, Grant};
use crate::analysis::call_graph::CallGraph;
use crate::dialect::function::{ALIASING_OUTPUT, Side};
use crate::edit::detach_result;
use crate::ir::{Attr, AttrKind, DYNAMIC, Layout, List, Mask, MemRef, Module, Op, Type, Value};

/// How one result is to be emitted.
#[derive(Clone)]
pub(crate) struct ResultPlan {
    pub choice: Choice,
    /// It stays a result, but becomes a copy that the caller owns.
    pub is_copied: bool,
    /// The parameter that callers may want to pass as its out-param too.
    pub tied: Option<usize>,
    /// The allocation that its out-param replaces at once, with no copy.
    pub only_alloc: Option<Value>,
}

impl ResultPlan {
    pub fn of(choice: Choice) -> ResultPlan {
        ResultPlan { choice, is_copied: false, tied: None, only_alloc: None }
    }

    fn stays(&self) -> bool {
        self.choice.is_returned()
    }
}

/// The convention of one function, by the positions of its present signature.
pub(crate) struct Convention {
    pub function: Op,
    pub kept_params: Mask,
    pub results: Vec<ResultPlan>,
    /// Parameters say which result they hold, for callers outside the module.
    pub is_recorded: bool,
}

/// The type of the buffer that a caller allocates for an out-param.
fn supplied_type(module: &mut Module, result: Type, sizes: &[Term], is_bound: bool) -> Type {
    let plain = module.with_layout(result, Layout::Identity);
    let Some(memref) = module.memref(plain).filter(|_| is_bound).cloned() else { return plain };
    let shape =
        sizes.iter().map(|size| if let Term::Int(number) = size { (*number).max(0) } else { DYNAMIC }).collect();
    module.memref_type(MemRef { shape: Some(shape), ..memref })
}

impl Convention {
    pub fn changes_anything(&self) -> bool {
        self.kept_params.contains(&false)
            || self.results.iter().any(|plan| plan.is_copied || !plan.stays() || plan.only_alloc.is_some())
    }

    /// New out-params come last, in the order of their results.
    pub fn emit(&self, module: &mut Module, graph: &CallGraph, context: &mut Context) {
        for &call in graph.call_sites(self.function) {
            calls::rewrite(module, self, call);
        }
        let function = self.function;
        let (mut inputs, outputs) = (module.signature(function).0.to_vec(), module.signature(function).1.to_vec());
        let (mut param_attrs, result_attrs) =
            (module.signature_attrs(function, Side::Params), module.signature_attrs(function, Side::Results));
        let mut holders: List<(usize, usize)> = List::new();
        for (index, plan) in self.results.iter().enumerate() {
            match &plan.choice {
                Choice::OutParam { sizes, is_bound, layout } => {
                    holders.push((inputs.len(), index));
                    inputs.push(layout.unwrap_or_else(|| supplied_type(module, outputs[index], sizes, *is_bound)));
                    param_attrs.push(result_attrs[index].filter(|_| !is_bound));
                    self.add_out_param(module, context, index, inputs[inputs.len() - 1]);
                }
                &Choice::InPlace(param) => {
                    holders.push((param, index));
                    let place = module.params(function)[param];
                    context.grants.insert(place, Grant { exclusive: true, ..Grant::default() });
                    self.copy_result(module, index, place);
                }
                _ if plan.is_copied => detach_result(module, self.function, index),
                _ => {}
            }
        }
        module.set_signature(function, inputs, outputs);
        module.set_signature_attrs(function, Side::Params, &param_attrs);
        for (param, result) in holders.into_iter().filter(|_| self.is_recorded) {
            self.record(module, param, result);
        }
        self.renumber_aliased_outputs(module);
        self.drop_from_signature(module);
    }

    /// A parameter that names a result follows it to its new place, keeps its number if it holds that result,
    /// and otherwise names none.
    fn renumber_aliased_outputs(&self, module: &mut Module) {
        let mut staying = 0..;
        let places: Vec<Option<i128>> = self.results.iter().map(|plan| plan.stays().then(|| staying.next())?).collect();
        let mut changes: Vec<(usize, Option<Attr>)> = Vec::new();
        for param in 0..self.kept_params.len() {
            let named = module.aliased_output(self.function, param).filter(|&named| named < places.len());
            if let Some(named) = named.filter(|&named| self.results[named].choice != Choice::InPlace(param)) {
                let ty: Type = module.int_type(32);
                changes.push((param, places[named].map(|place| module.intern_attr(AttrKind::Int(place, ty)))));
            }
        }
        module.set_signature_attr_at(self.function, Side::Params, ALIASING_OUTPUT, changes);
    }

    fn add_out_param(&self, module: &mut Module, context: &mut Context, index: usize, ty: Type) {
        let Some(entry) = module.entry_block(self.function, 0) else { return };
        let (plan, place) = (&self.results[index], module.add_arg(entry, ty));
        module.name_value(place, "out");
        let tied = plan.tied.map(|param| module.params(self.function)[param]);
        let sized_like = match &plan.choice {
            Choice::OutParam { sizes, is_bound: false, .. } => module
                .shape(ty)
                .and_then(|shape| Term::model(sizes, shape))
                .map(|param| module.params(self.function)[param]),
            _ => None,
        };
        let sized_like = sized_like.filter(|&like| module.shape(module.type_of(like)) == module.shape(ty));
        context.grants.insert(
            place,
            Grant { was_tensor: false, exclusive: true, undefined: true, disposable: false, tied, sized_like },
        );
        match plan
            .only_alloc
            .and_then(|buffer| Some((buffer, module.defining_op(buffer)?, module.stated_sizes(buffer)?)))
        {
            Some((buffer, alloc, sizes)) => {
                let (ty, mut builder) = (module.type_of(buffer), module.before(alloc));
                let part: Value =
                    if plan.stays() { builder.reinterpret(place, ty, &sizes) } else { builder.cast(place, ty) };
                module.replace_uses(buffer, part);
                module.erase(alloc);
            }
            None => self.copy_result(module, index, place),
        }
    }

    fn copy_result(&self, module: &mut Module, index: usize, place: Value) {
        for exit in module.returns(self.function) {
            let result = module.operand(exit, index);
            module.before(exit).copy(result, place);
        }
    }

    fn record(&self, module: &mut Module, param: usize, result: usize) {
        let ty = module.int_type(64);
        let number = module.intern_attr(AttrKind::Int(result as i128, ty));
        module.set_signature_attr(self.function, Side::Params, param, "bufsat.result", Some(number));
        if let Choice::OutParam { sizes, .. } = &self.results[result].choice
            && sizes.iter().any(|size| !matches!(size, Term::Int(_)))
        {
            let text = |size: &Term| {
                let text = module.intern(&size.describe(module));
                module.intern_attr(AttrKind::String(text))
            };
            let texts: Vec<Attr> = sizes.iter().map(text).collect();
            let sizes = module.intern_attr(AttrKind::Array(texts));
            module.set_signature_attr(self.function, Side::Params, param, "bufsat.sizes", Some(sizes));
        }
    }

    fn drop_from_signature(&self, module: &mut Module) {
        let function = self.function;
        let kept_results: List<bool> = self.results.iter().map(ResultPlan::stays).collect();
        for exit in module.returns(function) {
            let operands: List<Value> = keep(module.operands(exit), &kept_results);
            module.set_operands(exit, &operands);
        }
        if let Some(entry) = module.entry_block(function, 0) {
            (0..self.kept_params.len())
                .rev()
                .filter(|&index| !self.kept_params[index])
                .for_each(|index| module.remove_arg(entry, index));
        }
        let param_attrs: List<Option<Attr>> = keep(&module.signature_attrs(function, Side::Params), &self.kept_params);
        let result_attrs: List<Option<Attr>> = keep(&module.signature_attrs(function, Side::Results), &kept_results);
        let (inputs, outputs) = module.signature(function);
        module.set_signature(function, keep(inputs, &self.kept_params), keep(outputs, &kept_results));
        module.set_signature_attrs(function, Side::Params, &param_attrs);
        module.set_signature_attrs(function, Side::Results, &result_attrs);
    }
}

/// The items that are flagged, and those past the end of the flags.
fn keep<T: Copy, Kept: FromIterator<T>>(items: &[T], kept: &[bool]) -> Kept {
    items.iter().enumerate().filter(|(index, _)| kept.get(*index) != Some(&false)).map(|(_, &item)| item).collect()
}
