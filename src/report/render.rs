//! Each report in each format.

use super::compare::Comparison;
use super::explore::Exploration;
use super::format::{Format, json};
use super::pareto::Front;
use super::{html, tables};

impl Exploration {
    /// The report as text. HTML takes further rewrites, for its trade-offs and the reasons for its copies.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Table => tables::exploration_text(self),
            Format::Json => json("bufsat-explore", self),
            Format::Csv => tables::exploration_rows(self).to_csv(),
            Format::Html => html::exploration(self),
        }
    }
}

impl Comparison {
    /// The report as text.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Table => tables::comparison_text(self),
            Format::Json => json("bufsat-compare", self),
            Format::Csv => tables::comparison_rows(self).to_csv(),
            Format::Html => html::comparison(self),
        }
    }
}

impl Front {
    /// The report as text.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Table => tables::front_text(self),
            Format::Json => json("bufsat-pareto", self),
            Format::Csv => tables::front_rows(self).to_csv(),
            Format::Html => html::front(self),
        }
    }
}
