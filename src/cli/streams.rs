//! The standard streams, or what a caller in this process has put in their place.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;

use crate::Source;

/// What one command reads and writes in place of the process's streams.
#[derive(Default)]
pub(super) struct Streams {
    /// Texts that stand for files of their names.
    pub inputs: Vec<Source>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

thread_local! {
    /// Each command has a thread of its own, and does all its I/O there.
    pub(super) static REPLACED: RefCell<Option<Streams>> = const { RefCell::new(None) };
}

pub(super) fn are_replaced() -> bool {
    REPLACED.with_borrow(Option::is_some)
}

pub(super) fn given(path: &Path) -> Option<Source> {
    REPLACED.with_borrow(|streams| streams.as_ref()?.inputs.iter().find(|input| path == input.name()).cloned())
}

pub(super) fn with_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    if !are_replaced() {
        return write(&mut io::stdout().lock());
    }
    let mut written = Vec::new();
    write(&mut written)?;
    REPLACED.with_borrow_mut(|streams| streams.get_or_insert_default().stdout.write_all(&written))
}

pub(super) fn with_stderr(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    REPLACED.with_borrow_mut(|streams| match streams {
        Some(streams) => write(&mut anstream::StripStream::new(&mut streams.stderr as &mut dyn Write)),
        None => write(&mut anstream::stderr()),
    })
}

/// Leaves `value` to the end of the process if that follows the command, since it frees a large module much faster.
pub(super) fn discard<T>(value: T) {
    if !are_replaced() {
        std::mem::forget(value);
    }
}
