//! The names under which values and blocks are printed.

mod kept;
mod numbered;
pub(super) mod table;

use std::borrow::Cow;
use std::num::NonZeroU32;

use table::{NameId, Shown};
pub(super) use table::{Names, shown_args};

use super::output::Printer;
use crate::ir::{Block, Def, Value};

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
