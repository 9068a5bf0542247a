//! The IR: an arena of ops, values, blocks and regions, with interned types and attributes.
//!
//! Ops have the shape of MLIR 22's generic form, whichever spelling they were read in. This layer
//! knows no op by name.

mod affine;
mod attributes;
mod builder;
mod collections;
mod description;
mod edit;
mod history;
mod import;
mod module;
pub(crate) mod source;
mod types;
mod walk;

pub(crate) use affine::{AffineExpr, AffineMap, AffineOp, IntegerSet};
pub(crate) use attributes::{Attr, AttrKind, Text};
pub(crate) use builder::{Builder, Point};
pub(crate) use collections::{Few, List, Map, Mask, OrderedMap, OrderedSet, Set};
pub(crate) use description::{OpDescription, RegionKind};
pub(crate) use import::Copier;
pub use module::MlirVersion;
pub(crate) use module::{Block, Def, Module, Name, Op, Region, Use, Value};
pub(crate) use types::{DYNAMIC, Layout, MemRef, Shape, Signedness, Strided, Type, TypeKind};
