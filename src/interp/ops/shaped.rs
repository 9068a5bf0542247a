//! The ops that mean the same for tensors and memrefs.

use crate::dialect::Role;
use crate::interp::array::{Array, Slice, count, each_index, row_major};
use crate::interp::compile::{Compiler, Mixed, action, unknown};
use crate::interp::fault::{FaultKind, Result, malformed};
use crate::interp::machine::{Action, Machine};
use crate::interp::number::Element;
use crate::interp::storage::Kind;
use crate::interp::value::Val;
use crate::ir::{AttrKind, DYNAMIC, Op, Shape};
use crate::ir::{Module, Use};

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let source = compiler.operand(op, 0).map_err(|_| unknown(compiler, op))?;
    match name {
        "load" | "extract" => {
            let index = compiler.operands(op, 1);
            load(compiler, op, move |machine| machine.indices(&index))
        }
        "store" | "insert" => {
            let index = compiler.operands(op, 2);
            store(compiler, op, move |machine| machine.indices(&index))
        }
        "rank" => compiler.value(op, move |machine| Ok(machine.array(source)?.sizes.len() as i64)),
        "dim" => {
            let axis = compiler.operand(op, 1)?;
            compiler.value(op, move |machine| {
                let (sizes, axis) = (&machine.array(source)?.sizes, machine.index(axis)?);
                let outside = || FaultKind::OutOfBounds.because(format!("sizes {sizes:?} have no axis {axis}"));
                sizes.get(axis as usize).copied().ok_or_else(outside)
            })
        }
        "cast" | "memory_space_cast" => view(compiler, op, |_, source| Ok(source.clone())),
        "subview" | "extract_slice" => {
            let (slicing, wanted) = (Slicing::new(compiler, op, 1)?, compiler.result_form(op)?.ranked()?.clone());
            view(compiler, op, move |machine, source| slicing.of(machine, source, &wanted))
        }
        "collapse_shape" => {
            let groups = groups(compiler, op);
            view(compiler, op, move |machine, source| collapse(&reshapable(machine, source)?, &groups))
        }
        "expand_shape" => {
            let groups = groups(compiler, op);
            let sizes = Mixed::new(compiler.module.ints_attr(op, "static_output_shape"), compiler.operands(op, 1));
            let stated = compiler.result_form(op)?.ranked()?.clone();
            view(compiler, op, move |machine, source| {
                let sizes = sizes.as_ref().map_or_else(|_| Ok(stated.clone()), |sizes| sizes.get(machine))?;
                let is_single = !groups.is_empty() || count(&sizes) == 1;
                FaultKind::InvalidCast.unless(is_single, || format!("one element cannot have the sizes {sizes:?}"))?;
                expand(source, &groups, sizes)
            })
        }
        "reshape" => {
            let (shape, stated) = (compiler.operand(op, 1)?, compiler.result_form(op)?.sizes.unwrap_or_default());
            view(compiler, op, move |machine, source| {
                let (shape, source, mut sizes) = (machine.array(shape)?, reshapable(machine, source)?, Shape::new());
                machine.heap.spend(shape.count() as u64)?;
                each_index(&shape.sizes, |at| {
                    machine.heap.read(&shape, shape.address(at)).map(|size| sizes.push(size as i64))
                })?;
                // As in MLIR's lowering, the type's sizes prevail, and elements that are left over do no harm.
                sizes
                    .iter_mut()
                    .zip(&stated)
                    .filter(|(_, stated)| **stated != DYNAMIC)
                    .for_each(|(size, stated)| *size = *stated);
                let fits = count(&sizes) <= source.count() && source.is_contiguous();
                FaultKind::InvalidCast.unless(fits, || format!("sizes {:?} cannot become {sizes:?}", source.sizes))?;
                Array { strides: row_major(&sizes), sizes, ..source }.within_storage()
            })
        }
        _ => Err(unknown(compiler, op)),
    }
}

/// An op whose result is made from its first operand, and must be what its type says.
pub(super) fn view(
    compiler: &mut Compiler,
    op: Op,
    make: impl Fn(&mut Machine, &Array) -> Result<Array> + 'static,
) -> Result<Action> {
    let (source, form) = (compiler.operand(op, 0)?, compiler.result_form(op)?);
    compiler.value(op, move |machine| {
        let source = machine.array(source)?;
        let result = make(machine, &source)?;
        form.admits(&result).map(|()| result)
    })
}

pub(super) fn load(
    compiler: &mut Compiler,
    op: Op,
    index: impl Fn(&Machine) -> Result<Shape> + 'static,
) -> Result<Action> {
    let (source, alignment) = (compiler.operand(op, 0)?, compiler.module.int_attr(op, "alignment"));
    // Like a copy, a load that only moves an element may move one that was never written.
    let module = compiler.module;
    let is_moved = |at: &Use| {
        matches!(
            module.role(at.op),
            Role::Call | Role::Return | Role::Yield | Role::Loop(_) | Role::Condition | Role::Branch
        ) || module.as_store(at.op).is_some()
    };
    let only_moves: bool = module.is_memref(module.operand(op, 0))
        && module.uses(module.result(op, 0)).iter().all(is_moved)
        && !is_returned_to_outside(module, op);
    compiler.value(op, move |machine| {
        let source = machine.array(source)?;
        let address = source.locate(&index(machine)?)?;
        machine.heap.check_alignment(&source, address, alignment)?;
        if only_moves && machine.heap.peek(&source, address)?.is_none() {
            return Ok(Val::Undefined);
        }
        let bits = machine.heap.read(&source, address)?;
        match source.element {
            Element::Descriptor(_) => machine.stored.get(bits as usize).cloned().map(Val::Array).ok_or_else(malformed),
            _ => Ok(Val::Scalar(bits)),
        }
    })
}

fn is_returned_to_outside(module: &Module, load: Op) -> bool {
    let leaves = |at: &Use| {
        module.role(at.op) == Role::Return
            && module.parent_op(at.op).is_some_and(|function| !module.is_private(function))
    };
    module.uses(module.result(load, 0)).iter().any(leaves)
}

pub(super) fn store(
    compiler: &mut Compiler,
    op: Op,
    index: impl Fn(&Machine) -> Result<Shape> + 'static,
) -> Result<Action> {
    let (value, alignment) = (compiler.operand(op, 0)?, compiler.module.int_attr(op, "alignment"));
    update(compiler, op, 1, move |machine, target| {
        let address = target.locate(&index(machine)?)?;
        machine.heap.check_alignment(target, address, alignment)?;
        let content = match machine.take(value) {
            Val::Array(buffer) if matches!(target.element, Element::Descriptor(_)) => {
                machine.stored.push(buffer);
                Some(machine.stored.len() as u64 - 1)
            }
            Val::Array(_) => return Err(malformed()),
            scalar => scalar.content(),
        };
        machine.heap.store(target, address, content)
    })
}

/// An op that writes its operand number `dest`. If that is a tensor, the op's result is the new value.
pub(super) fn update(
    compiler: &mut Compiler,
    op: Op,
    dest: usize,
    write: impl Fn(&mut Machine, &Array) -> Result<()> + 'static,
) -> Result<Action> {
    let (dest, result) = (compiler.operand(op, dest)?, compiler.result(op).ok());
    action(move |machine| {
        let target = machine.destination(dest)?;
        write(machine, &target)?;
        if let Some(result) = result {
            machine.set(result, Val::Array(target));
        }
        Ok(())
    })
}

/// The offsets, sizes and strides of an op.
pub(super) struct Slicing([Mixed; 3]);

impl Slicing {
    /// `first` is the number of the operand group that has the offsets.
    pub fn new(compiler: &mut Compiler, op: Op, first: usize) -> Result<Slicing> {
        let mut mixed = |name, index| compiler.mixed(op, name, first + index);
        Ok(Slicing([mixed("static_offsets", 0)?, mixed("static_sizes", 1)?, mixed("static_strides", 2)?]))
    }

    pub fn get(&self, machine: &Machine) -> Result<Slice> {
        let [offsets, sizes, strides] = &self.0;
        Ok(Slice { offsets: offsets.get(machine)?, sizes: sizes.get(machine)?, strides: strides.get(machine)? })
    }

    /// The part of `whole`, without the unit axes that the `wanted` sizes leave out.
    pub fn of(&self, machine: &Machine, whole: &Array, wanted: &[i64]) -> Result<Array> {
        whole.slice(&self.get(machine)?)?.reduced(&self.0[1].stated, wanted)
    }
}

/// How many axes each group of a reassociation has.
fn groups(compiler: &Compiler, op: Op) -> Vec<usize> {
    let length = |&group| if let AttrKind::Array(axes) = compiler.module.attr_kind(group) { axes.len() } else { 0 };
    compiler.module.array_attr(op, "reassociation").iter().map(length).collect()
}

/// A tensor in row-major order, or a memref as it is.
fn reshapable(machine: &mut Machine, source: &Array) -> Result<Array> {
    let is_scattered = source.storage.kind == Kind::Value && !source.is_contiguous();
    if is_scattered { machine.heap.snapshot(source) } else { Ok(source.clone()) }
}

fn collapse(source: &Array, groups: &[usize]) -> Result<Array> {
    let (mut result, mut first) = (Array { sizes: Shape::new(), strides: Shape::new(), ..source.clone() }, 0);
    for &length in groups {
        let (mut size, mut stride) = (1_i64, *source.strides.get(first + length - 1).ok_or_else(malformed)?);
        for axis in (first..first + length).rev().filter(|&axis| source.sizes[axis] != 1) {
            stride = if size == 1 { source.strides[axis] } else { stride };
            FaultKind::InvalidCast.unless(source.count() == 0 || source.strides[axis] == stride * size, || {
                format!("sizes {:?} with strides {:?} cannot be collapsed", source.sizes, source.strides)
            })?;
            size = size.saturating_mul(source.sizes[axis]);
        }
        result.sizes.push(size);
        result.strides.push(stride);
        first += length;
    }
    Ok(result)
}

/// A size that is still dynamic, as in MLIR 15, is what the others of its group leave.
fn expand(source: &Array, groups: &[usize], mut sizes: Shape) -> Result<Array> {
    let (mut strides, mut first) = (row_major(&sizes), 0);
    for ((&length, &whole), &stride) in groups.iter().zip(&source.sizes).zip(&source.strides) {
        let group = sizes.get_mut(first..first + length).ok_or_else(malformed)?;
        if let Some(open) = group.iter().position(|&size| size == DYNAMIC) {
            group[open] = 1;
            group[open] = whole.checked_div(count(group)).unwrap_or(0);
        }
        let fits = count(group) == whole && group.iter().all(|&size| size >= 0);
        FaultKind::InvalidCast.unless(fits, || format!("the size {whole} cannot be split into {group:?}"))?;
        for (place, inner) in strides[first..].iter_mut().zip(row_major(group)) {
            *place = inner.wrapping_mul(stride);
        }
        first += length;
    }
    Array { sizes, strides, ..source.clone() }.within_storage()
}
