//! What a user can say about an op of a dialect that bufsat does not know.

/// How often, and how, an op runs a region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RegionKind {
    /// At most once each time the op runs.
    Once,
    /// Any number of times, one after another.
    Repeat,
    /// Any number of times, perhaps at the same time.
    Parallel,
    /// Nothing is known: it may repeat, run in parallel, or not see outer values.
    #[default]
    Unknown,
}

/// The buffer behaviour of a user's op. Numbers are positions among all operands or results.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct OpDescription {
    pub reads: Vec<usize>,
    pub writes: Vec<usize>,
    /// Pairs of a result and the operand whose buffer it is.
    pub result_operands: Vec<(usize, usize)>,
    /// On buffers, the op has no results.
    pub drops_results: bool,
    pub regions: RegionKind,
    /// The op ends a region and hands its operands to the enclosing op's results.
    pub yields: bool,
}
