//! How an arena is divided, for reports.

use crate::ir::{Op, Value};

#[derive(Clone, Debug)]
pub(crate) struct Arena {
    /// Its allocation, which a parameter may have replaced since.
    pub buffer: Value,
    pub bytes: u64,
    /// The most bytes of its parts that are live at once.
    pub lower_bound: u64,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    /// The allocation that it replaced.
    pub buffer: Value,
    /// The function whose arena it is, if it is one.
    pub callee: Option<Op>,
    pub offset: u64,
    pub bytes: u64,
    /// Both moments are included.
    pub start: u32,
    pub end: u32,
}

impl Arena {
    /// The parts that are live when most bytes are.
    pub fn fullest(&self) -> impl Iterator<Item = &Part> {
        let ends = |part: &Part| [(part.start, false, part.bytes), (part.end, true, part.bytes)];
        let mut events: Vec<(u32, bool, u64)> = self.parts.iter().flat_map(ends).collect();
        events.sort_unstable();
        let mut live: u64 = 0;
        let worst = events.into_iter().find(|&(_, is_end, bytes)| {
            live = if is_end { live - bytes } else { live + bytes };
            live == self.lower_bound
        });
        self.parts.iter().filter(move |part| worst.is_some_and(|(time, ..)| part.start <= time && time <= part.end))
    }
}
