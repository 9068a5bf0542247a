//! The `arith` ops on buffers. A constant tensor becomes a constant global.

use crate::dialect::constants::{elements_text, key};
use crate::dialect::form::{Contents, Effect, Form, Relation};
use crate::dialect::lowering::Lowering;
use crate::dialect::notes;
use crate::dialect::role::Role;
use crate::dialect::row::{CAST, Row, ops};
use crate::ir::{Attr, AttrKind, MemRef, Module, Op, Point, Set, Signedness, Type, TypeKind, Value};

pub(in crate::dialect) const OPS: &[Row] = &[
    ops("constant", Role::Constant, "#value -> result &constant", "$attrs $typed(value)").on_tensors(&Form {
        contents: |_, _| Contents::Constant,
        lower: lower_constant,
        ..Form::READER
    }),
    ops("index_cast", Role::Pure, "source -> result &same_shape &index_cast", CAST).on_tensors(&Form {
        effect: |_, _| Effect::view(Relation::Reshaped),
        result_type: index_cast_type,
        ..Form::READER
    }),
];

fn index_cast_type(module: &mut Module, op: Op, _: usize, source: Type) -> Option<Type> {
    let element = module.element_type(module.type_of(module.result(op, 0)));
    Some(module.memref_type(MemRef { element, ..module.memref(source)?.clone() }))
}

/// For an op with one ranked result, each of whose elements it computes from those of its operands.
pub(in crate::dialect) const POINTWISE: Form = Form { applies: is_pointwise, lower: lower_pointwise, ..Form::READER };

fn is_pointwise(module: &Module, op: Op) -> bool {
    let (&[result], Some(&first)) = (module.results(op), module.operands(op).first()) else { return false };
    let name = module.op_name(op);
    let applies = match module.role(op) {
        Role::Select => module.is_tensor(first),
        Role::Pure | Role::Guarded => {
            name.starts_with("arith.") || name.starts_with("math.") || name == "tensor.bitcast"
        }
        _ => false,
    };
    let is_ranked = |&value: &Value| module.is_tensor(value) && module.shape(module.type_of(value)).is_some();
    applies && is_ranked(&result) && module.operands(op).iter().all(is_ranked)
}

/// The op moves into a `linalg.generic`, where it works on elements.
fn lower_pointwise(to: &mut Lowering, op: Op) {
    let (inputs, result) = (to.module.operands(op).to_vec(), to.module.result(op, 0));
    let sizes = to.before(op).sizes(inputs[0]);
    let output = to.alloc_result(op, &sizes);
    let generic = to.before(op).pointwise(&inputs, output);
    let module = &mut *to.module;
    module.replace_uses(result, output);
    let region = module.add_region(generic);
    let body = module.add_block(region);
    for buffer in inputs.iter().chain([&output]) {
        module.add_arg(body, module.element_type(module.type_of(*buffer)));
    }
    let elements = module.args(body).to_vec();
    let (from, onto) = (module.type_of(elements[0]), module.type_of(elements[inputs.len()]));
    module.set_operands(op, &elements[..inputs.len()]);
    module.set_type(result, onto);
    module.set_value_name(result, None);
    module.place(op, Point::End(body));
    let end = module.at(Point::End(body)).op("linalg.yield", &[result], &[]);
    if module.op_name(op) == "tensor.bitcast" {
        // `arith` has no integers with a sign, and LLVM drops a cast between integers of one width.
        let [plain_from, plain_onto] = [from, onto].map(|ty| match *module.type_kind(ty) {
            TypeKind::Int { width, .. } => module.int_type(width),
            _ => ty,
        });
        let cast = "builtin.unrealized_conversion_cast";
        let steps = [(cast, plain_from), ("arith.bitcast", plain_onto), (cast, onto)];
        let bits = steps.into_iter().fold(elements[0], |value, (name, ty)| match module.type_of(value) == ty {
            true => value,
            false => module.before(end).value(name, &[value], ty),
        });
        to.replace(op, bits);
    }
}

/// The one element of `dense<number>`.
fn splat_element(module: &mut Module, value: Attr, element: Type) -> Option<Attr> {
    let number = elements_text(module, value)?.strip_prefix("dense<")?.strip_suffix('>')?.trim();
    // A list or a string of bytes may be a model's weights.
    let number = Some(number).filter(|number| !number.starts_with(['[', '"']))?.to_owned();
    let kind = match (module.type_kind(element), number.as_str()) {
        (TypeKind::Float { .. }, _) if number.contains('.') && number.parse::<f64>().is_ok() => {
            AttrKind::Float(module.intern(&number), element)
        }
        (TypeKind::Index | TypeKind::Int { signedness: Signedness::Signless, .. }, _) => {
            AttrKind::Int(number.parse().ok()?, element)
        }
        _ => return None,
    };
    Some(module.intern_attr(kind))
}

fn lower_constant(to: &mut Lowering, op: Op) {
    let (module, constants) = (&mut *to.module, &mut to.constants);
    let Some(value) = module.remove_attr(op, "value") else { return };
    let (buffer, outermost) = (module.result(op, 0), module.root());
    let ty = module.type_of(buffer);
    let owner = module.ancestors(op).find(|&owner| module.role(owner) == Role::Module).unwrap_or(outermost);
    let table = module.entry_block(owner, 0).expect("a module has a block");
    if constants.scanned.insert(table) {
        constants.scan(module, table, to.alignment);
    }
    let key = key(module, table, ty, value);
    let known =
        constants.globals.get(&key).filter(|known| elements_text(module, known.0) == elements_text(module, value));
    let name = known.map(|known| known.1).unwrap_or_else(|| {
        let name = constants.unused_name(module, ty);
        let global = module.create_op("memref.global", &[], &[], module.span(op));
        // mlir-opt puts each new global first.
        let earlier = constants.latest.insert(table, global).filter(|_| !to.mimics);
        module.place(global, earlier.map_or(Point::Start(table), Point::After));
        module.set_attr_kind(global, "sym_name", AttrKind::String(name));
        module.set_string_attr(global, "sym_visibility", "private");
        module.set_attr_kind(global, "type", AttrKind::Type(ty));
        module.set_attr(global, "initial_value", value);
        module.set_attr_kind(global, "constant", AttrKind::Unit);
        module.set_attr_kind(global, notes::CONSTANT, AttrKind::Unit);
        if to.alignment > 0 {
            module.set_int_attr(global, "alignment", to.alignment as i64);
        }
        constants.globals.insert(key, (value, name));
        name
    });
    module.rename_op(op, "memref.get_global");
    module.set_attr_kind(op, "name", AttrKind::SymbolRef(smallvec::smallvec![name]));
    if let Some(element) = splat_element(module, value, module.element_type(ty)) {
        constants.splats.insert(buffer, element);
    }
}

impl Module {
    /// Erases the globals that were made for constants whose every use has since become a fill, or gone.
    pub fn erase_unused_constants(&mut self) {
        let (mut unused, mut used) = (Vec::new(), Set::default());
        for op in self.nested_ops(self.root()) {
            match self.role(op) {
                Role::Global if self.attr(op, notes::CONSTANT).is_some() => unused.push(op),
                Role::GetGlobal => used.extend(self.name_attr(op, "name")),
                _ => {}
            }
        }
        unused.retain(|&global| self.name_attr(global, "sym_name").is_some_and(|name| !used.contains(&name)));
        unused.into_iter().for_each(|global| self.erase(global));
    }
}
