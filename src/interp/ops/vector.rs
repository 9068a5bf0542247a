//! Vector transfers, masks, and the ops that build vectors and take them apart.

use std::rc::Rc;

use super::arith::{self, apply};
use super::shaped::{self, view};
use super::tensor;
use crate::interp::array::{Array, Form, Slice, each_index, row_major};
use crate::interp::compile::{Compiler, Mixed, action, unknown};
use crate::interp::fault::{FaultKind, Result, malformed};
use crate::interp::machine::{Action, Machine, Register};
use crate::interp::scalar;
use crate::interp::storage::Kind;
use crate::interp::value::Val;
use crate::ir::{AffineExpr, Op, Shape};

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let module = compiler.module;
    match name {
        "transfer_read" | "load" | "maskedload" => read(compiler, op, name),
        "transfer_write" | "store" | "maskedstore" => write(compiler, op, name),
        "gather" | "scatter" => indexed(compiler, op, name),
        "mask" => {
            let masked = module.entry_block(op, 0).and_then(|block| module.first_op(block)).ok_or_else(malformed)?;
            match module.op_name(masked) {
                "vector.transfer_read" | "vector.transfer_write" => Ok(super::control::one_of(compiler, op, |_| Ok(0))),
                _ => Err(unknown(compiler, op)),
            }
        }
        "print" => action(|_| Ok(())),
        "fma" => arith::compile(compiler, op, name),
        "from_elements" => tensor::from_elements(compiler, op),
        "splat" | "broadcast" if module.shape(module.type_of(module.operand(op, 0))).is_none() => {
            tensor::splat(compiler, op, 1)
        }
        "broadcast" => {
            let sizes = compiler.result_form(op)?.ranked()?.clone();
            view(compiler, op, move |_, source| {
                let own =
                    source.sizes.iter().zip(&source.strides).map(|(&size, &stride)| if size == 1 { 0 } else { stride });
                let strides =
                    std::iter::repeat_n(0, sizes.len().saturating_sub(source.sizes.len())).chain(own).collect();
                Array { sizes: sizes.clone(), strides, ..source.clone() }.within_storage()
            })
        }
        "shape_cast" => {
            let sizes = compiler.result_form(op)?.ranked()?.clone();
            view(compiler, op, move |machine, source| {
                Array { sizes: sizes.clone(), strides: row_major(&sizes), ..machine.heap.snapshot(source)? }
                    .within_storage()
            })
        }
        "transpose" => {
            let axes: Vec<usize> = module.ints_attr(op, "permutation").iter().map(|&axis| axis as usize).collect();
            view(compiler, op, move |_, source| Ok(source.with_axes(&axes)))
        }
        "create_mask" | "constant_mask" => {
            let (form, operands) = (compiler.result_form(op)?, compiler.operands(op, 0));
            let stated = Shape::from_slice(module.ints_attr(op, "mask_dim_sizes"));
            compiler.value(op, move |machine| {
                let limits = if operands.is_empty() { stated.clone() } else { machine.indices(&operands)? };
                let mask = machine.heap.allocate(Kind::Value, form.element, form.ranked()?)?;
                each_index(&mask.sizes, |index| {
                    let is_set = limits.iter().enumerate().all(|(axis, limit)| index.get(axis).unwrap_or(&0) < limit);
                    machine.heap.write(&mask, mask.address(index), Some(is_set.into()))
                })?;
                Ok(mask)
            })
        }
        "extract" => {
            let position = Mixed::new(module.ints_attr(op, "static_position"), compiler.operands(op, 1))?;
            let (source, is_scalar) = (compiler.operand(op, 0)?, compiler.result_form(op)?.sizes.is_none());
            compiler.value(op, move |machine| {
                let part = part_at(&*machine.array(source)?, &position.get(machine)?)?;
                if is_scalar { machine.heap.read(&part, part.address(&[])).map(Val::Scalar) } else { Ok(part.into()) }
            })
        }
        "insert" => {
            let position = Mixed::new(module.ints_attr(op, "static_position"), compiler.operands(op, 2))?;
            let value = compiler.operand(op, 0)?;
            shaped::update(compiler, op, 1, move |machine, target| {
                match (machine.take(value), part_at(target, &position.get(machine)?)?) {
                    (Val::Array(value), part) => machine.heap.transfer(&value, &part),
                    (value, part) => machine.heap.write(&part, part.address(&[]), value.content()),
                }
            })
        }
        "reduction" => {
            let (source, start, element) =
                (compiler.operand(op, 0)?, compiler.operand(op, 1).ok(), compiler.result_form(op)?.element);
            let combine =
                compiler.keyword(op, "kind").and_then(|kind| scalar::combiner(kind, element)).ok_or_else(malformed)?;
            compiler.value(op, move |machine| {
                let (source, mut total) =
                    (machine.array(source)?, start.map(|start| machine.get(start).bits()).transpose()?);
                machine.heap.spend(source.count() as u64)?;
                each_index(&source.sizes, |index| {
                    let lane = machine.heap.read(&source, source.address(index))?;
                    total = Some(total.map_or(Ok(lane), |total| apply(&combine, [total, lane, 0]))?);
                    Ok(())
                })?;
                Ok(total.map_or(Val::Undefined, Val::Scalar))
            })
        }
        _ => Err(unknown(compiler, op)),
    }
}

fn part_at(whole: &Array, position: &[i64]) -> Result<Array> {
    let rank = whole.sizes.len();
    let offsets = (0..rank).map(|axis| position.get(axis).copied().unwrap_or(0)).collect();
    let sizes = (0..rank).map(|axis| if axis < position.len() { 1 } else { whole.sizes[axis] }).collect();
    let part = whole.slice(&Slice { offsets, sizes, strides: Shape::from_elem(1, rank) })?;
    Ok(part.with_axes(&Vec::from_iter(position.len()..rank)))
}

/// Which element of a tensor or memref each lane of a vector stands for.
struct Lanes {
    corner: Vec<Register>,
    /// Per axis of the vector, the axis that it runs along, or None if it is broadcast.
    axes: Vec<Option<usize>>,
    /// The axes of the vector in the order in which the mask has them.
    mask_axes: Vec<usize>,
    /// Per axis of the vector: lanes past the end are skipped, and are no fault.
    may_overhang: Vec<bool>,
    mask: Option<Register>,
    alignment: Option<i64>,
}

impl Lanes {
    /// `base` is the number of the operand that the indices follow.
    fn new(compiler: &mut Compiler, op: Op, name: &str, base: usize, vector_rank: usize) -> Result<Lanes> {
        let module = compiler.module;
        let rank = module.shape(module.type_of(module.operand(op, base))).ok_or_else(malformed)?.len();
        let mut corner = compiler.operands(op, base + 1);
        let rest = corner.split_off(rank);
        let around = module.parent_op(op).filter(|&parent| module.op_name(parent) == "vector.mask");
        let mask = match around {
            Some(parent) => Some(compiler.operand(parent, 0)?),
            None => rest.get(usize::from(name == "transfer_read")).copied(),
        };
        let axis = |expr: &AffineExpr| if let AffineExpr::Dim(axis) = *expr { Some(axis as usize) } else { None };
        let axes: Vec<_> = match compiler.map(op, "permutation_map") {
            Ok(map) => map.results.iter().map(axis).collect(),
            Err(_) => (rank.checked_sub(vector_rank).ok_or_else(malformed)?..rank).map(Some).collect(),
        };
        if axes.len() != vector_rank || axes.iter().flatten().any(|&axis| axis >= rank) {
            return Err(malformed());
        }
        let mut mask_axes: Vec<usize> = (0..vector_rank).filter(|&axis| axes[axis].is_some()).collect();
        mask_axes.sort_by_key(|&axis| axes[axis]);
        let in_bounds =
            |axis| module.array_attr(op, "in_bounds").get(axis).is_some_and(|&flag| module.as_int(flag) != Some(0));
        let may_overhang = (0..vector_rank).map(|axis| name.starts_with("transfer") && !in_bounds(axis)).collect();
        Ok(Lanes { corner, axes, mask_axes, may_overhang, mask, alignment: module.int_attr(op, "alignment") })
    }

    /// Visits each lane's index, with its address in `base` unless it is masked off or overhangs.
    fn each(
        &self,
        machine: &mut Machine,
        base: &Array,
        sizes: &[i64],
        mut visit: impl FnMut(&mut Machine, &[i64], Option<usize>) -> Result<()>,
    ) -> Result<()> {
        let (corner, mask) = (machine.indices(&self.corner)?, self.mask.map(|mask| machine.array(mask)).transpose()?);
        if base.contains(&corner) {
            machine.heap.check_alignment(base, base.address(&corner), self.alignment)?;
        }
        each_index(sizes, |lane| {
            machine.heap.spend(1)?;
            let (mut index, mut is_active) = (corner.clone(), true);
            for (number, axis) in self.axes.iter().enumerate().filter_map(|(number, axis)| Some((number, (*axis)?))) {
                index[axis] = index[axis].saturating_add(lane[number]);
                is_active &= !self.may_overhang[number] || index[axis] < base.sizes[axis];
            }
            if let Some(mask) = &mask {
                let at: Shape = self.mask_axes.iter().map(|&axis| lane[axis]).collect();
                is_active &= machine.heap.read(mask, mask.locate(&at)?)? != 0;
            }
            visit(machine, lane, is_active.then(|| base.locate(&index)).transpose()?)
        })
    }
}

fn read(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let form = compiler.result_form(op)?;
    let lanes = Lanes::new(compiler, op, name, 0, form.ranked()?.len())?;
    let fallback = compiler.operand(op, 1 + lanes.corner.len() + usize::from(name == "maskedload")).ok();
    view(compiler, op, move |machine, base| {
        let vector = machine.heap.allocate(Kind::Value, form.element, form.ranked()?)?;
        let fallback = fallback.map(|fallback| machine.take(fallback)).unwrap_or_default();
        lanes.each(machine, base, &vector.sizes, |machine, lane, address| {
            let content = match (address, &fallback) {
                (Some(address), _) => machine.heap.peek(base, address)?,
                (None, Val::Array(fallback)) => machine.heap.peek(fallback, fallback.locate(lane)?)?,
                (None, padding) => padding.content(),
            };
            machine.heap.write(&vector, vector.address(lane), content)
        })?;
        Ok(vector)
    })
}

/// Written bytes are those of scalar stores, which this becomes only where the innermost stride may not be one.
fn write(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let module = compiler.module;
    let (value, base) = if name == "maskedstore" { (module.operands(op).len() - 1, 0) } else { (0, 1) };
    let rank = module.shape(module.type_of(module.operand(op, value))).ok_or_else(malformed)?.len();
    let (lanes, value) = (Lanes::new(compiler, op, name, base, rank)?, compiler.operand(op, value)?);
    let form = Form::of(module, module.type_of(module.operand(op, base)))?;
    let is_scattered =
        !form.is_row_major && form.layout.is_some_and(|(_, strides)| strides.last().is_some_and(|&it| it != 1));
    shaped::update(compiler, op, base, move |machine, target| {
        let vector: Rc<Array> = machine.array(value)?;
        lanes.each(machine, target, &vector.sizes, |machine, lane, address| {
            let content = machine.heap.peek(&vector, vector.address(lane))?;
            match address {
                Some(address) if is_scattered => machine.heap.store(target, address, content),
                Some(address) => machine.heap.write(target, address, content),
                None => Ok(()),
            }
        })
    })
}

/// A gather or a scatter along one axis. MLIR lowers one on a memref only if the type has a stride of one.
fn indexed(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let (module, is_gather) = (compiler.module, name == "gather");
    let (form, &[base, first, offsets, mask, lanes]) =
        (Form::of(module, module.type_of(module.operand(op, 0)))?, &compiler.operands(op, 0)[..])
    else {
        return Err(unknown(compiler, op));
    };
    let is_dense = form.layout.is_none_or(|(_, strides)| strides[..] == [1]);
    FaultKind::InvalidCast.unless(is_dense, || format!("a {name} needs a type whose stride is 1"))?;
    shaped::update(compiler, op, if is_gather { 4 } else { 0 }, move |machine, target| {
        let (source, first) = (machine.array(if is_gather { base } else { lanes })?, machine.index(first)?);
        let (offsets, mask, heap) = (machine.array(offsets)?, machine.array(mask)?, &mut machine.heap);
        heap.spend(offsets.count() as u64)?;
        each_index(&offsets.sizes, |lane| {
            if heap.read(&mask, mask.locate(lane)?)? == 0 {
                return Ok(());
            }
            let at = [first.wrapping_add(offsets.element.signed(heap.read(&offsets, offsets.address(lane))?))];
            let (from, to) = if is_gather { (&at[..], lane) } else { (lane, &at[..]) };
            let content = heap.peek(&source, source.locate(from)?)?;
            heap.write(target, target.locate(to)?, content)
        })
    })
}
