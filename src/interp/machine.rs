//! Runs compiled regions. Each op is a closure over the registers of its function's frame.

use std::rc::Rc;

use super::Budget;
use super::array::Array;
use super::compile::{Compiler, Symbols};
use super::fault::{FaultKind, Result, malformed};
use super::heap::Heap;
use crate::diagnostic::Span;
use crate::ir::{List, Map, Module, Op, Shape};

/// How many calls and regions may be open at once.
pub(super) const MOST_DEPTH: usize = 100_000;

#[derive(Clone, Default)]
pub(super) enum Val {
    /// A scalar that was never written, or a register that is out of use.
    #[default]
    Undefined,
    Scalar(u64),
    Array(Rc<Array>),
    Function(Op),
}

impl From<Array> for Val {
    fn from(array: Array) -> Val {
        Val::Array(Rc::new(array))
    }
}

impl From<i64> for Val {
    fn from(index: i64) -> Val {
        Val::Scalar(index as u64)
    }
}

impl Val {
    pub fn bits(&self) -> Result<u64> {
        match self {
            Val::Scalar(bits) => Ok(*bits),
            Val::Undefined => Err(FaultKind::Uninitialized.because("an operand has no defined value")),
            _ => Err(malformed()),
        }
    }

    pub fn content(&self) -> Option<u64> {
        if let Val::Scalar(bits) = self { Some(*bits) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Register {
    pub number: u32,
    /// Nothing reads it after this use, so a tensor can be moved out and updated in place.
    pub is_last: bool,
}

pub(super) type Action = Box<dyn Fn(&mut Machine) -> Result<()>>;
pub(super) type Selector = Box<dyn Fn(&Machine) -> Result<usize>>;

pub(super) struct Step {
    pub span: Span,
    pub action: Action,
    /// Tensors that nothing reads afterwards.
    pub dying: List<Register>,
}

pub(super) enum Exit {
    Yield(Vec<Register>),
    Branch(Span, Selector, Vec<(usize, Vec<Register>)>),
}

pub(super) struct CodeBlock {
    pub args: Vec<Register>,
    pub steps: Vec<Step>,
    pub exit: Exit,
}

/// A compiled region.
pub(super) type Code = Vec<CodeBlock>;

pub(super) struct Function {
    pub code: Code,
    pub registers: usize,
}

pub(super) struct Machine<'m> {
    pub module: &'m Module,
    pub heap: Heap<'m>,
    pub symbols: Rc<Symbols>,
    /// Globals and tensor constants, by their op.
    pub statics: Map<Op, Rc<Array>>,
    /// The index of the innermost `linalg` op that is running.
    pub point: Vec<i64>,
    /// The memrefs that were stored in memory.
    pub stored: Vec<Rc<Array>>,
    functions: Map<Op, Rc<Function>>,
    registers: Vec<Val>,
    frame: usize,
    depth: usize,
}

impl<'m> Machine<'m> {
    pub fn new(module: &'m Module, budget: Budget) -> Machine<'m> {
        Machine {
            module,
            heap: Heap::new(module.source(), budget),
            symbols: Rc::new(Symbols::new(module)),
            statics: Map::default(),
            point: Vec::new(),
            stored: Vec::new(),
            functions: Map::default(),
            registers: Vec::new(),
            frame: 0,
            depth: 0,
        }
    }

    pub fn get(&self, register: Register) -> &Val {
        &self.registers[self.frame + register.number as usize]
    }

    pub fn set(&mut self, register: Register, value: impl Into<Val>) {
        self.registers[self.frame + register.number as usize] = value.into();
    }

    pub fn take(&mut self, register: Register) -> Val {
        let value = &mut self.registers[self.frame + register.number as usize];
        if register.is_last { std::mem::take(value) } else { value.clone() }
    }

    pub fn take_all(&mut self, registers: &[Register]) -> Vec<Val> {
        registers.iter().map(|&register| self.take(register)).collect()
    }

    pub fn set_all(&mut self, registers: &[Register], values: &mut Vec<Val>) {
        registers.iter().zip(values.drain(..)).for_each(|(&register, value)| self.set(register, value));
    }

    pub fn index(&self, register: Register) -> Result<i64> {
        Ok(self.get(register).bits()? as i64)
    }

    pub fn indices(&self, registers: &[Register]) -> Result<Shape> {
        registers.iter().map(|&register| self.index(register)).collect()
    }

    pub fn array(&mut self, register: Register) -> Result<Rc<Array>> {
        match self.take(register) {
            Val::Array(array) => Ok(array),
            Val::Undefined => Err(FaultKind::Uninitialized.because("an operand has no defined value")),
            _ => Err(malformed()),
        }
    }

    /// The array to write for an op whose destination is in `register`.
    pub fn destination(&mut self, register: Register) -> Result<Rc<Array>> {
        let array = self.array(register)?;
        self.heap.for_update(array)
    }

    /// Replaces `values`, the arguments, with the results.
    pub fn call(&mut self, callee: Op, values: &mut Vec<Val>) -> Result<()> {
        let module = self.module;
        let external = || format!("`@{}` has no body", module.symbol_name(callee));
        FaultKind::Unsupported.unless(!module.is_external(callee), external)?;
        let compile = || Rc::new(Compiler::function(module, &self.symbols, callee));
        let function = self.functions.entry(callee).or_insert_with(compile).clone();
        let (caller, height) = (self.frame, self.heap.stack.len());
        self.frame = self.registers.len();
        let (needed, most) = ((self.frame + function.registers) * size_of::<Val>(), self.heap.budget.bytes);
        FaultKind::Budget.unless(needed as u64 <= most, || format!("the open calls need more than {most} bytes"))?;
        self.registers.resize(self.frame + function.registers, Val::Undefined);
        self.run(&function.code, values)?;
        self.heap.unwind(height);
        self.registers.truncate(self.frame);
        self.frame = caller;
        Ok(())
    }

    /// Replaces `values`, the region's arguments, with what it yields.
    pub fn run(&mut self, code: &Code, values: &mut Vec<Val>) -> Result<()> {
        let Some(mut block) = code.first() else { return Ok(()) };
        self.depth += 1;
        let too_deep = || format!("more than {MOST_DEPTH} calls and regions are open");
        FaultKind::Budget.unless(self.depth <= MOST_DEPTH, too_deep)?;
        let owner = self.heap.at;
        loop {
            self.heap.spend(block.steps.len() as u64 + 1)?;
            self.set_all(&block.args, values);
            for step in &block.steps {
                self.heap.at = step.span;
                (step.action)(self).map_err(|fault| fault.at(step.span))?;
                step.dying.iter().for_each(|&register| self.set(register, Val::Undefined));
            }
            let (next, passed) = match &block.exit {
                Exit::Yield(passed) => (None, passed),
                Exit::Branch(span, select, targets) => {
                    let (next, passed) = &targets[select(self).map_err(|fault| fault.at(*span))?];
                    (Some(&code[*next]), passed)
                }
            };
            values.extend(passed.iter().map(|&register| self.take(register)));
            let Some(next) = next else { break };
            block = next;
        }
        self.heap.at = owner;
        self.depth -= 1;
        Ok(())
    }
}
