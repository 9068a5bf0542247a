//! Changes to the IR. Each keeps the lists of uses right, and marks what must be printed anew.

use cranelift_entity::EntityList;

use super::builder::Point;
use super::collections::{Few, List};
use super::ids::{Attr, Block, Def, Name, Op, Region, Use, Value};
use super::module::{BlockData, Module, OpData, RegionData, ValueData};
use super::stamp::Stamp;
use super::type_kinds::Type;
use crate::diagnostic::Span;

impl Module {
    /// An op that is in no block yet.
    pub fn create_op(&mut self, name: &str, operands: &[Value], results: &[Type], span: Span) -> Op {
        let name = self.intern(name);
        let class = self.class_of(name);
        self.create_named(name, class, operands, results, span)
    }

    fn create_named(&mut self, name: Name, class: u16, operands: &[Value], results: &[Type], span: Span) -> Op {
        let op = self.ops.push(OpData {
            name,
            class,
            operands: List::new(),
            results: EntityList::new(),
            regions: EntityList::new(),
            successors: EntityList::new(),
            parent: None.into(),
            prev: None.into(),
            next: None.into(),
            span,
            attrs: Few::new(),
            use_slots: List::new(),
            edited: self.history.now,
            erased: false,
        });
        self.set_operands(op, operands);
        for &ty in results {
            self.add_result(op, ty);
        }
        op
    }

    /// A copy of an op without regions or successors, on other operands and in no block.
    pub fn clone_op(&mut self, op: Op, operands: &[Value]) -> Op {
        let (&OpData { name, class, span, .. }, types) = (&self.ops[op], self.types_of(self.results(op)));
        let copy = self.create_named(name, class, operands, &types, span);
        self.ops[copy].attrs = Few::from_slice(self.attrs(op));
        copy
    }

    pub fn set_span(&mut self, op: Op, span: Span) {
        self.ops[op].span = span;
    }

    /// Replaces all attributes. No name may occur twice.
    pub fn set_attrs(&mut self, op: Op, attrs: &[(Name, Attr)]) {
        *self.attrs_mut(op) = Few::from_slice(attrs);
    }

    fn touch(&mut self, op: Op) -> &mut OpData {
        let data: &mut OpData = &mut self.ops[op];
        data.edited = self.history.now;
        data
    }

    fn attrs_mut(&mut self, op: Op) -> &mut Few<(Name, Attr)> {
        let data: &mut OpData = &mut self.ops[op];
        if data.edited == Stamp::NEVER {
            self.history.parsed_attrs.entry(op).or_insert_with(|| data.attrs.clone());
        }
        &mut data.attrs
    }

    /// An entry block's arguments may be spelt in its owner's syntax.
    fn touch_block(&mut self, block: Block) {
        self.blocks[block].edited = self.history.now;
        if self.blocks(self.region_of(block)).first() == Some(&block) {
            self.touch(self.block_owner(block));
        }
    }

    fn touch_value(&mut self, value: Value) {
        match self.def(value) {
            Def::Result(op, _) => self.ops[op].edited = self.history.now,
            Def::Argument(block, _) => self.touch_block(block),
        }
        for at in &self.values[value].uses {
            self.ops[at.op].edited = self.history.now;
        }
    }

    pub fn rename_op(&mut self, op: Op, name: &str) {
        let name = self.intern(name);
        self.ops[op].class = self.class_of(name);
        self.touch(op).name = name;
    }

    pub fn set_attr(&mut self, op: Op, name: &str, attr: Attr) {
        match self.attr_position(op, name) {
            Some(index) if self.attrs(op)[index].1 == attr => {}
            Some(index) => self.attrs_mut(op)[index].1 = attr,
            None => {
                let name: Name = self.intern(name);
                self.attrs_mut(op).push((name, attr));
            }
        }
    }

    pub fn remove_attr(&mut self, op: Op, name: &str) -> Option<Attr> {
        let index = self.attr_position(op, name)?;
        Some(self.attrs_mut(op).remove(index).1)
    }

    fn link_use(&mut self, at: Use, value: Value) -> u32 {
        let uses = &mut self.values[value].uses;
        uses.push(at);
        uses.len() as u32 - 1
    }

    fn unlink_use(&mut self, at: Use) {
        let (value, slot) = (self.used(at), self.ops[at.op].use_slots[at.index()]);
        self.values[value].lost_use = self.history.now;
        let uses = &mut self.values[value].uses;
        uses.swap_remove(slot as usize);
        if let Some(&moved) = uses.get(slot as usize) {
            self.ops[moved.op].use_slots[moved.index()] = slot;
        }
    }

    pub fn push_operand(&mut self, op: Op, value: Value) {
        let slot = self.link_use(Use::new(op, self.operands(op).len()), value);
        self.touch(op).operands.push(value);
        self.ops[op].use_slots.push(slot);
    }

    pub fn set_operand(&mut self, at: Use, value: Value) {
        if self.used(at) != value {
            self.unlink_use(at);
            self.relink(at, value);
        }
    }

    /// Sets an operand that is in no list of uses.
    fn relink(&mut self, at: Use, value: Value) {
        self.ops[at.op].use_slots[at.index()] = self.link_use(at, value);
        self.touch(at.op).operands[at.index()] = value;
    }

    /// Replaces all operands. `operandSegmentSizes` is the caller's to update.
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        if self.operands(op) == values {
            return;
        }
        let kept: usize = self.operands(op).iter().zip(values).take_while(|(old, new)| old == new).count();
        for index in kept..self.operands(op).len() {
            self.unlink_use(Use::new(op, index));
        }
        self.touch(op).operands.truncate(kept);
        self.ops[op].use_slots.truncate(kept);
        for &value in &values[kept..] {
            self.push_operand(op, value);
        }
    }

    pub fn insert_operand(&mut self, op: Op, index: usize, value: Value) {
        let mut operands = List::from_slice(self.operands(op));
        operands.insert(index, value);
        self.set_operands(op, &operands);
    }

    pub fn remove_operand(&mut self, op: Op, index: usize) {
        let mut operands = List::from_slice(self.operands(op));
        operands.remove(index);
        self.set_operands(op, &operands);
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        if old != new && !self.uses(old).is_empty() {
            self.values[old].lost_use = self.history.now;
            while let Some(at) = self.values[old].uses.pop() {
                self.relink(at, new);
            }
        }
    }

    pub fn set_type(&mut self, value: Value, ty: Type) {
        if self.type_of(value) != ty {
            let (is_memref, is_tensor) = (self.memref(ty).is_some(), self.is_tensor_type(ty));
            let data = &mut self.values[value];
            (data.ty, data.is_memref, data.is_tensor) = (ty, is_memref, is_tensor);
            self.touch_value(value);
        }
    }

    pub fn set_value_name(&mut self, value: Value, name: Option<Name>) {
        if self.value_name(value) != name {
            self.values[value].name = name.into();
            self.touch_value(value);
        }
    }

    /// Suggests how to print a new value.
    pub fn name_value(&mut self, value: Value, hint: &str) {
        let name = self.intern(hint);
        self.set_value_name(value, Some(name));
    }

    fn create_value(&mut self, ty: Type, def: Def) -> Value {
        let (is_memref, is_tensor) = (self.memref(ty).is_some(), self.is_tensor_type(ty));
        self.values.push(ValueData {
            ty,
            def,
            is_memref,
            is_tensor,
            name: None.into(),
            uses: Few::new(),
            lost_use: Stamp::NEVER,
        })
    }

    pub fn add_result(&mut self, op: Op, ty: Type) -> Value {
        let value = self.create_value(ty, Def::Result(op, self.results(op).len() as u32));
        self.ops[op].results.push(value, &mut self.result_lists);
        self.touch(op);
        value
    }

    /// Removes a result that has no uses.
    pub fn remove_result(&mut self, op: Op, index: usize) {
        let removed = self.result(op, index);
        debug_assert!(self.uses(removed).is_empty());
        self.ops[op].results.remove(index, &mut self.result_lists);
        self.renumber_results(op, index);
    }

    /// Keeps just these of the op's results, in this order. The others have no uses.
    pub fn set_results(&mut self, op: Op, kept: &[Value]) {
        self.ops[op].results = EntityList::from_slice(kept, &mut self.result_lists);
        self.renumber_results(op, 0);
    }

    pub fn retain_results(&mut self, op: Op, keep: impl Fn(Value) -> bool) {
        self.set_results(op, &self.results(op).iter().copied().filter(|&result| keep(result)).collect::<List<Value>>());
    }

    fn renumber_results(&mut self, op: Op, first: usize) {
        self.touch(op);
        for at in first..self.results(op).len() {
            let value = self.result(op, at);
            self.values[value].def = Def::Result(op, at as u32);
        }
    }

    pub fn add_region(&mut self, op: Op) -> Region {
        let region = self.regions.push(RegionData { blocks: Few::new(), parent: op });
        self.ops[op].regions.push(region, &mut self.region_lists);
        self.touch(op);
        region
    }

    /// Hands all regions of `from` to `to`.
    pub fn move_regions(&mut self, from: Op, to: Op) {
        let moved = self.touch(from).regions.take();
        for region in List::from_slice(moved.as_slice(&self.region_lists)) {
            self.regions[region].parent = to;
            self.ops[to].regions.push(region, &mut self.region_lists);
            self.touch(to);
        }
    }

    pub fn move_last_region_first(&mut self, op: Op) {
        self.ops[op].regions.as_mut_slice(&mut self.region_lists).rotate_right(1);
        self.touch(op);
    }

    pub fn add_block(&mut self, region: Region) -> Block {
        let data = BlockData {
            args: List::new(),
            parent: region,
            first: None,
            last: None,
            edited: self.history.now,
            lost_op: Stamp::NEVER,
        };
        let block = self.blocks.push(data);
        self.regions[region].blocks.push(block);
        block
    }

    /// Puts the region's blocks in another order, or leaves out some that are empty.
    pub fn set_blocks(&mut self, region: Region, blocks: &[Block]) {
        if self.blocks(region) != blocks {
            self.touch(self.region_owner(region));
            self.regions[region].blocks = Few::from_slice(blocks);
        }
    }

    pub fn set_successors(&mut self, op: Op, successors: &[Block]) {
        self.touch(op).successors = EntityList::from_slice(successors, &mut self.successor_lists);
    }

    pub fn push_successor(&mut self, op: Op, successor: Block) {
        self.ops[op].successors.push(successor, &mut self.successor_lists);
        self.touch(op);
    }

    pub fn add_arg(&mut self, block: Block, ty: Type) -> Value {
        let value = self.create_value(ty, Def::Argument(block, self.args(block).len() as u32));
        self.blocks[block].args.push(value);
        self.touch_block(block);
        value
    }

    /// Removes a block argument that has no uses.
    pub fn remove_arg(&mut self, block: Block, index: usize) {
        let removed = self.blocks[block].args.remove(index);
        debug_assert!(self.uses(removed).is_empty());
        for at in index..self.args(block).len() {
            let value = self.args(block)[at];
            self.values[value].def = Def::Argument(block, at as u32);
        }
        self.touch_block(block);
    }

    pub fn retain_args(&mut self, block: Block, keep: impl Fn(Value) -> bool) {
        self.set_args(block, &self.args(block).iter().copied().filter(|&arg| keep(arg)).collect::<List<Value>>());
    }

    /// Keeps just these of the block's arguments, in this order. The others have no uses.
    pub fn set_args(&mut self, block: Block, kept: &[Value]) {
        self.blocks[block].args = List::from_slice(kept);
        for (at, &value) in self.blocks[block].args.iter().enumerate() {
            self.values[value].def = Def::Argument(block, at as u32);
        }
        self.touch_block(block);
    }

    /// Puts the op at `point`, taking it from where it was.
    pub fn place(&mut self, op: Op, point: Point) {
        if matches!(point, Point::Before(anchor) | Point::After(anchor) if anchor == op) {
            return;
        }
        self.detach(op);
        let (block, prev, next) = match point {
            Point::Before(anchor) => (self.block_of(anchor), self.prev_op(anchor), Some(anchor)),
            Point::After(anchor) => (self.block_of(anchor), Some(anchor), self.next_op(anchor)),
            Point::Start(block) => (block, None, self.first_op(block)),
            Point::End(block) => (block, self.last_op(block), None),
        };
        self.ops[op].parent = block.into();
        self.connect(block, prev, Some(op));
        self.connect(block, Some(op), next);
    }

    fn connect(&mut self, block: Block, prev: Option<Op>, next: Option<Op>) {
        match prev {
            Some(prev) => self.ops[prev].next = next.into(),
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.ops[next].prev = prev.into(),
            None => self.blocks[block].last = prev,
        }
    }

    fn detach(&mut self, op: Op) {
        let data = &mut self.ops[op];
        if let Some(block) = data.parent.take() {
            let (prev, next) = (data.prev.take(), data.next.take());
            self.connect(block, prev, next);
            self.blocks[block].lost_op = self.history.now;
        }
    }

    /// Removes the op and all that it holds. Its results must be unused by the time the stage ends.
    pub fn erase(&mut self, op: Op) {
        if !self.regions(op).is_empty() {
            for inner in self.nested_ops(op) {
                self.retire(inner);
            }
        }
        self.retire(op);
        self.detach(op);
    }

    fn retire(&mut self, op: Op) {
        self.set_operands(op, &[]);
        self.ops[op].erased = true;
    }
}
