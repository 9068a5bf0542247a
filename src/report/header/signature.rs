//! What a header knows of one function, and the comment that says it.

use super::file::comment;
use super::types::{Buffer, Crossing};
use crate::analysis::buffers::Origin;
use crate::dialect::Allocator;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::function::{HOLDS_RESULT, Side, WEIGHTS, WORKSPACE};
use crate::ir::{Map, Module, Op, Value};
use crate::native::identifier::is_word;
use crate::report::abi::{self, Passed};

pub(super) struct Signature<'a> {
    pub module: &'a Module,
    pub op: Op,
    described: &'a abi::Function,
    pub params: Vec<Param<'a>>,
    pub results: Vec<Returned<'a>>,
}

pub(super) struct Param<'a> {
    pub name: String,
    pub crossing: Crossing,
    pub described: &'a abi::Parameter,
    /// Bytes that only the function understands: a workspace, or weights.
    pub is_opaque: bool,
    pub alignment: u64,
}

pub(super) struct Returned<'a> {
    pub name: String,
    pub crossing: Crossing,
    pub origin: &'a Origin,
}

impl Param<'_> {
    pub fn buffer(&self) -> Option<(&Buffer, &Passed)> {
        let Crossing::Buffer(buffer) = &self.crossing else { return None };
        Some((buffer, self.described.buffer.as_ref()?))
    }

    pub fn is_freed(&self) -> bool {
        self.buffer().is_some_and(|(_, passed)| passed.freed_by == "callee")
    }
}

impl<'a> Signature<'a> {
    /// Fails with the reason why C cannot call it.
    pub fn new(
        module: &'a Module,
        described: &'a abi::Function,
        origins: &'a [Origin],
        assumed: &Map<Value, u64>,
    ) -> Result<Signature<'a>, String> {
        let (op, (params, results)) = (described.op, module.signature(described.op));
        let param = |(index, described): (usize, &'a abi::Parameter)| {
            let crossing = Crossing::of(module, params[index])?;
            let is_opaque: bool = [WORKSPACE, WEIGHTS].iter().any(|name| module.param_has(op, index, name));
            let alignments = [
                if let Crossing::Buffer(buffer) = &crossing { Some(buffer.element_alignment) } else { None },
                is_opaque.then_some(DEFAULT_ALIGNMENT),
                described.buffer.as_ref().and_then(|passed| passed.alignment),
                module.params(op).get(index).and_then(|param| assumed.get(param).copied()),
            ];
            let alignment: u64 = alignments.into_iter().flatten().max().unwrap_or(1);
            Ok(Param { name: described.name.replace('.', "_"), crossing, described, is_opaque, alignment })
        };
        let result = |((&ty, origin), described): ((_, &'a Origin), &abi::Returned)| {
            if origin.fresh && origin.foreign {
                return Err(format!("its caller cannot tell whether {} is new or a global", described.name));
            }
            Ok(Returned { name: described.name.replace('.', "_"), crossing: Crossing::of(module, ty)?, origin })
        };
        let params = described.parameters.iter().enumerate().map(param).collect::<Result<_, String>>()?;
        let results = results.iter().zip(origins).zip(&described.results).map(result).collect::<Result<_, _>>()?;
        Ok(Signature { module, op, described, params, results })
    }

    /// `opening` follows the function's name.
    pub fn comment(&self, opening: &str) -> String {
        let name: &str = self.module.symbol_name(self.op);
        let quote: &str = if name.starts_with(char::is_alphabetic) && is_word(name) { "" } else { "\"" };
        let mut lines = vec![format!("@{quote}{name}{quote}{opening}: {}", self.described.old_signature)];
        let params = self.params.iter().enumerate();
        let params = params.map(|(index, it)| (&it.name, &it.described.r#type, self.of_param(index, it)));
        let results = self.results.iter().zip(&self.described.results);
        let rows: Vec<_> = params.chain(results.map(|(it, abi)| (&it.name, &abi.r#type, self.of_result(it)))).collect();
        let width: usize = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
        lines.extend((!rows.is_empty()).then(String::new));
        for (name, ty, (facts, contract)) in rows {
            lines.push(format!("{name:width$}  {ty}{facts}"));
            lines.extend((!contract.is_empty()).then(|| format!("{:width$}  {contract}", "")));
        }
        comment(&lines)
    }

    /// What follows the type, and the line under it.
    fn of_param(&self, index: usize, param: &Param) -> (String, String) {
        let module: &Module = self.module;
        let written = module.params(self.op).get(index).and_then(|&value| module.source_map.values[value]);
        let written = written.map(|text| module.str(text.name)).filter(|&name| name != param.name);
        let mut facts: String = written.map_or(String::new(), |name| format!(", %{name}"));
        let Some((buffer, passed)) = param.buffer() else { return (facts, String::new()) };
        facts.extend(passed.bytes.filter(|_| buffer.layout.is_none()).map(|bytes| format!(", {bytes} bytes")));
        facts += &format!(", aligned to {}", param.alignment);
        if let Some(sizes) = passed.sizes.as_ref().filter(|_| passed.bytes.is_none() && !param.is_opaque) {
            facts += &format!(", of sizes [{}]", sizes.join(", "));
        }
        let held = module.signature_attr(self.op, Side::Params, index, HOLDS_RESULT).and_then(|it| module.as_int(it));
        let purpose: String = match (held, passed.is_read, passed.is_written) {
            _ if module.param_has(self.op, index, WEIGHTS) => "The file of weights. It is only read.".into(),
            _ if param.is_opaque => "Temporaries, which hold nothing between calls.".into(),
            (Some(result), false, _) => format!("Receives result {result}."),
            (Some(result), true, _) => format!("Is read, and then holds result {result}."),
            (None, true, true) => "Is read and written.".into(),
            (None, false, true) => "Is written.".into(),
            (None, _, false) => "Is not written.".into(),
        };
        let owner: &str = match (param.is_freed(), passed.escapes) {
            (true, _) => " The function may free it.",
            (false, true) => " The caller owns it, and the function may keep its address.",
            (false, false) => " The caller owns it.",
        };
        let overlap: String = match (&passed.may_be_same_as, passed.may_overlap) {
            (Some(input), _) => format!(" It may be {input}, and overlaps nothing else."),
            (None, "nothing") => " It overlaps no other buffer.".into(),
            (None, _) => String::new(),
        };
        (facts, format!("{purpose}{owner}{overlap}"))
    }

    fn of_result(&self, Returned { crossing, origin, .. }: &Returned) -> (String, String) {
        let Crossing::Buffer(buffer) = crossing else { return (", returned".into(), String::new()) };
        let is_aligned: bool =
            origin.is_unique() && buffer.layout.is_none() && !self.module.takes_bare_pointers(self.op);
        let alignment: u64 = origin.alignment.filter(|_| is_aligned).unwrap_or(1).max(buffer.element_alignment);
        let mut homes: Vec<&str> = origin.params.iter().map(|&param| self.params[param].name.as_str()).collect();
        homes.extend(origin.siblings.iter().map(|&other| self.results[other].name.as_str()));
        homes.extend(origin.foreign.then_some("memory of the module's own"));
        let is_heap: bool = origin.allocators.iter().all(|&allocator| allocator == Allocator::Heap);
        let frees: &str = if is_heap { "free" } else { "the device's deallocator" };
        let contract: String = match (origin.fresh, homes.join(" or ")) {
            _ if self.module.is_external(self.op) => String::new(),
            (true, homes) if homes.is_empty() => format!("New. The caller passes its `allocation` to {frees}."),
            (true, homes) => format!("May lie in {homes}. The caller passes its `allocation`, or null, to {frees}."),
            (false, homes) => format!("Lies in {homes}. Its `allocation` is null."),
        };
        (format!(", returned, aligned to {alignment}"), contract)
    }
}
