//! The buffers that are live at a module's peak.

use std::cmp::Reverse;

use serde::Serialize;

use super::arena::Arena;
use super::peak::{Footprint, workspaces};
use crate::analysis::call_graph::CallGraph;
use crate::ir::{Map, Module, Op, Value};

/// How many buffers are named. Each takes a pass over the text to find its line.
const NAMED: usize = 16;

/// A buffer that is live at the peak.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LiveBuffer {
    /// The function that needs it, without `@`.
    pub function: String,
    /// Its name, with `%`.
    pub name: String,
    /// Its type.
    pub r#type: String,
    /// The line of the input that it comes from.
    pub line: usize,
    /// Its size.
    pub bytes: u64,
}

/// The point at which a module holds most bytes.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct WorstPoint {
    /// The bytes held, with a workspace that the caller supplies.
    pub peak: u64,
    /// No placement of the same buffers, with the ops in the same order, needs fewer.
    pub lower_bound: u64,
    /// The largest of the buffers that are live, in that order.
    pub buffers: Vec<LiveBuffer>,
    /// How many more are live.
    pub omitted: usize,
}

impl std::fmt::Display for LiveBuffer {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let LiveBuffer { function, name, r#type, line, bytes } = self;
        write!(out, "{bytes} bytes: {name} in @{function}, a {type} from line {line}")
    }
}

/// The function with the highest peak, and that peak with the workspaces that its callers outside the module supply.
pub(crate) fn highest(module: &Module, footprints: &Map<Op, Footprint>) -> Option<(Op, u64)> {
    let peak = |function: Op| footprints.get(&function).map(|it| (function, (it.peak + it.supplied).round() as u64));
    module.function_types().into_keys().filter_map(peak).max_by_key(|&(_, peak)| peak)
}

pub(crate) fn worst_point(
    module: &Module,
    footprints: &Map<Op, Footprint>,
    arenas: &Map<Op, Vec<Arena>>,
) -> WorstPoint {
    let (Some((top, peak)), graph) = (highest(module, footprints), CallGraph::new(module)) else {
        return WorstPoint::default();
    };
    let of = |function: Op| arenas.get(&function).into_iter().flatten();
    let (mut live, mut open) = (Vec::<(u64, Op, Value)>::new(), Vec::<(Op, &Arena)>::new());
    open.extend(of(top).take(workspaces(module, top).count()).map(|arena| (top, arena)));
    let (mut next, mut freed) = (Some(top), 0);
    while let Some((function, footprint)) = next.take().and_then(|it| Some((it, footprints.get(&it)?))) {
        let held: Vec<f64> = footprint.held();
        let time: usize = (0..held.len()).rev().max_by(|&a, &b| held[a].total_cmp(&held[b])).unwrap_or(0);
        for lifetime in footprint.lifetimes.iter().filter(|it| it.start <= time && it.end.is_none_or(|end| time < end))
        {
            match (lifetime.buffer, of(function).find(|arena| Some(arena.buffer) == lifetime.buffer)) {
                (_, Some(arena)) => open.push((function, arena)),
                (Some(buffer), None) => live.push((lifetime.bytes as u64, function, buffer)),
                (None, None) if lifetime.bytes < 0.0 => freed += -lifetime.bytes as u64,
                (None, None) => next = graph.callee(lifetime.op),
            }
        }
    }
    let total = |live: &[(u64, Op, Value)]| live.iter().map(|it| it.0).fold(0, u64::saturating_add);
    let mut lower_bound: u64 = total(&live).saturating_sub(freed);
    // An arena may be fullest at another time than the rest, so their bytes do not add up to a bound.
    for outermost in open {
        let (first, mut pending) = (live.len(), vec![outermost]);
        while let Some((function, arena)) = pending.pop() {
            for part in arena.fullest() {
                let is_it = |inner: &&Arena| module.type_of(inner.buffer) == module.type_of(part.buffer);
                match part.callee.and_then(|callee| Some((callee, of(callee).find(is_it)?))) {
                    Some(inner) => pending.push(inner),
                    None => live.push((part.bytes, function, part.buffer)),
                }
            }
        }
        lower_bound = lower_bound.max(total(&live[first..]));
    }
    live.sort_by_key(|it| Reverse(it.0));
    let name = |&(bytes, function, buffer): &(u64, Op, Value)| LiveBuffer {
        function: module.symbol_name(function).into(),
        name: module.value_text(buffer),
        r#type: module.type_text(module.type_of(buffer)),
        line: module.span(module.definer(buffer)).line_and_column(module.source()).0,
        bytes,
    };
    let buffers: Vec<LiveBuffer> = live.iter().take(NAMED).map(name).collect();
    WorstPoint { peak, lower_bound: lower_bound.min(peak), omitted: live.len() - buffers.len(), buffers }
}
