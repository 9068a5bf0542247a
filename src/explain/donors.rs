//! The write and the read that keep a result out of a parameter's buffer.

use super::touches::Touches;
use crate::analysis::buffers::Buffers;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::summarize;
use crate::analysis::timeline::Time;
use crate::convention::Inspection;
use crate::convention::slot::{Key, Slot};
use crate::diagnostic::Span;
use crate::ir::{Map, Module, Op};

/// A result is written while a parameter is still needed.
#[derive(Clone, Copy)]
pub(super) struct Overlap {
    pub write: Span,
    pub read: Span,
}

/// By result slot and parameter. `module` is as it was when the choices were made.
pub(super) fn overlaps(module: &Module, inspection: &Inspection) -> Map<(Key, usize), Overlap> {
    let calls = CallGraph::new(module);
    let context = summarize(module, &calls);
    let mut analyses: Map<Op, Buffers> = Map::default();
    let mut overlaps = Map::default();
    for (&key @ (function, slot), reasoning) in &inspection.slots {
        let Slot::Result(result) = slot else { continue };
        for &param in &reasoning.busy_params {
            let buffers = analyses.entry(function).or_insert_with(|| Buffers::new(module, &calls, &context, function));
            overlaps.extend(overlap(Touches { module, buffers }, result, param).map(|found| ((key, param), found)));
        }
    }
    overlaps
}

fn overlap(touches: Touches, result: usize, param: usize) -> Option<Overlap> {
    let Touches { module, buffers } = touches;
    let function = buffers.timeline.function;
    let param = buffers.base_of(module.params(function)[param])?;
    let in_return = |exit: Op| {
        let result = buffers.base_of(module.operand(exit, result)).filter(|&base| !touches.is_param(base))?;
        let call = module.defining_op(buffers.base(result).value).filter(|&op| buffers.callee(op).is_some());
        let write = call.or_else(|| Some(touches.first(result, 0, Time::MAX, |touch| touches.writes(touch))?.op))?;
        let read_from = |time| touches.find(param, time, Time::MAX, |touch| touches.reads(touch));
        let (own, repeated) = (buffers.timeline.of(write), buffers.lifetime(module, result)?);
        let read = [own.end + 1, own.start, repeated.start].into_iter().find_map(read_from)?;
        Some(Overlap { write: module.span(write), read })
    };
    module.returns(function).into_iter().find_map(in_return)
}
