//! Lists the signatures that a function could have, pins the one with the lowest peak, and shows how to call it.
//!
//!     cargo run --example explore_and_pin

use bufsat::{Diagnostic, Explore, Rewriter, Source};

fn main() -> Result<(), Diagnostic> {
    let source = Source::new("decay.mlir", include_str!("decay.mlir"));
    let exploration = Explore::new().with_function("step").run(&Rewriter::new(), &source)?;
    let alternatives = &exploration.functions[0].alternatives;
    for alternative in alternatives {
        let usage = alternative.predicted;
        println!("{:>4} allocations, peak {}: {}", usage.allocations, usage.peak, alternative.pin);
    }

    let leanest = alternatives.iter().min_by_key(|alternative| alternative.predicted.peak).expect("one is chosen");
    let rewritten = Rewriter::new().with_pins([leanest.pin.clone()]).rewrite(&source)?;
    println!("\n{}", rewritten.to_text());
    print!("{}", rewritten.abi().expect("the default pipeline ran").to_json());
    Ok(())
}
