//! The flags that several subcommands share.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::failure::{Failure, Result};
use super::files;
use super::native_flags::BoundaryFlags;
use crate::diagnostic::DiagnosticKind;
use crate::profile::Profile;
use crate::{CostModel, Extractor, Format, MaxSize, MlirVersion, OpDescriptions, Pin, Rewriter, RuleSet};

/// Which rules offer conventions.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Rules")]
pub(super) struct RuleFlags {
    /// Add the rules of a file, or of every .rules file in a folder
    #[arg(long = "rules", value_name = "FILE|DIR")]
    paths: Vec<PathBuf>,
    /// Start without the built-in rules
    #[arg(long)]
    no_default_rules: bool,
    /// Leave out the rule of this name
    #[arg(long, value_name = "NAME")]
    disable_rule: Vec<String>,
}

/// How MLIR is read.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Input")]
pub(super) struct InputFlags {
    /// Write new ops as this release of MLIR spells them, and give passes its defaults
    #[arg(long, value_name = "VERSION", value_parser = one_of(VERSIONS))]
    mlir_version: Option<MlirVersion>,
    /// Read what the ops of other dialects do from a file, or from every .ops file in a folder
    #[arg(long, value_name = "FILE|DIR")]
    ops: Vec<PathBuf>,
}

/// All that decides what the default pipeline does.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Conventions")]
pub(super) struct Settings {
    /// The cost model: balanced (the default), speed, memory, or a cost file
    #[arg(long, value_name = "NAME|FILE")]
    cost: Option<PathBuf>,
    /// Take trip counts, branch frequencies and sizes from a file that `bufsat run --write-profile` wrote. Give one per
    /// input
    #[arg(long = "profile", value_name = "FILE.json")]
    profiles: Vec<PathBuf>,
    /// Pack temporaries into one buffer
    #[arg(long)]
    workspace: bool,
    /// Plan workspaces for dynamic sizes up to N, and check that on entry: N for all those of public functions, or
    /// FUNCTION:argI=N[,N]... for one argument
    #[arg(long = "max-size", value_name = "SPEC")]
    max_sizes: Vec<MaxSize>,
    /// Take the cheapest plan that holds at most so many bytes at once, or fail
    #[arg(long, value_name = "BYTES")]
    max_peak: Option<u64>,
    /// Choose the signatures of public functions too, and record the choices in attributes
    #[arg(long)]
    modify_public_functions: bool,
    /// How signatures are picked: exact (the default), greedy, or random:SEED
    #[arg(long, value_name = "NAME", value_parser = extractor)]
    extractor: Option<Extractor>,
    /// Multiply the budget of every search; 0 takes the first answer of each [default: 1]
    #[arg(long, value_name = "N")]
    effort: Option<u32>,
    /// Insist on a choice, and choose the rest around it: FUNCTION:SLOT=CHOICE[,SLOT=CHOICE]..., as in
    /// step:result0=in-place. `bufsat explore` lists the pins of a module
    #[arg(long = "pin", value_name = "SPEC")]
    pins: Vec<Pin>,
    #[command(flatten)]
    boundary: BoundaryFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    input: InputFlags,
}

/// How a report is written, and where.
#[derive(Args, Clone)]
pub(super) struct ReportFlags {
    /// table is for reading; json has every figure and a format version; html is one offline page with pictures
    #[arg(long, default_value = "table", value_parser = one_of(FORMATS))]
    format: Format,
    /// Where the report goes
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

const FORMATS: &[(&str, Format)] =
    &[("table", Format::Table), ("json", Format::Json), ("csv", Format::Csv), ("html", Format::Html)];

const VERSIONS: &[(&str, MlirVersion)] =
    &[("15", MlirVersion::V15), ("19", MlirVersion::V19), ("22", MlirVersion::V22)];

/// Parses a flag's value by a table of names.
pub(super) fn one_of<T: Copy + Send + Sync + 'static>(table: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(table.iter().map(|row| row.0))
        .try_map(move |name| table.iter().find(|row| row.0 == name).map(|row| row.1).ok_or("unknown value"))
}

fn extractor(text: &str) -> std::result::Result<Extractor, &'static str> {
    match (text, text.strip_prefix("random:").and_then(|seed| seed.parse().ok())) {
        ("exact", _) => Ok(Extractor::Exact),
        ("greedy", _) => Ok(Extractor::Greedy),
        (_, Some(seed)) => Ok(Extractor::Random(seed)),
        _ => Err("expected exact, greedy, or random:SEED with a whole number"),
    }
}

impl ReportFlags {
    pub fn write(&self, render: impl FnOnce(Format) -> String) -> Result<()> {
        files::write(&self.output, |out| out.write_all(render(self.format).as_bytes()))
    }
}

impl RuleFlags {
    pub fn rule_set(&self) -> Result<RuleSet> {
        let mut rules = if self.no_default_rules { RuleSet::empty() } else { RuleSet::default() };
        self.paths.iter().try_for_each(|path| add_rules(&mut rules, path))?;
        for (index, name) in self.disable_rule.iter().enumerate() {
            if !self.disable_rule[..index].contains(name) {
                rules.disable(name).map_err(Failure::usage)?;
            }
        }
        Ok(rules)
    }
}

/// Adds a rule file, or a folder of them.
pub(super) fn add_rules(rules: &mut RuleSet, path: &Path) -> Result<()> {
    let paths = files::expand(path, "rules")?;
    paths.iter().try_for_each(|path| files::parse(path, |source| rules.add(source.name(), source.text())))
}

/// The preset of this name, or else the cost file.
pub(super) fn cost_model(name: &Path) -> Result<CostModel> {
    if let Some(preset) = name.to_str().and_then(CostModel::preset) {
        return Ok(preset);
    }
    if !name.exists() {
        let error =
            DiagnosticKind::Usage.error(None, format!("`{}` is neither a cost model nor a file", name.display()));
        let presets: Vec<&str> = CostModel::preset_names().collect();
        return Err(error.with_help(format!("the built-in models are {}", presets.join(", "))).into());
    }
    files::parse(name, |source| CostModel::parse(source.text()))
}

impl InputFlags {
    /// A rewriter with the default settings, which reads MLIR as these flags say.
    pub fn rewriter(&self) -> Result<Rewriter> {
        let mut descriptions = OpDescriptions::new();
        for path in &self.ops {
            for file in files::expand(path, "ops")? {
                files::parse(&file, |source| descriptions.add(source.text()))?;
            }
        }
        let mut rewriter = Rewriter::new().with_op_descriptions(descriptions);
        rewriter.parsing.version = self.mlir_version;
        Ok(rewriter)
    }
}

impl Settings {
    /// The first flag given that only the default pipeline heeds.
    pub fn convention_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--cost", self.cost.is_some()),
            ("--profile", !self.profiles.is_empty()),
            ("--workspace", self.workspace),
            ("--max-size", !self.max_sizes.is_empty()),
            ("--max-peak", self.max_peak.is_some()),
            ("--modify-public-functions", self.modify_public_functions),
            ("--extractor", self.extractor.is_some()),
            ("--effort", self.effort.is_some()),
            ("--pin", !self.pins.is_empty()),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag)).or(self.boundary.first_given())
    }

    pub fn rewriter(&self) -> Result<Rewriter> {
        let mut rewriter: Rewriter = self.boundary.apply(self.input.rewriter()?);
        for path in &self.profiles {
            rewriter = rewriter.with_profile(files::parse(path, |source| Profile::parse(source.text()))?);
        }
        Ok(rewriter
            .with_rules(self.rules.rule_set()?)
            .with_cost_model(self.cost.as_deref().map(cost_model).transpose()?.unwrap_or_default())
            .with_extractor(self.extractor.unwrap_or_default())
            .with_effort(self.effort.unwrap_or(1))
            .with_pins(self.pins.clone())
            .with_workspace(self.workspace)
            .with_max_sizes(self.max_sizes.clone())
            .with_max_peak(self.max_peak)
            .with_modify_public_functions(self.modify_public_functions))
    }
}
