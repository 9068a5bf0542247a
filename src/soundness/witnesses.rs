//! Computes each value and term of an e-graph at the end of its function, so that a run can compare them.

use crate::convention::rules::vocabulary::{Head, Symbol};
use crate::convention::{Claims, Class};
use crate::dialect::Role;
use crate::ir::{Builder, List, Module, Op, Type, TypeKind, Value};

/// A value or a term of a class, as the function computes it.
#[derive(Clone)]
pub(super) struct Witness {
    /// How a message names it.
    pub label: String,
    pub form: Form,
}

#[derive(Clone)]
pub(super) enum Form {
    Number(i64),
    Value(Value),
    List(Vec<Witness>),
}

/// Per class. They are computed before the function's last op, and what only a branch computes has none.
pub(super) fn witnesses(module: &mut Module, function: Op, claims: &Claims) -> Vec<Vec<Witness>> {
    let exit: Op = module.returns(function)[0];
    let is_visible = |module: &Module, value: Value| module.defining_block(value) == module.block_of(exit);
    let own = |class: &Class| {
        let numbers =
            class.nodes.iter().filter_map(|node| if let Head::Number(number) = node.0 { Some(number) } else { None });
        let values = class.values.iter().filter(|&&value| is_visible(module, value));
        (numbers.map(|number| Witness { label: number.to_string(), form: Form::Number(number) }))
            .chain(values.map(|&value| Witness { label: module.value_text(value), form: Form::Value(value) }))
            .collect()
    };
    let mut found: Vec<Vec<Witness>> = claims.classes.iter().map(own).collect();
    let mut pending: Vec<(usize, Head, &[usize])> = Vec::new();
    for (number, class) in claims.classes.iter().enumerate() {
        // An op of a branch may trap outside it.
        let is_guarded: bool = class.values.iter().any(|&value| !is_visible(module, value));
        let may_trap = |head: Head| matches!(head, Head::Symbol(Symbol::Op | Symbol::View | Symbol::Quotient));
        pending.extend(
            class
                .nodes
                .iter()
                .filter(|node| !(is_guarded && may_trap(node.0)))
                .map(|node| (number, node.0, &node.1[..])),
        );
    }
    let mut count: usize = usize::MAX;
    while std::mem::replace(&mut count, pending.len()) > pending.len() {
        pending.retain(|&(class, head, children)| {
            let mut computer = Computer { builder: module.before(exit), function, claims, found: &found };
            let witness: Option<Witness> =
                if let Head::Symbol(symbol) = head { computer.node(symbol, children) } else { None };
            witness.map(|witness| found[class].push(witness)).is_none()
        });
    }
    found
}

struct Computer<'c> {
    builder: Builder<'c>,
    function: Op,
    claims: &'c Claims,
    found: &'c [Vec<Witness>],
}

impl Computer<'_> {
    fn head(&self, class: usize) -> Head {
        self.claims.classes[class].nodes[0].0
    }

    /// None until its children have witnesses, and for what only the program itself can make.
    fn node(&mut self, symbol: Symbol, children: &[usize]) -> Option<Witness> {
        let found = self.found;
        let child = |at: usize| found[children[at]].first();
        let index =
            |at: usize| if let Form::Number(number) = child(at)?.form { usize::try_from(number).ok() } else { None };
        let items = |at: usize| if let Form::List(items) = &child(at)?.form { Some(items.clone()) } else { None };
        let mut arithmetic = |op: &str, sign: &str| {
            let (a, b, ty) = (child(0)?, child(1)?, self.builder.module.index_type());
            let (left, right) = (self.typed(a, ty)?, self.typed(b, ty)?);
            Some(Witness {
                label: format!("({} {sign} {})", a.label, b.label),
                form: Form::Value(self.builder.arith(op, left, right)),
            })
        };
        match symbol {
            Symbol::Sum => arithmetic("addi", "+"),
            Symbol::Difference => arithmetic("subi", "-"),
            Symbol::Product => arithmetic("muli", "*"),
            Symbol::Quotient => arithmetic("floordivsi", "floordiv"),
            Symbol::Buffer | Symbol::Cast => child(0).cloned(),
            Symbol::Arg => {
                let param: Value = *self.builder.module.params(self.function).get(index(0)?)?;
                Some(Witness { label: self.builder.module.value_text(param), form: Form::Value(param) })
            }
            Symbol::Dim => {
                let (Witness { label, form: Form::Value(buffer) }, axis) = (child(0)?, index(1)?) else { return None };
                self.builder.module.memref_of(*buffer)?.sizes().get(axis)?;
                Some(Witness {
                    label: format!("dim({label}, {axis})"),
                    form: Form::Value(self.builder.dim(*buffer, axis)),
                })
            }
            Symbol::Nil => Some(list(Vec::new())),
            Symbol::Cons => Some(list([vec![child(0)?.clone()], items(1)?].concat())),
            Symbol::Op => self.op(children, &items(2)?),
            Symbol::View => self.op(children, &[vec![child(2)?.clone()], items(3)?].concat()),
            Symbol::ToTensor
            | Symbol::ToMemref
            | Symbol::Alloc
            | Symbol::Global
            | Symbol::Call
            | Symbol::Result
            | Symbol::UnknownSizes
            | Symbol::AtMost
            | Symbol::Splits
            | Symbol::Return
            | Symbol::Param
            | Symbol::Temporaries
            | Symbol::ParamLayout
            | Symbol::ResultLayout
            | Symbol::Body => None,
        }
    }

    /// The op at a site, under the name that the node gives it and on these operands.
    fn op(&mut self, children: &[usize], operands: &[Witness]) -> Option<Witness> {
        let (Head::Text(name), Head::Site(site)) = (self.head(children[0]), self.head(children[1])) else {
            return None;
        };
        let module: &Module = self.builder.module;
        let has_no_effect: bool =
            matches!(module.role(site), Role::Pure | Role::Guarded | Role::Select | Role::View(_));
        let types: List<Type> = module.types_of(module.operands(site));
        (has_no_effect && module.results(site).len() == 1 && types.len() == operands.len()).then_some(())?;
        let values: Vec<Value> =
            operands.iter().zip(types).map(|(operand, ty)| self.typed(operand, ty)).collect::<Option<_>>()?;
        let op: Op = self.builder.module.clone_op(site, &values);
        self.builder.module.rename_op(op, name.as_str());
        self.builder.insert(op);
        Some(Witness {
            label: format!("{}({})", name.as_str(), labels(operands)),
            form: Form::Value(self.builder.module.result(op, 0)),
        })
    }

    fn typed(&mut self, witness: &Witness, ty: Type) -> Option<Value> {
        let module: &Module = self.builder.module;
        let is_integer: bool = matches!(module.type_kind(ty), TypeKind::Index | TypeKind::Int { .. });
        match witness.form {
            Form::Number(number) => is_integer.then(|| self.builder.constant(number, ty)),
            Form::Value(value) => (module.type_of(value) == ty || module.can_cast(module.type_of(value), ty))
                .then(|| self.builder.cast(value, ty)),
            Form::List(_) => None,
        }
    }
}

fn labels(items: &[Witness]) -> String {
    Vec::from_iter(items.iter().map(|item| item.label.as_str())).join(", ")
}

fn list(items: Vec<Witness>) -> Witness {
    Witness { label: format!("[{}]", labels(&items)), form: Form::List(items) }
}
