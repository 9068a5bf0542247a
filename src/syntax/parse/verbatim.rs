//! Ops whose custom form bufsat does not know. Their text is kept, and scanned for what it names.

use super::bindings::{Argument, Reference};
use super::parser::Parser;
use super::shown::Marks;
use crate::diagnostic::{Result, Span};
use crate::dialect::{Role, table};
use crate::ir::source::Hole;
use crate::ir::{Attr, AttrKind, Block, Map, Name, Op, OrderedMap, Type};
use crate::syntax::lexer::Lexer;

/// The attribute that lists the symbols in a verbatim op's text.
const SYMBOLS: &str = "symbols";

/// In the regions of these dialects, every op has its whole name.
const QUALIFYING: [&str; 6] = ["acc.", "gpu.", "llvm.", "omp.", "stablehlo.", "vector."];

#[derive(Default)]
struct Scan {
    holes: Vec<(Span, Hole)>,
    /// Values that are not defined yet: arguments of the next region, or else used early.
    undefined: Vec<Reference>,
    /// What the text shows of their types.
    types: Map<Name, Type>,
    /// Those of the last region.
    arguments: OrderedMap<Name, Argument>,
    successors: Vec<Block>,
    symbols: Vec<Attr>,
}

/// How far the scan of an op has come. Where a token could start the next op, this decides, and the layout only
/// where MLIR itself would need the op's grammar.
#[derive(Default)]
struct Progress<'s> {
    name: &'s str,
    /// Empty right after the name.
    last: &'s str,
    /// The open brackets other than `<`.
    depth: usize,
    /// The open `<` outside those.
    angles: usize,
    has_types: bool,
    /// Where the op starts on its line, if the ops beside it may lack their dialect.
    column: Option<usize>,
}

impl Parser<'_> {
    /// Reads what follows the op's name. `results` is the text before the name.
    pub(super) fn verbatim_op(&mut self, op: Op, results: Span, named: usize) -> Result<()> {
        // Marks the op as verbatim for the ops inside it.
        self.source_map.holes.insert(op, Vec::new());
        let mut scan = Scan { holes: vec![(results, Hole::Results)], ..Scan::default() };
        let may_shorten = |&parent: &Op| {
            self.source_map.holes.contains_key(&parent)
                && !QUALIFYING.iter().any(|dialect| self.module.op_name(parent).starts_with(dialect))
        };
        let column = self.module.parent_op(op).filter(may_shorten).and(self.lexer.indentation(results.range().start));
        let name = &self.lexer.text[results.range().end..self.lexer.end];
        let mut progress = Progress { name, column, ..Progress::default() };
        let mut marks = Marks::default();
        while !progress.ends(self.lexer, !scan.undefined.is_empty()) {
            let (start, opening) = (self.lexer.at, self.lexer);
            match self.lexer.peek() {
                _ if self.lexer.is_done() => return Err(self.lexer.expected("a closing bracket")),
                b'{' if progress.starts_region(self.lexer, !scan.undefined.is_empty()) => {
                    self.verbatim_region(op, &mut scan, progress.shares_arguments())?
                }
                b'%' => self.verbatim_value(op, &mut scan)?,
                b'^' => {
                    scan.successors.push(self.target()?);
                    scan.holes.push((self.lexer.since(start), Hole::Successor(scan.successors.len() - 1)));
                }
                b'@' if self.lexer.clone().symbol().is_ok() => {
                    let path = self.symbol_path()?;
                    scan.symbols.push(self.module.intern_attr(path));
                }
                b'"' => _ = self.lexer.string()?,
                _ => {
                    let token = self.lexer.take(self.lexer.token().len());
                    self.keep(token);
                    if progress.depth + progress.angles == 0 {
                        marks.note(token, opening);
                    }
                }
            }
            progress.pass(&self.lexer.text[start..self.lexer.end]);
        }
        // A declaration may name its parameters.
        let is_declaration = named == 0
            && !scan.symbols.is_empty()
            && self.module.parent_op(op).is_some_and(|parent| self.module.op_name(parent).ends_with("module"));
        if !is_declaration {
            self.use_undefined(op, &mut scan)?;
        }
        for _ in 0..named {
            self.module.add_result(op, self.unknown);
        }
        self.module.set_successors(op, &scan.successors);
        if !scan.symbols.is_empty() {
            self.module.set_attr_kind(op, SYMBOLS, AttrKind::Array(scan.symbols));
        }
        scan.holes.sort_by_key(|&(span, _)| span);
        let types = self.show_types(op, &marks, &scan.holes);
        // No other op's types are ever changed.
        if self.module.descriptions.contains_key(self.module.op_name(op)) {
            scan.holes.extend(types);
            scan.holes.sort_by_key(|&(span, _)| span);
        }
        self.source_map.holes.insert(op, scan.holes);
        Ok(())
    }

    fn verbatim_value(&mut self, op: Op, scan: &mut Scan) -> Result<()> {
        let reference = self.reference()?;
        if self.scope.is_defined(reference.name) {
            return self.verbatim_operand(op, reference, scan);
        }
        scan.types.extend(self.argument_type().map(|ty| (reference.name, ty)));
        scan.undefined.push(reference);
        Ok(())
    }

    fn verbatim_operand(&mut self, op: Op, reference: Reference, scan: &mut Scan) -> Result<()> {
        let value = self.resolve(reference, None)?;
        scan.holes.push((reference.span, Hole::Operand(self.module.operands(op).len())));
        self.module.push_operand(op, value);
        Ok(())
    }

    fn use_undefined(&mut self, op: Op, scan: &mut Scan) -> Result<()> {
        std::mem::take(&mut scan.undefined).into_iter().try_for_each(|early| self.verbatim_operand(op, early, scan))
    }

    fn verbatim_region(&mut self, op: Op, scan: &mut Scan, shares_arguments: bool) -> Result<()> {
        let mut inside = self.lexer;
        inside.advance(1);
        if inside.sees("^") {
            self.use_undefined(op, scan)?;
        }
        let mentions = std::mem::take(&mut scan.undefined);
        let argument =
            |&Reference { name, span, .. }| (name, Argument { name, span, ty: self.unknown, location: None });
        if !shares_arguments {
            scan.arguments = mentions.iter().map(argument).collect();
        }
        let region = self.module.add_region(op);
        self.region(region, &scan.arguments.values().copied().collect::<Vec<_>>())?;
        let values = self.module.blocks(region).first().map_or(&[][..], |&entry| self.module.args(entry));
        let typed = values.iter().zip(scan.arguments.keys());
        self.shown.extend(typed.filter_map(|(&value, name)| Some((value, *scan.types.get(name)?))));
        for mention in mentions {
            let value = scan.arguments.get_index_of(&mention.name).and_then(|index| values.get(index));
            scan.holes.extend(value.map(|&value| (mention.span, Hole::Argument(value))));
        }
        let text = self.source_map.regions[region];
        scan.holes.push((Span { start: text.open, end: text.close }, Hole::Region(region)));
        Ok(())
    }
}

impl<'s> Progress<'s> {
    fn pass(&mut self, token: &'s str) {
        match token {
            "(" | "[" | "{" => self.depth += 1,
            ")" | "]" | "}" => self.depth = self.depth.saturating_sub(1),
            _ if self.depth > 0 => {}
            // After a value, it compares.
            "<" => self.angles += usize::from(!self.last.starts_with('%')),
            ">" => self.angles = self.angles.saturating_sub(1),
            ":" | "->" => self.has_types = true,
            _ => {}
        }
        self.last = token;
    }

    /// Whether the next token belongs to something else. `awaits_region` if values were named that are not defined.
    fn ends(&self, mut lexer: Lexer, awaits_region: bool) -> bool {
        let (opening, word) = (lexer, lexer.peek_word());
        let may_be_whole = self.has_types || self.last.ends_with([')', ']', '}']) || lexer.starts_line();
        match lexer.peek() {
            _ if self.depth > 0 => false,
            0 | b'}' => true,
            b'{' => lexer.sees("{-#"),
            _ if matches!(self.last, "," | "=" | ":" | "->" | "applies") => false,
            b'%' => starts_definition(lexer, self.column.is_some() && lexer.starts_line()),
            b'"' => {
                let is_callee = self.last.is_empty() && (self.name.contains("call") || !lexer.starts_line());
                !is_callee && lexer.string().is_ok_and(|name| may_be_whole || name.contains('.')) && lists_values(lexer)
            }
            b'#' | b'!' => {
                let is_alias = !lexer.take(lexer.token().len()).contains('.');
                is_alias && lexer.eat("=") && !lexer.sees("%") && self.angles == 0
            }
            b'^' => {
                lexer.advance(lexer.token().len());
                let is_closed = !lexer.sees("(") || lexer.bracketed().is_ok();
                !is_closed || lexer.eat(":") && starts_op(lexer, self.column.is_some() && opening.starts_line())
            }
            _ if word.is_empty() || self.angles > 0 || word == "attributes" => false,
            _ if lexer.eat("loc") => {
                let after = Progress { last: ")", ..*self };
                lexer.sees("(") && lexer.bracketed().is_ok() && !lexer.sees("loc") && after.ends(lexer, awaits_region)
            }
            // An op's syntax may name another, such as the one that it reduces with.
            _ if word.contains('.') => may_be_whole || is_terminator(word) || may_lack_results(word),
            _ if lexer.eat("module") => !lexer.sees("(") && may_be_whole,
            _ if is_of_func(word) => true,
            _ => !awaits_region && lexer.indentation(lexer.at).is_some_and(|column| Some(column) <= self.column),
        }
    }

    /// Whether the next region has the arguments of the one before. StableHLO's `while` names them once for both.
    fn shares_arguments(&self) -> bool {
        self.last == "do" && self.name.ends_with("hlo.while")
    }

    /// Tells a region from a dictionary or a list of values, at `{`.
    fn starts_region(&self, mut lexer: Lexer, awaits_region: bool) -> bool {
        lexer.advance(1);
        let (starts_line, may_be_body) = (lexer.starts_line(), self.depth == 0 && self.last != "attributes");
        match lexer.peek() {
            b'^' => true,
            b'%' => starts_definition(lexer, true),
            b'"' => lexer.string().is_ok() && lexer.sees("("),
            b'}' => may_be_body && awaits_region && lexer.eat("}") && !lexer.sees("{") && !lexer.sees(":"),
            _ => match lexer.word("") {
                Ok(word) if lexer.sees("}") => is_terminator(word) || may_be_body && starts_line && word.contains('.'),
                Ok(word) => {
                    !matches!(lexer.peek(), b'=' | b',' | b':')
                        && (starts_line || word.contains('.') || is_of_func(word) || is_terminator(word))
                }
                Err(_) => false,
            },
        }
    }
}

fn is_terminator(name: &str) -> bool {
    ["return", "yield", "terminator"].iter().any(|ending| name.ends_with(ending))
}

fn may_lack_results(name: &str) -> bool {
    table::spelling(name).is_some_and(|spelling| table::rows()[spelling.row].role != Role::Pure)
}

/// `(%a, %b#1)`, as after the name of an op in generic form.
fn lists_values(mut ahead: Lexer) -> bool {
    if !ahead.eat("(") {
        return false;
    }
    while matches!(ahead.peek(), b'%' | b'#' | b',') {
        ahead.advance(ahead.token().len());
    }
    ahead.sees(")")
}

/// The ops that a function's body may name without their dialect. `constant` always has a result before it.
fn is_of_func(name: &str) -> bool {
    matches!(name, "return" | "call" | "call_indirect")
}

/// Tells an op, or the end of a block, from a type. If `may_shorten`, any word counts as an op's name.
fn starts_op(lexer: Lexer, may_shorten: bool) -> bool {
    match lexer.peek_word() {
        "" => matches!(lexer.peek(), b'%' | b'"' | b'^' | b'}'),
        word => may_shorten || word.contains('.') || is_of_func(word),
    }
}

/// `%a, %b:2 = name`.
fn starts_definition(mut lexer: Lexer, may_shorten: bool) -> bool {
    while lexer.name(b'%', "").is_ok() && (!lexer.eat(":") || lexer.integer().is_ok()) {
        if lexer.eat("=") {
            let is_builtin = lexer.sees("constant") || lexer.sees("unrealized_conversion_cast");
            return is_builtin || !lexer.sees("%") && starts_op(lexer, may_shorten);
        }
        if !lexer.eat(",") {
            break;
        }
    }
    false
}
