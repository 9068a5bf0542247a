//! The functions that rule files give in place of ops and external functions that cannot be run.

use super::probe::{Elements, Shape};
use crate::convention::RuleSet;
use crate::convention::rules::vocabulary::Word;
use crate::ir::{DYNAMIC, Layout, Module, Op, Type};
use crate::syntax::{self, ParseOptions};

#[derive(Clone)]
pub(super) struct StandIn {
    pub name: String,
    /// The MLIR that defines it, and what it needs.
    pub text: String,
    pub params: Vec<Port>,
    pub results: Vec<Port>,
}

/// The type of a parameter or result.
#[derive(Clone)]
pub(super) struct Port {
    pub ty: &'static str,
    /// None unless it is a ranked memref.
    pub shape: Option<Shape>,
}

pub(super) fn of(rules: &RuleSet) -> Vec<StandIn> {
    let mut found: Vec<StandIn> = Vec::new();
    for text in &rules.stand_ins {
        let Ok(module) = syntax::parse(text.clone(), &ParseOptions::default()) else { continue };
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let indent: usize = lines.iter().map(|line| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0);
        let text: String = lines.iter().map(|line| format!("{}\n", &line[indent..])).collect();
        let ports = |types: &[Type]| types.iter().map(|&ty| port(&module, ty)).collect();
        found.extend(module.function_types().into_keys().map(|function: Op| StandIn {
            name: module.symbol_name(function).into(),
            text: text.clone(),
            params: ports(module.signature(function).0),
            results: ports(module.signature(function).1),
        }));
    }
    found
}

fn port(module: &Module, ty: Type) -> Port {
    let kept = |text: String| Word::new(&text).as_str();
    let shape: Option<Shape> = module.memref(ty).filter(|memref| memref.shape.is_some()).map(|memref| Shape {
        sizes: memref.sizes().iter().map(|&size| (size != DYNAMIC).then_some(size)).collect(),
        is_strided: memref.layout != Layout::Identity,
        elements: Elements {
            ty: kept(module.type_text(memref.element)),
            space: memref.space.map(|space| kept(module.attr_text(space))),
        },
    });
    Port { ty: kept(module.type_text(ty)), shape }
}
