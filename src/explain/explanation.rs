//! Rewrites a module under inspection, and gathers the notes on each function.

use annotate_snippets::Renderer;

use super::egraph::EGraph;
use super::note::Note;
use super::{choices, copies, donors, losers, render};
use crate::analysis::call_graph::CallGraph;
use crate::convention::Inspection;
use crate::convention::pin::{find_function, function_names};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::ir::{Module, Op};
use crate::pipeline::{self, Options, Step};
use crate::rewriter::{Rewriter, Rewritten};
use crate::source::Source;

/// The reasons behind a rewrite, function by function.
#[derive(Clone, Debug)]
pub struct Explanation {
    source: Source,
    cost: u64,
    is_guessed: bool,
    notes: Vec<Note>,
    warnings: Vec<Diagnostic>,
}

impl Rewriter {
    /// Rewrites a module, and explains the outcome for one function or for all.
    ///
    /// ```
    /// use bufsat::{Rewriter, Source};
    ///
    /// let source = Source::new("same.mlir", r"
    ///     func.func private @same(%m: memref<4xf32>) -> memref<4xf32> {
    ///       return %m : memref<4xf32>
    ///     }");
    /// let explanation = Rewriter::new().explain(&source, Some("same"))?;
    /// assert!(explanation.to_text().contains("returned-argument"));
    /// # Ok::<(), bufsat::Diagnostic>(())
    /// ```
    pub fn explain(&self, source: &Source, function: Option<&str>) -> Result<Explanation> {
        let Inspected { input, functions, inspection, output } = self.inspect(source, function)?;
        let Rewritten { module: mut output, outcome, .. } = output;
        let mut copies = copies::explain(&input, &mut output, &outcome, &self.options, &functions);
        let mut priced = input.clone();
        pipeline::run(&mut priced, &Options { stop_after: Some(Step::Forward), ..self.options.clone() })?;
        let overlaps = donors::overlaps(&priced, &inspection);
        let modifies_public = self.options.modify_public_functions;
        let losers = losers::price(&input, &self.options, &outcome, &functions)?;
        let choices = choices::Choices::new(&input, &output, &outcome, &inspection, overlaps, losers, modifies_public);
        let mut notes = Vec::new();
        for function in functions {
            let copies = copies.remove(&function).unwrap_or_default();
            notes.extend(choices.explain(function, copies.len()));
            notes.extend(copies);
        }
        let (cost, is_guessed) = (outcome.price.cost.round() as u64, outcome.price.is_guessed);
        Ok(Explanation { source: source.clone(), cost, is_guessed, notes, warnings: outcome.warnings })
    }

    /// Only the notes on copies, which take no rewrite per alternative.
    pub(crate) fn explain_copies(&self, source: &Source) -> Result<Vec<Note>> {
        let Inspected { input, functions, output: Rewritten { module: mut output, outcome, .. }, .. } =
            self.inspect(source, None)?;
        let mut copies = copies::explain(&input, &mut output, &outcome, &self.options, &functions);
        Ok(functions.iter().filter_map(|function| copies.remove(function)).flatten().collect())
    }

    /// The e-graph of a function, once it is saturated and the rules have made their offers.
    pub fn egraph(&self, source: &Source, function: &str) -> Result<EGraph> {
        let Inspected { input, functions, mut inspection, .. } = self.inspect(source, Some(function))?;
        let function = input.symbol_name(functions[0]);
        let picture = inspection.pictures.remove(&functions[0]).ok_or_else(|| {
            DiagnosticKind::UnsoundRule
                .error(None, format!("@{function} has no e-graph, since the rules contradict each other in it"))
                .with_help("`bufsat rules check` looks for the unsound rule")
        })?;
        Ok(EGraph::new(function, picture))
    }

    fn inspect(&self, source: &Source, name: Option<&str>) -> Result<Inspected> {
        let input = self.parse(source)?;
        let names = function_names(&input, &CallGraph::new(&input));
        let only = name.map(|name| find_function(&names, name)).transpose()?;
        if let Some(function) = only.filter(|&function| input.is_external(function)) {
            return Err(DiagnosticKind::Usage
                .error(input.span(function), "the function has no body, so nothing is chosen for it"));
        }
        let defined = || names.into_values().filter(|&function| !input.is_external(function)).collect();
        let functions = only.map_or_else(defined, |function| vec![function]);
        let mut rewriter = self.for_reports();
        rewriter.options.inspection = Some(Inspection { only, ..Inspection::default() });
        let mut output = rewriter.rewrite(source)?;
        let inspection = output.outcome.inspection.take().unwrap_or_default();
        Ok(Inspected { input, functions, inspection, output })
    }
}

struct Inspected {
    /// The module as it was read. An op of it has the same id in the output.
    input: Module,
    functions: Vec<Op>,
    inspection: Inspection,
    output: Rewritten,
}

impl Explanation {
    /// What the rewritten module costs.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// Per function: its signature, then its choices, then its copies.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The warnings of the rewrite.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The notes on the lines of the source, as `bufsat explain` shows them.
    pub fn to_text(&self) -> String {
        self.render(&Renderer::plain())
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        let mark: &str = if self.is_guessed { ", with guessed trip counts, branches or sizes" } else { "" };
        format!("{}\nThe module costs {}{mark}.\n", render::notes(&self.source, &self.notes, renderer), self.cost)
    }
}
