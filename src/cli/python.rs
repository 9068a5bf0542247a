//! The extension module under `python/bufsat`. It runs commands in the caller's process, so Python has every flag.

use std::ffi::OsString;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use super::command::{execute, on_deep_stack};
use super::streams::{REPLACED, Streams};
use crate::Source;

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn detached<T: Send + 'static>(python: Python<'_>, work: impl FnOnce() -> T + Send + 'static) -> PyResult<T> {
    python.detach(|| on_deep_stack(work).map_err(|_| PyOSError::new_err("cannot start a thread")))
}

/// Runs a command line on the process's own streams, and gives its exit status.
#[pyfunction]
fn main(python: Python<'_>, arguments: Vec<OsString>) -> PyResult<u8> {
    detached(python, || execute(arguments.into_iter()))
}

/// Runs a command line with texts in place of the files of their names, and gives its exit status, stdout and stderr.
#[pyfunction]
fn call(python: Python<'_>, arguments: Vec<OsString>, texts: Vec<(String, String)>) -> PyResult<(u8, String, String)> {
    let (status, streams) = detached(python, || {
        let inputs = texts.into_iter().map(|(name, text)| Source::new(name, text)).collect();
        REPLACED.set(Some(Streams { inputs, ..Streams::default() }));
        (execute(arguments.into_iter()), REPLACED.take().unwrap_or_default())
    })?;
    Ok((status, String::from_utf8(streams.stdout)?, String::from_utf8(streams.stderr)?))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(call, module)?)
}
