//! How the module was written. The parser fills this in, and the printer copies text by it.

use cranelift_entity::SecondaryMap;

use super::collections::{Map, Set};
use super::ids::{Attr, Block, Name, Op, Region, Value};
use super::observation::Observations;
use super::type_kinds::{Strided, Type};
use crate::diagnostic::Span;

/// The bytes of an op or a block's label, with the comments that belong to it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Item {
    /// The start of the blank lines and comments before it.
    pub lead: u32,
    pub start: u32,
    pub end: u32,
    /// The end of a comment on its last line, or else `end`.
    pub trail: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Written {
    /// A stage made the op.
    #[default]
    Never,
    /// The syntax of the op around it implies it.
    Implied,
    Custom,
    /// In custom form and without its dialect, as `return` is.
    Unqualified,
    Generic,
    /// In a custom form that bufsat does not know.
    Verbatim,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OpText {
    pub item: Item,
    pub written: Written,
    /// The block that it was written in.
    pub block: Option<Block>,
}

/// All zero for a region that has no braces of its own in the text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RegionText {
    /// Just after `{`.
    pub open: u32,
    /// The end of a comment on the line of `{`, or else `open`.
    pub head: u32,
    /// The end of the last item.
    pub tail: u32,
    /// At `}`.
    pub close: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BlockText {
    pub label: Option<(Name, Item)>,
    /// The white space before its first op that starts a line.
    pub indent: Option<Span>,
}

/// A value's name: `%name`, or `%name#member`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ValueText {
    pub name: Name,
    pub member: Option<u32>,
}

/// A part of a verbatim op's text that may have to be written differently.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hole {
    /// From the start of the op to the start of its name.
    Results,
    Operand(usize),
    Argument(Value),
    Successor(usize),
    /// Between the braces.
    Region(Region),
    /// The function type that states all operands and results.
    Signature,
    /// The type of an operand in `ins(…)` or `outs(…)`.
    OperandType(usize),
    /// The results' types after `outs(…)`, from the white space before their `->` on.
    Arrow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Aliased {
    Type(Type),
    Attr(Attr),
}

/// `#name = …` or `!name = …`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alias {
    pub name: Span,
    pub definition: Span,
    pub meaning: Aliased,
}

#[derive(Clone, Default)]
pub(crate) struct SourceMap {
    pub ops: SecondaryMap<Op, OpText>,
    pub regions: SecondaryMap<Region, RegionText>,
    pub blocks: SecondaryMap<Block, BlockText>,
    pub values: SecondaryMap<Value, Option<ValueText>>,
    /// `loc(…)`, by the start of its op, so that ops made for that op have it too.
    pub locations: Map<u32, Span>,
    pub argument_locations: Map<Value, Span>,
    /// In the order of the text.
    pub holes: Map<Op, Vec<(Span, Hole)>>,
    /// What stood in `<…>`, for ops of other dialects in generic form.
    pub properties: Map<Op, Attr>,
    /// For functions with one parameter a line: what stands before the first, and between two.
    pub parameter_lines: Map<Op, (Span, Span)>,
    /// Ops that stand for several in the text, which is true only of their block as a whole.
    pub reshaped: Set<Op>,
    /// What each `strided<…>` means.
    pub strided_attrs: Map<Attr, Strided>,
    /// The element types of the memrefs that are written.
    pub memref_elements: Set<Type>,
    pub aliases: Vec<Alias>,
    /// Whether text that is kept as written names an alias.
    pub keeps_alias_uses: bool,
    /// The `{-# … #-}` sections.
    pub resources: Vec<Span>,
    /// The strings in those, with their quotes, so that nobody has to search a gigabyte for their ends again.
    pub resource_strings: Vec<Span>,
    /// The parts of those sections that are not printed, in order.
    pub omitted: Vec<Span>,
    /// What a profile says of the ops. Empty without one.
    pub observations: Observations,
}
