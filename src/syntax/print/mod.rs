//! The printer.

mod aliases;
mod changes;
mod entries;
mod forms;
mod generic;
mod layout;
mod locations;
mod names;
mod numbers;
mod ops;
mod output;
mod places;
mod spell;

use std::io;

use entries::{Entry, Layout};

use self::changes::Changes;
use self::names::Names;
use self::output::Printer;
use super::options::{PrintFlags, PrintStyle};
use crate::dialect::Role;
use crate::ir::{Attr, Module, Op, OrderedMap, Type, Value};

pub(super) fn print(
    module: &Module,
    style: PrintStyle,
    flags: &PrintFlags,
    writer: &mut dyn io::Write,
) -> io::Result<()> {
    let mut out = Printer::to(writer, module, style, flags);
    if style == PrintStyle::Normal {
        out.normal_file(flags);
        return out.finish();
    }
    out.changes = Changes::of(module);
    if out.changes.is_touched(module.root()) {
        out.names.keep(module, module.root(), &mut out.changes);
        out.layout = Layout::of_source(module);
        out.lossless_file();
    } else {
        out.put_long(module.source());
    }
    out.finish()
}

impl Printer<'_> {
    fn normal_file(&mut self, flags: &PrintFlags) {
        let (module, map) = (self.module, &self.module.source_map);
        (self.names, self.layout) = (Names::numbered(module, flags.generic), Layout::normal());
        if self.keeps_aliases {
            for alias in &map.aliases {
                self.new_line();
                self.copy(alias.definition.start, alias.definition.end);
            }
        } else if !flags.local_scope {
            self.made_definitions(flags);
        }
        self.top_module();
        for resources in &map.resources {
            self.put("\n\n");
            self.copy(resources.start, resources.end);
        }
        self.put("\n");
    }

    /// The maps and sets are defined before their uses, so a dry run has to find them.
    fn made_definitions(&mut self, flags: &PrintFlags) {
        let mut sink = io::sink();
        let mut rehearsal = Printer::to(&mut sink, self.module, self.style, flags);
        (rehearsal.made_aliases, rehearsal.layout) = (Some(OrderedMap::default()), Layout::normal());
        rehearsal.names = self.names.clone();
        rehearsal.top_module();
        let made = rehearsal.take_made_aliases();
        for (kind, name) in &made {
            self.new_line();
            self.put_all([name, " = "]);
            self.attr_of_kind(kind);
        }
        self.made_aliases = Some(made);
    }

    /// The file's one module, or else one around its ops.
    fn top_module(&mut self) {
        let (module, region) = (self.module, self.module.regions(self.module.root())[0]);
        let block = module.blocks(region)[0];
        self.new_line();
        match module.first_op(block) {
            Some(op) if module.last_op(block) == Some(op) && module.role(op) == Role::Module => self.op(op),
            _ => {
                let (opening, entry, closing) = match self.is_generic {
                    true => ("\"builtin.module\"() (", Entry::Generic, ") : () -> ()"),
                    false => ("module ", Entry::Labelled, ""),
                };
                self.put(opening);
                self.region(region, entry, None);
                self.put(closing);
                self.op_location(module.root());
            }
        }
    }
}

impl Module {
    fn spelt(&self, write: impl FnOnce(&mut Printer)) -> String {
        let mut out = Printer::new(self);
        write(&mut out);
        out.text
    }

    /// The type as MLIR writes it, without aliases.
    pub fn type_text(&self, ty: Type) -> String {
        self.spelt(|out| out.ty(ty))
    }

    pub fn attr_text(&self, attr: Attr) -> String {
        self.spelt(|out| out.attr(attr))
    }

    /// The value's name in the source, or its hint, with `%`. For messages: it may not be unique.
    pub fn value_text(&self, value: Value) -> String {
        let name = self.value_name(value).map_or("_", |name| self.str(name));
        match self.source_map.values[value].and_then(|text| text.member) {
            Some(member) => format!("%{name}#{member}"),
            None => format!("%{name}"),
        }
    }

    /// A function's type, such as `(memref<4xf32>, index) -> f32`.
    pub fn signature_text(&self, function: Op) -> String {
        let (inputs, results) = self.signature(function);
        self.spelt(|out| out.function_type(inputs, results))
    }
}
