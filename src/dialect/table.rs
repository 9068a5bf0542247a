//! The table of all known ops.

use std::sync::LazyLock;

use super::role::Role;
use super::row::Row;
use crate::ir::{Map, Module, Op};

/// A dialect may have several tables, so that each row stands beside the form that it names.
const DIALECTS: &[(&str, &[Row])] = &[
    ("affine", super::affine::OPS),
    ("arith", super::arith::OPS),
    ("arith", super::arith::tensors::OPS),
    ("bufferization", super::bufferization::OPS),
    ("builtin", super::builtin::OPS),
    ("cf", super::cf::OPS),
    ("complex", super::complex::OPS),
    ("func", super::func::OPS),
    ("gpu", super::gpu::OPS),
    ("index", super::index::OPS),
    ("linalg", super::linalg::OPS),
    ("math", super::math::OPS),
    ("memref", super::memref::OPS),
    ("ml_program", super::ml_program::OPS),
    ("quant", super::quant::OPS),
    ("scf", super::scf::OPS),
    ("shape", super::shape::OPS),
    ("tensor", super::tensor::OPS),
    ("tensor", super::tensor::assembled::OPS),
    ("tensor", super::tensor::indexed::OPS),
    ("tensor", super::tensor::reshapes::OPS),
    ("tensor", super::tensor::slices::OPS),
    ("ub", super::ub::OPS),
    ("vector", super::vector::OPS),
    ("vector", super::vector::tensors::OPS),
];

/// The dialects of which the table has only some ops.
const PARTLY_KNOWN: [&str; 4] = ["gpu", "ml_program", "quant", "shape"];

/// By `classify` of an op's name. Every stage asks this of every op, so it is no lazy table.
static ROLES: [Role; 512] = {
    let (mut roles, mut class, mut dialect) = ([Role::Unknown; 512], 1, 0);
    while dialect < DIALECTS.len() {
        let mut row = 0;
        while row < DIALECTS[dialect].1.len() {
            roles[class] = DIALECTS[dialect].1[row].role;
            (class, row) = (class + 1, row + 1);
        }
        dialect += 1;
    }
    roles
};

/// An op's name, in any release.
pub(crate) struct Spelling {
    /// The position of its row in `rows`.
    pub row: usize,
    /// The name in MLIR 22.
    pub name: String,
    pub is_former: bool,
}

struct Table {
    rows: Vec<&'static Row>,
    spellings: Map<String, Spelling>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table { rows: Vec::new(), spellings: Map::default() };
    for (dialect, row) in DIALECTS.iter().flat_map(|&(dialect, rows)| rows.iter().map(move |row| (dialect, row))) {
        for name in row.names.split_whitespace().map(|name| [dialect, name].join(".")) {
            let spelling = |is_former| Spelling { row: table.rows.len(), name: name.clone(), is_former };
            table.spellings.extend(row.former.map(|former| (former.name.to_owned(), spelling(true))));
            table.spellings.insert(name.clone(), spelling(false));
        }
        table.rows.push(row);
    }
    table
});

pub(crate) fn rows() -> &'static [&'static Row] {
    &TABLE.rows
}

pub(crate) fn spelling(name: &str) -> Option<&'static Spelling> {
    TABLE.spellings.get(name)
}

/// One more than the position of the name's row; zero if it has none.
pub(crate) fn classify(name: &str) -> u16 {
    spelling(name).map_or(0, |spelling| spelling.row as u16 + 1)
}

/// The ops of a dialect, if the table has them all.
pub(crate) fn all_ops_of(dialect: &str) -> Option<impl Iterator<Item = &'static str>> {
    let tables = DIALECTS.iter().filter(move |&&(name, _)| name == dialect && !PARTLY_KNOWN.contains(&name));
    let mut names = tables.flat_map(|(_, rows)| *rows).flat_map(|row| row.names.split_whitespace()).peekable();
    names.peek().is_some().then_some(names)
}

impl Module {
    /// The position of the op's row in `rows`.
    pub fn row_index(&self, op: Op) -> Option<usize> {
        usize::from(self.op_class(op)).checked_sub(1)
    }

    pub fn role(&self, op: Op) -> Role {
        match ROLES[usize::from(self.op_class(op))] {
            role @ (Role::Unknown | Role::Pure | Role::Guarded | Role::View(_)) => self.refined_role(op, role),
            role => role,
        }
    }

    fn refined_role(&self, op: Op, role: Role) -> Role {
        match role {
            Role::Unknown if self.description(op).is_some() => Role::Described,
            role @ (Role::Pure | Role::Guarded) => match self.results(op).first() {
                Some(&result) if self.is_tensor(result) => Role::Guarded,
                Some(&result) if self.is_memref(result) => Role::Unknown,
                _ => role,
            },
            // `memref.assume_alignment` had no result before MLIR 22.
            Role::View(_) if self.results(op).is_empty() => Role::Effect,
            role => role,
        }
    }
}
