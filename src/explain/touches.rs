//! Finds the ops that read and write a buffer.

use crate::analysis::buffers::{BaseId, Buffers, Kind, Touch};
use crate::analysis::timeline::Time;
use crate::diagnostic::Span;
use crate::dialect::Role;
use crate::ir::{Module, Op, Value};

/// The touches that one search looks at.
const SCAN_LIMIT: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Touches<'a> {
    pub module: &'a Module,
    pub buffers: &'a Buffers<'a>,
}

impl Touches<'_> {
    pub fn reads(self, touch: Touch) -> bool {
        self.buffers.access(self.module, touch).reads
    }

    pub fn writes(self, touch: Touch) -> bool {
        self.buffers.access(self.module, touch).writes
    }

    pub fn base(self, touch: Touch) -> Option<BaseId> {
        self.buffers.base_of(self.module.used(touch.at()?))
    }

    pub fn is_param(self, base: BaseId) -> bool {
        matches!(self.buffers.base(base).kind, Kind::Param(_))
    }

    pub fn is_global(self, base: BaseId) -> bool {
        self.module.defining_op(self.buffers.base(base).value).is_some_and(|op| self.module.role(op) == Role::GetGlobal)
    }

    pub fn definition(self, base: BaseId) -> Option<Span> {
        let value = self.buffers.base(base).value;
        let op = self.module.defining_op(value).unwrap_or(self.module.block_owner(self.module.defining_block(value)));
        Some(self.module.span(op)).filter(|span| !span.range().is_empty())
    }

    pub fn next_write(self, buffer: Value, after: Op) -> Option<Span> {
        let changes = |touch: Touch| self.writes(touch) || matches!(self.module.role(touch.op), Role::Loop(_));
        self.find(self.buffers.base_of(buffer)?, self.buffers.timeline.of(after).end + 1, Time::MAX, changes)
    }

    pub fn find(self, base: BaseId, from: Time, to: Time, wanted: impl Fn(Touch) -> bool) -> Option<Span> {
        self.first(base, from, to, wanted).map(|touch| self.module.span(touch.op))
    }

    /// Parameters share one group here, since their grants are gone, so each is asked about alone.
    pub fn first(self, base: BaseId, from: Time, to: Time, wanted: impl Fn(Touch) -> bool) -> Option<Touch> {
        let is_about_it = |&touch: &Touch| self.base(touch).is_some_and(|other| other == base || !self.is_param(other));
        self.buffers.touches(base, from..=to).take(SCAN_LIMIT).filter(is_about_it).find(|&touch| wanted(touch))
    }
}
