//! Runs a structured op as the loops that MLIR lowers it to.

use std::rc::Rc;

use crate::interp::array::{Array, count, each_index};
use crate::interp::fault::{FaultKind, Result, malformed};
use crate::interp::machine::{Code, Machine};
use crate::interp::storage::Kind;
use crate::interp::value::Val;
use crate::ir::{AffineExpr, AffineMap, Shape};

/// From the operands' elements and the loop indices to the output's element.
pub(super) type Formula = Box<dyn Fn(&[Val], &[i64]) -> Result<Val>>;

/// What the body does with an operand's element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Ignores,
    /// It is only yielded, so it may be unwritten.
    Moves,
    Computes,
}

pub(super) enum Body {
    Region(Code),
    Formula(Formula),
}

pub(super) struct Nest {
    pub maps: Vec<AffineMap>,
    pub readings: Vec<Reading>,
    pub body: Body,
}

impl Nest {
    pub fn run(
        &self,
        machine: &mut Machine,
        operands: &[Val],
        outputs: &[Rc<Array>],
        touches_buffers: bool,
    ) -> Result<()> {
        let ranges = self.ranges(operands)?;
        outputs.iter().try_for_each(|output| output.check_distinct())?;
        machine.heap.spend(count(&ranges) as u64)?;
        let shares = |output: &Rc<Array>| {
            let same = |value: &&Val| matches!(value, Val::Array(array) if Rc::ptr_eq(&array.storage, &output.storage));
            output.storage.kind != Kind::Value && (touches_buffers || operands.iter().filter(same).count() > 1)
        };
        // Points that write different elements of the first output may run in any order.
        let watches = outputs.iter().any(shares);
        if watches {
            machine.heap.begin_parallel();
        }
        let (outer, first_output) = (std::mem::take(&mut machine.point), operands.len() - outputs.len());
        let (mut values, mut addresses, mut index) = (Vec::new(), vec![0; operands.len()], Vec::new());
        each_index(&ranges, |point| {
            for (number, operand) in operands.iter().enumerate() {
                if let Val::Array(array) = operand {
                    index.clear();
                    index.extend(self.maps[number].results.iter().map(|expr| expr.evaluate(point, &[]).unwrap_or(-1)));
                    addresses[number] = array.locate(&index)?;
                }
            }
            if watches {
                machine.heap.begin_iteration(addresses[first_output] as u64);
            }
            for ((operand, reading), &address) in operands.iter().zip(&self.readings).zip(&addresses) {
                values.push(match (operand, reading) {
                    (_, Reading::Ignores) => Val::Undefined,
                    (Val::Array(array), Reading::Moves) => {
                        machine.heap.peek(array, address)?.map_or(Val::Undefined, Val::Scalar)
                    }
                    (Val::Array(array), Reading::Computes) => Val::Scalar(machine.heap.read(array, address)?),
                    _ => operand.clone(),
                });
            }
            match &self.body {
                Body::Region(code) => {
                    point.clone_into(&mut machine.point);
                    machine.run(code, &mut values)?;
                }
                Body::Formula(formula) => {
                    let result = formula(&values, point)?;
                    values.clear();
                    values.push(result);
                }
            }
            for ((output, &address), value) in outputs.iter().zip(&addresses[first_output..]).zip(values.drain(..)) {
                machine.heap.store(output, address, value.content())?;
            }
            Ok(())
        })?;
        machine.point = outer;
        if watches {
            machine.heap.parallel.pop();
        }
        Ok(())
    }

    /// The trip count of each loop, on which all operands must agree.
    fn ranges(&self, operands: &[Val]) -> Result<Shape> {
        let mut ranges = vec![None; self.maps.first().map_or(0, |map| map.dims as usize)];
        for (map, operand) in self.maps.iter().zip(operands) {
            let Val::Array(array) = operand else { continue };
            for (expr, &size) in map.results.iter().zip(&array.sizes) {
                let &AffineExpr::Dim(axis) = expr else { continue };
                let range = *ranges.get_mut(axis as usize).ok_or_else(malformed)?.get_or_insert(size);
                FaultKind::InvalidCast
                    .unless(range == size, || format!("operands give loop {axis} the sizes {range} and {size}"))?;
            }
        }
        ranges.into_iter().map(|range| range.ok_or_else(malformed)).collect()
    }
}
