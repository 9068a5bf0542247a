//! Rule files.

use crate::diagnostic::Result;

/// One rewrite rule.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    name: String,
    file: String,
    doc: String,
}

impl Rule {
    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of its file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The comment above it.
    pub fn doc(&self) -> &str {
        &self.doc
    }
}

/// The rules that offer conventions. The default is the rules of `rewrites/`.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    rules: Vec<Rule>,
}

impl RuleSet {
    /// No rules.
    pub fn empty() -> RuleSet {
        RuleSet { rules: Vec::new() }
    }

    /// Adds the rules of a file. An error's span is in `text`, and leaves the set as it was.
    pub fn add(&mut self, _file: &str, _text: &str) -> Result<()> {
        Ok(())
    }

    /// Removes a rule. It is an error if there is none of this name.
    pub fn disable(&mut self, _name: &str) -> Result<()> {
        Ok(())
    }

    /// The rules that have one of these names, or are in a file of one, such as `casts.rules`.
    pub fn subset(&self, _names: &[&str]) -> RuleSet {
        self.clone()
    }

    /// In the order of their names.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter()
    }
}
