//! A whole probe: a function in which a rule's left side is planted, and its caller.

use super::hints::Hints;
use super::integers::is_float;
use super::pattern::Pattern;
use super::plant::Planter;
use super::probe::{Buffer, Made, Probe, Purpose, Shape, lists};
use super::stand_ins::StandIn;
use super::tape::Tape;
use crate::convention::rules::vocabulary::Builtin;

/// A pattern may name a parameter up to this position.
const LAST_POSITION: usize = 16;
/// The size of each axis of a buffer that results are copied into.
const DESTINATION: i64 = 12;

pub(super) struct Program {
    /// The name of the function that the rule should apply to.
    pub function: String,
    /// The parameters of `@main`.
    pub inputs: Vec<Input>,
    /// All before `@main`.
    callee: String,
    result_types: String,
    body: String,
}

pub(super) struct Input {
    pub name: String,
    pub ty: String,
    /// It is the size of a buffer.
    pub is_size: bool,
}

impl Program {
    pub fn new(pattern: Pattern, hints: &Hints, stand_ins: &[StandIn], purpose: Purpose, tape: &mut Tape) -> Program {
        let mut probe = Probe::new(tape, hints, purpose);
        let mut planter = Planter::new(&mut probe, pattern, stand_ins);
        let results: Vec<Made> = if purpose == Purpose::Audit { planter.observed() } else { planter.returned() };
        let (function, header) = planter.header(&results);
        let callee: String = format!("{header} {{\n{}}}\n", probe.body(&results));
        let params: Vec<Made> = std::mem::take(&mut probe.params);
        let mut caller = Caller { probe: &mut probe, sizes: Vec::new() };
        let calls: usize = if purpose == Purpose::Trial && hints.mentions("disagreement") {
            2 + caller.probe.tape.below(2)
        } else {
            1
        };
        let returned: Vec<Made> = (0..calls).flat_map(|_| caller.call(&function, &params, &results)).collect();
        let sizes: Vec<String> = caller.sizes;
        let input = |param: &Made| Input {
            name: param.name().into(),
            ty: param.ty(),
            is_size: sizes.iter().any(|size| size == param.name()),
        };
        Program {
            function,
            inputs: probe.params.iter().map(input).collect(),
            callee: probe.preamble.concat() + &callee,
            result_types: lists(&returned).1,
            body: probe.body(&returned),
        }
    }

    pub fn text(&self) -> String {
        let params: Vec<String> = self.inputs.iter().map(|Input { name, ty, .. }| format!("{name}: {ty}")).collect();
        format!(
            "{}func.func @main({}) -> ({}) {{\n{}}}\n",
            self.callee,
            params.join(", "),
            self.result_types,
            self.body
        )
    }

    /// With constants in place of the parameters of `@main`.
    pub fn text_on(&self, arguments: &[i64]) -> String {
        let constant =
            |(Input { name, ty, .. }, number): (&Input, &i64)| format!("  {name} = arith.constant {number} : {ty}\n");
        let constants: String = self.inputs.iter().zip(arguments).map(constant).collect();
        format!("{}func.func @main() -> ({}) {{\n{constants}{}}}\n", self.callee, self.result_types, self.body)
    }
}

impl Planter<'_, '_> {
    /// The results of an audit. The pattern is sometimes in a branch, where its ops promise nothing about the rest.
    fn observed(&mut self) -> Vec<Made> {
        self.outside = self.probe.tape.one_in(5).then(Vec::new);
        let tops: Vec<Made> = self.tops();
        let probe: &mut Probe = self.probe;
        let taken: Vec<Made> = tops.into_iter().map(|top| probe.as_result(top)).collect();
        let Some(outside) = self.outside.take() else { return taken };
        let (branch, condition) = (std::mem::replace(&mut probe.lines, outside), probe.scalar_param("i1"));
        let otherwise = |result: &Made| match result {
            Made::Scalar(_, ty) => Made::Scalar(probe.constant(0, ty), ty),
            Made::Buffer(buffer) => Made::Buffer(probe.param_of(buffer.shape.clone())),
        };
        let others: Vec<Made> = taken.iter().map(otherwise).collect();
        let joined: Vec<Made> = taken.iter().map(|result| probe.like(result)).collect();
        let ((names, types), [taken, others]) = (lists(&joined), [taken, others].map(|arm| lists(&arm).0));
        probe.lines.push(format!("{names} = scf.if {condition} -> ({types}) {{"));
        probe.lines.extend(branch.into_iter().map(|line| format!("  {line}")));
        probe.lines.extend([
            format!("  scf.yield {taken} : {types}"),
            "} else {".into(),
            format!("  scf.yield {others} : {types}"),
            "}".into(),
        ]);
        joined
    }

    /// The results of a trial, which are buffers.
    fn returned(&mut self) -> Vec<Made> {
        let tops: Vec<Made> = self.tops();
        let probe: &mut Probe = self.probe;
        let sized = |top: Made| match probe.as_result(top) {
            Made::Scalar(size, _) => Made::Buffer(probe.filled(&[size])),
            buffer @ Made::Buffer(_) => buffer,
        };
        let mut results: Vec<Made> = tops.into_iter().map(sized).collect();
        while results.is_empty()
            || (results.len() < 3 && probe.choose(&[(false, 4, ""), (true, 1, "first-result|(return ?k|(+ ?i")]))
        {
            let (rank, depth) = (probe.rank(), 1 + probe.tape.below(3));
            results.push(Made::Buffer(probe.buffer(rank, depth)));
        }
        results
    }

    /// The function's name, and its text up to the body.
    fn header(&mut self, results: &[Made]) -> (String, String) {
        // The right side may name a parameter that the left side does not.
        let model: Option<Made> = self.probe.params.first().filter(|_| self.probe.hints.mentions("(arg ")).cloned();
        for model in model.iter().cycle().take(self.probe.tape.below(3)) {
            let sibling: Made = self.probe.like(model);
            self.probe.params.push(sibling);
        }
        for (name, position) in
            std::mem::take(&mut self.positions).into_iter().filter(|wanted| wanted.1 <= LAST_POSITION)
        {
            while self.probe.params.len() <= position {
                self.probe.scalar_param("index");
            }
            let found: Option<usize> = self.probe.params.iter().position(|param| param.name() == name);
            self.probe.params.swap(found.unwrap_or(position), position);
        }
        let named = self.pattern.questions.iter().filter(|question| question.builtin == Builtin::FunctionName);
        let name: String =
            named.filter_map(|question| self.pattern.text(question.answer)).next().unwrap_or("probe").into();
        let of_params: String = self.attributes([Builtin::ParamAttribute, Builtin::ParamAttributeText], None);
        let of_results: String = self.attributes([Builtin::ResultAttribute, Builtin::ResultAttributeText], None);
        let own: String = self.attributes([Builtin::Attribute, Builtin::AttributeText], None);
        let params: Vec<String> =
            self.probe.params.iter().map(|param| format!("{}: {}{of_params}", param.name(), param.ty())).collect();
        let results: Vec<String> = results.iter().map(|result| result.ty() + &of_results).collect();
        let visibility: &str = if self.probe.hints.mentions("is-fixed-but-called") { "" } else { "private " };
        let keyword: &str = if own.is_empty() { "" } else { " attributes" };
        let header: String =
            format!("func.func {visibility}@{name}({}) -> ({}){keyword}{own}", params.join(", "), results.join(", "));
        (name, header)
    }
}

impl Probe<'_> {
    /// Only what buffers and indices are made from is in an e-graph.
    fn as_result(&mut self, value: Made) -> Made {
        match value {
            Made::Buffer(_) | Made::Scalar(_, "index") => value,
            Made::Scalar(name, ty) if is_float(ty) => {
                let whole: String = self.value(format!("arith.fptosi {name} : {ty} to i64"));
                self.as_result(Made::Scalar(whole, "i64"))
            }
            Made::Scalar(name, ty) => {
                Made::Scalar(self.value(format!("arith.index_cast {name} : {ty} to index")), "index")
            }
        }
    }
}

struct Caller<'p, 'a> {
    probe: &'p mut Probe<'a>,
    /// The parameters of `@main` that are sizes.
    sizes: Vec<String>,
}

impl Caller<'_, '_> {
    /// Returns what `@main` makes of the results.
    fn call(&mut self, function: &str, params: &[Made], results: &[Made]) -> Vec<Made> {
        let mut operands: Vec<Made> = Vec::new();
        for param in params {
            let twin: Option<Made> = operands.iter().find(|earlier| earlier.ty() == param.ty()).cloned();
            operands.push(twin.filter(|_| self.probe.tape.one_in(5)).unwrap_or_else(|| self.operand(param)));
        }
        let results: Vec<Made> = results.iter().map(|result| self.probe.like(result)).collect();
        let ((operands, operand_types), (names, types)) = (lists(&operands), lists(&results));
        self.probe.lines.push(format!("{names} = call @{function}({operands}) : ({operand_types}) -> ({types})"));
        results.into_iter().filter_map(|result| self.receive(result)).collect()
    }

    fn operand(&mut self, param: &Made) -> Made {
        match *param {
            Made::Scalar(_, ty) if self.probe.hints.mentions("constant-operand|disagreement") => {
                let number: i64 = self.probe.number(ty);
                Made::Scalar(self.probe.constant(number, ty), ty)
            }
            Made::Scalar(_, ty) => Made::Scalar(self.probe.scalar_param(ty), ty),
            Made::Buffer(ref param) => Made::Buffer(self.buffer(&param.shape)),
        }
    }

    /// A whole buffer or, where the layout allows it, perhaps every other element of a larger one.
    fn buffer(&mut self, shape: &Shape) -> Buffer {
        let is_view: bool = shape.is_strided && self.probe.tape.one_in(2);
        let larger = |size: &Option<i64>| size.map(|size| if is_view { size.saturating_mul(2) | 1 } else { size });
        let mut buffer: Buffer =
            self.whole(shape.with_sizes(shape.sizes.iter().map(larger).collect()).with_strides(false));
        if is_view {
            let probe: &mut Probe = self.probe;
            let extents: Vec<String> = probe.extents(&buffer);
            let half = |extent: String| {
                extent.parse::<i64>().map(|size| (size / 2).to_string()).unwrap_or_else(|_| {
                    let two: String = probe.constant(2, "index");
                    probe.binary("arith.divui", &extent, &two, "index")
                })
            };
            let sizes: Vec<String> = extents.into_iter().map(half).collect();
            buffer =
                probe.slice(&buffer, &[vec!["1".into(); shape.rank()], sizes, vec!["2".into(); shape.rank()]], false);
        }
        self.probe.cast(&buffer, shape.clone())
    }

    fn whole(&mut self, shape: Shape) -> Buffer {
        let probe: &mut Probe = self.probe;
        probe.elements = shape.elements;
        if probe.purpose == Purpose::Audit {
            let extent = |size: &Option<i64>| size.map_or_else(|| probe.scalar_param("index"), |size| size.to_string());
            let extents: Vec<String> = shape.sizes.iter().map(extent).collect();
            self.sizes.extend(extents.clone());
            return probe.filled(&extents);
        }
        // Arguments are made up with one size for all dynamic axes, so static ones tell sizes apart.
        let is_known: bool = probe.tape.all_but_one_in(3);
        let size = |(axis, size): (usize, &Option<i64>)| size.or_else(|| is_known.then(|| probe.extent(axis)));
        let sizes: Vec<Option<i64>> = shape.sizes.iter().enumerate().map(size).collect();
        match probe.choose(&[(0, 4, ""), (1, 1, "donor|disagreement"), (2, 2, "")]) {
            2 if !sizes.contains(&None) => probe.filled(&Vec::from_iter(sizes.iter().flatten().map(i64::to_string))),
            0 => probe.param_of(shape.with_sizes(sizes)),
            _ => {
                let given: Buffer = probe.param_of(shape.with_sizes(sizes));
                probe.doubled(&given)
            }
        }
    }

    fn receive(&mut self, result: Made) -> Option<Made> {
        let (Made::Buffer(buffer), Purpose::Trial) = (&result, self.probe.purpose) else { return Some(result) };
        match self.probe.choose(&[(0, 8, ""), (1, 3, ""), (2, 1, "destination"), (3, 1, "is-unread")]) {
            1 => Some(Made::Buffer(self.probe.doubled(buffer))),
            2 if (1..=2).contains(&buffer.shape.rank()) => {
                self.copy_into_slice(buffer);
                None
            }
            3 => None,
            _ => Some(result),
        }
    }

    fn copy_into_slice(&mut self, source: &Buffer) {
        let (probe, rank): (&mut Probe, usize) = (self.probe, source.shape.rank());
        let Buffer { name, shape } =
            probe.param_of(source.shape.with_sizes(vec![Some(DESTINATION); rank]).with_strides(false));
        let (sizes, ones) = (probe.extents(source).join(", "), vec!["1"; rank].join(", "));
        let layout: String = if rank == 1 {
            "[1], offset: 1".into()
        } else {
            format!("[{DESTINATION}, 1], offset: {}", DESTINATION + 1)
        };
        let ty: String = source.shape.with_layout(&format!(", strided<{layout}>"));
        let slice: String = probe.value(format!("memref.subview {name}[{ones}] [{sizes}] [{ones}] : {shape} to {ty}"));
        probe.lines.push(format!("memref.copy {}, {slice} : {} to {ty}", source.name, source.shape));
    }
}
