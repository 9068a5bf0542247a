//! Statements at the edges of the semantics: strides of zero and below, empty loops and reductions, unread outputs.

use super::types::{Shape, Ty, Var, declared, list, typed};
use super::writer::Writer;

impl Writer {
    pub fn edge_statement(&mut self) {
        let shaped = self.shaped();
        let is_tensor = shaped.ty.is_tensor();
        let four = self.pick(if is_tensor { Ty::Tensor(Shape::Four) } else { Ty::Buffer(Shape::Four) });
        let result = match self.random.usize(..6) {
            0 => self.update_repeated(four),
            1 if is_tensor => self.reverse_into_itself(four),
            2 if is_tensor => self.several_outputs(four),
            3 => self.gather_or_scatter(four),
            4 => return self.divide_by_trips(is_tensor),
            _ => self.reduce_few(four),
        };
        if !self.one_in(4) {
            self.observe(result);
        }
    }

    /// A loop with a temporary whose size traps if the loop has no trip.
    fn divide_by_trips(&mut self, is_tensor: bool) {
        let (zero, one, two, hash) = (self.constant(0), self.constant(1), self.constant(2), self.hash());
        let (trips, at, carried) = (self.below(two), self.name(Ty::Index), self.name(Ty::Int));
        let head = format!("scf.for {at} = {zero} to {trips} step {one} iter_args({carried} = {hash}) -> i32 {{");
        let result = self.temporary(Ty::Int, head);
        self.nested(&[], |writer| {
            writer.scope.hash = Some(writer.offer(carried));
            let size = writer.quotient(trips);
            let part = writer.filled(is_tensor, size);
            writer.observe(part);
            writer.free_owned();
            let hash = writer.hash();
            writer.line(format!("scf.yield {hash} : i32"));
        });
        self.line("}");
        self.absorb(result);
    }

    /// A new tensor or buffer, which later statements do not pick.
    fn filled(&mut self, is_tensor: bool, size: Var) -> Var {
        if is_tensor {
            let (ty, value) = (Ty::Tensor(Shape::Any), self.pick(Ty::Int));
            return self.temporary(ty, format!("tensor.splat {value}[{size}] : {ty}"));
        }
        let buffer = self.allocate(Shape::Any, Some(size));
        self.scope.owned.extend(self.style.frees.then_some(buffer));
        self.fill(buffer)
    }

    /// Changes a tensor, or a copy of a view, whose elements are all the same one.
    fn update_repeated(&mut self, like: Var) -> Var {
        let whole = if self.random.bool() { self.make(like.ty) } else { like };
        let slice = format!("[{}] [4] [{}]", self.small(4), self.constant(0));
        let ty = whole.ty;
        if ty.is_tensor() {
            let repeated = self.define(ty, format!("tensor.extract_slice {whole}{slice} : {ty} to {ty}"));
            return if self.random.bool() {
                self.elementwise(repeated, None, true)
            } else {
                self.update_element(repeated)
            };
        }
        let repeated = self.subview(whole, Shape::Four, &slice);
        let fresh = self.copy_of(repeated);
        self.update_element(fresh)
    }

    fn reverse_into_itself(&mut self, like: Var) -> Var {
        let (ty, tensor) = (like.ty, if self.random.bool() { self.make(like.ty) } else { like });
        self.define(ty, format!("tensor.insert_slice {tensor} into {tensor}[3] [4] [-1] : {ty} into {ty}"))
    }

    /// One op writes three outputs, of which two start from the same tensor and one of those is transposed.
    fn several_outputs(&mut self, like: Var) -> Var {
        let (ty, square) = (like.ty, "tensor<2x2xi32>");
        let [input, kept, spare] = [like, self.empty_like(like), self.make(ty)].map(|line| {
            self.temporary(ty, format!("tensor.expand_shape {line} [[0, 1]] output_shape [2, 2] : {ty} into {square}"))
        });
        let (results, args, squares) = (self.names(&[ty; 3]), self.names(&[Ty::Int; 4]), list([square; 3]));
        let maps = list([None, None, None, Some("d1, d0")].map(|results| Shape::Grid.map(results)));
        self.line(format!(
            "{} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [\"parallel\", \"parallel\"]}} \
             ins({input} : {square}) outs({kept}, {spare}, {spare} : {squares}) {{",
            list(&results)
        ));
        self.line(format!("^bb0({}):", declared(&args)));
        self.nested(&[], |writer| {
            let values = [writer.mix(args[0], args[0]), args[0], writer.arith("addi", args[0], args[0])];
            writer.line(format!("linalg.yield {}", typed(&values)));
        });
        self.line(format!("}} -> ({squares})"));
        let used = results[self.choose(&[0, 0, 0, 1, 2])];
        self.define(ty, format!("tensor.collapse_shape {used} [[0, 1]] : {square} into {ty}"))
    }

    /// MLIR lowers these only on a stride of one, which a slice of a tensor need not have.
    fn gather_or_scatter(&mut self, line: Var) -> Var {
        let ty = line.ty;
        let base = if ty.is_tensor() && self.random.bool() {
            let whole = self.pick(Ty::Tensor(Shape::Eight));
            self.define(ty, format!("tensor.extract_slice {whole}[1] [4] [2] : {} to {ty}", whole.ty))
        } else {
            line
        };
        let (zero, value) = (self.constant(0), self.pick(Ty::Int));
        let positions = self.temporary(Ty::Int, "arith.constant dense<[3, 0]> : vector<2xi32>");
        let count = self.small(3);
        let mask = self.temporary(Ty::Int, format!("vector.create_mask {count} : vector<2xi1>"));
        let lanes = self.temporary(Ty::Int, format!("vector.broadcast {value} : i32 to vector<2xi32>"));
        let operands =
            format!("{base}[{zero}] [{positions}], {mask}, {lanes} : {ty}, vector<2xi32>, vector<2xi1>, vector<2xi32>");
        if ty.is_memref() && self.random.bool() {
            self.line(format!("vector.scatter {operands}"));
        } else {
            let picked = self.temporary(Ty::Int, format!("vector.gather {operands} into vector<2xi32>"));
            let sum = self.temporary(Ty::Int, format!("vector.reduction <add>, {picked} : vector<2xi32> into i32"));
            self.absorb(sum);
        }
        base
    }

    /// A reduction over one element or none, whose body ignores the running value.
    fn reduce_few(&mut self, init: Var) -> Var {
        let (is_tensor, count) = (init.ty.is_tensor(), self.small(2));
        let (few, dest) = (self.filled(is_tensor, count), if is_tensor { init } else { self.copy_of(init) });
        let op = format!(
            "linalg.generic {{indexing_maps = [{}, {}], iterator_types = [\"parallel\", \"reduction\"]}} ins({}) outs({}) {{",
            Shape::Grid.map(Some("d1")),
            Shape::Grid.map(Some("d0")),
            typed(&[few]),
            typed(&[dest])
        );
        let (result, args) = (self.name(dest.ty), self.names(&[Ty::Int; 2]));
        self.line(if is_tensor { format!("{result} = {op}") } else { op });
        self.line(format!("^bb0({}):", declared(&args)));
        self.line(format!("  linalg.yield {} : i32", args[0]));
        self.line(if is_tensor { format!("}} -> {}", dest.ty) } else { "}".into() });
        if is_tensor { self.offer(result) } else { dest }
    }
}
