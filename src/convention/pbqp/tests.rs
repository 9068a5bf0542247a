use fastrand::Rng;

use super::problem::{Cost, DEFAULT_STEPS, Problem};

/// Option 0 everywhere is feasible.
fn random_problem(random: &mut Rng, variables: usize, edges: usize) -> Problem {
    let mut problem = Problem::default();
    for _ in 0..variables {
        let costs: Vec<Cost> = (0..random.usize(1..=3)).map(|_| Cost::finite(random.u64(..50))).collect();
        problem.add_variable(costs);
    }
    for _ in 0..edges {
        problem.add_edge(random.usize(..variables), random.usize(..variables), |a, b| {
            if a + b > 0 && random.u8(..10) == 0 { Cost::INFINITE } else { Cost::finite(random.u64(..50)) }
        });
    }
    problem
}

fn brute_force(problem: &Problem) -> Cost {
    let sizes: Vec<usize> = problem.variables.iter().map(|costs| costs.len()).collect();
    let assignment =
        |mut code: usize| -> Vec<usize> { sizes.iter().map(|&size| (code % size, code /= size).0).collect() };
    (0..sizes.iter().product()).map(|code| problem.evaluate(&assignment(code))).min().unwrap()
}

#[test]
fn agrees_with_brute_force() {
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let (variables, edges) = (random.usize(1..=9), random.usize(..40));
        let mut problem = random_problem(&mut random, variables, edges);
        if seed % 4 == 0 {
            problem.force(0, problem.variables[0].len() - 1);
        }
        let (best, exact, hurried) = (brute_force(&problem), problem.solve(DEFAULT_STEPS), problem.solve(0));
        assert_eq!((exact.cost, exact.lower_bound), (best, best), "seed {seed}");
        assert!(hurried.lower_bound <= best && best <= hurried.cost, "seed {seed}");
    }
}

#[test]
fn every_solver_stays_feasible() {
    for seed in 0..30 {
        let problem = random_problem(&mut Rng::with_seed(seed), 40, 160);
        let plain = problem.evaluate(&[0; 40]);
        assert!(problem.solve(0).cost <= plain && problem.greedy().cost <= plain, "seed {seed}");
        assert_ne!(problem.random(seed).cost, Cost::INFINITE, "seed {seed}");
    }
}

#[test]
fn finite_costs_never_add_up_to_infinity() {
    assert_ne!(Cost::finite(u64::MAX) + Cost::rounded(1e300), Cost::INFINITE);
    assert_eq!(Cost::INFINITE + Cost::ZERO, Cost::INFINITE);
}

/// Layers of functions that each call three of the layer below. A site may hoist its buffer if the
/// callee takes one, and forward it if the caller does too.
#[test]
fn dense_call_graph_is_within_two_percent_of_its_bound() {
    let (mut problem, mut random, width) = (Problem::default(), Rng::with_seed(1), 30);
    let functions: Vec<usize> =
        (0..width * 30).map(|_| problem.add_variable([(); 3].map(|_| Cost::finite(random.u64(..2000))))).collect();
    for &caller in &functions[width..] {
        for _ in 0..3 {
            let callee = (caller / width - 1) * width + random.usize(..width);
            let site = problem.add_variable([1500, 700, 0].map(|most| Cost::finite(random.u64(most / 2..=most))));
            let allowed = |is_allowed: bool| if is_allowed { Cost::ZERO } else { Cost::INFINITE };
            problem.add_edge(site, callee, |site, callee| allowed(site == 0 || callee > 0));
            problem.add_edge(site, caller, |site, caller| allowed(site < 2 || caller == 1));
        }
    }
    let solution = problem.solve(DEFAULT_STEPS);
    let (cost, bound) = (solution.cost.amount().unwrap(), solution.lower_bound.amount().unwrap());
    assert!(cost * 100 <= bound * 102, "{cost} against {bound}");
}
