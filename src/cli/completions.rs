//! `bufsat completions`.

use clap::{Args, Command};
use clap_complete::Shell;

use super::failure::Result;
use super::files;

/// Print a script that completes bufsat's flags in a shell
#[derive(Args)]
pub(super) struct Completions {
    /// The shell that is to read the script
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command: Command) -> Result<()> {
        // The generator panics if it cannot write, so it gets memory to write to.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "bufsat", &mut script);
        files::write("-".as_ref(), |out| out.write_all(&script))
    }
}
