//! Rewrites a function, its returns and its calls to follow the conventions of its slots.

use super::boundary::{Boundary, Site};
use super::frame::{Names, Result, Snippets};
use crate::convention::instance::Instance;
use crate::convention::rules::convention::Crossing;
use crate::convention::slot::Slot;
use crate::dialect::function::{HOLDS_RESULT, Side};
use crate::dialect::notes;
use crate::edit::{Scope, SignatureEdit, Term};
use crate::ir::{Attr, AttrKind, List, Module, Op, Point, Type, Use, Value};

/// An instance that has been sketched for this function without a fault.
pub(crate) struct Application<'a> {
    pub instance: &'a Instance,
    /// The parameter whose buffer callers may want to pass for the one that holds the result too.
    pub tied: Option<usize>,
}

/// Where a parameter or result of the new signature comes from.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Old(usize),
    /// The slot whose convention made it, and the name that this gives it.
    Crossing(Slot, String),
}

/// By `Side`, for each position of the new signature.
pub(crate) type Adapted = [Vec<Source>; 2];

struct Adapter<'a> {
    boundary: Boundary<'a>,
    /// By `Side`, where each crossing stands. The first takes over the value of the first slot, if there is one.
    positions: [List<usize>; 2],
}

/// With `is_recorded`, parameters say which result they hold, for callers outside the module.
pub(crate) fn apply(
    module: &mut Module,
    function: Op,
    calls: &[Op],
    applications: &[Application],
    is_recorded: bool,
    snippets: &mut Snippets,
) -> Adapted {
    try_apply(module, function, calls, applications, is_recorded, snippets)
        .expect("the code ran on these types when it was sketched")
}

fn try_apply(
    module: &mut Module,
    function: Op,
    calls: &[Op],
    applications: &[Application],
    is_recorded: bool,
    snippets: &mut Snippets,
) -> Result<Adapted> {
    let types: [Vec<Type>; 2] = [module.signature(function).0.to_vec(), module.signature(function).1.to_vec()];
    let mut sources: Adapted = types.each_ref().map(|types| (0..types.len()).map(Source::Old).collect());
    let (mut edit, mut adapters) = (SignatureEdit::new(module, function, calls), Vec::new());
    // What a convention makes of a parameter may have other sizes.
    let mut models: Vec<Option<Type>> = types[0].iter().copied().map(Some).collect();
    for slot in applications.iter().map(|application| application.instance.slots[0]) {
        if let Slot::Param(index) = slot {
            models[index] = None;
        }
    }
    for application in applications {
        let boundary = Boundary::new(module, application.instance, [&types[0], &types[1]], function, snippets)?;
        let positions = [Side::Params, Side::Results]
            .map(|side| declare(module, &mut edit, &boundary, side, &mut sources[side as usize]));
        let adapter = Adapter { boundary, positions };
        adapter.annotate(module, &mut edit, application.tied, is_recorded, &models);
        adapters.push(adapter);
    }
    if let Some(entry) = module.entry_block(function, 0) {
        let params: Vec<Value> = module.params(function).to_vec();
        let mut names: Vec<Names> = vec![Names::default(); adapters.len()];
        receive(
            module,
            &adapters,
            Side::Params,
            Point::Start(entry),
            [params.clone(), Vec::new()],
            &mut names,
            snippets,
        )?;
        for exit in module.returns(function) {
            send(module, &adapters, Side::Results, exit, &params, &mut names.clone(), snippets)?;
        }
    }
    for &call in calls {
        let (operands, mut names) = (module.operands(call).to_vec(), vec![Names::default(); adapters.len()]);
        send(module, &adapters, Side::Params, call, &operands, &mut names, snippets)?;
        receive(
            module,
            &adapters,
            Side::Results,
            Point::After(call),
            [operands, module.results(call).to_vec()],
            &mut names,
            snippets,
        )?;
    }
    let places = edit.finish(module);
    Ok([0, 1].map(|side| {
        let mut placed: Vec<(usize, &Source)> =
            places[side].iter().zip(&sources[side]).filter_map(|(place, source)| Some(((*place)?, source))).collect();
        placed.sort_by_key(|&(place, _)| place);
        placed.into_iter().map(|(_, source)| source.clone()).collect()
    }))
}

/// Puts what crosses in the place of the slots, or last if they are all on the other side.
fn declare(
    module: &mut Module,
    edit: &mut SignatureEdit,
    boundary: &Boundary,
    side: Side,
    sources: &mut Vec<Source>,
) -> List<usize> {
    let (first, mut positions) = (boundary.slots(side).next().map(|(_, index)| index), List::new());
    for (crossing, ty) in boundary.crossings(side) {
        let position: usize = first.filter(|_| positions.is_empty()).unwrap_or_else(|| edit.add(module, side, ty));
        edit.retype(side, position, ty);
        first.into_iter().for_each(|first| edit.put_at(side, position, first));
        let source = Source::Crossing(boundary.instance.slots[0], crossing.name.clone());
        if position == sources.len() {
            sources.push(source);
        } else if !(boundary.instance.convention.keeps_buffer || crossing.holds) {
            edit.clear_attrs(side, position);
            sources[position] = source;
        }
        positions.push(position);
    }
    boundary
        .slots(side)
        .filter(|(_, index)| !positions.contains(index))
        .for_each(|(_, index)| edit.remove(side, index));
    positions
}

impl Adapter<'_> {
    fn crossings(&self, side: Side) -> impl Iterator<Item = (&Crossing, Type, usize)> {
        self.boundary
            .crossings(side)
            .zip(&self.positions[side as usize])
            .map(|((crossing, ty), &position)| (crossing, ty, position))
    }

    fn annotate(
        &self,
        module: &mut Module,
        edit: &mut SignatureEdit,
        tied: Option<usize>,
        is_recorded: bool,
        params: &[Option<Type>],
    ) {
        let held: Option<usize> = self.boundary.slots(Side::Results).next().map(|(_, index)| index);
        let is_returned: bool = !self.positions[Side::Results as usize].is_empty();
        let integer: Type = module.int_type(64);
        let number = |number: Option<usize>| number.map(|number| AttrKind::Int(number as i128, integer));
        for side in [Side::Params, Side::Results] {
            for (crossing, ty, position) in self.crossings(side) {
                let (at, is_new) = ((side, position), position >= params.len());
                if let Some(result) = held.filter(|_| crossing.holds && is_new && !is_returned) {
                    edit.inherit(at, (Side::Results, result));
                    let model = self
                        .boundary
                        .sizes
                        .as_ref()
                        .zip(module.shape(ty))
                        .and_then(|(sizes, shape)| Term::model(sizes, shape));
                    let model: Option<usize> =
                        model.filter(|&like| params[like].and_then(|like| module.shape(like)) == module.shape(ty));
                    edit.set_attr(module, at, notes::SIZED_LIKE, number(model));
                    edit.set_attr(module, at, notes::TIED, number(tied));
                }
                if crossing.holds {
                    edit.set_attr(module, at, notes::EXCLUSIVE, Some(AttrKind::Unit));
                    edit.set_attr(module, at, notes::UNDEFINED, is_new.then_some(AttrKind::Unit));
                    edit.set_attr(module, at, notes::DISPOSABLE, None);
                }
                if crossing.holds && is_recorded {
                    edit.set_attr(module, at, HOLDS_RESULT, number(held));
                    let sizes: Option<AttrKind> = self.recorded_sizes(module);
                    edit.set_attr(module, at, "bufsat.sizes", sizes);
                }
                crossing.notes.iter().for_each(|note| edit.set_attr(module, at, note, Some(AttrKind::Unit)));
            }
        }
    }

    fn recorded_sizes(&self, module: &mut Module) -> Option<AttrKind> {
        let sizes: &[Term] =
            self.boundary.sizes.as_deref().filter(|sizes| sizes.iter().any(|size| !matches!(size, Term::Int(_))))?;
        let text = |size: &Term| {
            let text = module.intern(&size.describe(module));
            module.intern_attr(AttrKind::String(text))
        };
        Some(AttrKind::Array(sizes.iter().map(text).collect::<Vec<Attr>>()))
    }
}

/// Gives a call or a return the operands that cross.
fn send(
    module: &mut Module,
    adapters: &[Adapter],
    side: Side,
    op: Op,
    params: &[Value],
    names: &mut [Names],
    snippets: &mut Snippets,
) -> Result<()> {
    for (Adapter { boundary, positions }, names) in adapters.iter().zip(names) {
        let old: List<Value> = boundary.slots(side).map(|(_, index)| module.operand(op, index)).collect();
        let scope: &mut Scope = &mut |_, _, index| params[index];
        let sent: List<Value> =
            boundary.send(module, side, &old, Site { point: Point::Before(op), names, scope, snippets })?;
        for (&position, value) in positions[side as usize].iter().zip(sent) {
            match position < module.operands(op).len() {
                true => module.set_operand(Use::new(op, position), value),
                false => module.push_operand(op, value),
            }
        }
    }
    Ok(())
}

/// Gives the users of the old parameters or results what the receiver's code makes. `values` are by `Side`.
fn receive(
    module: &mut Module,
    adapters: &[Adapter],
    side: Side,
    mut point: Point,
    mut values: [Vec<Value>; 2],
    names: &mut [Names],
    snippets: &mut Snippets,
) -> Result<()> {
    let raw: Vec<Value> = values[side as usize].clone();
    for (adapter, names) in adapters.iter().zip(names) {
        let slots: List<(usize, Vec<Use>)> =
            adapter.boundary.slots(side).map(|(_, index)| (index, module.uses(raw[index]).to_vec())).collect();
        let mut new: List<Value> = List::new();
        for (crossing, ty, position) in adapter.crossings(side) {
            module.set_type(raw[position], ty);
            if slots.iter().all(|slot| slot.0 != position) {
                module.name_value(raw[position], &crossing.name);
            }
            new.push(raw[position]);
        }
        let first_new: usize = module.value_capacity();
        let scope: &mut Scope = &mut |_, side, index| values[side as usize][index];
        let rebuilt: List<Option<Value>>;
        (rebuilt, point) = adapter.boundary.receive(module, side, &new, Site { point, names, scope, snippets })?;
        for ((index, uses), value) in slots.into_iter().zip(rebuilt).filter_map(|(slot, value)| Some((slot, value?))) {
            uses.into_iter().for_each(|at| module.set_operand(at, value));
            values[side as usize][index] = value;
            let (source, name) = (module.strip_casts(value), module.value_name(raw[index]));
            let is_made: bool =
                source.as_u32() as usize >= first_new || (side == Side::Results && !adapter.positions[0].is_empty());
            if is_made && !new.contains(&raw[index]) && name.is_some_and(|name| !module.str(name).contains('#')) {
                module.set_value_name(source, name);
            }
        }
    }
    Ok(())
}
