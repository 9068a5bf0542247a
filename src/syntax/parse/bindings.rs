//! The names that are in scope while a region is read.

use cranelift_entity::SecondaryMap;

use crate::diagnostic::Span;
use crate::ir::{Block, Map, Module, Name, Op, Region, Type, Value};

/// `%name` or `%name#member`, not yet looked up.
#[derive(Clone, Copy)]
pub(in crate::syntax) struct Reference {
    pub name: Name,
    pub member: u32,
    pub span: Span,
}

/// The values of one name have consecutive ids.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub(super) first: Value,
    pub(super) count: u32,
    pub(super) at: u32,
}

/// The blocks of one region. A block has the span of its first use until it is defined.
#[derive(Default)]
pub(super) struct Labels {
    pub(super) region: Option<Region>,
    pub(super) blocks: Map<Name, (Block, Option<Span>)>,
}

pub(super) struct Scope {
    pub(super) bindings: SecondaryMap<Name, Option<Binding>>,
    /// The names that the open regions have defined.
    pub(super) defined: Vec<Name>,
    /// Per name that is used but not yet defined: each member's stand-in and first use.
    pub(super) early: Map<Name, Map<u32, (Value, Span)>>,
    /// An op in no block, whose results are the stand-ins.
    pub(super) stand_ins: Op,
    pub(super) labels: Labels,
}

impl Scope {
    pub fn new(module: &mut Module) -> Scope {
        Scope {
            bindings: SecondaryMap::new(),
            defined: Vec::new(),
            early: Map::default(),
            stand_ins: module.create_op("", &[], &[], Span::default()),
            labels: Labels::default(),
        }
    }

    pub fn is_defined(&self, name: Name) -> bool {
        self.bindings[name].is_some()
    }

    /// Returns what `leave` needs.
    pub fn enter(&mut self, region: Region) -> (usize, Labels) {
        let labels = Labels { region: Some(region), blocks: Map::default() };
        (self.defined.len(), std::mem::replace(&mut self.labels, labels))
    }

    pub fn leave(&mut self, (defined, labels): (usize, Labels)) {
        self.defined.drain(defined..).for_each(|name| self.bindings[name] = None);
        self.labels = labels;
    }
}

/// A block argument, before its block exists.
#[derive(Clone, Copy)]
pub(in crate::syntax) struct Argument {
    pub name: Name,
    pub span: Span,
    pub ty: Type,
    pub location: Option<Span>,
}
