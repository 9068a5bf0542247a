//! The file of weights and the header, through the library. `.ci/call-from-c` compiles and runs what they describe.

use bufsat::{DiagnosticKind, Rewriter, Rewritten, Source};

/// A module that reads each constant, given as its value and its type, followed by `rest`.
fn moved(constants: &[(&str, &str)], rest: &str) -> Rewritten {
    let mut text = String::new();
    for (number, (value, ty)) in constants.iter().enumerate() {
        let element = ty.split_once('x').unwrap().1;
        text += &format!(
            "func.func @f{number}(%i: index) -> {element} {{
               %t = arith.constant {value} : tensor<{ty}>
               %x = tensor.extract %t[%i] : tensor<{ty}>
               return %x : {element}
             }}\n"
        );
    }
    Rewriter::new().with_weights(Some(2)).rewrite(&Source::new("weights.mlir", text + rest)).unwrap()
}

fn file(rewritten: &Rewritten) -> Vec<u8> {
    let (weights, mut bytes) = (rewritten.weights().unwrap(), Vec::new());
    weights.write_to(&mut bytes).unwrap();
    assert_eq!(bytes.len() as u64, weights.bytes);
    bytes
}

#[test]
fn each_spelling_of_a_constant_gives_its_little_endian_bytes() {
    let cases: [(&str, &str, &[u8]); 8] = [
        ("dense<\"0x09aFfA90\">", "2xi16", &[0x09, 0xAF, 0xFA, 0x90]),
        ("dense<\"0x0102\">", "2xi16", &[1, 2, 1, 2]),
        ("dense<[-2, 258]>", "2xi16", &[0xFE, 0xFF, 2, 1]),
        ("dense<[1.0, -2.0]>", "2xbf16", &[0x80, 0x3F, 0, 0xC0]),
        ("dense<1.5>", "2xf32", &[0, 0, 0xC0, 0x3F, 0, 0, 0xC0, 0x3F]),
        ("dense<[true, false, true]>", "3xi1", &[1, 0, 1]),
        ("dense<\"0x0201\">", "9xi1", &[0, 1, 0, 0, 0, 0, 0, 0, 1]),
        ("dense<\"0xFF\">", "3xi1", &[1, 1, 1]),
    ];
    for (value, ty, bytes) in cases {
        assert_eq!(file(&moved(&[(value, ty)], "")), bytes, "{value} : {ty}");
    }
}

#[test]
fn long_constants_are_whole_and_start_aligned() {
    let bytes: Vec<u8> = (0..300_001_u32).map(|at| (at % 251) as u8).collect();
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let rewritten = moved(&[(&format!("dense<\"0x{hex}\">"), "300001xi8"), ("dense<513>", "70001xi16")], "");
    assert!(file(&rewritten) == [bytes, vec![0; 31], [1, 2].repeat(70_001)].concat());
    assert!(rewritten.to_text().len() < 1000);
}

#[test]
fn elements_that_are_stored_otherwise_than_in_memory_stay() {
    let packed = "{-# dialect_resources: { builtin: { w: \"0x010000002143\" } } #-}";
    let rewritten = moved(&[("dense<\"0x010000020000\">", "2xi24"), ("dense_resource<w>", "4xi4")], packed);
    let kinds: Vec<DiagnosticKind> = rewritten.warnings().iter().map(|warning| warning.kind).collect();
    assert_eq!(kinds, [DiagnosticKind::ConstantKept; 2]);
    assert!(file(&rewritten).is_empty() && rewritten.to_text().contains(packed));
}

#[test]
fn the_blobs_that_stay_are_a_list_again() {
    for stays in 0..8 {
        let names = ["a", "b", "c"];
        let is_kept = |number: usize| stays >> number & 1 == 1;
        let entry = |number: usize| {
            format!("{}: \"0x01000000{}\"", names[number], "07".repeat(2 - usize::from(is_kept(number))))
        };
        let section = |entries: Vec<String>| {
            format!(
                "{{-# external_resources: {{ a: {{ b: true }} }}, dialect_resources: {{ builtin: {{{}}} }} #-}}",
                entries.join(", ")
            )
        };
        let values = names.map(|name| format!("dense_resource<{name}>"));
        let constants: Vec<_> =
            (0..3).map(|it| (values[it].as_str(), if is_kept(it) { "1xi8" } else { "2xi8" })).collect();
        let text = moved(&constants, &section((0..3).map(entry).collect())).to_text();
        assert!(text.ends_with(&section((0..3).filter(|&it| is_kept(it)).map(entry).collect())), "{text}");
    }
}

#[test]
fn the_abi_names_the_weights_and_the_out_params_of_an_external_function() {
    let external = "func.func private @made() -> tensor<4xf32> attributes {bufsat.out_params}";
    let json = moved(&[("dense<[1, 2]>", "2xi8")], external).abi().unwrap().to_json();
    let functions = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["functions"];
    let (weights, made) = (&functions[0]["parameters"][1], &functions[1]);
    assert!(weights["kind"] == "weights" && weights["is_written"] == false && weights["alignment"] == 64, "{weights}");
    assert!(made["parameters"][0]["kind"] == "out-param" && made["old_results"][0]["found_in"] == "out0", "{made}");
}

#[test]
fn a_header_needs_the_symbols_that_it_declares() {
    let source = Source::new("t.mlir", "func.func @t() { return }");
    let header =
        |has_interface| Rewriter::new().with_c_interface(has_interface).rewrite(&source).unwrap().c_header("size");
    assert_eq!(header(false).unwrap_err().kind, DiagnosticKind::Usage);
    assert!(header(true).unwrap().text.contains("static inline void size_t_2(void)"));
}
