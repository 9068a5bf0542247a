//! Holds a running function to what the attributes of its parameters promise.

use std::rc::Rc;

use super::array::Array;
use super::fault::{FaultKind, Result};
use super::value::Val;
use crate::dialect::function::Side;
use crate::ir::{Map, Module, Op};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Terms {
    pub alignment: Option<i64>,
    is_read_only: bool,
    is_exclusive: bool,
}

impl Terms {
    pub fn of_params(module: &Module, function: Op) -> Vec<(usize, Terms)> {
        let terms = |param| {
            let attr = |name| module.signature_attr(function, Side::Params, param, name);
            let alignment = attr("llvm.align").and_then(|bytes| module.as_int(bytes));
            Terms {
                alignment,
                is_read_only: attr("llvm.readonly").is_some(),
                is_exclusive: attr("llvm.noalias").is_some(),
            }
        };
        (0..module.signature(function).0.len())
            .map(terms)
            .enumerate()
            .filter(|(_, it)| *it != Terms::default())
            .collect()
    }
}

struct Loan {
    terms: Terms,
    storage: u64,
    /// By address: whether it was touched through the parameter, touched in another way, and written.
    touches: Map<usize, [bool; 3]>,
}

/// The buffers that open calls hold on such terms, outermost first.
#[derive(Default)]
pub(super) struct Loans(Vec<Loan>);

impl Loans {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Loans beyond the bits of `Array::loans` go unchecked.
    pub fn begin(&mut self, array: &mut Rc<Array>, terms: Terms) {
        if let Some(bit) = 1_u64.checked_shl(self.len() as u32) {
            Rc::make_mut(array).loans |= bit;
            self.0.push(Loan { terms, storage: array.storage.id, touches: Map::default() });
        }
    }

    /// Ends all but the first `count`, for the `results` of a call too.
    pub fn end(&mut self, count: usize, results: &mut [Val]) {
        for result in results.iter_mut().filter(|_| count < self.0.len()) {
            if let Val::Array(array) = result {
                Rc::make_mut(array).loans &= (1 << count) - 1;
            }
        }
        self.0.truncate(count);
    }

    pub fn forbid_writes(&self, array: &Array) -> bool {
        self.0.iter().enumerate().any(|(bit, loan)| loan.terms.is_read_only && array.loans >> bit & 1 == 1)
    }

    pub fn touch(&mut self, array: &Array, address: usize, writes: bool) -> Result<()> {
        for (bit, loan) in self.0.iter_mut().enumerate() {
            if loan.terms.is_exclusive && loan.storage == array.storage.id {
                let touch = loan.touches.entry(address).or_default();
                touch[usize::from(array.loans >> bit & 1 == 0)] = true;
                touch[2] |= writes;
                FaultKind::Overlap.unless(*touch != [true; 3], || {
                    "an element is written, and is reached both through an `llvm.noalias` parameter and around it"
                        .into()
                })?;
            }
        }
        Ok(())
    }
}
