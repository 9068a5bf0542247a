//! The scalar body that a named op stands for. Its custom form leaves that out, and its generic form shows it.

use super::axes::implied_maps;
use crate::dialect::{Role, Structured};
use crate::ir::{
    AffineMap, AttrKind, Builder, List, MlirVersion, Module, Op, Point, Signedness, Type, TypeKind, Value,
};

/// What the arithmetic of a body tells apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Number {
    Truth,
    Integer,
    Float,
    Complex,
}

/// Writes one body.
struct Body<'m> {
    builder: Builder<'m>,
    /// Integers are converted as unsigned.
    is_unsigned: bool,
}

impl Module {
    /// Gives each named op its body. One whose element types have no such arithmetic stays without.
    pub fn add_implied_bodies(&mut self) {
        for op in self.nested_ops(self.root()) {
            if matches!(self.role(op), Role::Structured(_)) && self.regions(op).is_empty() {
                self.add_implied_body(op);
            }
        }
    }

    fn add_implied_body(&mut self, op: Op) {
        // The body grows on an op of its own, so that a failure leaves no trace.
        let holder = self.create_op("linalg.generic", &[], &[], self.span(op));
        let region = self.add_region(holder);
        let block = self.add_block(region);
        let types = self.types_of(self.operands(op));
        let elements: List<Value> = types.iter().map(|&ty| self.add_arg(block, self.element_type(ty))).collect();
        let name = self.op_name(op).trim_start_matches("linalg.").to_owned();
        let is_unsigned = name.contains("unsigned") || self.enum_word(op, "cast") == Some("cast_unsigned");
        let (kind, role) = (self.enum_word(op, "kind").map(str::to_owned), self.role(op));
        let mut body = Body { builder: self.at(Point::End(block)), is_unsigned };
        let result = elements.split_last().and_then(|(&output, inputs)| match role {
            Role::Structured(Structured::Accumulate) => body.accumulate(&name, inputs, output),
            Role::Structured(Structured::Elementwise) => body.apply(kind.as_deref().unwrap_or(&name), inputs),
            _ if name == "fill_rng_2d" => body.random(inputs, output),
            _ if ["copy", "fill", "transpose", "broadcast"].contains(&&*name) => body.convert(*inputs.first()?, output),
            _ => None,
        });
        if let Some(result) = result {
            body.builder.op("linalg.yield", &[result], &[]);
            self.move_regions(holder, op);
            if self.version >= MlirVersion::V22 && self.attr(op, "indexing_maps").is_none() {
                self.add_default_maps(op, &name);
            }
        }
    }

    /// For the ops whose maps are an attribute, which only the custom form may leave out.
    fn add_default_maps(&mut self, op: Op, name: &str) -> Option<()> {
        let of_product = |name: &str| implied_maps(name, |_, _| Err(())).ok().flatten();
        let maps: Vec<AffineMap> = match name {
            "elementwise" => {
                let rank = self.shape(self.type_of(*self.operands(op).last()?))?.len();
                vec![AffineMap::identity(rank); self.operands(op).len()]
            }
            "matmul" | "batch_matmul" => of_product(name)?,
            // Its batch is the first loop, though the output lacks it.
            "batch_reduce_matmul" => {
                let mut maps = of_product("batch_matmul")?;
                maps.last_mut()?.results.remove(0);
                maps
            }
            _ => return None,
        };
        let maps = maps.into_iter().map(|map| self.intern_attr(AttrKind::AffineMap(map))).collect();
        self.set_attr_kind(op, "indexing_maps", AttrKind::Array(maps));
        Some(())
    }

    /// Whether the attribute belongs to the definition of a named op, though one row serves many such ops.
    pub fn is_parameter_of_named_op(&self, op: Op, attr: &str) -> bool {
        let name = self.op_name(op).trim_start_matches("linalg.");
        let has_window = ["conv_", "depthwise_", "pooling_"].iter().any(|kind| name.starts_with(kind))
            && !["conv_1d", "conv_2d", "conv_3d"].contains(&name);
        matches!(self.role(op), Role::Structured(_))
            && match attr {
                "strides" | "dilations" => has_window,
                "cast" => ["copy", "contract", "matmul", "batch_matmul", "batch_reduce_matmul"].contains(&name),
                _ => false,
            }
    }

    /// The word in an attribute such as `#linalg.type_fn<cast_signed>`.
    fn enum_word(&self, op: Op, name: &str) -> Option<&str> {
        let &AttrKind::Opaque(text) = self.kind_of_attr(op, name)? else { return None };
        self.text(text).split(['<', '>']).nth(1).map(str::trim)
    }
}

impl Body<'_> {
    fn number(&self, ty: Type) -> Option<(Number, u32)> {
        match *self.builder.module.type_kind(ty) {
            TypeKind::Int { width: 1, signedness: Signedness::Signless } => Some((Number::Truth, 1)),
            TypeKind::Int { width, signedness: Signedness::Signless } => Some((Number::Integer, width)),
            TypeKind::Index => Some((Number::Integer, 0)),
            TypeKind::Float { width, .. } => Some((Number::Float, width)),
            TypeKind::Complex(_) => Some((Number::Complex, 0)),
            _ => None,
        }
    }

    /// `value` at the type of `like`.
    fn convert(&mut self, value: Value, like: Value) -> Option<Value> {
        use Number::{Float, Integer, Truth};
        let [from, to] = [value, like].map(|value| self.builder.module.type_of(value));
        if from == to {
            return Some(value);
        }
        let signed = |names: [&'static str; 2]| names[usize::from(self.is_unsigned)];
        let name = match (self.number(from)?, self.number(to)?) {
            ((Integer, 0), (Truth | Integer, _)) => "index_cast",
            ((Integer, 0), _) | (_, (Integer, 0)) => return None,
            ((Truth | Integer, from), (Truth | Integer, to)) if from < to => signed(["extsi", "extui"]),
            ((Truth | Integer, _), (Truth | Integer, _)) => "trunci",
            ((Truth | Integer, _), (Float, _)) => signed(["sitofp", "uitofp"]),
            ((Float, _), (Truth | Integer, _)) => signed(["fptosi", "fptoui"]),
            ((Float, from), (Float, to)) if from < to => "extf",
            ((Float, from), (Float, to)) if from > to => "truncf",
            _ => return None,
        };
        Some(self.builder.value(&format!("arith.{name}"), &[value], to))
    }

    /// One of linalg's scalar functions.
    fn apply(&mut self, function: &str, operands: &[Value]) -> Option<Value> {
        use Number::{Complex, Float, Integer, Truth};
        let ty = self.builder.module.type_of(*operands.last()?);
        let name: String = match (function, self.number(ty)?.0, operands) {
            ("select", _, [_, _, _]) => "arith.select".into(),
            ("square", _, &[x]) => return self.apply("mul", &[x, x]),
            ("reciprocal", Float, &[x]) => {
                let one = self.float("1.0", ty);
                return self.apply("div", &[one, x]);
            }
            ("negf", Float, [_]) => "arith.negf".into(),
            ("abs", Float, [_]) => "math.absf".into(),
            ("ceil" | "erf" | "exp" | "floor" | "log" | "round" | "rsqrt" | "sqrt" | "tanh", Float, [_])
            | ("powf", Float, [_, _]) => format!("math.{function}"),
            ("add" | "sub" | "mul" | "div", Complex, [_, _]) => format!("complex.{function}"),
            ("add" | "sub" | "mul" | "div", Float, [_, _]) => format!("arith.{function}f"),
            ("add" | "sub" | "mul", Integer, [_, _]) => format!("arith.{function}i"),
            ("add", Truth, [_, _]) => "arith.ori".into(),
            ("mul", Truth, [_, _]) => "arith.andi".into(),
            ("div", Integer, [_, _]) => "arith.divsi".into(),
            ("div_unsigned", Integer, [_, _]) => "arith.divui".into(),
            ("max" | "max_signed" | "max_unsigned", Float, [_, _]) => "arith.maximumf".into(),
            ("min" | "min_signed" | "min_unsigned", Float, [_, _]) => "arith.minimumf".into(),
            ("max" | "max_signed" | "min" | "min_signed", Truth | Integer, [_, _]) => {
                format!("arith.{}si", &function[..3])
            }
            ("max_unsigned" | "min_unsigned", Truth | Integer, [_, _]) => format!("arith.{}ui", &function[..3]),
            _ => return None,
        };
        Some(self.builder.value(&name, operands, ty))
    }

    /// Pooling combines its input with the output. The others add a product, of inputs less their zero points.
    fn accumulate(&mut self, name: &str, inputs: &[Value], output: Value) -> Option<Value> {
        if let Some(pooling) = name.strip_prefix("pooling_") {
            let (function, input) = (pooling.split_once('_')?.1, self.convert(*inputs.first()?, output)?);
            return self.apply(if function == "sum" { "add" } else { function }, &[output, input]);
        }
        let mut factors = List::new();
        for (index, &input) in inputs.iter().take(2).enumerate() {
            let mut factor = self.convert(input, output)?;
            if let Some(&zero_point) = inputs.get(index + 2) {
                let zero_point = self.convert(zero_point, output)?;
                factor = self.apply("sub", &[factor, zero_point])?;
            }
            factors.push(factor);
        }
        let product = self.apply("mul", &factors)?;
        self.apply("add", &[output, product])
    }

    /// A linear congruential generator over the seed and both indices, scaled to lie between the bounds.
    fn random(&mut self, inputs: &[Value], output: Value) -> Option<Value> {
        let &[least, greatest, mut state] = inputs else { return None };
        let [integer, real] = [state, least].map(|value| self.builder.module.type_of(value));
        if (self.number(integer)?, self.number(real)?) != ((Number::Integer, 32), (Number::Float, 64)) {
            return None;
        }
        for axis in 0..2 {
            let ty = self.builder.module.index_type();
            let index = self.builder.op("linalg.index", &[], &[ty]);
            self.builder.module.set_int_attr(index, "dim", axis);
            let position = self.convert(self.builder.module.result(index, 0), state)?;
            let [multiplier, increment] = [1_103_515_245, 12_345].map(|it| self.builder.constant(it, integer));
            let steps = [("addi", position), ("muli", multiplier), ("addi", increment)];
            state = steps.into_iter().fold(state, |state, (name, other)| self.builder.arith(name, state, other));
        }
        let (state, range) = (self.convert(state, least)?, self.apply("sub", &[greatest, least])?);
        let (half, unit) = (self.float("2147483647.0", real), self.float("2.3283063999999999e-10", real));
        let steps = [("addf", half), ("mulf", self.apply("mul", &[range, unit])?), ("addf", least)];
        let value = steps.into_iter().fold(state, |value, (name, other)| self.builder.arith(name, value, other));
        self.convert(value, output)
    }

    fn float(&mut self, literal: &str, ty: Type) -> Value {
        let (op, literal) = (self.builder.op("arith.constant", &[], &[ty]), self.builder.module.intern(literal));
        self.builder.module.set_attr_kind(op, "value", AttrKind::Float(literal, ty));
        self.builder.module.result(op, 0)
    }
}
