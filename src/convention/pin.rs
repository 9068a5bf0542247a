//! Choices that the user insists on.

use std::fmt;
use std::str::FromStr;

use super::rules::RuleSet;
use super::selection::Selection;
use super::slot::{Round, Slot};
use super::variables::{PLAIN, Variable};
use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, nearest};
use crate::ir::{Map, Module, Op, OrderedMap};

/// Stands for the slots that the pin does not name, layouts apart.
const REST: &str = "rest";

/// Fixes a part of one function's convention. All else is chosen around it.
///
/// It is parsed from `FUNCTION:SLOT=CHOICE[,SLOT=CHOICE]...`, as in `step:result0=in-place`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub(crate) function: String,
    pub(crate) choices: Vec<(Slot, String)>,
    pub(crate) is_rest_plain: bool,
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
            match (Slot::named(slot), slot, choice) {
                (Some(slot), ..) => pin.choices.push((slot, choice.into())),
                (None, REST, "plain") => pin.is_rest_plain = true,
                (None, REST, _) => return Err(fault(format!("`{REST}` can only be `plain`"))),
                _ => {
                    let slots = "resultN, argN, resultN.layout, argN.layout, temporaries, body or rest";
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
    pub rules: &'a RuleSet,
    pub round: Round,
}

impl Pins<'_> {
    /// Bars the offers that the pins rule out.
    pub fn apply(&self, selection: &mut Selection) -> Result<()> {
        if self.pins.is_empty() {
            return Ok(());
        }
        let names = function_names(self.module, self.graph);
        for pin in self.pins {
            let mut choices = pin.choices.iter().filter(|(slot, _)| slot.round() == self.round).peekable();
            // A worker may be named before it exists.
            if self.round == Round::Workers && choices.peek().is_none() {
                continue;
            }
            let function = find_function(&names, &pin.function)?;
            for (slot, choice) in choices {
                self.restrict(selection, function, *slot, choice)?;
            }
            if pin.is_rest_plain && self.round == Round::Conventions {
                let slots = selection.variables.keys().filter(|key| key.0 == function).map(|key| key.1);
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
            Slot::Body | Slot::Temporaries => None,
        };
        if ty == Some(None) {
            let counts = format!("its parameters number {}, its results {}", params.len(), results.len());
            return Err(refuse("there is no such slot").with_help(format!("{counts}, and both count from 0")));
        }
        let mut absent = Variable::default();
        let variable = selection.variables.get_mut(&(function, slot)).unwrap_or(&mut absent);
        let names = variable.names();
        if !names.iter().any(|name| covers(wanted, name)) {
            let refused = variable.refused.iter().find(|(offer, _)| covers(wanted, &offer.instance.name()));
            let reason = (why_fixed(module, self.graph, function, self.modifies_public).filter(|_| slot != Slot::Body))
                .or(ty.flatten().is_some_and(|&ty| module.memref(ty).is_none()).then_some("it is no buffer"))
                .or(refused.map(|(_, reason)| reason.as_str()))
                .map_or_else(|| self.unoffered(wanted), String::from);
            return Err(refuse(&reason)
                .with_help(format!("it can be {}; `bufsat explain` shows what stands in the way", names.join(", "))));
        }
        variable.barred.extend((0..names.len()).filter(|&option| !covers(wanted, &names[option])));
        match (0..names.len()).all(|option| variable.barred.contains(&option)) {
            true => Err(refuse("another pin gives it another choice")),
            false => Ok(()),
        }
    }

    /// Why nothing offers a choice of this name for a slot.
    fn unoffered(&self, wanted: &str) -> String {
        let kind = |label: &str| label.split('.').next().unwrap_or_default().to_owned();
        match self.rules.conventions().find(|convention| kind(&convention.label) == kind(wanted)) {
            Some(convention) => {
                let reasons: Vec<&str> =
                    convention.conditions.iter().map(|condition| condition.otherwise.as_str()).collect();
                format!(
                    "no rule offers that here{}{}",
                    if reasons.is_empty() { "" } else { "; perhaps " },
                    reasons.join(", or ")
                )
            }
            None => {
                let known: Vec<String> = self.rules.conventions().map(|convention| kind(&convention.label)).collect();
                let meant = nearest(wanted, known.iter().map(String::as_str).chain([PLAIN])).unwrap_or_default();
                format!("no rule offers a convention of that name; the nearest is `{meant}`")
            }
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
