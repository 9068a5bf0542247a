use std::sync::Arc;

use super::{can_replace, replace};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::reliance::Reliance;
use crate::syntax::{ParseOptions, PrintStyle, parse, print_to_string};

/// The text after `%new`, a tile of a wider matrix, has replaced `%old` in `body`; None if it may not.
fn replaced(body: &str) -> Option<String> {
    let text = format!(
        "!plain = memref<4x4xf32>
        !any = memref<4x4xf32, strided<[?, ?], offset: ?>>
        func.func @f(%old: !plain, %new: memref<4x4xf32, strided<[8, 1], offset: 2>>, %other: !plain, %c: i1, %i: index, %x: f32) {{
          {body}
          return
        }}
        func.func private @takes_plain(!plain)
        func.func private @takes_any(!any)
        func.func private @passes_on(%m: !any) -> !any {{
          return %m : !any
        }}
        func.func private @assumes_plain(%m: !any) {{
          %same = func.call @passes_on(%m) : (!any) -> !any
          %plain = memref.cast %same : !any to !plain
          func.call @takes_plain(%plain) : (!plain) -> ()
          return
        }}"
    );
    let mut module = parse(Arc::new(text), &ParseOptions::default()).unwrap();
    let graph = CallGraph::new(&module);
    let reliance = Reliance::new(&module, &graph);
    let &[old, new, ..] = module.params(graph.functions()[0]) else { unreachable!() };
    let new_type = module.type_of(new);
    can_replace(&mut module, &reliance, old, new_type).then(|| {
        replace(&mut module, old, new);
        assert_eq!(module.uses(old), []);
        let printed = print_to_string(&module, PrintStyle::Lossless);
        parse(Arc::new(printed.clone()), &ParseOptions::default()).expect(&printed);
        printed
    })
}

fn assert_gives(body: &str, expected: &str) {
    let printed = replaced(body).expect("the buffer can be replaced");
    assert!(printed.contains(expected), "no `{expected}` in\n{printed}");
}

const LOOSE: &str = "%loose = memref.cast %old : !plain to !any\n";

#[test]
fn views_are_inferred_anew() {
    assert_gives(
        "%row = memref.subview %old[1, 0] [1, 4] [1, 1] : !plain to memref<4xf32, strided<[1], offset: 4>>
        memref.store %x, %row[%i] : memref<4xf32, strided<[1], offset: 4>>",
        "%row[%i] : memref<4xf32, strided<[1], offset: 10>>",
    );
}

#[test]
fn joins_widen_and_their_other_sources_are_cast() {
    let widened = "%r[%i, %i] : memref<4x4xf32, strided<[?, 1], offset: ?>>";
    for join in [
        "%r = arith.select %c, %old, %other : !plain",
        "%r = scf.for %j = %i to %i step %i iter_args(%a = %other) -> !plain {\n scf.yield %old : !plain\n }",
        "cf.cond_br %c, ^join(%old : !plain), ^join(%other : !plain)\n ^join(%r: !plain):",
    ] {
        assert_gives(&format!("{join}\n memref.store %x, %r[%i, %i] : !plain"), widened);
    }
}

#[test]
fn a_call_takes_what_its_type_allows() {
    assert_gives(&format!("{LOOSE} func.call @takes_any(%loose) : (!any) -> ()"), "memref.cast %new");
    assert_eq!(replaced("func.call @takes_plain(%old) : (!plain) -> ()"), None);
}

#[test]
fn uses_that_need_the_layout_refuse() {
    for body in [
        "%flat = memref.collapse_shape %old [[0, 1]] : !plain into memref<16xf32>",
        "%flat = memref.reinterpret_cast %old to offset: [0], sizes: [16], strides: [1] : !plain to memref<16xf32>",
        "\"other.use\"(%old) : (!plain) -> ()",
        "memref.dealloc %old : !plain",
    ] {
        assert_eq!(replaced(body), None, "{body}");
    }
}

#[test]
fn a_cast_does_not_hide_a_need_for_the_layout() {
    for body in [
        "%back = memref.cast %loose : !any to !plain\n func.call @takes_plain(%back) : (!plain) -> ()",
        "%flat = memref.reinterpret_cast %loose to offset: [0], sizes: [16], strides: [1] : !any to memref<16xf32>",
        "func.call @assumes_plain(%loose) : (!any) -> ()",
        "%same = func.call @passes_on(%loose) : (!any) -> !any",
    ] {
        assert_eq!(replaced(&format!("{LOOSE}{body}")), None, "{body}");
    }
}
