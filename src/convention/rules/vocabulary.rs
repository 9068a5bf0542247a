//! The words of the rule language. notes/rules.md says what each one means.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use crate::ir::{Op, Type, Value};

/// Declares an enum with the name that rule files use for each variant, and perhaps its signature.
macro_rules! words {
    ($(#[$doc:meta])* $kind:ident { $($word:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) enum $kind { $($word,)* }

        impl $kind {
            pub fn name(self) -> &'static str {
                match self { $($kind::$word => $name,)* }
            }

            pub fn named(name: &str) -> Option<$kind> {
                match name { $($name => Some($kind::$word),)* _ => None }
            }
        }
    };
    ($(#[$doc:meta])* $kind:ident { $($word:ident $name:literal ($($argument:ident)*) $result:ident,)* }) => {
        words! { $(#[$doc])* $kind { $($word $name,)* } }

        impl $kind {
            pub const ALL: &[$kind] = &[$($kind::$word,)*];

            pub fn signature(self) -> (&'static [Sort], Sort) {
                match self { $($kind::$word => (&[$(Sort::$argument),*], Sort::$result),)* }
            }
        }
    };
}

words! {
    Sort {
        Value "value",
        Buffer "buffer",
        List "list",
        Text "text",
        Type "type",
        Site "site",
        Fact "fact",
        Slot "slot",
        Choice "choice",
        Test "test",
    }
}

words! {
    /// What e-nodes are made of.
    Symbol {
        Arg "arg" (Value) Value,
        Cast "cast" (Value Type) Value,
        ToTensor "to_tensor" (Value) Value,
        ToMemref "to_memref" (Value Site) Value,
        Alloc "alloc" (Site List) Value,
        Global "global" (Site List) Value,
        View "view" (Text Site Buffer List List) Value,
        Op "op" (Text Site List) Value,
        Call "call" (Text Site List) Value,
        Result "result" (Value Value) Value,
        Buffer "buffer" (Value) Buffer,
        Dim "dim" (Buffer Value) Value,
        Product "product" (Value Value) Value,
        Sum "sum" (Value Value) Value,
        Difference "difference" (Value Value) Value,
        Quotient "quotient" (Value Value) Value,
        Cons "cons" (Value List) List,
        Nil "nil" () List,
        UnknownSizes "unknown-sizes" () List,
        AtMost "at-most" (Value Value) Fact,
        Splits "splits" (Value Value) Fact,

        Return "return" (Value Value List) Slot,
        Param "param" (Value List) Slot,
        Temporaries "temporaries" () Slot,
        ParamLayout "param-layout" (Value) Slot,
        ResultLayout "result-layout" (Value) Slot,
        Body "body" () Slot,
    }
}

words! {
    /// What Rust computes while a rule is matched.
    Builtin {
        Add "+" (Value Value) Value,
        Subtract "-" (Value Value) Value,
        Multiply "*" (Value Value) Value,
        Divide "/" (Value Value) Value,
        Remainder "%" (Value Value) Value,
        ShiftLeft "<<" (Value Value) Value,
        Min "min" (Value Value) Value,
        Max "max" (Value Value) Value,
        Less "<" (Value Value) Test,
        LessOrEqual "<=" (Value Value) Test,
        Greater ">" (Value Value) Test,
        GreaterOrEqual ">=" (Value Value) Test,
        Unequal "!=" (Value Value) Test,
        IsNumber "is-number" (Value) Test,
        Nth "nth" (List Value) Value,
        Length "length" (List) Value,
        AnyOf "any-of" (Text) Text,

        Collected "collected" (Value) Value,
        LowerBound "lower-bound" (Value) Value,
        UpperBound "upper-bound" (Value) Value,
        Smallest "smallest" (List) Value,
        Largest "largest" (List) Value,
        AffineResults "affine-results" (Site List) List,

        ThisFunction "this-function" () Site,
        Callee "callee" (Site) Site,
        Attribute "attribute" (Site Text) Value,
        AttributeText "attribute-text" (Site Text) Text,
        ParamAttribute "param-attribute" (Site Value Text) Value,
        ParamAttributeText "param-attribute-text" (Site Value Text) Text,
        ResultAttribute "result-attribute" (Site Value Text) Value,
        ResultAttributeText "result-attribute-text" (Site Value Text) Text,
        TypeOfOperand "type-of-operand" (Site Value) Type,
        TypeOfResult "type-of-result" (Site Value) Type,
        MakesIndex "makes-index" (Site) Test,
        FunctionName "function-name" () Text,
        ParamSize "param-size" (Value Value) Value,
        ParamBytes "param-bytes" (Value) Value,
        ResultBytes "result-bytes" (Value) Value,
        FirstResult "first-result" (Buffer) Value,
        Returned "returned" (Value) Value,
        ParamType "param-type" (Value) Type,
        ResultType "result-type" (Value) Type,
        Rank "rank" (Type) Value,
        Size "size" (Type Value) Value,
        Shape "shape" (Type) List,
        ElementCount "element-count" (Type) Value,
        ElementType "element-type" (Type) Type,
        MemorySpace "memory-space" (Type) Text,
        TypeText "type-text" (Type) Text,
        IsIdentity "is-identity" (Type) Test,
        FitsNewBuffer "fits-new-buffer" (Type) Test,
        Casts "casts" (Type Type) Test,
        Bounds "bounds" (List List) Test,

        ConstantOperand "constant-operand" (Value) Value,
        TouchedOffset "touched-offset" (Value Value) Value,
        TouchedSize "touched-size" (Value Value) Value,
        TouchedOffsets "touched-offsets" (Value) List,
        TouchedSizes "touched-sizes" (Value) List,
        IsIgnored "is-ignored" (Value) Test,
        IsUnread "is-unread" (Value) Test,
        IsLent "is-lent" (Value) Test,
        IsSometimesOwned "is-sometimes-owned" (Value) Test,
        HasTemporaries "has-temporaries" () Test,
        Packs "packs" () Test,
        IsFixedButCalled "is-fixed-but-called" () Test,
        Disagreement "disagreement" () Text,
        Donor "donor" (Value) Value,
        Destination "destination" (Value) Type,
        ProvenParamType "proven-param-type" (Value) Type,
        ProvenResultType "proven-result-type" (Value) Type,
    }
}

/// The operator of an e-node. egg sorts a class by it, so a literal comes first in its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Head {
    Number(i64),
    Text(Word),
    Type(Type),
    /// The op itself or, if it has no effect, the first op of the same name, attributes and types.
    Site(Op),
    Symbol(Symbol),
    Declared(Word),
    /// A join, or the result of a call, before anything is known of it.
    Opaque(Value),
    /// The join of what several returns give for this result.
    Returned(u32),
    /// A choice for the slot of this number.
    Choice(Word, u32),
}

/// An interned string that sorts by its text, and so not by what was interned first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Word(egg::Symbol);

impl Word {
    pub fn new(text: &str) -> Word {
        Word(text.into())
    }

    pub fn as_str(self) -> &'static str {
        self.0.as_str()
    }
}

impl Ord for Word {
    fn cmp(&self, other: &Word) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Word {
    fn partial_cmp(&self, other: &Word) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// What a rule passes to a predicate that was added with [`RuleSet::add_predicate`](super::RuleSet::add_predicate).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// A number, or a value that is known to be one.
    Number(i64),
    /// A string, the name of the op at a site, or a type as MLIR writes it.
    Text(String),
    /// Anything else.
    Other,
}

#[derive(Clone, Debug)]
pub(crate) enum Function {
    Builtin(Builtin),
    User(Predicate),
}

#[derive(Clone)]
pub(crate) struct Predicate {
    pub arity: usize,
    pub holds: Arc<Holds>,
}

type Holds = dyn Fn(&[Argument]) -> bool + Send + Sync;

impl fmt::Debug for Predicate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Predicate/{}", self.arity)
    }
}
