//! The bytes under an array, and which of them were written.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Of a tensor or vector.
    Value,
    Heap,
    /// From `gpu.alloc`. It counts as the heap does, but only `gpu.dealloc` may free it.
    Device,
    Stack,
    Global,
    /// The buffer that `to_buffer` shows.
    Shown,
    /// Supplied by the caller of the entry point.
    Argument,
    /// A memref that an external function returned. Its owner is unknown, so it may be freed or not.
    Foreign,
}

/// An element's bits, or None if it was never written.
pub(super) type Content = Option<u64>;

pub(super) struct Storage {
    /// Counts up in order of creation.
    pub id: u64,
    pub kind: Kind,
    pub size: usize,
    /// The size of the elements that it was made for. No view has smaller ones.
    pub grain: usize,
    pub origin: Span,
    /// What its first byte was promised to be a multiple of.
    pub alignment: Cell<u64>,
    pub is_constant: Cell<bool>,
    pub freed_at: Cell<Option<Span>>,
    /// The data, and after it a flag per byte that says whether it was written.
    bytes: RefCell<Vec<u8>>,
    /// The bytes that all storage of this run holds.
    held: Rc<Cell<u64>>,
}

impl Storage {
    pub fn new(id: u64, kind: Kind, size: usize, grain: usize, origin: Span, held: &Rc<Cell<u64>>) -> Storage {
        held.set(held.get() + size as u64);
        let (is_constant, freed_at, bytes) = (Cell::new(false), Cell::new(None), RefCell::new(vec![0; 2 * size]));
        let alignment = Cell::new(grain.min(8) as u64);
        Storage { id, kind, size, grain, origin, alignment, is_constant, freed_at, bytes, held: held.clone() }
    }

    pub fn align(&self, bytes: u64) {
        self.alignment.set(self.alignment.get().max(bytes));
    }

    pub fn alignment_at(&self, address: usize) -> u64 {
        1 << (self.alignment.get() | address as u64).trailing_zeros()
    }

    pub fn get(&self, address: usize, width: usize) -> Content {
        fn get<const N: usize>(bytes: &[u8], address: usize, flags: usize) -> Content {
            let mut word = [0; 8];
            word[..N].copy_from_slice(&bytes[address..address + N]);
            (bytes[flags..flags + N] == [1; N]).then_some(u64::from_le_bytes(word))
        }
        let (bytes, flags) = (self.bytes.borrow(), self.size + address);
        match width {
            1 => get::<1>(&bytes, address, flags),
            2 => get::<2>(&bytes, address, flags),
            4 => get::<4>(&bytes, address, flags),
            _ => get::<8>(&bytes, address, flags),
        }
    }

    pub fn set(&self, address: usize, width: usize, content: Content) {
        fn set<const N: usize>(bytes: &mut [u8], address: usize, flags: usize, content: Content) {
            bytes[address..address + N].copy_from_slice(&content.unwrap_or(0).to_le_bytes()[..N]);
            bytes[flags..flags + N].copy_from_slice(&[content.is_some().into(); N]);
        }
        let (mut bytes, flags) = (self.bytes.borrow_mut(), self.size + address);
        match width {
            1 => set::<1>(&mut bytes, address, flags, content),
            2 => set::<2>(&mut bytes, address, flags, content),
            4 => set::<4>(&mut bytes, address, flags, content),
            _ => set::<8>(&mut bytes, address, flags, content),
        }
    }

    /// Copies a run of bytes from other storage, written or not.
    pub fn copy_from(&self, address: usize, source: &Storage, from: usize, length: usize) {
        let (mut bytes, given) = (self.bytes.borrow_mut(), source.bytes.borrow());
        bytes[address..][..length].copy_from_slice(&given[from..][..length]);
        bytes[self.size + address..][..length].copy_from_slice(&given[source.size + from..][..length]);
    }

    pub fn release(&self, at: Span) {
        if self.freed_at.replace(Some(at)).is_none() {
            self.held.set(self.held.get() - self.size as u64);
            self.bytes.take();
        }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.release(self.origin);
    }
}
