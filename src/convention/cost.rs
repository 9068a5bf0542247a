//! The weights that conventions are priced with, and the files that hold them.

use crate::diagnostic::{DiagnosticKind, Result, Span, nearest};

const VERSION: &str = "1";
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
        }

        impl CostModel {
            const ZERO: CostModel = CostModel { $($weight: 0.0,)* };
            const NAMES: &[&str] = &[$(stringify!($weight),)*];

            fn weight_mut(&mut self, name: &str) -> Option<&mut f64> {
                match name {
                    $(stringify!($weight) => Some(&mut self.$weight),)*
                    _ => None,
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
    /// Per call, per parameter with a dynamic offset or stride.
    dynamic_layout,
    /// Per byte accessed through an innermost stride that is not known to be one.
    strided_byte,
    /// Per call, per ownership flag.
    flag,
    /// Per byte held while it is not in use.
    idle_byte,
    /// The iterations of a loop whose bounds are not constants.
    unknown_trip_count,
    /// The size of a dynamic axis.
    unknown_size,
    /// The calls of a recursive function, per call from outside.
    recursion_depth,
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
            Some(("version", VERSION)) => {}
            Some(("version", other)) => {
                let error = DiagnosticKind::CostFile
                    .error(span(other), format!("unknown version `{other}` of the cost format"));
                return Err(error.with_help(format!("this bufsat reads version {VERSION}")));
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
            ("version = 2", "2"),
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
