//! The bytes that a function holds at each moment, before its deallocations are placed.

use super::policy::Policy;
use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::analysis::timeline::{Interval, Time};
use crate::dialect::Role;
use crate::ir::{Map, Module, Op};

/// By function, the most bytes that a call allocates at one time, its results included.
pub(crate) type Peaks = Map<Op, f64>;

/// So many bytes, held for so long.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Reservation {
    pub span: Interval,
    pub bytes: f64,
}

impl Reservation {
    /// What one buffer holds if it serves for both.
    pub fn merged(self, other: Reservation) -> Reservation {
        let span = Interval { start: self.span.start.min(other.span.start), end: self.span.end.max(other.span.end) };
        Reservation { span, bytes: self.bytes.max(other.bytes) }
    }
}

/// A segment tree over time. Node 1 is the root, and node `n` has the children `2n` and `2n + 1`.
pub(super) struct Pressure {
    /// Per node, the bytes that are held throughout its span and not counted above it.
    held: Vec<f64>,
    /// Per node, the most bytes that it and the nodes below it hold at one moment.
    highest: Vec<f64>,
    whole: Interval,
}

impl Pressure {
    /// It starts with what callees hold during their calls.
    pub fn of_calls(module: &Module, buffers: &Buffers, policy: Policy, peaks: &Peaks) -> Pressure {
        let mut pressure = Pressure::new(buffers.timeline.of(buffers.timeline.function).end);
        for &call in buffers.timeline.ops.iter().filter(|&&op| module.role(op) == Role::Call) {
            let bytes: f64 = held_by_callee(module, buffers, policy, peaks, call);
            pressure.reserve(Reservation { span: buffers.timeline.of(call), bytes });
        }
        pressure
    }

    fn new(end: Time) -> Pressure {
        let leaves: Time = (end + 1).next_power_of_two();
        let nodes: Vec<f64> = vec![0.0; 2 * leaves as usize];
        Pressure { held: nodes.clone(), highest: nodes, whole: Interval { start: 0, end: leaves - 1 } }
    }

    pub fn peak(&self) -> f64 {
        self.highest[1]
    }

    pub fn reserve(&mut self, reservation: Reservation) {
        self.add(1, self.whole, reservation);
    }

    pub fn release(&mut self, reservation: Reservation) {
        self.reserve(Reservation { bytes: -reservation.bytes, ..reservation });
    }

    /// By how much the peak would rise if `new` took the place of `old`, which lie within it.
    pub fn rise(&self, old: [Option<Reservation>; 2], new: Reservation) -> f64 {
        let old = || old.iter().flatten();
        let cuts = || old().flat_map(|part| [part.span.start, part.span.end + 1]).chain([new.span.start]);
        let after = |start: Time| {
            let end: Time = cuts().filter(|&cut| cut > start).min().map_or(new.span.end, |cut| cut - 1);
            let freed: f64 = old().filter(|part| part.span.contains(start)).map(|part| part.bytes).sum();
            self.highest_in(1, self.whole, Interval { start, end }) + new.bytes - freed
        };
        cuts().filter(|&cut| cut <= new.span.end).map(after).fold(self.peak(), f64::max) - self.peak()
    }

    fn add(&mut self, node: usize, own: Interval, reservation: Reservation) {
        let Reservation { span, bytes } = reservation;
        if span.start <= own.start && own.end <= span.end {
            self.held[node] += bytes;
            self.highest[node] += bytes;
        } else if span.start <= own.end && own.start <= span.end {
            children(node, own).into_iter().for_each(|(child, half)| self.add(child, half, reservation));
            self.highest[node] = self.held[node] + self.highest[2 * node].max(self.highest[2 * node + 1]);
        }
    }

    fn highest_in(&self, node: usize, own: Interval, span: Interval) -> f64 {
        if span.start <= own.start && own.end <= span.end {
            self.highest[node]
        } else if span.start <= own.end && own.start <= span.end {
            let [left, right] = children(node, own).map(|(child, half)| self.highest_in(child, half, span));
            self.held[node] + left.max(right)
        } else {
            f64::NEG_INFINITY
        }
    }
}

fn children(node: usize, Interval { start, end }: Interval) -> [(usize, Interval); 2] {
    let middle: Time = start.midpoint(end);
    [(2 * node, Interval { start, end: middle }), (2 * node + 1, Interval { start: middle + 1, end })]
}

/// Whether the base is memory that the function or a callee of it allocates.
pub(super) fn is_allocated(buffers: &Buffers, base: BaseId) -> bool {
    match buffers.base(base).kind {
        Kind::Alloc | Kind::CallResult => true,
        Kind::UniqueJoin => buffers.base(base).origin.fresh,
        Kind::Param(_) | Kind::Other => false,
    }
}

/// What the callee holds at its peak, besides its results.
pub(super) fn held_by_callee(module: &Module, buffers: &Buffers, policy: Policy, peaks: &Peaks, call: Op) -> f64 {
    let Some(peak) = buffers.graph.callee(call).and_then(|callee| peaks.get(&callee)) else { return 0.0 };
    let results = module.results(call).iter().filter(|&&result| module.is_memref(result));
    (peak - results.map(|&result| policy.frequencies.bytes(module, result)).sum::<f64>()).max(0.0)
}

/// The peak of a function whose allocations stand where they will stay.
pub(super) fn peak(module: &Module, buffers: &Buffers, policy: Policy, peaks: &Peaks) -> f64 {
    let mut pressure: Pressure = Pressure::of_calls(module, buffers, policy, peaks);
    for base in buffers.ids().filter(|&base| is_allocated(buffers, base)) {
        let value = buffers.base(base).value;
        let start: Time = buffers.timeline.defined_at(module, value);
        let span = Interval { start, end: buffers.release(module, base).unwrap_or(start) };
        pressure.reserve(Reservation { span, bytes: policy.frequencies.bytes(module, value) });
    }
    pressure.peak()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_buffer_raises_the_peak_only_by_what_does_not_fit_under_it() {
        let reserve = |start: Time, end: Time, bytes: f64| Reservation { span: Interval { start, end }, bytes };
        let (early, late, last) = (reserve(1, 2, 30.0), reserve(9, 10, 20.0), reserve(13, 14, 25.0));
        let mut pressure = Pressure::new(14);
        [early, reserve(4, 6, 90.0), reserve(6, 7, 10.0), late, last].into_iter().for_each(|it| pressure.reserve(it));
        assert_eq!(pressure.peak(), 100.0);
        assert_eq!(pressure.rise([Some(early), Some(late)], early.merged(late)), 30.0);
        assert_eq!(pressure.rise([Some(late), Some(last)], late.merged(last)), 0.0);
        pressure.release(reserve(4, 6, 90.0));
        assert_eq!(pressure.rise([Some(early), Some(late)], early.merged(late)), 10.0);
    }
}
