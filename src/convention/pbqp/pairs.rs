//! Finds the edge between two variables.

use smallvec::SmallVec;

use crate::ir::Map;

/// With their count, so many fill a cache line.
const NEAR: usize = 7;

/// Edges come function by function, and the higher end is mostly that function's. So a variable keeps
/// its first few edges to lower ones together, and only the rest are spread over a hash table.
#[derive(Clone, Debug, Default)]
pub(super) struct Pairs {
    /// By the higher end, the lower end and the edge.
    near: Vec<SmallVec<[(u32, u32); NEAR]>>,
    far: Map<(u32, u32), u32>,
}

impl Pairs {
    pub fn get(&self, [low, high]: [usize; 2]) -> Option<usize> {
        let near: &[(u32, u32)] = self.near.get(high)?;
        match near.iter().find(|&&(other, _)| other as usize == low) {
            Some(&(_, edge)) => Some(edge as usize),
            None if near.len() < NEAR => None,
            None => self.far.get(&(low as u32, high as u32)).map(|&edge| edge as usize),
        }
    }

    /// The first call makes room for all of the problem's `variables`.
    pub fn set(&mut self, [low, high]: [usize; 2], edge: usize, variables: usize) {
        self.near.resize_with(variables.max(self.near.len()), SmallVec::new);
        let (near, entry) = (&mut self.near[high], (low as u32, edge as u32));
        match near.iter().position(|&(other, _)| other == entry.0) {
            Some(at) => near[at] = entry,
            None if near.len() < NEAR => near.push(entry),
            None => _ = self.far.insert((entry.0, high as u32), entry.1),
        }
    }
}
