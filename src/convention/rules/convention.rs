//! A convention as a rule file declares it: what crosses the boundary, and each side's code. notes/adapters.md
//! describes the language.

use super::code::Code;
use super::vocabulary::{Function, Head, Sort, Symbol};
use crate::dialect::function::Side;

#[derive(Debug, Default)]
pub(crate) struct Convention {
    pub name: String,
    pub file: String,
    pub line: usize,
    /// The declaration on one line, without comments.
    pub text: String,
    pub is_built_in: bool,
    /// Those of the arguments that a rule offers it with.
    pub sorts: Vec<Sort>,
    /// The arguments, and then what the slots' patterns bind.
    pub variables: Vec<String>,
    /// The first is the one that it is offered for. The others can then have no choice of their own.
    pub slots: Vec<Covered>,
    pub conditions: Vec<Condition>,
    /// Variables that are computed from the others.
    pub definitions: Vec<(String, Code)>,
    pub crossings: Vec<Crossing>,
    /// By `Place`.
    pub code: [Vec<Code>; 4],
    /// The receiver of each slot gets the sender's own memory, and no copy.
    pub keeps_buffer: bool,
    pub core: Option<Core>,
    /// What pins and reports call it, and what it means, with variables to fill in.
    pub label: String,
    pub meaning: String,
}

#[derive(Debug)]
pub(crate) struct Covered {
    /// What the code calls the old parameter or result, without `%`.
    pub name: String,
    pub symbol: Symbol,
    /// Per child of the slot's node, the variable that it binds or must equal.
    pub pattern: Vec<Option<usize>>,
}

/// What must hold of an offer.
#[derive(Debug)]
pub(crate) struct Condition {
    pub test: Test,
    pub otherwise: String,
    /// A rule that offers the convention where it fails is unsound. If not, the offer is only of no use there.
    pub is_required: bool,
}

#[derive(Debug)]
pub(crate) enum Test {
    Same(Known, Known),
    Holds(Known),
    Fails(Known),
}

/// A term whose variables are all bound.
#[derive(Debug)]
pub(crate) enum Known {
    Variable(usize),
    Node(Head, Vec<Known>),
    Computed(Function, Vec<Known>),
}

/// A new parameter or result, or a list of them.
#[derive(Debug)]
pub(crate) struct Crossing {
    pub name: String,
    pub side: Side,
    pub types: Code,
    /// The notes that it carries.
    pub notes: Vec<&'static str>,
    /// The callee leaves the result in it.
    pub holds: bool,
    /// Its sizes, for callers outside the module.
    pub sizes: Option<Code>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    CallerBefore,
    CalleeEntry,
    CalleeReturn,
    CallerAfter,
}

/// A part of bufsat that a convention turns on, in place of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Core {
    Scratch,
    Workspace,
    Wrapper,
    Clones,
}

impl Place {
    pub const ALL: [Place; 4] = [Place::CallerBefore, Place::CalleeEntry, Place::CalleeReturn, Place::CallerAfter];

    pub fn name(self) -> &'static str {
        ["caller-before", "callee-entry", "callee-return", "caller-after"][self as usize]
    }
}

impl Convention {
    /// Whether its code, its types or its label need the variable's value.
    pub fn needs(&self, variable: &str) -> bool {
        let types = self.crossings.iter().flat_map(|crossing| std::iter::once(&crossing.types).chain(&crossing.sizes));
        let mut codes = self.code.iter().flatten().chain(self.definitions.iter().map(|(_, code)| code)).chain(types);
        codes.any(|code| code.mentions(variable)) || self.label.contains(variable) || self.meaning.contains(variable)
    }
}
