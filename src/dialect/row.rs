//! One line of a dialect's table. `notes/ops.md` describes the two small languages used here.

use super::form::Form;
use super::role::{Allocator, Role};
use crate::ir::{MlirVersion, Module, Op, OpDescription};

#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// The ops, without their dialect and separated by spaces.
    pub names: &'static str,
    pub role: Role,
    /// Operands, attributes, regions and results: what the verifier checks.
    pub signature: &'static str,
    /// The custom form after the op's name, spaced as it is printed. None keeps the text as written.
    pub format: Option<&'static str>,
    /// What mlir-opt calls the results, separated by spaces. Empty for the op's own name, None for a number.
    pub result_name: Option<&'static str>,
    /// The last release that has these ops.
    pub until: MlirVersion,
    pub former: Option<Former>,
    /// How the op is bufferized, unless its role says that.
    pub form: Option<&'static Form>,
    /// The op only starts its work, and uses its buffers until a later wait.
    pub lasts: bool,
    /// The op lasts if it takes or gives a token or a stream.
    pub is_queued: bool,
    /// What an op that is otherwise unknown does, unless it lasts.
    pub description: Option<fn() -> &'static OpDescription>,
    /// The op's result is its operand's very memory, in the same shape.
    pub renames: bool,
    /// When the op cannot trap, if its role does not settle that.
    pub is_safe: Option<fn(&Module, Op) -> bool>,
    /// What allocates the first result of an op that is otherwise unknown.
    pub allocator: Option<Allocator>,
    /// An op that is otherwise unknown may free its memref operands.
    pub frees: bool,
}

/// How older releases wrote an op.
#[derive(Clone, Copy)]
pub(crate) struct Former {
    pub until: MlirVersion,
    /// With its dialect.
    pub name: &'static str,
    pub format: Option<&'static str>,
}

pub(super) const fn ops(names: &'static str, role: Role, signature: &'static str, format: &'static str) -> Row {
    Row {
        names,
        role,
        signature,
        format: Some(format),
        result_name: None,
        until: MlirVersion::V22,
        former: None,
        form: None,
        lasts: false,
        is_queued: false,
        description: None,
        renames: false,
        is_safe: None,
        allocator: None,
        frees: false,
    }
}

/// Ops that pass through like those of other dialects.
pub(super) const fn kept(names: &'static str) -> Row {
    Row { format: None, ..ops(names, Role::Unknown, "", "") }
}

/// Terminators that hand any values to the op around them.
pub(super) const fn yields(names: &'static str) -> Row {
    ops(names, Role::Yield, "values*", "$attrs{ %values : !values}")
}

pub(super) const fn access(reads: u8, writes: u8, any_layout: bool) -> Role {
    Role::Access { reads, writes, any_layout }
}

pub(super) const CAST: &str = " %source$attrs : !source to !result";
pub(super) const UNARY: &str = " %x{ fastmath#fastmath}$attrs : !x";
pub(super) const BINARY: &str = " %x, %y{ fastmath#fastmath}$attrs : !x";
pub(super) const FLOAT_UNARY: &str = "x:float #fastmath?:flags(arith.fastmath) -> result=x";
pub(super) const FLOAT_BINARY: &str = "x:float y=x #fastmath?:flags(arith.fastmath) -> result=x";
pub(super) const COLLAPSE: &str = " %source #reassociation$attrs : !source into !result";
pub(super) const EXPAND: &str = " %source #reassociation{19! output_shape [$mixed(sizes,static_output_shape)]}\
    $attrs : !source into !result";

/// Text with the operands and attributes of a slice, or their syntax, in the middle.
macro_rules! sliced {
    (signature $before:literal, $of:literal, $after:literal) => {
        concat!(
            $before,
            " offsets*:index/holes(static_offsets) sizes*:index/holes(static_sizes)",
            " strides*:index/holes(static_strides) #static_offsets:ints/rank(",
            $of,
            ") #static_sizes:ints/rank(",
            $of,
            ") #static_strides:ints/rank(",
            $of,
            ") ",
            $after
        )
    };
    (format $before:literal, $after:literal) => {
        concat!(
            $before,
            "[$mixed(offsets,static_offsets)] [$mixed(sizes,static_sizes)] [$mixed(strides,static_strides)]$attrs",
            $after
        )
    };
}
pub(super) use sliced;

impl Row {
    pub(super) const fn on_tensors(self, form: &'static Form) -> Row {
        Row { form: Some(form), ..self }
    }

    pub(super) const fn lasting(self) -> Row {
        Row { lasts: true, ..self }
    }

    pub(super) const fn renaming(self) -> Row {
        Row { renames: true, ..self }
    }

    pub(super) const fn safe_if(self, is_safe: fn(&Module, Op) -> bool) -> Row {
        Row { is_safe: Some(is_safe), ..self }
    }

    pub(super) const fn result_named(self, name: &'static str) -> Row {
        Row { result_name: Some(name), ..self }
    }

    pub(super) const fn result_named_alike(self) -> Row {
        self.result_named("")
    }

    pub(super) const fn until(self, until: MlirVersion) -> Row {
        Row { until, ..self }
    }

    pub(super) const fn formerly(self, until: MlirVersion, name: &'static str) -> Row {
        Row { former: Some(Former { until, name, format: self.format }), ..self }
    }

    pub(super) const fn formerly_as(self, until: MlirVersion, name: &'static str, format: &'static str) -> Row {
        Row { former: Some(Former { until, name, format: Some(format) }), ..self }
    }
}
