//! The command line: one file per subcommand. Nothing else in the crate does I/O.

mod command;
mod compare;
mod completions;
mod driver_flags;
mod egraph;
mod expected;
mod explain;
mod explore;
mod failure;
mod files;
mod man;
mod native_flags;
mod opt;
mod pass_flags;
mod pieces;
mod pipe;
#[cfg(feature = "python")]
mod python;
mod rules;
mod run;
mod settings;
mod statistics;
mod streams;

pub use command::main;
