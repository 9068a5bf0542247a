//! The IR: an arena of ops, values, blocks and regions, with interned types and attributes.
//!
//! Ops have the shape of MLIR 22's generic form, whichever spelling they were read in. This layer
//! knows no op by name.

mod affine;
mod attr_kinds;
mod attributes;
mod builder;
mod collections;
mod description;
mod edit;
mod history;
mod ids;
mod import;
mod module;
mod observation;
mod observed;
pub(crate) mod source;
mod stamp;
mod type_kinds;
mod types;
mod walk;

pub(crate) use affine::{AffineExpr, AffineMap, AffineOp, IntegerSet};
pub(crate) use attr_kinds::{AttrKind, Text};
pub(crate) use builder::{Builder, Point};
pub(crate) use collections::{Few, List, Map, Mask, OrderedMap, OrderedSet, Set};
pub(crate) use description::{OpDescription, RegionKind};
pub(crate) use ids::{Attr, Block, Def, Name, Op, Region, Use, Value};
pub(crate) use import::Copier;
pub use module::MlirVersion;
pub(crate) use module::Module;
pub(crate) use observation::{Observation, Observations};
pub(crate) use type_kinds::{DYNAMIC, Layout, MemRef, Shape, Signedness, Strided, Type, TypeKind};
