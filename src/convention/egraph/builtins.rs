//! The tests and functions that rules ask Rust for.

use egg::Id;

use super::affine;
use super::item::Item;
use super::language::Tree;
use super::lower::signed_constant;
use super::matcher::Matcher;
use super::touched::touched;
use crate::convention::facts::Ownership;
use crate::convention::rules::Argument;
use crate::convention::rules::vocabulary::{Builtin, Function, Head, Word};
use crate::dialect::Role;
use crate::dialect::function::Side;
use crate::ir::{Attr, AttrKind, DYNAMIC, Layout, List, Module, Op, Strided, TypeKind, Value};

const TRUE: Item = Item::Literal(Head::Number(1));

impl Matcher<'_, '_> {
    /// Empty for a test that fails, and for a function that is not defined on these arguments.
    pub fn compute(&self, function: &Function, arguments: &[Item]) -> List<Item> {
        match function {
            Function::Builtin(Builtin::Donor) => self.donors(arguments[0]).unwrap_or_default(),
            Function::Builtin(Builtin::Disagreement) => {
                self.slice.facts.disagreements.iter().map(|&what| Item::Literal(Head::Text(Word::new(what)))).collect()
            }
            Function::Builtin(Builtin::AnyOf) => {
                let words = self.text(arguments[0]).into_iter().flat_map(str::split_whitespace);
                words.map(|word| Item::Literal(Head::Text(Word::new(word)))).collect()
            }
            Function::Builtin(builtin) => self.builtin(*builtin, arguments).into_iter().collect(),
            Function::User(predicate) => {
                let arguments: Vec<Argument> = arguments.iter().map(|&item| self.argument(item)).collect();
                (predicate.holds)(&arguments).then_some(TRUE).into_iter().collect()
            }
        }
    }

    fn argument(&self, item: Item) -> Argument {
        match self.head(item) {
            Head::Number(number) => Argument::Number(number),
            Head::Text(text) => Argument::Text(text.as_str().into()),
            Head::Type(ty) => Argument::Text(self.slice.module.type_text(ty)),
            Head::Site(op) => Argument::Text(self.slice.module.op_name(op).into()),
            _ => Argument::Other,
        }
    }

    fn number(&self, item: Item) -> Option<i64> {
        match self.head(item) {
            Head::Number(number) => Some(number),
            _ => None,
        }
    }

    fn text(&self, item: Item) -> Option<&'static str> {
        if let Head::Text(text) = self.head(item) { Some(text.as_str()) } else { None }
    }

    fn numbers(&self, numbers: impl Iterator<Item = i64>) -> Option<Item> {
        self.term(Tree::list(numbers.map(Tree::number).collect())?)
    }

    /// The number that every call passes, if all the calls are known.
    fn constant_operand(&self, param: usize) -> Option<i64> {
        let (module, calls, function) = (self.slice.module, self.slice.calls, self.slice.function);
        let number = |&call: &Op| {
            let operand: Value = *module.operands(call).get(param)?;
            let truth = || module.constant_int(operand).filter(|_| module.is_truth(module.type_of(operand)));
            signed_constant(module, operand).or_else(|| Some(truth()? & 1))
        };
        let mut numbers = calls.call_sites(function).iter().map(number);
        numbers.next()?.filter(|&first| calls.is_internal(function) && numbers.all(|other| other == Some(first)))
    }

    fn donors(&self, result: Item) -> Option<List<Item>> {
        let result = usize::try_from(self.number(result)?).ok()?;
        let donors = self.slice.facts.results.get(result)?.donors.iter();
        let fitting = donors.filter(|&&param| self.slice.holds_same_elements(param, result));
        Some(fitting.map(|&param| Item::Literal(Head::Number(param as i64))).collect())
    }

    fn builtin(&self, builtin: Builtin, arguments: &[Item]) -> Option<Item> {
        let (slice, module, facts) = (self.slice, self.slice.module, self.slice.facts);
        let number = |at: usize| self.number(arguments[at]);
        let index = |at: usize| usize::try_from(number(at)?).ok();
        let site = || if let Head::Site(op) = self.head(arguments[0]) { Some(op) } else { None };
        let ty = |at: usize| if let Head::Type(ty) = self.head(arguments[at]) { Some(ty) } else { None };
        let result = || facts.results.get(index(0)?);
        let test = |holds: bool| holds.then_some(TRUE);
        let items = |at: usize| slice.graph.items(self.class(arguments[at])?);
        let algebra = || (!slice.is_algebra_spent).then(|| self.algebra.borrow_mut());
        let range = || match number(0) {
            Some(number) => Some([number; 2]),
            None => Some(algebra()?.range(self.class(arguments[0])?)),
        };
        let attr = || module.attr(site()?, self.text(arguments[1])?);
        let signature_attr = |side: Side| {
            let function: Op = site().filter(|&op| module.role(op) == Role::Function)?;
            module.signature_attr(function, side, index(1)?, self.text(arguments[2])?)
        };
        let part = || touched(module, *module.params(slice.function).get(index(0)?)?);
        let head = match builtin {
            Builtin::Add => Head::Number(number(0)?.checked_add(number(1)?)?),
            Builtin::Subtract => Head::Number(number(0)?.checked_sub(number(1)?)?),
            Builtin::Multiply => Head::Number(number(0)?.checked_mul(number(1)?)?),
            Builtin::Divide => Head::Number(number(0)?.checked_div(number(1)?)?),
            Builtin::Remainder => Head::Number(number(0)?.checked_rem(number(1)?)?),
            Builtin::ShiftLeft => {
                Head::Number(number(0)?.checked_mul(2_i64.checked_pow(number(1)?.try_into().ok()?)?)?)
            }
            Builtin::Min => Head::Number(number(0)?.min(number(1)?)),
            Builtin::Max => Head::Number(number(0)?.max(number(1)?)),
            Builtin::Less => return test(number(0)? < number(1)?),
            Builtin::LessOrEqual => return test(number(0)? <= number(1)?),
            Builtin::Greater => return test(number(0)? > number(1)?),
            Builtin::GreaterOrEqual => return test(number(0)? >= number(1)?),
            Builtin::Unequal => return test(number(0)? != number(1)?),
            Builtin::IsNumber => return test(number(0).is_some()),
            Builtin::Nth => return items(0)?.get(index(1)?).copied().map(Item::Class),
            Builtin::Length => Head::Number(items(0)?.len() as i64),

            Builtin::Collected => return algebra()?.collected(self.class(arguments[0])?),
            Builtin::LowerBound => Head::Number(range()?[0]),
            Builtin::UpperBound => Head::Number(range()?[1]),
            Builtin::Smallest | Builtin::Largest => {
                let (items, mut algebra): (List<Id>, _) = (items(0)?, algebra()?);
                let mut beats = |a: Id, b: Id| match builtin == Builtin::Smallest {
                    true => algebra.never_exceeds(a, b),
                    false => algebra.never_exceeds(b, a),
                };
                let best: Id =
                    items.iter().copied().reduce(|best, next| if beats(best, next) { best } else { next })?;
                return items.iter().all(|&other| beats(best, other)).then_some(Item::Class(best));
            }
            Builtin::AffineResults => {
                return self.term(affine::results(module.as_map(module.attr(site()?, "map")?)?, &items(1)?)?);
            }

            Builtin::ThisFunction => Head::Site(slice.function),
            Builtin::Callee => Head::Site(slice.calls.callee(site()?)?),
            Builtin::Attribute => Head::Number(module.as_int(attr()?)?),
            Builtin::AttributeText => attribute_text(module, attr()?),
            Builtin::ParamAttribute => Head::Number(module.as_int(signature_attr(Side::Params)?)?),
            Builtin::ParamAttributeText => attribute_text(module, signature_attr(Side::Params)?),
            Builtin::ResultAttribute => Head::Number(module.as_int(signature_attr(Side::Results)?)?),
            Builtin::ResultAttributeText => attribute_text(module, signature_attr(Side::Results)?),
            Builtin::TypeOfOperand => Head::Type(module.type_of(*module.operands(site()?).get(index(1)?)?)),
            Builtin::TypeOfResult => Head::Type(module.type_of(*module.results(site()?).get(index(1)?)?)),
            Builtin::MakesIndex => {
                return test(*module.type_kind(module.type_of(*module.results(site()?).first()?)) == TypeKind::Index);
            }
            Builtin::FunctionName => Head::Text(Word::new(module.symbol_name(slice.function))),
            Builtin::ParamSize => {
                let sizes = module.memref(*slice.param_types.get(index(0)?)?)?.sizes();
                Head::Number(*sizes.get(index(1)?).filter(|&&size| size != DYNAMIC)?)
            }
            Builtin::ParamBytes | Builtin::ResultBytes => {
                let types = if builtin == Builtin::ParamBytes { slice.param_types } else { slice.result_types };
                Head::Number(module.static_bytes(*types.get(index(0)?)?)?.try_into().ok()?)
            }
            Builtin::FirstResult => {
                let class = slice.graph.egg.find(self.class(arguments[0])?);
                Head::Number(*self.first_results.get_or_init(|| slice.first_results()).get(&class)? as i64)
            }
            Builtin::Returned => return Some(Item::Class(slice.results.get(index(0)?)?.as_ref()?.value)),
            Builtin::ParamType => Head::Type(*slice.param_types.get(index(0)?)?),
            Builtin::ResultType => Head::Type(*slice.result_types.get(index(0)?)?),
            Builtin::Rank => Head::Number(module.shape(ty(0)?)?.len() as i64),
            Builtin::Size => Head::Number(*module.shape(ty(0)?)?.get(index(1)?).filter(|&&size| size != DYNAMIC)?),
            Builtin::Shape => {
                return self.numbers(module.shape(ty(0)?).filter(|shape| !shape.contains(&DYNAMIC))?.iter().copied());
            }
            Builtin::ElementCount => Head::Number(module.element_count(ty(0)?)?.try_into().ok()?),
            Builtin::ElementType => Head::Type(module.element_type(ty(0)?)),
            Builtin::MemorySpace => {
                let text =
                    |space: Attr| module.as_int(space).map_or_else(|| module.attr_text(space), |it| it.to_string());
                Head::Text(Word::new(&module.memref(ty(0)?)?.space.map(text).unwrap_or_default()))
            }
            Builtin::TypeText => Head::Text(Word::new(&module.type_text(ty(0)?))),
            Builtin::IsIdentity => return test(module.memref(ty(0)?)?.layout == Layout::Identity),
            Builtin::FitsNewBuffer => {
                let memref = module.memref(ty(0)?)?;
                let (stated, plain) = (module.strided(memref)?, Strided::row_major(memref.sizes()));
                let numbers = |layout: Strided| layout.strides.into_iter().chain([layout.offset]);
                return test(
                    memref.layout == Layout::Identity
                        || numbers(stated)
                            .zip(numbers(plain))
                            .all(|(stated, plain)| stated == DYNAMIC || stated == plain),
                );
            }
            Builtin::Casts => return test(ty(0)? == ty(1)? || module.can_cast(ty(0)?, ty(1)?)),
            Builtin::Bounds => {
                let (bounds, sizes) = (items(0)?, items(1)?);
                return test(
                    bounds.len() == sizes.len()
                        && sizes.iter().zip(bounds).all(|(&size, bound)| slice.graph.is_at_most(size, bound)),
                );
            }

            Builtin::ConstantOperand => Head::Number(self.constant_operand(index(0)?)?),
            Builtin::TouchedOffset => Head::Number(part()?.get(index(1)?)?.start),
            Builtin::TouchedSize => Head::Number(part()?.get(index(1)?).map(|span| span.end - span.start)?),
            Builtin::TouchedOffsets => return self.numbers(part()?.iter().map(|span| span.start)),
            Builtin::TouchedSizes => return self.numbers(part()?.iter().map(|span| span.end - span.start)),
            Builtin::IsIgnored => return test(facts.params.get(index(0)?)?.is_ignored),
            Builtin::IsUnread => return test(result()?.is_unread),
            Builtin::IsLent => return test(result()?.ownership == Ownership::Lent),
            Builtin::IsSometimesOwned => return test(result()?.ownership == Ownership::SometimesOwned),
            Builtin::HasTemporaries => return test(facts.has_temporaries),
            Builtin::Packs => return test(facts.packs),
            Builtin::IsFixedButCalled => return test(facts.is_fixed_but_called),
            Builtin::Donor | Builtin::Disagreement | Builtin::AnyOf => return None,
            Builtin::Destination => Head::Type(result()?.destination?),
            Builtin::ProvenParamType => Head::Type(facts.params.get(index(0)?)?.proven?),
            Builtin::ProvenResultType => Head::Type(result()?.proven?),
        };
        Some(Item::Literal(head))
    }
}

/// A string without its quotes, and anything else as MLIR writes it.
fn attribute_text(module: &Module, attr: Attr) -> Head {
    Head::Text(match *module.attr_kind(attr) {
        AttrKind::String(text) => Word::new(module.str(text)),
        _ => Word::new(&module.attr_text(attr)),
    })
}
