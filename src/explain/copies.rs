//! Why each copy in the output was made, and what kept it from being removed.
//!
//! Bufferization records its reasons. A later step gives its copy the span of the op that needed
//! it, so that op's role tells the cause, and the output's own liveness tells the conflict.

use std::cmp::Ordering;

use super::note::{Note, Topic, merged};
use super::touches::Touches;
use crate::analysis::buffers::{BaseId, Buffers, Kind, Touch};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::frequency::Frequencies;
use crate::analysis::summary::summarize;
use crate::analysis::timeline::Time;
use crate::bufferize::Reason;
use crate::diagnostic::Span;
use crate::dialect::Role;
use crate::ir::{Map, Module, Op, Value};
use crate::memory::free;
use crate::pipeline::{Options, Outcome};

/// By function. It takes the deallocations out of `output`, since they are no conflicts.
pub(super) fn explain(
    input: &Module,
    output: &mut Module,
    outcome: &Outcome,
    options: &Options,
    functions: &[Op],
) -> Map<Op, Vec<Note>> {
    // The output has been through this once, so it cannot fail.
    _ = free::prepare(output);
    let calls = CallGraph::new(output);
    let context = summarize(output, &calls);
    let frequencies = Frequencies::new(output, &calls, options.cost.guesses());
    let reasons: Map<Op, Reason> = outcome.copies.iter().map(|copy| (copy.op, copy.reason)).collect();
    let of_function = |original: Op, function: Op| {
        let buffers = Buffers::new(output, &calls, &context, function);
        let roles = input.nested_ops(original).into_iter().map(|op| (input.span(op), input.role(op))).collect();
        let inquiry = Inquiry { touches: Touches { module: output, buffers: &buffers }, roles };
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
            story.reasons.push(("cost", format!("about {bytes:.0} bytes, {}", times(runs))));
            let name = output.symbol_name(function);
            let message = format!("{} in @{name}: {}", output.type_text(output.type_of(source)), story.cause);
            Some(Note {
                topic: Topic::Copy,
                function: name.into(),
                message,
                labels: merged(story.labels),
                reasons: story.reasons,
            })
        });
        notes.collect::<Vec<Note>>()
    };
    // A function's worker and clones stand right after it.
    let is_derived = |&op: &Op| op.as_u32() >= input.op_capacity() as u32 && output.role(op) == Role::Function;
    let with_derived = |&original: &Op| {
        let bodies = std::iter::successors(Some(original), |&op| output.next_op(op).filter(is_derived));
        (original, bodies.flat_map(|function| of_function(original, function)).collect())
    };
    functions.iter().map(with_derived).collect()
}

fn as_clone(module: &Module, op: Op) -> Option<(Value, Value)> {
    (module.role(op) == Role::Clone).then(|| (module.operand(op, 0), module.result(op, 0)))
}

fn times(runs: f64) -> String {
    match (runs * 100.0).round() / 100.0 {
        1.0 => "once".into(),
        runs => format!("{runs} times"),
    }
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
    touches: Touches<'a>,
    /// Of the input's ops.
    roles: Map<Span, Role>,
}

impl Inquiry<'_> {
    fn of_bufferization(&self, copy: Copy, reason: Reason) -> Story {
        match reason {
            Reason::Conflict { definition, write, read } => {
                let needed = match read.range().start.cmp(&write.range().start) {
                    Ordering::Less => "read: a later iteration still needs it here",
                    Ordering::Equal => "read: another operand or a later iteration still needs it",
                    Ordering::Greater => "read: it is still needed here",
                };
                Story::new("a write would destroy a value that is read later")
                    .label(definition, "the value is made here")
                    .label(write, "write: it would be overwritten here")
                    .label(read, needed)
            }
            Reason::ReadOnly { definition } => {
                let story = Story::new("a write would change a buffer that is read-only")
                    .label(definition, "not ours to write")
                    .label(self.touches.next_write(copy.target, copy.op), "write: it would be overwritten here");
                match self.touches.buffers.base_of(copy.source) {
                    Some(base) if self.touches.is_param(base) => story
                        .reason("kept", "the caller may still read its argument")
                        .reason("help", "an argument that is marked `bufferization.writable = true` may be written"),
                    _ => story.reason("kept", "the source may be a constant, or belong to code outside the module"),
                }
            }
            Reason::Parallel => Story::new("iterations that run at the same time would write one buffer")
                .label(self.touches.next_write(copy.target, copy.op), "write: each iteration needs a buffer of its own")
                .reason("kept", "the other iterations read the value as it was"),
            Reason::Carried => self
                .overwritten(copy, "a loop would carry a buffer that something else refers to")
                .reason("kept", "the next iteration may write what is carried, so the loop must own it"),
            Reason::Borrowed => {
                self.unforwarded(copy, "the tensor would outlive the contents of the memref it came from")
            }
            Reason::PublicResult => self.unforwarded(copy, "the result of a public function must be a new buffer"),
            Reason::Layout => self.unforwarded(copy, "the op needs a layout that the buffer may not have"),
            Reason::Inherent => self.unforwarded(copy, "the op puts its operand in another buffer"),
            Reason::NotAnalysed => self.overwritten(copy, "the function was not analysed, so every write has a copy"),
        }
    }

    /// Whether the next to write the copy is a call.
    fn donates(&self, copy: Copy) -> bool {
        let writer: Option<Span> = self.touches.next_write(copy.target, copy.op);
        writer.is_some_and(|span| self.roles.get(&span) == Some(&Role::Call))
    }

    fn of_later_step(&self, copy: Copy) -> Story {
        if self.touches.module.role(copy.op) == Role::Clone {
            return Story::new("who must free the buffer is not known until the program runs")
                .reason("help", "describe the ops that it passes through with --ops");
        }
        let is_supplied = self
            .touches
            .buffers
            .base_of(copy.target)
            .is_some_and(|base| matches!(self.touches.buffers.base(base).kind, Kind::Param(_)));
        match self.roles.get(&self.touches.module.span(copy.op)) {
            Some(Role::Call) if self.donates(copy) => {
                self.overwritten(copy, "the callee works in place, and this caller cannot give its operand away")
            }
            Some(Role::Call) => self.unforwarded(copy, "the callee's convention has its caller copy this"),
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
        let story = Story::new(cause)
            .label(self.touches.next_write(copy.target, copy.op), "write: it would be overwritten here");
        let Some(base) = self.touches.buffers.base_of(copy.source) else { return story };
        let (touches @ Touches { module, buffers }, is_ours) = (self.touches, self.touches.buffers.is_ours(base));
        let later = |wanted: &dyn Fn(Touch) -> bool| {
            touches.find(base, buffers.timeline.of(copy.op).end + 1, Time::MAX, |touch| {
                touches.reads(touch) && wanted(touch)
            })
        };
        // What is not ours shares a group with all else that is not, so its aliases say nothing.
        let read = later(&|touch| touches.base(touch) == Some(base))
            .or_else(|| later(&|_| is_ours && !touches.is_param(base)));
        match read {
            _ if touches.is_global(base) => self.with_owner(story, base),
            Some(read) => story.label(read, "read: it is still needed here"),
            None if is_ours && !touches.is_param(base) && buffers.is_live_after(module, base, copy.op) => {
                story.label(module.span(copy.op), "read: the next iteration needs it again")
            }
            None => self.with_owner(story, base),
        }
    }

    /// The source could not be built in the target.
    fn unforwarded(&self, copy: Copy, cause: &'static str) -> Story {
        let (module, buffers, story) = (self.touches.module, self.touches.buffers, Story::new(cause));
        let (Some(from), Some(to)) = (buffers.base_of(copy.source), buffers.base_of(copy.target)) else { return story };
        let now = buffers.timeline.of(copy.op);
        let writes = |touch| buffers.access(module, touch).writes;
        if buffers.family(from).is_pinned || buffers.family(to).is_pinned {
            return story
                .reason("kept", "a buffer escapes, or an op that is not known uses it; --ops describes such ops");
        }
        if !buffers.is_ours(from) || matches!(buffers.base(from).kind, Kind::Param(_)) {
            // A copy into a part or into a caller's buffer stays, whether or not it is changed.
            let could_be_elided = buffers.whole_base(copy.target).is_some() && !self.touches.is_param(to);
            let write = self.touches.next_write(copy.target, copy.op).filter(|_| could_be_elided);
            return self.with_owner(story.label(write, "write: the copy is changed here"), from);
        }
        if buffers.whole_base(copy.source).is_none() {
            return story
                .label(self.touches.definition(from), "the source is part of this buffer")
                .reason("kept", "only a whole buffer can be built in another");
        }
        let first = buffers.all_touches(from).next().map_or(now.start, |touch| touch.time);
        let reads_target = |touch: Touch| touch.op != copy.op && buffers.access(module, touch).reads;
        if let Some(read) = self.touches.find(to, first, now.start, reads_target) {
            let write = self.touches.find(from, first, now.start, writes).or(self.touches.definition(from));
            return story
                .label(write, "write: built in the target, the source would overwrite it here")
                .label(read, "read: the target's old contents are needed here");
        }
        if let Some(write) = self.touches.find(to, first, now.start, |touch| touch.op != copy.op && writes(touch)) {
            return story
                .label(write, "write: the target is written here, while the source is in use")
                .label(module.span(copy.op), "read: the source is needed until here");
        }
        for (changed, other) in [(to, from), (from, to)] {
            let write = self.touches.first(changed, now.end + 1, Time::MAX, writes);
            let read = write.and_then(|write| {
                self.touches.find(other, write.time, Time::MAX, |touch| buffers.access(module, touch).reads)
            });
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
        story.label(self.touches.definition(from), "the source is made here").reason("kept", why)
    }

    fn with_owner(&self, story: Story, base: BaseId) -> Story {
        let why = match self.touches.buffers.base(base).kind {
            Kind::Param(_) => "the source is a parameter, whose buffer is the caller's",
            _ if self.touches.is_global(base) => "the source is a constant or a global",
            _ if self.touches.buffers.group(base).outlives => "the source is still needed after the function returns",
            _ => "the source may be a buffer that the function does not own",
        };
        story.label(self.touches.definition(base), "the source comes from here").reason("kept", why)
    }
}
