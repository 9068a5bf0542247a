//! A reader of the JSON reports of version 1 still finds each field, with the same kind of value.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::Value;

/// The path and kind of every value that is not null.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    match value {
        Value::Object(all) => all.iter().flat_map(|(key, value)| fields(value, &format!("{path}.{key}"))).collect(),
        Value::Array(all) => all.iter().flat_map(|value| fields(value, &format!("{path}[]"))).collect(),
        Value::Null => BTreeSet::new(),
        Value::Bool(_) => [format!("{path}: bool")].into(),
        Value::Number(_) => [format!("{path}: number")].into(),
        Value::String(_) => [format!("{path}: string")].into(),
    }
}

#[test]
fn the_fields_of_version_1_remain() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["explore", "compare", "run", "abi"] {
        let abi = folder.path().join("abi.json");
        let flags = if name == "abi" { ["opt", "--abi", abi.to_str().unwrap()] } else { [name, "--format", "json"] };
        let output =
            Command::new(env!("CARGO_BIN_EXE_bufsat")).args(flags).arg("examples/decay.mlir").output().unwrap();
        let written = if name == "abi" { fs::read(abi).unwrap() } else { output.stdout };
        let sample = fs::read(format!("tests/cases/version-1/{name}.json")).unwrap();
        let [now, then] = [written, sample].map(|bytes| serde_json::from_slice::<Value>(&bytes).expect(name));
        assert_eq!(now["version"], then["version"], "{name}");
        let lost = &fields(&then, "") - &fields(&now, "");
        assert!(lost.is_empty(), "{name} has lost {lost:?}");
    }
}
