//! Finds room for the temporaries of a function's callees, as reuse will once they are its own.

use super::{Demanded, SCRATCH_LIMIT, Survey, Surveyor};
use crate::analysis::buffers::BaseId;
use crate::analysis::timeline::{Interval, Time};
use crate::ir::{Module, Set, Type};

/// One temporary. A workspace has no element type, since it holds all of them.
#[derive(Clone, Copy)]
pub(in crate::convention) struct Piece {
    pub element: Option<Type>,
    pub bytes: f64,
}

struct Room {
    piece: Piece,
    /// In the order of time.
    busy: Vec<Interval>,
    /// It is one of the function's temporaries, so it can grow.
    is_movable: bool,
    /// The last site that took it.
    guest: Option<usize>,
}

impl Room {
    fn is_free(&self, during: Interval) -> bool {
        let next = self.busy.get(self.busy.partition_point(|busy| busy.end < during.start));
        next.is_none_or(|busy| busy.start > during.end)
    }
}

impl Surveyor<'_> {
    /// Works out what each site adds, and what the function would ask of its own callers. `movable`
    /// has its temporaries, and `extra` those that only some conventions need.
    pub(super) fn share_scratch(&self, module: &Module, survey: &mut Survey, movable: &[BaseId], extra: Vec<Piece>) {
        let needs = |callee| self.callees.get(&callee).map_or(&[][..], |callee| &callee.temporaries.pieces);
        let is_needed = survey.sites.iter().any(|site| !needs(site.callee).is_empty());
        let mut rooms = self.rooms(module, movable, is_needed);
        let mut pieces: Vec<Piece> = rooms
            .drain(rooms.len().min(2 * SCRATCH_LIMIT)..)
            .filter(|room| room.is_movable)
            .map(|room| room.piece)
            .collect();
        let (mut added, mut needed) = (Demanded::default(), Demanded::default());
        for (index, site) in survey.sites.iter().enumerate().filter(|(_, site)| site.reaches_entry) {
            for &piece in needs(site.callee) {
                needed.add(1.0, piece.bytes);
                let usable = rooms.iter_mut().filter(|room| {
                    let fits =
                        room.piece.element == piece.element && (room.is_movable || room.piece.bytes >= piece.bytes);
                    fits && room.guest != Some(index) && room.is_free(site.during)
                });
                let waste =
                    |room: &&mut Room| (room.piece.bytes < piece.bytes, (room.piece.bytes - piece.bytes).abs() as u64);
                match usable.min_by_key(waste) {
                    Some(room) => {
                        added.bytes += (piece.bytes - room.piece.bytes).max(0.0);
                        (room.piece.bytes, room.guest) = (room.piece.bytes.max(piece.bytes), Some(index));
                    }
                    None => {
                        added.add(1.0, piece.bytes);
                        let room = Room { piece, busy: Vec::new(), is_movable: true, guest: Some(index) };
                        rooms.extend((rooms.len() < 4 * SCRATCH_LIMIT).then_some(room));
                    }
                }
            }
        }
        // Sites pay alike for what they share.
        for site in &mut survey.sites {
            let share = |added: f64, needed: f64| if site.reaches_entry && needed > 0.0 { added / needed } else { 1.0 };
            let own = needs(site.callee);
            site.scratch = Demanded {
                count: own.len() as f64 * share(added.count, needed.count),
                bytes: own.iter().map(|piece| piece.bytes).sum::<f64>() * share(added.bytes, needed.bytes),
            };
        }
        pieces.extend(rooms.into_iter().filter(|room| room.is_movable).map(|room| room.piece).chain(extra));
        if self.policy.packs && !pieces.is_empty() {
            pieces = vec![Piece { element: None, bytes: pieces.iter().map(|piece| piece.bytes).sum() }];
        }
        if pieces.len() <= SCRATCH_LIMIT && !self.buffers.graph.is_recursive(self.buffers.timeline.function) {
            pieces.sort_by(|a, b| b.bytes.total_cmp(&a.bytes));
            survey.temporaries.supplied =
                Demanded { count: pieces.len() as f64, bytes: pieces.iter().map(|piece| piece.bytes).sum() };
            survey.temporaries.pieces = pieces;
        }
    }

    /// The function's temporaries and, if they are to have guests, its other cells too.
    fn rooms(&self, module: &Module, movable: &[BaseId], has_guests: bool) -> Vec<Room> {
        let buffers = self.buffers;
        let room = |base: BaseId, is_movable: bool| {
            let value = buffers.base(base).value;
            let piece = Piece {
                element: Some(module.element_type(module.type_of(value))),
                bytes: self.policy.frequencies.bytes(module, value),
            };
            let cell = self.cell_of.get(&base).filter(|_| has_guests).map(|&cell| &self.plan.cells[cell]);
            let members =
                cell.into_iter().flat_map(|cell| cell.tenants.iter().map(|tenant| tenant.base).chain([cell.root]));
            let busy = |base: BaseId| {
                let lifetime = buffers.lifetime(module, base)?;
                Some(if buffers.group(base).flows { Interval { end: Time::MAX, ..lifetime } } else { lifetime })
            };
            let mut busy: Vec<Interval> = members.filter_map(busy).collect();
            busy.sort_unstable_by_key(|busy| busy.end);
            Room { piece, busy, is_movable, guest: None }
        };
        let known: Set<BaseId> = movable.iter().copied().collect();
        let others = self.plan.cells.iter().map(|cell| cell.root).filter(|root| has_guests && !known.contains(root));
        movable.iter().map(|&base| room(base, true)).chain(others.map(|base| room(base, false))).collect()
    }
}
