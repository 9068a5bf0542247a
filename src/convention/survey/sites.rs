//! What a function does with the buffers of its calls, and which temporaries it has.

use super::callers::destination;
use super::results::is_scalar;
use super::surveyor::Surveyor;
use crate::analysis::buffers::{BaseId, Kind};
use crate::dialect::Role;
use crate::ir::{Few, List, Module, Op, RegionKind, Type, Value};

/// Some temporaries.
#[derive(Clone, Copy, Default)]
pub(in crate::convention) struct Supply {
    pub count: f64,
    pub bytes: f64,
}

impl Supply {
    pub fn max(self, other: Supply) -> Supply {
        Supply { count: self.count.max(other.count), bytes: self.bytes.max(other.bytes) }
    }
}

/// Whether an operand may be overwritten by the call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::convention) enum Disposal {
    Live,
    /// It dies, and is the caller's own.
    Local,
    /// It dies, and lies in this parameter, which the caller may overwrite or not.
    Param {
        index: usize,
        is_disposable: bool,
    },
}

/// What becomes of one result of a call.
pub(in crate::convention) struct Buffer {
    /// The result of the caller whose parameter could take its place.
    pub forwarded_to: Option<usize>,
    /// The results of the caller that it is.
    pub returned_as: Few<usize>,
    /// The type of the place that it is copied to, if it could be built there.
    pub destination: Option<Type>,
    /// It lives no longer than the caller's call, so one buffer could serve each time.
    pub is_temporary: bool,
    pub is_scalar: bool,
}

pub(in crate::convention) struct Site {
    pub callee: Op,
    pub frequency: f64,
    /// How often what it needs would be allocated, outside all sequential loops.
    pub hoisted_frequency: f64,
    /// No parallel or unknown region is around it.
    pub reaches_entry: bool,
    pub operands: List<Disposal>,
    pub results: Vec<Buffer>,
}

impl Surveyor<'_> {
    pub fn site(&self, module: &mut Module, call: Op) -> Option<Site> {
        let buffers = self.buffers;
        let values: Vec<Value> = module.results(call).to_vec();
        let result = |value: Value| {
            let base = buffers.base_of(value).filter(|&base| buffers.base(base).value == value);
            let new: Option<BaseId> = base.filter(|&base| buffers.base(base).kind == Kind::CallResult);
            let returns = module.uses(value).iter().filter(|at| module.role(at.op) == Role::Return);
            Buffer {
                forwarded_to: base.and_then(|base| self.returned.get(&base)).copied(),
                returned_as: returns.map(|at| at.index()).collect(),
                destination: new.and_then(|base| destination(module, buffers, base)).map(|(_, ty)| ty),
                is_temporary: base
                    .is_some_and(|base| !buffers.family(base).is_returned && !buffers.family(base).is_pinned),
                is_scalar: is_scalar(module, value),
            }
        };
        let results: Vec<Buffer> = values.into_iter().map(result).collect();
        Some(Site {
            callee: buffers.graph.callee(call)?,
            frequency: self.frequency(module, call),
            hoisted_frequency: self.hoisted_frequency(module, call),
            reaches_entry: buffers.timeline.barrier(module, call) == buffers.timeline.function,
            operands: module.operands(call).iter().map(|&operand| self.disposal(module, call, operand)).collect(),
            results,
        })
    }

    fn hoisted_frequency(&self, module: &Module, op: Op) -> f64 {
        let is_sequential = |op: &Op| matches!(module.region_kind(*op), RegionKind::Once | RegionKind::Repeat);
        let outermost: Op = module.ancestors(op).take_while(is_sequential).last().unwrap_or(op);
        let entry = module.blocks(module.region_of(module.block_of(outermost)))[0];
        [op, outermost]
            .into_iter()
            .chain(module.last_op(entry))
            .map(|op| self.frequency(module, op))
            .fold(f64::INFINITY, f64::min)
    }

    fn disposal(&self, module: &Module, call: Op, operand: Value) -> Disposal {
        let (buffers, during) = (self.buffers, self.buffers.timeline.of(call));
        let Some(base) = buffers.whole_base(operand) else { return Disposal::Live };
        let dies = buffers.touches(base, during.start..=during.end).nth(1).is_none()
            && !buffers.is_touched_from(module, base, call, during.end);
        match buffers.base(base).kind {
            Kind::Param(index) if dies && !buffers.group(base).is_shared => {
                Disposal::Param { index, is_disposable: buffers.is_ours(base) }
            }
            _ if dies && buffers.is_ours(base) => Disposal::Local,
            _ => Disposal::Live,
        }
    }

    /// What the allocations that a caller could supply cost over all runs, and what it would supply for them and for
    /// the results of the `sites`.
    pub fn temporaries(&self, module: &Module, sites: &[Site]) -> (f64, Supply) {
        let (buffers, mut cost, mut supply) = (self.buffers, 0.0, Supply::default());
        let mut largest_result: Option<f64> = None;
        for base in buffers.ids().filter(|base| !self.returned.contains_key(base)) {
            let (value, kind) = (buffers.base(base).value, buffers.base(base).kind);
            let is_own: bool = kind == Kind::CallResult
                || (kind == Kind::Alloc && self.hosts.get(&base).is_none_or(|&host| host == base));
            let Some(def) = is_own.then(|| module.defining_op(value)).flatten() else { continue };
            // Packing also takes a buffer that meets a borrowed one in a join, or is pinned by its type.
            let is_carried: bool = (buffers.is_ours(base) || (self.policy.packs && !buffers.family(base).is_exposed))
                && !buffers.family(base).is_returned
                && buffers.timeline.barrier(module, def) == buffers.timeline.function;
            let (bytes, is_movable) = (
                self.policy.frequencies.bytes(module, value),
                is_carried || self.carried.reaches_entry(module, buffers, base, def),
            );
            if kind == Kind::Alloc && (is_movable || buffers.family(base).is_returned) {
                supply = Supply { count: supply.count + 1.0, bytes: supply.bytes + bytes };
                cost += f64::from(is_movable)
                    * self.hoisted_frequency(module, def)
                    * self.policy.model.allocating(module, module.type_of(value), bytes);
            } else if is_movable && !sites.is_empty() {
                largest_result = Some(largest_result.map_or(bytes, |largest| largest.max(bytes)));
            }
        }
        (cost, largest_result.map_or(supply, |bytes| Supply { count: supply.count + 1.0, bytes: supply.bytes + bytes }))
    }
}
