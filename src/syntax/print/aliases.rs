//! Writes out the aliases in text that is kept as written, for output that defines none.

use super::output::Printer;
use crate::syntax::lexer::Lexer;

impl Printer<'_> {
    /// Text of the source that may name aliases.
    pub fn put_kept(&mut self, text: &str) {
        if self.inlined.0.is_empty() || !text.contains(['#', '!']) {
            return self.put_long(text);
        }
        // A definition can name only earlier ones, so this ends. Chains of call sites are too long for recursion.
        let mut open = vec![(Lexer::new(text, 0), u32::MAX, text.starts_with("loc("))];
        while let Some((lexer, defined, is_location)) = open.last_mut() {
            if lexer.is_done() {
                open.pop();
                continue;
            }
            self.put(if lexer.at > lexer.end { " " } else { "" });
            let start = lexer.at;
            if !lexer.sees("\"") || lexer.string().is_err() {
                lexer.advance(lexer.token().len());
            }
            let token = &lexer.text[start..lexer.end];
            match self.inlined.0.get(token).filter(|(place, _)| place < defined && !lexer.sees("<")) {
                Some(&(place, meaning)) => {
                    // One location goes inside another without its keyword.
                    let inside = meaning.strip_prefix("loc(").and_then(|rest| rest.strip_suffix(')'));
                    let text = inside.filter(|_| *is_location).unwrap_or(meaning);
                    open.push((Lexer::new(text, 0), place, inside.is_some()));
                }
                None => self.put_long(token),
            }
        }
    }
}
