//! The `shape` dialect.
