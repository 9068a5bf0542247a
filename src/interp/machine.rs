//! Runs compiled regions. Each op is a closure over the registers of its function's frame.

use std::rc::Rc;

use super::array::Array;
use super::cost::Budget;
use super::external::Externals;
use super::fault::{FaultKind, Result, malformed};
use super::heap::Heap;
use super::loans::Terms;
use super::symbols::Symbols;
use super::tally::Tally;
use super::value::Val;
use crate::diagnostic::Span;
use crate::ir::{List, Map, Module, Op, Region, Shape};

/// How many calls and regions may be open at once.
pub(super) const MOST_DEPTH: usize = 100_000;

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
    pub region: Region,
    pub args: Vec<Register>,
    pub steps: Vec<Step>,
    pub exit: Exit,
}

/// A compiled region.
pub(super) type Code = Vec<CodeBlock>;

pub(super) struct Function {
    pub code: Code,
    pub registers: usize,
    /// The parameters whose attributes promise something.
    pub terms: Vec<(usize, Terms)>,
}

pub(super) type Compile = fn(&Module, &Symbols, Op) -> Function;
pub(super) type Work = Box<dyn FnOnce(&mut Machine) -> Result<Vec<Val>>>;

/// What waits for a task, besides the users of its token.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Queue {
    Async,
    OpenMp,
    /// The storage and the address of its tag.
    Dma(u64, usize),
}

/// Work that runs as late as it may, which is when a buffer that was freed or overwritten too early shows.
struct Task {
    span: Span,
    work: Option<Work>,
    results: Vec<Val>,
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
    /// The tensors that were materialized in a tensor argument of the entry point, after the part that each went to.
    pub materialized: Vec<[Array; 2]>,
    pub externals: Externals,
    /// Present if a profile is wanted.
    pub tally: Option<Tally>,
    tasks: Vec<Task>,
    queues: Map<Queue, Vec<usize>>,
    compile: Compile,
    functions: Map<Op, Rc<Function>>,
    registers: Vec<Val>,
    frame: usize,
    depth: usize,
}

impl<'m> Machine<'m> {
    pub fn new(module: &'m Module, compile: Compile, externals: Externals, budget: Budget) -> Machine<'m> {
        Machine {
            module,
            heap: Heap::new(module.source(), budget),
            symbols: Rc::new(Symbols::new(module)),
            statics: Map::default(),
            point: Vec::new(),
            stored: Vec::new(),
            materialized: Vec::new(),
            externals,
            tally: None,
            tasks: Vec::new(),
            queues: Map::default(),
            compile,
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
        if module.is_external(callee) {
            return self.call_outside(callee, values);
        }
        let compile = || Rc::new((self.compile)(module, &self.symbols, callee));
        let function = self.functions.entry(callee).or_insert_with(compile).clone();
        let loans = self.heap.loans.len();
        for &(param, terms) in &function.terms {
            if let Some(Val::Array(array)) = values.get_mut(param) {
                self.heap.lend(array, terms)?;
            }
        }
        let params: usize = values.len();
        if let Some(tally) = &mut self.tally {
            tally.run(callee);
            tally.see(callee, 0, &*values);
        }
        self.run_in_frame(std::iter::repeat_n(Val::Undefined, function.registers), &function.code, values)?;
        if let Some(tally) = &mut self.tally {
            tally.see(callee, params, &*values);
        }
        self.heap.loans.end(loans, values);
        Ok(())
    }

    /// `callee` is an external function, or an op that waits for one.
    pub fn call_outside(&mut self, callee: Op, values: &mut Vec<Val>) -> Result<()> {
        self.externals.call(self.module, &mut self.heap, callee, values, self.depth)
    }

    /// The registers of the running function, for a region that runs later.
    pub fn capture(&mut self) -> Result<Vec<Val>> {
        let frame = self.registers[self.frame..].to_vec();
        self.heap.reserve(size_of_val(&frame[..])).map(|()| frame)
    }

    pub fn run_in_frame(
        &mut self,
        frame: impl ExactSizeIterator<Item = Val>,
        code: &Code,
        values: &mut Vec<Val>,
    ) -> Result<()> {
        let (caller, height) = (self.frame, self.heap.stack.len());
        self.frame = self.registers.len();
        let (needed, most) = ((self.frame + frame.len()) * size_of::<Val>(), self.heap.budget.bytes);
        FaultKind::Budget.unless(needed as u64 <= most, || format!("the open calls need more than {most} bytes"))?;
        self.registers.extend(frame);
        self.run(code, values)?;
        self.heap.unwind(height);
        self.registers.truncate(self.frame);
        self.frame = caller;
        Ok(())
    }

    /// Gives the number of the new task.
    pub fn defer(&mut self, queue: Queue, work: Work) -> Result<usize> {
        self.queues.entry(queue).or_default().push(self.tasks.len());
        self.tasks.push(Task { span: self.heap.at, work: Some(work), results: Vec::new() });
        self.heap.reserve(4 * size_of::<Task>()).map(|()| self.tasks.len() - 1)
    }

    /// Runs a task if it has not run, and gives its results.
    pub fn finish(&mut self, task: usize) -> Result<&[Val]> {
        if let Some(work) = self.tasks[task].work.take() {
            let (span, waiter) = (self.tasks[task].span, self.heap.at);
            self.heap.at = span;
            self.descend()?;
            self.tasks[task].results = work(self).map_err(|fault| fault.at(span))?;
            (self.heap.at, self.depth) = (waiter, self.depth - 1);
        }
        Ok(&self.tasks[task].results)
    }

    pub fn finish_queue(&mut self, queue: Queue) -> Result<()> {
        self.queues.remove(&queue).into_iter().flatten().try_for_each(|task| self.finish(task).map(drop))
    }

    /// Runs the tasks that nothing waited for, and those that they start.
    pub fn finish_all(&mut self) -> Result<()> {
        let mut task = 0;
        while task < self.tasks.len() {
            self.finish(task)?;
            task += 1;
        }
        Ok(())
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        FaultKind::Budget
            .unless(self.depth <= MOST_DEPTH, || format!("more than {MOST_DEPTH} calls and regions are open"))
    }

    /// Shows the tally, if there is one, the values in `registers`.
    pub fn watch(&mut self, op: Op, first: usize, registers: &[Register]) {
        if let Some(tally) = &mut self.tally {
            let frame: &[Val] = &self.registers[self.frame..];
            tally.see(op, first, registers.iter().map(|register| &frame[register.number as usize]));
        }
    }

    /// Replaces `values`, the region's arguments, with what it yields.
    pub fn run(&mut self, code: &Code, values: &mut Vec<Val>) -> Result<()> {
        let Some(mut block) = code.first() else { return Ok(()) };
        self.descend()?;
        if let Some(tally) = &mut self.tally {
            tally.enter(block.region);
        }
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
            self.externals.leave_block(self.depth);
            let Some(next) = next else { break };
            block = next;
        }
        self.heap.at = owner;
        self.depth -= 1;
        Ok(())
    }
}
