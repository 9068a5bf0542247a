//! An e-graph as DOT and as egraph-serialize JSON.

use std::fmt::Write;

use serde_json::{Map, Value, json};

use crate::convention::Picture;

/// The saturated e-graph of one function. Its roots are the slots of the signature.
#[derive(Clone, Debug)]
pub struct EGraph {
    function: String,
    picture: Picture,
}

impl EGraph {
    pub(super) fn new(function: &str, picture: Picture) -> EGraph {
        EGraph { function: function.into(), picture }
    }

    /// For Graphviz: a box per e-class, shaded if it is a root.
    pub fn to_dot(&self) -> String {
        let title = quoted(&format!("@{}", self.function));
        let mut dot =
            format!("digraph egraph {{\n  label={title}\n  compound=true\n  node [shape=box, style=rounded]\n");
        let mut edges = String::new();
        for (class, nodes) in self.picture.classes.iter().enumerate() {
            let style = if self.picture.roots.contains(&class) { "filled" } else { "dashed" };
            _ = writeln!(dot, "  subgraph cluster_{class} {{\n    label=\"\"\n    style={style}");
            for (node, (label, children)) in nodes.iter().enumerate() {
                _ = writeln!(dot, "    n{class}_{node} [label={}]", quoted(label));
                for (position, &child) in children.iter().enumerate() {
                    let head = if child == class { String::new() } else { format!("lhead=cluster_{child}, ") };
                    let label = if children.len() > 1 { position.to_string() } else { String::new() };
                    _ = writeln!(edges, "  n{class}_{node} -> n{child}_0 [{head}label=\"{label}\"]");
                }
            }
            dot.push_str("  }\n");
        }
        dot + &edges + "}\n"
    }

    /// In the format of egraph-serialize, which extraction-gym and the e-graph visualizer read.
    /// Every node costs 1, since what a choice costs depends on other functions.
    pub fn to_json(&self) -> String {
        let mut nodes = Map::new();
        for (class, members) in self.picture.classes.iter().enumerate() {
            for (node, (label, children)) in members.iter().enumerate() {
                let children: Vec<String> = children.iter().map(|child| format!("{child}.0")).collect();
                let entry = json!({ "op": label, "children": children, "eclass": class.to_string(), "cost": 1.0 });
                nodes.insert(format!("{class}.{node}"), entry);
            }
        }
        let roots: Vec<String> = self.picture.roots.iter().map(usize::to_string).collect();
        let comment = format!("bufsat e-graph of @{}", self.function);
        let graph: Value = json!({ "version": 1, "comment": comment, "nodes": nodes, "root_eclasses": roots });
        format!("{graph:#}\n")
    }
}

/// Graphviz reads escapes after a backslash, and HTML entities, even between quotes.
fn quoted(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n");
    format!("\"{}\"", text.replace(char::is_control, "\u{fffd}"))
}
