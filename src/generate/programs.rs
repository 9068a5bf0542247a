//! The program of each seed.

use super::functions;
use crate::interp::{self, Budget};
use crate::{Rewriter, Source};

/// Enough for nearly every draft, and little enough that a program runs in milliseconds.
pub(crate) const BUDGET: Budget = Budget { steps: 300_000, bytes: 1 << 24 };

/// A module whose `@main() -> f64` runs within `BUDGET` and without a fault, though it may leak.
/// It may have other public functions.
pub(super) fn program(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(|| functions::module(random.fork()))
        .find(|draft| runs(draft))
        .expect("the drafts do not end")
}

/// A draft may not: its views can overlap in a copy, and its loops and calls can multiply.
pub(super) fn runs(text: &str) -> bool {
    let module = Rewriter::new().parse(&Source::new("draft", text));
    module.is_ok_and(|module| interp::run_with_externals(&module, "main", BUDGET).is_ok())
}

/// A number from the environment, with which a test runs more cases or others.
pub(crate) fn variable(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}
