//! Functions and globals, and the ops that name them.

use super::checker::Checker;
use super::errors::error_at;
use crate::diagnostic::{Result, nearest};
use crate::dialect::Role;
use crate::ir::{Attr, AttrKind, Op, Type, TypeKind};

/// The search for a likely name is quadratic in its length.
const LONGEST_SUGGESTED: usize = 100;

impl Checker<'_> {
    /// The op of the given role that the attribute names.
    fn lookup(&self, attr: &str, role: Role, noun: &str) -> Result<Op> {
        let (module, name) = (self.module, self.module.name_attr(self.op, attr));
        for table in module.ancestors(self.op) {
            if let Some(&found) =
                name.and_then(|name| self.symbols.0.get(&(name, table))).filter(|&&op| module.role(op) == role)
            {
                return Ok(found);
            }
            if module.role(table) == Role::Module {
                break;
            }
        }
        let name = name.map_or("", |name| module.str(name));
        let mut others: Vec<&str> =
            self.symbols.0.values().filter(|&&op| module.role(op) == role).map(|&op| module.symbol_name(op)).collect();
        others.retain(|&other| other != name && other.len().max(name.len()) <= LONGEST_SUGGESTED);
        others.sort_unstable();
        let help = match nearest(name, others).filter(|other| strsim::damerau_levenshtein(name, other) <= 2) {
            Some(meant) => format!("did you mean `@{meant}`?"),
            None => "define or declare it in the same module".to_owned(),
        };
        Err(error_at(module, self.op, format!("there is no {noun} `@{name}`")).with_help(help))
    }

    fn stated_type(&self, op: Op, attr: &str) -> Option<Type> {
        if let &AttrKind::Type(ty) = self.module.kind_of_attr(op, attr)? { Some(ty) } else { None }
    }

    fn symbol(&self) -> Result<()> {
        let owner = self.module.role(self.module.block_owner(self.module.block_of(self.op)));
        self.require(matches!(owner, Role::Module | Role::Unknown | Role::Described), "to stand directly in a module")?;
        let is_known =
            matches!(self.module.str_attr(self.op, "sym_visibility"), None | Some("public" | "private" | "nested"));
        self.require(is_known, "a visibility of \"public\", \"private\" or \"nested\"")
    }

    pub(super) fn function(&self) -> Result<()> {
        let (module, op) = (self.module, self.op);
        let kind = self.stated_type(op, "function_type").map(|ty| module.type_kind(ty));
        self.require(matches!(kind, Some(TypeKind::Function { .. })), "a function type in `function_type`")?;
        self.symbol()?;
        let (inputs, results) = module.signature(op);
        for (attr, side) in
            [("arg_attrs", inputs), ("res_attrs", results)].into_iter().filter(|side| module.attr(op, side.0).is_some())
        {
            let items = module.array_attr(op, attr);
            let are_dictionaries = items.iter().all(|&item| matches!(module.attr_kind(item), AttrKind::Dictionary(_)));
            self.require(are_dictionaries && items.len() == side.len(), "one dictionary of attributes for each type")?;
        }
        module
            .array_attr(op, "arg_attrs")
            .iter()
            .zip(inputs)
            .try_for_each(|(&attrs, &ty)| self.parameter(attrs, ty))?;
        if !module.is_external(op) {
            let message =
                |named: &str, stated: &str| format!("the body takes {named}, but the function's type says {stated}");
            return self.match_types(op, module.params(op), inputs, message);
        }
        if matches!(module.str_attr(op, "sym_visibility"), None | Some("public")) {
            return Err(self
                .error("without a body cannot be public")
                .with_help("write `func.func private`, or add a body"));
        }
        Ok(())
    }

    /// The attributes that bufferization reads.
    fn parameter(&self, attrs: Attr, ty: Type) -> Result<()> {
        let (module, rank) = (self.module, self.module.shape(ty).map(<[i64]>::len));
        let check = |name, need: &str, fits: &dyn Fn(Attr) -> bool| match module.entry(attrs, name) {
            Some(attr) if !fits(attr) => Err(self.error(format_args!("needs `{name}` to be {need}"))),
            _ => Ok(()),
        };
        let is_access = |attr| match *module.attr_kind(attr) {
            AttrKind::String(word) => matches!(module.str(word), "none" | "read" | "write" | "read-write"),
            _ => false,
        };
        check("bufferization.writable", "`true` or `false`", &|attr| module.as_int(attr).is_some())?;
        check("bufferization.access", r#""none", "read", "write" or "read-write""#, &is_access)?;
        check("bufferization.buffer_layout", "a layout of its parameter's rank", &|attr| {
            let strides = module.source_map.strided_attrs.get(&attr).map(|strided| strided.strides.len());
            match strides.or(module.as_map(attr).map(|map| map.dims as usize)) {
                Some(dims) => rank == Some(dims) || !module.is_tensor_type(ty),
                None => matches!(module.attr_kind(attr), AttrKind::Opaque(_)),
            }
        })
    }

    fn match_call(&self, callee: &str, inputs: &[Type], results: &[Type]) -> Result<()> {
        let passes = |given: &str, taken: &str| format!("this call passes {given}, but `{callee}` takes {taken}");
        self.match_types(self.op, self.groups.named("args"), inputs, passes)?;
        let expects =
            |expected: &str, given: &str| format!("this call expects {expected}, but `{callee}` returns {given}");
        self.match_types(self.op, self.module.results(self.op), results, expects)
    }

    pub(super) fn call(&self) -> Result<()> {
        let callee = self.lookup("callee", Role::Function, "function")?;
        let (inputs, results) = self.module.signature(callee);
        self.match_call(&["@", self.module.symbol_name(callee)].concat(), inputs, results)
    }

    pub(super) fn call_indirect(&self) -> Result<()> {
        let TypeKind::Function { inputs, results } = self.module.type_kind(self.ty("callee")) else { return Ok(()) };
        self.match_call(&self.module.value_text(self.groups.named("callee")[0]), inputs, results)
    }

    pub(super) fn function_value(&self) -> Result<()> {
        self.has_type_of(self.lookup("value", Role::Function, "function")?, "function_type")
    }

    /// The op's result has the type that `symbol` states in `attr`.
    fn has_type_of(&self, symbol: Op, attr: &str) -> Result<()> {
        let message = |used: &str, stated: &str| {
            format!("this expects {used}, but `@{}` is {stated}", self.module.symbol_name(symbol))
        };
        self.match_types(self.op, self.module.results(self.op), self.stated_type(symbol, attr).as_slice(), message)
    }

    pub(super) fn returned(&self) -> Result<()> {
        let (module, function) = (self.module, self.module.block_owner(self.module.block_of(self.op)));
        if module.role(function) != Role::Function {
            return Err(self.error("must stand directly in a `func.func`"));
        }
        let message = |given: &str, stated: &str| {
            format!("this returns {given}, but `@{}` returns {stated}", module.symbol_name(function))
        };
        self.match_types(self.op, module.operands(self.op), module.signature(function).1, message)
    }

    pub(super) fn global(&self) -> Result<()> {
        let module = self.module;
        let ty = self
            .stated_type(self.op, "type")
            .filter(|&ty| module.memref(ty).is_some() && module.element_count(ty).is_some());
        let ty = ty.ok_or_else(|| self.error("needs a memref type with a static shape"))?;
        let fits = match module.kind_of_attr(self.op, "initial_value") {
            Some(&AttrKind::Elements(_, given)) => {
                module.shape(given) == module.shape(ty) && module.element_type(given) == module.element_type(ty)
            }
            kind => matches!(kind, None | Some(AttrKind::Unit | AttrKind::Opaque(_))),
        };
        self.require(fits, "an initial value of its own shape and element type")?;
        self.symbol()
    }

    pub(super) fn get_global(&self) -> Result<()> {
        self.has_type_of(self.lookup("name", Role::Global, "global")?, "type")
    }
}
