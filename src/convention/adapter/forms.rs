//! Runs the code of a convention. Each function checks its arguments, so that what it builds is valid.

use super::frame::{Frame, Result};
use crate::convention::instance::Datum;
use crate::convention::rules::code::{Code, CodeKind, Form};
use crate::convention::rules::convention::Place;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::function::Side;
use crate::dialect::views::{Extent, Slice};
use crate::ir::{DYNAMIC, Layout, List, MemRef, Shape, Type, Value};

/// A list that code makes has at most this many items.
const LONGEST_LIST: i64 = 1024;

const NOTHING: Datum = Datum::List(Vec::new());

impl Frame<'_, '_> {
    /// Runs the code of its place.
    pub fn run(&mut self) -> Result<()> {
        for code in &self.instance.convention.code[self.place as usize] {
            self.line = code.line;
            match &code.kind {
                CodeKind::Mlir(pieces) => self.insert_ops(pieces, Self::evaluate)?,
                _ => _ = self.evaluate(code)?,
            }
        }
        Ok(())
    }

    pub fn evaluate(&mut self, code: &Code) -> Result<Datum> {
        self.line = code.line;
        match &code.kind {
            CodeKind::Number(number) => Ok(Datum::Number(*number)),
            CodeKind::Name(name) => {
                self.lookup(name).map_or_else(|| self.fault(format!("`{name}` is not known here")), Ok)
            }
            CodeKind::Let(name, value) => {
                let datum: Datum = self.evaluate(value)?;
                self.names.insert(format!("%{name}"), datum);
                Ok(NOTHING)
            }
            CodeKind::Mlir(pieces) => self.parse_type(pieces, Self::evaluate).map(Datum::Type),
            CodeKind::Call(form, arguments) => {
                let arguments: Vec<Datum> =
                    arguments.iter().map(|argument| self.evaluate(argument)).collect::<Result<_>>()?;
                self.line = code.line;
                self.call(*form, &arguments).map_err(|mut fault| {
                    fault.message = format!("in `{}`: {}", form.name(), fault.message);
                    fault
                })
            }
        }
    }

    fn call(&mut self, form: Form, arguments: &[Datum]) -> Result<Datum> {
        let first: &Datum = arguments.first().unwrap_or(const { &NOTHING });
        let numbers = |sizes: &[i64]| Datum::List(sizes.iter().copied().map(Datum::Number).collect());
        Ok(match form {
            Form::List => Datum::List(arguments.iter().flat_map(Datum::items).cloned().collect()),
            Form::Nth => first.items()[self.position(&arguments[1], first.items().len())?].clone(),
            Form::Reverse => Datum::List(first.items().iter().rev().cloned().collect()),
            Form::Repeat => Datum::List(vec![arguments[1].clone(); self.position(first, LONGEST_LIST as usize)?]),
            Form::Length => Datum::Number(first.items().len() as i64),
            Form::Dynamic => {
                Datum::List(first.items().iter().filter(|item| !matches!(item, Datum::Number(0..))).cloned().collect())
            }
            Form::Fill => {
                let mut given = arguments[1].items().iter();
                let filled = first
                    .items()
                    .iter()
                    .map(|item| if *item == Datum::Number(DYNAMIC) { given.next().unwrap_or(item) } else { item });
                Datum::List(filled.cloned().collect())
            }
            Form::Add => self.arithmetic("addi", i64::checked_add, first, &arguments[1])?,
            Form::Subtract => self.arithmetic("subi", i64::checked_sub, first, &arguments[1])?,
            Form::Multiply => self.arithmetic("muli", i64::checked_mul, first, &arguments[1])?,
            Form::Product => first
                .items()
                .iter()
                .try_fold(Datum::Number(1), |all, next| self.arithmetic("muli", i64::checked_mul, &all, next))?,
            Form::Index => {
                Datum::List(first.items().iter().map(|item| self.index(item).map(Datum::Value)).collect::<Result<_>>()?)
            }
            Form::Rank => Datum::Number(self.memref(first)?.sizes().len() as i64),
            Form::Shape => numbers(self.memref(first)?.sizes()),
            Form::ElementType => Datum::Type(self.memref(first)?.element),
            Form::ElementCount => {
                let sizes: Datum = numbers(self.memref(first)?.sizes());
                self.call(Form::Product, &[sizes])?
            }
            Form::WithShape => Datum::Type(self.with_shape(first, &arguments[1])?),
            Form::Identity => Datum::Type(self.with_shape(first, &numbers(self.memref(first)?.sizes()))?),
            Form::Strided => {
                let ty: Type = self.builder.module.memref_type(self.memref(first)?);
                Datum::Type(self.builder.module.with_dynamic_layout(ty))
            }
            Form::Arg => self.at_call(Side::Params, first)?,
            Form::Result => self.at_call(Side::Results, first)?,
            Form::Sizes => {
                let buffer: Value = self.buffer(first)?;
                Datum::List(
                    self.builder
                        .sizes(buffer)
                        .iter()
                        .map(|size| size.value().map_or(Datum::Number(size.number()), Datum::Value))
                        .collect(),
                )
            }
            Form::Alloc => Datum::Value(self.alloc(first, &arguments[1])?),
            Form::Duplicate => {
                Datum::Value(self.buffer(first).map(|buffer| self.builder.duplicate(buffer, DEFAULT_ALIGNMENT))?)
            }
            Form::Cast => Datum::Value(self.cast(first, &arguments[1])?),
            Form::Reshape => Datum::Value(self.reshape(first, &arguments[1])?),
            Form::Slice => Datum::Value(self.slice(first, &arguments[1], &arguments[2])?),
            Form::Copy => self.copy(first, &arguments[1]).map(|()| NOTHING)?,
            Form::LoadAll => {
                let (buffer, count) = self.small_buffer(first)?;
                Datum::List(
                    (0..count).map(|position| Datum::Value(self.builder.load_element(buffer, position))).collect(),
                )
            }
            Form::StoreAll => self.store_all(first, &arguments[1]).map(|()| NOTHING)?,
        })
    }

    fn position(&self, datum: &Datum, count: usize) -> Result<usize> {
        match *datum {
            Datum::Number(number) if (0..count as i64).contains(&number) => Ok(number as usize),
            _ => self.expected(&format!("a number below {count}"), datum),
        }
    }

    fn index(&mut self, datum: &Datum) -> Result<Value> {
        let index: Type = self.builder.module.index_type();
        let value: Value = self.value(datum, index)?;
        if self.builder.module.is_index(value) { Ok(value) } else { self.expected("an index", &Datum::Value(value)) }
    }

    fn extents(&mut self, list: &Datum) -> Result<List<Extent>> {
        let extent = |item: &Datum| match *item {
            Datum::Number(number @ 0..) => Ok(Extent::Static(number)),
            Datum::Number(_) => self.expected("a size or an offset", item),
            _ => self.index(item).map(Extent::Dynamic),
        };
        list.items().iter().map(extent).collect()
    }

    /// An unknown size of a type gives an unknown one.
    fn arithmetic(&mut self, op: &str, fold: fn(i64, i64) -> Option<i64>, a: &Datum, b: &Datum) -> Result<Datum> {
        match (a, b) {
            (Datum::Number(DYNAMIC), _) | (_, Datum::Number(DYNAMIC)) => Ok(Datum::Number(DYNAMIC)),
            (&Datum::Number(a), &Datum::Number(b)) => {
                fold(a, b).map_or_else(|| self.fault("the number overflows"), |number| Ok(Datum::Number(number)))
            }
            _ => {
                let (a, b) = (self.index(a)?, self.index(b)?);
                Ok(Datum::Value(self.builder.arith(op, a, b)))
            }
        }
    }

    /// Of a type, or of a value.
    fn memref(&self, datum: &Datum) -> Result<MemRef> {
        let module = &*self.builder.module;
        let memref: Option<&MemRef> = match *datum {
            Datum::Type(ty) => module.memref(ty),
            Datum::Value(value) => module.memref_of(value),
            Datum::Number(_) | Datum::Text(_) | Datum::Term(_) | Datum::List(_) => None,
        };
        memref
            .filter(|memref| memref.shape.is_some())
            .cloned()
            .map_or_else(|| self.expected("a ranked memref", datum), Ok)
    }

    fn buffer(&mut self, datum: &Datum) -> Result<Value> {
        let index: Type = self.builder.module.index_type();
        let value: Value = self.value(datum, index)?;
        self.memref(&Datum::Value(value)).map(|_| value)
    }

    fn small_buffer(&mut self, datum: &Datum) -> Result<(Value, u64)> {
        let buffer: Value = self.buffer(datum)?;
        let count = self
            .builder
            .module
            .element_count(self.builder.module.type_of(buffer))
            .filter(|&count| count <= LONGEST_LIST as u64);
        count.map_or_else(|| self.expected("a small buffer of static size", datum), |count| Ok((buffer, count)))
    }

    fn with_shape(&mut self, like: &Datum, sizes: &Datum) -> Result<Type> {
        let size = |size: &Datum| match *size {
            Datum::Number(size @ (DYNAMIC | 0..)) => Ok(size),
            Datum::Term(_) | Datum::Value(_) => Ok(DYNAMIC),
            _ => self.expected("a size", size),
        };
        let shape: Option<Shape> = Some(sizes.items().iter().map(size).collect::<Result<_>>()?);
        Ok(self.builder.module.memref_type(MemRef { shape, layout: Layout::Identity, ..self.memref(like)? }))
    }

    fn at_call(&mut self, side: Side, index: &Datum) -> Result<Datum> {
        let index: usize = self.position(index, self.signature[side as usize].len())?;
        match (side, self.place) {
            (Side::Params, _) | (Side::Results, Place::CallerAfter) => {
                Ok(Datum::Value((self.scope)(self.builder.module, side, index)))
            }
            (Side::Results, _) => self.fault("only `caller-after` has the call's results"),
        }
    }

    fn alloc(&mut self, like: &Datum, sizes: &Datum) -> Result<Value> {
        let memref: MemRef = self.memref(like)?;
        if sizes.items().len() != memref.sizes().len() {
            return self.expected(&format!("{} size(s), one per axis", memref.sizes().len()), sizes);
        }
        let dynamic = sizes.items().iter().zip(memref.sizes()).filter(|(_, size)| **size == DYNAMIC);
        let sizes: List<Value> = dynamic.map(|(size, _)| self.index(size)).collect::<Result<_>>()?;
        let ty: Type = self.builder.module.memref_type(MemRef { layout: Layout::Identity, ..memref });
        Ok(self.builder.alloc(ty, &sizes, DEFAULT_ALIGNMENT))
    }

    fn cast(&mut self, datum: &Datum, ty: &Datum) -> Result<Value> {
        let &Datum::Type(to) = ty else { return self.expected("a type", ty) };
        let value: Value = self.value(datum, to)?;
        let (module, from) = (&*self.builder.module, self.builder.module.type_of(value));
        let is_possible: bool =
            from == to || module.can_cast(from, to) || self.builder.module.join_types(from, to).is_some();
        if !is_possible {
            return self
                .expected(&format!("what can be cast to {}", ty.describe(self.builder.module)), &Datum::Value(value));
        }
        Ok(self.builder.convert(value, to))
    }

    fn reshape(&mut self, source: &Datum, sizes: &Datum) -> Result<Value> {
        let buffer: Value = self.buffer(source)?;
        let (memref, ty, sizes) =
            (self.memref(&Datum::Value(buffer))?, self.with_shape(&Datum::Value(buffer), sizes)?, self.extents(sizes)?);
        let module = &*self.builder.module;
        let is_whole: bool =
            module.element_count(ty).is_some_and(|count| Some(count) == module.element_count(module.type_of(buffer)));
        let shape: Shape = sizes.iter().map(|size| size.number()).collect();
        // The memory stages see through these better than through a reinterpretation.
        let regrouped: Option<Value> = match (memref.sizes().len(), shape.len()) {
            _ if !is_whole => None,
            _ if memref.sizes() == &shape[..] => Some(buffer),
            (rank @ 2.., 1) => self.builder.collapse(buffer, &vec![(0..rank).collect()], &shape),
            (1, rank @ 2..) => self.builder.expand(buffer, &vec![(0..rank).collect()], &sizes),
            _ => None,
        };
        match regrouped {
            Some(view) => Ok(view),
            None if memref.layout == Layout::Identity => Ok(self.builder.reinterpret(buffer, ty, &sizes)),
            None => self.expected("a buffer of the identity layout", source),
        }
    }

    fn slice(&mut self, source: &Datum, offsets: &Datum, sizes: &Datum) -> Result<Value> {
        let (buffer, offsets, sizes) = (self.buffer(source)?, self.extents(offsets)?, self.extents(sizes)?);
        let whole: Shape = self.memref(&Datum::Value(buffer))?.shape.unwrap_or_default();
        let fits = |axis: usize| {
            [offsets[axis].number(), sizes[axis].number(), whole[axis]].contains(&DYNAMIC)
                || sizes[axis].number() <= whole[axis] - offsets[axis].number()
        };
        if offsets.len() != whole.len() || sizes.len() != whole.len() || !(0..whole.len()).all(fits) {
            return self.fault("it takes an offset and a size per axis, within the buffer");
        }
        let shape: Shape = sizes.iter().map(|size| size.number()).collect();
        let slice = Slice { strides: List::from_elem(Extent::Static(1), sizes.len()), offsets, sizes };
        self.builder.subview(buffer, &slice, &shape).map_or_else(|| self.expected("a strided buffer", source), Ok)
    }

    fn copy(&mut self, source: &Datum, target: &Datum) -> Result<()> {
        let (source, target) = (self.buffer(source)?, self.buffer(target)?);
        let (from, to) = (self.memref(&Datum::Value(source))?, self.memref(&Datum::Value(target))?);
        let agrees = |(&a, &b): (&i64, &i64)| a == b || a.min(b) == DYNAMIC;
        if from.element != to.element
            || from.sizes().len() != to.sizes().len()
            || !from.sizes().iter().zip(to.sizes()).all(agrees)
        {
            return self.expected(
                &format!("a target like {}", Datum::Value(source).describe(self.builder.module)),
                &Datum::Value(target),
            );
        }
        self.builder.copy(source, target);
        Ok(())
    }

    fn store_all(&mut self, elements: &Datum, target: &Datum) -> Result<()> {
        let ((buffer, count), element) = (self.small_buffer(target)?, self.memref(target)?.element);
        for (item, position) in elements.items().iter().zip(0..) {
            let value: Value = self.value(item, element)?;
            if elements.items().len() as u64 != count || self.builder.module.type_of(value) != element {
                return self.expected("one value per element, of its type", elements);
            }
            self.builder.store_element(value, buffer, position);
        }
        Ok(())
    }
}
