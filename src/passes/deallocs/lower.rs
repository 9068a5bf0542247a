//! `bufferization-lower-deallocations`: compares addresses at run time, and frees with `memref.dealloc`.

use super::op::{Dealloc, any, replace};
use crate::ir::{Builder, Layout, MemRef, Module, Shape, Value};
use crate::passes::control::Predicate;

/// An op with more pairs to compare gets loops over a table, so that its code stays linear in its operands.
const MOST_PAIRS: usize = 32;

/// Stands in the table for a buffer that is not owned.
const NO_ADDRESS: i64 = -1;

/// Per buffer, whether it is to be freed. Per retained memref, whether it is owned.
type Decisions = (Vec<Value>, Vec<Option<Value>>);

pub(in crate::passes) fn lower(module: &mut Module) {
    for op in module.nested_ops(module.root()) {
        if module.is_erased(op) || !Dealloc::is(module, op) {
            continue;
        }
        let dealloc = Dealloc::of(module, op);
        let (owned, retained, mut builder) = (dealloc.owned.len(), dealloc.retained.len(), module.before(op));
        let (frees, flags): Decisions = match (owned, retained) {
            (0, _) | (1, 0) => (dealloc.owned.iter().map(|&(_, condition)| condition).collect(), vec![None; retained]),
            _ if owned == 1 || owned * (owned - 1) / 2 + owned * retained <= MOST_PAIRS => {
                compare_pairs(&mut builder, &dealloc)
            }
            _ => search_table(&mut builder, &dealloc),
        };
        for (&(buffer, _), condition) in dealloc.owned.iter().zip(frees) {
            let is_certain = module.constant_int(condition).is_some_and(|truth| truth != 0);
            let anchor = if is_certain { op } else { module.before(op).if_then(condition) };
            module.before(anchor).dealloc(buffer);
        }
        replace(module, op, &flags);
    }
}

/// The addresses of the buffers, and those of the retained memrefs.
fn addresses(builder: &mut Builder, dealloc: &Dealloc) -> (Vec<Value>, Vec<Value>) {
    let index = builder.module.index_type();
    let mut address = |buffer: Value| builder.value("memref.extract_aligned_pointer_as_index", &[buffer], index);
    let owned = dealloc.owned.iter().map(|&(buffer, _)| address(buffer)).collect();
    (owned, dealloc.retained.iter().copied().map(address).collect())
}

/// `condition`, unless `exception` holds.
fn unless(builder: &mut Builder, condition: Value, exception: Option<Value>) -> Value {
    exception.map_or(condition, |exception| {
        let yes = builder.boolean(true);
        let is_usual = builder.arith("xori", exception, yes);
        builder.arith("andi", condition, is_usual)
    })
}

fn compare_pairs(builder: &mut Builder, dealloc: &Dealloc) -> Decisions {
    let (owned, retained) = addresses(builder, dealloc);
    let (mut frees, mut flags) = (Vec::new(), vec![None; retained.len()]);
    for (position, &(_, condition)) in dealloc.owned.iter().enumerate() {
        let mut exceptions = Vec::new();
        for (&address, flag) in retained.iter().zip(&mut flags) {
            let is_same = builder.compare(Predicate::Equal, owned[position], address);
            let takes_over = builder.arith("andi", is_same, condition);
            *flag = any(builder, flag.iter().copied().chain([takes_over]));
            exceptions.push(is_same);
        }
        for (&address, &(_, is_owned)) in owned[..position].iter().zip(&dealloc.owned) {
            let is_same = builder.compare(Predicate::Equal, owned[position], address);
            exceptions.push(builder.arith("andi", is_same, is_owned));
        }
        let exception = any(builder, exceptions);
        frees.push(unless(builder, condition, exception));
    }
    (frees, flags)
}

/// The table has the retained addresses and then the owned ones. A buffer is freed if its address is not before it.
fn search_table(builder: &mut Builder, dealloc: &Dealloc) -> Decisions {
    let (owned, retained) = addresses(builder, dealloc);
    let (first_owned, length, index) = (retained.len(), retained.len() + owned.len(), builder.module.index_type());
    let shape = Some(Shape::from_elem(length as i64, 1));
    let ty = builder.module.memref_type(MemRef { shape, element: index, layout: Layout::Identity, space: None });
    let (table, none, no) = (builder.alloc(ty, &[], 0), builder.index(NO_ADDRESS), builder.boolean(false));
    let places: Vec<Value> = (0..=length).map(|place| builder.index(place as i64)).collect();
    let mut entries = retained.clone();
    for (&address, &(_, condition)) in owned.iter().zip(&dealloc.owned) {
        entries.push(builder.value("arith.select", &[condition, address, none], index));
    }
    for (entry, &place) in entries.into_iter().zip(&places) {
        builder.op("memref.store", &[entry, table, place], &[]);
    }
    let is_among = |builder: &mut Builder, address: Value, from: usize, to: usize| {
        builder.fold_over([places[from], places[to]], no, |body, place, is_found| {
            let entry = body.value("memref.load", &[table, place], index);
            let is_same = body.compare(Predicate::Equal, entry, address);
            body.arith("ori", is_found, is_same)
        })
    };
    let flags = retained.iter().map(|&address| Some(is_among(builder, address, first_owned, length))).collect();
    let mut frees = Vec::new();
    for (position, &(_, condition)) in dealloc.owned.iter().enumerate() {
        let is_taken = is_among(builder, owned[position], 0, first_owned + position);
        frees.push(unless(builder, condition, Some(is_taken)));
    }
    builder.dealloc(table);
    (frees, flags)
}
