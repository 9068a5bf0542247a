//! The names of one header, and the definitions that its functions share.

use crate::ir::{Map, Set};
use crate::native::identifier::{is_declarable, numbered, words_of};

/// For a header whose name has no letter to start with.
const DEFAULT_PREFIX: &str = "mlir";

pub(super) struct File {
    prefix: String,
    taken: Set<String>,
    /// How many names have tried each stem.
    tries: Map<String, usize>,
    shared: Map<String, String>,
    /// The text of the shared definitions.
    pub definitions: String,
}

impl File {
    /// No name that it makes is one of the `symbols`.
    pub fn new(name: &str, symbols: Set<String>) -> File {
        let words: String = words_of(name);
        let is_usable: bool = words.starts_with(|first: char| first.is_ascii_alphabetic());
        let prefix: String = if is_usable { words } else { words_of(&format!("{DEFAULT_PREFIX} {words}")) };
        File { prefix, taken: symbols, tries: Map::default(), shared: Map::default(), definitions: String::new() }
    }

    /// A new name that starts with the header's.
    pub fn name(&mut self, text: &str) -> String {
        let words: String = words_of(text);
        self.claim(format!("{}_{}", self.prefix, if words.is_empty() { "function" } else { &words }))
    }

    /// `stem`, or the first numbered name after it that is free.
    pub fn claim(&mut self, stem: String) -> String {
        let count: &mut usize = self.tries.entry(stem.clone()).or_default();
        loop {
            *count += 1;
            let name: String = numbered(&stem, *count);
            if is_declarable(&name) && self.taken.insert(name.clone()) {
                return name;
            }
        }
    }

    pub fn macro_name(&mut self, text: &str) -> String {
        self.claim(format!("{}_{text}", self.prefix).to_ascii_uppercase())
    }

    /// The name of a type or a function that is defined once, at its first use.
    pub fn shared(&mut self, text: &str, define: impl FnOnce(&str) -> String) -> String {
        if !self.shared.contains_key(text) {
            let name: String = self.name(text);
            self.definitions += &format!("{}\n\n", define(&name));
            self.shared.insert(text.into(), name);
        }
        self.shared[text].clone()
    }
}

/// A comment that no text can end or nest. What could is written as in a string of MLIR.
pub(super) fn comment(lines: &[String]) -> String {
    let mut text: String = "/*".into();
    for (number, line) in lines.iter().enumerate() {
        text += if number == 0 { "" } else { "\n *" };
        text += if line.is_empty() { "" } else { " " };
        for byte in line.bytes() {
            let pairs_up: bool =
                matches!((text.bytes().last(), byte), (Some(b'*'), b'/') | (Some(b'/'), b'*') | (Some(b'?'), b'?'));
            match byte {
                b' '..=b'~' if !pairs_up => text.push(byte.into()),
                _ => text += &format!("\\{byte:02X}"),
            }
        }
    }
    text + if lines.len() > 1 { "\n */\n" } else { " */\n" }
}

/// `ty name`, as C programmers space it.
pub(super) fn declaration(ty: &str, name: &str) -> String {
    format!("{ty}{}{name}", if ty.ends_with('*') { "" } else { " " })
}

/// A function's head.
pub(super) fn prototype(result: &str, name: &str, params: &[String]) -> String {
    format!("{}({})", declaration(result, name), if params.is_empty() { "void".into() } else { params.join(", ") })
}
