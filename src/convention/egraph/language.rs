//! E-nodes, and the few ways in which the e-graph is built and read.

use egg::{Id, Language};

use crate::convention::rules::vocabulary::{Head, Symbol};
use crate::ir::List;

/// Lists are read no further than this, since a rule can make one circular.
const LONGEST_LIST: usize = 1024;

#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Node {
    pub head: Head,
    pub children: List<Id>,
}

impl Node {
    pub fn new(head: Head, children: &[Id]) -> Node {
        Node { head, children: List::from_slice(children) }
    }
}

/// egg clones each node several times, and a `List` clones item by item.
impl Clone for Node {
    fn clone(&self) -> Node {
        Node::new(self.head, &self.children)
    }
}

impl Language for Node {
    /// The head of a node that a rule can search for.
    type Discriminant = Option<Head>;

    fn discriminant(&self) -> Option<Head> {
        matches!(self.head, Head::Symbol(_) | Head::Declared(_)).then_some(self.head)
    }

    fn matches(&self, other: &Node) -> bool {
        self.head == other.head
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}

/// A term that may not be in the e-graph yet.
#[derive(Clone)]
pub(super) enum Tree {
    Class(Id),
    Node(Head, Vec<Tree>),
}

impl Tree {
    pub fn number(number: i64) -> Tree {
        Tree::Node(Head::Number(number), Vec::new())
    }

    pub fn binary(symbol: Symbol, a: Tree, b: Tree) -> Tree {
        Tree::Node(Head::Symbol(symbol), vec![a, b])
    }

    /// None if it would be too long to read.
    pub fn list(items: Vec<Tree>) -> Option<Tree> {
        let nil: Tree = Tree::Node(Head::Symbol(Symbol::Nil), Vec::new());
        (items.len() <= LONGEST_LIST)
            .then(|| items.into_iter().rfold(nil, |rest, item| Tree::binary(Symbol::Cons, item, rest)))
    }
}

/// Ids that it returns name a node, for explanations, and may not be canonical. Reading needs a
/// rebuild after the last union.
#[derive(Default)]
pub(super) struct Graph {
    pub egg: egg::EGraph<Node, ()>,
}

impl Graph {
    /// egg times each rebuild for its log, and its real clock takes up to 200 ms to calibrate.
    pub fn rebuild(&mut self) {
        quanta::with_clock(&quanta::Clock::mock().0, || self.egg.rebuild());
    }

    pub fn leaf(&mut self, head: Head) -> Id {
        self.egg.add_uncanonical(Node::new(head, &[]))
    }

    pub fn number(&mut self, number: i64) -> Id {
        self.leaf(Head::Number(number))
    }

    pub fn add(&mut self, symbol: Symbol, children: &[Id]) -> Id {
        self.egg.add_uncanonical(Node::new(Head::Symbol(symbol), children))
    }

    pub fn list(&mut self, items: &[Id]) -> Id {
        let nil = self.add(Symbol::Nil, &[]);
        items.iter().rfold(nil, |rest, &item| self.add(Symbol::Cons, &[item, rest]))
    }

    pub fn add_tree(&mut self, tree: &Tree) -> Id {
        match tree {
            Tree::Class(class) => *class,
            Tree::Node(head, children) => {
                let children: List<Id> = children.iter().map(|child| self.add_tree(child)).collect();
                self.egg.add_uncanonical(Node { head: *head, children })
            }
        }
    }

    pub fn find_tree(&self, tree: &Tree) -> Option<Id> {
        match tree {
            Tree::Class(class) => Some(*class),
            Tree::Node(head, children) => {
                let children: List<Id> = children.iter().map(|child| self.find_tree(child)).collect::<Option<_>>()?;
                self.egg.lookup(Node { head: *head, children })
            }
        }
    }

    pub fn dim(&mut self, buffer: Id, axis: usize) -> Id {
        let axis = self.number(axis as i64);
        self.add(Symbol::Dim, &[buffer, axis])
    }

    /// Whether the two were apart. `reason` is asked for only if explanations are.
    pub fn equate(&mut self, a: Id, b: Id, reason: impl FnOnce() -> String) -> bool {
        match self.egg.are_explanations_enabled() {
            _ if self.same(a, b) => false,
            true => self.egg.union_trusted(a, b, reason()),
            false => self.egg.union(a, b),
        }
    }

    pub fn same(&self, a: Id, b: Id) -> bool {
        self.egg.find(a) == self.egg.find(b)
    }

    /// The children of each node of the class that has this head.
    pub fn with_head(&self, class: Id, head: Head) -> impl Iterator<Item = &[Id]> {
        let nodes = &self.egg[class].nodes;
        let from = &nodes[nodes.partition_point(|node| node.head < head)..];
        from.iter().take_while(move |node| node.head == head).map(|node| &node.children[..])
    }

    pub fn with_symbol(&self, class: Id, symbol: Symbol) -> impl Iterator<Item = &[Id]> {
        self.with_head(class, Head::Symbol(symbol))
    }

    /// The class's number, text, type or site if it has one, and otherwise some other head.
    pub fn literal(&self, class: Id) -> Head {
        self.egg[class].nodes[0].head
    }

    pub fn as_number(&self, class: Id) -> Option<i64> {
        match self.literal(class) {
            Head::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_index(&self, class: Id) -> Option<usize> {
        self.as_number(class)?.try_into().ok()
    }

    pub fn items(&self, mut list: Id) -> Option<List<Id>> {
        let mut items = List::new();
        while self.with_symbol(list, Symbol::Nil).next().is_none() {
            let cell = self.with_symbol(list, Symbol::Cons).next().filter(|_| items.len() < LONGEST_LIST)?;
            items.push(cell[0]);
            list = cell[1];
        }
        Some(items)
    }

    /// What `at-most` facts bound the class by.
    pub fn stated_bounds(&self, size: Id) -> impl Iterator<Item = Id> {
        let parents = self.egg[size].parents().map(|parent| self.egg.id_to_node(parent));
        parents
            .filter(move |node| node.head == Head::Symbol(Symbol::AtMost) && self.same(node.children[0], size))
            .map(|node| node.children[1])
    }

    /// Whether an `at-most` fact, or their numbers, say so.
    pub fn is_at_most(&self, size: Id, bound: Id) -> bool {
        let is_below =
            |known: Id| self.as_number(known).zip(self.as_number(bound)).is_some_and(|(known, bound)| known <= bound);
        std::iter::once(size).chain(self.stated_bounds(size)).any(|known| self.same(known, bound) || is_below(known))
    }

    /// Two different numbers that rules have made equal.
    pub fn contradiction(&self) -> Option<(i64, i64)> {
        self.egg.classes().find_map(|class| match class.nodes[..] {
            [Node { head: Head::Number(a), .. }, Node { head: Head::Number(b), .. }, ..] => Some((a, b)),
            _ => None,
        })
    }
}

/// A buffer, size or number that is one of its arms.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Join {
    pub class: Id,
    pub arms: List<Id>,
}

impl Join {
    pub(super) fn is_settled(&self, graph: &Graph) -> bool {
        !self.arms.is_empty() && self.arms.iter().all(|&arm| graph.same(arm, self.class))
    }
}
