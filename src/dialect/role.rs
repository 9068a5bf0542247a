//! The kinds of op that stages tell apart. Each row of a dialect's table names one.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Reads, writes and may keep every buffer it names. Ops of other dialects are this.
    Unknown,
    /// Described by the user, in `Module::descriptions`.
    Described,
    /// Computes values from values, and cannot trap.
    Pure,
    /// Like `Pure`, but may trap or depends on where it stands: division, `linalg.index`, tensor ops.
    Guarded,
    /// Has an effect, but none on a buffer: `cf.assert`, `vector.print`.
    Effect,
    /// Its result is the attribute `value`.
    Constant,
    Select,

    Module,
    Function,
    Call,
    Return,
    Global,
    GetGlobal,

    Alloc,
    StackAlloc,
    Dealloc,
    /// Frees or reuses operand 0, and returns a buffer that starts with its contents.
    Realloc,
    /// Returns a new buffer with the contents of operand 0.
    Clone,
    /// `memref.copy`: operand 0 to operand 1.
    Copy,
    /// Result 0 aliases operand 0.
    View(View),
    ToTensor,
    ToBuffer,
    /// The size of operand 0 along the axis that operand 1 gives.
    Dim,
    /// Looks only at the shape of operand 0.
    Rank,
    /// The address of operand 0, as an index.
    Address,
    /// Loads and stores. Bit n of a mask stands for operand n; a memref operand in neither mask
    /// is itself stored. `any_layout` is false if the op needs a unit stride.
    Access {
        reads: u8,
        writes: u8,
        any_layout: bool,
    },
    /// A linalg op with `ins` and `outs`.
    Structured(Structured),

    Loop(Loop),
    /// Runs at most one of its regions, once, and returns what that yields.
    Conditional,
    /// Runs its one region once, and returns what that yields.
    Scope,
    /// Ends a region of a loop, conditional, scope or structured op.
    Yield,
    /// `scf.condition`.
    Condition,
    /// Ends a block and goes to one of its successors.
    Branch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    Cast,
    Subview,
    Collapse,
    Expand,
    Reinterpret,
    /// `memref.view`: bytes seen as another type.
    Bytes,
    /// `memref.extract_strided_metadata`.
    Metadata,
    Transpose,
    /// Any other: `reshape`, `assume_alignment`, `memory_space_cast`.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Structured {
    /// Its `indexing_maps` and its body say what it does.
    Generic,
    /// `linalg.map`: elementwise, with a body.
    Map,
    /// Sets each output element from the same element of each input, unless it has `indexing_maps`.
    Elementwise,
    /// `linalg.copy`.
    Copy,
    /// Sets every output element without reading it: `fill`, `transpose`, `broadcast`, `softmax`.
    Overwrite,
    /// Reads its outputs too: contractions, convolutions, pooling, `reduce`.
    Accumulate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loop {
    /// `scf.for`.
    For,
    /// `affine.for`.
    AffineFor,
    /// `scf.while`.
    While,
    /// `scf.forall`.
    Forall,
    /// `scf.parallel` and `affine.parallel`.
    Parallel,
}

/// Who gives out a buffer, and so which op frees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Allocator {
    Heap,
    Gpu,
}
