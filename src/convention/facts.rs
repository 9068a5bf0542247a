//! What the analyses know about one function, for rules to ask.

use crate::ir::Type;

/// Who would have to free a result if the function were left as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Ownership {
    #[default]
    Owned,
    Lent,
    SometimesOwned,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ParamFacts {
    /// The body makes no use of it.
    pub is_ignored: bool,
    /// A more specific type that every operand is known to have at run time.
    pub proven: Option<Type>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ResultFacts {
    /// No caller uses it.
    pub is_unread: bool,
    pub ownership: Ownership,
    /// A more specific type that it is known to have at run time.
    pub proven: Option<Type>,
    /// The type of the slices that callers copy it into, if that is not of the identity layout.
    pub destination: Option<Type>,
    /// The parameters that the function is done reading by the time it starts to write the result.
    pub donors: Vec<usize>,
}

/// What the analyses know about one function, for rules to ask through predicates.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// Its signature may change. Otherwise it has no slots, and only lends facts to its callers.
    pub is_changeable: bool,
    pub params: Vec<ParamFacts>,
    pub results: Vec<ResultFacts>,
    /// It, or a function below it, allocates buffers that die before it returns.
    pub has_temporaries: bool,
    /// `--workspace` was given.
    pub packs: bool,
    /// Its signature is fixed, and yet functions of the module call it by name.
    pub is_fixed_but_called: bool,
    /// What its callers disagree on.
    pub disagreements: Vec<&'static str>,
}
