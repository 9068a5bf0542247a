//! Signatures, bodies and calls. A function calls later ones freely, and earlier ones while its fuel lasts.

use fastrand::Rng;

use super::buffers::GLOBALS;
use super::types::{Shape, Ty, Var, list, typed, types};
use super::writer::{Duty, Scope, Signature, Style, Writer};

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

/// Function 0 is `@main`.
pub(super) fn module(mut random: Rng) -> String {
    let kind = random.usize(..10);
    let style = Style {
        has_tensors: kind < 6,
        has_memrefs: kind >= 5,
        frees: kind >= 5 && random.usize(..3) == 0,
        is_recursive: random.usize(..4) == 0,
        takes_addresses: random.usize(..12) == 0,
        has_unseen_effects: random.usize(..3) == 0,
        has_empty_values: random.usize(..4) == 0,
        shapes: (0..random.usize(1..=3)).filter_map(|_| random.choice(SHAPES)).collect(),
    };
    let signatures = vec![Signature { is_public: true, may_write_globals: true, ..Signature::default() }];
    let mut writer = Writer { random, style, signatures, ..Writer::default() };
    for _ in 0..writer.random.usize(1..=4) {
        let signature = if writer.one_in(5) { writer.kernel_signature() } else { writer.signature() };
        writer.signatures.push(signature);
    }
    let mut order = Vec::from_iter(0..writer.signatures.len());
    writer.random.shuffle(&mut order);
    for function in order {
        if writer.signatures[function].is_kernel {
            writer.write_kernel(function)
        } else {
            writer.write_function(function)
        }
    }
    let globals = if writer.text.contains("get_global") { GLOBALS } else { "" };
    [globals, &writer.external_declarations(), &writer.text].concat()
}

impl Writer {
    fn signature(&mut self) -> Signature {
        let shaped: Vec<Ty> = (0..self.random.usize(..=3)).map(|_| self.shaped_type()).collect();
        let mut params = Vec::from_iter((self.style.is_recursive || self.random.bool()).then_some(Ty::Index));
        params.extend(self.random.bool().then_some(Ty::Int));
        params.extend(&shaped);
        let last_param = match params.last() {
            Some(Ty::Buffer(_)) => Some(self.choose(&[Duty::Frees, Duty::SometimesFrees, Duty::Reallocates])),
            Some(&Ty::Tensor(shape)) if shape != Shape::Any && self.one_in(3) => Some(Duty::Fills),
            _ => None,
        };
        let last_param = last_param.filter(|_| self.one_in(3));
        let returns_own = self.returns_own_buffers(last_param);
        let mut results = Vec::new();
        for _ in 0..self.random.usize(..=3) {
            let ty =
                self.random.choice(&shaped).copied().filter(|_| !self.one_in(3)).unwrap_or_else(|| self.shaped_type());
            results.push(if let (Ty::Strided(shape), true) = (ty, returns_own) { Ty::Buffer(shape) } else { ty });
        }
        if results.is_empty() || !self.one_in(3) {
            results.insert(self.random.usize(..=results.len()), Ty::Int);
        }
        let is_public = self.one_in(if last_param == Some(Duty::Fills) { 2 } else { 5 });
        Signature { params, results, last_param, is_public, is_kernel: false, may_write_globals: !self.one_in(3) }
    }

    /// Where buffers are freed, a result must be no view of one of them.
    fn returns_own_buffers(&self, last_param: Option<Duty>) -> bool {
        self.style.frees || last_param.is_some_and(|duty| duty != Duty::Fills)
    }

    /// A draft that breaks the promise of one does not run.
    fn param_attrs(&mut self, ty: Ty, is_public: bool, results: &mut [Option<Ty>]) -> Option<String> {
        let result = results.iter().rposition(|&result| result == Some(ty));
        match (self.random.usize(..12), result) {
            (0 | 9 | 10, _) if ty.is_tensor() => Some("llvm.readonly".into()),
            (1, _) if ty.shape().is_some() => Some("llvm.noalias".into()),
            (2..=4, _) if is_public && ty.is_tensor() => Some("bufferization.writable = true".into()),
            (5..=8, Some(result)) if is_public && ty.is_tensor() => {
                results[result] = None;
                Some(format!("tf.aliasing_output = {result} : i32"))
            }
            _ => None,
        }
    }

    fn write_function(&mut self, function: usize) {
        let Signature { params, results, is_public, may_write_globals, last_param, .. } =
            self.signatures[function].clone();
        let (params, mut unclaimed) = (self.names(&params), Vec::from_iter(results.iter().copied().map(Some)));
        let duty = last_param.zip(params.last().copied());
        let declare = |&param: &Var| {
            let attrs = self.param_attrs(param.ty, is_public, &mut unclaimed);
            let attrs = attrs.filter(|_| duty.is_none_or(|(_, last)| last != param));
            format!("{param}: {}{}", param.ty, attrs.map(|attrs| format!(" {{{attrs}}}")).unwrap_or_default())
        };
        let head = format!("@f{function}({}) -> ({})", list(params.iter().map(declare)), list(&results));
        self.scope = Scope::default();
        let line = match (function, is_public) {
            (0, _) => "func.func @main() -> f64 {".into(),
            (_, true) if self.one_in(3) => format!("func.func private {head} attributes {{llvm.emit_c_interface}} {{"),
            (_, true) => format!("func.func {head} {{"),
            (_, false) => format!("func.func private {head} {{"),
        };
        self.line(line);
        self.scope = Scope { vars: params.clone(), may_write_globals, may_branch: true, depth: 1, ..Scope::default() };
        self.function = function;
        self.fuel = self.style.is_recursive.then(|| {
            let (limit, start) = (self.constant(3), params.first().copied().unwrap_or_else(|| self.constant(2)));
            self.arith("remui", start, limit)
        });
        if function == 0 {
            self.main_body()
        } else {
            self.function_body(&results, duty)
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

    fn function_body(&mut self, results: &[Ty], duty: Option<(Duty, Var)>) {
        match duty {
            Some((Duty::Frees, param)) => self.scope.owned.push(param),
            Some((Duty::Reallocates, param)) => self.reallocate(param),
            Some((Duty::Fills, _)) => _ = self.scope.vars.pop(),
            _ => {}
        }
        self.statements(0..=3);
        if self.one_in(8) {
            let (condition, label) = (self.condition(), self.name(Ty::Index).number);
            self.line(format!("cf.cond_br {condition}, ^early{label}, ^late{label}"));
            self.line(format!("^early{label}:"));
            let outer = self.scope.clone();
            self.leave(results, duty);
            self.scope = outer;
            self.line(format!("^late{label}:"));
        }
        self.statements(0..=3);
        self.leave(results, duty);
    }

    /// The grown buffer takes the place of `param`, the last value in scope.
    fn reallocate(&mut self, param: Var) {
        self.scope.vars.pop();
        self.observe(param);
        let (ty, old, more) = (Ty::Buffer(Shape::Any), self.dim(param, 0), self.small(2));
        let size = self.arith("addi", old, more);
        let grown = self.temporary(ty, format!("memref.realloc {param}({size}) : {} to {ty}", param.ty));
        self.elementwise(grown, None, false);
        self.adopt(grown);
    }

    fn leave(&mut self, results: &[Ty], duty: Option<(Duty, Var)>) {
        let returns_own = self.returns_own_buffers(duty.map(|(duty, _)| duty));
        let (mut values, mut may_use_state) = (Vec::new(), self.scope.may_write_globals);
        for &ty in results {
            values.push(match (ty, self.random.usize(..15)) {
                (Ty::Int, _) => self.hash(),
                (Ty::Buffer(shape), _) if returns_own => self.unshared_buffer(shape),
                (_, 0..=2) => self.make(ty),
                (Ty::Buffer(Shape::Eight), 3..=5) => self.table_or_new(),
                (Ty::Tensor(shape), 3) => self.borrowed_tensor(shape),
                (Ty::Tensor(Shape::Four), 4 | 5) if std::mem::take(&mut may_use_state) => self.next_state(),
                _ => self.pick(ty),
            });
        }
        match duty {
            Some((Duty::SometimesFrees, param)) => {
                let condition = self.condition();
                self.line(format!("scf.if {condition} {{ memref.dealloc {param} : {} }}", param.ty));
            }
            Some((Duty::Fills, param)) => {
                let (ty, value) = (param.ty, self.pick(param.ty));
                let op = format!("bufferization.materialize_in_destination {value} in {param} : ({ty}, {ty}) -> {ty}");
                self.temporary(ty, op);
            }
            _ => {}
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
        let Signature { params, results, last_param, is_kernel, .. } = self.signatures[callee].clone();
        let mut args = Vec::new();
        for (position, &ty) in params.iter().enumerate() {
            let has_duty = last_param.is_some() && position + 1 == params.len();
            args.push(match (ty, fuel) {
                (_, Some(fuel)) if position == 0 => fuel,
                (Ty::Buffer(shape), _) if has_duty => self.unshared_buffer(shape),
                // A public function may be refused if it needs the old contents of an argument that a callee fills.
                _ if has_duty && self.function > 0 => self.make(ty),
                _ if self.one_in(if is_kernel { 2 } else { 4 }) => self.make(ty),
                _ => self.pick(ty),
            });
        }
        let results = self.names(&results);
        let signature = format!("({}) -> ({})", list(&params), list(types(&results)));
        // A function whose address is taken may not write its tensor arguments.
        let call = if self.style.takes_addresses && last_param != Some(Duty::Fills) && self.one_in(3) {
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
