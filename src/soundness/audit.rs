//! Holds what the rules claim about a probe against runs of it: values that they make equal must be equal.

use super::arguments;
use super::pattern::own_fact;
use super::program::Program;
use super::trial::{Failure, Finding};
use super::witnesses::{Form, Witness, witnesses};
use crate::convention::rules::program::Action;
use crate::convention::rules::vocabulary::{Head, Symbol};
use crate::convention::{Claims, Rule, RuleSet, Saturator};
use crate::dialect::Role;
use crate::interp::{self, Budget, Datum, Number};
use crate::ir::{AttrKind, Builder, Few, Layout, List, Map, MemRef, Module, Op, Type, Value};
use crate::rewriter::Rewriter;
use crate::source::Source;

/// A run that needs more has a size that went wild.
const BUDGET: Budget = Budget { steps: 20_000, bytes: 1 << 22 };

pub(super) struct Audit<'a> {
    pub program: &'a Program,
    /// The rule whose left side was planted.
    pub goal: &'a Rule,
    /// The rule that is checked: the goal, or one that adds a fact for it.
    pub rule: &'a Rule,
    pub numbers: &'a [i64],
    pub seed: u64,
    pub runs: usize,
}

/// What a run shows of a witness.
enum Reading {
    Number(i64),
    /// The result of this number.
    Whole(usize),
    /// The results from this number on: the address, the offset, and the sizes and strides of this rank.
    Buffer(usize, usize),
    List(Vec<Reading>),
}

/// A probe that returns its witnesses.
struct Instrumented<'c> {
    module: Module,
    claims: &'c Claims,
    /// Per class.
    readings: Vec<Vec<(String, Reading)>>,
}

impl Audit<'_> {
    /// A failure may be the fault of any of the rules.
    pub fn run(&self, rules: &RuleSet) -> Finding {
        let text: String = self.program.text();
        let Ok(module) = Rewriter::new().parse(&Source::new("probe.mlir", text.clone())) else { return Finding::Idle };
        let functions: Map<String, Op> =
            module.function_types().into_keys().map(|op| (module.symbol_name(op).into(), op)).collect();
        let (function, main) = (functions[&self.program.function], functions["main"]);
        // Rules must not see into a stand-in.
        let mut seen: Module = module.clone();
        for &stand_in in functions.values().filter(|&&op| op != function && op != main) {
            module.regions(stand_in).iter().for_each(|&body| seen.set_blocks(body, &[]));
        }
        let mut saturator = Saturator::new(rules);
        let claims: Claims = saturator.claims(&seen, function, self.goal);
        let has_fired = |rule: &Rule| saturator.statistics.firings.contains_key(rule.name());
        let is_goal: bool = self.rule.name == self.goal.name;
        if let Some(limit) = saturator.statistics.limit {
            return Finding::Failed(Failure::endless(limit, text));
        } else if !(has_fired(self.rule) || is_goal && !claims.matched.is_empty()) {
            return Finding::Idle;
        }
        let probe = Instrumented::new(module, &functions, function, &claims);
        let mut is_run: bool = false;
        for arguments in arguments::sets(&self.program.inputs, self.numbers, self.seed).take(self.runs) {
            match probe.check(&arguments) {
                Ok(has_run) => is_run |= has_run,
                Err(message) => return Finding::Failed(self.simplified(&probe, arguments, message)),
            }
        }
        let is_compared = |&class: &usize| probe.readings[class].len() > 1;
        let is_tested: bool = match &self.goal.program.action {
            Action::Equate(_) => {
                claims.matched.iter().any(is_compared) || claims.matched.is_empty() && has_fired(self.goal)
            }
            Action::Assert(_) => {
                probe.facts().next().is_some()
                    && (has_fired(self.goal) || !claims.matched.is_empty())
                    && own_fact(self.goal).is_none()
            }
            Action::Offer(..) => false,
        };
        if is_run && is_tested { Finding::Held } else { Finding::Fired }
    }

    /// Makes each argument as small as will still fail.
    fn simplified(&self, probe: &Instrumented, mut arguments: Vec<i64>, mut message: String) -> Failure {
        for at in 0..arguments.len() {
            let first: i64 = arguments[at];
            let mut fails = |&smaller: &i64| {
                arguments[at] = smaller;
                probe.check(&arguments).map_err(|found| message = found).is_err()
            };
            let smaller: Option<i64> =
                [1, 0, 2, 3].into_iter().filter(|&small| small < first || first < 0).find(&mut fails);
            arguments[at] = smaller.unwrap_or(first);
        }
        Failure { message, program: self.program.text_on(&arguments), flags: None }
    }
}

impl<'c> Instrumented<'c> {
    fn new(mut module: Module, functions: &Map<String, Op>, function: Op, claims: &'c Claims) -> Instrumented<'c> {
        let (found, exit) = (witnesses(&mut module, function, claims), module.returns(function)[0]);
        let ops: Vec<Op> = module.nested_ops(function);
        // The interpreter copies at `to_buffer`, so there an address says nothing.
        let by_contents: bool = ops.iter().any(|&op| module.role(op) == Role::ToBuffer);
        let mut reader =
            Reader { builder: module.before(exit), by_contents, results: Vec::new(), first: Map::default() };
        let mut read = |class: &Vec<Witness>| {
            class.iter().map(|witness| (witness.label.clone(), reader.reading(witness))).collect()
        };
        let readings: Vec<Vec<(String, Reading)>> = found.iter().map(&mut read).collect();
        let results: Vec<Value> = reader.results;
        let types: List<Type> = module.types_of(&results);
        set_results(&mut module, function, &results);

        let main_exit: Op = module.returns(functions["main"])[0];
        if let Some(old) = module.prev_op(main_exit) {
            let (operands, attrs) = (module.operands(old).to_vec(), module.attrs(old).to_vec());
            let call: Op = module.before(old).op("func.call", &operands, &types);
            let results: Vec<Value> = module.results(call).to_vec();
            module.set_attrs(call, &attrs);
            set_results(&mut module, functions["main"], &results);
            module.erase(old);
        }
        for op in ops {
            let name: String = module.op_name(op).into();
            if functions.contains_key(&name) {
                let callee = module.intern(&name);
                module.rename_op(op, "func.call");
                module.set_attr_kind(op, "callee", AttrKind::SymbolRef(Few::from_elem(callee, 1)));
            }
        }
        Instrumented { module, claims, readings }
    }

    /// The facts with a meaning whose two arguments can be read.
    fn facts(&self) -> impl Iterator<Item = (Symbol, [&(String, Reading); 2])> {
        self.claims.classes.iter().flat_map(|class| &class.nodes).filter_map(|(head, children)| {
            let Head::Symbol(symbol @ (Symbol::AtMost | Symbol::Splits)) = *head else { return None };
            Some((symbol, [self.readings[children[0]].first()?, self.readings[children[1]].first()?]))
        })
    }

    /// Whether the probe runs to its end. An error is a claim that is false.
    fn check(&self, arguments: &[i64]) -> Result<bool, String> {
        let texts: Vec<String> = arguments.iter().map(i64::to_string).collect();
        let Ok(run) = interp::run(&self.module, "main", &Vec::from_iter(texts.iter().map(String::as_str)), BUDGET)
        else {
            return Ok(false);
        };
        let equal = |(first, reading): &(String, Reading), (second, other): &(String, Reading)| {
            let (a, b) = (reading.show(&run.results), other.show(&run.results));
            if a == b { Ok(()) } else { Err(format!("it makes {first} and {second} equal, but they are {a} and {b}")) }
        };
        for class in &self.readings {
            // The program's own values say most, and a number is its own name.
            let named: usize =
                class.iter().position(|(_, reading)| !matches!(reading, Reading::Number(_))).unwrap_or(0);
            class.iter().try_for_each(|other| equal(&class[named], other))?;
        }
        for (symbol, [value, bound]) in self.facts() {
            let [found, most] = [value, bound].map(|(_, reading)| reading.show(&run.results));
            if symbol == Symbol::Splits {
                equal(value, bound)?;
            } else if !matches!((found.parse::<i64>(), most.parse()), (Ok(found), Ok(most)) if (0..=most).contains(&found))
            {
                return Err(format!("it says that {} is between 0 and {most}, but it is {found}", value.0));
            }
        }
        Ok(true)
    }
}

fn set_results(module: &mut Module, function: Op, results: &[Value]) {
    module.set_operands(module.returns(function)[0], results);
    module.set_signature(function, module.signature(function).0.to_vec(), module.types_of(results).to_vec());
}

/// Gathers the results that show each witness.
struct Reader<'m> {
    builder: Builder<'m>,
    by_contents: bool,
    results: Vec<Value>,
    /// By value, the first of its results.
    first: Map<Value, usize>,
}

impl Reader<'_> {
    fn reading(&mut self, witness: &Witness) -> Reading {
        let value: Value = match &witness.form {
            Form::Number(number) => return Reading::Number(*number),
            Form::List(items) => return Reading::List(items.iter().map(|item| self.reading(item)).collect()),
            Form::Value(value) => *value,
        };
        let memref: Option<MemRef> =
            self.builder.module.memref_of(value).filter(|it| it.shape.is_some() && !self.by_contents).cloned();
        let first: usize = *self.first.entry(value).or_insert(self.results.len());
        let is_new: bool = first == self.results.len();
        let Some(memref) = memref else {
            self.results.extend(is_new.then_some(value));
            return Reading::Whole(first);
        };
        let rank: usize = memref.sizes().len();
        if is_new {
            let index: Type = self.builder.module.index_type();
            let mut types: Vec<Type> = vec![index; 2 + 2 * rank];
            types[0] = self.builder.module.memref_type(MemRef {
                shape: Some(Default::default()),
                layout: Layout::Identity,
                ..memref
            });
            let metadata: Op = self.builder.op("memref.extract_strided_metadata", &[value], &types);
            self.results.push(self.builder.value("memref.extract_aligned_pointer_as_index", &[value], index));
            self.results.extend(&self.builder.module.results(metadata)[1..]);
        }
        Reading::Buffer(first, rank)
    }
}

impl Reading {
    /// The same text for the same value.
    fn show(&self, results: &[Datum]) -> String {
        match *self {
            Reading::Number(number) => number.to_string(),
            Reading::Whole(at) => match &results[at].sizes {
                Some(sizes) => format!("{} of sizes {sizes:?}", results[at]),
                None => results[at].to_string(),
            },
            Reading::List(ref items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|item| item.show(results))).join(", "))
            }
            Reading::Buffer(at, rank) => {
                let number = |datum: &Datum| if let Number::Int(number) = datum.elements[0] { number } else { 0 };
                let numbers: Vec<i64> = results[at..at + 2 + 2 * rank].iter().map(number).collect();
                let (sizes, strides) = numbers[2..].split_at(rank);
                // No element is reached through the stride of an axis of size one.
                let stride = |(stride, &size): (&i64, &i64)| if size == 1 { "any".into() } else { stride.to_string() };
                let strides: String = Vec::<String>::from_iter(strides.iter().zip(sizes).map(stride)).join(", ");
                match sizes.contains(&0) {
                    true => format!("an empty buffer of sizes {sizes:?}"),
                    false => {
                        format!("(base {:#x}, offset {}, sizes {sizes:?}, strides [{strides}])", numbers[0], numbers[1])
                    }
                }
            }
        }
    }
}
