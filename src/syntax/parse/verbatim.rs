//! Ops whose custom form bufsat does not know. Their text is kept, and scanned for what it names.

use super::{Argument, Parser, Reference};
use crate::diagnostic::{Result, Span};
use crate::ir::source::Hole;
use crate::ir::{Attr, AttrKind, Block, Name, Op, OrderedMap};
use crate::syntax::lexer::Lexer;

/// The attribute that lists the symbols in a verbatim op's text.
const SYMBOLS: &str = "symbols";

#[derive(Default)]
struct Scan {
    holes: Vec<(Span, Hole)>,
    /// Values that are not defined yet: arguments of the next region, or else used early.
    undefined: Vec<Reference>,
    successors: Vec<Block>,
    symbols: Vec<Attr>,
}

impl Parser<'_> {
    /// Reads what follows the op's name. `results` is the text before the name.
    pub(super) fn verbatim_op(&mut self, op: Op, results: Span, named: usize) -> Result<()> {
        // Marks the op as verbatim for the ops inside it.
        self.source_map.holes.insert(op, Vec::new());
        let mut scan = Scan { holes: vec![(results, Hole::Results)], ..Scan::default() };
        let mut depth = 0_usize;
        // In a region of another dialect, an op's name may lack its dialect. Only the layout shows where it starts.
        let is_foreign = self.module.parent_op(op).is_some_and(|parent| self.source_map.holes.contains_key(&parent));
        let column = self.lexer.indentation(results.range().start).filter(|_| is_foreign);
        let is_aligned = |lexer: Lexer| {
            !lexer.peek_word().is_empty() && lexer.indentation(lexer.at).is_some_and(|other| Some(other) <= column)
        };
        while depth > 0 || !(ends_op(self.lexer) || is_aligned(self.lexer)) {
            let start = self.lexer.at;
            match self.lexer.peek() {
                _ if self.lexer.is_done() => return Err(self.lexer.expected("a closing bracket")),
                b'{' if starts_region(self.lexer) => self.verbatim_region(op, &mut scan)?,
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
                byte => {
                    depth += usize::from(matches!(byte, b'(' | b'[' | b'{'));
                    depth -= usize::from(matches!(byte, b')' | b']' | b'}') && depth > 0);
                    let token = self.lexer.take(self.lexer.token().len());
                    self.keep(token);
                }
            }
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
        self.source_map.holes.insert(op, scan.holes);
        Ok(())
    }

    fn verbatim_value(&mut self, op: Op, scan: &mut Scan) -> Result<()> {
        let reference = self.reference()?;
        if self.scope.is_defined(reference.name) {
            return self.verbatim_operand(op, reference, scan);
        }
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

    fn verbatim_region(&mut self, op: Op, scan: &mut Scan) -> Result<()> {
        let mut inside = self.lexer;
        inside.advance(1);
        if inside.sees("^") {
            self.use_undefined(op, scan)?;
        }
        let mentions = std::mem::take(&mut scan.undefined);
        let argument =
            |&Reference { name, span, .. }| (name, Argument { name, span, ty: self.unknown, location: None });
        let arguments: OrderedMap<Name, Argument> = mentions.iter().map(argument).collect();
        let region = self.module.add_region(op);
        self.region(region, &arguments.values().copied().collect::<Vec<_>>())?;
        for mention in mentions {
            let value =
                self.module.args(self.module.blocks(region)[0])[arguments.get_index_of(&mention.name).unwrap_or(0)];
            scan.holes.push((mention.span, Hole::Argument(value)));
        }
        let text = self.source_map.regions[region];
        scan.holes.push((Span { start: text.open, end: text.close }, Hole::Region(region)));
        Ok(())
    }
}

/// Whether the next token, which is outside all brackets, belongs to something else.
fn ends_op(mut lexer: Lexer) -> bool {
    let follows_separator =
        matches!(lexer.byte(lexer.end - 1), b',' | b'=' | b':') || lexer.text[..lexer.end].ends_with("->");
    let starts_line = lexer.starts_line() && !follows_separator;
    match lexer.peek() {
        0 | b'}' => true,
        b'{' => lexer.sees("{-#"),
        b'%' => !follows_separator && starts_definition(lexer, starts_line),
        b'"' => starts_line && lexer.string().is_ok() && lexer.sees("("),
        b'#' | b'!' | b'^' if starts_line => {
            let sigil = lexer.take(lexer.token().len());
            if sigil.starts_with('^') && lexer.sees("(") && lexer.bracketed().is_err() {
                return true;
            }
            lexer.sees(if sigil.starts_with('^') { ":" } else { "=" })
        }
        _ if lexer.eat("loc") => lexer.sees("(") && lexer.bracketed().is_ok() && !lexer.sees("loc") && ends_op(lexer),
        _ => {
            let word = lexer.peek_word();
            let starts_module = lexer.eat("module") && !lexer.sees("(");
            starts_line && (word.contains('.') || starts_module || matches!(word, "return" | "call" | "call_indirect"))
        }
    }
}

/// `%a, %b:2 = name`. On the line of another op, the name must have a dialect.
fn starts_definition(mut lexer: Lexer, starts_line: bool) -> bool {
    while lexer.name(b'%', "").is_ok() && (!lexer.eat(":") || lexer.integer().is_ok()) {
        if lexer.eat("=") {
            let word = lexer.peek_word();
            return word.contains('.') || (starts_line && (!word.is_empty() || lexer.sees("\"")));
        }
        if !lexer.eat(",") {
            break;
        }
    }
    false
}

/// Tells a region from a dictionary or a list of values, at `{`.
fn starts_region(mut lexer: Lexer) -> bool {
    lexer.advance(1);
    let starts_line = lexer.starts_line();
    match lexer.peek() {
        b'^' => true,
        b'%' => starts_definition(lexer, true),
        b'"' => lexer.string().is_ok() && lexer.sees("("),
        _ => match lexer.word("") {
            Ok(word) if lexer.sees("}") => starts_line && (word.contains('.') || word == "return"),
            Ok(word) => {
                !matches!(lexer.peek(), b'=' | b',' | b':') && (starts_line || word.contains('.') || word == "return")
            }
            Err(_) => false,
        },
    }
}
