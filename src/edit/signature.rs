//! The one way to change a function's signature, with all its calls and their attributes.

use crate::dialect::function::{ALIASING_OUTPUT, HOLDS_RESULT, Side};
use crate::dialect::notes;
use crate::ir::{Attr, AttrKind, List, Module, Op, Type, Value};

/// Positions are those from before the edit, with the added ones after them, until it is finished.
#[must_use]
pub(crate) struct SignatureEdit {
    function: Op,
    calls: Vec<Op>,
    /// By `Side`.
    entries: [Vec<Entry>; 2],
}

#[derive(Clone, Copy)]
struct Entry {
    ty: Type,
    attrs: Option<Attr>,
    /// What its calls say of it holds no longer.
    is_cleared: bool,
    /// The position at which it will stand, among those that stay. None if it is dropped.
    place: Option<usize>,
}

impl SignatureEdit {
    pub fn new(module: &Module, function: Op, calls: &[Op]) -> SignatureEdit {
        let (params, results) = module.signature(function);
        let entries = [(Side::Params, params), (Side::Results, results)].map(|(side, types)| {
            let pairs = types.iter().zip(module.signature_attrs(function, side)).enumerate();
            pairs.map(|(index, (&ty, attrs))| Entry { ty, attrs, is_cleared: false, place: Some(index) }).collect()
        });
        SignatureEdit { function, calls: calls.to_vec(), entries }
    }

    /// Adds a last parameter or result, with its value in the body or at each call. Whoever passes it, each call or
    /// each return, is still to be given the operand.
    pub fn add(&mut self, module: &mut Module, side: Side, ty: Type) -> usize {
        match side {
            Side::Params => {
                module.entry_block(self.function, 0).into_iter().for_each(|entry| _ = module.add_arg(entry, ty))
            }
            Side::Results => self.calls.iter().for_each(|&call| _ = module.add_result(call, ty)),
        }
        let entries: &mut Vec<Entry> = &mut self.entries[side as usize];
        entries.push(Entry { ty, attrs: None, is_cleared: false, place: Some(entries.len()) });
        entries.len() - 1
    }

    /// Its values must be unused by the time the edit is finished.
    pub fn remove(&mut self, side: Side, index: usize) {
        self.entries[side as usize][index].place = None;
    }

    /// Makes an added one stand where an old one does or did.
    pub fn put_at(&mut self, side: Side, index: usize, old: usize) {
        self.entries[side as usize][index].place = Some(old);
    }

    /// Gives one the attributes of another.
    pub fn inherit(&mut self, (side, index): (Side, usize), (from_side, from): (Side, usize)) {
        self.entries[side as usize][index].attrs = self.entries[from_side as usize][from].attrs;
    }

    pub fn clear_attrs(&mut self, side: Side, index: usize) {
        let entry: &mut Entry = &mut self.entries[side as usize][index];
        (entry.attrs, entry.is_cleared) = (None, true);
    }

    /// Changes the type in the signature alone.
    pub fn retype(&mut self, side: Side, index: usize, ty: Type) {
        self.entries[side as usize][index].ty = ty;
    }

    pub fn set_attr(&mut self, module: &mut Module, (side, index): (Side, usize), name: &str, attr: Option<AttrKind>) {
        let (entry, attr) = (&mut self.entries[side as usize][index], attr.map(|attr| module.intern_attr(attr)));
        entry.attrs = module.with_entry(entry.attrs, name, attr);
    }

    /// Returns, by `Side` and position, where each one that stays now stands.
    pub fn finish(mut self, module: &mut Module) -> [Vec<Option<usize>>; 2] {
        let orders: [Vec<usize>; 2] = self.entries.each_ref().map(|entries| {
            let mut order: Vec<usize> = (0..entries.len()).filter(|&index| entries[index].place.is_some()).collect();
            order.sort_by_key(|&index| entries[index].place);
            order
        });
        let mut places: [Vec<Option<usize>>; 2] = self.entries.each_ref().map(|entries| vec![None; entries.len()]);
        for (order, places) in orders.iter().zip(&mut places) {
            order.iter().enumerate().for_each(|(place, &index)| places[index] = Some(place));
        }
        self.renumber_attrs(module, &places);
        let [inputs, results] =
            [0, 1].map(|side| orders[side].iter().map(|&index| self.entries[side][index].ty).collect());
        module.set_signature(self.function, inputs, results);
        for side in [Side::Params, Side::Results] {
            let (order, entries) = (&orders[side as usize], &self.entries[side as usize]);
            let attrs: List<Option<Attr>> = order.iter().map(|&index| entries[index].attrs).collect();
            module.set_signature_attrs(self.function, side, &attrs);
            for &call in &self.calls {
                let old: &[Attr] = module.array_attr(call, side.attr_name());
                let attrs: List<Option<Attr>> =
                    order.iter().map(|&index| old.get(index).copied().filter(|_| !entries[index].is_cleared)).collect();
                module.set_signature_attrs(call, side, &attrs);
            }
            if !order.iter().copied().eq(0..entries.len()) {
                self.reorder_values(module, side, order);
            }
        }
        places
    }

    /// An attribute that names a position follows it, and goes with it.
    fn renumber_attrs(&mut self, module: &mut Module, [params, results]: &[Vec<Option<usize>>; 2]) {
        for entry in &mut self.entries[Side::Params as usize] {
            for (name, places) in [(notes::TIED, params), (notes::SIZED_LIKE, params), (ALIASING_OUTPUT, results)] {
                let get = |name: &str| Some(module.attr_kind(module.entry(entry.attrs?, name)?));
                let Some(&AttrKind::Int(old, ty)) = get(name) else { continue };
                let is_held: bool = name == ALIASING_OUTPUT
                    && matches!(get(HOLDS_RESULT), Some(&AttrKind::Int(held, _)) if held == old);
                if let Some(place) = usize::try_from(old).ok().and_then(|old| places.get(old)).filter(|_| !is_held) {
                    let number: Option<Attr> = place.map(|place| module.intern_attr(AttrKind::Int(place as i128, ty)));
                    entry.attrs = module.with_entry(entry.attrs, name, number);
                }
            }
        }
    }

    fn reorder_values(&self, module: &mut Module, side: Side, order: &[usize]) {
        let pick = |values: &[Value]| -> List<Value> { order.iter().map(|&index| values[index]).collect() };
        let senders: List<Op> = match side {
            Side::Params => {
                module
                    .entry_block(self.function, 0)
                    .into_iter()
                    .for_each(|entry| module.set_args(entry, &pick(module.args(entry))));
                List::from_slice(&self.calls)
            }
            Side::Results => {
                self.calls.iter().for_each(|&call| module.set_results(call, &pick(module.results(call))));
                module.returns(self.function)
            }
        };
        senders.into_iter().for_each(|op| module.set_operands(op, &pick(module.operands(op))));
    }
}
