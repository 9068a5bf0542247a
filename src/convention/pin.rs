//! Choices that the user insists on, and the names that slots and choices have for users.

use std::fmt;
use std::str::FromStr;

use super::choice::{Choice, Slot};
use super::selection::Selection;
use super::variables::{Key, Variable};
use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, nearest};
use crate::ir::{Map, Module, Op, OrderedMap, Type};

/// Stands for the slots that the pin does not name, layouts apart.
const REST: &str = "rest";

const KINDS: [&str; 13] = [
    "plain",
    "narrowed",
    "borrowed",
    "flagged",
    "as-argument",
    "recomputed",
    "unused",
    "out-param",
    "out-slice",
    "out-bound",
    "in-place",
    "scratch",
    "workspace",
];

/// Fixes a part of one function's convention. All else is chosen around it.
///
/// It is parsed from `FUNCTION:SLOT=CHOICE[,SLOT=CHOICE]...`, as in `step:result0=in-place`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub(crate) function: String,
    pub(crate) choices: Vec<(Slot, String)>,
    pub(crate) is_rest_plain: bool,
}

impl Slot {
    pub(crate) fn is_layout(self) -> bool {
        matches!(self, Slot::ParamLayout(_) | Slot::ResultLayout(_))
    }

    pub(crate) fn name(self) -> String {
        match self {
            Slot::ParamLayout(index) => format!("arg{index}.layout"),
            Slot::ResultLayout(index) => format!("result{index}.layout"),
            Slot::Param(index) => format!("arg{index}"),
            Slot::Result(index) => format!("result{index}"),
            Slot::Temporaries => "temporaries".into(),
        }
    }

    fn named(name: &str) -> Option<Slot> {
        let index = name.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or_default();
        let kinds = [Slot::ParamLayout, Slot::ResultLayout, Slot::Param, Slot::Result, |_| Slot::Temporaries];
        kinds.into_iter().map(|kind| kind(index)).find(|slot| slot.name() == name)
    }
}

impl Choice {
    pub(crate) fn name(&self) -> String {
        match self {
            Choice::Plain => "plain",
            Choice::Layout(_) => "narrowed",
            Choice::Borrowed => "borrowed",
            Choice::Flagged => "flagged",
            Choice::AsArgument(param) => return format!("as-argument.arg{param}"),
            Choice::Recomputed(_) => "recomputed",
            Choice::Unused => "unused",
            Choice::OutParam { is_bound: true, .. } => "out-bound",
            Choice::OutParam { layout: Some(_), .. } => "out-slice",
            Choice::OutParam { .. } => "out-param",
            Choice::InPlace(param) => return format!("in-place.arg{param}"),
            Choice::Scratch => "scratch",
            Choice::Workspace => "workspace",
        }
        .into()
    }
}

impl Selection {
    /// Whether the slot is the layout of a result that is dropped, which shows in no signature.
    pub(crate) fn is_moot(&self, (function, slot): Key) -> bool {
        matches!(slot, Slot::ResultLayout(index) if !self.choice((function, Slot::Result(index))).is_returned())
    }
}

impl Variable {
    /// A name for each offer. Offers that would share one are numbered.
    pub(crate) fn names(&self) -> Vec<String> {
        let names: Vec<String> = self.offers.iter().map(|offer| offer.choice.name()).collect();
        let count = |name: &String, among: &[String]| among.iter().filter(|other| *other == name).count();
        let numbered = |(at, name): (usize, &String)| match count(name, &names) {
            1 => name.clone(),
            _ => format!("{name}.{}", count(name, &names[..=at])),
        };
        names.iter().enumerate().map(numbered).collect()
    }
}

/// Whether `name` is `wanted`, or one of its kind: `in-place` covers `in-place.arg0`.
fn covers(wanted: &str, name: &str) -> bool {
    name.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The functions in the order of the text. The second one named `f`, in another nested module, is `f#2`.
pub(crate) fn function_names(module: &Module, graph: &CallGraph) -> OrderedMap<String, Op> {
    let mut seen: Map<&str, usize> = Map::default();
    let named = |&function: &Op| {
        let name = module.symbol_name(function);
        let count = *seen.entry(name).and_modify(|count| *count += 1).or_insert(1);
        (if count == 1 { name.into() } else { format!("{name}#{count}") }, function)
    };
    graph.functions().iter().map(named).collect()
}

/// `name` may start with `@`.
pub(crate) fn find_function(names: &OrderedMap<String, Op>, name: &str) -> Result<Op> {
    let name = name.strip_prefix('@').unwrap_or(name);
    names.get(name).copied().ok_or_else(|| {
        let error = DiagnosticKind::Pin.error(None, format!("there is no function named `{name}`"));
        match nearest(name, names.keys().map(String::as_str)) {
            Some(meant) => error.with_help(format!("did you mean `{meant}`?")),
            None => error,
        }
    })
}

/// Why the signature is not the optimiser's to choose, if it is not.
pub(crate) fn why_fixed(
    module: &Module,
    graph: &CallGraph,
    function: Op,
    modifies_public: bool,
) -> Option<&'static str> {
    let reasons = [
        (module.is_external(function), "it has no body"),
        (graph.is_named_elsewhere(function), "its address is taken, or an unknown op names it"),
        (module.is_verbatim(function), "bufsat does not know its syntax"),
        (!module.is_private(function) && !modifies_public, "it is public, and --modify-public-functions was not given"),
        (
            module.is_exported(function) && !modifies_public,
            "it has a C interface, and --modify-public-functions was not given",
        ),
    ];
    reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
}

impl FromStr for Pin {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Pin> {
        let fault = |message: String| DiagnosticKind::Pin.error(None, message);
        let form = || fault(format!("`{text}` is no pin: expected FUNCTION:SLOT=CHOICE, as in step:result0=in-place"));
        let (function, settings) = text.rsplit_once(':').ok_or_else(form)?;
        let mut pin = Pin { function: function.into(), choices: Vec::new(), is_rest_plain: false };
        for setting in settings.split(',') {
            let (slot, choice) = setting.split_once('=').ok_or_else(form)?;
            let (slot, choice) = (slot.trim(), choice.trim());
            if !KINDS.iter().any(|kind| covers(kind, choice)) {
                return Err(fault(format!("unknown choice `{choice}`: expected one of {}", KINDS.join(", "))));
            }
            match (Slot::named(slot), slot, choice) {
                (Some(slot), ..) => pin.choices.push((slot, choice.into())),
                (None, REST, "plain") => pin.is_rest_plain = true,
                (None, REST, _) => return Err(fault(format!("`{REST}` can only be `plain`"))),
                _ => {
                    let slots = "resultN, argN, resultN.layout, argN.layout, temporaries or rest";
                    return Err(fault(format!("unknown slot `{slot}`: expected {slots}")));
                }
            }
        }
        Ok(pin)
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.choices.iter().map(|(slot, choice)| format!("{}={choice}", slot.name()));
        let settings: Vec<String> = named.chain(self.is_rest_plain.then(|| format!("{REST}=plain"))).collect();
        write!(out, "{}:{}", self.function, settings.join(","))
    }
}

/// The pins of a run, and what it takes to say why one cannot hold.
pub(super) struct Pins<'a> {
    pub pins: &'a [Pin],
    pub module: &'a Module,
    pub graph: &'a CallGraph,
    pub modifies_public: bool,
    /// Layouts are chosen in a round of their own.
    pub of_layouts: bool,
}

impl Pins<'_> {
    /// Bars the offers that the pins rule out.
    pub fn apply(&self, selection: &mut Selection) -> Result<()> {
        if self.pins.is_empty() {
            return Ok(());
        }
        let names = function_names(self.module, self.graph);
        for pin in self.pins {
            let function = find_function(&names, &pin.function)?;
            for (slot, choice) in pin.choices.iter().filter(|(slot, _)| slot.is_layout() == self.of_layouts) {
                self.restrict(selection, function, *slot, choice)?;
            }
            if pin.is_rest_plain && !self.of_layouts {
                let slots =
                    selection.variables.entries().iter().filter(|(key, _)| key.0 == function).map(|(key, _)| key.1);
                let rest: Vec<Slot> = slots.filter(|&slot| pin.choices.iter().all(|named| named.0 != slot)).collect();
                rest.into_iter().try_for_each(|slot| self.restrict(selection, function, slot, "plain"))?;
            }
        }
        Ok(())
    }

    fn restrict(&self, selection: &mut Selection, function: Op, slot: Slot, wanted: &str) -> Result<()> {
        let module = self.module;
        let refuse = |reason: &str| {
            let (name, slot) = (module.symbol_name(function), slot.name());
            DiagnosticKind::Pin.error(module.span(function), format!("{slot} of @{name} cannot be {wanted}: {reason}"))
        };
        let (params, results) = module.signature(function);
        let ty = match slot {
            Slot::Param(index) | Slot::ParamLayout(index) => Some(params.get(index)),
            Slot::Result(index) | Slot::ResultLayout(index) => Some(results.get(index)),
            Slot::Temporaries => None,
        };
        if ty == Some(None) {
            let counts = format!("its parameters number {}, its results {}", params.len(), results.len());
            return Err(refuse("there is no such slot").with_help(format!("{counts}, and both count from 0")));
        }
        let mut absent = Variable::default();
        let variable = selection.variables.get_mut((function, slot)).unwrap_or(&mut absent);
        let names = if variable.offers.is_empty() { vec![Choice::Plain.name()] } else { variable.names() };
        if !names.iter().any(|name| covers(wanted, name)) {
            let refused = variable.refused.iter().find(|(offer, _)| covers(wanted, &offer.choice.name()));
            let is_alike = |&param: &Type| {
                module.memref(param).is_some()
                    && ty.flatten().is_some_and(|&ty| module.element_type(ty) == module.element_type(param))
            };
            let reason = why_fixed(module, self.graph, function, self.modifies_public)
                .or(ty.flatten().is_some_and(|&ty| module.memref(ty).is_none()).then_some("it is no buffer"))
                .or(refused.map(|(_, reason)| *reason))
                .or((covers("in-place", wanted) && !params.iter().any(is_alike))
                    .then_some("no parameter has its element type"))
                .map_or_else(|| format!("no rule offers that{}", what_it_takes(wanted)), String::from);
            return Err(refuse(&reason)
                .with_help(format!("it can be {}; `bufsat explain` shows what stands in the way", names.join(", "))));
        }
        variable.barred.extend((0..names.len()).filter(|&option| !covers(wanted, &names[option])));
        match (0..names.len()).all(|option| variable.barred.contains(&option)) {
            true => Err(refuse("another pin gives it another choice")),
            false => Ok(()),
        }
    }

    /// For a selection that the solver could not complete. `clash` is two slots that exclude each other.
    pub fn conflict(&self, clash: Option<[(Op, Slot); 2]>) -> Diagnostic {
        let Some([(function, a), (_, b)]) = clash else {
            return DiagnosticKind::Pin.error(None, "the pins cannot hold together");
        };
        let (name, a, b) = (self.module.symbol_name(function), a.name(), b.name());
        DiagnosticKind::Pin
            .error(self.module.span(function), format!("the pins on {a} and {b} of @{name} exclude each other"))
            .with_help(
                "a parameter holds one result and must be passed, and a result is rebuilt only from one that is kept",
            )
    }
}

/// When the default rules offer a choice of this kind.
fn what_it_takes(wanted: &str) -> &'static str {
    match wanted.split('.').next().unwrap_or(wanted) {
        "in-place" => {
            "; it takes a result that is new, and a parameter of its type and sizes that the function is done reading when it writes the result"
        }
        "out-param" => "; it takes a result whose sizes callers can compute",
        "out-slice" => "; it takes a result that callers copy into a slice",
        "as-argument" => "; it takes a result that is that parameter's buffer on every path",
        "recomputed" => "; it takes a result that is a view of a parameter, a constant or an earlier result",
        "borrowed" => "; it takes a result that is never a new buffer",
        "flagged" => "; it takes a result that is a new buffer on some paths only",
        "unused" => "; it takes a buffer that nobody looks at",
        "scratch" => "; it takes a function with temporaries, and no --workspace",
        "workspace" => "; it takes a function with temporaries, and --workspace",
        "narrowed" => "; it takes a more static layout that holds at every call",
        _ => "",
    }
}
