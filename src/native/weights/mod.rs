//! Moves large constants out of the module, into one file that callers pass.

mod contents;
mod passing;

use std::io::{self, Read, Write};
use std::sync::Arc;

use self::contents::Contents;
use self::passing::Reach;
use crate::analysis::call_graph::{CallGraph, collect_symbols};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::dialect::Role;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::function::WEIGHTS;
use crate::ir::{AttrKind, Layout, Map, MemRef, Module, Name, Op, Set, Shape, Type};
use crate::syntax::resources::{self, Blob};
use crate::syntax::{self, PrintStyle};

/// A mapped file starts on a page, and no page is smaller.
const PAGE: u64 = 4096;

/// The constants that [`Rewriter::with_weights`](crate::Rewriter::with_weights) moved out of a module.
#[derive(Clone)]
#[non_exhaustive]
pub struct Weights {
    /// The size of the file.
    pub bytes: u64,
    /// What the caller must align it to in memory.
    pub alignment: u64,
    /// In the order of the file.
    pub constants: Vec<Weight>,
    source: Arc<String>,
}

/// One constant in the file: its elements in row-major order, little-endian.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Weight {
    /// The name of its resource, or else of its global.
    pub name: String,
    /// Its memref type.
    pub r#type: String,
    /// Where it starts.
    pub offset: u64,
    /// Its size.
    pub bytes: u64,
    contents: Contents,
}

impl Weights {
    /// The size from which `bufsat opt --weights` moves a constant.
    pub const DEFAULT_THRESHOLD: u64 = 1024;

    /// Writes the file without building it in memory first.
    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        let mut written: u64 = 0;
        for &Weight { offset, bytes, ref contents, .. } in &self.constants {
            io::copy(&mut io::repeat(0).take(offset - written), &mut out)?;
            contents.write(&self.source, bytes, &mut out)?;
            written = offset + bytes;
        }
        Ok(())
    }
}

/// The ops that name each global.
#[derive(Default)]
struct Mentions {
    gets: Map<Op, Vec<Op>>,
    elsewhere: Set<Name>,
}

pub(super) fn move_out(module: &mut Module, least: u64, warnings: &mut Vec<Diagnostic>) -> Result<Weights> {
    let graph = CallGraph::new(module);
    refuse_second_file(module, &graph)?;
    let (reach, mentions) = (Reach::new(module, &graph), Mentions::new(module, &graph));
    let source: Arc<String> = module.source().clone();
    let blobs: Vec<Blob> = resources::blobs(&source, &module.source_map)?;
    let by_name: Map<&str, &Blob> = blobs.iter().map(|blob| (blob.name, blob)).collect();
    let mut weights = Weights { bytes: 0, alignment: DEFAULT_ALIGNMENT, constants: Vec::new(), source: source.clone() };
    let mut moved: Vec<(Op, u64)> = Vec::new();
    for global in module.ops_in(module.top_block()) {
        let Some((ty, bytes)) = constant_type(module, global).filter(|&(_, bytes)| bytes >= least.max(1)) else {
            continue;
        };
        let Some(value) = module.attr(global, "initial_value") else { continue };
        let natural: u64 = module.element_bytes(module.element_type(ty)).unwrap_or(1).next_power_of_two();
        let alignment: u64 = natural.max(module.int_attr(global, "alignment").unwrap_or(0) as u64);
        let contents = match mentions.obstacle(module, &reach, global, ty) {
            Some(reason) => Err(reason),
            None if alignment > PAGE => Err("it is aligned to more than a page"),
            None => contents::read(module, &by_name, value)?,
        };
        let contents: Contents = match contents {
            Ok(contents) => contents,
            Err(reason) => {
                let message = format!("this constant of {bytes} bytes stays in the module: {reason}");
                warnings.push(DiagnosticKind::ConstantKept.warning(module.span(global), message));
                continue;
            }
        };
        let resource = match *module.attr_kind(value) {
            AttrKind::Elements(text, _) => resources::named_blob(module.text(text)),
            _ => None,
        };
        let name: String = resource.unwrap_or(module.symbol_name(global)).into();
        let offset: u64 = weights.bytes.next_multiple_of(alignment.max(DEFAULT_ALIGNMENT));
        (weights.bytes, weights.alignment) = (offset + bytes, weights.alignment.max(alignment));
        weights.constants.push(Weight { name, r#type: module.type_text(ty), offset, bytes, contents });
        moved.push((global, offset));
    }
    if !moved.is_empty() {
        replace_by_views(module, &reach, &mentions, &moved, weights.bytes);
        omit_unnamed_blobs(module, &blobs);
    }
    Ok(weights)
}

/// The file that is about to be written is likely to be the one that holds the first lot.
fn refuse_second_file(module: &Module, graph: &CallGraph) -> Result<()> {
    let has_weights =
        |&&function: &&Op| (0..module.params(function).len()).any(|at| module.param_has(function, at, WEIGHTS));
    graph.functions().iter().find(has_weights).map_or(Ok(()), |&function| {
        let error = DiagnosticKind::Usage.error(module.span(function), "this function takes a file of weights already");
        Err(error.with_help("leave out --weights, or start from the module that has the constants"))
    })
}

/// The type and the bytes of a constant global.
fn constant_type(module: &Module, op: Op) -> Option<(Type, u64)> {
    let &AttrKind::Type(ty) = module.kind_of_attr(op, "type")? else { return None };
    Some((ty, module.static_bytes(ty)?)).filter(|_| module.role(op) == Role::Global && module.is_constant_global(op))
}

impl Mentions {
    fn new(module: &Module, graph: &CallGraph) -> Mentions {
        let (mut mentions, mut seen) = (Mentions::default(), Set::default());
        for op in module.nested_ops(module.root()) {
            match graph.lookup(module, op, "name").filter(|_| module.role(op) == Role::GetGlobal) {
                Some(global) => mentions.gets.entry(global).or_default().push(op),
                None => module
                    .attrs(op)
                    .iter()
                    .for_each(|it| collect_symbols(module, it.1, &mut seen, &mut mentions.elsewhere)),
            }
        }
        mentions
    }

    fn gets(&self, global: Op) -> &[Op] {
        self.gets.get(&global).map_or(&[], Vec::as_slice)
    }

    fn obstacle(&self, module: &Module, reach: &Reach, global: Op, ty: Type) -> Option<&'static str> {
        let memref: &MemRef = module.memref(ty)?;
        let reasons = [
            (!module.is_private(global), "it is public"),
            (
                module.name_attr(global, "sym_name").is_some_and(|it| self.elsewhere.contains(&it)),
                "an unknown op names it",
            ),
            (memref.layout != Layout::Identity || memref.space.is_some(), "it has a layout or a memory space"),
            (
                self.gets(global).iter().any(|&get| reach.provider(module, get).is_none()),
                "it is used in an unknown op's region, or under a function whose signature must stay",
            ),
        ];
        reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
    }
}

fn replace_by_views(module: &mut Module, reach: &Reach, mentions: &Mentions, moved: &[(Op, u64)], bytes: u64) {
    let gets = moved.iter().flat_map(|&(global, offset)| mentions.gets(global).iter().map(move |&get| (get, offset)));
    let gets: Vec<(Op, Op, u64)> =
        gets.filter_map(|(get, offset)| Some((reach.provider(module, get)?, get, offset))).collect();
    let (shape, element) = (Some(Shape::from_elem(bytes as i64, 1)), module.int_type(8));
    let ty: Type = module.memref_type(MemRef { shape, element, layout: Layout::Identity, space: None });
    let params = reach.pass(module, gets.iter().map(|&(function, ..)| function).collect(), ty);
    for (function, get, offset) in gets {
        let (old, ty) = (module.result(get, 0), module.type_of(module.result(get, 0)));
        let offset = module.before(get).index(offset as i64);
        let view = module.before(get).view_bytes(params[&function], offset, &[], ty);
        module.set_value_name(view, module.value_name(old));
        module.replace_uses(old, view);
        module.erase(get);
    }
    moved.iter().for_each(|&(global, _)| module.erase(global));
}

/// Text that is kept as written may name a blob too, so only the printed module says which are still needed.
fn omit_unnamed_blobs(module: &mut Module, blobs: &[Blob]) {
    if !blobs.is_empty() {
        Arc::make_mut(&mut module.source_map).omitted = resources::text_of_others(blobs, |_| false);
        let text: String = syntax::print_to_string(module, PrintStyle::Lossless);
        let named: Set<&str> = resources::named_blobs(&text);
        Arc::make_mut(&mut module.source_map).omitted =
            resources::text_of_others(blobs, |blob| named.contains(blob.name));
    }
}
