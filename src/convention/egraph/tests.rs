use std::fmt::Write;
use std::sync::Arc;

use pretty_assertions::assert_eq;

use super::inspect::Inspection;
use super::saturator::{Limit, Saturator};
use crate::analysis::call_graph::CallGraph;
use crate::convention::facts::{Facts, Ownership, ParamFacts, ResultFacts};
use crate::convention::instance::Offer;
use crate::convention::rules::tests::mutated;
use crate::convention::rules::{Argument, RuleSet};
use crate::convention::slot::Slot;
use crate::ir::{Module, Op};
use crate::syntax::{self, ParseOptions};

const CASES: &str = include_str!("offers.mlir");

fn parse(text: &str) -> Module {
    syntax::parse(Arc::new(text.into()), &ParseOptions::default()).unwrap()
}

/// The buffers here are small, so passing by value would be offered for all.
fn usual_rules() -> RuleSet {
    RuleSet::default().without("small-result").without("small-parameter")
}

fn with_rules(text: &str) -> RuleSet {
    let mut rules = usual_rules();
    rules.add("test.rules", &format!("(version 1) {text}")).unwrap();
    rules
}

/// Every parameter is a donor of the functions whose names say so.
fn plain_facts(module: &Module, function: Op) -> Facts {
    let (params, results) = module.signature(function);
    let donors =
        if module.symbol_name(function).starts_with("donates") { (0..params.len()).collect() } else { Vec::new() };
    Facts {
        is_changeable: module.is_private(function),
        params: vec![ParamFacts::default(); params.len()],
        results: vec![ResultFacts { donors, ..ResultFacts::default() }; results.len()],
        ..Facts::default()
    }
}

/// A line per slot, in the order of the text, such as `@f Result(0): as-argument 1; out-param [4]`.
fn offers(saturator: &mut Saturator, module: &Module, facts: impl Fn(&Module, Op) -> Facts) -> Vec<String> {
    let (calls, mut lines) = (CallGraph::new(module), Vec::new());
    let describe = |Offer { instance, .. }: &Offer| {
        let count = instance.convention.sorts.len();
        let arguments = instance.arguments[..count].iter().flatten().map(|argument| argument.describe(module));
        let name = if instance.name() == "out-bound" { instance.name() } else { instance.convention.name.clone() };
        std::iter::once(name).chain(arguments).collect::<Vec<String>>().join(" ")
    };
    for functions in calls.components() {
        let facts: Vec<Facts> = functions.iter().map(|&function| facts(module, function)).collect();
        for (&function, slots) in functions.iter().zip(saturator.component(module, &calls, functions, &facts)) {
            for (slot, offers) in slots {
                let choices: Vec<String> = offers.iter().map(describe).collect();
                lines.push((function, format!("@{} {slot:?}: {}", module.symbol_name(function), choices.join("; "))));
            }
        }
    }
    lines.sort_by_key(|&(function, _)| module.span(function));
    lines.into_iter().map(|(_, line)| line).collect()
}

fn offers_of(rules: &RuleSet, text: &str) -> Vec<String> {
    offers(&mut Saturator::new(rules), &parse(text), plain_facts)
}

#[test]
fn each_function_gets_the_offers_listed_above_it() {
    let mut rules = usual_rules();
    rules.add("foreign-op.rules", include_str!("../../../examples/foreign-op.rules")).unwrap();
    rules.add("bounded-sizes.rules", include_str!("../../../examples/bounded-sizes.rules")).unwrap();
    let expected: Vec<&str> = CASES.lines().filter_map(|line| line.strip_prefix("// offers: ")).collect();
    for inspection in [None, Some(Inspection::default())] {
        let mut saturator = Saturator::inspecting(&rules, inspection);
        assert_eq!(offers(&mut saturator, &parse(CASES), plain_facts), expected);
        assert_eq!(saturator.warnings, []);
    }
}

#[test]
fn a_rule_that_asks_for_names_tells_equal_functions_apart() {
    let mut rules = usual_rules().subset(&["casts.rules"]);
    let rule = r#"(version 1) (rule only-g (return ?i ?v ?sizes) (= "g" (function-name)) => (out-param ?sizes))"#;
    rules.add("test.rules", rule).unwrap();
    let twins = format!("{FRESH}\n{}", FRESH.replace("@f", "@g"));
    assert_eq!(offers_of(&rules, &twins), ["@g Result(0): out-param [arg1]"]);
}

#[test]
fn an_offer_goes_with_its_rule() {
    let count = |rules: &RuleSet, word: &str| offers_of(rules, CASES).iter().filter(|line| line.contains(word)).count();
    assert_eq!(count(&RuleSet::empty(), "@"), 0);
    for (rule, word) in [
        ("returned-argument", "as-argument"),
        ("strip-cast", "@through_casts Result(0): as-argument"),
        ("round-trip", "@through_tensor Result(0): as-argument"),
        ("out-param", "out-param"),
        ("returned-view", "subview"),
        ("donate-argument", "in-place"),
    ] {
        let mut fewer = usual_rules();
        fewer.disable(rule).unwrap();
        assert!(count(&usual_rules(), word) > 0 && count(&fewer, word) == 0, "{rule}");
    }
}

const FRESH: &str = "func.func private @f(%a: memref<4xf32>, %n: index) -> memref<?xf32> {
  %r = memref.alloc(%n) : memref<?xf32>
  return %r : memref<?xf32>
}";

#[test]
fn what_the_analyses_found_is_offered() {
    let facts = |module: &Module, function| {
        let mut facts = Facts { has_temporaries: true, ..plain_facts(module, function) };
        facts.params[0].is_ignored = true;
        facts.results[0] =
            ResultFacts { is_unread: true, ownership: Ownership::SometimesOwned, ..ResultFacts::default() };
        facts
    };
    assert_eq!(
        offers(&mut Saturator::new(&usual_rules()), &parse(FRESH), facts),
        ["@f Param(0): unused", "@f Result(0): unused; flagged; out-param [arg1]", "@f Temporaries: scratch"]
    );
}

#[test]
fn false_offers_are_rejected_by_name() {
    for rule in [
        "(return _ _ _) => (as-argument 0)",
        "(return _ _ _) => (as-argument 1)",
        "(return _ _ _) => (as-argument -1)",
        "(return _ _ _) => (same-as 0)",
        "(return _ _ _) => (recomputed (arg 0))",
        "(return _ _ _) => (out-param (list 4))",
        "(return _ _ _) => (out-param (list))",
        "(return _ _ _) => (in-place 0)",
        "(return _ _ _) => (unused)",
        "(return _ _ _) => (borrowed)",
        "(return _ _ _) => (scratch)",
        "(param _ _) => (unused)",
        "(temporaries) => (workspace)",
    ] {
        let rules = with_rules(&format!("(rule wishful {rule})"));
        let mut saturator = Saturator::new(&rules);
        assert_eq!(offers(&mut saturator, &parse(FRESH), plain_facts), ["@f Result(0): out-param [arg1]"], "{rule}");
        assert_eq!(
            saturator.statistics.rejections.keys().map(|rule| &**rule).collect::<Vec<_>>(),
            ["wishful"],
            "{rule}"
        );
    }
}

#[test]
fn a_predicate_of_the_user_guards_a_rule() {
    for (name, count) in [("f", 1), ("g", 0)] {
        let mut rules = usual_rules().subset(&["casts.rules"]);
        rules.add_predicate("is-hot", 1, move |arguments| arguments == [Argument::Text(name.into())]).unwrap();
        rules
            .add("a", "(version 1) (rule hot (return _ _ ?sizes) (is-hot (function-name)) => (out-param ?sizes))")
            .unwrap();
        assert_eq!(offers_of(&rules, FRESH).len(), count);
    }
}

#[test]
fn endless_rules_cost_a_warning_and_no_offer() {
    for (rule, limit) in [
        ("(rule seed (alloc _ _) => (seen 0)) (rule grow (seen ?n) => (seen (+ ?n 1)))", Limit::Iterations),
        (
            "(rule seed (alloc _ _) => (seen 0)) (rule grow (seen ?a) (seen ?b) => (seen (result (arg ?a) ?b)))",
            Limit::Matches,
        ),
    ] {
        let rules = with_rules(&format!("(symbol seen (value) fact) {rule}"));
        let mut saturator = Saturator::new(&rules);
        assert_eq!(offers(&mut saturator, &parse(FRESH), plain_facts), ["@f Result(0): out-param [arg1]"]);
        assert_eq!((saturator.statistics.limit, saturator.warnings.len()), (Some(limit), 1));
    }
}

#[test]
fn rules_that_equate_two_numbers_offer_nothing() {
    let rules = with_rules("(rule one (arg _) => 1) (rule two (arg _) => 2)");
    assert_eq!(offers_of(&rules, FRESH), [""; 0]);
}

#[test]
fn an_offer_is_explained_by_the_rules_behind_it() {
    let (rules, module) = (usual_rules(), parse(CASES));
    let mut saturator = Saturator::inspecting(&rules, Some(Inspection::default()));
    offers(&mut saturator, &module, plain_facts);
    let chain = |name: &str| {
        let mut slots = saturator.inspection.as_ref().unwrap().slots.iter();
        let (_, slot) = slots.find(|(key, _)| (module.symbol_name(key.0), key.1) == (name, Slot::Result(0))).unwrap();
        let mut chain = slot.chains[0].1.clone();
        chain.sort();
        chain
    };
    assert_eq!(
        chain("through_loop"),
        ["every arm agrees", "returned-argument", "strip-cast", "what @through_casts returns"]
    );
    assert_eq!(chain("stretches"), ["out-param", "size-of-alloc"]);
}

#[test]
fn long_chains_need_no_more_iterations_and_no_deep_stack() {
    let mut text = String::from("func.func private @f(%v0: memref<?xf32>, %c: i1) -> memref<?xf32> {\n");
    for link in 0..3000 {
        writeln!(text, "%w{link} = memref.cast %v{link} : memref<?xf32> to memref<?xf32>").unwrap();
        writeln!(text, "%v{} = arith.select %c, %v{link}, %w{link} : memref<?xf32>", link + 1).unwrap();
    }
    text.push_str("return %v3000 : memref<?xf32>\n}");
    let rules = usual_rules();
    let mut saturator = Saturator::new(&rules);
    assert_eq!(
        offers(&mut saturator, &parse(&text), plain_facts),
        ["@f Result(0): as-argument 0; out-param [dim(arg0, 0)]"]
    );
    assert!(saturator.statistics.iterations < 6);
}

#[test]
fn damaged_rules_that_still_load_cause_no_panic() {
    let files = [include_str!("../../../rewrites/casts.rules"), include_str!("../../../rewrites/results.rules")];
    let (module, mut random, mut loaded) = (parse(CASES), fastrand::Rng::with_seed(0), 0);
    for file in files.into_iter().cycle().take(200) {
        let lines: Vec<&str> = file.lines().filter(|line| !line.starts_with(';')).collect();
        let mut rules = usual_rules().subset(&["out-params.rules", "returned-arguments.rules"]);
        if rules.add("a", &mutated(&lines.join("\n"), &mut random)).is_ok() {
            loaded += usize::from(!offers(&mut Saturator::new(&rules), &module, plain_facts).is_empty());
        }
    }
    assert!(loaded > 0);
}
