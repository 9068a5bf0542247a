//! Follows the integers and sizes of a function through its ops.

use super::formulas::{Formulas, LAST_SCALAR, Level, Node, Side};
use super::polynomial::Polynomial;
use crate::analysis::buffers::Buffers;
use crate::analysis::frequency::Frequencies;
use crate::analysis::sizes::{Numbers, Size};
use crate::dialect::arithmetic::Rounding;
use crate::dialect::flow::Incoming;
use crate::dialect::{Loop, Role, View};
use crate::ir::{AffineExpr, Block, DYNAMIC, Def, List, Map, Module, Op, Use, Value};

/// A value with a larger coefficient may well wrap, as a hash does, and is not followed.
const HEIGHT_LIMIT: i128 = 1 << 48;
const NARROW_HEIGHT_LIMIT: i128 = 1 << 20;

/// Why a buffer has no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unbounded {
    /// A size depends on data, or on a loop whose trips are not known.
    Open,
    /// A size is a parameter that may mean nothing unless a condition holds, and that is not known on entry.
    Guarded,
}

/// What is known of one function. It outlasts rewrites of the body, after which [`Bounds::read`] is due again.
#[derive(Default)]
pub(crate) struct Bounds {
    pub formulas: Formulas,
    /// The sizes of an entry point's out-params, which its callers work out from its other parameters.
    outputs: Map<Size, Polynomial>,
    values: Map<Size, Polynomial>,
    /// By counted loop, how far its upper bound is above its lower one.
    spans: Map<Op, Polynomial>,
    /// The integer parameters with which every call allocates or counts, and which are therefore fit to be sizes.
    vouched: u64,
}

struct Pass<'a> {
    module: &'a Module,
    buffers: &'a Buffers<'a>,
    frequencies: &'a Frequencies,
    bounds: &'a mut Bounds,
}

impl Bounds {
    pub fn read(&mut self, module: &Module, buffers: &Buffers, frequencies: &Frequencies) {
        (self.values, self.spans) = (self.outputs.clone(), Map::default());
        let mut pass = Pass { module, buffers, frequencies, bounds: self };
        module.blocks_in(buffers.timeline.function).for_each(|block| pass.block(block));
    }

    /// Learns the sizes of an entry point's out-params from the copies that fill them, before those are removed.
    pub fn read_outputs(&mut self, module: &Module, buffers: &Buffers, frequencies: &Frequencies) {
        let function: Op = buffers.timeline.function;
        let is_output = |&param: &Value| buffers.context.grant(param).undefined && !axes(module, param).is_empty();
        let outputs: Vec<Value> = module.params(function).iter().copied().filter(is_output).collect();
        if outputs.is_empty() || buffers.graph.is_internal(function) {
            return;
        }
        self.read(module, buffers, frequencies);
        let mut pass = Pass { module, buffers, frequencies, bounds: self };
        for output in outputs {
            let source = |at: &Use| module.as_copy(at.op).filter(|&(_, target)| target == output).map(|copy| copy.0);
            let sources: List<Value> = module.uses(output).iter().filter_map(source).collect();
            for axis in axes(module, output).into_iter().filter(|_| !sources.is_empty()) {
                let sizes: Vec<Polynomial> = sources.iter().map(|&source| pass.of(Size::Axis(source, axis))).collect();
                let size: Polynomial = pass.one_of(sizes, None, true);
                pass.bounds.outputs.insert(Size::Axis(output, axis), size);
            }
        }
    }

    /// Per axis of the buffer that `alloc` makes, a fixed and natural bound. Where a known condition keeps the op from
    /// running, the factor that comes with them is zero.
    pub fn sizes(&mut self, module: &Module, alloc: Op) -> Result<(Vec<Polynomial>, Polynomial), Unbounded> {
        let buffer: Value = module.result(alloc, 0);
        let shape: &[i64] = module.shape(module.type_of(buffer)).ok_or(Unbounded::Open)?;
        let mut sizes: Vec<Polynomial> = shape.iter().map(|&size| Polynomial::number(size)).collect();
        for axis in axes(module, buffer) {
            let size: &Polynomial = self.values.get(&Size::Axis(buffer, axis)).ok_or(Unbounded::Open)?;
            let bound: Polynomial = self.formulas.bound(size, Side::Upper, 1).ok_or(Unbounded::Open)?;
            sizes[axis] = self.formulas.clamp(bound);
        }
        let mut runs: Polynomial = Polynomial::number(1);
        if sizes.iter().all(|size| size.as_number().is_some()) {
            return Ok((sizes, runs));
        }
        let is_doubtful: bool = sizes.iter().any(|size| self.is_doubtful(size));
        let mut inner: Op = alloc;
        while let Some(outer) = module.parent_op(inner).filter(|_| module.role(inner) != Role::Function) {
            match self.guard(module, module.block_of(inner)).filter(|guard| self.formulas.level(guard) == 0) {
                Some(guard) if is_doubtful || self.is_worth_testing(module, outer, &guard) => {
                    runs = self.formulas.extreme(Side::Lower, [runs, guard]);
                }
                None if is_doubtful => return Err(Unbounded::Guarded),
                _ => {}
            }
            inner = outer;
        }
        Ok((sizes, runs))
    }

    /// A program that branches on its sizes may do so because one arm would be too large.
    fn is_worth_testing(&self, module: &Module, owner: Op, guard: &Polynomial) -> bool {
        let is_scalar = |&atom: &u32| matches!(self.formulas.node(atom), Node::Input(Size::Value(_)));
        module.role(owner) == Role::Conditional && !self.formulas.atoms_of([guard]).iter().any(is_scalar)
    }

    fn is_doubtful(&self, size: &Polynomial) -> bool {
        self.formulas.scalars(size) & !self.vouched != 0
    }

    /// Whether the block runs when the op around it does, as 0 or 1.
    fn guard(&mut self, module: &Module, block: Block) -> Option<Polynomial> {
        let (owner, region) = (module.block_owner(block), module.region_of(block));
        let is_first: bool = module.regions(owner)[0] == region;
        match module.role(owner) {
            _ if module.blocks(region)[0] != block => None,
            Role::Function | Role::Scope => Some(Polynomial::number(1)),
            Role::Loop(Loop::While) => is_first.then(|| Polynomial::number(1)),
            Role::Loop(_) => Some(self.formulas.is_positive(self.spans.get(&owner)?.clone())),
            _ => {
                let truth: &Polynomial = self.values.get(&Size::Value(module.if_condition(owner)?))?;
                Some(if is_first { truth.clone() } else { self.formulas.not(truth) })
            }
        }
    }
}

/// The dynamic axes of a memref.
fn axes(module: &Module, value: Value) -> List<usize> {
    let shape: &[i64] = module.memref_of(value).map_or(&[], |memref| memref.sizes());
    (0..shape.len()).filter(|&axis| shape[axis] == DYNAMIC).collect()
}

/// The bits of a scalar that is followed. Narrower ones wrap too soon.
fn bits(module: &Module, value: Value) -> Option<u32> {
    module.whole_bits(value).filter(|bits| matches!(bits, 1 | 32..=64))
}

/// What is followed of a value.
fn measures(module: &Module, value: Value) -> List<Size> {
    let scalar = bits(module, value).filter(|_| module.is_integer(module.type_of(value))).map(|_| Size::Value(value));
    axes(module, value).into_iter().map(|axis| Size::Axis(value, axis)).chain(scalar).collect()
}

impl Pass<'_> {
    fn of(&mut self, size: Size) -> Polynomial {
        let module: &Module = self.module;
        let stated: Option<i64> = match size {
            Size::Number(number) => Some(number),
            Size::Value(value) => module.constant_whole(value).map(|number| match module.whole_bits(value) {
                Some(1) => number & 1,
                // It may be written without its sign.
                Some(bits @ 2..64) if module.constant_int(value).is_some() => number << (64 - bits) >> (64 - bits),
                _ => number,
            }),
            Size::Axis(buffer, axis) => {
                module.shape(module.type_of(buffer)).and_then(|shape| shape.get(axis).copied()).filter(|&it| it >= 0)
            }
        };
        if let Some(number) = stated.map(i128::from) {
            let far: Option<Polynomial> = Some(Polynomial::number(number.signum() * HEIGHT_LIMIT));
            return match number.abs() > HEIGHT_LIMIT {
                true => self.formulas().unknown(if number > 0 { [far, None] } else { [None, far] }, false),
                false => Polynomial::number(number),
            };
        }
        if let Some(known) = self.bounds.values.get(&size) {
            return known.clone();
        }
        let found: Polynomial = self.param(size).unwrap_or_else(|| self.open(size));
        self.bounds.values.insert(size, found.clone());
        found
    }

    /// A value of which only its type is known.
    fn open(&mut self, size: Size) -> Polynomial {
        match size {
            Size::Value(value) if bits(self.module, value) == Some(1) => self.formulas().up_to(Polynomial::number(1)),
            _ => self.formulas().unknown([None, None], matches!(size, Size::Axis(..))),
        }
    }

    fn formulas(&mut self) -> &mut Formulas {
        &mut self.bounds.formulas
    }

    fn param(&mut self, size: Size) -> Option<Polynomial> {
        let (module, param, function) = (self.module, size.source()?, self.buffers.timeline.function);
        let Def::Argument(block, index) = module.def(param) else { return None };
        (module.entry_block(function, 0) == Some(block) && measures(module, param).contains(&size)).then_some(())?;
        let (grant, is_internal) = (self.buffers.context.grant(param), self.buffers.graph.is_internal(function));
        if let Some(model) = grant.sized_like.filter(|&model| self.buffers.context.grant(model).sized_like.is_none()) {
            return Some(self.of(size.of(model)));
        }
        if !is_internal {
            // Callers ask for the size of a workspace before they have an out-param.
            (!grant.undefined).then_some(())?;
            let most: Option<i64> = module.max_size(function, index as usize, size.axis());
            if let Some(most) = most.filter(|_| bits(module, param) != Some(1)) {
                return Some(self.formulas().up_to(Polynomial::number(most)));
            }
        }
        let is_natural: bool = matches!(size, Size::Axis(..)) || bits(module, param) == Some(1);
        let scalars: u64 = if is_natural { 0 } else { 1 << index.min(LAST_SCALAR) };
        let nominal: f64 = if bits(module, param) == Some(1) { 1.0 } else { self.frequencies.size(module, size) };
        Some(self.formulas().input(size, is_natural, scalars, nominal))
    }

    /// Recurses over the nesting of regions, which the parser limits.
    fn block(&mut self, block: Block) {
        let module: &Module = self.module;
        if module.blocks(module.region_of(block))[0] != block {
            module.args(block).iter().flat_map(|&arg| measures(module, arg)).for_each(|size| _ = self.inherit(size));
        }
        for op in module.ops_in(block) {
            if let Role::Loop(Loop::For | Loop::AffineFor | Loop::While) = module.role(op) {
                self.sequential_loop(op);
                continue;
            }
            module.if_condition(op).into_iter().for_each(|condition| _ = self.of(Size::Value(condition)));
            if !module.has_scalar_body(op) {
                module.blocks_in(op).for_each(|inner| self.block(inner));
            }
            for &result in module.results(op) {
                for axis in axes(module, result) {
                    let size: Option<Polynomial> = self.axis(op, result, axis);
                    self.bounds.values.extend(size.map(|size| (Size::Axis(result, axis), size)));
                }
                let value: Option<Polynomial> = bits(module, result).and_then(|bits| self.scalar(op, result, bits));
                self.bounds.values.extend(value.map(|value| (Size::Value(result), value)));
            }
            for &size in module.operands(op).iter().filter(|_| module.role(op) == Role::Alloc) {
                let size: Polynomial = self.of(Size::Value(size));
                self.vouch(op, &size);
            }
        }
    }

    /// Takes note that `op` allocates so many elements, or repeats so many times.
    fn vouch(&mut self, op: Op, count: &Polynomial) {
        let (module, formulas) = (self.module, &self.bounds.formulas);
        if module.entry_block(self.buffers.timeline.function, 0) == Some(module.block_of(op))
            && count.atoms().all(|atom| matches!(formulas.node(atom), Node::Input(_)))
        {
            self.bounds.vouched |= formulas.scalars(count) & !(1 << LAST_SCALAR);
        }
    }

    /// Records the size of a join if it never changes.
    fn inherit(&mut self, size: Size) -> Option<()> {
        let Size::Axis(join, axis) = size else { return None };
        let older = Some(self.buffers.sizes.along(self.module, join, axis)).filter(|&older| older != size)?;
        let value: Polynomial = self.of(older);
        self.bounds.values.insert(size, value);
        Some(())
    }

    fn axis(&mut self, op: Op, buffer: Value, axis: usize) -> Option<Polynomial> {
        let module: &Module = self.module;
        if let Some(stated) = module.stated_sizes(buffer) {
            return Some(self.of(stated[axis].into()));
        }
        let source = |axis: usize| Size::Axis(module.operand(op, 0), axis);
        match module.role(op) {
            Role::View(View::Cast) | Role::Clone => Some(self.of(source(axis))),
            Role::View(View::Other) if module.relies_on_alignment(op) => Some(self.of(source(axis))),
            Role::View(View::Transpose) => match module.as_map(module.attr(op, "permutation")?)?.results.get(axis)? {
                &AffineExpr::Dim(from) => Some(self.of(source(from as usize))),
                _ => None,
            },
            Role::View(View::Collapse) => {
                module.reassociation(op).get(axis)?.iter().try_fold(Polynomial::number(1), |product, &from| {
                    let size: Polynomial = self.of(source(from));
                    self.formulas().product(&product, &size)
                })
            }
            Role::Call => {
                let Def::Result(_, index) = module.def(buffer) else { return None };
                let param: usize = self.buffers.callee(op)?.results.get(index as usize)?.same_as?;
                Some(self.of(Size::Axis(module.operand(op, param), axis)))
            }
            _ => self.join(op, Size::Axis(buffer, axis)),
        }
    }

    fn scalar(&mut self, op: Op, result: Value, own_bits: u32) -> Option<Polynomial> {
        let module: &Module = self.module;
        if let Some((buffer, axis)) = module.as_dim(result) {
            return Some(self.of(Size::Axis(buffer, axis)));
        }
        if let Some(buffer) = module.as_load(op) {
            let numbers = Numbers { graph: Some(self.buffers.graph), ..Numbers::local(module) };
            return numbers
                .element(buffer)
                .filter(|&it| own_bits > 1 && i32::try_from(it).is_ok())
                .map(Polynomial::number);
        }
        if module.role(op) == Role::Constant {
            return module.constant_whole(result).map(|_| self.of(Size::Value(result)));
        }
        let Some(arithmetic) = module.arithmetic(op) else { return self.join(op, Size::Value(result)) };
        if let Some(rounding) = module.float_rounding(op)
            && let Some((dividend, divisor)) = module.as_float_quotient(module.operand(op, 0))
        {
            let divisor: i64 = module.constant_whole(divisor).filter(|&divisor| divisor > 0)?;
            let dividend: Polynomial = self.whole(dividend)?;
            return Some(self.formulas().divide(&dividend, divisor.into(), rounding));
        }
        let operands: &[Value] = module.operands(op);
        let given_bits: u32 = operands.first().map_or(Some(64), |&first| bits(module, first))?;
        // To a truth, a conversion keeps the last bit.
        (own_bits > 1 || given_bits == 1 || operands.len() > 1).then_some(())?;
        let operands: Vec<Polynomial> = operands.iter().map(|&operand| self.whole(operand)).collect::<Option<_>>()?;
        // A parameter that is cut short may be any number, whatever its sign.
        let is_cut: bool = own_bits < given_bits && own_bits > 1 && module.is_integer(module.type_of(result));
        (!is_cut || operands.iter().all(|operand| self.bounds.formulas.scalars(operand) == 0)).then_some(())?;
        let limit: i128 = if own_bits < f64::MANTISSA_DIGITS { NARROW_HEIGHT_LIMIT } else { HEIGHT_LIMIT };
        self.formulas().compute(arithmetic, &operands, given_bits).filter(|value| value.height() <= limit)
    }

    /// None for a float that is not known to be a whole number.
    fn whole(&mut self, value: Value) -> Option<Polynomial> {
        match measures(self.module, value).is_empty() {
            true => self.bounds.values.get(&Size::Value(value)).cloned(),
            false => Some(self.of(Size::Value(value))),
        }
    }

    /// The result of a select, a conditional or a scope.
    fn join(&mut self, op: Op, size: Size) -> Option<Polynomial> {
        let (module, join) = (self.module, size.source()?);
        let sources = module.flow_sources(join, &Incoming::default()).filter(|_| !measures(module, join).is_empty())?;
        let arms: Vec<Polynomial> = sources.iter().map(|&at| self.of(size.of(module.used(at)))).collect();
        let condition = module.if_condition(op).or((module.role(op) == Role::Select).then(|| module.operand(op, 0)));
        let truth: Option<Polynomial> = condition.map(|condition| self.of(Size::Value(condition)));
        (!arms.is_empty()).then(|| self.one_of(arms, truth, matches!(size, Size::Axis(..))))
    }

    /// It is the first of two arms if `truth` is 1. An arm that is not taken must not lend it a doubtful size.
    fn one_of(&mut self, arms: Vec<Polynomial>, truth: Option<Polynomial>, is_natural: bool) -> Polynomial {
        if arms.iter().all(|arm| *arm == arms[0]) || !arms.iter().any(|arm| self.bounds.is_doubtful(arm)) {
            let range = Side::BOTH.map(|side| Some(self.formulas().extreme(side, arms.clone())));
            return self.formulas().unknown(range, is_natural);
        }
        let formulas: &mut Formulas = self.formulas();
        let exact = truth.filter(|truth| formulas.level(truth) == 0).and_then(|truth| {
            let ([first, second], falsity) = (&arms[..], formulas.not(&truth)) else { return None };
            Some(&formulas.product(&truth, first)? + &formulas.product(&falsity, second)?)
        });
        exact.map(|exact| formulas.short(exact)).unwrap_or_else(|| formulas.unknown([None, None], is_natural))
    }

    /// The first value of a counted loop's variable, the value that it stays below, and its least step.
    fn limits(&mut self, op: Op) -> Option<(Polynomial, Polynomial, i128)> {
        let module: &Module = self.module;
        let operands: Vec<Polynomial> =
            module.operands(op)[..module.loop_inits(op).start].iter().map(|&it| self.of(Size::Value(it))).collect();
        match module.role(op) {
            Role::Loop(Loop::For) => {
                bits(module, module.operand(op, 0)).filter(|&bits| bits > 1)?;
                let is_plain: bool = module.attr(op, "unsignedCmp").is_none()
                    || operands.iter().all(|operand| self.bounds.formulas.is_natural(operand));
                let [lower, upper, step] = operands.try_into().ok().filter(|_| is_plain)?;
                Some((lower, upper, step.as_number().unwrap_or(1).max(1)))
            }
            Role::Loop(Loop::AffineFor) => {
                let [lower, upper] = ["lowerBoundMap", "upperBoundMap"].map(|it| module.as_map(module.attr(op, it)?));
                let (first, rest) = operands.split_at_checked((lower?.dims + lower?.symbols) as usize)?;
                let lower: Polynomial = self.formulas().apply(lower?, first, Side::Upper)?;
                let upper: Polynomial = self.formulas().apply(upper?, rest, Side::Lower)?;
                Some((lower, upper, module.int_attr(op, "step")?.max(1).into()))
            }
            _ => None,
        }
    }

    fn sequential_loop(&mut self, op: Op) -> Option<()> {
        let (module, limits) = (self.module, self.limits(op));
        let (head, tail) = (module.entry_block(op, 0)?, module.blocks_in(op).next_back()?);
        let (inits, yielded) = (&module.operands(op)[module.loop_inits(op)], module.operands(module.last_op(tail)?));
        let args: &[Value] = &module.args(head)[module.args(head).len() - inits.len()..];
        let places = (0..args.len()).flat_map(|at| measures(module, args[at]).into_iter().map(move |size| (at, size)));
        let starts = places.map(|(at, size)| (at, size, self.of(size.of(inits[at]))));
        let mut carried: Vec<(usize, Size, Polynomial)> = starts.collect();
        carried.retain(|&(_, size, _)| self.inherit(size).is_none());

        let (inside, mut trips) = (self.bounds.formulas.next_level(), None);
        if let Some((lower, upper, step)) = limits {
            let span: Polynomial = &upper - &lower;
            let count: Polynomial = self.formulas().divide(&span, step, Rounding::Up);
            let variable: Polynomial = self.formulas().unknown([Some(lower), Some(&upper + -1)], false);
            self.bounds.values.insert(Size::Value(module.args(head)[0]), variable);
            self.vouch(op, &span);
            self.bounds.spans.insert(op, span);
            trips = Some(count);
        }
        carried.iter().for_each(|&(_, size, _)| _ = self.of(size));
        self.block(head);
        if tail != head {
            self.pass_on(head, module.args(tail));
            self.block(tail);
        }
        let mut ends: Map<Size, [Option<Polynomial>; 2]> = Map::default();
        // A value that follows a later one has its range in the second round.
        for (at, size, start) in carried.iter().chain(&carried) {
            let (now, next) = (self.of(*size), self.of(size.of(*yielded.get(*at)?)));
            for side in Side::BOTH {
                let end: &mut Option<Polynomial> = &mut ends.entry(*size).or_default()[side as usize];
                if end.is_none()
                    && let Some([during, after]) = self.extent([start, &now, &next], trips.as_ref(), side, inside)
                {
                    self.formulas().narrow(&now, side, during);
                    *end = Some(after);
                }
            }
        }
        if tail != head {
            self.pass_on(head, module.results(op));
            return Some(());
        }
        for (&arg, &result) in args.iter().zip(module.results(op)) {
            for size in measures(module, arg) {
                let value: Polynomial = match ends.remove(&size) {
                    Some(range) => self.formulas().unknown(range, matches!(size, Size::Axis(..))),
                    None => self.of(size),
                };
                self.bounds.values.insert(size.of(result), value);
            }
        }
        Some(())
    }

    /// Gives the `targets` what the condition at the end of `head` passes.
    fn pass_on(&mut self, head: Block, targets: &[Value]) {
        let module: &Module = self.module;
        let passed = module.last_op(head).into_iter().flat_map(|condition| module.operands(condition).iter().skip(1));
        for (&target, &source) in targets.iter().zip(passed) {
            for size in measures(module, target) {
                let value: Polynomial = self.of(size.of(source));
                self.bounds.values.insert(size, value);
            }
        }
    }

    /// How far a carried value goes to one side, during the loop and by its end. Levels from `inside` on are the loop's.
    fn extent(
        &mut self,
        [start, now, next]: [&Polynomial; 3],
        trips: Option<&Polynomial>,
        side: Side,
        inside: Level,
    ) -> Option<[Polynomial; 2]> {
        let formulas: &mut Formulas = self.formulas();
        let own: Option<Polynomial> = formulas.bound(next, side, inside);
        let change: Option<Polynomial> = formulas.bound(&(next - now), side, inside);
        let change: Option<Polynomial> = change.map(|change| formulas.extreme(side, [change, Polynomial::default()]));
        match (own, change) {
            (_, Some(change)) if change.as_number() == Some(0) => Some([start.clone(), start.clone()]),
            (Some(own), _) => {
                let furthest: Polynomial = formulas.extreme(side, [start.clone(), own]);
                Some([furthest.clone(), furthest])
            }
            (None, change) => {
                let [during, after] = [-1, 0].map(|fewer| {
                    let count: Polynomial = formulas.clamp(trips? + fewer);
                    let end: Polynomial = start + &formulas.product(&count, change.as_ref()?)?;
                    Some(formulas.short(end))
                });
                Some([during?, after?])
            }
        }
    }
}
