//! A wrapper's parameters, the constants and functions that size them, and the arguments that it makes of them.

use super::file::{File, declaration, prototype};
use super::signature::{Param, Signature};
use super::sizes::{Translator, product, size_name};
use super::types::{Buffer, Crossing};
use crate::dialect::function::{SIZE, SIZE_FUNCTION, Side};
use crate::edit::Term;
use crate::ir::{AttrKind, DYNAMIC, Map, Module, Name, Op, OrderedSet, Type};
use crate::native::Entry;

/// The exported functions, by name.
pub(super) type Entries<'a> = Map<Name, (Op, &'a Entry)>;

#[derive(Default)]
pub(super) struct Arguments {
    /// What stands before the wrapper.
    pub definitions: String,
    /// The wrapper's parameters.
    pub params: Vec<String>,
    /// The statements before the call.
    pub setup: Vec<String>,
    pub passed: Vec<String>,
}

/// The function that tells the bytes of a dynamic workspace.
pub(super) fn size_function<'a>(signature: &Signature, entries: &Entries<'a>, param: usize) -> Option<(Op, &'a Entry)> {
    let named = signature.module.signature_attr(signature.op, Side::Params, param, SIZE_FUNCTION)?;
    let AttrKind::String(name) = signature.module.attr_kind(named) else { return None };
    entries.get(name).copied()
}

/// The sizes that follow from other parameters.
struct Derived {
    /// By parameter and axis.
    sizes: Map<(usize, usize), String>,
    /// The types and names of what they are computed from.
    inputs: Vec<(&'static str, String)>,
}

impl Derived {
    fn new(file: &mut File, signature: &Signature, entries: &Entries, definitions: &mut String) -> Derived {
        let (module, params) = (signature.module, &signature.params);
        let types: &[Type] = module.signature(signature.op).0;
        let is_given = |param: &&Param| param.described.kind == "buffer" && !param.is_opaque;
        let axes = |param: &Param| -> Vec<usize> {
            let shape = param.buffer().into_iter().flat_map(|(buffer, _)| buffer.shape.iter().enumerate());
            shape.filter(|&(_, &size)| size == DYNAMIC).map(|(axis, _)| axis).collect()
        };
        let given =
            params.iter().filter(is_given).flat_map(|it| axes(it).into_iter().map(|axis| size_name(&it.name, axis)));
        let (given, mut scalars, mut sizes) = (given.collect::<Vec<String>>(), OrderedSet::default(), Map::default());
        for (index, param) in params.iter().enumerate() {
            let mut translator = Translator { module, file, params: types, scalars: &mut scalars };
            if let Some((function, entry)) = size_function(signature, entries, index) {
                let argument = |at: usize| translator.term(&meaning(module, function, at, types.len())?);
                if let Some(arguments) = (0..module.params(function).len()).map(argument).collect::<Option<Vec<_>>>() {
                    let declared: String =
                        prototype("int64_t", &entry.symbol, &vec!["int64_t".into(); arguments.len()]);
                    *definitions += &format!("{declared};\n");
                    sizes.insert((index, 0), format!("{}({})", entry.symbol, arguments.join(", ")));
                }
            } else if let Some(terms) = param.buffer().and_then(|(_, passed)| passed.terms.as_ref()) {
                sizes.extend(
                    axes(param).into_iter().filter_map(|axis| Some(((index, axis), translator.term(&terms[axis])?))),
                );
            }
        }
        scalars.sort_unstable();
        let scalar = |index: usize| match params[index].crossing {
            Crossing::Scalar(ty) => Some((ty, params[index].name.clone())),
            Crossing::Buffer(_) => None,
        };
        let inputs = given.into_iter().map(|name| ("int64_t", name)).chain(scalars.into_iter().filter_map(scalar));
        Derived { sizes, inputs: inputs.collect() }
    }

    /// Defines a function of the inputs, and returns a call of it.
    fn define(&self, name: &str, expression: &str, definitions: &mut String) -> String {
        let params: Vec<String> = self.inputs.iter().map(|(ty, name)| declaration(ty, name)).collect();
        let names: Vec<&str> = self.inputs.iter().map(|(_, name)| name.as_str()).collect();
        let used: OrderedSet<&str> = expression.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let unused: String =
            names.iter().filter(|&name| !used.contains(name)).map(|name| format!("(void){name}; ")).collect();
        *definitions +=
            &format!("static inline {} {{ {unused}return {expression}; }}\n", prototype("int64_t", name, &params));
        format!("{name}({})", names.join(", "))
    }
}

/// What a parameter of a size function says that it stands for, among the `count` parameters of its entry point.
fn meaning(module: &Module, function: Op, at: usize, count: usize) -> Option<Term> {
    let &AttrKind::String(text) = module.attr_kind(module.signature_attr(function, Side::Params, at, SIZE)?) else {
        return None;
    };
    let mut numbers = module.str(text).split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse().ok());
    let param = Term::Param(numbers.next().filter(|&param| param < count)?);
    Some(numbers.next().map_or(param.clone(), |axis| Term::Dim(Box::new(param), axis)))
}

/// The most that the program allows for an integer, or for each dynamic size of a buffer. A workspace may rest on them.
fn limits(file: &mut File, signature: &Signature, index: usize, stem: &str) -> String {
    let axes: Vec<Option<usize>> = match signature.params[index].buffer() {
        Some((buffer, _)) => (0..buffer.shape.len()).filter(|&axis| buffer.shape[axis] == DYNAMIC).map(Some).collect(),
        None => vec![None],
    };
    let limit = |axis: Option<usize>| {
        let most: i64 = signature.module.max_size(signature.op, index, axis)?;
        let name: String = axis.map_or(stem.into(), |axis| size_name(stem, axis)) + "_max";
        Some(format!("#define {} {most} /* The caller must not pass more. */\n", file.claim(name.to_ascii_uppercase())))
    };
    axes.into_iter().filter_map(limit).collect()
}

/// `aligned_alloc`, which is what gives a workspace its alignment, takes only multiples of that.
fn allocated(param: &Param, bytes: String) -> String {
    let unit: u64 = param.alignment;
    match bytes.parse::<u64>() {
        _ if !param.is_opaque || param.described.kind == "weights" => bytes,
        Ok(known) => known.next_multiple_of(unit).to_string(),
        Err(_) => format!("({bytes} + {}) / {unit} * {unit}", unit - 1),
    }
}

impl Arguments {
    /// `wrapper` is the name that the constants and functions start with.
    pub fn new(file: &mut File, signature: &Signature, entries: &Entries, wrapper: &str, is_bare: bool) -> Arguments {
        let mut this = Arguments::default();
        let derived = Derived::new(file, signature, entries, &mut this.definitions);
        for (index, param) in signature.params.iter().enumerate() {
            let (name, stem) = (param.name.as_str(), format!("{wrapper}_{}", param.name));
            this.definitions += &limits(file, signature, index, &stem);
            let Some((buffer, passed)) = param.buffer() else {
                if let Crossing::Scalar(ty) = param.crossing {
                    this.params.push(declaration(ty, name));
                    this.passed.push(name.into());
                }
                continue;
            };
            let is_const: bool = !passed.is_written && !param.is_freed();
            let element: &str = if param.is_opaque { "void" } else { buffer.element };
            this.params.push(format!("{}{element} *{name}", if is_const { "const " } else { "" }));
            let sizes: Vec<String> = this.sizes(file, &derived, &stem, index, param, buffer);
            let pointer =
                if is_const || param.is_opaque { format!("({}){name}", buffer.pointer()) } else { name.into() };
            if is_bare {
                this.passed.push(pointer);
            } else {
                let (descriptor, extents) = (buffer.descriptor(file), this.extents(name, buffer, sizes));
                this.setup.push(format!("{descriptor} {name}_memref = {{{pointer}, {pointer}, {extents}}};"));
                this.passed.push(format!("&{name}_memref"));
            }
        }
        this
    }

    /// The buffer's sizes, each a number, a parameter or a variable. Defines what tells them to callers.
    fn sizes(
        &mut self,
        file: &mut File,
        derived: &Derived,
        stem: &str,
        index: usize,
        param: &Param,
        buffer: &Buffer,
    ) -> Vec<String> {
        let mut constant = |definitions: &mut String, what: &str, value: &str| {
            *definitions += &format!("#define {} {value}\n", file.claim(format!("{stem}_{what}").to_ascii_uppercase()))
        };
        let known = buffer.shape.iter().enumerate().filter(|&(_, &size)| size != DYNAMIC && !param.is_opaque);
        known.for_each(|(axis, size)| constant(&mut self.definitions, &format!("dim{axis}"), &size.to_string()));
        let is_static: bool = !buffer.shape.contains(&DYNAMIC);
        let width: Option<String> = buffer.element_bytes.filter(|_| buffer.layout.is_none()).map(|it| it.to_string());
        if is_static {
            let count: String = product(buffer.shape.iter().map(i64::to_string));
            (!param.is_opaque).then(|| constant(&mut self.definitions, "elements", &count));
            if let Some(width) = &width {
                constant(&mut self.definitions, "bytes", &allocated(param, product([count, width.clone()])));
            }
        }
        constant(&mut self.definitions, "alignment", &param.alignment.to_string());
        // `factors` is None once the caller has to pass a size.
        let (mut sizes, mut factors) = (Vec::new(), Some(Vec::new()));
        for (axis, &size) in buffer.shape.iter().enumerate() {
            let name: String = size_name(&param.name, axis);
            let factor: Option<String> = match derived.sizes.get(&(index, axis)) {
                _ if size != DYNAMIC => Some(size.to_string()),
                Some(expression) if param.is_opaque => Some(expression.clone()),
                Some(expression) => {
                    Some(derived.define(&file.claim(size_name(stem, axis)), expression, &mut self.definitions))
                }
                None => None,
            };
            match &factor {
                _ if size != DYNAMIC => {}
                Some(call) => self.setup.push(format!("int64_t {name} = {call};")),
                None => self.params.push(format!("int64_t {name}")),
            }
            sizes.push(if size == DYNAMIC { name } else { size.to_string() });
            factors = factors.zip(factor).map(|(before, factor)| [before, vec![factor]].concat());
        }
        if let Some((factors, width)) = factors.zip(width).filter(|_| !is_static) {
            let bytes: String = allocated(param, product(factors.into_iter().chain([width])));
            derived.define(&file.claim(format!("{stem}_bytes")), &bytes, &mut self.definitions);
        }
        sizes
    }

    /// The offset, sizes and strides of a descriptor. A pointer takes the place of a dynamic offset.
    fn extents(&mut self, name: &str, buffer: &Buffer, sizes: Vec<String>) -> String {
        let offset: i64 = buffer.layout.as_ref().map(|it| it.offset).filter(|&offset| offset != DYNAMIC).unwrap_or(0);
        let stride = |axis: usize| match buffer.layout.as_ref().map(|layout| layout.strides[axis]) {
            None => product(sizes[axis + 1..].iter().cloned()),
            Some(DYNAMIC) => {
                self.params.push(format!("int64_t {name}_stride{axis}"));
                format!("{name}_stride{axis}")
            }
            Some(stride) => stride.to_string(),
        };
        let strides: Vec<String> = (0..sizes.len()).map(stride).collect();
        if sizes.is_empty() {
            offset.to_string()
        } else {
            format!("{offset}, {{{}}}, {{{}}}", sizes.join(", "), strides.join(", "))
        }
    }
}
