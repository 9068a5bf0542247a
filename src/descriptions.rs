//! Files that describe the ops of users' dialects. notes/ops.md gives the format.

use std::sync::Arc;

use crate::diagnostic::{Result, nearest};
use crate::dialect::Role;
use crate::dialect::table::{rows, spelling};
use crate::ir::{Map, OpDescription, RegionKind};
use crate::syntax::sexpr::{self, Expr, Kind};

const VERSION: &str = "1";

const CLAUSES: [(&str, &str); 6] = [
    ("reads", "(reads OPERAND ...)"),
    ("writes", "(writes OPERAND ...)"),
    ("result", "(result RESULT is OPERAND)"),
    ("drops-results", "(drops-results)"),
    ("regions", "(regions once), (regions repeat) or (regions parallel)"),
    ("yields", "(yields)"),
];

/// What ops of other dialects do with their buffers. bufsat trusts it.
#[derive(Clone, Debug, Default)]
pub struct OpDescriptions(pub(crate) Arc<Map<String, OpDescription>>);

impl OpDescriptions {
    /// No descriptions.
    pub fn new() -> OpDescriptions {
        OpDescriptions::default()
    }

    /// Adds the ops of a file. An error's span is in `text`, and leaves the set as it was.
    pub fn add(&mut self, text: &str) -> Result<()> {
        let forms = sexpr::read_versioned(text, "op description", &[VERSION])?;
        let mut extended = Map::clone(&self.0);
        for form in &forms {
            let Some(("op", [quoted @ Expr { kind: Kind::Quoted(name), .. }, clauses @ ..])) = form.expr.call() else {
                return Err(form.expr.error("expected `(op \"dialect.name\" CLAUSE ...)`"));
            };
            if !name.contains('.') || name.contains(char::is_whitespace) {
                return Err(quoted.error("expected the name of an op, as in \"dialect.name\""));
            }
            if spelling(name).is_some_and(|spelling| rows()[spelling.row].role != Role::Unknown) {
                return Err(quoted
                    .error(format!("bufsat knows `{name}` already"))
                    .with_help("remove this description"));
            }
            let mut description = OpDescription::default();
            clauses.iter().try_for_each(|clause| read_clause(&mut description, clause))?;
            if *extended.entry(name.to_string()).or_insert_with(|| description.clone()) != description {
                return Err(quoted.error(format!("`{name}` has another description already")).with_help("remove one"));
            }
        }
        self.0 = Arc::new(extended);
        Ok(())
    }
}

fn read_clause(description: &mut OpDescription, clause: &Expr) -> Result<()> {
    let (word, arguments) = clause.call().ok_or_else(|| clause.error("expected a clause, such as `(reads 0 1)`"))?;
    let positions = || arguments.iter().map(position).collect::<Result<Vec<usize>>>();
    let atoms: Vec<&str> = arguments.iter().map(|argument| argument.atom().unwrap_or_default()).collect();
    match (word, &atoms[..]) {
        ("reads", _) => description.reads.extend(positions()?),
        ("writes", _) => description.writes.extend(positions()?),
        ("result", [_, "is", _]) => {
            let (result, operand) = (position(&arguments[0])?, position(&arguments[2])?);
            if description.result_operands.iter().any(|pair| pair.0 == result) {
                return Err(clause.error(format!("result {result} is described twice")).with_help("remove one"));
            }
            description.result_operands.push((result, operand));
        }
        ("regions", _) if description.regions != RegionKind::Unknown => {
            return Err(clause.error("the regions are described twice").with_help("remove one"));
        }
        ("regions", ["once"]) => description.regions = RegionKind::Once,
        ("regions", ["repeat"]) => description.regions = RegionKind::Repeat,
        ("regions", ["parallel"]) => description.regions = RegionKind::Parallel,
        ("drops-results", []) => description.drops_results = true,
        ("yields", []) => description.yields = true,
        _ => {
            let meant = nearest(word, CLAUSES.map(|clause| clause.0));
            let form = CLAUSES.iter().find(|clause| Some(clause.0) == meant).map_or("", |clause| clause.1);
            return Err(clause
                .error("this is no clause of an op description")
                .with_help(format!("the nearest is {form}")));
        }
    }
    Ok(())
}

fn position(expr: &Expr) -> Result<usize> {
    expr.atom().and_then(|atom| atom.parse().ok()).ok_or_else(|| expr.error("expected a position, counted from 0"))
}
