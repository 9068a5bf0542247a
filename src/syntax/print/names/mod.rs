//! The names under which values and blocks are printed.

mod kept;
mod numbered;

use std::borrow::Cow;
use std::num::NonZeroU32;

use cranelift_entity::SecondaryMap;

use super::Printer;
use crate::dialect::{Loop, Role, Structured};
use crate::ir::{Block, Def, Map, MlirVersion, Module, Name, OrderedSet, Value};

/// A position in `Names::texts`.
type NameId = u32;

#[derive(Clone, Copy)]
struct Shown {
    name: NameId,
    member: u32,
    /// How many results share the name.
    count: NonZeroU32,
}

#[derive(Clone, Default)]
pub(super) struct Names<'m> {
    texts: OrderedSet<Cow<'m, str>>,
    values: SecondaryMap<Value, Option<Shown>>,
    /// The blocks that do not keep a label from the source.
    labels: Map<Block, usize>,
    /// Per name, whether an open region has defined it.
    is_bound: Vec<bool>,
    bound: Vec<NameId>,
    /// Functions use the same hints and numbers over and over, so each is spelt once.
    spellings: Map<(Option<Name>, bool), (Option<NameId>, NameId)>,
    numbered: Map<(NameId, u32), NameId>,
}

impl<'m> Names<'m> {
    fn id(&mut self, text: impl Into<Cow<'m, str>>) -> NameId {
        let (id, is_new) = self.texts.insert_full(text.into());
        self.is_bound.extend(is_new.then_some(false));
        id as NameId
    }

    fn with_number(&mut self, stem: NameId, number: u32) -> NameId {
        if let Some(&name) = self.numbered.get(&(stem, number)) {
            return name;
        }
        let name = self.id(format!("{}{number}", self.texts[stem as usize]));
        self.numbered.insert((stem, number), name);
        name
    }

    fn bind(&mut self, name: NameId, values: &[Value]) {
        self.is_bound[name as usize] = true;
        self.bound.push(name);
        for (&value, member) in values.iter().zip(0..) {
            self.values[value] = NonZeroU32::new(values.len() as u32).map(|count| Shown { name, member, count });
        }
    }

    /// Ends the scope that began when `count` names were bound.
    fn unbind(&mut self, count: usize) {
        self.bound.drain(count..).for_each(|name| self.is_bound[name as usize] = false);
    }
}

/// The arguments that the module's release of MLIR knows of.
pub(super) fn shown_args(module: &Module, block: Block) -> &[Value] {
    let (owner, args) = (module.block_owner(block), module.args(block));
    let hidden = match module.version {
        MlirVersion::V22 => 0,
        _ if module.role(owner) == Role::Structured(Structured::Map) => {
            usize::from(args.last().is_some_and(|&output| module.uses(output).is_empty()))
        }
        MlirVersion::V15 if module.role(owner) == Role::Loop(Loop::Forall) => module.results(owner).len(),
        _ => 0,
    };
    &args[..args.len().saturating_sub(hidden)]
}

impl Printer<'_> {
    pub fn value(&mut self, value: Value) {
        let module = self.module;
        let Some(shown) = self.names.values[value] else {
            // MLIR 15 has no shared outputs, and names the destination itself.
            return match module.def(value) {
                Def::Argument(block, index) if index as usize >= shown_args(module, block).len() => {
                    let operands = module.operands(module.block_owner(block));
                    self.value(operands[operands.len() + index as usize - module.args(block).len()])
                }
                _ => self.put(&module.value_text(value)),
            };
        };
        self.put_name(shown);
        if shown.count.get() > 1 {
            self.put("#");
            self.number(shown.member);
        }
    }

    fn put_name(&mut self, shown: Shown) {
        self.text.push('%');
        self.text.push_str(&self.names.texts[shown.name as usize]);
    }

    pub fn values(&mut self, values: &[Value]) {
        self.commas(values.iter().copied(), Printer::value);
    }

    /// `%a, %b:2 = `.
    pub fn definitions(&mut self, results: &[Value]) {
        for (index, &result) in results.iter().enumerate() {
            if let Some(shown) = self.names.values[result].filter(|shown| shown.member == 0) {
                self.put(if index > 0 { ", " } else { "" });
                self.put_name(shown);
                if shown.count.get() > 1 {
                    self.put(":");
                    self.number(shown.count);
                }
            }
        }
        self.put(if results.is_empty() { "" } else { " = " });
    }

    pub fn label(&mut self, block: Block) {
        match (self.names.labels.get(&block), self.module.source_map.blocks[block].label) {
            (None, Some((name, _))) => self.put_all(["^", self.module.str(name)]),
            (number, _) => {
                let number = number.copied().unwrap_or(0);
                self.number(format_args!("^bb{number}"));
            }
        }
    }
}
