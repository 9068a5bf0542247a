//! Builds an adapter once, apart from the program, to check its types and to see what it does.

use super::boundary::{Boundary, Site};
use super::frame::{Fault, Names, Result, Snippets};
use crate::convention::instance::Instance;
use crate::dialect::function::Side;
use crate::dialect::{Role, notes};
use crate::edit::{Scope, Term};
use crate::ir::{Block, List, Module, Op, Point, Type, Value};

/// How a result reaches the caller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Delivery {
    /// The callee's own buffer is returned.
    #[default]
    Returned,
    /// Nothing crosses. The caller has the buffer already, or does without.
    Dropped,
    /// It is left in a new parameter of this type.
    Supplied(Type),
    /// It is left in this old parameter.
    Donated(usize),
    /// Its contents cross in some other way.
    Converted,
}

/// What one side's code does each time that it runs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Work {
    pub allocations: List<Type>,
    /// The targets of copies, and of other ops that write a whole buffer.
    pub copies: List<Type>,
    pub ops: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sketch {
    /// The new parameters and results, by `Side`.
    pub crossing: [List<Type>; 2],
    pub delivery: Delivery,
    /// The receiver gets nothing for the slot.
    pub drops: bool,
    /// The callee frees a parameter.
    pub hands_over: bool,
    /// The other results that the caller's code uses.
    pub reads_results: List<usize>,
    /// The sizes of the parameter that holds the result.
    pub sizes: Option<Vec<Term>>,
    /// What the caller takes for the result, if its code only names that.
    pub found_as: Option<Term>,
    pub caller: Work,
    pub callee: Work,
}

/// The module is left as it was, but for erased ops.
pub(crate) fn sketch(
    module: &mut Module,
    signature: [&[Type]; 2],
    instance: &Instance,
    snippets: &mut Snippets,
) -> Result<Sketch> {
    let holder: Op = module.create_op("bufsat.sketch", &[], &[], Default::default());
    let region = module.add_region(holder);
    let ends: [Op; 2] = [(); 2].map(|()| {
        let block: Block = module.add_block(region);
        module.at(Point::End(block)).op("bufsat.end", &[], &[])
    });
    let sketch = Boundary::new(module, instance, signature, ends[0], snippets)
        .and_then(|boundary| draw(module, &boundary, signature, ends, snippets));
    module.erase(holder);
    sketch
}

fn draw(
    module: &mut Module,
    boundary: &Boundary,
    signature: [&[Type]; 2],
    ends: [Op; 2],
    snippets: &mut Snippets,
) -> Result<Sketch> {
    let instance: &Instance = boundary.instance;
    let fault = |message: &str| Err(Fault { line: instance.convention.line, message: message.into() });
    if module.prev_op(ends[0]).is_some() {
        return fault("a type or a `let` of the convention builds an op");
    }
    let mut sketch = Sketch { sizes: boundary.sizes.clone(), ..Sketch::default() };
    let mut names: [Names; 2] = Default::default();
    let mut named: Vec<(usize, Side, usize, Value)> = Vec::new();
    let mut last: Option<Value> = None;
    for (side, sender) in [(Side::Params, 0), (Side::Results, 1)] {
        sketch.crossing[side as usize] = boundary.crossings(side).map(|(_, ty)| ty).collect();
        for party in [sender, 1 - sender] {
            let (block, point) = (module.block_of(ends[party]), Point::Before(ends[party]));
            let scope: &mut Scope = &mut |module, side, index| {
                let value: Value = module.add_arg(block, signature[side as usize][index]);
                named.push((party, side, index, value));
                value
            };
            let site = Site { point, names: &mut names[party], scope, snippets };
            if party == sender {
                let old: List<Value> = boundary
                    .slots(side)
                    .map(|(_, index)| module.add_arg(block, signature[side as usize][index]))
                    .collect();
                boundary.send(module, side, &old, site)?;
            } else {
                let new: List<Value> =
                    sketch.crossing[side as usize].iter().map(|&ty| module.add_arg(block, ty)).collect();
                let (rebuilt, _) = boundary.receive(module, side, &new, site)?;
                sketch.drops |= rebuilt.contains(&None);
                last = rebuilt.first().copied().flatten();
            }
        }
    }
    let own: Option<usize> = boundary.slots(Side::Results).map(|(_, index)| index).min();
    for &(party, side, index, _) in &named {
        match side {
            Side::Params if party == 1 && module.memref(signature[0][index]).is_some() => {
                return fault("the callee's code needs another buffer parameter; make what it needs cross");
            }
            Side::Results if party == 1 || own.is_none_or(|own| index >= own) => {
                return fault("a result can be made only from earlier ones");
            }
            Side::Results => sketch.reads_results.push(index),
            Side::Params => {}
        }
    }
    if sketch.drops && !instance.convention.crossings.is_empty() {
        return fault("the receiver's code does not bind the name of the slot");
    }
    let source: Option<Value> = last.map(|value| module.strip_casts(value));
    let operand = named
        .iter()
        .find(|name| Some(name.3) == source)
        .map(|&(_, side, index, _)| if side == Side::Params { Term::Param(index) } else { Term::Result(index) });
    sketch.found_as = operand.or_else(|| {
        instance
            .arguments
            .iter()
            .flatten()
            .find_map(|argument| argument.as_term())
            .filter(|_| instance.convention.crossings.is_empty())
    });
    sketch.hands_over = boundary.crossings(Side::Params).any(|(crossing, _)| crossing.notes.contains(&notes::OWNED));
    let holder: Option<Type> = boundary.crossings(Side::Params).find(|(crossing, _)| crossing.holds).map(|(_, ty)| ty);
    sketch.delivery = match (holder, boundary.slots(Side::Params).next()) {
        _ if instance.convention.crossings.is_empty() => Delivery::Dropped,
        _ if instance.convention.keeps_buffer => Delivery::Returned,
        (Some(_), Some((_, param))) => Delivery::Donated(param),
        (Some(ty), None) => Delivery::Supplied(ty),
        (None, _) => Delivery::Converted,
    };
    [sketch.caller, sketch.callee] = ends.map(|end| work(module, module.block_of(end)));
    Ok(sketch)
}

fn work(module: &Module, block: Block) -> Work {
    let mut work = Work::default();
    for op in module.ops_in(block).filter(|&op| module.next_op(op).is_some()) {
        work.ops += 1;
        match module.role(op) {
            Role::Alloc => work.allocations.push(module.type_of(module.result(op, 0))),
            Role::Copy | Role::Structured(_) => {
                work.copies.extend(module.operands(op).last().map(|&target| module.type_of(target)))
            }
            _ => {}
        }
    }
    work
}
