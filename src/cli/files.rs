//! Reading input and writing output. `-` is stdin or stdout.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::failure::{Failure, Result};
use super::streams;
use crate::diagnostic::{DiagnosticKind, Span};
use crate::source::Source;

const LARGEST_FILE: u64 = crate::syntax::MOST_BYTES as u64;
const BUFFER_SIZE: usize = 1 << 16;
const BYTECODE_MAGIC: &[u8] = b"ML\xefR";

pub(super) fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

pub(super) fn read(path: &Path) -> Result<Source> {
    if let Some(source) = streams::given(path) {
        return Ok(source);
    }
    let name = if is_standard(path) { "<stdin>".into() } else { path.display().to_string() };
    let bytes =
        read_bytes(path).map_err(|error| Failure::new(DiagnosticKind::Io, format!("cannot read {name}: {error}")))?;
    if bytes.starts_with(BYTECODE_MAGIC) {
        let error = DiagnosticKind::Io.error(None, format!("{name} is MLIR bytecode, and bufsat reads text"));
        return Err(error.with_help(format!("convert it: mlir-opt {} -o text.mlir", path.display())).into());
    }
    match String::from_utf8(bytes) {
        Ok(text) => Ok(Source::new(name, text)),
        Err(error) => {
            let at = error.utf8_error().valid_up_to();
            let shown = Source::new(name, String::from_utf8_lossy(&error.as_bytes()[..=at]));
            let error = DiagnosticKind::Io.error(Span::new(at, shown.text().len()), "the text is not valid UTF-8");
            Err(Failure::at(&shown, error.with_help("save the file as UTF-8")))
        }
    }
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is over the limit of {LARGEST_FILE} bytes"));
    let (input, size): (Box<dyn Read>, u64) = if is_standard(path) {
        (Box::new(io::stdin().lock()), 0)
    } else {
        (Box::new(File::open(path)?), fs::metadata(path)?.len())
    };
    if size > LARGEST_FILE {
        return Err(too_large());
    }
    let (mut input, mut bytes) = (input.take(LARGEST_FILE + 1), Vec::with_capacity(size as usize));
    input.read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE { Err(too_large()) } else { Ok(bytes) }
}

/// Reads a file and gives it to `parse`, whose error is shown on the file's line.
pub(super) fn parse<T>(path: &Path, parse: impl FnOnce(&Source) -> crate::diagnostic::Result<T>) -> Result<T> {
    let source = read(path)?;
    parse(&source).map_err(|error| Failure::at(&source, error))
}

/// The file itself, or a folder's files with this extension, by name.
pub(super) fn expand(path: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut paths = fs::read_dir(path)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<PathBuf>>>())
        .map_err(|error| Failure::new(DiagnosticKind::Io, format!("cannot read {}: {error}", path.display())))?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    if paths.is_empty() {
        return Err(Failure::new(DiagnosticKind::Io, format!("{} has no .{extension} file", path.display())));
    }
    Ok(paths)
}

/// Writes to stdout, or replaces a file whole or not at all. A reader that stops early is no failure.
pub(super) fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let fill = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(BUFFER_SIZE, out);
        contents(&mut out)?;
        out.flush()
    };
    let written = if is_standard(path) { streams::with_stdout(fill) } else { replace(path, fill) };
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            let name = if is_standard(path) { Path::new("the output") } else { path };
            Err(Failure::new(DiagnosticKind::Io, format!("cannot write {}: {error}", name.display())))
        }
        _ => Ok(()),
    }
}

/// Writes text to stdout.
pub(super) fn print(text: &str) -> Result<()> {
    write(Path::new("-"), |out| out.write_all(text.as_bytes()))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device or a pipe, such as /dev/null, must stay what it is.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fill(&mut File::create(path)?);
    }
    // A symbolic link keeps pointing at the file.
    let target = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    let mut new = tempfile::Builder::new().prefix(".bufsat").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    fill(new.as_file_mut())?;
    new.persist(&target).map(drop).map_err(|failure| failure.error)
}
