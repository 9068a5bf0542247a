//! Finds room for the temporaries of a function's callees, as reuse will once they are its own.

use std::ops::Range;

use super::{Demanded, SCRATCH_LIMIT, Survey, Surveyor};
use crate::analysis::buffers::{BaseId, Kind};
use crate::analysis::timeline::{Interval, Time};
use crate::ir::{Def, List, Module, Set, Type};

/// One temporary. A workspace has no element type, since it holds all of them.
#[derive(Clone, Copy)]
pub(in crate::convention) struct Piece {
    pub element: Option<Type>,
    pub bytes: f64,
}

struct Room {
    piece: Piece,
    /// When it holds how many bytes, in the order of time.
    busy: List<(Interval, f64)>,
    /// It is one of the function's temporaries, so it can grow.
    is_movable: bool,
    /// The last site that took it.
    guest: Option<usize>,
    /// The call result whose buffer it is.
    result: Option<BaseId>,
}

impl Room {
    fn new(piece: Piece, busy: List<(Interval, f64)>, guest: Option<usize>) -> Room {
        Room { piece, busy, is_movable: true, guest, result: None }
    }

    /// The part of `busy` that is in the way of a guest.
    fn tenants(&self, during: Interval) -> Range<usize> {
        let first = self.busy.partition_point(|(busy, _)| busy.end < during.start);
        first..first + self.busy[first..].iter().take_while(|(busy, _)| busy.start <= during.end).count()
    }

    /// The size of the new buffer that those would need, if there are any.
    fn displaced(&self, during: Interval) -> Option<f64> {
        self.busy[self.tenants(during)].iter().map(|&(_, bytes)| bytes).reduce(f64::max)
    }

    /// A tenant that moves on into a join or a result takes only a buffer of its own size.
    fn can_grow(&self) -> bool {
        self.is_movable && self.busy.last().is_none_or(|(busy, _)| busy.end < Time::MAX)
    }

    fn growth(&self, piece: Piece) -> f64 {
        (piece.bytes - self.piece.bytes).max(0.0)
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
        let (mut added, mut needed, mut hosts) = (Demanded::default(), Demanded::default(), Set::default());
        for (index, site) in survey.sites.iter().enumerate().filter(|(_, site)| site.reaches_entry) {
            for &piece in needs(site.callee) {
                needed.add(1.0, piece.bytes);
                let new = match self.best_room(&mut rooms, piece, index, site.during) {
                    Some(room) => {
                        let is_early = room.busy.first().is_some_and(|(busy, _)| site.during.end < busy.start);
                        hosts.extend(room.result.filter(|_| is_early));
                        added.bytes += room.growth(piece);
                        (room.piece.bytes, room.guest) = (room.piece.bytes.max(piece.bytes), Some(index));
                        let (displaced, leaving) = (room.displaced(site.during), room.tenants(site.during));
                        displaced
                            .map(|bytes| Room::new(Piece { bytes, ..piece }, room.busy.drain(leaving).collect(), None))
                    }
                    None => Some(Room::new(piece, List::new(), Some(index))),
                };
                new.iter().for_each(|room| added.add(1.0, room.piece.bytes));
                rooms.extend(new.filter(|_| rooms.len() < 4 * SCRATCH_LIMIT));
            }
        }
        for result in survey.sites.iter_mut().flat_map(|site| &mut site.results) {
            result.is_wanted_earlier = result.base.is_some_and(|base| hosts.contains(&base));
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

    /// The room that is cheapest to use and then closest in size, unless a new one is cheaper.
    fn best_room<'r>(
        &self,
        rooms: &'r mut [Room],
        piece: Piece,
        site: usize,
        during: Interval,
    ) -> Option<&'r mut Room> {
        let fits = |room: &&mut Room| {
            room.piece.element == piece.element
                && (room.can_grow() || room.piece.bytes >= piece.bytes)
                && room.guest != Some(site)
        };
        let rank = |room: &'r mut Room| {
            let displaced = room.displaced(during).map_or(0.0, |bytes| self.policy.allocation_cost(bytes));
            let cost = displaced + self.policy.allocated_byte * room.growth(piece);
            let waste = (room.piece.bytes - piece.bytes).abs();
            (displaced == 0.0 || cost < self.policy.allocation_cost(piece.bytes))
                .then_some(([cost as u64, waste as u64], room))
        };
        let mut best: Option<([u64; 2], &mut Room)> = None;
        for (rank, room) in rooms.iter_mut().filter(fits).filter_map(rank) {
            if rank == [0, 0] {
                return Some(room);
            }
            if best.as_ref().is_none_or(|(least, _)| rank < *least) {
                best = Some((rank, room));
            }
        }
        Some(best?.1)
    }

    /// The callee knows best how large a call's result is.
    fn bytes(&self, module: &Module, base: BaseId) -> f64 {
        let value = self.buffers.base(base).value;
        let surveyed = match module.def(value) {
            Def::Result(call, index) => self.callee_survey(call).and_then(|callee| callee.result(index as usize)),
            Def::Argument(..) => None,
        };
        surveyed.map_or_else(|| self.policy.frequencies.bytes(module, value), |result| result.bytes)
    }

    /// The function's temporaries and, if they are to have guests, its other cells too.
    fn rooms(&self, module: &Module, movable: &[BaseId], has_guests: bool) -> Vec<Room> {
        let buffers = self.buffers;
        let room = |base: BaseId, is_movable: bool| {
            let value = buffers.base(base).value;
            let piece =
                Piece { element: Some(module.element_type(module.type_of(value))), bytes: self.bytes(module, base) };
            let cell = self.cell_of(base).filter(|_| has_guests).map(|cell| &self.plan.cells[cell]);
            let members = cell.into_iter().flat_map(|cell| cell.members());
            let busy = |member: BaseId| {
                let (lifetime, kind) = (buffers.lifetime(module, member)?, buffers.base(member).kind);
                let flows = buffers.group(member).flows;
                let start = match (kind, module.defining_op(buffers.base(member).value)) {
                    (Kind::Alloc, _) => lifetime.start,
                    (Kind::CallResult, Some(call)) => buffers.timeline.of(call).start,
                    // Until a join is made, its memory is that of its sources.
                    _ => 0,
                };
                let can_leave = matches!(kind, Kind::Alloc | Kind::CallResult) && !flows;
                let bytes = self.bytes(module, member);
                Some((
                    Interval { start, end: if flows { Time::MAX } else { lifetime.end } },
                    if can_leave { bytes } else { f64::INFINITY },
                ))
            };
            let mut busy: List<(Interval, f64)> = members.filter_map(busy).collect();
            busy.sort_unstable_by_key(|(busy, _)| busy.end);
            let result = Some(base).filter(|&base| buffers.base(base).kind == Kind::CallResult);
            Room { piece, busy, is_movable, guest: None, result }
        };
        let known: Set<BaseId> = movable.iter().copied().collect();
        let others = self.plan.cells.iter().map(|cell| cell.root).filter(|root| has_guests && !known.contains(root));
        movable.iter().map(|&base| room(base, true)).chain(others.map(|base| room(base, false))).collect()
    }
}
