//! Signatures of functions.

use super::role::Role;
use crate::ir::{Attr, AttrKind, Block, DYNAMIC, List, Module, Op, OrderedMap, Type, TypeKind, Value};

pub(crate) const ALIASING_OUTPUT: &str = "tf.aliasing_output";
/// On a parameter of an entry point: the number of the result that its buffer holds.
pub(crate) const HOLDS_RESULT: &str = "bufsat.result";
/// On a parameter: the file of constants that were moved out of the module.
pub(crate) const WEIGHTS: &str = "bufsat.weights";
/// On an external function: its implementation takes out-params in place of its static buffer results.
pub(crate) const TAKES_OUT_PARAMS: &str = "bufsat.out_params";
pub(crate) const BARE_POINTERS: &str = "llvm.bareptr";
pub(crate) const C_INTERFACE: &str = "llvm.emit_c_interface";
/// On a parameter of an entry point: it holds the temporaries.
pub(crate) const WORKSPACE: &str = "bufsat.workspace";
/// On a workspace of dynamic size: the name of the function that computes its bytes.
pub(crate) const SIZE_FUNCTION: &str = "bufsat.size_function";
/// On a parameter of such a function: what it stands for, as `"dim(arg0, 1)"` or `"arg2"`.
pub(crate) const SIZE: &str = "bufsat.size";
/// On a parameter of an entry point: the most that it is, or that its dynamic sizes are, as one number or one for each.
pub(crate) const MAX_SIZE: &str = "bufsat.max_size";

/// One side of a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Params,
    Results,
}

impl Side {
    pub fn attr_name(self) -> &'static str {
        match self {
            Side::Params => "arg_attrs",
            Side::Results => "res_attrs",
        }
    }
}

impl Module {
    /// The name of a function or global, without `@`.
    pub fn symbol_name(&self, op: Op) -> &str {
        self.str_attr(op, "sym_name").unwrap_or_default()
    }

    pub fn is_indirect_call(&self, op: Op) -> bool {
        self.op_name(op) == "func.call_indirect"
    }

    pub fn is_private(&self, symbol: Op) -> bool {
        self.str_attr(symbol, "sym_visibility") == Some("private")
    }

    /// Whether code outside the module may call the function by its name, or by that of its C interface.
    pub fn is_exported(&self, function: Op) -> bool {
        !self.is_private(function) || self.attr(function, C_INTERFACE).is_some()
    }

    /// Whether its memrefs cross as plain pointers, so that their types must say all the rest.
    pub fn takes_bare_pointers(&self, function: Op) -> bool {
        self.attr(function, BARE_POINTERS).is_some()
    }

    /// What a plain pointer could not carry, if the type is such a memref.
    pub fn bare_pointer_obstacle(&self, ty: Type) -> Option<String> {
        let memref = self.memref(ty)?;
        let dynamic = |numbers: &[i64]| numbers.iter().position(|&number| number == DYNAMIC);
        Some(match (dynamic(memref.sizes()), self.strided(memref)) {
            _ if memref.shape.is_none() => "whose rank is dynamic".into(),
            (Some(axis), _) => format!("whose size along axis {axis} is dynamic"),
            (None, None) => "whose layout has no strides".into(),
            (None, Some(layout)) if layout.offset == DYNAMIC => "whose offset is dynamic".into(),
            (None, Some(layout)) => format!("whose stride along axis {} is dynamic", dynamic(&layout.strides)?),
        })
    }

    /// The block of the module that becomes one object file.
    pub fn top_block(&self) -> Block {
        let file: Block = self.entry_block(self.root(), 0).expect("a file has a block");
        let only = self.first_op(file).filter(|&op| self.next_op(op).is_none() && self.role(op) == Role::Module);
        only.and_then(|op| self.entry_block(op, 0)).unwrap_or(file)
    }

    /// Whether the parameter has the attribute `name`, whatever its value.
    pub fn param_has(&self, function: Op, index: usize, name: &str) -> bool {
        self.signature_attr(function, Side::Params, index, name).is_some()
    }

    /// The result that the program asks to have in the parameter's buffer.
    pub fn aliased_output(&self, function: Op, param: usize) -> Option<usize> {
        usize::try_from(self.as_int(self.signature_attr(function, Side::Params, param, ALIASING_OUTPUT)?)?).ok()
    }

    /// What the program states to be the most for a parameter of an entry point, or for one of its dynamic axes.
    pub fn max_size(&self, function: Op, param: usize, axis: Option<usize>) -> Option<i64> {
        let stated: Attr =
            self.signature_attr(function, Side::Params, param, MAX_SIZE).filter(|_| self.is_exported(function))?;
        let AttrKind::Array(each) = self.attr_kind(stated) else { return self.as_int(stated) };
        let before: &[i64] = self.shape(self.signature(function).0[param]).unwrap_or(&[]).get(..axis.unwrap_or(0))?;
        self.as_int(*each.get(before.iter().filter(|&&size| size == DYNAMIC).count())?)
    }

    pub fn is_external(&self, function: Op) -> bool {
        self.entry_block(function, 0).is_none()
    }

    /// The types of the parameters and of the results.
    pub fn signature(&self, function: Op) -> (&[Type], &[Type]) {
        self.function_type(function).map_or((&[], &[]), |ty| self.sides(ty))
    }

    pub fn function_type(&self, function: Op) -> Option<Type> {
        if let AttrKind::Type(ty) = self.kind_of_attr(function, "function_type")? { Some(*ty) } else { None }
    }

    /// The types of the parameters and of the results in a function type.
    pub fn sides(&self, ty: Type) -> (&[Type], &[Type]) {
        match self.type_kind(ty) {
            TypeKind::Function { inputs, results } => (inputs, results),
            _ => (&[], &[]),
        }
    }

    /// The type of every function. Their bodies are not visited.
    pub fn function_types(&self) -> OrderedMap<Op, Type> {
        let (mut types, mut pending) = (OrderedMap::default(), vec![self.root()]);
        while let Some(op) = pending.pop() {
            match self.role(op) {
                Role::Function => types.extend(self.function_type(op).map(|ty| (op, ty))),
                _ => pending.extend(self.blocks_in(op).flat_map(|block| self.ops_in(block))),
            }
        }
        types
    }

    /// Sets the function's type alone. Stages use a `SignatureEdit`.
    pub fn set_signature(&mut self, function: Op, inputs: Vec<Type>, results: Vec<Type>) {
        let ty = self.intern_type(TypeKind::Function { inputs, results });
        self.set_attr_kind(function, "function_type", AttrKind::Type(ty));
    }

    /// Empty for an external function.
    pub fn params(&self, function: Op) -> &[Value] {
        self.entry_block(function, 0).map_or(&[], |entry| self.args(entry))
    }

    pub fn returns(&self, function: Op) -> List<Op> {
        self.blocks_in(function)
            .filter_map(|block| self.last_op(block))
            .filter(|&op| self.role(op) == Role::Return)
            .collect()
    }

    /// The attribute `name` of one parameter or result.
    pub fn signature_attr(&self, function: Op, side: Side, index: usize, name: &str) -> Option<Attr> {
        self.entry(*self.array_attr(function, side.attr_name()).get(index)?, name)
    }

    /// Sets the attribute `name` of some parameters or results, or with None removes it.
    pub fn set_signature_attr_at(
        &mut self,
        function: Op,
        side: Side,
        name: &str,
        changes: impl IntoIterator<Item = (usize, Option<Attr>)>,
    ) {
        let mut dictionaries = None;
        for (index, attr) in changes {
            if self.signature_attr(function, side, index, name) == attr {
                continue;
            }
            let dictionary = &mut dictionaries.get_or_insert_with(|| self.signature_attrs(function, side))[index];
            *dictionary = self.with_entry(*dictionary, name, attr);
        }
        if let Some(dictionaries) = dictionaries {
            self.set_signature_attrs(function, side, &dictionaries);
        }
    }

    /// A dictionary with the entry `name` set or removed. None stands for an empty one.
    pub fn with_entry(&mut self, dictionary: Option<Attr>, name: &str, attr: Option<Attr>) -> Option<Attr> {
        let mut entries = match dictionary.map(|dictionary| self.attr_kind(dictionary)) {
            Some(AttrKind::Dictionary(entries)) => entries.clone(),
            _ => Vec::new(),
        };
        let key = self.intern(name);
        match (entries.iter().position(|entry| entry.0 == key), attr) {
            (Some(at), Some(attr)) => entries[at].1 = attr,
            (Some(at), None) => _ = entries.remove(at),
            (None, _) => entries.extend(attr.map(|attr| (key, attr))),
        }
        (!entries.is_empty()).then(|| self.intern_attr(AttrKind::Dictionary(entries)))
    }

    /// Removes the attributes of these names from all parameters or results.
    pub fn remove_signature_attrs(&mut self, function: Op, side: Side, names: &[&str]) {
        let old: List<Option<Attr>> = self.signature_attrs(function, side);
        let without = |dictionary: &Option<Attr>| {
            let AttrKind::Dictionary(mut entries) = self.attr_kind((*dictionary)?).clone() else { return *dictionary };
            entries.retain(|&(name, _)| !names.contains(&self.str(name)));
            (!entries.is_empty()).then(|| self.intern_attr(AttrKind::Dictionary(entries)))
        };
        let new: List<Option<Attr>> = old.iter().map(without).collect();
        if new != old {
            self.set_signature_attrs(function, side, &new);
        }
    }

    /// Per parameter or result of the function's type, its dictionary of attributes if it has any.
    pub fn signature_attrs(&self, function: Op, side: Side) -> List<Option<Attr>> {
        let (inputs, results) = self.signature(function);
        let count = if side == Side::Params { inputs.len() } else { results.len() };
        let given = self.array_attr(function, side.attr_name());
        let is_filled =
            |attr: &Attr| !matches!(self.attr_kind(*attr), AttrKind::Dictionary(entries) if entries.is_empty());
        (0..count).map(|index| given.get(index).copied().filter(is_filled)).collect()
    }

    pub fn set_signature_attrs(&mut self, function: Op, side: Side, dictionaries: &[Option<Attr>]) {
        if dictionaries.iter().all(Option::is_none) {
            self.remove_attr(function, side.attr_name());
        } else {
            let empty = self.intern_attr(AttrKind::Dictionary(Vec::new()));
            let items = dictionaries.iter().map(|dictionary| dictionary.unwrap_or(empty)).collect();
            self.set_attr_kind(function, side.attr_name(), AttrKind::Array(items));
        }
    }
}
