//! Writes an op or a call that a pattern names.

use super::pattern::{Cell, Question};
use super::plant::{Planter, Wish};
use super::probe::{Buffer, Made, Probe, lists};
use super::stand_ins::{Port, StandIn};
use crate::convention::rules::vocabulary::Builtin;

const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
/// For a pattern that leaves the name open.
const BUFFER_OPS: [&str; 3] = ["bufferization.clone", "memref.assume_alignment", "memref.transpose"];

impl Planter<'_, '_> {
    /// `children` are those of an `op` or a `call`.
    pub fn op(&mut self, is_call: bool, children: &[Cell], wish: &Wish) -> Option<Vec<Made>> {
        let &[name, site, operands] = children else { return None };
        let any: String = match wish {
            _ if is_call && !self.stand_ins.is_empty() => format!("@{}", self.probe.tape.pick(self.stand_ins).name),
            Wish::Rank(_) | Wish::Shape(_) => self.probe.tape.pick(&BUFFER_OPS).into(),
            Wish::Scalar(ty) => self.probe.binary_op(ty),
            Wish::Any => self.probe.binary_op("index"),
        };
        let name: &str = self.word(name, &any);
        if let Some(stand_in) = self.stand_ins.iter().find(|it| it.name == name.trim_start_matches('@')) {
            return self.foreign(name, stand_in, site, operands);
        }
        if name.starts_with("memref.") || name.starts_with("bufferization.") {
            return self.on_buffer(name, operands, wish);
        }
        let ty: &str = if let Wish::Scalar(ty) = *wish { ty } else { self.result_type(name) };
        Some(vec![Made::Scalar(self.on_scalars(name, operands, ty)?, ty)])
    }

    fn result_type(&mut self, op: &str) -> &'static str {
        let types: &[&'static str] = match op.split_once('.').unwrap_or_default() {
            (_, "cmpi" | "cmp") => &["i1"],
            (_, "extsi" | "extui" | "fptosi" | "fptoui" | "absi" | "ctpop") => &["i32", "i64"],
            (_, "trunci") => &["i8", "i32"],
            (_, "sitofp" | "uitofp") | ("math", _) => &["f32"],
            (_, name) if name.ends_with('f') => &["f32"],
            ("arith", _) | (_, "casts" | "castu") => &["index", "index", "index", "i32", "i8", "i64"],
            _ => &["index"],
        };
        self.probe.tape.pick(types)
    }

    fn scalars(&mut self, list: Cell, types: &[&'static str]) -> Option<Vec<String>> {
        let cells: Vec<Cell> =
            Some(self.pattern.items(list, types.len())).filter(|cells| cells.len() == types.len())?;
        cells.into_iter().zip(types).map(|(cell, ty)| self.scalar(cell, ty)).collect()
    }

    fn on_scalars(&mut self, op: &str, list: Cell, ty: &'static str) -> Option<String> {
        let text: String = match (op.split_once('.')?, self.probe.source_type(op, ty)) {
            (_, Some(from)) => format!("{op} {} : {from} to {ty}", self.scalars(list, &[from])?[0]),
            (("affine", _), _) => {
                let count: usize = self.pattern.items(list, 1 + self.probe.tape.below(2)).len();
                return self.scalars(list, &vec!["index"; count]).map(|operands| self.probe.affine(op, &operands));
            }
            ((_, "select"), _) => format!("{op} {} : {ty}", self.scalars(list, &["i1", ty, ty])?.join(", ")),
            ((dialect, "cmpi" | "cmp"), _) => {
                let (predicate, operands) =
                    (self.probe.tape.pick(&PREDICATES), self.scalars(list, &["index"; 2])?.join(", "));
                if dialect == "index" {
                    format!("{op} {predicate}({operands})")
                } else {
                    format!("{op} {predicate}, {operands} : index")
                }
            }
            (("math", _) | (_, "negf"), _) => format!("{op} {} : {ty}", self.scalars(list, &[ty])?[0]),
            (("arith" | "index", _), _) => {
                return self
                    .scalars(list, &[ty; 2])
                    .map(|operands| self.probe.binary(op, &operands[0], &operands[1], ty));
            }
            _ => return None,
        };
        Some(self.probe.value(text))
    }

    fn on_buffer(&mut self, op: &str, list: Cell, wish: &Wish) -> Option<Vec<Made>> {
        if let (&Wish::Scalar(ty), "memref.load") = (wish, op) {
            self.probe.elements.ty = ty;
        }
        let (rank, count) = match (op, self.rank(wish)) {
            ("memref.load", rank) => (self.pattern.items(list, 1 + rank).len().checked_sub(1)?, 0),
            ("memref.realloc", _) => (1, 2),
            ("memref.dim", rank) => (rank, 2),
            (_, rank) => (rank, 1),
        };
        let cells: Vec<Cell> = self.pattern.items(list, count);
        let source: Buffer = self.buffer_as(*cells.first()?, &Wish::Rank(rank))?;
        let indices: String =
            cells[1..].iter().map(|&cell| self.scalar(cell, "index")).collect::<Option<Vec<_>>>()?.join(", ");
        let (probe, Buffer { name, shape }): (&mut Probe, _) = (self.probe, &source);
        Some(vec![match op {
            "bufferization.clone" => Made::Buffer(probe.cloned(&source)),
            "memref.assume_alignment" => Made::Buffer(probe.aligned(&source)),
            "memref.transpose" => Made::Buffer(probe.transposed(&source)),
            "memref.memory_space_cast" => Made::Buffer(probe.in_other_space(&source)),
            "memref.realloc" => Made::Buffer(probe.reallocated(&source, &indices)),
            "memref.extract_strided_metadata" => return Some(probe.metadata(&source)),
            "memref.rank" => Made::Scalar(probe.value(format!("{op} {name} : {shape}")), "index"),
            "memref.dim" => Made::Scalar(probe.value(format!("{op} {name}, {indices} : {shape}")), "index"),
            "memref.extract_aligned_pointer_as_index" => {
                Made::Scalar(probe.value(format!("{op} {name} : {shape} -> index")), "index")
            }
            "memref.load" => {
                // So that two loads of one element may differ.
                if probe.tape.one_in(2) {
                    let element: String = probe.scalar_param(shape.elements.ty);
                    probe.lines.push(format!("memref.store {element}, {name}[{indices}] : {shape}"));
                }
                Made::Scalar(probe.value(format!("{op} {name}[{indices}] : {shape}")), shape.elements.ty)
            }
            _ => return None,
        }])
    }

    fn foreign(&mut self, name: &str, stand_in: &StandIn, site: Cell, list: Cell) -> Option<Vec<Made>> {
        let cells: Vec<Cell> = self.pattern.items(list, stand_in.params.len());
        let operands: Vec<String> =
            cells.into_iter().zip(&stand_in.params).map(|(cell, port)| self.pass(cell, port)).collect::<Option<_>>()?;
        let results: Vec<Made> = stand_in.results.iter().map(|port| Made::Scalar(self.probe.name(), port.ty)).collect();
        let ((names, types), params) =
            (lists(&results), Vec::from_iter(stand_in.params.iter().map(|port| port.ty)).join(", "));
        let op: String = if name.starts_with('@') { format!("func.call {name}") } else { format!("\"{name}\"") };
        let attributes: String = self.attributes([Builtin::Attribute, Builtin::AttributeText], Some(site));
        self.probe.lines.push(format!("{names} = {op}({}){attributes} : ({params}) -> ({types})", operands.join(", ")));
        if !self.probe.preamble.contains(&stand_in.text) {
            self.probe.preamble.push(stand_in.text.clone());
        }
        let received = |(result, port): (Made, &Port)| match port.shape.clone() {
            Some(shape) => {
                Made::Buffer(Buffer { name: self.converted(result.name(), port.ty, &shape.to_string()), shape })
            }
            None => result,
        };
        Some(results.into_iter().zip(&stand_in.results).map(received).collect())
    }

    fn pass(&mut self, cell: Cell, port: &Port) -> Option<String> {
        let Some(shape) = &port.shape else { return self.scalar(cell, port.ty) };
        self.probe.elements = shape.elements;
        let buffer: Buffer = self.buffer_as(cell, &Wish::Shape(shape.clone()))?;
        Some(self.converted(&buffer.name, &buffer.shape.to_string(), port.ty))
    }

    fn converted(&mut self, buffer: &str, from: &str, to: &str) -> String {
        if from == to { buffer.into() } else { self.probe.value(format!("memref.cast {buffer} : {from} to {to}")) }
    }

    /// A dictionary with what the rule asks of a site, as a number or as text. No site means the function itself.
    pub fn attributes(&mut self, [as_number, as_text]: [Builtin; 2], site: Option<Cell>) -> String {
        let questions: Vec<Question> = self.pattern.questions.clone();
        let own = questions
            .iter()
            .filter(|question| question.builtin == Builtin::ThisFunction)
            .map(|question| question.answer);
        let sites: Vec<Cell> =
            site.into_iter().chain(own.filter(|_| site.is_none())).map(|cell| self.pattern.find(cell)).collect();
        let mut entries: Vec<(&str, String)> = Vec::new();
        for Question { builtin, arguments, answer } in
            questions.into_iter().filter(|it| [as_number, as_text].contains(&it.builtin))
        {
            let name = self
                .pattern
                .text(arguments[arguments.len() - 1])
                .filter(|name| entries.iter().all(|entry| entry.0 != *name));
            if let Some(name) = name.filter(|_| sites.contains(&self.pattern.find(arguments[0]))) {
                entries.push((
                    name,
                    match self.pattern.text(answer) {
                        _ if builtin == as_number => {
                            format!(" = {}", self.pattern.number(answer).unwrap_or_else(|| self.probe.number("i32")))
                        }
                        Some("unit") | None => String::new(),
                        Some(text @ ("true" | "false")) => format!(" = {text}"),
                        Some(text) => format!(" = \"{text}\""),
                    },
                ));
            }
        }
        let entries: Vec<String> = entries.into_iter().map(|(name, value)| format!("{name}{value}")).collect();
        if entries.is_empty() { String::new() } else { format!(" {{{}}}", entries.join(", ")) }
    }
}
