//! A position in MLIR text. It is cheap to copy, which is how the parser looks ahead.

use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Span};

#[derive(Clone, Copy)]
pub(super) struct Lexer<'s> {
    pub text: &'s str,
    /// The start of the next token.
    pub at: usize,
    /// The end of the last token.
    pub end: usize,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

/// Whether the byte may follow `%`, `^`, `#` or `!`.
pub(super) fn is_name_byte(byte: u8) -> bool {
    is_word_byte(byte) || byte == b'-'
}

/// Whether the text needs no quotes as a symbol or as an attribute's name.
pub(super) fn is_word(text: &str) -> bool {
    !text.is_empty() && Lexer { text, at: 0, end: 0 }.peek_word() == text
}

impl<'s> Lexer<'s> {
    pub fn new(text: &'s str, start: usize) -> Lexer<'s> {
        let mut lexer = Lexer { text, at: start, end: start };
        lexer.advance(0);
        lexer
    }

    pub fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    /// The first byte of the next token, or zero at the end.
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    pub fn rest(&self) -> &'s [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[from..]).map_or(self.text.len(), |length| from + length)
    }

    /// Takes `length` bytes as a token, and skips the white space and comments after it.
    pub fn advance(&mut self, length: usize) {
        self.end = self.at + length;
        let mut at = self.end;
        while let Some(byte) = self.text.as_bytes().get(at) {
            match byte {
                b' ' | b'\n' | b'\t' | b'\r' | 0 => at += 1,
                b'/' if self.byte(at + 1) == b'/' => at = self.line_end(at),
                _ => break,
            }
        }
        self.at = at;
    }

    pub fn take(&mut self, length: usize) -> &'s str {
        let token = &self.text[self.at..self.at + length];
        self.advance(length);
        token
    }

    pub fn count(&self, from: usize, accepts: impl Fn(u8) -> bool) -> usize {
        self.text.as_bytes()[from..].iter().take_while(|&&byte| accepts(byte)).count()
    }

    /// The end of the last token, or of a comment that follows it on the same line.
    pub fn trail(&self) -> usize {
        let after = self.end + self.count(self.end, |byte| matches!(byte, b' ' | b'\t'));
        if self.byte(after) != b'/' || after >= self.at {
            return self.end;
        }
        self.line_end(after)
    }

    pub fn starts_line(&self) -> bool {
        self.text.as_bytes()[self.end..self.at].contains(&b'\n')
    }

    /// How much white space is before `at`, if nothing else is on its line before it.
    pub fn indentation(&self, at: usize) -> Option<usize> {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then_some(at - before.len())
    }

    /// From `start` to the end of the last token.
    pub fn since(&self, start: usize) -> Span {
        Span::new(start, self.end.max(start))
    }

    /// Whether punctuation or a whole keyword comes next.
    pub fn sees(&self, token: &str) -> bool {
        let token = token.as_bytes();
        self.peek() == token[0]
            && (token.len() == 1 || self.rest().starts_with(token))
            && !(is_word_byte(token[0]) && is_word_byte(self.byte(self.at + token.len())))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.sees(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// Empty if no bare identifier comes next.
    pub fn peek_word(&self) -> &'s str {
        let starts = self.peek().is_ascii_alphabetic() || self.peek() == b'_';
        if starts { &self.text[self.at..self.at + self.count(self.at, is_word_byte)] } else { "" }
    }

    pub fn word(&mut self, what: &str) -> Result<&'s str> {
        match self.peek_word().len() {
            0 => Err(self.expected(what)),
            length => Ok(self.take(length)),
        }
    }

    /// What follows the sigil of `%name`, `^name`, `#name` or `!name`.
    pub fn name(&mut self, sigil: u8, what: &str) -> Result<&'s str> {
        let length = match self.byte(self.at + 1) {
            _ if self.peek() != sigil => 0,
            b'0'..=b'9' => self.count(self.at + 1, |byte| byte.is_ascii_digit()),
            _ => self.count(self.at + 1, is_name_byte),
        };
        if length == 0 { Err(self.expected(what)) } else { Ok(&self.take(length + 1)[1..]) }
    }

    /// What follows `@`.
    pub fn symbol(&mut self) -> Result<&'s str> {
        let mut inner = Lexer { at: self.at + 1, end: self.at + 1, ..*self };
        let name = match inner.peek() {
            _ if self.peek() != b'@' => return Err(self.expected("a symbol, such as `@name`")),
            b'"' => inner.string()?,
            _ => inner.word("a name after `@`")?,
        };
        *self = inner;
        Ok(name)
    }

    /// The position after the string whose quote is at `start`.
    fn string_end(&self, start: usize) -> Result<usize> {
        let mut at = start + 1;
        while let Some(length) =
            self.text.as_bytes().get(at..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'\n', rest))
        {
            at += length;
            match self.byte(at) {
                b'"' => return Ok(at + 1),
                b'\\' => at += 2,
                _ => break,
            }
        }
        Err(DiagnosticKind::Syntax
            .error(Span::new(start, start + 1), "this string does not end on its line")
            .with_help("add the closing `\"`"))
    }

    /// The text between the quotes.
    pub fn string(&mut self) -> Result<&'s str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let token = self.take(self.string_end(self.at)? - self.at);
        Ok(&token[1..token.len() - 1])
    }

    /// An integer or floating-point literal, without a sign. Empty if none comes next.
    pub fn peek_number(&self) -> &'s str {
        let digits = |from: usize| from + self.count(from, |byte| byte.is_ascii_digit());
        let mut end = digits(self.at);
        if self.rest().starts_with(b"0x") && self.byte(self.at + 2).is_ascii_hexdigit() {
            end = self.at + 2 + self.count(self.at + 2, |byte| byte.is_ascii_hexdigit());
        } else if end > self.at && self.byte(end) == b'.' {
            end = digits(end + 1);
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
                end = digits(exponent);
            }
        }
        &self.text[self.at..end]
    }

    /// An integer with an optional sign.
    pub fn integer(&mut self) -> Result<i64> {
        let (start, sign) = (self.at, if self.eat("-") { -1 } else { 1 });
        let literal = self.peek_number();
        if literal.is_empty() || literal.contains('.') {
            return Err(self.expected("an integer"));
        }
        self.advance(literal.len());
        integer_value(literal)
            .and_then(|value| i64::try_from(sign * value).ok())
            .ok_or_else(|| DiagnosticKind::Syntax.error(self.since(start), "this integer does not fit in 64 bits"))
    }

    /// Skips from an opening bracket to its match, and returns all of that.
    pub fn bracketed(&mut self) -> Result<&'s str> {
        let (mut at, mut depth) = (self.at, 0_usize);
        while at < self.text.len() {
            match self.byte(at) {
                b'"' => at = self.string_end(at)? - 1,
                b'/' if self.byte(at + 1) == b'/' => at = self.line_end(at),
                b'-' if self.byte(at + 1) == b'>' => at += 1,
                b'<' | b'(' | b'[' | b'{' => depth += 1,
                b'>' | b'=' if self.byte(at + 1) == b'=' && depth > 1 => at += 1,
                b'>' | b')' | b']' | b'}' if depth <= 1 => return Ok(self.take(at + 1 - self.at)),
                b'>' | b')' | b']' | b'}' => depth -= 1,
                _ => {}
            }
            at += 1;
        }
        Err(self.error(format!("this `{}` is never closed", self.peek() as char)))
    }

    /// Skips `{-# … #-}`, whose strings may hold all the weights of a model. Notes where those `strings` are.
    pub fn resources(&mut self, strings: &mut Vec<Span>) -> Result<()> {
        let mut at = self.at + "{-#".len();
        while let Some(length) = memchr::memchr2(b'"', b'#', &self.text.as_bytes()[at..]) {
            at += length;
            if self.text[at..].starts_with("#-}") {
                self.advance(at + "#-}".len() - self.at);
                return Ok(());
            }
            let (start, is_string) = (at, self.byte(at) == b'"');
            at = if is_string { self.string_end(at)? } else { at + 1 };
            strings.extend(is_string.then(|| Span::new(start, at)));
        }
        Err(self.error("this `{-#` is never closed").with_help("end the section with `#-}`"))
    }

    /// The next token, roughly, for messages and for text that is only skipped.
    pub fn token(&self) -> &'s str {
        let length = match self.peek() {
            b'%' | b'^' | b'#' | b'!' | b'@' => 1 + self.count(self.at + 1, is_name_byte),
            b'-' if self.sees("->") => 2,
            byte if is_word_byte(byte) => self.count(self.at, is_word_byte),
            _ => self.text[self.at..].chars().next().map_or(0, char::len_utf8),
        };
        &self.text[self.at..self.at + length]
    }

    /// An error at the next token.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        DiagnosticKind::Syntax.error(Span::new(self.at, self.at + self.token().len()), message)
    }

    /// What is missing at the end of a line is reported there, and not at the next line.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let after_last = Span::new(self.end, self.end);
        if self.is_done() {
            return DiagnosticKind::Syntax.error(after_last, format!("expected {what}, found the end of the file"));
        }
        let found: String =
            self.token().chars().take(40).flat_map(|c| c.escape_debug().filter(move |&e| c != '"' || e == c)).collect();
        let message = format!("expected {what}, found `{found}`");
        if self.starts_line() { DiagnosticKind::Syntax.error(after_last, message) } else { self.error(message) }
    }
}

/// The value of a decimal or hexadecimal literal.
pub(super) fn integer_value(literal: &str) -> Option<i128> {
    match literal.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => literal.parse().ok(),
    }
}
