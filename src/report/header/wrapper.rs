//! The declarations of a function's symbol, and the inline function through which C calls it.

use super::arguments::{Arguments, Entries};
use super::file::{File, declaration, prototype};
use super::signature::{Returned, Signature};
use super::types::{Buffer, Crossing};
use crate::dialect::function::C_INTERFACE;
use crate::ir::Strided;
use crate::native::Entry;
use crate::native::identifier::{is_declarable, is_word};

/// How a symbol takes a memref.
#[derive(Clone, Copy, PartialEq)]
enum Passing {
    /// By the address of its descriptor. Results that are not one scalar come back through a first parameter.
    Descriptor,
    Bare,
    /// As the fields of its descriptor, one by one.
    Fields,
}

/// The declaration of a symbol.
struct Symbol {
    text: String,
    /// The type in which the results arrive, if there are any.
    results: Option<String>,
    takes_results: bool,
}

impl Symbol {
    fn new(file: &mut File, signature: &Signature, name: &str, stem: &str, passing: Passing) -> Result<Symbol, String> {
        let mut text = String::new();
        let (results, takes_results) = match (&signature.results[..], passing) {
            ([], _) => (None, false),
            // LLVM leaves the rest of the register undefined, where C may count on it.
            (
                [
                    Returned {
                        crossing: Crossing::Scalar("bool" | "int8_t" | "uint8_t" | "int16_t" | "uint16_t"), ..
                    },
                ],
                _,
            ) => (Some("uint32_t".into()), false),
            ([Returned { crossing: Crossing::Scalar(ty), .. }], _) => (Some((*ty).into()), false),
            ([Returned { crossing: Crossing::Buffer(buffer), .. }], Passing::Bare) => (Some(buffer.pointer()), false),
            (_, Passing::Bare | Passing::Fields) => {
                return Err("LLVM returns its results in a way that C does not".into());
            }
            ([Returned { crossing: Crossing::Buffer(buffer), .. }], _) => (Some(buffer.descriptor(file)), true),
            (several, _) => {
                let field = |result: &Returned| match &result.crossing {
                    Crossing::Scalar(ty) => declaration(if *ty == "bool" { "uint8_t" } else { ty }, &result.name),
                    Crossing::Buffer(buffer) => declaration(&buffer.descriptor(file), &result.name),
                };
                let fields: Vec<String> = several.iter().map(field).collect();
                let name: String = file.claim(format!("{stem}_packed"));
                text += &structure(&name, &fields);
                (Some(name), true)
            }
        };
        let mut params: Vec<String> =
            results.iter().filter(|_| takes_results).map(|ty| format!("{ty} *results")).collect();
        for param in &signature.params {
            params.push(match (&param.crossing, &param.name, passing) {
                (Crossing::Scalar(ty), name, _) => declaration(ty, name),
                (Crossing::Buffer(buffer), name, Passing::Descriptor) => format!("{} *{name}", buffer.descriptor(file)),
                (Crossing::Buffer(buffer), name, Passing::Bare) => declaration(&buffer.pointer(), name),
                (Crossing::Buffer(buffer), name, Passing::Fields) => fields(buffer, name),
            });
        }
        let returned: &str = results.as_deref().filter(|_| !takes_results).unwrap_or("void");
        text += &format!("{};\n", prototype(returned, name, &params));
        Ok(Symbol { text, results, takes_results })
    }
}

fn structure(name: &str, fields: &[String]) -> String {
    format!("typedef struct {{ {}; }} {name};\n", fields.join("; "))
}

fn fields(buffer: &Buffer, name: &str) -> String {
    let numbered = |what| (0..buffer.shape.len()).map(move |axis| format!(", int64_t {name}_{what}{axis}"));
    let (pointer, extents) = (buffer.pointer(), numbered("dim").chain(numbered("stride")).collect::<String>());
    format!("{pointer}{name}_allocated, {pointer}{name}, int64_t {name}_offset{extents}")
}

/// Declares an external function, which the program that includes the header defines.
pub(super) fn external(file: &mut File, signature: &Signature) -> Result<String, String> {
    let (module, name) = (signature.module, signature.module.symbol_name(signature.op));
    let (symbol, passing) = match module.attr(signature.op, C_INTERFACE) {
        _ if module.takes_bare_pointers(signature.op) => (name.into(), Passing::Bare),
        Some(_) => (format!("_mlir_ciface_{name}"), Passing::Descriptor),
        None => (name.into(), Passing::Fields),
    };
    if !(is_declarable(name) || passing == Passing::Descriptor && is_word(name)) {
        return Err("C cannot define a function of its name".into());
    }
    let stem: String = file.name(name);
    Ok(signature.comment(", which you implement") + &Symbol::new(file, signature, &symbol, &stem, passing)?.text)
}

pub(super) fn exported(
    file: &mut File,
    signature: &Signature,
    entries: &Entries,
    entry: &Entry,
    name: &str,
) -> Result<String, String> {
    let passing: Passing = if entry.is_bare { Passing::Bare } else { Passing::Descriptor };
    let symbol = Symbol::new(file, signature, &entry.symbol, name, passing)?;
    let Arguments { definitions, params, setup: mut body, mut passed } =
        Arguments::new(file, signature, entries, name, entry.is_bare);
    let mut text: String = signature.comment("") + &definitions + &symbol.text;
    passed.splice(..0, symbol.takes_results.then(|| "&raw".into()));
    let call: String = format!("{}({});", entry.symbol, passed.join(", "));
    match &symbol.results {
        None => body.push(call),
        Some(ty) if symbol.takes_results => body.extend([format!("{ty} raw;"), call]),
        Some(ty) => body.push(format!("{} = {call}", declaration(ty, "raw"))),
    }
    let results = signature.results.iter().enumerate();
    let (types, values): (Vec<String>, Vec<String>) =
        results.map(|(index, _)| result(file, signature, index, entry.is_bare)).unzip();
    let returned: String = match (&types[..], &values[..]) {
        ([], _) => "void".into(),
        ([ty], [value]) if matches!(signature.results[0].crossing, Crossing::Scalar(_)) => {
            body.push(format!("return {value};"));
            ty.clone()
        }
        ([ty], [value]) => {
            body.push(format!("{ty} result = {value};\n  return result;"));
            ty.clone()
        }
        _ => {
            let fields: Vec<String> =
                types.iter().zip(&signature.results).map(|(ty, it)| declaration(ty, &it.name)).collect();
            let ty: String = file.claim(format!("{name}_results"));
            text += &structure(&ty, &fields);
            body.push(format!("{ty} results = {{\n    {},\n  }};\n  return results;", values.join(",\n    ")));
            ty
        }
    };
    Ok(text + &format!("static inline {} {{\n  {}\n}}\n", prototype(&returned, name, &params), body.join("\n  ")))
}

/// The type of a wrapper's result, and its initializer.
fn result(file: &mut File, signature: &Signature, index: usize, is_bare: bool) -> (String, String) {
    let Returned { crossing, origin, .. } = &signature.results[index];
    let raw = |index: usize| match signature.results.len() {
        1 => "raw".to_owned(),
        _ => format!("raw.{}", signature.results[index].name),
    };
    let buffer: &Buffer = match crossing {
        Crossing::Scalar("bool") => return ("bool".into(), format!("({} & 1) != 0", raw(index))),
        Crossing::Scalar(ty) => return ((*ty).into(), format!("({ty}){}", raw(index))),
        Crossing::Buffer(buffer) => buffer,
    };
    let layout: Strided = buffer.layout.clone().unwrap_or_else(|| Strided::row_major(&buffer.shape));
    let field = |name: &str| if is_bare { raw(index) } else { format!("{}.{name}", raw(index)) };
    let offset: String = if is_bare { layout.offset.to_string() } else { field("offset") };
    let data: String = match buffer.element_bytes.filter(|_| layout.offset != 0) {
        Some(bytes) => format!("({})((char *){} + {offset} * {bytes})", buffer.pointer(), field("aligned")),
        None => field("aligned"),
    };
    let list = |name: &str, numbers: &[i64]| {
        let item = |(axis, number): (usize, &i64)| {
            if is_bare { number.to_string() } else { field(&format!("{name}[{axis}]")) }
        };
        format!("{{{}}}, ", numbers.iter().enumerate().map(item).collect::<Vec<String>>().join(", "))
    };
    let extents: String = match buffer.shape.is_empty() {
        true => String::new(),
        false => list("sizes", &buffer.shape) + &list("strides", &layout.strides),
    };
    let lenders = origin.params.iter().map(|&param| &signature.params[param]).filter(|param| !param.is_freed());
    let earlier = origin.siblings.iter().filter(|&&other| other < index).map(|&other| raw(other) + ".allocated");
    let owners = lenders.map(|param| param.name.clone()).chain(earlier);
    let tests: Vec<String> = owners.map(|owner| format!("(const void *){} == {owner}", field("allocated"))).collect();
    let allocation: String = match origin.fresh {
        false => "NULL".into(),
        true if tests.is_empty() => field("allocated"),
        true => format!("{} ? NULL : {}", tests.join(" || "), field("allocated")),
    };
    (buffer.returned(file), format!("{{{data}, {extents}{allocation}}}"))
}
