//! The checking heap: every allocation, access and free goes through here, and is counted.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::array::{Array, Form, count, each_index, row_major};
use super::cost::{Budget, Counts};
use super::datum::{Datum, Number};
use super::fault::{Fault, FaultKind, Result};
use super::loans::{Loans, Terms};
use super::number::Element;
use super::race::{Access, Parallel};
use super::storage::{Content, Kind, Storage};
use crate::diagnostic::Span;
use crate::ir::DYNAMIC;

/// What keeping track of a buffer takes, so that empty buffers use up the budget too.
const BOOKKEEPING_BYTES: u64 = 128;
/// About what making an array takes, so that a step is a like time in every program.
const ALLOCATION_STEPS: u64 = 16;

pub(super) struct Heap<'m> {
    pub counts: Counts,
    /// The op that is running.
    pub at: Span,
    /// The parallel loops that are running, outermost first.
    pub parallel: Vec<Parallel>,
    pub stack: Vec<Rc<Storage>>,
    /// The allocations that were not freed, by id.
    pub live: BTreeMap<u64, Rc<Storage>>,
    pub budget: Budget,
    pub loans: Loans,
    /// Storage with a lower id belongs to an argument of the entry point.
    pub first_own: u64,
    /// The entry point's arguments are as aligned as the program takes them to be.
    pub trusts_arguments: bool,
    /// The most alignment that the program expected of the buffer of a tensor.
    pub tensor_alignment: u64,
    live_bytes: u64,
    steps: u64,
    held: Rc<Cell<u64>>,
    pub next_id: u64,
    source: &'m str,
}

impl<'m> Heap<'m> {
    pub fn new(source: &'m str, budget: Budget) -> Heap<'m> {
        Heap {
            counts: Counts::default(),
            at: Span::default(),
            parallel: Vec::new(),
            stack: Vec::new(),
            live: BTreeMap::new(),
            budget,
            loans: Loans::default(),
            first_own: 0,
            trusts_arguments: true,
            tensor_alignment: 1,
            live_bytes: 0,
            steps: 0,
            held: Rc::default(),
            next_id: 0,
            source,
        }
    }

    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        let most = self.budget.steps;
        FaultKind::Budget.unless(self.steps <= most, || format!("the program takes more than {most} steps"))
    }

    /// Counts memory that the interpreter keeps until the run ends.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.held.set(self.held.get() + bytes as u64);
        let most = self.budget.bytes;
        FaultKind::Budget
            .unless(self.held.get() <= most, || format!("the program needs more than {most} bytes of memory"))
    }

    pub fn begin_parallel(&mut self) {
        self.parallel.push(Parallel::new(self.next_id));
    }

    pub fn begin_iteration(&mut self, iteration: u64) {
        self.parallel.last_mut().expect("a parallel loop was begun").iteration = iteration;
    }

    /// A row-major array of unwritten elements.
    pub fn allocate(&mut self, kind: Kind, element: Element, sizes: &[i64]) -> Result<Array> {
        FaultKind::OutOfBounds
            .unless(sizes.iter().all(|&size| size >= 0), || format!("sizes {sizes:?} are negative"))?;
        let bytes = (count(sizes) as u64).saturating_mul(element.bytes() as u64);
        let held = self.held.get() + BOOKKEEPING_BYTES * (self.live.len() + self.stack.len()) as u64;
        let most = self.budget.bytes;
        let fits = bytes <= most.min(isize::MAX as u64 / 2).saturating_sub(held) && held <= most;
        FaultKind::Budget.unless(fits, || format!("the program needs more than {most} bytes of memory"))?;
        self.spend(ALLOCATION_STEPS + bytes / 64)?;
        let storage = Rc::new(Storage::new(self.next_id, kind, bytes as usize, element.bytes(), self.at, &self.held));
        self.next_id += 1;
        match kind {
            Kind::Heap | Kind::Device => {
                self.live.insert(storage.id, storage.clone());
                self.live_bytes += bytes;
                self.counts.allocs += 1;
                self.counts.allocated += bytes;
                self.counts.peak = self.counts.peak.max(self.live_bytes);
            }
            Kind::Stack => self.stack.push(storage.clone()),
            _ => {}
        }
        Ok(Array::dense(storage, element, sizes))
    }

    /// An array in the layout of `form`. Where that is dynamic, `gap` elements lie before and between its own.
    pub fn allocate_as(&mut self, kind: Kind, form: &Form, sizes: &[i64], gap: i64) -> Result<Array> {
        let Some((offset, stated)) = form.layout.as_ref().filter(|_| !form.is_row_major) else {
            return self.allocate(kind, form.element, sizes);
        };
        let offset = if *offset == DYNAMIC { gap } else { *offset };
        let (mut strides, mut extent) = (row_major(sizes), 1_i64);
        let reach = |axis: usize, stride: i64| sizes[axis].saturating_sub(1).max(0).saturating_mul(stride.max(0));
        for axis in (0..sizes.len()).filter(|&axis| stated[axis] != DYNAMIC) {
            strides[axis] = stated[axis];
            extent = extent.saturating_add(reach(axis, stated[axis]));
        }
        for axis in (0..sizes.len()).rev().filter(|&axis| stated[axis] == DYNAMIC) {
            strides[axis] = extent.saturating_add(gap);
            extent = extent.saturating_add(reach(axis, strides[axis]));
        }
        let length = if sizes.contains(&0) { 0 } else { extent.saturating_add(offset) };
        Array { offset, sizes: sizes.into(), strides, ..self.allocate(kind, form.element, &[length])? }.within_storage()
    }

    /// A tensor or vector whose elements are all the same. It takes the memory of one.
    pub fn splat(&mut self, element: Element, sizes: &[i64], content: Content) -> Result<Array> {
        let one = self.allocate(Kind::Value, element, &[])?;
        one.storage.set(0, element.bytes(), content);
        Array { sizes: sizes.into(), strides: sizes.iter().map(|_| 0).collect(), ..one }.within_storage()
    }

    pub fn free(&mut self, array: &Array) -> Result<()> {
        self.free_from(Kind::Heap, array)
    }

    pub fn free_from(&mut self, allocator: Kind, array: &Array) -> Result<()> {
        let storage = &array.storage;
        if let Some(freed) = storage.freed_at.get() {
            return Err(FaultKind::DoubleFree.because(self.history(storage, freed)));
        }
        match storage.kind {
            kind if kind == allocator => {
                self.live.remove(&storage.id);
                self.live_bytes -= storage.size as u64;
            }
            Kind::Argument | Kind::Foreign => {}
            _ => {
                let place = if allocator == Kind::Device { "GPU" } else { "heap" };
                return Err(FaultKind::InvalidFree.because(format!("{} is not on the {place}", self.name(storage))));
            }
        }
        storage.release(self.at);
        Ok(())
    }

    /// Ends the stack buffers that were made since the stack had this height.
    pub fn unwind(&mut self, height: usize) {
        self.stack.drain(height..).for_each(|storage| storage.release(self.at));
    }

    fn name(&self, storage: &Storage) -> String {
        match storage.kind {
            Kind::Argument => "an argument of the entry point".into(),
            _ => format!("the buffer from line {}", storage.origin.line_and_column(self.source).0),
        }
    }

    fn history(&self, storage: &Storage, freed: Span) -> String {
        format!("{} was freed on line {}", self.name(storage), freed.line_and_column(self.source).0)
    }

    pub fn check_live(&self, storage: &Storage) -> Result<()> {
        match storage.freed_at.get() {
            Some(freed) => Err(FaultKind::UseAfterFree.because(self.history(storage, freed))),
            None => Ok(()),
        }
    }

    /// Only the base of an empty view can name an element that its storage lacks.
    fn check_element(&self, array: &Array, address: usize) -> Result<()> {
        self.check_live(&array.storage)?;
        let lacks = || format!("{} has no element here", self.name(&array.storage));
        FaultKind::OutOfBounds.unless(address.saturating_add(array.element.bytes()) <= array.storage.size, lacks)
    }

    /// Nothing is known of a buffer that the program did not make, so there it is believed.
    pub fn check_alignment(&mut self, array: &Array, address: usize, bytes: Option<i64>) -> Result<()> {
        let Some(bytes) = bytes.filter(|&bytes| bytes > 0 && array.count() > 0) else { return Ok(()) };
        let (storage, bytes) = (&array.storage, bytes as u64);
        match storage.kind {
            Kind::Value | Kind::Shown | Kind::Foreign => {
                self.tensor_alignment = self.tensor_alignment.max(bytes);
                return Ok(());
            }
            Kind::Argument if self.trusts_arguments => storage.align(bytes),
            _ => {}
        }
        let promised = storage.alignment_at(address);
        FaultKind::Misaligned.unless(promised >= bytes, || {
            format!("byte {address} of {} is aligned to {promised} bytes, and not to {bytes}", self.name(storage))
        })
    }

    /// Passes a buffer to a parameter that has these terms.
    pub fn lend(&mut self, array: &mut Rc<Array>, terms: Terms) -> Result<()> {
        if array.storage.kind != Kind::Value {
            self.loans.begin(array, terms);
        }
        self.check_alignment(array, array.base as usize, terms.alignment)
    }

    pub fn check_writable(&self, array: &Array) -> Result<()> {
        let storage = &array.storage;
        FaultKind::ConstantWrite
            .unless(!storage.is_constant.get(), || format!("{} is read-only", self.name(storage)))?;
        FaultKind::ConstantWrite.unless(array.loans == 0 || !self.loans.forbid_writes(array), || {
            format!("{} is written through an `llvm.readonly` parameter", self.name(storage))
        })
    }

    fn is_watched(&self) -> bool {
        !self.parallel.is_empty() || self.loans.len() > 0
    }

    fn touch(&mut self, array: &Array, address: usize, access: Access) -> Result<()> {
        if !self.is_watched() {
            return Ok(());
        }
        self.loans.touch(array, address, access != Access::Read)?;
        let storage = &*array.storage;
        let races = (access != Access::Read || storage.kind != Kind::Value)
            && self.parallel.iter_mut().any(|running| running.races(storage, address, array.element.bytes(), access));
        FaultKind::Race.unless(!races, || {
            format!("one parallel iteration writes an element of {} that another touches", self.name(storage))
        })
    }

    /// Reads an element that is only moved, and so may be unwritten.
    pub fn peek(&mut self, array: &Array, address: usize) -> Result<Content> {
        self.check_element(array, address)?;
        self.touch(array, address, Access::Read)?;
        Ok(array.storage.get(address, array.element.bytes()))
    }

    pub fn read(&mut self, array: &Array, address: usize) -> Result<u64> {
        self.peek(array, address)?.ok_or_else(|| self.unwritten(&array.storage))
    }

    fn unwritten(&self, storage: &Storage) -> Box<Fault> {
        FaultKind::Uninitialized.because(match storage.kind {
            Kind::Value => "this element of the tensor was never written".into(),
            _ => format!("this element of {} was never written", self.name(storage)),
        })
    }

    pub fn write(&mut self, array: &Array, address: usize, content: Content) -> Result<()> {
        self.check_element(array, address)?;
        if self.is_watched() {
            let is_same = array.storage.get(address, array.element.bytes()) == content;
            self.touch(array, address, if is_same { Access::Rewrite } else { Access::Write })?;
        }
        self.check_writable(array)?;
        array.storage.set(address, array.element.bytes(), content);
        Ok(())
    }

    /// A write that counts as written bytes if it goes to a buffer.
    pub fn store(&mut self, array: &Array, address: usize, content: Content) -> Result<()> {
        if array.storage.kind != Kind::Value {
            self.counts.written += array.element.bytes() as u64;
        }
        self.write(array, address, content)
    }

    /// Moves elements, written or not, without counting them.
    pub fn transfer(&mut self, source: &Array, target: &Array) -> Result<()> {
        let differ = || format!("a copy from sizes {:?} to sizes {:?}", source.sizes, target.sizes);
        FaultKind::InvalidCast.unless(source.sizes == target.sizes && source.element == target.element, differ)?;
        self.check_live(&source.storage)?;
        self.check_live(&target.storage)?;
        let shares = Rc::ptr_eq(&source.storage, &target.storage);
        if source.count() == 0 {
            return Ok(());
        } else if !shares && !self.is_watched() && source.is_contiguous() && target.is_contiguous() {
            [source, target].into_iter().try_for_each(|array| self.check_element(array, array.address(&[])))?;
            self.check_writable(target)?;
            target.storage.copy_from(
                target.address(&[]),
                &source.storage,
                source.address(&[]),
                source.bytes() as usize,
            );
            return self.spend(source.bytes() / 64);
        }
        target.check_distinct()?;
        self.spend(source.count() as u64)?;
        let mut overlap = Parallel::new(self.next_id);
        each_index(&source.sizes, |index| {
            let (from, to, width) = (source.address(index), target.address(index), source.element.bytes());
            overlap.iteration += 1;
            let overlaps = shares
                && (overlap.races(&source.storage, from, width, Access::Read)
                    || overlap.races(&source.storage, to, width, Access::Write));
            FaultKind::Race.unless(!overlaps, || "the source and the target of the copy overlap".into())?;
            let content = self.peek(source, from)?;
            self.write(target, to, content)
        })
    }

    pub fn count_copy(&mut self, source: &Array) {
        self.counts.copies += 1;
        self.counts.copied += source.bytes();
    }

    /// `memref.copy`.
    pub fn copy(&mut self, source: &Array, target: &Array) -> Result<()> {
        self.transfer(source, target)?;
        self.count_copy(source);
        self.counts.written += source.bytes();
        Ok(())
    }

    pub fn contents(&mut self, array: &Array) -> Result<Datum> {
        self.check_live(&array.storage)?;
        let mut elements = Vec::with_capacity(Datum::length(&array.sizes, self.budget)?);
        each_index(&array.sizes, |index| {
            self.peek(array, array.address(index)).map(|content| elements.push(Number::of(array.element, content)))
        })?;
        Ok(Datum { sizes: Some(array.sizes.to_vec()), elements })
    }

    /// A row-major tensor with the same elements.
    pub fn snapshot(&mut self, source: &Array) -> Result<Array> {
        let copy = self.allocate(Kind::Value, source.element, &source.sizes)?;
        self.transfer(source, &copy)?;
        Ok(copy)
    }

    /// The array to write for an op that updates `array`: a memref itself, or a tensor that nothing else sees.
    pub fn for_update(&mut self, array: Rc<Array>) -> Result<Rc<Array>> {
        let is_unshared = Rc::strong_count(&array) == 1 && Rc::strong_count(&array.storage) == 1;
        let is_own = array.storage.kind != Kind::Value || (is_unshared && array.is_contiguous());
        if is_own { Ok(array) } else { self.snapshot(&array).map(Rc::new) }
    }
}
