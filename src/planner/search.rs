//! A depth-first search for offsets within a capacity.
//!
//! Items are stacked from the bottom up. A *valley* is a run of sections with one floor, and higher floors on both
//! sides. The search picks a section of a valley, and tries each item that could lie on the floor there, and then none.
//! A dead end names the sections that it is due to, and choices that touched none of them are undone without trying
//! their alternatives. Sections that often fail are settled first after a restart.

use std::ops::Range;

use super::problem::{Item, Problem};

/// The floor beside a valley where no waiting item leads, and the lowest offset of an item that is placed.
const WALL: u64 = u64::MAX;

pub(super) enum Verdict {
    Fits(Vec<u64>),
    /// Every way to stack the items was ruled out.
    Exhausted,
    Undecided,
}

#[derive(Clone, Copy)]
enum Move {
    Place(usize),
    /// No item lies on the floor of this section.
    Close(usize),
    /// The valley's floor goes up to this height.
    Raise(u64),
}

enum Undo {
    Floor(usize, u64),
    Closed(usize, u64),
    Lowest(usize, u64),
    Placed(usize),
}

/// A set of sections.
#[derive(Clone)]
struct Blame(Vec<u64>);

struct Choice {
    valley: Range<usize>,
    /// The last is tried first.
    moves: Vec<Move>,
    /// The length of the trail before any of them.
    mark: usize,
    /// The sections that the current move changed.
    touched: Range<usize>,
    blame: Blame,
}

pub(super) struct Search<'a> {
    problem: &'a Problem,
    /// By section, the items that start there.
    starting: Vec<Vec<usize>>,
    /// By section, how often it was a dead end of late.
    failures: Vec<f64>,
    /// By item, how often it was left without room of late.
    squeezed: Vec<f64>,
    random: u64,
    /// The work so far, in items and sections looked at.
    pub steps: u64,
    runs: usize,

    capacity: u64,
    /// By item. Greater ones are tried first.
    merits: Vec<f64>,
    floors: Vec<u64>,
    /// By section, the floor on which no item may lie.
    closed: Vec<u64>,
    /// By section, the bytes of the items that wait.
    loads: Vec<u64>,
    /// By section, how many waiting items reach into it from the one before.
    crossing: Vec<u32>,
    /// By item, the highest floor under it.
    lowest: Vec<u64>,
    offsets: Vec<u64>,
    trail: Vec<Undo>,
    /// Room to work in, by section and for items.
    sums: Vec<u64>,
    found: Vec<usize>,
}

impl Blame {
    fn add(&mut self, section: usize) {
        self.0[section / 64] |= 1 << (section % 64);
    }

    fn has(&self, section: usize) -> bool {
        self.0[section / 64] >> (section % 64) & 1 == 1
    }
}

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem) -> Search<'a> {
        let (sections, items) = (problem.loads.len(), problem.items.len());
        let (mut starting, mut crossing) = (vec![Vec::new(); sections], vec![0; sections + 1]);
        for (index, item) in problem.items.iter().enumerate() {
            starting[item.start].push(index);
            crossing[item.start + 1..item.end].iter_mut().for_each(|count| *count += 1);
        }
        Search {
            problem,
            starting,
            failures: vec![0.0; sections],
            squeezed: vec![0.0; items],
            random: 0,
            steps: 0,
            runs: 0,
            capacity: 0,
            merits: vec![0.0; items],
            floors: vec![0; sections],
            closed: vec![WALL; sections],
            loads: problem.loads.clone(),
            crossing,
            lowest: vec![0; items],
            offsets: vec![0; items],
            trail: Vec::new(),
            sums: vec![0; sections + 1],
            found: Vec::new(),
        }
    }

    /// From 0 to 1.
    fn draw(&mut self) -> f64 {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.random >> 40) as f64 / f64::from(1 << 24)
    }

    /// Starts afresh, and gives up after so many `dead_ends` or when `steps` reach `limit`. The `capacity` is at least
    /// the most bytes live.
    pub fn run(&mut self, capacity: u64, mut dead_ends: u64, limit: u64) -> Verdict {
        self.undo(0);
        (self.capacity, self.runs) = (capacity, self.runs + 1);
        self.steps += self.merits.len() as u64;
        self.failures.iter_mut().for_each(|count| *count *= 0.8);
        self.squeezed.iter_mut().for_each(|count| *count *= 0.9);
        for (index, &item) in self.problem.items.iter().enumerate() {
            let (width, size, noise) = (item.width() as f64, item.size as f64, 1.0 + self.draw());
            // No one order suits every table.
            let (urgency, turn) = (1.0 + self.squeezed[index], self.runs / 2 % 5);
            self.merits[index] = noise * [width * urgency, width, size, width * urgency, width * size][turn];
        }
        let mut choices: Vec<Choice> = Vec::new();
        while self.steps < limit {
            let Some(choice) = self.choose() else { return Verdict::Fits(self.offsets.clone()) };
            choices.push(choice);
            let mut failure: Option<Blame> = None;
            loop {
                let Some(choice) = choices.last_mut() else { return Verdict::Exhausted };
                self.undo(choice.mark);
                if let Some(blame) = &failure {
                    if !choice.touched.clone().any(|section| blame.has(section)) {
                        choices.pop();
                        continue;
                    }
                    choice.blame.0.iter_mut().zip(&blame.0).for_each(|(all, more)| *all |= more);
                }
                failure = match choice.moves.pop() {
                    Some(next) => self.make(next, choice).err(),
                    None => {
                        dead_ends = dead_ends.saturating_sub(u64::from(failure.is_none()));
                        choices.pop().map(|choice| choice.blame)
                    }
                };
                if failure.is_none() {
                    break;
                }
                dead_ends = dead_ends.saturating_sub(1);
            }
            if dead_ends == 0 {
                break;
            }
        }
        Verdict::Undecided
    }

    fn undo(&mut self, mark: usize) {
        for change in self.trail.drain(mark..).rev() {
            match change {
                Undo::Floor(section, old) => self.floors[section] = old,
                Undo::Closed(section, old) => self.closed[section] = old,
                Undo::Lowest(index, old) => self.lowest[index] = old,
                Undo::Placed(index) => {
                    let item: Item = self.problem.items[index];
                    self.loads[item.span()].iter_mut().for_each(|load| *load += item.size);
                    self.crossing[item.start + 1..item.end].iter_mut().for_each(|count| *count += 1);
                }
            }
        }
    }

    fn no_blame(&self) -> Blame {
        Blame(vec![0; self.floors.len().div_ceil(64)])
    }

    /// The lower of the floors on both sides.
    fn rim(&self, run: &Range<usize>) -> u64 {
        let left: u64 = if self.crossing[run.start] > 0 { self.floors[run.start - 1] } else { WALL };
        left.min(if self.crossing[run.end] > 0 { self.floors[run.end] } else { WALL })
    }

    /// Leaves in `found` the items that may lie on the valley's floor. Returns the least that a section wastes without one.
    fn find_candidates(&mut self, valley: &Range<usize>) -> u64 {
        let floor: u64 = self.floors[valley.start];
        let (mut reach, mut waste) = (valley.end, self.rim(valley) - floor);
        self.found.clear();
        for section in valley.clone().rev() {
            if self.closed[section] == floor {
                reach = section;
            }
            self.steps += 1 + self.starting[section].len() as u64;
            for &index in &self.starting[section] {
                let item: Item = self.problem.items[index];
                if item.end <= reach && self.lowest[index] != WALL {
                    self.found.push(index);
                    waste = waste.min(item.size);
                }
            }
        }
        waste
    }

    fn slack(&self, section: usize) -> u64 {
        self.capacity.saturating_sub(self.floors[section] + self.loads[section])
    }

    /// The most constrained section of any valley, and what can be done there. None if all items are placed.
    fn choose(&mut self) -> Option<Choice> {
        let (mut best, mut start) = (None::<((f64, u64), usize, Range<usize>)>, 0);
        self.steps += self.floors.len() as u64;
        while start < self.floors.len() {
            let floor: u64 = self.floors[start];
            let is_level = |&next: &usize| self.crossing[next] > 0 && self.floors[next] == floor;
            let valley: Range<usize> = start..start + 1 + (start + 1..).take_while(is_level).count();
            start = valley.end;
            if self.loads[valley.start] == 0 || self.rim(&valley) < floor {
                continue;
            }
            let waste: u64 = self.find_candidates(&valley);
            self.sums[valley.start..=valley.end].fill(0);
            for item in self.found.iter().map(|&index| self.problem.items[index]) {
                self.sums[item.start] = self.sums[item.start].wrapping_add(1);
                self.sums[item.end] = self.sums[item.end].wrapping_sub(1);
            }
            let mut candidates: u64 = 0;
            for section in valley.clone() {
                candidates = candidates.wrapping_add(self.sums[section]);
                let slack: u64 = self.slack(section);
                let moves: u64 = candidates + u64::from(slack >= waste);
                if moves == 0 {
                    self.failures[section] += 1.0;
                    return Some(self.choice(valley, Vec::new()));
                }
                let freedom: f64 = moves as f64 / (1.0 + self.failures[section]);
                let key: (f64, u64) = match (candidates, moves) {
                    _ if self.found.is_empty() => (-2.0, 0),
                    (0, _) => continue,
                    (_, 1) => (-1.0, 0),
                    _ if self.runs % 4 < 2 => (freedom * (0.02 + slack as f64 / self.capacity as f64), floor),
                    _ => (freedom, slack),
                };
                if best.as_ref().is_none_or(|best| key < best.0) {
                    best = Some((key, section, valley.clone()));
                }
            }
        }
        let (_, section, valley) = best?;
        let moves: Vec<Move> = self.moves(section, &valley);
        Some(self.choice(valley, moves))
    }

    fn choice(&self, valley: Range<usize>, moves: Vec<Move>) -> Choice {
        let mut blame: Blame = self.no_blame();
        let [before, after] = [valley.start, valley.end].map(|side| usize::from(self.crossing[side] > 0));
        (valley.start - before..valley.end + after).for_each(|section| blame.add(section));
        Choice { valley, moves, mark: self.trail.len(), touched: 0..0, blame }
    }

    fn moves(&mut self, section: usize, valley: &Range<usize>) -> Vec<Move> {
        let (waste, items) = (self.find_candidates(valley), &self.problem.items);
        let (floor, rim) = (self.floors[section], self.rim(valley));
        if self.found.is_empty() {
            return vec![Move::Raise(rim)];
        }
        // What meets all the others can as well lie below them.
        let is_base = |item: Item| rim == WALL && item.span() == *valley && item.size.is_multiple_of(item.alignment);
        if let Some(&base) =
            self.found.iter().find(|&&index| is_base(items[index]) && items[index].above(floor) == floor)
        {
            return vec![Move::Place(base)];
        }
        self.found.retain(|&index| items[index].span().contains(&section));
        // An item that leaves the skyline with fewer steps leaves more room for the others.
        let merit = |index: usize| {
            let item: Item = items[index];
            let is_flush =
                |side: usize, beside: usize| self.crossing[side] > 0 && self.floors[beside] == floor + item.size;
            let fits = [
                item.start == valley.start,
                item.end == valley.end,
                item.start == valley.start && is_flush(item.start, item.start.wrapping_sub(1)),
                item.end == valley.end && is_flush(item.end, item.end),
            ];
            self.merits[index] * f64::from(1 << fits.into_iter().filter(|&holds| holds).count())
        };
        let mut ranked: Vec<(f64, usize)> = self.found.iter().map(|&index| (merit(index), index)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_first_of_kind = |&at: &usize| ranked[..at].iter().all(|other| items[other.1] != items[ranked[at].1]);
        self.steps += (ranked.len() * ranked.len() / 4) as u64;
        let places = (0..ranked.len()).rev().filter(is_first_of_kind).map(|at| Move::Place(ranked[at].1));
        (self.slack(section) >= waste).then_some(Move::Close(section)).into_iter().chain(places).collect()
    }

    fn make(&mut self, next: Move, choice: &mut Choice) -> Result<(), Blame> {
        let floor: u64 = self.floors[choice.valley.start];
        match next {
            Move::Close(section) => {
                choice.touched = section..section + 1;
                self.trail.push(Undo::Closed(section, std::mem::replace(&mut self.closed[section], floor)));
                Ok(())
            }
            Move::Raise(height) => {
                choice.touched = choice.valley.clone();
                self.raise(choice.valley.clone(), height)
            }
            Move::Place(index) => {
                let item: Item = self.problem.items[index];
                (choice.touched, self.offsets[index]) = (item.span(), item.above(floor));
                self.trail.push(Undo::Lowest(index, std::mem::replace(&mut self.lowest[index], WALL)));
                self.trail.push(Undo::Placed(index));
                self.loads[item.span()].iter_mut().for_each(|load| *load -= item.size);
                self.crossing[item.start + 1..item.end].iter_mut().for_each(|count| *count -= 1);
                self.raise(item.span(), item.above(floor) + item.size)
            }
        }
    }

    fn raise(&mut self, sections: Range<usize>, height: u64) -> Result<(), Blame> {
        let old: u64 = self.floors[sections.start];
        for section in sections.clone() {
            self.trail.push(Undo::Floor(section, std::mem::replace(&mut self.floors[section], height)));
        }
        if let Some(full) = sections.clone().find(|&section| height + self.loads[section] > self.capacity) {
            return Err(self.overflow(full, height));
        }
        let (mut start, mut end) = (usize::MAX, 0);
        self.steps += (self.lowest.len() + sections.len()) as u64;
        for (index, (item, lowest)) in self.problem.items.iter().zip(&mut self.lowest).enumerate() {
            if *lowest < height && item.start < sections.end && sections.start < item.end {
                self.trail.push(Undo::Lowest(index, std::mem::replace(lowest, height)));
                (start, end) = (start.min(item.start), end.max(item.end));
            }
        }
        if start < end { self.check_room(start..end, old) } else { Ok(()) }
    }

    /// In each section, the items that cannot lie below some height must fit above it. That held up to `checked`.
    fn check_room(&mut self, sections: Range<usize>, checked: u64) -> Result<(), Blame> {
        let (items, lowest) = (&self.problem.items, &self.lowest);
        let is_affected = |&index: &usize| {
            (checked + 1..WALL).contains(&lowest[index])
                && items[index].start < sections.end
                && sections.start < items[index].end
        };
        self.found.clear();
        self.found.extend((0..items.len()).filter(is_affected));
        self.found.sort_unstable_by_key(|&index| (std::cmp::Reverse(lowest[index]), index));
        self.sums[sections.clone()].fill(0);
        self.steps += (items.len() + 8 * self.found.len()) as u64;
        for &index in &self.found {
            let (item, room) = (items[index], self.capacity.saturating_sub(lowest[index]));
            let shared: Range<usize> = item.start.max(sections.start)..item.end.min(sections.end);
            self.steps += shared.len() as u64;
            for (section, sum) in shared.clone().zip(&mut self.sums[shared]) {
                *sum += item.size;
                if *sum > room {
                    return Err(self.overflow(section, lowest[index]));
                }
            }
        }
        Ok(())
    }

    /// Blames a section that has too much above `height`, and for each item up there a section that keeps it so high.
    fn overflow(&mut self, full: usize, height: u64) -> Blame {
        let mut blame: Blame = self.no_blame();
        blame.add(full);
        self.failures[full] += 1.0;
        self.steps += self.lowest.len() as u64;
        for (index, (item, &lowest)) in self.problem.items.iter().zip(&self.lowest).enumerate() {
            if self.floors[full] < height && (height..WALL).contains(&lowest) && item.span().contains(&full) {
                self.squeezed[index] += 0.01;
                let props = item.span().filter(|&section| self.floors[section] >= height);
                let prop: Option<usize> = props.min_by_key(|&section| (!blame.has(section), section.abs_diff(full)));
                prop.into_iter().for_each(|section| blame.add(section));
                self.steps += item.width();
            }
        }
        blame
    }
}
