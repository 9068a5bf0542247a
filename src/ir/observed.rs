//! Asks the profile about an op. One that a stage makes has the place of the op that it was made for.

use std::sync::Arc;

use super::ids::{Def, Op, Region, Value};
use super::module::Module;
use super::observation::{Observation, Observations};

impl Module {
    pub fn set_observations(&mut self, observations: Observations) {
        Arc::make_mut(&mut self.source_map).observations = observations;
    }

    fn observation(&self, op: Op) -> Option<&Observation> {
        self.source_map.observations.get(&self.span(op).start)
    }

    /// How often the op ran, if it is a function, call, loop or conditional of the source that was reached.
    pub fn observed_runs(&self, op: Op) -> Option<u64> {
        self.observation(op).filter(|seen| seen.runs > 0 && seen.name == self.op_name(op)).map(|seen| seen.runs)
    }

    /// How often the region ran each time its op did.
    pub fn observed_trips(&self, region: Region) -> Option<f64> {
        let op: Op = self.region_owner(region);
        let runs: u64 = self.observed_runs(op)?;
        let index: usize = self.regions(op).iter().position(|&other| other == region)?;
        Some(*self.observation(op)?.entries.get(index)? as f64 / runs as f64)
    }

    /// The mean number of elements of the value, or else of the first one of its shape at the same op.
    pub fn observed_elements(&self, value: Value) -> Option<f64> {
        let (seen, shape) = (self.observation(self.definer(value))?, self.shape(self.type_of(value))?);
        let (siblings, index) = match self.def(value) {
            Def::Result(op, index) => (self.results(op), index),
            Def::Argument(block, index) => (self.args(block), index),
        };
        let earlier = siblings[..index as usize].iter().filter(|&&it| self.shape(self.type_of(it)) == Some(shape));
        let mut alike = seen.sizes.iter().filter(|size| size.0[..] == *shape).map(|size| size.1);
        alike.clone().nth(earlier.count()).or_else(|| alike.next())
    }
}
