//! The arena, and the questions that can be asked of it.

use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, ListPool, PrimaryMap};
use rustc_hash::FxBuildHasher;
use string_interner::StringInterner;
use string_interner::backend::StringBackend;

use super::attr_kinds::AttrKind;
use super::collections::{Few, List, Map, OrderedSet};
use super::description::OpDescription;
use super::ids::{Attr, Block, Def, Name, Op, Region, Use, Value};
use super::source::SourceMap;
use super::stamp::{History, Stamp};
use super::type_kinds::{Type, TypeKind};
use crate::diagnostic::Span;

/// The MLIR release whose spellings are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum MlirVersion {
    /// MLIR 15.
    V15,
    /// MLIR 19.
    V19,
    /// MLIR 22.
    #[default]
    V22,
}

#[derive(Clone)]
pub(super) struct OpData {
    pub name: Name,
    /// What `Module::classify` says of the name.
    pub class: u16,
    pub operands: List<Value>,
    pub results: EntityList<Value>,
    pub regions: EntityList<Region>,
    pub successors: EntityList<Block>,
    pub parent: PackedOption<Block>,
    pub prev: PackedOption<Op>,
    pub next: PackedOption<Op>,
    pub span: Span,
    pub attrs: Few<(Name, Attr)>,
    /// Per operand, its place in the value's list of uses, so that unlinking takes constant time.
    pub use_slots: List<u32>,
    pub edited: Stamp,
    pub erased: bool,
}

#[derive(Clone)]
pub(super) struct ValueData {
    pub ty: Type,
    pub def: Def,
    pub name: PackedOption<Name>,
    pub uses: Few<Use>,
    pub is_memref: bool,
    pub is_tensor: bool,
    pub lost_use: Stamp,
}

#[derive(Clone)]
pub(super) struct BlockData {
    pub args: List<Value>,
    pub parent: Region,
    pub first: Option<Op>,
    pub last: Option<Op>,
    pub edited: Stamp,
    pub lost_op: Stamp,
}

#[derive(Clone)]
pub(super) struct RegionData {
    pub blocks: Few<Block>,
    pub parent: Op,
}

/// One MLIR file. Ids index the whole module, so a table that is built per function must be a
/// hash map and not a vector, or time grows with the square of the input.
#[derive(Clone)]
pub(crate) struct Module {
    pub(super) ops: PrimaryMap<Op, OpData>,
    pub(super) result_lists: ListPool<Value>,
    pub(super) region_lists: ListPool<Region>,
    pub(super) successor_lists: ListPool<Block>,
    pub(super) values: PrimaryMap<Value, ValueData>,
    pub(super) blocks: PrimaryMap<Block, BlockData>,
    pub(super) regions: PrimaryMap<Region, RegionData>,
    pub(super) types: OrderedSet<TypeKind>,
    pub(super) attrs: OrderedSet<AttrKind>,
    names: StringInterner<StringBackend<Name>, FxBuildHasher>,
    classify: fn(&str) -> u16,
    name_classes: Map<Name, u16>,
    pub(super) history: History,
    source: Arc<String>,
    root: Op,
    pub source_map: Arc<SourceMap>,
    pub version: MlirVersion,
    /// What users said about their own ops, by op name.
    pub descriptions: Arc<Map<String, OpDescription>>,
}

impl Module {
    /// An empty module whose spans refer to `source`. `classify` gives an op's place in the op table.
    pub fn new(source: Arc<String>, classify: fn(&str) -> u16) -> Module {
        let mut module = Module {
            ops: PrimaryMap::new(),
            result_lists: ListPool::new(),
            region_lists: ListPool::new(),
            successor_lists: ListPool::new(),
            values: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            regions: PrimaryMap::new(),
            types: OrderedSet::default(),
            attrs: OrderedSet::default(),
            names: StringInterner::new(),
            classify,
            name_classes: Map::default(),
            history: History::default(),
            source,
            root: Op(0),
            source_map: Arc::default(),
            version: MlirVersion::default(),
            descriptions: Arc::default(),
        };
        module.root = module.create_op("builtin.module", &[], &[], Span::default());
        let region = module.add_region(module.root);
        module.add_block(region);
        module
    }

    pub fn source(&self) -> &Arc<String> {
        &self.source
    }

    /// The unwritten op that holds the file's top-level ops, an explicit `module` among them.
    pub fn root(&self) -> Op {
        self.root
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.names.get_or_intern(text)
    }

    /// The name for `text`, if it has been interned.
    pub fn find_name(&self, text: &str) -> Option<Name> {
        self.names.get(text)
    }

    pub fn str(&self, name: Name) -> &str {
        self.names.resolve(name).expect("the name is from this module")
    }

    pub fn op_name(&self, op: Op) -> &str {
        self.str(self.ops[op].name)
    }

    pub fn op_class(&self, op: Op) -> u16 {
        self.ops[op].class
    }

    pub(super) fn class_of(&mut self, name: Name) -> u16 {
        *self.name_classes.entry(name).or_insert_with(|| (self.classify)(self.names.resolve(name).unwrap_or_default()))
    }

    /// Where the op was written or, for a new op, the op that it was made for.
    pub fn span(&self, op: Op) -> Span {
        self.ops[op].span
    }

    pub fn is_erased(&self, op: Op) -> bool {
        self.ops[op].erased
    }

    /// A branch's operands end with the arguments of its successors, in order.
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.ops[op].operands
    }

    pub fn operand(&self, op: Op, index: usize) -> Value {
        self.ops[op].operands[index]
    }

    /// The value that `at` uses.
    pub fn used(&self, at: Use) -> Value {
        self.operand(at.op, at.index())
    }

    pub fn results(&self, op: Op) -> &[Value] {
        self.ops[op].results.as_slice(&self.result_lists)
    }

    pub fn result(&self, op: Op, index: usize) -> Value {
        self.results(op)[index]
    }

    /// Properties and discardable attributes together.
    pub fn attrs(&self, op: Op) -> &[(Name, Attr)] {
        &self.ops[op].attrs
    }

    pub fn attr(&self, op: Op, name: &str) -> Option<Attr> {
        self.attr_position(op, name).map(|index| self.attrs(op)[index].1)
    }

    pub(super) fn attr_position(&self, op: Op, name: &str) -> Option<usize> {
        self.attrs(op).iter().position(|&(key, _)| self.str(key) == name)
    }

    pub fn regions(&self, op: Op) -> &[Region] {
        self.ops[op].regions.as_slice(&self.region_lists)
    }

    pub fn successors(&self, op: Op) -> &[Block] {
        self.ops[op].successors.as_slice(&self.successor_lists)
    }

    /// The block of an op that is in the module.
    pub fn block_of(&self, op: Op) -> Block {
        self.ops[op].parent.expect("the op is in a block")
    }

    /// None for the root, and for an op that is in no block.
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.ops[op].parent.map(|block| self.block_owner(block))
    }

    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.ops[op].next.expand()
    }

    pub fn prev_op(&self, op: Op) -> Option<Op> {
        self.ops[op].prev.expand()
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn types_of(&self, values: &[Value]) -> List<Type> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    pub fn def(&self, value: Value) -> Def {
        self.values[value].def
    }

    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match self.def(value) {
            Def::Result(op, _) => Some(op),
            Def::Argument(..) => None,
        }
    }

    /// The op that has the value as a result, or as an argument of one of its blocks.
    pub fn definer(&self, value: Value) -> Op {
        self.defining_op(value).unwrap_or_else(|| self.block_owner(self.defining_block(value)))
    }

    /// The block that defines the value, as an argument or by one of its ops.
    pub fn defining_block(&self, value: Value) -> Block {
        match self.def(value) {
            Def::Result(op, _) => self.block_of(op),
            Def::Argument(block, _) => block,
        }
    }

    /// The name in the source, without `%`, or a hint for a new value. The printer makes it unique.
    pub fn value_name(&self, value: Value) -> Option<Name> {
        self.values[value].name.expand()
    }

    /// In no particular order, but the same on every run.
    pub fn uses(&self, value: Value) -> &[Use] {
        &self.values[value].uses
    }

    pub fn args(&self, block: Block) -> &[Value] {
        &self.blocks[block].args
    }

    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].first
    }

    /// The terminator, in a block that has one. Terminators that the syntax omits are present.
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].last
    }

    pub fn region_of(&self, block: Block) -> Region {
        self.blocks[block].parent
    }

    pub fn block_owner(&self, block: Block) -> Op {
        self.region_owner(self.region_of(block))
    }

    pub fn blocks(&self, region: Region) -> &[Block] {
        &self.regions[region].blocks
    }

    pub fn region_owner(&self, region: Region) -> Op {
        self.regions[region].parent
    }

    /// The entry block of the op's region number `index`, if both exist.
    pub fn entry_block(&self, op: Op, index: usize) -> Option<Block> {
        self.blocks(*self.regions(op).get(index)?).first().copied()
    }

    /// Those of erased ops too.
    pub fn all_blocks(&self) -> impl Iterator<Item = Block> + use<> {
        self.blocks.keys()
    }

    /// How many values were ever created.
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    /// How many ops were ever created: a bound for tables over the whole module.
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }
}
