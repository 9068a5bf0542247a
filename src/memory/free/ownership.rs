//! Whether a base holds an allocation: always, never, or as a flag says.

use super::passed::Handover;
use super::results::Handing;
use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::dialect::Role;
use crate::ir::{Def, Module, Op, Use};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holds {
    /// A join that nothing has been seen to reach yet.
    Unknown,
    Always,
    Never,
    Sometimes,
}

impl Holds {
    /// What is known of a base before its function is planned.
    pub fn at_first(module: &Module, buffers: &Buffers, id: BaseId, is_join: bool) -> Holds {
        let base = buffers.base(id);
        if !base.origin.fresh || !module.is_memref(base.value) || freer(module, buffers, id).is_some() {
            return Holds::Never;
        }
        match module.defining_op(base.value).map(|op| module.role(op)) {
            _ if is_join => Holds::Unknown,
            Some(Role::Alloc | Role::Clone | Role::Realloc) => Holds::Always,
            Some(role)
                if role != Role::Call && base.kind == Kind::CallResult && buffers.siblings(module, id).is_empty() =>
            {
                Holds::Always
            }
            _ => match handing(module, buffers, id) {
                Some(Handing::Owned) => Holds::Always,
                Some(Handing::Flagged | Handing::Compared) => Holds::Sometimes,
                _ => Holds::Never,
            },
        }
    }

    fn join(self, other: Holds) -> Holds {
        match (self, other) {
            (Holds::Unknown, known) | (known, Holds::Unknown) => known,
            _ if self == other => self,
            _ => Holds::Sometimes,
        }
    }

    pub fn is_possible(self) -> bool {
        matches!(self, Holds::Always | Holds::Sometimes)
    }
}

/// How the base is handed over, if it is the result of a call.
pub(super) fn handing(module: &Module, buffers: &Buffers, id: BaseId) -> Option<Handing> {
    let Def::Result(call, index) = module.def(buffers.base(id).value) else { return None };
    let origin = buffers.callee(call)?.results.get(index as usize)?;
    Some(Handing::of(module, buffers.graph, buffers.graph.callee(call), index as usize, origin))
}

/// Settles the joins, optimistically, since those of a loop depend on each other.
pub(super) fn solve(holds: &mut [Holds], handovers: &[Handover]) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for passed in handovers.iter().flat_map(|handover| &handover.passed) {
            let given = match passed.takes.map_or(Holds::Never, |base| holds[base as usize]) {
                Holds::Always => Holds::Always,
                _ if passed.may_take.iter().any(|&base| holds[base as usize].is_possible()) => Holds::Sometimes,
                given => given,
            };
            for &target in &passed.targets {
                let joined = holds[target as usize].join(given);
                changed |= std::mem::replace(&mut holds[target as usize], joined) != joined;
            }
        }
    }
}

/// The op of its own block that certainly frees a new buffer. Such a buffer is left to the program.
pub(super) fn freer(module: &Module, buffers: &Buffers, id: BaseId) -> Option<Op> {
    let base = buffers.base(id);
    let maker: Op = module.defining_op(base.value).filter(|_| buffers.family(id).is_freed && base.origin.is_new())?;
    // A convention, if only a worker's, could turn the result of a function with a body into a view of something else.
    let stays = base.sources.is_empty()
        && buffers.siblings(module, id).is_empty()
        && buffers.graph.callee(maker).is_none_or(|callee| module.is_external(callee) || module.is_verbatim(callee));
    let frees = |at: &Use| {
        module.block_of(at.op) == module.block_of(maker)
            && buffers.base_of(module.used(*at)) == Some(id)
            && buffers.always_frees(module, *at)
    };
    buffers.all_touches(id).rev().filter(|_| stays).filter_map(|touch| touch.at()).find(frees).map(|at| at.op)
}
