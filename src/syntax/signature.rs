//! A row's signature, compiled: its groups of operands and results, attributes and regions.

use std::ops::Range;

use smallvec::SmallVec;

use crate::ir::{Module, Op};

pub(super) const SEGMENTS: &str = "operandSegmentSizes";

/// The kinds of `memref.atomic_rmw` and `affine.parallel`, as MLIR 22 numbers them.
pub(super) const REDUCTIONS: &str =
    "addf|addi|andi|assign|maximumf|maxnumf|maxs|maxu|minimumf|minnumf|mins|minu|mulf|muli|ori|xori";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arity {
    One,
    Optional,
    Many,
}

/// What a group's types must be. `Int`, `Float` and `Bool` admit vectors and tensors of such.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Any,
    Index,
    I1,
    Int,
    /// One integer of any signedness, or an `index`.
    AnyInt,
    Float,
    Bool,
    Complex,
    Vector,
    Tensor,
    AnyTensor,
    MemRef,
    AnyMemRef,
    Shaped,
    Function,
}

/// How a type follows from another group's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    Same,
    Element,
    /// `i1`, in the other's shape.
    Bool,
    /// A complex number's parts.
    Part,
    /// The tensor of a memref's shape.
    Tensor,
}

/// How many members a group or a list has.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Rank(usize),
    /// The `?` sizes of a group's type.
    Dynamic(usize),
    Elements(usize),
    Members(usize),
    /// The dynamic entries of a list of numbers.
    Holes(&'static str),
    /// The dimensions and symbols of a map or set.
    Inputs(&'static str),
}

pub(super) struct Group {
    pub name: &'static str,
    pub arity: Arity,
    pub class: Class,
    pub follows: Option<(Relation, usize)>,
    pub count: Option<Count>,
}

/// What an attribute holds, and so how it is written in a custom form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Any,
    /// Written as this keyword.
    Unit(&'static str),
    /// An integer of this many bits; zero for `index`.
    Int(u32),
    Bool,
    Ints(u32),
    String,
    /// A string that is written as a symbol.
    Name,
    Symbol,
    Type,
    Array,
    Map,
    Maps,
    Set,
    /// One of the keywords between bars, stored as its position in an integer of this many bits.
    Enum(&'static str, u32),
    /// `#prefix<…>`, written without the prefix.
    Flags(&'static str),
    /// `#prefix word>`, written as the word.
    Word(&'static str),
    /// The `iterator_type`s of this dialect, written as strings.
    Iterators(&'static str),
}

pub(super) struct AttrSpec {
    pub name: &'static str,
    pub is_optional: bool,
    pub holds: Holds,
    pub count: Option<Count>,
}

#[derive(Clone, Copy)]
pub(super) struct RegionSpec {
    /// Empty if blocks need none.
    pub terminator: &'static str,
    /// The custom form may leave the terminator out.
    pub implies_terminator: bool,
    /// It is printed all the same.
    pub shows_terminator: bool,
    pub may_be_empty: bool,
    pub may_branch: bool,
    /// Stands for any number of regions.
    pub repeats: bool,
}

#[derive(Default)]
pub(super) struct Signature {
    /// The operands, then the results.
    pub groups: Vec<Group>,
    pub first_result: usize,
    pub attrs: Vec<AttrSpec>,
    pub regions: Vec<RegionSpec>,
    /// The number of successors, or None for one or more.
    pub successors: Option<usize>,
    /// Further checks, and their arguments.
    pub rules: Vec<(&'static str, Vec<&'static str>)>,
    pub has_segments: bool,
}

/// Per group, its positions among the op's operands or results.
pub(super) type Ranges = SmallVec<[Range<usize>; 6]>;

fn split(text: &'static str, separator: char) -> (&'static str, &'static str) {
    text.split_once(separator).unwrap_or((text, ""))
}

/// `name(argument)`.
pub(super) fn call(text: &'static str) -> (&'static str, &'static str) {
    split(text.trim_end_matches(')'), '(')
}

fn class(text: &str) -> Class {
    match text {
        "" => Class::Any,
        "index" => Class::Index,
        "i1" => Class::I1,
        "int" => Class::Int,
        "any_int" => Class::AnyInt,
        "float" => Class::Float,
        "bool" => Class::Bool,
        "complex" => Class::Complex,
        "vector" => Class::Vector,
        "tensor" => Class::Tensor,
        "any_tensor" => Class::AnyTensor,
        "memref" => Class::MemRef,
        "any_memref" => Class::AnyMemRef,
        "shaped" => Class::Shaped,
        "function" => Class::Function,
        _ => unreachable!("a row names the class `{text}`"),
    }
}

fn holds(text: &'static str, name: &'static str) -> Holds {
    match call(text) {
        ("", _) => Holds::Any,
        ("unit", "") => Holds::Unit(name),
        ("unit", keyword) => Holds::Unit(keyword),
        ("int", _) => Holds::Int(64),
        ("int32", _) => Holds::Int(32),
        ("index", _) => Holds::Int(0),
        ("bool", _) => Holds::Bool,
        ("ints", _) => Holds::Ints(64),
        ("ints32", _) => Holds::Ints(32),
        ("string", _) => Holds::String,
        ("name", _) => Holds::Name,
        ("symbol", _) => Holds::Symbol,
        ("type", _) => Holds::Type,
        ("array", _) => Holds::Array,
        ("map", _) => Holds::Map,
        ("maps", _) => Holds::Maps,
        ("set", _) => Holds::Set,
        ("enum", keywords) => Holds::Enum(keywords, 64),
        ("enum32", keywords) => Holds::Enum(keywords, 32),
        ("reduction", _) => Holds::Enum(REDUCTIONS, 64),
        ("flags", prefix) => Holds::Flags(prefix),
        ("word", prefix) => Holds::Word(prefix),
        ("iterators", dialect) => Holds::Iterators(dialect),
        _ => unreachable!("a row names the attribute kind `{text}`"),
    }
}

fn region(word: &'static str) -> RegionSpec {
    RegionSpec {
        terminator: word.trim_matches(['{', '}', '~', '!', '?', '+', '*']),
        implies_terminator: word.contains('~'),
        shows_terminator: word.contains('!'),
        may_be_empty: word.contains('?'),
        may_branch: word.contains('+'),
        repeats: word.ends_with('*'),
    }
}

impl Signature {
    pub fn compile(text: &'static str) -> Signature {
        let is_group = |word: &&str| word.starts_with(char::is_alphabetic);
        let name_of = |word: &'static str| word.split(['*', '?', ':', '=', '/']).next().unwrap_or(word);
        let names: Vec<&str> = text.split_whitespace().filter(is_group).map(name_of).collect();
        let group = |name: &str| names.iter().position(|&other| other == name).expect("a row names its own groups");
        let count = |text: &'static str| match call(text) {
            ("", _) => None,
            ("rank", of) => Some(Count::Rank(group(of))),
            ("dynamic", of) => Some(Count::Dynamic(group(of))),
            ("elements", of) => Some(Count::Elements(group(of))),
            ("count", of) => Some(Count::Members(group(of))),
            ("holes", of) => Some(Count::Holes(of)),
            ("inputs", of) => Some(Count::Inputs(of)),
            _ => unreachable!("a row names the count `{text}`"),
        };
        let follows = |text: &'static str| match call(text) {
            ("", _) => None,
            (other, "") => Some((Relation::Same, group(other))),
            ("element", of) => Some((Relation::Element, group(of))),
            ("bool", of) => Some((Relation::Bool, group(of))),
            ("part", of) => Some((Relation::Part, group(of))),
            ("tensor", of) => Some((Relation::Tensor, group(of))),
            _ => unreachable!("a row names the relation `{text}`"),
        };
        let mut signature = Signature { first_result: names.len(), successors: Some(0), ..Signature::default() };
        for word in text.split_whitespace() {
            let (rest, counted) = split(word, '/');
            let (rest, relation) = split(rest, '=');
            let (head, kind) = split(rest, ':');
            let arity =
                [('*', Arity::Many), ('?', Arity::Optional)].into_iter().find(|&(mark, _)| head.ends_with(mark));
            let (name, arity) = (name_of(head), arity.map_or(Arity::One, |(_, arity)| arity));
            match word.as_bytes()[0] {
                b'-' => signature.first_result = signature.groups.len(),
                b'&' => {
                    let (rule, arguments) = call(&word[1..]);
                    signature.rules.push((rule, arguments.split_terminator(',').collect()));
                }
                b'^' => signature.successors = signature.successors.filter(|_| arity == Arity::One).map(|n| n + 1),
                b'{' => signature.regions.push(region(word)),
                b'#' => signature.attrs.push(AttrSpec {
                    name: &name[1..],
                    is_optional: arity == Arity::Optional,
                    holds: holds(kind, &name[1..]),
                    count: count(counted),
                }),
                _ => signature.groups.push(Group {
                    name,
                    arity,
                    class: class(kind),
                    follows: follows(relation),
                    count: count(counted),
                }),
            }
        }
        let open = signature.groups[..signature.first_result].iter().filter(|group| group.arity != Arity::One).count();
        signature.has_segments = open > 1 && !text.contains("&halves");
        signature
    }

    pub fn group(&self, name: &str) -> usize {
        self.groups.iter().position(|group| group.name == name).expect("a row names its own groups")
    }

    pub fn attr(&self, name: &str) -> Option<&AttrSpec> {
        self.attrs.iter().find(|attr| attr.name == name)
    }

    pub fn region(&self, index: usize) -> Option<RegionSpec> {
        self.regions.get(index).or(self.regions.last().filter(|last| last.repeats)).copied()
    }

    /// The size of each of `groups` when they share `total` values, the open ones equally.
    pub fn share(groups: &[Group], total: usize) -> impl Iterator<Item = usize> {
        let open = groups.iter().filter(|group| group.arity != Arity::One).count();
        let each = total.saturating_sub(groups.len() - open) / open.max(1);
        groups.iter().map(move |group| if group.arity == Arity::One { 1 } else { each })
    }

    /// None if the op has too many or too few operands or results.
    pub fn ranges(&self, module: &Module, op: Op) -> Option<Ranges> {
        let (operands, results) = self.groups.split_at(self.first_result);
        let mut ranges = Ranges::new();
        let mut cut = |groups: &[Group], sizes: &mut dyn Iterator<Item = usize>, total: usize| {
            let mut end = 0_usize;
            for group in groups {
                let size = sizes.next().filter(|&size| size == 1 || group.arity != Arity::One)?;
                let start = end;
                end = start.checked_add(size).filter(|_| size <= 1 || group.arity == Arity::Many)?;
                ranges.push(start..end);
            }
            (end == total && sizes.next().is_none()).then_some(())
        };
        let (used, made) = (module.operands(op).len(), module.results(op).len());
        if self.has_segments {
            cut(operands, &mut module.ints_attr(op, SEGMENTS).iter().map(|&size| size as usize), used)?;
        } else {
            cut(operands, &mut Signature::share(operands, used), used)?;
        }
        cut(results, &mut Signature::share(results, made), made)?;
        Some(ranges)
    }
}
