//! Rows under a header, as aligned text, CSV or an HTML table.

use comfy_table::{CellAlignment, Table, presets};
use maud::{Markup, html};

pub(super) enum Cell {
    /// It may hold the user's names.
    Text(String),
    Number(String),
}

pub(super) struct Sheet {
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<Cell>>,
}

pub(super) fn text(text: impl ToString) -> Cell {
    Cell::Text(text.to_string())
}

pub(super) fn number(number: impl ToString) -> Cell {
    Cell::Number(number.to_string())
}

/// Empty for None.
pub(super) fn optional(amount: Option<impl ToString>) -> Cell {
    amount.map_or(number(""), number)
}

/// A name cannot move a terminal's cursor, or break a line.
pub(super) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

impl Cell {
    fn as_str(&self) -> &str {
        let (Cell::Text(text) | Cell::Number(text)) = self;
        text
    }
}

impl Sheet {
    fn is_numeric(&self, column: usize) -> bool {
        self.rows.first().is_some_and(|row| matches!(row[column], Cell::Number(_)))
    }

    pub fn to_text(&self) -> String {
        let mut table = Table::new();
        table.load_style(presets::NOTHING).force_no_tty().set_header(&self.header);
        table.add_rows(self.rows.iter().map(|row| row.iter().map(|cell| printable(cell.as_str()))));
        for (_, column) in table.column_iter_mut().enumerate().filter(|&(index, _)| self.is_numeric(index)) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        table.trim_fmt() + "\n"
    }

    pub fn to_csv(&self) -> String {
        // A spreadsheet would take such a text for a formula.
        let field = |cell: &Cell| match cell {
            Cell::Text(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => format!("'{text}"),
            _ => cell.as_str().into(),
        };
        let write = || -> Result<String, Box<dyn std::error::Error>> {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(&self.header)?;
            self.rows.iter().try_for_each(|row| writer.write_record(row.iter().map(field)))?;
            Ok(String::from_utf8(writer.into_inner()?)?)
        };
        write().expect("rows are as long as the header, and memory takes any text")
    }

    pub fn to_html(&self) -> Markup {
        html! {
            div.scroll { table {
                thead { tr { @for (column, name) in self.header.iter().enumerate() { th.number[self.is_numeric(column)] { (name) } } } }
                tbody { @for row in &self.rows {
                    tr { @for cell in row { td.number[matches!(cell, Cell::Number(_))] { (cell.as_str()) } } }
                } }
            } }
        }
    }
}
