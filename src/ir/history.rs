//! What has been edited: since parsing, for the printer, and within the present stage, for its clean-up.

use super::collections::Few;
use super::ids::{Attr, Block, Name, Op, Value};
use super::module::Module;
use super::stamp::Stamp;

impl Module {
    /// Declares every op and block equal to its text. For the parser.
    pub fn mark_parsed(&mut self) {
        self.ops.values_mut().for_each(|op| op.edited = Stamp::NEVER);
        self.blocks.values_mut().for_each(|block| (block.edited, block.lost_op) = (Stamp::NEVER, Stamp::NEVER));
        self.begin_stage();
    }

    /// From here on, earlier edits look like the input, as they would after printing and parsing.
    pub fn begin_stage(&mut self) {
        self.history.now.0 += 1;
    }

    /// Whether the present stage made or edited the op. Edits inside its regions do not count.
    pub fn is_edited(&self, op: Op) -> bool {
        self.ops[op].edited == self.history.now
    }

    /// Whether the present stage edited the block's arguments.
    pub fn are_args_edited(&self, block: Block) -> bool {
        self.blocks[block].edited == self.history.now
    }

    /// Whether the present stage took the value's last use.
    pub fn is_orphaned(&self, value: Value) -> bool {
        self.values[value].lost_use == self.history.now && self.uses(value).is_empty()
    }

    /// Whether the present stage erased or moved an op from the block.
    pub fn has_lost_op(&self, block: Block) -> bool {
        self.blocks[block].lost_op == self.history.now
    }

    /// Whether the op's source text is out of date, apart from its regions. Attributes that came and went leave it true.
    pub fn has_stale_text(&self, op: Op) -> bool {
        let has_other_attrs = |parsed: &Few<(Name, Attr)>| parsed[..] != *self.attrs(op);
        self.ops[op].edited != Stamp::NEVER || self.history.parsed_attrs.get(&op).is_some_and(has_other_attrs)
    }

    /// Whether the source text of the block's label is out of date, and whether it has ops that are gone.
    pub fn stale_parts(&self, block: Block) -> (bool, bool) {
        (self.blocks[block].edited != Stamp::NEVER, self.blocks[block].lost_op != Stamp::NEVER)
    }
}
