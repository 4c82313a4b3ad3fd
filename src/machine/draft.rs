//! A machine as a file gives it: named states, and transitions that may be missing or ambiguous.

use rustc_hash::FxHashMap;

use super::{Kind, Machine, NO_OUTPUT, State};
use crate::error::{Result, ensure, error};
use crate::word::{Alphabet, Symbol};

/// The most cells, states × symbols, in a transition table.
const MOST_CELLS: usize = 50_000_000;
const MISSING: u32 = u32::MAX;

pub(crate) struct Draft {
    kind: Kind,
    inputs: Alphabet,
    outputs: Alphabet,
    names: Vec<String>,
    numbers: FxHashMap<String, State>,
    state_outputs: Vec<Symbol>,
    edges: Vec<Edge>,
}

struct Edge {
    source: State,
    input: Symbol,
    target: State,
    output: Symbol,
}

impl Draft {
    /// Symbols that `inputs` lacks are added as they come.
    pub(crate) fn new(kind: Kind, inputs: Alphabet) -> Self {
        Self {
            kind,
            inputs,
            outputs: if kind == Kind::Dfa {
                Alphabet::binary()
            } else {
                Alphabet::default()
            },
            names: Vec::new(),
            numbers: FxHashMap::default(),
            state_outputs: Vec::new(),
            edges: Vec::new(),
        }
    }

    /// Declares a state. Its output is `1` or `0` in a DFA, and ignored in a Mealy machine.
    pub(crate) fn add_state(&mut self, name: &str, output: Option<&str>) -> Result<State> {
        let state = self.names.len() as State;
        let is_new = self.numbers.insert(name.to_owned(), state).is_none();
        ensure!(is_new, "the state {name:?} is declared twice");
        self.names.push(name.to_owned());
        if self.kind != Kind::Mealy {
            let output = output.ok_or_else(|| error!("the state {name:?} has no output"))?;
            self.state_outputs.push(self.outputs.intern(output)?);
        }
        Ok(state)
    }

    pub(crate) fn state(&self, name: &str) -> Result<State> {
        let state = self.numbers.get(name).copied();
        state.ok_or_else(|| error!("there is no state {name:?}"))
    }

    /// Adds a transition. Its output is ignored except in a Mealy machine.
    pub(crate) fn add_edge(
        &mut self,
        source: State,
        input: &str,
        target: State,
        output: Option<&str>,
    ) -> Result<()> {
        let name = &self.names[source as usize];
        let output = match (self.kind, output) {
            (Kind::Mealy, Some(output)) => self.outputs.intern(output)?,
            (Kind::Mealy, None) => {
                return Err(error!(
                    "the transition from {name:?} on {input:?} has no output"
                ));
            }
            _ => 0,
        };
        let input = self.inputs.intern(input)?;
        self.edges.push(Edge {
            source,
            input,
            target,
            output,
        });
        Ok(())
    }

    /// The complete machine. Missing transitions go to a sink.
    pub(crate) fn finish(mut self, start: State) -> Result<Machine> {
        let (states, width) = (self.names.len(), self.inputs.len());
        ensure!(
            states.saturating_mul(width) <= MOST_CELLS,
            "{states} states × {width} symbols passes the limit of {MOST_CELLS} transitions"
        );
        let mut next = vec![MISSING; states * width];
        let mut edge_outputs = vec![MISSING; states * width];
        for edge in &self.edges {
            let cell = edge.source as usize * width + edge.input as usize;
            ensure!(
                next[cell] == MISSING
                    || (next[cell], edge_outputs[cell]) == (edge.target, edge.output),
                "not a {}: the state {:?} has two different transitions on {:?}",
                self.kind,
                self.names[edge.source as usize],
                self.inputs.name(edge.input)
            );
            (next[cell], edge_outputs[cell]) = (edge.target, edge.output);
        }
        if next.contains(&MISSING) {
            let silence = if self.kind == Kind::Dfa {
                "0"
            } else {
                NO_OUTPUT
            };
            let mut name = "sink".to_owned();
            while self.numbers.contains_key(&name) {
                name.push('_');
            }
            let sink = self.add_state(&name, Some(silence))?;
            let silence = self.outputs.intern(silence)?;
            for (table, filler) in [(&mut next, sink), (&mut edge_outputs, silence)] {
                table.resize((states + 1) * width, MISSING);
                table
                    .iter_mut()
                    .filter(|cell| **cell == MISSING)
                    .for_each(|cell| *cell = filler);
            }
        }
        let emit = if self.kind == Kind::Mealy {
            edge_outputs
        } else {
            self.state_outputs
        };
        let mut machine = Machine::from_table(self.kind, self.inputs, self.outputs, next, emit);
        (machine.start, machine.states) = (start, self.names.len());
        if (0..)
            .zip(&self.names)
            .any(|(state, name)| machine.state_name(state) != *name)
        {
            machine.names = self.names;
        }
        Ok(machine)
    }
}
