//! Turns a function into closures, once, so that running an op looks nothing up by name.

use super::array::Form;
use super::fault::{Fault, FaultKind, Result, malformed};
use super::loans::Terms;
use super::machine::{Action, Code, CodeBlock, Exit, Function, Machine, Register, Step};
use super::number::Element;
use super::symbols::Symbols;
use super::tally::is_watched;
use super::value::Val;
use crate::ir::{AffineMap, AttrKind, Block, DYNAMIC, List, Map, Module, Op, Region, Shape, Value};

/// Numbers of which those that are `DYNAMIC` are in registers.
pub(super) struct Mixed {
    pub stated: Shape,
    registers: Vec<Register>,
}

impl Mixed {
    pub fn new(stated: &[i64], registers: Vec<Register>) -> Result<Mixed> {
        let holes = stated.iter().filter(|&&number| number == DYNAMIC).count();
        if holes == registers.len() { Ok(Mixed { stated: stated.into(), registers }) } else { Err(malformed()) }
    }

    pub fn get(&self, machine: &Machine) -> Result<Shape> {
        let mut numbers = self.stated.clone();
        for (hole, &register) in numbers.iter_mut().filter(|number| **number == DYNAMIC).zip(&self.registers) {
            *hole = machine.index(register)?;
        }
        Ok(numbers)
    }
}

/// An affine map with its inputs.
pub(super) struct Applied {
    pub map: AffineMap,
    pub inputs: Vec<Register>,
}

impl Applied {
    pub fn get(&self, machine: &Machine) -> Result<Shape> {
        let inputs = machine.indices(&self.inputs)?;
        let (dims, symbols) = inputs.split_at_checked(self.map.dims as usize).ok_or_else(malformed)?;
        let undefined = || FaultKind::Trap.because("an affine map overflows, or divides by a number below one");
        self.map.results.iter().map(|expr| expr.evaluate(dims, symbols).ok_or_else(undefined)).collect()
    }
}

pub(super) fn action(run: impl Fn(&mut Machine) -> Result<()> + 'static) -> Result<Action> {
    Ok(Box::new(run))
}

pub(super) fn unknown(compiler: &Compiler, op: Op) -> Box<Fault> {
    FaultKind::Unsupported.because(format!("the op `{}`", compiler.module.op_name(op)))
}

/// What the ops do.
#[derive(Clone, Copy)]
pub(super) struct Meanings {
    pub action: fn(&mut Compiler, Op) -> Result<Action>,
    /// How a block ends, if its last op only passes values on. It is given the number of each block.
    pub exit: fn(&mut Compiler, Op, &Map<Block, usize>) -> Option<Exit>,
}

pub(super) struct Compiler<'m> {
    pub module: &'m Module,
    pub symbols: &'m Symbols,
    meanings: Meanings,
    numbers: Map<Value, u32>,
    /// Per tensor whose uses all lie in its own block, the last op of that block to use it, and how often.
    last_uses: Map<Value, (Op, usize)>,
}

impl<'m> Compiler<'m> {
    pub fn function(module: &'m Module, symbols: &'m Symbols, meanings: Meanings, function: Op) -> Function {
        let mut compiler = Compiler { module, symbols, meanings, numbers: Map::default(), last_uses: Map::default() };
        compiler.find_last_uses(function);
        let code = compiler.region(function, 0);
        Function { code, registers: compiler.numbers.len(), terms: Terms::of_params(module, function) }
    }

    fn find_last_uses(&mut self, function: Op) {
        let module = self.module;
        let mut leaving = Vec::new();
        for op in module.nested_ops(function) {
            for &value in module.operands(op).iter().filter(|&&value| module.is_tensor(value)) {
                let Some(user) = module.ancestor_in(module.defining_block(value), op) else {
                    leaving.push(value);
                    continue;
                };
                let last = self.last_uses.entry(value).or_insert((user, 0));
                *last = (user, if last.0 == user { last.1 + 1 } else { 1 });
            }
        }
        for value in leaving {
            self.last_uses.remove(&value);
        }
    }

    pub fn register(&mut self, value: Value) -> Register {
        let next = self.numbers.len() as u32;
        Register { number: *self.numbers.entry(value).or_insert(next), is_last: false }
    }

    pub fn uses(&mut self, op: Op, values: &[Value]) -> Vec<Register> {
        let used = |&value| Register { is_last: self.last_uses.get(&value) == Some(&(op, 1)), ..self.register(value) };
        values.iter().map(used).collect()
    }

    /// The op's operands from number `first` on.
    pub fn operands(&mut self, op: Op, first: usize) -> Vec<Register> {
        self.uses(op, self.module.operands(op).get(first..).unwrap_or_default())
    }

    pub fn operand(&mut self, op: Op, index: usize) -> Result<Register> {
        Ok(self.uses(op, self.module.operands(op).get(index..=index).ok_or_else(malformed)?)[0])
    }

    pub fn segment(&mut self, op: Op, index: usize) -> Vec<Register> {
        self.uses(op, self.module.segment(op, index))
    }

    pub fn results(&mut self, op: Op) -> Vec<Register> {
        self.module.results(op).iter().map(|&value| self.register(value)).collect()
    }

    pub fn result(&mut self, op: Op) -> Result<Register> {
        self.results(op).first().copied().ok_or_else(malformed)
    }

    pub fn result_form(&self, op: Op) -> Result<Form> {
        Form::of(self.module, self.module.type_of(*self.module.results(op).first().ok_or_else(malformed)?))
    }

    pub fn element(&self, value: Value) -> Result<Element> {
        Element::of(self.module, self.module.type_of(value))
    }

    /// The attribute `name`, with operand group `segment` in its holes.
    pub fn mixed(&mut self, op: Op, name: &str, segment: usize) -> Result<Mixed> {
        Mixed::new(self.module.ints_attr(op, name), self.segment(op, segment))
    }

    pub fn map(&self, op: Op, name: &str) -> Result<AffineMap> {
        self.module.attr(op, name).and_then(|attr| self.module.as_map(attr)).cloned().ok_or_else(malformed)
    }

    /// The word in an attribute such as `#vector.kind<add>`.
    pub fn keyword(&self, op: Op, name: &str) -> Option<&'m str> {
        let &AttrKind::Opaque(text) = self.module.kind_of_attr(op, name)? else { return None };
        self.module.text(text).strip_suffix('>')?.rsplit(['<', ' ']).next()
    }

    /// An action that gives the op's one result.
    pub fn value<V: Into<Val>>(
        &mut self,
        op: Op,
        compute: impl Fn(&mut Machine) -> Result<V> + 'static,
    ) -> Result<Action> {
        let result = self.result(op)?;
        action(move |machine| compute(machine).map(|value| machine.set(result, value)))
    }

    pub fn region(&mut self, op: Op, index: usize) -> Code {
        self.module.regions(op).get(index).map_or_else(Code::new, |&region| self.blocks(region))
    }

    fn blocks(&mut self, region: Region) -> Code {
        let blocks = self.module.blocks(region);
        let numbers = blocks.iter().copied().zip(0..).collect();
        blocks.iter().map(|&block| self.block(block, &numbers)).collect()
    }

    fn block(&mut self, block: Block, numbers: &Map<Block, usize>) -> CodeBlock {
        let module = self.module;
        let args = module.args(block).iter().map(|&value| self.register(value)).collect();
        let (mut steps, mut exit) = (Vec::new(), Exit::Yield(Vec::new()));
        for op in module.ops_in(block) {
            match module.next_op(op).is_none().then(|| (self.meanings.exit)(self, op, numbers)).flatten() {
                Some(found) => exit = found,
                None => steps.push(self.step(op)),
            }
        }
        CodeBlock { region: module.region_of(block), args, steps, exit }
    }

    /// The same action, which also tells the tally about itself if there is one.
    fn watched(&mut self, op: Op, action: Action) -> Action {
        let (results, operands) = (self.results(op), self.operands(op, 0));
        Box::new(move |machine| {
            let Some(tally) = &mut machine.tally else { return action(machine) };
            tally.run(op);
            machine.watch(op, results.len(), &operands);
            action(machine).map(|()| machine.watch(op, 0, &results))
        })
    }

    /// An op that cannot be compiled faults only if it is reached.
    pub fn step(&mut self, op: Op) -> Step {
        let action = (self.meanings.action)(self, op).unwrap_or_else(|fault| Box::new(move |_| Err(fault.clone())));
        let action = if is_watched(self.module, op) { self.watched(op, action) } else { action };
        let dies = |value: &&Value| self.last_uses.get(value).is_some_and(|last| last.0 == op);
        let dying: List<Value> = self.module.operands(op).iter().filter(dies).copied().collect();
        Step { span: self.module.span(op), action, dying: dying.iter().map(|&value| self.register(value)).collect() }
    }
}
