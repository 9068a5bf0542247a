//! The tests and functions that rules ask Rust for.

use super::matcher::{Item, Matcher};
use crate::convention::facts::Ownership;
use crate::convention::rules::Argument;
use crate::convention::rules::vocabulary::{Builtin, Function, Head, Word};
use crate::ir::{DYNAMIC, Layout, List, Strided, TypeKind};

const TRUE: Item = Item::Literal(Head::Number(1));

impl Matcher<'_, '_> {
    /// Empty for a test that fails, and for a function that is not defined on these arguments.
    pub fn compute(&self, function: &Function, arguments: &[Item]) -> List<Item> {
        match function {
            Function::Builtin(Builtin::Donor) => self.donors(arguments[0]).unwrap_or_default(),
            Function::Builtin(Builtin::Disagreement) => {
                self.slice.facts.disagreements.iter().map(|&what| Item::Literal(Head::Text(Word::new(what)))).collect()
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
        let head = match builtin {
            Builtin::Add => Head::Number(number(0)?.checked_add(number(1)?)?),
            Builtin::Subtract => Head::Number(number(0)?.checked_sub(number(1)?)?),
            Builtin::Multiply => Head::Number(number(0)?.checked_mul(number(1)?)?),
            Builtin::Divide => Head::Number(number(0)?.checked_div(number(1)?)?),
            Builtin::Remainder => Head::Number(number(0)?.checked_rem(number(1)?)?),
            Builtin::Min => Head::Number(number(0)?.min(number(1)?)),
            Builtin::Max => Head::Number(number(0)?.max(number(1)?)),
            Builtin::Less => return test(number(0)? < number(1)?),
            Builtin::LessOrEqual => return test(number(0)? <= number(1)?),
            Builtin::Greater => return test(number(0)? > number(1)?),
            Builtin::GreaterOrEqual => return test(number(0)? >= number(1)?),
            Builtin::Unequal => return test(number(0)? != number(1)?),
            Builtin::IsNumber => return test(number(0).is_some()),
            Builtin::Nth => {
                return slice.graph.items(self.class(arguments[0])?)?.get(index(1)?).copied().map(Item::Class);
            }

            Builtin::Attribute => {
                let Head::Text(name) = self.head(arguments[1]) else { return None };
                Head::Number(module.int_attr(site()?, name.as_str())?)
            }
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
            Builtin::ElementCount => Head::Number(module.element_count(ty(0)?)?.try_into().ok()?),
            Builtin::ElementType => Head::Type(module.element_type(ty(0)?)),
            Builtin::MemorySpace => Head::Text(Word::new(
                &module.memref(ty(0)?)?.space.map(|space| module.attr_text(space)).unwrap_or_default(),
            )),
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
                let items = |at: usize| slice.graph.items(self.class(arguments[at])?);
                let (bounds, sizes) = (items(0)?, items(1)?);
                return test(
                    bounds.len() == sizes.len()
                        && sizes.iter().zip(bounds).all(|(&size, bound)| slice.graph.is_at_most(size, bound)),
                );
            }

            Builtin::IsIgnored => return test(facts.params.get(index(0)?)?.is_ignored),
            Builtin::IsUnread => return test(result()?.is_unread),
            Builtin::IsLent => return test(result()?.ownership == Ownership::Lent),
            Builtin::IsSometimesOwned => return test(result()?.ownership == Ownership::SometimesOwned),
            Builtin::HasTemporaries => return test(facts.has_temporaries),
            Builtin::Packs => return test(facts.packs),
            Builtin::IsFixedButCalled => return test(facts.is_fixed_but_called),
            Builtin::Donor | Builtin::Disagreement => return None,
            Builtin::Destination => Head::Type(result()?.destination?),
            Builtin::ProvenParamType => Head::Type(facts.params.get(index(0)?)?.proven?),
            Builtin::ProvenResultType => Head::Type(result()?.proven?),
        };
        Some(Item::Literal(head))
    }
}
