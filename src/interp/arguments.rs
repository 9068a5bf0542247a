//! Arguments made up for a signature.

use fastrand::Rng;

use super::array::Form;
use super::cost::Budget;
use super::datum::{Datum, Number};
use super::entry::Input;
use super::fault::{FaultKind, Result};
use super::number::Element;
use crate::ir::{DYNAMIC, Module, Type};

/// One way to make up arguments.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    /// Of every dynamic axis, so that operands fit together. Integers are at most this.
    size: i64,
    /// What each further axis, and each further parameter, adds to that size.
    steps: (i64, i64),
    /// All scalar integers are this, if not random.
    scalar: Option<i64>,
    gap: i64,
    /// Memrefs of one type are one buffer.
    aliases: bool,
}

pub(super) const TRIALS: [Trial; 7] = [
    Trial { size: 4, steps: (0, 0), scalar: None, gap: 0, aliases: false },
    Trial { size: 3, steps: (1, 0), scalar: Some(1), gap: 2, aliases: false },
    Trial { size: 4, steps: (0, 0), scalar: Some(0), gap: 0, aliases: true },
    Trial { size: 8, steps: (1, 3), scalar: Some(8), gap: 0, aliases: false },
    Trial { size: 5, steps: (0, 0), scalar: None, gap: 1, aliases: true },
    Trial { size: 0, steps: (0, 0), scalar: Some(0), gap: 0, aliases: false },
    Trial { size: 16, steps: (0, 0), scalar: Some(2), gap: 0, aliases: false },
];

impl Trial {
    /// The same with equal sizes, for a function that faults on others.
    pub fn even(self) -> Option<Trial> {
        (self.steps != (0, 0)).then_some(Trial { steps: (0, 0), ..self })
    }

    /// The same trial, with a buffer for each memref if `are_apart`.
    pub fn apart_if(self, are_apart: bool) -> Trial {
        Trial { aliases: self.aliases && !are_apart, ..self }
    }

    pub fn inputs(self, module: &Module, params: &[Type], budget: Budget) -> Result<Vec<Input>> {
        let mut random = Rng::with_seed(self.size as u64);
        let mut inputs: Vec<Input> = Vec::new();
        for (number, &ty) in params.iter().enumerate() {
            let earlier = params[..number].iter().position(|&other| other == ty);
            inputs.push(match earlier.filter(|_| self.aliases && module.memref(ty).is_some()) {
                Some(earlier) => Input { same_as: Some(earlier), ..inputs[earlier].clone() },
                None => Input { gap: self.gap, ..Input::of(self.datum(module, ty, number, &mut random, budget)?) },
            });
        }
        Ok(inputs)
    }

    fn datum(self, module: &Module, ty: Type, param: usize, random: &mut Rng, budget: Budget) -> Result<Datum> {
        let (form, is_scalar) = (Form::of(module, ty)?, module.element_type(ty) == ty);
        let holds_buffers = matches!(form.element, Element::Descriptor(_));
        FaultKind::Unsupported.unless(!holds_buffers, || "an argument that holds other buffers".into())?;
        let stated = form.sizes.as_deref().unwrap_or(&[DYNAMIC]);
        let made_up = |axis: i64| self.size + axis * self.steps.0 + param as i64 % 3 * self.steps.1;
        let size = |(axis, &size): (i64, &i64)| if size == DYNAMIC { made_up(axis) } else { size };
        let sizes = (!is_scalar).then(|| Vec::from_iter((0..).zip(stated).map(size)));
        let number = |_| {
            let value = match self.scalar.filter(|_| is_scalar) {
                _ if form.element.is_float() => f64::from(random.i32(-64..=64)) / 32.0,
                Some(value) => value as f64,
                None => random.i64(0..self.size.max(1)) as f64,
            };
            Number::of(form.element, Some(form.element.encode(value)))
        };
        Ok(Datum {
            elements: (0..Datum::length(sizes.as_deref().unwrap_or_default(), budget)?).map(number).collect(),
            sizes,
        })
    }
}
