//! Signatures, bodies and calls. A function calls later ones freely, and earlier ones while its fuel lasts.

use fastrand::Rng;

use super::buffers::GLOBALS;
use super::types::{Shape, Ty, Var, list, typed, types};
use super::writer::{Scope, Style, Writer};

const SHAPES: [Shape; 9] = [
    Shape::Four,
    Shape::Four,
    Shape::Four,
    Shape::Eight,
    Shape::Eight,
    Shape::Any,
    Shape::Any,
    Shape::Grid,
    Shape::Point,
];

#[derive(Clone, Default)]
pub(super) struct Signature {
    /// In a recursive program, the first is the fuel.
    params: Vec<Ty>,
    results: Vec<Ty>,
    is_public: bool,
    may_write_globals: bool,
    /// It frees its last parameter.
    consumes: bool,
}

/// Function 0 is `@main`.
pub(super) fn module(mut random: Rng) -> String {
    let kind = random.usize(..10);
    let style = Style {
        has_tensors: kind < 7,
        has_memrefs: kind >= 6,
        frees: kind >= 6 && random.usize(..3) == 0,
        is_recursive: random.usize(..4) == 0,
        takes_addresses: random.usize(..16) == 0,
        shapes: (0..random.usize(1..=3)).filter_map(|_| random.choice(SHAPES)).collect(),
    };
    let signatures = vec![Signature { is_public: true, may_write_globals: true, ..Signature::default() }];
    let (scope, text) = (Scope::default(), String::new());
    let mut writer = Writer { random, style, signatures, function: 0, fuel: None, scope, text, next_number: 0 };
    for _ in 0..writer.random.usize(1..=4) {
        let signature = writer.signature();
        writer.signatures.push(signature);
    }
    let mut order = Vec::from_iter(0..writer.signatures.len());
    writer.random.shuffle(&mut order);
    order.into_iter().for_each(|function| writer.write_function(function));
    if writer.text.contains("get_global") { [GLOBALS, &writer.text].concat() } else { writer.text }
}

impl Writer {
    fn signature(&mut self) -> Signature {
        let shaped: Vec<Ty> = (0..self.random.usize(..=3)).map(|_| self.shaped_type()).collect();
        let mut params = Vec::from_iter((self.style.is_recursive || self.random.bool()).then_some(Ty::Index));
        params.extend(self.random.bool().then_some(Ty::Int));
        params.extend(&shaped);
        let mut results = Vec::new();
        for _ in 0..self.random.usize(..=3) {
            let ty =
                self.random.choice(&shaped).copied().filter(|_| !self.one_in(3)).unwrap_or_else(|| self.shaped_type());
            results.push(if let (Ty::Strided(shape), true) = (ty, self.style.frees) { Ty::Buffer(shape) } else { ty });
        }
        if results.is_empty() || !self.one_in(3) {
            results.insert(self.random.usize(..=results.len()), Ty::Int);
        }
        let consumes = self.style.frees && matches!(params.last(), Some(Ty::Buffer(_))) && self.one_in(3);
        Signature { params, results, consumes, is_public: self.one_in(6), may_write_globals: self.random.bool() }
    }

    fn write_function(&mut self, function: usize) {
        let Signature { params, results, is_public, may_write_globals, consumes } = self.signatures[function].clone();
        let params = self.names(&params);
        let declare = |param: &Var| {
            let is_donated = is_public && param.ty.is_tensor() && self.one_in(3);
            format!("{param}: {}{}", param.ty, if is_donated { " {bufferization.writable = true}" } else { "" })
        };
        let declared = list(params.iter().map(declare));
        self.scope = Scope::default();
        self.line(match (function, is_public) {
            (0, _) => "func.func @main() -> f64 {".into(),
            (_, true) => format!("func.func @f{function}({declared}) -> ({}) {{", list(&results)),
            (_, false) => format!("func.func private @f{function}({declared}) -> ({}) {{", list(&results)),
        });
        self.scope = Scope { vars: params.clone(), may_write_globals, may_branch: true, depth: 1, ..Scope::default() };
        self.scope.owned.extend(params.last().filter(|_| consumes));
        self.function = function;
        self.fuel = self.style.is_recursive.then(|| {
            let (limit, start) = (self.constant(3), params.first().copied().unwrap_or_else(|| self.constant(2)));
            self.arith("remui", start, limit)
        });
        if function == 0 {
            self.main_body()
        } else {
            self.function_body(&results)
        }
        self.scope.depth = 0;
        self.line("}");
    }

    fn main_body(&mut self) {
        self.statements(0..=2);
        self.call_to(1, self.fuel);
        self.statements(1..=6);
        let recent = self.scope.vars.iter().rev().copied().filter(|var| var.ty.shape().is_some());
        for (age, var) in recent.collect::<Vec<_>>().into_iter().enumerate() {
            if self.one_in(1 + age.min(4)) {
                self.observe(var);
            }
        }
        let hash = self.hash();
        self.free_owned();
        let value = self.temporary(Ty::Int, format!("arith.uitofp {hash} : i32 to f64"));
        self.line(format!("return {value} : f64"));
    }

    fn function_body(&mut self, results: &[Ty]) {
        self.statements(0..=3);
        if self.one_in(8) {
            let (condition, label) = (self.condition(), self.name(Ty::Index).number);
            self.line(format!("cf.cond_br {condition}, ^early{label}, ^late{label}"));
            self.line(format!("^early{label}:"));
            let outer = self.scope.clone();
            self.leave(results);
            self.scope = outer;
            self.line(format!("^late{label}:"));
        }
        self.statements(0..=3);
        self.leave(results);
    }

    /// Where the program frees its buffers, the caller owns each one that is returned.
    fn leave(&mut self, results: &[Ty]) {
        let mut values = Vec::new();
        for &ty in results {
            values.push(match ty {
                Ty::Int => self.hash(),
                Ty::Buffer(shape) if self.style.frees => self.unshared_buffer(shape),
                _ if self.one_in(5) => self.make(ty),
                _ => self.pick(ty),
            });
        }
        self.free_owned();
        self.line(format!("return {}", typed(&values)));
    }

    /// False if there is nothing to call.
    pub fn call(&mut self) -> bool {
        let first = if self.fuel.is_some() && self.function > 0 { 1 } else { self.function + 1 };
        let allowed = |&callee: &usize| self.scope.may_write_globals || !self.signatures[callee].may_write_globals;
        let callees: Vec<usize> = (first..self.signatures.len()).filter(allowed).collect();
        match (self.random.choice(callees), self.fuel) {
            (None, _) => return false,
            (Some(callee), Some(fuel)) if callee <= self.function => self.recur(callee, fuel),
            (Some(callee), fuel) => _ = self.call_to(callee, fuel),
        }
        true
    }

    fn recur(&mut self, callee: usize, fuel: Var) {
        let escapes = |ty: &Ty| ty.is_tensor() || (ty.is_memref() && !self.style.frees);
        let kept: Vec<Ty> =
            [Ty::Int].into_iter().chain(self.signatures[callee].results.iter().copied().filter(escapes)).collect();
        let (results, zero, one) = (self.names(&kept), self.constant(0), self.constant(1));
        let has_fuel = self.temporary(Ty::Int, format!("arith.cmpi ne, {fuel}, {zero} : index"));
        self.line(format!("{} = scf.if {has_fuel} -> ({}) {{", list(&results), list(&kept)));
        for (recurs, end) in [(true, "} else {"), (false, "}")] {
            self.nested(&[], |writer| {
                let mut values = if recurs {
                    let less = writer.arith("subi", fuel, one);
                    writer.call_to(callee, Some(less)).into_iter().filter(|var| kept[1..].contains(&var.ty)).collect()
                } else {
                    writer.pick_all(&kept[1..])
                };
                values.insert(0, writer.hash());
                writer.free_owned();
                writer.line(format!("scf.yield {}", typed(&values)));
            });
            self.line(end);
        }
        self.scope.hash = Some(results[0]);
        self.scope.vars.extend(results);
    }

    fn call_to(&mut self, callee: usize, fuel: Option<Var>) -> Vec<Var> {
        let Signature { params, results, consumes, .. } = self.signatures[callee].clone();
        let mut args = Vec::new();
        for (position, &ty) in params.iter().enumerate() {
            args.push(match (ty, fuel) {
                (_, Some(fuel)) if position == 0 => fuel,
                (Ty::Buffer(shape), _) if consumes && position + 1 == params.len() => self.unshared_buffer(shape),
                _ if self.one_in(4) => self.make(ty),
                _ => self.pick(ty),
            });
        }
        let results = self.names(&results);
        let signature = format!("({}) -> ({})", list(&params), list(types(&results)));
        // A memref that an indirect call returns has no known owner, and may stay unfreed.
        let is_plain = !self.style.frees && !results.iter().any(|result| result.ty.is_memref());
        let call = if self.style.takes_addresses && is_plain && self.one_in(3) {
            format!("func.call_indirect {}", self.temporary(Ty::Int, format!("func.constant @f{callee} : {signature}")))
        } else {
            format!("func.call @f{callee}")
        };
        self.line(format!("{} = {call}({}) : {signature}", list(&results), list(&args)));
        for &result in &results {
            match result.ty {
                Ty::Int => self.absorb(result),
                Ty::Buffer(_) => _ = self.adopt(result),
                _ => _ = self.offer(result),
            }
        }
        results
    }
}
