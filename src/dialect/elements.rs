//! The elements of a buffer that is small enough to be kept in values.

use crate::ir::{Builder, List, Module, Op, Type, Value};

/// A buffer of more elements stays one.
const MOST_ELEMENTS: u64 = 16;

impl Module {
    /// The number of elements, if they are few.
    pub fn small_count(&self, buffer: Type) -> Option<u64> {
        self.element_count(buffer).filter(|count| (1..=MOST_ELEMENTS).contains(count))
    }

    /// The buffer and the position in row-major order, if the op loads or stores a known element of a small one.
    pub fn small_element(&self, op: Op) -> Option<(Value, u64)> {
        let buffer: Value = self.as_load(op).or_else(|| Some(self.as_store(op)?.1))?;
        self.small_count(self.type_of(buffer))?;
        let sizes: &[i64] = self.shape(self.type_of(buffer))?;
        let indices: &[Value] = &self.operands(op)[self.operands(op).len() - sizes.len()..];
        let step = |position: i64, (&index, &size): (&Value, &i64)| {
            let index: i64 =
                if size == 1 { 0 } else { self.constant_int(index).filter(|index| (0..size).contains(index))? };
            Some(position * size + index)
        };
        Some((buffer, indices.iter().zip(sizes).try_fold(0, step)? as u64))
    }
}

impl Builder<'_> {
    /// The buffer, and the indices of its element at `position` in row-major order.
    fn element_operands(&mut self, buffer: Value, mut position: u64) -> List<Value> {
        let sizes: Vec<i64> = self.module.shape(self.module.type_of(buffer)).unwrap_or_default().to_vec();
        let mut operands: List<Value> = List::from_elem(buffer, 1 + sizes.len());
        for (axis, size) in sizes.into_iter().enumerate().rev() {
            operands[1 + axis] = self.index((position % size as u64) as i64);
            position /= size as u64;
        }
        operands
    }

    pub fn load_element(&mut self, buffer: Value, position: u64) -> Value {
        let operands: List<Value> = self.element_operands(buffer, position);
        self.value("memref.load", &operands, self.module.element_type(self.module.type_of(buffer)))
    }

    pub fn store_element(&mut self, element: Value, buffer: Value, position: u64) {
        let mut operands: List<Value> = self.element_operands(buffer, position);
        operands.insert(0, element);
        self.op("memref.store", &operands, &[]);
    }
}
