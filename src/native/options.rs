//! What can be asked for the sake of native code.

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub bare_pointers: bool,
    pub writable_arguments: bool,
    pub modify_external_functions: bool,
    pub c_interface: bool,
    /// The bytes from which a constant moves to the file of weights.
    pub weights: Option<u64>,
}
