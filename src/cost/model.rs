//! The weights that conventions are priced with, and the files that hold them.

use std::collections::BTreeMap;

use crate::analysis::frequency::Guesses;
use crate::diagnostic::{DiagnosticKind, Result, Span, nearest};
use crate::dialect::linalg::movement::Movement;
use crate::ir::{DYNAMIC, Layout, Module, Type};

const VERSION: &str = "2";

/// The weights that take names after a dot, each with how many it takes.
const QUALIFIED: [(&str, usize); 4] = [("allocation", 1), ("allocated_byte", 1), ("copied_byte", 2), ("convention", 1)];

const LARGEST_WEIGHT: f64 = 1e12;

const PRESETS: [(&str, &str); 3] = [
    ("balanced", include_str!("../../rewrites/balanced.cost")),
    ("speed", include_str!("../../rewrites/speed.cost")),
    ("memory", include_str!("../../rewrites/memory.cost")),
];

macro_rules! weights {
    ($($(#[$doc:meta])* $weight:ident,)*) => {
        /// What allocations, copies, parameters and layouts cost. The default is the preset `balanced`.
        #[derive(Clone, Debug, PartialEq)]
        pub struct CostModel {
            $($(#[$doc])* pub(crate) $weight: f64,)*
            /// By their full names, the weights for memory spaces and for conventions.
            qualified: BTreeMap<String, f64>,
        }

        impl CostModel {
            const ZERO: CostModel = CostModel { $($weight: 0.0,)* qualified: BTreeMap::new() };
            const NAMES: &[&str] = &[$(stringify!($weight),)*];

            fn weight_mut(&mut self, name: &str) -> Option<&mut f64> {
                match name {
                    $(stringify!($weight) => Some(&mut self.$weight),)*
                    _ => is_qualified(name).then(|| self.qualified.entry(name.into()).or_default()),
                }
            }
        }
    };
}

weights! {
    /// Per allocation.
    allocation,
    allocated_byte,
    copied_byte,
    /// Per call, per buffer passed or returned.
    parameter,
    /// Per call, per scalar or field of a buffer's descriptor that is passed or returned.
    passed_word,
    /// Per call, per byte of the buffers that are passed or returned.
    passed_byte,
    /// Per call, per parameter with a dynamic offset or stride.
    dynamic_layout,
    /// Per byte accessed through an innermost stride that is not known to be one.
    strided_byte,
    /// Per test of who owns a buffer.
    flag,
    /// Per byte of the peak, and so per byte that is held while it is not in use.
    idle_byte,
    /// Per op of the program.
    code_op,
    /// The ops that clones of functions may add to a module.
    clone_limit,
    /// The iterations of a loop whose bounds are not constants.
    unknown_trip_count,
    /// The size of a dynamic axis.
    unknown_size,
    /// The calls of a recursive function, per call from outside.
    recursion_depth,
}

fn is_qualified(name: &str) -> bool {
    let parts: Vec<&str> = name.split('.').collect();
    QUALIFIED.contains(&(parts[0], parts.len() - 1)) && !parts.contains(&"")
}

/// The memory space of a memref as cost files name it: `default`, or the last word of its attribute.
fn space_name(module: &Module, buffer: Type) -> String {
    let text: String =
        module.memref(buffer).and_then(|memref| memref.space).map_or("default".into(), |space| module.attr_text(space));
    let mut words = text.split(" : ").next().unwrap_or_default().split(|c: char| !c.is_alphanumeric() && c != '_');
    words.rfind(|word| !word.is_empty()).unwrap_or_default().into()
}

impl CostModel {
    fn in_spaces(&self, module: &Module, name: &str, buffers: &[Type]) -> Option<f64> {
        let full_name =
            || buffers.iter().fold(name.into(), |name: String, &buffer| name + "." + &space_name(module, buffer));
        (!self.qualified.is_empty()).then(full_name).and_then(|name| self.qualified.get(&name)).copied()
    }

    /// What one allocation of a buffer of this type costs.
    pub(crate) fn allocating(&self, module: &Module, buffer: Type, bytes: f64) -> f64 {
        self.in_spaces(module, "allocation", &[buffer]).unwrap_or(self.allocation)
            + self.in_spaces(module, "allocated_byte", &[buffer]).unwrap_or(self.allocated_byte) * bytes
    }

    pub(crate) fn copying(&self, module: &Module, source: Type, target: Type, bytes: f64) -> f64 {
        self.in_spaces(module, "copied_byte", &[source, target]).unwrap_or(self.copied_byte) * bytes
    }

    /// A transpose is a copy in another order. A fill or broadcast reads next to nothing.
    pub(crate) fn moving(&self, module: &Module, movement: &Movement, bytes: f64) -> f64 {
        let [source, target] = [movement.source, movement.target].map(|value| module.type_of(value));
        if movement.is_transpose() { self.copying(module, source, target, bytes) } else { 0.0 }
    }

    /// What one call pays for a parameter or result of this type.
    pub(crate) fn passing(&self, module: &Module, ty: Type, bytes: f64) -> f64 {
        let Some(memref) = module.memref(ty) else { return self.passed_word };
        let words: usize = 3 + 2 * memref.sizes().len();
        let plain: f64 = self.parameter + self.passed_word * words as f64 + self.passed_byte * bytes;
        match module.strided(memref) {
            _ if memref.layout == Layout::Identity => plain,
            None => plain + self.dynamic_layout,
            Some(strided) => {
                let dynamic: usize =
                    strided.strides.iter().chain([&strided.offset]).filter(|&&number| number == DYNAMIC).count();
                let is_gapped: bool = strided.strides.last().is_some_and(|&stride| stride != 1);
                plain
                    + self.dynamic_layout * (1 + dynamic) as f64 / (2 + strided.strides.len()) as f64
                    + if is_gapped { self.strided_byte * bytes } else { 0.0 }
            }
        }
    }

    /// What one call pays for following the convention of this name, besides what its code costs.
    pub(crate) fn following(&self, convention: &str) -> f64 {
        self.qualified.get(&format!("convention.{convention}")).copied().unwrap_or(0.0)
    }

    pub(crate) fn guesses(&self) -> Guesses {
        Guesses { trip_count: self.unknown_trip_count, size: self.unknown_size, recursion_depth: self.recursion_depth }
    }
}

impl Default for CostModel {
    fn default() -> CostModel {
        CostModel::ZERO.updated(PRESETS[0].1).expect("the default cost file is valid")
    }
}

impl CostModel {
    /// The names that [`CostModel::preset`] takes.
    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|&(name, _)| name)
    }

    /// The built-in model `balanced`, `speed` or `memory`.
    pub fn preset(name: &str) -> Option<CostModel> {
        CostModel::parse(PRESETS.iter().find(|preset| preset.0 == name)?.1).ok()
    }

    /// Reads a cost file. The weights that it leaves out are the default ones.
    pub fn parse(text: &str) -> Result<CostModel> {
        CostModel::default().updated(text)
    }

    fn updated(mut self, text: &str) -> Result<CostModel> {
        let span = |part: &str| {
            let start = part.as_ptr().addr() - text.as_ptr().addr();
            Span::new(start, start + part.len())
        };
        let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
        let mut settings = lines
            .map(|line| line.split('#').next().unwrap_or(line).trim())
            .filter(|line| !line.is_empty())
            .map(|line| {
                let parts = line.split_once('=').map(|(name, value)| (name.trim_end(), value.trim_start()));
                parts.ok_or_else(|| DiagnosticKind::CostFile.error(span(line), "expected `name = number`"))
            });
        match settings.next().transpose()? {
            Some(("version", "1" | VERSION)) => {}
            Some(("version", other)) => {
                let error = DiagnosticKind::CostFile
                    .error(span(other), format!("unknown version `{other}` of the cost format"));
                return Err(error.with_help(format!("this bufsat reads versions 1 and {VERSION}")));
            }
            first => {
                let error = DiagnosticKind::CostFile
                    .error(span(first.map_or(&text[..0], |first| first.0)), "the cost file states no version");
                return Err(error.with_help(format!("start it with `version = {VERSION}`")));
            }
        }
        let mut seen = vec!["version"];
        for setting in settings {
            let (name, value) = setting?;
            if seen.contains(&name) {
                return Err(DiagnosticKind::CostFile
                    .error(span(name), format!("`{name}` is set twice"))
                    .with_help("remove one"));
            }
            seen.push(name);
            let weight = self.weight_mut(name).ok_or_else(|| {
                let meant = nearest(name, CostModel::NAMES.iter().copied()).unwrap_or_default();
                DiagnosticKind::CostFile
                    .error(span(name), format!("unknown weight `{name}`"))
                    .with_help(format!("did you mean `{meant}`?"))
            })?;
            *weight = value.parse().ok().filter(|number| (0.0..=LARGEST_WEIGHT).contains(number)).ok_or_else(|| {
                DiagnosticKind::CostFile
                    .error(span(value), format!("`{name}` must be a number from 0 to {LARGEST_WEIGHT:e}"))
            })?;
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presets_differ_in_what_idle_memory_costs() {
        let idle = |name| CostModel::preset(name).unwrap().idle_byte;
        assert!(idle("speed") == 0.0 && idle("speed") < idle("balanced") && idle("balanced") < idle("memory"));
    }

    #[test]
    fn a_file_may_set_only_some_weights() {
        let model = CostModel::parse("\u{feff}version = 1\r\n\tflag=7.5 # dear").unwrap();
        assert_eq!(model, CostModel { flag: 7.5, ..CostModel::default() });
    }

    #[test]
    fn errors_point_at_the_fault() {
        for (text, culprit) in [
            ("flag = 1", "flag"),
            ("version = 3", "3"),
            ("version = 1\nflagg = 1", "flagg"),
            ("version = 1\nflag = -1", "-1"),
            ("version = 1\nflag = NaN", "NaN"),
            ("version = 1\nflag 1", "flag 1"),
            ("version = 1\nflag = 1\nflag = 2", "flag"),
        ] {
            assert_eq!(&text[CostModel::parse(text).unwrap_err().span.unwrap().range()], culprit);
        }
    }
}
