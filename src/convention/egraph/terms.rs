//! Extracts from a class a small term that a caller can compute.

use egg::Id;

use super::sites::{is_repeatable, is_view};
use super::slice::Slice;
use crate::convention::rules::vocabulary::{Head, Symbol};
use crate::dialect::Role;
use crate::edit::Term;
use crate::ir::{Map, Op, Type, TypeKind};

/// The nodes of a term, at most.
const LARGEST_TERM: usize = 32;

/// What a class is extracted as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Wanted {
    Index,
    Scalar(Type),
    /// A buffer that can be cast to this type.
    Buffer(Type),
    /// A parameter or result that has this axis.
    WithAxis(usize),
}

/// A term and the number of its nodes.
type Sized = (Term, usize);

pub(super) struct Extractor<'s, 'a> {
    slice: &'s Slice<'a>,
    first_results: &'s Map<Id, usize>,
    /// Terms may name the results before this one.
    results_before: usize,
    /// With the depth that was allowed: a failure holds only up to that.
    memo: Map<(Id, Wanted), (usize, Option<Sized>)>,
}

impl<'s, 'a> Extractor<'s, 'a> {
    pub fn new(slice: &'s Slice<'a>, first_results: &'s Map<Id, usize>) -> Extractor<'s, 'a> {
        Extractor { slice, first_results, results_before: 0, memo: Map::default() }
    }

    /// A term that can be computed before the call.
    pub fn size(&mut self, class: Id) -> Option<Term> {
        self.best(class, Wanted::Index, LARGEST_TERM).map(|(term, _)| term)
    }

    /// A term for the whole of result `index`.
    pub fn whole(self, class: Id, index: usize) -> Option<Term> {
        let ty = self.slice.result_types[index];
        let wanted = if self.slice.module.memref(ty).is_some() { Wanted::Buffer(ty) } else { Wanted::Index };
        self.after_call(index, |this| this.best(class, wanted, LARGEST_TERM))
    }

    /// A view or a global in the class of `value`, to stand for result `index`.
    pub fn rebuilt(self, value: Id, index: usize) -> Option<Term> {
        let wanted = Wanted::Buffer(self.slice.result_types[index]);
        self.after_call(index, |this| this.made(value, wanted, LARGEST_TERM))
    }

    /// A term that names no other result is better, since that one may then be dropped.
    fn after_call(mut self, index: usize, extract: impl Fn(&mut Self) -> Option<Sized>) -> Option<Term> {
        let found = extract(&mut self).or_else(|| {
            self.results_before = index;
            self.memo.clear();
            if index > 0 { extract(&mut self) } else { None }
        });
        found.map(|(term, _)| term)
    }

    fn fits(&self, ty: Type, wanted: Wanted) -> bool {
        let module = self.slice.module;
        match wanted {
            Wanted::Index => *module.type_kind(ty) == TypeKind::Index,
            Wanted::Scalar(wanted) => ty == wanted,
            Wanted::Buffer(wanted) => ty == wanted || module.can_cast(ty, wanted),
            Wanted::WithAxis(axis) => module.memref(ty).is_some_and(|memref| axis < memref.sizes().len()),
        }
    }

    fn best(&mut self, class: Id, wanted: Wanted, depth: usize) -> Option<Sized> {
        let (graph, depth) = (&self.slice.graph, depth.checked_sub(1)?);
        if let (Wanted::Index | Wanted::Scalar(_), Some(number)) = (wanted, graph.as_number(class)) {
            return Some((Term::Int(number), 1));
        }
        let key = (graph.egg.find(class), wanted);
        if let Some((_, found)) = self.memo.get(&key).filter(|(allowed, found)| found.is_some() || *allowed >= depth) {
            return found.clone();
        }
        let found = match wanted {
            Wanted::Index | Wanted::Scalar(_) => {
                self.param(class, wanted).or_else(|| self.computed(class, wanted, depth))
            }
            Wanted::Buffer(_) | Wanted::WithAxis(_) => {
                let values = || graph.with_symbol(class, Symbol::Buffer).map(|children| children[0]);
                let earlier = self.first_results.get(&key.0).copied().filter(|&result| {
                    result < self.results_before && self.fits(self.slice.result_types[result], wanted)
                });
                (values().find_map(|value| self.param(value, wanted)))
                    .or(earlier.map(|result| (Term::Result(result), 1)))
                    .or_else(|| values().find_map(|value| self.made(value, wanted, depth)))
            }
        };
        self.memo.insert(key, (depth, found.clone()));
        found
    }

    fn param(&self, value: Id, wanted: Wanted) -> Option<Sized> {
        let graph = &self.slice.graph;
        let mut params = graph.with_symbol(value, Symbol::Arg).filter_map(|children| graph.as_index(children[0]));
        let index = params.find(|&index| self.slice.param_types.get(index).is_some_and(|&ty| self.fits(ty, wanted)))?;
        Some((Term::Param(index), 1))
    }

    fn computed(&mut self, class: Id, wanted: Wanted, depth: usize) -> Option<Sized> {
        let (module, graph) = (self.slice.module, &self.slice.graph);
        let is_index = wanted == Wanted::Index || matches!(wanted, Wanted::Scalar(ty) if self.fits(ty, Wanted::Index));
        let candidates = graph.egg[class].nodes.iter().filter_map(|node| match (node.head, &node.children[..]) {
            (Head::Symbol(Symbol::Dim), &[buffer, axis]) if is_index => {
                let axis = graph.as_index(axis)?;
                let (buffer, size) = self.best(buffer, Wanted::WithAxis(axis), depth)?;
                Some((Term::Dim(Box::new(buffer), axis), size + 1))
            }
            (Head::Symbol(Symbol::Product), &[a, b]) if is_index => self.arithmetic(Term::Product, [a, b], depth),
            (Head::Symbol(Symbol::Sum), &[a, b]) if is_index => self.arithmetic(Term::Sum, [a, b], depth),
            (Head::Symbol(Symbol::Difference), &[a, b]) if is_index => self.arithmetic(Term::Difference, [a, b], depth),
            (Head::Symbol(Symbol::Quotient), &[a, b]) if is_index && graph.as_number(b) > Some(0) => {
                self.arithmetic(Term::Quotient, [a, b], depth)
            }
            (Head::Symbol(Symbol::Op), &[name, site, operands]) => {
                let site = self.site(site, Some(name), wanted).filter(|&site| !is_view(module, site))?;
                // The op that ran may be another of the class, which wraps where this one has no value.
                let is_alone: bool = graph.with_symbol(class, Symbol::Op).nth(1).is_none();
                (is_alone || !module.assumes_exact_result(site)).then_some(())?;
                self.applied(site, &graph.items(operands)?, depth)
            }
            _ => None,
        });
        candidates.filter(|&(_, size)| size <= LARGEST_TERM).min_by_key(|&(_, size)| size)
    }

    fn arithmetic(&mut self, make: fn(Box<Term>, Box<Term>) -> Term, [a, b]: [Id; 2], depth: usize) -> Option<Sized> {
        let ((a, a_size), (b, b_size)) = (self.best(a, Wanted::Index, depth)?, self.best(b, Wanted::Index, depth)?);
        Some((make(Box::new(a), Box::new(b)), a_size + b_size + 1))
    }

    /// A global or a view among the nodes of a memref value.
    fn made(&mut self, value: Id, wanted: Wanted, depth: usize) -> Option<Sized> {
        let (module, graph) = (self.slice.module, &self.slice.graph);
        let Wanted::Buffer(_) = wanted else { return None };
        graph.egg[value].nodes.iter().find_map(|node| match (node.head, &node.children[..]) {
            (Head::Symbol(Symbol::Global), &[site, _]) => self.applied(
                self.site(site, None, wanted).filter(|&site| module.role(site) == Role::GetGlobal)?,
                &[],
                depth,
            ),
            (Head::Symbol(Symbol::View), &[name, site, source, operands, _]) => {
                let site = self.site(site, Some(name), wanted).filter(|&site| is_view(module, site))?;
                let mut operands = graph.items(operands)?;
                operands.insert(0, source);
                self.applied(site, &operands, depth)
            }
            _ => None,
        })
    }

    /// The op at a site, if a caller may copy it to get what is wanted.
    fn site(&self, site: Id, name: Option<Id>, wanted: Wanted) -> Option<Op> {
        let (module, graph) = (self.slice.module, &self.slice.graph);
        let (Head::Site(op), name) = (graph.literal(site), name.map(|name| graph.literal(name))) else { return None };
        let is_named = name.is_none_or(|name| matches!(name, Head::Text(name) if name.as_str() == module.op_name(op)));
        let is_wanted = matches!(module.results(op), &[result] if self.fits(module.type_of(result), wanted));
        (is_named && is_wanted && is_repeatable(module, op)).then_some(op)
    }

    fn applied(&mut self, template: Op, classes: &[Id], depth: usize) -> Option<Sized> {
        let module = self.slice.module;
        let types = Some(module.types_of(module.operands(template))).filter(|types| types.len() == classes.len())?;
        let (mut operands, mut total) = (Vec::new(), 1);
        for (&class, ty) in classes.iter().zip(types) {
            let wanted = match module.type_kind(ty) {
                TypeKind::MemRef(_) if operands.is_empty() && is_view(module, template) => Wanted::Buffer(ty),
                TypeKind::Index | TypeKind::Int { .. } | TypeKind::Float { .. } => Wanted::Scalar(ty),
                _ => return None,
            };
            let (term, size) = self.best(class, wanted, depth)?;
            operands.push((term, ty));
            total += size;
        }
        (total <= LARGEST_TERM).then_some((Term::Op { template, operands }, total))
    }
}
