//! The arguments that an audit runs on: small ones, those near the rule's own numbers, and those that overflow.

use fastrand::Rng;

use super::integers::{EXTREMES, wrapped};
use super::program::Input;

/// A buffer with a longer axis fits in memory only if it is empty.
const LONGEST_FILLED: i64 = 65_537;
/// With any static sizes beside it, this is still within what bufsat assumes of a parameter.
const LONGEST: i64 = 1 << 33;

/// The first is the plainest. `numbers` are the rule's.
pub(super) fn sets(inputs: &[Input], numbers: &[i64], seed: u64) -> impl Iterator<Item = Vec<i64>> {
    let mut random: Rng = Rng::with_seed(seed);
    let sizes: Vec<usize> = (0..inputs.len()).filter(|&at| inputs[at].is_size).collect();
    (0..if inputs.is_empty() { 1 } else { usize::MAX }).map(move |round: usize| {
        let small = |(at, input): (usize, &Input)| match (round, input.is_size) {
            (0, true) => 4 + 2 * at as i64,
            (0, false) => 1,
            (_, true) => random.i64(0..8),
            (_, false) => random.i64(-2..7),
        };
        let mut arguments: Vec<i64> = inputs.iter().enumerate().map(small).collect();
        if round % 2 == 1 {
            let pool: &[i64] = if round % 4 == 1 && !numbers.is_empty() { numbers } else { &EXTREMES };
            for at in (0..inputs.len()).filter(|&at| !inputs[at].is_size) {
                arguments[at] = random.choice(pool).filter(|_| random.bool()).map_or(arguments[at], |&number| number);
            }
            let lengths: Vec<i64> = pool.iter().copied().filter(|length| (0..=LONGEST).contains(length)).collect();
            if let (Some(&long), Some(length)) =
                (random.choice(&sizes), random.choice(lengths).filter(|_| round % 8 != 7))
            {
                sizes
                    .iter()
                    .filter(|_| length > 16)
                    .for_each(|&at| arguments[at] = i64::from(length <= LONGEST_FILLED));
                arguments[long] = length;
            }
        }
        arguments.into_iter().zip(inputs).map(|(number, input)| wrapped(number, &input.ty)).collect()
    })
}
