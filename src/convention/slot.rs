//! The decisions that make up a function's convention, and their names.

use crate::dialect::function::Side;
use crate::ir::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Slot {
    /// Which functions have its body.
    Body,
    /// The layout of a memref parameter.
    ParamLayout(usize),
    /// The layout of a memref result.
    ResultLayout(usize),
    /// How a memref parameter reaches the callee.
    Param(usize),
    /// How a memref result reaches the caller.
    Result(usize),
    /// Who supplies the function's temporaries.
    Temporaries,
}

/// A slot of a function.
pub(crate) type Key = (Op, Slot);

/// The slots that are chosen together, in the order of the stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Round {
    Workers,
    Layouts,
    Conventions,
}

impl Slot {
    pub fn round(self) -> Round {
        match self {
            Slot::Body => Round::Workers,
            Slot::ParamLayout(_) | Slot::ResultLayout(_) => Round::Layouts,
            Slot::Param(_) | Slot::Result(_) | Slot::Temporaries => Round::Conventions,
        }
    }

    /// The parameter or result that it is about.
    pub fn position(self) -> Option<(Side, usize)> {
        match self {
            Slot::ParamLayout(index) | Slot::Param(index) => Some((Side::Params, index)),
            Slot::ResultLayout(index) | Slot::Result(index) => Some((Side::Results, index)),
            Slot::Body | Slot::Temporaries => None,
        }
    }

    pub fn name(self) -> String {
        match self {
            Slot::Body => "body".into(),
            Slot::ParamLayout(index) => format!("arg{index}.layout"),
            Slot::ResultLayout(index) => format!("result{index}.layout"),
            Slot::Param(index) => format!("arg{index}"),
            Slot::Result(index) => format!("result{index}"),
            Slot::Temporaries => "temporaries".into(),
        }
    }

    pub fn named(name: &str) -> Option<Slot> {
        let index: usize = name.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or_default();
        let numbered = [Slot::ParamLayout, Slot::ResultLayout, Slot::Param, Slot::Result].map(|kind| kind(index));
        numbered.into_iter().chain([Slot::Body, Slot::Temporaries]).find(|slot| slot.name() == name)
    }
}
