//! Sequences of statements, and the branches and loops that hold them.

use std::ops::RangeInclusive;

use super::types::{Shape, Ty, Var, declared, list, typed, types};
use super::writer::Writer;

/// Statements that hold others stand at most this deep, counting the function as one.
const DEEPEST: usize = 2;

impl Writer {
    pub fn statements(&mut self, count: RangeInclusive<usize>) {
        for _ in 0..self.random.usize(count) {
            self.statement();
        }
    }

    /// Statements that do not end the block, and with it the life of what unknown code has seen.
    pub fn statements_in_block(&mut self, count: RangeInclusive<usize>) {
        let may_branch = std::mem::take(&mut self.scope.may_branch);
        self.statements(count);
        self.scope.may_branch = may_branch;
    }

    fn statement(&mut self) {
        let (style, may_nest) = (&self.style, self.scope.depth <= DEEPEST);
        let (has_tensors, has_memrefs) = (style.has_tensors, style.has_memrefs);
        let may_go_unseen = style.has_unseen_effects && self.scope.may_write_globals;
        match self.random.usize(..if may_go_unseen { 46 } else { 38 }) {
            0..=6 if self.call() => {}
            7..=9 => {
                let shaped = self.shaped();
                self.observe(shaped);
            }
            10 | 11 => {
                let shaped = self.shaped();
                let place = self.place_in(shaped);
                let element = self.element(shaped, &place);
                self.absorb(element);
            }
            12 | 13 if may_nest => self.conditional(),
            14..=16 if may_nest => self.counted_loop(),
            17 | 27 if may_nest => self.while_loop(),
            18 if may_nest => self.parallel_loop(),
            19 if self.scope.may_branch => self.branches(),
            20 if has_tensors && has_memrefs => self.crossing_statement(),
            21..=23 => self.rare_statement(),
            24..=26 => self.edge_statement(),
            38..=42 => self.external_statement(),
            43.. if may_nest => self.deferred_statement(),
            _ if has_tensors && (!has_memrefs || self.random.bool()) => self.tensor_statement(),
            _ => self.buffer_statement(),
        }
    }

    /// The hash, and then values for a region to hand on. Two often have one type, so that they can swap.
    fn carried(&mut self) -> Vec<Var> {
        let mut vars = vec![self.hash()];
        for _ in 0..self.random.usize(1..=3) {
            let last = vars[vars.len() - 1].ty;
            vars.push(if last != Ty::Int && self.random.bool() { self.pick(last) } else { self.shaped() });
        }
        vars
    }

    /// Writes statements, and gives the hash and values of the other `types`. The first of `args` is the hash so far.
    fn body(&mut self, args: &[Var], types: &[Ty]) -> Vec<Var> {
        self.scope.vars.extend(args);
        self.scope.hash = args.first().copied().or(self.scope.hash);
        let last_outer = self.next_number;
        self.statements(0..=4);
        if self.style.frees {
            // The buffers of this scope end with it.
            self.scope.vars.retain(|var| !var.ty.is_memref() || var.number <= last_outer);
        }
        let mut values = self.pick_all(&types[1..]);
        values.insert(0, self.hash());
        self.free_owned();
        values
    }

    fn arm(&mut self, args: &[Var], types: &[Ty], terminator: &str) {
        self.nested(&[], |writer| {
            let values = writer.body(args, types);
            writer.line(format!("{terminator} {}", typed(&values)));
        });
    }

    /// Statements for a body whose runs have no order: they see no buffer from outside.
    pub fn isolated<T>(&mut self, args: &[Var], finish: impl FnOnce(&mut Writer) -> T) -> T {
        self.nested(args, |writer| {
            writer.scope.vars.retain(|var| !var.ty.is_memref());
            writer.scope.may_write_globals = false;
            let int = writer.temporary(Ty::Int, format!("arith.index_cast {} : index to i32", args[0]));
            writer.absorb(int);
            if writer.scope.depth <= DEEPEST + 1 {
                writer.statements(0..=3);
            }
            let result = finish(writer);
            writer.free_owned();
            result
        })
    }

    fn take_results(&mut self, results: &[Var]) {
        self.scope.hash = Some(results[0]);
        self.scope.vars.extend(results);
    }

    fn conditional(&mut self) {
        let types = types(&self.carried());
        let (results, any, zero) = (self.names(&types), self.small(3), self.constant(0));
        let (head, arrow) = (format!("{} =", list(&results)), list(&types));
        match self.random.usize(..6) {
            0 => {
                self.line(format!("{head} scf.index_switch {any} -> {arrow}"));
                for label in ["case 0 {", "} case 2 {", "} default {"] {
                    self.line(label);
                    self.arm(&[], &types, "scf.yield");
                }
            }
            1 => {
                self.line(format!("{head} scf.execute_region -> ({arrow}) {{"));
                self.nested(&[], |writer| {
                    writer.scope.may_branch = true;
                    let values = writer.body(&[], &types);
                    writer.line(format!("scf.yield {}", typed(&values)));
                });
            }
            _ => {
                let condition = self.temporary(Ty::Int, format!("arith.cmpi ne, {any}, {zero} : index"));
                self.line(format!("{head} scf.if {condition} -> ({arrow}) {{"));
                self.scope.positive.push(any);
                self.arm(&[], &types, "scf.yield");
                self.scope.positive.pop();
                self.line("} else {");
                self.arm(&[], &types, "scf.yield");
            }
        }
        self.line("}");
        self.take_results(&results);
    }

    fn counted_loop(&mut self) {
        let (inits, zero, trips, one) = (self.carried(), self.constant(0), self.small(4), self.constant(1));
        let types = types(&inits);
        let (results, args, at) = (self.names(&types), self.names(&types), self.name(Ty::Index));
        let (dialect, range) =
            if self.one_in(8) { ("affine", "0 to 3".into()) } else { ("scf", format!("{zero} to {trips} step {one}")) };
        let bound = bindings(&args, &inits);
        self.line(format!(
            "{} = {dialect}.for {at} = {range} iter_args({bound}) -> ({}) {{",
            list(&results),
            list(&types)
        ));
        let outer = self.scope.clone();
        self.scope.positive.extend((dialect == "scf").then_some(trips));
        self.offer(at);
        self.arm(&args, &types, &format!("{dialect}.yield"));
        self.scope = outer;
        self.line("}");
        self.take_results(&results);
    }

    fn while_loop(&mut self) {
        let (mut inits, zero, trips, one) = (self.carried(), self.constant(0), self.small(4), self.constant(1));
        let mut leaving = types(&inits);
        // The rest reach the body from outside, by way of the condition.
        if self.random.bool() {
            inits.truncate(self.random.usize(1..inits.len()));
        }
        let entering = types(&inits);
        self.random.shuffle(&mut leaving[1..]);
        let (before, after, results) = (self.names(&entering), self.names(&leaving), self.names(&leaving));
        let [count, counted, last] = [(); 3].map(|()| self.name(Ty::Index));
        self.line(format!(
            "{last}, {} = scf.while ({count} = {zero}, {}) : (index, {}) -> (index, {}) {{",
            list(&results),
            bindings(&before, &inits),
            list(&entering),
            list(&leaving)
        ));
        self.nested(&[], |writer| {
            let values = [vec![count], writer.body(&before, &leaving)].concat();
            let goes_on = writer.temporary(Ty::Int, format!("arith.cmpi ult, {count}, {trips} : index"));
            writer.line(format!("scf.condition({goes_on}) {}", typed(&values)));
        });
        self.line("} do {");
        self.line(format!("^bb0({counted}: index, {}):", declared(&after)));
        self.nested(&[counted], |writer| {
            let values = [vec![writer.arith("addi", counted, one)], writer.body(&after, &entering)].concat();
            writer.line(format!("scf.yield {}", typed(&values)));
        });
        self.line("}");
        self.take_results(&results);
    }

    /// Each iteration writes its own part of one tensor or buffer.
    fn parallel_loop(&mut self) {
        let at = self.name(Ty::Index);
        if self.style.has_tensors && (!self.style.has_memrefs || self.random.bool()) {
            let (ty, tile) = (Ty::Tensor(Shape::Eight), Ty::Tensor(Shape::Four));
            let (init, shared, four, trips) = (self.pick(ty), self.name(ty), self.constant(4), self.choose(&[1, 2, 2]));
            let result = self
                .temporary(ty, format!("scf.forall ({at}) in ({trips}) shared_outs({shared} = {init}) -> ({ty}) {{"));
            let slice = format!("[{}] [4] [1]", self.nested(&[], |writer| writer.arith("muli", at, four)));
            let own = self.nested(&[], |writer| {
                writer.temporary(tile, format!("tensor.extract_slice {shared}{slice} : {ty} to {tile}"))
            });
            let part = self.isolated(&[at, own], |writer| writer.pick(tile));
            self.line("  scf.forall.in_parallel {");
            self.line(format!("    tensor.parallel_insert_slice {part} into {shared}{slice} : {tile} into {ty}"));
            self.line("  }");
            self.line("}");
            self.offer(result);
            return;
        }
        let target = self.pick_where(|ty| ty.is_memref() && ty.shape() != Some(Shape::Any), Ty::Buffer(Shape::Four));
        let (zero, three, one) = (self.constant(0), self.constant(3), self.constant(1));
        let head = match self.random.usize(..3) {
            0 => format!("scf.parallel ({at}) = ({zero}) to ({three}) step ({one}) {{"),
            1 => format!("scf.forall ({at}) in (3) {{"),
            _ => format!("affine.parallel ({at}) = (0) to (3) {{"),
        };
        self.line(head);
        let value = self.isolated(&[at], |writer| {
            let shaped = writer.shaped();
            writer.observe(shaped);
            writer.hash()
        });
        self.line(format!("  memref.store {value}, {target}[{at}] : {}", target.ty));
        self.line("}");
    }

    /// A diamond or a loop made of blocks. The scope goes on in the last block.
    fn branches(&mut self) {
        let (inits, label) = (self.carried(), self.name(Ty::Index).number);
        let types = types(&inits);
        let (args, results) = (self.names(&types), self.names(&types));
        let block = |writer: &mut Writer, name: &str, args: &[Var], target: &str, first: Option<Var>| {
            let params = if args.is_empty() { String::new() } else { format!("({})", declared(args)) };
            writer.line(format!("^{name}{label}{params}:"));
            writer.nested(&[], |writer| {
                let values = [Vec::from_iter(first), writer.body(args, &types)].concat();
                writer.line(format!("cf.br ^{target}{label}({})", typed(&values)));
            });
        };
        if self.random.bool() {
            let (condition, skips) = (self.condition(), self.one_in(3));
            let other = if skips { format!("^end{label}({})", typed(&inits)) } else { format!("^else{label}") };
            let then = format!("^then{label}({})", typed(&inits));
            if self.one_in(4) {
                let any = self.small(3);
                let flag = self.temporary(Ty::Int, format!("arith.index_cast {any} : index to i32"));
                self.line(format!("cf.switch {flag} : i32, [default: {then}, 0: {other}, 2: {then}]"));
            } else {
                self.line(format!("cf.cond_br {condition}, {then}, {other}"));
            }
            block(self, "then", &args, "end", None);
            if !skips {
                block(self, "else", &[], "end", None);
            }
        } else {
            let (zero, trips, one, count) = (self.constant(0), self.small(4), self.constant(1), self.name(Ty::Index));
            let heads = self.names(&types);
            self.line(format!("cf.br ^head{label}({})", typed(&[&[zero], &inits[..]].concat())));
            self.line(format!("^head{label}({count}: index, {}):", declared(&heads)));
            let (goes_on, next) = (
                self.temporary(Ty::Int, format!("arith.cmpi ult, {count}, {trips} : index")),
                self.arith("addi", count, one),
            );
            self.line(format!("cf.cond_br {goes_on}, ^body{label}({0}), ^end{label}({0})", typed(&heads)));
            block(self, "body", &args, "head", Some(next));
        }
        self.line(format!("^end{label}({}):", declared(&results)));
        self.take_results(&results);
    }
}

fn bindings(args: &[Var], inits: &[Var]) -> String {
    list(args.iter().zip(inits).map(|(arg, init)| format!("{arg} = {init}")))
}
