use std::sync::Arc;

use super::proven_layouts;
use crate::analysis::call_graph::CallGraph;
use crate::ir::{Module, Type};
use crate::syntax::{ParseOptions, parse};

const ANY: &str = "memref<?xf32, strided<[?], offset: ?>>";

/// `@main` has a plain buffer, and a part of it at a dynamic offset.
fn module(functions: &str, main: &str) -> Module {
    let text = format!(
        "!any = {ANY}
        {functions}
        func.func @main(%m: memref<8xf32>, %i: index, %c: i1) {{
          %plain = memref.cast %m : memref<8xf32> to !any
          %view = memref.subview %m[%i] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
          %part = memref.cast %view : memref<2xf32, strided<[1], offset: ?>> to !any
          {main}
          return
        }}"
    );
    parse(Arc::new(text), &ParseOptions::default()).unwrap()
}

/// The signatures of the internal functions once they are narrowed, with `!any` for the dynamic layout.
fn narrowed(mut module: Module) -> Vec<String> {
    let graph = CallGraph::new(&module);

    let proven = proven_layouts(&mut module, &graph);
    let mut signatures = Vec::new();
    for (function, layouts) in &proven {
        let narrow = |types: &[Type], proven: &[Option<Type>]| {
            types.iter().zip(proven).map(|(&ty, proven)| proven.unwrap_or(ty)).collect()
        };
        let (params, results) = module.signature(*function);
        module.set_signature(*function, narrow(params, &layouts.params), narrow(results, &layouts.results));
        signatures.push(module.signature_text(*function).replace(ANY, "!any"));
    }
    signatures
}

#[test]
fn a_parameter_is_as_static_as_all_callers_allow() {
    let module = module(
        "func.func private @f(%a: !any, %b: !any) {\n return\n }",
        "func.call @f(%plain, %plain) : (!any, !any) -> ()
        func.call @f(%plain, %part) : (!any, !any) -> ()",
    );
    assert_eq!(narrowed(module), ["(memref<?xf32>, memref<?xf32, strided<[1], offset: ?>>) -> ()"]);
}

#[test]
fn recursion_keeps_a_layout_unless_it_changes_it() {
    let module = module(
        "func.func private @f(%kept: !any, %thinned: !any, %n: index) {
          %half = memref.subview %thinned[0] [%n] [2] : !any to !any
          func.call @f(%kept, %half, %n) : (!any, !any, index) -> ()
          return
        }",
        "func.call @f(%plain, %plain, %i) : (!any, !any, index) -> ()",
    );
    assert_eq!(narrowed(module), ["(memref<?xf32>, memref<?xf32, strided<[?]>>, index) -> ()"]);
}

#[test]
fn a_returned_argument_has_the_layout_of_each_operand() {
    let module = module(
        "func.func private @same(%a: !any) -> !any {\n return %a : !any\n }
        func.func private @use(%a: !any) {\n return\n }",
        "%first = func.call @same(%plain) : (!any) -> !any
        %second = func.call @same(%part) : (!any) -> !any
        func.call @use(%first) : (!any) -> ()",
    );
    let either = "memref<?xf32, strided<[1], offset: ?>>";
    assert_eq!(narrowed(module), [format!("({either}) -> {either}"), "(memref<?xf32>) -> ()".into()]);
}

#[test]
fn any_other_result_may_become_a_copy() {
    let module = module(
        "func.func private @evens(%a: !any, %n: index) -> !any {
          %evens = memref.subview %a[0] [%n] [2] : !any to !any
          return %evens : !any
        }",
        "%r = func.call @evens(%plain, %i) : (!any, index) -> !any",
    );
    assert_eq!(narrowed(module), ["(memref<?xf32>, index) -> memref<?xf32, strided<[?]>>"]);
}

#[test]
fn without_callers_only_tensors_get_the_identity() {
    let module = module("func.func private @f(%a: !any {bufsat.tensor}, %b: !any) {\n return\n }", "");
    assert_eq!(narrowed(module), ["(memref<?xf32>, !any) -> ()"]);
}
