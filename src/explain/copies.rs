//! Why each copy in the output was made, and what kept it from being removed.
//!
//! Bufferization records its reasons. A later step gives its copy the span of the op that needed
//! it, so that op's role tells the cause, and the output's own liveness tells the conflict.

use super::{Note, Topic};
use crate::analysis::buffers::{BaseId, Buffers, Kind, Touch};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::frequency::Frequencies;
use crate::analysis::summary::Summaries;
use crate::analysis::timeline::Time;
use crate::bufferize::Reason;
use crate::diagnostic::Span;
use crate::dialect::Role;
use crate::ir::{Map, Module, Op, Value};
use crate::memory::free;
use crate::pipeline::{Options, Outcome};

/// The touches that one search for a conflict looks at.
const SCAN_LIMIT: usize = 256;

/// By function. It takes the deallocations out of `output`, since they are no conflicts.
pub(super) fn explain(
    input: &Module,
    output: &mut Module,
    outcome: &Outcome,
    options: &Options,
    functions: &[Op],
) -> Map<Op, Vec<Note>> {
    let calls = CallGraph::new(output);
    free::strip(output, &calls);
    let context = Summaries::new(output, &calls).into_context();
    let frequencies = Frequencies::new(output, &calls, options.guesses());
    let reasons: Map<Op, Reason> = outcome.copies.iter().map(|copy| (copy.op, copy.reason)).collect();
    let of_function = |&function: &Op| {
        let buffers = Buffers::new(output, &calls, &context, function);
        let roles = input.nested_ops(function).into_iter().map(|op| (input.span(op), input.role(op))).collect();
        let inquiry = Inquiry { module: output, buffers: &buffers, roles };
        let notes = buffers.timeline.ops.iter().filter_map(|&op| {
            let (source, target) = output.as_copy(op).or_else(|| as_clone(output, op))?;
            let copy = Copy { op, source, target };
            let is_written = op.as_u32() < input.op_capacity() as u32;
            let mut story = match reasons.get(&op) {
                Some(&reason) => inquiry.of_bufferization(copy, reason),
                None if is_written => inquiry.unforwarded(copy, "the input asks for it"),
                None => inquiry.of_later_step(copy),
            };
            story.labels.insert(0, (output.span(op), "copied for this op".into()));
            let (bytes, runs) = (frequencies.bytes(output, source), frequencies.of(output, function, op));
            story.reasons.push(("cost", format!("about {bytes:.0} bytes, {} times", (runs * 100.0).round() / 100.0)));
            let name = input.symbol_name(function);
            let message = format!("{} in @{name}: {}", output.type_text(output.type_of(source)), story.cause);
            Some(Note {
                topic: Topic::Copy,
                function: name.into(),
                message,
                labels: merged(story.labels),
                reasons: story.reasons,
            })
        });
        (function, notes.collect())
    };
    functions.iter().map(of_function).collect()
}

fn as_clone(module: &Module, op: Op) -> Option<(Value, Value)> {
    (module.role(op) == Role::Clone).then(|| (module.operand(op, 0), module.result(op, 0)))
}

/// One label per place.
fn merged(labels: Vec<(Span, String)>) -> Vec<(Span, String)> {
    let mut merged: Vec<(Span, String)> = Vec::new();
    for (span, label) in labels {
        match merged.iter_mut().find(|earlier| earlier.0 == span) {
            Some(earlier) => earlier.1 = format!("{}; {label}", earlier.1),
            None => merged.push((span, label)),
        }
    }
    merged
}

#[derive(Clone, Copy)]
struct Copy {
    op: Op,
    source: Value,
    target: Value,
}

struct Story {
    cause: &'static str,
    labels: Vec<(Span, String)>,
    reasons: Vec<(&'static str, String)>,
}

impl Story {
    fn new(cause: &'static str) -> Story {
        Story { cause, labels: Vec::new(), reasons: Vec::new() }
    }

    fn label(mut self, span: impl Into<Option<Span>>, label: &str) -> Story {
        self.labels.extend(span.into().map(|span| (span, label.into())));
        self
    }

    fn reason(mut self, kind: &'static str, reason: &str) -> Story {
        self.reasons.push((kind, reason.into()));
        self
    }
}

struct Inquiry<'a> {
    module: &'a Module,
    buffers: &'a Buffers<'a>,
    /// Of the input's ops.
    roles: Map<Span, Role>,
}

impl Inquiry<'_> {
    fn of_bufferization(&self, copy: Copy, reason: Reason) -> Story {
        match reason {
            Reason::Conflict { definition, write, read } => {
                Story::new("a write would destroy a value that is read later")
                    .label(definition, "the value is made here")
                    .label(write, "write: it would be overwritten here")
                    .label(read, "read: it is still needed here")
            }
            Reason::ReadOnly { definition } => {
                Story::new("the buffer is a constant, or belongs to a caller outside the module")
                    .label(definition, "not ours to write")
                    .label(self.next_write(copy.target, copy.op), "write: it would be overwritten here")
                    .reason("help", "an argument that is marked `bufferization.writable = true` may be written")
            }
            Reason::Parallel => Story::new("iterations that run at the same time would write one buffer")
                .label(self.next_write(copy.target, copy.op), "write: each iteration needs a buffer of its own"),
            Reason::Carried => self.overwritten(copy, "a loop would carry a buffer that something else refers to"),
            Reason::PublicResult => self.unforwarded(copy, "the result of a public function must be a new buffer"),
            Reason::Layout => self.unforwarded(copy, "the op needs a layout that the buffer may not have"),
            Reason::Inherent => self.unforwarded(copy, "the op puts its operand in another buffer"),
            Reason::NotAnalysed => self.overwritten(copy, "the function was not analysed, so every write has a copy"),
        }
    }

    fn of_later_step(&self, copy: Copy) -> Story {
        if self.module.role(copy.op) == Role::Clone {
            return Story::new("who must free the buffer is not known until the program runs")
                .reason("help", "describe the ops that it passes through with --ops");
        }
        let is_supplied = self
            .buffers
            .base_of(copy.target)
            .is_some_and(|base| matches!(self.buffers.base(base).kind, Kind::Param(_)));
        match self.roles.get(&self.module.span(copy.op)) {
            Some(Role::Call) => {
                self.overwritten(copy, "the callee works in place, and this caller cannot give its operand away")
            }
            Some(Role::Loop(_)) => {
                self.overwritten(copy, "the loop overwrites its buffers in turn, and cannot have its initial value's")
            }
            Some(Role::Return) if is_supplied => {
                self.unforwarded(copy, "the result must end in the buffer that the caller supplies")
            }
            Some(Role::Return) => self.unforwarded(copy, "the caller frees the result, so it must be a new buffer"),
            Some(Role::Yield | Role::Branch) => {
                self.unforwarded(copy, "the other paths build their value in place, and this one must join them")
            }
            _ => self.unforwarded(copy, "the op puts its operand in another buffer"),
        }
    }

    /// The target is written while the source is still needed.
    fn overwritten(&self, copy: Copy, cause: &'static str) -> Story {
        let story =
            Story::new(cause).label(self.next_write(copy.target, copy.op), "write: it would be overwritten here");
        let Some(base) = self.buffers.base_of(copy.source) else { return story };
        let end = self.buffers.timeline.of(copy.op).end;
        match self.find(base, end + 1, Time::MAX, |touch| self.buffers.access(self.module, touch).reads) {
            Some(read) => story.label(read, "read: it is still needed here"),
            None if self.buffers.is_ours(base) && self.buffers.is_live_after(self.module, base, copy.op) => {
                story.label(self.module.span(copy.op), "read: the next iteration needs it again")
            }
            None => self.with_owner(story, base),
        }
    }

    /// The source could not be built in the target.
    fn unforwarded(&self, copy: Copy, cause: &'static str) -> Story {
        let (module, buffers, story) = (self.module, self.buffers, Story::new(cause));
        let (Some(from), Some(to)) = (buffers.base_of(copy.source), buffers.base_of(copy.target)) else { return story };
        let now = buffers.timeline.of(copy.op);
        let writes = |touch| buffers.access(module, touch).writes;
        if buffers.family(from).is_pinned || buffers.family(to).is_pinned {
            return story
                .reason("kept", "a buffer escapes, or an op that is not known uses it; --ops describes such ops");
        }
        if !buffers.is_ours(from) || matches!(buffers.base(from).kind, Kind::Param(_)) {
            let story = story.label(self.next_write(copy.target, copy.op), "write: the copy is changed here");
            return self.with_owner(story, from);
        }
        if buffers.whole_base(copy.source).is_none() {
            return story
                .label(self.definition(from), "the source is part of this buffer")
                .reason("kept", "only a whole buffer can be built in another");
        }
        let first = buffers.all_touches(from).next().map_or(now.start, |touch| touch.time);
        let reads_target = |touch: Touch| touch.op != copy.op && buffers.access(module, touch).reads;
        if let Some(read) = self.find(to, first, now.start, reads_target) {
            let write = self.find(from, first, now.start, writes).or(self.definition(from));
            return story
                .label(write, "write: built in the target, the source would overwrite it here")
                .label(read, "read: the target's old contents are needed here");
        }
        if let Some(write) = self.find(to, first, now.start, |touch| touch.op != copy.op && writes(touch)) {
            return story
                .label(write, "write: the target is written here, while the source is in use")
                .label(module.span(copy.op), "read: the source is needed until here");
        }
        for (changed, other) in [(to, from), (from, to)] {
            let write = self.first(changed, now.end + 1, Time::MAX, writes);
            let read = write
                .and_then(|write| self.find(other, write.time, Time::MAX, |touch| buffers.access(module, touch).reads));
            if let (Some(write), Some(read)) = (write, read) {
                return story
                    .label(module.span(write.op), "write: one of the two is changed here")
                    .label(read, "read: the other is still needed here");
            }
        }
        let why = match buffers.base(from).kind {
            Kind::CallResult => "the callee allocates the source; the choice for its result says why",
            Kind::UniqueJoin => "the source comes out of a loop or a branch that cannot work in the target",
            _ if buffers.group(from).flows => "the source is also returned, or carried on by a loop or a branch",
            _ if buffers.is_live_after(module, from, copy.op) => {
                "the source is used again, in a later iteration or on another path"
            }
            _ => {
                "the target is not yet available where the source is first written, or has a layout that its users reject"
            }
        };
        story.label(self.definition(from), "the source is made here").reason("kept", why)
    }

    fn with_owner(&self, story: Story, base: BaseId) -> Story {
        let why = match self.buffers.base(base).kind {
            Kind::Param(_) => "the source is a parameter, whose buffer is the caller's",
            _ if self.buffers.group(base).outlives => "the source is still needed after the function returns",
            _ => "the source is a constant, or may be a buffer that the function does not own",
        };
        story.label(self.definition(base), "the source comes from here").reason("kept", why)
    }

    fn definition(&self, base: BaseId) -> Option<Span> {
        let value = self.buffers.base(base).value;
        let op = self.module.defining_op(value).unwrap_or(self.module.block_owner(self.module.defining_block(value)));
        Some(self.module.span(op)).filter(|span| !span.range().is_empty())
    }

    fn next_write(&self, buffer: Value, copy: Op) -> Option<Span> {
        let changes = |touch: Touch| {
            self.buffers.access(self.module, touch).writes || matches!(self.module.role(touch.op), Role::Loop(_))
        };
        self.find(self.buffers.base_of(buffer)?, self.buffers.timeline.of(copy).end + 1, Time::MAX, changes)
    }

    fn find(&self, base: BaseId, from: Time, to: Time, wanted: impl Fn(Touch) -> bool) -> Option<Span> {
        self.first(base, from, to, wanted).map(|touch| self.module.span(touch.op))
    }

    /// Parameters share one group here, since their grants are gone, so each is asked about alone.
    fn first(&self, base: BaseId, from: Time, to: Time, wanted: impl Fn(Touch) -> bool) -> Option<Touch> {
        let is_param = |base: BaseId| matches!(self.buffers.base(base).kind, Kind::Param(_));
        let is_about_it = |touch: &Touch| {
            let touched = touch.at().and_then(|at| self.buffers.base_of(self.module.used(at)));
            touched.is_some_and(|touched| touched == base || !is_param(touched))
        };
        self.buffers.touches(base, from..=to).take(SCAN_LIMIT).filter(is_about_it).find(|&touch| wanted(touch))
    }
}
