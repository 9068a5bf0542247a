//! The options of a pass: `a b=c d=x,y`.

use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, nearest};

/// What an option takes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Flag,
    Number,
    /// A number, or -1 for none.
    Limit,
    /// Zero or a power of two.
    Alignment,
    Word(&'static [&'static str]),
    List,
}

#[derive(Clone, Debug)]
enum Setting {
    Flag(bool),
    Number(u64),
    Word(&'static str),
    List(Vec<String>),
}

/// The options that were given. Of two with one name, the later counts, but lists add up.
#[derive(Clone, Debug, Default)]
pub(super) struct Arguments(Vec<(&'static str, Setting)>);

impl Arguments {
    pub fn parse(pass: &str, options: &[(&'static str, Kind)], text: &str) -> Result<Arguments> {
        let (mut settings, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            let (name, after) = rest.split_at(rest.find(|c: char| c == '=' || c.is_whitespace()).unwrap_or(rest.len()));
            let (value, after) = after.strip_prefix('=').map_or(Ok(("", after)), split_value)?;
            let &(name, kind) = options
                .iter()
                .find(|option| option.0 == name)
                .ok_or_else(|| unknown(&format!("`{}` option", pass), name, options.iter().map(|option| option.0)))?;
            settings.push((name, setting(name, kind, value)?));
            rest = after.trim_start();
        }
        Ok(Arguments(settings))
    }

    fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Setting> {
        self.0.iter().filter(move |(given, _)| *given == name).map(|(_, setting)| setting)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        if let Setting::Flag(flag) = self.all(name).last()? { Some(*flag) } else { None }
    }

    /// A flag that is off by default.
    pub fn is_set(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        if let Setting::Number(number) = self.all(name).last()? { Some(*number) } else { None }
    }

    pub fn word(&self, name: &str) -> Option<&'static str> {
        if let Setting::Word(word) = self.all(name).last()? { Some(word) } else { None }
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        self.all(name)
            .flat_map(|setting| if let Setting::List(items) = setting { &items[..] } else { &[] })
            .cloned()
            .collect()
    }
}

/// A value, without its quotes or braces, and the text after it.
fn split_value(text: &str) -> Result<(&str, &str)> {
    let closer = match text.chars().next() {
        Some('{') => '}',
        Some(quote @ ('"' | '\'')) => quote,
        _ => return Ok(text.split_once(char::is_whitespace).unwrap_or((text, ""))),
    };
    text[1..]
        .split_once(closer)
        .ok_or_else(|| DiagnosticKind::Usage.error(None, format!("`{text}` lacks a closing `{closer}`")))
}

fn setting(name: &str, kind: Kind, value: &str) -> Result<Setting> {
    let number = value.parse::<u32>().ok().map(u64::from);
    let (setting, expected) = match kind {
        Kind::Flag => {
            let flag = match value {
                "" | "1" | "true" | "True" | "TRUE" => Some(true),
                "0" | "false" | "False" | "FALSE" => Some(false),
                _ => None,
            };
            (flag.map(Setting::Flag), "true or false".into())
        }
        Kind::Number => (number.map(Setting::Number), format!("a whole number from 0 to {}", u32::MAX)),
        Kind::Limit => {
            (number.or((value == "-1").then_some(u64::MAX)).map(Setting::Number), "a whole number, or -1".into())
        }
        Kind::Alignment => {
            (number.filter(|number| number.count_ones() <= 1).map(Setting::Number), "0 or a power of two".into())
        }
        Kind::Word(words) => (
            words.iter().find(|&&word| word == value).map(|word| Setting::Word(word)),
            format!("one of {}", words.join(", ")),
        ),
        Kind::List => {
            let items = value.split(',').map(str::trim).filter(|item| !item.is_empty());
            return Ok(Setting::List(items.map(String::from).collect()));
        }
    };
    setting.ok_or_else(|| DiagnosticKind::Usage.error(None, format!("`{name}` takes {expected}, not `{value}`")))
}

pub(crate) fn unknown<'a>(kind: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let error = DiagnosticKind::Usage.error(None, format!("unknown {kind} `{word}`"));
    match nearest(word, known) {
        Some(meant) => error.with_help(format!("the nearest is `{meant}`")),
        None => error.with_help("it takes none"),
    }
}
