//! The left side of a rule as a graph, from which a program is built that it matches.

use super::tape::Tape;
use crate::convention::rules::program::{Action, Among, Step, Template};
use crate::convention::rules::vocabulary::{Builtin, Function, Head, Symbol, Word};
use crate::convention::{Rule, RuleSet};

/// How many facts and declared terms of a pattern are traced to a rule that makes them.
const MOST_PREMISES: usize = 8;
/// A list is read no further, since a pattern may be circular.
const LONGEST_LIST: usize = 16;

/// The functions that are defined only on numbers.
const NUMERIC: [Builtin; 14] = [
    Builtin::Add,
    Builtin::Subtract,
    Builtin::Multiply,
    Builtin::Divide,
    Builtin::Remainder,
    Builtin::ShiftLeft,
    Builtin::Min,
    Builtin::Max,
    Builtin::Less,
    Builtin::LessOrEqual,
    Builtin::Greater,
    Builtin::GreaterOrEqual,
    Builtin::Unequal,
    Builtin::IsNumber,
];

/// A variable or a subterm.
pub(super) type Cell = usize;

pub(super) type Node = (Head, Vec<Cell>);

#[derive(Clone, Default)]
struct Demands {
    nodes: Vec<Node>,
    is_number: bool,
    same_as: Option<Cell>,
}

/// A use of a function of the rule language.
#[derive(Clone)]
pub(super) struct Question {
    pub builtin: Builtin,
    pub arguments: Vec<Cell>,
    pub answer: Cell,
}

#[derive(Default)]
pub(super) struct Pattern {
    cells: Vec<Demands>,
    /// What the clauses search for.
    pub tops: Vec<Cell>,
    pub questions: Vec<Question>,
}

impl Pattern {
    /// What only a rule can add is replaced by the left side of such a rule.
    pub fn of(rule: &Rule, rules: &RuleSet, tape: &mut Tape) -> Pattern {
        let mut pattern = Pattern::default();
        pattern.add(rule, tape);
        for _ in 0..MOST_PREMISES {
            let Some((cell, (head, children))) = pattern.take_derived() else { break };
            let makers: Vec<(&Rule, &[Template])> = (rules.rules())
                .filter_map(|rule| made_by(rule).filter(|made| made.0 == head).map(|made| (rule, made.1)))
                .collect();
            if !makers.is_empty() {
                let (maker, templates) = tape.pick(&makers);
                let first: Cell = pattern.add(maker, tape);
                for (template, child) in templates.iter().zip(children) {
                    let made: Cell = pattern.template(template, first);
                    pattern.unify(made, child);
                }
                if matches!(maker.program.action, Action::Equate(_)) {
                    pattern.unify(first + maker.program.root, cell);
                }
            }
        }
        pattern
    }

    /// Returns the cell of the rule's first register.
    fn add(&mut self, rule: &Rule, tape: &mut Tape) -> Cell {
        let first: Cell = self.cells.len();
        self.cells.resize(first + rule.program.registers, Demands::default());
        self.tops.push(first + rule.program.root);
        for step in &rule.program.steps {
            let cells = |registers: &[usize]| registers.iter().map(|register| first + register).collect::<Vec<Cell>>();
            match *step {
                Step::Find { among, head, class, ref children } => {
                    self.demand(first + class, (head, children.clone().map(|child| first + child).collect()));
                    self.tops.extend((!matches!(among, Among::Class)).then_some(first + class));
                }
                Step::Lookup { head, ref children, class } => {
                    self.demand(first + class, (head, cells(children)));
                    self.tops
                        .extend((!matches!(head, Head::Symbol(Symbol::Cons | Symbol::Nil))).then_some(first + class));
                }
                Step::Literal(head, register) => self.demand(first + register, (head, Vec::new())),
                Step::Same(a, b) => self.unify(first + a, first + b),
                Step::Compute { function: Function::Builtin(builtin), ref arguments, result } => {
                    self.ask(Question { builtin, arguments: cells(arguments), answer: first + result }, tape);
                }
                Step::Compute { function: Function::User(_), .. } | Step::Fails { .. } => {}
            }
        }
        first
    }

    fn ask(&mut self, question: Question, tape: &mut Tape) {
        if NUMERIC.contains(&question.builtin) {
            for &cell in question.arguments.iter().chain([&question.answer]) {
                let cell: Cell = self.find(cell);
                self.cells[cell].is_number = true;
            }
        } else if question.builtin == Builtin::AnyOf {
            let words: Vec<&str> = self.text(question.arguments[0]).unwrap_or_default().split_whitespace().collect();
            if !words.is_empty() {
                self.demand(question.answer, (Head::Text(Word::new(tape.pick(&words))), Vec::new()));
            }
        }
        self.questions.push(question);
    }

    fn take_derived(&mut self) -> Option<(Cell, Node)> {
        let is_derived = |node: &Node| matches!(node.0, Head::Declared(_) | Head::Symbol(Symbol::AtMost));
        self.cells
            .iter_mut()
            .enumerate()
            .find_map(|(cell, demands)| Some((cell, demands.nodes.remove(demands.nodes.iter().position(is_derived)?))))
    }

    fn template(&mut self, template: &Template, first: Cell) -> Cell {
        match template {
            Template::Register(register) => first + register,
            Template::Node(head, children) => {
                let (children, cell) =
                    (children.iter().map(|child| self.template(child, first)).collect(), self.fresh());
                self.demand(cell, (*head, children));
                cell
            }
        }
    }

    pub fn fresh(&mut self) -> Cell {
        self.cells.push(Demands::default());
        self.cells.len() - 1
    }

    pub fn find(&self, cell: Cell) -> Cell {
        std::iter::successors(Some(cell), |&cell| self.cells[cell].same_as).last().unwrap_or(cell)
    }

    fn unify(&mut self, a: Cell, b: Cell) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            let merged: Demands =
                std::mem::replace(&mut self.cells[b], Demands { same_as: Some(a), ..Demands::default() });
            self.cells[a].is_number |= merged.is_number;
            merged.nodes.into_iter().for_each(|node| self.demand(a, node));
        }
    }

    /// Two nodes of one head are made equal in the simplest way, by equal children.
    pub fn demand(&mut self, cell: Cell, node: Node) {
        let cell: Cell = self.find(cell);
        match self.cells[cell].nodes.binary_search_by_key(&node.0, |other| other.0) {
            Ok(at) => self.cells[cell].nodes[at].1.clone().into_iter().zip(node.1).for_each(|(a, b)| self.unify(a, b)),
            Err(at) => self.cells[cell].nodes.insert(at, node),
        }
    }

    /// A literal if it has one. None for a variable that nothing is asked of.
    pub fn node(&self, cell: Cell) -> Option<&Node> {
        self.cells[self.find(cell)].nodes.first()
    }

    /// The cell is then a variable, so that a circular pattern is followed only once.
    pub fn take(&mut self, cell: Cell) -> Option<Node> {
        let cell: Cell = self.find(cell);
        std::mem::take(&mut self.cells[cell].nodes).into_iter().next()
    }

    pub fn must_be_number(&self, cell: Cell) -> bool {
        self.cells[self.find(cell)].is_number
    }

    pub fn number(&self, cell: Cell) -> Option<i64> {
        if let Head::Number(number) = self.node(cell)?.0 { Some(number) } else { None }
    }

    pub fn text(&self, cell: Cell) -> Option<&'static str> {
        if let Head::Text(text) = self.node(cell)?.0 { Some(text.as_str()) } else { None }
    }

    /// A list whose end is open is closed, with new variables up to `length`.
    pub fn items(&mut self, mut list: Cell, length: usize) -> Vec<Cell> {
        let mut items: Vec<Cell> = Vec::new();
        while items.len() < LONGEST_LIST {
            if self.node(list).is_none() {
                let node: Node = match items.len() < length {
                    true => (Head::Symbol(Symbol::Cons), vec![self.fresh(), self.fresh()]),
                    false => (Head::Symbol(Symbol::Nil), Vec::new()),
                };
                self.demand(list, node);
            }
            let Some((Head::Symbol(Symbol::Cons), children)) = self.node(list) else { break };
            items.push(children[0]);
            list = children[1];
        }
        items
    }
}

/// The head and the children of the term or fact on a rule's right side.
pub(super) fn made_by(rule: &Rule) -> Option<(Head, &[Template])> {
    let (Action::Equate(Template::Node(head, children)) | Action::Assert(Template::Node(head, children))) =
        &rule.program.action
    else {
        return None;
    };
    Some((*head, children))
}

/// The fact that the rule adds, if a rule file declares it. It has no meaning but what other rules make of it.
pub(super) fn own_fact(rule: &Rule) -> Option<Head> {
    let is_fact: bool = matches!(rule.program.action, Action::Assert(_));
    made_by(rule).map(|made| made.0).filter(|head| is_fact && matches!(head, Head::Declared(_)))
}
