//! Seeded tables of lifetimes, whose plans are checked pair by pair.

use fastrand::Rng;

use super::{Plan, Request, plan, stack};

fn check(requests: &[Request], plan: &Plan) {
    assert_eq!(plan.offsets.len(), requests.len());
    for (index, (a, &at)) in requests.iter().zip(&plan.offsets).enumerate() {
        assert!(at % a.alignment == 0 && at + a.size <= plan.size, "{a:?} at {at}");
        for (b, &other) in requests[..index].iter().zip(&plan.offsets) {
            let shares_bytes: bool = at.max(other) < (at + a.size).min(other + b.size);
            assert!(!shares_bytes || a.end < b.start || b.end < a.start, "{a:?} at {at} meets {b:?} at {other}");
        }
    }
    let live = |time: u32| requests.iter().filter(|it| it.start <= time && time <= it.end).map(|it| it.size).sum();
    assert_eq!(plan.lower_bound, requests.iter().map(|it| live(it.start)).max().unwrap_or(0));
}

/// The plan for other sizes that keeps the order of this one.
fn restacked(requests: &[Request], planned: &Plan) -> Plan {
    let (stack, mut offsets) = (stack(requests, &planned.offsets), vec![0; requests.len()]);
    let height =
        |offsets: &[u64], of: &[usize]| of.iter().map(|&it| offsets[it] + requests[it].size).max().unwrap_or(0);
    for (index, under) in &stack.layers {
        offsets[*index] = height(&offsets, under).next_multiple_of(requests[*index].alignment);
    }
    Plan { size: height(&offsets, &stack.tops), offsets, lower_bound: plan(requests, 0).lower_bound }
}

#[test]
fn no_two_live_buffers_overlap_and_effort_never_hurts() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let (count, alignments) = (random.usize(..24), random.u32(1..8));
        let request = |_| {
            let start: u32 = random.u32(..30);
            let end: u32 = if random.usize(..16) == 0 { u32::MAX } else { start + random.u32(..12) };
            Request { start, end, size: random.u64(..200), alignment: 1 << random.u32(..alignments) }
        };
        let requests: Vec<Request> = (0..count).map(request).collect();
        let [greedy, searched] = [0, 1].map(|effort| plan(&requests, effort));
        check(&requests, &greedy);
        check(&requests, &searched);
        assert!(searched.size <= greedy.size, "seed {seed}");
        let resized = |&request: &Request| Request { size: random.u64(..2000), ..request };
        let resized: Vec<Request> = requests.iter().map(resized).collect();
        check(&resized, &restacked(&resized, &searched));
    }
}

#[test]
fn the_search_puts_a_rectangle_that_was_cut_up_together_again() {
    const HEIGHT: u64 = 4096;
    let mut missed_greedily: usize = 0;
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let mut pieces: Vec<Request> = vec![Request { start: 0, end: 999, size: HEIGHT, alignment: 1 }];
        for _ in 0..60 {
            let index: usize = random.usize(..pieces.len());
            let piece: Request = pieces[index];
            if random.bool() && piece.start < piece.end {
                pieces[index].end = random.u32(piece.start..piece.end);
                pieces.push(Request { start: pieces[index].end + 1, ..piece });
            } else if piece.size > 1 {
                pieces[index].size = random.u64(1..piece.size);
                pieces.push(Request { size: piece.size - pieces[index].size, ..piece });
            }
        }
        missed_greedily += usize::from(plan(&pieces, 0).size > HEIGHT);
        let searched: Plan = plan(&pieces, 10);
        check(&pieces, &searched);
        assert_eq!(searched.size, HEIGHT, "seed {seed}");
    }
    assert!(missed_greedily > 0);
}
