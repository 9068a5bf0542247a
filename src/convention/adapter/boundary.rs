//! One convention at one function: the types of what crosses, and the running of its code at each place.

use super::frame::{Frame, Names, Result, Snippets};
use crate::convention::instance::{Datum, Instance};
use crate::convention::rules::convention::{Crossing, Place};
use crate::dialect::function::Side;
use crate::edit::{Scope, Term};
use crate::ir::{List, Module, Op, Point, Type, Value};

pub(super) struct Boundary<'a> {
    pub instance: &'a Instance,
    /// The function's types before any convention of this round, by `Side`.
    signature: [&'a [Type]; 2],
    shared: Names,
    /// Per crossing.
    types: Vec<List<Type>>,
    /// Those of the parameter that holds the result, where the convention states them.
    pub sizes: Option<Vec<Term>>,
}

/// Where code runs, and what it can name there.
pub(super) struct Site<'s> {
    pub point: Point,
    pub names: &'s mut Names,
    pub scope: &'s mut Scope<'s>,
    pub snippets: &'s mut Snippets,
}

impl<'a> Boundary<'a> {
    /// `scratch` is a place for the ops of code that should have made a type.
    pub fn new(
        module: &mut Module,
        instance: &'a Instance,
        signature: [&'a [Type]; 2],
        scratch: Op,
        snippets: &mut Snippets,
    ) -> Result<Boundary<'a>> {
        let convention = &*instance.convention;
        let arguments = convention
            .variables
            .iter()
            .zip(&instance.arguments)
            .filter_map(|(name, datum)| Some((name.clone(), datum.clone()?)));
        let mut this = Boundary { instance, signature, shared: arguments.collect(), types: Vec::new(), sizes: None };
        for side in [Side::Params, Side::Results] {
            let types: Vec<(String, Datum)> = this
                .slots(side)
                .map(|(name, index)| (format!("!{name}"), Datum::Type(signature[side as usize][index])))
                .collect();
            this.shared.extend(types);
        }
        let mut evaluate = |this: &Boundary, code| {
            let scope: &mut Scope = &mut |module, _, _| module.before(scratch).index(0);
            let site = Site { point: Point::Before(scratch), names: &mut Names::default(), scope, snippets };
            let mut frame: Frame = this.frame(module, Place::CallerBefore, site);
            let datum: Datum = frame.evaluate(code)?;
            let value: Option<&Datum> = datum.items().iter().find(|item| matches!(item, Datum::Value(_)));
            value
                .map_or(Ok(()), |value| frame.expected("what is known before the call runs", value))
                .map(|()| datum.clone())
        };
        for (name, code) in &convention.definitions {
            this.shared.insert(name.clone(), evaluate(&this, code)?);
        }
        for crossing in &convention.crossings {
            let datum: Datum = evaluate(&this, &crossing.types)?;
            let types = datum
                .items()
                .iter()
                .map(|item| if let Datum::Type(ty) = item { Some(*ty) } else { None })
                .collect::<Option<_>>();
            let fault = || super::frame::Fault {
                line: crossing.types.line,
                message: format!("`%{}` needs a type, or a list of types", crossing.name),
            };
            this.types.push(types.ok_or_else(fault)?);
            if let Some(code) = &crossing.sizes {
                this.sizes = evaluate(&this, code)?.items().iter().map(Datum::as_term).collect();
            }
            this.shared.insert(format!("!{}", crossing.name), datum);
        }
        Ok(this)
    }

    /// The names and positions of the old parameters or results that it covers.
    pub fn slots(&self, side: Side) -> impl Iterator<Item = (&'a str, usize)> + use<'a> {
        let covered = self.instance.convention.slots.iter().zip(&self.instance.slots);
        covered.filter_map(move |(covered, slot)| {
            slot.position().filter(|at| at.0 == side).map(|at| (covered.name.as_str(), at.1))
        })
    }

    /// Each new parameter or result, with its type.
    pub fn crossings(&self, side: Side) -> impl Iterator<Item = (&'a Crossing, Type)> + use<'a, '_> {
        let crossings = self
            .instance
            .convention
            .crossings
            .iter()
            .zip(&self.types)
            .filter(move |(crossing, _)| crossing.side == side);
        crossings.flat_map(|(crossing, types)| types.iter().map(move |&ty| (crossing, ty)))
    }

    fn frame<'f, 'm>(
        &'f self,
        module: &'m mut Module,
        place: Place,
        Site { point, names, scope, snippets }: Site<'f>,
    ) -> Frame<'f, 'm> {
        let (instance, builder) = (self.instance, module.at(point));
        Frame {
            builder,
            instance,
            place,
            shared: &self.shared,
            names,
            signature: self.signature,
            scope,
            snippets,
            line: instance.convention.line,
        }
    }

    /// Runs the code of a sender on the `old` values of its slots. Returns what crosses.
    pub fn send<'s>(&'s self, module: &mut Module, side: Side, old: &[Value], site: Site<'s>) -> Result<List<Value>> {
        site.names
            .extend(self.slots(side).zip(old).map(|((name, _), &value)| (format!("%{name}"), Datum::Value(value))));
        let mut frame: Frame =
            self.frame(module, if side == Side::Params { Place::CallerBefore } else { Place::CalleeReturn }, site);
        frame.run()?;
        let mut sent: List<Value> = List::new();
        for crossing in self.instance.convention.crossings.iter().filter(|crossing| crossing.side == side) {
            let Some(values) = frame.bound(&crossing.name)? else {
                return frame.fault(format!("`%{}` crosses, but is not made", crossing.name));
            };
            sent.extend(values);
        }
        Ok(sent)
    }

    /// Runs the code of a receiver on what has crossed. Returns, per slot, what stands for its old value, and the
    /// point after the code.
    pub fn receive<'s>(
        &'s self,
        module: &mut Module,
        side: Side,
        new: &[Value],
        site: Site<'s>,
    ) -> Result<(List<Option<Value>>, Point)> {
        let mut values = new.iter().copied().map(Datum::Value);
        for crossing in self.instance.convention.crossings.iter().filter(|crossing| crossing.side == side) {
            let datum: Option<Datum> = match &self.shared[&format!("!{}", crossing.name)] {
                Datum::List(types) => Some(Datum::List(values.by_ref().take(types.len()).collect())),
                _ => values.next(),
            };
            site.names.extend(datum.map(|datum| (format!("%{}", crossing.name), datum)));
        }
        let mut frame: Frame =
            self.frame(module, if side == Side::Params { Place::CalleeEntry } else { Place::CallerAfter }, site);
        frame.run()?;
        let rebuilt =
            self.slots(side).map(|(name, _)| Ok(frame.bound(name)?.map(|values| values[0]))).collect::<Result<_>>()?;
        Ok((rebuilt, frame.builder.point))
    }
}
