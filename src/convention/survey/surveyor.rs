//! What the survey of one function works with.

use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::analysis::timeline::Time;
use crate::ir::{Few, Map, Module, Op};
use crate::memory::hoist::Carried;
use crate::memory::policy::Policy;
use crate::memory::reuse;

/// The parameters of a callee that a result may be built in. None if the callee is not surveyed yet.
pub(super) type Donors<'a> = &'a dyn Fn(Op, usize) -> Option<Few<usize>>;

pub(super) struct Surveyor<'a> {
    pub buffers: &'a Buffers<'a>,
    pub policy: Policy<'a>,
    pub donors: Donors<'a>,
    pub carried: Carried,
    /// By allocation, the base whose memory reuse would give it.
    pub hosts: Map<BaseId, BaseId>,
    /// The new buffers that a parameter could take the place of, each with the result that it is.
    pub returned: Map<BaseId, usize>,
    /// The parameters that nothing else can reach, each with the end of its lifetime, in that order.
    pub free_params: Vec<(Time, usize)>,
}

impl<'a> Surveyor<'a> {
    pub fn new(module: &Module, buffers: &'a Buffers<'a>, policy: Policy<'a>, donors: Donors<'a>) -> Surveyor<'a> {
        let slots = reuse::plan(module, buffers, policy).storages;
        let hosts = slots.iter().flat_map(|slot| slot.members().map(|member| (member, slot.root))).collect();
        let free = |base: BaseId| match buffers.base(base).kind {
            Kind::Param(index) if !buffers.group(base).is_shared && !buffers.family(base).is_pinned => {
                Some((buffers.release(module, base)?, index))
            }
            _ => None,
        };
        let mut free_params: Vec<(Time, usize)> = buffers.ids().filter_map(free).collect();
        free_params.sort_unstable();
        Surveyor {
            buffers,
            policy,
            donors,
            carried: Carried::new(module, buffers),
            hosts,
            returned: Map::default(),
            free_params,
        }
    }

    pub fn frequency(&self, module: &Module, op: Op) -> f64 {
        self.policy.frequencies.of(module, self.buffers.timeline.function, op)
    }

    /// If a recursive callee turns out to allow no such thing, a trial shows it.
    pub fn is_donor(&self, call: Op, result: usize, param: usize) -> bool {
        self.buffers
            .graph
            .callee(call)
            .is_some_and(|callee| (self.donors)(callee, result).is_none_or(|donors| donors.contains(&param)))
    }
}
