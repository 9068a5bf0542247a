//! Writes the ops that a pattern asks for. Its variables become whatever values fit.

use super::buffers::stated;
use super::pattern::{Cell, Pattern};
use super::probe::{Buffer, Made, Probe, Purpose, Shape};
use super::stand_ins::StandIn;
use super::views::Part;
use crate::convention::rules::vocabulary::{Head, Symbol, Word};
use crate::ir::{Map, Set};

const VIEWS: [&str; 4] = ["memref.subview", "memref.collapse_shape", "memref.expand_shape", "memref.reinterpret_cast"];

/// What the user of a value would like it to be. The pattern has the last word.
#[derive(Clone)]
pub(super) enum Wish {
    Any,
    Scalar(&'static str),
    Rank(usize),
    Shape(Shape),
}

pub(super) struct Planter<'p, 'a> {
    pub probe: &'p mut Probe<'a>,
    pub pattern: Pattern,
    pub stand_ins: &'p [StandIn],
    /// While the pattern's ops go in a branch, the lines before the branch.
    pub outside: Option<Vec<String>>,
    /// The parameters that must have a certain position.
    pub positions: Vec<(String, usize)>,
    made: Map<Cell, Vec<Made>>,
    /// The parameters, by their position where that is a number, and by its cell otherwise.
    args: Map<Result<i64, Cell>, Made>,
}

impl<'p, 'a> Planter<'p, 'a> {
    pub fn new(probe: &'p mut Probe<'a>, pattern: Pattern, stand_ins: &'p [StandIn]) -> Planter<'p, 'a> {
        Planter {
            probe,
            pattern,
            stand_ins,
            outside: None,
            positions: Vec::new(),
            made: Map::default(),
            args: Map::default(),
        }
    }

    /// What the function must return, so that all of the pattern is in its e-graph.
    pub fn tops(&mut self) -> Vec<Made> {
        let (mut results, mut seen): (Vec<Made>, Set<Cell>) = Default::default();
        for cell in self.pattern.tops.clone() {
            let Some((Head::Symbol(symbol), children)) = self.pattern.node(cell).cloned() else { continue };
            if !seen.insert(self.pattern.find(cell)) {
                continue;
            }
            let is_asked = |at: usize| self.pattern.node(children[at]).is_some();
            results.extend(match symbol {
                Symbol::Return if is_asked(1) => self.buffer(children[1]).map(Made::Buffer),
                Symbol::Return if is_asked(2) => self.allocated(children[2], &Wish::Any),
                Symbol::Cons | Symbol::Nil if self.probe.purpose == Purpose::Audit => self.allocated(cell, &Wish::Any),
                Symbol::Param => self.read_param(children[0], children[1]),
                Symbol::Splits => Some(Made::Scalar(self.probe.rejoined(), "index")),
                _ => self.make(cell, &Wish::Any),
            });
        }
        results
    }

    /// Runs `write` outside the branch, if there is one.
    fn before<T>(&mut self, write: impl FnOnce(&mut Probe) -> T) -> T {
        self.outside.iter_mut().for_each(|outside| std::mem::swap(outside, &mut self.probe.lines));
        let written: T = write(self.probe);
        self.outside.iter_mut().for_each(|outside| std::mem::swap(outside, &mut self.probe.lines));
        written
    }

    /// None if the pattern asks for what cannot be written.
    pub fn make(&mut self, cell: Cell, wish: &Wish) -> Option<Made> {
        let ty: &str = if let Wish::Scalar(ty) = *wish { ty } else { "index" };
        if self.is_free(cell) && self.pattern.must_be_number(cell) {
            let number: i64 = self.probe.number(ty);
            self.settle(cell, number);
        }
        if let Some(number) = self.pattern.number(cell) {
            return Some(Made::Scalar(self.before(|probe| probe.constant(number, ty)), ty));
        }
        self.results(cell, wish)?.into_iter().next()
    }

    fn results(&mut self, cell: Cell, wish: &Wish) -> Option<Vec<Made>> {
        let cell: Cell = self.pattern.find(cell);
        if !self.made.contains_key(&cell) {
            let made: Vec<Made> = match self.pattern.take(cell) {
                None if self.outside.is_some() && self.probe.tape.one_in(2) => vec![anything(self.probe, wish)],
                None => vec![self.before(|probe| anything(probe, wish))],
                Some((Head::Symbol(symbol @ (Symbol::Op | Symbol::Call)), children)) => {
                    self.op(symbol == Symbol::Call, &children, wish)?
                }
                Some((Head::Symbol(symbol), children)) => vec![self.node(symbol, &children, wish)?],
                Some(_) => return None,
            };
            self.made.insert(cell, made);
        }
        self.made.get(&cell).cloned()
    }

    fn is_free(&self, cell: Cell) -> bool {
        self.pattern.node(cell).is_none() && !self.made.contains_key(&self.pattern.find(cell))
    }

    /// The cell's number, which is `otherwise` if it has none yet.
    fn settle(&mut self, cell: Cell, otherwise: i64) -> i64 {
        let number: i64 = self.pattern.number(cell).unwrap_or(otherwise);
        self.pattern.demand(cell, (Head::Number(number), Vec::new()));
        number
    }

    fn position(&mut self, cell: Cell, count: usize) -> Option<usize> {
        let any: usize = self.probe.tape.below(count.max(1));
        usize::try_from(self.settle(cell, any as i64)).ok().filter(|&position| position < count)
    }

    /// The cell's text, which is `otherwise` if it has none yet.
    pub fn word(&mut self, cell: Cell, otherwise: &str) -> &'static str {
        let word: Word = Word::new(self.pattern.text(cell).unwrap_or(otherwise));
        self.pattern.demand(cell, (Head::Text(word), Vec::new()));
        word.as_str()
    }

    pub fn scalar(&mut self, cell: Cell, ty: &'static str) -> Option<String> {
        self.make(cell, &Wish::Scalar(ty)).filter(|made| made.ty() == ty).map(|made| made.name().into())
    }

    pub fn buffer(&mut self, cell: Cell) -> Option<Buffer> {
        let rank: usize = self.probe.rank();
        self.buffer_as(cell, &Wish::Rank(rank))
    }

    pub fn buffer_as(&mut self, cell: Cell, wish: &Wish) -> Option<Buffer> {
        if let Made::Buffer(buffer) = self.make(cell, wish)? { Some(buffer) } else { None }
    }

    pub fn rank(&mut self, wish: &Wish) -> usize {
        match wish {
            Wish::Rank(rank) => *rank,
            Wish::Shape(shape) => shape.rank(),
            Wish::Any | Wish::Scalar(_) => self.probe.rank(),
        }
    }

    /// A list of sizes, each a number or a value.
    fn extents(&mut self, list: Cell, rank: usize, are_static: bool) -> Option<Vec<String>> {
        let mut extents: Vec<String> = Vec::new();
        for (axis, cell) in self.pattern.items(list, rank).into_iter().enumerate() {
            if self.is_free(cell) && (are_static || self.pattern.must_be_number(cell) || self.probe.is_static()) {
                let size: i64 = self.probe.extent(axis);
                self.settle(cell, size);
            }
            extents
                .push(self.pattern.number(cell).map(|size| size.to_string()).or_else(|| self.scalar(cell, "index"))?);
        }
        Some(extents)
    }

    fn allocated(&mut self, sizes: Cell, wish: &Wish) -> Option<Made> {
        let rank: usize = self.rank(wish);
        let extents: Vec<String> = self.extents(sizes, rank, false)?;
        Some(Made::Buffer(self.probe.filled(&extents)))
    }

    fn node(&mut self, symbol: Symbol, children: &[Cell], wish: &Wish) -> Option<Made> {
        let rank: usize = self.rank(wish);
        let as_buffer: Wish = if let Wish::Shape(_) = wish { wish.clone() } else { Wish::Rank(rank) };
        let mut arithmetic = |op: &str| {
            let (a, b) = (self.scalar(children[0], "index")?, self.scalar(children[1], "index")?);
            Some(Made::Scalar(self.probe.binary(op, &a, &b, "index"), "index"))
        };
        let buffer: Buffer = match symbol {
            Symbol::Sum => return arithmetic("arith.addi"),
            Symbol::Difference => return arithmetic("arith.subi"),
            Symbol::Product => return arithmetic("arith.muli"),
            Symbol::Quotient => return arithmetic("arith.floordivsi"),
            Symbol::Arg => return Some(self.argument(children[0], wish)),
            Symbol::Dim => return self.size(children[0], children[1]),
            Symbol::Alloc => return self.allocated(children[1], wish),
            Symbol::Result => {
                let results: Vec<Made> = self.results(children[0], wish)?;
                return Some(results[self.position(children[1], results.len())?].clone());
            }
            Symbol::Buffer => self.buffer_as(children[0], &as_buffer)?,
            Symbol::Cast => self.buffer_as(children[0], &as_buffer).map(|source| self.probe.recast(&source))?,
            Symbol::ToTensor | Symbol::ToMemref => {
                let tensor = self.pattern.node(children[0]).filter(|node| node.0 == Head::Symbol(Symbol::ToTensor));
                let source: Cell = tensor.map_or(children[0], |node| node.1[0]);
                self.buffer_as(source, &as_buffer).map(|source| self.probe.round_trip(&source))?
            }
            Symbol::Global => self.extents(children[1], rank, true).map(|sizes| self.probe.global(stated(&sizes)))?,
            Symbol::View => self.view(children, rank.max(1))?,
            Symbol::Op
            | Symbol::Call
            | Symbol::Cons
            | Symbol::Nil
            | Symbol::UnknownSizes
            | Symbol::AtMost
            | Symbol::Splits
            | Symbol::Return
            | Symbol::Param
            | Symbol::Temporaries
            | Symbol::ParamLayout
            | Symbol::ResultLayout
            | Symbol::Body => return None,
        };
        Some(Made::Buffer(buffer))
    }

    fn argument(&mut self, position: Cell, wish: &Wish) -> Made {
        let key: Result<i64, Cell> = self.pattern.number(position).ok_or(self.pattern.find(position));
        if let Some(known) = self.args.get(&key) {
            return known.clone();
        }
        let rank: usize = self.rank(wish);
        let param: Made = match wish {
            Wish::Scalar(ty) => Made::Scalar(self.before(|probe| probe.scalar_param(ty)), ty),
            Wish::Any if self.probe.tape.one_in(2) => Made::Scalar(self.probe.scalar_param("index"), "index"),
            Wish::Shape(shape) => Made::Buffer(self.probe.param_of(shape.clone())),
            Wish::Any | Wish::Rank(_) => Made::Buffer(self.probe.param(rank)),
        };
        self.positions.extend(key.ok().and_then(|position| Some((param.name().into(), position.try_into().ok()?))));
        self.args.insert(key, param.clone());
        param
    }

    fn size(&mut self, buffer: Cell, axis: Cell) -> Option<Made> {
        let least: usize = self.pattern.number(axis).map_or(1, |axis| axis.clamp(0, 8) as usize + 1);
        let rank: usize = self.probe.rank().max(least);
        let buffer: Buffer = self.buffer_as(buffer, &Wish::Rank(rank))?;
        let axis: usize = self.position(axis, buffer.shape.rank())?;
        // A size that the type states would be a number in the e-graph.
        let mut loose: Shape = buffer.shape.clone();
        loose.sizes[axis] = None;
        let loose: Buffer = self.probe.cast(&buffer, loose);
        Some(Made::Scalar(self.probe.dim(&loose, axis), "index"))
    }

    fn view(&mut self, children: &[Cell], rank: usize) -> Option<Buffer> {
        let &[name, _, source, operands, sizes] = children else { return None };
        let any: &str = self.probe.tape.pick(&VIEWS);
        let has_sizes: bool = self.pattern.node(sizes).is_some();
        let rank: usize = if has_sizes { self.pattern.items(sizes, rank).len() } else { rank };
        match self.word(name, any) {
            "memref.collapse_shape" => {
                self.buffer_as(source, &Wish::Rank(rank + 1)).map(|source| self.probe.collapsed(&source))
            }
            "memref.expand_shape" => {
                let source: Buffer =
                    self.buffer_as(source, &Wish::Rank(rank.max(2) - 1)).filter(|source| source.shape.rank() > 0)?;
                if !has_sizes {
                    return Some(self.probe.any_expansion(&source));
                }
                let (axis, extents) = (self.probe.tape.below(source.shape.rank()), self.extents(sizes, rank, false)?);
                Some(self.probe.expanded(&source, axis, &extents))
            }
            "memref.view" => {
                self.probe.elements.ty = "i8";
                let source: Buffer = self.buffer_as(source, &Wish::Shape(self.probe.dense(vec![Some(64)])))?;
                let shift: Cell = *self.pattern.items(operands, 1).first()?;
                let (shift, extents) = (self.scalar(shift, "index")?, self.extents(sizes, rank, false)?);
                Some(self.probe.bytes_as(&source, &shift, &extents))
            }
            name => {
                let source: Buffer = self.buffer_as(source, &Wish::Rank(rank))?;
                let part: Part = self.part(&source, operands, Some(sizes).filter(|_| has_sizes))?;
                let is_reduced: bool = !has_sizes && source.shape.rank() > 1 && self.probe.tape.one_in(4);
                match name {
                    "memref.subview" => Some(self.probe.slice(&source, &part, is_reduced)),
                    "memref.reinterpret_cast" => Some(self.probe.reinterpreted(&source, &part)),
                    _ => None,
                }
            }
        }
    }

    fn part(&mut self, source: &Buffer, operands: Cell, sizes: Option<Cell>) -> Option<Part> {
        let (rank, has_operands) = (source.shape.rank(), self.pattern.node(operands).is_some());
        let mut part: Part = self.probe.part(source, !has_operands);
        let operands: Vec<Cell> = if has_operands { self.pattern.items(operands, 0) } else { Vec::new() };
        // Which of the offsets, sizes and strides they are, the pattern does not say.
        let mut place: usize = 0;
        for (done, &operand) in operands.iter().enumerate() {
            place += self.probe.tape.below((3 * rank).checked_sub(place + operands.len() - done)? + 1);
            part[place / rank][place % rank] = self.scalar(operand, "index")?;
            place += 1;
        }
        if let Some(sizes) = sizes {
            part[1] = self.extents(sizes, rank, false)?;
        }
        Some(part)
    }

    /// A parameter, and a result that depends on its elements.
    fn read_param(&mut self, position: Cell, sizes: Cell) -> Option<Made> {
        let rank: usize = self.probe.rank();
        let wish: Wish = match self.pattern.node(sizes) {
            Some(_) => self.extents(sizes, rank, true).map(|sizes| Wish::Shape(self.probe.dense(stated(&sizes))))?,
            None => Wish::Rank(rank),
        };
        let Made::Buffer(param) = self.argument(position, &wish) else { return None };
        let probe: &mut Probe = self.probe;
        Some(Made::Buffer(
            match probe.choose(&[(0, 6, ""), (1, 2, ""), (2, 2, "touched-"), (3, 1, "touched-"), (4, 1, "is-ignored")])
            {
                0 => probe.doubled(&param),
                1 => {
                    probe.double_into(&param, &param);
                    probe.doubled(&param)
                }
                kind @ (2 | 3) => {
                    let part: Part = probe.part(&param, false);
                    let slice: Buffer = probe.slice(&param, &part, false);
                    let sum: Buffer = probe.doubled(&slice);
                    if kind == 2 {
                        return Some(Made::Buffer(sum));
                    }
                    let indices: Vec<i64> =
                        param.shape.sizes.iter().map(|size| size.map_or(0, |size| (size - 1).max(0))).collect();
                    let element: String = probe.load(&param, &indices);
                    let spread: Buffer = probe.spread(&element, &sum);
                    let (ins, shape) = (format!("{}, {}", sum.name, spread.name), &sum.shape);
                    probe.lines.push(format!("linalg.sub ins({ins} : {shape}, {shape}) outs({} : {shape})", sum.name));
                    sum
                }
                _ => return None,
            },
        ))
    }
}

fn anything(probe: &mut Probe, wish: &Wish) -> Made {
    let depth: usize = probe.tape.pick(&[0, 0, 1, 2]);
    match *wish {
        Wish::Any => Made::Scalar(probe.integer("index", depth), "index"),
        Wish::Scalar(ty) => Made::Scalar(probe.integer(ty, depth), ty),
        Wish::Rank(rank) => Made::Buffer(probe.buffer(rank, depth)),
        Wish::Shape(ref shape) => Made::Buffer(probe.param_of(shape.clone())),
    }
}
