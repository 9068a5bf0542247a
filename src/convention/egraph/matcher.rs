//! Runs a rule's steps over the e-graph. egg's own patterns cannot bind a number or compute one.

use std::cell::{OnceCell, RefCell};

use egg::Id;

use super::algebra::Algebra;
use super::item::Item;
use super::language::{Node, Tree};
use super::slice::Slice;
use crate::convention::rules::program::{Among, Program, Register, Step, Template};
use crate::convention::rules::vocabulary::{Head, Symbol};
use crate::ir::{List, Map};

pub(super) struct Matcher<'s, 'a> {
    pub slice: &'s Slice<'a>,
    pub first_results: OnceCell<Map<Id, usize>>,
    pub algebra: RefCell<Algebra<'s, 'a>>,
    /// What functions would have given if the e-graph had it. The matches count only if there is none.
    pub missing: RefCell<Vec<Tree>>,
    /// The registers of each match so far, one match after another.
    pub matches: Vec<Item>,
    /// The steps that may still be taken.
    pub fuel: usize,
    registers: Vec<Item>,
}

impl<'s, 'a> Matcher<'s, 'a> {
    pub fn new(slice: &'s Slice<'a>, fuel: usize) -> Matcher<'s, 'a> {
        Matcher {
            slice,
            first_results: OnceCell::new(),
            algebra: RefCell::new(Algebra::new(slice)),
            missing: RefCell::default(),
            matches: Vec::new(),
            fuel,
            registers: Vec::new(),
        }
    }

    pub fn search(&mut self, program: &Program) {
        if matches!(program.left, Template::Node(head, _) if self.slice.graph.egg.classes_for_op(&Some(head)).is_none())
        {
            return;
        }
        self.registers.resize(program.registers, Item::Literal(Head::Number(0)));
        self.run(&program.steps);
    }

    pub fn class(&self, item: Item) -> Option<Id> {
        match item {
            Item::Class(class) => Some(class),
            Item::Literal(head) => self.slice.graph.egg.lookup(Node::new(head, &[])),
        }
    }

    pub fn term(&self, tree: Tree) -> Option<Item> {
        let found: Option<Id> = self.slice.graph.find_tree(&tree);
        self.missing.borrow_mut().extend(found.is_none().then_some(tree));
        found.map(Item::Class)
    }

    pub fn head(&self, item: Item) -> Head {
        match item {
            Item::Class(class) => self.slice.graph.literal(class),
            Item::Literal(head) => head,
        }
    }

    fn items(&self, registers: &[Register]) -> List<Item> {
        registers.iter().map(|&register| self.registers[register]).collect()
    }

    fn run(&mut self, steps: &[Step]) {
        let Some(fuel) = self.fuel.checked_sub(1) else { return };
        self.fuel = fuel;
        let Some((step, rest)) = steps.split_first() else { return self.matches.extend(&self.registers) };
        let graph = &self.slice.graph;
        match *step {
            Step::Find { among, head, class, ref children } => {
                let visit = |this: &mut Self, found: Id, ids: &[Id]| {
                    this.registers[class] = Item::Class(found);
                    for (register, &child) in children.clone().zip(ids) {
                        this.registers[register] = Item::Class(child);
                    }
                    this.run(rest);
                    this.fuel > 0
                };
                let within =
                    |this: &mut Self, found: Id| graph.with_head(found, head).all(|ids| visit(this, found, ids));
                match among {
                    Among::All => {
                        graph.egg.classes_for_op(&Some(head)).into_iter().flatten().all(|found| within(self, found))
                    }
                    Among::Class => self.class(self.registers[class]).is_none_or(|found| within(self, found)),
                    Among::ParentsOf(child) => self.class(self.registers[child]).is_none_or(|child| {
                        let mut parents =
                            graph.egg[child].parents().map(|parent| (parent, graph.egg.id_to_node(parent)));
                        parents.all(|(parent, node)| node.head != head || visit(self, parent, &node.children))
                    }),
                };
            }
            // A list claims nothing about the program, so a rule may name any.
            Step::Lookup { head: head @ Head::Symbol(Symbol::Cons | Symbol::Nil), ref children, class } => {
                let tree = |&child: &Register| match self.registers[child] {
                    Item::Class(class) => Tree::Class(class),
                    Item::Literal(head) => Tree::Node(head, Vec::new()),
                };
                if let Some(list) = self.term(Tree::Node(head, children.iter().map(tree).collect())) {
                    self.registers[class] = list;
                    self.run(rest);
                }
            }
            Step::Lookup { head, ref children, class } => {
                let children = children.iter().map(|&child| self.class(self.registers[child])).collect::<Option<_>>();
                if let Some(found) = children.and_then(|children| graph.egg.lookup(Node { head, children })) {
                    self.registers[class] = Item::Class(found);
                    self.run(rest);
                }
            }
            Step::Literal(head, register) => {
                self.registers[register] = Item::Literal(head);
                self.run(rest);
            }
            Step::Same(a, b) => {
                let is_same = match (self.registers[a], self.registers[b]) {
                    (Item::Class(a), Item::Class(b)) => graph.same(a, b),
                    (a, b) => self.head(a) == self.head(b),
                };
                if is_same {
                    self.run(rest);
                }
            }
            Step::Compute { ref function, ref arguments, result } => {
                for item in self.compute(function, &self.items(arguments)) {
                    self.registers[result] = item;
                    self.run(rest);
                }
            }
            Step::Fails { ref function, ref arguments } => {
                if self.compute(function, &self.items(arguments)).is_empty() {
                    self.run(rest);
                }
            }
        }
    }
}
