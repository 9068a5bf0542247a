//! `bufsat man`.

use std::path::PathBuf;

use clap::{Args, Command};

use super::failure::{Failure, Result};
use crate::diagnostic::DiagnosticKind;

/// Write the man pages of bufsat and its subcommands
#[derive(Args)]
pub(super) struct Man {
    /// The folder to write them to, such as ~/.local/share/man/man1
    folder: PathBuf,
}

impl Man {
    pub fn run(self, command: Command) -> Result<()> {
        std::fs::create_dir_all(&self.folder).and_then(|()| clap_mangen::generate_to(command, &self.folder)).map_err(
            |error| Failure::new(DiagnosticKind::Io, format!("cannot write to {}: {error}", self.folder.display())),
        )
    }
}
