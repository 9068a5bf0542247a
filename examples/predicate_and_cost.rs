//! Adds a predicate and a cost model, and measures what each is worth.
//!
//!     cargo run --example predicate_and_cost

use bufsat::{Argument, Compare, CostModel, Diagnostic, Format, Rewriter, RuleSet, Source};

/// In place of the default `out-param`, which offers one to every function.
const HOT_OUT_PARAMS: &str = "
    (version 1)
    (rule hot-out-param (return _ _ ?sizes) (is-hot (function-name)) => (out-param ?sizes))";

/// A target on which allocating is free and every parameter is dear.
const FEW_REGISTERS: &str = "
    version = 1
    allocation = 0
    allocated_byte = 0
    parameter = 100";

fn main() -> Result<(), Diagnostic> {
    // A real program would read this from a profile.
    let hot_functions = ["step"];
    let mut rules = RuleSet::default();
    rules.disable("out-param")?;
    rules.add_predicate(
        "is-hot",
        1,
        move |arguments| matches!(arguments, [Argument::Text(name)] if hot_functions.contains(&name.as_str())),
    )?;
    rules.add("hot.rules", HOT_OUT_PARAMS)?;

    let comparison = Compare::new()
        .with_set("default", &Rewriter::new())
        .with_set("hot only", &Rewriter::new().with_rules(rules))
        .with_set("few registers", &Rewriter::new().with_cost_model(CostModel::parse(FEW_REGISTERS)?))
        .run(&[Source::new("decay.mlir", include_str!("decay.mlir"))], |_| ())?;
    print!("{}", comparison.render(Format::Table));
    Ok(())
}
