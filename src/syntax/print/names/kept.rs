//! Lossless naming: a value keeps its name unless that would clash, and new values take free ones.

use super::table::{NameId, Names, shown_args};
use crate::dialect::Role;
use crate::ir::source::ValueText;
use crate::ir::{Def, Map, Module, Name, Op, Region, Set, Value};
use crate::syntax::lexer::is_name_byte;
use crate::syntax::print::changes::Changes;

/// Room for this many names is made at once.
const USUAL_NAMES: usize = 24;

struct Namer<'a, 'm> {
    module: &'m Module,
    names: &'a mut Names<'m>,
    changes: &'a mut Changes,
    /// The names that are spoken for anywhere in the function.
    claimed: Set<NameId>,
    /// Per stem, the next number to try after it.
    counters: Map<NameId, u32>,
}

impl<'m> Names<'m> {
    /// Names the values of `unit`, which is the root or a function, and of the functions in it that changed.
    pub fn keep(&mut self, module: &'m Module, unit: Op, changes: &mut Changes) {
        self.values.resize(module.value_capacity());
        let claimed = Set::with_capacity_and_hasher(USUAL_NAMES, Default::default());
        let mut namer = Namer { module, names: self, changes, claimed, counters: Map::default() };
        namer.claim_inside(unit);
        module.regions(unit).iter().for_each(|&region| namer.region(region));
    }
}

impl<'m> Namer<'_, 'm> {
    /// The value's name, if it is still where and as the source defined it.
    fn settled_name(&self, value: Value) -> Option<&'m str> {
        let module = self.module;
        let name = module.source_map.values[value]?.name;
        let has_moved =
            module.defining_op(value).is_some_and(|op| module.source_map.ops[op].block != Some(module.block_of(op)));
        (module.value_name(value) == Some(name) && !has_moved).then(|| module.str(name))
    }

    fn claim(&mut self, values: &[Value]) {
        for &value in values {
            if let Some(name) = self.settled_name(value) {
                self.claimed.insert(self.names.id(name));
            }
        }
    }

    fn claim_inside(&mut self, op: Op) {
        let module = self.module;
        for block in module.blocks_in(op) {
            self.claim(module.args(block));
            for inner in module.ops_in(block) {
                self.claim(module.results(inner));
                if module.role(inner) != Role::Function {
                    self.claim_inside(inner);
                }
            }
        }
    }

    fn region(&mut self, region: Region) {
        let (module, outer) = (self.module, self.names.bound.len());
        self.label_new_blocks(region);
        for &block in module.blocks(region) {
            shown_args(module, block).chunks(1).for_each(|argument| self.define(argument));
            for op in module.ops_in(block) {
                if module.role(op) != Role::Function {
                    module.regions(op).iter().for_each(|&region| self.region(region));
                } else if self.changes.is_touched(op) {
                    self.names.keep(module, op, self.changes);
                }
                // Results that were written without names keep none.
                let is_ignored =
                    |&result: &Value| module.value_name(result).is_none() && module.uses(result).is_empty();
                if self.changes.is_stale(op) || !module.results(op).iter().all(is_ignored) {
                    let is_one_group = |&a: &Value, &b: &Value| module.value_name(a) == module.value_name(b);
                    module.results(op).chunk_by(is_one_group).for_each(|group| self.define(group));
                }
            }
        }
        self.names.unbind(outer);
    }

    fn label_new_blocks(&mut self, region: Region) {
        let (module, blocks) = (self.module, self.module.blocks(region));
        let label = |block| module.source_map.blocks[block].label.map(|(name, _)| module.str(name));
        if blocks.len() > 1 {
            let taken: Set<usize> =
                blocks.iter().filter_map(|&block| label(block)?.strip_prefix("bb")?.parse().ok()).collect();
            let free = (0..).filter(|number| !taken.contains(number));
            self.names.labels.extend(blocks.iter().copied().filter(|&block| label(block).is_none()).zip(free));
        }
    }

    fn define(&mut self, group: &[Value]) {
        let module = self.module;
        let settled = self.settled_name(group[0]).map(|name| self.names.id(name));
        let name = settled.filter(|&name| !self.names.is_bound[name as usize]).unwrap_or_else(|| self.fresh(group[0]));
        self.names.bind(name, group);
        for (&value, member) in group.iter().zip(0..) {
            let is_as_written = |text: ValueText| {
                module.str(text.name) == self.names.texts[name as usize]
                    && text.member == (group.len() > 1).then_some(member)
            };
            if !module.source_map.values[value].is_some_and(is_as_written) {
                self.changes.mark_renamed(module, value);
            }
        }
    }

    fn take(&mut self, name: NameId) -> bool {
        !self.names.is_bound[name as usize] && self.claimed.insert(name)
    }

    fn fresh(&mut self, value: Value) -> NameId {
        let is_argument = matches!(self.module.def(value), Def::Argument(..));
        let (plain, stem) = self.spellings(self.module.value_name(value), is_argument);
        if let Some(name) = plain.filter(|&name| self.take(name)) {
            return name;
        }
        loop {
            let counter = self.counters.entry(stem).or_default();
            let name = self.names.with_number(stem, std::mem::replace(counter, *counter + 1));
            if self.take(name) {
                return name;
            }
        }
    }

    /// The hint as a name, and the stem to put a number after if that is taken.
    fn spellings(&mut self, hint: Option<Name>, is_argument: bool) -> (Option<NameId>, NameId) {
        if let Some(&known) = self.names.spellings.get(&(hint, is_argument)) {
            return known;
        }
        let text = hint.map_or("", |name| self.module.str(name));
        let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
        let mut name: String = text.bytes().map(|byte| if is_name_byte(byte) { byte as char } else { '_' }).collect();
        if !is_number && name.starts_with(|c: char| c.is_ascii_digit()) {
            name.insert(0, '_');
        }
        let stem = match (is_number, is_argument) {
            (false, _) => self.names.id(format!("{name}_")),
            (true, true) => self.names.id("arg"),
            (true, false) => self.names.id(""),
        };
        let found = ((!name.is_empty()).then(|| self.names.id(name)), stem);
        self.names.spellings.insert((hint, is_argument), found);
        found
    }
}
