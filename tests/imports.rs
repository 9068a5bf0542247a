//! The source is in layers, and no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A folder or file of `src/` imports only from earlier ones.
const LAYERS: &str = "diagnostic source threads ir dialect syntax descriptions profile analysis interp cost edit planner bufferize \
    memory convention pipeline peak_limit native pinned passes rewriter explain report soundness cli";

type ModulePath = Vec<String>;

/// The text of each module, without tests and comments.
fn modules(path: &Path, name: ModulePath, found: &mut BTreeMap<ModulePath, String>) {
    for path in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_string_lossy().into_owned();
        let inner = if stem == "mod" { name.clone() } else { [name.clone(), vec![stem.clone()]].concat() };
        if !LAYERS.split_whitespace().any(|layer| layer == inner[0]) || stem == "tests" {
            continue;
        } else if path.is_dir() {
            modules(&path, inner, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            found.insert(
                inner,
                code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"),
            );
        }
    }
}

/// Every path in the text that has a `::`, with each group in braces spelt out.
fn paths(text: &str) -> Vec<ModulePath> {
    let spaced = text
        .replace("pub(in crate", "pub(in root")
        .replace("::", " :: ")
        .replace(|c: char| "();<>[]&!|.=".contains(c), " ; ");
    let spaced = spaced.replace('{', " { ").replace('}', " } ").replace(',', " , ");
    let (mut found, mut groups, mut path, mut last) = (Vec::new(), Vec::<Option<ModulePath>>::new(), Vec::new(), "");
    let mut tokens = spaced.split_whitespace().peekable();
    while let Some(token) = tokens.next() {
        match token {
            "::" => {}
            "{" => groups.push((last == "::").then(|| path.clone())),
            "}" => _ = groups.pop(),
            _ => {
                if last != "::" {
                    path = groups.last().cloned().flatten().unwrap_or_default();
                }
                path.push(token.into());
                found.extend((path.len() > 1 && token != "," && tokens.peek() != Some(&"::")).then(|| path.clone()));
            }
        }
        last = token;
    }
    found
}

fn imports() -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let mut texts = BTreeMap::new();
    modules(Path::new("src"), Vec::new(), &mut texts);
    let target = |from: &ModulePath, path: ModulePath| {
        let ups = path.iter().take_while(|part| *part == "super").count();
        let whole = match path[0].as_str() {
            "crate" => path[1..].to_vec(),
            "self" => [from, &path[1..]].concat(),
            "root" => return None,
            _ => [&from[..from.len().checked_sub(ups)?], &path[ups..]].concat(),
        };
        (0..=whole.len())
            .rev()
            .map(|length| whole[..length].to_vec())
            .find(|it| it.is_empty() || texts.contains_key(it))
    };
    let of = |(name, text): (&ModulePath, &String)| {
        (name.clone(), paths(text).into_iter().filter_map(|path| target(name, path)).filter(|it| it != name).collect())
    };
    texts.iter().map(of).collect()
}

#[test]
fn imports_point_to_earlier_layers() {
    let layer =
        |path: &ModulePath| LAYERS.split_whitespace().position(|layer| Some(layer) == path.first().map(String::as_str));
    let mut wrong = Vec::new();
    for (from, targets) in imports() {
        // The command line is a user of the library, and may take what `lib.rs` offers.
        let late = targets.iter().filter(|to| layer(to).map_or(from[0] != "cli", |to| Some(to) > layer(&from)));
        wrong.extend(late.map(|to| format!("{} imports crate::{}", from.join("::"), to.join("::"))));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    loop {
        let known: BTreeSet<ModulePath> = left.keys().cloned().collect();
        let imported: BTreeSet<ModulePath> = left.values().flatten().cloned().collect();
        left.values_mut().for_each(|targets| targets.retain(|target| known.contains(target)));
        left.retain(|name, targets| !targets.is_empty() && imported.contains(name));
        if left.len() == known.len() {
            break;
        }
    }
    let edges = left
        .iter()
        .flat_map(|(from, targets)| targets.iter().map(move |to| format!("{} -> {}", from.join("::"), to.join("::"))));
    assert!(left.is_empty(), "{}", edges.collect::<Vec<_>>().join("\n"));
}
