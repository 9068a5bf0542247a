//! `linalg.pack` and `linalg.unpack`. Both walk the packed tensor.

use super::shaped;
use crate::interp::array::{Array, each_index};
use crate::interp::compile::{Compiler, Mixed};
use crate::interp::fault::{FaultKind, Result};
use crate::interp::machine::{Action, Machine};
use crate::ir::{Op, Shape};

pub(super) fn compile(compiler: &mut Compiler, op: Op, name: &str) -> Result<Action> {
    let (module, source, is_pack) = (compiler.module, compiler.operand(op, 0)?, name == "pack");
    let tiles = Mixed::new(
        module.ints_attr(op, "static_inner_tiles"),
        if is_pack { compiler.segment(op, 3) } else { compiler.operands(op, 2) },
    )?;
    let padding = if is_pack { compiler.segment(op, 2).pop() } else { None };
    let [order, tiled] =
        ["outer_dims_perm", "inner_dims_pos"].map(|attr| Shape::from_slice(module.ints_attr(op, attr)));
    shaped::update(compiler, op, 1, move |machine, target| {
        let source = machine.array(source)?;
        let (plain, packed) = if is_pack { (&*source, target) } else { (target, &*source) };
        let (rank, mut reached) = (plain.sizes.len(), 0);
        let tiles = tiles.get(machine)?;
        FaultKind::InvalidCast.unless(tiles[..] == packed.sizes[rank..], || {
            format!("the sizes {:?} do not end with the tiles {tiles:?}", packed.sizes)
        })?;
        let carry = |machine: &mut Machine, from: (&Array, &[i64]), onto: (&Array, &[i64])| {
            let content = machine.heap.peek(from.0, from.0.address(from.1))?;
            machine.heap.write(onto.0, onto.0.address(onto.1), content)
        };
        machine.heap.spend(packed.count() as u64)?;
        each_index(&packed.sizes, |index| {
            let mut position = Shape::from_slice(&index[..rank]);
            order.iter().zip(index).for_each(|(&axis, &tile)| position[axis as usize] = tile);
            for (inner, &axis) in (rank..).zip(&tiled) {
                position[axis as usize] = position[axis as usize] * packed.sizes[inner] + index[inner];
            }
            let is_inside = position.iter().zip(&plain.sizes).all(|(at, size)| at < size);
            reached += i64::from(is_inside);
            match (is_inside, is_pack, padding) {
                (true, true, _) => carry(machine, (plain, &position), (packed, index)),
                (true, false, _) => carry(machine, (packed, index), (plain, &position)),
                (false, false, _) => Ok(()),
                (false, true, Some(padding)) => {
                    let content = machine.get(padding).content();
                    machine.heap.write(packed, packed.address(index), content)
                }
                (false, true, None) => {
                    Err(FaultKind::OutOfBounds.because("a tile is not full, and there is no padding"))
                }
            }
        })?;
        FaultKind::OutOfBounds.unless(reached == plain.count(), || {
            format!("tiles of the sizes {:?} do not cover {:?}", packed.sizes, plain.sizes)
        })
    })
}
