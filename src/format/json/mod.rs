//! Our JSON format for machines.

pub(crate) mod embedded;
mod error;
mod stamp;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub(crate) use self::error::located;
pub(crate) use stamp::Stamp;

use super::automata_lib;
use crate::error::{Error, Result, ensure};
use crate::machine::{Draft, Kind, Machine, ParsedMachine, State};
use crate::word::{Alphabet, Symbol};

const FORMAT: &str = "nerode-machine";
/// Version 2 has `sink`.
const VERSION: u32 = 2;
/// A table with more cells is written without the transitions that lead to its sink.
const LARGEST_WHOLE_TABLE: usize = 100_000;

/// A machine as JSON holds it, in its own file or inside another.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct JsonMachine<'a> {
    kind: Kind,
    alphabet: Alphabet,
    start: String,
    /// The state to which every transition goes that is not listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    sink: Option<String>,
    states: Vec<JsonState>,
    transitions: Vec<JsonTransition<'a>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JsonState {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepting: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JsonTransition<'a> {
    from: Cow<'a, str>,
    input: Cow<'a, str>,
    to: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<Cow<'a, str>>,
}

/// The sink whose transitions are not listed in a file, if there is one.
fn unlisted_sink(machine: &Machine) -> Option<State> {
    let is_large = machine.state_count() * machine.alphabet().len() > LARGEST_WHOLE_TABLE;
    (machine.states().rev()).find(|&state| is_large && machine.is_sink(state))
}

/// Every transition but those that are like the sink's own.
fn listed(machine: &Machine, sink: Option<State>) -> impl Iterator<Item = (State, Symbol, State)> {
    machine.transitions().filter(move |&(from, input, to)| {
        Some(to) != sink || machine.step_output(from, input) != machine.step_output(to, input)
    })
}

/// How many transitions [`write`] lists.
pub(crate) fn transition_count(machine: &Machine) -> usize {
    listed(machine, unlisted_sink(machine)).count()
}

impl<'a> JsonMachine<'a> {
    fn of(machine: &'a Machine, sink: Option<State>) -> Self {
        let kind = machine.kind();
        let output = |symbol| machine.outputs().name(symbol);
        let states = machine.states().map(|state| JsonState {
            name: machine.state_name(state).into(),
            accepting: (kind == Kind::Dfa).then(|| machine.state_output(state) == 1),
            output: (kind == Kind::Moore).then(|| output(machine.state_output(state)).into()),
        });
        let transitions = listed(machine, sink).map(|(from, input, to)| JsonTransition {
            from: machine.state_name(from),
            input: machine.alphabet().name(input).into(),
            to: machine.state_name(to),
            output: (kind == Kind::Mealy).then(|| output(machine.step_output(from, input)).into()),
        });
        Self {
            kind,
            alphabet: machine.alphabet().clone(),
            start: machine.state_name(machine.start()).into(),
            sink: sink.map(|sink| machine.state_name(sink).into()),
            states: states.collect(),
            transitions: transitions.collect(),
        }
    }

    fn read(self) -> Result<ParsedMachine> {
        let mut draft = Draft::new(self.kind, self.alphabet.clone());
        for row in &self.states {
            let output = match self.kind {
                Kind::Dfa if row.accepting == Some(true) => Some("1"),
                Kind::Dfa => Some("0"),
                _ => row.output.as_deref(),
            };
            draft.add_state(&row.name, output)?;
        }
        for transition in &self.transitions {
            let input = &transition.input;
            let is_known = self.alphabet.symbol(input).is_some();
            ensure!(
                is_known,
                "{input:?} is not in the alphabet {}",
                self.alphabet
            );
            let from = draft.state(&transition.from)?;
            let to = draft.state(&transition.to)?;
            draft.add_edge(from, input, to, transition.output.as_deref())?;
        }
        if let Some(sink) = &self.sink {
            draft.set_sink(draft.state(sink)?);
        }
        let start = draft.state(&self.start)?;
        draft.finish(&[start])
    }
}

pub(super) fn parse(text: &str) -> Result<ParsedMachine> {
    if automata_lib::resembles(text) {
        return automata_lib::parse(text);
    }
    if !text.contains("\"format\"") && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
        let error =
            Error::new("this JSON holds no machine that nerode knows: it has no field `format`");
        let help = "nerode reads its own machines, and the fields of automata-lib's DFA and NFA";
        return Err(error.with_help(help));
    }
    Stamp::new(FORMAT, VERSION)
        .parse::<JsonMachine>(text)?
        .read()
}

pub(crate) fn write(machine: &Machine) -> String {
    let sink = unlisted_sink(machine);
    Stamp::new(FORMAT, VERSION).write(&JsonMachine::of(machine, sink))
}

/// A machine that may stand in an `Option` inside another document.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Embedded(#[serde(with = "embedded")] pub(crate) Machine);
