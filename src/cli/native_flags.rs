//! The flags for a module that is called from C.

use std::path::{self, Path, PathBuf};

use clap::Args;

use super::failure::{Failure, Reporter, Result};
use super::files;
use crate::{DiagnosticKind, Rewriter, Rewritten, Source, Weights};

/// What signatures may and must be.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Native code")]
pub(super) struct BoundaryFlags {
    /// Keep every signature fit for use-bare-ptr-memref-call-conv, or name the dynamic size that prevents it
    #[arg(long)]
    bare_pointers: bool,
    /// Let public functions overwrite their tensor arguments, as `bufferization.writable = true` on each does
    #[arg(long)]
    writable_arguments: bool,
    /// Turn the static buffer results of external functions into out-params. Their implementations must follow
    #[arg(long)]
    modify_external_functions: bool,
}

/// The files that go beside the module.
#[derive(Args)]
#[command(next_help_heading = "Native code")]
pub(super) struct NativeFiles {
    /// Write a header through which C and C++ call the public functions. Its names start with the file's
    #[arg(long, value_name = "FILE.h", conflicts_with_all = ["split_input_file", "stop_after"])]
    c_header: Option<PathBuf>,
    /// Move large constants into one file, which the caller maps and passes as a last argument
    #[arg(long, value_name = "FILE", conflicts_with_all = ["split_input_file", "stop_after"])]
    weights: Option<PathBuf>,
    /// The size from which a constant moves
    #[arg(long, value_name = "BYTES", requires = "weights", default_value_t = Weights::DEFAULT_THRESHOLD)]
    weights_threshold: u64,
}

impl BoundaryFlags {
    pub fn first_given(&self) -> Option<&'static str> {
        let flags = [
            ("--bare-pointers", self.bare_pointers),
            ("--writable-arguments", self.writable_arguments),
            ("--modify-external-functions", self.modify_external_functions),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    pub fn apply(&self, rewriter: Rewriter) -> Rewriter {
        rewriter
            .with_bare_pointers(self.bare_pointers)
            .with_writable_arguments(self.writable_arguments)
            .with_modify_external_functions(self.modify_external_functions)
    }
}

impl NativeFiles {
    fn given(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let files = [("--c-header", &self.c_header), ("--weights", &self.weights)];
        files.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
    }

    pub fn first_given(&self) -> Option<&'static str> {
        self.given().next().map(|(flag, _)| flag)
    }

    pub fn apply(&self, rewriter: Rewriter) -> Rewriter {
        let threshold: Option<u64> = self.weights.is_some().then_some(self.weights_threshold);
        rewriter.with_c_interface(self.c_header.is_some()).with_weights(threshold)
    }

    /// Refuses a file that would replace one of the command's `others`, or the other one.
    pub fn check_apart<'p>(&'p self, others: impl Iterator<Item = &'p Path>) -> Result<()> {
        let identity = |path: &Path| path.canonicalize().or_else(|_| path::absolute(path)).ok();
        let is_file = |path: &Path| !files::is_standard(path) && (path.is_file() || !path.exists());
        let mut taken: Vec<PathBuf> = others.filter_map(identity).collect();
        for (flag, path) in self.given().filter(|(_, path)| is_file(path)) {
            if identity(path).is_some_and(|own| taken.contains(&own)) {
                let message = format!("{flag} names {}, which the command reads or writes already", path.display());
                return Err(Failure::usage(
                    DiagnosticKind::Usage.error(None, message).with_help("give it a file of its own"),
                ));
            }
            taken.extend(identity(path));
        }
        Ok(())
    }

    pub fn write(&self, reporter: Reporter, source: &Source, rewritten: &Rewritten) -> Result<()> {
        if let Some(path) = &self.c_header {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let header = rewritten.c_header(&name).map_err(|error| Failure::at(source, error))?;
            reporter.warn(source, &header.warnings)?;
            files::write(path, |out| out.write_all(header.text.as_bytes()))?;
        }
        match self.weights.as_ref().zip(rewritten.weights()) {
            Some((path, weights)) => files::write(path, |out| weights.write_to(out)),
            None => Ok(()),
        }
    }
}
