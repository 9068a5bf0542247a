//! What holds for the reports on every program in `tests/programs`, and what a file test cannot say.

use std::fs;
use std::process::Command;

use bufsat::{
    Compare, Explore, Extractor, Figures, Format, Interpreter, Pareto, Profile, Rewriter, Rule, RuleChecker, RuleSet,
    Soundness, Source, Topic,
};
use pretty_assertions::assert_eq;
use rayon::prelude::*;
use serde_json::{Value, json};

const HOSTILE: &str = include_str!("cases/explore/hostile-names.mlir");

/// Exported models, which take much longer than the other programs.
const MODELS: [&str; 5] =
    ["jax-flash-attention", "jax-nbody-leapfrog", "jax-transformer-encoder", "torch-mobile-gru", "torch-resnet"];

/// Its sizes are not known before it runs.
const UNPREDICTABLE: &str = "data-dependent-size";

fn programs(is_wanted: impl Fn(&str) -> bool) -> Vec<Source> {
    let paths = fs::read_dir("tests/programs").unwrap().map(|entry| entry.unwrap().path());
    let mut sources: Vec<Source> = paths
        .map(|path| Source::new(path.file_stem().unwrap().to_string_lossy(), fs::read_to_string(&path).unwrap()))
        .filter(|source| is_wanted(source.name()))
        .collect();
    assert!(!sources.is_empty());
    sources.sort_by(|a, b| a.name().cmp(b.name()));
    sources
}

fn small_programs() -> Vec<Source> {
    programs(|name| !MODELS.contains(&name))
}

fn figures(compare: Compare, sources: &[Source]) -> Vec<Figures> {
    let trials = compare.run(sources, |_| ()).unwrap().trials.into_iter();
    trials.map(|trial| trial.figures.filter(|_| trial.error.is_none()).expect(&trial.file)).collect()
}

#[test]
fn predictions_are_within_a_tenth_of_the_counts() {
    let sources = programs(|name| name != UNPREDICTABLE);
    let all = figures(Compare::new().with_set("default", &Rewriter::new()), &sources);
    for (name, figures) in sources.iter().map(Source::name).zip(all) {
        let measured = figures.measured.unwrap();
        let check = |what: &str, predicted: u64, counted: u64| {
            assert!(predicted.abs_diff(counted) * 10 <= counted, "{name}: {what} is {predicted}, and not {counted}");
        };
        if !figures.is_guessed {
            assert_eq!(figures.predicted.overhead(), measured.overhead(), "{name}");
        }
        check("the overhead", figures.predicted.overhead(), measured.overhead());
        check("the peak", figures.predicted.peak, measured.peak);
        check("the extractor's price", figures.priced_overhead, measured.overhead());
    }
}

#[test]
fn every_listed_alternative_can_be_pinned() {
    small_programs().par_iter().for_each(|source| {
        for function in Explore::new().run(&Rewriter::new(), source).unwrap().functions {
            let chosen: Vec<_> = function.alternatives.iter().filter(|alternative| alternative.is_chosen).collect();
            assert_eq!(chosen.len(), 1);
            assert!(function.alternatives.is_sorted_by_key(|alternative| alternative.cost));
            for alternative in &function.alternatives {
                let pin = alternative.pin.to_string();
                let pinned = Rewriter::new().with_pins([pin.parse().unwrap()]).rewrite(source).expect(&pin);
                let abi = serde_json::to_value(pinned.abi()).unwrap();
                let entry = abi["functions"].as_array().unwrap().iter().find(|entry| entry["name"] == *function.name);
                assert_eq!(entry.unwrap()["new_signature"], *alternative.signature, "{}: {pin}", source.name());
            }
        }
    });
}

fn report(arguments: &[&str]) -> Value {
    let output =
        Command::new(env!("CARGO_BIN_EXE_bufsat")).args(arguments).args(["--format", "json"]).output().unwrap();
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_flags_of_each_plan_reproduce_it() {
    let point = |plan: &Value| {
        [&plan["overhead"], &plan["predicted"]["peak"], &plan["code_size"]].map(|amount| amount.as_u64().unwrap())
    };
    let file = "tests/cases/explore/pareto.mlir";
    let front = report(&["explore", file, "--pareto"]);
    let [best, others] = ["plans", "dominated"].map(|list| front[list].as_array().unwrap());
    assert!(best.len() >= 3 && !others.is_empty());
    for plan in best.iter().chain(others) {
        let is_better = |other: &Value| other != plan && (0..3).all(|axis| point(other)[axis] <= point(plan)[axis]);
        assert_eq!(plan["is_undominated"], !best.iter().chain(others).any(is_better), "{plan}");
        let flags = plan["flags"].as_array().unwrap().iter().map(|flag| flag.as_str().unwrap());
        let again = report(&Vec::from_iter(["explore", file, "--limit", "1", "--measure"].into_iter().chain(flags)));
        assert_eq!([&again["predicted"], &again["measured"]], [&plan["predicted"]; 2], "{plan}");
    }
}

#[test]
fn a_plan_gives_a_rewriter_that_chooses_it() {
    let source = Source::new("pareto", include_str!("cases/explore/pareto.mlir"));
    let rewriter = Rewriter::new().with_pins(["make:result0=plain".parse().unwrap()]);
    for plan in Pareto::new().run(&rewriter, &source).unwrap().plans.into_iter().filter(|plan| !plan.is_chosen) {
        let again = Pareto::new().run(&plan.applied_to(&rewriter), &source).unwrap().plans;
        let chosen = again.iter().find(|plan| plan.is_chosen).unwrap();
        assert_eq!((chosen.predicted, chosen.code_size), (plan.predicted, plan.code_size));
    }
}

#[test]
fn a_set_replaces_only_the_flags_that_it_has() {
    let pin = "--pin step:result0=out-param,temporaries=plain";
    let sets = ["same=--effort 1".into(), "unpacked=--workspace=false".into(), format!("pinned=speed {pin}")];
    let sets = sets.iter().flat_map(|set: &String| ["--set", set]);
    let all = report(&Vec::from_iter(["compare", "examples/decay.mlir", "--workspace"].into_iter().chain(sets)));
    let totals = all["totals"].as_array().unwrap().iter();
    let allocations = Vec::from_iter(totals.map(|total| total["figures"]["measured"]["allocations"].as_u64().unwrap()));
    assert_eq!(allocations, [1, 1, 2, 101]);
}

/// The number after `words` in `text`.
fn number_after(text: &str, words: &str) -> u64 {
    let rest = text.split_once(words).unwrap_or_else(|| panic!("no `{words}` in {text}")).1;
    rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

/// What `opt --stats` prints as the cost.
fn cost_in_statistics(source: &Source, flags: &[&str]) -> u64 {
    let path = format!("tests/programs/{}.mlir", source.name());
    let output =
        Command::new(env!("CARGO_BIN_EXE_bufsat")).args(["opt", "--stats", &path]).args(flags).output().unwrap();
    let statistics = String::from_utf8(output.stderr).unwrap();
    let mut rows = statistics.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    rows.find(|row| row.get(1).is_some_and(|name| name.trim_end_matches(',') == "cost")).expect(&statistics)[0]
        .parse()
        .unwrap()
}

#[test]
fn all_commands_print_one_cost_and_no_alternative_beats_it() {
    small_programs().par_iter().for_each(|source| {
        let (name, rewriter, cost) = (source.name(), Rewriter::new(), cost_in_statistics(source, &[]));
        let compare = Compare::new().with_measuring(false).with_set("default", &rewriter);
        assert_eq!(figures(compare, std::slice::from_ref(source))[0].cost, cost as f64, "{name}");
        let is_no_better = |other: u64| other * 100 >= cost * 99;
        for row in Explore::new().run(&rewriter, source).unwrap().functions.iter().flat_map(|it| &it.alternatives) {
            assert!(if row.is_chosen { row.cost == cost } else { is_no_better(row.cost) }, "{name}: {}", row.pin);
        }
        let explanation = rewriter.explain(source, None).unwrap();
        assert_eq!(number_after(&explanation.to_text(), "The module costs "), cost, "{name}");
        for (kind, reason) in explanation.notes().iter().flat_map(|note| &note.reasons) {
            assert!(*kind != "cheaper" || is_no_better(number_after(reason, "would cost ")), "{name}: {reason}");
        }
    });
}

#[test]
fn a_loser_costs_what_its_pin_gives() {
    let source = &programs(|name| name == "double-buffer")[0];
    let explanation = Rewriter::new().explain(source, Some("stencil")).unwrap();
    let result = explanation.notes().iter().find(|note| note.message.starts_with("result 0")).unwrap();
    let (_, plain) =
        result.reasons.iter().find(|(kind, reason)| *kind == "lost" && reason.starts_with("plain")).unwrap();
    assert_eq!(number_after(plain, "would cost "), cost_in_statistics(source, &["--pin", "stencil:result0=plain"]));
}

#[test]
fn with_a_profile_predictions_are_the_counts() {
    let text = include_str!("cases/explore/profile.mlir");
    let profile = Interpreter::new().profile(&Source::new("run", text), "main", &[]).unwrap().1;
    let guessing = Rewriter::new().with_rules(RuleSet::empty());
    let profiled = guessing.clone().with_profile(Profile::parse(&format!("\u{feff}{}", profile.to_json())).unwrap());
    // Neither line endings nor a byte-order mark make it another program.
    let source = Source::new("saved again", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let all = figures(Compare::new().with_set("guessing", &guessing).with_set("profiled", &profiled), &[source]);
    assert_eq!([all[0].is_guessed, all[1].is_guessed], [true, false]);
    assert_ne!(all[0].predicted.overhead(), all[0].measured.unwrap().overhead());
    assert_eq!(all[1].predicted.overhead(), all[1].measured.unwrap().overhead());
}

#[test]
fn every_copy_is_explained_on_its_lines() {
    programs(|_| true).par_iter().for_each(|source| {
        // Each alternative that `explain` prices has trials of its own.
        let rewriter = Rewriter::new().with_effort(u32::from(!MODELS.contains(&source.name())));
        let explanation = rewriter.explain(source, None).unwrap();
        let copies: Vec<_> = explanation.notes().iter().filter(|note| note.topic == Topic::Copy).collect();
        let output = rewriter.rewrite(source).unwrap().to_text();
        assert_eq!(copies.len(), output.matches("memref.copy %").count(), "{}", source.name());
        for copy in copies {
            let has_conflict =
                ["write:", "read:"].iter().all(|word| copy.labels.iter().any(|label| label.1.contains(word)));
            assert!(has_conflict || copy.reasons.iter().any(|reason| reason.0 == "kept"), "{copy:?}");
        }
    });
}

#[test]
fn leaving_a_rule_out_shows_its_worth() {
    let rewriter = Rewriter::new();
    let compare = Compare::new().with_measuring(false).with_set("default", &rewriter).with_leave_one_out(&rewriter);
    let totals = compare.run(&programs(|name| name == "scratch-buffers"), |_| ()).unwrap().totals;
    assert_eq!(totals.len(), 1 + RuleSet::default().rules().count());
    let worse = totals.iter().filter(|total| total.predicted_ratio > Some(1.0));
    assert_eq!(Vec::from_iter(worse.map(|total| &total.set)), ["without scratch-buffers"]);
}

#[test]
fn the_greedy_extractor_has_a_gap_and_the_exact_one_has_none() {
    let greedy = Rewriter::new().with_extractor(Extractor::Greedy);
    let compare = Compare::new().with_measuring(false).with_set("exact", &Rewriter::new()).with_set("greedy", &greedy);
    let all = figures(compare, &programs(|name| name == "forwarded-result"));
    assert_eq!(all[0].gap(), 0.0);
    assert!(all[1].lower_bound <= all[0].cost && all[0].cost < all[1].cost);
    assert!(all[1].gap() > 1.0 && all[1].predicted.allocations > all[0].predicted.allocations);
}

#[test]
fn a_failing_file_does_not_end_a_comparison() {
    let output = Command::new(env!("CARGO_BIN_EXE_bufsat"))
        .args(["compare", "missing.mlir", "rewrites/speed.cost", "tests/programs/data-dependent-size.mlir"])
        .args(["--set", "bounded=default,examples/bounded-sizes.rules", "--format", "json"])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["format"], &report["version"]), (&json!("bufsat-compare"), &json!(1)));
    assert!(report["trials"][0]["error"].as_str().unwrap().starts_with("line 1, column "));
    for (total, allocations) in [(&report["totals"][0], 33), (&report["totals"][1], 2)] {
        let figures = &total["figures"];
        assert_eq!(total["failed"], 2);
        assert_eq!([&figures["predicted"]["allocations"], &figures["measured"]["allocations"]], [allocations; 2]);
        assert_eq!(figures["stop_reason"], "saturated");
        for name in ["cost", "lower_bound", "e_nodes", "iterations", "milliseconds"] {
            assert!(figures[name].as_f64() > Some(0.0), "{name}");
        }
    }
    assert_eq!(report["totals"][1]["figures"]["firings"]["bounded-out-param"], 1);
}

#[test]
fn names_stay_text() {
    let name = "=cmd|' /c'!A0,\"</title><script>\n\u{1b}[2J<img src=x>";
    let sources = [Source::new(name, HOSTILE), Source::new(name, "<script>")];
    let exploration = Explore::new().run(&Rewriter::new(), &sources[0]).unwrap();
    let comparison = Compare::new().with_set(name, &Rewriter::new()).run(&sources, |_| ()).unwrap();
    let both = |format| [exploration.render(format), comparison.render(format)];
    for page in both(Format::Html) {
        let page = page.replacen(concat!("<script>", include_str!("../src/report/html/search.js")), "", 1);
        assert!(!page.contains("<script") && !page.contains("<img") && page.contains("&lt;script&gt;"));
    }
    for table in both(Format::Table) {
        assert!(!table.contains('\u{1b}') && table.contains("<script>\\n\\u{1b}[2J"));
    }
    for sheet in both(Format::Csv) {
        for record in csv::Reader::from_reader(sheet.as_bytes()).records().map(Result::unwrap) {
            assert_eq!(&record[0], format!("'{name}"));
            assert!(record.iter().all(|cell| !cell.starts_with(['=', '+', '-', '@'])), "{record:?}");
        }
    }
    let [exploration, comparison] = both(Format::Json).map(|text| serde_json::from_str::<Value>(&text).unwrap());
    assert_eq!([&exploration["file"], &comparison["trials"][0]["file"], &comparison["totals"][0]["set"]], [name; 3]);
}

#[test]
fn every_shipped_rule_is_tested_and_passes() {
    let mut rules = RuleSet::default();
    let entries = ["examples", "examples/rules"].into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    for path in entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("rules".as_ref())) {
        rules.add(&path.display().to_string(), &std::fs::read_to_string(&path).unwrap()).unwrap();
    }
    let checker = RuleChecker::new(&rules).with_programs(2);
    let outcomes: Vec<(&str, Soundness)> =
        Vec::from_iter(rules.rules()).into_par_iter().map(|rule| (Rule::name(rule), checker.check(rule))).collect();
    assert!(outcomes.iter().all(|(_, outcome)| *outcome == Soundness::Passed(2)), "{outcomes:?}");
}
